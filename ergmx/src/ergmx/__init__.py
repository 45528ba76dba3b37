"""Statistical models of networks, with the formulas of R's ergm.

Names are resolved on first use, so importing this package costs almost nothing.
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ergmx import datasets, formula, testing
    from ergmx_authoring.arguments import Categorical
    from ergmx_authoring.decorator import term
    from ergmx_bayes.api import bergm, bgof
    from ergmx_bayes.posterior import Posterior
    from ergmx_ccm.api import sample_ccm, sample_theoretical
    from ergmx_ccm.empirical import ccm_target, density_posterior, sampled_density_posterior
    from ergmx_ccm.result import CcmSample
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
        FileError,
        FormulaError,
        MissingExtraError,
        PluginError,
        SpeedWarning,
    )
    from ergmx_core.network import Network
    from ergmx_core.registry import Registry
    from ergmx_core.runner import Progress
    from ergmx_core.simulation import simulate, summary_stats
    from ergmx_data.archive import load_fit
    from ergmx_data.reading import read_network
    from ergmx_diagnostics.comparison import anova, compare
    from ergmx_diagnostics.description import describe, mixing_matrix, triad_census
    from ergmx_diagnostics.gof import gof
    from ergmx_diagnostics.plots.network import plot_network
    from ergmx_diagnostics.tables import table
    from ergmx_mle.api import ergm, san
    from ergmx_mle.control import Control
    from ergmx_mle.fit import Fit
    from ergmx_tapered.api import ergm_tapered
    from ergmx_tapered.result import TaperedFit

__version__ = "0.2.0"

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "Categorical",
    "CcmSample",
    "CheckError",
    "Control",
    "DataError",
    "DegeneracyError",
    "ErgmError",
    "ErgmWarning",
    "EstimationError",
    "FileError",
    "Fit",
    "FormulaError",
    "MissingExtraError",
    "Network",
    "PluginError",
    "Posterior",
    "Progress",
    "Registry",
    "SpeedWarning",
    "TaperedFit",
    "anova",
    "as_network",
    "bergm",
    "bgof",
    "ccm_target",
    "compare",
    "datasets",
    "density_posterior",
    "describe",
    "ergm",
    "ergm_tapered",
    "formula",
    "gof",
    "load_fit",
    "mixing_matrix",
    "plot_network",
    "plugins",
    "read_network",
    "sample_ccm",
    "sample_theoretical",
    "sampled_density_posterior",
    "san",
    "simulate",
    "summary_stats",
    "table",
    "term",
    "terms",
    "testing",
    "triad_census",
]

_HOMES = {
    **{name: "ergmx_core.errors" for name in __all__ if name.endswith(("Error", "Warning"))},
    "Categorical": "ergmx_authoring.arguments",
    "CcmSample": "ergmx_ccm.result",
    "Control": "ergmx_mle.control",
    "Fit": "ergmx_mle.fit",
    "Network": "ergmx_core.network",
    "Posterior": "ergmx_bayes.posterior",
    "Progress": "ergmx_core.runner",
    "Registry": "ergmx_core.registry",
    "TaperedFit": "ergmx_tapered.result",
    "anova": "ergmx_diagnostics.comparison",
    "as_network": "ergmx_core.convert",
    "bergm": "ergmx_bayes.api",
    "bgof": "ergmx_bayes.api",
    "ccm_target": "ergmx_ccm.empirical",
    "compare": "ergmx_diagnostics.comparison",
    "density_posterior": "ergmx_ccm.empirical",
    "describe": "ergmx_diagnostics.description",
    "ergm": "ergmx_mle.api",
    "ergm_tapered": "ergmx_tapered.api",
    "gof": "ergmx_diagnostics.gof",
    "load_fit": "ergmx_data.archive",
    "mixing_matrix": "ergmx_diagnostics.description",
    "plot_network": "ergmx_diagnostics.plots.network",
    "plugins": "ergmx_core.catalog",
    "read_network": "ergmx_data.reading",
    "sample_ccm": "ergmx_ccm.api",
    "sample_theoretical": "ergmx_ccm.api",
    "sampled_density_posterior": "ergmx_ccm.empirical",
    "san": "ergmx_mle.api",
    "simulate": "ergmx_core.simulation",
    "summary_stats": "ergmx_core.simulation",
    "table": "ergmx_diagnostics.tables",
    "term": "ergmx_authoring.decorator",
    "terms": "ergmx_core.catalog",
    "triad_census": "ergmx_diagnostics.description",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in __all__:
        return import_module(f"ergmx.{name}")
    raise AttributeError(f"module 'ergmx' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__


def _warn_of_namesake() -> None:
    """importlib.metadata would tell too, but takes longer to import than all of this package."""
    for folder in filter(os.path.isdir, sys.path):
        names = os.listdir(folder) if os.access(folder, os.R_OK) else []
        if any(name.startswith("ergmx-") and name.endswith(".dist-info") for name in names):
            import warnings

            warnings.warn(
                "The unrelated package 'ergmx' from PyPI is installed beside ergmx-framework, and "
                "the two overwrite each other's files. Uninstall both, and install just one.",
                stacklevel=3,
            )
            return


_warn_of_namesake()
