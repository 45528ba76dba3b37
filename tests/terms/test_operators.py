"""Operators in simulation and fitting, and formulas built in Python."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ergmx
from ergmx import formula as f
from ergmx_core.model import build_model
from support.definitions import cycles, gw, make_network, over, score
from support.enumeration import (
    assert_matches,
    assert_same_law,
    drawn_numbers,
    exact_fit,
    law,
    space,
)
from support.reference import cases, network

DOCS = Path(__file__).parents[2] / "docs"


def shared(y):
    """The first mode's projection."""
    return np.triu((y @ y)[::2, ::2], 1)


def ends_correlation(y):
    ends = y.sum(0)[np.array(np.nonzero(y))]
    return np.corrcoef(ends)[0, 1] if ends.size and ends.std() else 0


@pytest.mark.parametrize("constraints", [None, "edges"])
@pytest.mark.parametrize(
    ("n", "kind", "formula", "count"),
    [
        (4, "directed", "Symmetrize(~triangle)", lambda y: cycles(y | y.T, 3) / 2),
        (4, "directed", "Symmetrize(~isolates, 'strong')", lambda y: ((y * y.T).sum(0) == 0).sum()),
        (4, "directed", "S(~b1star(2), 1:2 ~ 3:4)", lambda y: y[:2, 2:].all(1).sum()),
        (
            5,
            "undirected",
            "S(~gwesp(0.5, TRUE), ~-1)",
            lambda y: gw(over(y[1:, 1:], "esp"), 0.5) / 2,
        ),
        (
            5,
            "undirected",
            "Prod(c(0.5 ~ edges, ~isolates), 'p')",
            lambda y: np.sqrt(y.sum() / 2) * (y.sum(0) == 0).sum(),
        ),
        (
            5,
            "undirected",
            "Exp(~Sum(c(0.2 ~ triangle, -0.1 ~ edges), 's'))",
            lambda y: np.exp(cycles(y, 3) / 10 - y.sum() / 20),
        ),
        (
            5,
            "undirected",
            "nodecov('score'):absdiff('score')",
            lambda y: (
                np.triu(y)
                * np.add.outer(score(5), score(5))
                * np.abs(np.subtract.outer(score(5), score(5)))
            ).sum(),
        ),
        (5, "undirected", "degcor", ends_correlation),
        (6, "bipartite", "Proj1(~sum(pow=0.5))", lambda y: np.sqrt(shared(y)).sum()),
        (
            6,
            "bipartite",
            "Proj1(~B(~triangle, 'nonzero'))",
            lambda y: np.count_nonzero(shared(y)) == 3,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_simulation_equals_enumeration(n, kind, formula, count, constraints):
    networks = space(n, kind)
    model = build_model(
        make_network(n, kind, networks.dyads[:4]), f"edges + {formula}", constraints=constraints
    )
    numbers, _ = drawn_numbers(networks, pickle.loads(pickle.dumps(model)), [-0.3, 0.7], 8000, 120)
    edges = networks.bits.sum(1)
    weight = -0.3 * edges + 0.7 * np.array([count(y) for y in networks.y])
    assert_same_law(numbers, law(weight, edges == 4 if constraints else True))


@pytest.mark.parametrize(
    ("formula", "eta", "start"),
    [
        ("Offset(~edges + twopath, -0.4, which=2)", lambda t: [t[0], -0.4], [0]),
        ("Parametrise(~edges + twopath, 'both', 'rep')", lambda t: [t[0], t[0]], [0]),
        ("Curve(~edges + twopath, list(a=0.2), bent)", lambda t: [t[0], -np.exp(-t[0]) / 4], [0]),
        ("Label(~edges + Sum(2 ~ twopath, 'x'), 'y')", lambda t: [t[0], 2 * t[1]], [0, 0]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fits_equal_enumeration(formula, eta, start):
    networks, ties = space(6, "undirected"), [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (0, 3)]
    stats = networks.statistics(["edges", "twopath"])
    exact = exact_fit(lambda theta: stats @ eta(theta), start, networks.agreeing(ties, []))
    fit = ergmx.ergm(
        make_network(6, "undirected", ties),
        formula,
        data={"bent": lambda theta, n: eta(theta)},
        control={"mcse": 0.02, "loglik_mcse": 0.02},
        seed=1,
    )
    assert_matches(fit, exact)


def test_independent_terms_under_new_parameters_are_still_fitted_exactly():
    def fit(formula, **options):
        return ergmx.ergm(network("faux.mesa.high"), formula, **options)

    pooled = fit("edges + Curve(~nodematch('Grade', diff=TRUE), 'same', 'rep')")
    assert pooled.coef.tolist() == pytest.approx(fit("edges + nodematch('Grade')").coef.tolist())
    held = fit("Offset(~edges + nodematch('Grade'), -6, 1)")
    assert held.loglik == pytest.approx(
        fit("offset(edges) + nodematch('Grade')", offset_coef=-6).loglik
    )


def test_operators_take_a_third_partys_term():
    registry = ergmx.Registry("ergmx_terms")

    @ergmx.term(registry=registry, jit=False)
    def mine(net, i, j, out):
        out[0] = net.shared_partners(i, j)

    layout = "Symmetrize(~S(~Log(~{0}), ~age > 21) + NodematchFilter(~Sum(2 ~ {0}, 'x'), 'sex'))"
    theirs, builtin = (
        ergmx.summary_stats(network("syn_directed"), layout.format(name), registry=registry)
        for name in ("mine", "triangle")
    )
    assert theirs.tolist() == builtin.tolist()


def test_python_callables_stand_in_for_r_functions():
    data = {
        "shifted": lambda graph: np.subtract(graph.vs["age"], 20),
        "backwards": lambda x: x[::-1],
        "loud": lambda x: [name.upper() for name in x],
    }
    found = ergmx.summary_stats(
        network("syn_undirected"),
        "nodecov(shifted) + nodefactor('dept', levels=backwards) + Sum(~kstar(1:2), loud)",
        data=data,
    )
    by_formula = {case["formula"]: case for case in cases("term_stats") if case.get("general_r")}
    in_r = [
        by_formula[text]
        for text in (
            'nodecov(function(nw) nw %v% "age" - 20)',
            'nodefactor("dept", levels=function(l) rev(l))',
            "Sum(~kstar(1:2), function(x) toupper(x))",
        )
    ]
    assert found.tolist() == [value for case in in_r for value in case["values"]]
    assert list(found.index[1:]) == [name for case in in_r[1:] for name in case["names"]]


def test_formulas_built_in_python():
    graph = network("syn_undirected")
    built = (
        f.edges
        + f.nodematch("dept", diff=True, levels=["Bio", "art"])
        + f.degrange(from_=[0, 2], to=np.inf)
        + f.degree1_5
        + f.F(f.triangle + f.isolates, f.nodematch("sex"))
        + f.nodecov(f.R("~log(income)"))
        + f.nodecov("age") * f.absdiff("score")
        + "kstar(2)"
    )
    text = """edges + nodematch("dept", TRUE, levels=c("Bio", "art")) + degrange(c(0, 2))
        + degree1.5
        + F(~triangle + isolates, ~nodematch("sex")) + nodecov(~log(income))
        + nodecov("age") * absdiff("score") + kstar(2)"""
    assert ergmx.summary_stats(graph, built).equals(ergmx.summary_stats(graph, text))
    fit = ergmx.ergm(
        graph, f.edges + f.edgecov(np.array(graph["dist"])), constraints=f.blocks("sex", levels2=1)
    )
    assert (
        fit.loglik
        == ergmx.ergm(
            graph, "edges + edgecov('dist')", constraints="blocks('sex', levels2=1)"
        ).loglik
    )
    with pytest.raises(ergmx.FormulaError, match="Did you mean 'fixed'"):
        ergmx.summary_stats(graph, f.gwesp(0.5, fixd=True))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("For(a=1:100, ~For(b=1:100, ~For(c=1:100, ~nodefactor('sex', levels=FALSE))))", "limit"),
        ("I(again)", "nested too deeply"),
        ("Label(~edges, ~sub('(a+)+$', '', .))", "too intricate"),
    ],
)
def test_a_formula_cannot_run_for_ever(formula, message):
    with pytest.raises(ergmx.FormulaError, match=message):
        ergmx.summary_stats(network("syn_undirected"), formula, data={"again": "I(again)"})


def documented_differences():
    rows = re.findall(
        r"^\|[^|]+\|[^|]+\| `([^`]+)` \| `([^`]+)` \|$",
        (DOCS / "from-r.md").read_text(),
        re.M,
    )
    assert len(rows) > 7
    return rows


@pytest.mark.parametrize(("formula", "equivalent"), documented_differences())
def test_the_documented_formulas_give_rs_numbers(formula, equivalent):
    matching = [
        case
        for case in cases("term_stats")
        if case["formula"] == formula and "documented_values" in case
    ]
    assert matching
    for case in matching:
        assert ergmx.summary_stats(network(case["network"]), equivalent).tolist() == pytest.approx(
            case["values"]
        )


def test_the_term_reference_is_up_to_date():
    generated = subprocess.check_output([sys.executable, DOCS / "generate_terms.py"], text=True)
    assert (DOCS / "terms.md").read_text() == generated
