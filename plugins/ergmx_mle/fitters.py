"""The three fitters: maximum likelihood, pseudo-likelihood and contrastive divergence."""

import math
from dataclasses import replace

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.errors import ArgumentError, EstimationError
from ergmx_core.interfaces import FitRequest
from ergmx_core.model import Model
from ergmx_core.outline import Outline
from ergmx_mle.annealing import anneal
from ergmx_mle.estimate import Estimate
from ergmx_mle.failures import outweighs_data
from ergmx_mle.fit import Fit
from ergmx_mle.likelihood import log_likelihood
from ergmx_mle.montecarlo import MonteCarloSearch
from ergmx_mle.newton import Maximum, block, inverse
from ergmx_mle.path import LostPath
from ergmx_mle.problem import Problem
from ergmx_mle.sampling import Sources
from ergmx_mle.sandwich import NAIVE_NOTE
from ergmx_mle.starting import (
    Baseline,
    contrastive_divergence,
    drop_constant,
    fit_baseline,
    fix_dependent_bounds,
    pseudolikelihood,
    start_from,
)

_METASTABLE = (
    "the chains matched the data only while they stayed near it. Networks quite unlike it outweigh "
    "those, so the model is degenerate"
)


def fit_mle(request: FitRequest) -> Fit:
    """Maximum likelihood: exact if the dyads are independent, and otherwise by Monte Carlo."""
    problem, baseline = _begin(request)
    if problem.model.independent:
        return _exact(problem, baseline)
    estimate, curvature = _start(problem, baseline)
    sources = Sources.start(
        problem.model, problem.target, problem.stream(), problem.runner, problem.control
    )
    if not estimate.free.any():
        fit = _result(problem, baseline, "MCMLE", estimate, np.empty((0, 0)))
        return _with_loglik(fit, problem, baseline, sources)
    search = MonteCarloSearch(sources, estimate, curvature, problem.control)
    outcome = search.run()
    if problem.nests_baseline:
        search.check_stability(outcome, baseline.maximum.at.value)
    estimate.theta, (draws, *imputations) = outcome.theta, outcome.visit.draws
    n_ties = len(problem.model.network.ties)
    if not problem.model.has_free_toggles and any(
        d.records[:, :, -1].max() == n_ties for d in imputations
    ):
        estimate.alerts.append(
            "The constraints are taken from the observed ties and leave no room for another, so "
            "the missing dyads count as having no tie."
        )
    fit = _result(problem, baseline, "MCMLE", estimate, outcome.covariance, outcome.mc_variance)
    fit = replace(fit, problem=outcome.problem, iterations=outcome.iterations, draws=draws)
    if not fit.converged:
        return fit
    fit = replace(fit, mixing_time=max(draws.time * draws.interval, sources.chains[0].sweep))
    return _with_loglik(fit, problem, baseline, outcome.visit.sources)


def fit_mple(request: FitRequest) -> Fit:
    """Maximum pseudo-likelihood: a logistic regression of each dyad on its change statistics."""
    _refuse_mple_if_constrained(request.model)
    problem, baseline = _begin(request)
    if problem.model.independent:
        return _exact(problem, baseline)
    estimate, regression = baseline.estimate.copy(), pseudolikelihood(problem.model, problem.runner)
    maximum = regression.fit(estimate)
    estimate.notes.append(NAIVE_NOTE)
    fit = _regression(problem, baseline, "MPLE", estimate, maximum)
    nobs = regression.n_open(estimate.theta)
    return replace(fit, nobs=nobs, pseudo_loglik=maximum.at.value, naive_errors=True)


def fit_cd(request: FitRequest) -> Fit:
    """Contrastive divergence: a quick estimate that respects any constraint."""
    problem, baseline = _begin(request)
    if problem.model.independent:
        return _exact(problem, baseline)
    model, estimate, runner = problem.model, baseline.estimate.copy(), problem.runner
    regression = contrastive_divergence(model, baseline, problem.stream(), runner, effort=10)
    drop_constant(model, estimate, regression, baseline, problem.stream(), runner)
    maximum = regression.fit(estimate, constrained=not model.has_free_toggles)
    estimate.notes.append(
        'Contrastive divergence gives a rough estimate without standard errors. Use estimate="MLE".'
    )
    fit = _regression(problem, baseline, "CD", estimate, maximum)
    return replace(fit, covariance=fit.covariance * np.nan, mc_variance=fit.mc_variance * np.nan)


def _begin(request: FitRequest) -> tuple[Problem, Baseline]:
    """Check the request and fit the independent terms. Targets get a network that has them."""
    problem = Problem.of(request)
    baseline = fit_baseline(problem.model, problem.estimate, problem.target, problem.runner)
    if problem.target is not None and not problem.model.independent:
        ties, _ = anneal(
            problem.model, problem.target, baseline.estimate.theta, problem.stream(), problem.runner
        )
        model = problem.model.with_ties(ties)
        target = np.where(np.isnan(problem.target), model.statistics(), problem.target)
        problem = replace(problem, model=model, target=target)
    return problem, baseline


def _refuse_mple_if_constrained(model: Model) -> None:
    if not model.has_free_toggles:
        raise ArgumentError(
            f"The MPLE would ignore the constraints {model.constraint_formula}, under which "
            'dyads cannot change one at a time. Use "CD" or "MLE".'
        )


def _start(problem: Problem, baseline: Baseline) -> tuple[Estimate, Floats]:
    """The estimate from which the Monte Carlo search begins, and a rough information matrix."""
    model, runner, init = problem.model, problem.runner, problem.init
    method = init if isinstance(init, str) else "MPLE" if model.has_free_toggles else "CD"
    if method == "MPLE":
        _refuse_mple_if_constrained(model)
        regression = pseudolikelihood(model, runner)
    else:
        regression = contrastive_divergence(model, baseline, problem.stream(), runner)
    estimate = baseline.estimate.copy()
    # A count of 0 is put down to a constraint if that could hold it there, and else to the data.
    if model.has_free_toggles:
        fix_dependent_bounds(model, estimate, problem.target)
    drop_constant(model, estimate, regression, baseline, problem.stream(), runner)
    fix_dependent_bounds(model, estimate, problem.target)
    estimate.theta, curvature = start_from(regression, estimate)
    if isinstance(init, np.ndarray):
        given = estimate.free & np.isfinite(init)
        estimate.theta[given] = np.maximum(init, [p.lower for p in model.parameters])[given]
    return estimate, curvature


def _with_loglik(fit: Fit, problem: Problem, baseline: Baseline, sources: Sources) -> Fit:
    if not (problem.eval_loglik and problem.has_loglik):
        return fit
    nested = baseline.maximum.at.value if problem.nests_baseline else -math.inf
    try:
        loglik, error = log_likelihood(sources, fit.theta, baseline, problem.control)
    except EstimationError as reason:
        local = problem.model.near(fit.theta)
        found = reason.networks if isinstance(reason, LostPath) else []
        if any(outweighs_data(local, fit.theta, x, sources.observed(local), nested) for x in found):
            return replace(fit, problem=_METASTABLE)
        return replace(fit, alerts=(*fit.alerts, f"The log-likelihood is not known: {reason}."))
    # The path starts at a model nested in this one, which a true maximum cannot fall short of.
    start = nested if not fit.loglik_is_relative else -math.inf
    if fit.loglik_is_relative and problem.estimate.free.all() and not problem.model.curved:
        start = 0
    if loglik < start - 5 * error - 0.5:
        return replace(fit, problem=_METASTABLE)
    return replace(fit, loglik=loglik, loglik_se=error)


def _exact(problem: Problem, baseline: Baseline) -> Fit:
    fit = _regression(problem, baseline, "MLE", baseline.estimate, baseline.maximum)
    loglik = baseline.maximum.at.value if problem.has_loglik else math.nan
    return replace(fit, loglik=loglik, loglik_se=0.0)


def _regression(
    problem: Problem, baseline: Baseline, method: str, estimate: Estimate, maximum: Maximum
) -> Fit:
    covariance = inverse(block(maximum.at.information, estimate.free))
    fit = _result(problem, baseline, method, estimate, covariance)
    return fit if maximum.converged else replace(fit, problem="Newton's method found no maximum")


def _result(
    problem: Problem,
    baseline: Baseline,
    method: str,
    estimate: Estimate,
    covariance: Floats,
    mc_variance: Floats | float = 0.0,
) -> Fit:
    """The variances given are those of the free parameters."""
    model, free, size = problem.model, estimate.free, len(estimate.free)
    estimates, full, variance = estimate.theta.copy(), np.zeros((size, size)), np.zeros(size)
    full[np.ix_(free, free)], variance[free] = covariance, mc_variance
    full += np.diag(variance)
    for at, value in estimate.shown.items():
        estimates[at] = value
        full[at] = full[:, at] = variance[at] = np.nan
    return Fit(
        outline=Outline.of(model),
        method=method,
        settings=problem.settings,
        target=problem.target,
        theta=estimate.theta,
        estimates=estimates,
        covariance=full,
        mc_variance=variance,
        df=int(free.sum()),
        nobs=baseline.n_dyads,
        seed=problem.seed,
        notes=(*estimate.notes, *_remarks(problem, estimate)),
        alerts=tuple(estimate.alerts),
        loglik_is_relative=not model.has_free_toggles,
    )


def _remarks(problem: Problem, estimate: Estimate) -> list[str]:
    model, remarks = problem.model, []
    for parameter, value, free in zip(model.parameters, estimate.theta, estimate.free, strict=True):
        if free and parameter.reach < np.inf:
            remarks.append(
                f"{parameter.name} was estimated, starting from {parameter.start:g}. To hold it at "
                "a value, give the term fixed=TRUE."
                + " It ended at its lower limit, where its standard error means little."
                * bool(value <= parameter.lower)
            )
    if problem.target is not None:
        remarks.append("The model was fitted to the target statistics, not to the network's ties.")
    return remarks
