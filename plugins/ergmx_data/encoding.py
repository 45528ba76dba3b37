"""Values as JSON with arrays beside it, and back. Decoding builds only the types listed here.

JSON's own values stand for themselves. Any other is an object with one key, which names its type.
"""

import datetime
import math
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy import sparse

from ergmx_core.convert import as_network, is_graph
from ergmx_core.network import Network


class NotStorable(Exception):
    """A value is code, or of a type that the format does not have."""


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """`arrays` collects the arrays of numbers, to which the result refers by position."""
    if isinstance(value, np.bool_ | np.integer | np.floating | np.str_):
        value = value.item()
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [encode(item, arrays) for item in value]
    if np.ma.isMaskedArray(value):
        value = np.ma.filled(value.astype(float), np.nan)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays.append(np.asarray(value))
        return {"array": len(arrays) - 1}
    kind, parts = _take_apart(value)
    return {kind: encode(parts, arrays)}


def _take_apart(value: Any) -> tuple[str, list[Any]]:
    if isinstance(value, tuple | range):
        return "tuple", list(value)
    if isinstance(value, Mapping):
        return "dict", [list(value), list(value.values())]
    if isinstance(value, np.ndarray):
        return "objects", [list(value.shape), value.ravel().tolist()]
    if sparse.issparse(value):
        entries = cast(Any, value).tocoo()
        return "sparse", [list(entries.shape), entries.row, entries.col, entries.data]
    if isinstance(value, pd.RangeIndex):
        return "numbering", [value.start, value.stop, value.step]
    if isinstance(value, pd.Index):
        return "index", [value.tolist(), list(value.names)]
    if isinstance(value, pd.Categorical):
        return "categorical", [value.codes, value.categories.tolist(), value.ordered]
    if isinstance(value, pd.Series):
        values = value.array if isinstance(value.array, pd.Categorical) else value.to_numpy()
        return "series", [values, value.index]
    if isinstance(value, pd.DataFrame):
        return "frame", [value.to_numpy(), value.index, value.columns]
    if isinstance(value, datetime.date):
        return "time" if isinstance(value, datetime.datetime) else "date", [value.isoformat()]
    if is_graph(value):
        network = value if isinstance(value, Network) else as_network(value, bipartite=False)
        return "network", [{field.name: getattr(network, field.name) for field in fields(Network)}]
    raise NotStorable(type(value).__name__)


def _index(labels: list[Any], names: list[Any]) -> pd.Index:
    if len(names) > 1:
        return pd.MultiIndex.from_tuples(labels, names=names)
    return pd.Index(labels, name=names[0], tupleize_cols=False)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "objects": lambda shape, items: np.fromiter(items, object).reshape(shape),
    "sparse": lambda shape, row, column, data: sparse.coo_array(
        (data, (row, column)), tuple(shape)
    ),
    "numbering": pd.RangeIndex,
    "index": _index,
    "categorical": lambda codes, levels, ordered: pd.Categorical.from_codes(codes, levels, ordered),
    "series": lambda values, index: pd.Series(values, index),
    "frame": lambda values, index, columns: pd.DataFrame(values, index, columns),
    "date": datetime.date.fromisoformat,
    "time": datetime.datetime.fromisoformat,
    "network": lambda parts: Network(**parts),
}


def decode(code: Any, array_at: Callable[[int], np.ndarray]) -> Any:
    if isinstance(code, list):
        return [decode(item, array_at) for item in code]
    if not isinstance(code, dict):
        return code
    ((kind, content),) = code.items()
    if kind in ("float", "array"):
        return float(content) if kind == "float" else array_at(content)
    return _BUILDERS[kind](*decode(content, array_at))
