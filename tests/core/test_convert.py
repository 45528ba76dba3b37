import pickle

import igraph
import networkx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import ergmx
from ergmx_core.model import build_model
from support.reference import network


def frame(name):
    graph = network(name)
    return pd.DataFrame(graph.get_adjacency().data, graph.vs["name"], graph.vs["name"])


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table,
        lambda table: table.iloc[:, ::-1],
        lambda table: table.to_numpy(),
        lambda table: table.to_numpy(bool),
        lambda table: sparse.csr_matrix(table.to_numpy()),
        lambda table: networkx.from_pandas_adjacency(table),
        ergmx.as_network,
    ],
)
def test_every_kind_of_input_gives_the_same_network(convert):
    source = convert(frame("flomarriage"))
    assert ergmx.summary_stats(source, "edges + triangle + kstar(2)").tolist() == [20, 3, 47]
    assert ergmx.summary_stats(source, "edges + mutual", directed=True).tolist() == [40, 20]


def test_a_matrix_is_directed_unless_it_is_symmetric():
    matrix = np.array([[0, 1, 0], [0, np.nan, 1], [np.nan, 1, 0]])
    directed = ergmx.as_network(matrix)
    assert (directed.kind, directed.ties.tolist()) == ("directed", [[0, 1], [1, 2], [2, 1]])
    assert directed.missing.tolist() == [[2, 0]]
    assert ergmx.as_network(matrix, directed=False).ties.tolist() == [[0, 1], [1, 2]]


def test_two_modes_are_recognised():
    graph = igraph.Graph(4, [(0, 1), (2, 1), (2, 3)], vertex_attrs={"type": [True, False] * 2})
    assert ergmx.as_network(graph).second_mode.tolist() == [True, False, True, False]
    assert ergmx.as_network(graph, bipartite=False).kind == "undirected"
    assert ergmx.as_network(networkx.davis_southern_women_graph()).n_dyads == 18 * 14
    assert ergmx.as_network(np.ones((2, 3)), bipartite=True).n_dyads == 6
    graph.add_edge(0, 2)
    assert ergmx.as_network(graph).kind == "undirected"
    with pytest.raises(ergmx.DataError, match="#1 -- #3"):
        ergmx.as_network(graph, bipartite="type")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (igraph.Graph(3, [(1, 1)]), "themselves: #2"),
        (networkx.MultiGraph([("a", "b"), ("b", "a")]), "repeated: a -- b"),
        (np.ones((2, 3)), "bipartite=True"),
        (np.array([[0, 2], [2, 0]]), "threshold"),
        (np.zeros(4), "two dimensions"),
        (pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"]}), "only numbers"),
        (pd.DataFrame(np.zeros((2, 2)), ["a", "b"], ["a", "c"]), "without a column: b"),
        ("ties.csv", "not str"),
    ],
)
def test_bad_networks_are_refused(source, message):
    with pytest.raises(ergmx.ErgmError, match=message):
        ergmx.as_network(source)


def business(covariate):
    fit = ergmx.ergm(
        network("flomarriage"), "edges + edgecov(business)", data={"business": covariate}
    )
    return fit.coef.round(4).tolist()


def test_a_pair_covariate_is_aligned_by_label():
    table = frame("flobusiness").astype(float)
    shuffled = table.sample(frac=1, random_state=1).sample(frac=1, random_state=2, axis=1)
    graph = network("flobusiness").permute_vertices([*range(5, 16), *range(5)])
    for covariate in (table.iloc[::-1, ::-1], shuffled, graph, table.mask(np.eye(16) > 0)):
        assert business(covariate) == [-2.0477, 2.1812]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda table: table.mask(np.eye(16, k=15) > 0), "Acciaiuoli -- Tornabuoni"),
        (lambda table: np.tril(table), "not symmetric"),
        (lambda table: table.iloc[1:, 1:], "15 by 15.*16 by 16"),
        (lambda table: table.rename(index={"Medici": "Medicis"}), "Medicis match no vertex"),
    ],
)
def test_a_damaged_pair_covariate_is_refused(damage, message):
    with pytest.raises(ergmx.DataError, match=message):
        business(damage(frame("flobusiness")))


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_a_missing_attribute_is_refused_only_if_it_is_used(gap):
    graph = igraph.Graph.Formula("a-b-c-d")
    graph.vs["club"] = ["x", gap, gap, "x"]
    assert ergmx.summary_stats(graph, "edges").tolist() == [3]
    with pytest.raises(ergmx.DataError, match=r"'club' is missing.*b, c"):
        ergmx.summary_stats(graph, "nodematch('club')")


def test_a_model_pickles():
    model = build_model(
        network("faux.mesa.high"), "edges + nodemix('Sex') + gwesp(0.5) + gwdegree + cycle(4)"
    )
    assert np.array_equal(pickle.loads(pickle.dumps(model)).statistics(), model.statistics())
