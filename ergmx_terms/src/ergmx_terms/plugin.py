"""The entry point. The declarations are imported only when a formula is first read."""

from typing import TYPE_CHECKING

from ergmx_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration


@hookimpl
def ergmx_terms() -> "list[Declaration]":
    from ergmx_terms import covariates, degrees, factors, mixing, partners, triads

    modules = covariates, degrees, factors, mixing, partners, triads
    return [declaration for module in modules for declaration in module.TERMS]
