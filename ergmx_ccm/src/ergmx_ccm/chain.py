"""Sampling a congruence class model with the core's chains.

There are four moves: toggling a tie or any dyad; shifting one end of a tie; swapping the ends of
two ties; and a swap that closes or opens a triangle. Class sizes are learned in warm-up, and then
frozen.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ergmx_ccm import classwise
from ergmx_ccm._moves import Moves
from ergmx_ccm.checking import Gap, worst_gap
from ergmx_ccm.direct import Drawn
from ergmx_ccm.enumeration import ClassList
from ergmx_ccm.residual import Residual
from ergmx_ccm.target import Target
from ergmx_ccm.weights import Weights
from ergmx_core.additions import BirthTable
from ergmx_core.arrays import Dyads, Ints
from ergmx_core.chains import DEFAULT_CHAINS, Chains, Draws
from ergmx_core.errors import EstimationError
from ergmx_core.independent import draw_cells
from ergmx_core.interfaces import CLOSURE, KernelFactory
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_core.sampler import ChainState

REFERENCE_SIZE = 10_000

_FIRST_SIZE, _LAST_SIZES = 60, (1000, 2500)
_MAX_ROUNDS = 50
_SWEEPS_PER_EFFECTIVE_DRAW = 2000  # the most that a round waits for
_MAX_UNSETTLED = 6
_ATTEMPTS = 3
_SPACING = 1.5
# A sample that would take more steps than this is spaced only so as to be worth `_ENOUGH` draws.
_AFFORDABLE_STEPS, _ENOUGH = 3e7, 3000


@dataclass(frozen=True)
class ClassProposal:
    shares: tuple[float, ...]
    max_degree: int

    @staticmethod
    def for_target(target: Target) -> "ClassProposal":
        shares: tuple[float, ...] = (0.45, 0.4, 0.15, 0)
        if any(CLOSURE in term.hints for term in target.terms) or len(target.parts) > 1:
            shares = (0.5, 0.2, 0.08, 0.22)
        elif all(term.independent for term in target.terms):
            shares = (0.9, 0.1, 0, 0)
        return ClassProposal(shares, target.max_degree)

    def prepare(self, births: BirthTable) -> KernelFactory:
        return partial(Moves, self.shares, self.max_degree)

    def tuned(self, moves: Ints) -> "ClassProposal":
        return self


@dataclass(frozen=True)
class Spacing:
    size: int
    burnin: int | None
    interval: int | None
    keep_graphs: bool


class ClassChain:
    def __init__(
        self, target: Target, start: Dyads | None, seeds: np.random.SeedSequence, runner: Runner
    ) -> None:
        self.target, self._start, self._seeds = target, start, seeds
        self._rng = np.random.default_rng(seeds.spawn(1)[0])
        self.reference = target.draw(REFERENCE_SIZE, self._rng, runner)
        target.refuse_if_huge(self.reference)
        self.classes: ClassList | None = None
        self._model = Model(
            target.network, tuple(target.terms), proposal=ClassProposal.for_target(target)
        )
        self._chains = Chains(self._model, seeds.spawn(1)[0], runner)
        # Under degmixing the ties drift far more slowly than any statistic that has a target.
        self._chains.watch_ties = False
        starts = [start] * DEFAULT_CHAINS if start is not None else self._starts()
        self._chains.states = [
            ChainState.start(self._model, seed, ties)
            for ties, seed in zip(starts, seeds.spawn(len(starts)), strict=True)
        ]
        self._is_exact = len(target.parts) == 1 and target.base.size_is_exact
        self._by_class = not self._is_exact and target.network.n <= classwise.MAX_VERTICES
        self._weights = Weights.of(target, self.reference, with_sizes=not self._by_class)
        self._residual = Residual(self.reference)

    def _starts(self) -> list[Dyads]:
        """Graphs inside the target, as far as they can be built. An empty one would be a trap."""
        build, columns = self.target.base.build, self.target.parts[0].columns
        if build is None:
            return list(draw_cells(self._model.free_dyads, np.zeros(1), DEFAULT_CHAINS, self._rng))
        for at in range(0, 200, 2 * DEFAULT_CHAINS):
            built = build(self.reference[at : at + 2 * DEFAULT_CHAINS, columns], self._rng)
            if found := [ties for ties in built if ties is not None]:
                return (found * DEFAULT_CHAINS)[:DEFAULT_CHAINS]
        raise EstimationError(
            "No graph of the target was found to start from. Give one as initial_g."
        )

    def _round(self, size: float) -> tuple[Draws, bool]:
        self._chains.aim(self._model, self._weights.distribution())
        patience = math.inf if self._is_exact else _SWEEPS_PER_EFFECTIVE_DRAW
        return self._chains.settle(size, min(size * patience, 5e6))

    def _gap(self, draws: Draws, effective_size: float) -> Gap:
        rows = draws.stats.reshape(-1, len(self.target.names))
        return worst_gap(self.target, rows, self.reference, effective_size)

    def learn(self, sample_size: int) -> None:
        if self._by_class:
            self._weights, self.classes = classwise.learn_each_class(
                self.target, self._weights, self._chains
            )
            self.reference = self.classes.draw(REFERENCE_SIZE, self._rng)
        if self._is_exact or self._by_class:
            self._round(_FIRST_SIZE if self._is_exact else _LAST_SIZES[0])
            return
        size, last, unsettled = float(_FIRST_SIZE), float(np.clip(sample_size / 3, *_LAST_SIZES)), 0
        for done in range(_MAX_ROUNDS):
            self._chains.runner.begin(f"Learning class sizes, round {done + 1}")
            draws, settled = self._round(size)
            gap = self._gap(draws, size)
            self._weights = self._residual.improved(self._weights, draws)
            if (unsettled := unsettled + (not settled)) > _MAX_UNSETTLED:
                break
            if settled and size == last and gap.excess <= 0.05:
                return
            if settled and gap.excess <= 0.1:
                size = min(4 * size, last)
        raise _unreachable(gap)

    def sample(self, spacing: Spacing) -> Drawn:
        for _ in range(_ATTEMPTS):
            time = self._chains.steps_per_effective_draw
            draws, graphs = self._run(spacing, time)
            worth = min(draws.steps / time, spacing.size)
            gap = self._gap(draws, worth)
            if worth < 20 or gap.excess <= 0:
                return Drawn(
                    "chain", draws.stats, graphs, self.reference, self._notes(worth, spacing)
                )
            if not (self._is_exact or self._by_class):
                self._weights = self._residual.improved(self._weights, draws)
            self._round(_LAST_SIZES[0] / 4)
        raise _unreachable(gap)

    def _run(self, spacing: Spacing, time: float) -> tuple[Draws, list[Dyads]]:
        chains = self._chains.branch(self._seeds.spawn(1)[0])
        chains.aim(self._model, self._weights.distribution())
        count = DEFAULT_CHAINS
        if spacing.interval or spacing.size % count or self._start is not None:
            count = 1
        chains.states = chains.states[:count]
        if self._start is not None:
            chains.states = [ChainState.at(self._model, self._start, chains.states[0].generator)]
        chains.runner.begin("Sampling")
        chains.warm_up(math.ceil(3 * time) if spacing.burnin is None else spacing.burnin)
        steps = min(_SPACING * time * spacing.size, max(_AFFORDABLE_STEPS, _ENOUGH * time))
        interval = spacing.interval or math.ceil(steps / spacing.size)
        draws = chains.run(spacing.size // count, interval, spacing.keep_graphs)
        return draws, draws.networks or [chains.states[-1].ties]

    def _notes(self, worth: float, spacing: Spacing) -> tuple[str, ...]:
        notes = ["The classes' sizes were learned in warm-up, and then frozen."] * (
            not self._is_exact
        )
        if worth < spacing.size / 2:
            notes.append(
                f"These draws are worth about {math.ceil(worth)} independent ones. For independent "
                "graphs, give "
                f"interval={math.ceil(_SPACING * self._chains.steps_per_effective_draw)}."
            )
        return tuple(notes)


def _unreachable(gap: Gap) -> EstimationError:
    return EstimationError(
        f"The chain did not reach its target: {gap.words}. The law may lie near the edge of what "
        "graphs can have, or have gaps that a chain cannot cross. Move it inwards or widen it, and "
        "give a learned term the company of edges or a degree property."
    )
