"""The last steps of a Monte Carlo fit: its log-likelihood, and whether it is only metastable."""

import math
from dataclasses import replace

import numpy as np

from ergmx_core.arrays import Dyads
from ergmx_core.errors import EstimationError
from ergmx_mle.advice import ways_out
from ergmx_mle.failures import degeneracy, runaway_table
from ergmx_mle.fit import Fit
from ergmx_mle.likelihood import log_likelihood
from ergmx_mle.montecarlo import Outcome
from ergmx_mle.path import LostPath
from ergmx_mle.problem import Problem
from ergmx_mle.sampling import Sources
from ergmx_mle.stability import NearPhase, heavier_phase
from ergmx_mle.starting import Baseline

_METASTABLE = (
    "the estimate is only metastable. The chains match the data while they stay near it, but "
    "networks quite unlike it outweigh those, so the model is degenerate"
)


def with_likelihood(
    fit: Fit,
    problem: Problem,
    baseline: Baseline,
    sources: Sources,
    leads: list[Dyads] | None = None,
) -> Fit:
    """If chains go astray on the way, their networks are added to `leads`."""
    if not (problem.eval_loglik and problem.has_loglik):
        return fit
    try:
        loglik, error = log_likelihood(sources, fit.theta, baseline, problem.control)
    except EstimationError as reason:
        if leads is not None and isinstance(reason, LostPath):
            leads += reason.networks
        return replace(fit, alerts=(*fit.alerts, f"The log-likelihood is not known: {reason}."))
    return replace(fit, loglik=loglik, loglik_se=error)


def vetted(fit: Fit, problem: Problem, baseline: Baseline, outcome: Outcome) -> Fit:
    """The converged fit with its log-likelihood, unless a distant phase outweighs the data."""
    sources, leads = outcome.visit.sources.branch(), list[Dyads]()
    chains, draws = sources.chains[0], outcome.visit.draws
    local, observed = chains.model, outcome.visit.surface.observed
    chains.aim(local, local.distribution(outcome.theta))
    # A maximum cannot be less likely than a model that is nested in this one.
    penalty = float(local.law.log_weight(observed)) if local.law else 0.0
    least = baseline.maximum.at.value + penalty if problem.nests_baseline else -math.inf
    # The data's own mass has the entropy of the missing dyads too.
    unknown = len(local.network.missing) * math.log(2)
    near = NearPhase(chains, draws[0], observed, unknown - least)
    if (
        math.isfinite(least)
        and (escaped := _first_heavier(near, outcome.escapes, problem)) is not None
    ):
        chains.states = [replace(chains.states[0], ties=escaped)]
        raise degeneracy(draws[0], sources, fit.theta)
    found = with_likelihood(fit, problem, baseline, outcome.visit.sources, leads)
    margin = 5 * found.loglik_se + 0.5
    if fit.loglik_is_relative:
        whole = problem.estimate.free.all() and not problem.model.curved
        if whole and found.loglik < penalty - margin:
            return replace(fit, problem=_METASTABLE)
    elif found.loglik < least - margin:
        return replace(fit, problem=_METASTABLE)
    elif not np.isnan(found.loglik):
        near = replace(near, log_mass=unknown - found.loglik + margin)
    problem.runner.begin("Looking for other phases")
    distant = heavier_phase(near, problem.stream(), leads + outcome.escapes, explore=True)
    if distant is None:
        return found
    table, statistic, source = runaway_table(sources, None, [distant])
    seen, there = table.loc[[statistic]].iloc[0]
    alert = (
        f"In a phase that outweighs the data, {statistic} is {there:,.7g}, against {seen:,.7g} "
        "observed.\n" + ways_out(problem.model, fit.theta, problem.target, source)
    )
    return replace(fit, problem=_METASTABLE, alerts=(*fit.alerts, alert), mixing_time=None)


def _first_heavier(near: NearPhase, leads: list[Dyads], problem: Problem) -> Dyads | None:
    return heavier_phase(near, problem.stream(), leads, explore=False) if leads else None
