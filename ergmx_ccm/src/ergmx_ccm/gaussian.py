"""The multivariate normal density, read at the points of a lattice.

Statistics are proposed one at a time, by rounding a draw from the conditional law given those
before (Klein 2000). Each rule is met by the last of its statistics, so that few proposals are
wasted.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from ergmx_ccm.independent import Table
from ergmx_ccm.interfaces import Lattice, Rule
from ergmx_core.arrays import Floats, Mask
from ergmx_core.errors import ArgumentError

# Rounding a law narrower than this gives uneven weights, and so wastes proposals.
_NARROW = 10
_REACH = 8  # in standard deviations


@dataclass(frozen=True, eq=False)
class Gaussian:
    """
    Attributes:
        random: The statistics that the density covers. The others are fixed at their means, but for
            one that is `implied` by their known sum.
    """

    lattice: Lattice
    mean: Floats
    covariance: Floats
    random: Mask
    implied: int | None

    @classmethod
    def of(cls, lattice: Lattice, mean: Floats, covariance: Floats) -> Self:
        """The mean and covariance are in counts."""
        random, implied = covariance.diagonal() > 0, None
        for column in np.flatnonzero(~random).tolist():
            Table.fixed(mean[column] * lattice.unit, lattice, column)
        if (
            random.any()
            and not _is_definite(covariance, random)
            and any(not r.modulus for r in lattice.rules)
        ):
            implied = int(np.flatnonzero(random)[-1])
            random[implied] = False
        scale = np.sqrt(np.abs(covariance.diagonal())) + 1e-12
        unit = covariance / np.outer(scale, scale)
        if not (
            np.allclose(unit, unit.T)
            and np.linalg.eigvalsh(unit)[0] > -1e-2
            and _is_definite(covariance, random)
        ):
            raise ArgumentError(
                "the covariance must be symmetric and positive definite. It may be singular only "
                "for degree counts, through their fixed sum, or by having variances of 0."
            )
        return cls(lattice, mean, covariance, random, implied)

    @property
    def stated(self) -> tuple[Floats, Floats]:
        return self.mean, np.sqrt(self.covariance.diagonal())

    @cached_property
    def precision(self) -> Floats:
        chosen, precision = np.ix_(self.random, self.random), np.zeros_like(self.covariance)
        precision[chosen] = np.linalg.inv(self.covariance[chosen])
        return precision

    def margin(self, column: int, values: Floats) -> Floats:
        is_free = self.random[column] or column == self.implied
        return np.where(is_free | (np.abs(values - self.mean[column]) < 0.5), 0, -np.inf)

    def log_density(self, rows: Floats) -> Floats:
        gap = rows - self.mean
        margins = sum(self.margin(at, column) for at, column in enumerate(rows.T))
        return margins - 0.5 * (gap @ self.precision * gap).sum(axis=1)

    @cached_property
    def _pivots(self) -> dict[int, Rule]:
        """For each rule that has one, its widest statistic among those in no earlier rule."""
        variance = self.covariance.diagonal() * self.random
        if self.implied is not None:
            return {self.implied: next(rule for rule in self.lattice.rules if not rule.modulus)}
        pivots = {}
        for rule in sorted(
            self.lattice.rules, key=lambda rule: variance @ (rule.coefficients != 0)
        ):
            if (width := variance * (rule.coefficients == 1)).any():
                pivots[int(width.argmax())] = rule
                variance = variance * (rule.coefficients == 0)
        return pivots

    def propose(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        plain = [at for at in np.flatnonzero(self.random).tolist() if at not in self._pivots]
        order = plain + [at for at in self._pivots if at != self.implied]
        root = np.linalg.cholesky(self.covariance[np.ix_(order, order)])
        rows = np.tile(np.where(self.random, 0, self.mean.round())[:, None], count)
        scores, log_weight = np.zeros((len(order), count)), np.zeros(count)
        for at, column in enumerate(order):
            rule, width = self._pivots.get(column), root[at, at]
            if self.lattice.whole and width < _NARROW and not (rule or root[at, :at].any()):
                rows[column], scores[at] = self._listed(column, width, count, rng)
                log_weight += 0.5 * scores[at] ** 2
                continue
            centre = self.mean[column] + root[at, :at] @ scores[:at]
            owed = rule.value - rule.coefficients @ rows if rule else np.zeros(count)
            if rule and not rule.modulus:
                rows[column] = owed
            else:
                step = rule.modulus if rule else 1 if self.lattice.whole else width / 16
                rows[column], chance = self._rounded(column, centre, width, owed % step, step, rng)
                log_weight -= np.log(np.where(chance > 0, chance, np.inf))
            scores[at] = (rows[column] - centre) / width
        if self.implied is not None:
            rule, rows[self.implied] = self._pivots[self.implied], 0
            rows[self.implied] = rule.value - rule.coefficients @ rows
        return rows.T, log_weight - 0.5 * (scores**2).sum(axis=0)

    def _listed(
        self, column: int, width: float, count: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Exact draws of a statistic that depends on none before it, and their scores."""
        mean, low = self.mean[column], self.lattice.low[column]
        first = max(np.floor(mean - _REACH * width), np.ceil(low))
        values = np.arange(first, max(mean, first) + _REACH * width + 1)
        scores = (values - mean) / width
        chosen = rng.choice(len(values), count, p=special.softmax(-0.5 * scores**2))
        return values[chosen], scores[chosen]

    def _rounded(
        self,
        column: int,
        centre: Floats,
        width: float,
        offset: Floats,
        step: float,
        rng: np.random.Generator,
    ) -> tuple[Floats, Floats]:
        """A multiple of `step` from `offset`, no lower than the lattice allows, and its chance."""
        first = offset + step * np.ceil((self.lattice.low[column] - offset) / step)
        # Upper tails keep their precision when the bound is far above the centre.
        above = np.maximum(special.ndtr((centre - first + step / 2) / width), 1e-300)
        drawn = centre - width * special.ndtri(above * (1 - rng.random(len(centre))))
        value = np.maximum(offset + step * np.round((drawn - offset) / step), first)
        distance = np.abs(value - centre)
        cell = special.ndtr((step / 2 - distance) / width) - special.ndtr(
            (-step / 2 - distance) / width
        )
        return value, cell / above


def _is_definite(covariance: Floats, among: Mask) -> bool:
    scale = np.sqrt(covariance.diagonal()[among])
    sizes = np.linalg.eigvalsh(covariance[np.ix_(among, among)] / np.outer(scale, scale))
    return bool(sizes.min(initial=1) > 1e-6)
