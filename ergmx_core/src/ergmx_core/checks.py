"""Checks of the arguments that the public functions share."""

import numbers
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats
from ergmx_core.errors import ArgumentError, ArgumentTypeError, listing, suggestion

T = TypeVar("T")

Seed = int | np.random.Generator | None


def whole_number(name: str, value: Any, lowest: int, highest: int = 2**50) -> int:
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (real and lowest <= value <= highest and value == int(value)):
        raise ArgumentError(
            f"{name} must be a whole number from {lowest} to {highest:.3g}, not {value!r}."
        )
    return int(value)


def one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ArgumentError(f"{name}={value!r} is not known. {suggestion(str(value), choices)}")
    return value


def as_options(control: Any, kind: type[T]) -> T:
    """A fitter's dataclass of options, from itself, a dict of its fields, or None."""
    if isinstance(control, kind):
        return control
    if not isinstance(control, Mapping | None):
        raise ArgumentTypeError(f"control must be a {kind.__name__} or a dict of its fields.")
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    for name in control or {}:
        if name not in known:
            raise ArgumentError(f"control has no setting '{name}'. {suggestion(str(name), known)}")
    return kind(**(control or {}))


def probability_level(level: Any) -> float:
    if not (isinstance(level, numbers.Real) and 0 < float(level) < 1):
        raise ArgumentError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return float(level)


def resolve_seed(seed: Seed) -> int:
    """The seed to use and record. Without one, it is drawn from the operating system."""
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**63))
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, 0, 2**128)


def named_vector(argument: str, values: Any, names: Sequence[str]) -> Floats:
    """One number for each name, given in order, or by name in a dict or Series."""
    if isinstance(values, pd.Series) and (
        list(values.index) == list(names) or isinstance(values.index, pd.RangeIndex)
    ):
        values = values.to_numpy()
    if isinstance(values, Mapping | pd.Series):
        given = dict(values.items())
        for key in given:
            if key not in names:
                raise ArgumentError(
                    f"{argument} names '{key}', which is not in the model. "
                    + suggestion(str(key), names)
                )
        if absent := [name for name in names if name not in given]:
            raise ArgumentError(f"{argument} lacks a value for {listing(absent)}.")
        if len(set(names)) < len(names):
            raise ArgumentError(f"The model repeats a name, so give {argument} as a list.")
        values = [given[name] for name in names]
    try:
        vector = np.atleast_1d(np.array(values, float))
    except (TypeError, ValueError):
        raise ArgumentError(f"{argument} must hold numbers, not {values!r}.") from None
    if vector.shape != (len(names),):
        raise ArgumentError(
            f"{argument} has {vector.size} values, but {len(names)} are needed: "
            f"{listing(names, 12)}."
        )
    if gaps := [name for name, value in zip(names, vector, strict=True) if np.isnan(value)]:
        raise ArgumentError(f"{argument} is NaN for {listing(gaps)}. Give a number for each.")
    return vector
