"""`Lanes`: a number for each row of a packet, held in the processor's vector registers.

In compiled code lanes combine with each other and with plain numbers as NumPy's arrays do, and that
is what they are when the compiler is off. Loops over arrays of this length, which the compiler must
first prove not to overlap, take about three times as long.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ..._base import Floats

LANES = 32
#: Lanes, or in functions that serve both, a plain number.
Lanes = Any

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_CACHE_LINE = 64


def empty_lanes(count: int) -> Floats:
    """Return room for `count` lanes, from the start of a cache line."""
    room = np.empty(count * LANES + _CACHE_LINE // 8)
    start = -room.ctypes.data % _CACHE_LINE // 8
    return room[start : start + count * LANES].reshape(count, LANES)


def load(table: Floats, k: int) -> Lanes:
    """Return the k-th lanes of a contiguous array of any shape."""
    return table.reshape(-1, LANES)[k].copy()


def store(table: Floats, k: int, values: Lanes) -> None:
    table.reshape(-1, LANES)[k] = values


def spread(value: float) -> Lanes:
    """Return the same value in every lane."""
    return np.full(LANES, value)


def any_below(values: Lanes, limits: Lanes) -> bool:
    return bool(np.any(values < limits))


def least(values: Lanes) -> float:
    return float(values.min())


def if_below(value: Lanes, limit: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(value < limit, then, otherwise)


def lesser(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)


def greater(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)


def root(square: Lanes) -> Lanes:
    return np.sqrt(square)


class _Lanes(types.Type):
    """The compiler's type."""


_TYPE = _Lanes("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _teach(function: Any, typer: Callable[..., Any], generate: Any, *signatures: Any) -> None:
    """Tell the compiler a function's result for the types of its arguments, and its code."""
    type_callable(function)(lambda _context: typer)
    for signature in signatures:
        lower_builtin(function, *signature)(generate)


def _elementwise(function: Any, count: int, build: Callable[..., Any], numbers: bool) -> None:
    """Define a function of lanes and numbers; with `numbers`, also of numbers alone."""

    def result(*kinds: Any) -> Any:
        if all(isinstance(kind, _Lanes | types.Float | types.Integer) for kind in kinds):
            return _TYPE if _TYPE in kinds else types.float64 if numbers else None
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def converted(value: Any, kind: Any) -> Any:
            if kind == _TYPE:
                return value
            value = context.cast(builder, value, kind, types.float64)
            return _spread(builder, value) if _TYPE in signature.args else value

        return build(builder, *map(converted, arguments, signature.args))

    # Numba reads the number of arguments from the typer's signature.
    typer: Any = {
        1: lambda a: result(a),
        2: lambda a, b: result(a, b),
        4: lambda a, b, c, d: result(a, b, c, d),
    }[count]
    mixes = product([_Lanes, types.Number], repeat=count)
    _teach(function, typer, generate, *(mix for mix in mixes if numbers or _Lanes in mix))


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _llvm(name: str) -> Callable[..., Any]:
    def build(builder: Any, value: Any) -> Any:
        suffix = f"v{LANES}f64" if value.type == _VECTOR else "f64"
        kind = ir.FunctionType(value.type, [value.type])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
        return builder.call(function, [value])

    return build


def _choose(builder: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", value, limit), then, otherwise)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature, arguments), align=8, typ=_VECTOR)


def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)
    return context.get_dummy_value()


def _any_below(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _least(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    kind, name = ir.FunctionType(ir.DoubleType(), [_VECTOR]), f"llvm.vector.reduce.fmin.v{LANES}f64"
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, arguments, fastmath=("nnan",))


_elementwise(operator.add, 2, ir.IRBuilder.fadd, numbers=False)
_elementwise(operator.sub, 2, ir.IRBuilder.fsub, numbers=False)
_elementwise(operator.mul, 2, ir.IRBuilder.fmul, numbers=False)
_elementwise(operator.truediv, 2, ir.IRBuilder.fdiv, numbers=False)
_elementwise(operator.neg, 1, ir.IRBuilder.fneg, numbers=False)
_elementwise(abs, 1, _llvm("fabs"), numbers=False)
_elementwise(root, 1, _llvm("sqrt"), numbers=True)
_elementwise(if_below, 4, _choose, numbers=True)
_elementwise(lesser, 2, lambda builder, a, b: _choose(builder, a, b, a, b), numbers=True)
_elementwise(greater, 2, lambda builder, a, b: _choose(builder, b, a, a, b), numbers=True)
_teach(spread, lambda value: _TYPE, lambda _c, b, _s, values: _spread(b, *values), [types.Float])
_teach(least, lambda values: types.float64, _least, [_Lanes])
_teach(any_below, lambda values, limits: types.boolean, _any_below, [_Lanes, _Lanes])
_teach(load, lambda table, k: _TYPE, _load, [types.Array, types.Integer])
_teach(store, lambda table, k, values: types.none, _store, [types.Array, types.Integer, _Lanes])
