"""The kinds of argument that a term or constraint can declare, as annotations of its parameters.

A declaration is an ordinary function. Its first parameter is the network, and each other
parameter's annotation says how to convert and check what the formula gives for it::

    def absdiff(net: Network, attr: Attribute, pow: Number = 1) -> Term: ...
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, get_args

from ergmx_core.arrays import Ints
from ergmx_core.errors import FormulaError, blame
from ergmx_core.formula.attributes import VertexValues, read_attribute
from ergmx_core.formula.binding import match_arguments, parameters_of, r_name
from ergmx_core.formula.evaluate import evaluate
from ergmx_core.formula.levels import Selection
from ergmx_core.formula.pairs import PairValues, read_pairs
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.syntax import Call, Name, Node, deparse
from ergmx_core.formula.values import (
    as_integers,
    as_numbers,
    as_scalar,
    check_statistics,
    label_of,
)


@dataclass(frozen=True)
class Argument:
    """An argument as it was written. Converters take one and return the parameter's value."""

    name: str
    node: Node
    scope: Scope

    @property
    def value(self) -> Any:
        return evaluate(self.node, self.scope.data)

    @property
    def text(self) -> str:
        return deparse(self.node)


def _number(argument: Argument) -> float:
    number = as_scalar(as_numbers(argument.value))
    if not math.isfinite(number):
        raise FormulaError(f"expected a finite number, but found {label_of(number)}.")
    return number


def _flag(argument: Argument) -> bool:
    value = as_scalar(argument.value)
    if value not in (0, 1):
        raise FormulaError(f"expected TRUE or FALSE, but found {argument.text}.")
    return bool(value)


def _text(argument: Argument) -> str:
    value = as_scalar(argument.value)
    if not isinstance(value, str):
        raise FormulaError(f"expected text in quotes, but found {argument.text}.")
    return value


def _counts(argument: Argument) -> Ints:
    counts = as_integers(argument.value)
    check_statistics(len(counts))
    if (counts < 0).any():
        raise FormulaError(f"expected numbers from 0 up, but found {counts.min()}.")
    return counts


def _attribute(argument: Argument) -> VertexValues:
    return read_attribute(argument.value, argument.scope, argument.text)


def _pairs(argument: Argument) -> PairValues:
    return read_pairs(argument.value, argument.scope, argument.text)


def _levels(argument: Argument) -> Selection:
    return Selection(argument.value, argument.name, argument.scope)


Number = Annotated[float, _number]
Flag = Annotated[bool, _flag]
Text = Annotated[str, _text]
Counts = Annotated[Ints, _counts]
Attribute = Annotated[VertexValues, _attribute]
Pairs = Annotated[PairValues, _pairs]
Levels = Annotated[Selection, _levels]


def call_declaration(
    build: Callable[..., Any], node: Name | Call, scope: Scope, *leading: Any
) -> Any:
    """Match, convert and check a call's arguments, and pass them on after the `leading` ones."""
    parameters = parameters_of(build)[len(leading) :]
    written = node.arguments if isinstance(node, Call) else ()
    for _, value in written:
        if isinstance(value, Call) and value.name == "function":
            evaluate(value, {})  # refuses it, which says more than any complaint about its company
    if parameters and parameters[0].kind is parameters[0].VAR_POSITIONAL:
        return build(*leading, *(Argument(name or "", value, scope) for name, value in written))
    given = match_arguments(parameters, written)
    values = {}
    for parameter in parameters:
        if parameter.name in given:
            argument = Argument(r_name(parameter.name), given[parameter.name], scope)
            with blame(f"argument '{argument.name}'"):
                values[parameter.name] = _convert(argument, parameter)
    return build(*leading, **values)


def _convert(argument: Argument, parameter: inspect.Parameter) -> Any:
    kinds = (parameter.annotation, *get_args(parameter.annotation))
    if Argument in kinds:
        return argument
    converter = next((k.__metadata__[0] for k in kinds if hasattr(k, "__metadata__")), None)
    if converter is None:
        return argument.value
    # NULL means "not given", except that as a choice of levels it means all of them.
    is_null = argument.node in (Name("NULL"), Name("None"))
    if is_null and parameter.default is None and converter is not _levels:
        return None
    return converter(argument)
