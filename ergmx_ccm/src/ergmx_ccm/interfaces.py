"""What a property and a law are. Both must pickle.

A *class* is a row of statistics, and functions take many rows at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ergmx_core.arrays import Dyads, Floats, Ints, Mask
from ergmx_core.interfaces import Term
from ergmx_core.network import Network


@dataclass(frozen=True, eq=False)
class Population:
    """
    Attributes:
        network: The vertices, without ties. Any groups are its attribute ``group``.
        groups: Each vertex's group, numbered from 0, if ``cov_pattern`` was given.
    """

    network: Network
    groups: Ints | None = None


@dataclass(frozen=True, eq=False)
class Rule:
    """``coefficients @ x`` equals `value`; or with a `modulus`, leaves that remainder."""

    coefficients: Ints
    value: int = 0
    modulus: int = 0


@dataclass(frozen=True, eq=False)
class Lattice:
    """The values that one law may put on some of a property's statistics.

    Attributes:
        columns: The statistics' positions in the property.
        unit: What the user's numbers are per count, as for a density.
        whole: Whether the statistics are whole numbers.
        rules: What every class obeys. They only help a law to propose classes that exist.
    """

    names: Sequence[str]
    columns: Sequence[int]
    low: Floats
    high: Floats
    unit: float = 1.0
    whole: bool = True
    rules: Sequence[Rule] = ()


@dataclass(frozen=True, eq=False)
class SizeTerm:
    """A part of the log of a class's size: ``function(coefficients @ x)``, for any real value."""

    coefficients: Floats
    function: Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Property:
    """Statistics that define classes. Only `terms` and `lattices` are required.

    Attributes:
        lattices: For each of the names that it serves, what that name's law covers. Several
            lattices each get a law of their own, as the degrees of each group do.
        complete: Fills in the statistics that follow from those that laws cover.
        exists: Which classes have a graph; if not `exists_is_exact`, which may have one.
        build: A uniformly random graph of each class, or None where it finds none.
        log_size: The terms of the log size of a class. Unless `size_is_exact`, the rest is learned.
        max_degree: The largest degree that any class allows.
    """

    terms: Sequence[Term]
    lattices: Sequence[Sequence[Lattice]]
    complete: Callable[[Floats], None] | None = None
    exists: Callable[[Floats], Mask] | None = None
    exists_is_exact: bool = True
    build: Callable[[Floats, np.random.Generator], Sequence[Dyads | None]] | None = None
    log_size: Sequence[SizeTerm] = ()
    size_is_exact: bool = False
    max_degree: int | None = None

    @property
    def names(self) -> list[str]:
        return [name for term in self.terms for name in term.names]


class Law(Protocol):
    """A law on a lattice, in counts. It may also have the attributes of `Compilable`."""

    def log_density(self, rows: Floats) -> Floats:
        """Up to a constant."""

    def propose(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Rows, and the log of their density over their proposal's, up to a constant."""


class Compilable(Protocol):
    """A law that chains can follow without calling Python."""

    @property
    def stated(self) -> tuple[Floats, Floats]:
        """The means and standard deviations before it is restricted to the classes that exist."""

    @property
    def precision(self) -> Floats | None:
        """The log density is minus half of this form, about the stated means, plus the margins."""

    def margin(self, column: int, values: Floats) -> Floats:
        """The part of the log density that depends on one statistic alone."""
