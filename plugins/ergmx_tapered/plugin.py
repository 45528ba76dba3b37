"""The entry point. Each hook imports what it declares."""

from typing import TYPE_CHECKING, Any

from ergmx_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration


def _declare(name: str, build: Any) -> "list[Declaration]":
    from ergmx_core.interfaces import Declaration

    return [Declaration(name, build)]


@hookimpl
def ergmx_terms() -> "list[Declaration]":
    from ergmx_tapered.taper import Taper

    return _declare("Taper", Taper)


@hookimpl
def ergmx_distributions() -> "list[Declaration]":
    from ergmx_tapered.taper import tapered

    return _declare("tapered", tapered)


@hookimpl
def ergmx_fitters() -> "list[Declaration]":
    from ergmx_tapered.fitter import fit_tapered

    return _declare("tapered", fit_tapered)


@hookimpl
def ergmx_results() -> "list[Declaration]":
    from ergmx_tapered.result import TaperedFit

    return _declare(TaperedFit.saved_as, TaperedFit)
