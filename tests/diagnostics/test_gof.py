import random

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ergmx
from ergmx_diagnostics import distances, measures
from support.definitions import make_network
from support.enumeration import law, space
from support.reference import cases, network


def largest_component(graph):
    return max(graph.connected_components().sizes())


@pytest.mark.parametrize("case", cases("checks")["gof"], ids=lambda case: case["network"])
def test_observed_distributions_equal_rs(case):
    result = ergmx.gof(
        network(case["network"]), "edges", [-3], stats=list(case["observed"]), nsim=2
    )
    for name, expected in case["observed"].items():
        found = result[name]["observed"].tolist()
        if name == "distance":
            assert found.pop() == expected[-1]
            expected = expected[:-1]
        assert np.trim_zeros(found, "b") == np.trim_zeros(expected, "b"), name


@given(st.integers(2, 200), st.floats(0, 3), st.booleans(), st.integers(0, 99))
def test_distances_equal_igraphs(n, degree, directed, seed):
    random.seed(seed)
    graph = igraph.Graph.Erdos_Renyi(n, min(degree / n, 1), directed=directed)
    found = ergmx.gof(graph, "edges", [-5], stats="distance", nsim=2)["distance"]["observed"]
    expected = graph.path_length_hist()
    assert found[np.inf] == expected.unconnected
    assert all(found[int(low)] == count for low, _, count in expected.bins())


def test_sampled_distances_are_declared_and_close(mesa, monkeypatch):
    for module in (distances, measures):
        monkeypatch.setattr(module, "MAX_EXACT_VERTICES", 100)
        monkeypatch.setattr(module, "SAMPLED_SOURCES", 150)
    result = ergmx.gof(mesa, "edges", [-5], stats="distance", nsim=2)
    assert "same 150 vertices" in str(result)
    assert result["distance"]["observed"].sum() == pytest.approx(20910)
    assert result["distance"]["observed"][np.inf] == pytest.approx(13742, rel=0.06)


def test_simulations_and_imputations_match_enumeration():
    ties, missing, terms = [(0, 1), (1, 2), (3, 4)], [(0, 2), (2, 3)], ["edges", "triangle"]
    graph = make_network(5, "undirected", ties, missing)
    networks, coef = space(5, "undirected"), np.array([-0.7, 0.8])
    stats = networks.statistics(terms)
    table = ergmx.gof(graph, "edges + triangle", coef, stats="model", nsim=4000, seed=1)["model"]
    whole, given_data = law(stats @ coef), law(stats @ coef, networks.agreeing(ties, missing))
    np.testing.assert_allclose(table["mean"], whole @ stats, atol=0.15)
    np.testing.assert_allclose(table["observed"], given_data @ stats, atol=0.06)
    at_most = whole @ (stats[:, :1] <= stats[:, 0]) @ given_data
    assert table.loc["edges", "p_value"] == pytest.approx(min(2 * at_most, 1), abs=0.06)


@pytest.mark.parametrize("n_missing", [0, 2])
def test_every_kind_of_check_on_a_fitted_model(mesa, n_missing):
    graph = mesa.copy()
    graph.add_edges([(0, 2), (5, 9)][:n_missing], {"na": [True] * n_missing})
    fit = ergmx.ergm(graph, "edges + gwesp(0.25, fixed=TRUE)", eval_loglik=False, seed=1)
    stats = [
        "degree",
        "espartners",
        "distance",
        "triadcensus",
        largest_component,
        "nodematch('Grade')",
    ]
    result = fit.gof(stats, seed=1)
    assert list(result) == [
        "degree",
        "esp",
        "distance",
        "triadcensus",
        "largest_component",
        stats[-1],
    ]
    assert list(result["degree"].columns) == ["observed", "min", "mean", "max", "p_value"]
    assert result["largest_component"]["observed"].item() == pytest.approx(120, abs=1)
    assert min(table["p_value"].min() for table in result.values()) == pytest.approx(2 / 101)
    assert "too little nodematch.Grade" in result.misfits[0]
    assert result.misfits[0][:40] in str(result)
    assert ("imputations" in str(result)) == bool(n_missing)

    figure = result.plot()
    figure.draw_without_rendering()
    distance = next(axes for axes in figure.axes if axes.get_xlabel() == "geodesic distance")
    assert distance.get_ylim()[1] < result["distance"]["observed"][np.inf] / 3
    for axes in figure.axes:
        for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
            boxes = [label.get_window_extent() for label in labels if label.get_text()]
            assert not any(box.count_overlaps(boxes[:at]) for at, box in enumerate(boxes))


def test_the_networks_are_nearly_independent(fits):
    assert fits["full"].gof("model", nsim=1000, seed=1).effective_size > 600


def test_constraints_are_kept():
    fit = ergmx.ergm(
        network("samplk3"), "mutual", constraints="odegrees", eval_loglik=False, seed=1
    )
    table = fit.gof("~odegree + model", seed=1)["odegree"]
    assert (table["min"] == table["observed"]).all()
    assert (table["max"] == table["observed"]).all()


def test_python_terms_can_be_modelled_and_checked():
    def open_ends(net, i, j, out):
        out[0] = net.degree(i) + net.degree(j)

    registry = ergmx.Registry(
        "ergmx_terms", "ergmx_mle", ergmx.term(directed=False, registry=ergmx.Registry())(open_ends)
    )
    fit = ergmx.ergm(network("flomarriage"), "edges + open_ends", registry=registry, seed=1)
    result = fit.gof({"mine": "open_ends", "theirs": "kstar(2)"}, seed=1)
    assert result["mine"].to_numpy().tolist() == result["theirs"].to_numpy().tolist()


def test_targets_stand_for_the_observed_statistics(mesa):
    result = ergmx.ergm(mesa, "edges", target_stats=[400]).gof(seed=1)
    assert list(result) == ["model"]
    assert result["model"]["observed"].item() == 400


def test_functions_may_give_histograms_of_any_length(fits):
    def degrees(graph):
        return np.bincount(graph.degree())

    result = fits["exact"].gof([degrees, "degree"], seed=1)
    assert result["degrees"].equals(result["degree"])


def test_the_seed_alone_decides(fits):
    first, second = (fits["full"].gof(seed=3, n_jobs=jobs, nsim=20) for jobs in (1, 2))
    assert all(first[name].equals(second[name]) for name in first)


@pytest.mark.parametrize(
    ("stats", "words"),
    [
        (["distanse"], "Did you mean 'distance'"),
        (["idegree"], "Use degree"),
        ([lambda graph: "many"], "must return a number"),
        ([lambda graph: None], "must return a number"),
        ([], "list of names"),
    ],
)
def test_bad_statistics_are_refused(fits, stats, words):
    with pytest.raises(ergmx.ErgmError, match=words):
        fits["exact"].gof(stats, nsim=2)
