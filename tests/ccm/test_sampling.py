import runpy
import warnings
from dataclasses import dataclass
from pathlib import Path

import igraph
import numpy as np
import pytest
from scipy import special, stats

import ergmx
from ergmx_ccm.interfaces import Lattice, Property
from ergmx_core.hookspecs import hookimpl
from ergmx_core.interfaces import Declaration
from ergmx_core.model import build_model
from support.classes import CASES, log_density
from support.reference import network


def moments(rows, log_weight):
    weight = special.softmax(log_weight)
    mean = weight @ rows
    return mean, np.sqrt(weight @ (rows - mean) ** 2)


def restricted_moments(args):
    """By listing every count, or by weighting draws from a box around a normal law."""
    n, name, rng = args["population"], args["network_stats"][0], np.random.default_rng(0)
    first = args["prob_distr_params"][0]
    if name in ("edges", "density"):
        rows = np.arange(n * (n - 1) // 2 + 1)[:, None] / (
            1 if name == "edges" else n * (n - 1) / 2
        )
        return moments(rows, log_density(args, rows))
    if name == "mixing":
        return np.array(first[0]), np.sqrt(first[0])
    if args["prob_distr"] == ["dirmult"]:
        law = stats.dirichlet_multinomial(first[0], n)
        return law.mean(), np.sqrt(law.var())
    rows = rng.multivariate_normal(*first, 400_000).round()
    ends = (
        rows
        @ np.array([[2, 0, 0], [1, 1, 0], [0, 2, 0], [1, 0, 1], [0, 1, 1], [0, 0, 2]])
        / [1, 2, 3]
    )
    rows = rows[(rows >= 0).all(axis=1) & (ends % 1 == 0).all(axis=1) & (ends.sum(axis=1) <= n)]
    if len(args["network_stats"]) > 1:
        rows = np.column_stack([rows, rng.normal(10, 3**0.5, len(rows))])
    return rows.mean(axis=0), rows.std(axis=0)


def assert_moments(table, mean, sd, tolerance=0.1):
    assert (np.abs(table.mean() - mean) < tolerance * sd).all()
    np.testing.assert_allclose(table.std(), sd, rtol=tolerance)


@pytest.mark.parametrize(
    "name", [name for name in CASES if name.startswith(("paper", "mixing,", "degreedist,"))]
)
def test_full_size_cases(name):
    sample = ergmx.sample_ccm(**CASES[name]["args"], sample_size=10_000, seed=1)
    wanted = restricted_moments(CASES[name]["args"])
    assert_moments(sample.mcmc_stats, *wanted)
    assert_moments(ergmx.sample_theoretical(sample, 10_000).theoretical_stats, *wanted)
    assert sample.method == ("chain" if "triangles" in name else "direct")


def test_group_sizes_narrow_the_stated_law_and_the_summary_says_so():
    args = CASES["degreedist + mixing, 2 groups"]["args"]
    sample = ergmx.sample_ccm(**args, sample_size=10_000, seed=1)
    (means, covariances), _ = args["prob_distr_params"]
    grid = np.indices([36] * 4).reshape(4, -1).T
    rows = np.column_stack([grid, args["cov_pattern"].count(1) - grid.sum(axis=1)])
    rows = rows[rows[:, 4] >= 0]
    wanted = moments(rows, stats.multivariate_normal(means[0], covariances[0]).logpdf(rows))
    assert_moments(sample.mcmc_stats.iloc[:, :5], *wanted, 0.04)
    assert "restricted to the classes that exist" in repr(sample.summary())
    assert list(sample.mcmc_stats.columns[[0, 9, 10, 11, 12]]) == [
        "deg0_1",
        "deg4_2",
        "M11",
        "M21",
        "M22",
    ]


@pytest.mark.parametrize("name", ["paper: edges, Poisson", "paper: degreedist", "mixing, 3 groups"])
def test_the_chain_reaches_the_same_law(name):
    sample = ergmx.sample_ccm(**CASES[name]["args"], sample_size=3000, method="chain", seed=1)
    assert_moments(sample.mcmc_stats, *restricted_moments(CASES[name]["args"]))


@pytest.mark.parametrize(
    "name", ["degreedist + mixing, 3 groups", "degmixing, K=10", "paper: degmixing + triangles"]
)
def test_rows_are_those_of_the_graphs(name):
    sample = ergmx.sample_ccm(**CASES[name]["args"], sample_size=8, stats_only=False, seed=1)
    for graph, (_, row) in zip(sample.g, sample.mcmc_stats.iterrows(), strict=True):
        degree, ends = np.array(graph.degree()), np.array(graph.get_edgelist())
        assert graph.is_simple()
        if "mixing," in name and "deg0_1" in row:
            group = np.array(graph.vs["group"])
            assert row["deg3_2"] == ((degree == 3) & (group == 2)).sum()
            assert row["M31"] == (np.sort(group[ends]) == [1, 3]).all(axis=1).sum()
        else:
            assert row["DM23"] == (np.sort(degree[ends]) == [2, 3]).all(axis=1).sum()
            assert row.get("triangles", len(graph.list_triangles())) == len(graph.list_triangles())


@ergmx.term(directed=False, registry=ergmx.Registry())
def leaves(net, i, j, out):
    out[0] = (
        (net.degree(i) == 0) + (net.degree(j) == 0) - (net.degree(i) == 1) - (net.degree(j) == 1)
    )


@pytest.mark.parametrize(
    ("term", "mean", "sd"),
    [
        ("isolates", 20, 3),
        ("kstar(2)", 300, 15),
        ("leaves", 40, 4),
        ("gwesp(0.5, fixed=TRUE)", 40, 6),
    ],
)
def test_any_term_is_a_property(term, mean, sd):
    registry = ergmx.Registry("ergmx_terms", "ergmx_ccm", leaves)
    params = [[100, 16], [mean, sd**2]]
    sample = ergmx.sample_ccm(
        ["edges", term], ["normal"] * 2, params, 100, sample_size=2000, registry=registry, seed=1
    )
    assert_moments(sample.mcmc_stats, [100, mean], np.array([4, sd]), 0.15)
    assert abs(sample.mcmc_stats.corr().iloc[0, 1]) < 0.15


def test_a_target_out_of_reach_is_an_error_that_names_the_statistic():
    with pytest.raises(
        ergmx.EstimationError, match=r"did not reach its target: .* of (triangles|edges)"
    ):
        ergmx.sample_ccm(["edges", "triangles"], ["normal"] * 2, [[15, 1], [100, 4]], 30, seed=1)


@pytest.mark.parametrize(
    ("name", "law", "mean", "sd"),
    [
        ("edges", stats.nbinom(10, 0.2), [40], [200**0.5]),
        ("density", stats.beta(0.5, 4), [1 / 9], [(2 / 4.5**2 / 5.5) ** 0.5]),
        (
            "degreedist",
            stats.multinomial(40, [0.2, 0.5, 0.3]),
            [8, 20, 12],
            np.sqrt([6.4, 10, 8.4]),
        ),
    ],
)
def test_laws_of_scipy(name, law, mean, sd):
    assert_moments(
        ergmx.sample_ccm(name, law, population=40, sample_size=4000, seed=1).mcmc_stats,
        mean,
        np.array(sd),
    )


def test_a_singular_covariance_of_degree_counts():
    law = stats.multinomial(200, [0.2, 0.5, 0.3])
    sample = ergmx.sample_ccm(
        "degreedist", "mvn", [[law.mean(), law.cov()]], 200, sample_size=4000, seed=1
    )
    assert_moments(sample.mcmc_stats, law.mean(), np.sqrt(law.cov().diagonal()))


def test_groups_take_any_labels():
    labels = ["teen", "adult", "teen", "child"] * 3
    sample = ergmx.sample_ccm("mixing", "poisson", [[[0, 0, 0, 5, 0, 0]]], 12, labels, seed=1)
    assert "1 = adult, 2 = child, 3 = teen" in repr(sample)
    (graph,) = sample.g
    assert {frozenset(labels[v] for v in tie) for tie in graph.get_edgelist()} == {
        frozenset(["adult", "teen"])
    }


def test_initial_g_starts_the_chain():
    args = {
        "network_stats": "density",
        "prob_distr": "normal",
        "prob_distr_params": [[0.1, 1e-4]],
        "population": 40,
        "seed": 1,
    }
    (start,) = ergmx.sample_ccm(**args).g
    more = ergmx.sample_ccm(
        **args,
        sample_size=10,
        burnin=1,
        interval=2,
        initial_g=start,
        use_initial_g=True,
        stats_only=False,
    )
    assert (more.method, len(more.g)) == ("chain", 10)
    assert len(set(more.g[0].get_edgelist()) - set(start.get_edgelist())) <= 3
    assert "worth about 1 independent" in repr(more)
    assert ergmx.sample_ccm(**args, initial_g=start, use_initial_g=False).method == "direct"
    with pytest.raises(ergmx.DataError, match="no probability"):
        ergmx.sample_ccm(**args, initial_g=igraph.Graph.Full(40))


@pytest.mark.parametrize("method", ["direct", "chain"])
def test_the_seed_alone_decides(method):
    args = CASES["mixing, 3 groups"]["args"] | {"sample_size": 40, "method": method, "seed": 1}
    assert ergmx.sample_ccm(**args, n_jobs=1).mcmc_stats.equals(ergmx.sample_ccm(**args).mcmc_stats)


@dataclass
class Either:
    values: tuple

    def log_density(self, rows):
        return np.where(np.isin(rows[:, 0], self.values), 0.0, -np.inf)

    def propose(self, count, rng):
        return rng.choice(self.values, (count, 1)).astype(float), np.zeros(count)


class Outsider:
    @hookimpl
    def ergmx_ccm_laws(self):
        return [Declaration("either", lambda lattice, *values: Either(values))]

    @hookimpl
    def ergmx_ccm_properties(self):
        def hub(population, size):
            terms = build_model(population.network, "sociality(nodes=1)").terms
            highest = np.array([population.network.n - 1.0])
            return Property(terms, [[Lattice(terms[0].names, [0], 0 * highest, highest)]])

        return [Declaration("hub", hub)]


@pytest.mark.parametrize("n", [6, 14])
def test_a_plugin_adds_a_property_and_a_law(n):
    registry = ergmx.Registry("ergmx_terms", "ergmx_ccm", Outsider())
    sample = ergmx.sample_ccm(
        "hub", "either", [[2, 3]], n, stats_only=False, registry=registry, seed=1
    )
    assert {graph.degree(0) for graph in sample.g} == {2, 3}
    assert sample.mcmc_stats.mean().item() == pytest.approx(2.5, abs=0.07)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("edgs", "poisson", [[3]], 9), "Did you mean 'edges'"),
        (("edges", "poison", [[3]], 9), "Did you mean 'poisson'"),
        (("edges", "normal", [[3]], 9), r"takes the list \[mean, variance\]"),
        (("edges", "normal", [3, 1], 9), "lists of one length"),
        (("edges", "normal", [[300, 1]], 9), "no mass on any value that edges can take"),
        (("edges", "normal", [[3, -1]], 9), "not negative"),
        (("edges", "poisson", [[3]], 1), "population must be"),
        (("edges", "uniform", None, 10**6), "narrower"),
        (("edges", "beta", [[1, 1]], 9), "for a share"),
        (("mixing", "poisson", [[[1, 1, 1]]], 9), "cov_pattern"),
        (("mixing", "poisson", [[[1, 1]]], 4, [1, 1, 2, 2]), "has 2 values, but needs 3"),
        (("mixing", "poisson", [[[1, 1, 1]]], 4, [1, None, 2, 2]), "no label for #2"),
        (("degmixing", "mvn", [[[1] * 4, np.eye(4)]], 9), "1, 3, 6, 10"),
        (("degmixing", "mvn", [[[1] * 3, np.ones((3, 3))]], 9), "positive definite"),
        (("degmixing", "mvn", [[[90] * 3, np.eye(3)]], 20), "no mass"),
        (("degreedist", "dirmult", [[[0, 1]]], 9), "no mass"),
        (("degreedist", "dirmult", [[[0, 1]]], 5), "no mass"),
        ((["edges"] * 2, ["poisson"] * 2, [[3]] * 2, 9), "twice"),
    ],
)
def test_impossible_specifications_are_refused(arguments, words):
    with pytest.raises(ergmx.ErgmError, match=words):
        ergmx.sample_ccm(*arguments)


def test_posteriors_of_a_density():
    published = np.array([203, 439, 1197, 974]) / special.comb([205, 107, 248, 1461], 2)
    law = ergmx.density_posterior(published)
    assert law.mean() == pytest.approx(0.0319, abs=5e-5)
    assert 1 / law.var() == pytest.approx(1 + 4 / published.var(ddof=1))
    dixon = network("faux.dixon.high")
    assert (
        ergmx.density_posterior([dixon, 0.5]).mean()
        < ergmx.density_posterior([published[2], 0.5]).mean()
    )
    part = dixon.subgraph(range(124)).as_undirected()
    plain = stats.beta(1 + part.ecount(), 1 + 7626 - part.ecount())
    law = ergmx.sampled_density_posterior(part, 248)
    assert (law.mean(), law.var()) == pytest.approx(
        (plain.mean(), plain.var() * (1 - 7626 / 30628))
    )


@pytest.mark.parametrize("names", [["density"], ["degreedist", "mixing"], ["degmixing"]])
def test_a_networks_own_properties_as_a_target(names):
    mesa = network("faux.mesa.high")
    sample = ergmx.sample_ccm(
        **ergmx.ccm_target(mesa, names, "Sex"), sample_size=60, stats_only=False, seed=1
    )
    assert np.mean([graph.ecount() for graph in sample.g]) == pytest.approx(203, rel=0.1)
    assert sample.g[0].vs["Grade"] == mesa.vs["Grade"]
    assert any("shared partners" in misfit for misfit in sample.gof(mesa).misfits)


def test_a_law_whose_draws_hardly_ever_exist_is_refused(monkeypatch):
    monkeypatch.setattr("ergmx_ccm.target._MAX_ENTRIES_PER_CLASS", 5000)
    target = ergmx.ccm_target(network("kapferer"), "degmixing")
    with pytest.raises(ergmx.ArgumentError, match=r"Too few draws from the law of DM11.*smaller"):
        ergmx.sample_ccm(**target, seed=1)


@pytest.mark.parametrize("kind", ["hist", "density", "trace"])
def test_plots_overlay_the_target(kind):
    sample = ergmx.sample_ccm(**CASES["paper: degreedist"]["args"], seed=1)
    figure = sample.plot(["deg1", "deg3"], type=kind, include_theoretical=True)
    assert [axes.get_title() for axes in figure.axes] == ["deg1", "deg3"]
    assert any("target" in text.get_text() for text in figure.legends[0].get_texts())


def test_the_example_draws_both_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings(action="error"):
        runpy.run_path(
            Path(__file__).parents[2] / "examples/school_densities.py", run_name="__main__"
        )
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "sampled_students.png",
        "whole_schools.png",
    ]


def test_a_chain_whose_target_is_a_single_class():
    target = ergmx.ccm_target(igraph.Graph(30), ["degreedist", "mixing"], [0, 1] * 15)
    sample = ergmx.sample_ccm(**target, sample_size=8, method="chain", seed=1)
    assert sample.g[0].ecount() == 0
