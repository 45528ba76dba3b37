import random
import re
import warnings

import igraph
import numpy as np
import pytest

import ergmx
from support.reference import network


@pytest.fixture(scope="module")
def mesa():
    return network("faux.mesa.high")


@pytest.fixture(scope="module")
def chosen(mesa):
    return ergmx.ergm_tapered(mesa, "edges + triangle", fixed=False, eval_loglik=False, seed=1)


def assert_simulates_the_data(fit, nsim):
    drawn = fit.simulate(nsim, output="stats", seed=2)
    assert fit.converged
    assert (np.abs(drawn.mean() - [203, 62]) < (4 / nsim**0.5 + 0.1) * drawn.std()).all()


def test_degeneracy_comes_with_ways_out_that_run(mesa, tmp_path):
    with pytest.raises(ergmx.DegeneracyError, match=r"(?s)triangle runs away.*203.*62") as caught:
        ergmx.ergm(mesa, "edges + triangle", seed=1)
    error = caught.value
    assert (error.statistic, error.alternative) == ("triangle", "edges + gwesp(0.25, fixed=TRUE)")
    assert error.table.loc["triangle", "simulated astray"] > 5 * 62
    calls = re.findall(r"ergmx\.\w+\(.*(?=\))", str(error))
    levelled, tapered = (eval(f"{call}, seed=1)", {"ergmx": ergmx, "g": mesa}) for call in calls)
    assert levelled.converged
    assert_simulates_the_data(tapered, 150)
    assert "r = 2" in str(tapered)
    assert "two peaks" in str(tapered)
    assert tapered.loglik > ergmx.ergm(mesa, "edges").loglik
    tapered.save(tmp_path / "fit")
    loaded = ergmx.load_fit(tmp_path / "fit")
    assert str(loaded) == str(tapered)
    assert loaded.simulate(4, output="stats", seed=1).equals(
        tapered.simulate(4, output="stats", seed=1)
    )


def test_the_calls_keep_the_options():
    graph, data = network("kapferer"), {"x": np.arange(39.0)}
    formula = "edges + triangle + offset(nodematch(~x > 20)) + nodecov(x)"
    options = {"constraints": "fixedas(absent=c(1, 39))", "offset_coef": [0.1], "data": data}
    with pytest.raises(ergmx.DegeneracyError) as caught:
        ergmx.ergm(graph, formula, seed=1, **options)
    for call in re.findall(r"ergmx\.\w+\(.*(?=\))", str(caught.value)):
        fit = eval(f"{call}, seed=1)", {"ergmx": ergmx, "g": graph, "data": data})
        assert (fit.converged, fit.n_dyads, fit.coef.iloc[2]) == (True, 740, 0.1)


def test_a_chosen_taper_leaves_one_peak_and_says_why(chosen, mesa):
    assert_simulates_the_data(chosen, 300)
    assert "weakest taper tried under which every statistic has one peak" in " ".join(
        str(chosen).split()
    )
    assert chosen.search["objection"][chosen.search.index > chosen.r].all()
    sound = ergmx.ergm_tapered(
        mesa, "edges + nodematch('Grade') + gwesp(0.25, TRUE)", fixed=False, seed=1
    )
    assert sound.r > 10 * chosen.r


def test_checks_and_tables_keep_the_taper():
    fit = ergmx.ergm_tapered(network("kapferer"), "edges + triangle", r=1, seed=1)
    assert fit.mcmc_diagnostics().ok
    assert (fit.gof(seed=1)["model"]["p_value"] > 0.5).all()
    assert all(
        "Tapered with r = 1" in x for x in (str(ergmx.table(fit)), ergmx.table(fit).to_csv())
    )
    with pytest.raises(ergmx.DataError, match="does not carry over"):
        fit.simulate(network=network("kapferer2"))


def test_comparisons_across_tapers_are_heuristic():
    def fit(formula, **options):
        return ergmx.ergm_tapered(network("flomarriage"), formula, seed=1, **options)

    larger = "edges + triangle + nodecov('wealth')"
    with pytest.warns(ergmx.ErgmWarning, match="heuristic"):
        table = ergmx.anova(fit("edges + triangle"), fit(larger))
    assert "heuristic" in repr(table)
    same = ergmx.anova(fit("edges + triangle"), fit(larger, taper_terms="edges + triangle"))
    assert "heuristic" not in repr(same)


def test_a_free_decay_and_a_python_term():
    def closed(net, i, j, out):
        for k in net.neighbors(i):
            out[0] += net.has_edge(j, k)

    registry = ergmx.Registry(
        "ergmx_terms", ergmx.term(directed=False, registry=ergmx.Registry())(closed)
    )
    graph = network("kapferer")
    mine = ergmx.ergm_tapered(graph, "edges + closed", registry=registry, seed=1)
    theirs = ergmx.ergm_tapered(graph, "edges + triangle", seed=1)
    assert (np.abs(mine.coef.to_numpy() - theirs.coef) < 0.3 * theirs.stderr).all()
    curved = ergmx.ergm_tapered(graph, "edges + gwesp(0.5)", seed=1)
    assert list(curved.tau.index) == ["edges", "gwesp"]
    assert curved.mcmc_diagnostics().ok


@pytest.mark.parametrize("init", [[5, 5], [-50, 0], [-5, 10], [-3, -20]])
def test_a_poor_start_is_recovered_from(mesa, init):
    fit = ergmx.ergm(mesa, "edges + gwesp(0.25, TRUE)", init=init, eval_loglik=False, seed=1)
    assert fit.converged
    assert fit.mcmc_diagnostics().ok


@pytest.mark.parametrize("eval_loglik", [True, False])
def test_a_fit_whose_chains_never_leave_is_found_metastable(eval_loglik):
    random.seed(1)
    graph = igraph.Graph.Erdos_Renyi(300, m=900)
    graph.add_edges(graph.neighbors(vertex)[:2] for vertex in range(12))
    with warnings.catch_warnings(record=True, action="always") as caught:
        fit = ergmx.ergm(graph.simplify(), "edges + triangle", eval_loglik=eval_loglik, seed=1)
    complete = ergmx.summary_stats(igraph.Graph.Full(300), "edges + triangle")
    assert fit.coef @ complete > 1e5  # no set of sparse networks has such a weight
    assert not fit.converged
    assert "metastable" in str(caught[0].message)
    assert "ergmx.ergm_tapered(" in str(fit)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("edges + triangle", {"r": 0}, "r must be a positive"),
        ("edges + triangle", {"tau": [1, -1]}, "not for triangle"),
        ("edges + triangle", {"tau": [1, 2, 3]}, "2 are needed"),
        ("edges + triangle", {"taper_terms": "kstar(2)"}, "kstar2, which the model has not"),
        ("edges + triangle", {"tau": 1, "fixed": False}, "without tau"),
        ("edges + triangle", {"estimate": "MPLE"}, "maximum likelihood"),
        ("edges", {"taper_terms": "dependent"}, "nothing in edges is tapered"),
        ("Taper(~edges)", {}, "tapered already"),
        ("F(~Taper(~edges), ~nodematch('wealth'))", {}, "outermost"),
    ],
)
def test_bad_tapers_are_refused(formula, options, words):
    with pytest.raises(ergmx.ErgmError, match=words):
        ergmx.ergm_tapered(network("flomarriage"), formula, **options)
