from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ergmx
from support.definitions import make_network
from support.enumeration import law, space
from support.reference import case_id, cases, network


@pytest.fixture(scope="module")
def grades():
    return ergmx.ergm(network("faux.mesa.high"), "edges + nodematch('Grade')")


def at(fit, coef):
    return replace(fit, theta=np.array(coef, float), estimates=np.array(coef, float))


def test_odds_and_probabilities(grades):
    assert grades.odds_ratios().loc["nodematch.Grade", "odds_ratio"] == pytest.approx(
        16.96, abs=0.005
    )
    assert sorted(grades.predict()["p"].round(4).unique()) == [0.0024, 0.0391]
    matrix = grades.predict(output="matrix")
    assert matrix.shape == (205, 205)
    np.testing.assert_array_equal(matrix, matrix.T)
    assert "conditional" not in repr(grades.predict())


def test_pairs_carry_ids_and_dependence_is_spelt_out():
    fit = ergmx.ergm(network("flomarriage"), "edges + gwdegree(0.5, fixed=TRUE)", seed=1)
    everything, one = fit.predict(), fit.predict([("Medici", "Albizzi")])
    row = everything.set_index(["tail", "head"]).loc["Albizzi", "Medici"]
    assert one.iloc[0].tolist() == ["Medici", "Albizzi", row["p"], 1]
    for shown in (everything, fit.odds_ratios(), fit.marginal_effects()):
        assert "conditional on all the other ties" in " ".join(repr(shown).split())
    for shown in (fit, fit.odds_ratios()):
        assert "negative coefficient means that degrees are more concentrated" in " ".join(
            repr(shown).split()
        )
    with pytest.raises(ergmx.ArgumentError, match="Medicci is no vertex"):
        fit.predict([("Medicci", "Albizzi")])


@pytest.mark.parametrize("case", cases("checks")["predictions"], ids=case_id)
def test_conditional_predictions_equal_rs(case):
    fit = at(ergmx.ergm(network(case["network"]), case["formula"], estimate="MPLE"), case["coef"])
    ids = np.array(fit.model.network.ids or range(fit.model.network.n))
    pairs = list(zip(ids[case["tail"]], ids[case["head"]], strict=True))
    np.testing.assert_allclose(fit.predict(pairs)["p"], case["p"], 1e-9)
    matrix = fit.predict(output="matrix")
    np.testing.assert_allclose([matrix.loc[pair] for pair in pairs], case["p"], 1e-9)


def test_simulated_predictions_match_enumeration():
    networks, terms, coef = space(5, "undirected"), ["edges", "triangle"], [-0.5, 0.6]
    graph = make_network(5, "undirected", [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (1, 4)])
    fit = ergmx.ergm(graph, "edges + triangle", constraints="fixedas(present=c(1, 2))", seed=1)
    expected = law(networks.statistics(terms) @ coef, networks.bits[:, 0] == 1) @ networks.bits
    found = at(fit, coef).predict(conditional=False, nsim=5000, seed=1)
    np.testing.assert_allclose(found["p"], expected, atol=0.03)
    assert fit.predict()["p"][0] == 1


def test_a_dependent_constraint_has_no_conditional_probability():
    fit = ergmx.ergm(network("flomarriage"), "triangle", constraints="edges", seed=1)
    with pytest.raises(ergmx.ArgumentError, match="conditional=False"):
        fit.predict()
    assert fit.predict(conditional=False, seed=1)["p"].sum() == pytest.approx(20)


def test_marginal_effects_and_their_errors_by_finite_differences():
    fit = ergmx.ergm(network("flomarriage"), "edges + nodecov('wealth') + triangle", seed=1)

    def effects(coef):
        p = at(fit, coef).predict()["p"]
        return coef * (p * (1 - p)).mean()

    slope = (
        np.transpose([effects(fit.theta + h) - effects(fit.theta - h) for h in 1e-7 * np.eye(3)])
        / 2e-7
    )
    found = fit.marginal_effects()
    np.testing.assert_allclose(found["effect"], effects(fit.theta))
    np.testing.assert_allclose(
        found["stderr"] ** 2, np.diag(slope @ fit.covariance @ slope.T), 1e-5
    )


def test_sandwich_errors_are_the_spread_of_the_mple():
    formula = "edges + nodematch('Grade') + gwesp(0.25, fixed=TRUE)"
    naive = ergmx.ergm(network("faux.mesa.high"), formula, estimate="MPLE", seed=1)
    valid = naive.with_sandwich_errors()
    refits = [
        ergmx.ergm(graph, formula, estimate="MPLE").coef for graph in naive.simulate(300, seed=2)
    ]
    spread = pd.DataFrame(refits).std()
    np.testing.assert_allclose(valid.stderr, spread, rtol=0.17)
    assert naive.stderr.iloc[2] < 0.75 * spread.iloc[2]
    assert "not valid" not in str(valid) + str(ergmx.table(valid))


def test_a_degenerate_mple_has_no_sandwich_errors():
    fit = ergmx.ergm(network("faux.mesa.high"), "edges + triangle", estimate="MPLE", seed=1)
    with pytest.raises(ergmx.DegeneracyError, match="ergm_tapered"):
        fit.with_sandwich_errors()


def test_another_population_keeps_the_fitted_coding():
    mesa = network("faux.mesa.high")
    fit, older = ergmx.ergm(mesa, "edges + nodefactor('Grade')"), mesa.vs(Grade_gt=7).subgraph()
    drawn = fit.simulate(3000, network=older, output="stats", seed=1)
    assert list(drawn.columns) == list(fit.coef.index)
    assert drawn["edges"].mean() == pytest.approx(78.55, abs=0.7)
    largest = ergmx.ergm(mesa, "edges + nodefactor('Grade', levels=-LARGEST)")
    assert largest.simulate(3000, network=older, output="stats", seed=1).equals(drawn)
    older.vs[0]["Grade"] = 13
    with pytest.raises(ergmx.DataError, match=r"nodefactor\.Grade\.13"):
        fit.simulate(network=older)
    for coef, words in (({"edges": -5, "edgs": 1}, "'edgs'"), ([np.nan], "NaN")):
        with pytest.raises(ergmx.ArgumentError, match=words):
            ergmx.simulate(older, "edges", coef)


def test_new_levels_are_fine_where_they_need_no_coefficient(grades):
    other = network("faux.mesa.high").copy()
    other.vs["Grade"] = [grade + 100 for grade in other.vs["Grade"]]
    drawn = grades.simulate(500, network=other, output="stats", seed=1)
    np.testing.assert_allclose(drawn.mean(), [203, 163], atol=3)
