"""The distribution of geodesic distances."""

from functools import partial

import numpy as np

from ergmx_core.arrays import Dyads, Floats, Ints
from ergmx_core.network import Network
from ergmx_core.runner import Runner, Tick
from ergmx_diagnostics._geodesics import Geodesics

# In a larger network, distances are measured from a sample of the vertices.
MAX_EXACT_VERTICES = 10_000
SAMPLED_SOURCES = 512

_BATCHES = 8
_WORK_PER_SLICE = 2**24


def distance_counts(network: Network, networks: list[Dyads], runner: Runner) -> Floats:
    """For each network, the pairs at each distance from 1, and lastly the unreachable ones."""
    n, sources = network.n, np.arange(network.n, dtype=np.int32)
    if n > MAX_EXACT_VERTICES:
        sources = np.sort(np.random.default_rng(0).choice(sources, SAMPLED_SOURCES, replace=False))
    size = -(-len(networks) // _BATCHES)
    jobs = [
        partial(_histograms, n, network.directed, sources, networks[at : at + size])
        for at in range(0, len(networks), size)
    ]
    steps = sum(map(len, networks)) * len(sources) // 64
    found = [row for batch in runner.run(jobs, steps) for row in batch]
    counts = np.zeros((len(found), max(map(len, found)) + 1))
    for row, histogram in zip(counts, found, strict=True):
        row[: len(histogram)] = histogram
    counts[:, -1] = len(sources) * (n - 1) - counts.sum(axis=1)
    return counts * (n / len(sources) / (1 if network.directed else 2))


def _histograms(
    n: int, directed: bool, sources: Ints, networks: list[Dyads], tick: Tick
) -> list[Ints]:
    histograms = []
    for ties in networks:
        tails, heads = (ties if directed else np.concatenate([ties, ties[:, ::-1]])).T
        degree = np.bincount(tails, minlength=n)
        searches = Geodesics(np.append(0, np.cumsum(degree)), heads[np.argsort(tails)])
        active, length = (
            sources[degree[sources] > 0],
            64 * (_WORK_PER_SLICE // (n + len(tails)) // 8 + 1),
        )
        for at in range(0, len(active), length):
            searches.search(active[at : at + length])
            tick(len(ties) * len(active[at : at + length]) // 64)
        histograms.append(searches.histogram())
    return histograms
