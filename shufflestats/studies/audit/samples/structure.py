"""Exact structure in decks: what can be said of them with no model of the shuffle."""

import math
from collections.abc import Iterator

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.layout import counted, listing
from shufflestats.engine.batch import Decks, card_positions
from shufflestats.stats.binomial import binomial_pvalues
from shufflestats.studies.audit.findings import rough

# Structure is told only where chance gives it less often than this.
_LEVEL = 1e-4
# In a random order, about 63% of the differences between neighbours are different ones.
_FEW_DIFFERENCES = 0.4
_MOST_POSITIONS_LISTED = 5


def strides(decks: Decks) -> Ints:
    """Return each deck's difference between successive cards, modulo n, or 0 if that varies."""
    n = decks.shape[1]
    found = (decks[:, 1].astype(np.int64) - decks[:, 0]) % n
    rows = np.arange(len(decks))
    for place in range(2, n):  # Few decks last for more than a place or two.
        steps = (decks[rows, place].astype(np.int64) - decks[rows, place - 1]) % n
        found[rows[steps != found[rows]]] = 0
        rows = rows[steps == found[rows]]
    return np.asarray(found)


def are_cuts_of(order: Ints, rows: Ints) -> bool:
    """Tell whether every one of the `rows` is this `order`, cut somewhere or not at all."""
    twice_round = np.tile(order.astype(rows.dtype), 2).tobytes()
    return all(row.tobytes() in twice_round for row in rows)


def is_regular(deck: Decks) -> bool:
    """Tell whether an order is made of few different steps, as a faro or a deal into piles is."""
    n = len(deck)
    both_ways = np.array([deck, card_positions(deck[None])[0]], dtype=np.int64)
    return any(len(np.unique(steps)) <= _FEW_DIFFERENCES * n for steps in np.diff(both_ways) % n)


def shapes(decks: Decks) -> Iterator[str]:
    """Say how many decks are unchanged, reversed, only cut or strided, if it is beyond chance."""
    trials, n = decks.shape
    stride = strides(decks)
    is_unchanged = (stride == 1) & (decks[:, 0] == 0)
    is_reversed = (stride == n - 1) & (decks[:, 0] == n - 1)
    other_strides = sum(math.gcd(step, n) == 1 for step in range(2, n - 1))
    for words, has_shape, orders in (
        ("unchanged from the starting order", is_unchanged, 1),
        ("the starting order, reversed", is_reversed, 1),
        ("the starting order, only cut", (stride == 1) & (n > 2) & ~is_unchanged, n - 1),
        ("the starting order, reversed and cut", (stride == n - 1) & (n > 2) & ~is_reversed, n - 1),
        (
            "the starting order, taken at a fixed stride",
            (stride > 1) & (stride < n - 1),
            n * other_strides,
        ),
    ):
        count = int(has_shape.sum())
        chance = orders / math.factorial(n)
        if count == trials:
            yield f"Every deck is {words}."
        elif count > trials * chance and binomial_pvalues(count, trials, chance) < _LEVEL:
            expected = trials * chance
            by_chance = "none" if expected < 0.01 else f"about {rough(expected)}"
            verb = "is" if count == 1 else "are"
            yield f"{count:,} of {trials:,} decks {verb} {words}, where chance gives {by_chance}."


def constraints(decks: Decks) -> Iterator[str]:
    """Say what holds in every deck beyond chance: cards that stay, and parts that never mix."""
    trials, n = decks.shape
    if (trials - 1) * math.log(2) < -math.log(_LEVEL / n):
        return
    never_varies = (decks == decks[0]).all(axis=0)
    if never_varies.any():
        yield f"The same card always lies at {_positions(never_varies.nonzero()[0])}."
    is_closed = np.maximum.accumulate(decks.max(axis=0)) == np.arange(n)
    borders = np.flatnonzero(is_closed[:-1] & ~never_varies[:-1] & ~never_varies[1:])
    if len(borders):
        yield f"No card ever crosses the border below {_positions(borders)}."
    if (decks != np.arange(n)).all():
        yield "No card is ever left in its own place."


def _positions(places: Ints) -> str:
    """Return "position 3", "positions 3 and 4" or "9 positions, from 3 to 20"."""
    numbers = [f"{place + 1:,}" for place in places.tolist()]
    if len(numbers) > _MOST_POSITIONS_LISTED:
        return f"{counted(len(numbers), 'position')}, from {numbers[0]} to {numbers[-1]}"
    noun = "position" if len(numbers) == 1 else "positions"
    return f"{noun} {listing(numbers)}"
