"""Operations that a processor does in a few instructions, but that numba has no words for.

Each is written in plain Python, which defines it. `teach` gives numba the quick form where the
processor has one, and the plain form elsewhere.

numba's cache does not notice a change in this file or in `llvm`, so never change what one of
these means.
"""

from typing import Any

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.engine import llvm
from shufflestats.engine.llvm import TILE

# These processors have the instruction that compresses bits, but take hundreds of cycles over it.
_SLOW_TO_COMPRESS = ("bdver4", "znver1", "znver2")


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

    All three arrays must be contiguous bytes, with rows of one length from 32 to 256.
    """
    for position in range(decks.shape[1]):
        out[trial, position] = decks[trial, sources[trial, position]]


def use_widest_vectors() -> None:
    """Let the calling kernel use all of AVX-512. On Intel's processors, LLVM would use half."""


def teach(numba: Any) -> None:
    """Let kernels call the functions of this module."""
    extending = numba.extending
    codegen = numba.core.registry.cpu_target.target_context.codegen()
    triple, processor, features = codegen.magic_tuple()
    sample = llvm.sample_of_assembly(triple, processor, features)
    word = numba.uint64
    array = numba.types.Array
    index = numba.types.Integer

    extending.type_callable(count_bits)(lambda context: lambda word: numba.int64)
    extending.lower_builtin(count_bits, word)(llvm.emit_count)

    extending.type_callable(transpose_tile)(
        lambda context: lambda table, out, row, column: _if_bytes(numba, table, out)
    )
    extending.lower_builtin(transpose_tile, array, array, index, index)(llvm.emit_transpose)

    extending.type_callable(use_widest_vectors)(lambda context: lambda: numba.void)
    extending.lower_builtin(use_widest_vectors)(llvm.emit_widest)

    has_bmi2 = "shlx" in sample
    if has_bmi2 and processor not in _SLOW_TO_COMPRESS:
        extending.type_callable(compress_bits)(lambda context: lambda word, mask: numba.uint64)
        extending.lower_builtin(compress_bits, word, word)(llvm.emit_compress)
    else:
        # Inlined, it vectorizes with the loop that calls it.
        extending.register_jitable(forceinline=True)(compress_bits)

    has_avx2 = "vpbroadcastb" in sample
    if has_avx2:
        extending.type_callable(gather_row)(
            lambda context: lambda decks, sources, out, trial: _if_bytes(numba, decks, sources, out)
        )
        extending.lower_builtin(gather_row, array, array, array, index)(llvm.emit_gather)
    else:
        extending.register_jitable(forceinline=True)(gather_row)


def _if_bytes(numba: Any, *tables: Any) -> Any:
    """Return the type of no result if all are contiguous tables of bytes, or None to refuse."""
    wanted = (numba.uint8, 2, "C")
    are_bytes = all((table.dtype, table.ndim, table.layout) == wanted for table in tables)
    return numba.void if are_bytes else None
