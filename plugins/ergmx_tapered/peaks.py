"""Choosing the weakest taper under which every statistic's distribution has one peak.

The measure is kurtosis less squared skewness, here called flatness. It is 3 for a normal or Poisson
law, 1.8 for a uniform one and 1 for any two atoms, and it is large if there is a rare distant mode.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.errors import DegeneracyError, EstimationError
from ergmx_tapered.result import LEAST_FLATNESS, MOST_FLATNESS, TaperedFit

_LEAST_R, _MOST_R = 0.25, 64.0
# A statistic with fewer values than this has too little shape to judge.
_FEW_VALUES = 5

FitAt = Callable[[float, TaperedFit | None], TaperedFit]


def shapes(deviation: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The kurtosis and the flatness of each column of weighted draws."""
    z = deviation / np.sqrt(np.maximum(weight @ deviation**2, 1e-300))
    kurtosis = weight @ z**4
    varied = [len(np.unique(column.round(6))) >= _FEW_VALUES for column in z.T]
    return kurtosis, np.where(varied, kurtosis - (weight @ z**3) ** 2, np.nan)


@dataclass(frozen=True, eq=False)
class Trial:
    """A fit at one r. `flatness` is the least of any statistic."""

    r: float
    fit: TaperedFit | None
    flatness: float
    objection: str


def _try(fit_at: FitAt, r: float, init: TaperedFit | None) -> Trial:
    try:
        fit = fit_at(r, init)
    except DegeneracyError:
        return Trial(r, None, math.nan, "degenerate")
    flatness, names = np.nan_to_num(fit.flatnesses, nan=3), fit.outline.parameter_names
    objection = ""
    if flatness.min() < LEAST_FLATNESS:
        objection = f"{names[flatness.argmin()]} splits into two peaks"
    elif flatness.max() > MOST_FLATNESS:
        objection = f"{names[flatness.argmax()]} has a distant second peak"
    elif not fit.converged:
        objection = fit.problem.partition(".")[0].partition("\n")[0]
    return Trial(r, fit, float(flatness.min()), objection)


def weakest_taper(rough: FitAt, precise: FitAt, r: float) -> list[Trial]:
    """Double or halve r until the verdict changes, split the gap once, and fit precisely there.

    Returns every trial. The last is the fit that was chosen.
    """
    trials = [_try(rough, r, None)]
    factor = 0.5 if trials[0].objection else 2.0
    while (
        bool(trials[-1].objection) == (factor < 1) and _LEAST_R <= trials[-1].r * factor <= _MOST_R
    ):
        trials.append(_try(rough, trials[-1].r * factor, _weakest_sound(trials)))
    if len({bool(trial.objection) for trial in trials}) == 2:
        trials.append(_try(rough, math.sqrt(trials[-1].r * trials[-2].r), _weakest_sound(trials)))
    for candidate in sorted((x for x in trials if not x.objection), key=lambda x: -x.r):
        trials.remove(candidate)
        trials.append(_try(precise, candidate.r, candidate.fit))
        if not trials[-1].objection:
            return trials
    reasons = "; ".join(f"r = {trial.r:.3g}: {trial.objection}" for trial in trials)
    raise EstimationError(
        f"No taper gives every statistic one peak ({reasons}). Taper more of the terms, or "
        "simplify the model."
    )


def _weakest_sound(trials: list[Trial]) -> TaperedFit | None:
    sound = [trial for trial in trials if not trial.objection]
    return max(sound, key=lambda trial: trial.r).fit if sound else None
