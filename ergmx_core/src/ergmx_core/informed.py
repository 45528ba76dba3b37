"""The general proposal, which toggles one dyad at a time.

It adds ties where the model expects them (see additions.py). Two devices stop it from undoing its
own work, and together they halve the steps per effective draw:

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

from ergmx_core._informed import InformedKernel
from ergmx_core.additions import Additions, BirthTable
from ergmx_core.arrays import Ints
from ergmx_core.interfaces import KernelFactory

if TYPE_CHECKING:
    from ergmx_core.model import Model


@dataclass(frozen=True)
class InformedProposal:
    additions: Additions

    def prepare(self, births: BirthTable) -> KernelFactory:
        return partial(InformedKernel, births, self.additions.shares(births))

    def tuned(self, moves: Ints) -> "InformedProposal":
        return InformedProposal(self.additions.tuned(moves))


def informed_proposal(model: "Model") -> InformedProposal | None:
    """It serves any model whose constraints only fix dyads or veto additions."""
    if any(constraint.keeps for constraint in model.constraints):
        return None
    return InformedProposal(Additions.for_model(model))
