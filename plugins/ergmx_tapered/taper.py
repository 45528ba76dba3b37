"""The tapered law: an ERGM less the sum of tau * (statistic - centre) ** 2.

There is a tau and a centre for each coefficient that is not an offset. A curved term's coefficient
stands for its weighted statistic at the starting decay.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ergmx_core.arrays import Floats, Mask, joined
from ergmx_core.checks import named_vector
from ergmx_core.counting import count
from ergmx_core.errors import ArgumentError, FormulaError, listing
from ergmx_core.formula.arguments import Number
from ergmx_core.formula.build import Terms
from ergmx_core.formula.values import as_numbers
from ergmx_core.interfaces import Distribution, Parameter, Term
from ergmx_core.model import Model
from ergmx_core.network import Network
from ergmx_mle.penalty import Bridge, Penalty
from ergmx_terms.operators.arithmetic import linear

DEFAULT_R = 2.0

_GIVEN_CENTRES = (
    "the standard errors take the centres as given. Those of ergm_tapered allow for centres that "
    "come from the data."
)


def _taperable(term: Term) -> Mask:
    return np.array([not p.offset and p.reach == np.inf for p in term.parameters], bool)


def names_of(terms: Sequence[Term]) -> list[str]:
    """The statistics that can be tapered."""
    return [p.name for t in terms for p, ok in zip(t.parameters, _taperable(t), strict=True) if ok]


def spread_over(terms: Sequence[Term], flags: Sequence[bool]) -> Mask:
    """A flag for each term as one for each of `names_of`."""
    return np.repeat(np.array(flags, bool), [_taperable(term).sum() for term in terms])


@dataclass(frozen=True, eq=False)
class _Unweighted:
    """The curve of a term that is only there to be tapered."""

    term: Term
    parameters: Sequence[Parameter] = ()

    def eta(self, theta: Floats) -> Floats:
        return np.zeros(len(self.term.names))

    def jacobian(self, theta: Floats) -> Floats:
        return np.zeros((len(self.term.names), 0))

    def near(self, theta: Floats) -> Term:
        return replace(self.term, curve=self)


def _weighted_statistics(net: Network, term: Term) -> Term:
    """For a curved term, the statistics that its coefficients multiply at the starting decay."""
    assert term.curve is not None
    start = np.array([1.0 if p.reach == np.inf else p.start for p in term.parameters])
    local = term.curve.near(start)
    assert local.curve is not None
    weights = local.curve.jacobian(start)[:, _taperable(term)].T
    names = [f"{name} (tapered)" for name in names_of([term])]
    weighted = linear(net, names, [replace(local, curve=None)], weights)
    return replace(weighted, curve=_Unweighted(weighted), source=term.source)


def observed(net: Network, terms: Sequence[Term]) -> Floats:
    """The network's values of `names_of`."""
    return joined(
        count(net, [_weighted_statistics(net, term)])
        if term.curve
        else count(net, [term])[_taperable(term)]
        for term in terms
        if _taperable(term).any()
    )


def default_tau(centres: Floats, r: float) -> Floats:
    return 1 / (r**2 * np.maximum(np.abs(centres), 1))


@dataclass(frozen=True, eq=False)
class _TermTaper:
    """One term's part of the penalty. Called on a model, it gathers all the parts."""

    centre: Floats
    tau: Floats
    bridge: Bridge | None = None

    def __call__(self, model: Model) -> Penalty:
        if any(term.law and not isinstance(term.law, _TermTaper) for term in model.terms):
            raise FormulaError("Taper() cannot be combined with a term that has a law of its own.")
        parts = [
            term.law
            if isinstance(term.law, _TermTaper)
            else _TermTaper(*np.zeros((2, len(term.names))))
            for term in model.terms
        ]
        starts = np.cumsum([0, *(len(part.tau) for part in parts)]).tolist()
        bridges = (
            replace(part.bridge, statistic=start + part.bridge.statistic)
            for part, start in zip(parts, starts, strict=False)
            if part.bridge
        )
        centre, tau = joined(part.centre for part in parts), joined(part.tau for part in parts)
        return Penalty(centre, tau, next(bridges, None))


def taper_terms(
    net: Network, terms: Sequence[Term], tau: Floats, centres: Floats, bridge: Bridge | None = None
) -> list[Term]:
    """The terms under the penalty. A curved one is followed by its weighted statistic.

    The bridge's statistic is a position among `names_of`.
    """
    result, done = [], 0
    for term in terms:
        places = np.flatnonzero(_taperable(term))
        own, done = slice(done, done + len(places)), done + len(places)
        if term.curve or not tau[own].any():
            result.append(term)
        if tau[own].any():
            held = _weighted_statistics(net, term) if term.curve else term
            places = np.arange(len(places)) if term.curve else places
            whole = np.zeros((2, len(held.names)))
            whole[:, places] = centres[own], tau[own]
            law = _TermTaper(whole[0], whole[1])
            if bridge and own.start <= bridge.statistic < own.stop:
                at = int(places[bridge.statistic - own.start])
                law = replace(law, bridge=replace(bridge, statistic=at))
            result.append(replace(held, law=law))
    return result


def read_bridge(values: Any) -> Bridge | None:
    """From the numbers of `write_bridge`."""
    if values is None:
        return None
    row = as_numbers(values).ravel()
    if len(row) < 5 or not np.isfinite(row).all() or row[2] <= 0 or (row[3:] < 0).any():
        raise FormulaError("bridge must be that of a tapered fit.")
    return Bridge(int(row[0]), row[1], row[2], np.array(row[3:], float))


def write_bridge(bridge: Bridge | None) -> Floats | None:
    if bridge is None:
        return None
    return np.array([bridge.statistic, bridge.low, bridge.step, *bridge.heights])


def read_values(argument: str, values: Any, names: Sequence[str], least: float = -np.inf) -> Floats:
    vector = named_vector(argument, values, names)
    if (odd := ~(np.abs(vector) < 1e100) | (vector < least)).any():
        limit = f" and at least {least:g}" * bool(np.isfinite(least))
        raise ArgumentError(
            f"{argument} must be finite{limit}, but is not for {listing(np.array(names)[odd])}."
        )
    return vector


def check_r(r: Any) -> float:
    if not (isinstance(r, int | float | np.number) and 1e-6 <= float(r) <= 1e100):
        raise ArgumentError(f"r must be a positive number, such as 2, not {r!r}.")
    return float(r)


def Taper(
    net: Network,
    formula: Terms,
    coef: Any = None,
    m: Any = None,
    r: Number = DEFAULT_R,
    bridge: Any = None,
) -> list[Term]:
    """The terms, less the sum of `coef` * (statistic - `m`) ^ 2 in the log weight.

    `m` is by default the network's own statistics, and `coef` is 1 / (r ^ 2 * max(1, |m|)). Each
    has a value for every coefficient that is not an offset. See Fellows and Handcock (2017).
    `bridge` takes that of a fit with two peaks, and only speeds up the chains.
    """
    names = names_of(formula)
    if m is None and len(net.missing):
        raise FormulaError("with missing dyads the observed statistics are unknown, so give m.")
    centres = observed(net, formula) if m is None else read_values("m", m, names)
    tau = default_tau(centres, check_r(r)) if coef is None else read_values("coef", coef, names, 0)
    first, *rest = taper_terms(net, formula, tau, centres, read_bridge(bridge))
    return [replace(first, reading=_GIVEN_CENTRES), *rest]


def tapered(model: Model, coef: Floats, tau: Any, centers: Any) -> Distribution:
    """The ERGM less the sum of `tau` * (statistic - `centers`) ^ 2, with a value for each."""
    if model.curved or model.law:
        raise FormulaError("this model needs Taper() in its formula instead.")
    centres = read_values("centers", centers, model.names)
    return Penalty(centres, read_values("tau", tau, model.names, 0)).distribution(coef)
