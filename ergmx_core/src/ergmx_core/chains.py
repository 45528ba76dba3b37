"""A set of warm chains that choose their own burn-in and spacing."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress

import numpy as np

from ergmx_core.arrays import Dyads, Floats
from ergmx_core.errors import EstimationError, listing
from ergmx_core.interfaces import Distribution
from ergmx_core.mixing import autocorrelation_time
from ergmx_core.model import Model
from ergmx_core.runner import Runner, Tick
from ergmx_core.sampler import NO_TIE_LIMIT, ChainState, Plan, Probe, Run, Sampler
from ergmx_core.walls import Walls

# The number of chains never follows the hardware, so that one seed gives one answer.
DEFAULT_CHAINS = 4

_TUNING_ROUNDS = 2
_FIRST_TUNING_ROUNDS = 5
_WALL_ROUNDS = 20  # more rounds, while the chains keep off their walls
_BURN_IN_TIMES = 2  # autocorrelation times, which is about four relaxation times
_DRAWS_PER_TIME = 8
_MIN_DRAWS = 32
_MAX_DRAWS = 4096  # per chain; beyond this they are thinned, unless that loses information
_MAX_MISSES_PER_HIT = 200


class Runaway(Exception):
    """A chain passed its limit of ties. The chains are left where they stopped."""


class OffWalls(Runaway, EstimationError):
    """A chain would not come back to the bounds at which infinite coefficients hold it."""


@dataclass(frozen=True, eq=False)
class Draws:
    """
    Attributes:
        records: Indexed by chain, draw and statistic, with the number of ties as a last column.
        interval: Steps between draws.
        hit_rate: The share of the chains' states that were kept. See walls.py.
        watch_ties: Whether the number of ties counts among the statistics that must mix.
        probed: What a probe gave, indexed like `records`.
    """

    records: Floats
    interval: int
    networks: list[Dyads]
    hit_rate: float = 1.0
    watch_ties: bool = True
    probed: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def stats(self) -> Floats:
        return self.records[:, :, :-1]

    @property
    def length(self) -> int:
        return self.records.shape[1]

    @property
    def steps(self) -> int:
        return self.records.shape[0] * self.length * self.interval

    @cached_property
    def time(self) -> float:
        """The autocorrelation time of the slowest statistic, in draws."""
        return float(autocorrelation_time(self.records if self.watch_ties else self.stats).max())

    @property
    def effective_size(self) -> float:
        return self.records.shape[0] * self.length / self.time


class Chains:
    """Chains that stay warm as their target changes. Call `aim`, then `settle` or `run`."""

    def __init__(
        self,
        model: Model,
        seed: np.random.SeedSequence,
        runner: Runner,
        count: int = DEFAULT_CHAINS,
        max_ties: int = NO_TIE_LIMIT,
        min_interval: int = 1,
    ) -> None:
        assert model.proposal is not None
        self.model, self.runner, self.max_ties = model, runner, max_ties
        self.states = [ChainState.start(model, stream) for stream in seed.spawn(count)]
        self.proposal, self.min_interval = model.proposal, min_interval
        self.walls = Walls.of(model, np.zeros(len(model.names)))
        self.steps_per_effective_draw = 10.0 * self.sweep
        self.watch_ties = True
        self._rounds = _FIRST_TUNING_ROUNDS
        self._runs: list[Run] = []

    @property
    def sweep(self) -> int:
        """The natural unit of steps: the number of ties that may change, or a few at least."""
        free = [len(state.ties) - state.n_fixed_ties for state in self.states]
        return max(sum(free) // len(free), 20)

    @property
    def densest(self) -> Dyads:
        """The ties of the chain that has the most."""
        return max((state.ties for state in self.states), key=len)

    def branch(self, seed: np.random.SeedSequence) -> "Chains":
        """A copy at the same networks, with the same tuning and new random numbers."""
        twin = copy.copy(self)
        streams = zip(self.states, seed.spawn(len(self.states)), strict=True)
        twin.states = [state.reseeded(stream) for state, stream in streams]
        return twin

    def aim(self, model: Model, distribution: Distribution) -> None:
        """Set the target. The model must have the sample space that the chains began with."""
        self.model, self.distribution = model, distribution
        self.walls = Walls.of(model, distribution.coef, self.walls)
        self._prepare()

    def _prepare(self) -> None:
        softened = replace(self.distribution, coef=self.walls.soften(self.distribution.coef))
        self._sampler = Sampler(self.model, softened, self.proposal, self.sweep)

    def _tune(self) -> None:
        self.proposal = self.proposal.tuned(np.sum([run.moves for run in self._runs], axis=0))
        self._sampler = self._sampler.with_proposal(self.proposal)
        if len(self.walls.statistic) and not self.walls.frozen:
            self.walls = self.walls.tuned(np.concatenate([run.records for run in self._runs]))
            self._prepare()

    def _advance(self, plan: Plan, within_walls: bool) -> None:
        plan = replace(plan, max_ties=self.max_ties)
        run = self._sampler.run
        if within_walls and (len(self.walls.statistic) or self.distribution.keep):
            run = partial(run_until_hits, self._sampler, self.walls)
        jobs = [partial(run, state, plan) for state in self.states]
        self._runs = self.runner.run(jobs, len(jobs) * plan.steps, not self.model.holds_gil)
        self.states = [run.state for run in self._runs]
        if any(len(state.ties) > self.max_ties for state in self.states):
            raise Runaway

    def warm_up(self, steps: int) -> None:
        """Take this many steps in each chain, and tune the proposal on the way."""
        rounds = self._rounds + 2 * bool(len(self.walls.statistic))
        interval, spare = divmod(steps, rounds * 16)
        for at in range(rounds if interval else 1):
            self._advance(Plan(16, interval, burnin=spare * (at == 0)), within_walls=False)
            if interval:
                self._tune()
        for _ in range(_WALL_ROUNDS if interval and not self.walls.frozen else 0):
            if self.walls.hit(np.concatenate([run.records for run in self._runs])).mean() > 0.2:
                break
            self._advance(Plan(16, max(interval, 8 * self.sweep)), within_walls=False)
            self._tune()
        self._rounds = _TUNING_ROUNDS

    def run(
        self, n_draws: int, interval: int, keep_networks: bool = False, probe: Probe | None = None
    ) -> Draws:
        """Take `n_draws` from each chain, with the tuning frozen. A probe needs no walls."""
        plan = Plan(n_draws, interval, keep_networks=keep_networks, probe=probe)
        self._advance(plan, within_walls=True)
        hits = [self.walls.hit(run.records) for run in self._runs]
        records = np.stack([run.records[hit] for run, hit in zip(self._runs, hits, strict=True)])
        networks = [
            ties
            for run, hit in zip(self._runs, hits, strict=True)
            for ties, kept in zip(run.networks, hit, strict=False)
            if kept
        ]
        hit_rate, probed = float(np.concatenate(hits).mean()), [run.probed for run in self._runs]
        return Draws(records, interval, networks, hit_rate, self.watch_ties, np.array(probed))

    def survey(self, n_moves: int) -> tuple[Floats, Floats]:
        """Moves proposed from the first chain's network. See `Sampler.survey`."""
        return self.runner.run([partial(self._sampler.survey, self.states[0], n_moves)], n_moves)[0]

    def extend(self, draws: Draws, factor: float) -> Draws:
        """Go on until there are `factor` times the steps behind the draws."""
        thin = math.ceil(draws.length * factor / _MAX_DRAWS)
        if thin > 1:
            thin = max(min(thin, int(draws.time / 2)), 1)
        old = draws.records[:, (draws.length - 1) % thin :: thin]
        new = self.run(math.ceil(draws.length * (factor - 1) / thin), draws.interval * thin)
        hit_rate = factor / (1 / draws.hit_rate + (factor - 1) / new.hit_rate)
        return replace(new, records=np.concatenate([old, new.records], axis=1), hit_rate=hit_rate)

    def settle(
        self,
        effective_size: float,
        max_sweeps: float,
        give_up: Callable[[Draws], bool] = lambda _: False,
    ) -> tuple[Draws, bool]:
        """Burn in, and sample until the slowest statistic has this effective size.

        Also returns whether that was reached within `max_sweeps` sweeps over all the chains, and
        before `give_up` said to stop.
        """
        guess, count = self.steps_per_effective_draw, len(self.states)
        burned = math.ceil(_BURN_IN_TIMES * guess)
        self.warm_up(burned)
        steps = min(effective_size * guess, max_sweeps * self.sweep) / count
        length = max(_DRAWS_PER_TIME * steps / guess, _MIN_DRAWS, 2 * len(self.model.names))
        length = min(math.ceil(length), _MAX_DRAWS)
        draws = self.run(length, max(math.ceil(steps / length), self.min_interval))
        while True:
            # A drifting chain looks slow, so it is made to discard more.
            owed = math.ceil(_BURN_IN_TIMES * draws.time - burned / draws.interval)
            if owed > draws.time / 2:
                cut = min(owed, draws.length // 2)
                burned += cut * draws.interval
                draws = replace(draws, records=draws.records[:, cut:])
            warm = burned >= 0.75 * _BURN_IN_TIMES * draws.time * draws.interval
            settled = warm and draws.effective_size >= effective_size
            if settled or draws.steps + count * burned >= max_sweeps * self.sweep or give_up(draws):
                self.steps_per_effective_draw = max(draws.time * draws.interval, self.sweep)
                return draws, settled
            shortfall = 1.1 * effective_size / draws.effective_size
            draws = self.extend(draws, min(max(shortfall, 1.3, _MIN_DRAWS / draws.length), 3))


def run_until_hits(
    sampler: Sampler, walls: Walls, state: ChainState, plan: Plan, tick: Tick
) -> Run:
    """Like `Sampler.run`, but go on until `plan.n_draws` of the records lie on the walls.

    Records that the distribution does not keep are left out altogether.
    """
    runs, wanted, drawn = [], plan.n_draws, 0
    keep, rng = sampler.distribution.keep, np.random.default_rng(state.generator)
    while wanted and len(state.ties) <= plan.max_ties:
        if drawn > _MAX_MISSES_PER_HIT * (plan.n_draws - wanted + (1000 if keep else 10)):
            if not len(walls.statistic):
                raise OffWalls(
                    "The chains stay among networks that the distribution does not keep."
                )
            names = listing(sampler.model.names[at] for at in walls.statistic)
            raise OffWalls(
                f"Infinite coefficients hold {names} at a bound, "
                "but the chains find no such network."
            )
        run = sampler.run(state, replace(plan, n_draws=wanted), tick)
        if keep:
            kept = rng.random(len(run.records)) < keep(run.records[:, :-1])
            run = replace(
                run, records=run.records[kept], networks=list(compress(run.networks, kept))
            )
        runs.append(run)
        state, drawn = runs[-1].state, drawn + wanted
        wanted -= int(walls.hit(runs[-1].records).sum())
    records = np.concatenate([run.records for run in runs])
    networks = [ties for run in runs for ties in run.networks]
    return Run(state, records, networks, np.sum([run.moves for run in runs], axis=0))
