"""The interpreter. It calls only the functions of functions.py, and never `eval`."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ergmx_core.errors import ErgmError, FormulaError, suggestion
from ergmx_core.formula.binding import match_arguments, parameters_of
from ergmx_core.formula.functions import CONSTANTS, FUNCTIONS
from ergmx_core.formula.syntax import Call, Constant, Name, Node, deparse
from ergmx_core.formula.values import Formula, as_vector

_PYTHON_WAY = "Compute it in Python, and store it as a vertex attribute or pass it in data={...}."


def evaluate(node: Node, variables: Mapping[str, Any]) -> Any:
    if isinstance(node, Constant):
        return as_vector(node.value)
    if isinstance(node, Name):
        return _look_up(node.name, variables)
    if node.name == "~":
        *left, right = node.operands
        return Formula(left[0] if left else None, right)
    if node.name not in FUNCTIONS:
        raise FormulaError(f"R's '{node.name}' is not available in formulas. {_PYTHON_WAY}")
    return _call(node, [(name, evaluate(value, variables)) for name, value in node.arguments])


def _look_up(name: str, variables: Mapping[str, Any]) -> Any:
    if name in variables:
        return variables[name]
    if name in CONSTANTS:
        return CONSTANTS[name]
    nearest = f" {suggestion(name, variables)}" if variables else ""
    raise FormulaError(
        f"'{name}' is not defined.{nearest} Put the name of an attribute in quotes, or supply a "
        f"Python object with data={{'{name}': ...}}."
    )


def _call(node: Call, arguments: list[tuple[str | None, Any]]) -> Any:
    function = FUNCTIONS[node.name]
    parameters = parameters_of(function)
    if node.name == "list" and arguments and all(name for name, _ in arguments):
        return dict(arguments)
    try:
        with np.errstate(all="ignore"):  # like R, give NaN or Inf; terms refuse those by vertex
            if parameters[0].kind is not parameters[0].VAR_POSITIONAL:
                return function(**match_arguments(parameters, arguments))
            for option in {name for name, _ in arguments} & {"na.rm", "sep", "collapse"}:
                raise FormulaError(f"'{option}' is not available in formulas. {_PYTHON_WAY}")
            return function(*(value for _, value in arguments))
    except ErgmError:
        raise
    except (TypeError, ValueError, OverflowError, re.error) as error:
        raise FormulaError(f"{deparse(node)} cannot be computed: {error}") from None
