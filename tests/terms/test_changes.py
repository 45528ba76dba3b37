"""Every kernel against a recount from its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ergmx
import ergmx_terms.plugin
from ergmx_core.counting import track
from ergmx_core.model import build_model
from support.definitions import DEFINITIONS, adjacency, make_network, possible_dyads, recount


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


def test_every_term_has_a_definition_here():
    defined = {term.partition("(")[0] for terms in DEFINITIONS.values() for term in terms}
    declared = {declaration.name for declaration in ergmx_terms.plugin.ergmx_terms()}
    assert declared - defined <= {"offset"}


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
