"""Constraints that fix some dyads at their observed values, and leave the others free."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from scipy import sparse

from ergmx_core import arrays
from ergmx_core.arrays import Mask, find_dyads
from ergmx_core.counting import chunk_length
from ergmx_core.dyads import DyadSet
from ergmx_core.errors import DataError, FormulaError, suggestion
from ergmx_core.folding import fold, independent_changes
from ergmx_core.formula.arguments import Argument, Attribute, Levels, Text
from ergmx_core.formula.build import Terms
from ergmx_core.formula.levels import Selection
from ergmx_core.formula.pairs import read_pairs
from ergmx_core.formula.values import check_length
from ergmx_core.interfaces import Constraint, Term
from ergmx_core.network import Network
from ergmx_terms.declare import Catalog
from ergmx_terms.mixing import nodemix

CONSTRAINTS = Catalog()

_MAX_SORTED_DYADS = 200_000_000

_NO_CELLS = Selection(False)


def _dyad_list(argument: Argument) -> arrays.Dyads:
    return read_pairs(argument.value, argument.scope, argument.text).dyads()


DyadList = Annotated[arrays.Dyads, _dyad_list]


def _free_of(net: Network, fix: Sequence[Term] | None, vary: Sequence[Term]) -> DyadSet:
    """The dyads that `vary` counts, and if `fix` is given those that it does not count."""
    terms = [*(fix or ()), *vary]
    if dependent := [term.source for term in terms if not term.independent]:
        raise FormulaError(
            f"{dependent[0]} is not dyad-independent, so it picks out no set of dyads."
        )
    n_fix = sum(len(term.names) for term in fix or ())

    def is_free(rows: sparse.csr_array) -> Mask:
        fixes, varies = (abs(part).sum(axis=1) > 0 for part in (rows[:, :n_fix], rows[:, n_fix:]))
        return varies if fix is None else varies | ~fixes

    everything = DyadSet.possible(net)
    folding = fold(net, terms, everything)
    if all(folding.folded):
        return folding.space.in_cells(is_free(folding.rows))

    def listed(free: bool) -> Iterator[arrays.Dyads]:
        for _, dyads in everything.chunks(chunk_length(terms)):
            yield dyads[is_free(independent_changes(net, terms, dyads)) == free]

    check_length(len(everything), "dyads to sort by these terms", _MAX_SORTED_DYADS)
    if 2 * sum(map(len, listed(free=True))) < len(everything):
        return DyadSet.listed(net, np.concatenate(list(listed(free=True))))
    return everything.without(np.concatenate(list(listed(free=False))))


@CONSTRAINTS()
def blocks(
    net: Network,
    attr: Attribute,
    levels: Levels | None = None,
    levels2: Levels = _NO_CELLS,
    b1levels: Levels | None = None,
    b2levels: Levels | None = None,
) -> Constraint:
    """Fix the dyads that `nodemix` would count with these arguments; by default none."""
    term = nodemix(net, attr, None, b1levels, b2levels, levels, levels2)
    return Constraint(_free_of(net, [term] if term.names else [], []))


@CONSTRAINTS()
def blockdiag(net: Network, attr: Attribute, noncontig: Text = "merge") -> Constraint:
    """Allow ties only between vertices with the same value.

    With ``noncontig="split"``, each run of consecutive vertices with one value is a block.
    """
    if noncontig not in ("merge", "split"):
        raise FormulaError(
            f"noncontig is not '{noncontig}'. {suggestion(noncontig, ['merge', 'split'])}"
        )
    block = attr.categories().codes
    if noncontig == "split":
        if net.kind == "bipartite":
            raise FormulaError(
                'noncontig="split" is for one-mode networks. Give each block a value.'
            )
        block = np.cumsum(np.diff(block, prepend=block[:1]) != 0)
    across = net.ties[block[net.ties[:, 0]] != block[net.ties[:, 1]]]
    if len(across):
        raise DataError(
            f"{len(across)} ties cross the blocks of '{attr.name}': {net.name_dyads(across)}. "
            "Remove them, or hold them as they are with Dyads(vary=~nodematch(...))."
        )
    diagonal = np.repeat(np.unique(block), 2)
    return Constraint(DyadSet.between(block, diagonal, net.directed))


@CONSTRAINTS()
def Dyads(net: Network, fix: Terms | None = None, vary: Terms | None = None) -> Constraint:
    """Fix the dyads that the terms of `fix` count, or all but those that the terms of `vary` do.

    With both, a dyad may vary if either lets it.
    """
    if fix is None and vary is None:
        raise FormulaError("give fix=~terms, vary=~terms or both.")
    return Constraint(_free_of(net, fix, vary or []))


@CONSTRAINTS()
def fixedas(
    net: Network,
    fixed_dyads: DyadList | None = None,
    present: DyadList | None = None,
    absent: DyadList | None = None,
) -> Constraint:
    """Fix these dyads. Those in `present` must be ties, and those in `absent` must not."""
    given = [dyads for dyads in (fixed_dyads, present, absent) if dyads is not None]
    if not given:
        raise FormulaError("give fixed.dyads, present or absent.")
    for dyads, tied, problem in ((present, True, "present are not"), (absent, False, "absent are")):
        if dyads is not None and len(wrong := dyads[(find_dyads(dyads, net.ties) >= 0) != tied]):
            raise DataError(
                f"{len(wrong)} of the dyads given as {problem} ties: {net.name_dyads(wrong)}. "
                "Vertices are numbered from 1. To fix dyads as they are, use fixed.dyads."
            )
    return Constraint(DyadSet.possible(net).without(np.concatenate(given)))


@CONSTRAINTS()
def fixallbut(net: Network, free_dyads: DyadList) -> Constraint:
    """Fix every dyad but these."""
    return Constraint(DyadSet.listed(net, free_dyads))


@CONSTRAINTS()
def observed(net: Network) -> Constraint:
    """Fix the observed dyads, so that a simulation fills in the missing ones."""
    return Constraint(DyadSet.listed(net, net.missing))


@CONSTRAINTS()
def egocentric(net: Network, attr: Attribute | None = None, direction: Text = "both") -> Constraint:
    """Fix the dyads of the vertices for which `attr` is TRUE; by default, for which ``na`` is not.

    In a directed network, `direction` ``"out"`` or ``"in"`` fixes only those sent or received.
    """
    free_pairs = {"both": [(0, 0)], "out": [(0, 0), (0, 1)], "in": [(0, 0), (1, 0)]}
    if direction not in free_pairs:
        raise FormulaError(f"direction is not '{direction}'. {suggestion(direction, free_pairs)}")
    if direction != "both" and not net.directed:
        raise FormulaError("direction is for directed networks.")
    if attr is None:
        ego = ~np.array(net.vertex_attrs.get("na", [False] * net.n), bool)
    else:
        values = attr.numbers()
        if values.shape[1] != 1 or not np.isin(values, (0, 1)).all():
            raise DataError(f"'{attr.name}' must be TRUE or FALSE for each vertex.")
        ego = values[:, 0] == 1
    return Constraint(DyadSet.between(ego.astype(int), free_pairs[direction], net.directed))
