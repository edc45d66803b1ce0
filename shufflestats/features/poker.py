"""The category of the poker hand that one seat is dealt."""

from functools import partial

import numpy as np

from shufflestats.cards.poker import CATEGORIES, categories
from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks
from shufflestats.exact.poker import hand_counts
from shufflestats.features.feature import Event, Feature


def poker_hand(seat: int, numbers: Ints, places: Ints) -> Feature:
    """Return the category of the best five of the cards that lie at a seat's `places`.

    `numbers` gives the playing card, from 0 to 51, at each starting position.
    """
    read = partial(_category, numbers=numbers.astype(np.uint8), places=places.astype(np.uint8))
    law = partial(category_law, held=len(places))
    return Feature(f"seat {seat} hand", read, law, familiar=partial(_events, seat=seat))


def _events(n: int, seat: int) -> list[Event]:
    values = np.arange(len(CATEGORIES))
    return [
        Event(f"{name} or better at seat {seat}", "deals", values >= category)
        for category, name in enumerate(CATEGORIES[1:-1], 1)
    ]


def category_law(n: int, held: int) -> Floats:
    """Return the chance of each category, high card first, for a fair hand of `held` cards."""
    counts = hand_counts(held)
    return np.asarray(np.divide(counts, sum(counts)))


def _category(decks: Decks, numbers: Ints, places: Ints) -> Ints:
    return categories(_dealt(decks, numbers, places))


def _dealt_loops(decks: Decks, numbers: Ints, places: Ints) -> Ints:
    out = np.empty((len(decks), len(places)), dtype=np.uint8)
    for trial in range(len(decks)):
        for card in range(len(places)):
            out[trial, card] = numbers[decks[trial, places[card]]]
    return out


@with_kernel(_dealt_loops)
def _dealt(decks: Decks, numbers: Ints, places: Ints) -> Ints:
    """Return the playing cards that lie at some places of each deck."""
    return np.take(numbers, np.take(decks, places, axis=1))
