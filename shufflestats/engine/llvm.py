"""The quick forms of `instructions`, written in LLVM's code.

Each ``emit_`` function has the arguments that numba's ``lower_builtin`` gives: its context, an
``llvmlite.ir.IRBuilder``, the types of the operands, and their values.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from typing import Any

# The bytes of a vector that every processor has, and of one of AVX2.
TILE = 16
BLOCK = 32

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


def sample_of_assembly(triple: str, processor: str, features: str) -> str:
    """Compile `_PROBE`, to see what the target has. Its name may imply features not listed."""
    llvm = import_module("llvmlite.binding")
    machine = llvm.Target.from_triple(triple).create_target_machine(processor, features)
    return str(machine.emit_assembly(llvm.parse_assembly(_PROBE)))


def emit_count(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    """Count the set bits of a word."""
    return builder.ctpop(operands[0])


def emit_compress(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    """Pack the bits of a word that a mask selects. It needs BMI2."""
    return _call(builder, "llvm.x86.bmi.pext.64", *operands)


def emit_widest(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    """Mark the function as one whose loops may take 512 bits at a time."""
    # llvmlite's own method takes only the attributes that every processor knows.
    set.add(builder.function.attributes, '"prefer-vector-width"="512"')
    return context.get_dummy_value()


def emit_transpose(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    """Copy one square tile of bytes, with rows and columns swapped."""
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


def emit_gather(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    """Move the cards of one deck by table look-up. It needs AVX2."""
    decks, sources, out = _byte_tables(context, builder, signature.args[:3], operands[:3])
    trial = operands[3]
    n = decks.columns
    with builder.if_else(builder.icmp_signed("<=", n, n.type(2 * BLOCK))) as (if_short, if_long):
        with if_short:
            _gather_two_blocks(builder, decks, sources, out, trial)
        with if_long:
            _gather_many_blocks(builder, decks, sources, out, trial)
    return context.get_dummy_value()


def _gather_two_blocks(builder: Any, decks: Any, sources: Any, out: Any, trial: Any) -> None:
    """Gather with no loop, so that all but the loads can be worked out once for a whole batch."""
    n = decks.columns
    tops = [n.type(0), builder.sub(n, n.type(BLOCK))]
    firsts = [builder.add(top, n.type(half)) for top in tops for half in (0, TILE)]
    pieces = [(decks.load(trial, first, TILE), first) for first in firsts]
    for top in tops:
        wanted = sources.load(trial, top, BLOCK)
        parts = [_cards_among(builder, cards, first, wanted) for cards, first in pieces]
        out.store(trial, top, reduce(builder.or_, parts))


def _gather_many_blocks(builder: Any, decks: Any, sources: Any, out: Any, trial: Any) -> None:
    """Look for each block of sources in each piece of the deck."""
    with _pieces(builder, decks.columns, BLOCK) as top:
        wanted = sources.load(trial, top, BLOCK)
        with builder.goto_entry_block():
            found = builder.alloca(wanted.type)
        builder.store(wanted.type(None), found)
        with _pieces(builder, decks.columns, TILE) as first:
            cards = _cards_among(builder, decks.load(trial, first, TILE), first, wanted)
            builder.store(builder.or_(builder.load(found), cards), found)
        out.store(trial, top, builder.load(found))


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
