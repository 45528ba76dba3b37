"""Fits that need no chain, against R and closed forms."""

import igraph
import numpy as np
import pytest

import ergmx
from ergmx_core import folding
from ergmx_mle import design
from support.reference import case_id, cases, data_for, network, numbers

MESA_MODEL_2 = (
    "edges + nodefactor('Grade') + nodematch('Grade', diff=TRUE) + nodefactor('Race')"
    " + nodematch('Race', diff=TRUE)"
)


def check_against_r(case):
    offsets = numbers(case["offset_coef"]) if "offset_coef" in case else None
    fit = ergmx.ergm(
        network(case["network"]),
        case["formula"],
        estimate=case["estimate"],
        offset_coef=offsets,
        data=data_for(case),
    )
    assert list(fit.coef.index) == case["names"]
    assert fit.coef.to_numpy() == pytest.approx(numbers(case["coef"]), rel=1e-7, abs=1e-7)
    assert fit.stderr.fillna(0).to_numpy() == pytest.approx(case["se"], rel=1e-5)
    assert fit.nobs == case["nobs"]
    for measure in ("loglik", "pseudo_loglik", "df", "aic", "bic", "null_deviance"):
        if measure in case:
            assert getattr(fit, measure) == pytest.approx(case[measure], rel=1e-9), measure


COVERED = cases("mple")


@pytest.mark.parametrize("case", COVERED, ids=case_id)
def test_estimates_equal_r(case):
    check_against_r(case)


@pytest.mark.parametrize("case", [c for c in COVERED if c["nobs"] < 1000], ids=case_id)
def test_estimates_equal_r_with_the_streaming_of_large_networks(monkeypatch, case):
    monkeypatch.setattr(folding, "MAX_CELLS", 1)
    monkeypatch.setattr(design, "_MAX_KEPT_ENTRIES", 0)
    monkeypatch.setattr(design, "_MAX_DENSE_ENTRIES", 0)
    monkeypatch.setattr(design, "chunk_length", lambda terms: 200)
    check_against_r(case)


def test_tutorial_model_1():
    fit = ergmx.ergm(network("faux.mesa.high"), "edges")
    assert (round(fit.coef["edges"], 5), round(fit.stderr["edges"], 5)) == (-4.62502, 0.07053)
    assert np.round([fit.null_deviance, fit.deviance, fit.aic, fit.bic]).tolist() == [
        28987,
        2286,
        2288,
        2296,
    ]
    assert "on 20909 degrees" in fit.summary()


def test_tutorial_model_2():
    fit = ergmx.ergm(network("faux.mesa.high"), MESA_MODEL_2)
    published = [
        -8.0538,
        1.5201,
        2.5284,
        2.8652,
        2.6291,
        3.4629,
        7.4662,
        4.2882,
        2.0371,
        1.2489,
        2.4521,
    ]
    published += [
        1.2987,
        -1.6659,
        -1.4725,
        -2.9618,
        -0.8488,
        -np.inf,
        0.6912,
        1.2482,
        -np.inf,
        0.3140,
    ]
    assert fit.coef.to_numpy() == pytest.approx(published, abs=6e-5)
    assert np.round([fit.deviance, fit.aic, fit.bic]).tolist() == [1798, 1836, 1987]
    assert "on 20889 degrees" in fit.summary()
    assert (
        "nodematch.Race.Black, nodematch.Race.Other: the statistic is at its smallest"
        in fit.summary()
    )
    simulated = fit.simulate(300, output="stats", seed=1)
    assert (simulated["nodematch.Race.Black"] == 0).all()
    assert simulated["edges"].mean() == pytest.approx(203, abs=3)


def test_the_pseudo_likelihood_is_never_called_a_likelihood():
    formula = "edges + nodematch('Grade') + gwesp(0.5, fixed=TRUE)"
    fit = ergmx.ergm(network("faux.mesa.high"), formula, estimate="MPLE")
    assert "pseudo-likelihood: -725.51" in fit.summary()
    assert np.isnan([fit.loglik, fit.aic, fit.bic]).all()


@pytest.mark.parametrize("unit", [1, 1e6, 1e12, 1e-9])
def test_units_do_not_matter(unit):
    graph = network("flomarriage")
    fit = ergmx.ergm(graph, "edges + nodecov(w)", data={"w": np.multiply(graph.vs["wealth"], unit)})
    assert fit.coef.to_numpy() * [1, unit] == pytest.approx([-2.5949, 0.0105459], rel=2e-5)
    assert fit.loglik == pytest.approx(-51.5543, abs=1e-4)
    assert fit.to_frame()["z"].iloc[1] == pytest.approx(2.256, abs=1e-3)
    assert " 0.0000 " not in fit.summary()


def test_a_redundant_statistic_is_dropped_visibly():
    with pytest.warns(ergmx.ErgmWarning, match=r"equals 2 \* edges - nodefactor.Sex.F"):
        fit = ergmx.ergm(network("faux.mesa.high"), "edges + nodefactor('Sex', levels=TRUE)")
    assert fit.coef.isna().tolist() == fit.stderr.isna().tolist() == [False, False, True]
    assert (fit.df, round(fit.aic, 2)) == (2, 2274.54)
    dropped_first = ergmx.ergm(network("faux.mesa.high"), "edges + nodefactor('Sex')")
    assert dropped_first.coef.tolist() == pytest.approx([-4.2570, -0.3921], abs=1e-4)
    assert fit.loglik == pytest.approx(dropped_first.loglik)


@pytest.mark.parametrize(
    ("name", "formula", "dropped"),
    [
        ("faux.mesa.high", "edges + nodecov('Grade') + nodefactor('Grade')", "nodefactor.Grade.12"),
        ("faux.mesa.high", "edges + edges", "edges"),
        ("flomarriage", "edges + kstar(1) + kstar(2)", "kstar1"),
    ],
)
def test_other_redundancies(name, formula, dropped):
    with pytest.warns(ergmx.ErgmWarning, match=f"{dropped} is redundant"):
        fit = ergmx.ergm(network(name), formula, seed=1)
    assert fit.coef.index[fit.coef.isna()].tolist() == [dropped]
    assert fit.stderr.isna().sum() == 1


def test_an_empty_cell():
    graph, formula = network("faux.mesa.high"), "edges + nodematch('Race', diff=True)"
    fit = ergmx.ergm(graph, formula)
    assert fit.coef.tolist() == pytest.approx(
        [-4.8261, -np.inf, 0.1251, 0.9441, -np.inf, 1.2084], abs=1e-4
    )
    assert "no such tie" in " ".join(fit.summary().split())
    assert np.isfinite(ergmx.ergm(graph, formula + " + gwesp(0.25, fixed=TRUE)", seed=1).loglik)


def test_no_triangles_is_no_degeneracy():
    graph = igraph.Graph(8, [(0, 1), (1, 2), (2, 3), (4, 5), (5, 6)])
    fit = ergmx.ergm(graph, "edges + triangle", seed=1)
    assert (fit.converged, fit.coef["triangle"]) == (True, -np.inf)
    assert "no such tie or pattern" in " ".join(fit.summary().split())


def test_a_symmetric_matrix_declared_directed():
    matrix = np.array(network("flomarriage").get_adjacency().data)
    assert ergmx.ergm(matrix, "edges").coef["edges"] == pytest.approx(-1.6094, abs=1e-4)
    with pytest.raises(ergmx.EstimationError, match="probably undirected"):
        ergmx.ergm(matrix, "edges + mutual", directed=True, seed=1)


def test_coefficients_that_run_off_together():
    graph = igraph.Graph(8, [(0, 1), (1, 2), (2, 3), (4, 5), (5, 6)])
    graph.vs["g"] = list("aaaabbbb")
    with pytest.warns(ergmx.ErgmWarning, match=r"edges \+ nodematch.g = -0.3365"):
        fit = ergmx.ergm(graph, "edges + nodematch('g')")
    assert fit.coef.tolist() == [-np.inf, np.inf]
    assert fit.loglik == pytest.approx(5 * np.log(5 / 12) + 7 * np.log(7 / 12))
    simulated = fit.simulate(200, output="stats", seed=1)
    assert simulated["edges"].equals(simulated["nodematch.g"])


@pytest.mark.parametrize(
    ("graph", "estimate"),
    [(igraph.Graph(10), -np.inf), (igraph.Graph.Full(6), np.inf), (igraph.Graph.Full(2), np.inf)],
)
@pytest.mark.parametrize("formula", ["edges", "edges + concurrent"])
def test_empty_and_complete_networks(graph, estimate, formula):
    fit = ergmx.ergm(graph, formula)
    assert (fit.coef["edges"], fit.loglik) == (estimate, pytest.approx(0))
    assert "infinity" in fit.summary()


def test_the_smallest_networks():
    fit = ergmx.ergm(igraph.Graph(2, [(0, 1)], directed=True), "edges")
    assert (fit.coef["edges"], fit.stderr["edges"]) == pytest.approx((0, 2**0.5))
    for n in (0, 1):
        with pytest.raises(ergmx.DataError, match="no pair"):
            ergmx.ergm(igraph.Graph(n), "edges + triangle + kstar(2)")
