"""Compiling a Python term with numba. Only this module imports numba."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.core.typing import signature as _signature
from numba.extending import intrinsic, models, overload_attribute, overload_method, register_model
from numba.np.arrayobj import populate_array

from ergmx_authoring._view import ADDRESSES, BOTH, IN, OUT
from ergmx_core.arrays import Ints

_WORD = ir.IntType(64)
_WORDS_PER_ARGUMENT = 3  # a scalar's bits, or an array's address and shape


class NotCompilable(Exception):
    """The function uses something that numba does not support."""


@dataclass(frozen=True, eq=False)
class Compiled:
    """What `PythonKernel` needs to call a term. `table` describes the arguments."""

    code: Any
    table: Ints

    @property
    def address(self) -> int:
        return self.code.address


def compile_term(function: Callable[..., None], arguments: tuple[Any, ...]) -> Compiled:
    """One compilation serves all arguments of the same types. The caller keeps the arrays alive."""
    code = _compile(function, tuple(numba.typeof(argument) for argument in arguments))
    if isinstance(code, str):
        raise NotCompilable(code)
    table = np.zeros((len(arguments) + 1, _WORDS_PER_ARGUMENT), np.int64)
    for row, argument in zip(table, arguments, strict=False):
        if isinstance(argument, np.ndarray):
            row[: 1 + argument.ndim] = argument.ctypes.data, *argument.shape
        else:
            row[0] = (
                np.float64(argument).view(np.int64) if isinstance(argument, float) else argument
            )
    return Compiled(code, table.ravel())


@lru_cache(maxsize=256)
def _compile(function: Callable[..., None], argument_types: tuple[Any, ...]) -> Any:
    """The compiled entry point, or the reason why there is none."""
    arguments_type = types.Tuple(argument_types)
    signature = types.int32(*[types.int64] * 6)

    def entry(view: int, i: int, j: int, out: int, n_stats: int, table: int) -> int:
        try:
            fixed = (_as_view(view), i, j, _array(out, n_stats, _OUT_TYPE))
            term(*(fixed + _arguments(table, arguments_type)))
        except Exception:  # or the chain would run on; the kernel recovers the exception
            return -1
        return 0

    try:
        term = numba.njit(boundscheck=True)(function)
        term.compile((_VIEW, types.int64, types.int64, _OUT_TYPE, *argument_types))
        if term.nopython_signatures[0].return_type != types.none:
            return "it returns a value"
        return numba.cfunc(signature)(entry)
    except (NumbaError, UnsupportedBytecodeError) as error:
        lines = [
            line for line in str(error).splitlines() if line.strip() and "pipeline" not in line
        ]
        return lines[0] if lines else repr(error)


# Raw memory as numba values

_OUT_TYPE = types.Array(types.float64, 1, "C")
_VERTICES_TYPE = types.Array(types.int32, 1, "C", readonly=True)
_ADDRESSES_TYPE = types.Array(types.intp, 1, "C", readonly=True)
_DEGREE_AT = ctypes.sizeof(ctypes.c_void_p) // 4  # in ergmx_neighbors, after the pointer


def _make_array(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    array = context.make_array(kind)(context, builder)
    item = _WORD(kind.dtype.bitwidth // 8)
    strides = [item] if len(shape) == 1 else [builder.mul(item, shape[1]), item]
    populate_array(array, builder.inttoptr(address, array.data.type), shape, strides, item, None)
    return array._getvalue()


@intrinsic
def _array(_: Any, address: Any, length: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _make_array(context, builder, signature.return_type, values[0], [values[1]])

    return _signature(kind.instance_type, types.int64, types.int64, kind), generate


@intrinsic
def _arguments(_: Any, table: Any, kinds: Any) -> Any:
    def load(context: Any, builder: Any, kind: Any, words: list[Any]) -> Any:
        if isinstance(kind, types.Array):
            return _make_array(context, builder, kind, words[0], words[1 : 1 + kind.ndim])
        if kind == types.float64:
            return builder.bitcast(words[0], ir.DoubleType())
        return context.cast(builder, words[0], types.int64, kind)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start, loaded = builder.inttoptr(values[0], _WORD.as_pointer()), []
        for at, kind in enumerate(signature.return_type):
            offsets = range(at * _WORDS_PER_ARGUMENT, (at + 1) * _WORDS_PER_ARGUMENT)
            words = [builder.load(builder.gep(start, [_WORD(offset)])) for offset in offsets]
            loaded.append(load(context, builder, kind, words))
        return context.make_tuple(builder, signature.return_type, loaded)

    return _signature(kinds.instance_type, types.int64, kinds), generate


# The view: an address, with methods that call the functions of _view.pyx


class _ViewType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="NetworkView")


@register_model(_ViewType)
class _ViewModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD)


_VIEW = _ViewType()


@intrinsic
def _as_view(_: Any, address: Any) -> Any:
    return _VIEW(types.int64), lambda context, builder, signature, values: values[0]


def _native(name: str) -> Any:
    """A function of a view and whole numbers, which raises where the native one gives up."""
    failure = 0 if name == "neighbors" else -1

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = ir.FunctionType(_WORD, [_WORD] * 3).as_pointer()
        result = builder.call(builder.inttoptr(_WORD(ADDRESSES[name]), pointer), values)
        with builder.if_then(builder.icmp_signed("==", result, _WORD(failure)), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("no such vertex",))
        return result

    @intrinsic
    def call(_: Any, view: Any, a: Any, b: Any) -> Any:
        if isinstance(a, types.Integer) and isinstance(b, types.Integer):
            return types.int64(_VIEW, types.int64, types.int64), generate
        return None

    return call


_size, _has_edge, _degree, _shared_partners, _neighbors = map(
    _native, ("size", "has_edge", "degree", "shared_partners", "neighbors")
)

overload_attribute(_ViewType, "n")(lambda view: lambda view: _size(view, 0, 0))
overload_method(_ViewType, "has_edge")(
    lambda view, a, b: lambda view, a, b: _has_edge(view, a, b) == 1
)
overload_method(_ViewType, "shared_partners")(
    lambda view, a, b: lambda view, a, b: _shared_partners(view, a, b)
)


def _add_methods(prefix: str, side: int) -> None:
    def degree(view, vertex):  # type: ignore[no-untyped-def]
        return _degree(view, vertex, side)

    def neighbors(view, vertex):  # type: ignore[no-untyped-def]
        found = _neighbors(view, vertex, side)
        length = _array(found, _DEGREE_AT + 1, _VERTICES_TYPE)[_DEGREE_AT]
        return _array(_array(found, 1, _ADDRESSES_TYPE)[0], length, _VERTICES_TYPE)

    overload_method(_ViewType, f"{prefix}degree")(lambda view, vertex: degree)
    overload_method(_ViewType, f"{prefix}neighbors")(lambda view, vertex: neighbors)


_add_methods("", BOTH)
_add_methods("out_", OUT)
_add_methods("in_", IN)
