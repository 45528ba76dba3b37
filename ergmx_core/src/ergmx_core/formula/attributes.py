"""Vertex attributes as terms ask for them: by name, by several names, or as an expression."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats, Mask
from ergmx_core.convert import as_graph
from ergmx_core.errors import DataError, FormulaError, blame, suggestion
from ergmx_core.formula.coding import Coding, LevelSet
from ergmx_core.formula.evaluate import evaluate
from ergmx_core.formula.functions import combine
from ergmx_core.formula.levels import Categories, Selection
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.syntax import Call, Constant, Name, Node, deparse
from ergmx_core.formula.values import (
    AsIs,
    ByFrequency,
    Collapsed,
    Formula,
    Vector,
    as_numbers,
    as_text,
    as_vector,
    in_order,
    is_text,
)
from ergmx_core.network import Network

_GAP_ADVICE = (
    ' In nodematch, missing="never" lets a gap match nothing, and missing="level" makes gaps a '
    'group. In any term, ~ifelse(is.na({0}), "none", {0}) gives them a level.'
)


@dataclass(frozen=True, eq=False)
class VertexValues:
    """Named columns with a value for each vertex. Gaps are refused when the values are read."""

    network: Network
    names: tuple[str, ...]
    columns: tuple[Vector, ...]
    declared_order: tuple[Any, ...] | None = None
    coding: Coding = field(default_factory=Coding)

    @property
    def name(self) -> str:
        return ".".join(self.names)

    def numbers(self, mode: int | None = None) -> Floats:
        """A matrix with a row per vertex. With a `mode`, the other mode's rows are 0."""
        read = self.network.mode(mode)
        matrix = np.zeros((self.network.n, len(self.columns)))
        for at, (name, column) in enumerate(zip(self.names, self.columns, strict=True)):
            with blame(f"'{name}'"):
                matrix[read, at] = as_numbers(column[read])
            self._refuse_gaps(name, ~(np.abs(matrix[:, at]) < 1e100), "missing or infinite")
        return matrix

    def categories(self, mode: int | None = None, missing: str | None = None) -> Categories:
        """Every level that occurs, in R's order. With a `mode`, among its vertices only.

        With `missing`, gaps get no level (``"never"``) or a last one of their own (``"level"``).
        """
        read = self.network.mode(mode)
        gaps = np.any([pd.isna(column) for column in self.columns], axis=0) & read
        for name, column in zip(self.names, self.columns, strict=True):
            if missing is None:
                self._refuse_gaps(name, pd.isna(column) & read, "missing", _GAP_ADVICE.format(name))
        read = read & ~gaps
        values = as_vector(self.columns[0][read])
        if len(self.columns) > 1:
            cells = as_text(combine(*(column[read] for column in self.columns)))
            values = as_vector([".".join(row) for row in cells.reshape(len(self.columns), -1).T])
        present = Counter(values.tolist())
        ordered = dict.fromkeys([*(self.declared_order or ()), *in_order(present)])
        levels = [level for level in ordered if level in present]
        found = LevelSet(self.name, tuple(levels), tuple(present[level] for level in levels))
        used = self.coding.settle(found)
        codes = np.full(self.network.n, -1, np.int32)
        position = {level: at for at, level in enumerate(used.levels)}
        codes[read] = [position[value] for value in values.tolist()]
        if missing != "level" or not gaps.any():
            return Categories(self.name, used.levels, codes, np.array(used.frequencies, int))
        codes[gaps] = len(used.levels)
        sizes = np.append(used.frequencies, gaps.sum()).astype(int)
        return Categories(self.name, (*used.levels, "(missing)"), codes, sizes)

    def _refuse_gaps(self, name: str, gaps: Mask, problem: str, advice: str = "") -> None:
        if gaps.any():
            raise DataError(
                f"'{name}' is {problem} for {gaps.sum()} of the vertices: "
                f"{self.network.name_vertices(np.flatnonzero(gaps))}. Fill in the values, give "
                "those vertices a level of their own, or remove them from the network." + advice
            )


def read_attribute(spec: Any, scope: Scope, text: str) -> VertexValues:
    """Resolve an attribute argument. `text` names values that were passed in directly."""
    return replace(_resolve(spec, scope, text), coding=scope.coding)


def _resolve(spec: Any, scope: Scope, text: str) -> VertexValues:
    network = scope.network
    if isinstance(spec, Collapsed):
        return _collapse(read_attribute(spec.attribute, scope, text), spec)
    if isinstance(spec, Formula):
        values = read_expression(spec.right, scope)
        if isinstance(spec.left, Constant) and len(values.columns) == 1:
            return replace(values, names=(str(spec.left.value),))
        if spec.left is not None:
            raise FormulaError('only a name in quotes may stand left of "~", as in "Age" ~ age.')
        return values
    if callable(spec):
        spec = spec(as_graph(network, network.ties))
    if isinstance(spec, pd.Series | pd.Categorical):
        return _from_series(pd.Series(spec), network, text)
    vector = as_vector(spec.value if isinstance(spec, AsIs) else spec)
    one_per_vertex = len(vector) == network.n and not set(vector.flat) <= set(network.vertex_attrs)
    if isinstance(spec, AsIs) or one_per_vertex:
        return _columns(network, text, vector)
    if not is_text(vector):
        raise FormulaError("expected the name of a vertex attribute in quotes, or an ~expression.")
    return _stored(network, *vector)


def read_expression(node: Node, scope: Scope) -> VertexValues:
    """Evaluate an expression in which the vertex attributes are variables."""
    network = scope.network
    variables = scope.with_variables(
        {name: network.attribute(name) for name in network.vertex_attrs}
    )
    if isinstance(node, Name) and node.name not in scope.data:
        return _stored(network, node.name)
    result = evaluate(node, variables)
    values = _columns(
        network, deparse(node), as_vector(result.value if isinstance(result, AsIs) else result)
    )
    if isinstance(node, Call) and node.name == "cbind" and len(node.arguments) == len(values.names):
        return replace(values, names=tuple(name or deparse(x) for name, x in node.arguments))
    return values


def _stored(network: Network, *names: str) -> VertexValues:
    """The graph attribute ``levels`` may declare the order of an attribute's levels."""
    orders = network.graph_attrs.get("levels")
    order = orders.get(names[0]) if isinstance(orders, Mapping) and len(names) == 1 else None
    columns = tuple(_stored_column(network, name) for name in names)
    return VertexValues(network, names, columns, None if order is None else tuple(order))


def _stored_column(network: Network, name: str) -> Vector:
    if name not in network.vertex_attrs:
        raise FormulaError(
            f"the network has no vertex attribute '{name}'. "
            + suggestion(str(name), map(str, network.vertex_attrs))
        )
    with blame(f"'{name}'"):
        return _columns(network, name, as_vector(network.attribute(name))).columns[0]


def _columns(network: Network, name: str, values: Vector) -> VertexValues:
    if len(values) != network.n or values.ndim > 2:
        raise FormulaError(f"{name} gives {len(values)} values for {network.n} vertices.")
    if values.ndim == 1:
        return VertexValues(network, (name,), (values,))
    names = tuple(f"{name}.{at + 1}" for at in range(values.shape[1]))
    return VertexValues(network, names, tuple(values.T))


def _from_series(series: "pd.Series[Any]", network: Network, name: str) -> VertexValues:
    values = _columns(network, name, as_vector(series.iloc[network.align(series.index)]))
    if isinstance(series.dtype, pd.CategoricalDtype):
        return replace(values, declared_order=tuple(series.dtype.categories))
    return values


def _collapse(values: VertexValues, spec: Collapsed) -> VertexValues:
    categories = values.categories()
    rare = categories.select(Selection(ByFrequency(largest=False, count=spec.count))).codes >= 0
    pool = combine(categories.levels, spec.into)
    return VertexValues(
        values.network, (values.name,), (pool[np.where(rare, -1, categories.codes)],)
    )
