"""Primitives that swap, rotate or move cards. Each is pure, and returns a new batch."""

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks, new_decks
from shufflestats.engine.gathers import rearrange, suits_byte_lanes
from shufflestats.engine.instructions import use_widest_vectors

# Swaps within one deck wait on each other; going across a few decks lets them overlap.
_CARDS_AT_ONCE = 6_000
_FEWEST_DECKS_AT_ONCE = 16
# Following each card in lanes takes work in the square of the cards, so it pays only up to here.
_MOST_CARDS_TO_FOLLOW = 110
_LANES = 512


def _sweep_loops(decks: Decks, positions: Ints, partners: Ints) -> Decks:
    # Unsigned indices spare a test for negative ones.
    out = decks.copy()
    n = np.uint64(decks.shape[1])
    cards = out.reshape(-1)
    at_once = max(_CARDS_AT_ONCE // decks.shape[1], _FEWEST_DECKS_AT_ONCE)
    for first in range(0, len(out), at_once):
        for step in range(len(positions)):
            here = np.uint64(positions[step])
            top = np.uint64(first) * n
            drawn = partners[step, first : first + at_once]
            for trial in range(len(drawn)):
                there = top + np.uint64(drawn[trial])
                held = cards[there]
                cards[there] = cards[top + here]
                cards[top + here] = held
                top += n
    return out


@with_kernel(_sweep_loops)
def sweep_swaps(decks: Decks, positions: Ints, partners: Ints) -> Decks:
    """For each step ``s`` in turn, swap ``positions[s]`` with ``partners[s, trial]``."""
    out = decks.copy()
    cards = out.reshape(-1)
    starts = np.arange(len(out)) * out.shape[1]
    for here, drawn in zip(positions, partners, strict=True):
        there = starts + drawn
        held = cards[there]
        cards[there] = out[:, here]
        out[:, here] = held
    return out


def _follow_loops(partners: Ints) -> Ints:
    use_widest_vectors()
    n = len(partners) + 1
    trials = partners.shape[1]
    sources = np.empty((n, trials), dtype=np.uint8)
    # Row i has the partners of position i. No card is ever at 255, so spare rows move nothing.
    swaps = np.full((n + 3, _LANES), 255, dtype=np.uint8)
    swaps[0] = 0
    source = np.empty(_LANES, dtype=np.uint8)
    for first in range(0, trials, _LANES):
        for position in range(1, n):
            drawn = partners[n - 1 - position, first : first + _LANES]
            for lane in range(len(drawn)):
                swaps[position, lane] = drawn[lane]
        # Undo the swaps, last first. The first to touch a position's card is that position's own.
        for position in range(n):
            for lane in range(_LANES):
                source[lane] = swaps[position, lane]
            for lower in range(position + 1, n, 4):
                for lane in range(_LANES):
                    place = source[lane]
                    for step in range(4):
                        partner = swaps[lower + step, lane]
                        swapped = np.uint8(lower + step)
                        place = swapped if partner == place else place
                    source[lane] = place
            found = sources[position, first : first + _LANES]
            for lane in range(len(found)):
                found[lane] = source[lane]
    return sources


@with_kernel(_follow_loops)
def _sources_of_swaps(partners: Ints) -> Ints:
    """Return where the card that `swap_upward` leaves at each position was, as ``(n, trials)``."""
    steps, trials = partners.shape
    decks = new_decks(trials, steps + 1)
    return np.ascontiguousarray(sweep_swaps.vectorized(decks, _bottom_up(steps + 1), partners).T)


def _bottom_up(n: int) -> Ints:
    return np.arange(n - 1, 0, -1, dtype=np.uint16)


def swap_upward(decks: Decks, partners: Ints) -> Decks:
    """Swap the bottom position with its partner, then the one above it, up to the second.

    `partners` is ``(n - 1, trials)``, and none lies below its own position.
    """
    n = decks.shape[1]
    if suits_byte_lanes(decks) and n <= _MOST_CARDS_TO_FOLLOW:
        return rearrange(decks, _sources_of_swaps(partners))
    return sweep_swaps(decks, _bottom_up(n), partners)


def _swap_loops(decks: Decks, first: Ints, second: Ints) -> Decks:
    out = decks.copy()
    for trial in range(len(out)):
        out[trial, first[trial]] = decks[trial, second[trial]]
        out[trial, second[trial]] = decks[trial, first[trial]]
    return out


@with_kernel(_swap_loops)
def swap(decks: Decks, first: Ints, second: Ints) -> Decks:
    """Swap one pair of positions in each deck."""
    out = decks.copy()
    trials = np.arange(len(decks))
    out[trials, first] = decks[trials, second]
    out[trials, second] = decks[trials, first]
    return out


def _rotate_loops(decks: Decks, counts: Ints) -> Decks:
    out = np.empty_like(decks)
    n = decks.shape[1]
    twice = np.empty(2 * n, dtype=decks.dtype)
    for trial in range(len(decks)):
        deck = decks[trial]
        turned = out[trial]
        again = twice[n:]
        for position in range(n):
            twice[position] = again[position] = deck[position]
        cut = twice[counts[trial] :]
        for position in range(n):
            turned[position] = cut[position]
    return out


@with_kernel(_rotate_loops)
def rotate(decks: Decks, counts: Ints) -> Decks:
    """Move the top ``counts[trial]`` cards, from 0 to n, to the bottom."""
    n = decks.shape[1]
    return np.take_along_axis(decks, (np.arange(n) + counts[:, None]) % n, axis=1)


def _move_loops(decks: Decks, origins: Ints, targets: Ints) -> Decks:
    out = np.empty_like(decks)
    for trial in range(len(decks)):
        origin = origins[trial]
        target = targets[trial]
        for position in range(decks.shape[1]):
            source = position + (origin <= position < target) - (target < position <= origin)
            out[trial, position] = decks[trial, np.uint32(source)]
        out[trial, target] = decks[trial, origin]
    return out


@with_kernel(_move_loops)
def move_card(decks: Decks, origins: Ints, targets: Ints) -> Decks:
    """Take the card at ``origins[trial]`` out, and put it back to lie at ``targets[trial]``."""
    position = np.arange(decks.shape[1])
    origin = origins[:, None]
    target = targets[:, None]
    among_others = position - (position > target)
    sources = np.where(position == target, origin, among_others + (among_others >= origin))
    return np.take_along_axis(decks, sources, axis=1)
