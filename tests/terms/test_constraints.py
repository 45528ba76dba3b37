"""Each constraint, and each pair, against enumeration of the networks that it allows."""

from dataclasses import replace
from itertools import combinations, product

import igraph
import numpy as np
import pandas as pd
import pytest

import ergmx
from ergmx_core import folding
from ergmx_core.additions import Additions
from ergmx_core.model import build_model
from support.definitions import adjacency, cost, group, make_network, mode
from support.enumeration import assert_same_law, drawn_numbers, law, space
from support.reference import network

SETTINGS = {
    "undirected": (
        6,
        [(0, 1), (0, 2), (0, 4), (1, 2), (1, 3), (3, 5)],
        {"edges": -0.7, "nodematch('group')": 0.5, "gwesp(0.5, fixed=TRUE)": 0.3},
    ),
    "directed": (
        4,
        [(0, 1), (1, 2), (2, 0), (0, 3), (3, 1)],
        {"edges": -0.4, "edgecov('cost')": 0.3, "mutual": 0.6, "transitiveties": 0.3},
    ),
    "bipartite": (
        6,
        [(0, 1), (0, 3), (1, 2), (4, 5)],
        {"edges": -0.3, "edgecov('cost')": 0.2, "gwb1dsp(0.4, fixed=TRUE)": 0.4},
    ),
}


def same(measure):
    """Allows the networks, a stack of matrices, that agree with the observed one in a measure."""
    return lambda y, seen: (measure(y) == measure(seen[None])).reshape(len(y), -1).all(axis=1)


def fixing(mask):
    return same(lambda y: y * mask(y.shape[1]))


def pairs(*dyads):
    return lambda n: adjacency(n, "directed", dyads)


def both_ways(*dyads):
    return lambda n: adjacency(n, "undirected", dyads)


def matching(n):
    return group(n)[:, None] == group(n)


def between(degrees, low, high):
    return ((low <= degrees) & (degrees <= high)).reshape(len(degrees), -1).all(axis=1)


CLASSES = "attribs=cbind(rep(c(TRUE, FALSE), {0}), rep(c(FALSE, TRUE), {0}))"
OUT, IN = same(lambda y: y.sum(2)), same(lambda y: y.sum(1))
OUT_DISTRIBUTION, IN_DISTRIBUTION = (
    same(lambda y, axis=axis: np.sort(y.sum(axis))) for axis in (2, 1)
)


def to_classes(y):
    return y @ np.eye(2)[np.arange(y.shape[1]) % 2]


FIXED = {
    "undirected": {
        "blocks('group', levels2=2)": fixing(lambda n: np.add.outer(group(n), group(n)) == 1),
        "Dyads(fix=~nodematch('group'))": fixing(matching),
        "fixedas(present=[[1, 2]], absent=[(5, 6), (2, 6)])": fixing(
            both_ways((0, 1), (4, 5), (1, 5))
        ),
    },
    "directed": {
        "fixedas(matrix(c(1, 2, 3, 4), ncol=2, byrow=TRUE))": fixing(pairs((0, 1), (2, 3))),
        "Dyads(vary=~edgecov('cost'))": fixing(lambda n: cost(n, True) == 0),
        "egocentric(~score < 0, 'in')": fixing(lambda n: np.arange(n) == 3),
    },
    "bipartite": {"fixedas(list(c(1, 6), c(3, 2)))": fixing(both_ways((0, 5), (1, 2)))},
}
DEPENDENT = {
    "undirected": {
        "edges": same(lambda y: y.sum((1, 2))),
        "degrees": OUT,
        "degreedist": OUT_DISTRIBUTION,
        "bd(maxout=3)": lambda y, _: between(y.sum(2), 0, 3),
        "bd(minout=c(3, 3, 2, 1, NA, 1), maxout=c(3, 3, 2, 2, 1, 2))": lambda y, _: between(
            y.sum(2), [3, 3, 2, 1, 0, 1], [3, 3, 2, 2, 1, 2]
        ),
    },
    "directed": {
        "edges": same(lambda y: y.sum((1, 2))),
        "degrees": lambda y, seen: OUT(y, seen) & IN(y, seen),
        "odegrees": OUT,
        "idegrees": IN,
        "degreedist": lambda y, seen: OUT_DISTRIBUTION(y, seen) & IN_DISTRIBUTION(y, seen),
        "odegreedist": OUT_DISTRIBUTION,
        "idegreedist": IN_DISTRIBUTION,
        "bd(maxout=2, minin=1)": lambda y, _: between(y.sum(2), 0, 2) & between(y.sum(1), 1, 9),
        f"bd({CLASSES.format(2)}, maxout=matrix(c(1, 2), 4, 2, byrow=TRUE))": lambda y, _: between(
            to_classes(y), 0, [1, 2]
        ),
    },
    "bipartite": {
        "edges": same(lambda y: y.sum((1, 2))),
        "degrees": OUT,
        "b1degrees": same(lambda y: y.sum(2) * mode(y[0], 1)),
        "b2degrees": same(lambda y: y.sum(2) * mode(y[0], 2)),
        "bd(minout=1, maxout=2)": lambda y, _: between(y.sum(2), 1, 2),
    },
}


def is_supported(first, second):
    """Whether a proposal is known that reaches every network that both allow."""
    names = {text.partition("(")[0] for text in (first, second)}
    if any("dist" in name for name in names):
        both_kept = "degrees" in names
        return both_kept or all("dist" in name or name == "edges" for name in names)
    return names != {"bd"} and not ("bd" in names and any("degrees" in name for name in names))


def combinations_of(supported):
    for kind in SETTINGS:
        fixed, dependent = list(FIXED[kind]), list(DEPENDENT[kind])
        if supported:
            yield from ((kind, (text,)) for text in fixed + dependent)
        for pair in [
            *combinations(fixed, 2),
            *product(fixed, dependent),
            *combinations(dependent, 2),
        ]:
            if is_supported(*pair) == supported:
                yield kind, pair


def check_law(kind, constraints, allowed, ties=None, n_draws=6000, shares=None, interval=250):
    n, observed, coef = SETTINGS[kind]
    networks, ties = space(n, kind), ties or observed
    model = build_model(make_network(n, kind, ties), " + ".join(coef), constraints=constraints)
    if shares:
        model = replace(model, proposal=replace(model.proposal, shares=shares))
    numbers, _ = drawn_numbers(networks, model, list(coef.values()), n_draws, interval)
    allowed = allowed(networks.y, adjacency(n, kind, ties))
    assert_same_law(numbers, law(networks.statistics(list(coef)) @ list(coef.values()), allowed))
    return allowed.sum(), len(set(numbers))


@pytest.fixture(autouse=True)
def _always_aim_at_two_paths(monkeypatch):
    """Networks this small would otherwise never see a closure."""
    monkeypatch.setattr(
        Additions, "shares", lambda a, _: (1 - a.closure - a.reciprocity, a.closure, a.reciprocity)
    )


@pytest.mark.parametrize(("kind", "texts"), list(combinations_of(supported=True)), ids=str)
def test_stationary_law(kind, texts):
    rules = [(FIXED[kind] | DEPENDENT[kind])[text] for text in texts]
    n_allowed, n_reached = check_law(
        kind, " + ".join(texts), lambda *both: np.all([rule(*both) for rule in rules], axis=0)
    )
    assert n_reached == n_allowed or n_allowed > 100


@pytest.mark.parametrize(("kind", "texts"), list(combinations_of(supported=False)), ids=str)
def test_other_combinations_are_refused_by_name(kind, texts):
    n, ties, _ = SETTINGS[kind]
    with pytest.raises(
        ergmx.FormulaError, match=f"No proposal.*{texts[0][:2]}.* \\+ {texts[1][:2]}"
    ):
        ergmx.simulate(make_network(n, kind, ties), "edges", [0], constraints=" + ".join(texts))


@pytest.mark.parametrize(
    ("kind", "texts", "shares"),
    [
        ("directed", ["bd(maxout=2, minin=1)"], {"open trails": 1}),
        ("directed", ["bd(maxout=2, minin=1)", "edges"], {"open trails": 1}),
        ("undirected", ["bd(maxout=3)", "edges"], {"open trails": 1}),
        ("bipartite", ["bd(minout=1, maxout=2)"], {"open trails": 1}),
        ("undirected", ["degrees"], {"closed trail": 1}),
        ("directed", ["degreedist"], {"transfer": 10, "exchange": 1, "closed trail": 1}),
        ("undirected", ["degreedist"], {"transfer": 5, "closed trail": 1}),
    ],
    ids=str,
)
def test_the_rare_moves_are_exact_by_themselves(kind, texts, shares):
    def allowed(*both):
        return np.all([DEPENDENT[kind][text](*both) for text in texts], axis=0)

    check_law(kind, " + ".join(texts), allowed, n_draws=12_000, shares=shares, interval=1500)


def test_a_cyclic_triple_is_reversed():
    assert check_law(
        "directed", "degrees", DEPENDENT["directed"]["degrees"], [(0, 1), (1, 2), (2, 0)]
    ) == (2, 2)


@pytest.mark.parametrize("kept", ["degrees", "bd(minout=1, maxout=1)"])
def test_fixed_dyads_that_leave_no_swap_do_not_trap_the_chain(kept):
    """Only a ring of six is free, and its two perfect matchings differ in every tie."""
    ring = [(at, (at + 1) % 6) for at in range(6)]
    only_ring = fixing(lambda n: 1 - both_ways(*ring)(n))
    constraints = f"{kept} + fixallbut({[(a + 1, b + 1) for a, b in ring]})"
    counts = check_law(
        "undirected", constraints, lambda *y: only_ring(*y) & OUT(*y), ring[::2], 400
    )
    assert counts == (2, 2)


@pytest.mark.parametrize(
    "ties", [[(0, 1), (0, 2), (0, 3), (1, 0), (2, 0)], [(0, 1), (1, 2), (0, 2), (3, 2)]]
)
@pytest.mark.parametrize("name", ["degreedist", "idegreedist"])
def test_degrees_are_exchanged_across_gaps_in_their_distribution(name, ties):
    n_allowed, n_reached = check_law("directed", name, DEPENDENT["directed"][name], ties, 20_000)
    assert n_reached == n_allowed


def test_degrees_within_blocks():
    ties, block = [(0, 2), (3, 5), (1, 4)], np.array([0, 1, 0, 0, 1, 0])
    rule = fixing(lambda n: block[:, None] != block)
    constraints = "degrees + blockdiag(c(0, 1, 0, 0, 1, 0))"
    assert check_law("undirected", constraints, lambda *y: rule(*y) & OUT(*y), ties) == (3, 3)


@pytest.mark.parametrize("max_cells", [1, folding.MAX_CELLS])
@pytest.mark.parametrize(
    ("constraint", "free"),
    [
        (
            "Dyads(~nodematch('group'), ~edgecov('cost'))",
            lambda n: ~matching(n) | (cost(n, True) != 0),
        ),
        ("Dyads(fix=~edgecov('cost'))", lambda n: cost(n, True) == 0),
        ("blocks('group')", lambda n: np.ones((n, n))),
        ("egocentric(~group == 0, 'out')", lambda n: np.tile(group(n) != 0, (n, 1)).T),
        ("egocentric(~group == 0)", lambda n: np.outer(group(n) != 0, group(n) != 0)),
        ("blockdiag('group', 'split')", both_ways((2, 3), (4, 5))),
        ("observed", pairs((1, 3))),
    ],
)
def test_which_dyads_are_free(monkeypatch, max_cells, constraint, free):
    monkeypatch.setattr(folding, "MAX_CELLS", max_cells)
    empty = make_network(7, "directed", [], missing=[(1, 3)])
    (graph,) = ergmx.simulate(empty, "edges", [np.inf], constraints=constraint)
    assert np.array_equal(graph.get_adjacency().data, free(7) * (1 - np.eye(7)))


def test_dyads_in_every_form():
    graph = network("flomarriage").copy()
    mask = np.zeros((16, 16), bool)
    mask[[0, 1], [8, 5]] = True
    graph["chosen"] = mask
    data = {
        "mask": mask | mask.T,
        "listed": [(9, 1), (2, 6)],
        "table": pd.DataFrame({"from": ["Acciaiuoli", "Albizzi"], "to": ["Medici", "Ginori"]}),
        "other": igraph.Graph(16, [(0, 8), (1, 5)]),
    }
    for form in [
        "matrix(c(1, 9, 2, 6), ncol=2, byrow=TRUE)",
        "'chosen'",
        "free.dyads=mask",
        "free_dyads=mask",
        *data,
    ]:
        (emptied,) = ergmx.simulate(
            graph, "edges", [-np.inf], constraints=f"~fixallbut({form})", data=data
        )
        assert set(graph.get_edgelist()) - set(emptied.get_edgelist()) == {(0, 8), (1, 5)}


@pytest.mark.parametrize(
    ("name", "constraints", "message"),
    [
        ("samplk3", "bd(maxout=2)", "18 vertices have more ties than maxout allows: John Bosco, "),
        ("samplk3", "bd(minin=1)", "fewer ties than minin"),
        ("faux.mesa.high", "blockdiag('Grade')", "40 ties cross the blocks of 'Grade': #"),
        ("flomarriage", "fixedas(present=c(1, 2))", "Acciaiuoli -- Albizzi"),
        ("flomarriage", "fixedas(absent=c(1, 9))", "Acciaiuoli -- Medici"),
        ("flomarriage", "fixedas(c(0, 9))", "numbers from 1 to 16"),
        ("flomarriage", "bd(maxin=9)", "minout and maxout"),
        ("flomarriage", "bd(maxout=1:3)", "16 rows"),
        ("flomarriage", "odegrees", "Use degrees"),
        ("flomarriage", "Dyads(~triangle)", "not dyad-independent"),
        ("flomarriage", "degree", "Did you mean 'degrees'"),
        ("flomarriage", "observed", "nothing to fit"),
    ],
)
def test_constraints_that_cannot_hold_are_refused(name, constraints, message):
    with pytest.raises(ergmx.ErgmError, match=message):
        ergmx.ergm(network(name), "edges", constraints=constraints)
