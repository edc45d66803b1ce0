"""Where a deck is cut: at a number, within a range, or in a named zone."""

import math
from typing import TypeAlias

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import Span, SpanLike, choice, span

CutPoint: TypeAlias = SpanLike | str

_ZONES_OF_52 = {"wide": (10, 43), "short": (5, 15), "center": (19, 31), "deep": (35, 45)}


def cut_point(what: str, value: object) -> int | Span | str:
    """Return a user's cut point in its canonical form."""
    if isinstance(value, str):
        return choice(f"{what}, if not a number,", value, (*_ZONES_OF_52, "any"))
    low, high = span(what, value, -MAX_CARDS, MAX_CARDS)
    if low < 0 <= high:
        raise ShuffleStatsError(f"{what} must count from the top or from the bottom, not both")
    return low if low == high else Span(low, high)


def cards_needed(point: CutPoint) -> int:
    """Return the smallest deck that can be cut at `point`."""
    return 0 if isinstance(point, str) else max(map(abs, _ends(point)))


def cut_range(point: CutPoint, n: int) -> Span:
    """Return the fewest and the most cards that a cut at `point` takes off the top of `n`."""
    if point == "any":
        return Span(0, n - 1)
    if isinstance(point, str):
        scaled = [round_half_up(end * n, 52) for end in _ZONES_OF_52[point]]
        return Span(inside(scaled[0], n), inside(scaled[1], n))
    low, high = _ends(point)
    return Span(low + n, high + n) if low < 0 else Span(low, high)


def log_uniform_cuts(cuts: Span, n: int) -> Floats:
    """Return the log chance of cutting off 0, 1, ... `n` cards, for a cut uniform on `cuts`."""
    by_cut = np.full(n + 1, -np.inf)
    by_cut[cuts.low : cuts.high + 1] = -math.log(cuts.high - cuts.low + 1)
    return by_cut


def round_half_up(numerator: int, denominator: int) -> int:
    """Return the nearest whole number to a fraction, with no float in between."""
    return (2 * numerator + denominator) // (2 * denominator)


def near_equal(cards: int, parts: int) -> Ints:
    """Return the sizes of some parts that are as equal as can be, the larger ones first."""
    size, larger = divmod(cards, parts)
    return np.asarray(size + (np.arange(parts) < larger))


def inside(cards: int, n: int) -> int:
    """Keep a cut within 1 to ``n - 1`` cards. A deck of one card is cut at 0."""
    return min(max(cards, 1), n - 1)


def _ends(point: SpanLike) -> Span:
    return span("the cut", point, -MAX_CARDS, MAX_CARDS)
