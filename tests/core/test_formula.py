import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ergmx
from ergmx_core.formula.values import in_order, label_of
from support.reference import network


def stats(formula, name="faux.mesa.high", **data):
    return ergmx.summary_stats(network(name), formula, data=data).to_dict()


@pytest.mark.parametrize(
    "formula",
    [
        "mesa ~ edges + nodematch('Race', diff = T, levels = 2)",
        '~edges+ # a comment\n (nodematch(attr="Race", TRUE, lev=c("Hisp"),))',
        "edges + nodematch(levels=['Hisp'], diff=True, attr=~Race)",
        "edges + nodematch(`my attribute`, TRUE, levels=LARGEST)",
    ],
)
def test_spellings_of_one_model(formula):
    assert stats(formula, **{"my attribute": "Race"}) == {"edges": 203, "nodematch.Race.Hisp": 53}


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("nodemtch('Grade')", "Did you mean 'nodematch'"),
        ("nodematch('grade')", "Did you mean 'Grade'"),
        ("nodematch(Grade)", "in quotes"),
        ("gwesp(0.5, fixd=True)", "Did you mean 'fixed'"),
        ("mutual", "for directed networks"),
        ("gwidegree(1, TRUE)", "Use gwdegree"),
        ("nodefactor('Grade', levels=c(8, 9))", r"I\(c\(8, 9\)\)"),
        ("nodefactor('Grade', levels=-12)", "positions"),
        ("edges + + ", "ends too early at column 10"),
        ("edges + kstar(2))", "column 17"),
        ("edges - triangle", r"Join them with '\+'"),
        ("degree(1:1e12)", "limit"),
        ("degree(" + "(" * 500 + "1" + ")" * 501, "nested"),
        ("edges + " * 20_000 + "edges", "limit"),
        ("nodecov(~__import__('os'))", "not available"),
    ],
    ids=lambda text: text[:30],
)
def test_slips_are_refused_with_the_way_out(formula, message):
    with pytest.raises(ergmx.FormulaError, match=message):
        stats(formula)


def test_a_level_that_does_not_occur_is_counted_but_never_estimated():
    formula = "edges + nodefactor('Race', levels='Wite')"
    assert stats(formula)["nodefactor.Race.Wite"] == 0
    with pytest.raises(ergmx.FormulaError, match="Did you mean 'White'"):
        ergmx.ergm(network("faux.mesa.high"), formula)


def test_python_values_as_attributes():
    graph = network("flomarriage")
    wealth = pd.Series(graph.vs["wealth"], graph.vs["name"])
    assert stats("nodecov(w)", "flomarriage", w=wealth[::-1]) == {"nodecov.w": 2168}
    assert stats("nodecov(w)", "flomarriage", w=graph.vs["wealth"]) == {"nodecov.w": 2168}
    rank = pd.cut(wealth, [0, 20, 50, 200], labels=["poor", "middle", "rich"])
    assert list(stats("nodefactor(r)", "flomarriage", r=rank)) == [
        "nodefactor.r.middle",
        "nodefactor.r.rich",
    ]


def test_levels_sort_and_print_as_in_r():
    ordered = ["a b", "a_b", "a-b", "a.b", "a1", "Aa", "ab", "aB", "Ab", "é", "f"]
    assert in_order(sorted(ordered)) == ordered
    numbers = [1.0, 1 / 3, 1e-5, 1e5, 123456.0, 0.0001, 0.00012, -0.0]
    assert list(map(label_of, numbers)) == [
        "1",
        "0.333333333333333",
        "1e-05",
        "1e+05",
        "123456",
        "1e-04",
        "0.00012",
        "0",
    ]


VALUES = "edges ~triangle 0 1 -1 2.5 1e9 'sex' 'dist' TRUE NULL NA Inf LARGEST age sex . c() 1:3 ''"
FUNCTIONS = "c I list matrix rep seq cbind ifelse log mean max round diag poly COLLAPSE_SMALLEST"
expressions = st.recursive(
    st.sampled_from(VALUES.split()),
    lambda inner: (
        st.builds(
            "{}({})".format,
            st.sampled_from(FUNCTIONS.split()),
            st.lists(inner, max_size=3).map(",".join),
        )
        | st.builds(
            "({}{}{})".format,
            inner,
            st.sampled_from(["+", "-", ":", "~", "==", "&", "%in%", "^"]),
            inner,
        )
        | st.builds("{}{}".format, st.sampled_from("~-!"), inner)
    ),
    max_leaves=4,
)
labels = st.sampled_from(["", "", "", "levels=", "levels2=", "fixed=", "by=", "base="])
arguments = st.lists(st.builds(str.__add__, labels, expressions), max_size=3).map(",".join)


@settings(max_examples=2500)
@given(
    st.builds("{}({})".format, st.sampled_from(sorted(ergmx.terms().index)), arguments)
    | st.text(max_size=12),
    st.sampled_from(["undirected", "directed", "bipartite"]),
)
def test_any_string_gives_statistics_or_an_error_that_points_at_the_column(formula, kind):
    try:
        assert not ergmx.summary_stats(network(f"syn_{kind}"), formula).isna().any()
    except (ergmx.FormulaError, ergmx.DataError) as error:
        message = str(error)
    else:
        return
    assert "column" in message
