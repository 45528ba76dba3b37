import igraph
import numpy as np
import pytest

import ergmx
from support.reference import network


def test_a_look_before_fitting(mesa):
    found = ergmx.describe(mesa)
    counts = {"vertices": 205, "ties": 203, "isolates": 57, "components": 68, "triangles": 62}
    assert {name: found[name] for name in counts} == counts
    assert found["largest_component"] == 120
    assert all(figure in str(found) for figure in ("0.0097", "0.282", "7 to 12"))
    assert found.attributes["type"].to_dict() == {"Grade": "number", "Race": "text", "Sex": "text"}
    mixing = ergmx.mixing_matrix(mesa, "Race")
    assert mixing.loc["Hisp"].tolist() == [8, 53, 41, 1, 22]
    assert mixing.loc["Black", "Black"] == mixing.loc["Other", "Other"] == 0
    assert "empty cell" in repr(mixing)


def test_gaps_and_mixed_types_are_shown():
    graph = igraph.Graph(4, [(0, 1), (1, 2), (2, 3)], directed=True)
    graph.vs["club"], graph.vs["odd"] = ["x", None, np.nan, "x"], [1, "1", 2, 2]
    table = ergmx.describe(graph).attributes
    assert (table.loc["club", "missing"], table.loc["odd", "type"]) == (2, "mixed")
    mixing = ergmx.mixing_matrix(graph, "club")
    assert mixing.to_numpy().tolist() == [[0, 1], [1, 1]]
    assert list(mixing.index) == ["x", "(missing)"]


def test_two_mode_mixing_has_the_first_mode_in_rows():
    graph = igraph.Graph(4, [(0, 1), (0, 2), (2, 3)])
    graph.vs["type"] = [True, False, False, True]
    graph.vs["age"], graph.vs["kind"] = [None, 30, 40, None], ["a", None, None, "b"]
    mixing = ergmx.mixing_matrix(graph, "age", "kind")
    assert mixing.to_dict("index") == {30: {"a": 1, "b": 0}, 40: {"a": 1, "b": 1}}


def test_directed_facts_and_triads_equal_igraphs():
    graph = network("faux.dixon.high")
    assert ergmx.describe(graph)["reciprocity"] == pytest.approx(graph.reciprocity())
    expected = graph.triad_census()
    assert all(expected[name] == count for name, count in ergmx.triad_census(graph).items())


@pytest.mark.parametrize("n", [0, 1, 2])
def test_tiny_networks_are_described(n):
    assert ergmx.describe(igraph.Graph(n))["isolates"] == n


def test_a_misspelt_attribute_is_refused(mesa):
    with pytest.raises(ergmx.ArgumentError, match="Did you mean 'Race'"):
        ergmx.mixing_matrix(mesa, "race")
