"""Machine instructions for reading memory, which Numba has no words for. Only kernels can call them."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

BLOCK = 64
_WORD = ir.IntType(64)
_BYTES = ir.VectorType(ir.IntType(8), BLOCK)


def _address(kind: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), kind.as_pointer())


def _load(kind: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(kind, context, builder, signature, arguments), align=1)


def _eight_bytes(_: Any, data: Any, position: Any) -> Any:
    """The eight bytes at any position, aligned or not, as one little-endian number."""
    return types.uint64(data, types.int64), lambda *call: _load(_WORD, *call)


def _block_bits(_: Any, data: Any, position: Any) -> Any:
    """A bit for each of `BLOCK` bytes: whether it is an ASCII letter or digit, and whether not ASCII."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = _load(_BYTES, context, builder, signature, arguments)

        def within(values: Any, first: int, count: int) -> Any:
            above_first = builder.sub(values, _BYTES([first] * BLOCK))
            return builder.bitcast(builder.icmp_unsigned("<", above_first, _BYTES([count] * BLOCK)), _WORD)

        letters = within(builder.or_(block, _BYTES([0x20] * BLOCK)), ord("a"), 26)
        bits = [builder.or_(letters, within(block, ord("0"), 10)), within(block, 0x80, 0x80)]
        return context.make_tuple(builder, signature.return_type, bits)

    return types.UniTuple(types.uint64, 2)(data, types.int64), generate


def _lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), generate


def _prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start to bring a value of a contiguous array into the cache, and go on without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(ir.IntType(8), context, builder, signature, arguments)
        # For reading, to be kept close, and data rather than code.
        given = [address, *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in given])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), given)

    return types.none(array, types.uint64), generate


prefetch = cast(Callable[[np.ndarray, int], None], intrinsic(_prefetch))
eight_bytes = cast(Callable[[np.ndarray, int], int], intrinsic(_eight_bytes))
block_bits = cast(Callable[[np.ndarray, int], tuple[int, int]], intrinsic(_block_bits))
lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))
