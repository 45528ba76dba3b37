import _thread
import time

import igraph
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

import ergmx
from support.reference import network

MESA = "edges + nodematch('Grade') + gwesp(0.5, fixed=TRUE)"


@given(
    st.permutations(range(16)),
    st.floats(-9, 12).map(lambda power: 10**power),
    st.sampled_from([0, 2000, -1e6, 1e9]),
    st.sampled_from([("", "MLE"), (" + triangle", "MPLE")]),
)
def test_order_labels_and_units_leave_exact_fits_unchanged(order, unit, origin, extra):
    graph, formula = network("flomarriage"), "edges + nodecov('wealth') + absdiff('wealth')"
    other = graph.permute_vertices(order)
    other.vs["name"] = [f"family {at}" for at in order]
    other.vs["wealth"] = [unit * (x + origin) for x in other.vs["wealth"]]
    plain, fit = (ergmx.ergm(g, formula + extra[0], estimate=extra[1]) for g in (graph, other))
    back = np.diag([1, unit, unit, 1][: len(fit.coef)])
    back[0, 1] = 2 * unit * origin
    assert back @ fit.coef == pytest.approx(plain.coef.to_numpy(), rel=1e-5)
    assert np.abs(back[1:] @ fit.stderr) == pytest.approx(plain.stderr.to_numpy()[1:], rel=1e-5)
    assert [fit.loglik, fit.pseudo_loglik] == pytest.approx(
        [plain.loglik, plain.pseudo_loglik], abs=1e-5, nan_ok=True
    )


def test_a_distant_origin_in_a_monte_carlo_fit():
    graph, formula = network("flomarriage"), "edges + nodecov(w) + triangle"
    wealth = np.array(graph.vs["wealth"], float)
    near, far = (ergmx.ergm(graph, formula, data={"w": wealth + x}, seed=1) for x in (0, 1.7e9))
    assert (np.abs(far.coef - near.coef) < 0.2 * near.stderr)[1:].all()
    assert far.stderr["edges"] == pytest.approx(3.4e9 * far.stderr["nodecov.w"], rel=1e-5)
    assert far.loglik == pytest.approx(near.loglik, abs=0.3)
    assert far.simulate(400, output="stats", seed=1)["edges"].mean() == pytest.approx(20, abs=1)
    assert far.mcmc_diagnostics().summary()


def has_finite_maximum(changes, tied):
    """By Stiemke's lemma: if and only if positive weights balance the signed rows."""
    signed = changes * np.where(tied, 1, -1)[:, None]
    balance = {"A_eq": signed.T, "b_eq": np.zeros(signed.shape[1]), "bounds": (1, None)}
    return optimize.linprog(np.zeros(len(signed)), **balance).success


@pytest.mark.filterwarnings("ignore::ergmx.ErgmWarning")
def test_separation_is_found_exactly_when_there_is_any():
    rng, found = np.random.default_rng(3), []
    tails, heads = np.triu_indices(7, 1)
    for _ in range(150):
        x, z = rng.normal(size=7) * 10.0 ** rng.integers(-3, 4), rng.integers(2, size=7)
        changes = np.column_stack([np.ones(21), np.abs(x[tails] - x[heads]), z[tails] == z[heads]])
        tied = rng.logistic(size=21) / 2 < 2 - 3 * changes[:, 1] / x.std() + 2 * changes[:, 2]
        graph = igraph.Graph(7, np.column_stack([tails, heads])[tied].tolist())
        fit = ergmx.ergm(graph, "edges + absdiff(x) + nodematch(z)", data={"x": x, "z": z})
        found.append(np.isinf(fit.coef).any())
        assert found[-1] != has_finite_maximum(changes, tied)
    assert 30 < sum(found) < 120


def test_separation_among_many_distinct_dyads():
    x = np.random.default_rng(1).random(150)
    graph = igraph.Graph(150, np.argwhere(np.triu(np.abs(x - x[:, None]) < 0.05, 1)).tolist())
    with pytest.warns(ergmx.ErgmWarning, match="predict some dyads perfectly"):
        fit = ergmx.ergm(graph, "edges + absdiff(x)", data={"x": x})
    assert (fit.coef.tolist(), fit.loglik) == ([np.inf, -np.inf], pytest.approx(0, abs=1e-6))


@pytest.mark.parametrize("gap", ["", " ", None, np.nan, pd.NA])
def test_gaps_need_a_policy(gap):
    graph = igraph.Graph.Formula("a-b-c-d")
    graph.vs["club"] = ["x", gap, gap, "x"]
    with pytest.raises(ergmx.DataError, match=r"'club' is missing .*: b, c\..*missing=\"never\""):
        ergmx.ergm(graph, "edges + nodematch('club')")
    formula = (
        "nodematch('club', missing='never') + nodematch('club', missing='level')"
        " + nodematch(~ifelse(is.na(club), 'none', club))"
    )
    assert ergmx.summary_stats(graph, formula).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("term", "reference"),
    [
        ("nodefactor('Grade')", "Grade 7"),
        ("nodefactor('Grade', base=I(9))", "Grade 9"),
        ("nodefactor('Race', base='White')", "Race White"),
        ("nodefactor('Race', base=LARGEST)", "Race Hisp"),
        ("nodefactor('Race', levels=-LARGEST)", "Race Hisp"),
    ],
)
def test_the_reference_level_is_chosen_and_shown(term, reference):
    fit = ergmx.ergm(network("faux.mesa.high"), "edges + " + term)
    assert f"the reference is {reference}." in fit.summary()
    assert "nodefactor." + reference.replace(" ", ".") not in fit.coef


def test_levels_by_value():
    graph = network("faux.mesa.high").copy()
    assert ergmx.summary_stats(graph, "nodefactor('Grade', levels=I(c(8, 9)))").tolist() == [75, 65]
    with pytest.raises(ergmx.FormulaError, match="Did you mean 'White'"):
        ergmx.ergm(graph, "edges + nodefactor('Race', base='Wite')")
    graph.vs["code"] = [1, "1"]
    with pytest.raises(ergmx.FormulaError, match=r"'code'.*int and str"):
        ergmx.ergm(graph, "nodematch('code')")


@pytest.mark.parametrize("fitter", [ergmx.ergm, ergmx.ergm_tapered])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupted_fit_can_be_resumed(fitter, n_jobs):
    graph, stages = network("faux.mesa.high"), set()

    def interrupt(progress):
        stages.add(progress.stage)
        if progress.stage == "Iteration 2":
            _thread.interrupt_main()
            time.sleep(0.1)

    with pytest.warns(ergmx.ErgmWarning, match="it was interrupted"):
        fit = fitter(
            graph,
            MESA,
            control={"min_interval": 100_000},
            progress=interrupt,
            n_jobs=n_jobs,
            seed=1,
        )
    assert "Iteration 1" in stages
    assert "NOT CONVERGED" in fit.summary()
    assert np.isfinite(fit.coef).all()
    assert fit.stderr.isna().all()
    assert fitter(graph, MESA, init=fit, eval_loglik=False, seed=1).converged


def test_a_time_limit_leaves_a_fit_that_can_be_saved_and_resumed(tmp_path):
    graph, control = network("faux.mesa.high"), {"min_interval": 10**10, "time_limit": 1}
    with pytest.warns(ergmx.ErgmWarning, match="time limit"):
        ergmx.ergm(graph, MESA, control=control).save(tmp_path / "fit.ergmx")
    fit = ergmx.load_fit(tmp_path / "fit.ergmx")
    assert not fit.converged
    assert ergmx.ergm(graph, MESA, init=fit, eval_loglik=False, seed=1).converged
