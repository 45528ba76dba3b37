from collections import Counter
from itertools import combinations_with_replacement
from math import comb

import numpy as np
import pytest
from scipy import stats

import ergmx
from ergmx_ccm.degrees import _is_graphic
from support.classes import CASES, SIZES, exact_classes, total_variation
from support.enumeration import assert_same_law, space

# The benchmark runs them all; the largest take too long here.
QUICK = [
    name
    for name, case in CASES.items()
    if case["size"] == "enumerable" and (name[-1] in "45" or name in ("degreedist7", "degmixtri6"))
]


@pytest.mark.parametrize("method", ["auto", "chain"])
@pytest.mark.parametrize("name", QUICK)
def test_the_class_law(name, method):
    assert total_variation(CASES[name]["args"], method) < 0.05


@pytest.mark.parametrize("name", ["degreefull6", "degmixing6", "degdistmix5"])
def test_the_class_law_of_built_graphs(name):
    assert total_variation(CASES[name]["args"], "direct") < 0.05


def numbers(sample):
    networks = space(sample.population, "undirected")
    return np.array([networks.number(graph.get_edgelist()) for graph in sample.g])


@pytest.mark.parametrize("method", ["direct", "chain", "enumerate"])
@pytest.mark.parametrize(
    "chances",
    [np.full(7, 1 / 7), stats.binom(6, 0.5).pmf(range(7)), [0.05, 0.2, 0.1, 0.35, 0.15, 0.1, 0.05]],
    ids=["uniform", "binomial", "non-traditional"],
)
def test_table_1_of_the_paper(chances, method):
    sample = ergmx.sample_ccm(
        ["edges"], ["np"], [[chances]], 4, sample_size=8000, stats_only=False, method=method, seed=1
    )
    ties = space(4, "undirected").bits.sum(axis=1)
    assert_same_law(numbers(sample), np.array([chances[m] / comb(6, m) for m in ties]))


def test_each_count_is_equally_likely_and_impossible_laws_are_refused():
    shares = (
        ergmx.sample_ccm("edges", "uniform", None, 4, sample_size=14_000, seed=1)
        .mcmc_stats["edges"]
        .value_counts(normalize=True)
    )
    np.testing.assert_allclose(shares, np.full(7, 1 / 7), atol=0.012)
    with pytest.raises(ergmx.ArgumentError, match="from 0 to 6, has 8 values"):
        ergmx.sample_ccm("edges", "np", [[[1 / 8] * 8]], 4)
    with pytest.raises(ergmx.ArgumentError, match="not negative"):
        ergmx.sample_ccm("edges", "np", [[[0.6, -0.1, 0.5, 0, 0, 0, 0]]], 4)


@pytest.mark.parametrize(
    ("name", "method"),
    [(name, "direct") for name in ("mixing5", "degreefull5", "degmixing5", "degdistmix5")]
    + [("degmixtri5", "chain"), ("degmixtri5", "enumerate")],
)
def test_graphs_within_a_class_are_equally_frequent(name, method):
    sample = ergmx.sample_ccm(
        **CASES[name]["args"], sample_size=12_000, stats_only=False, method=method, seed=1
    )
    rows, sizes, _ = exact_classes(CASES[name]["args"])
    size_of, drawn = (
        dict(zip(map(tuple, rows.tolist()), sizes, strict=True)),
        list(map(tuple, sample.mcmc_stats.to_numpy().tolist())),
    )
    totals, pairs = Counter(drawn), Counter(zip(drawn, numbers(sample), strict=True))
    statistic = sum(n**2 * size_of[row] / totals[row] for (row, _), n in pairs.items()) - len(drawn)
    assert statistic < 1.1 * stats.chi2.isf(1e-4, sum(size_of[row] - 1 for row in totals))


def test_repaired_and_mixed_graphs_are_uniform():
    """A 5-regular graph on 8 vertices is the complement of cycles, and is built by repair."""
    sample = ergmx.sample_ccm(
        "degreedist",
        "dirmult",
        [[[0, 0, 0, 0, 0, 1]]],
        8,
        sample_size=3000,
        stats_only=False,
        seed=1,
    )
    shapes = Counter(
        max(graph.complementer(loops=False).connected_components().sizes()) for graph in sample.g
    )
    ways = np.array([315, 672, 2520])  # of two 4-cycles, a 3- and a 5-cycle, and one 8-cycle
    assert (
        stats.chisquare([shapes[size] for size in (4, 5, 8)], 3000 * ways / ways.sum()).pvalue
        > 1e-3
    )


def test_every_degree_count_on_seven_vertices_is_judged_right():
    every = np.array(
        [np.bincount(x, minlength=7) for x in combinations_with_replacement(range(7), 7)]
    )
    assert sorted(every[_is_graphic(every.astype(float))].tolist()) == sorted(
        row[:-1] for row in SIZES["7"]["degreedist"]
    )
