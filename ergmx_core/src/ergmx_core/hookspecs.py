"""The hooks through which plugins register what they provide.

A plugin is a module or object with some of these functions, each marked ``@hookimpl``, and is
found through the entry-point group ``ergmx.plugins``. A hook runs once per registry, the first
time that its kind is needed, so a plugin should import its real code inside the hook. The results
of all plugins are pooled, and their order does not matter.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from ergmx_core.interfaces import Declaration

hookspec = pluggy.HookspecMarker("ergmx")
hookimpl = pluggy.HookimplMarker("ergmx")


@hookspec
def ergmx_terms() -> "Iterable[Declaration] | None":
    """Terms and operators, by the names that formulas use."""


@hookspec
def ergmx_constraints() -> "Iterable[Declaration] | None":
    """Constraints, by the names that ``constraints=`` uses."""


@hookspec
def ergmx_proposals() -> "Iterable[Declaration] | None":
    """Proposals. Each is offered every model, and declines those that it cannot serve."""


@hookspec
def ergmx_distributions() -> "Iterable[Declaration] | None":
    """Laws of networks that are not plain ERGMs."""


@hookspec
def ergmx_fitters() -> "Iterable[Declaration] | None":
    """Fitters, by the names that ``estimate=`` uses."""


@hookspec
def ergmx_results() -> "Iterable[Declaration] | None":
    """Classes of result that ``load_fit`` can open, by the names that they are saved under."""
