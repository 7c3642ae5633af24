"""What the kernels need and numba lacks: bit instructions, vectors and bare pointers.

A word is a signed 64-bit integer, because numba turns mixed signs into floats. A vector is eight
words; LLVM fits it to the processor's registers, whatever their size.
"""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, models, register_model

Compiled = Callable[..., Any]
Pointer = Any
Vector = Any
_Function = TypeVar("_Function", bound=Compiled)

LANES = 8

# Kernels allocate nothing, so they can do without reference counts.
_compile = partial(numba.njit, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)


def kernel(function: Compiled) -> Compiled:
    """Compiled at the first call, cached on disk, and run without the interpreter's lock."""
    # numba watches the kernel's own file alone. With this name it notices changed helpers too.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    function.__qualname__ += f"_{zlib.crc32(sources):08x}"
    compiled: Compiled
    try:
        compiled = _compile(function, nogil=True, cache=True)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        compiled = _compile(function, nogil=True)
    return compiled


def helper(function: _Function) -> _Function:
    """Marks a part of a kernel, which is compiled into it."""
    return cast(_Function, _compile(function, forceinline=True, no_cpython_wrapper=True))


_WORD_IR = ir.IntType(64)
_VECTOR_IR = ir.VectorType(_WORD_IR, LANES)
_FLAGS_IR = ir.VectorType(ir.IntType(1), LANES)
_ALL_ONES = _VECTOR_IR([-1] * LANES)
_word, _pointer = types.int64, types.CPointer(types.int64)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_vector = _VectorType("vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR_IR))


def _instruction(signature: Signature, emit: Callable[..., ir.Value]) -> Compiled:
    """A function for kernels, whose code is what `emit(builder, *arguments)` builds."""
    typed = signature, lambda _, builder, __, arguments: emit(builder, *arguments)
    typers = [lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed]
    function: Compiled = intrinsic(typers[len(signature.args) - 1])
    return function


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _type_flat(_: object, array: types.Type) -> object:
    def emit(
        context: BaseContext, builder: ir.IRBuilder, _: object, arguments: list[ir.Value]
    ) -> ir.Value:
        return context.make_array(array)(context, builder, arguments[0]).data

    return (types.CPointer(array.dtype)(array), emit) if array.layout == "C" else None


flat: Compiled = intrinsic(_type_flat)
"""A contiguous array as a pointer, whose indexing skips the test for negative indices."""

offset = _instruction(_pointer(_pointer, _word), lambda b, pointer, count: b.gep(pointer, [count]))


def _prefetch(builder: ir.IRBuilder, pointer: ir.Value) -> ir.Value:
    for_reading, keep_close, as_data = map(cgutils.int32_t, (0, 3, 1))
    address = builder.bitcast(pointer, cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_close, as_data)
    return pointer


prefetch = _instruction(_pointer(_pointer), _prefetch)

lowest_bit = _instruction(_word(_word), lambda b, word: b.cttz(word, cgutils.true_bit))
highest_bit = _instruction(
    _word(_word), lambda b, word: b.xor(b.ctlz(word, cgutils.true_bit), _WORD_IR(63))
)
bit_count = _instruction(_word(_word), lambda b, word: b.ctpop(word))
shift_down = _instruction(_word(_word, _word), lambda b, word, count: b.lshr(word, count))


def _squeeze_by_shifts(builder: ir.IRBuilder, word: ir.Value, mask: ir.Value) -> ir.Value:
    """Six rounds of shifts. All that depends on the mask alone gets hoisted out of loops."""
    steps = [_WORD_IR(1 << power) for power in range(6)]
    word = builder.and_(word, mask)
    gaps = builder.shl(builder.not_(mask), _WORD_IR(1))
    for step in steps:
        odd_gaps_below = gaps
        for span in steps:
            odd_gaps_below = builder.xor(odd_gaps_below, builder.shl(odd_gaps_below, span))
        moving = builder.and_(odd_gaps_below, mask)
        moved = builder.and_(word, moving)
        mask = builder.or_(builder.xor(mask, moving), builder.lshr(moving, step))
        word = builder.or_(builder.xor(word, moved), builder.lshr(moved, step))
        gaps = builder.and_(gaps, builder.not_(odd_gaps_below))
    return word


def _type_squeeze(_: object, word: types.Type, mask: types.Type) -> object:
    def emit(
        context: BaseContext, builder: ir.IRBuilder, _: object, arguments: list[ir.Value]
    ) -> ir.Value:
        _, processor, features = context.codegen().magic_tuple()
        # AMD's processors before Zen 3 have the instruction, but take hundreds of cycles for it.
        if "+bmi2" in features and processor not in ("bdver4", "znver1", "znver2"):
            return _call(builder, "llvm.x86.bmi.pext.64", _WORD_IR, *arguments)
        return _squeeze_by_shifts(builder, *arguments)

    return _word(_word, _word), emit


squeeze: Compiled = intrinsic(_type_squeeze)
"""The bits of a word that a mask selects, moved together at the low end."""


def _load(builder: ir.IRBuilder, pointer: ir.Value, index: ir.Value) -> ir.Value:
    address = builder.bitcast(builder.gep(pointer, [index]), _VECTOR_IR.as_pointer())
    return builder.load(address, align=8)


def _store(builder: ir.IRBuilder, pointer: ir.Value, index: ir.Value, vector: ir.Value) -> ir.Value:
    address = builder.bitcast(builder.gep(pointer, [index]), _VECTOR_IR.as_pointer())
    builder.store(vector, address, align=8)
    return pointer


def _spread(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    first = builder.insert_element(_VECTOR_IR(None), word, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _comparison(relation: str) -> Compiled:
    def emit(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
        flags = builder.bitcast(builder.icmp_signed(relation, left, right), ir.IntType(LANES))
        return builder.zext(flags, _WORD_IR)

    return _instruction(_word(_vector, _vector), emit)


def _lanewise(emit: Callable[..., ir.Value]) -> Compiled:
    return _instruction(_vector(_vector, _vector), emit)


load = _instruction(_vector(_pointer, _word), _load)
store = _instruction(_pointer(_pointer, _word, _vector), _store)
spread = _instruction(_vector(_word), _spread)
"""A vector with the word in every lane."""

counting_from = _instruction(
    _vector(_word), lambda b, word: b.add(_spread(b, word), _VECTOR_IR(list(range(LANES))))
)

equal, less = _comparison("=="), _comparison("<")
"""A word with a bit for each lane in which the relation holds."""

union = _lanewise(lambda b, left, right: b.or_(left, right))
intersection = _lanewise(lambda b, left, right: b.and_(left, right))
without = _lanewise(lambda b, left, right: b.and_(left, b.xor(right, _ALL_ONES)))
total = _instruction(
    _word(_vector), lambda b, vector: _call(b, "llvm.vector.reduce.add.v8i64", _WORD_IR, vector)
)
"""The sum of the lanes."""
plus = _lanewise(lambda b, left, right: b.add(left, right))
shared_bits = _lanewise(
    lambda b, left, right: _call(b, "llvm.ctpop.v8i64", _VECTOR_IR, b.and_(left, right))
)
if_zero = _instruction(
    _vector(_vector, _vector, _vector),
    lambda b, test, then, otherwise: b.select(
        b.icmp_signed("==", test, _VECTOR_IR(None)), then, otherwise
    ),
)
"""Lane by lane, the second argument where the first is zero, and elsewhere the third."""


def _bits_below(builder: ir.IRBuilder, places: ir.Value) -> ir.Value:
    zero, most = _VECTOR_IR(None), _VECTOR_IR([63] * LANES)
    shifts = builder.select(builder.icmp_signed("<", places, zero), zero, places)
    below = builder.xor(builder.shl(_ALL_ONES, builder.and_(shifts, most)), _ALL_ONES)
    return builder.select(builder.icmp_signed(">", places, most), _ALL_ONES, below)


bits_below = _instruction(_vector(_vector), _bits_below)
"""Lane by lane, the bits of a word below a place, which may lie outside the word."""


def _type_store_chosen(
    _: object, vector: types.Type, flags: types.Type, pointer: types.Type
) -> object:
    def emit(
        context: BaseContext, builder: ir.IRBuilder, _: object, arguments: list[ir.Value]
    ) -> ir.Value:
        vector, flags, pointer = arguments
        if "+avx512f" in context.codegen().magic_tuple()[2]:
            chosen = builder.bitcast(builder.trunc(flags, ir.IntType(LANES)), _FLAGS_IR)
            name = "llvm.x86.avx512.mask.compress.v8i64"
            packed = _call(builder, name, _VECTOR_IR, vector, _VECTOR_IR(None), chosen)
            return _store(builder, pointer, _WORD_IR(0), packed)
        for lane in range(LANES):
            builder.store(builder.extract_element(vector, _WORD_IR(lane)), pointer)
            step = builder.and_(builder.lshr(flags, _WORD_IR(lane)), _WORD_IR(1))
            pointer = builder.gep(pointer, [step])
        return pointer

    return _pointer(_vector, _word, _pointer), emit


store_chosen: Compiled = intrinsic(_type_store_chosen)
"""Stores the flagged lanes one after another, and may spoil the rest of a vector's length."""


_HALF_IR = ir.IntType(32)
_HALVES_IR = ir.VectorType(_HALF_IR, 64)


def _store_halves(
    builder: ir.IRBuilder, pointer: ir.Value, index: ir.Value, vector: ir.Value
) -> ir.Value:
    halves = builder.trunc(vector, ir.VectorType(_HALF_IR, LANES))
    address = builder.bitcast(builder.gep(pointer, [index]), halves.type.as_pointer())
    builder.store(halves, address, align=8)
    return pointer


store_halves = _instruction(_pointer(_pointer, _word, _vector), _store_halves)
"""Stores the low half of each lane, two to a word."""


def _halves_with(
    builder: ir.IRBuilder, pointer: ir.Value, index: ir.Value, word: ir.Value
) -> ir.Value:
    address = builder.bitcast(builder.gep(pointer, [index]), _HALVES_IR.as_pointer())
    first = builder.insert_element(_HALVES_IR(None), builder.trunc(word, _HALF_IR), _HALF_IR(0))
    masks = builder.shuffle_vector(first, first, _HALVES_IR(None))
    shared = builder.and_(builder.load(address, align=8), masks)
    return builder.bitcast(builder.icmp_signed("!=", shared, _HALVES_IR(None)), _WORD_IR)


halves_with = _instruction(_word(_pointer, _word, _word), _halves_with)
"""A bit for each of 64 half words that shares a bit with the mask."""
