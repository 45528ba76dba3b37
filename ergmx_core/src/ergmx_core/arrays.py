"""Names for the array types in use, and helpers for lists of dyads."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Dyads = NDArray[np.int32]
"""Two columns, tail and head, counted from 0. Without direction, tail < head."""


def as_dyads(pairs: ArrayLike, directed: bool) -> Dyads:
    """Pairs of vertices in the layout of `Dyads`, in the order given."""
    dyads = np.array(pairs, np.int32, order="C").reshape(-1, 2)
    if not directed:
        dyads[:, 0], dyads[:, 1] = np.minimum(*dyads.T), np.maximum(*dyads.T)
    return dyads


def dyad_keys(dyads: Ints) -> Ints:
    """One number for each pair, which sorts as the pairs do."""
    return dyads[:, 0].astype(np.int64) << 32 | dyads[:, 1]


def unique_dyads(dyads: Ints) -> Dyads:
    """The distinct pairs, sorted."""
    keys = np.sort(dyad_keys(dyads))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1).astype(np.int32)


def find_dyads(wanted: Ints, among: Ints) -> Ints:
    """The position of each wanted pair among sorted pairs, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    if len(among) > 64 * len(wanted) + 100_000:  # then making its keys would be most of the work
        return _find_by_halving(wanted, among)
    keys, wanted_keys = np.append(dyad_keys(among), -1), dyad_keys(wanted)
    found = np.searchsorted(keys[:-1], wanted_keys)
    return np.where(keys[found] == wanted_keys, found, -1)


def _find_by_halving(wanted: Ints, among: Ints) -> Ints:
    keys, low, length = dyad_keys(wanted), np.zeros(len(wanted), np.int64), len(among)
    while length > 1:
        half = length // 2
        low += half * (dyad_keys(among[low + half]) <= keys)
        length -= half
    return np.where(dyad_keys(among[low]) == keys, low, -1)


def ranges(lengths: Ints) -> tuple[Ints, Ints]:
    """Lay ranges of these lengths end to end, and give each entry's range and place in it."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) - (np.cumsum(lengths) - lengths)[owner]


def ranges_in_chunks(lengths: Ints, size: int) -> Iterator[tuple[Ints, Ints]]:
    """`ranges`, at most `size` entries at a time."""
    stops = np.cumsum(lengths)
    starts = stops - lengths
    for start in range(0, int(lengths.sum()), size):
        stop = min(start + size, stops[-1])
        first, last = np.searchsorted(stops, [start, stop - 1], side="right")
        counts = np.diff(np.minimum(stops[first : last + 1], stop), prepend=start)
        owner = np.repeat(np.arange(first, last + 1), counts)
        yield owner, np.arange(start, stop) - np.repeat(starts[first : last + 1], counts)


def joined(parts: Iterable[ArrayLike]) -> Floats:
    """Vectors end to end. There may be none."""
    return np.concatenate([np.empty(0), *parts])
