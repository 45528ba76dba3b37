"""Fits under constraints, with missing ties, offsets, targets and free decays."""

import igraph
import numpy as np
import pytest

import ergmx
from support.definitions import adjacency, gw, make_network
from support.enumeration import assert_matches, exact_fit, space
from support.reference import network

PRECISE = {"mcse": 0.015, "loglik_mcse": 0.015}
SIX = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (0, 3)]
CLUSTERED = ["edges", "nodematch('group')", "gwesp(0.5, fixed=TRUE)"]


def fit_six(terms, ties=SIX, missing=(), **options):
    graph = make_network(6, "undirected", ties, missing)
    return ergmx.ergm(graph, " + ".join(terms), control=PRECISE, seed=1, **options)


def exact_six(terms, ties=SIX, missing=(), allowed=True):
    networks = space(6, "undirected")
    stats = networks.statistics(terms)
    return exact_fit(stats.dot, np.zeros(stats.shape[1]), networks.agreeing(ties, missing), allowed)


def degrees():
    return space(6, "undirected").y.sum(axis=2)


def test_missing_ties_equal_enumeration():
    missing = [(1, 3), (4, 5), (0, 5)]
    assert_matches(fit_six(CLUSTERED, missing=missing), exact_six(CLUSTERED, missing=missing))


def test_missing_ties_in_a_directed_network_equal_enumeration():
    networks, terms = space(4, "directed"), ["edges", "mutual"]
    ties, missing = [(0, 1), (1, 0), (1, 2), (0, 3)], [(3, 0), (3, 1), (3, 2)]
    exact = exact_fit(networks.statistics(terms).dot, [0, 0], networks.agreeing(ties, missing))
    fit = ergmx.ergm(
        make_network(4, "directed", ties, missing), "edges + mutual", control=PRECISE, seed=1
    )
    assert_matches(fit, exact)
    assert fit.nobs == 9


@pytest.mark.parametrize(
    ("constraints", "missing", "terms", "allowed"),
    [
        ("edges", [], CLUSTERED[1:], lambda d: d.sum(1) == 12),
        ("bd(maxout=3)", [], CLUSTERED[::2], lambda d: d.max(1) <= 3),
        ("bd(maxout=3)", [(4, 5), (1, 5), (2, 5)], CLUSTERED[::2], lambda d: d.max(1) <= 3),
        # The isolate meets its lower bound only through a missing dyad.
        ("bd(minout=1)", [(4, 5), (1, 5)], CLUSTERED[::2], lambda d: d.min(1) >= 1),
    ],
)
def test_dependent_constraints_equal_enumeration(constraints, missing, terms, allowed):
    allowed = allowed(degrees())
    fit = fit_six(terms, missing=missing, constraints=constraints)
    null = np.log((allowed & space(6, "undirected").agreeing(SIX, missing)).sum() / allowed.sum())
    assert_matches(fit, exact_six(terms, missing=missing, allowed=allowed), loglik_shift=-null)
    assert "relative to the null model" in fit.summary()


def test_fixed_and_missing_dyads_together_equal_enumeration():
    fixed, missing = [(0, 1), (1, 4)], [(1, 3), (4, 5)]
    networks = space(6, "undirected")
    allowed = networks.agreeing([(0, 1)], [d for d in networks.dyads if d not in fixed])
    fit = fit_six(CLUSTERED, missing=missing, constraints="fixedas([[1, 2], [2, 5]])")
    assert_matches(fit, exact_six(CLUSTERED, missing=missing, allowed=allowed))
    assert fit.null_deviance == pytest.approx(2 * np.log(2) * 11)


@pytest.mark.parametrize("constraints", ["edges", "degrees", "degreedist"])
def test_a_kept_count_leaves_missing_dyads_empty_and_says_so(constraints):
    ties = [(0, 1), (0, 3), (0, 4), (1, 2), (1, 4), (3, 5)]
    seen = adjacency(6, "undirected", ties).sum(0)
    allowed = {
        "edges": degrees().sum(1) == 12,
        "degrees": (degrees() == seen).all(1),
        "degreedist": (np.sort(degrees()) == np.sort(seen)).all(1),
    }[constraints]
    with pytest.warns(ergmx.ErgmWarning, match="missing dyads count as having no tie"):
        fit = fit_six(["absdiff('score', 2)"], ties, [(2, 5)], constraints=constraints)
    exact = exact_six(["absdiff('score', 2)"], ties, [(2, 5)], allowed)
    assert_matches(fit, exact, loglik_shift=np.log(allowed.sum()))


def test_an_empty_cell_under_a_dependent_constraint():
    networks, ties = space(6, "undirected"), [(0, 1), (1, 2), (0, 2), (2, 4), (3, 4), (2, 3)]
    ties = [tie for tie in ties if tie[0] * 2 % 5 % 3 != tie[1] * 2 % 5 % 3]
    stats, allowed = networks.statistics(CLUSTERED), networks.bits.sum(1) == len(ties)
    fit = fit_six(CLUSTERED[1:], ties, constraints="edges")
    exact = exact_fit(
        stats[:, 2:].dot, [0], networks.agreeing(ties, []), allowed & (stats[:, 1] == 0)
    )
    assert fit.coef.iloc[0] == -np.inf
    assert_matches(fit, exact, slice(1, None), loglik_shift=np.log(allowed.sum()))


def test_the_blocks_example_is_exact():
    fit = ergmx.ergm(
        network("faux.mesa.high"),
        "edges + nodematch('Race')",
        constraints="blocks('Grade', levels2=-1)",
    )
    found = [*fit.coef, *fit.stderr, fit.loglik, fit.aic, fit.bic]
    assert np.round(found, 4).tolist() == [
        -3.2442,
        0.1233,
        0.1632,
        0.2359,
        -315.4093,
        634.8186,
        645.9083,
    ]
    assert (fit.method, fit.nobs) == ("MLE", 1891)


def test_the_bounded_degree_example():
    fit = ergmx.ergm(network("samplk3"), "edges + mutual", constraints="bd(maxout=4)", seed=1)
    assert fit.coef.tolist() == pytest.approx([-1.6356, 2.2863], abs=0.075)
    assert [fit.aic, fit.bic] == pytest.approx([-31.2635, -23.8164], abs=1.2)
    assert fit.bic - fit.aic == pytest.approx(31.2635 - 23.8164, abs=1e-3)
    assert max(graph.maxdegree(mode="out") for graph in fit.simulate(50, seed=1)) == 4


def test_terms_that_a_constraint_holds_constant_are_fixed_at_0():
    graph = network("faux.mesa.high")
    formula = "edges + nodematch('Grade') + kstar(2) + gwdegree(0.5, TRUE)"
    formula += " + nodefactor('Sex') + degree(12)"
    with pytest.warns(
        ergmx.ErgmWarning, match="edges, kstar2, gwdeg.fixed.0.5, nodefactor.Sex.M, degree12"
    ):
        fit = ergmx.ergm(graph, formula, constraints="~degrees", seed=1, eval_loglik=False)
    assert (fit.coef != 0).tolist() == fit.stderr.notna().tolist() == [False, True, *[False] * 4]
    assert fit.df == 1
    assert all(drawn.degree() == graph.degree() for drawn in fit.simulate(3, seed=1))


def test_interleaved_blocks():
    graph = igraph.Graph(6, [(0, 2), (1, 3), (2, 4)], vertex_attrs={"g": list("ababab")})
    fit = ergmx.ergm(graph, "edges", constraints="blockdiag('g')")
    assert [fit.coef["edges"], fit.stderr["edges"]] == pytest.approx([0, 0.8165], abs=1e-4)
    with pytest.warns(ergmx.ErgmWarning, match="edges cannot be estimated"):
        fit = ergmx.ergm(graph, "edges", constraints="blockdiag('g') + edges")
    assert (fit.df, fit.loglik) == (0, 0)


def test_two_mode_data():
    graph = igraph.Graph(5, [(0, 3), (1, 3), (1, 4), (2, 4)])
    graph.vs["type"], graph.vs["age"] = [False] * 3 + [True] * 2, [20, 30, 45, None, None]
    fit = ergmx.ergm(graph, "edges")
    assert (round(fit.coef["edges"], 4), fit.nobs) == (0.6931, 6)
    assert "two-mode" in fit.summary()
    assert np.isfinite(ergmx.ergm(graph, "edges + b1cov('age')").stderr).all()


@pytest.mark.parametrize("options", [{"estimate": "MPLE"}, {"init": "MPLE"}])
def test_there_is_no_mple_under_a_dependent_constraint(options):
    with pytest.raises(ergmx.ArgumentError, match="MPLE would ignore"):
        ergmx.ergm(network("samplk3"), "edges + mutual", constraints="bd(maxout=4)", **options)


@pytest.mark.parametrize("constraints", [None, "bd(maxout=4)", "odegrees"])
def test_contrastive_divergence_recovers_the_coefficients(constraints):
    start = igraph.Graph(
        [(at, (at + k) % 2000) for at in range(2000) for k in (1, 2, 3)], directed=True
    )
    start.vs["sex"] = [0, 1] * 1000
    formula, coef = "mutual + nodematch('sex')", [5.5, 0.7]
    if constraints != "odegrees":
        formula, coef = f"{formula} + edges", [*coef, -7]
    (graph,) = ergmx.simulate(
        start, formula, coef, constraints=constraints, burnin=2_000_000, interval=1, seed=1
    )
    fit = ergmx.ergm(graph, formula, constraints=constraints, estimate="CD", seed=1)
    assert fit.coef.tolist() == pytest.approx(coef, abs=0.2)
    assert fit.stderr.isna().all()


def test_finite_and_infinite_offsets_equal_enumeration():
    networks, ties = space(6, "undirected"), [(0, 1), (1, 2), (2, 3), (0, 3), (3, 4)]
    stats = networks.statistics(["edges", "twopath", "gwesp(0.5, fixed=TRUE)"])
    exact = exact_fit(
        lambda t: stats[:, :2] @ [*t, -0.3], [0], networks.agreeing(ties, []), stats[:, 2] == 0
    )
    offsets = {"triangle": -np.inf, "offset(twopath)": -0.3}
    fit = fit_six(["edges", "offset(twopath)", "offset(triangle)"], ties, offset_coef=offsets)
    assert_matches(fit, exact, slice(1))
    assert (fit.df, fit.coef.tolist()[1:]) == (1, [-0.3, -np.inf])


@pytest.mark.parametrize(
    ("term", "offset_coef", "message"),
    [
        ("offset(nodematch('Sex'))", [-np.inf], "forbids 132 of the observed ties: #"),
        ("offset(nodematch('Sex'))", [np.inf], "demands ties that are absent: #"),
        (
            "offset(triangle)",
            [-np.inf],
            "triangle is 0, but here it is 62. The ties involved include #",
        ),
        ("offset(triangle)", None, r"offset\(triangle\) in offset_coef"),
        ("triangle", [1], r"no term is wrapped in offset\(\)"),
    ],
)
def test_offsets_that_cannot_hold_are_refused(term, offset_coef, message):
    with pytest.raises(ergmx.ErgmError, match=message):
        ergmx.ergm(network("faux.mesa.high"), f"edges + {term}", offset_coef=offset_coef)


def test_an_infinite_offset_without_a_known_bound_is_checked_too():
    with pytest.raises(ergmx.DataError, match="demands ties that are absent: John Bosco ->"):
        ergmx.ergm(network("samplk3"), "edges + offset(mutual)", offset_coef=[np.inf])


def test_targets_by_name():
    fit = ergmx.ergm(
        network("faux.mesa.high"),
        "edges + nodematch('Race')",
        target_stats={"nodematch.Race": 50, "edges": 203},
    )
    assert fit.coef.round(4).tolist() == [-4.3965, -0.7140]


@pytest.mark.parametrize("targets", [[100, 150], [-1, 0], [30_000, 5], [100, np.inf]])
@pytest.mark.parametrize("extra", ["", " + triangle"])
def test_impossible_targets_are_refused(targets, extra):
    with pytest.raises(ergmx.ArgumentError, match="impossible"):
        ergmx.ergm(
            network("faux.mesa.high"),
            "edges + nodematch('Sex')" + extra,
            target_stats=targets + [5] * bool(extra),
        )


def test_targets_give_the_fit_of_a_network_that_has_them():
    targets = ergmx.summary_stats(make_network(6, "undirected", SIX), " + ".join(CLUSTERED))
    assert_matches(fit_six(CLUSTERED, [], target_stats=targets), exact_six(CLUSTERED))


def test_a_model_fitted_to_targets_simulates_them():
    empty = igraph.Graph(500, vertex_attrs={"sex": ["F", "M"] * 250})
    targets = [187.5, 60, 0]
    fit = ergmx.ergm(empty, "edges + concurrent + nodematch('sex')", target_stats=targets, seed=1)
    assert fit.simulate(500, output="stats", seed=1).mean().tolist() == pytest.approx(
        targets, rel=0.04
    )


def test_annealing_reaches_its_targets_within_the_constraints():
    formula, targets = "edges + nodematch('Grade') + triangle + isolates", [300, 120, 90, 30]
    empty = network("faux.mesa.high").subgraph_edges([], delete_vertices=False)
    graph = ergmx.san(empty, formula, targets, constraints="bd(maxout=6)", seed=1)
    assert ergmx.summary_stats(graph, formula).tolist() == targets
    assert graph.maxdegree() <= 6
    with pytest.warns(ergmx.ErgmWarning, match="triangle is .* for a target of 500"):
        ergmx.san(igraph.Graph(10), "edges + triangle", [10, 500], seed=1)


def test_a_free_decay_equals_enumeration():
    networks = space(6, "undirected")
    ties = [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (2, 3)]
    edges, partners = networks.bits.sum(1), networks.y @ networks.y * networks.y
    counts = np.stack([(partners == k).sum((1, 2)) / 2 for k in range(1, 5)], axis=1)

    def log_weight(theta):
        return theta[0] * edges + theta[1] * counts @ [gw([k], theta[2]) for k in range(1, 5)]

    exact = exact_fit(log_weight, [-0.5, 0.3, 0.5], networks.agreeing(ties, []))
    assert exact[0][2] > 0
    assert_matches(fit_six(["edges", "gwesp(0.5, cutoff=1)"], ties), exact)


def test_what_a_decay_means():
    graph = network("flomarriage")
    fixed = "gwesp(0.5, fixed=TRUE) + gwesp(0, fixed=TRUE) + gwdegree(0, fixed=TRUE)"
    assert ergmx.summary_stats(graph, fixed).round(6).tolist() == [8.393469, 8, 15]
    assert ergmx.ergm(graph, "edges + gwesp(0, TRUE) + gwdegree(0, TRUE)", seed=1).converged
    fit = ergmx.ergm(graph, "edges + gwesp(0.5)", seed=1)
    assert list(fit.coef.index) == ["edges", "gwesp", "gwesp.decay"]
    assert "gwesp.decay was estimated, starting from 0.5" in fit.summary()


def test_there_is_no_hidden_cutoff():
    complete = igraph.Graph.Full(40)
    counts = ergmx.summary_stats(complete, "gwesp(0.5)")
    assert counts["esp#38"] == counts.sum() == 780
    assert ergmx.summary_stats(complete, "gwesp(0.5, TRUE)").iloc[0] == pytest.approx(1286.002591)
    fits = [
        ergmx.ergm(
            network("kapferer"), f"edges + gwesp(0.5, cutoff={cutoff})", seed=1, eval_loglik=False
        )
        for cutoff in (2, 30)
    ]
    assert fits[0].coef.equals(fits[1].coef)


@pytest.mark.parametrize(
    ("name", "term", "decay"),
    [
        ("kapferer", "gwesp", 0.7),
        ("ecoli2", "gwdegree", 1.2),
        ("flomarriage", "altkstar", 2.5),
        ("davis", "gwb1dsp", 0.3),
    ],
)
def test_a_curved_term_with_its_decay_offset_is_the_fixed_term(name, term, decay):
    fixed = ergmx.ergm(network(name), f"edges + {term}({decay}, fixed=TRUE)", estimate="MPLE")
    curved = ergmx.ergm(
        network(name), f"edges + offset({term}, 2)", offset_coef=[decay], estimate="MPLE"
    )
    assert curved.coef.tolist() == pytest.approx([*fixed.coef, decay])


def test_the_curved_mple_is_the_best_of_the_fixed_ones():
    def mple(term):
        return ergmx.ergm(network("faux.mesa.high"), f"edges + {term}", estimate="MPLE")

    best = mple("gwesp")
    around = [
        mple(f"gwesp({best.coef.iloc[2] + step}, TRUE)").pseudo_loglik for step in (-0.01, 0, 0.01)
    ]
    assert max(around) == around[1] == pytest.approx(best.pseudo_loglik)
