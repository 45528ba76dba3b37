"""The hooks through which plugins add to congruence class models. interfaces.py has the types."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ergmx_core.hookspecs import hookspec

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration


@hookspec
def ergmx_ccm_properties() -> "Iterable[Declaration] | None":
    """Properties, by the names that ``network_stats`` uses.

    ``build`` is ``(population, size) -> Property``, where `size` is the length that the law's
    parameters suggest, or None. A name such as ``"a+b"`` serves when both a and b are asked for.
    """


@hookspec
def ergmx_ccm_laws() -> "Iterable[Declaration] | None":
    """Laws, by their names in ``prob_distr``. ``build`` is ``(lattice, parameters...) -> Law``."""
