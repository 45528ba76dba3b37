"""The entry point. The fitters are imported only when one is first asked for."""

from typing import TYPE_CHECKING

from ergmx_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration


@hookimpl
def ergmx_fitters() -> "list[Declaration]":
    from ergmx_core.interfaces import Declaration
    from ergmx_mle.fitters import fit_cd, fit_mle, fit_mple

    return [Declaration("MLE", fit_mle), Declaration("MPLE", fit_mple), Declaration("CD", fit_cd)]


@hookimpl
def ergmx_results() -> "list[Declaration]":
    from ergmx_core.interfaces import Declaration
    from ergmx_mle.fit import Fit

    return [Declaration(Fit.saved_as, Fit)]
