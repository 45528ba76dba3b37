"""The three fitters: maximum likelihood, pseudo-likelihood and contrastive divergence."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.errors import ArgumentError, EstimationError
from ergmx_core.interfaces import FitRequest
from ergmx_core.model import Model
from ergmx_data.outline import Outline
from ergmx_mle.advice import ways_out
from ergmx_mle.annealing import anneal
from ergmx_mle.estimate import Estimate
from ergmx_mle.fit import Fit
from ergmx_mle.montecarlo import CovarianceOf, MonteCarloSearch, Outcome
from ergmx_mle.newton import Maximum, block, inverse
from ergmx_mle.problem import Problem
from ergmx_mle.sampling import Sources
from ergmx_mle.sandwich import NAIVE_NOTE
from ergmx_mle.starting import (
    Baseline,
    contrastive_divergence,
    drop_constant,
    dyad_regression,
    fit_baseline,
    fix_dependent_bounds,
    rough_pseudolikelihood,
    start_from,
)
from ergmx_mle.vetting import vetted, with_likelihood

# A search that was cut off sooner than this was meant to be short.
_FAIR_TRIAL = 20


Dress = Callable[[Fit, Outcome | None], Fit]


def fit_mle(
    request: FitRequest,
    covariance_of: CovarianceOf | None = None,
    dress: Dress = lambda fit, _: fit,
) -> Fit:
    """Maximum likelihood: exact if the dyads are independent, and otherwise by Monte Carlo.

    For a fitter that builds on this one, `dress` makes its own result of the fit and the search.
    """
    problem, baseline = _begin(request)
    if problem.model.independent:
        return dress(problem.restore(_exact(problem, baseline)), None)

    def keep(theta: Floats) -> None:
        problem.runner.unfinished = lambda why: dress(
            problem.restore(_unfinished(problem, baseline, theta, why)), None
        )

    given = problem.init if isinstance(problem.init, np.ndarray) else baseline.estimate.theta
    keep(np.where(baseline.estimate.free, given, baseline.estimate.theta))
    fit, outcome = _by_monte_carlo(problem, baseline, covariance_of, keep)
    return dress(problem.restore(fit), outcome)


def _by_monte_carlo(
    problem: Problem,
    baseline: Baseline,
    covariance_of: CovarianceOf | None,
    keep: Callable[[Floats], None],
) -> tuple[Fit, Outcome | None]:
    estimate, curvature = _start(problem, baseline)
    keep(estimate.theta)
    sources = Sources.start(
        problem.model, problem.target, problem.stream(), problem.runner, problem.control
    )
    if not estimate.free.any():
        fit = _result(problem, baseline, "MCMLE", estimate, np.empty((0, 0)))
        return with_likelihood(fit, problem, baseline, sources), None
    search = partial(
        MonteCarloSearch,
        sources,
        curvature=curvature,
        control=problem.control,
        covariance_of=covariance_of,
        on_step=keep,
    )
    outcome = _search_from(search, estimate, baseline, isinstance(problem.init, np.ndarray))
    keep(outcome.theta)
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
        slow = not outcome.visit.settled and outcome.iterations < problem.control.max_iterations
        advice = "Slow chains are a sign of near degeneracy. " + ways_out(
            problem.model, fit.theta, problem.target
        )
        return replace(fit, alerts=(*fit.alerts, *[advice] * slow)), outcome
    fit = replace(fit, mixing_time=max(draws.time * draws.interval, sources.chains[0].sweep))
    return vetted(fit, problem, baseline, outcome), outcome


def _unfinished(problem: Problem, baseline: Baseline, theta: Floats, why: str) -> Fit:
    estimate = replace(baseline.estimate.copy(), theta=theta)
    estimate.notes.append("The fit is unfinished. To go on from here, pass it as init=.")
    unknown = np.full((estimate.free.sum(),) * 2, np.nan)
    return replace(_result(problem, baseline, "MCMLE", estimate, unknown, np.nan), problem=why)


def _search_from(
    search: Callable[[Estimate], MonteCarloSearch],
    estimate: Estimate,
    baseline: Baseline,
    given: bool,
) -> Outcome:
    """A failure may be the start's fault. Then go from the fit of the independent terms."""
    first = search(estimate)
    try:
        outcome = first.run()
        if first.reached_data or not outcome.problem or outcome.iterations < _FAIR_TRIAL:
            return outcome
    except EstimationError:
        if first.reached_data and not given:
            raise
    safe = estimate.copy()
    safe.theta[safe.free] = baseline.estimate.theta[safe.free]
    return search(safe).run()


def fit_mple(request: FitRequest) -> Fit:
    """Maximum pseudo-likelihood: a logistic regression of each dyad on its change statistics."""
    _refuse_mple_if_constrained(request.model)
    _refuse_law(request.model)
    problem, baseline = _begin(request)
    if problem.model.independent:
        return problem.restore(_exact(problem, baseline))
    problem.runner.begin("Pseudo-likelihood")
    estimate = baseline.estimate.copy()
    regression, notes = dyad_regression(problem.model, problem.runner)
    maximum = regression.fit(estimate)
    estimate.notes = list(dict.fromkeys([*estimate.notes, *notes, NAIVE_NOTE]))
    fit = _regression(problem, baseline, "MPLE", estimate, maximum)
    nobs = regression.n_open(estimate.theta)
    fit = replace(fit, nobs=nobs, pseudo_loglik=maximum.at.value, naive_errors=True)
    return problem.restore(fit)


def fit_cd(request: FitRequest) -> Fit:
    """Contrastive divergence: a quick estimate that respects any constraint."""
    _refuse_law(request.model)
    problem, baseline = _begin(request)
    if problem.model.independent:
        return problem.restore(_exact(problem, baseline))
    model, estimate, runner = problem.model, baseline.estimate.copy(), problem.runner
    regression = contrastive_divergence(model, baseline, problem.stream(), runner, rough=False)
    drop_constant(model, estimate, regression, baseline, problem.stream(), runner)
    maximum = regression.fit(estimate, constrained=not model.has_free_toggles)
    estimate.notes.append(
        'Contrastive divergence gives a rough estimate without standard errors. Use estimate="MLE".'
    )
    fit = _regression(problem, baseline, "CD", estimate, maximum)
    fit = problem.restore(fit)
    return replace(fit, covariance=fit.covariance * np.nan, mc_variance=fit.mc_variance * np.nan)


def _begin(request: FitRequest) -> tuple[Problem, Baseline]:
    """Check the request and fit the independent terms. Targets get a network that has them."""
    problem = Problem.of(request).centred()
    problem.runner.limit_time(problem.control.time_limit or math.inf)
    baseline = fit_baseline(problem.model, problem.estimate, problem.target, problem.runner)
    if problem.target is not None and not problem.model.independent:
        ties, _ = anneal(
            problem.model, problem.target, baseline.estimate.theta, problem.stream(), problem.runner
        )
        model = problem.model.with_ties(ties)
        target = np.where(np.isnan(problem.target), model.statistics(), problem.target)
        problem = replace(problem, model=model, target=target)
    return problem, baseline


def _refuse_law(model: Model) -> None:
    if model.law is not None:
        raise ArgumentError('This estimate would ignore the taper. Use estimate="MLE".')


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
        regression = rough_pseudolikelihood(model, runner)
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
