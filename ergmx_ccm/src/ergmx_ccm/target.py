"""The law of the classes: the user's, restricted to those that exist."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ergmx_ccm.interfaces import Lattice, Law, Property
from ergmx_core.arrays import Dyads, Floats, Ints, Mask
from ergmx_core.counting import count
from ergmx_core.errors import ArgumentError, listing
from ergmx_core.independent import MAX_TIES
from ergmx_core.interfaces import Term
from ergmx_core.network import Network
from ergmx_core.runner import Runner

_LEAST_BATCH, _MAX_BATCH_ENTRIES = 1000, 2**21
# A law is refused if fewer of its proposals than this share are classes that exist.
_LEAST_YIELD, _TRIAL_PROPOSALS = 2e-5, 500_000
_MAX_ENTRIES_PER_CLASS = 500_000  # proposed values, which take about ten milliseconds


@dataclass(frozen=True, eq=False)
class Part:
    """A property, its columns among all the statistics, and its place in the user's list."""

    property: Property
    columns: slice
    place: int


class Allowance:
    """A limit on the work of both layers of rejection together, since their waste multiplies."""

    def __init__(self, wanted: int, names: Sequence[str], runner: Runner) -> None:
        self._names, self._runner = names, runner
        self._spent, self._limit = 0, _MAX_ENTRIES_PER_CLASS * max(wanted, _LEAST_BATCH)
        runner.begin("Drawing classes")

    def spend(self, entries: int) -> None:
        self._spent += entries
        self._runner.report(self._spent, self._limit)
        if self._spent > self._limit:
            raise ArgumentError(
                f"Too few draws from the law of {listing(self._names)} are classes that exist. "
                "Give it smaller variances or fewer degrees, or use a larger population."
            )


@dataclass(frozen=True, eq=False)
class Factor:
    law: Law
    lattice: Lattice
    columns: Ints

    def holds(self, rows: Floats) -> Mask:
        """Whether rows of its own statistics lie on the lattice."""
        inside: Any = ((rows >= self.lattice.low) & (rows <= self.lattice.high)).all(axis=1)
        for rule in self.lattice.rules:
            excess = rows @ rule.coefficients - rule.value
            inside &= (excess % rule.modulus if rule.modulus else excess) == 0
        return inside

    def draw(self, wanted: int, rng: np.random.Generator, allowance: Allowance) -> Floats:
        """By rejection, against the heaviest weight among all the proposals."""
        heaviest = -np.inf
        kept, marks = np.empty((0, len(self.columns))), np.empty(0)

        def more(batch: int) -> int:
            nonlocal heaviest, kept, marks
            allowance.spend(batch * len(self.columns))
            rows, log_weight = self.law.propose(batch, rng)
            log_weight = np.where(self.holds(rows), log_weight, -np.inf)
            heaviest = max(heaviest, log_weight.max())
            kept, marks = (
                np.vstack([kept, rows]),
                np.append(marks, log_weight + rng.exponential(size=batch)),
            )
            kept, marks = kept[marks > heaviest], marks[marks > heaviest]
            return len(kept)

        _until(more, wanted, self.lattice.names)
        return kept[:wanted]


def _until(more: Callable[[int], int], wanted: int, names: Sequence[str]) -> None:
    """Call `more` with numbers of proposals until it has found enough."""
    tried = found = 0
    while found < wanted:
        if tried >= _TRIAL_PROPOSALS and found < _LEAST_YIELD * tried:
            raise ArgumentError(
                f"The law of {listing(names)} has no mass, or next to none, on classes that exist. "
                "Check its parameters against the population: degree counts add up to the number "
                "of vertices, tie ends pair up, and no cell has more ties than pairs."
            )
        guess = int(1.1 * (wanted - found) * (tried + 1) / (found + 1))
        batch = min(max(guess, _LEAST_BATCH), _MAX_BATCH_ENTRIES // len(names) + 100)
        found, tried = more(batch), tried + batch


@dataclass(frozen=True, eq=False)
class Target:
    """Its statistics are in counts, and in the order of `parts`, of which the first may `build`."""

    network: Network
    parts: Sequence[Part]
    factors: Sequence[Factor]

    @cached_property
    def terms(self) -> list[Term]:
        return [term for part in self.parts for term in part.property.terms]

    @cached_property
    def names(self) -> list[str]:
        return [name for term in self.terms for name in term.names]

    @property
    def base(self) -> Property:
        return self.parts[0].property

    @property
    def can_build(self) -> bool:
        return len(self.parts) == 1 and self.base.build is not None

    @property
    def max_degree(self) -> int:
        limits = [part.property.max_degree for part in self.parts]
        return min([self.network.n - 1, *(limit for limit in limits if limit is not None)])

    @cached_property
    def units(self) -> Floats:
        units = np.ones(len(self.names))
        for factor in self.factors:
            units[factor.columns] = factor.lattice.unit
        return units

    def statistics(self, ties: Dyads) -> Floats:
        return count(self.network, self.terms, ties)

    def log_density(self, rows: Floats) -> Floats:
        """Up to a constant, for the classes of real graphs."""
        total = np.zeros(len(rows))
        for factor in self.factors:
            own = rows[:, factor.columns]
            allowed = factor.holds(own)
            total[allowed] += factor.law.log_density(own[allowed]) if allowed.any() else 0
            total[~allowed] = -np.inf
        return total

    def draw(self, wanted: int, rng: np.random.Generator, runner: Runner) -> Floats:
        """Independent classes, of those that are not known to be empty."""
        found: list[Floats] = []
        allowance = Allowance(wanted, self.names, runner)

        def more(batch: int) -> int:
            rows = np.zeros((batch, len(self.names)))
            for factor in self.factors:
                rows[:, factor.columns] = factor.draw(batch, rng, allowance)
            for part in self.parts:
                if part.property.complete:
                    part.property.complete(rows[:, part.columns])
                if part.property.exists:
                    rows = rows[part.property.exists(rows[:, part.columns])] if len(rows) else rows
            found.append(rows)
            return sum(map(len, found))

        _until(more, wanted, self.names)
        return np.concatenate(found)[:wanted]

    def refuse_if_huge(self, rows: Floats) -> None:
        for name, most in zip(self.names, rows.max(axis=0)[self.parts[0].columns], strict=False):
            if self.base.build and most > MAX_TIES:
                raise ArgumentError(
                    f"The law gives {name} over {MAX_TIES:,} ties, which is the limit."
                )
