"""A constraint, and the proposal that keeps it."""

import ergmx
from ergmx_core.additions import BirthTable
from ergmx_core.arrays import Ints, find_dyads
from ergmx_core.interfaces import Constraint, KernelFactory
from ergmx_core.model import Model
from ergmx_example._kernels import BothWays

SYMMETRY = "symmetry"


def symmetric(net: ergmx.Network) -> Constraint:
    """Every tie is returned."""
    one_way = net.ties[find_dyads(net.ties[:, ::-1], net.ties) < 0]
    if len(one_way):
        raise ergmx.DataError(f"{len(one_way)} ties are not returned: {net.name_dyads(one_way)}.")
    return Constraint(keeps=[SYMMETRY])


class BothWaysProposal:
    def prepare(self, births: BirthTable) -> KernelFactory:
        return BothWays

    def tuned(self, moves: Ints) -> "BothWaysProposal":
        return self


def both_ways(model: Model) -> BothWaysProposal | None:
    """Decline any model with a constraint that these moves might break, or be trapped by."""
    keeps = {name for constraint in model.constraints for name in constraint.keeps}
    vetoed = any(constraint.veto for constraint in model.constraints)
    return BothWaysProposal() if keeps == {SYMMETRY} and not vetoed else None
