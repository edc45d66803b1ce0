"""The suit pattern and the high-card points of one bridge hand, and the shape of a whole deal.

`numbers` gives the playing card, from 0 to 51, at each starting position, and `places` are the
13 positions that the seat is dealt from. A deal's `lengths` have an axis for the seats, clockwise,
and then one for the suits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.engine.batch import Decks
from shufflestats.exact.games import BRIDGE_HAND, bridge_patterns, deal_law, high_card_points_law
from shufflestats.features.feature import Event, Feature
from shufflestats.features.hands import hand_totals

# Each suit runs from the ace up to the king.
CARD_POINTS = np.tile(np.array([4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3], dtype=np.uint16), 4)
# Summed over a hand, these give its lengths in three suits as the digits of one number.
_BASE = BRIDGE_HAND + 1
_SUIT_DIGITS = np.repeat(np.array([0, 1, _BASE, _BASE**2], dtype=np.uint16), 13)
# Summed over a hand, these give its four lengths as bytes, and above them its digits and points.
_PACKED = np.repeat(256 ** np.arange(4), 13) + _SUIT_DIGITS * np.int64(2**32)
_PACKED += CARD_POINTS * np.int64(2**48)
_SEATS = 4
# How from two to eight cards of a suit can divide between two hands, the most even way first.
SPLITS = [(m - fewer, fewer) for m in range(2, 9) for fewer in range(m // 2, -1, -1)]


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
    return hand_totals(decks, CARD_POINTS[numbers], places.astype(np.uint8))


def seat_points(deals: Ints) -> Ints:
    """Return each seat's points, from deals whose four hands of playing cards lie in one row."""
    return np.asarray(CARD_POINTS[deals].reshape(len(deals), _SEATS, -1).sum(-1, dtype=np.int64))


def suit_lengths(deals: Ints) -> Ints:
    """Return the `lengths` of deals whose four hands of playing cards lie in one row."""
    hands = np.arange(deals.shape[1]).reshape(_SEATS, -1)
    return read_deals(deals, np.arange(deals.shape[1]), hands)[-1]


def read_deals(decks: Decks, numbers: Ints, hands: Ints) -> tuple[Ints, Ints, Ints]:
    """Return patterns and points by seat, and the `lengths`. `hands` has each seat's places."""
    sums = np.array([hand_totals(decks, _PACKED[numbers], one.astype(np.uint8)) for one in hands])
    lengths = sums.astype("<u4")[..., None].view(np.int8).swapaxes(0, 1)
    return _pattern_of_digits().take(sums >> 32 & 0xFFFF), sums >> 48, lengths


@dataclass(frozen=True)
class ShapeCount:
    """Something that is counted in a whole deal: the sum of what each partnership has of it.

    The `label` is its plural, and the `noun` is what a player calls one.
    """

    label: str
    noun: str
    of_partners: Callable[[Ints, Ints], Ints]
    rises_when_flat: bool

    def read(self, lengths: Ints) -> Ints:
        """Return the count in each deal."""
        north, east, south, west = np.moveaxis(lengths, -2, 0)
        return self.of_partners(north, south) + self.of_partners(east, west)

    def law(self) -> Floats:
        """Return the exact chance of each count in a fair deal."""
        return _cached_deal_law(self.of_partners)


_cached_deal_law = cache(deal_law)


def _suits_with(flags: Flags) -> Ints:
    # Four flags make one word, whose bits are counted far sooner than so short an axis is summed.
    return np.asarray(np.bitwise_count(np.ascontiguousarray(flags).view(np.uint32))[..., 0])


def _hands_with_a_void(first: Ints, second: Ints) -> Ints:
    return np.add(*(_suits_with(hand == 0) > 0 for hand in (first, second)), dtype=np.uint8)


def _balanced_hands(first: Ints, second: Ints) -> Ints:
    """Count the hands with no void or singleton, and one doubleton at most."""
    short = (_suits_with(hand < 3) + _suits_with(hand < 2) for hand in (first, second))
    return np.add(*(one <= 1 for one in short), dtype=np.uint8)


def _even_splits(first: Ints, second: Ints) -> Ints:
    """Count the suits of which two hands hold two cards or more, divided as evenly as can be."""
    return _suits_with((abs(first - second) <= 1) & (first + second >= 2))


VOIDS = ShapeCount("hands with a void", "void", _hands_with_a_void, rises_when_flat=False)
BALANCED = ShapeCount("balanced hands", "balanced hand", _balanced_hands, rises_when_flat=True)
EVEN_SPLITS = ShapeCount("even splits", "even split", _even_splits, rises_when_flat=True)
SHAPE_COUNTS = (VOIDS, BALANCED, EVEN_SPLITS)


def split_counts(lengths: Ints, by_deal: bool = False) -> Ints:
    """Count the suits that divide between two partners in each of the `SPLITS`."""
    cells = len(SPLITS) + 1  # The last takes all other splits.
    cell_of = np.full((_BASE, _BASE), len(SPLITS))
    for cell, (longer, shorter) in enumerate(SPLITS):
        cell_of[longer, shorter] = cell_of[shorter, longer] = cell
    pairs = _BASE * lengths[:, :2].astype(np.uint8) + lengths[:, 2:].astype(np.uint8)
    if not by_deal:
        times = np.bincount(pairs.ravel("K"), minlength=cell_of.size)
        return np.bincount(cell_of.ravel(), times)[:-1].astype(np.int64)
    splits = cell_of.take(pairs) + cells * np.arange(len(lengths))[:, None, None]
    return np.bincount(splits.ravel(), minlength=cells * len(lengths)).reshape(-1, cells)[:, :-1]
