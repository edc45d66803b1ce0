"""The suit pattern and the high-card points of the bridge hand that one seat is dealt.

`numbers` gives the playing card, from 0 to 51, at each starting position, and `places` are the
13 positions that the seat is dealt from.
"""

from functools import cache, partial

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.batch import Decks
from shufflestats.exact.games import BRIDGE_HAND, bridge_patterns, high_card_points_law
from shufflestats.features.feature import Event, Feature
from shufflestats.features.hands import hand_totals

# Each suit runs from the ace up to the king.
_POINTS = np.tile(np.array([4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3], dtype=np.uint16), 4)
# Summed over a hand, these give its lengths in three suits as the digits of one number.
_BASE = BRIDGE_HAND + 1
_SUIT_DIGITS = np.repeat(np.array([0, 1, _BASE, _BASE**2], dtype=np.uint16), 13)


def suit_pattern(seat: int, numbers: Ints, places: Ints) -> Feature:
    """Return the place of a seat's pattern, such as 4-4-3-2, among `bridge_patterns`."""
    read = partial(_pattern, numbers=numbers, places=places)
    return Feature(
        f"seat {seat} pattern", read, pattern_law, familiar=partial(_pattern_events, seat=seat)
    )


def _pattern_events(n: int, seat: int) -> list[Event]:
    lengths = np.array(list(bridge_patterns()))
    hands = {
        "a singleton or a void": lengths[:, -1] <= 1,
        "a void": lengths[:, -1] == 0,
        "a 4-3-3-3 hand": lengths[:, -1] == 3,
        "a suit of six or more": lengths[:, 0] >= 6,
    }
    return [Event(f"{what} at seat {seat}", "deals", values) for what, values in hands.items()]


def pattern_law(n: int) -> Floats:
    """Return the chance of each suit pattern in a fair hand."""
    return np.array(list(bridge_patterns().values()))


def _pattern(decks: Decks, numbers: Ints, places: Ints) -> Ints:
    digits = hand_totals(decks, _SUIT_DIGITS[numbers], places.astype(np.uint8))
    return np.asarray(_pattern_of_digits()[digits])


@cache
def _pattern_of_digits() -> Ints:
    """Return the pattern that goes with each sum of `_SUIT_DIGITS`; 0 where no hand has the sum."""
    place_of = {pattern: place for place, pattern in enumerate(bridge_patterns())}
    patterns = []
    for three_suits in np.ndindex(_BASE, _BASE, _BASE):
        lengths = sorted([BRIDGE_HAND - sum(three_suits), *three_suits], reverse=True)
        patterns.append(place_of.get(tuple(lengths), 0))
    return np.array(patterns)


def high_card_points(seat: int, numbers: Ints, places: Ints) -> Feature:
    """Return a seat's points: 4 for an ace, 3 for a king, 2 for a queen and 1 for a jack."""
    read = partial(_points, numbers=numbers, places=places)
    return Feature(
        f"seat {seat} points", read, points_law, familiar=partial(_points_events, seat=seat)
    )


def _points_events(n: int, seat: int) -> list[Event]:
    points = np.arange(len(points_law(n)))
    return [
        Event(f"{least} points or more at seat {seat}", "deals", points >= least)
        for least in (12, 6, 16)
    ]


def points_law(n: int) -> Floats:
    """Return the chance of each number of high-card points in a fair hand."""
    return high_card_points_law()


def _points(decks: Decks, numbers: Ints, places: Ints) -> Ints:
    return hand_totals(decks, _POINTS[numbers], places.astype(np.uint8))
