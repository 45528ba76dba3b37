"""Triangles, the triad census and cycles."""

import math
from dataclasses import replace
from functools import cache, partial
from itertools import permutations, product

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.errors import FormulaError, suggestion
from ergmx_core.formula.arguments import Attribute, Counts, Flag, Levels, Pairs, Text
from ergmx_core.formula.values import as_integers, label_of
from ergmx_core.interfaces import CLOSURE, RECIPROCITY, ShortRange, Term
from ergmx_core.network import Network
from ergmx_terms._triads import Cycles, TriadCensus, Triangles
from ergmx_terms.covariates import pair_term
from ergmx_terms.declare import (
    ALL_DEGREES,
    DIRECTED,
    IN,
    NOT_DIRECTED,
    OUT,
    Catalog,
    groups,
    members,
    suffix,
)
from ergmx_terms.degrees import PLAIN, binomials
from ergmx_terms.operators.arithmetic import linear, mapped
from ergmx_terms.operators.derived import filtered
from ergmx_terms.operators.wrapping import Renaming

TERMS = Catalog()

MAX_CYCLE_LENGTH = 100

# Davis and Leinhardt's types in R's order, each with an example on the vertices a, b and c.
_TRIADS = {
    "003": "",
    "012": "ab",
    "102": "ab ba",
    "021D": "ba bc",
    "021U": "ab cb",
    "021C": "ab bc",
    "111D": "ab ba cb",
    "111U": "ab ba bc",
    "030T": "ab bc ac",
    "030C": "ab bc ca",
    "201": "ab ba bc cb",
    "120D": "ba bc ac ca",
    "120U": "ab cb ac ca",
    "120C": "ab bc ac ca",
    "210": "ab bc cb ac ca",
    "300": "ab ba bc cb ac ca",
}


def _paths(*legs: tuple[int, int]) -> Floats:
    """For each position of a third vertex (see _triads.pyx), how many of the paths it is on."""
    of_j, of_i = np.divmod(np.arange(16), 4)
    return np.sum([(of_i & i > 0) & (of_j & j > 0) for i, j in legs], axis=0, dtype=float)


_TRANSITIVE = _paths((OUT, IN), (OUT, OUT), (IN, IN))
_CYCLIC = _paths((IN, OUT))


def _triangles(
    net: Network,
    name: str,
    weight: Floats,
    attr: Attribute | None,
    diff: bool,
    levels: Levels | None,
) -> Term:
    within = groups(attr, levels)
    names = [name + suffix(within)]
    if within and diff:
        names = [f"{names[0]}.{label}" for label in within.labels]
    kernel = partial(Triangles, weight, within.codes if within else members(net), not diff)
    return Term(names, ShortRange(kernel, 2), minimum=0, increasing=True, hints=[CLOSURE])


@TERMS(aliases=["triangles"], family="triangle")
def triangle(
    net: Network, attr: Attribute | None = None, diff: Flag = False, levels: Levels | None = None
) -> Term:
    """The number of triangles; with direction, `ttriple` plus `ctriple`.

    With `attr`, all three vertices must match, and with `diff` there is a count for each level.
    """
    weight = _TRANSITIVE + _CYCLIC if net.directed else np.ones(16)
    return _triangles(net, "triangle", weight, attr, diff, levels)


@TERMS(DIRECTED, aliases=["ttriad"], family="triangle")
def ttriple(
    net: Network, attr: Attribute | None = None, diff: Flag = False, levels: Levels | None = None
) -> Term:
    """The number of triples with i -> j, j -> k and i -> k. The arguments are `triangle`'s."""
    return _triangles(net, "ttriple", _TRANSITIVE, attr, diff, levels)


@TERMS(DIRECTED, aliases=["ctriad"], family="triangle")
def ctriple(
    net: Network, attr: Attribute | None = None, diff: Flag = False, levels: Levels | None = None
) -> Term:
    """The number of cycles i -> j -> k -> i. The arguments are `triangle`'s."""
    return _triangles(net, "ctriple", _CYCLIC, attr, diff, levels)


@cache
def _types_by_ties() -> dict[frozenset[str], str]:
    return {
        frozenset(example.translate(str.maketrans("abc", "".join(order))).split()): name
        for name, example in _TRIADS.items()
        for order in permutations("ijk")
    }


def _triad_type(directed: bool, opposite: int, of_j: int, of_i: int, tied: int) -> str:
    if not directed:
        return str(tied + (of_i > 0) + (of_j > 0))
    ties = {
        "ij": tied,
        "ji": opposite,
        "ik": of_i & OUT,
        "ki": of_i & IN,
        "jk": of_j & OUT,
        "kj": of_j & IN,
    }
    return _types_by_ties()[frozenset(tie for tie, present in ties.items() if present)]


@TERMS()
def triadcensus(net: Network, levels: Levels | None = None) -> Term:
    """The number of triads of each type but the empty one. Numbers in `levels` start at 0.

    With direction the types are Davis and Leinhardt's 16; without it, the number of ties.
    """
    types = list(_TRIADS) if net.directed else ["0", "1", "2", "3"]
    chosen = types[1:]
    if levels is not None and np.asarray(levels.value).dtype.kind in "if":
        numbers = as_integers(levels.value)
        if np.abs(numbers).max(initial=0) >= len(types):
            raise FormulaError(f"the types of triad are numbered 0 to {len(types) - 1}.")
        # R adds 1 to every number, so -2 leaves out the first type and -1 chooses nothing.
        chosen = replace(levels, value=numbers + 1).choose(types)
    elif levels is not None:
        chosen = [label_of(name) for name in levels.choose(types)]
    if unknown := [name for name in chosen if name not in types]:
        raise FormulaError(f"there is no triad '{unknown[0]}'. {suggestion(unknown[0], types)}")
    names = [f"triadcensus.{name}" for name in chosen]
    return _census(net, names, {name: at for at, name in enumerate(chosen)})


def _census(net: Network, names: list[str], slot: dict[str, int]) -> Term:
    """The triads of each type, counted in its slot."""
    states = product(range(2), range(4), range(4), range(2))
    slots = np.array(
        [slot.get(_triad_type(net.directed, *state), -1) for state in states], np.int32
    )
    return Term(
        names,
        ShortRange(partial(TriadCensus, slots.reshape(2, 16, 2)), 2, degrees=ALL_DEGREES),
        empty=math.comb(net.n, 3) * (np.arange(len(names)) == slots[0]),
        minimum=0,
        maximum=math.comb(net.n, 3),
        hints=[CLOSURE, RECIPROCITY],
    )


@TERMS()
def balance(net: Network) -> Term:
    """The number of triads of the types 102 and 300; without direction, with one tie or three."""
    return _census(net, ["balance"], dict.fromkeys(["102", "300", "1", "3"], 0))


def _declare_types(name: str, *types: str) -> None:
    def count(net: Network) -> Term:
        return _census(net, [name], dict.fromkeys(types, 0))

    count.__doc__ = f"The number of triads whose type is one of {', '.join(types)}."
    TERMS(DIRECTED, name=name)(count)


_declare_types("transitive", "030T", "120D", "120U", "300")
_declare_types("intransitive", "021C", "111D", "111U", "030C", "201")
_declare_types("simmelian", "300")
_declare_types("nearsimmelian", "210")


@TERMS(("undirected", "directed"))
def localtriangle(net: Network, x: Pairs, attrname: Text | None = None) -> Term:
    """`triangle` among the pairs whose entry in `x` is 1 both ways."""
    ones = x.matrix(attrname).copy()
    ones.data = (ones.data == 1).astype(float)
    renaming = Renaming(table={"triangle": f"localtriangle.{attrname or x.name}"})
    return filtered(net, triangle(net), pair_term("", ones.multiply(ones.T).tocsr()), renaming)


@TERMS(NOT_DIRECTED)
def opentriad(net: Network) -> Term:
    """The number of two-paths whose ends are not tied: kstar(2) - 3 * triangle."""
    return _census(net, ["opentriad"], {"2": 0})


@TERMS(NOT_DIRECTED)
def tripercent(
    net: Network, attr: Attribute | None = None, diff: Flag = False, levels: Levels | None = None
) -> Term:
    """100 * triangle / (triangle + opentriad), or 0 without either. Arguments as `triangle`."""
    closed, within = (
        _triangles(net, "tripercent", np.ones(16), attr, diff, levels),
        groups(attr, levels),
    )
    values, each = binomials(net.n, np.array([2])), np.eye(len(closed.names))
    paths = PLAIN.tabulate(net, closed.names, values, by=within if diff else None, within=within)
    counts = linear(net, [*closed.names] * 2, [closed, paths], np.kron([[1, 0], [-2, 1]], each))
    powers = np.column_stack([each, -each, np.full(len(each), 100)])
    return replace(mapped(net, closed.names, [counts], "product", powers), minimum=0, maximum=100)


@TERMS()
def cycle(net: Network, k: Counts, semi: Flag = False) -> Term:
    """The number of cycles of each length in `k`. With `semi`, directions are ignored."""
    semi = semi and net.directed
    shortest = 2 if net.directed and not semi else 3
    if len(set(k)) < len(k) or ((k < shortest) | (k > MAX_CYCLE_LENGTH)).any():
        raise FormulaError(f"k must be distinct lengths from {shortest} to {MAX_CYCLE_LENGTH}.")
    slots = np.full(k.max(initial=2) + 1, -1, np.int32)
    slots[k] = np.arange(len(k))
    return Term(
        [f"{'semi' * semi}cycle{length}" for length in k],
        ShortRange(partial(Cycles, net.n, slots, semi), int(k.max(initial=2)) - 1),
        minimum=0,
        increasing=True,
        hints=[CLOSURE] * (3 in k) + [RECIPROCITY] * (2 in k),
    )
