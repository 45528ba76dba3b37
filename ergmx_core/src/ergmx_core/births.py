"""The rates at which proposals offer ties on free dyads."""

from dataclasses import dataclass

import numpy as np

from ergmx_core._informed import alias_table
from ergmx_core.arrays import Floats, Ints
from ergmx_core.dyads import DyadSet

# Every free dyad keeps a positive rate, so that a tie on it can always be removed.
_LOWEST_LOG_RATE = -200


@dataclass(frozen=True, eq=False)
class BirthTable:
    """The arrays behind births.pxd, which draws a dyad in proportion to its cell's `rate`."""

    rate: Floats
    total: float
    keep: Floats
    alias: Ints
    blocks: Ints
    members: Ints


def birth_table(space: DyadSet, log_rate: Floats) -> BirthTable:
    """Rates are capped at 1, that of a removal: a likelier tie gains nothing from more offers."""
    rate = np.exp(np.clip(log_rate, _LOWEST_LOG_RATE, 0))
    weight = rate * space.cell_sizes
    return BirthTable(rate, float(weight.sum()), *alias_table(weight), space.blocks, space.members)
