"""The general proposal, which toggles one dyad at a time.

It adds a tie where the model expects one: on a dyad drawn by the independent terms, across a
two-path, or opposite a tie. Two devices stop it from undoing its own work, and together they halve
the steps per effective draw:

- It keeps adding, or keeps removing, until a step is rejected, and then turns round. This is the
  lifted Metropolis algorithm of Turitsyn, Chertkov and Vucelja (2011).
- It offers the ties for removal in turn, oldest first; one that survives goes to the back. As in
  any order-independent queue, every order of the ties stays equally likely.

With q the chance of offering a dyad for addition, and m the free ties when it is one of them,
the Hastings ratio is 1 / (q m) for an addition and q m for a removal.
"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ergmx_core._informed import InformedKernel
from ergmx_core.arrays import Ints
from ergmx_core.births import BirthTable
from ergmx_core.interfaces import CLOSURE, RECIPROCITY, KernelFactory

if TYPE_CHECKING:
    from ergmx_core.model import Model

# Aimed additions move the slow statistics, so each is worth more than a plain birth.
_WORTH = np.array([1.0, 1.45, 1.3])
_LEAST_SHARE = 0.03


@dataclass(frozen=True)
class InformedProposal:
    """The shares of additions that close a two-path and that return a tie. The rest are births."""

    closure: float
    reciprocity: float

    def prepare(self, births: BirthTable) -> KernelFactory:
        n = len(births.space.classes)
        # With more two-paths than dyads, plain births close them just as well.
        crowded = (2 * births.n_ties / n) ** 2 > n
        return partial(InformedKernel, births, 0.0 if crowded else self.closure, self.reciprocity)

    def tuned(self, moves: Ints) -> "InformedProposal":
        """Give each kind of addition a share that follows the square root of its successes."""
        accepted = moves[1:4, 1]
        in_use = np.array([True, self.closure > 0, self.reciprocity > 0])
        merit = _WORTH * np.sqrt(accepted + 1) * in_use
        shares = np.maximum(merit / merit.sum(), _LEAST_SHARE * in_use)
        _, closure, reciprocity = (shares / shares.sum()).tolist()
        return InformedProposal(closure, reciprocity)


def informed_proposal(model: "Model") -> InformedProposal | None:
    if any(constraint.keeps for constraint in model.constraints):
        return None
    hints = {hint for term in model.terms for hint in term.hints}
    kind = model.network.kind
    return InformedProposal(
        closure=0.5 if CLOSURE in hints and kind != "bipartite" else 0.0,
        reciprocity=0.2 if RECIPROCITY in hints and kind == "directed" else 0.0,
    )
