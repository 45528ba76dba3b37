"""Where proposals offer new ties. additions.pxd makes the draws.

There are three kinds of addition. A *birth* takes a free dyad, about as often as the independent
terms make it a tie. A *closure* takes a tie end, and another tie at its vertex, and joins the far
ends. A *return* reverses a tie. Terms ask for the last two through hints.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from ergmx_core._alias import alias_table
from ergmx_core.arrays import Floats, Ints
from ergmx_core.dyads import DyadSet
from ergmx_core.interfaces import CLOSURE, RECIPROCITY

if TYPE_CHECKING:
    from ergmx_core.model import Model

# This share of the births is spread evenly, in case dependent terms favour an unlikely cell.
_EVEN_SHARE = 0.02
_LOG_ODDS_RANGE = 200
# Closures and returns move the slow statistics, so each is worth more than a birth.
_WORTH = np.array([1.0, 1.45, 1.3])
_LEAST_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class BirthTable:
    """The chance of each free dyad in a birth.

    Attributes:
        log_odds: The independent terms' part of a tie's log odds, for each cell of the space.
        n_ties: About how many free dyads are ties.
    """

    space: DyadSet
    log_odds: Floats
    n_ties: int

    @cached_property
    def chance(self) -> Floats:
        """The probability of drawing a given dyad, for each cell. It is never 0."""
        sizes, allowed = self.space.cell_sizes, self.log_odds > -np.inf
        finite = self.log_odds[np.isfinite(self.log_odds)]
        top = finite.max() if len(finite) else 0
        odds = np.exp(np.clip(self.log_odds - top, -_LOG_ODDS_RANGE, _LOG_ODDS_RANGE))
        # The other terms shift all the log odds, by about as much as gives the ties that there are.
        wanted = min(self.n_ties, 0.5 * sizes.sum())
        likely = odds / (1 + odds)
        for _ in range(4):
            odds = np.minimum(odds * (wanted / (likely @ sizes)), 1e100)
            likely = odds / (1 + odds)
        likely += _EVEN_SHARE * allowed * (likely @ sizes) / sizes.sum()
        return likely / (likely @ sizes)

    @cached_property
    def alias(self) -> tuple[Floats, Ints]:
        return alias_table(self.chance * self.space.cell_sizes)


@dataclass(frozen=True)
class Additions:
    """The shares of additions that are closures and returns. The rest are births."""

    closure: float
    reciprocity: float

    @classmethod
    def for_model(cls, model: "Model") -> Self:
        hints, kind = {hint for term in model.terms for hint in term.hints}, model.network.kind
        return cls(
            closure=0.5 if CLOSURE in hints and kind != "bipartite" else 0.0,
            reciprocity=0.2 if RECIPROCITY in hints and kind == "directed" else 0.0,
        )

    def shares(self, births: BirthTable) -> tuple[float, float, float]:
        n = len(births.space.classes)
        # With more two-paths than dyads, births close them just as well.
        closure = 0.0 if (2 * births.n_ties / n) ** 2 > n else self.closure
        return 1 - closure - self.reciprocity, closure, self.reciprocity

    def tuned(self, moves: Ints) -> Self:
        """Give each kind a share that follows the square root of its successes."""
        in_use = np.array([True, self.closure > 0, self.reciprocity > 0])
        merit = _WORTH * np.sqrt(moves[1:4, 1] + 1) * in_use
        shares = np.maximum(merit / merit.sum(), _LEAST_SHARE * in_use)
        return type(self)(*(shares / shares.sum())[1:].tolist())
