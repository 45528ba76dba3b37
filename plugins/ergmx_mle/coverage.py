"""Ways to go through the dyads: all of them, one for each kind, or a sample.

In a sparse network nearly all pairs are far apart, and terms of `ShortRange` cannot tell such pairs
from others whose ends are alike. So the near pairs are listed, and the far ones only counted.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ergmx_core.arrays import (
    Dyads,
    Floats,
    Ints,
    find_dyads,
    ranges,
    ranges_in_chunks,
    unique_dyads,
)
from ergmx_core.counting import supported_dyads
from ergmx_core.dyads import DyadSet
from ergmx_core.interfaces import ShortRange
from ergmx_core.model import Model
from ergmx_core.network import Network

_MAX_NEAR, _MAX_KINDS = 60_000_000, 5_000_000
# Listing a pair costs about as much as going through this many in order.
_LISTING_COST = 3

Batch = tuple[Ints, Dyads, Floats | None]
"""Cells, dyads, and for how many dyads each stands, unless that is 1."""


@dataclass(frozen=True, eq=False)
class Coverage:
    """The dyads of a space, through some `listed` ones and stand-ins for the others.

    Attributes:
        kinds: The space in finer cells, within which all the other dyads are alike.
        stride: Without `kinds`, one in this many of the others is taken.
    """

    space: DyadSet
    listed: Dyads
    kinds: DyadSet | None = None
    stride: float = 1.0

    @classmethod
    def whole(cls, space: DyadSet) -> "Coverage":
        return cls(space, space.excluded[:0])

    @classmethod
    def by_kind(cls, space: DyadSet, model: Model) -> "Coverage | None":
        """None unless the live terms allow it, and it saves work."""
        kernels = [t.kernel for t in model.live_terms if isinstance(t.kernel, ShortRange)]
        if len(kernels) < len(model.live_terms):
            return None
        network, budget = model.network, min(len(space) / _LISTING_COST, _MAX_NEAR)
        near = _near_pairs(network, max(kernel.horizon for kernel in kernels), budget)
        supported, labels = (
            supported_dyads(network, model.live_terms, budget),
            _labels(network, kernels),
        )
        if (
            near is None
            or supported is None
            or space.cells_if_split(labels) > min(budget, _MAX_KINDS)
        ):
            return None
        return cls(space, _among(space, near, supported), space.split(labels))

    @classmethod
    def sample(cls, space: DyadSet, model: Model, size: float) -> "Coverage":
        """All the ties, any few dyads that are likely to matter most, and `size` of the rest."""
        network, budget = model.network, min(size, _MAX_NEAR)
        near = None if model.independent else _near_pairs(network, 2, budget)
        supported = supported_dyads(network, model.live_terms, budget)
        listed = _among(space, network.ties if near is None else near, supported)
        return cls(space, listed, stride=max(len(space) / size, 1))

    def __len__(self) -> int:
        others = len(self.kinds.cells) if self.kinds else int(len(self.space) / self.stride)
        return len(self.listed) + others

    def batches(self, length: int) -> Iterator[Batch]:
        if self.kinds is None and not len(self.listed) and self.stride == 1:
            yield from ((cell, dyads, None) for cell, dyads in self.space.chunks(length))
            return
        for at in range(0, len(self.listed), length):
            dyads = self.listed[at : at + length]
            yield self.space.cell_of(dyads), dyads, None
        rest = (self.kinds or self.space).without(self.listed)
        yield from (
            self._sampled(rest, length) if self.kinds is None else self._counted(rest, length)
        )

    def _counted(self, rest: DyadSet, length: int) -> Iterator[Batch]:
        counts = rest.cell_sizes - np.bincount(
            rest.cell_of(rest.excluded), minlength=len(rest.cells)
        )
        examples, wanted, tries = rest.examples.copy(), np.flatnonzero(counts), 1
        while len(wanted := wanted[~rest.contains(examples[wanted])]):
            tries *= 4
            owner, position = ranges(np.minimum(rest.cell_sizes[wanted], tries))
            dyads = rest.dyads_at(wanted[owner], position)
            inside = rest.contains(dyads)
            examples[wanted[owner[inside]]] = dyads[inside]
        examples, counts = examples[counts > 0], counts[counts > 0]
        for at in range(0, len(counts), length):
            dyads = examples[at : at + length]
            yield self.space.cell_of(dyads), dyads, 1.0 * counts[at : at + length]

    def _sampled(self, rest: DyadSet, length: int) -> Iterator[Batch]:
        """One dyad from each equal stretch of each cell. They are the same ones every time."""
        rng, taken = np.random.default_rng(0), np.ceil(rest.cell_sizes / self.stride).astype(int)
        stretch = rest.cell_sizes / taken
        # Few dyads are left out, and a table of their hashes clears most of the others at once.
        suspect = np.zeros(16 * len(rest.excluded) + 1, bool)
        suspect[_hashes(rest.excluded, len(suspect))] = True
        for cell, number in ranges_in_chunks(taken, length):
            position = ((number + rng.random(len(cell))) * stretch[cell]).astype(int)
            dyads = rest.dyads_at(cell, np.minimum(position, rest.cell_sizes[cell] - 1))
            weight, check = stretch[cell], np.flatnonzero(suspect[_hashes(dyads, len(suspect))])
            weight[check[find_dyads(dyads[check], rest.excluded) >= 0]] = 0
            yield cell[weight > 0], dyads.compress(weight > 0, axis=0), weight[weight > 0]


def _among(space: DyadSet, dyads: Dyads, more: Dyads | None) -> Dyads:
    if more is not None and len(more):
        dyads = unique_dyads(np.concatenate([dyads, more]))
    return dyads[space.contains(dyads)]


def _hashes(dyads: Dyads, size: int) -> Ints:
    return (dyads[:, 0].astype(np.int64) * 1_000_003 + dyads[:, 1]) % size


def _adjacency(network: Network) -> sparse.csr_array:
    tails, heads = network.ties.T
    return sparse.csr_array((np.ones(len(tails), bool), (tails, heads)), (network.n, network.n))


def _near_pairs(network: Network, horizon: int, budget: float) -> Dyads | None:
    """The sorted pairs that a path of at most so many ties joins. None if there may be too many."""
    directed = _adjacency(network)
    step = reach = directed + directed.T
    for _ in range(horizon - 1):
        walks = (reach @ np.diff(step.indptr).astype(float)).sum() / (1 if network.directed else 2)
        if walks > budget:
            return None
        reach = reach + reach @ step
    reach.sort_indices()
    tails, heads = (
        np.repeat(np.arange(network.n, dtype=np.int32), np.diff(reach.indptr)),
        reach.indices,
    )
    wanted = tails != heads if network.directed else tails < heads
    return np.stack([tails[wanted], heads[wanted]], axis=1).astype(np.int32, copy=False)


def _labels(network: Network, kernels: list[ShortRange]) -> Ints:
    """Vertices have one label if they are alike in all that these kernels see from afar."""
    ties = _adjacency(network)
    ties = ties if network.directed else ties + ties.T
    degrees = {"out": ties, "in": ties.T, "mutual": ties.multiply(ties.T)}
    labels = np.zeros(network.n, np.int64)
    for kernel in kernels:
        columns = [np.diff(sparse.csr_array(degrees[kind]).indptr) for kind in kernel.degrees]
        for column in columns if kernel.classes is None else [*columns, kernel.classes]:
            labels = np.unique(labels << 32 | (column - column.min()), return_inverse=True)[1]
    return labels
