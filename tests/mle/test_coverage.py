"""Counting and sampling dyads, against going through them all."""

import igraph
import numpy as np
import pytest
from scipy.special import expit, logit

import ergmx
from ergmx_core import folding
from ergmx_core.interfaces import ShortRange
from ergmx_core.model import build_model
from ergmx_core.runner import Runner
from ergmx_mle import coverage, design
from support.definitions import DEFINITIONS, make_network, possible_dyads
from support.reference import network


def tally(model):
    """The ties and gaps at each distinct row of changes."""
    parts = list(design.DyadDesign(model, Runner()))
    changes = np.vstack([rows.changes @ np.eye(len(model.names)) for rows in parts])
    counts = np.vstack([np.column_stack([rows.ties, rows.gaps]) for rows in parts])
    distinct, group = np.unique(changes.round(9) + 0, axis=0, return_inverse=True)
    return distinct.tolist(), [np.bincount(group, column).tolist() for column in counts.T]


@pytest.mark.parametrize("kind", DEFINITIONS)
@pytest.mark.parametrize("constraints", ["", "blocks('group', levels2=1)"])
def test_far_pairs_are_counted_exactly(monkeypatch, kind, constraints):
    dyads = np.array(possible_dyads(40, kind))
    draw = np.random.default_rng(1).random((40, 40))
    draw = np.minimum(draw, 4 * draw.T)[tuple(dyads.T)]  # so that some ties are returned
    graph = make_network(40, kind, dyads[draw < 0.06], dyads[draw > 0.98])
    monkeypatch.setattr(coverage, "_LISTING_COST", 1e-3)
    checked = 0
    for term in DEFINITIONS[kind]:
        model = build_model(graph, f"nodecov('score') + {term}", constraints=constraints)
        if model.live_terms and all(isinstance(t.kernel, ShortRange) for t in model.live_terms):
            monkeypatch.setattr(design, "FEW_DYADS", np.inf)
            expected = tally(model)
            monkeypatch.setattr(design, "FEW_DYADS", 0)
            assert tally(model) == expected, term
            checked += 1
    assert checked > 8


@pytest.mark.parametrize("extra", ["", " + triangle", " + nodematch('Race', diff=TRUE)"])
def test_a_pilot_changes_nothing_and_a_sample_is_declared(monkeypatch, extra):
    graph, formula = network("faux.mesa.high"), "edges + absdiff(x)" + extra
    options = {"estimate": "MPLE", "data": {"x": np.random.default_rng(1).normal(size=205)}}
    exact = ergmx.ergm(graph, formula, **options)
    monkeypatch.setattr(folding, "MAX_CELLS", 100)
    monkeypatch.setattr(design, "_PILOT_DYADS", 1000)
    piloted = ergmx.ergm(graph, formula, **options)
    assert piloted.coef.to_numpy() == pytest.approx(exact.coef.to_numpy(), rel=1e-6)
    assert piloted.stderr.to_numpy() == pytest.approx(exact.stderr.to_numpy(), 1e-3, nan_ok=True)
    assert (piloted.nobs, piloted.notes) == (exact.nobs, exact.notes)
    monkeypatch.setattr(design, "MAX_DYADS", 10_000)
    sampled = ergmx.ergm(graph, formula, **options)
    assert (np.abs(sampled.coef - exact.coef) < 0.5 * exact.stderr)[exact.estimated].all()
    assert any("sample of one in 4.18" in note for note in sampled.notes)
    assert "4.18" in repr(sampled.marginal_effects())


def test_a_sparse_pair_covariate_costs_only_its_entries():
    n, rng = 50_000, np.random.default_rng(1)
    kin = igraph.Graph(n, rng.permutation(n).reshape(-1, 2).tolist())
    options = {"formula": "edges + edgecov(kin)", "data": {"kin": kin}}
    (graph,) = ergmx.simulate(igraph.Graph(n), coef=[-11, 10], seed=1, **options)
    ties, among_kin = ergmx.summary_stats(graph, **options)
    others = n * (n - 1) / 2 - n / 2
    assert among_kin == pytest.approx(n / 2 * expit(-1), abs=4 * 70)
    assert ties - among_kin == pytest.approx(others * expit(-11), abs=4 * 145)
    fit = ergmx.ergm(graph, **options)
    exact = logit([(ties - among_kin) / others, among_kin / (n / 2)])
    assert (fit.coef.cumsum().tolist(), fit.notes) == (pytest.approx(exact), ())
