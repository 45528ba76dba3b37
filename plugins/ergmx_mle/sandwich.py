"""Standard errors for the MPLE that allow for dependence: Godambe's sandwich.

The pseudo-score's variance and the pseudo-likelihood's curvature are both averaged over networks
simulated at the estimate. See Schmid and Hunter (2023), "Computing pseudolikelihood estimators for
exponential-family random graph models".
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ergmx_core.arrays import find_dyads
from ergmx_core.chains import Chains, Runaway
from ergmx_core.checks import Seed, resolve_seed, whole_number
from ergmx_core.errors import ArgumentError, DegeneracyError
from ergmx_core.runner import Runner
from ergmx_core.simulation import draw_from_chains
from ergmx_mle.design import DyadDesign
from ergmx_mle.logistic import Logistic
from ergmx_mle.newton import block, inverse
from ergmx_mle.sampling import tie_limit

if TYPE_CHECKING:
    from ergmx_mle.fit import Fit

F = TypeVar("F", bound="Fit")

NAIVE_NOTE = (
    "The dyads of this model depend on each other, so the pseudo-likelihood's standard errors and "
    'p-values are not valid. Use estimate="MLE", or with_sandwich_errors(), for inference.'
)
# Simulated networks with fewer ties than this share of the observed say nothing of the data.
_LEAST_TIES = 0.25


def with_sandwich_errors(fit: F, nsim: int, seed: Seed, runner: Runner) -> F:
    if fit.method != "MPLE":
        if fit.method == "CD":
            raise ArgumentError('Sandwich errors are for estimate="MPLE", and this fit is by CD.')
        return fit  # a likelihood's own errors are valid
    model, theta, free = fit.model, fit.theta, fit.estimated
    nsim, local = whole_number("nsim", nsim, 5 * int(free.sum()), 1_000_000), model.near(theta)
    chains = Chains(
        local, np.random.SeedSequence(resolve_seed(seed)), runner, max_ties=tie_limit(model)
    )
    chains.aim(local, local.distribution(theta))
    try:
        networks = draw_from_chains(chains, nsim, keep_networks=True).networks[:nsim]
    except Runaway:
        networks = []
    if not networks or np.mean([len(x) for x in networks]) < _LEAST_TIES * len(model.network.ties):
        raise DegeneracyError(
            "At the MPLE the model gives networks that are nothing like the observed one, so it "
            "has "
            'no valid standard errors. Fit it with estimate="MLE", or with ergm_tapered.'
        )
    runner.begin("Pseudo-scores")
    scores, curvature, missing = [], np.zeros((len(theta),) * 2), model.network.missing
    with Runner(progress=False) as quiet:
        for ties in networks:
            seen = replace(model.network, ties=ties[find_dyads(ties, missing) < 0], tie_attrs={})
            at = Logistic(model.on_network(seen), partial(DyadDesign, runner=quiet)).at(theta)
            scores.append(at.gradient[free])
            curvature += at.information / nsim
            runner.report(len(scores), nsim)
    influence = np.array(scores) @ inverse(block(curvature, free))
    covariance = fit.covariance.copy()
    covariance[np.ix_(free, free)] = np.cov(influence.T)
    note = f"The standard errors are sandwich estimates, from {nsim} simulated networks."
    notes = (*(x for x in fit.notes if x != NAIVE_NOTE and "sandwich estimates" not in x), note)
    return replace(fit, covariance=covariance, naive_errors=False, notes=notes)
