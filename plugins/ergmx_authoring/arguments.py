"""From what a formula gives a Python term to the numbers and arrays that the function receives."""

import inspect
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from scipy import sparse

from ergmx_core.arrays import Ints
from ergmx_core.convert import is_graph
from ergmx_core.errors import DataError, FormulaError
from ergmx_core.formula.attributes import read_attribute
from ergmx_core.formula.pairs import read_pairs
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.values import (
    AsIs,
    Collapsed,
    Formula,
    as_integers,
    as_numbers,
    as_scalar,
    as_vector,
    is_text,
    label_of,
)

Categorical = Annotated[Ints, "categorical"]
"""Annotates a parameter that takes a vertex attribute as level numbers from 0, even if numeric."""

_MAX_MATRIX_VERTICES = 10_000


@dataclass(frozen=True, eq=False)
class Value:
    """
    Attributes:
        passed: What the term receives: a number, or a read-only array.
        described: What ``names`` and ``empty`` receive: the same, or a category's labels.
        label: Its part of the statistic's default name.
    """

    passed: Any
    described: Any
    label: str = ""


def read_value(value: Any, text: str, parameter: inspect.Parameter, scope: Scope) -> Value:
    """A number, a vector of them, a vertex attribute or a pair covariate, by what it looks like."""
    if is_graph(value) or sparse.issparse(value) or isinstance(value, pd.DataFrame):
        return _pairs(value, text, scope)
    if isinstance(value, Formula | AsIs | Collapsed | pd.Series | pd.Categorical):
        return _attribute(value, text, parameter, scope)
    vector, network = as_vector(value), scope.network
    if vector.ndim == 2:
        return _pairs(value, text, scope)
    if is_text(vector) or parameter.annotation == Categorical:
        named = vector.size == 1 and vector[0] not in network.vertex_attrs
        if named and vector[0] in {**scope.data, **network.graph_attrs}:
            return _pairs(vector, text, scope)
        return _attribute(value, text, parameter, scope)
    return _numbers(vector, parameter)


def _numbers(vector: Any, parameter: inspect.Parameter) -> Value:
    """Formulas have no integer type, so whole numbers become ints unless floats are asked for."""
    wanted = (
        parameter.annotation if parameter.annotation in (int, float) else type(parameter.default)
    )
    if vector.dtype != bool:
        vector = as_numbers(vector)
        if np.isnan(vector).any():
            raise FormulaError(
                "expected numbers or the name of an attribute, but found NULL or NA."
            )
        whole = ((np.abs(vector) < 2**31) & (vector == np.round(vector))).all()
        if parameter.annotation is int or (whole and wanted is not float):
            vector = as_integers(vector)
    if (
        vector.size == 1
        and wanted not in (list, tuple)
        and parameter.annotation not in (list, np.ndarray)
    ):
        number = as_scalar(vector)
        return Value(number, number, label_of(number))
    array = _frozen(vector.astype(np.int64) if vector.dtype == bool else vector)
    return Value(array, array)


def _attribute(value: Any, text: str, parameter: inspect.Parameter, scope: Scope) -> Value:
    attribute = read_attribute(value, scope, text)
    if parameter.annotation == Categorical or any(map(is_text, attribute.columns)):
        categories = attribute.categories()
        codes = _frozen(categories.codes.astype(np.int64))
        return Value(codes, categories.labels, attribute.name)
    numbers = attribute.numbers()
    array = _frozen(numbers[:, 0] if numbers.shape[1] == 1 else numbers)
    return Value(array, array, attribute.name)


def _pairs(value: Any, text: str, scope: Scope) -> Value:
    if scope.network.n > _MAX_MATRIX_VERTICES:
        raise DataError(
            f"a Python term gets a pair covariate as a full matrix, for up to "
            f"{_MAX_MATRIX_VERTICES:,} vertices. Use edgecov, or a compiled term."
        )
    pairs = read_pairs(value, scope, text)
    matrix = _frozen(pairs.matrix().toarray())
    return Value(matrix, matrix, pairs.name)


def _frozen(array: Any) -> Any:
    copy = np.array(array, order="C")
    copy.flags.writeable = False
    return copy
