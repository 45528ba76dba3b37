"""Terms about a vertex's neighbours: their levels, their values and their degrees."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from ergmx_core.counting import count
from ergmx_core.errors import FormulaError, suggestion
from ergmx_core.formula.arguments import Attribute, Counts, Flag, Levels, Number
from ergmx_core.formula.values import check_statistics
from ergmx_core.interfaces import ALL_KINDS, Term
from ergmx_core.network import Network
from ergmx_terms._neighborhoods import (
    AlikeNeighbors,
    IsolatedTies,
    LeafPairs,
    NeighborRange,
    ThreeTrails,
)
from ergmx_terms.covariates import edges
from ergmx_terms.declare import BIPARTITE, BOTH, NOT_DIRECTED, Catalog, choice, members, one_column
from ergmx_terms.degrees import PLAIN, VARIANTS, Variant, binomials
from ergmx_terms.operators.arithmetic import linear, mapped

TERMS = Catalog()

_TRAILS = ["RRR", "RRL", "LRR", "LRL"]


def _pick(cells: Sequence[Any], selection: Levels | None) -> list[Any]:
    check_statistics(len(cells))
    chosen = selection.choose(range(len(cells))) if selection else range(len(cells))
    if not set(chosen) <= set(range(len(cells))):
        raise FormulaError("choose among these statistics by position.")
    return [cells[at] for at in chosen]


def _declare_summaries(variant: Variant) -> None:
    stem, far = (
        variant.prefix if variant.mode else f"node{variant.prefix}",
        variant.mode and 3 - variant.mode,
    )
    kinds = ALL_KINDS if variant is PLAIN else variant.kinds

    def covrange(net: Network, attr: Attribute) -> Term:
        """The sum over vertices of the largest minus the smallest x among their neighbours."""
        kernel = partial(
            NeighborRange, members(net, variant.mode), variant.side, one_column(attr, far)
        )
        return Term([f"{stem}covrange.{attr.name}"], kernel, minimum=0, increasing=True)

    def factordistinct(net: Network, attr: Attribute, levels: Levels | None = None) -> Term:
        """The sum over vertices of the number of levels found among their neighbours."""
        leaves, first = attr.categories(far).select(levels), np.array([1.0, 0.0])
        slots = np.zeros((1, len(leaves.levels)), np.int32)
        kernel = partial(
            AlikeNeighbors, members(net, variant.mode), variant.side, leaves.codes, slots, first
        )
        return Term([f"{stem}factordistinct.{attr.name}"], kernel, minimum=0, increasing=True)

    for build in (covrange, factordistinct):
        TERMS(kinds, name=stem + build.__name__, family=build.__name__)(build)


def _declare_stars(mode: int) -> None:
    def starmix(
        net: Network, k: Counts, attr: Attribute, base: Levels | None = None, diff: Flag = True
    ) -> Term:
        """The k-stars whose leaves match, by the centre's level and, with `diff`, the leaves'."""
        if len(k) != 1 or k[0] < 1:
            raise FormulaError("k must be one number, from 1 up.")
        centres, leaves = attr.categories(mode), attr.categories(3 - mode)
        ranges = range(len(centres.levels)), range(len(leaves.levels)) if diff else [slice(None)]
        # As in R, the first mode's level varies fastest.
        cells = list(product(*ranges)) if mode == 2 else [c[::-1] for c in product(*ranges[::-1])]
        slots, names = np.full((len(centres.levels), len(leaves.levels)), -1, np.int32), []
        for at, (centre, leaf) in enumerate(_pick(cells, choice(None, base=base))):
            slots[centre, leaf] = at
            labels = [centres.labels[centre], *([leaves.labels[leaf]] if diff else [])]
            names.append(".".join([f"b{mode}starmix.{k[0]}.{attr.name}", *labels]))
        steps = np.diff(binomials(net.n, k)[:, 0])
        kernel = partial(AlikeNeighbors, centres.codes, BOTH, leaves.codes, slots, steps)
        return Term(names, kernel, minimum=0, increasing=True)

    def twostar(
        net: Network,
        b1attr: Attribute,
        b2attr: Attribute | None = None,
        base: Levels | None = None,
        b1levels: Levels | None = None,
        b2levels: Levels | None = None,
        levels2: Levels | None = None,
    ) -> Term:
        """The two-stars by the centre's level and the unordered pair of the leaves' levels."""
        sides = (
            b1attr.categories(1).select(b1levels),
            (b2attr or b1attr).categories(2).select(b2levels),
        )
        centres, leaves = sides if mode == 1 else sides[::-1]
        n_centres, n_leaves = len(centres.levels), len(leaves.levels)
        check_statistics(n_centres * n_leaves**2 // 2)
        cells = [(c, a, b) for b in range(n_leaves) for a in range(b + 1) for c in range(n_centres)]
        slots, names = np.full((n_centres, n_leaves, n_leaves), -1, np.int32), []
        for at, (c, a, b) in enumerate(_pick(cells, choice(levels2, base=base))):
            slots[c, a, b] = slots[c, b, a] = at
            parts = centres.name, centres.labels[c], leaves.name, leaves.labels[a], leaves.labels[b]
            names.append(".".join([f"b{mode}twostar", *parts]))
        kernel = partial(LeafPairs, centres.codes, leaves.codes, slots)
        return Term(names, kernel, minimum=0, increasing=True)

    for build in (starmix, twostar):
        TERMS(BIPARTITE, name=f"b{mode}{build.__name__}")(build)


for _variant in VARIANTS:
    _declare_summaries(_variant)
_declare_stars(1)
_declare_stars(2)


@TERMS(BIPARTITE)
def coincidence(net: Network, levels: Levels | None = None, active: Number = 0) -> Term:
    """For each pair of second-mode vertices, its number of shared partners.

    `levels` picks pairs by position. Otherwise those are kept that have at least `active` partners.
    """
    second = net.mode(2)
    check_statistics(int(second.sum()) * (int(second.sum()) - 1) // 2)
    leaf = np.where(second, np.cumsum(second) - 1, -1).astype(np.int32)

    def of(pairs: list[tuple[int, int]]) -> Term:
        slots = np.full((1, second.sum(), second.sum()), -1, np.int32)
        for at, (a, b) in enumerate(pairs):
            slots[0, a, b] = slots[0, b, a] = at
        names = [f"coincidence.{a + 1}.{b + 1}" for a, b in pairs]
        return Term(
            names, partial(LeafPairs, members(net, 1), leaf, slots), minimum=0, increasing=True
        )

    pairs = list(combinations(range(second.sum()), 2))
    if levels is not None:
        return of(sorted(_pick(pairs, levels)))
    return of([pair for pair, n in zip(pairs, count(net, [of(pairs)]), strict=True) if n >= active])


@TERMS(aliases=["threepath"])
def threetrail(net: Network, keep: Levels | None = None, levels: Levels | None = None) -> Term:
    """The number of walks over three distinct ties.

    With direction there are four counts, by the way each tie points when the middle one points
    right: RRR, RRL, LRR and LRL.
    """
    selection = choice(levels, keep=keep)
    chosen = selection.choose(_TRAILS) if selection and net.directed else _TRAILS
    if unknown := [str(kind) for kind in chosen if kind not in _TRAILS]:
        raise FormulaError(f"there is no trail '{unknown[0]}'. {suggestion(unknown[0], _TRAILS)}")
    slots = np.array([chosen.index(kind) if kind in chosen else -1 for kind in _TRAILS], np.int32)
    names = [f"threetrail.{kind}" for kind in chosen] if net.directed else ["threetrail"]
    return Term(names, partial(ThreeTrails, slots), minimum=0, increasing=True)


@TERMS(NOT_DIRECTED)
def isolatededges(net: Network) -> Term:
    """The number of ties whose ends have no other tie."""
    return Term(["isolatededges"], IsolatedTies, minimum=0, maximum=net.n // 2)


def _degree_moments(net: Network) -> list[Term]:
    """The sum over ties of d[i] * d[j] is the first of these, less the second, plus the third."""
    powers = PLAIN.tabulate(net, ["squares", "cubes"], PLAIN.degrees(net) ** [2, 3])
    return [threetrail(net), edges(net), powers]


@TERMS(NOT_DIRECTED)
def degcrossprod(net: Network) -> Term:
    """The mean over ties of the product of the ends' degrees, or 0 without ties."""
    sums = linear(net, ["products", "ties"], _degree_moments(net), [[1, -1, 1, 0], [0, 1, 0, 0]])
    return replace(mapped(net, ["degcrossprod"], [sums], "product", [[1, -1, 1]]), minimum=0)


@TERMS(NOT_DIRECTED)
def degcor(net: Network) -> Term:
    """The correlation of the degrees at the two ends of a tie, or 0 if they never vary."""
    return mapped(net, ["degcor"], _degree_moments(net), "correlation")
