"""Every kernel against a recount from its definition."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ergmx
import ergmx_terms.plugin
from ergmx_core.arrays import unique_dyads
from ergmx_core.counting import track
from ergmx_core.model import build_model
from support.definitions import DEFINITIONS, adjacency, make_network, possible_dyads, recount
from support.reference import cases, network


@pytest.mark.parametrize("kind", DEFINITIONS)
@given(data=st.data())
def test_changes_equal_a_recount(storage, kind, data):
    n = data.draw(st.integers(4, 7))
    dyads = possible_dyads(n, kind)
    density = data.draw(st.sampled_from([0.15, 0.5, 0.85]))
    rng = np.random.default_rng(data.draw(st.integers(0, 1000)))
    ties = {dyad for dyad in dyads if rng.random() < density}
    terms = list(DEFINITIONS[kind])
    model = build_model(make_network(n, kind, sorted(ties)), " + ".join(terms))
    tracker, stats = track(model.network, model.terms)
    before = recount(kind, terms, adjacency(n, kind, ties))
    assert stats == pytest.approx(before)
    for dyad in data.draw(st.lists(st.sampled_from(dyads), min_size=1, max_size=5)):
        ties ^= {dyad}
        after = recount(kind, terms, adjacency(n, kind, ties))
        change = tracker.toggle_all(np.array([dyad], np.int32))
        wrong = [
            name
            for name, ok in zip(model.names, np.isclose(change, after - before), strict=True)
            if not ok
        ]
        assert not wrong
        assert (model.bounds[0] - 1e-9 <= after).all()
        assert (after <= model.bounds[1] + 1e-9).all()
        before = after


def examples(declaration, kind):
    """The models of the corpus, and of the list above, that use a term on this kind of network."""
    graph = network(f"syn_{kind}")
    names = (declaration.name, *declaration.aliases)
    formulas = [case["formula"] for case in cases("term_stats") if case["term"] in names]
    for formula in dict.fromkeys([*formulas, *EXTRA.get(declaration.name, [])]):
        with contextlib.suppress(ergmx.ErgmError):
            yield build_model(graph, formula)


EXTRA = {
    "localtriangle": ["localtriangle('prior')"],
    "hamming": ["hamming('prior', cov='contact', defaultweight=0.5)"],
    ":": ["nodecov('age'):nodematch('sex')"],
    "*": ["nodecov('age')*nodematch('sex')"],
}


@pytest.mark.parametrize(
    ("declaration", "kind"),
    [(term, kind) for term in ergmx_terms.plugin.ergmx_terms() for kind in term.kinds],
    ids=lambda value: getattr(value, "name", value),
)
@settings(max_examples=2)
@given(seed=st.integers(0, 1000))
def test_every_term_on_every_kind_of_network_tracks_a_recount(declaration, kind, seed):
    """The corpus vouches for counts from scratch. Here they must survive additions and removals."""
    models, rng = list(examples(declaration, kind)), np.random.default_rng(seed)
    assert models
    for model in models:
        ties = model.network.ties
        dyads = next(model.free_dyads.chunks(1000))[1]
        toggles = rng.permutation(np.concatenate([rng.choice(dyads, 60), rng.choice(ties, 60)]))
        tracker, stats = track(model.network, model.terms)
        ahead, tied = tracker.changes(toggles[:1])
        steps = np.array([tracker.toggle_all(dyad[None]) for dyad in toggles])
        assert steps[0] == pytest.approx(ahead[0] * (-1 if tied[0] else 1))
        recounted = model.statistics(unique_dyads(tracker.graph.ties()))
        # A sum keeps the rounding error of its largest step, which Exp() makes astronomical.
        rounding = len(steps) * np.spacing(np.abs(steps).max(axis=0))
        error = np.abs(stats + steps.sum(axis=0) - recounted)
        assert (error <= 1e-6 * np.maximum(1, np.abs(recounted)) + rounding).all(), model.formula


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_hubs_and_several_words_of_bits(storage, kind):
    n, rng = 150, np.random.default_rng(1)
    ties = [
        (i, j)
        for i, j in possible_dyads(n, kind)
        if rng.random() < (0.8 if min(i, j) < 2 else 0.01)
    ]
    terms = [term for term in DEFINITIONS[kind] if "sp(" in term or "ties" in term]
    stats = ergmx.summary_stats(make_network(n, kind, ties), " + ".join(terms))
    assert stats.to_numpy() == pytest.approx(recount(kind, terms, adjacency(n, kind, ties)))
