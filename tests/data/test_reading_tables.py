import contextlib
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ergmx
from ergmx import read_network
from support.reference import network

TIES = "from,to\nAna,Zoë\nZoë,Li\nLi,Bo\n"
NODES = "id,age,region\nAna,31.5,NA\nBo,40,EU\nLi,28.25,NA\nZoë,19,EU\nKai,55,AS\n"
MATRIX = (
    ",Ana,Bo,Li,Zoë,Kai\nAna,0,0,0,1,0\nBo,0,0,0,0,0\nLi,0,1,0,0,0\nZoë,0,0,1,0,0\nKai,0,0,0,0,0\n"
)
SAVED_AS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "Windows": lambda text: text.encode("cp1252"),
    "Unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "spaces": lambda text: text.replace(",", " , ").replace("\n", " \n"),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "title": lambda text: "Friendships in class 4\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,\n\n", 2) + ",,\n",
    "empty columns": lambda text: re.sub(r"(?m)^(.+)$", r",\1,", text),
    "header case": lambda text: (
        text.replace("from,to", "FROM,To").replace("id,", "ID,").replace(",Ana,Bo", ",ANA,BO")
    ),
    "combining accents": lambda text: text.replace("ë", "e\u0308", 1),
}


def ties_of(graph):
    ids = graph.vs["name"]
    return {(ids[tail], ids[head]) for tail, head in graph.get_edgelist()}


@pytest.mark.parametrize("table", [TIES, MATRIX], ids=["list", "matrix"])
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_spreadsheets_save_them(write, table, save):
    graph = read_network(write(save(table)), write(save(NODES), "nodes.csv"), directed=True)
    assert ties_of(graph) == {("Ana", "Zoë"), ("Zoë", "Li"), ("Li", "Bo")}
    assert graph.vs["name"] == ["Ana", "Bo", "Li", "Zoë", "Kai"]
    assert graph.vs["age"] == [31.5, 40, 28.25, 19, 55]
    assert graph.vs["region"] == ["NA", "EU", "NA", "EU", "AS"]


def test_ids_stay_text_and_isolates_come_from_the_node_list(write):
    ties = write("\ufefffrom,to\r\n001,002\r\n002,003\r\n003,004\r\n")
    nodes = write("\ufeffid\r\n" + "".join(f"00{x}\r\n" for x in range(1, 7)), "nodes.csv")
    graph = read_network(ties, nodes, directed=False)
    assert graph.vs["name"] == ["001", "002", "003", "004", "005", "006"]
    assert ergmx.ergm(graph, "edges").coef["edges"] == pytest.approx(-1.3863, abs=1e-4)
    with pytest.warns(ergmx.ErgmWarning, match="Isolates cannot be known without a node list"):
        graph = read_network(ties, directed=False)
    assert "Isolates cannot be known" in graph["load_report"]
    assert ergmx.ergm(graph, "edges").coef["edges"] == pytest.approx(0)


@pytest.mark.parametrize("header", ["from,to\n", ""])
def test_repeated_ties_and_self_nominations(write, header):
    ties = write(header + "a,b\nb,a\na,b\nc,c\nb,c\n")
    with pytest.raises(ergmx.ArgumentError, match="directed=True or directed=False"):
        read_network(ties)
    for directed, left, repeats in [(False, 2, ["2", "3"]), (True, 3, ["3"])]:
        with pytest.warns(ergmx.ErgmWarning) as caught:
            assert read_network(ties, directed=directed).ecount() == left
        (text,) = [str(warning.message) for warning in caught]
        assert re.findall(r"row (\d)[^:;]*: \w, \w repeats row 1", text) == repeats
        assert re.search(r"self-nominations were left out: row 4.*: c, c", text)


def test_weights_are_never_read_silently(write):
    nodes = write("id\na\nb\nc\n", "nodes.csv")

    def read(text, **options):
        return ties_of(read_network(write(text), nodes, directed=True, **options))

    assert read("from,to,weight\na,b,1\nb,c,0\n") == {("a", "b")}
    assert read("from;to;weight\na;b;2,5\nb;c;1,5\n", threshold=2) == {("a", "b")}
    assert read("from,to,calls\na,b,3\nb,c,0\n", weight=False) == {("a", "b"), ("b", "c")}
    with pytest.raises(ergmx.DataError, match="threshold="):
        read("from,to,weight\na,b,3\nb,c,0\n")
    with pytest.raises(ergmx.DataError, match="numbers in calls"):
        read("from,to,calls\na,b,3\nb,c,0\n")


def test_all_problems_are_reported_at_once(write):
    nodes = write("id\na\nb\nc\nc\n", "nodes.csv")
    with pytest.raises(ergmx.DataError) as caught:
        read_network(write("from,to\na,b\na,B\nc,z\na,c \n"), nodes, directed=False)
    for part in ("twice: 'c' in row 3", "'z' in row 3", "nearly matches 'b'", "'c '"):
        assert part in str(caught.value)


@given(st.permutations(range(16)), st.permutations(range(20)))
def test_the_order_of_rows_changes_nothing(vertex_order, tie_order):
    graph, formula = network("flomarriage"), "edges + triangle + absdiff('wealth') + isolates"
    nodes = pd.DataFrame({"wealth": graph.vs["wealth"], "id": graph.vs["name"]})
    ties = pd.DataFrame(sorted(ties_of(graph)), columns=["a", "b"])
    read = read_network(ties.iloc[tie_order], nodes.iloc[vertex_order], directed=False)
    assert ergmx.summary_stats(read, formula).equals(ergmx.summary_stats(graph, formula))


@pytest.mark.parametrize(
    ("ties", "nodes", "message"),
    [
        ("", None, "is empty"),
        ("a,b\nc,d\n", None, "could be a header or a tie"),
        ("from,to\na,b\nc\n", None, "a tie needs two ids: row 2"),
        ("from,to\na,b\nfrom,to\nb,c\n", None, "repeats its header"),
        ("from,to\nLee, Ann,b\n", None, "more cells than its header"),
        ('from,to\n"a,b\nb,c\n', None, "unclosed quote"),
        (b"\x00\x01\x02\xff" * 20, None, "is not text|two columns"),
        ("from,to\na,b\n", "id,x\na,1\nb,2\nTotal,3\n", "total or note"),
        ("from,to\na,b\n", "a,1\nb,2\n", "first row of nodes.csv is a vertex"),
        ("from,to\na,b\n", "id,x,x\na,1,1\nb,2,2\n", "more than one column called x"),
        (",a,b,c\na,0,1,0\nb,1,0,\nc,0,1,0\n", None, 'empty="zero"'),
        (",a,b,c\na,0,1,0\nb,1,0,1\nd,0,1,0\n", None, "'d' in the rows; 'c' in the columns"),
        (",a,b,c\na,0,1,0\nb,1,0,x\nc,0,1,0\n", None, "'c' has 'x'"),
        (",a,b,c\na,0,2,0\nb,1,0,0\nc,0,1,0\n", None, "threshold="),
    ],
)
def test_what_cannot_be_read_is_named(write, ties, nodes, message):
    with pytest.raises(ergmx.DataError, match=message):
        read_network(write(ties), nodes and write(nodes, "nodes.csv"), directed=True)


def test_a_square_table_is_a_matrix_and_is_read_by_label(write):
    graph = network("flomarriage")
    frame = pd.DataFrame(graph.get_adjacency().data, graph.vs["name"], graph.vs["name"])
    turned = frame.iloc[:, ::-1]
    as_r_writes = turned.to_csv(sep=" ", index_label=False)
    for source in (turned, write(turned.to_csv(), "a.csv"), write(as_r_writes, "b.txt")):
        read = read_network(source)
        assert (read.is_directed(), ties_of(read)) == (False, ties_of(graph))
    bare = read_network(write(frame.to_csv(header=False, index=False)))
    assert sorted(bare.get_edgelist()) == sorted(graph.get_edgelist())


def test_gaps_in_a_matrix_are_unobserved_dyads(write):
    graph = read_network(write(",a,b,c\na,-,1,NA\nb,1,-,0\nc,NA,0,-\n"))
    assert repr(ergmx.as_network(graph)) == "<Network: undirected, 3 vertices, 1 ties, 1 missing>"
    with pytest.raises(ergmx.DataError, match="Only one triangle"):
        read_network(write(",a,b,c\na,0,1,1\nb,0,0,0\nc,0,0,0\n"))


@pytest.mark.parametrize(
    ("table", "modes"),
    [
        ("person,event\np1,e1\np2,e1\np2,e2\np3,e2\n", True),
        ("person,event\np1,e1\np2,e1\ne2,p2\np3,e2\n", "kind"),
        (",e1,e2\np1,1,0\np2,1,1\np3,0,1\n", True),
    ],
)
def test_two_mode_files(write, table, modes):
    nodes = write("id,kind,age\np1,1,20\ne1,2,\np2,1,30\np3,1,45\ne2,2,\n", "nodes.csv")
    graph = read_network(write(table), nodes, bipartite=modes)
    assert ergmx.ergm(graph, "edges").coef["edges"] == pytest.approx(np.log(2))
    assert ergmx.summary_stats(graph, "b1cov('age')").tolist() == [125]


def test_numbers_that_are_not_plain_stay_text(write):
    nodes = write('id,income,zip,age\na,"1,200",01002,30\nb,"2,350",02139,NA\n', "nodes.csv")
    with pytest.warns(ergmx.ErgmWarning, match="'income' is read as text"):
        graph = read_network(write("from,to\na,b\n"), nodes, directed=False)
    assert (graph.vs["zip"], graph.vs["age"]) == (["01002", "02139"], [30, None])


@pytest.mark.parametrize(
    "numbers", [("1,200.5", "2,350"), ("1.200,5", "2.350"), ("1 200,5", "2 350")]
)
def test_grouped_thousands(write, numbers):
    nodes = write("id;income\na;{}\nb;{}\n".format(*numbers), "nodes.csv")
    assert read_network(write("from,to\na,b\n"), nodes, directed=False).vs["income"] == [
        1200.5,
        2350,
    ]


def test_a_workbook(tmp_path):
    path = tmp_path / "study.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"From": [1, 2], "To": [2, 3]}).to_excel(
            book, sheet_name="ties", index=False, startrow=2
        )
        pd.DataFrame({"id": [3, 2, 1, 4], "x": [0.5, None, 2, 3]}).to_excel(
            book, sheet_name="people"
        )
    with pytest.raises(ergmx.DataError, match="sheets ties, people"):
        read_network(path, directed=True)
    graph = read_network(path, directed=True, sheet="ties", nodes_sheet="people")
    assert (ties_of(graph), graph.vs["x"]) == ({("1", "2"), ("2", "3")}, [0.5, None, 2, 3])


def test_a_declared_order_of_categories_is_kept():
    rank = pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"])
    ties = pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"]})
    graph = read_network(ties, pd.DataFrame({"id": list("abc"), "rank": rank}), directed=False)
    assert ergmx.summary_stats(graph, "nodefactor('rank')").to_dict() == {
        "nodefactor.rank.mid": 1,
        "nodefactor.rank.high": 2,
    }


@pytest.mark.filterwarnings("ignore::ergmx.ErgmWarning")
def test_any_table_gives_a_graph_or_one_of_our_errors(write):
    rng = np.random.default_rng(1)
    cells = ["a", "b", "c", "0", "1", "1", "", "", "NA", "from", "to", "id", "2.5", "#", '"', " "]

    def table(name):
        rows = rng.choice(cells, rng.integers(1, 5, 2))
        return write("\n".join(map(rng.choice([",", ";", " "]).join, rows)), name)

    graphs = []
    for _ in range(400):
        options = {"directed": True} if rng.random() < 0.7 else {"bipartite": True}
        with contextlib.suppress(ergmx.ErgmError):
            nodes = table("nodes.csv") if rng.random() < 0.3 else None
            graphs.append(read_network(table("ties.csv"), nodes, **options))
    assert graphs
    assert all(graph.is_simple() for graph in graphs)
