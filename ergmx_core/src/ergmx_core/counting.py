"""Statistics and change statistics, from the same kernels that the sampler runs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ergmx_core._submodel import SubModel
from ergmx_core._tracker import Tracker
from ergmx_core.arrays import Dyads, Floats, as_dyads, joined, unique_dyads
from ergmx_core.interfaces import ShortRange, Term
from ergmx_core.network import Network

__all__ = [
    "SubModel",
    "Tracker",
    "chunk_length",
    "count",
    "per_statistic",
    "submodel",
    "support_of",
    "supported_dyads",
    "track",
]


def per_statistic(terms: Sequence[Term], field: str) -> Floats:
    """A field of the terms, such as ``minimum``, with one entry for each statistic."""
    return joined(np.broadcast_to(getattr(term, field), len(term.names)) for term in terms)


def track(
    network: Network, terms: Sequence[Term], ties: Dyads | None = None
) -> tuple[Tracker, Floats]:
    """A tracker of the terms on these ties, by default the observed ones, and their statistics."""
    kernels, sizes = [term.kernel() for term in terms], [len(term.names) for term in terms]
    tracker = Tracker(network.n, network.directed, kernels, sizes)
    change = tracker.toggle_all(network.ties if ties is None else ties)
    return tracker, per_statistic(terms, "empty") + change


def count(network: Network, terms: Sequence[Term], ties: Dyads | None = None) -> Floats:
    return track(network, terms, ties)[1]


def submodel(network: Network, terms: Sequence[Term], running: bool = False) -> SubModel:
    """For an operator's kernel: the terms on an empty network, with `running` statistics or not."""
    tracker, empty = track(network, terms, network.ties[:0])
    return SubModel(tracker, empty if running else None)


def support_of(term: Term) -> sparse.csr_array | None:
    """The pairs that can change the term at all, if it says."""
    return term.kernel.support if isinstance(term.kernel, ShortRange) else None


def supported_dyads(network: Network, terms: Sequence[Term], limit: float) -> Dyads | None:
    """The sorted dyads in any of the terms' supports, unless there are more than `limit`."""
    supports = [x for x in map(support_of, terms) if x is not None]
    if sum(x.nnz for x in supports) > limit:
        return None
    pairs = np.concatenate([network.ties[:0], *(np.transpose(x.tocoo().coords) for x in supports)])
    return unique_dyads(as_dyads(pairs[pairs[:, 0] != pairs[:, 1]], network.directed))


def chunk_length(terms: Sequence[Term]) -> int:
    """How many dyads' change statistics to hold at once."""
    return max(2**19 // (4 + sum(len(term.names) for term in terms)), 1)
