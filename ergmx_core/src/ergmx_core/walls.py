"""Infinite coefficients on dependent statistics, which hold those statistics at a bound.

Refusing every move that leaves the bound can trap a chain: if no vertex may have degree 3, single
toggles never take one from 2 to 4. So the chain runs with a finite coefficient, and only the draws
at the bound are kept. That is exact for any coefficient, which is tuned to keep about two in three.
"""

from dataclasses import dataclass, replace

import numpy as np

from ergmx_core.arrays import Floats, Ints, Mask
from ergmx_core.model import Model

_WANTED_MISSES = 0.4  # per draw, over all the walls


@dataclass(frozen=True, eq=False)
class Walls:
    """
    Attributes:
        statistic: The statistics that are held.
        sign: -1 for one held at its minimum, 1 at its maximum.
        strength: The size of the coefficient that stands in for infinity.
    """

    statistic: Ints
    sign: Floats
    bound: Floats
    strength: Floats
    frozen: bool = False

    @staticmethod
    def of(model: Model, coef: Floats, earlier: "Walls | None" = None) -> "Walls":
        """The walls that these coefficients call for, tuned as `earlier` if it has the same."""
        bound = np.where(coef < 0, *model.bounds)
        # Where dyads change one at a time, an independent term just fixes some of them.
        harmless = model.statistics_of(
            [t.independent and model.has_free_toggles for t in model.terms]
        )
        held = np.flatnonzero(np.isinf(coef) & np.isfinite(bound) & ~harmless)
        if earlier is not None and np.array_equal(earlier.statistic, held):
            return earlier
        return Walls(held, np.sign(coef[held]), bound[held], np.full(len(held), 3.0))

    def soften(self, coef: Floats) -> Floats:
        finite = coef.copy()
        finite[self.statistic] = self.sign * self.strength
        return finite

    def distance(self, records: Floats) -> Floats:
        """How far each record lies from each wall, without the running sums' rounding error."""
        distance = np.abs(records[:, self.statistic] - self.bound)
        return np.where(distance > 1e-6, distance, 0)

    def hit(self, records: Floats) -> Mask:
        return self.distance(records).sum(axis=1) == 0

    def tuned(self, records: Floats) -> "Walls":
        """Stronger or weaker walls, given some records, with the misses among them."""
        distance = self.distance(records)
        unit = np.clip(np.where(distance > 0, distance, np.inf).min(axis=0), None, 3)
        excess = distance.mean(axis=0) / unit / (_WANTED_MISSES / len(self.statistic))
        step = np.log(np.clip(excess, 0.5, 20)) / unit
        return replace(self, strength=np.maximum(self.strength + step, 0))
