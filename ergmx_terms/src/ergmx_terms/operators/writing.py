"""Operators that only help to write a formula."""

import math
from dataclasses import replace
from itertools import product
from typing import Any

from ergmx_core.errors import FormulaError, suggestion
from ergmx_core.formula.arguments import Argument, Text
from ergmx_core.formula.build import Terms, build_terms
from ergmx_core.formula.evaluate import evaluate
from ergmx_core.formula.syntax import Call, parse
from ergmx_core.formula.values import Formula, as_text, as_vector, check_statistics, is_text
from ergmx_core.interfaces import Term
from ergmx_core.network import Network
from ergmx_terms.declare import Catalog
from ergmx_terms.operators.wrapping import Renaming, wrapped

TERMS = Catalog()

_POSITIONS = {
    "(": "{label}({name})",
    "prepend": "{label}{name}",
    "append": "{name}{label}",
    "replace": "{label}",
}


@TERMS()
def Label(net: Network, formula: Terms, label: Argument, pos: Text = "(") -> list[Term]:
    """Rename statistics and parameters: ``label(name)``, or by `pos` prepend, append or replace.

    NA keeps a name. `label` may also be a Python function of names, or ``~expression`` of ``.``.
    """
    if pos not in _POSITIONS:
        raise FormulaError(f"pos is not '{pos}'. {suggestion(pos, _POSITIONS)}")

    def renamed(names: list[str]) -> list[str]:
        value, layout = label.value, _POSITIONS[pos]
        if isinstance(value, Formula):
            value, layout = (
                evaluate(value.right, {**label.scope.data, ".": as_vector(names)}),
                "{label}",
            )
        elif callable(value):
            value, layout = value(names), "{label}"
        labels = list(as_text(as_vector(value)).flat)
        if len(labels) not in (1, len(names)):
            raise FormulaError(f"label must be one name, or {len(names)}.")
        pairs = zip(names, labels * len(names), strict=False)
        return [name if x is None else layout.format(label=x, name=name) for name, x in pairs]

    new = iter(renamed([name for term in formula for name in term.names]))
    tables = [{name: next(new) for name in term.names} for term in formula]
    for term, table in zip(formula, tables, strict=True):
        if term.curve:
            names = [parameter.name for parameter in term.curve.parameters]
            table.update(zip(names, renamed(names), strict=True))
    return [
        wrapped(term, Renaming(table=table)) for term, table in zip(formula, tables, strict=True)
    ]


@TERMS()
def For(net: Network, *arguments: Argument) -> list[Term]:
    """Repeat a formula for each value of some variables, the first being the outer loop.

    For instance, ``For(k=2:3, a=c("sex", "race"), ~kstar(k, a))``.
    """
    bodies = [argument for argument in arguments if not argument.name]
    loops = {argument.name: _values(argument.value) for argument in arguments if argument.name}
    if len(bodies) != 1 or not loops:
        raise FormulaError("give one formula, and each variable as name=values.")
    check_statistics(math.prod(map(len, loops.values())))
    scope, terms = bodies[0].scope, []
    for values in product(*loops.values()):
        data = scope.with_variables(dict(zip(loops, values, strict=True)))
        terms += build_terms(bodies[0].node, replace(scope, data=data))
    return terms


def _values(value: Any) -> list[Any]:
    if isinstance(value, Formula):
        raise FormulaError("compute the values in Python, and pass them in data={...}.")
    return value if isinstance(value, list) else as_vector(value).ravel("F").tolist()


@TERMS(name="I")
def splice(net: Network, formula: Argument) -> list[Term]:
    """The terms of a formula, or of formulas given as text."""
    if isinstance(formula.node, Call) and formula.node.name == "~":
        return build_terms(formula.node, formula.scope)
    texts = as_vector(formula.value)
    if not is_text(texts):
        raise FormulaError("expected ~terms, or terms as text.")
    return [term for text in texts.flat for term in build_terms(parse(text), formula.scope)]
