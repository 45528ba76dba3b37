"""The fixed list of R's functions and operators that a formula may use."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.errors import FormulaError
from ergmx_core.formula.values import (
    AsIs,
    ByFrequency,
    Collapsed,
    Vector,
    as_integers,
    as_numbers,
    as_scalar,
    as_text,
    as_vector,
    check_length,
    collation_key,
    is_text,
    with_none,
)

CONSTANTS: dict[str, Any] = {
    **dict.fromkeys(["TRUE", "T", "True"], np.array([True])),
    **dict.fromkeys(["FALSE", "F", "False"], np.array([False])),
    **dict.fromkeys(["NULL", "None"]),
    "NA": np.array([None]),
    "Inf": np.array([np.inf]),
    "pi": np.array([np.pi]),
    "LARGEST": ByFrequency(largest=True),
    "SMALLEST": ByFrequency(largest=False),
}


def _count(value: Any) -> int:
    count = as_scalar(as_integers(value))
    if count < 0:
        raise FormulaError(f"expected a count, but found {count}.")
    return count


def combine(*values: Any) -> Vector:
    """R's ``c``: text wins over numbers, and numbers over booleans."""
    vectors = [as_vector(value).ravel("F") for value in values if value is not None]
    check_length(sum(map(len, vectors)))
    if any(map(is_text, vectors)):
        vectors = [as_text(vector) for vector in vectors]
    return as_vector(np.concatenate(vectors)) if vectors else np.empty(0)


def _recycled(*values: Any) -> list[Vector]:
    vectors = [as_vector(value) for value in values]
    longest = max(vectors, key=np.size)
    if any(vector.size == 0 or longest.size % vector.size for vector in vectors):
        lengths = " and ".join(str(vector.size) for vector in vectors)
        raise FormulaError(f"vectors of lengths {lengths} cannot be combined.")
    return [
        np.resize(v.ravel("F"), longest.size).reshape(longest.shape, order="F") for v in vectors
    ]


def _with_gaps(result: Vector, gaps: Vector) -> Vector:
    return as_vector(with_none(result, gaps)) if gaps.any() else result


def _arithmetic(operation: Callable[..., Vector], x: Any, y: Any) -> Vector:
    return operation(*map(as_numbers, _recycled(x, y)))


def _minus(x: Any, y: Any = None) -> Any:
    if y is not None:
        return _arithmetic(np.subtract, x, y)
    return replace(x, negated=not x.negated) if isinstance(x, ByFrequency) else -as_numbers(x)


def _compare(operation: Callable[..., Any], x: Any, y: Any) -> Vector:
    x, y = _recycled(x, y)
    gaps = pd.isna(x) | pd.isna(y)
    if not (is_text(x) or is_text(y)):
        return _with_gaps(operation(as_numbers(x), as_numbers(y)), gaps)
    pairs = zip(as_text(x).flat, as_text(y).flat, strict=True)
    results = [operation(collation_key(a or ""), collation_key(b or "")) for a, b in pairs]
    return _with_gaps(np.reshape(results, x.shape), gaps)


def _logical(decisive: bool, x: Any, y: Any) -> Vector:
    """``|`` is decided by a TRUE and ``&`` by a FALSE, even beside NA."""
    x, y = map(as_numbers, _recycled(x, y))
    decided = ((x != 0) == decisive) & ~np.isnan(x) | ((y != 0) == decisive) & ~np.isnan(y)
    return _with_gaps(decided == decisive, ~decided & (np.isnan(x) | np.isnan(y)))


def _is_in(x: Any, table: Any) -> Vector:
    size = as_vector(x).size
    both = pd.Series(combine(x, table))
    return both[:size].isin(both[size:]).to_numpy()


def _ifelse(test: Any, yes: Any, no: Any) -> Vector:
    test, yes, no = _recycled(as_numbers(test), yes, no)
    chosen = combine(yes, no)[np.arange(test.size) + test.size * (test.ravel("F") == 0)]
    return _with_gaps(chosen, np.isnan(test.ravel("F")))


def _seq(from_: Any, to: Any, by: Any = None) -> Vector:
    start, stop = as_scalar(as_numbers(from_)), as_scalar(as_numbers(to))
    step = (1 if stop >= start else -1) if by is None else as_scalar(as_numbers(by))
    if step == 0 or (stop - start) / step < 0:
        raise FormulaError(f"steps of {step:g} do not lead from {start:g} to {stop:g}.")
    check_length((stop - start) / step + 1)
    return start + step * np.arange(int((stop - start) / step + 1e-10) + 1)


def _rep(x: Any, times: Any = 1, each: Any = 1) -> Vector:
    values, counts = combine(x), as_integers(times)
    check_length(float(len(values)) * _count(each) * counts.max(initial=0))
    values = np.repeat(values, _count(each))
    return np.repeat(values, counts) if len(counts) > 1 else np.tile(values, _count(counts))


def _matrix(data: Any, nrow: Any = None, ncol: Any = None, byrow: Any = False) -> Vector:
    values = combine(data)
    if nrow is None:
        nrow = -(-len(values) // max(_count(1 if ncol is None else ncol), 1))
    if ncol is None:
        ncol = -(-len(values) // max(_count(nrow), 1))
    shape = _count(nrow), _count(ncol)
    check_length(shape[0] * shape[1])
    filled, _ = _recycled(values, np.empty(shape[0] * shape[1]))
    return filled.reshape(shape, order="C" if as_scalar(byrow) else "F")


def _cbind(*columns: Any) -> Vector:
    blocks = [as_vector(column) for column in columns]
    split = [part for block in blocks for part in (block.T if block.ndim == 2 else [block])]
    return combine(*_recycled(*split)).reshape(-1, len(split), order="F")


def _diag(x: Any) -> Vector:
    check_length(_count(x) ** 2)
    return np.eye(_count(x))


def _poly(x: Any, degree: Any = 1, raw: Any = False) -> Vector:
    if not as_scalar(raw):
        raise FormulaError("only poly(..., raw=TRUE) is available.")
    check_length(as_vector(x).size * _count(degree))
    return as_numbers(x)[:, None] ** np.arange(1, _count(degree) + 1)


def _paste(separator: str, *parts: Any) -> Vector:
    columns = [as_text(vector).ravel("F") for vector in _recycled(*parts)]
    return as_vector([separator.join(x or "NA" for x in row) for row in zip(*columns, strict=True)])


def _substitute(count: int, pattern: Any, replacement: Any, x: Any, fixed: Any = False) -> Vector:
    pattern = re.escape(as_scalar(pattern)) if as_scalar(fixed) else as_scalar(pattern)
    # Those could take for ever, or mean something else than in R.
    if re.search(r"\)[*+{]|\[:", pattern) or len(re.findall("[*+{]", pattern)) > 3:
        raise FormulaError("this pattern is too intricate. Do it in Python, and use data={...}.")
    return _of_text(lambda text: re.sub(pattern, as_scalar(replacement), text, count=count), x)


def _of_text(function: Callable[[str], str], x: Any) -> Vector:
    return as_vector([text and function(text) for text in as_text(as_vector(x)).flat])


def _log(x: Any, base: Any = math.e) -> Vector:
    return np.log(as_numbers(x)) / np.log(as_numbers(base))


def _elementwise(function: Callable[[Vector], Any], x: Any) -> Vector:
    return as_vector(function(as_numbers(x)))


_ARITHMETIC = {
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OF_NUMBERS: dict[str, Callable[[Vector], Any]] = {
    "abs": np.abs,
    "ceiling": np.ceil,
    "exp": np.exp,
    "floor": np.floor,
    "log10": np.log10,
    "log1p": np.log1p,
    "log2": np.log2,
    "mean": np.mean,
    "median": np.median,
    "sd": partial(np.std, ddof=1),
    "sign": np.sign,
    "sqrt": np.sqrt,
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: partial(_arithmetic, operation) for name, operation in _ARITHMETIC.items()},
    **{name: partial(_compare, operation) for name, operation in _COMPARISONS.items()},
    **{name: partial(_elementwise, function) for name, function in _OF_NUMBERS.items()},
    "(": lambda x: x,
    "+": lambda x, y=0: _arithmetic(np.add, x, y),
    "-": _minus,
    "!": lambda x: _compare(operator.eq, as_numbers(x), 0),
    "|": partial(_logical, True),
    "&": partial(_logical, False),
    ":": _seq,
    "%in%": _is_in,
    "COLLAPSE_SMALLEST": lambda object, n, into: Collapsed(object, _count(n), as_scalar(into)),
    "I": lambda x: AsIs(x),
    "LARGEST": lambda n=1: ByFrequency(largest=True, count=_count(n)),
    "SMALLEST": lambda n=1: ByFrequency(largest=False, count=_count(n)),
    "as.character": lambda x: as_text(as_vector(x)),
    "as.numeric": lambda x: as_vector(x).astype(float),
    "c": combine,
    "cbind": _cbind,
    "diag": _diag,
    "gsub": partial(_substitute, 0),
    "ifelse": _ifelse,
    "is.na": lambda x: pd.isna(as_vector(x)),
    "list": lambda *items: list(items),
    "log": _log,
    "matrix": _matrix,
    "max": lambda *x: _elementwise(np.max, combine(*x)),
    "min": lambda *x: _elementwise(np.min, combine(*x)),
    "paste": partial(_paste, " "),
    "paste0": partial(_paste, ""),
    "poly": _poly,
    "rbind": lambda *rows: _cbind(*(as_vector(row).T for row in rows)).T,
    "rep": _rep,
    "rev": lambda x: combine(x)[::-1],
    "round": lambda x, digits=0: np.round(as_numbers(x), as_scalar(as_integers(digits))),
    "seq": _seq,
    "sub": partial(_substitute, 1),
    "tolower": partial(_of_text, str.lower),
    "toupper": partial(_of_text, str.upper),
    "sum": lambda *x: _elementwise(np.sum, combine(*x)),
}
