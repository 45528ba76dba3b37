"""Formulas built in Python. They become text, so they get the same names and checks."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ergmx_core.registry import default_registry

_SERIAL = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Expression:
    """Part of a formula, with the Python objects that it refers to.

    Call a term to give its arguments, join terms with ``+``, and cross them with ``*``.
    """

    text: str
    data: Mapping[str, Any] = field(default_factory=dict)
    is_term: bool = True

    def __call__(self, *arguments: Any, **named: Any) -> "Expression":
        parts = [_as_argument(value) for value in (*arguments, *named.values())]
        labels = [""] * len(arguments) + [f"{name}=" for name in named]
        listed = ", ".join(label + part.text for label, part in zip(labels, parts, strict=True))
        return Expression(f"{self.text}({listed})", _merged(parts))

    def __add__(self, other: "Expression | str") -> "Expression":
        right = other if isinstance(other, Expression) else Expression(other)
        return Expression(f"{self.text} + {right.text}", _merged([self, right]))

    def __radd__(self, other: str | int) -> "Expression":
        """Also for the 0 that `sum` starts with."""
        return self if other == 0 else Expression(str(other)) + self

    def __mul__(self, other: "Expression") -> "Expression":
        return Expression(f"({self.text}) * ({other.text})", _merged([self, other]))

    def __repr__(self) -> str:
        return self.text


def _merged(parts: list[Expression]) -> dict[str, Any]:
    return {name: value for part in parts for name, value in part.data.items()}


def _as_argument(value: Any) -> Expression:
    """A literal where R has one, and otherwise a name for the object."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, Expression):
        return Expression("~" * value.is_term + value.text, value.data)
    if isinstance(value, str):
        return Expression('"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"')
    if value is None or isinstance(value, bool):
        return Expression({None: "NULL", True: "TRUE", False: "FALSE"}[value])
    if isinstance(value, int | float):
        return Expression("NA" if math.isnan(value) else repr(value).replace("inf", "Inf"))
    if (
        isinstance(value, list | tuple | range)
        and len(value) <= 50
        and not any(isinstance(x, list | tuple) for x in value)
    ):
        return Expression("c")(*value)
    name = f"x{next(_SERIAL)}"
    return Expression(name, {name: value})


def R(text: str, **data: Any) -> Expression:
    """An argument in R's own words: ``R("~log(wealth)")`` or ``R("trade", trade=matrix)``."""
    return Expression(text, data, is_term=False)


def known_names() -> list[str]:
    registry = default_registry()
    names = (name.replace(".", "_") for name in (*registry.terms, *registry.constraints))
    return sorted(name for name in names if name.isidentifier())


def look_up(name: str) -> Expression:
    """A name that is not installed is left for the registry in use to find, or to refuse."""
    if name.startswith("_"):
        raise AttributeError(name)
    dotted = name.replace("_", ".")
    return Expression(dotted if dotted in default_registry().terms else name)
