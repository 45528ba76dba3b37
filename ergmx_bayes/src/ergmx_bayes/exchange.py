"""The exchange algorithm (Murray et al. 2006) with parallel adaptive direction sampling.

Each chain proposes a step along the difference of two others (Caimo and Friel 2011), simulates an
auxiliary network there, and accepts as if that network and the data were swapped. Half of the
chains move at a time, using the other half. Missing dyads are imputed again after each sweep.
"""

import math
from dataclasses import replace

import numpy as np

from ergmx_bayes.camp import Camp
from ergmx_bayes.convergence import is_enough
from ergmx_bayes.explorer import normalized
from ergmx_bayes.inference import Answer
from ergmx_core.arrays import Dyads, Floats
from ergmx_core.chains import Draws
from ergmx_core.errors import ArgumentError
from ergmx_core.sampler import Plan

# In autocorrelation times, each about two relaxation times. Shorter runs widen the posterior.
_AUXILIARY_TIMES, _LEAST_TIMES = 4, 2
_LEAST_STEPS = 2000
_WANTED_SIZE = 1000
_MAX_UPDATES = 400_000
_BURN_IN_PER_PARAMETER = 30
_ORDINATE_DRAWS = 1500

Observation = Floats | Dyads
"""A network's statistics; or its ties, if the statistics change with a decay."""


class Exchange:
    def __init__(self, camp: Camp) -> None:
        self.camp, self.inference, settings = camp, camp.inference, camp.inference.settings
        self.model, self.rng, size = self.inference.model, self.inference.rng, self.inference.size
        self.times = list(camp.times)
        self.gamma = 1.2 / math.sqrt(size) if settings.gamma is None else settings.gamma
        self.jitter = _read_jitter(
            settings.v_proposal, size, 0.15 * max(self.gamma, 0.1) * camp.guess.root
        )
        self.points = self._starts(settings.nchains or max(2 * size, 16))
        whole = self.model.without_missing().network.ties
        self.data, self.seen = [whole] * len(self.points), [self._observe(whole)] * len(self.points)
        self.extremes = [(ties, self._observe(ties)) for ties in camp.extremes]
        self._impute()

    def _starts(self, count: int) -> Floats:
        """Points near the mode, or near the user's start, that the prior allows."""
        guess, given = self.camp.guess, self.inference.problem.init
        if isinstance(given, np.ndarray):
            given = given[self.inference.free]
            guess = replace(guess, mean=np.where(np.isfinite(given), given, guess.mean))
        points = np.concatenate(
            [guess.draw(50 * count, self.rng), self.inference.prior.draw(50 * count, self.rng)]
        )
        return points[np.isfinite(self._log_prior(points))][:count]

    def _log_prior(self, points: Floats) -> Floats:
        allowed = (points >= self.inference.lower).all(axis=1)
        return np.where(allowed, self.inference.prior.log_density(points), -np.inf)

    def _observe(self, ties: Dyads) -> Observation:
        return ties if self.model.curved else self.model.statistics(ties)

    def _weigh(self, point: Floats, observations: list[Observation]) -> Floats:
        """Log weights without the infinite offsets, which are the same for all allowed networks."""
        theta = self.inference.thetas(point)
        local = self.model.near(theta)
        stats = [local.statistics(x) for x in observations] if self.model.curved else observations  # type: ignore[arg-type]
        eta = local.eta(theta)
        return np.array(stats) @ np.where(np.isfinite(eta), eta, 0)

    @property
    def aux_iters(self) -> int:
        return self.inference.settings.aux_iters or self._steps(0)

    def _steps(self, side: int) -> int:
        return max(math.ceil(_AUXILIARY_TIMES * self.times[side]), _LEAST_STEPS)

    def _simulate(
        self, points: Floats, starts: list[Dyads], side: int
    ) -> tuple[list[Dyads], list[Observation]]:
        plan = Plan(1, self._steps(side) if side else self.aux_iters, keep_networks=True)
        runs = self.camp.visit(points, plan, side, starts)
        networks = [run.networks[0] for run in runs]
        return networks, [*networks] if self.model.curved else [run.records[0, :-1] for run in runs]

    def _impute(self) -> None:
        if len(self.times) > 1:
            self.data, self.seen = self._simulate(self.points, self.data, side=1)

    def _start(self, point: Floats, data: Dyads, seen: Observation) -> Dyads:
        """The data, unless an extreme network outweighs all those like them."""
        if not self.extremes:
            return data
        own, *others = self._weigh(point, [seen, *(x for _, x in self.extremes)])
        heaviest = int(np.argmax(others))
        return self.extremes[heaviest][0] if others[heaviest] - own > self.camp.log_mass else data

    def _log_ratios(
        self, old: Floats, new: Floats, data: list[Dyads], seen: list[Observation]
    ) -> Floats:
        """The exchange estimates of the log posterior at the new points less that at the old."""
        ratios = self._log_prior(new) - self._log_prior(old)
        live = np.flatnonzero(np.isfinite(ratios))
        starts = [self._start(new[at], data[at], seen[at]) for at in live]
        for at, auxiliary in zip(live, self._simulate(new[live], starts, side=0)[1], strict=True):
            gain = self._weigh(new[at], [seen[at], auxiliary]) - self._weigh(
                old[at], [seen[at], auxiliary]
            )
            ratios[at] += gain[0] - gain[1]
        return ratios

    def sweep(self) -> float:
        """Update every chain once. Returns the share that moved."""
        rng, order, moved = self.rng, self.rng.permutation(len(self.points)), 0
        halves = np.array_split(order, 2)
        for moving, resting in (halves, halves[::-1]):
            first = rng.integers(len(resting), size=len(moving))
            second = (first + rng.integers(1, len(resting), len(moving))) % len(resting)
            old = self.points[moving]
            new = old + self.gamma * (self.points[resting[first]] - self.points[resting[second]])
            new += rng.normal(size=old.shape) @ self.jitter.T
            ratios = self._log_ratios(
                old, new, [self.data[at] for at in moving], [self.seen[at] for at in moving]
            )
            taken = ratios + rng.exponential(size=len(moving)) > 0
            self.points[moving[taken]], moved = new[taken], moved + int(taken.sum())
        self._impute()
        return moved / len(order)

    def run(self, length: int) -> tuple[Floats, float]:
        draws, moved = np.empty((len(self.points), length, self.inference.size)), 0.0
        for at in range(length):
            moved += self.sweep()
            draws[:, at] = self.points
        return draws, moved

    def measure_mixing(self) -> None:
        """Lengthen the auxiliary runs to suit the slower quarter of the chains' present points."""
        for side, time in enumerate(self.times):
            plan = Plan(200, math.ceil(time / 4), math.ceil(3 * time))
            runs = self.camp.visit(self.points[:16], plan, side)
            moving = [run for run in runs if np.ptp(run.records[-20:], axis=0).any()]
            found = [
                Draws(run.records[None], plan.interval, []).time * plan.interval for run in moving
            ]
            self.times[side] = max(time, float(np.quantile([time, *found], 0.75)))

    def log_ordinate(self, draws: Floats) -> tuple[float, float]:
        """The log of the posterior over the prior at the mode, with its error.

        This is Chib and Jeliazkov's (2001) estimate, for exchange moves from a fitted t law.
        """
        points = self.rng.permutation(draws.reshape(-1, draws.shape[2]))
        proposal, points = self.camp.guess.refitted(points), points[:_ORDINATE_DRAWS]
        mode, means, variance = np.tile(self.camp.guess.mean, (len(points), 1)), [], 0.0
        if not np.isfinite(self._log_prior(mode[:1])[0]):
            return math.nan, math.nan
        for old, new in ((points, mode), (mode, proposal.draw(len(points), self.rng))):
            data, seen = self.data[:1] * len(old), self.seen[:1] * len(old)
            if len(self.times) > 1:
                data, seen = self._simulate(old, data, side=1)
            ratios = (
                self._log_ratios(old, new, data, seen)
                + proposal.log_density(old)
                - proposal.log_density(new)
            )
            chances = 0.5 + 0.5 * np.tanh(ratios / 2) + 1e-300
            means.append(math.log(chances.mean()))
            variance += (normalized(np.log(chances)) ** 2).sum() - 1 / len(chances)
        # A decay's prior is cut off at its lower limit.
        allowed = np.isfinite(self._log_prior(self.inference.prior.draw(20_000, self.rng))).mean()
        log_prior = self._log_prior(mode[:1])[0] - math.log(allowed)
        return proposal.log_density(mode[:1])[0] + means[0] - means[1] - log_prior, math.sqrt(
            variance + 1 / _WANTED_SIZE
        )


def _read_jitter(given: object, size: int, default: Floats) -> Floats:
    if given is None:
        return default
    try:
        variance = np.array(given, float)
        root = np.linalg.cholesky(variance if variance.ndim == 2 else variance * np.eye(size))
        if root.shape == (size, size) and np.isfinite(root).all():
            return root
    except (TypeError, ValueError):
        pass
    raise ArgumentError(
        f"v_proposal must be a positive variance, or a {size} by {size} covariance."
    )


def exchange(camp: Camp) -> Answer:
    inference, settings, runner = (
        camp.inference,
        camp.inference.settings,
        camp.inference.problem.runner,
    )
    chains, size = Exchange(camp), inference.size
    burn_in = 50 + _BURN_IN_PER_PARAMETER * size if settings.burn_in is None else settings.burn_in
    runner.begin("Exchange: burning in")
    chains.run(burn_in // 2)
    chains.measure_mixing()
    chains.run(burn_in - burn_in // 2)
    runner.begin("Exchange")
    draws, moved = chains.run(settings.main_iters or max(burn_in, 200))
    while not (
        settings.main_iters or is_enough(draws, _WANTED_SIZE) or draws.size > _MAX_UPDATES * size
    ):
        more, also_moved = chains.run(draws.shape[1] // 3)
        draws, moved = np.concatenate([draws, more], axis=1), moved + also_moved
    used = {
        "burn_in": burn_in,
        "main_iters": draws.shape[1],
        "aux_iters": chains.aux_iters,
        "nchains": len(draws),
        "gamma": chains.gamma,
    }
    answer = Answer(
        "exchange", draws, moved / draws.shape[1], mixing_time=chains.times[0], settings=used
    )
    if chains.aux_iters < _LEAST_TIMES * camp.times[0]:
        alert = (
            f"aux_iters={chains.aux_iters} is too short for networks that take about "
            f"{camp.times[0]:.0f} steps to forget their start, so this posterior is too wide and "
            "may be shifted. Leave aux_iters out."
        )
        answer = replace(answer, alerts=(alert,))
    if not inference.problem.eval_loglik:
        return answer
    runner.begin("Evidence")
    (loglik, loglik_error), (ordinate, error) = camp.loglik, chains.log_ordinate(draws)
    return replace(
        answer, log_evidence=loglik - ordinate, log_evidence_se=math.hypot(loglik_error, error)
    )
