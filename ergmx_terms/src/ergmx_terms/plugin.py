"""The entry point. The declarations are imported only when a formula is first read."""

from typing import TYPE_CHECKING

from ergmx_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration


@hookimpl
def ergmx_terms() -> "list[Declaration]":
    from ergmx_terms import (
        affiliation,
        covariates,
        degrees,
        factors,
        mixing,
        operators,
        partners,
        triads,
    )

    modules = affiliation, covariates, degrees, factors, mixing, operators, partners, triads
    return [declaration for module in modules for declaration in module.TERMS]


@hookimpl
def ergmx_constraints() -> "list[Declaration]":
    from ergmx_terms.constraints import bounds, fixed, kept

    return [*bounds.CONSTRAINTS, *fixed.CONSTRAINTS, *kept.CONSTRAINTS]


@hookimpl
def ergmx_proposals() -> "list[Declaration]":
    from ergmx_core.interfaces import Declaration
    from ergmx_terms.constraints.rewiring import rewiring

    return [Declaration("rewiring", rewiring)]
