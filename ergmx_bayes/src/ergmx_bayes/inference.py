"""A Bayesian problem, and what a method makes of it."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ergmx_bayes.priors import Prior, read_prior
from ergmx_bayes.settings import Settings
from ergmx_core.arrays import Floats, Mask
from ergmx_core.checks import as_options
from ergmx_core.errors import ArgumentError
from ergmx_core.interfaces import FitRequest
from ergmx_core.model import Model
from ergmx_mle.newton import Local
from ergmx_mle.problem import Problem


@dataclass(frozen=True, eq=False)
class Inference:
    """A *point* has a value for each free parameter, and a *theta* for the offsets too."""

    problem: Problem
    settings: Settings
    prior: Prior
    rng: np.random.Generator

    @classmethod
    def of(cls, request: FitRequest) -> Self:
        settings = as_options(request.control, Settings)
        if request.target_stats is not None:
            raise ArgumentError("A posterior needs an observed network, and takes no target_stats.")
        problem = Problem.of(replace(request, control=None))
        names = [parameter.name for parameter in problem.model.parameters if not parameter.offset]
        if not names:
            raise ArgumentError("Every coefficient is an offset, so there is no posterior.")
        prior = read_prior(
            names, settings.prior_mean, settings.prior_sd, settings.prior_cov, settings.prior
        )
        return cls(problem, settings, prior, np.random.default_rng(problem.stream()))

    @property
    def model(self) -> Model:
        return self.problem.model

    @property
    def free(self) -> Mask:
        return self.problem.estimate.free

    @property
    def size(self) -> int:
        return int(self.free.sum())

    @property
    def lower(self) -> Floats:
        return np.array([parameter.lower for parameter in self.model.parameters])[self.free]

    def thetas(self, points: Floats) -> Floats:
        thetas = np.tile(self.problem.estimate.theta, (*points.shape[:-1], 1))
        thetas[..., self.free] = points
        return thetas

    def with_prior(self, local: Local) -> Local:
        """A log-likelihood and its derivatives, plus those of the prior's normal stand-in."""
        normal, point = self.prior.normal, local.theta[self.free][None]
        gradient, information = local.gradient.copy(), local.information.copy()
        gradient[self.free] += normal.gradient(point)[0]
        information[np.ix_(self.free, self.free)] += normal.precision
        value = local.value + float(normal.log_density(point)[0])
        return replace(local, value=value, gradient=gradient, information=information)


@dataclass(frozen=True, eq=False)
class Answer:
    """
    Attributes:
        draws: Indexed by chain, draw and free parameter.
        approximation_variance: What a learned likelihood adds to the variance of each mean.
        mixing_time: Steps per independent network, if that was measured.
    """

    method: str
    draws: Floats
    acceptance: float
    approximation_variance: Floats | float = 0.0
    log_evidence: float = math.nan
    log_evidence_se: float = math.nan
    mixing_time: float | None = None
    settings: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()


class Unsuitable(Exception):
    """A method cannot serve the model, or its approximation failed its check. It says why."""
