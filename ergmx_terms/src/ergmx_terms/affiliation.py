"""Homophily in two-mode networks: matching vertices of one mode that share partners."""

from functools import partial

import numpy as np

from ergmx_core.errors import FormulaError
from ergmx_core.formula.arguments import Attribute, Flag, Levels, Number
from ergmx_core.interfaces import Term
from ergmx_core.network import Network
from ergmx_terms._affiliation import MatchingPaths
from ergmx_terms.declare import BIPARTITE, Catalog, choice, members

TERMS = Catalog()


def _matching_paths(
    net: Network,
    mode: int,
    attr: Attribute,
    levels: Levels | None,
    diff: bool,
    powers: tuple[float, float],
    by: Attribute | None,
) -> Term:
    alpha, beta = powers
    if not (min(powers) >= 0 and max(powers) == 1):
        raise FormulaError("alpha and beta lie from 0 to 1, and only one of them may be below 1.")
    ends = attr.categories(mode).select(levels)
    middles = by.categories(3 - mode) if by else None
    names = [f"b{mode}nodematch.{attr.name}"]
    for labels in (ends.labels if diff else None, middles.labels if middles else None):
        names = names if labels is None else [f"{name}.{x}" for name in names for x in labels]
    k = np.arange(net.n + 1.0)
    if alpha < 1:
        value = np.where(k > 0, k**alpha, 0)
    else:
        value = np.where(k > 1, k * np.abs(k - 1) ** beta / 2, 0)
    end_slot = ends.codes * (diff * (len(middles.levels) if middles else 1))
    middle_slot = middles.codes if middles else members(net, 3 - mode)
    kernel = partial(MatchingPaths, ends.codes, end_slot, middle_slot, np.diff(value), alpha < 1)
    return Term(names, kernel, minimum=0, increasing=True)


@TERMS(BIPARTITE)
def b1nodematch(
    net: Network,
    attr: Attribute,
    diff: Flag = False,
    keep: Levels | None = None,
    beta: Number = 1,
    alpha: Number = 1,
    byb2attr: Attribute | None = None,
    levels: Levels | None = None,
) -> Term:
    """The number of two-paths between matching first-mode vertices.

    With `alpha`, the sum over matching pairs of (shared partners) ^ alpha. With `beta`, half the
    sum over ties of (such two-paths through the tie) ^ beta. `diff` splits by the level that
    matches, and `byb2attr` by the middle vertex.
    """
    return _matching_paths(net, 1, attr, choice(levels, keep=keep), diff, (alpha, beta), byb2attr)


@TERMS(BIPARTITE)
def b2nodematch(
    net: Network,
    attr: Attribute,
    diff: Flag = False,
    keep: Levels | None = None,
    beta: Number = 1,
    alpha: Number = 1,
    byb1attr: Attribute | None = None,
    levels: Levels | None = None,
) -> Term:
    """`b1nodematch` for the second mode."""
    return _matching_paths(net, 2, attr, choice(levels, keep=keep), diff, (alpha, beta), byb1attr)
