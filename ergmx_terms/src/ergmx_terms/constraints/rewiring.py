"""The proposal for constraints that single toggles cannot keep.

Most of its moves start from an informed addition and remove what the constraint requires. A few
are there only so that every allowed network can be reached:

- Two networks differ by trails whose dyads belong to each in turn. The trails can be cut so that
  exchanging any of them leaves every degree between its two values. Closed trails thus connect the
  networks with given degrees, and open ones those with bounded degrees, whatever dyads are fixed.
  The reversal of a cyclic triple is a closed trail of three ties.
- Exchanging two vertices' roles, or only their degrees, leads to every way of dealing out a
  distribution of degrees, provided that no dyad is fixed.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ergmx_core.additions import Additions, BirthTable
from ergmx_core.arrays import Ints, Mask
from ergmx_core.interfaces import KernelFactory
from ergmx_core.model import Model
from ergmx_terms.constraints._rewiring import MOVES, RewiringKernel
from ergmx_terms.constraints.bounds import LOWER_BOUNDS, DegreeBounds
from ergmx_terms.constraints.kept import (
    HEAD_DEGREES,
    HEAD_DISTRIBUTION,
    TAIL_DEGREES,
    TAIL_DISTRIBUTION,
    TIE_COUNT,
)

_KNOWN = {TIE_COUNT, TAIL_DEGREES, HEAD_DEGREES, TAIL_DISTRIBUTION, HEAD_DISTRIBUTION, LOWER_BOUNDS}


@dataclass(frozen=True, eq=False)
class Rewiring:
    """
    Attributes:
        shares: How often each of `MOVES` is drawn, by name.
        keep_distribution: For tails and for heads, whether their degree distribution is kept.
        keep_count: Whether the number of ties is.
    """

    additions: Additions
    shares: dict[str, float]
    second_mode: Mask | None
    keep_distribution: tuple[bool, bool]
    keep_count: bool

    def prepare(self, births: BirthTable) -> KernelFactory:
        weights = np.cumsum([self.shares.get(move, 0.0) for move in MOVES])
        return partial(
            RewiringKernel,
            births,
            self.additions.shares(births),
            weights / weights[-1],
            self.second_mode,
            self.keep_distribution,
            self.keep_count,
        )

    def tuned(self, moves: Ints) -> "Rewiring":
        return replace(self, additions=self.additions.tuned(moves))


def rewiring(model: Model) -> Rewiring | None:
    """Moves of several toggles, for kept degrees or tie counts and for lower bounds on degrees."""
    keeps = {name for constraint in model.constraints for name in constraint.keeps}
    shares = _choose_moves(model, keeps) if keeps and keeps <= _KNOWN else None
    if shares is None:
        return None
    distributions = TAIL_DISTRIBUTION in keeps, HEAD_DISTRIBUTION in keeps
    additions = Additions.for_model(model)
    return Rewiring(additions, shares, model.network.second_mode, distributions, TIE_COUNT in keeps)


def _choose_moves(model: Model, keeps: set[str]) -> dict[str, float] | None:
    vetoes = [constraint.veto for constraint in model.constraints if constraint.veto]
    degrees, distributions = (
        keeps & {TAIL_DEGREES, HEAD_DEGREES},
        keeps & {TAIL_DISTRIBUTION, HEAD_DISTRIBUTION},
    )
    if vetoes:
        simple = (
            len(vetoes) == 1 and isinstance(vetoes[0], DegreeBounds) and not vetoes[0].overlapping
        )
        if not simple or degrees or distributions:
            return None
        single = {"relocate": 4} if TIE_COUNT in keeps else {"toggle": 4}
        return {
            **single,
            "move head": 2,
            "move tail": 2,
            "swap": 2,
            "closed trail": 0.5,
            "open trails": 1,
        }
    if len(degrees) == 2:
        return {"swap": 30, "closed trail": 1}
    if degrees:
        return (
            None if distributions else {"move head" if TAIL_DEGREES in degrees else "move tail": 1}
        )
    if not distributions:
        return {"relocate": 1}
    if len(model.free_dyads) < model.network.n_dyads:
        return None
    return {
        "move head": 3,
        "move tail": 3,
        "swap": 3,
        "closed trail": 0.3,
        "transfer": 0.6,
        "exchange": 0.3,
    }
