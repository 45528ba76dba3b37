"""The entry point. The fitters are imported only when one is first run."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ergmx_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration, FitRequest


def _fit(method: str, request: "FitRequest") -> Any:
    from ergmx_bayes.fitters import FITTERS

    return FITTERS[method](request)


@hookimpl
def ergmx_fitters() -> "list[Declaration]":
    from ergmx_core.interfaces import Declaration

    methods = {"bayes": "auto"} | {
        f"bayes-{x}": x for x in ("exact", "pooled", "surrogate", "exchange")
    }
    return [Declaration(name, partial(_fit, method)) for name, method in methods.items()]


@hookimpl
def ergmx_results() -> "list[Declaration]":
    from ergmx_bayes.posterior import Posterior
    from ergmx_core.interfaces import Declaration

    return [Declaration(Posterior.saved_as, Posterior)]
