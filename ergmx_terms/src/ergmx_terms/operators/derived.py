"""Operators that take terms to a network derived from the chain's: fewer ties or vertices."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ergmx_core.arrays import Ints, Mask, as_dyads, find_dyads, unique_dyads
from ergmx_core.counting import submodel
from ergmx_core.errors import FormulaError, suggestion
from ergmx_core.formula.arguments import Argument, Attribute, Text
from ergmx_core.formula.build import Terms, build_inner_terms
from ergmx_core.formula.evaluate import evaluate
from ergmx_core.formula.levels import Selection
from ergmx_core.formula.syntax import Call, Node, deparse, summands
from ergmx_core.formula.values import as_numbers, as_scalar, as_vector, is_text
from ergmx_core.interfaces import RECIPROCITY, Term
from ergmx_core.network import Network
from ergmx_terms._dyadic import EndSlots
from ergmx_terms.declare import DIRECTED, Catalog, distinct
from ergmx_terms.operators._derived import Filtered, Remapped
from ergmx_terms.operators.wrapping import Renaming, wrapped

TERMS = Catalog()

# Whether a value below, at and above the threshold passes.
_COMPARISONS = {
    "<": (True, False, False),
    "<=": (True, True, False),
    "==": (False, True, False),
    "!=": (True, False, True),
    ">=": (False, True, True),
    ">": (False, False, True),
}
_RULES = {
    "weak": "weak",
    "max": "weak",
    "strong": "strong",
    "min": "strong",
    "upper": "upper",
    "lower": "lower",
}


def filtered(
    net: Network,
    term: Term,
    test: Term,
    rename: Renaming,
    comparison: str = "!=",
    threshold: float = 0,
) -> Term:
    """The term on the ties for which the test's change passes the comparison."""
    return wrapped(term, rename, partial(_filter, net, test, threshold, _COMPARISONS[comparison]))


def _filter(
    net: Network, test: Term, threshold: float, passes: tuple[bool, bool, bool], term: Term
) -> Term:
    inner, tester = (partial(submodel, net, [each]) for each in (term, test))
    classes = [each.classes for each in (term, test) if each.classes is not None]
    return replace(
        term,
        kernel=partial(Filtered, inner, tester, threshold, passes),
        classes=distinct(*classes) if len(classes) == 2 else None,
        holds_gil=term.holds_gil or test.holds_gil,
    )


@TERMS()
def F(net: Network, formula: Terms, filter: Argument) -> list[Term]:
    """The terms of `formula` on the network of those ties that pass a filter.

    The filter is a dyad-independent term with one statistic. A tie passes if its change is not 0,
    or as in ``~!nodematch("sex")`` and ``~absdiff("age") <= 3``.
    """
    node, *others = summands(filter.node)
    prefix, comparison, threshold = f"F({deparse(node)})~", "!=", 0.0
    if isinstance(node, Call) and node.name == "!":
        (node,), comparison = node.operands, "=="
    elif isinstance(node, Call) and node.name in _COMPARISONS:
        comparison, (node, limit) = node.name, node.operands
        threshold = as_scalar(as_numbers(evaluate(limit, filter.scope.data)))
    tests = build_inner_terms(node, filter.scope)
    if others or [len(test.names) for test in tests] != [1] or not tests[0].independent:
        raise FormulaError("the filter must be one dyad-independent term with one statistic.")
    return [
        filtered(net, term, tests[0], Renaming(prefix), comparison, threshold) for term in formula
    ]


@TERMS()
def NodematchFilter(net: Network, formula: Terms, attrname: Attribute) -> list[Term]:
    """The terms of `formula` on the network of the ties whose ends match."""
    codes, rename = attrname.categories().codes, Renaming(f"NodematchFilter({attrname.name})~")
    kernel = partial(EndSlots, codes, codes, match=True, pooled=True)
    test = Term(["match"], kernel, independent=True, classes=codes)
    return [filtered(net, term, test, rename) for term in formula]


def _remap(inner: Network, row: Ints, column: Ints, rule: str, term: Term) -> Term:
    kernel = partial(Remapped, partial(submodel, inner, [term]), row, column, rule)
    if rule in ("weak", "strong"):
        return replace(
            term, kernel=kernel, independent=False, classes=None, hints=[*term.hints, RECIPROCITY]
        )
    classes = None
    if term.classes is not None and rule == "always":
        classes = distinct(*(np.append(term.classes + 2, 0)[index] for index in (row, column)))
    return replace(term, kernel=kernel, classes=classes)


def undirected(net: Network, rule: str = "weak") -> Network:
    ties = net.ties
    returned, upward = find_dyads(ties[:, ::-1], ties) >= 0, ties[:, 0] < ties[:, 1]
    keep = {"weak": returned | True, "strong": returned, "upper": upward, "lower": ~upward}[rule]
    pairs = unique_dyads(as_dyads(ties[keep], directed=False))
    return replace(net, directed=False, ties=pairs, missing=ties[:0], tie_attrs={})


def symmetrized(net: Network, term: Term, rule: str, rename: Renaming) -> Term:
    """A term of the undirected network, as a term of the directed one."""
    same = np.arange(net.n, dtype=np.int32)
    return wrapped(term, rename, partial(_remap, undirected(net, rule), same, same, rule))


@TERMS(DIRECTED)
def Symmetrize(net: Network, formula: Argument, rule: Text = "weak") -> list[Term]:
    """The terms of `formula` on an undirected network.

    A pair is tied if either direction is (``"weak"``), if both are (``"strong"``), or if the one
    from the earlier vertex (``"upper"``) or from the later (``"lower"``) is.
    """
    if rule not in _RULES:
        raise FormulaError(f"there is no rule '{rule}'. {suggestion(rule, _RULES)}")
    rule = _RULES[rule]
    terms = build_inner_terms(formula.node, replace(formula.scope, network=undirected(net, rule)))
    return [symmetrized(net, term, rule, Renaming(f"Symmetrize({rule})~")) for term in terms]


@TERMS()
def S(net: Network, formula: Argument, attrs: Argument) -> list[Term]:
    """The terms of `formula` on the subgraph of ``~vertices``, given by a condition or by numbers.

    ``tails ~ heads`` with disjoint sets gives the two-mode network of ties from one to the other.
    """
    sides = (
        attrs.node.operands
        if isinstance(attrs.node, Call) and attrs.node.name == "~"
        else [attrs.node]
    )
    tails, heads = _vertices(sides[0], attrs, 1), _vertices(sides[-1], attrs, 2)
    whole = np.array_equal(tails, heads)
    if not whole and (tails & heads).any():
        raise FormulaError("the two sets of vertices must be the same, or have none in common.")
    chosen = (
        np.flatnonzero(tails) if whole else np.append(np.flatnonzero(tails), np.flatnonzero(heads))
    )
    index = np.full(net.n, -1, np.int32)
    index[chosen] = np.arange(len(chosen))
    row, column = np.where(tails, index, -1), np.where(heads, index, -1)
    both_ways = net.ties if net.directed else np.concatenate([net.ties, net.ties[:, ::-1]])
    pairs = np.stack([row[both_ways[:, 0]], column[both_ways[:, 1]]], axis=1)
    directed = net.directed and whole
    inner = replace(
        among(net, chosen),
        directed=directed,
        ties=unique_dyads(as_dyads(pairs[(pairs >= 0).all(axis=1)], directed)),
        second_mode=None if whole else heads[chosen],
    )
    rename = Renaming(f"S({','.join(map(deparse, sides))})~")
    terms = build_inner_terms(formula.node, replace(formula.scope, network=inner))
    return [wrapped(term, rename, partial(_remap, inner, row, column, "always")) for term in terms]


def _vertices(node: Node, attrs: Argument, mode: int) -> Mask:
    """In a two-mode network, the tails are of the first mode and the heads of the second."""
    net = attrs.scope.network
    value = as_vector(evaluate(node, {**attrs.scope.data, **net.vertex_attrs}))
    if is_text(value) and value.size == 1 and value[0] in net.vertex_attrs:
        value = as_vector(net.vertex_attrs[value[0]])
    if value.dtype == object and not is_text(value) and len(value) == net.n:
        value = as_vector(np.where(net.mode(mode), value, False).tolist())
    numbers = Selection(value, "attrs").choose(range(net.n))
    if is_text(value):
        raise FormulaError("choose vertices by a condition or by their numbers.")
    return np.isin(np.arange(net.n), numbers) & net.mode(mode)


def among(net: Network, chosen: Ints) -> Network:
    """These vertices with their attributes, in one mode, without ties or direction."""

    def part(value: Any) -> Any:
        square = (
            isinstance(value, list | np.ndarray) and np.array(value, object).shape == (net.n,) * 2
        )
        return np.array(value)[np.ix_(chosen, chosen)] if square else value

    numbers = chosen.tolist()
    return Network(
        len(chosen),
        directed=False,
        ties=net.ties[:0],
        ids=None if net.ids is None else [net.ids[at] for at in numbers],
        vertex_attrs={
            name: [values[at] for at in numbers] for name, values in net.vertex_attrs.items()
        },
        graph_attrs={name: part(value) for name, value in net.graph_attrs.items()},
    )
