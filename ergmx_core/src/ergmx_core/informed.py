"""The general proposal: it toggles one dyad, drawn where the model expects change."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ergmx_core._informed import InformedKernel
from ergmx_core.arrays import Floats, Ints
from ergmx_core.births import birth_table
from ergmx_core.dyads import DyadSet
from ergmx_core.interfaces import CLOSURE, RECIPROCITY, KernelFactory

if TYPE_CHECKING:
    from ergmx_core.model import Model


@dataclass(frozen=True)
class InformedProposal:
    closure: float
    reciprocity: float
    log_scale: float = 0.0

    def prepare(self, space: DyadSet, log_odds: Floats, n_ties: int) -> KernelFactory:
        table = birth_table(space, log_odds + self.log_scale)
        return partial(InformedKernel, table, self.closure, self.reciprocity)

    def tuned(self, moves: Ints) -> "InformedProposal":
        return self


def informed_proposal(model: "Model") -> InformedProposal | None:
    if any(constraint.keeps for constraint in model.constraints):
        return None
    hints = {hint for term in model.terms for hint in term.hints}
    kind = model.network.kind
    return InformedProposal(
        closure=1.0 if CLOSURE in hints and kind != "bipartite" else 0.0,
        reciprocity=0.3 if RECIPROCITY in hints and kind == "directed" else 0.0,
    )
