"""The loop that the learned likelihoods share: draw, simulate afresh, check, and learn."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ergmx_bayes.camp import Camp
from ergmx_bayes.exact import Likelihood
from ergmx_bayes.explorer import CHAINS, Explorer
from ergmx_bayes.inference import Unsuitable
from ergmx_core.arrays import Floats

# What fresh simulations may show of the posterior's errors, beyond their own noise.
_MAX_SHIFT, _MAX_WIDENING = 0.1, 0.05
_NOISE = 3
# The approximation's own error of a mean, in posterior standard deviations.
_WANTED_ERROR, _MAX_ERROR = 0.035, 0.08


class Learner(Protocol):
    """A likelihood up to a constant, which improves with the simulations that it is given."""

    name: str
    rounds: tuple[int, ...]
    """The number of points at which to simulate in each round."""
    least_rounds: int
    n_draws: int
    """At each point."""

    def __call__(self, points: Floats, gradient: bool) -> tuple[Floats, Floats | None]: ...

    def weak_spots(self, points: Floats) -> Floats:
        """Further points at which to simulate, given many draws of the posterior."""

    def learn(self, points: Floats, samples: list[Floats]) -> None:
        """`samples` are those of `Camp.simulate`, for each side."""

    def mean_variance(self, points: Floats) -> Floats:
        """The variance of each posterior mean that is due to the simulations' noise."""


@dataclass(frozen=True, eq=False)
class Anchored:
    """A learned likelihood at its true height, and never above the bound that an extreme sets.

    The data are no likelier than their weight over that of any one other network.
    """

    learner: Learner
    height: float
    gaps: Floats
    slack: Floats

    @staticmethod
    def of(learner: Learner, camp: Camp) -> "Anchored":
        model, free, loglik = camp.inference.model, camp.inference.free, camp.loglik[0]
        height = np.nan_to_num(loglik, nan=camp.baseline.maximum.at.value)
        height -= learner(camp.guess.mean[None], False)[0][0]
        gaps = camp.observed - np.reshape(
            [model.statistics(x) for x in camp.extremes], (-1, len(free))
        )
        fixed = np.nan_to_num(np.where(free, 0, camp.theta), posinf=1e10, neginf=-1e10)
        slack = (
            gaps @ fixed
            + len(model.network.missing) * math.log(2)
            + 3 * np.nan_to_num(camp.loglik[1])
        )
        return Anchored(learner, float(height), gaps[:, free], slack)

    def __call__(self, points: Floats, gradient: bool) -> tuple[Floats, Floats | None]:
        value, slope = self.learner(points, gradient)
        value = value + self.height
        for gap, slack in zip(self.gaps, self.slack, strict=True):
            bound = points @ gap + slack
            if slope is not None:
                slope = np.where((bound < value)[:, None], gap, slope)
            value = np.minimum(value, bound)
        return value, slope


def mean_errors(
    points: Floats, samples: list[Floats], likelihood: Likelihood, spread: Floats
) -> Floats:
    """For each point, by how much the simulated score there would move the posterior's mean."""
    score = sum(sample.mean(axis=1) for sample in samples[1:]) - samples[0].mean(axis=1)
    return (score - likelihood(points, True)[1]) @ spread


def objection(points: Floats, errors: Floats, deviation: Floats) -> str:
    """What fresh simulations have against the posterior's means or widths, if anything."""
    shifts = errors / deviation
    widenings = shifts * (points - points.mean(axis=0)) / deviation / 2
    for what, values, limit in (("mean", shifts, _MAX_SHIFT), ("spread", widenings, _MAX_WIDENING)):
        size, noise = np.abs(values.mean(axis=0)), values.std(axis=0) / math.sqrt(len(values))
        if (excess := size - _NOISE * noise).max() > limit:
            worst = size[excess.argmax()]
            return f"fresh simulations put a {what} off by {worst:.2f} standard deviations"
    return ""


def learn(learner: Learner, camp: Camp) -> tuple[Explorer, Floats]:
    """An explorer at the learned posterior, and the variance that learning adds to its means."""
    inference, runner = camp.inference, camp.inference.problem.runner
    explorer = Explorer(inference.prior, camp.guess, inference.rng, runner)
    many = points = camp.guess.draw(learner.rounds[0], inference.rng)
    doubt, error = "it was never checked", np.inf
    for done, count in enumerate(learner.rounds):
        runner.begin(f"Learning the likelihood, round {done + 1}")
        if done:
            points = inference.rng.permutation(many)[:count]
            points = np.concatenate([points, learner.weak_spots(many)])
        samples = [camp.simulate(points, learner.n_draws, side) for side in range(len(camp.times))]
        if done:
            spread = np.atleast_2d(np.cov(many.T))
            errors = mean_errors(points, samples, learner, spread)[:count]
            doubt = objection(points[:count], errors, many.std(axis=0))
        learner.learn(points, samples)
        explorer.aim(Anchored.of(learner, camp))
        following = learner.rounds[min(done + 1, len(learner.rounds) - 1)]
        many = explorer.draw(max(following, 800) // CHAINS + 1).reshape(-1, inference.size)
        if done + 1 >= learner.least_rounds and not doubt:
            variance = learner.mean_variance(many)
            if (error := np.sqrt(variance / many.var(axis=0)).max()) <= _WANTED_ERROR:
                return explorer, variance
    if doubt or not error <= _MAX_ERROR:
        raise Unsuitable(doubt or f"its error stayed at {error:.2f} standard deviations")
    return explorer, variance
