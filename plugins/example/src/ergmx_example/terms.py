"""A term over a compiled kernel, and one in plain Python."""

from typing import Any

import ergmx
from ergmx_core.interfaces import Term
from ergmx_example._kernels import PendantPairs


def pendantpairs(net: ergmx.Network) -> Term:
    """The number of ties whose ends have no other tie."""
    return Term(["pendantpairs"], PendantPairs, minimum=0)


@ergmx.term(directed=False, minimum=0)
def spread(net: Any, i: int, j: int, out: Any, x: Any) -> None:
    """The sum over two-paths of the distance in x between their ends."""
    for k in net.neighbors(i):
        out[0] += abs(x[k] - x[j])
    for k in net.neighbors(j):
        out[0] += abs(x[k] - x[i])
