"""Primitives that part a deck by a label for each position, and put it together again.

Each is pure, and returns a new batch. Labels have the shape ``(n, trials)``.
"""

import numpy as np

from shufflestats.core.arrays import Flags, Ints
from shufflestats.engine.backend import kernel_helper, kernels_in_use, with_kernel
from shufflestats.engine.batch import Decks, card_positions
from shufflestats.engine.gathers import rearrange

# Labels are ranked for this many decks side by side, which is few enough to stay in the cache.
_LANES = 256
# Up to these sizes, work in lanes that grows with packets, or with cards squared, beats counting.
_FEW_PACKETS = 8
_FEW_CARDS = 96


def _counting_pays(piles: int, n: int) -> bool:
    """Tell whether a kernel, which visits every pile, beats sorting the labels."""
    return piles <= 1024 + 8 * n


def _interleave_loops(decks: Decks, labels: Ints, packets: int) -> Decks:
    out = np.empty_like(decks)
    cursors = np.empty(packets, dtype=np.uint32)
    own = np.empty(len(labels), dtype=labels.dtype)
    for trial in range(len(decks)):
        for packet in range(packets):
            cursors[packet] = 0
        for position in range(len(labels)):
            own[position] = label = labels[position, trial]
            cursors[label] += 1
        start = 0
        for packet in range(packets):
            size = cursors[packet]
            cursors[packet] = start
            start += size
        for position in range(len(labels)):
            label = own[position]
            source = cursors[label]
            out[trial, position] = decks[trial, source]
            cursors[label] = source + 1
    return out


@with_kernel(_interleave_loops)
def _interleave(decks: Decks, labels: Ints, packets: int) -> Decks:
    # Scatter, not gather: gathering through this argsort would be the inverse of a riffle.
    targets = np.argsort(labels.T, axis=1, kind="stable")
    out = np.empty_like(decks)
    np.put_along_axis(out, targets, decks, axis=1)
    return out


def _ranks_loops(labels: Ints, packets: int) -> Ints:
    n, trials = labels.shape
    ranks = np.empty((n, trials), dtype=np.uint8)
    # Signed bytes compare fastest. Three spare rows of the highest label count for nothing.
    keys = np.full((n + 3, _LANES), 127, dtype=np.int8)
    found = np.empty((n, _LANES), dtype=np.uint8)
    for first in range(0, trials, _LANES):
        for position in range(n):
            label = labels[position, first : first + _LANES]
            for lane in range(len(label)):
                keys[position, lane] = label[lane] ^ 128
        if packets <= _FEW_PACKETS:
            _rank_by_packet(keys, packets, found)
        else:
            _rank_by_comparing(keys, found)
        for position in range(n):
            rank = ranks[position, first : first + _LANES]
            for lane in range(len(rank)):
                rank[lane] = found[position, lane]
    return ranks


@kernel_helper
def _rank_by_packet(keys: Ints, packets: int, ranks: Ints) -> None:
    """Number the positions that name the first packet, then those that name the next, and so on."""
    count = np.zeros(_LANES, dtype=np.uint8)
    for packet in range(packets):
        wanted = np.int8(packet - 128)
        for position in range(len(ranks)):
            for lane in range(_LANES):
                is_next = keys[position, lane] == wanted
                so_far = count[lane]
                rank = ranks[position, lane]
                ranks[position, lane] = so_far if is_next else rank
                count[lane] = so_far + is_next


@kernel_helper
def _rank_by_comparing(keys: Ints, ranks: Ints) -> None:
    """Count the keys that sort before each one, four at a time, with ties going by position."""
    n = len(ranks)
    for position in range(n):
        key = keys[position]
        rank = ranks[position]
        whole = position - position % 4
        for lane in range(_LANES):
            rank[lane] = position
        for other in range(0, whole, 4):
            for lane in range(_LANES):
                own = key[lane]
                count = rank[lane]
                count -= keys[other, lane] > own
                count -= keys[other + 1, lane] > own
                count -= keys[other + 2, lane] > own
                count -= keys[other + 3, lane] > own
                rank[lane] = count
        for other in range(whole, position):
            for lane in range(_LANES):
                rank[lane] -= keys[other, lane] > key[lane]
        for other in range(position + 1, n, 4):
            for lane in range(_LANES):
                own = key[lane]
                count = rank[lane]
                count += keys[other, lane] < own
                count += keys[other + 1, lane] < own
                count += keys[other + 2, lane] < own
                count += keys[other + 3, lane] < own
                rank[lane] = count


@with_kernel(_ranks_loops)
def _ranks(labels: Ints, packets: int) -> Ints:
    """Return each label's place in a stable sort of its trial's, for up to 256 bytes a trial."""
    places = np.argsort(labels.T, axis=1, kind="stable").astype(np.uint8)
    return np.ascontiguousarray(card_positions.vectorized(places).T)


def interleave(decks: Decks, labels: Ints, packets: int) -> Decks:
    """Cut into `packets`, and fill position ``p`` with the next card of packet ``labels[p]``.

    Packet 0 is the top one. Each has as many cards as there are labels that name it.
    """
    most_cards = 256 if packets <= _FEW_PACKETS else _FEW_CARDS
    if labels.dtype == np.uint8 and len(labels) <= most_cards and kernels_in_use():
        return rearrange(decks, _ranks(labels, packets))
    form = _interleave if _counting_pays(packets, decks.shape[1]) else _interleave.vectorized
    return form(decks, labels, packets)


def _deal_loops(decks: Decks, labels: Ints, turned: Flags) -> Decks:
    out = np.empty_like(decks)
    cursors = np.empty(len(turned), dtype=np.int32)
    for trial in range(len(decks)):
        for pile in range(len(turned)):
            cursors[pile] = 0
        for position in range(len(labels)):
            cursors[labels[position, trial]] += 1
        start = 0
        for pile in range(len(turned)):
            size = cursors[pile]
            cursors[pile] = start + turned[pile] * (size - 1)
            start += size
        for position in range(len(labels)):
            label = labels[position, trial]
            out[trial, np.uint32(cursors[label])] = decks[trial, position]
            cursors[label] += 1 - 2 * turned[label]
    return out


@with_kernel(_deal_loops)
def _deal(decks: Decks, labels: Ints, turned: Flags) -> Decks:
    n = decks.shape[1]
    position = np.arange(n)
    keys = labels.T.astype(np.int64) * n + np.where(turned[labels.T], n - 1 - position, position)
    return np.take_along_axis(decks, np.argsort(keys, axis=1), axis=1)


def deal(decks: Decks, labels: Ints, turned: Flags) -> Decks:
    """Send the card at ``p`` to pile ``labels[p]``, and stack the piles with pile 0 on top.

    A pile keeps its cards' order, or reverses it where ``turned[pile]``.
    """
    form = _deal if _counting_pays(len(turned), decks.shape[1]) else _deal.vectorized
    return form(decks, labels, turned)
