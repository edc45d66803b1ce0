"""A seat's two cards in hold'em, among the 169 classes that players tell apart.

A class is ``13 * row + column`` of the usual grid, whose ranks run from 0 for an ace to 12 for a
two. Pairs lie on its diagonal, suited cards above it, and the others below.
"""

from functools import partial

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.batch import Decks
from shufflestats.features.feature import Event, Feature

_RANKS = "AKQJT98765432"
_ROWS, _COLUMNS = np.divmod(np.arange(len(_RANKS) ** 2), len(_RANKS))
IS_PAIR = _ROWS == _COLUMNS
_IS_SUITED = _ROWS < _COLUMNS


def class_names() -> list[str]:
    """Return each class as players write it, such as AA, AKs or 72o."""
    endings = np.select([IS_PAIR, _IS_SUITED], ["", "s"], "o")
    return [
        _RANKS[min(row, column)] + _RANKS[max(row, column)] + ending
        for row, column, ending in zip(_ROWS, _COLUMNS, endings.tolist(), strict=True)
    ]


def class_law(n: int) -> Floats:
    """Return the chance of each class: 6, 4 or 12 of the 1,326 pairs of cards."""
    ways = np.select([IS_PAIR, _IS_SUITED], [6, 4], 12)
    return np.asarray(ways / ways.sum())


def hole_cards(seat: int, numbers: Ints, places: tuple[int, int]) -> Feature:
    """Return the class of the cards at a seat's two `places`.

    `numbers` gives the playing card, from 0 to 51, at each position of the deck spec.
    """
    suits, ranks = np.divmod(numbers, len(_RANKS))
    from_the_ace_down = -ranks % len(_RANKS)
    higher = np.minimum.outer(from_the_ace_down, from_the_ace_down)
    lower = np.maximum.outer(from_the_ace_down, from_the_ace_down)
    is_suited = np.equal.outer(suits, suits)
    classes = np.where(is_suited, len(_RANKS) * higher + lower, len(_RANKS) * lower + higher)
    read = partial(_class, classes=classes.astype(np.uint8), places=places)
    return Feature(f"seat {seat} hole cards", read, class_law, familiar=partial(_events, seat=seat))


def _class(decks: Decks, classes: Ints, places: tuple[int, int]) -> Ints:
    first, second = places
    return np.take(classes, decks[:, first].astype(np.uint16) * len(classes) + decks[:, second])


def _events(n: int, seat: int) -> list[Event]:
    gaps = abs(_ROWS - _COLUMNS)
    holdings = {
        "a pocket pair": IS_PAIR,
        "suited cards": _IS_SUITED,
        "an ace": np.minimum(_ROWS, _COLUMNS) == 0,
        "connected cards": gaps == 1,
        "two cards of ten or higher": np.maximum(_ROWS, _COLUMNS) <= _RANKS.index("T"),
    }
    return [Event(f"{what} at seat {seat}", "deals", values) for what, values in holdings.items()]
