"""Primitives that fill each position of a deck from a given one. Each is pure.

Most shuffles end here. They work out every card's source in lanes, one deck a lane, which the
processor does for dozens of decks in one instruction. Then `rearrange` moves the cards.
"""

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.engine.backend import kernels_in_use, with_kernel
from shufflestats.engine.batch import Decks
from shufflestats.engine.instructions import gather_row, transpose_tile
from shufflestats.engine.llvm import BLOCK, TILE

_MOST_BYTE_POSITIONS = 256
# So many rows of sources stay in the processor's cache while it goes from deck to deck.
_POSITIONS_AT_ONCE = 64


def suits_byte_lanes(decks: Decks) -> bool:
    """Tell whether kernels can move a batch's cards dozens at a time. NumPy has quicker ways."""
    trials, n = decks.shape
    is_bytes = decks.dtype == np.uint8 and decks.flags.c_contiguous
    return is_bytes and BLOCK <= n <= _MOST_BYTE_POSITIONS and trials >= TILE and kernels_in_use()


def _gather_loops(decks: Decks, sources: Ints) -> Decks:
    out = np.empty_like(decks)
    for trial in range(len(decks)):
        for position in range(decks.shape[1]):
            out[trial, position] = decks[trial, sources[trial, position]]
    return out


def _gather_bytes_loops(decks: Decks, sources: Ints) -> Decks:
    out = np.empty_like(decks)
    for trial in range(len(decks)):
        gather_row(decks, sources, out, trial)
    return out


@with_kernel(_gather_loops)
def _gather(decks: Decks, sources: Ints) -> Decks:
    return np.take_along_axis(decks, sources, axis=1)


_gather_bytes = with_kernel(_gather_bytes_loops)(_gather.vectorized)


def gather(decks: Decks, sources: Ints) -> Decks:
    """Fill position ``p`` of deck ``t`` from position ``sources[t, p]``."""
    if suits_byte_lanes(decks) and suits_byte_lanes(sources) and sources.shape == decks.shape:
        return _gather_bytes(decks, sources)
    return _gather(decks, sources)


def _permute_loops(decks: Decks, order: Ints) -> Decks:
    out = np.empty_like(decks)
    for trial in range(len(decks)):
        for position in range(len(order)):
            out[trial, position] = decks[trial, order[position]]
    return out


@with_kernel(_permute_loops)
def permute(decks: Decks, order: Ints) -> Decks:
    """Fill position ``p`` of every deck from position ``order[p]``."""
    return np.take(decks, order, axis=1)


def _transpose_loops(table: Ints) -> Ints:
    rows, columns = table.shape
    out = np.empty((columns, rows), dtype=np.uint8)
    # The last tile of each side overlaps the one before it.
    for column in range(0, columns, TILE):
        for row in range(0, rows, TILE):
            transpose_tile(table, out, min(row, rows - TILE), min(column, columns - TILE))
    return out


@with_kernel(_transpose_loops)
def transposed(table: Ints) -> Ints:
    """Return the transpose of a contiguous table of bytes, each side of which is a tile or more."""
    return np.ascontiguousarray(table.T)


def _rearrange_loops(decks: Decks, sources: Ints) -> Decks:
    out = np.empty_like(decks)
    for top in range(0, len(sources), _POSITIONS_AT_ONCE):
        some_sources = sources[top : top + _POSITIONS_AT_ONCE]
        for trial in range(len(decks)):
            deck = decks[trial]
            filled = out[trial, top : top + _POSITIONS_AT_ONCE]
            for row in range(len(filled)):
                filled[row] = deck[some_sources[row, trial]]
    return out


@with_kernel(_rearrange_loops)
def _rearrange(decks: Decks, sources: Ints) -> Decks:
    return np.ascontiguousarray(np.take_along_axis(decks, sources.T, axis=1))


def rearrange(decks: Decks, sources: Ints) -> Decks:
    """Fill position ``p`` of deck ``t`` from position ``sources[p, t]``."""
    if suits_byte_lanes(decks) and sources.dtype == np.uint8:
        return gather(decks, transposed(np.ascontiguousarray(sources)))
    return _rearrange(decks, sources)
