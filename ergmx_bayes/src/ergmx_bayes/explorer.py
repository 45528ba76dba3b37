"""Drawing from a posterior whose likelihood can be computed, and integrating it.

A nearly normal posterior is drawn by an independence sampler with a t proposal, which needs one
evaluation a draw. Any other is drawn by Hamiltonian Monte Carlo (Neal 2011).
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ergmx_bayes.exact import Likelihood
from ergmx_bayes.priors import Prior
from ergmx_core.arrays import Floats, Mask
from ergmx_core.errors import EstimationError
from ergmx_core.mixing import autocorrelation_time
from ergmx_core.runner import Runner

CHAINS = 8

_FREEDOM = 7
_BATCH = 64
_PILOT_DRAWS, _PILOT_ROUNDS = 600, 4
_LEAST_EFFICIENCY = 0.4
_SLOWEST_INDEPENDENCE = 5
_WARM_UP = (40, 50, 70, 40)
_WANTED_ACCEPTANCE, _WANTED_OUTSIDE = 0.8, 0.5
_PATH_LENGTH, _MAX_LEAPS = 2.4, 60


@dataclass(frozen=True, eq=False)
class Student:
    """A multivariate t law, with this mean and a little more than this covariance."""

    mean: Floats
    root: Floats

    @classmethod
    def around(cls, mean: Floats, covariance: Floats) -> Self:
        scale = np.sqrt(covariance.diagonal())
        correlation = covariance / np.outer(scale, scale) + 1e-10 * np.eye(len(mean))
        return cls(mean, scale[:, None] * np.linalg.cholesky(correlation))

    def refitted(self, points: Floats, weight: Floats | None = None, worth: float = np.inf) -> Self:
        """To points that are worth so many independent ones, keeping a little of itself."""
        mean = np.average(points, axis=0, weights=weight)
        covariance = np.atleast_2d(np.cov(points.T, aweights=weight, bias=True))
        kept = max(len(mean) / (len(mean) + worth), 1e-6)
        return self.around(mean, (1 - kept) * covariance + kept * self.root @ self.root.T)

    @property
    def _freedom(self) -> int:
        return _FREEDOM + len(self.mean)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        stretch = np.sqrt(self._freedom / rng.chisquare(self._freedom, (count, 1)))
        return self.mean + stretch * rng.normal(size=(count, len(self.mean))) @ self.root.T

    def log_density(self, points: Floats) -> Floats:
        size, freedom = len(self.mean), self._freedom
        squares = (np.linalg.solve(self.root, (points - self.mean).T) ** 2).sum(axis=0)
        constant = math.lgamma((freedom + size) / 2) - math.lgamma(freedom / 2)
        constant -= size / 2 * math.log(freedom * math.pi) + np.log(self.root.diagonal()).sum()
        return constant - (freedom + size) / 2 * np.log1p(squares / freedom)


def normalized(log_weight: Floats) -> Floats:
    weight = np.exp(log_weight - log_weight.max())
    return weight / weight.sum()


class Explorer:
    """It keeps its tuning and its chains' places when the likelihood changes."""

    def __init__(
        self, prior: Prior, guess: Student, rng: np.random.Generator, runner: Runner
    ) -> None:
        self.guess, self.acceptance = guess, math.nan
        self._prior, self._rng, self._runner = prior, rng, runner
        self._points: Floats | None = None
        self._path = _PATH_LENGTH
        self._step: float | None = None  # set once the sampler is Hamiltonian

    def aim(self, likelihood: Likelihood) -> None:
        self._likelihood = likelihood
        if self._step is None and self._fit_proposal():
            return
        self._warm_up()

    def log_density(self, points: Floats) -> Floats:
        parts = [
            self._likelihood(points[at : at + _BATCH], False)[0]
            for at in range(0, len(points), _BATCH)
        ]
        return np.nan_to_num(
            np.concatenate(parts) + self._prior.log_density(points), nan=-np.inf, neginf=-np.inf
        )

    def draw(self, length: int) -> Floats:
        """The chains' next draws, indexed by chain, draw and parameter."""
        if self._step is None:
            draws = self._independent_draws(length)
            if length < 100 or autocorrelation_time(draws).max() < _SLOWEST_INDEPENDENCE:
                return draws
            self._warm_up()
        return self._hamiltonian_draws(length, adapt=False)

    def _fit_proposal(self) -> bool:
        """Adaptive importance sampling. Returns whether the t law has become a good proposal."""
        for _ in range(_PILOT_ROUNDS):
            points = self.guess.draw(_PILOT_DRAWS + 20 * len(self.guess.mean), self._rng)
            log_weight = self.log_density(points) - self.guess.log_density(points)
            if np.isfinite(log_weight).sum() < CHAINS:  # the guess lies outside the prior's range
                points = self._prior.draw(len(points), self._rng)
                log_weight = self.log_density(points) - self._prior.log_density(points)
            if not np.isfinite(log_weight).any():
                raise EstimationError("The data are impossible wherever the prior has mass.")
            weight = normalized(log_weight)
            efficiency = 1 / float(weight @ weight) / len(weight)
            self._points = self._rng.choice(points, CHAINS, p=weight)
            self.guess = self.guess.refitted(points, weight, efficiency * len(weight))
            if efficiency > _LEAST_EFFICIENCY:
                return True
        return False

    def _independent_draws(self, length: int) -> Floats:
        assert self._points is not None
        points = np.concatenate([self._points, self.guess.draw(CHAINS * length, self._rng)])
        log_weight = (self.log_density(points) - self.guess.log_density(points)).reshape(-1, CHAINS)
        hurdle = log_weight + self._rng.exponential(size=log_weight.shape)
        held, chains = np.zeros((length + 1, CHAINS), int), np.arange(CHAINS)
        for at in range(1, length + 1):
            held[at] = np.where(hurdle[at] > log_weight[held[at - 1], chains], at, held[at - 1])
        draws = points.reshape(length + 1, CHAINS, -1)[held[1:], chains].swapaxes(0, 1)
        self._points, self.acceptance = draws[:, -1], float((np.diff(held, axis=0) != 0).mean())
        return draws

    def _warm_up(self) -> None:
        windows = _WARM_UP if self._step is None else _WARM_UP[-2:]
        self._step = self._step or 0.3
        for length in windows[:-1]:
            draws = self._hamiltonian_draws(length, adapt=True)[:, length // 4 :]
            points = draws.reshape(-1, draws.shape[2])
            self.guess = self.guess.refitted(points, worth=len(points))
        self._hamiltonian_draws(windows[-1], adapt=True)

    def _energy_and_force(self, points: Floats) -> tuple[Floats, Floats]:
        value, gradient = self._likelihood(points, True)
        assert gradient is not None
        return value, (gradient + self._prior.gradient(points)) @ self.guess.root

    def _hamiltonian_draws(self, length: int, adapt: bool) -> Floats:
        assert self._points is not None
        assert self._step is not None
        rng, root, points = self._rng, self.guess.root, self._points
        value, force = self._energy_and_force(points)
        value = value + self._prior.log_density(points)
        draws, accepted = np.empty((CHAINS, length, points.shape[1])), 0.0
        for at in range(length):
            leaps = min(math.ceil(self._path * rng.uniform(0.3, 1) / self._step), _MAX_LEAPS)
            step = self._step * rng.uniform(0.7, 1.2, (CHAINS, 1))
            start = rng.normal(size=points.shape)
            there, momentum = points, start + step / 2 * force
            with np.errstate(all="ignore"):  # a path that blows up is rejected
                for _ in range(leaps):
                    there = there + step * momentum @ root.T
                    new_value, new_force = self._energy_and_force(there)
                    momentum = momentum + step * new_force
                momentum -= step / 2 * new_force
                log_prior = self._prior.log_density(there)
                new_value, outside = new_value + log_prior, log_prior == -np.inf
                gain = new_value - value + ((start**2 - momentum**2).sum(axis=1)) / 2
            chance = np.exp(np.minimum(np.nan_to_num(gain, nan=-np.inf), 0))
            taken = rng.random(CHAINS) < chance
            points = np.where(taken[:, None], there, points)
            value, force = (
                np.where(taken, new_value, value),
                np.where(taken[:, None], new_force, force),
            )
            draws[:, at], accepted = points, accepted + taken.mean()
            if adapt:
                self._adapt(chance, outside, 2 / (at + 2) ** 0.6)
            self._runner.report(at + 1, length)
        self._points, self.acceptance = points, accepted / length
        return draws

    def _adapt(self, chance: Floats, outside: Mask, gain: float) -> None:
        """A path that ends outside the prior's range was too long, however small its steps."""
        assert self._step is not None
        self._path = min(
            self._path * math.exp(gain * (_WANTED_OUTSIDE - outside.mean())), _PATH_LENGTH
        )
        surplus = ((chance - _WANTED_ACCEPTANCE) * ~outside).mean()
        self._step = min(self._step * math.exp(gain * surplus), self._path)

    def log_integral(self, draws: Floats) -> tuple[float, float]:
        """The log evidence and its error, by bridge sampling (Meng and Wong 1996)."""
        first, second = (half.reshape(-1, draws.shape[2]) for half in np.array_split(draws, 2))
        proposal = self.guess.refitted(first)
        thin = math.ceil(len(second) / 2000)
        own, other = (
            self.log_density(points) - proposal.log_density(points)
            for points in (second[::thin], proposal.draw(len(second[::thin]), self._rng))
        )
        estimate = float(np.median(own))
        for _ in range(30):
            up, down = (0.5 + 0.5 * np.tanh(x / 2) for x in (other - estimate, estimate - own))
            estimate += math.log((up.mean() + 1e-300) / down.mean())
        slowness = autocorrelation_time(down[None, :, None])[0]
        variance = up.var() / (up.mean() ** 2 + 1e-300) + slowness * down.var() / down.mean() ** 2
        return estimate, math.sqrt(variance / len(own))
