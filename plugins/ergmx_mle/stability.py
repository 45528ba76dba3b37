"""Whether an estimate holds only because its chains stayed near the data.

A model may have another phase, of networks far denser or sparser than the data, that no chain finds
by chance. So chains are started in the likely places, and a phase in which one stays is weighed.
Its log mass is at least a typical member's log weight plus the entropy of each dyad given the rest,
since conditioning only lowers entropy. No phase is reported unless that bound proves it heavier.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ergmx_core.arrays import Dyads, Floats, as_dyads, find_dyads, unique_dyads
from ergmx_core.chains import Chains, Draws, Runaway
from ergmx_core.counting import track
from ergmx_core.folding import log_odds, probability
from ergmx_core.independent import draw_cells
from ergmx_core.model import Model
from ergmx_core.sampler import ChainState
from ergmx_mle.design import DyadDesign
from ergmx_mle.prediction import conditional_log_odds

_MAX_CLIQUE_TIES = 300_000
_SMALL_CLIQUE = 16
_LEVELLED = 0.05  # a tie's gain in log odds that has grown by less than this has stopped growing
_HOPELESS = -100
_MAX_START_TIES = 50_000  # or ten times the data's
_ROUNDS, _SWEEPS_PER_ROUND = 12, 4
_DISTANT = 6  # standard deviations


@dataclass(frozen=True, eq=False)
class NearPhase:
    """The networks like the observed one.

    Attributes:
        chains: Warm, and aimed at the estimate.
        draws: A sample of the phase.
        log_mass: No less than the log of its total weight, with the data's weight as 1.
    """

    chains: Chains
    draws: Draws
    observed: Floats
    log_mass: float

    @property
    def model(self) -> Model:
        return self.chains.model

    def excess(self, stats: Floats) -> float:
        """By how much the log weight of one network with these statistics exceeds the phase's."""
        weight = log_odds((stats - self.observed)[None], self.chains.distribution.coef)[0]
        if law := self.model.law:
            weight += law.log_weight(stats) - law.log_weight(self.observed)
        return float(weight) - self.log_mass

    def holds(self, stats: Floats) -> bool:
        sample = self.draws.stats.reshape(-1, len(stats))
        return bool(
            (np.abs(stats - sample.mean(axis=0)) <= _DISTANT * sample.std(axis=0) + 1).all()
        )


def heavier_phase(
    near: NearPhase, seed: np.random.SeedSequence, leads: list[Dyads], explore: bool
) -> Dyads | None:
    """A network of a distant phase that outweighs the near one.

    `leads` are places to look. With `explore`, so are a dense network and the empty one.
    """
    model = near.model
    if (
        explore
        and math.isfinite(near.log_mass)
        and model.has_free_toggles
        and not len(near.chains.walls.statistic)
    ):
        ties = model.network.ties
        dense = dense_start(near, np.random.default_rng(seed))
        leads = [
            *leads,
            *([] if dense is None else [dense]),
            ties[~model.free_dyads.contains(ties)],
        ]
    for lead, stream in zip(leads, seed.spawn(len(leads)), strict=True):
        if near.excess(model.statistics(lead)) > 0:
            return lead
        end = _settled(near, lead, stream)
        if end is not None and near.excess(model.statistics(end)) + _entropy(near, end) > 0:
            return end
    return None


def dense_start(near: NearPhase, rng: np.random.Generator) -> Dyads | None:
    """The heaviest clique, or else ties drawn with the gain that they would have in a clique."""
    model, coef = near.model, near.chains.distribution.coef
    dependent = np.where(
        model.statistics_of([not term.independent for term in model.terms]), coef, 0
    )
    tracker, stats = track(model.network, model.terms)
    ties, gains = model.network.ties, [-math.inf]
    best, best_excess = None, -math.inf
    for size, new in _growing_clique(model, coef):
        change = tracker.toggle_all(new)
        ties, stats = np.concatenate([ties, new]), stats + change
        gains.append(float(change @ dependent) / len(new))
        if (excess := near.excess(stats)) > 0:
            return ties
        if excess > best_excess and not near.holds(stats):
            best, best_excess = ties, excess
        if gains[-1] < _HOPELESS or (size >= _SMALL_CLIQUE and gains[-1] - gains[-2] < _LEVELLED):
            break
    if model.law is not None or len(gains) == 1:
        return best
    logit = log_odds(model.typical_rows, coef) + gains[-1]
    expected = probability(logit) @ model.folding.space.cell_sizes
    if expected > max(_MAX_START_TIES, 10 * len(model.network.ties)):
        # Too many to run a chain on. Thinned out evenly, they still show which way it would go.
        logit = np.minimum(logit, 0) - math.log(
            expected / max(_MAX_START_TIES, 10 * len(model.network.ties))
        )
    drawn = next(draw_cells(model.folding.space, logit, 1, rng))
    return unique_dyads(np.concatenate([model.network.ties, drawn]))


def _growing_clique(model: Model, coef: Floats) -> Iterator[tuple[int, Dyads]]:
    """The ties that complete a clique around the busiest vertex, as it grows by a quarter."""
    from scipy.sparse import csgraph

    network, space = model.network, model.folding.space
    n, (tails, heads) = network.n, network.ties.T
    graph = sparse.csr_array((np.ones(len(tails)), (tails, heads)), (n, n))
    hub = int(np.bincount(network.ties.ravel(), minlength=n).argmax())
    distance = csgraph.dijkstra(graph, directed=False, indices=[hub], unweighted=True)[0]
    order = np.argsort(distance, kind="stable").astype(np.int32)
    allowed = log_odds(model.cell_rows, coef) > -np.inf
    done, size = 0, min(5, n)
    while done < n and size**2 / 2 < _MAX_CLIQUE_TIES:
        later, earlier = np.nonzero(np.tri(size - done, size, done - 1, bool))
        pairs = np.stack([order[done + later], order[earlier]], axis=1)
        pairs = as_dyads(
            np.concatenate([pairs, pairs[:, ::-1]]) if network.directed else pairs, network.directed
        )
        pairs = pairs[space.contains(pairs) & (find_dyads(pairs, network.ties) < 0)]
        if len(pairs := pairs[allowed[space.cell_of(pairs)]]):
            yield size, pairs
        done, size = size, min(math.ceil(1.25 * size), n)


def _settled(near: NearPhase, start: Dyads, seed: np.random.SeedSequence) -> Dyads | None:
    """Where a chain from these ties ends, unless it comes back to the near phase."""
    chains, model = near.chains.branch(seed), near.model
    chains.states = [ChainState.start(model, seed, start)]
    chains.max_ties = max(5 * chains.max_ties, 2 * len(start))
    with suppress(Runaway):
        for _ in range(_ROUNDS):
            steps = max(_SWEEPS_PER_ROUND * chains.sweep, near.draws.time * near.draws.interval / 2)
            chains.warm_up(math.ceil(steps))
            if near.holds(model.statistics(chains.densest)):
                return None
    return chains.densest


def _entropy(near: NearPhase, ties: Dyads) -> float:
    """The sum of the dyads' entropies given the others, where dyads are free to change alone."""
    if not near.model.has_free_toggles:
        return 0.0
    model = near.model.on_network(near.model.network.with_ties(ties))
    stats, coef, total = model.statistics(), near.chains.distribution.coef, 0.0
    for rows in DyadDesign(model, near.chains.runner):
        for count, tied in ((rows.ties, True), (rows.gaps, False)):
            logit = conditional_log_odds(model, coef, stats, rows.changes, tied)
            size = np.minimum(np.abs(logit), 700)
            total += float(count @ (np.log1p(np.exp(-size)) + size * probability(-size)))
    return total
