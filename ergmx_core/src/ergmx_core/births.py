"""Where new ties are likely, as far as the dyad-independent terms can tell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ergmx_core._alias import alias_table
from ergmx_core.arrays import Floats, Ints
from ergmx_core.dyads import DyadSet

# This share of the births is spread evenly, in case dependent terms favour an unlikely cell.
_EVEN_SHARE = 0.02
_LOG_ODDS_RANGE = 200


@dataclass(frozen=True, eq=False)
class BirthTable:
    """Draws a free dyad, through births.pxd, about as often as it is a tie.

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
