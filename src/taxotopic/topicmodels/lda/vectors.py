"""Sixteen floats as one value inside a kernel.

The compiler does not vectorise running sums, searches or short gathers unaided. These operations
are written in LLVM's portable vector types, which it lowers to whatever the CPU has: one AVX-512
register, two AVX2 ones, or four of SSE or NEON.

`at` is an index, or a tuple of indices, of the first of 16 consecutive items. Nothing is checked:
arrays must be padded to hold them all.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 16

# Callers omit the first parameter of an intrinsic, which type checkers cannot know.
intrinsic: Any = extending.intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)
_INDICES = ir.VectorType(_INDEX, WIDTH)
_FUSED = ("contract",)


class _Vector(types.Type):
    """The Numba type of 16 float32 values."""


_VECTOR = _Vector("taxotopic.vector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def padded(count: Any) -> Any:
    """The least multiple of the vector width that holds `count` items."""
    return -(-count // WIDTH) * WIDTH


def aligned_zeros(shape: Any, dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def _operation(result: Any, emit: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    """The signature and the code of an intrinsic, from the method of `_Emitter` that writes it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(_Emitter(context, builder), *zip(signature.args, values, strict=True))

    return result(*arguments), generate


class _Emitter:
    """Writes the instructions. An argument is a pair of a Numba type and an LLVM value."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def address(self, array: Any, at: Any) -> Any:
        indices = [at]
        if hasattr(at[0], "types"):
            indices = list(zip(at[0].types, cgutils.unpack_tuple(self.builder, at[1]), strict=True))
        offsets = [self.context.cast(self.builder, value, kind, types.intp) for kind, value in indices]
        view = self.context.make_array(array[0])(self.context, self.builder, array[1])
        return cgutils.get_item_pointer(self.context, self.builder, array[0], view, offsets)

    def items(self, array: Any, at: Any) -> Any:
        kind = ir.VectorType(self.context.get_data_type(array[0].dtype), WIDTH)
        return self.builder.load(self.builder.bitcast(self.address(array, at), kind.as_pointer()), align=1)

    def load(self, array: Any, at: Any) -> Any:
        items, dtype = self.items(array, at), array[0].dtype
        if dtype == types.float32:
            return items
        return (self.builder.sitofp if dtype.signed else self.builder.uitofp)(items, _FLOATS)

    def store(self, array: Any, at: Any, vector: Any) -> None:
        items = vector[1] if array[0].dtype == types.float32 else self.builder.fptosi(vector[1], _INDICES)
        self.builder.store(
            items, self.builder.bitcast(self.address(array, at), items.type.as_pointer()), align=1
        )

    def repeat(self, number: Any, dtype: Any = types.float32) -> Any:
        value = self.context.cast(self.builder, number[1], number[0], dtype)
        empty = ir.Constant(ir.VectorType(value.type, WIDTH), None)
        first = self.builder.insert_element(empty, value, _INDEX(0))
        return self.builder.shuffle_vector(first, empty, _INDICES(None))

    def gather(self, table: Any, start: Any, array: Any, at: Any) -> Any:
        # Sixteen plain loads: the hardware gather measured slower. Indices are read four to a
        # little-endian word, because loads are what the processor runs short of.
        builder, word, result = self.builder, ir.IntType(64), _FLOATS(None)
        entries = self.address(table, start)
        first = builder.bitcast(self.address(array, at), word.as_pointer())
        for lane in range(WIDTH):
            four = builder.load(builder.gep(first, [_INDEX(lane // 4)]), align=1)
            index = builder.and_(builder.lshr(four, word(lane % 4 * 16)), word(0xFFFF))
            result = builder.insert_element(result, builder.load(builder.gep(entries, [index])), _INDEX(lane))
        return result

    def running_sum(self, vector: Any) -> Any:
        # Rotate and multiply by 0 or 1. Shifting zeros in compiles to `vexpandps`, which on AMD
        # processors waits for its destination and so chains each draw to the one before.
        sums = vector[1]
        for shift in (1, 2, 4, 8):
            sources = _INDICES([(lane - shift) % WIDTH for lane in range(WIDTH)])
            kept = _FLOATS([float(lane >= shift) for lane in range(WIDTH)])
            earlier = self.builder.fmul(self.builder.shuffle_vector(sums, sums, sources), kept, flags=_FUSED)
            sums = self.builder.fadd(sums, earlier, flags=_FUSED)
        return sums

    def transposed(self, rows: list[Any]) -> list[Any]:
        # Each round swaps one bit of the row's number with the same bit of the lane's.
        for bit in (1, 2, 4, 8):
            low = [lane + (WIDTH - bit) * bool(lane & bit) for lane in range(WIDTH)]
            sources = _INDICES(low), _INDICES([lane + bit for lane in low])
            rows = [
                self.builder.shuffle_vector(rows[row & ~bit], rows[row | bit], sources[bool(row & bit)])
                for row in range(WIDTH)
            ]
        return rows

    def choose_lanes(self, array: Any, at: Any, draws: Any) -> Any:
        builder = self.builder
        first = builder.bitcast(self.address(array, at), _FLOATS.as_pointer())
        rows = [builder.load(builder.gep(first, [_INDEX(row)]), align=1) for row in range(WIDTH)]
        # A binary search in a tree of sums, with a draw in each lane.
        levels = [self.transposed(rows)]
        while len(levels[-1]) > 1:
            levels.append(list(map(builder.fadd, levels[-1][::2], levels[-1][1::2])))
        rests, lanes = builder.fmul(levels.pop()[0], draws[1]), _FLOATS(None)
        turns: list[Any] = []
        for level in reversed(levels):
            lefts = level[::2]
            for turn in turns:
                half = len(lefts) // 2
                lefts = list(map(partial(builder.select, turn), lefts[half:], lefts[:half]))
            turn = builder.fcmp_ordered("<=", lefts[0], rests)
            rests = builder.select(turn, builder.fsub(rests, lefts[0]), rests)
            lanes = builder.select(turn, builder.fadd(lanes, _FLOATS([WIDTH / len(level)] * WIDTH)), lanes)
            turns.append(turn)
        return cgutils.pack_array(builder, [lanes, rests])

    def magnitude(self, vector: Any) -> Any:
        unsigned = self.builder.and_(self.builder.bitcast(vector[1], _INDICES), _INDICES([2**31 - 1] * WIDTH))
        return self.builder.bitcast(unsigned, _FLOATS)

    def last(self, vector: Any) -> Any:
        return self.builder.extract_element(vector[1], _INDEX(WIDTH - 1))

    def bits(self, flags: Any) -> Any:
        return self.builder.zext(self.builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))

    def count_up_to(self, vector: Any, limits: Any) -> Any:
        return self.builder.ctpop(self.bits(self.builder.fcmp_ordered("<=", vector[1], limits[1])))

    def find(self, array: Any, at: Any, value: Any) -> Any:
        equal = self.builder.icmp_unsigned("==", self.items(array, at), self.repeat(value, array[0].dtype))
        found = self.builder.or_(self.bits(equal), ir.IntType(64)(1 << WIDTH))
        return self.builder.cttz(found, ir.IntType(1)(1))

    def prefetch(self, array: Any, at: Any) -> None:
        address = self.builder.bitcast(self.address(array, at), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(self.builder.module, signature, "llvm.prefetch.p0")
        self.builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """Sixteen items of a float32 or integer array."""
    return _operation(_VECTOR, _Emitter.load, array, at)


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """Write into a float32 array, or one of 32-bit integers."""
    return _operation(types.void, _Emitter.store, array, at, vector)


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """One number in every lane."""
    return _operation(_VECTOR, _Emitter.repeat, number)


@intrinsic
def gather(_: Any, table: Any, start: Any, array: Any, at: Any) -> Any:
    """The float32 entries of `table`, counted from `start`, that 16 uint16 items of `array` index."""
    return _operation(_VECTOR, _Emitter.gather, table, start, array, at)


@intrinsic
def running_sum(_: Any, vector: Any) -> Any:
    """Each lane plus all the lanes before it."""
    return _operation(_VECTOR, _Emitter.running_sum, vector)


@intrinsic
def choose_lanes(_: Any, array: Any, at: Any, draws: Any) -> Any:
    """Draw a lane from each of 16 consecutive vectors of weights, given 16 numbers in [0, 1).

    Gives the lanes, and how far into its lane's weight each draw fell.
    """
    return _operation(types.UniTuple(_VECTOR, 2), _Emitter.choose_lanes, array, at, draws)


@intrinsic
def magnitude(_: Any, vector: Any) -> Any:
    """Each lane without its sign."""
    return _operation(_VECTOR, _Emitter.magnitude, vector)


@intrinsic
def last(_: Any, vector: Any) -> Any:
    """The number in the last lane."""
    return _operation(types.float32, _Emitter.last, vector)


@intrinsic
def count_up_to(_: Any, vector: Any, limits: Any) -> Any:
    """How many lanes are no greater than their limits."""
    return _operation(types.int64, _Emitter.count_up_to, vector, limits)


@intrinsic
def find(_: Any, array: Any, at: Any, value: Any) -> Any:
    """The first of 16 integer items that equals `value`, or 16 if none does."""
    return _operation(types.int64, _Emitter.find, array, at, value)


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start bringing an item into the cache."""
    return _operation(types.void, _Emitter.prefetch, array, at)


def _define(function: Any, instruction: str) -> None:
    @type_callable(function)
    def result_type(_: Any) -> Any:
        return lambda left, right: _VECTOR if left == right == _VECTOR else None

    @lower_builtin(function, _Vector, _Vector)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values, flags=_FUSED)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
