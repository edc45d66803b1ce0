"""Riffles whose two packets take turns: in falls of a few cards, in a mash, or in pairs."""

import math
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import Span, SpanLike, real_number, span
from shufflestats.engine.batch import Decks, index_dtype, new_decks
from shufflestats.engine.draws import between, coins, packet_sizes
from shufflestats.engine.moves import rotate
from shufflestats.engine.packets import alternate, packet_breaks, weave
from shufflestats.shuffles.base import Model
from shufflestats.shuffles.laws import (
    Law,
    evenly,
    every_choice,
    every_flip,
    every_parting,
    law_of,
)
from shufflestats.shuffles.logspace import (
    LOG_HALF,
    log_of,
)
from shufflestats.shuffles.riffles import TwoPacketModel, random_sides
from shufflestats.shuffles.runs import SizeLaw
from shufflestats.shuffles.turns import Turns
from shufflestats.shuffles.zones import (
    CutPoint,
    cards_needed,
    cut_point,
    cut_range,
    inside,
    log_uniform_cuts,
)


@dataclass(frozen=True)
class PacketRiffle(TwoPacketModel):
    """A riffle whose halves take turns to drop a few cards at a time.

    The halves fall from the bottom, a random one first. What is left of one lands on top.

    Parameters
    ----------
    cut : int, pair of ints or zone name, default "center"
        Where to cut, as in `Cut`.
    size : int or pair of ints, default (1, 5)
        Each fall is a uniform number of cards in this range.

    Examples
    --------
    >>> import shufflestats as ss
    >>> print(ss.PacketRiffle(cut=26, size=(1, 3)))
    packet_riffle(cut=26, size=1..3)
    """

    cut: CutPoint = "center"
    size: SpanLike = Span(1, 5)

    def __post_init__(self) -> None:
        self._set(cut=cut_point("cut", self.cut), size=span("size", self.size, 1, MAX_CARDS))

    def check(self, n: int) -> None:
        self._require(cards_needed(self.cut), n)

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        cuts = between(rng, *cut_range(self.cut, n), trials)
        sides = random_sides(packet_breaks(packet_sizes(rng, self.size, n, trials)), rng)
        return _weave_from_below(decks, cuts, sides)

    def law(self, n: int) -> Law:
        self.check(n)
        partings = every_parting(n, evenly(self.size))
        cuts, sides, weights = _every_weave(cut_range(self.cut, n), *partings)
        return law_of(_weave_from_below(new_decks(len(weights), n), cuts, sides), weights)

    def _log_prob(self, orders: Decks) -> Floats:
        n = orders.shape[1]
        low, high = cut_range(self.cut, n)
        sizes = SizeLaw.of(evenly(self.size), n)
        upside_down = n - 1 - orders[:, ::-1]
        by_cut = log_uniform_cuts(Span(n - high, n - low), n)
        return Turns(by_cut, sizes, sizes).log_prob(upside_down)


@dataclass(frozen=True)
class Mash(TwoPacketModel):
    """Sleeved cards: two near-equal halves pushed together in a near-perfect weave.

    A random half sticks out on top. Below that the halves alternate, one card at a time or
    now and then two. All defaults are assumed. The few real mashes on record are less neat, and
    cut far off the middle: `HumanMash` is fitted to those.

    Parameters
    ----------
    offset : int or pair of ints, default (1, 5)
        How many cards of one half lie above the first card of the other.
    doubles : float, default 0.1
        The chance that two cards go in together.
    wobble : float, default 0.05
        The cut is uniform within this fraction of the deck, rounded, of the middle.

    Examples
    --------
    >>> import shufflestats as ss
    >>> print(ss.Mash(doubles=0.25) * 7)
    mash(doubles=0.25)*7
    """

    _assumed = True
    offset: SpanLike = Span(1, 5)
    doubles: float = 0.1
    wobble: float = 0.05

    def __post_init__(self) -> None:
        self._set(
            offset=span("offset", self.offset, 1, MAX_CARDS),
            doubles=real_number("doubles", self.doubles),
            wobble=real_number("wobble", self.wobble, 0, 0.5),
        )

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        cuts = between(rng, *self._cuts(n), trials)
        offsets = span("offset", self.offset, 1, MAX_CARDS)
        is_double = coins(rng, self.doubles, n, trials).view(np.uint8)
        sizes = is_double.astype(index_dtype(offsets.high + 1), copy=False)
        sizes += 1
        sizes[0] = between(rng, *offsets, trials)
        return weave(decks, cuts, random_sides(packet_breaks(sizes), rng))

    def law(self, n: int) -> Law:
        partings = every_parting(n, self._later_sizes(), evenly(self.offset))
        cuts, sides, weights = _every_weave(self._cuts(n), *partings)
        return law_of(weave(new_decks(len(weights), n), cuts, sides), weights)

    def _log_prob(self, orders: Decks) -> Floats:
        n = orders.shape[1]
        first = SizeLaw.of(evenly(self.offset), n)
        later = SizeLaw.of(self._later_sizes(), n)
        return Turns(log_uniform_cuts(self._cuts(n), n), first, later).log_prob(orders)

    def _later_sizes(self) -> dict[int, float]:
        """Return the chance of each size of run after the first."""
        return {1: 1 - self.doubles, 2: self.doubles}

    def _cuts(self, n: int) -> Span:
        slack = math.floor(self.wobble * n + 0.5)
        return Span(inside(n // 2 - slack, n), inside(n - n // 2 + slack, n))


@dataclass(frozen=True)
class Thorp(Model):
    """Thorp's shuffle: exact halves, and a coin for which card of each pair goes above.

    The bottom card of an odd deck stays out, and a coin puts it on top or back (assumed).

    References
    ----------
    Thorp, E. O. (1973). Nonrandom shuffling with applications to the game of Faro. Journal of the
    American Statistical Association 68(344), 842-847.
    https://doi.org/10.1080/01621459.1973.10481434

    Examples
    --------
    >>> import shufflestats as ss
    >>> (ss.Thorp() * 8).entropy_bound(52)
    208.0
    """

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        return self._place(decks, coins(rng, 0.5, n - n // 2, trials))

    def law(self, n: int) -> Law:
        flips = every_flip(n - n // 2)
        return law_of(self._place(new_decks(flips.shape[1], n), flips))

    def _log_prob(self, orders: Decks) -> Floats:
        n = orders.shape[1]
        if n % 2 == 0:
            ways = _are_paired(orders).astype(np.intp)
        else:
            on_top = (orders[:, 0] == n - 1) & _are_paired(orders[:, 1:])
            underneath = (orders[:, -1] == n - 1) & _are_paired(orders[:, :-1])
            ways = np.add(on_top, underneath, dtype=np.intp)
        return np.asarray(log_of(ways) + (n - n // 2) * LOG_HALF)

    def _place(self, decks: Decks, flips: Flags) -> Decks:
        trials, n = decks.shape
        pairs = n // 2
        from_lower = np.ones((n, trials), dtype=np.bool_)
        from_lower[: 2 * pairs : 2] = flips[:pairs]
        from_lower[1::2] = ~flips[:pairs]
        decks = weave(decks, np.full(trials, pairs), from_lower)
        return rotate(decks, np.where(flips[-1], n - 1, 0)) if n % 2 else decks

    def entropy_bound(self, n: int) -> float:
        return float(n - n // 2)


def _are_paired(orders: Decks) -> Flags:
    """Tell whether each pair of positions in turn holds the next card of each half."""
    pairs = orders.shape[1] // 2
    above = orders[:, 0::2]
    below = orders[:, 1::2]
    from_top_half = np.minimum(above, below) == np.arange(pairs)
    from_lower_half = np.maximum(above, below) == np.arange(pairs, 2 * pairs)
    return np.asarray((from_top_half & from_lower_half).all(axis=1))


def _weave_from_below(decks: Decks, cuts: Ints, sides: Flags) -> Decks:
    """Weave with the first of `sides` at the bottom, by doing it to the deck upside down."""
    return weave(decks[:, ::-1].copy(), decks.shape[1] - cuts, sides)[:, ::-1].copy()


def _every_weave(cuts: Span, breaks: Flags, weights: Floats) -> tuple[Ints, Flags, Floats]:
    """Return the cuts, sides and weights of each cut, with each parting, from either packet."""
    cut, first, parting = every_choice(
        [range(cuts.low, cuts.high + 1), (0, 1), range(len(weights))]
    )
    switches = np.take(breaks, parting, axis=1)
    switches[0] = first
    return cut, alternate(switches), weights[parting]
