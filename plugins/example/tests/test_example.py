from itertools import combinations

import igraph
import numpy as np
import pytest

import ergmx
from ergmx import testing

FLORENCE = ergmx.datasets.load("flomarriage")


def test_the_plugin_is_found():
    row = ergmx.plugins().loc["example"]
    assert (row["package"], row["terms"], row["error"]) == ("ergmx-example 0.1.0", 2, "")


def test_pendantpairs():
    testing.check_term(
        FLORENCE,
        "pendantpairs",
        recount=lambda graph: graph.connected_components().sizes().count(2),
    )


def test_spread():
    def recount(graph):
        wealth = graph.vs["wealth"]
        pairs = (pair for others in graph.get_adjlist() for pair in combinations(others, 2))
        return sum(abs(wealth[a] - wealth[b]) for a, b in pairs)

    testing.check_term(FLORENCE, "spread('wealth')", recount=recount)


def test_symmetric():
    empty = igraph.Graph(4, directed=True)
    testing.check_constraint(empty, "symmetric", lambda graph: all(graph.is_mutual()))
    testing.check_proposal(empty, "edges + ttriple", [-0.5, 0.1], constraints="symmetric")


def test_laplace():
    testing.check_distribution(
        igraph.Graph(5), "edges + triangle", "laplace(3, rate=2)", lambda x: -2 * abs(x[0] - 3)
    )


def test_a_fit_with_both_terms():
    graph = ergmx.datasets.load("faux.mesa.high")
    fit = ergmx.ergm(graph, "edges + pendantpairs + spread('Grade')", seed=1)
    simulated = fit.simulate(400, output="stats", seed=1)
    gap = (simulated.mean() - ergmx.summary_stats(graph, fit.model.formula)) / simulated.std()
    assert gap.abs().max() < 0.25


def test_the_fitter_finds_the_mle():
    formula = "edges + spread('wealth')"
    exact, rough = (ergmx.ergm(FLORENCE, formula, estimate=name, seed=1) for name in ("MLE", "SA"))
    assert rough.converged
    assert ((rough.coef - exact.coef).abs() < 0.25 * exact.stderr).all()


@pytest.mark.parametrize("estimate", ["MLE", "SA"])
def test_a_fit_under_the_constraint(estimate):
    """Each of the 20 marriages is two ties, so the coefficient is half the undirected one."""
    fit = ergmx.ergm(
        FLORENCE.as_directed(), "edges", constraints="symmetric", estimate=estimate, seed=1
    )
    assert fit.coef["edges"] == pytest.approx(np.log(20 / 100) / 2, abs=0.025)
