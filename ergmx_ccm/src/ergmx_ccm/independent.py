"""Laws under which each statistic has a table of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from ergmx_ccm.interfaces import Lattice
from ergmx_core.arrays import Floats
from ergmx_core.errors import ArgumentError

_TAIL = 1e-13
_LEAST_MASS = 1e-9
_MAX_TABLE = 20_000_000
_REAL_BINS = 4096


@dataclass(frozen=True, eq=False)
class Table:
    """Log masses at evenly spaced values, and the mean and deviation that the user stated."""

    values: Floats
    log_mass: Floats
    stated: tuple[float, float]

    @classmethod
    def listed(cls, values: Floats, chances: Floats) -> Self:
        mean = values @ chances / chances.sum()
        deviation = np.sqrt((values - mean) ** 2 @ chances / chances.sum())
        with np.errstate(divide="ignore"):
            return cls(values, np.log(chances), (mean, deviation))

    @classmethod
    def of(cls, law: Any, lattice: Lattice, column: int) -> Self:
        """A frozen law of scipy.stats, in the user's units. A density is read at each count."""
        unit, name = lattice.unit, lattice.names[column]
        least, most = lattice.low[column], lattice.high[column]
        low, high = np.array([law.ppf(_TAIL), law.isf(_TAIL)]) / unit
        if np.isnan([low, high]).any():
            raise ArgumentError(f"the law of {name} has parameters that are not valid.")
        low, high = np.clip(
            [np.floor(low), np.ceil(high)] if lattice.whole else [low, high], least, most
        )
        if (
            not law.cdf((high + 0.5 * lattice.whole) * unit)
            - law.cdf((low - 0.5 * lattice.whole) * unit)
            > _LEAST_MASS
        ):
            raise no_mass(lattice, column)
        values = span(low, high, name) if lattice.whole else np.linspace(low, high, _REAL_BINS)
        log_mass = (law.logpdf if hasattr(law, "logpdf") else law.logpmf)(values * unit)
        if (poles := log_mass == np.inf).any():  # such as a beta law's, at an end
            half = (values[1] - values[0] if len(values) > 1 else 1) * unit / 2
            mass = law.cdf(values[poles] * unit + half) - law.cdf(values[poles] * unit - half)
            log_mass[poles] = np.log(mass / (2 * half))
        if not np.isfinite(log_mass).any():
            raise no_mass(lattice, column)
        return cls(values, log_mass, (law.mean() / unit, law.std() / unit))

    @classmethod
    def fixed(cls, value: float, lattice: Lattice, column: int) -> Self:
        count = value / lattice.unit
        nearest = round(count) if lattice.whole else count
        on_lattice = lattice.unit != 1 or abs(nearest - count) < 1e-9
        if not (on_lattice and lattice.low[column] <= nearest <= lattice.high[column]):
            raise no_mass(lattice, column)
        return cls(np.array([float(nearest)]), np.zeros(1), (count, 0.0))

    def __call__(self, values: Floats) -> Floats:
        finite = np.maximum(self.log_mass, -1e300)
        found = np.interp(values, self.values, finite, left=-np.inf, right=-np.inf)
        return np.where(found < -1e200, -np.inf, found)


def span(low: float, high: float, name: str) -> Floats:
    if not high - low < _MAX_TABLE:
        raise ArgumentError(
            f"the law spreads {name} over more than {_MAX_TABLE:,} values. Use a narrower one."
        )
    return np.arange(low, high + 1, dtype=float)


def no_mass(lattice: Lattice, column: int) -> ArgumentError:
    low, high = (bound[column] * lattice.unit for bound in (lattice.low, lattice.high))
    return ArgumentError(
        f"the law has no mass on any value that {lattice.names[column]} can take, which is "
        f"{'a whole number ' * (lattice.whole and lattice.unit == 1)}from {low:g} to {high:g}."
    )


@dataclass(frozen=True, eq=False)
class Independent:
    tables: Sequence[Table]
    precision = None

    @property
    def stated(self) -> tuple[Floats, Floats]:
        means, deviations = np.array([table.stated for table in self.tables], float).T
        return means, deviations

    def margin(self, column: int, values: Floats) -> Floats:
        return self.tables[column](values)

    def log_density(self, rows: Floats) -> Floats:
        return np.sum([table(x) for table, x in zip(self.tables, rows.T, strict=True)], axis=0)

    def propose(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        columns = [rng.choice(x.values, count, p=special.softmax(x.log_mass)) for x in self.tables]
        return np.transpose(columns), np.zeros(count)
