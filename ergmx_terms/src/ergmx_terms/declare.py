"""Helpers that the declarations share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ergmx_core.arrays import Floats, Ints
from ergmx_core.errors import FormulaError
from ergmx_core.formula.attributes import VertexValues
from ergmx_core.formula.levels import Categories, Selection
from ergmx_core.formula.values import AsIs, ByFrequency, as_integers, as_vector, is_text
from ergmx_core.interfaces import ALL_KINDS, Declaration
from ergmx_core.network import Kind, Network

F = TypeVar("F", bound=Callable[..., Any])

DIRECTED: tuple[Kind, ...] = ("directed",)
UNDIRECTED: tuple[Kind, ...] = ("undirected",)
BIPARTITE: tuple[Kind, ...] = ("bipartite",)
NOT_DIRECTED: tuple[Kind, ...] = ("undirected", "bipartite")

# How one vertex is tied to another, as in ergmx.h.
OUT, IN, BOTH = 1, 2, 3

Degrees = tuple[Literal["out", "in", "mutual"], ...]
DEGREES_OF: dict[int, Degrees] = {OUT: ("out",), IN: ("in",), BOTH: ("out", "in")}
ALL_DEGREES: Degrees = ("out", "in", "mutual")

ALL_BUT_FIRST = Selection(-1)


class Catalog(list[Declaration]):
    """A module's declarations. As a decorator, it adds a function under the function's name."""

    def __call__(
        self, kinds: Sequence[Kind] = ALL_KINDS, *, name: str = "", **details: Any
    ) -> Callable[[F], F]:
        def add(build: F) -> F:
            self.append(Declaration(name or build.__name__, build, kinds, **details))
            return build

        return add


def choice(
    levels: Selection | None,
    *,
    keep: Selection | None = None,
    base: Selection | None = None,
    default: Selection | None = None,
) -> Selection | None:
    """``levels``, or else its older spellings ``keep`` and ``base``, or else the default."""
    if levels is None and base is not None:
        if _is_by_value(base.value):
            return replace(base, inverted=True)
        left_out = as_integers(0 if base.value is None else base.value)
        return replace(base, value=-left_out if left_out.any() else None)
    return levels or keep or default


def _is_by_value(value: Any) -> bool:
    if value is None or isinstance(value, ByFrequency):
        return value is not None
    vector = as_vector(value.value if isinstance(value, AsIs) else value)
    return vector.ndim == 1 and (isinstance(value, AsIs) or is_text(vector))


def groups(attr: VertexValues | None, levels: Selection | None) -> Categories | None:
    return None if attr is None else attr.categories().select(levels)


def suffix(categories: Categories | None) -> str:
    return "" if categories is None else f".{categories.name}"


def members(net: Network, mode: int | None = None) -> Ints:
    """Slot 0 for each vertex, or for each of one mode and -1 for the others."""
    return net.mode(mode).astype(np.int32) - 1


def distinct(*columns: ArrayLike) -> Ints:
    """Vertex classes that tell apart the vertices that differ in any of the columns."""
    return np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()


def one_column(attr: VertexValues, mode: int | None = None) -> Floats:
    x = attr.numbers(mode)
    if x.shape[1] != 1:
        raise FormulaError(f"attr must be one attribute, not {x.shape[1]}. Use a term for each.")
    return x.ravel()
