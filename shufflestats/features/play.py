"""Features that a player would notice: cards guessed right, draws and clumps."""

import numpy as np

from shufflestats.core.arrays import Flags, Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks


def _longest_run_loops(decks: Decks) -> Ints:
    out = np.zeros(len(decks), dtype=np.int64)
    n = decks.shape[1]
    run_from = np.empty(n + 1, dtype=np.int32)  # Unseen cards in a row, from each card on.
    for trial in range(len(decks)):
        for card in range(n + 1):
            run_from[card] = n - card
        guess = 0
        for position in range(n):
            shown = np.int64(decks[trial, position])
            out[trial] += shown == guess
            run_from[shown] = 0
            start = shown
            while start > 0 and run_from[start - 1] > 0:
                start -= 1
                run_from[start] = shown - start
            if start == guess:  # Otherwise the longest run is still whole.
                guess = int(run_from.argmax())
    return out


@with_kernel(_longest_run_loops)
def longest_run_guesses(decks: Decks) -> Ints:
    """Count the cards guessed right by naming the first of the longest run of unseen cards."""
    n = decks.shape[1]
    trials = np.arange(len(decks))
    cards = np.arange(n, dtype=np.int16)
    right = np.zeros(len(decks), dtype=np.int64)
    stops = np.full(decks.shape, n, dtype=np.int16)  # A card's own number, once it is seen.
    for shown in decks.T:
        run_from = np.minimum.accumulate(stops[:, ::-1], axis=1)[:, ::-1] - cards
        right += run_from.argmax(axis=1) == shown
        stops[trials, shown] = shown
    return right


def _up_down_loops(decks: Decks) -> Ints:
    out = np.zeros(len(decks), dtype=np.int64)
    n = decks.shape[1]
    # The unseen cards form a linked list. Card c is entry c + 1, between two ends.
    lower = np.empty(n + 2, dtype=np.int32)
    higher = np.empty(n + 2, dtype=np.int32)
    for trial in range(len(decks)):
        for entry in range(n + 2):
            lower[entry] = entry - 1
            higher[entry] = entry + 1
        previous = 0
        guess = 1
        for position in range(n):
            shown = 1 + decks[trial, position]
            out[trial] += shown == guess
            below = lower[shown]
            above = higher[shown]
            higher[below] = above
            lower[above] = below
            goes_up = below == 0 or (shown > previous and above <= n)
            guess = above if goes_up else below
            previous = shown
    return out


@with_kernel(_up_down_loops)
def up_down_guesses(decks: Decks) -> Ints:
    """Count the cards guessed right by naming the nearest unseen card in the last direction."""
    n = decks.shape[1]
    trials = np.arange(len(decks))
    entries = np.tile(np.arange(n + 2), (len(decks), 1))
    lower = entries - 1
    higher = entries + 1
    right = np.full(len(decks), 0)
    previous = np.full(len(decks), 0)
    guess = np.full(len(decks), 1)
    for shown in decks.T.astype(np.int64) + 1:
        right += shown == guess
        below = lower[trials, shown]
        above = higher[trials, shown]
        higher[trials, below] = above
        lower[trials, above] = below
        goes_up = (below == 0) | ((shown > previous) & (above <= n))
        guess = np.where(goes_up, above, below)
        previous = shown
    return right


def _draws_loops(decks: Decks, marks: Flags, cards: int, then: int) -> Ints:
    out = np.empty(len(decks), dtype=np.int64)
    for trial in range(len(decks)):
        value = 0
        for position in range(cards):
            value += marks[decks[trial, position]]
        for position in range(cards, cards + then):
            value = 2 * value + marks[decks[trial, position]]
        out[trial] = value
    return out


@with_kernel(_draws_loops)
def hand_and_draws(decks: Decks, marks: Flags, cards: int, then: int) -> Ints:
    """Count the marked cards among the top `cards`, and add a binary digit for each next card."""
    place_values = 2 ** np.append(np.full(cards, then), np.arange(then)[::-1])
    return np.asarray(marks[decks[:, : cards + then]] @ place_values)


def _clump_loops(decks: Decks, marks: Flags) -> Ints:
    out = np.empty(len(decks), dtype=np.int64)
    for trial in range(len(decks)):
        run = longest = 0
        for position in range(decks.shape[1]):
            # A product, since the processor could not predict a branch here.
            run = (run + 1) * marks[decks[trial, position]]
            longest = max(longest, run)
        out[trial] = longest
    return out


@with_kernel(_clump_loops)
def longest_clump(decks: Decks, marks: Flags) -> Ints:
    """Return the most cards in a row that have a mark at their starting position."""
    count = np.arange(1, decks.shape[1] + 1)
    last_unmarked = np.maximum.accumulate(np.where(marks[decks], 0, count), axis=1)
    longest: Ints = (count - last_unmarked).max(axis=1)
    return longest
