"""Operations that a processor does in a few instructions, but that numba has no words for.

Each is written in plain Python, which defines it. `teach` gives numba the quick form where the
processor has one, and the plain form elsewhere.

numba's cache does not notice a change in this file, so never change what one of these means.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from typing import Any

import numpy as np

from shufflestats.core.arrays import Ints

TILE = 16
BLOCK = 32

# These processors have the instruction that compresses bits, but take hundreds of cycles over it.
_SLOW_TO_COMPRESS = ("bdver4", "znver1", "znver2")
# A shift takes an instruction of its own with BMI2, and so does a vector of one byte with AVX2.
_PROBE = """
define i64 @shift(i64 %word, i64 %places) {
  %shifted = shl i64 %word, %places
  ret i64 %shifted
}
define <16 x i8> @spread(<16 x i8> %bytes) {
  %first = shufflevector <16 x i8> %bytes, <16 x i8> %bytes, <16 x i32> zeroinitializer
  ret <16 x i8> %first
}
"""


def count_bits(word: Any) -> Any:
    """Return the number of ones in a 64-bit word."""
    return int(word).bit_count()


def compress_bits(word: Any, mask: Any) -> Any:
    """Pack the bits of a 64-bit word that lie under `mask` at its low end, keeping their order."""
    # Each bit moves down by the number of zeros below it in the mask, one binary digit at a time.
    word &= mask
    zeros = ~mask << np.uint64(1)
    for digit in range(6):
        odd_zeros_below = zeros
        for doubling in range(6):
            odd_zeros_below ^= odd_zeros_below << np.uint64(1 << doubling)
        distance = np.uint64(1 << digit)
        moving = odd_zeros_below & mask
        mask = (mask ^ moving) | (moving >> distance)
        word = (word & ~moving) | ((word & moving) >> distance)
        zeros &= ~odd_zeros_below
    return word


def transpose_tile(table: Ints, out: Ints, row: int, column: int) -> None:
    """Copy the `TILE` by `TILE` bytes from ``table[row, column]`` on to ``out[column, row]`` on.

    Both arrays must be contiguous.
    """
    rows = slice(row, row + TILE)
    columns = slice(column, column + TILE)
    out[columns, rows] = table[rows, columns].T


def gather_row(decks: Ints, sources: Ints, out: Ints, trial: int) -> None:
    """Set ``out[trial, p]`` to ``decks[trial, sources[trial, p]]`` for every position ``p``.

    All three arrays must be contiguous bytes, with rows of one length from `BLOCK` to 256.
    """
    for position in range(decks.shape[1]):
        out[trial, position] = decks[trial, sources[trial, position]]


def teach(numba: Any) -> None:
    """Let kernels call the functions of this module."""
    extending = numba.extending
    codegen = numba.core.registry.cpu_target.target_context.codegen()
    triple, processor, features = codegen.magic_tuple()
    sample = _sample_of_assembly(triple, processor, features)
    word = numba.uint64
    array = numba.types.Array
    index = numba.types.Integer

    extending.type_callable(count_bits)(lambda context: lambda word: numba.int64)
    extending.lower_builtin(count_bits, word)(_emit_count)

    extending.type_callable(transpose_tile)(
        lambda context: lambda table, out, row, column: _if_bytes(numba, table, out)
    )
    extending.lower_builtin(transpose_tile, array, array, index, index)(_emit_transpose)

    has_bmi2 = "shlx" in sample
    if has_bmi2 and processor not in _SLOW_TO_COMPRESS:
        extending.type_callable(compress_bits)(lambda context: lambda word, mask: numba.uint64)
        extending.lower_builtin(compress_bits, word, word)(_emit_compress)
    else:
        # Inlined, it vectorizes with the loop that calls it.
        extending.register_jitable(forceinline=True)(compress_bits)

    has_avx2 = "vpbroadcastb" in sample
    if has_avx2:
        extending.type_callable(gather_row)(
            lambda context: lambda decks, sources, out, trial: _if_bytes(numba, decks, sources, out)
        )
        extending.lower_builtin(gather_row, array, array, array, index)(_emit_gather)
    else:
        extending.register_jitable(forceinline=True)(gather_row)


def _sample_of_assembly(triple: str, processor: str, features: str) -> str:
    """Compile `_PROBE`, to see what the target has. Its name may imply features not listed."""
    llvm = import_module("llvmlite.binding")
    machine = llvm.Target.from_triple(triple).create_target_machine(processor, features)
    return str(machine.emit_assembly(llvm.parse_assembly(_PROBE)))


def _if_bytes(numba: Any, *tables: Any) -> Any:
    """Return the type of no result if all are contiguous tables of bytes, or None to refuse."""
    wanted = (numba.uint8, 2, "C")
    are_bytes = all((table.dtype, table.ndim, table.layout) == wanted for table in tables)
    return numba.void if are_bytes else None


# The rest writes LLVM code. Each `_emit_` function has the arguments that numba's `lower_builtin`
# gives: its context, an `llvmlite.ir.IRBuilder`, the types of the operands, and their values.


def _emit_count(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    return builder.ctpop(operands[0])


def _emit_compress(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    return _call(builder, "llvm.x86.bmi.pext.64", *operands)


def _emit_transpose(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    table, out = _byte_tables(context, builder, signature.args[:2], operands[:2])
    row, column = operands[2:]
    steps = [row.type(step) for step in range(TILE)]
    rows = [table.load(builder.add(row, step), column, TILE) for step in steps]
    # A faro of all 256 bytes rotates each one's address by a bit, so four swap row with column.
    faro = [place // 2 + TILE * (place % 2) for place in range(2 * TILE)]
    for _ in range(4):
        pairs = zip(rows[: TILE // 2], rows[TILE // 2 :], strict=True)
        rows = [
            _pick_bytes(builder, upper, lower, half)
            for upper, lower in pairs
            for half in (faro[:TILE], faro[TILE:])
        ]
    for step, values in zip(steps, rows, strict=True):
        out.store(builder.add(column, step), row, values)
    return context.get_dummy_value()


def _emit_gather(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    decks, sources, out = _byte_tables(context, builder, signature.args[:3], operands[:3])
    trial = operands[3]
    n = decks.columns
    with builder.if_else(builder.icmp_signed("<=", n, n.type(2 * BLOCK))) as (if_short, if_long):
        with if_short:
            # With no loops, the compiler can work out all but the loads once for the whole batch.
            firsts = [*map(n.type, (0, TILE)), *(builder.sub(n, n.type(k)) for k in (BLOCK, TILE))]
            pieces = [(decks.load(trial, first, TILE), first) for first in firsts]
            for top in (firsts[0], firsts[2]):
                wanted = sources.load(trial, top, BLOCK)
                parts = [_cards_among(builder, *piece, wanted) for piece in pieces]
                out.store(trial, top, reduce(builder.or_, parts))
        with if_long, _pieces(builder, n, BLOCK) as top:
            wanted = sources.load(trial, top, BLOCK)
            with builder.goto_entry_block():
                found = builder.alloca(wanted.type)
            builder.store(wanted.type(None), found)
            with _pieces(builder, n, TILE) as first:
                cards = _cards_among(builder, decks.load(trial, first, TILE), first, wanted)
                builder.store(builder.or_(builder.load(found), cards), found)
            out.store(trial, top, builder.load(found))
    return context.get_dummy_value()


def _cards_among(builder: Any, cards: Any, first: Any, wanted: Any) -> Any:
    """Return the card at each `wanted` position, or 0, given 16 `cards` from position `first`."""
    vector = wanted.type
    firsts = builder.insert_element(
        vector(None), builder.trunc(first, vector.element), first.type(0)
    )
    offsets = builder.sub(wanted, _pick_bytes(builder, firsts, firsts, [0] * BLOCK))
    # The instruction gives 0 where an index has its top bit set, as offsets from 16 up now do.
    indices = _call(builder, f"llvm.uadd.sat.v{BLOCK}i8", offsets, vector([128 - TILE] * BLOCK))
    twice = _pick_bytes(builder, cards, cards, range(BLOCK))
    return _call(builder, "llvm.x86.avx2.pshuf.b", twice, indices)


@contextmanager
def _pieces(builder: Any, length: Any, size: int) -> Iterator[Any]:
    """Loop over the starts of pieces that cover a row. The last overlaps, so as not to overrun."""
    number = length.type
    last = builder.sub(length, number(size))
    before = builder.block
    body = builder.append_basic_block("piece")
    builder.branch(body)
    builder.position_at_end(body)
    start = builder.phi(number)
    start.add_incoming(number(0), before)
    is_before_last = builder.icmp_signed("<", start, last)
    yield builder.select(is_before_last, start, last)
    start.add_incoming(builder.add(start, number(size)), builder.block)
    after = builder.append_basic_block("pieces done")
    builder.cbranch(is_before_last, body, after)
    builder.position_at_end(after)


def _pick_bytes(builder: Any, first: Any, second: Any, places: Sequence[int]) -> Any:
    """Return the bytes at some `places` of two vectors that lie end to end."""
    mask = _ir().VectorType(_ir().IntType(32), len(places))(list(places))
    return builder.shuffle_vector(first, second, mask)


def _call(builder: Any, name: str, first: Any, second: Any) -> Any:
    """Call one of LLVM's intrinsics whose operands and result all have one type."""
    kind = _ir().FunctionType(first.type, [first.type, first.type])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), [first, second])


def _ir() -> Any:
    """Return llvmlite's types. It comes with numba, and so may not be installed."""
    return import_module("llvmlite.ir")


@dataclass(frozen=True)
class _ByteTable:
    """A contiguous two-dimensional array of bytes, as LLVM code sees it."""

    builder: Any
    data: Any
    columns: Any

    def load(self, row: Any, column: Any, size: int) -> Any:
        """Return `size` bytes of a row as one vector."""
        vector = _ir().VectorType(_ir().IntType(8), size)
        return self.builder.load(self._address(row, column, vector), align=1)

    def store(self, row: Any, column: Any, values: Any) -> None:
        """Write a vector into a row."""
        self.builder.store(values, self._address(row, column, values.type), align=1)

    def _address(self, row: Any, column: Any, vector: Any) -> Any:
        offset = self.builder.add(self.builder.mul(row, self.columns), column)
        return self.builder.bitcast(self.builder.gep(self.data, [offset]), vector.as_pointer())


def _byte_tables(context: Any, builder: Any, types: Any, values: Any) -> Iterator[_ByteTable]:
    for kind, value in zip(types, values, strict=True):
        array = context.make_array(kind)(context, builder, value)
        yield _ByteTable(builder, array.data, builder.extract_value(array.shape, 1))
