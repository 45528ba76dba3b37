"""Whether a term's changes can be those of any statistic, and keep the term's claims.

They can if adding two ties in either order gives the same total, and if a dyad's change does not
depend on its own state. Random networks on a few vertices are tried, smallest first, and then the
given one. A failure is reduced until no tie can be left out of it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from ergmx_core.arrays import Dyads, Floats, as_dyads, unique_dyads
from ergmx_core.convert import as_graph
from ergmx_core.counting import count, per_statistic, track
from ergmx_core.dyads import DyadSet
from ergmx_core.errors import CheckError
from ergmx_core.interfaces import Term
from ergmx_core.network import Network

Recount = Callable[[Any], Any]
Fault = Callable[[Dyads], str]
"""Describes what is wrong on the network with these ties, or gives an empty string."""

_MAX_TIES = 2000  # of the given network
_MAX_REDUCTIONS = 400


def check_changes(
    network: Network, term: Term, n_trials: int, recount: Recount | None = None
) -> None:
    """Raise `CheckError` with a small network on which the term fails, if one is found."""
    checker = _Checker(network, term, recount)
    rng = np.random.default_rng(0)
    for dyads in _small_sets(network, n_trials, rng):
        ties = dyads[rng.random(len(dyads)) < rng.uniform(0.2, 0.9)]
        checker.insist(partial(checker.pair_fault, dyads), ties)
        checker.insist(checker.total_fault, ties)
    checker.insist(checker.total_fault, np.array(network.ties[:_MAX_TIES]))


def _small_sets(network: Network, n_trials: int, rng: np.random.Generator) -> Iterator[Dyads]:
    """All the dyads among a few vertices. Those of a few ties are likely to have much in common."""
    possible = DyadSet.possible(network)
    for size in range(2, min(network.n, 5 if network.directed else 7) + 1):
        for trial in range(n_trials):
            vertices = rng.choice(network.n, size, replace=False)
            if trial % 2 and len(network.ties):
                tied = network.ties[rng.integers(len(network.ties)) :][:size].ravel()
                vertices = np.array(list(dict.fromkeys([*tied, *vertices]))[:size])
            dyads = unique_dyads(as_dyads(list(permutations(vertices, 2)), network.directed))
            yield dyads[possible.contains(dyads)]


class _Checker:
    def __init__(self, network: Network, term: Term, recount: Recount | None) -> None:
        self.network, self.term, self.recount = network, term, recount

    def insist(self, fault: Fault, ties: Dyads) -> None:
        if not fault(ties):
            return
        length, attempts = max(len(ties) // 2, 1), 0
        while length and attempts < _MAX_REDUCTIONS:
            for start in range(0, len(ties), length):
                fewer, attempts = (
                    np.delete(ties, slice(start, start + length), axis=0),
                    attempts + 1,
                )
                if fault(fewer):
                    ties = fewer
                    break
            else:
                length //= 2
        raise CheckError(
            f"{fault(ties)}\nThe network is {describe(ties)}, with vertices numbered from 0."
        )

    def _differ(self, one: Floats, other: Floats, size: float) -> str:
        """In words, the first statistic in which two vectors differ by more than rounding."""
        unequal = np.flatnonzero(~(np.abs(one - other) <= 1e-9 * size))
        if not len(unequal):
            return ""
        at = unequal[0]
        return f"{self.term.names[at]} comes to {one[at]:.8g} or {other[at]:.8g}"

    def pair_fault(self, dyads: Dyads, ties: Dyads) -> str:
        """Toggle each dyad in turn, and see what that does to the changes of them all."""
        tracker, _ = track(self.network, [self.term], ties)
        before, tied = tracker.changes(dyads)
        after = np.empty((len(dyads), *before.shape))
        for at in range(len(dyads)):
            tracker.toggle_all(dyads[at : at + 1])
            after[at] = tracker.changes(dyads)[0]
            tracker.toggle_all(dyads[at : at + 1])
        size, sign = float(np.abs(after).max(initial=0)), np.where(tied, -1, 1)[:, None]
        totals = (sign * before)[:, None] + sign * after  # of toggling one dyad and then another
        own = np.einsum("aas->as", after)
        names = [str(tuple(dyad)) for dyad in dyads.tolist()]
        for a in np.argwhere(np.abs(own - before) > 1e-9 * size)[:1, 0]:
            return (
                f"The change for {names[a]} depends on whether it is a tie: "
                f"{self._differ(before[a], own[a], size)}. It must be the same either way."
            )
        for a, b in np.argwhere(np.abs(totals - totals.swapaxes(0, 1)) > 1e-9 * size)[:1, :2]:
            return (
                f"The changes depend on the order of toggles. Over {names[a]} and {names[b]}, "
                f"{self._differ(totals[a, b], totals[b, a], size)}, by which is first."
            )
        for a, b in np.argwhere((np.abs(after - before) > 1e-9 * size) & self.term.independent)[
            :1, :2
        ]:
            return (
                f"The term claims dyad independence, but the change for {names[b]} depends on "
                f"{names[a]}: {self._differ(before[b], after[a, b], size)}."
            )
        return self._claim_fault(dyads, before, size)

    def _claim_fault(self, dyads: Dyads, changes: Floats, size: float) -> str:
        term = self.term
        if term.increasing and (changes < -1e-9 * size).any():
            return "The term claims to be increasing, but adding a tie lowers it."
        if term.independent and term.classes is not None:
            first: dict[tuple[int, ...], Floats] = {}
            for pair, change in zip(
                as_dyads(term.classes[dyads], self.network.directed), changes, strict=True
            ):
                if differ := self._differ(first.setdefault(tuple(pair), change), change, size):
                    return f"Two dyads between the same classes have different changes: {differ}."
        return ""

    def total_fault(self, ties: Dyads) -> str:
        """Count the whole network in two orders, and against the claimed bounds and the recount."""
        terms = [self.term]
        stats = count(self.network, terms, ties)
        size = float(np.abs([stats, per_statistic(terms, "empty")]).max()) * 10 + 1e-3
        if differ := self._differ(stats, count(self.network, terms, ties[::-1].copy()), size):
            return f"The changes depend on the order of toggles: added in reverse, {differ}."
        bounded = np.clip(stats, per_statistic(terms, "minimum"), per_statistic(terms, "maximum"))
        if differ := self._differ(stats, bounded, size):
            return f"A statistic passes its declared bound: {differ}, which is the bound."
        if self.recount:
            expected = np.ravel(self.recount(as_graph(self.network, ties))).astype(float)
            if expected.shape != stats.shape:
                return f"The recount gives {len(expected)} statistics, and the term {len(stats)}."
            if differ := self._differ(stats, expected, size):
                return f"The changes do not add up to the recount: {differ}."
        return ""


def describe(ties: Dyads) -> str:
    if not len(ties):
        return "the empty one"
    return f"the one with the ties {[tuple(tie) for tie in ties[:30].tolist()]}" + " ..." * (
        len(ties) > 30
    )
