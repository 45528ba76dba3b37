"""Statistical models of networks, with the formulas of R's ergm.

Names are resolved on first use, so importing this package costs almost nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ergmx import datasets, formula, testing
    from ergmx_authoring.arguments import Categorical
    from ergmx_authoring.decorator import term
    from ergmx_core.catalog import plugins, terms
    from ergmx_core.convert import as_network
    from ergmx_core.errors import (
        ArgumentError,
        ArgumentTypeError,
        CheckError,
        DataError,
        DegeneracyError,
        ErgmError,
        ErgmWarning,
        EstimationError,
        FormulaError,
        PluginError,
        SpeedWarning,
    )
    from ergmx_core.network import Network
    from ergmx_core.registry import Registry
    from ergmx_core.runner import Progress
    from ergmx_core.simulation import simulate, summary_stats
    from ergmx_mle.api import ergm, san
    from ergmx_mle.control import Control
    from ergmx_mle.fit import Fit

__version__ = "0.1.0"

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "Categorical",
    "CheckError",
    "Control",
    "DataError",
    "DegeneracyError",
    "ErgmError",
    "ErgmWarning",
    "EstimationError",
    "Fit",
    "FormulaError",
    "Network",
    "PluginError",
    "Progress",
    "Registry",
    "SpeedWarning",
    "as_network",
    "datasets",
    "ergm",
    "formula",
    "plugins",
    "san",
    "simulate",
    "summary_stats",
    "term",
    "terms",
    "testing",
]

_HOMES = {
    **{name: "ergmx_core.errors" for name in __all__ if name.endswith(("Error", "Warning"))},
    "Categorical": "ergmx_authoring.arguments",
    "Control": "ergmx_mle.control",
    "Fit": "ergmx_mle.fit",
    "Network": "ergmx_core.network",
    "Progress": "ergmx_core.runner",
    "Registry": "ergmx_core.registry",
    "as_network": "ergmx_core.convert",
    "ergm": "ergmx_mle.api",
    "plugins": "ergmx_core.catalog",
    "san": "ergmx_mle.api",
    "simulate": "ergmx_core.simulation",
    "summary_stats": "ergmx_core.simulation",
    "term": "ergmx_authoring.decorator",
    "terms": "ergmx_core.catalog",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in __all__:
        return import_module(f"ergmx.{name}")
    raise AttributeError(f"module 'ergmx' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
