"""Operators that compute with other terms' statistics."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ergmx_core.arrays import Floats
from ergmx_core.counting import per_statistic, submodel
from ergmx_core.errors import FormulaError
from ergmx_core.formula.arguments import Argument, Number
from ergmx_core.formula.build import Terms, build_inner_terms
from ergmx_core.formula.evaluate import evaluate
from ergmx_core.formula.syntax import Call
from ergmx_core.formula.values import (
    AsIs,
    as_numbers,
    as_scalar,
    as_text,
    as_vector,
    check_statistics,
    is_text,
)
from ergmx_core.interfaces import Term
from ergmx_core.network import Network
from ergmx_terms.declare import Catalog, distinct
from ergmx_terms.operators._arithmetic import Mapped
from ergmx_terms.operators.wrapping import plain_names

TERMS = Catalog()


def mapped(
    net: Network, names: Sequence[str], terms: Sequence[Term], function: str, table: ArrayLike = 0
) -> Term:
    """A function of the terms' statistics. _arithmetic.pyx lists the functions and their tables."""
    of_changes = function in ("linear", "interaction")
    independent = of_changes and all(term.independent for term in terms)
    inner, table = (
        partial(submodel, net, terms, running=not of_changes),
        np.array(table, float, order="C", ndmin=2),
    )
    kernel = partial(Mapped, inner, function, table, names, not independent)
    classes = [term.classes for term in terms if term.classes is not None]
    empty = np.append(per_statistic(terms, "empty"), 0)
    return Term(
        names,
        kernel,
        empty=0 if function == "interaction" else kernel().value(empty),
        independent=independent,
        classes=distinct(*classes) if independent and 0 < len(classes) == len(terms) else None,
        hints=[hint for term in terms for hint in term.hints],
        holds_gil=any(term.holds_gil for term in terms),
    )


def linear(net: Network, names: Sequence[str], terms: Sequence[Term], weights: ArrayLike) -> Term:
    """`weights` has a row for each name and a column for each of the terms' statistics."""
    return mapped(net, names, terms, "linear", weights)


@TERMS(name=":")
def interaction(net: Network, a: Terms, b: Terms) -> Term:
    """``a:b``: the sum over ties of the product of two dyad-independent terms' changes."""
    if dependent := [term.source for term in (*a, *b) if not term.independent]:
        raise FormulaError(f"{dependent[0]} is not dyad-independent. To restrict it, use F().")
    first, second = plain_names(a), plain_names(b)
    check_statistics(len(first) * len(second))
    names = [f"{x}:{y}" for y in second for x in first]
    return mapped(net, names, [*a, *b], "interaction", len(first))


@TERMS(name="*")
def crossing(net: Network, a: Terms, b: Terms) -> list[Term]:
    """``a*b``: the same as ``a + b + a:b``."""
    return [*a, *b, interaction(net, a, b)]


@TERMS()
def Log(net: Network, formula: Terms, log0: Number = -(2.0**26)) -> Term:
    """The logarithm of each statistic of `formula`, with `log0` standing for that of 0."""
    return mapped(net, [f"Log~{name}" for name in plain_names(formula)], formula, "log", log0)


@TERMS()
def Exp(net: Network, formula: Terms) -> Term:
    """The exponential of each statistic of `formula`."""
    return mapped(net, [f"Exp~{name}" for name in plain_names(formula)], formula, "exp")


@TERMS()
def Sum(net: Network, formulas: Argument, label: Any) -> Term:
    """The sum of a list of formulas, statistic by statistic.

    A formula's left side weights it: a number, a vector, a matrix, ``"sum"`` or ``"mean"``. The
    names are ``Sum~label``, or with ``I(label)`` the label alone.
    """
    terms, weights = _weighted(formulas, ("sum", "mean"))
    return linear(net, _labels("Sum", label, len(weights), terms), terms, weights)


@TERMS()
def Prod(net: Network, formulas: Argument, label: Any) -> Term:
    """Like `Sum`, but the product. Left sides are powers, ``"prod"`` or ``"geomean"``."""
    terms, powers = _weighted(formulas, ("prod", "geomean"))
    table = np.column_stack([powers, np.ones(len(powers))])
    return mapped(net, _labels("Prod", label, len(powers), terms), terms, "product", table)


def _weighted(formulas: Argument, words: tuple[str, str]) -> tuple[list[Term], Floats]:
    node, terms, blocks = formulas.node, [], []
    for part in node.operands if isinstance(node, Call) and node.name in ("list", "c") else [node]:
        terms += (built := build_inner_terms(part, formulas.scope))
        two_sided = isinstance(part, Call) and part.name == "~" and len(part.operands) == 2
        left = (
            evaluate(part.operands[0], formulas.scope.data)
            if isinstance(part, Call) and two_sided
            else 1
        )
        blocks.append(_weights(as_vector(left), len(plain_names(built)), words))
    if len({len(block) for block in blocks}) != 1:
        sizes = ", ".join(str(len(block)) for block in blocks) or "none"
        raise FormulaError(f"the formulas must give equally many statistics, but give {sizes}.")
    return terms, np.hstack(blocks)


def _weights(left: Any, size: int, words: tuple[str, str]) -> Floats:
    if is_text(left) and as_scalar(left) in words:
        return np.full((1, size), 1 if as_scalar(left) == words[0] else 1 / max(size, 1))
    weights = as_numbers(left)
    if (
        weights.shape[-1] not in (size, 1 if weights.ndim == 1 else size)
        or not np.isfinite(weights).all()
    ):
        raise FormulaError(f"a left side must have one weight, or {size}, or as many columns.")
    return weights if weights.ndim == 2 else weights * np.eye(size)


def _labels(operator: str, label: Any, size: int, terms: list[Term]) -> list[str]:
    prefix = "" if isinstance(label, AsIs) else f"{operator}~"
    label = label.value if isinstance(label, AsIs) else label
    labels = list(
        as_text(as_vector(label(plain_names(terms)[:size]) if callable(label) else label)).flat
    )
    if len(labels) not in (1, size) or None in labels:
        raise FormulaError(f"label must be one name, or {size}.")
    if len(labels) < size:
        labels = [f"{labels[0]}{at + 1}" for at in range(size)]
    return [prefix + name for name in labels[:size]]
