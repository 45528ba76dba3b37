"""The entry point. Our properties and laws register as a stranger's would."""

from typing import TYPE_CHECKING

from ergmx_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration


@hookimpl
def ergmx_ccm_properties() -> "list[Declaration]":
    from ergmx_ccm import counts, degrees

    return [*counts.PROPERTIES, *degrees.PROPERTIES]


@hookimpl
def ergmx_ccm_laws() -> "list[Declaration]":
    from ergmx_ccm.laws import LAWS

    return LAWS
