"""The values that formulas compute with, and R's rules for printing and sorting them.

A vector or matrix is a NumPy array of booleans, numbers or (as objects) strings. NaN or None marks
a missing entry, and None alone is NULL.
"""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ergmx_core.errors import FormulaError

if TYPE_CHECKING:
    from ergmx_core.formula.syntax import Node

Vector = NDArray[Any]

MAX_VECTOR = 10_000_000
MAX_STATISTICS = 5_000

_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


@dataclass(frozen=True)
class AsIs:
    """``I(x)``: levels given by value, not by position."""

    value: Any


@dataclass(frozen=True)
class Formula:
    """``left ~ right``, left unevaluated."""

    left: "Node | None"
    right: "Node"


@dataclass(frozen=True)
class ByFrequency:
    """``LARGEST(n)`` or ``SMALLEST(n)``, or with a minus sign all the other levels."""

    largest: bool
    count: int = 1
    negated: bool = False


@dataclass(frozen=True)
class Collapsed:
    """``COLLAPSE_SMALLEST(attr, n, into)``: an attribute with its rarest levels merged."""

    attribute: Any
    count: int
    into: Any


def as_vector(values: Any) -> Vector:
    """Python scalars, sequences and arrays as a vector or matrix."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "bif":
        return np.atleast_1d(values)
    items = np.atleast_1d(np.array(values, object))
    gaps = pd.isna(items)
    kinds = {type(item) for item in items[~gaps]}
    if all(issubclass(kind, bool | np.bool_) for kind in kinds):
        return with_none(items, gaps) if gaps.any() else items.astype(bool)
    if all(issubclass(kind, int | float | np.number | np.bool_) for kind in kinds):
        whole = not gaps.any() and all(issubclass(kind, int | np.integer) for kind in kinds)
        return np.where(gaps, np.nan, items).astype(np.int64 if whole else float)
    if all(issubclass(kind, str) for kind in kinds):
        return with_none(items, gaps)
    found = " and ".join(sorted(kind.__name__ for kind in kinds))
    raise FormulaError(f"expected only numbers, only booleans or only text, but found {found}.")


def with_none(values: Vector, gaps: Vector) -> Vector:
    marked = values.astype(object)
    marked[gaps] = None
    return marked


def is_text(values: Vector) -> bool:
    return values.dtype == object and any(isinstance(item, str) for item in values.flat)


def as_numbers(values: Any) -> Vector:
    vector = as_vector(values)
    if is_text(vector):
        example = next(item for item in vector.flat if item is not None)
        raise FormulaError(f"expected numbers, but found text such as '{example}'.")
    return vector.astype(float)


def as_text(values: Vector) -> Vector:
    labels = [None if pd.isna(item) else label_of(item) for item in values.ravel().tolist()]
    return np.array(labels, object).reshape(values.shape)


def as_scalar(value: Any) -> Any:
    vector = as_vector(value)
    if vector.size != 1 or pd.isna(vector).any():
        found = "NULL or NA" if vector.size == 1 else f"{vector.size} values"
        raise FormulaError(f"expected one value, but found {found}.")
    return vector.item()


def as_integers(value: Any) -> Vector:
    numbers = as_numbers(value).ravel()
    odd = numbers[~((np.abs(numbers) < 2**31) & (numbers == np.round(numbers)))]
    if len(odd):
        raise FormulaError(f"expected whole numbers, but found {label_of(odd[0])}.")
    return numbers.astype(np.int64)


def check_length(length: float, what: str = "values", limit: int = MAX_VECTOR) -> None:
    if not length <= limit:
        raise FormulaError(f"this would make {length:.0f} {what}, and the limit is {limit}.")


def check_statistics(count: int) -> None:
    check_length(count, "statistics", MAX_STATISTICS)


def label_of(value: Any) -> str:
    """A value as R prints it: numbers to 15 digits, in the shorter of the two notations."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if not isinstance(value, float):
        return str(value)
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    rounded = float(f"{value:.15g}") + 0.0
    plain = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-", exp_digits=2)
    return plain if len(plain) <= len(scientific) else scientific


def collation_key(text: str) -> tuple[Any, ...]:
    """Dictionary order, as in R's usual locales: letters first, then accents, then case."""
    accented = unicodedata.normalize("NFD", text.casefold())
    letters = [
        _PUNCTUATION.index(char) if char in _PUNCTUATION else len(_PUNCTUATION) + ord(char)
        for char in accented
        if not unicodedata.combining(char)
    ]
    return letters, accented, [char.isupper() for char in text], text


def in_order(values: Iterable[Any]) -> list[Any]:
    """The distinct values, sorted as R sorts levels."""
    return sorted(
        set(values), key=lambda item: collation_key(item) if isinstance(item, str) else item
    )
