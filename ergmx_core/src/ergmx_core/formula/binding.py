"""Matching a call's arguments to a Python function's parameters, by R's rules."""

import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from ergmx_core.errors import FormulaError, suggestion

T = TypeVar("T")


def r_name(parameter: str) -> str:
    """R's spelling of a Python name: ``from_`` is ``from``, and ``fixed_dyads`` ``fixed.dyads``."""
    return parameter.rstrip("_").replace("_", ".")


@lru_cache(maxsize=1024)
def parameters_of(function: Callable[..., Any]) -> tuple[inspect.Parameter, ...]:
    return tuple(inspect.signature(function, eval_str=True).parameters.values())


def match_arguments(
    parameters: Sequence[inspect.Parameter], arguments: Sequence[tuple[str | None, T]]
) -> dict[str, T]:
    """Match exact names first, then unique prefixes, then the rest by position."""
    unused = {r_name(parameter.name): parameter.name for parameter in parameters}
    known = list(unused)
    named = [(r_name(name), value) for name, value in arguments if name]
    matched = {}
    for name, value in sorted(named, key=lambda argument: argument[0] not in known):
        candidates = [name] if name in known else [k for k in unused if k.startswith(name)]
        if not candidates:
            raise FormulaError(f"there is no argument '{name}'. {suggestion(name, known)}")
        if len(candidates) > 1:
            raise FormulaError(f"'{name}' could mean {' or '.join(candidates)}. Write it out.")
        if candidates[0] not in unused:
            raise FormulaError(f"the argument '{name}' is given twice.")
        matched[unused.pop(candidates[0])] = value
    positional = [value for name, value in arguments if not name]
    if len(positional) > len(unused):
        takes = f"only {', '.join(known)}" if known else "none"
        raise FormulaError(f"there are too many arguments: it takes {takes}.")
    matched.update(zip(unused.values(), positional, strict=False))
    for parameter in parameters:
        if parameter.default is parameter.empty and parameter.name not in matched:
            raise FormulaError(f"the argument '{r_name(parameter.name)}' is required.")
    return matched
