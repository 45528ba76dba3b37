"""Folding dyad-independent terms into a table over cells of like dyads.

The sampler then pays one look-up for all of them, exact fits need only counts per cell, and the
proposal knows where ties are likely.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ergmx_core.arrays import Dyads, Floats, Ints
from ergmx_core.counting import chunk_length, track
from ergmx_core.dyads import DyadSet
from ergmx_core.interfaces import Term
from ergmx_core.network import Network

# A term that needs more cells than this runs its kernel at every step instead.
MAX_CELLS = 2**17
# Such a term still guides the proposal, through bins of its classes and a few dyads of each cell.
_MAX_BINNED_CELLS = 2**13
_DYADS_PER_CELL = 8


@dataclass(frozen=True, eq=False)
class Folding:
    """
    Attributes:
        space: The free dyads, in cells within which every folded term has one change.
        folded: For each independent term, whether it is in `rows`.
        rows: Each cell's change statistics, with a column for each statistic of the independent
            terms. Those of a term that is not folded are empty.
        typical: Like `rows`, but with the other terms' average changes too.
    """

    space: DyadSet
    folded: tuple[bool, ...]
    rows: sparse.csr_array
    typical: sparse.csr_array


def fold(network: Network, terms: Sequence[Term], space: DyadSet) -> Folding:
    """Fold as many of these independent terms as the limit allows, those with few classes first."""
    labels = [np.arange(network.n) if term.classes is None else term.classes for term in terms]
    folded = [False] * len(terms)
    for at in np.argsort([len(np.unique(classes)) for classes in labels], kind="stable"):
        if space.cells_if_split(labels[at]) <= max(MAX_CELLS, len(space.cells)):
            space, folded[at] = space.split(labels[at]), True
    for term, done in zip(terms, folded, strict=True):
        if not done and term.classes is not None:
            space = _split_by_bins(space, term.classes)
    exact, typical = [], []
    for term, done in zip(terms, folded, strict=True):
        typical.append(_mean_changes(network, term, space, 1 if done else _DYADS_PER_CELL))
        exact.append(typical[-1] if done else sparse.csr_array(typical[-1].shape))
    return Folding(space, tuple(folded), _side_by_side(exact, space), _side_by_side(typical, space))


def _split_by_bins(space: DyadSet, classes: Ints) -> DyadSet:
    rank = np.searchsorted(np.sort(classes), classes)
    for n_bins in (16, 8, 4, 2):
        bins = rank * n_bins // len(rank)
        if space.cells_if_split(bins) <= _MAX_BINNED_CELLS:
            return space.split(bins)
    return space


def _mean_changes(network: Network, term: Term, space: DyadSet, per_cell: int) -> sparse.csr_array:
    cells = np.arange(len(space.cells))
    spread = np.modf(np.arange(per_cell) * (1 + 5**0.5) / 2)[0]
    picks = [space.dyads_at(cells, (space.cell_sizes * part).astype(int)) for part in spread]
    tables = [independent_changes(network, [term], dyads) for dyads in picks]
    return sparse.csr_array(sum(tables[1:], tables[0]) / per_cell)


def independent_changes(network: Network, terms: Sequence[Term], dyads: Dyads) -> sparse.csr_array:
    """The change statistics of independent terms, with a row per dyad."""
    tracker, _ = track(network, terms, dyads[:0])
    length = chunk_length(terms)
    starts = range(0, max(len(dyads), 1), length)
    parts = [sparse.csr_array(tracker.changes(dyads[at : at + length])[0]) for at in starts]
    return parts[0] if len(parts) == 1 else sparse.csr_array(sparse.vstack(parts))


def _side_by_side(blocks: list[sparse.csr_array], space: DyadSet) -> sparse.csr_array:
    return sparse.csr_array(
        sparse.hstack([sparse.csr_array((len(space.cells), 0)), *blocks], "csr")
    )


def log_odds(rows: sparse.csr_array | Floats, coef: Floats) -> Floats:
    """``rows @ coef``, where coefficients may be infinite and a ban outweighs a demand."""
    infinite = np.isinf(coef)
    result = rows @ np.where(infinite, 0, coef)
    for sign in (1, -1) if infinite.any() else ():
        pushed = (rows * sign > 0) @ (coef == np.inf) | (rows * sign < 0) @ (coef == -np.inf)
        result[pushed] = sign * np.inf
    return result


def probability(logit: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logit))
