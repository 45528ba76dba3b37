"""Constraints that keep the number of ties, degrees, or a distribution of degrees."""

from collections.abc import Sequence

from ergmx_core.interfaces import ALL_KINDS, Constraint
from ergmx_core.network import Kind, Network
from ergmx_terms.declare import BIPARTITE, DIRECTED, Catalog

CONSTRAINTS = Catalog()

# In a two-mode network, the first mode are the tails. Without modes or direction, all are both.
TIE_COUNT = "tie count"
TAIL_DEGREES, HEAD_DEGREES = "tail degrees", "head degrees"
TAIL_DISTRIBUTION, HEAD_DISTRIBUTION = "tail degree distribution", "head degree distribution"


def _declare(
    name: str, kinds: Sequence[Kind], what: str, *keeps: str, aliases: Sequence[str] = ()
) -> None:
    def keep(net: Network) -> Constraint:
        return Constraint(keeps=(TIE_COUNT, *keeps))

    keep.__doc__ = f"Keep {what}."
    family = "" if not keeps else "degreedist" if "dist" in name else "degrees"
    CONSTRAINTS(kinds, name=name, family=family, aliases=aliases)(keep)


_declare("edges", ALL_KINDS, "the number of ties")
_declare(
    "degrees",
    ALL_KINDS,
    "every vertex's degree, or its in-degree and its out-degree",
    TAIL_DEGREES,
    HEAD_DEGREES,
    aliases=["nodedegrees"],
)
_declare("odegrees", DIRECTED, "every vertex's out-degree", TAIL_DEGREES)
_declare("idegrees", DIRECTED, "every vertex's in-degree", HEAD_DEGREES)
_declare("b1degrees", BIPARTITE, "the degrees of the first mode", TAIL_DEGREES)
_declare("b2degrees", BIPARTITE, "the degrees of the second mode", HEAD_DEGREES)
_declare(
    "degreedist",
    ("undirected", "directed"),
    "the distribution of degrees, or those of in-degrees and of out-degrees",
    TAIL_DISTRIBUTION,
    HEAD_DISTRIBUTION,
)
_declare("odegreedist", DIRECTED, "the distribution of out-degrees", TAIL_DISTRIBUTION)
_declare("idegreedist", DIRECTED, "the distribution of in-degrees", HEAD_DISTRIBUTION)
