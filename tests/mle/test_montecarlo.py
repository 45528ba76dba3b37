"""Monte Carlo fits against exact enumeration and against R."""

import igraph
import numpy as np
import pytest
from scipy.stats import chi

import ergmx
from ergmx_core import folding
from ergmx_core.chains import Chains
from ergmx_core.interfaces import Distribution
from ergmx_core.mixing import standard_error
from ergmx_core.model import build_model
from ergmx_core.runner import Runner
from ergmx_mle.controls import Controls, corrected
from support.definitions import make_network
from support.enumeration import assert_matches, exact_fit, space
from support.reference import cases, network, numbers

PRECISE = {"mcse": 0.015, "loglik_mcse": 0.015}
FITS = {case["id"]: case for case in cases("fits")}
SIX = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (0, 3)]


def fit_case(name, seed=1, **options):
    case = FITS[name]
    return ergmx.ergm(
        network(case["network"]),
        case["formula"],
        constraints=case.get("constraints"),
        seed=seed,
        **options,
    )


@pytest.mark.parametrize(
    ("n", "kind", "ties", "terms"),
    [
        (6, "undirected", SIX, ["edges", "nodematch('group')", "gwesp(0.5, fixed=TRUE)"]),
        (6, "undirected", [*SIX, (1, 3), (1, 4), (2, 4), (4, 5), (0, 5)], ["edges", "twopath"]),
        (6, "undirected", SIX, ["gwesp(0.5, fixed=TRUE)", "twopath"]),
        (
            4,
            "directed",
            [(0, 1), (1, 0), (1, 2), (0, 2), (3, 1)],
            ["edges", "mutual", "transitiveties"],
        ),
        (6, "bipartite", [(0, 1), (0, 3), (0, 5), (1, 2), (4, 5)], ["edges", "b1star(2)"]),
    ],
)
def test_estimate_and_log_likelihood_equal_enumeration(n, kind, ties, terms):
    networks = space(n, kind)
    stats = networks.statistics(terms)
    exact = exact_fit(stats.dot, np.zeros(stats.shape[1]), networks.agreeing(ties, []))
    fit = ergmx.ergm(make_network(n, kind, ties), " + ".join(terms), control=PRECISE, seed=1)
    assert_matches(fit, exact)


def test_a_dependent_statistic_at_its_bound_leaves_the_rest_exact():
    networks, ties = space(6, "undirected"), [(0, 1), (1, 2), (2, 3), (0, 3), (3, 4)]
    stats = networks.statistics(["edges", "twopath", "gwesp(0.5, fixed=TRUE)"])
    exact = exact_fit(stats[:, :2].dot, [0, 0], networks.agreeing(ties, []), stats[:, 2] == 0)
    fit = ergmx.ergm(
        make_network(6, "undirected", ties), "edges + twopath + triangle", control=PRECISE, seed=1
    )
    assert fit.coef["triangle"] == -np.inf
    assert "triangle: the statistic is at its smallest" in fit.summary()
    assert_matches(fit, exact, slice(2))
    assert not fit.simulate(50, output="stats", seed=1)["triangle"].any()


@pytest.mark.parametrize("name", FITS)
def test_fits_agree_with_r(name):
    reference = FITS[name]["r_ergm"] if "coef" in FITS[name]["r_ergm"] else FITS[name]["pypi_ergmx"]
    fit = fit_case(name, control={"loglik_mcse": 1.0} if name == "dixon" else None)
    coef, stderr = np.array(numbers(reference["coef"])), np.array(reference["se"])
    finite = np.isfinite(coef)
    assert list(fit.coef.index) == reference["names"]
    assert np.array_equal(fit.coef[~finite], coef[~finite])
    assert (np.abs(fit.coef[finite] - coef[finite]) < 0.25 * stderr[finite]).all()
    assert fit.stderr[finite].to_numpy() == pytest.approx(stderr[finite], rel=0.2)
    assert (fit.mcse / fit.stderr).max() <= 0.05
    assert abs(fit.loglik - reference["loglik"]) < 1 + 2 * fit.loglik_se


def test_the_log_likelihood_keeps_to_its_budget_and_reports_the_cost(monkeypatch):
    monkeypatch.setattr("ergmx_mle.path._LEAST_BUDGET", 0)
    steps = {}
    fit = fit_case("magnolia", progress=lambda now: steps.update({now.stage: now.done}))
    search = sum(done for stage, done in steps.items() if stage.startswith("Iteration"))
    assert steps["Log-likelihood"] < search
    assert fit.loglik_se > 0.2
    assert abs(fit.loglik - FITS["magnolia"]["r_ergm"]["loglik"]) < 1 + 3 * fit.loglik_se


def test_tutorial_model_3():
    fit = fit_case("mesa22")
    assert fit.coef["gwesp.fixed.0.25"] == pytest.approx(1.4037, abs=0.25 * 0.1124)
    # The tutorial's figures are rounded, and carry a Monte Carlo error of 0.43.
    assert [fit.deviance, fit.aic, fit.bic] == pytest.approx([1624, 1664, 1823], abs=2)
    assert "on 20888 degrees" in fit.summary()


@pytest.mark.parametrize(
    ("name", "seeds"), [("kapferer", 100), ("sampson-mutual", 20), ("mesa", 20)]
)
def test_reported_errors_are_the_spread_over_seeds(name, seeds):
    fits = [fit_case(name, seed, n_jobs=1) for seed in range(seeds)]
    spread = np.std([[*fit.coef, fit.loglik] for fit in fits], axis=0, ddof=1)
    reported = np.mean([[*fit.mcse, fit.loglik_se] for fit in fits], axis=0)
    low, high = chi(seeds - 1, scale=(seeds - 1) ** -0.5).interval(0.999)
    assert (spread / reported > low).all()
    assert (spread / reported < high).all()


def test_one_seed_gives_one_answer_on_any_number_of_threads():
    one, *others = (fit_case("mesa", n_jobs=n_jobs).to_dict() for n_jobs in (1, 2, 8))
    assert others == [one, one]


def test_an_unseeded_fit_records_its_seed():
    fit = ergmx.ergm(network("flomarriage"), "edges + triangle")
    assert fit.coef.equals(
        ergmx.ergm(network("flomarriage"), "edges + triangle", seed=fit.seed).coef
    )


@pytest.mark.parametrize("init", [[0, 0, 0, 0, 3], [-12, 0, 0, 0, -2], "CD"], ids=str)
def test_a_poor_start_is_recovered_from(init):
    fit, reference = fit_case("mesa", init=init, eval_loglik=False), FITS["mesa"]["r_ergm"]
    assert (np.abs(fit.coef - reference["coef"]) < 0.25 * fit.stderr).all()


def test_an_unconverged_fit_says_so_wherever_it_is_shown():
    with pytest.warns(ergmx.ErgmWarning, match="did not converge"):
        fit = fit_case("mesa", control={"max_iterations": 1})
    assert not fit.converged
    for shown in (str(fit), fit.summary(), fit._repr_html_(), repr(fit.coef), repr(fit.stderr)):
        assert "NOT CONVERGED" in shown
    assert not fit.to_frame()["converged"].any()
    assert not fit.confint()["converged"].any()
    assert fit_case("mesa", init=fit, eval_loglik=False).converged


@pytest.mark.parametrize("name", ["faux.mesa.high", "faux.magnolia.high", "kapferer"])
def test_a_degenerate_model_is_stopped_and_explained(name):
    with pytest.raises(ergmx.DegeneracyError, match=r"(?s)triangle runs away.*observed.*gwesp"):
        ergmx.ergm(network(name), "edges + triangle", seed=1)


def test_an_estimate_that_holds_only_near_the_data_is_not_reported():
    """The search can match the data here, but one dense network outweighs all the sparse ones."""
    for seed in range(3):
        with pytest.raises(ergmx.DegeneracyError):
            ergmx.ergm(
                network("samplk3"), "edges + mutual + ttriple + ctriple + istar(2)", seed=seed
            )


def test_a_heavier_phase_may_also_be_the_empty_network():
    dense = network("faux.mesa.high").complementer(loops=False).subgraph(range(60))
    with pytest.raises(ergmx.DegeneracyError):
        ergmx.ergm(dense, "edges + nodematch('Grade') + kstar(2)", seed=1)


def test_a_statistic_left_constant_by_an_infinite_one_is_named():
    with pytest.raises(ergmx.EstimationError, match="value of edges than"):
        ergmx.ergm(igraph.Graph.Ring(10), "edges + degree(2)", seed=1)


def test_a_combination_at_its_bound_is_not_passed_off_as_an_estimate():
    with pytest.raises(ergmx.EstimationError, match="Every tie is returned"):
        ergmx.ergm(network("flomarriage"), "edges + mutual", directed=True, seed=1)


def test_a_redundant_dependent_statistic_is_dropped():
    with pytest.warns(ergmx.ErgmWarning, match=r"kstar1 is redundant.*2 \* edges"):
        fit = ergmx.ergm(network("flomarriage"), "edges + kstar(1:2)", seed=1)
    assert fit.coef.isna().tolist() == [False, True, False]


def test_units_do_not_matter():
    graph = network("flomarriage")
    fits = [
        ergmx.ergm(
            graph,
            "edges + nodecov(w) + triangle",
            data={"w": np.multiply(graph.vs["wealth"], unit)},
            seed=1,
        )
        for unit in (1, 1e12, 1e-9)
    ]
    assert np.ptp([fit.to_frame()["z"] for fit in fits], axis=0).max() < 0.25


def test_text_stays_text_in_a_notebook():
    graph = igraph.Graph.Famous("Zachary")
    graph.vs["<b>"] = [0, 1] * 17
    assert "<b>" not in ergmx.ergm(graph, "edges + nodematch('<b>')")._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimate": "mle"}, "Did you mean 'MLE'"),
        ({"control": {"max_iteration": 3}}, "Did you mean 'max_iterations'"),
        ({"control": {"mcse": 0}}, "positive"),
        ({"init": [1]}, "1 values, but 3"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ergmx.ArgumentError, match=message):
        fit_case("kapferer", **options)


@pytest.mark.parametrize(
    ("kind", "terms", "constraints"),
    [
        ("undirected", ["edges", "nodecov('score')", "gwesp(0.5, fixed=TRUE)"], ""),
        ("undirected", ["edges", "edgecov('cost')", "triangle"], "blocks('group', levels2=1)"),
        ("directed", ["edges", "nodematch('group')", "mutual", "transitiveties"], ""),
        ("directed", ["edges", "edgecov('cost')", "mutual"], ""),
    ],
)
@pytest.mark.parametrize("max_cells", [12, 1000])
def test_control_variates_have_mean_0(monkeypatch, kind, terms, constraints, max_cells):
    monkeypatch.setattr(folding, "MAX_CELLS", max_cells)
    graph = make_network(12, kind, [(0, 3), (0, 1), (1, 2)])
    model, coef = (
        build_model(graph, " + ".join(terms), constraints=constraints),
        [-2, 0.1, 0.4, 0.2],
    )
    coef = np.array(coef[: len(terms)])
    chains = Chains(model, np.random.SeedSequence(1), Runner(1))
    chains.aim(model, Distribution(coef))
    chains.warm_up(2000)
    controls = Controls.of(chains, coef)
    draws = chains.run(3000, 100, probe=controls.probe)
    values, series = controls.read(draws), draws.stats @ coef
    assert (np.abs(values.mean(axis=(0, 1))) < 4 * standard_error(values) + 1e-9).all()
    assert corrected(series, values).var() < series.var() / 2


def test_a_hundred_parameters():
    rng = np.random.default_rng(1)
    graph = igraph.Graph(140, np.argwhere(np.triu(rng.random((140, 140)) < 0.1, 1)).tolist())
    graph.vs["group"] = list(range(14))
    fit = ergmx.ergm(graph, "edges + nodemix('group') + triangle", eval_loglik=False, seed=1)
    assert (fit.converged, len(fit.coef)) == (True, 106)
    assert abs(fit.coef["triangle"]) < 3 * fit.stderr["triangle"]
