"""Sets of dyads, held in far less memory than a cell per dyad."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ergmx_core import _dyads
from ergmx_core.arrays import (
    Dyads,
    Ints,
    Mask,
    as_dyads,
    find_dyads,
    ranges,
    ranges_in_chunks,
    unique_dyads,
)
from ergmx_core.network import Network

# With more classes than this, the sampler searches for a dyad's cell instead of looking it up.
_GRID_LIMIT = 1500


@dataclass(frozen=True, eq=False)
class DyadSet:
    """All the dyads of some *cells*, which are pairs of vertex classes, less a list of exceptions.

    Attributes:
        classes: Each vertex's class, numbered from 0 without gaps.
        cells: Sorted pairs of classes, each holding at least one dyad.
        excluded: Sorted dyads that lie in a cell but not in the set.
    """

    directed: bool
    classes: Ints
    cells: Dyads
    excluded: Dyads = field(default_factory=lambda: np.empty((0, 2), np.int32))

    @classmethod
    def between(cls, classes: Ints, pairs: ArrayLike, directed: bool) -> Self:
        """The dyads whose ends' classes are one of the pairs."""
        cells = unique_dyads(as_dyads(pairs, directed))
        dyads = cls(directed, classes.astype(np.int32), cells)
        return dyads.in_cells(dyads.cell_sizes > 0)

    @classmethod
    def possible(cls, network: Network) -> Self:
        """Every dyad that could be a tie."""
        if network.second_mode is None:
            return cls.between(np.zeros(network.n, int), [(0, 0)], network.directed)
        return cls.between(network.second_mode.astype(int), [(0, 1)], directed=False)

    @classmethod
    def listed(cls, network: Network, dyads: Ints) -> Self:
        """Just these dyads."""
        return cls.between(np.arange(network.n), dyads, network.directed)

    def __len__(self) -> int:
        return int(self.cell_sizes.sum()) - len(self.excluded)

    def __and__(self, other: "DyadSet") -> "DyadSet":
        if other.cells_if_split(self.classes) < self.cells_if_split(other.classes):
            return other & self
        split = self.split(other.classes)
        return split.in_cells(other.cell_of(split.examples) >= 0).without(other.excluded)

    def without(self, dyads: Ints) -> Self:
        inside = dyads[self.cell_of(dyads) >= 0]
        return replace(self, excluded=unique_dyads(np.concatenate([self.excluded, inside])))

    def in_cells(self, keep: Mask) -> Self:
        """The part of the set that lies in some of its cells."""
        excluded = self.excluded[keep[self.cell_of(self.excluded)]]
        return replace(self, cells=self.cells[keep], excluded=excluded)

    def contains(self, dyads: Ints) -> Mask:
        return (self.cell_of(dyads) >= 0) & (find_dyads(dyads, self.excluded) < 0)

    def cell_of(self, dyads: Ints) -> Ints:
        """The cell of each dyad, even of an excluded one, or -1."""
        if self.grid is not None:
            return self.grid[self.classes[dyads[:, 0]] * self.n_classes + self.classes[dyads[:, 1]]]
        return find_dyads(as_dyads(self.classes[dyads], self.directed), self.cells)

    def split(self, labels: Ints) -> "DyadSet":
        """The same dyads, in classes that also tell apart vertices with different labels."""
        classes, first, count = self._subclasses(labels)
        tails, heads = self.cells.T
        cell, at = ranges(count[tails] * count[heads])
        tail, head = np.divmod(at, count[heads[cell]])
        pairs = np.stack([first[tails[cell]] + tail, first[heads[cell]] + head], axis=1)
        return replace(DyadSet.between(classes, pairs, self.directed), excluded=self.excluded)

    def cells_if_split(self, labels: Ints) -> int:
        """An upper bound on the cells that `split` would give, found without making them."""
        _, _, count = self._subclasses(labels)
        tails, heads = self.cells.T
        unordered = (tails == heads) & (not self.directed)
        pairs = count[tails] * count[heads]
        return int(np.where(unordered, (pairs + count[tails]) // 2, pairs).sum())

    def _subclasses(self, labels: Ints) -> tuple[Ints, Ints, Ints]:
        """Each vertex's new class, and each old class's first new class and number of them."""
        keys = self.classes.astype(np.int64) << 32 | (labels - labels.min(initial=0))
        distinct, classes = np.unique(keys, return_inverse=True)
        count = np.bincount(distinct >> 32, minlength=self.n_classes)
        return classes, np.cumsum(count) - count, count

    def dyads_at(self, cell: Ints, position: Ints) -> Dyads:
        """The dyads at given positions, from 0 to the cell's size, in given cells."""
        cell, position = (np.ascontiguousarray(x, np.int64) for x in (cell, position))
        return _dyads.dyads_at(self.blocks, self.members, self.directed, cell, position)

    def chunks(self, length: int) -> Iterator[tuple[Ints, Dyads]]:
        """All the dyads with their cells, at most `length` at a time."""
        for cell, position in ranges_in_chunks(self.cell_sizes, length):
            dyads = self.dyads_at(cell, position)
            if len(self.excluded):
                keep = find_dyads(dyads, self.excluded) < 0
                cell, dyads = cell[keep], dyads[keep]
            yield cell, dyads

    @cached_property
    def n_classes(self) -> int:
        return int(max(self.classes.max(initial=0), self.cells.max(initial=0))) + 1

    @cached_property
    def members(self) -> Ints:
        """The vertices in order of class."""
        return np.argsort(self.classes, kind="stable").astype(np.int32)

    @cached_property
    def blocks(self) -> Ints:
        """For each cell, the start in `members` and the size of its two classes."""
        size = np.bincount(self.classes, minlength=self.n_classes)
        spans = np.stack([np.cumsum(size) - size, size], axis=1).astype(np.int32)
        return spans[self.cells].reshape(-1, 4)

    @cached_property
    def cell_sizes(self) -> Ints:
        """The number of dyads in each cell, excluded ones too."""
        _, tails, _, heads = self.blocks.astype(np.int64).T
        within = self.cells[:, 0] == self.cells[:, 1]
        return np.where(within, tails * (tails - 1) // (1 if self.directed else 2), tails * heads)

    @cached_property
    def examples(self) -> Dyads:
        """One dyad of each cell."""
        return self.dyads_at(np.arange(len(self.cells)), np.zeros(len(self.cells), int))

    @cached_property
    def grid(self) -> Ints | None:
        """The cell of each pair of classes, row by row, if there are few enough of them."""
        if self.n_classes > _GRID_LIMIT:
            return None
        grid = np.full((self.n_classes, self.n_classes), -1, np.int32)
        grid[self.cells[:, 0], self.cells[:, 1]] = np.arange(len(self.cells))
        return (grid if self.directed else np.maximum(grid, grid.T)).ravel()

    @cached_property
    def cell_index(self) -> tuple[Ints, Ints]:
        return _row_index(self.cells, self.n_classes)

    @cached_property
    def excluded_index(self) -> tuple[Ints, Ints]:
        return _row_index(self.excluded, len(self.classes))


def _row_index(pairs: Dyads, n_rows: int) -> tuple[Ints, Ints]:
    """Sorted pairs as the two arrays of ergmx.h's `ergmx_pairs`."""
    start = np.searchsorted(pairs[:, 0], np.arange(n_rows + 1)).astype(np.int64)
    return start, np.ascontiguousarray(pairs[:, 1])
