"""Operators, which take other terms as their arguments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.counting import per_statistic, submodel
from ergmx_core.errors import DataError, FormulaError
from ergmx_core.formula.arguments import Argument, Levels, Number
from ergmx_core.formula.build import Terms, build_terms
from ergmx_core.formula.evaluate import evaluate
from ergmx_core.formula.syntax import Call, deparse, summands
from ergmx_core.formula.values import as_numbers, as_scalar
from ergmx_core.interfaces import Curve, Parameter, Term
from ergmx_core.network import Network
from ergmx_terms._operators import Filtered, Logarithm
from ergmx_terms.declare import Catalog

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


@TERMS()
def offset(net: Network, term: Terms, which: Levels | None = None) -> list[Term]:
    """The term with its coefficients, or those chosen by `which`, given in ``offset_coef``."""
    names = [parameter.name for part in term for parameter in part.parameters]
    chosen = set(names if which is None else which.choose(names))
    return [
        replace(
            part,
            offsets=[at for at, p in enumerate(part.parameters) if p.offset or p.name in chosen],
        )
        for part in term
    ]


@dataclass(frozen=True, eq=False)
class _Filter:
    net: Network
    prefix: str
    test: Term
    threshold: float
    passes: tuple[bool, bool, bool]

    def apply(self, term: Term) -> Term:
        inner, test = (partial(submodel, self.net, [each]) for each in (term, self.test))
        classes = None
        if term.classes is not None and self.test.classes is not None:
            pairs = np.stack([term.classes, self.test.classes], axis=1)
            classes = np.unique(pairs, axis=0, return_inverse=True)[1].ravel()
        return replace(
            term,
            names=[self.prefix + name for name in term.names],
            kernel=partial(Filtered, inner, test, self.threshold, self.passes),
            classes=classes,
            holds_gil=term.holds_gil or self.test.holds_gil,
            curve=_FilteredCurve(self, term.curve) if term.curve else None,
        )


@dataclass(frozen=True, eq=False)
class _FilteredCurve:
    filter: _Filter
    curve: Curve

    @property
    def parameters(self) -> Sequence[Parameter]:
        return [replace(p, name=self.filter.prefix + p.name) for p in self.curve.parameters]

    def eta(self, theta: Floats) -> Floats:
        return self.curve.eta(theta)

    def jacobian(self, theta: Floats) -> Floats:
        return self.curve.jacobian(theta)

    def near(self, theta: Floats) -> Term:
        return self.filter.apply(self.curve.near(theta))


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
    tests = build_terms(node, filter.scope)
    if others or [len(test.names) for test in tests] != [1] or not tests[0].independent:
        raise FormulaError("the filter must be one dyad-independent term with one statistic.")
    chosen = _Filter(net, prefix, tests[0], threshold, _COMPARISONS[comparison])
    return [chosen.apply(term) for term in formula]


@TERMS()
def Log(net: Network, formula: Terms, log0: Number = -(2.0**26)) -> Term:
    """The logarithm of each statistic of `formula`, with `log0` standing for that of 0."""
    if any(term.curve or term.offsets for term in formula):
        raise FormulaError("the terms inside must have fixed decays and no offsets.")
    names = [name for term in formula for name in term.names]
    empty = per_statistic(formula, "empty")
    if (empty < 0).any():
        raise DataError(f"{names[empty.argmin()]} can be negative, so it has no logarithm.")
    return Term(
        [f"Log~{name}" for name in names],
        partial(Logarithm, partial(submodel, net, formula, running=True), log0, names),
        empty=np.log(empty, out=np.full(len(empty), float(log0)), where=empty > 0),
        hints=[hint for term in formula for hint in term.hints],
        holds_gil=any(term.holds_gil for term in formula),
    )
