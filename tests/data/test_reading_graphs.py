import igraph
import numpy as np
import pytest

import ergmx
from ergmx import read_network
from support.reference import FOLDER, network


@pytest.mark.parametrize("suffix", ["graphml", "gml"])
@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("faux.mesa.high", "edges + triangle + nodefactor('Grade') + nodematch('Race')"),
        ("davis", "edges + b1star(2) + b2star(2)"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_files_of_igraph(tmp_path, suffix, name, formula):
    network(name).write(str(path := tmp_path / f"net.{suffix}"))
    expected = ergmx.summary_stats(network(name), formula)
    assert ergmx.summary_stats(read_network(path), formula).equals(expected)


def test_pajek(write):
    path = write('*Vertices 3\n1 "Ann"\n2 "Bo"\n3 "Cy"\n*Arcs\n1 2 3\n2 1 1\n', "net.net")
    with pytest.raises(ergmx.DataError, match="threshold="):
        read_network(path)
    graph = read_network(path, threshold=2)
    assert (graph.vs["name"], graph.get_edgelist()) == (["Ann", "Bo", "Cy"], [(0, 1)])


def test_repeats_in_a_graph_file_are_reported(tmp_path):
    igraph.Graph(2, [(0, 1), (0, 1)]).write(str(path := tmp_path / "net.graphml"))
    with pytest.warns(ergmx.ErgmWarning, match="tie 2: n0, n1 repeats tie 1"):
        assert read_network(path).ecount() == 1


def test_a_network_of_statnet():
    with pytest.raises(ergmx.DataError, match=r"networks club, ring\. Choose one with name="):
        read_network(FOLDER / "statnet.RData")
    graph = read_network(FOLDER / "statnet.RData", name="club")
    found = ergmx.as_network(graph)
    assert found.ties.tolist() == [[0, 1], [1, 0], [1, 2], [3, 0]]
    assert found.missing.tolist() == [[0, 4]]
    assert dict(found.vertex_attrs) == {
        "name": ["Zoë", "b", "c", "d", "e"],
        "age": [31, 42.5, None, 18, 27],
        "group": ["x", "y", None, "x", "NA"],
        "member": [True, False, True, None, False],
        "year": [1, 2, None, 4, 5],
    }
    assert ergmx.summary_stats(graph, "edgecov('cost')").tolist() == [6 + 2 + 12 + 4]
    assert not read_network(FOLDER / "statnet.RData", name="ring").is_directed()


def test_a_two_mode_network_of_statnet():
    graph = read_network(FOLDER / "two-mode.rds")
    assert ergmx.ergm(graph, "edges").coef["edges"] == pytest.approx(np.log(2))
    assert ergmx.summary_stats(graph, "b1cov('age')").tolist() == [120]


@pytest.mark.parametrize("suffix", ["graphml", "gml", "net", "rds", "RData", "xlsx", "xls"])
def test_a_damaged_file_is_named(write, suffix):
    with pytest.raises(ergmx.DataError, match=f"broken.{suffix}"):
        read_network(write("graph [ <not what it says", f"broken.{suffix}"), directed=False)
