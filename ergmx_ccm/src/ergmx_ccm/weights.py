"""A graph's log weight in a chain: the law's log density, less the log of its class's size.

It is a sum of tables over linear forms of the statistics, a quadratic form, a weight for each
listed class, and whatever laws must be called in Python. The first forms are the statistics
themselves. Since all of it depends on the class alone, the graphs of a class are exactly equally
likely.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse

from ergmx_ccm._weights import WeightKernel
from ergmx_ccm.interfaces import SizeTerm
from ergmx_ccm.target import Factor, Target
from ergmx_core.arrays import Floats, Ints
from ergmx_core.interfaces import Distribution

_BARRED = 1e4  # stands in for a log weight of minus infinity
_MARGIN = 3  # standard deviations beyond the reference's range, which a chain may visit
_REAL_BINS = 200
_MAX_TABLE = 2_000_000


def multipliers(width: int) -> Ints:
    return np.random.default_rng(0).integers(2**64, size=width, dtype=np.uint64) | np.uint64(1)


def keys_of(rows: Floats) -> Ints:
    """A number for each class, as the kernels compute it."""
    return (rows * 1e6).round().astype(np.int64).view(np.uint64) @ multipliers(rows.shape[1])


@dataclass(frozen=True, eq=False)
class Weights:
    """
    Attributes:
        forms: A row for each statistic and a column for each form.
        grids: For each form, the evenly spaced values at which its table stands.
        curvature: The second derivatives of the quadratic form about `centre`.
        keys: Of the listed classes, sorted. Any other class has the weight `unseen`.
    """

    forms: sparse.csr_array
    grids: Sequence[Floats]
    tables: Sequence[Floats]
    curvature: Floats
    centre: Floats
    callback: Callable[[Floats], float] | None
    keys: Ints = field(default_factory=lambda: np.empty(0, np.uint64))
    class_weights: Floats = field(default_factory=lambda: np.empty(0))
    unseen: float = 0.0

    @classmethod
    def of(cls, target: Target, reference: Floats, with_sizes: bool = True) -> Self:
        """`reference` is a sample of the target, which shows the range that matters."""
        width, centre = len(target.names), reference.mean(axis=0)
        grids = [_grid(target, reference, column) for column in range(width)]
        tables: list[Floats] = [np.zeros(len(grid)) for grid in grids]
        curvature = np.zeros((width, width))
        for factor in (x for x in target.factors if hasattr(x.law, "margin")):
            law: Any = factor.law
            slope = np.zeros(len(factor.columns))
            if law.precision is not None:
                curvature[np.ix_(factor.columns, factor.columns)] = -law.precision
                slope = law.precision @ (law.stated[0] - centre[factor.columns])
            for at, column in enumerate(factor.columns):
                margin = law.margin(at, grids[column]) + slope[at] * (
                    grids[column] - centre[column]
                )
                tables[column] += _without_bars(margin)
        forms: list[Floats] = list(np.eye(width))
        for term in target.base.log_size if with_sizes else ():
            _add_size(term, forms, grids, tables)
        slow = [factor for factor in target.factors if not hasattr(factor.law, "margin")]
        matrix = sparse.csr_array(np.transpose(forms))
        return cls(
            matrix, grids, tables, curvature, centre, partial(_call_laws, slow) if slow else None
        )

    def distribution(self) -> Distribution:
        return Distribution(np.zeros(len(self.centre)), partial(WeightKernel, self))

    # What the kernel reads

    @property
    def heights(self) -> Floats:
        return np.concatenate(self.tables)

    @property
    def table_start(self) -> Ints:
        return np.cumsum([0, *map(len, self.tables)], dtype=np.int64)

    @property
    def low(self) -> Floats:
        return np.array([grid[0] for grid in self.grids])

    @property
    def per_unit(self) -> Floats:
        return np.array([1 / (grid[1] - grid[0]) if len(grid) > 1 else 1.0 for grid in self.grids])

    @property
    def multipliers(self) -> Ints:
        return multipliers(len(self.centre))


def _grid(target: Target, reference: Floats, column: int) -> Floats:
    values, least, most, whole = reference[:, column], 0.0, np.inf, True
    for factor in target.factors:
        for at in np.flatnonzero(factor.columns == column):
            least, most, whole = (
                factor.lattice.low[at],
                factor.lattice.high[at],
                factor.lattice.whole,
            )
    margin = _MARGIN * values.std() + 2 * whole
    low, high = max(values.min() - margin, least), min(values.max() + margin, most)
    if whole and high - low < _MAX_TABLE:
        return np.arange(np.floor(low), np.ceil(high) + 1)
    return np.linspace(low, high, _REAL_BINS if high > low else 1)


def _without_bars(table: Floats) -> Floats:
    """Values that the law rules out weigh less the further they are from one that it allows."""
    allowed, places = np.flatnonzero(np.isfinite(table)), np.arange(len(table))
    after = np.minimum(np.searchsorted(allowed, places), len(allowed) - 1)
    distance = np.minimum(
        np.abs(allowed[after] - places), np.abs(allowed[np.maximum(after - 1, 0)] - places)
    )
    return np.interp(places, allowed, table[allowed]) - _BARRED * distance


def _add_size(
    term: SizeTerm, forms: list[Floats], grids: list[Floats], tables: list[Floats]
) -> None:
    """The base property's statistics come first, so its terms need only be padded."""
    used = np.flatnonzero(term.coefficients)
    if len(used) == 1:
        tables[used[0]] = tables[used[0]] - term.function(
            term.coefficients[used[0]] * grids[used[0]]
        )
    elif len(used):
        ends = np.array([grids[column][[0, -1]] for column in used]) * term.coefficients[used, None]
        low, high = np.floor(ends.min(axis=1).sum()), np.ceil(ends.max(axis=1).sum())
        forms.append(np.pad(term.coefficients, (0, len(forms[0]) - len(term.coefficients))))
        grids.append(np.linspace(low, high, min(int(high - low) + 1, _MAX_TABLE)))
        tables.append(-term.function(grids[-1]))


def _call_laws(factors: list[Factor], row: Floats) -> float:
    total = sum(float(factor.law.log_density(row[None, factor.columns])[0]) for factor in factors)
    return max(total, -1e12)
