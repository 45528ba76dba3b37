import csv
import io
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import ergmx
from support.reference import network

FORMATS = ["__str__", "to_latex", "to_html", "to_markdown", "to_csv"]


@pytest.mark.parametrize("form", FORMATS)
def test_tables_keep_the_caveats(fits, form):
    text = getattr(ergmx.table(fits["pseudo"], fits["full"], fits["cut off"]), form)()
    lines = {
        label: next(x for x in text.splitlines() if label in x)
        for label in ("Method", "AIC", "Log-likelihood", "Converged", "pseudo-likelihood")
    }
    assert lines["Method"].index("MPLE") < lines["Method"].index("MCMLE")
    assert lines["Converged"].count("yes") == 2
    assert "NOT CONVERGED" in lines["Converged"]
    assert "-725.5" in lines["pseudo-likelihood"]
    assert text.count("725.5") == 1
    assert "not valid" in text


def test_only_trustworthy_columns_get_stars(fits):
    assert [("***" in str(ergmx.table(fit)).split("Method")[0]) for fit in fits.values()] == [
        True,
        False,
        True,
        False,
    ]


@pytest.fixture(scope="module")
def hostile():
    graph = network("flomarriage").copy()
    graph.vs["x"] = ["<b>R&D_1", "a|b*c"] * 8
    fit = ergmx.ergm(graph, "edges + nodematch('x', diff=TRUE)")
    return ergmx.table(fit, fit, names=["=1+1", "$5 ^ 100%"], labels={"edges": "[@SUM(A1)]"})


def test_labels_stay_text(hostile):
    cells = [
        "".join(x.itertext())
        for x in ElementTree.fromstring(hostile.to_html()).iter()
        if x.tag in ("td", "th")
    ]
    assert {"nodematch.x.<b>R&D_1", "=1+1"} <= set(cells)
    latex = hostile.to_latex()
    assert r"nodematch.x.\textless{}b\textgreater{}R\&D\_1 &" in latex
    assert r"\$5 \textasciicircum{} 100\%" in latex
    assert "\n[" not in latex
    assert r"| nodematch.x.&lt;b&gt;R&amp;D\_1 |" in hostile.to_markdown()
    assert r"a\|b\*c" in hostile.to_markdown()
    rows = list(csv.reader(io.StringIO(hostile.to_csv()), quoting=csv.QUOTE_NONNUMERIC))
    assert rows[0][1] == "'=1+1 estimate"
    assert not any(x.startswith(tuple("=+-@")) for row in rows for x in row if isinstance(x, str))
    assert rows[1][1] == hostile.to_frame().iloc[0, 0]
    hostile.plot().draw_without_rendering()


def test_small_and_infinite_coefficients_are_shown(mesa, tmp_path):
    fit = ergmx.ergm(mesa, "edges + nodecov(~Grade * 1e6) + nodematch('Race', diff=TRUE)")
    table = ergmx.table({"Race": fit})
    assert "-Inf" in str(table)
    assert "0.00" not in str(table).split("Method")[0]
    assert r"-\infty" in table.to_latex(tmp_path / "t.tex")
    assert r"\times 10^{-" in (tmp_path / "t.tex").read_text()


def test_a_pseudo_likelihood_is_never_ranked(fits):
    table = ergmx.compare(fits)
    assert table["aic"].isna().tolist() == [False, True, False, True]
    assert "pseudo is not ranked" in repr(table)
    assert table.loc["full", "against"] == "exact"
    assert table.loc["full", "statistic_se"] == 2 * fits["full"].loglik_se
    with pytest.raises(ergmx.ArgumentError, match="MPLE gives no likelihood"):
        ergmx.anova(fits["exact"], fits["pseudo"])


@pytest.mark.parametrize(
    ("small", "large", "freedom"),
    [
        ("edges", "edges + nodematch('Sex')", 1),
        ("edges + nodematch('Grade')", "edges + nodematch('Grade', diff=TRUE)", 5),
        ("edges + nodecov('Grade')", "edges + nodefactor('Grade')", 4),
        ("edges + nodematch('Race')", "edges + nodematch('Race', diff=TRUE)", 4),
        ("edges + nodematch('Sex')", "edges + nodemix('Sex')", 1),
        ("edges + nodematch('Sex')", "edges + nodefactor('Grade')", None),
        ("edges + nodematch('Sex')", "edges + nodematch('Race')", None),
        (
            "edges + nodecov('x' ~ Grade ^ 2)",
            "edges + nodecov('x' ~ Grade) + nodematch('Sex')",
            None,
        ),
    ],
)
def test_nesting_goes_by_what_terms_compute(mesa, small, large, freedom):
    pair = [ergmx.ergm(mesa, formula) for formula in (large, small)]
    if freedom is None:
        assert ergmx.compare(pair)["p_value"].isna().all()
        with pytest.raises(ergmx.ArgumentError, match="special case"):
            ergmx.anova(pair)
        return
    row, statistic = ergmx.anova(pair).iloc[1], pair[1].deviance - pair[0].deviance
    assert (row["test_df"], row["statistic"]) == (freedom, pytest.approx(statistic))
    assert row["p_value"] == pytest.approx(stats.chi2.sf(statistic, freedom))


def test_nesting_with_decays_and_offsets():
    def fit(formula, **options):
        return ergmx.ergm(
            network("kapferer"),
            f"edges + {formula}",
            seed=1,
            control={"mcse": 0.2, "loglik_mcse": 1},
            **options,
        )

    fixed = fit("gwesp(0.3, fixed=TRUE)")
    assert ergmx.anova(fixed, fit("gwesp(0.6)"))["test_df"].iloc[1] == 1
    assert (
        ergmx.anova(fit("offset(gwesp(0.3, fixed=TRUE))", offset_coef=[1]), fixed)["test_df"].iloc[
            1
        ]
        == 1
    )
    with pytest.raises(ergmx.ArgumentError, match="special case"):
        ergmx.anova(fit("offset(gwesp(0.1, fixed=TRUE))", offset_coef=[1]), fixed)


def test_other_networks_and_constraints_are_refused():
    flo = ergmx.ergm(network("flomarriage"), "edges")
    with pytest.raises(ergmx.ArgumentError, match="different networks"):
        ergmx.compare(flo, ergmx.ergm(network("flobusiness"), "edges"))
    with pytest.raises(ergmx.ArgumentError, match=r"different constraints \(none, and bd"):
        ergmx.anova(
            flo, ergmx.ergm(network("flomarriage"), "edges", constraints="bd(maxout=7)", seed=1)
        )


def test_the_verdict_comes_first_and_agrees_with_the_summary(fits, mesa):
    good, bad = fits["full"].mcmc_diagnostics(), fits["cut off"].mcmc_diagnostics()
    assert (good.ok, bad.ok) == (True, False)
    assert str(good).startswith("OK")
    assert "Next: Check with gof" in str(good)
    assert "did not converge" in bad.verdict.finding
    assert "init=fit" in bad.verdict.next_step
    assert "simulated minus observed" in good.plot().get_suptitle()
    assert "exact and needs no chain" in str(ergmx.ergm(mesa, "edges").mcmc_diagnostics())
    assert not fits["pseudo"].mcmc_diagnostics().ok
    fresh = fits["cut off"].simulate(400, output="stats", seed=2) - [203, 163, 141.9258]
    assert (np.abs(bad.to_frame()["mean"] - fresh.mean()) < 0.3 * fresh.std()).all()


@pytest.mark.parametrize("missing", [[], [(0, 1), (2, 3), (4, 6), (5, 7)]])
def test_the_joint_test_of_a_sound_fit_is_calibrated(missing):
    graph = network("flobusiness").copy()
    graph.add_edges(missing, {"na": [True] * len(missing)})
    fits = [
        ergmx.ergm(graph, "edges + degree(1)", eval_loglik=False, seed=seed) for seed in range(30)
    ]
    found = [fit.mcmc_diagnostics() for fit in fits]
    assert all(diagnostics.ok for diagnostics in found)
    assert stats.kstest([x.joint_test.p_value for x in found], "uniform").pvalue > 0.001


def test_figures_and_results_render_in_a_notebook(fits, mesa):
    figures = [ergmx.plot_network(mesa, color="Grade"), fits["exact"].plot()]
    assert [x.get_text() for x in figures[0].legends[0].get_texts()] == list(map(str, range(7, 13)))
    assert [x.get_text() for x in figures[1].axes[0].get_yticklabels()] == list(
        fits["exact"].coef.index
    )
    fit = fits["exact"]
    for shown in (fit, fit.gof(nsim=5), fit.odds_ratios(), ergmx.table(fit), ergmx.describe(mesa)):
        assert shown._repr_html_().startswith("<")


def test_a_plot_without_matplotlib_names_the_extra(mesa, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="extra 'plot'"):
        ergmx.plot_network(mesa, "Grade")
