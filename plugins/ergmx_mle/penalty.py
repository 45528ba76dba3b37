"""A quadratic penalty on statistics, for annealing and for tapering."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.interfaces import Distribution
from ergmx_mle._penalty import QuadraticPenalty

# With less of the penalty than this, the law is too unlike the one that a bridge was made for.
_BRIDGED_SHARE = 0.85


@dataclass(frozen=True, eq=False)
class Bridge:
    """Log weight that is lent to the valley between two peaks of a statistic, so that chains cross.

    It is linear between `heights`, which stand `step` apart from `low`. A draw is then kept with
    probability exp(-height), which gives back the true law whatever the heights are.
    """

    statistic: int
    low: float
    step: float
    heights: Floats

    @property
    def knots(self) -> Floats:
        return self.low + self.step * np.arange(len(self.heights))

    def keep(self, stats: Floats) -> Floats:
        return np.exp(-np.interp(stats[..., self.statistic], self.knots, self.heights))


@dataclass(frozen=True, eq=False)
class Penalty:
    """The `Law` that takes the sum of weight * (statistic - centre) ** 2 off the log weight."""

    centre: Floats
    weight: Floats
    bridge: Bridge | None = None

    def distribution(self, coef: Floats, share: float = 1.0) -> Distribution:
        bridge = self.bridge if share >= _BRIDGED_SHARE else None
        kernel = partial(QuadraticPenalty, self.centre, share * self.weight, bridge)
        return Distribution(coef, kernel, keep=bridge.keep if bridge else None)

    def log_weight(self, stats: Floats) -> Floats:
        return -((stats - self.centre) ** 2) @ self.weight
