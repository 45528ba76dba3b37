"""The chain's stationary law against exact enumeration, and its promises about runs."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import ergmx
from ergmx_core import dyads, folding, sampler
from ergmx_core.additions import Additions, BirthTable
from ergmx_core.dyads import DyadSet
from ergmx_core.informed import InformedProposal
from ergmx_core.interfaces import Distribution
from ergmx_core.model import build_model
from ergmx_core.network import Network
from ergmx_core.sampler import ChainState, Plan, Sampler
from support.definitions import make_network
from support.enumeration import assert_same_law, drawn_numbers, law, space
from support.reference import network

MODELS = {
    "undirected": (5, ["edges", "nodematch('group')", "gwesp(0.5, fixed=TRUE)"], [0.8, 0.4]),
    "directed": (4, ["edges", "nodeicov('score')", "mutual", "transitiveties"], [0.7, 0.9, 0.3]),
    "bipartite": (6, ["edges", "edgecov('cost')", "gwb1dsp(0.4, fixed=TRUE)"], [0.3, 0.5]),
}


def check_law(kind, edges, proposal=None):
    n, terms, others = MODELS[kind]
    networks, coef = space(n, kind), [edges, *others]
    model = build_model(make_network(n, kind, []), " + ".join(terms))
    numbers, draws = drawn_numbers(
        networks, replace(model, proposal=proposal or model.proposal), coef, 40_000, 150
    )
    assert_same_law(numbers, law(networks.statistics(terms) @ coef))
    assert np.allclose(draws.stats.reshape(len(numbers), -1), networks.statistics(terms)[numbers])


class Aimed(Additions):
    """Keeps closing two-paths, which is normally given up on networks as crowded as these."""

    def shares(self, births):
        return super().shares(replace(births, n_ties=1))

    def tuned(self, moves):
        return self


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("edges", [-2.5, 0.5], ids=["sparse", "dense"])
def test_stationary_law(kind, edges):
    check_law(kind, edges)


@pytest.mark.parametrize("edges", [-2.5, 0.5], ids=["sparse", "dense"])
@pytest.mark.parametrize(("kind", "shares"), [("undirected", (0.7, 0)), ("directed", (0.5, 0.3))])
def test_stationary_law_with_aimed_additions(storage, kind, shares, edges):
    check_law(kind, edges, InformedProposal(Aimed(*shares)))


@pytest.mark.parametrize("kind", MODELS)
def test_stationary_law_with_the_tables_of_large_networks(monkeypatch, kind):
    monkeypatch.setattr(folding, "MAX_CELLS", 1)
    monkeypatch.setattr(folding, "_MAX_BINNED_CELLS", 4)
    monkeypatch.setattr(dyads, "_GRID_LIMIT", 0)
    check_law(kind, -1.0)


def test_an_infinite_coefficient_does_not_trap_the_chain():
    """No single toggle leads from degree 1 to degree 3."""
    networks, terms = space(5, "undirected"), ["edges", "degree(c(0, 2, 3))"]
    model = build_model(make_network(5, "undirected", []), " + ".join(terms))
    numbers, _ = drawn_numbers(networks, model, [0.2, 0.1, -np.inf, 0.1], 8000, 200)
    stats = networks.statistics(terms)
    assert_same_law(numbers, law(stats @ [0.2, 0.1, 0, 0.1], stats[:, 2] == 0))


@pytest.mark.parametrize("max_cells", [1, folding.MAX_CELLS], ids=["dyad by dyad", "by cells"])
@pytest.mark.parametrize("kind", MODELS)
def test_independent_dyads_are_drawn_exactly(monkeypatch, kind, max_cells):
    monkeypatch.setattr(folding, "MAX_CELLS", max_cells)
    n = {"undirected": 4, "directed": 3, "bipartite": 5}[kind]
    networks, terms, coef = (
        space(n, kind),
        ["edges", "nodematch('group')", "edgecov('cost')"],
        [-0.4, 1, 0.4],
    )
    graphs = ergmx.simulate(make_network(n, kind, []), " + ".join(terms), coef, 4000, seed=1)
    numbers = [networks.number(graph.get_edgelist()) for graph in graphs]
    assert_same_law(numbers, law(networks.statistics(terms) @ coef), inflation=1)


def test_every_free_dyad_can_be_born():
    everything = dyads.DyadSet.possible(make_network(6, "undirected", [])).split(np.arange(6) % 2)
    births = BirthTable(everything, np.array([-np.inf, -900.0, np.inf]), 3)
    assert (births.chance > 0).all()
    assert births.chance @ everything.cell_sizes == pytest.approx(1)


@pytest.fixture(scope="module")
def warm():
    model = build_model(network("faux.mesa.high"), "edges + nodematch('Grade') + gwesp(0.5, TRUE)")
    chain = Sampler(model, Distribution(np.array([-6.2, 2.0, 1.2])), model.proposal, 200)
    start = ChainState.start(model, np.random.SeedSequence(1))
    return chain, chain.run(start, Plan(1, 5000), lambda steps: None).state


def test_a_pickled_snapshot_goes_on_identically(warm):
    chain, state = warm
    twin_chain, twin_state = pickle.loads(pickle.dumps(warm))
    plan, tick = Plan(20, 1000), lambda steps: None
    assert np.array_equal(
        chain.run(state, plan, tick).records, twin_chain.run(twin_state, plan, tick).records
    )


def test_slicing_does_not_change_a_run(warm, monkeypatch):
    chain, state = warm
    few, many = [], []
    whole = chain.run(state, Plan(5, 2000), few.append)
    monkeypatch.setattr(sampler, "_SLICE_SECONDS", 0)
    sliced = chain.run(state, Plan(5, 2000), many.append)
    assert sum(few) == sum(many) == 10_000
    assert len(many) > 10 * len(few)
    assert np.array_equal(whole.records, sliced.records)
    assert np.array_equal(whole.state.ties, sliced.state.ties)


@pytest.mark.parametrize(("kind", "shares"), [("undirected", (0.7, 0)), ("directed", (0.5, 0.3))])
def test_stationary_law_when_moves_are_drawn_ahead(kind, shares):
    """That happens only in very large networks, so all but a few vertices are kept out of it."""
    size, terms, coef = MODELS[kind][0], ["edges", "triangle"], [-1.0, 0.4]
    networks, graph = space(size, kind), Network(30_000, kind == "directed", [])
    model = build_model(graph, "edges + triangle").restricted(DyadSet.listed(graph, networks.dyads))
    model = replace(model, proposal=InformedProposal(Aimed(*shares)))
    numbers, _ = drawn_numbers(networks, model, coef, 40_000, 150)
    assert_same_law(numbers, law(networks.statistics(terms) @ coef))
