"""One chain at one distribution: from a snapshot, through the compiled loop, to a new snapshot."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ergmx_core._metropolis import Metropolis
from ergmx_core.additions import BirthTable
from ergmx_core.arrays import Dyads, Floats, Ints
from ergmx_core.counting import SubModel, Tracker, track
from ergmx_core.folding import log_odds
from ergmx_core.interfaces import Distribution, Proposal
from ergmx_core.model import Model
from ergmx_core.runner import Tick

# Stands in for an infinite log weight, which would give NaN when multiplied by no change.
_HUGE = 1e10
_SLICE_SECONDS = 0.02
NO_TIE_LIMIT = 2**31 - 1

Probe = Callable[[SubModel], Callable[[], Floats]]
"""Given a chain's live terms, it makes a function that measures the chain's present network."""


@dataclass(frozen=True, eq=False)
class ChainState:
    """All that a chain needs to go on, here or in another process.

    Attributes:
        ties: In the sampler's order, with those on fixed dyads first.
        generator: The state of the random number generator.
    """

    ties: Dyads
    n_fixed_ties: int
    generator: tuple[int, ...]

    @classmethod
    def start(cls, model: Model, seed: np.random.SeedSequence, ties: Dyads | None = None) -> Self:
        """A chain with a stream of its own, at these ties or else at the observed ones."""
        ties = np.concatenate([model.network.ties, model.imputed]) if ties is None else ties
        return cls.at(model, ties, ()).reseeded(seed)

    @classmethod
    def at(cls, model: Model, ties: Dyads, generator: tuple[int, ...]) -> Self:
        free = model.free_dyads.contains(ties)
        return cls(np.concatenate([ties[~free], ties[free]]), int((~free).sum()), generator)

    def reseeded(self, seed: np.random.SeedSequence) -> Self:
        return replace(
            self, generator=tuple(np.random.SFC64(seed).state["state"]["state"].tolist())
        )


@dataclass(frozen=True)
class Plan:
    """Record `n_draws` networks, the first after `burnin + interval` steps.

    The run is abandoned if the network ever has more than `max_ties` ties.
    """

    n_draws: int
    interval: int
    burnin: int = 0
    keep_networks: bool = False
    max_ties: int = NO_TIE_LIMIT
    probe: Probe | None = None

    @property
    def steps(self) -> int:
        return self.burnin + self.n_draws * self.interval


@dataclass(frozen=True, eq=False)
class Run:
    """
    Attributes:
        records: A row per draw, with the statistics and then the number of ties.
        moves: A row per kind of move, with the steps taken and how many were accepted.
        probed: What the plan's probe gave at each draw.
    """

    state: ChainState
    records: Floats
    networks: list[Dyads]
    moves: Ints
    probed: list[Floats] = field(default_factory=list)


class Sampler:
    """The tables that all chains at one distribution share. It is immutable and picklable."""

    def __init__(
        self, model: Model, distribution: Distribution, proposal: Proposal, n_free_ties: int
    ) -> None:
        self.model, self.distribution = model, distribution
        self._cell_weight = np.clip(log_odds(model.cell_rows, distribution.coef), -_HUGE, _HUGE)
        self._live_coef = np.nan_to_num(
            distribution.coef[model.live_statistics], posinf=_HUGE, neginf=-_HUGE
        )
        slope = distribution.coef if distribution.slope is None else distribution.slope
        self._births = BirthTable(
            model.folding.space, log_odds(model.typical_rows, slope), n_free_ties
        )
        self._proposal = proposal.prepare(self._births)

    def with_proposal(self, proposal: Proposal) -> "Sampler":
        twin = copy.copy(self)
        twin._proposal = proposal.prepare(self._births)
        return twin

    def _start(self, state: ChainState) -> tuple[Metropolis, Tracker]:
        model, space = self.model, self.model.folding.space
        tracker, live = track(model.network, model.live_terms, state.ties)
        stats = model.folded_statistics(state.ties)
        stats[model.live_statistics] = live
        kernel = self.distribution.kernel
        loop = Metropolis(
            tracker,
            stats,
            state.generator,
            space=space,
            n_fixed_ties=state.n_fixed_ties,
            rows=model.cell_rows,
            cell_weight=self._cell_weight,
            live_stat=model.live_statistics,
            live_coef=self._live_coef,
            proposal=self._proposal(),
            constraints=[c.veto() for c in model.constraints if c.veto],
            distribution=kernel and kernel(),
        )
        return loop, tracker

    def run(self, state: ChainState, plan: Plan, tick: Tick) -> Run:
        """Run in slices of a few milliseconds, calling `tick` after each."""
        loop, tracker = self._start(state)
        records = np.empty((plan.n_draws, len(self.model.names) + 1))
        networks: list[Dyads] = []
        probed: list[Floats] = []
        measure = plan.probe and plan.probe(SubModel(tracker, None))
        loop.start_records(plan.burnin, plan.interval)
        slice_steps = 64
        while loop.n_recorded < plan.n_draws and tracker.graph.n_ties <= plan.max_ties:
            before = loop.n_recorded
            rows = records[: before + 1] if plan.keep_networks or measure else records
            began = time.perf_counter()
            steps = loop.advance(slice_steps, rows, plan.max_ties)
            if steps == slice_steps:
                speedup = _SLICE_SECONDS / max(time.perf_counter() - began, 1e-9)
                slice_steps = max(int(slice_steps * min(speedup, 32)), 1)
            if plan.keep_networks and loop.n_recorded > before:
                networks.append(tracker.graph.ties())
            if measure and loop.n_recorded > before:
                probed.append(measure())
            tick(steps)
        after = ChainState(tracker.graph.ties(), state.n_fixed_ties, loop.generator())
        return Run(after, records[: loop.n_recorded], networks, loop.moves(), probed)

    def survey(self, state: ChainState, n_moves: int, tick: Tick) -> tuple[Floats, Floats]:
        """The change statistics and Hastings ratios of the legal ones among `n_moves` proposals.

        All are drawn from the same network, and none is made.
        """
        loop, _ = self._start(state)
        found = []
        for start in range(0, n_moves, 2048):
            records = np.zeros((min(2048, n_moves - start), len(self.model.names) + 1))
            loop.survey(records)
            found.append(records[records[:, -1] > 0])
            tick(len(records))
        legal = np.concatenate(found)
        return legal[:, :-1], legal[:, -1]
