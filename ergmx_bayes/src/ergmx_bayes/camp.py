"""Where the simulating methods start: the posterior's mode, with warm chains and the likelihood."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from ergmx_bayes.explorer import Student
from ergmx_bayes.inference import Inference
from ergmx_bayes.tours import tour
from ergmx_core.arrays import Dyads, Floats
from ergmx_core.chains import Draws, Runaway
from ergmx_core.errors import DegeneracyError, EstimationError
from ergmx_core.mixing import autocorrelation_time, is_varying
from ergmx_core.sampler import NO_TIE_LIMIT, Plan, Run
from ergmx_mle.control import Control
from ergmx_mle.likelihood import log_likelihood
from ergmx_mle.logistic import Logistic
from ergmx_mle.montecarlo import MonteCarloSearch
from ergmx_mle.newton import Local, block, inverse, maximize
from ergmx_mle.sampling import Sources
from ergmx_mle.stability import NearPhase, dense_start, heavier_phase
from ergmx_mle.starting import (
    Baseline,
    contrastive_divergence,
    dyad_regression,
    rough_pseudolikelihood,
)

# With no more dyads than this, chains move between phases, and degeneracy is no obstacle.
SMALL = 400
_ROUGH = Control(mcse=0.2, max_iterations=40, max_sweeps=300_000)
_EVIDENCE_ERROR = 0.1
_MAX_COMPLETE = 300_000
_PROBE_DISTANCE, _MAX_PROBES = 4, 12
_BURN_IN_TIMES = 3
_LEAST_STEPS = 1500  # a run costs about this much to set up


@dataclass(frozen=True, eq=False)
class Camp:
    """
    Attributes:
        sources: Chains that are warm at the mode, of whole networks and then of missing dyads.
        guess: The posterior's normal approximation.
        times: For each set of chains, the steps per effective draw of its slowest combination.
        baseline: The mode for the independent terms alone.
    """

    inference: Inference
    sources: Sources
    draws: list[Draws]
    guess: Student
    times: list[float]
    baseline: Baseline

    @property
    def theta(self) -> Floats:
        return self.inference.thetas(self.guess.mean)

    @cached_property
    def observed(self) -> Floats:
        """The statistics, or with missing dyads their mean at the mode."""
        local = self.sources.chains[0].model
        return self.draws[1].stats.mean(axis=(0, 1)) if len(self.draws) > 1 else local.statistics()

    @cached_property
    def loglik(self) -> tuple[float, float]:
        """At the mode, with its error. NaN if the chains lose the way to it."""
        wanted = self.inference.problem.eval_loglik
        # A large network's tolerance is left to grow with it.
        error = _EVIDENCE_ERROR if self.sources.chains[0].sweep < 400 else None
        control = Control(loglik_mcse=error if wanted else 2.0)
        try:
            return log_likelihood(self.sources, self.theta, self.baseline, control)
        except EstimationError:
            return math.nan, math.nan

    @cached_property
    def log_mass(self) -> float:
        """No less than the log weight of the networks like the data, with the data's as 1."""
        unknown = len(self.inference.model.network.missing) * math.log(2)
        loglik, error = self.loglik
        return unknown - (
            self.baseline.maximum.at.value if math.isnan(loglik) else loglik - 3 * error
        )

    def _near(self, theta: Floats, log_mass: float) -> NearPhase:
        chains = self.sources.branch().chains[0]
        chains.aim(chains.model, chains.model.distribution(theta))
        return NearPhase(chains, self.draws[0], self.observed, log_mass)

    @cached_property
    def extremes(self) -> list[Dyads]:
        """Networks that chains may miss, but that outweigh the data in part of the posterior."""
        model = self.inference.model
        if model.law or not model.has_free_toggles or len(self.sources.chains[0].walls.statistic):
            return []
        ties, free = model.network.ties, model.free_dyads
        found = [ties[~free.contains(ties)]]
        dependent = model.parameters_of([not t.independent for t in model.terms])[
            self.inference.free
        ]
        covariance = self.guess.root @ self.guess.root.T
        for at in np.flatnonzero(dependent & np.isinf(self.inference.lower))[:_MAX_PROBES]:
            shift = _PROBE_DISTANCE * covariance[at] / math.sqrt(covariance[at, at])
            point = self.guess.mean + shift * np.isinf(self.inference.lower)
            near = self._near(self.inference.thetas(point), self.log_mass)
            dense = dense_start(near, self.inference.rng)
            if dense is not None and near.excess(near.model.statistics(dense)) > 0:
                if len(free) <= _MAX_COMPLETE:
                    dense = np.concatenate([found[0], *(dyads for _, dyads in free.chunks(2**20))])
                return [*found, dense]
        return found

    def is_metastable(self) -> bool:
        """Whether a distant phase outweighs the data even at the mode."""
        if (
            not self.inference.model.has_free_toggles
            or len(self.inference.model.free_dyads) <= SMALL
        ):
            return False
        near = self._near(self.theta, self.log_mass + 1)
        return heavier_phase(near, self.inference.problem.stream(), [], explore=True) is not None

    def simulate(self, points: Floats, n_draws: int, side: int = 0) -> Floats:
        """Free statistics less the observed, by point and draw. Side 1 imputes missing dyads."""
        time = max(self.times[side], _LEAST_STEPS / (_BURN_IN_TIMES + n_draws / 2))
        plan = Plan(n_draws, math.ceil(time / 2), math.ceil((_BURN_IN_TIMES - 0.5) * time))
        records = np.array([run.records[:, :-1] for run in self.visit(points, plan, side)])
        return (records - self.observed)[:, :, self.inference.free]

    def visit(
        self, points: Floats, plan: Plan, side: int = 0, starts: list[Dyads] | None = None
    ) -> list[Run]:
        thetas = self.inference.thetas(points)
        return tour(self.sources.chains[side], self.sources.models[side], thetas, plan, starts)


def pseudo_mode(inference: Inference, regression: Logistic) -> Local:
    """The maximum of a regression's likelihood times the prior, with decays at their starts."""
    estimate = inference.problem.estimate
    theta = np.where(estimate.free & estimate.linear, 1e-3, estimate.theta)
    found = maximize(
        lambda x: inference.with_prior(regression.at(x)),
        theta,
        estimate.free & estimate.linear,
        estimate.parameters,
    )
    return found.at


def rough_regression(inference: Inference, baseline: Baseline) -> Logistic:
    problem = inference.problem
    if problem.model.has_free_toggles:
        return rough_pseudolikelihood(problem.model, problem.runner)
    return contrastive_divergence(problem.model, baseline, problem.stream(), problem.runner)


def independent_mode(inference: Inference) -> Baseline:
    """A start for the path to the likelihood. Unlike the MLE, it is always finite."""
    model, estimate = inference.model, inference.problem.estimate.copy()
    flags = [term.independent for term in model.terms]
    chosen = model.parameters_of(flags)
    regression, _ = dyad_regression(model.independent_part(), inference.problem.runner)

    def posterior(theta: Floats) -> Local:
        part = regression.at(theta[chosen])
        gradient, information = np.zeros(len(theta)), np.zeros((len(theta),) * 2)
        gradient[chosen], information[np.ix_(chosen, chosen)] = part.gradient, part.information
        return inference.with_prior(Local(theta, part.value, gradient, information))

    found = maximize(
        posterior, estimate.theta, estimate.free & estimate.linear & chosen, estimate.parameters
    )
    estimate.theta, local = found.at.theta, model.near(found.at.theta)
    eta = np.where(local.statistics_of(flags), local.eta(estimate.theta), 0)
    return Baseline(estimate, replace(found, at=regression.at(estimate.theta[chosen])), eta, 0)


def make_camp(inference: Inference) -> Camp:
    problem, free = inference.problem, inference.free
    baseline = independent_mode(inference)
    rough = pseudo_mode(inference, rough_regression(inference, baseline))
    sources = Sources.start(problem.model, None, problem.stream(), problem.runner, _ROUGH)
    small = len(problem.model.free_dyads) <= SMALL
    start = replace(problem.estimate.copy(), theta=rough.theta)
    try:
        outcome = MonteCarloSearch(
            sources, start, rough.information, _ROUGH, prior=inference.with_prior
        ).run()
        sources, theta, covariance = outcome.visit.sources, outcome.theta, outcome.covariance
    except EstimationError:
        if not small:
            raise
        # The mode lies at a phase transition. The independent model is on its safe side.
        theta, covariance = baseline.estimate.theta, inverse(block(rough.information, free))
    draws = []
    for model, chains in zip(sources.models, sources.chains, strict=True):
        local = model.near(theta)
        chains.max_ties = NO_TIE_LIMIT if small else chains.max_ties
        chains.aim(local, local.distribution(theta))
        try:
            draws.append(chains.settle(100, _ROUGH.max_sweeps)[0])
        except Runaway:
            raise DegeneracyError(
                "The model is degenerate: at the posterior's mode the chains leave for networks "
                "nothing like the observed one. ergm on the same formula suggests other terms."
            ) from None
    guess = Student.around(theta[free], covariance)
    return Camp(inference, sources, draws, guess, [slowest_time(x) for x in draws], baseline)


def slowest_time(draws: Draws) -> float:
    """The steps per effective draw of the slowest linear combination of the statistics."""
    rows = draws.records.reshape(-1, draws.records.shape[2])
    series = (draws.records - rows.mean(axis=0))[:, :, is_varying(rows)]
    if not series.size:
        return float(draws.interval)
    series = series / series.std(axis=(0, 1))
    lag, width = min(math.ceil(draws.time / 4), draws.length - 1), series.shape[2]
    early, late = series[:, :-lag].reshape(-1, width), series[:, lag:].reshape(-1, width)
    lagged, plain = early.T @ late + late.T @ early, early.T @ early + late.T @ late
    slowest = linalg.eigh(lagged, plain + 1e-6 * len(early) * np.eye(width))[1][:, -1:]
    return max(draws.time, float(autocorrelation_time(series @ slowest)[0])) * draws.interval
