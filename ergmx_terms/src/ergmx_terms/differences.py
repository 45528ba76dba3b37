"""Sums over ties of a function of the difference between the ends' values."""

from functools import partial

import numpy as np

from ergmx_core.errors import DataError, FormulaError, suggestion
from ergmx_core.formula.arguments import Attribute, Levels, Number, Text
from ergmx_core.formula.values import check_length, label_of
from ergmx_core.interfaces import Term
from ergmx_core.network import Network
from ergmx_terms._dyadic import Difference, MixingTable
from ergmx_terms.declare import Catalog, choice, distinct, one_column

TERMS = Catalog()

_DIRECTIONS = {"t-h": 1, "tail-head": 1, "b1-b2": 1, "h-t": -1, "head-tail": -1, "b2-b1": -1}
# What becomes of a positive difference's sign, and of a negative one's.
_SIGN_ACTIONS = {"identity": (1, -1), "abs": (1, 1), "posonly": (1, 0), "negonly": (0, -1)}


@TERMS()
def absdiff(net: Network, attr: Attribute, pow: Number = 1) -> Term:
    """The sum over ties of |x[i] - x[j]| ^ pow."""
    x = one_column(attr)
    if pow < 0 and len(np.unique(x)) < net.n:
        raise DataError(f"pow is negative, so equal values of '{attr.name}' would divide by 0.")
    name = f"absdiff{'' if pow == 1 else label_of(pow)}.{attr.name}"
    kernel = partial(Difference, x, np.ones(net.n), pow, 1, 1, at_zero=pow == 0)
    return Term([name], kernel, minimum=0, independent=True, classes=distinct(x))


@TERMS()
def diff(
    net: Network,
    attr: Attribute,
    pow: Number = 1,
    dir: Text = "t-h",
    sign_action: Text = "identity",
) -> Term:
    """The sum over ties of s(x[tail] - x[head]) ^ pow, or with pow=0 of that difference's sign.

    s is ``"identity"``, ``"abs"``, ``"posonly"`` or ``"negonly"``, and ``dir="h-t"`` reverses the
    subtraction. Without direction the tail is the first-mode vertex, or else the earlier one.
    """
    for value, known in ((dir, _DIRECTIONS), (sign_action, _SIGN_ACTIONS)):
        if value not in known:
            raise FormulaError(f"'{value}' is not known. {suggestion(value, known)}")
    x, (positive, negative) = one_column(attr), _SIGN_ACTIONS[sign_action]
    if pow < 0 or (negative < 0 and pow != round(pow)):
        raise FormulaError("pow must be 0 or more, and whole if differences can be negative.")
    sign = _DIRECTIONS[dir] * np.where(net.mode(1), 1.0, -1.0)
    kernel = partial(Difference, x, sign, pow, positive, negative**pow if pow else negative)
    parts = [f"diff{'' if pow == 1 else label_of(pow)}", sign_action, dir, attr.name]
    name = ".".join(p for p in parts if p != "identity" and (p is not dir or sign_action != "abs"))
    by_position = net.kind == "undirected" and sign_action != "abs"
    return Term(
        [name], kernel, independent=True, classes=None if by_position else distinct(x, sign)
    )


@TERMS()
def smalldiff(net: Network, attr: Attribute, cutoff: Number) -> Term:
    """The number of ties with |x[i] - x[j]| < cutoff."""
    x = one_column(attr)
    kernel = partial(Difference, x, np.ones(net.n), 1, 1, 1, cutoff=max(cutoff, 0))
    name = f"smalldiff.{attr.name}{label_of(cutoff)}"
    return Term([name], kernel, minimum=0, independent=True, classes=distinct(x))


@TERMS()
def absdiffcat(
    net: Network, attr: Attribute, base: Levels | None = None, levels: Levels | None = None
) -> Term:
    """The number of ties for each value above 0 that |x[i] - x[j]| takes between any vertices."""
    values, codes = np.unique(one_column(attr), return_inverse=True)
    check_length(len(values) ** 2, "differences", 1_000_000)
    # Differences that print alike are one level, whatever their rounding errors.
    gaps, cell = np.unique(np.abs(values[:, None] - values), return_inverse=True)
    rounded = [float(f"{gap:.12g}") for gap in gaps]
    found, selection = sorted(set(rounded) - {0}), choice(levels, base=base)
    slot = {gap: at for at, gap in enumerate(selection.choose(found) if selection else found)}
    slots = np.array([slot.get(gap, -1) for gap in rounded], np.int32)[cell].reshape(
        len(values), -1
    )
    codes = codes.astype(np.int32)
    kernel = partial(MixingTable, codes, codes, slots, False)
    names = [f"absdiff.{attr.name}.{label_of(gap)}" for gap in slot]
    return Term(names, kernel, minimum=0, independent=True, classes=codes)
