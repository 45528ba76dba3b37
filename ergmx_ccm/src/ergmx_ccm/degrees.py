"""Properties of degrees: their distribution, by group or not, and the ties between degrees.

All three split the vertices into blocks, with so many ties between each two. The size of a class is
about its labellings times its matchings of tie ends (Bender and Canfield 1978). The chance that a
matching has no loop or repeated tie changes slowly, and is left to be learned.
"""

import math
from functools import partial

import numpy as np

from ergmx_ccm._degree_mixing import DegreeMixing
from ergmx_ccm._stubs import wire
from ergmx_ccm.counts import cell_name, groups_of, log_factorial, mixing_term, named_term, packed
from ergmx_ccm.interfaces import Lattice, Population, Property, Rule, SizeTerm
from ergmx_core.arrays import Dyads, Floats, Ints, Mask
from ergmx_core.errors import ArgumentError
from ergmx_core.interfaces import Term
from ergmx_terms.declare import Catalog

PROPERTIES = Catalog()

MAX_MIXING_DEGREE = 60


def _unordered(each: float, values: Floats) -> Floats:
    """The log of 1 / (values! * exp(each) ** values)."""
    return -log_factorial(values) - each * values


def _ends(size: int) -> Ints:
    """The tie ends that each cell of a packed table gives to each block."""
    first, second = packed(size)
    return np.eye(size, dtype=int)[first] + np.eye(size, dtype=int)[second]


def _cell_sizes(picks: Floats, n_blocks: int) -> list[SizeTerm]:
    """`picks` gives each cell's ties from the statistics."""
    within = np.equal(*packed(n_blocks))
    return [
        SizeTerm(row, partial(_unordered, math.log(2) * same))
        for row, same in zip(picks, within.tolist(), strict=True)
    ]


def _wired(
    degree: Ints, block: Ints, ties: Floats, cells: Ints, rng: np.random.Generator
) -> Dyads | None:
    return wire(
        degree.astype(np.int32),
        block.astype(np.int32),
        ties.astype(np.int64),
        cells,
        rng.integers(2**63, size=3),
    )


def _cells(n_blocks: int) -> Ints:
    return np.stack(packed(n_blocks), axis=1).astype(np.int32)


def _is_graphic(counts: Floats) -> Mask:
    """Erdos and Gallai's test of degree histograms, made only where the degree drops."""
    k = np.arange(counts.shape[1])

    def from_top(values: Floats) -> Floats:
        return np.cumsum(values[:, ::-1], axis=1)[:, ::-1]

    vertices, ends = from_top(counts), from_top(counts * k)
    total = ends[:, :1]
    # The others give a vertex each at most: their own degree below that number, and else the
    # number.
    split = np.minimum(vertices, k).astype(int)
    many, their_ends = (np.take_along_axis(x, split, axis=1) for x in (vertices, ends))
    room = vertices * (vertices - 1) + total - their_ends + vertices * (many - vertices)
    return (ends <= room).all(axis=1) & (total[:, 0] % 2 == 0)


class _Histograms:
    """The degree counts of each group, and then with several groups the packed mixing table."""

    def __init__(self, groups: Ints, size: int) -> None:
        self.groups, self.size, self.members = groups, size, np.bincount(groups)
        self.n_counts, self.cells = size * len(self.members), _cells(len(self.members))
        self.by_group = np.argsort(groups, kind="stable")

    def counts(self, rows: Floats) -> Floats:
        return rows[:, : self.n_counts].reshape(len(rows), -1, self.size)

    def complete(self, rows: Floats) -> None:
        """The ends that cross to no other group pair up within their own."""
        within, ties = np.equal(*self.cells.T), rows[:, self.n_counts :]
        ties[:, within] = 0
        ties[:, within] = (
            self.counts(rows) @ np.arange(self.size) - ties @ _ends(len(self.members))
        ) / 2

    def exists(self, rows: Floats) -> Mask:
        counts, ties = self.counts(rows), rows[:, self.n_counts :]
        tied = counts[:, :, 1:].sum(axis=2)
        first, second = (tied[:, blocks] for blocks in self.cells.T)
        room = np.where(np.equal(*self.cells.T), first * (first - 1) / 2, first * second)
        fits = ((ties >= 0) & (ties % 1 == 0) & (ties <= room[:, : ties.shape[1]])).all(axis=1)
        return (
            fits
            & (counts.sum(axis=2) == self.members).all(axis=1)
            & _is_graphic(counts.sum(axis=1))
        )

    def build(self, rows: Floats, rng: np.random.Generator) -> list[Dyads | None]:
        values, graphs = np.tile(np.arange(self.size), len(self.members)), []
        degree, bounds = np.empty(len(self.groups), int), np.cumsum(self.members)[:-1]
        for row in rows:
            dealt = np.repeat(values, row[: self.n_counts].astype(int))
            for part in np.split(dealt, bounds) if len(bounds) else [dealt]:
                rng.shuffle(part)
            degree[self.by_group] = dealt
            ties = row[self.n_counts :] if len(row) > self.n_counts else np.array([dealt.sum() / 2])
            graphs.append(_wired(degree, self.groups, ties, self.cells, rng))
        return graphs

    def lattices(self, names: list[str]) -> list[Lattice]:
        spans = [range(at, at + self.size) for at in range(0, self.n_counts, self.size)]
        return [
            Lattice(
                [names[at] for at in span],
                span,
                np.zeros(self.size),
                np.full(self.size, float(n)),
                rules=[Rule(np.ones(self.size, int), n)],
            )
            for span, n in zip(spans, self.members.tolist(), strict=True)
        ]

    def log_size(self, width: int) -> list[SizeTerm]:
        degrees, unit = np.tile(np.arange(self.size), len(self.members)), np.eye(width)
        labellings = [
            SizeTerm(unit[at], partial(_unordered, math.lgamma(k + 1)))
            for at, k in enumerate(degrees)
        ]
        ends = (unit[: self.n_counts] * degrees[:, None]).reshape(-1, self.size, width).sum(axis=1)
        ties = unit[self.n_counts :] if width > self.n_counts else ends / 2
        return [
            *labellings,
            *(SizeTerm(row, log_factorial) for row in ends),
            *_cell_sizes(ties, len(self.members)),
        ]


def _largest_degree(size: int | None) -> int:
    if size is None or size < 1:
        raise ArgumentError("its law must have a parameter for each degree, from 0 to the largest.")
    return size - 1


@PROPERTIES(priority=2)
def degreedist(population: Population, size: int | None) -> Property:
    """The number of vertices of each degree: deg0, deg1 and so on, as far as the law goes."""
    largest = _largest_degree(size)
    names = [f"deg{k}" for k in range(largest + 1)]
    layout = _Histograms(np.zeros(population.network.n, int), largest + 1)
    return Property(
        [named_term(population, f"degree(0:{largest})", names)],
        [layout.lattices(names)],
        exists=layout.exists,
        build=layout.build,
        log_size=layout.log_size(len(names)),
        max_degree=largest,
    )


@PROPERTIES(name="degreedist+mixing", priority=4)
def degrees_by_group(population: Population, size: int | None) -> Property:
    """Each group's degree counts, deg0_1 and so on, and the ties between groups.

    The second law covers the cells between different groups. Those within a group follow.
    """
    largest, groups = _largest_degree(size), groups_of(population)
    if not groups.any():
        raise ArgumentError("cov_pattern has only one group. Use degreedist alone.")
    layout, (mixing, dyads) = _Histograms(groups, largest + 1), mixing_term(population)
    names = [f"deg{k}_{group + 1}" for group in range(groups.max() + 1) for k in range(largest + 1)]
    across = np.flatnonzero(np.not_equal(*layout.cells.T))
    between = Lattice(
        [mixing.names[at] for at in across.tolist()],
        (len(names) + across).tolist(),
        0 * dyads[across],
        dyads[across],
    )
    return Property(
        [named_term(population, f"degree(0:{largest}, by='code')", names), mixing],
        [layout.lattices(names), [between]],
        complete=layout.complete,
        exists=layout.exists,
        exists_is_exact=False,
        build=layout.build,
        log_size=layout.log_size(len(names) + len(dyads)),
        max_degree=largest,
    )


class _JointDegrees:
    """The packed table of ties between degrees 1 to `largest`."""

    def __init__(self, n: int, largest: int) -> None:
        self.n, self.degrees = n, np.arange(1, largest + 1)
        self.cells, self.ends = _cells(largest), _ends(largest)

    def vertices(self, rows: Floats) -> Floats:
        return rows @ self.ends / self.degrees

    def exists(self, rows: Floats) -> Mask:
        """These conditions suffice (Stanton and Pinar 2012)."""
        vertices = self.vertices(rows)
        first, second = (vertices[:, blocks] for blocks in self.cells.T)
        room = np.where(np.equal(*self.cells.T), first * (first - 1) / 2, first * second)
        return (
            (vertices % 1 == 0).all(axis=1)
            & (vertices.sum(axis=1) <= self.n)
            & (rows <= room).all(axis=1)
        )

    def build(self, rows: Floats, rng: np.random.Generator) -> list[Dyads | None]:
        graphs = []
        for row, vertices in zip(rows, self.vertices(rows).astype(int), strict=True):
            degree = np.zeros(self.n, int)
            degree[: vertices.sum()] = np.repeat(self.degrees, vertices)
            rng.shuffle(degree)
            graphs.append(_wired(degree, np.maximum(degree - 1, 0), row, self.cells, rng))
        return graphs

    def log_size(self) -> list[SizeTerm]:
        blocks = [
            SizeTerm(1.0 * row, partial(_block_size, k))
            for row, k in zip(self.ends.T, self.degrees.tolist(), strict=True)
        ]
        isolates = SizeTerm(self.ends @ (1 / self.degrees), partial(_isolates_size, self.n))
        return [*blocks, isolates, *_cell_sizes(np.eye(len(self.cells)), len(self.degrees))]


def _block_size(degree: int, ends: Floats) -> Floats:
    return log_factorial(ends) + _unordered(math.lgamma(degree + 1), ends / degree)


def _isolates_size(n: int, tied: Floats) -> Floats:
    return -log_factorial(n - tied)


@PROPERTIES(priority=3)
def degmixing(population: Population, size: int | None) -> Property:
    """The ties between each two degrees: DM11, DM12, DM22, DM13 and on, as far as the law goes."""
    n, largest = population.network.n, math.isqrt(2 * (size or 0))
    if not size or largest * (largest + 1) // 2 != size or largest > MAX_MIXING_DEGREE:
        raise ArgumentError(
            f"its law has {size or 'no list of'} values, but needs one for each pair of degrees up "
            f"to some largest, which is at most {MAX_MIXING_DEGREE}: 1, 3, 6, 10, 15 and so on."
        )
    layout = _JointDegrees(n, largest)
    names = [cell_name("DM", a + 1, b + 1) for a, b in layout.cells.tolist()]
    rules = [
        Rule(row, 0, k) for row, k in zip(layout.ends.T[1:], range(2, largest + 1), strict=True)
    ]
    return Property(
        [Term(names, partial(DegreeMixing, largest), minimum=0)],
        [
            [
                Lattice(
                    names,
                    range(size),
                    np.zeros(size),
                    np.full(size, float(n * largest // 2)),
                    rules=rules,
                )
            ]
        ],
        exists=layout.exists,
        build=layout.build,
        log_size=layout.log_size(),
        max_degree=largest,
    )
