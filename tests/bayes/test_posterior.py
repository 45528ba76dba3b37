import random

import igraph
import numpy as np
import pytest
from scipy import stats

import ergmx
from ergmx_bayes import learning
from support.reference import cases, network

REFERENCES = [case for case in cases("posteriors") if case["network"] in ergmx.datasets.names()]


@pytest.fixture(scope="module")
def flo():
    return network("flomarriage")


@pytest.fixture(scope="module")
def stars(flo):
    return ergmx.bergm(flo, "edges + kstar(2)", seed=1)


def test_a_posterior_with_a_known_answer(flo):
    posterior = ergmx.bergm(flo, "edges", prior_mean=0, prior_sd=10, seed=1)
    row = posterior.to_frame().loc["edges"]
    assert row["mean"] == pytest.approx(-1.629, abs=0.01)
    assert row["sd"] == pytest.approx(0.247, abs=0.006)
    np.testing.assert_allclose(row[["2.5%", "97.5%"]], [-2.13, -1.16], atol=0.03)
    assert posterior.log_evidence == pytest.approx(-57.786, abs=0.01)
    assert "standard deviation 10" in str(posterior)
    assert "exact likelihood" in str(posterior)
    assert ergmx.bergm(flo, "edges", prior_cov=[[100]], seed=1).draws.equals(posterior.draws)


def test_chains_that_disagree_draw_a_warning(flo):
    with pytest.warns(ergmx.ErgmWarning, match="chains disagree on edges"):
        stuck = ergmx.bergm(
            flo, "edges", gamma=0, v_proposal=1e-6, main_iters=50, burn_in=0, seed=1
        )
    assert not stuck.converged
    assert all("NOT CONVERGED" in str(x) for x in (stuck, ergmx.table(stuck), stuck.coef))


@pytest.mark.parametrize("case", REFERENCES, ids=lambda case: case["id"])
def test_reference_posteriors(case):
    posterior = ergmx.bergm(network(case["network"]), case["formula"], seed=1)
    assert posterior.converged
    assert list(posterior.draws.columns) == case["names"]
    assert (np.abs(posterior.coef - case["mean"]) < 0.15 * np.array(case["sd"])).all()
    np.testing.assert_allclose(posterior.sd, case["sd"], rtol=0.1)
    if "log_evidence" in case:
        assert posterior.log_evidence == pytest.approx(case["log_evidence"], abs=0.3)
    if "Race" in case["formula"]:
        assert posterior.notes[0].startswith("nodematch.Race.Black, nodematch.Race.Other")
        assert "mostly prior" in posterior.notes[0]


@pytest.mark.parametrize("method", ["pooled", "surrogate"])
def test_learned_likelihoods_match_an_exact_one_and_know_their_error(method):
    graph, formula = network("samplk2"), "edges + mutual + nodematch('cloisterville')"
    exact = ergmx.bergm(graph, formula, seed=1)
    runs = [ergmx.bergm(graph, formula, method=method, seed=seed) for seed in range(4)]
    z = [(run.coef - exact.coef) / np.hypot(run.mcse, exact.mcse) for run in runs]
    assert 0.4 < np.sqrt(np.mean(np.square(z))) < 1.8
    for run in runs:
        assert (run.mcse > run.to_frame()["time_series_se"]).all()
        np.testing.assert_allclose(run.sd, exact.sd, rtol=0.1)
        assert run.log_evidence == pytest.approx(exact.log_evidence, abs=0.3)


def test_a_failed_check_falls_back_and_says_so(flo, stars, monkeypatch):
    monkeypatch.setattr(learning, "objection", lambda *_: "a test said so")
    posterior = ergmx.bergm(flo, "edges + kstar(2)", eval_evidence=False, seed=1)
    assert posterior.method == "exchange"
    assert "pooled likelihood was tried and rejected: a test said so" in posterior.notes[0]
    assert (np.abs(posterior.coef - stars.coef) < 0.15 * stars.sd).all()


def test_the_check_notices_a_shift_and_a_wrong_width():
    points, noise = np.random.default_rng(1).normal(size=(2, 2000, 3))
    assert not learning.objection(points, 0.7 * noise, np.ones(3))
    assert "mean" in learning.objection(points, 0.7 * noise + 0.25, np.ones(3))
    assert "spread" in learning.objection(points, 0.7 * noise - 0.3 * points, np.ones(3))


def test_no_mass_lies_where_the_complete_network_outweighs_the_data(flo):
    posterior = ergmx.bergm(flo, "edges + triangle", seed=1)
    log_bound = posterior.draws @ [20 - 120, 3 - 560]
    assert log_bound.min() > -54.1 - 15  # the likelihood is at most the bound, and -54.1 at best
    assert posterior.converged


def test_a_degenerate_model_gets_no_confident_posterior():
    with pytest.raises(ergmx.DegeneracyError):
        ergmx.bergm(network("faux.mesa.high"), "edges + triangle", seed=1)
    random.seed(1)
    graph = igraph.Graph.Erdos_Renyi(300, m=900)
    graph.add_edges(graph.neighbors(vertex)[:2] for vertex in range(12))
    with pytest.raises(ergmx.DegeneracyError, match="metastable"):
        ergmx.bergm(graph.simplify(), "edges + triangle", seed=1)


def test_the_exchange_settings_are_used_and_a_short_run_is_flagged(flo):
    settings = {"burn_in": 20, "main_iters": 150, "aux_iters": 5, "nchains": 6, "gamma": 0.4}
    with pytest.warns(ergmx.ErgmWarning) as caught:
        posterior = ergmx.bergm(
            flo, "edges + kstar(2)", **settings, v_proposal=0.001, start=[-1, -0.1], seed=1
        )
    assert any("aux_iters=5 is too short" in str(x.message) for x in caught)
    assert posterior.settings == settings
    assert posterior.draws.index.levshape == (6, 150)


def test_predictive_networks_carry_the_parameters_uncertainty(flo, stars):
    posterior = ergmx.bergm(flo, "edges", seed=1)
    chance = 1 / (1 + np.exp(-posterior.draws["edges"]))
    variance = 120 * (chance * (1 - chance)).mean() + 120**2 * chance.var()
    assert posterior.simulate(2000, output="stats", seed=1)["edges"].var() == pytest.approx(
        variance, rel=0.12
    )
    drawn = stars.simulate(1000, output="stats", seed=1)
    assert abs(drawn["edges"].mean() - 20) < 0.7
    assert (
        drawn["edges"].var()
        > 1.4
        * ergmx.simulate(flo, "edges + kstar(2)", stars.coef, 1000, output="stats", seed=1)[
            "edges"
        ].var()
    )
    figure = ergmx.bgof(stars, n_deg=4, seed=1).plot()
    assert figure.axes[0].get_xticks().tolist() == [0, 1, 2, 3]
    assert any("5% and 95%" in text.get_text() for text in figure.legends[0].get_texts())


def test_comparing_reporting_and_saving(flo, stars, tmp_path):
    plain = ergmx.bergm(flo, "edges", seed=1)
    table = ergmx.compare(plain, stars)
    assert table["log_bayes_factor"].tolist() == [0, pytest.approx(-61.82 + 57.786, abs=0.3)]
    assert "Bayes (pooled)" in ergmx.table(ergmx.ergm(flo, "edges"), stars).to_latex()
    with pytest.raises(ergmx.ArgumentError, match="no posterior"):
        ergmx.compare(plain, ergmx.ergm(flo, "edges"))
    assert len(stars.plot().axes) == 6
    assert stars.to_arviz()["kstar2"].sizes == {"chain": 8, "draw": len(stars.draws) // 8}
    stars.save(tmp_path / "posterior")
    loaded = ergmx.load_fit(tmp_path / "posterior")
    assert str(loaded) == str(stars)
    assert loaded.gof(nsim=10, seed=1)["model"].equals(stars.gof(nsim=10, seed=1)["model"])


def test_the_seed_alone_decides_and_the_fitter_is_registered(flo, stars):
    again = ergmx.ergm(
        flo, "edges + kstar(2)", estimate="bayes", control={"prior_sd": 10}, n_jobs=1, seed=1
    )
    assert again.draws.equals(stars.draws)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"prior_sd": 0}, "must be positive"),
        ({"prior_sd": np.inf}, "must be proper"),
        ({"prior_mean": [1, 2, 3]}, "2 are needed"),
        ({"prior_cov": [[1, 2], [2, 1]]}, "positive definite"),
        ({"prior_sd": 1, "prior_cov": np.eye(2)}, "or else"),
        ({"prior": stats.poisson(1)}, "continuous law"),
        ({"prior": stats.multivariate_normal(np.zeros(3))}, "in 2 dimensions"),
        ({"prior_sigma": 1}, "no argument 'prior_sigma'"),
        ({"method": "exact"}, "dyads depend on each other"),
        ({"method": "pooled", "gamma": 1}, "only for"),
        ({"v_proposal": -1}, "positive variance"),
        ({"nchains": 2}, "from 4"),
    ],
)
def test_bad_arguments_are_refused(flo, options, words):
    with pytest.raises(ergmx.ErgmError, match=words):
        ergmx.bergm(flo, "edges + triangle", **options)
