"""Exact answers for small networks, from a list of all of them."""

from functools import cache

import numpy as np
from scipy import optimize, special, stats

from ergmx_core.chains import Chains
from ergmx_core.interfaces import Distribution
from ergmx_core.runner import Runner
from support.definitions import adjacency, possible_dyads, recount


class Space:
    """Every network on n vertices. Network number k has the dyads that are bits of k."""

    def __init__(self, n, kind):
        self.n, self.kind, self.dyads = n, kind, possible_dyads(n, kind)
        self.bits = np.arange(2 ** len(self.dyads))[:, None] >> np.arange(len(self.dyads)) & 1
        self.y = np.tensordot(self.bits, [adjacency(n, kind, [dyad]) for dyad in self.dyads], 1)
        self._value = np.zeros((n, n), int)
        self._value[tuple(np.transpose(self.dyads))] = 2 ** np.arange(len(self.dyads))
        self._counted = {}

    def number(self, ties):
        ties = np.asarray(ties, int).reshape(-1, 2)
        return self._value[ties[:, 0], ties[:, 1]].sum()

    def statistics(self, terms):
        for term in terms:
            if term not in self._counted:
                self._counted[term] = np.array([recount(self.kind, [term], y) for y in self.y])
        return np.hstack([self._counted[term] for term in terms])

    def agreeing(self, ties, missing):
        """The networks that equal these ties outside the missing dyads."""
        return np.arange(len(self.bits)) & ~self.number(missing) == self.number(ties)


@cache
def space(n, kind):
    return Space(n, kind)


def law(log_weight, allowed=True):
    return special.softmax(np.where(allowed, log_weight, -np.inf))


def assert_same_law(numbers, probability, inflation=1.25):
    """A chi-squared test of nearly independent draws, with rare networks pooled."""
    seen = np.bincount(numbers, minlength=len(probability))
    expected = probability * len(numbers)
    assert not seen[probability == 0].any(), "a forbidden network was drawn"
    assert seen[expected > 25].all(), "an allowed network was never reached"
    order = np.argsort(expected, kind="stable")
    pool = np.unique(np.cumsum(expected[order]) // 10, return_inverse=True)[1]
    seen, expected = (np.bincount(pool, values[order]) for values in (seen, expected))
    seen, expected = seen[expected > 0], expected[expected > 0]
    statistic = ((seen - expected) ** 2 / expected).sum()
    assert statistic <= inflation * stats.chi2.isf(1e-4, max(len(seen) - 1, 1))


def exact_fit(log_weight, start, observed, allowed=True):
    """The MLE, its standard errors and the log-likelihood. `observed` marks the data's networks."""

    def loglik(theta):
        weight = np.where(allowed, log_weight(theta), -np.inf)
        return special.logsumexp(weight[observed]) - special.logsumexp(weight)

    theta = optimize.minimize(lambda theta: -loglik(theta), start, method="BFGS", jac="3-point").x
    steps = 1e-5 * np.eye(len(theta))
    score = np.array([log_weight(theta + h) - log_weight(theta - h) for h in steps]) / 2e-5
    whole, given = (
        np.atleast_2d(np.cov(score, aweights=law(log_weight(theta), part), bias=True))
        for part in (allowed, allowed & observed)
    )
    return theta, np.sqrt(np.linalg.inv(whole - given).diagonal()), loglik(theta)


def assert_matches(fit, exact, chosen=slice(None), loglik_shift=0.0):
    coef, stderr, loglik = exact
    assert fit.converged
    assert (np.abs(fit.coef.to_numpy()[chosen] - coef) < 4 * fit.mcse.to_numpy()[chosen]).all()
    assert np.allclose(fit.stderr.to_numpy()[chosen], stderr, rtol=0.08)
    assert abs(fit.loglik - loglik - loglik_shift) < 4 * fit.loglik_se + 0.002


def drawn_numbers(networks, model, coef, n_draws, interval, seed=1):
    """The numbers of the networks that the model's chains visit."""
    with Runner(n_jobs=1) as runner:
        chains = Chains(model, np.random.SeedSequence(seed), runner)
        chains.aim(
            model, coef if isinstance(coef, Distribution) else Distribution(np.array(coef, float))
        )
        chains.warm_up(2000)
        draws = chains.run(n_draws // 4, interval, keep_networks=True)
    return np.array([networks.number(ties) for ties in draws.networks]), draws
