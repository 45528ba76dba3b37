"""Counts of tie ends, and of ties whose ends match, by the levels of an attribute."""

from dataclasses import replace
from functools import partial

import numpy as np

from ergmx_core.errors import FormulaError, listing
from ergmx_core.formula.arguments import Attribute, Flag, Levels, Text
from ergmx_core.formula.levels import Categories, Selection
from ergmx_core.interfaces import ALL_KINDS, RECIPROCITY, ShortRange, Term
from ergmx_core.network import Network
from ergmx_terms._dyadic import EndSlots
from ergmx_terms.declare import (
    ALL_BUT_FIRST,
    BIPARTITE,
    BOTH,
    DIRECTED,
    IN,
    NOT_DIRECTED,
    OUT,
    Catalog,
    choice,
    members,
)
from ergmx_terms.operators.arithmetic import linear
from ergmx_terms.operators.derived import filtered
from ergmx_terms.operators.wrapping import Renaming

TERMS = Catalog()

_BASE = "`base` chooses another reference level: by position, by name, or as ``LARGEST``."


def count_ends(names: list[str], categories: Categories, side: int) -> Term:
    """Per level, the tails (OUT), heads (IN) or both ends of ties at vertices of that level."""
    codes, none = categories.codes, np.full_like(categories.codes, -1)
    kernel = partial(EndSlots, codes if side & OUT else none, codes if side & IN else none)
    return Term(names, kernel, minimum=0, independent=True, classes=codes)


def _declare_factor(name: str, ends: str, side: int, mode: int | None = None) -> None:
    def factor(
        net: Network, attr: Attribute, base: Levels | None = None, levels: Levels | None = None
    ) -> Term:
        found = attr.categories(mode)
        chosen = found.select(choice(levels, base=base, default=ALL_BUT_FIRST))
        term = count_ends([f"{name}.{attr.name}.{label}" for label in chosen.labels], chosen, side)
        kept = set(chosen.labels)
        reference = listing(label for label in found.labels if label not in kept)
        return replace(term, reading=reference and f"the reference is {attr.name} {reference}.")

    factor.__doc__ = (
        f"For each level but the first, the number of {ends} at that level.\n\n" + _BASE
    )
    kinds = BIPARTITE if mode else ALL_KINDS if side == BOTH else DIRECTED
    TERMS(kinds, name=name, family="factor")(factor)


_declare_factor("nodefactor", "tie ends", BOTH)
_declare_factor("nodeofactor", "ties sent by vertices", OUT)
_declare_factor("nodeifactor", "ties received by vertices", IN)
_declare_factor("b1factor", "ties of first-mode vertices", BOTH, mode=1)
_declare_factor("b2factor", "ties of second-mode vertices", BOTH, mode=2)


def _per_vertex(
    net: Network, name: str, side: int, selection: Selection | None, mode: int | None = None
) -> Term:
    among = net.mode(mode)
    codes = np.where(among, np.cumsum(among) - 1, -1).astype(np.int32)
    vertices = Categories("", tuple((np.flatnonzero(among) + 1).tolist()), codes)
    chosen = vertices.select(selection)
    return count_ends([name + label for label in chosen.labels], chosen, side)


@TERMS(DIRECTED)
def sender(net: Network, base: Levels | None = None, nodes: Levels | None = None) -> Term:
    """The out-degree of each vertex but the first."""
    return _per_vertex(net, "sender", OUT, choice(nodes, base=base, default=ALL_BUT_FIRST))


@TERMS(DIRECTED)
def receiver(net: Network, base: Levels | None = None, nodes: Levels | None = None) -> Term:
    """The in-degree of each vertex but the first."""
    return _per_vertex(net, "receiver", IN, choice(nodes, base=base, default=ALL_BUT_FIRST))


@TERMS(NOT_DIRECTED)
def sociality(
    net: Network,
    attr: Attribute | None = None,
    base: Levels | None = None,
    levels: Levels | None = None,
    nodes: Levels | None = None,
) -> Term:
    """The degree of each vertex but the first; with `attr`, among the vertices like it."""
    term = _per_vertex(net, "sociality", BOTH, choice(nodes, base=base, default=ALL_BUT_FIRST))
    if attr is None:
        return term
    return filtered(
        net, term, nodematch(net, attr, levels=levels), Renaming(suffix=f".{attr.name}")
    )


@TERMS(BIPARTITE)
def b1sociality(net: Network, nodes: Levels = ALL_BUT_FIRST) -> Term:
    """The degree of each first-mode vertex but the first."""
    return _per_vertex(net, "b1sociality", BOTH, nodes, mode=1)


@TERMS(BIPARTITE)
def b2sociality(net: Network, nodes: Levels = ALL_BUT_FIRST) -> Term:
    """The degree of each second-mode vertex but the first."""
    return _per_vertex(net, "b2sociality", BOTH, nodes, mode=2)


@TERMS(aliases=["match"])
def nodematch(
    net: Network,
    attr: Attribute,
    diff: Flag = False,
    keep: Levels | None = None,
    levels: Levels | None = None,
    missing: Text | None = None,
) -> Term:
    """The number of ties whose ends have the same level; with `diff`, for each level.

    Gaps are refused, unless `missing` says that they ``"never"`` match, or are a ``"level"``.
    """
    if missing not in (None, "never", "level"):
        raise FormulaError(f'missing must be "never" or "level", not "{missing}".')
    chosen = attr.categories(missing=missing).select(choice(levels, keep=keep))
    name = f"nodematch.{attr.name}"
    names = [f"{name}.{label}" for label in chosen.labels] if diff else [name]
    kernel = partial(EndSlots, chosen.codes, chosen.codes, match=True, pooled=not diff)
    return Term(names, kernel, minimum=0, independent=True, classes=chosen.codes)


@TERMS(DIRECTED)
def mutual(
    net: Network,
    same: Attribute | None = None,
    by: Attribute | None = None,
    diff: Flag = False,
    keep: Levels | None = None,
    levels: Levels | None = None,
) -> Term:
    """The number of pairs that are tied both ways.

    With `same`, only pairs that match, and with `diff` for each level. With `by`, the ends of such
    pairs at each level.
    """
    if same and by:
        raise FormulaError("give either same or by, not both.")
    names, codes, pooled = ["mutual"], members(net), by is None and not (same and diff)
    if attr := same or by:
        chosen = attr.categories().select(choice(levels, keep=keep))
        stem = f"mutual.{'by' if by else 'same'}.{attr.name}"
        names = [f"mutual.{attr.name}"] if pooled else [f"{stem}.{x}" for x in chosen.labels]
        codes = chosen.codes
    kernel = partial(EndSlots, codes, codes, match=by is None, mutual=True, pooled=pooled)
    return Term(
        names, ShortRange(kernel, 1), minimum=0, increasing=True, hints=[RECIPROCITY], pairwise=True
    )


@TERMS(DIRECTED)
def asymmetric(
    net: Network,
    attr: Attribute | None = None,
    diff: Flag = False,
    keep: Levels | None = None,
    levels: Levels | None = None,
) -> Term:
    """The number of pairs tied one way only. With `attr`, those that match; `diff` by level."""
    chosen = attr.categories().select(choice(levels, keep=keep)) if attr else None
    names = [f"asymmetric.{chosen.name}" if chosen else "asymmetric"]
    if chosen and diff:
        names = [f"{names[0]}.{label}" for label in chosen.labels]
    codes = chosen.codes if chosen else members(net)
    ties, pairs = (
        Term(names, partial(EndSlots, codes, codes, match=True, mutual=both, pooled=not diff))
        for both in (False, True)
    )
    term = linear(net, names, [ties, pairs], np.kron([1, -2], np.eye(len(names))))
    kernel = ShortRange(term.kernel, 1, codes)
    return replace(term, kernel=kernel, minimum=0, hints=[RECIPROCITY], pairwise=True)
