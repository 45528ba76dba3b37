"""Posteriors against quadrature over a list of all the networks."""

import numpy as np
import pytest
from scipy import special, stats

import ergmx
from support.definitions import make_network
from support.enumeration import space

TIES = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (1, 3), (4, 5)]
ARCS = [(0, 1), (1, 0), (1, 2), (2, 3), (0, 2)]
MISSING = [(0, 3), (3, 5)]


def quadrature(table, observed, allowed, log_prior, axes):
    """The means, deviations and log evidence. `table` maps a grid of points to log weights."""
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    log_density = log_prior(grid)
    for sign, part in ((1, observed & allowed), (-1, allowed)):
        log_density = log_density + sign * table(grid, part)
    weight = special.softmax(log_density)
    mean, cell = weight @ grid, np.prod([axis[1] - axis[0] for axis in axes])
    return mean, np.sqrt(weight @ (grid - mean) ** 2), special.logsumexp(log_density) + np.log(cell)


def linear(statistics, offset=0.0):
    def log_sum(grid, part):
        rows, count = np.unique(
            np.column_stack([statistics, offset + 0 * part])[part], axis=0, return_counts=True
        )
        return special.logsumexp(grid @ rows[:, :-1].T + rows[:, -1], b=count, axis=1)

    return log_sum


def normal(sd):
    return lambda grid: stats.norm(0, sd).logpdf(grid).sum(axis=1)


def assert_close(posterior, exact, evidence_shift=0.0):
    mean, sd, evidence = exact
    assert posterior.converged
    assert (np.abs(posterior.coef - mean) < np.minimum(0.15 * sd, 5 * posterior.mcse)).all()
    np.testing.assert_allclose(posterior.sd, sd, rtol=0.1)
    assert posterior.log_evidence == pytest.approx(evidence + evidence_shift, abs=0.3)


WIDE = [np.linspace(-25, 25, 251)] * 2


@pytest.mark.parametrize("method", ["auto", "exchange"])
@pytest.mark.parametrize("case", ["plain", "constrained", "missing"])
def test_six_vertices(method, case):
    networks, missing = space(6, "undirected"), MISSING * (case == "missing")
    allowed = networks.y.sum(axis=2).max(axis=1) <= (4 if case == "constrained" else 5)
    table = linear(networks.statistics(["edges", "triangle"]))
    exact = quadrature(table, networks.agreeing(TIES, missing), allowed, normal(10), WIDE)
    graph, limit = (
        make_network(6, "undirected", TIES, missing),
        "bd(maxout=4)" * (case == "constrained"),
    )
    posterior = ergmx.bergm(graph, "edges + triangle", constraints=limit, method=method, seed=1)
    assert posterior.method == method.replace("auto", "pooled")
    assert_close(posterior, exact, np.log(allowed.sum()) * (case == "constrained"))


@pytest.mark.parametrize(
    ("terms", "method"), [(["edges", "ttriple"], "pooled"), (["edges", "mutual"], "exact")]
)
def test_directed_with_missing_and_fixed_dyads(terms, method):
    networks, missing = space(4, "directed"), [(3, 2), (3, 0)]
    allowed = networks.y[:, 1, 0] == 1
    exact = quadrature(
        linear(networks.statistics(terms)),
        networks.agreeing(ARCS, missing),
        allowed,
        normal(4),
        WIDE,
    )
    graph = make_network(4, "directed", ARCS, missing)
    posterior = ergmx.bergm(
        graph, " + ".join(terms), prior_sd=4, constraints="fixedas(c(2, 1))", seed=1
    )
    assert posterior.method == method
    assert_close(posterior, exact)


@pytest.mark.parametrize(
    "prior",
    [
        stats.uniform(-1, 1.2),
        {"triangle": stats.expon(), "edges": stats.t(5, scale=2)},
        stats.multivariate_normal([1, -1], [[2, 1], [1, 1]]),
    ],
    ids=["bounded", "by name", "joint"],
)
def test_priors_of_scipy_and_an_offset(prior):
    def log_prior(grid):
        if isinstance(prior, dict):
            return prior["edges"].logpdf(grid[:, 0]) + prior["triangle"].logpdf(grid[:, 1])
        return prior.logpdf(grid).reshape(len(grid), -1).sum(axis=1)

    networks, axes = space(6, "undirected"), [np.arange(-5.98, 6, 0.04)] * 2
    table = linear(
        networks.statistics(["edges", "triangle"]), -0.2 * networks.statistics(["kstar(1:3)"])[:, 1]
    )
    exact = quadrature(table, networks.agreeing(TIES, []), np.ones(2**15, bool), log_prior, axes)
    formula = "edges + offset(kstar(2)) + triangle"
    assert_close(
        ergmx.bergm(
            make_network(6, "undirected", TIES), formula, offset_coef=[-0.2], prior=prior, seed=1
        ),
        exact,
    )


def test_a_free_decay_goes_to_the_exchange_algorithm():
    networks = space(5, "undirected")
    counts, ties = networks.statistics(["edges", "esp(0:3)"]), TIES[:6]

    def table(grid, part):
        weights = np.exp(grid[:, 1:]) * (1 - (1 - np.exp(-grid[:, 1:])) ** np.arange(4))
        return linear(counts)(np.column_stack([grid[:, 0], 0.5 * weights]), part)

    axes = [np.linspace(-6, 6, 121), np.arange(0.025, 5, 0.05)]
    exact = quadrature(table, networks.agreeing(ties, []), np.ones(2**10, bool), normal(1), axes)
    graph = make_network(5, "undirected", ties)
    posterior = ergmx.bergm(
        graph, "edges + offset(gwesp(0.5), 1)", offset_coef=[0.5], prior_sd=1, seed=1
    )
    assert posterior.method == "exchange"
    assert_close(posterior, exact, np.log(2))  # the decay's prior is cut off at 0
