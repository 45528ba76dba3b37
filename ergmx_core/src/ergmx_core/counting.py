"""Statistics and change statistics, from the same kernels that the sampler runs."""

from collections.abc import Sequence

import numpy as np

from ergmx_core._submodel import SubModel
from ergmx_core._tracker import Tracker
from ergmx_core.arrays import Dyads, Floats, joined
from ergmx_core.interfaces import Term
from ergmx_core.network import Network

__all__ = ["SubModel", "Tracker", "chunk_length", "count", "per_statistic", "submodel", "track"]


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


def chunk_length(terms: Sequence[Term]) -> int:
    """How many dyads' change statistics to hold at once."""
    return max(2**19 // (4 + sum(len(term.names) for term in terms)), 1)
