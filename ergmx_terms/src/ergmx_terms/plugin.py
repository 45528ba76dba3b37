"""The entry point. The declarations are imported only when a formula is first read."""

from importlib import import_module
from typing import TYPE_CHECKING

from ergmx_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration

FAMILIES = (
    "covariates",
    "differences",
    "factors",
    "mixing",
    "degrees",
    "neighborhoods",
    "partners",
    "affiliation",
    "triads",
    "operators.derived",
    "operators.projection",
    "operators.arithmetic",
    "operators.parameters",
    "operators.writing",
)


@hookimpl
def ergmx_terms() -> "list[Declaration]":
    modules = (import_module(f"ergmx_terms.{family}") for family in FAMILIES)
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
