"""The three fitters: maximum likelihood, pseudo-likelihood and contrastive divergence."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.errors import ArgumentError, EstimationError
from ergmx_core.interfaces import FitRequest
from ergmx_core.model import Model
from ergmx_mle.annealing import anneal
from ergmx_mle.estimate import Estimate
from ergmx_mle.fit import Fit
from ergmx_mle.likelihood import log_likelihood
from ergmx_mle.logistic import Logistic
from ergmx_mle.montecarlo import MonteCarloSearch
from ergmx_mle.newton import Maximum, block, inverse
from ergmx_mle.problem import Problem
from ergmx_mle.sampling import Sources
from ergmx_mle.starting import (
    Baseline,
    contrastive_divergence,
    drop_constant,
    fit_baseline,
    fix_dependent_bounds,
    pseudolikelihood,
    start_from,
)


def fit_mle(request: FitRequest) -> Fit:
    """Maximum likelihood: exact if the dyads are independent, and otherwise by Monte Carlo."""
    problem, baseline = _begin(request)
    if problem.model.independent:
        return _exact(problem, baseline)
    estimate, curvature = _start(problem, baseline)
    sources = Sources.start(problem.model, problem.target, problem.stream(), problem.runner, problem.control)
    covariance: Floats = np.empty((0, 0))
    details: dict[str, Any] = {}
    if estimate.free.any():
        outcome = MonteCarloSearch(sources, estimate, curvature, problem.control).run()
        estimate.theta, covariance, sources = outcome.theta, outcome.covariance, outcome.visit.sources
        if len(outcome.visit.draws) > 1 and not outcome.visit.draws[1].records[:, :, -1].max() > len(problem.model.network.ties) and not problem.model.has_free_toggles:
            estimate.alerts.append(
                "The constraints are taken from the observed ties, and leave no room for another. "
                "So the missing dyads count as having no tie."
            )
        details = {
            "mc_variance": outcome.mc_variance,
            "problem": outcome.problem,
            "iterations": outcome.iterations,
            "draws": outcome.visit.draws[0],
        }
    if _has_loglik(problem) and problem.eval_loglik and not details.get("problem"):
        try:
            loglik, error = log_likelihood(sources, estimate.theta, baseline, problem.control)
            details |= {"loglik": loglik, "loglik_se": error}
        except EstimationError as reason:
            estimate.alerts.append(f"The log-likelihood could not be computed: {reason}.")
    return _result(problem, "MCMLE", estimate, covariance, nobs=baseline.n_dyads, **details)


def fit_mple(request: FitRequest) -> Fit:
    """Maximum pseudo-likelihood: a logistic regression of each dyad on its change statistics."""
    _refuse_mple_if_constrained(request.model)
    problem, baseline = _begin(request)
    if problem.model.independent:
        return _exact(problem, baseline)
    estimate, regression = baseline.estimate.copy(), pseudolikelihood(problem.model, problem.runner)
    maximum = regression.fit(estimate)
    estimate.notes.append(
        "The dyads of this model depend on each other, so the pseudo-likelihood's standard errors "
        'and p-values are not valid. Use estimate="MLE" for inference.'
    )
    nobs = regression.n_open(estimate.theta)
    return _regression(problem, "MPLE", estimate, maximum, nobs=nobs, pseudo_loglik=maximum.at.value)


def fit_cd(request: FitRequest) -> Fit:
    """Contrastive divergence: a quick estimate that respects any constraint."""
    problem, baseline = _begin(request)
    if problem.model.independent:
        return _exact(problem, baseline)
    model, estimate = problem.model, baseline.estimate.copy()
    regression = contrastive_divergence(model, baseline, problem.stream(), problem.runner, effort=10)
    drop_constant(model, estimate, regression, baseline, problem.stream(), problem.runner)
    maximum = regression.fit(estimate, constrained=not model.has_free_toggles)
    estimate.notes.append(
        'Contrastive divergence gives a rough estimate without standard errors. Use estimate="MLE".'
    )
    return _regression(problem, "CD", estimate, maximum, nobs=baseline.n_dyads)


def _begin(request: FitRequest) -> tuple[Problem, Baseline]:
    """Check the request and fit the independent terms. Targets get a network that has them."""
    problem = Problem.of(request)
    baseline = fit_baseline(problem.model, problem.estimate, problem.target, problem.runner)
    if problem.target is not None and not problem.model.independent:
        ties, _ = anneal(problem.model, problem.target, baseline.estimate.theta, problem.stream(), problem.runner)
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
        regression: Logistic = pseudolikelihood(model, runner)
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


def _has_loglik(problem: Problem) -> bool:
    """Targets leave out the offsets' statistics, on which the likelihood also depends."""
    return problem.target is None or bool(problem.estimate.free.all())


def _exact(problem: Problem, baseline: Baseline) -> Fit:
    loglik = baseline.maximum.at.value if _has_loglik(problem) else math.nan
    return _regression(
        problem, "MLE", baseline.estimate, baseline.maximum,
        nobs=baseline.n_dyads, loglik=loglik, loglik_se=0.0,
    )


def _regression(request: Problem, method: str, estimate: Estimate, maximum: Maximum, **details: Any) -> Fit:
    covariance = inverse(block(maximum.at.information, estimate.free))
    if method == "CD":
        covariance[:] = np.nan
    reason = "" if maximum.converged else "Newton's method found no maximum"
    return _result(request, method, estimate, covariance, problem=reason, **details)


def _result(
    request: Problem,
    method: str,
    estimate: Estimate,
    covariance: Floats,
    mc_variance: Floats | float = 0.0,
    **details: Any,
) -> Fit:
    """Spread the free parameters' variances over all of them."""
    model, free, size = request.model, estimate.free, len(estimate.free)
    estimates, full, variance = estimate.theta.copy(), np.zeros((size, size)), np.zeros(size)
    full[np.ix_(free, free)], variance[free] = covariance, mc_variance
    full += np.diag(variance)
    for at, value in estimate.shown.items():
        estimates[at] = value
        full[at] = full[:, at] = variance[at] = np.nan
    notes = (*estimate.notes, *_remarks(request, estimate))
    return Fit(
        model, method, estimate.theta, estimates, full, variance,
        df=int(free.sum()), seed=request.seed, notes=notes, alerts=tuple(estimate.alerts),
        loglik_is_relative=not model.has_free_toggles, **details,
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
