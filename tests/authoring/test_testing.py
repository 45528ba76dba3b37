"""The checks find planted faults, and pass our own plugins."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import igraph
import numpy as np
import pytest

import ergmx
from ergmx import testing
from ergmx_core._informed import InformedKernel
from ergmx_core.additions import BirthTable
from ergmx_core.formula.arguments import Attribute
from ergmx_core.hookspecs import hookimpl
from ergmx_core.interfaces import Declaration, Distribution
from ergmx_mle._penalty import QuadraticPenalty
from ergmx_terms.factors import nodematch
from ergmx_terms.triads import triangle
from support.definitions import DEFINITIONS, make_network, possible_dyads
from support.reference import network


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_our_terms_pass(kind):
    graph = make_network(9, kind, possible_dyads(9, kind)[::2])
    testing.check_term(graph, " + ".join(DEFINITIONS[kind]))


class Faulty:
    @hookimpl
    def ergmx_terms(self):
        def claims(build, **fields):
            return lambda net: replace(build(net), **fields)

        def coarse(net, attr: Attribute):
            return replace(nodematch(net, attr), classes=np.zeros(net.n, int))

        return [
            Declaration("independent", claims(triangle, independent=True)),
            Declaration("bounded", claims(triangle, maximum=1)),
            Declaration("coarse", coarse),
        ]

    @hookimpl
    def ergmx_distributions(self):
        def pulled(model, coef):
            return Distribution(coef, partial(QuadraticPenalty, np.array([4.0]), np.array([0.3])))

        return [Declaration("pulled", pulled)]


@pytest.fixture
def registry():
    return ergmx.Registry("ergmx_terms", Faulty())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("independent", "claims dyad independence"),
        ("bounded", r"(?s)declared bound.*ties \[(\(\d+, \d+\)(, )?){5}\]"),
        ("coarse('Sex')", "same classes"),
    ],
)
def test_false_claims_are_found(registry, formula, message):
    with pytest.raises(AssertionError, match=message):
        testing.check_term(network("faux.mesa.high"), formula, registry=registry)


def test_a_fault_that_only_high_degrees_show_is_found(registry):
    @ergmx.term(registry=registry, jit=False)
    def hubs(net, i, j, out):
        out[0] = net.degree(i) > 20

    with pytest.raises(AssertionError, match="order of toggles"):
        testing.check_term(network("ecoli2"), "hubs", registry=registry)


def test_a_recount_shows_a_smallest_failing_network():
    testing.check_term(network("kapferer"), "triangle", recount=lambda g: len(g.list_triangles()))
    with pytest.raises(
        AssertionError, match=r"(?s)comes to 1 or 3.*ties \[(\(\d+, \d+\)(, )?){3}\]"
    ):
        testing.check_term(
            network("kapferer"), "triangle", recount=lambda g: 3 * len(g.list_triangles())
        )


class Misreported(BirthTable):
    """Draws as it should, but tells the Hastings ratio another chance."""

    @property
    def alias(self):
        return BirthTable(self.space, self.log_odds, self.n_ties).alias

    @property
    def chance(self):
        return 1.15 * super().chance


@dataclass
class WrongRatio:
    def prepare(self, births):
        return partial(InformedKernel, Misreported(births.space, births.log_odds, 3), (1, 0, 0))

    def tuned(self, moves):
        return self


def test_a_wrong_hastings_ratio_is_found():
    testing.check_proposal(igraph.Graph(6), "edges + triangle")
    with pytest.raises(AssertionError, match=r"(?s)Hastings ratio.*The network is"):
        testing.check_proposal(igraph.Graph(6), "edges + triangle", proposal=WrongRatio())


def test_a_constraint_must_reach_exactly_what_it_allows():
    ring = igraph.Graph.Ring(5)
    testing.check_constraint(ring, "degrees", lambda g: g.degree() == [2] * 5)
    testing.check_constraint(ring, "bd(minout=1, maxout=2)", lambda g: set(g.degree()) <= {1, 2})
    with pytest.raises(AssertionError, match="never reached"):
        testing.check_constraint(ring, "degrees", lambda g: g.ecount() == 5)
    with pytest.raises(AssertionError, match=r"(?s)not allowed.*the empty one"):
        testing.check_constraint(ring, "bd(maxout=2)", lambda g: set(g.degree()) <= {1, 2})


def test_a_distribution_must_have_its_log_weight(registry):
    check = partial(
        testing.check_distribution, igraph.Graph(5), "edges", "pulled", registry=registry
    )
    check(lambda x: -0.3 * (x[0] - 4) ** 2)
    with pytest.raises(AssertionError, match="right law"):
        check(lambda x: -0.25 * (x[0] - 4) ** 2)


def test_a_network_too_large_to_enumerate_is_refused():
    with pytest.raises(ergmx.ArgumentError, match="16 free dyads"):
        testing.check_proposal(network("flomarriage"))


@pytest.mark.parametrize("name", ["ergmx.h", "abi.pxd"])
def test_the_example_plugin_has_a_true_copy_of_the_interface(name):
    root = Path(__file__).parents[2]
    ours, copy = root / "ergmx_core/src/ergmx_core", root / "plugins/example/src/ergmx_example"
    assert (copy / name).read_text() == (ours / name).read_text()
