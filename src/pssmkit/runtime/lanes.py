"""Vectors of sixteen 32-bit integers, for kernels whose loops the compiler cannot vectorise by itself.

LLVM turns them into whatever instructions the processor has. Importing this module imports Numba.
Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 16

_INTEGER = ir.IntType(32)
_VECTOR = ir.VectorType(_INTEGER, LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES, _ARRAY = _Lanes(), types.int32[::1]


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make ``emit(builder, *values)`` callable from kernels. An array arrives as the address of its data."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if kind == _ARRAY else value
                for kind, value in zip(parameters, arguments, strict=True)
            ]
            return emit(builder, *values) or context.get_dummy_value()

        typed = result(*parameters), generate
        by_count = (lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed)
        return intrinsic(by_count[len(parameters) - 1])

    return define


def _shuffled(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_VECTOR, list(lanes)))


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_signed(">", a, b), a, b)


def _address(builder: Any, data: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


@_operation(_LANES, _ARRAY, types.int64)
def load(builder: Any, data: Any, start: Any) -> Any:
    return builder.load(_address(builder, data, start), align=4, typ=_VECTOR)


@_operation(types.none, _ARRAY, types.int64, _LANES)
def store(builder: Any, data: Any, start: Any, values: Any) -> None:
    builder.store(values, _address(builder, data, start), align=4)


@_operation(_LANES, types.int64)
def filled(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), builder.trunc(value, _INTEGER), _INTEGER(0))
    return _shuffled(builder, first, first, [0] * LANES)


@_operation(_LANES, types.int64)
def ramp(builder: Any, step: Any) -> Any:
    """0, step, 2 * step..."""
    first = builder.insert_element(ir.Constant(_VECTOR, None), builder.trunc(step, _INTEGER), _INTEGER(0))
    return builder.mul(
        _shuffled(builder, first, first, [0] * LANES), ir.Constant(_VECTOR, list(range(LANES)))
    )


@_operation(_LANES, _LANES, _LANES)
def larger(builder: Any, a: Any, b: Any) -> Any:
    return _larger(builder, a, b)


@_operation(_LANES, _LANES, _LANES, _LANES)
def pruned(builder: Any, values: Any, least: Any, instead: Any) -> Any:
    return builder.select(builder.icmp_signed("<", values, least), instead, values)


@_operation(types.boolean, _LANES, _LANES)
def any_reaches(builder: Any, values: Any, least: Any) -> Any:
    flags = builder.bitcast(builder.icmp_signed(">=", values, least), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", flags, flags.type(0))


@_operation(_LANES, _LANES, _LANES)
def shifted(builder: Any, before: Any, values: Any) -> Any:
    """The last of ``before``, then all of ``values`` but the last."""
    return _shuffled(builder, before, values, range(LANES - 1, 2 * LANES - 1))


@_operation(_LANES, _LANES)
def backwards(builder: Any, values: Any) -> Any:
    return _shuffled(builder, values, values, reversed(range(LANES)))


@_operation(_LANES, _LANES)
def last_everywhere(builder: Any, values: Any) -> Any:
    return _shuffled(builder, values, values, [LANES - 1] * LANES)


@_operation(_LANES, _LANES)
def running_maximum(builder: Any, values: Any) -> Any:
    for size in (1, 2, 4, 8):  # the upper half of each group takes in the last of its lower half
        sources = [lane // size * size - 1 if lane & size else lane for lane in range(LANES)]
        values = _larger(builder, values, _shuffled(builder, values, values, sources))
    return values


@_operation(types.int64, _LANES)
def highest(builder: Any, values: Any) -> Any:
    for size in (8, 4, 2, 1):
        values = _larger(
            builder, values, _shuffled(builder, values, values, (k ^ size for k in range(LANES)))
        )
    return builder.sext(builder.extract_element(values, _INTEGER(0)), ir.IntType(64))


_add = _operation(_LANES, _LANES, _LANES)(lambda builder, a, b: builder.add(a, b))
_subtract = _operation(_LANES, _LANES, _LANES)(lambda builder, a, b: builder.sub(a, b))
overload(operator.add)(lambda a, b: (lambda a, b: _add(a, b)) if a == b == _LANES else None)
overload(operator.sub)(lambda a, b: (lambda a, b: _subtract(a, b)) if a == b == _LANES else None)
