import numpy as np
import pytest
from scipy import optimize

import ergmx
from ergmx_core.model import build_model
from support.definitions import make_network
from support.enumeration import (
    assert_matches,
    assert_same_law,
    drawn_numbers,
    exact_fit,
    law,
    space,
)

TIES = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (1, 3), (4, 5)]
FORMULA, TERMS = "edges + triangle", ["edges", "triangle"]
PRECISE = {"seed": 1, "control": {"mcse": 0.02, "loglik_mcse": 0.02}}


@pytest.fixture(scope="module")
def networks():
    return space(6, "undirected")


def graph(missing=()):
    return make_network(6, "undirected", TIES, missing)


def penalty(stats, tau, centres):
    return (stats - centres) ** 2 @ np.asarray(tau)


def matching(stats, tau, centres, wanted):
    def gap(theta):
        return law(stats @ theta - penalty(stats, tau, centres)) @ stats - wanted

    return optimize.fsolve(gap, np.zeros(stats.shape[1]), xtol=1e-12)


def sandwich_errors(stats, tau, observed):
    """The delta method, on the map from the data's statistics to the estimate."""
    steps = 1e-4 * np.eye(len(observed))
    slope = (
        np.transpose(
            [
                np.subtract(*(matching(stats, tau, x, x) for x in (observed + h, observed - h)))
                for h in steps
            ]
        )
        / 2e-4
    )
    theta = matching(stats, tau, observed, observed)
    chance = law(stats @ theta - penalty(stats, tau, observed))
    return np.sqrt(np.diag(slope @ np.cov(stats.T, aweights=chance, bias=True) @ slope.T))


@pytest.mark.parametrize(
    ("options", "tau"),
    [
        ({}, [1 / 28, 1 / 8]),
        ({"r": 0.7}, [1 / 3.43, 1 / 0.98]),
        ({"taper_terms": "dependent"}, [0, 1 / 8]),
        ({"taper_terms": "~edges", "tau": 0.3}, [0.3, 0]),
        ({"beta": [2, 4]}, [1 / 4, 1 / 16]),
        ({"tapering_centers": [9, 1]}, [1 / 36, 1 / 4]),
    ],
)
def test_fits_match_enumeration(networks, options, tau):
    stats, observed = networks.statistics(TERMS), np.array([7.0, 2.0])
    centres = options.get("tapering_centers", observed)
    fit = ergmx.ergm_tapered(graph(), FORMULA, **options, **PRECISE)
    np.testing.assert_allclose(fit.tau, tau)
    coef, stderr, loglik = exact_fit(
        lambda theta: stats @ theta - penalty(stats, tau, centres),
        [0, 0],
        networks.agreeing(TIES, []),
    )
    if "tapering_centers" not in options:
        stderr = sandwich_errors(stats, tau, observed)
    assert_matches(fit, (coef, stderr, loglik))
    chance = law(stats @ fit.theta - penalty(stats, tau, centres))
    drawn = fit.simulate(5000, output="stats", seed=1)
    spread = np.sqrt(chance @ (stats - chance @ stats) ** 2)
    assert (np.abs(drawn.mean() - chance @ stats) < 0.06 * spread).all()
    np.testing.assert_allclose(drawn.std(), spread, rtol=0.05)
    np.testing.assert_allclose(
        fit.kurtosis, chance @ ((stats - chance @ stats) / spread) ** 4, rtol=0.1
    )


@pytest.mark.parametrize("bridge", ["NULL", "c(1, 0, 1.5, 0, 2, 3, 0)"])
def test_the_operator_draws_the_tapered_law_with_any_bridge(bridge):
    networks = space(5, "undirected")
    stats, coef = networks.statistics(TERMS), np.array([-0.5, 0.9])
    formula = f"Taper(~{FORMULA}, coef=c(0.05, 0.2), m=c(4, 2), bridge={bridge})"
    model = build_model(make_network(5, "undirected", []), formula)
    numbers, _ = drawn_numbers(networks, model, model.distribution(coef), 20_000, 80)
    assert_same_law(numbers, law(stats @ coef - penalty(stats, [0.05, 0.2], [4, 2])))


def test_the_registered_distribution_and_fitter_are_the_same_law():
    options = {"nsim": 50, "output": "stats", "seed": 1}
    by_name = ergmx.simulate(
        graph(), FORMULA, [0, 1], distribution="tapered(c(1/28, 1/8), c(7, 2))", **options
    )
    assert by_name.equals(ergmx.simulate(graph(), f"Taper(~{FORMULA})", [0, 1], **options))
    assert ergmx.ergm(graph(), FORMULA, estimate="tapered", seed=1).coef.equals(
        ergmx.ergm_tapered(graph(), FORMULA, seed=1).coef
    )


def test_independent_terms_become_dependent(networks):
    stats = networks.statistics(["edges"])
    exact = exact_fit(
        lambda theta: stats @ theta - penalty(stats, [1 / 12], [3]),
        [0],
        networks.agreeing(TIES, []),
    )
    assert_matches(ergmx.ergm_tapered(graph(), "edges", tapering_centers=[3], **PRECISE), exact)


def test_missing_ties_need_centres_and_then_match(networks):
    missing, stats = [(0, 3), (3, 5)], networks.statistics(TERMS)
    with pytest.raises(ergmx.DataError, match=r"missing.*tapering_centers"):
        ergmx.ergm_tapered(graph(missing), FORMULA)
    exact = exact_fit(
        lambda theta: stats @ theta - penalty(stats, [1 / 32, 1 / 12], [8, 3]),
        [0, 0],
        networks.agreeing(TIES, missing),
    )
    assert_matches(
        ergmx.ergm_tapered(graph(missing), FORMULA, tapering_centers=[8, 3], **PRECISE), exact
    )


def test_a_constraint_and_an_offset(networks):
    stats, allowed = (
        networks.statistics([*TERMS, "kstar(1:3)"])[:, [0, 1, 3]],
        networks.y.sum(axis=2).max(axis=1) <= 4,
    )

    def weight(theta):
        return stats @ [*theta, -0.2] - penalty(stats[:, :2], [1 / 28, 1 / 8], [7, 2])

    exact = exact_fit(weight, [0, 0], networks.agreeing(TIES, []), allowed)
    options = {"constraints": "bd(maxout=4)", "offset_coef": [-0.2], "tapering_centers": [7, 2]}
    fit = ergmx.ergm_tapered(graph(), f"{FORMULA} + offset(kstar(2))", **options, **PRECISE)
    assert_matches(fit, exact, slice(2), np.log(allowed.sum()))


def test_targets_are_the_centres(networks):
    target, stats = np.array([6.0, 1.5]), networks.statistics(TERMS)
    fit = ergmx.ergm_tapered(graph(), FORMULA, target_stats=target, **PRECISE)
    assert fit.tapering_centers.tolist() == [6, 1.5]
    assert (
        np.abs(fit.coef - matching(stats, [1 / 24, 1 / 6], target, target)) < 4 * fit.mcse
    ).all()


def test_a_curved_term_is_tapered_at_its_starting_decay(networks):
    edges, partners = networks.statistics(["edges"]), networks.statistics(["esp(0:3)"])

    partners = np.column_stack([partners[:, 1:], edges[:, 0] - partners.sum(axis=1)])

    def gwesp(decay):
        return partners @ (np.exp(decay) * (1 - (1 - np.exp(-decay)) ** np.arange(1, 5)))

    held = np.column_stack([edges, gwesp(0.3)])
    centres = held[networks.number(TIES)]
    fit = ergmx.ergm_tapered(graph(), "edges + offset(gwesp(0.3), 2)", offset_coef=[0.8], **PRECISE)
    np.testing.assert_allclose(fit.tapering_centers, centres)

    def weight(theta):
        return (
            edges[:, 0] * theta[0]
            + theta[1] * gwesp(0.8)
            - penalty(held, 1 / (4 * centres), centres)
        )

    coef, _, loglik = exact_fit(weight, [0, 0], networks.agreeing(TIES, []))
    assert (np.abs(fit.coef[:2] - coef) < 4 * fit.mcse[:2]).all()
    assert fit.loglik == pytest.approx(loglik, abs=0.08)


def test_predictions_include_the_penalty(networks):
    fit, stats = ergmx.ergm_tapered(graph(), FORMULA, seed=1), networks.statistics(TERMS)
    weight, data = stats @ fit.theta - penalty(stats, fit.tau, [7, 2]), networks.number(TIES)
    bits = 1 << np.arange(15)
    logit = weight[data | bits] - weight[data & ~bits]
    np.testing.assert_allclose(fit.predict(type="link")["log_odds"], logit)
    slope = np.mean(1 / (2 + 2 * np.cosh(logit)))
    np.testing.assert_allclose(fit.marginal_effects()["effect"], slope * fit.coef)
