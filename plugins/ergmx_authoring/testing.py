"""Checks for a plugin's own test suite. Each raises `CheckError`, which is an `AssertionError`.

All but `check_term` compare the networks that a chain visits with the exact law, so they need a
network with at most 16 free dyads: 6 vertices, or 4 with direction. They are seeded.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from ergmx_authoring.consistency import Recount, check_changes, describe
from ergmx_core.arrays import Floats, Mask, find_dyads, unique_dyads
from ergmx_core.chains import Chains
from ergmx_core.checks import named_vector
from ergmx_core.convert import as_graph
from ergmx_core.counting import track
from ergmx_core.errors import ArgumentError, CheckError, blame
from ergmx_core.folding import log_odds
from ergmx_core.formula.build import build_distribution
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.syntax import parse
from ergmx_core.interfaces import Distribution, Proposal
from ergmx_core.model import Model, build_model
from ergmx_core.registry import Registry, default_registry
from ergmx_core.runner import Runner

Allowed = Callable[[Any], bool]

_TRIALS = 25
_MAX_DYADS = 16
_DRAWS = 40_000
_FALSE_ALARMS = 1e-6


def check_term(
    network: Any,
    formula: str,
    *,
    recount: Recount | None = None,
    data: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> None:
    """Check that each term's changes are those of a statistic, and that its claims hold.

    Args:
        recount: Computes the statistics of a one-term formula from a graph. Without it, a term
            that consistently counts the wrong thing passes.
    """
    model = build_model(network, formula, data=data, registry=registry)
    if recount and len(model.terms) != 1:
        raise ArgumentError("With recount, check one term at a time.")
    for term in model.terms:
        with blame(f"In {term.source}"):
            check_changes(model.network, term, _TRIALS, recount)


def check_proposal(
    network: Any,
    formula: str = "edges",
    coef: Any = None,
    *,
    constraints: str | None = None,
    proposal: Proposal | None = None,
    allowed: Allowed | None = None,
    data: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> None:
    """Check that the chain has the ERGM's law, which it lacks if a Hastings ratio is wrong.

    Args:
        coef: By default -0.4, 0.3, -0.4 and so on.
        proposal: By default the one that the registry chooses for the model.
        allowed: Whether a graph meets the constraints. Without it, the networks that a dependent
            constraint allows are taken to be those that the chain reaches.
    """
    model = build_model(network, formula, constraints=constraints, data=data, registry=registry)
    theta = _coefficients(model, coef)
    local = replace(model.near(theta), proposal=proposal or model.proposal)
    eta = local.eta(theta)
    _check_law(local, Distribution(eta), lambda stats: log_odds(stats, eta), allowed)


def check_constraint(
    network: Any,
    constraints: str,
    allowed: Allowed,
    *,
    data: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> None:
    """Check that chains reach exactly the graphs that `allowed` accepts, each as it should."""
    check_proposal(network, constraints=constraints, allowed=allowed, data=data, registry=registry)


def check_distribution(
    network: Any,
    formula: str,
    distribution: str,
    log_weight: Callable[[Floats], float],
    coef: Any = None,
    *,
    data: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> None:
    """Check that a registered distribution gives each network the weight that it should.

    Args:
        log_weight: Of a network with these statistics, up to a constant, linear part included.
        coef: By default 0.
    """
    model = build_model(network, formula, data=data, registry=registry)
    theta = np.zeros(len(model.parameters)) if coef is None else _coefficients(model, coef)
    local, scope = (
        model.near(theta),
        Scope(model.network, registry or default_registry(), data or {}),
    )
    law = build_distribution(parse(distribution), scope, local, local.eta(theta))
    _check_law(local, law, lambda stats: np.array([log_weight(row) for row in stats], float), None)


def _coefficients(model: Model, coef: Any) -> Floats:
    if coef is None:
        return np.resize([-0.4, 0.3], len(model.parameters))
    return named_vector("coef", coef, model.parameter_names)


class _Enumeration:
    """Every network that could be allowed. Network number k has the dyads that are bits of k."""

    def __init__(self, model: Model, every_dyad: bool) -> None:
        network = model.network
        space = replace(model, constraints=()).free_dyads if every_dyad else model.free_dyads
        if not 0 < len(space) <= _MAX_DYADS:
            raise ArgumentError(
                f"This check lists all networks, so it needs 1 to {_MAX_DYADS} free dyads, not "
                f"{len(space)}. Use 6 vertices, or 4 with direction."
            )
        self.dyads = unique_dyads(np.concatenate([dyads for _, dyads in space.chunks(_MAX_DYADS)]))
        self.fixed = network.ties[~space.contains(network.ties)]
        self.bits = np.arange(2 ** len(self.dyads))[:, None] >> np.arange(len(self.dyads)) & 1 == 1
        tracker, stats = track(network, model.terms, self.fixed)
        self.stats = np.tile(stats, (len(self.bits), 1))
        for step in range(1, len(self.bits)):  # in Gray code, one toggle at a time
            bit = (step & -step).bit_length() - 1
            stats = stats + tracker.toggle_all(self.dyads[bit : bit + 1])
            self.stats[step ^ step >> 1] = stats

    def ties(self, number: int) -> Any:
        return np.concatenate([self.fixed, self.dyads[self.bits[number]]])

    def number(self, ties: Any) -> int:
        found = find_dyads(ties, self.dyads)
        return int((1 << found[found >= 0]).sum())

    def refuse(self, among: Mask, problem: Callable[[int], str]) -> None:
        """Fail on the network with the fewest ties among these, if there is any."""
        if among.any():
            number = int(np.where(among, self.bits.sum(axis=1), np.inf).argmin())
            raise CheckError(
                f"{problem(number)}\nThe network is {describe(self.ties(number))}, with vertices "
                "numbered from 0."
            )


def _check_law(
    model: Model, law: Distribution, log_weight: Callable[[Floats], Floats], allowed: Allowed | None
) -> None:
    networks = _Enumeration(model, every_dyad=allowed is not None)
    with Runner(n_jobs=1, progress=False) as runner:
        chains = Chains(model, np.random.SeedSequence(0), runner)
        chains.aim(model, law)
        chains.settle(200, max_sweeps=100_000)
        interval = min(math.ceil(4 * chains.steps_per_effective_draw), 5000)
        drawn = chains.run(_DRAWS // len(chains.states), interval, keep_networks=True).networks
    seen = np.bincount([networks.number(ties) for ties in drawn], minlength=len(networks.bits))
    support = np.ones(len(seen), bool) if model.has_free_toggles else seen > 0
    if allowed:
        graphs = (as_graph(model.network, networks.ties(k)) for k in range(len(seen)))
        support = np.array([bool(allowed(graph)) for graph in graphs])
    weight = np.where(support, log_weight(networks.stats), -np.inf)
    networks.refuse(
        (seen > 0) & (weight == -np.inf),
        lambda _: "The chain reached a network that is not allowed.",
    )
    expected = len(drawn) * special.softmax(weight)
    networks.refuse(
        (seen == 0) & (expected > 25),
        lambda _: "The chain never reached a network that is allowed.",
    )
    # Errors too small to show in one network add up over those with as many ties, or as likely.
    by_likelihood = np.searchsorted(np.quantile(weight[seen > 0], np.arange(1, 20) / 20), weight)
    for groups in (np.arange(len(seen)), networks.bits.sum(axis=1), by_likelihood):
        _compare(networks, groups, seen, expected)


def _compare(networks: _Enumeration, groups: Any, seen: Any, expected: Floats) -> None:
    found, wanted = np.bincount(groups, seen), np.bincount(groups, expected)
    # The Poisson deviance bounds the log chance of a count this far off.
    surprise = special.kl_div(found, np.maximum(wanted, 1e-300))
    wrong = surprise > np.log(2 * np.count_nonzero(wanted) / _FALSE_ALARMS)
    networks.refuse(
        wrong[groups] & (expected > 0),
        lambda k: (
            f"The chain does not have the right law: it drew networks like this one "
            f"{found[groups[k]]:.0f} times where {wanted[groups[k]]:.1f} were expected. "
            "A Hastings ratio or a log weight is wrong."
        ),
    )
