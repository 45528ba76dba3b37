"""Counts of ties in the cells of a mixing matrix."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.errors import FormulaError
from ergmx_core.formula.arguments import Argument, Attribute, Levels
from ergmx_core.formula.attributes import VertexValues, read_attribute, read_expression
from ergmx_core.formula.evaluate import evaluate
from ergmx_core.formula.levels import Categories, Selection
from ergmx_core.formula.syntax import Constant, Name, Node
from ergmx_core.formula.values import (
    AsIs,
    Formula,
    Vector,
    as_integers,
    as_numbers,
    as_scalar,
    as_vector,
    check_length,
    in_order,
    is_text,
    label_of,
)
from ergmx_core.interfaces import Term
from ergmx_core.network import Network
from ergmx_terms._dyadic import MixingTable
from ergmx_terms.declare import ALL_BUT_FIRST, BOTH, IN, OUT, Catalog, choice
from ergmx_terms.factors import count_ends
from ergmx_terms.operators.arithmetic import linear

TERMS = Catalog()

Cell = tuple[int, int]


@dataclass(frozen=True, eq=False)
class _Matrix:
    """Rows are the levels of tails, or of the first mode. If `symmetric`, row <= column."""

    rows: Categories
    columns: Categories
    symmetric: bool

    def cells(self) -> list[Cell]:
        """Column by column, as R lists them."""
        n_rows, n_columns = len(self.rows.levels), len(self.columns.levels)
        check_length(n_rows * n_columns, "cells", 1_000_000)
        return [
            (row, column)
            for column in range(n_columns)
            for row in range(column + 1 if self.symmetric else n_rows)
        ]

    def choose(self, selection: Selection) -> list[tuple[str | None, list[Cell]]]:
        """The statistics that ``levels2`` asks for: each has its cells, and a label if pooled."""
        cells, value = self.cells(), selection.value
        if isinstance(value, AsIs) and isinstance(value.value, list):
            return [(None, [self._named(pair)]) for pair in value.value]
        if isinstance(value, np.ndarray | list) and (table := as_vector(value)).ndim == 2:
            return self._from_table(table, cells)
        rows, columns = self.rows.labels, self.columns.labels
        by_label = {f"{rows[row]}.{columns[column]}": (row, column) for row, column in cells}
        keys: list[Any] = list(by_label) if len(by_label) == len(cells) else list(cells)
        chosen = selection.choose(keys)
        if unknown := [key for key in chosen if key not in by_label and key not in cells]:
            raise FormulaError(f"there is no cell '{unknown[0]}'. Write one as '{keys[0]}'.")
        return [(None, [by_label.get(key, key)]) for key in chosen]

    def _canonical(self, row: int, column: int) -> Cell:
        return (column, row) if self.symmetric and row > column else (row, column)

    def _named(self, pair: Any) -> Cell:
        try:
            row, column = (pair["row"], pair["col"]) if isinstance(pair, dict) else pair
            return self._canonical(
                self.rows.labels.index(label_of(as_scalar(row))),
                self.columns.labels.index(label_of(as_scalar(column))),
            )
        except (KeyError, TypeError, ValueError):
            raise FormulaError(
                "each cell of levels2 must be list(row=, col=) with two of the chosen levels."
            ) from None

    def _from_table(self, table: Vector, cells: list[Cell]) -> list[tuple[str | None, list[Cell]]]:
        shape = len(self.rows.levels), len(self.columns.levels)
        if table.dtype.kind in "if" and table.shape[1] == 2:
            pairs = as_integers(table).reshape(-1, 2) - 1
            if ((pairs < 0) | (pairs >= shape)).any():
                raise FormulaError(f"levels2 points outside the {shape[0]} by {shape[1]} matrix.")
            table = np.zeros(shape, bool)
            table[tuple(pairs.T)] = True
        if table.shape != shape or not (table.dtype == bool or is_text(table)):
            raise FormulaError(
                f"a matrix for levels2 must be {shape[0]} by {shape[1]} and hold TRUE and FALSE "
                "or labels, or else have two columns of positions."
            )
        if table.dtype == bool:
            table = table | table.T if self.symmetric else table
            return [(None, [cell]) for cell in cells if table[cell]]
        pools = in_order(table[cell] for cell in cells if not pd.isna(table[cell]) and table[cell])
        pooled = [(label, [cell for cell in cells if table[cell] == label]) for label in pools]
        return [*pooled, *((None, [cell]) for cell in cells if table[cell] == "")]

    def term(self, net: Network, selection: Selection, name: Callable[..., str]) -> Term:
        """`name` takes a pooled statistic's label, or a cell's two."""
        names = []
        rows, columns = self.rows.labels, self.columns.labels
        slots = np.full((len(rows), len(columns)), -1, np.int32)
        for slot, (label, cells) in enumerate(self.choose(selection)):
            names.append(name(label) if label else name(rows[cells[0][0]], columns[cells[0][1]]))
            slots[tuple(np.transpose(cells))] = slot
        slots = np.maximum(slots, slots.T) if self.symmetric else slots
        both_ways = not (net.directed or self.symmetric)
        kernel = partial(MixingTable, self.rows.codes, self.columns.codes, slots, both_ways)
        classes = (self.rows.codes + 1) * (len(columns) + 1) + self.columns.codes
        return Term(names, kernel, minimum=0, independent=True, classes=classes)


@TERMS()
def nodemix(
    net: Network,
    attr: Attribute,
    base: Levels | None = None,
    b1levels: Levels | None = None,
    b2levels: Levels | None = None,
    levels: Levels | None = None,
    levels2: Levels | None = None,
) -> Term:
    """The number of ties for each pair of levels but the first.

    `levels` (in a two-mode network `b1levels` and `b2levels`) chooses the levels, and `levels2`
    then chooses among their pairs.
    """
    two_mode = net.kind == "bipartite"
    if levels if two_mode else b1levels or b2levels:
        raise FormulaError(
            "levels is for one-mode networks, and b1levels and b2levels for two-mode ones."
        )
    rows = attr.categories(1).select(b1levels or levels)
    columns = attr.categories(2).select(b2levels) if two_mode else rows
    cells = choice(levels2, base=base)
    if cells is None or (levels2 is None and cells.value is None):  # R ignores base=0 here
        cells = ALL_BUT_FIRST
    matrix = _Matrix(rows, columns, symmetric=net.kind == "undirected")
    return matrix.term(net, cells, lambda *labels: ".".join(["mix", attr.name, *labels]))


@TERMS()
def attrcov(net: Network, attr: Attribute, mat: Any) -> Term:
    """The sum over ties of mat[level of i, level of j]."""
    matrix = _Matrix(attr.categories(1), attr.categories(2), symmetric=net.kind == "undirected")
    weights, shape = as_numbers(mat), (len(matrix.rows.levels), len(matrix.columns.levels))
    if weights.shape != shape or not np.isfinite(weights).all():
        raise FormulaError(f"mat must be a {shape[0]} by {shape[1]} matrix of numbers.")
    if matrix.symmetric and not np.allclose(weights, weights.T):
        raise FormulaError("the network has no direction, so mat must be symmetric.")
    cells = matrix.term(net, Selection(None), lambda *_: "")
    return linear(net, [f"attrcov.{attr.name}"], [cells], [[weights[c] for c in matrix.cells()]])


@TERMS()
def mm(
    net: Network, attrs: Argument, levels: Levels | None = None, levels2: Levels = ALL_BUT_FIRST
) -> Term:
    """The number of ties in each cell but the first of the mixing matrix ``row ~ column``.

    A dot on one side gives the other's margin. Without direction and with two different
    attributes, each tie counts in both orientations. `levels` may also be ``rows ~ columns``.
    """
    sides = _two_attributes(attrs)
    rows, columns = (
        side.categories(mode).select(selection) if side else None
        for mode, side, selection in zip((1, 2), sides, _two_selections(levels), strict=True)
    )
    if rows and columns:
        same = rows.name == columns.name and rows.levels == columns.levels
        matrix = _Matrix(rows, columns, symmetric=same and net.kind == "undirected")
        return matrix.term(net, levels2, partial(_cell_name, rows.name, columns.name))
    margin = rows or columns
    if margin is None:
        raise FormulaError("at least one side of the formula must name an attribute.")
    margin = margin.select(levels2)
    layout = "mm[{}={},.]" if rows else "mm[.,{}={}]"
    side = BOTH if not net.directed else OUT if rows else IN
    return count_ends([layout.format(margin.name, label) for label in margin.labels], margin, side)


def _cell_name(row_name: str, column_name: str, *labels: str) -> str:
    if len(labels) == 1:
        return f"mm[{labels[0]}]"
    return f"mm[{row_name}={labels[0]},{column_name}={labels[1]}]"


def _two_attributes(attrs: Argument) -> list[VertexValues | None]:
    def read(node: Node) -> VertexValues | None:
        if isinstance(node, Constant):
            return read_attribute(node.value, attrs.scope, "")
        return None if node == Name(".") else read_expression(node, attrs.scope)

    spec = attrs.value
    if isinstance(spec, Formula):
        return [read(spec.left or spec.right), read(spec.right)]
    return [read_attribute(spec, attrs.scope, attrs.text)] * 2


def _two_selections(levels: Selection | None) -> list[Selection | None]:
    if levels is None or not isinstance(levels.value, Formula) or levels.value.left is None:
        return [levels, levels]
    data = levels.scope.data if levels.scope else {}
    return [
        None if node == Name(".") else replace(levels, value=evaluate(node, data))
        for node in (levels.value.left, levels.value.right)
    ]
