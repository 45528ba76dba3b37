"""Sums over vertices of a function of their degrees.

Each term comes in variants: plain, ``i`` for in-degree, ``o`` for out-degree, and ``b1`` and ``b2``
for the vertices of one mode.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ergmx_core.arrays import Floats, Ints
from ergmx_core.errors import FormulaError
from ergmx_core.formula.arguments import Attribute, Counts, Flag, Levels, Number
from ergmx_core.formula.levels import Categories
from ergmx_core.formula.values import as_numbers, check_length, label_of
from ergmx_core.interfaces import ShortRange, Term
from ergmx_core.network import Kind, Network
from ergmx_terms._degrees import DegreeTable, DirectedTwoPaths
from ergmx_terms.declare import (
    BIPARTITE,
    BOTH,
    DEGREES_OF,
    DIRECTED,
    IN,
    NOT_DIRECTED,
    OUT,
    UNDIRECTED,
    Catalog,
    groups,
    members,
    suffix,
)
from ergmx_terms.geometric import StarWeights, Weights, curved_term, fixed_term, histogram

TERMS = Catalog()


@dataclass(frozen=True)
class Variant:
    prefix: str
    kinds: tuple[Kind, ...]
    side: int = BOTH
    mode: int | None = None

    def largest(self, net: Network) -> int:
        """The highest possible degree."""
        if self.mode:
            return int(net.mode(3 - self.mode).sum())
        return max(net.n - 1, 1) * (2 if net.directed and self.side == BOTH else 1)

    def degrees(self, net: Network) -> Floats:
        """A column of all the possible degrees."""
        return np.arange(self.largest(net) + 1.0)[:, None]

    def tabulate(
        self,
        net: Network,
        names: Sequence[str],
        values: Floats,
        *,
        by: Categories | None = None,
        within: Categories | None = None,
    ) -> Term:
        """The sum over vertices of `values[degree]`, whose last row serves all higher degrees.

        With `by` there is one such sum for each level. With `within`, only ties within one count.
        """
        block = members(net, self.mode) if by is None else by.codes
        sizes = [(block == 0).sum()] if by is None else by.counts
        steps = np.diff(values, axis=0, append=values[-1:])
        kernel = partial(DegreeTable, steps, self.side, block, within.codes if within else None)
        return Term(
            names,
            kernel if within else ShortRange(kernel, 1, block, DEGREES_OF[self.side]),
            empty=np.outer(sizes, values[0]).ravel(),
            minimum=np.outer(sizes, values.min(axis=0)).ravel(),
            maximum=np.outer(sizes, values.max(axis=0)).ravel(),
            increasing=bool((steps >= 0).all()),
        )


PLAIN = Variant("", NOT_DIRECTED)
VARIANTS = (
    PLAIN,
    Variant("i", DIRECTED, IN),
    Variant("o", DIRECTED, OUT),
    Variant("b1", BIPARTITE, mode=1),
    Variant("b2", BIPARTITE, mode=2),
)


def _in_variants(
    pattern: str,
    plain_name: str = "",
    plain_kinds: tuple[Kind, ...] = NOT_DIRECTED,
    only: Sequence[str] | None = None,
) -> Callable[[Callable[..., Term]], None]:
    """Declare a function, whose first parameter is the variant, under each variant's name."""

    def declare(function: Callable[..., Term]) -> None:
        for variant in (v for v in VARIANTS if only is None or v.prefix in only):
            build = partial(function, variant)
            build.__doc__ = function.__doc__
            name = pattern.format(variant.prefix)
            if variant is PLAIN:
                TERMS(plain_kinds, name=plain_name or name, family=pattern)(build)
            else:
                TERMS(variant.kinds, name=name, family=pattern)(build)

    return declare


@_in_variants("{}degree")
def _degree(
    variant: Variant,
    net: Network,
    d: Counts,
    by: Attribute | None = None,
    homophily: Flag = False,
    levels: Levels | None = None,
) -> Term:
    """The number of vertices of each degree in `d`; with `by`, for each level.

    With `homophily`, only ties whose ends match on `by` count towards a degree.
    """
    values, stem = histogram(d, variant.largest(net)), f"{variant.prefix}deg"
    if by is None:
        if homophily:
            raise FormulaError("homophily=TRUE needs an attribute in by.")
        return variant.tabulate(net, [f"{stem}ree{k}" for k in d], values)
    if homophily:
        names = [f"{stem}{k}.homophily.{by.name}" for k in d]
        return variant.tabulate(net, names, values, within=groups(by, levels))
    chosen = by.categories(variant.mode).select(levels)
    names = [f"{stem}{k}.{by.name}.{label}" for label in chosen.labels for k in d]
    return variant.tabulate(net, names, values, by=chosen)


def binomials(largest: int, k: Ints) -> Floats:
    """choose(d, k), with a row for each degree d."""
    check_length((largest + 1) * len(k))
    table, column = np.zeros((largest + 1, len(k))), np.ones(largest + 1)
    for size in range(1, min(k.max(initial=0), largest) + 1):
        with np.errstate(over="ignore"):
            column = np.minimum(np.cumsum(np.append(0, column[:-1])), 1e300)
        table[:, k == size] = column[:, None]
    return table


@_in_variants("{}star", plain_name="kstar")
def _star(
    variant: Variant,
    net: Network,
    k: Counts,
    attr: Attribute | None = None,
    levels: Levels | None = None,
) -> Term:
    """The number of k-stars: the sum of choose(degree, k). With `attr`, all vertices must match."""
    if (k < 1).any():
        raise FormulaError("a star has at least one tie, so k starts at 1.")
    within = groups(attr, levels)
    names = [f"{variant.prefix or 'k'}star{size}{suffix(within)}" for size in k]
    return variant.tabulate(net, names, binomials(variant.largest(net), k), within=within)


_GWDEGREE_READING = (
    "a negative coefficient means that degrees are more concentrated on a few vertices than the "
    "other terms explain, and a positive one that they are more even."
)


@_in_variants("gw{}degree", plain_kinds=UNDIRECTED)
def _gwdegree(
    variant: Variant,
    net: Network,
    decay: Number | None = None,
    fixed: Flag = False,
    attr: Attribute | None = None,
    cutoff: Number = 30,
    levels: Levels | None = None,
) -> Term:
    """Geometrically weighted degree: the sum of exp(decay) * (1 - (1 - exp(-decay)) ^ degree).

    With `attr`, for each level. Unless `fixed`, the decay is estimated. See Hunter (2007).
    """
    weights, stem = Weights(variant.largest(net)), f"gw{variant.prefix}deg"
    tabulate = partial(variant.tabulate, net)
    if not fixed:
        if attr:
            raise FormulaError("attr needs fixed=TRUE.")
        term = curved_term(net, tabulate, weights, (f"{stem}ree",) * 2, decay, cutoff)
    else:
        term = fixed_term(tabulate, weights, f"{stem}.fixed.{label_of(decay)}", decay)
    if attr is not None and decay is not None:
        chosen = attr.categories(variant.mode).select(levels)
        names = [f"{stem}{label_of(decay)}.{attr.name}.{label}" for label in chosen.labels]
        term = tabulate(names, weights.table(decay), by=chosen)
    return replace(term, reading=_GWDEGREE_READING)


@TERMS(NOT_DIRECTED, family="gw{}degree")
def altkstar(net: Network, lambda_: Number | None = None, fixed: Flag = False) -> Term:
    """Alternating k-stars: the sum over k >= 2 of kstar(k) * (-1 / lambda) ^ (k - 2).

    Unless `fixed`, lambda is estimated. See Snijders, Pattison, Robins and Handcock (2006).
    """
    weights, tabulate = StarWeights(PLAIN.largest(net)), partial(PLAIN.tabulate, net)
    if fixed:
        return fixed_term(tabulate, weights, f"altkstar.{label_of(lambda_)}", lambda_)
    return curved_term(net, tabulate, weights, ("altkstar",) * 2, lambda_, min(net.n, 1000))


@TERMS()
def isolates(net: Network) -> Term:
    """The number of vertices without any tie."""
    return PLAIN.tabulate(net, ["isolates"], histogram([0], 1))


def _by_level(
    variant: Variant,
    net: Network,
    stems: list[str],
    values: Floats,
    by: Attribute | None,
    levels: Levels | None,
) -> Term:
    if by is None:
        return variant.tabulate(net, stems, values)
    chosen = by.categories(variant.mode).select(levels)
    names = [f"{stem}.{by.name}{label}" for label in chosen.labels for stem in stems]
    return variant.tabulate(net, names, values, by=chosen)


@_in_variants("{}concurrent", only=("", "b1", "b2"))
def _concurrent(
    variant: Variant, net: Network, by: Attribute | None = None, levels: Levels | None = None
) -> Term:
    """The number of vertices with two ties or more; with `by`, for each level."""
    values = np.array([[0.0], [0.0], [1.0]])
    return _by_level(variant, net, [f"{variant.prefix}concurrent"], values, by, levels)


@TERMS(NOT_DIRECTED)
def concurrentties(net: Network, by: Attribute | None = None, levels: Levels | None = None) -> Term:
    """The sum of max(degree - 1, 0); with `by`, for each level."""
    values = np.maximum(PLAIN.degrees(net) - 1, 0)
    return _by_level(PLAIN, net, ["concurrentties"], values, by, levels)


@_in_variants("{}degrange")
def _degrange(
    variant: Variant,
    net: Network,
    from_: Counts,
    to: Any = np.inf,
    by: Attribute | None = None,
    homophily: Flag = False,
    levels: Levels | None = None,
) -> Term:
    """The number of vertices with from <= degree < to. The other arguments are `degree`'s."""
    ends = as_numbers(to).ravel()
    if len(ends) != len(from_) and 1 not in (len(ends), len(from_)):
        raise FormulaError("from and to must be equally long, or one of them a single number.")
    low, high = np.broadcast_arrays(from_, ends)
    if not (low < high).all():
        raise FormulaError("each from must be less than its to.")
    check_length(len(low) * variant.largest(net))
    values = 1.0 * (low <= variant.degrees(net)) * (variant.degrees(net) < high)
    stems = [
        f"{variant.prefix}deg{a}{'+' if b == np.inf else 'to' + label_of(b)}"
        for a, b in zip(low, high, strict=True)
    ]
    if not homophily:
        return _by_level(variant, net, stems, values, by, levels)
    if by is None:
        raise FormulaError("homophily=TRUE needs an attribute in by.")
    names = [f"{stem}.homophily.{by.name}" for stem in stems]
    return variant.tabulate(net, names, values, within=groups(by, levels))


@_in_variants("{}mindegree", only=("b1", "b2"))
def _mindegree(variant: Variant, net: Network, d: Counts) -> Term:
    """The number of vertices of at least each degree in `d`."""
    check_length(len(d) * variant.largest(net))
    names = [f"{variant.prefix}mindeg{k}" for k in d]
    return variant.tabulate(net, names, 1.0 * (variant.degrees(net) >= d))


@_in_variants("{}degree1.5", only=("", "i", "o"))
def _degree_power(variant: Variant, net: Network) -> Term:
    """The sum of degree ^ 1.5."""
    return variant.tabulate(net, [f"{variant.prefix}degree1.5"], variant.degrees(net) ** 1.5)


@TERMS(DIRECTED)
def m2star(net: Network) -> Term:
    """The number of paths a -> b -> c between distinct vertices."""
    kernel = ShortRange(DirectedTwoPaths, 1, degrees=DEGREES_OF[BOTH])
    return Term(["m2star"], kernel, minimum=0, increasing=True)


@TERMS()
def twopath(net: Network) -> Term:
    """The number of paths of two ties between distinct vertices."""
    if net.directed:
        return replace(m2star(net), names=["twopath"])
    return PLAIN.tabulate(net, ["twopath"], binomials(PLAIN.largest(net), np.array([2])))
