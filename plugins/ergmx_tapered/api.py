"""The function that users call."""

from functools import partial
from typing import Any, cast

from ergmx_core.errors import ArgumentError
from ergmx_core.formula.objects import Expression
from ergmx_mle.api import ergm
from ergmx_tapered.fitter import fit_tapered
from ergmx_tapered.options import Tapering
from ergmx_tapered.result import TaperedFit
from ergmx_tapered.taper import DEFAULT_R


def ergm_tapered(
    network: Any,
    formula: str | Expression,
    *,
    r: float = DEFAULT_R,
    beta: Any = None,
    tau: Any = None,
    tapering_centers: Any = None,
    taper_terms: Any = "all",
    fixed: bool = True,
    **options: Any,
) -> TaperedFit:
    """Fit an ERGM whose log weight loses the sum of tau * (statistic - center) ** 2.

    The taper keeps a model that would be degenerate near the data. See Fellows and Handcock (2017)
    and Blackburn and Handcock (2023).

    Args:
        r: Sets tau to 1 / (r ** 2 * max(1, abs(center))). A smaller r tapers harder.
        beta: Sets tau to 1 / beta ** 2 instead.
        tau: Overrides both. Like `beta`, one number, or one for each tapered statistic.
        tapering_centers: One for each coefficient that is no offset. By default the observed
            statistics, or the `target_stats`. They are required if ties are missing.
        taper_terms: ``"all"``, ``"dependent"``, or a formula of some of the terms.
        fixed: False chooses r: the weakest taper that leaves each statistic with a single peak.
        options: Those of `ergm`, such as `constraints`, `offset_coef`, `control` and `seed`.
    """
    if options.pop("estimate", "MLE") != "MLE":
        raise ArgumentError("A tapered model is fitted by maximum likelihood. Leave out estimate.")
    tapering = Tapering(r, beta, tau, tapering_centers, taper_terms, fixed)
    fitter = partial(fit_tapered, tapering=tapering)
    return cast(TaperedFit, ergm(network, formula, estimate=fitter, **options))
