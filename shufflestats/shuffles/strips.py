"""Strips: a few near-equal packets, or some single cards, taken off the top in turn."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import Span, SpanLike, choice, span, whole_number
from shufflestats.engine.draws import between, uniform_below
from shufflestats.engine.packets import mark_breaks
from shufflestats.shuffles.base import FixedModel
from shufflestats.shuffles.laws import (
    every_choice,
    every_flip,
)
from shufflestats.shuffles.logspace import log_of, where_possible
from shufflestats.shuffles.packets import PacketModel
from shufflestats.shuffles.zones import inside, round_half_up

_MOST_STRIP_PACKETS = 100


@dataclass(frozen=True)
class Strip(PacketModel):
    """A dealer's strip: a few roughly equal packets, restacked in reverse.

    Each break is uniform within a fifth of a packet of where equal packets would part. That
    and the default are assumed.

    Parameters
    ----------
    packets : int or pair of ints, default (4, 6)
        The number of packets is uniform in this range, which ends at 100 at most.

    Examples
    --------
    >>> import shufflestats as ss
    >>> print(ss.Riffle() * 2 >> ss.Strip(3))
    riffle*2, strip(packets=3)
    """

    _assumed = True
    packets: SpanLike = Span(4, 6)

    def __post_init__(self) -> None:
        self._set(packets=self._packet_range())

    def _packet_range(self) -> Span:
        return span("packets", self.packets, 1, _MOST_STRIP_PACKETS)

    def _breaks(self, rng: np.random.Generator, n: int, trials: int) -> Flags:
        breaks = np.zeros((n, trials), dtype=np.bool_)
        low, high = self._packet_range()
        counts = between(rng, low, high, trials)
        for count in range(low, high + 1):
            chosen = np.flatnonzero(counts == count)
            ranges = _break_ranges(count, n)
            firsts = np.array([allowed.start for allowed in ranges], dtype=np.intp)
            offsets = uniform_below(rng, tuple(map(len, ranges)), len(chosen))
            mark_breaks(breaks, chosen, firsts, offsets)
        return breaks

    def _every_parting(self, n: int) -> tuple[Flags, Floats]:
        low, high = self._packet_range()
        partings = every_flip(n)  # Read downward, column i is the number i in binary.
        weights = np.zeros(2**n)
        for count in range(low, high + 1):
            chances: NDArray[Any] = np.arange(2**n) == 0
            for allowed in _break_ranges(count, n):
                before, place = every_choice([range(2**n), allowed])
                after = before | (1 << (n - 1 - place))
                chances = np.bincount(after, chances[before] / len(allowed), 2**n)
            weights += chances
        return partings, weights

    def _log_prob_of_breaks(self, breaks: Flags) -> Floats:
        trials, gaps = breaks.shape
        if gaps == 0:
            return np.zeros(trials)
        low, high = self._packet_range()
        counts = breaks.sum(axis=1)
        possible = counts < high
        counts[~possible] = 0

        deck, gap = np.divmod(np.flatnonzero(breaks & possible[:, None]), gaps)
        earlier = np.arange(len(deck)) - (np.cumsum(counts) - counts)[deck]
        places = np.zeros((counts.max(initial=0) + 1, trials), dtype=np.int16)
        places[earlier + 1, deck] = gap + 1

        total = np.zeros(trials)
        for packets in range(low, high + 1):
            total += _chance_of_places(places, counts, _break_ranges(packets, gaps + 1))
        return where_possible(possible, log_of(total / (high - low + 1)))

    def entropy_bound(self, n: int) -> float:
        low, high = self._packet_range()
        outcomes = 0
        for packets in range(low, high + 1):
            outcomes += math.prod(map(len, _break_ranges(packets, n)))
        return math.log2(outcomes)


@dataclass(frozen=True)
class Box(PacketModel):
    """A dealer's box: a strip in four roughly equal packets.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.analyze(ss.Box(), rng=1).neighbours.mean  # three of the 51 pairs are parted
    48.0
    """

    _assumed = True

    def _breaks(self, rng: np.random.Generator, n: int, trials: int) -> Flags:
        return Strip(4)._breaks(rng, n, trials)

    def _every_parting(self, n: int) -> tuple[Flags, Floats]:
        return Strip(4)._every_parting(n)

    def _log_prob_of_breaks(self, breaks: Flags) -> Floats:
        return Strip(4)._log_prob_of_breaks(breaks)

    def entropy_bound(self, n: int) -> float:
        return Strip(4).entropy_bound(n)


@dataclass(frozen=True)
class Run(FixedModel):
    """Run k cards off the top singly, which reverses them, and drop them under or on the deck.

    Parameters
    ----------
    k : int
        How many cards.
    to : {"bottom", "top"}, default "bottom"
        Where they go.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.Run(3).permutation(8) + 1
    array([4, 5, 6, 7, 8, 3, 2, 1])
    """

    _unlabelled = 1
    k: int
    to: str = "bottom"

    def __post_init__(self) -> None:
        self._set(
            k=whole_number("k", self.k, 0, MAX_CARDS), to=choice("to", self.to, ("bottom", "top"))
        )

    def check(self, n: int) -> None:
        self._require(self.k, n)

    def _order(self, cards: Ints) -> Ints:
        run = cards[: self.k][::-1]
        rest = cards[self.k :]
        return np.concatenate([run, rest] if self.to == "top" else [rest, run])


def _break_ranges(packets: int, n: int) -> list[range]:
    """Return the positions above which each break of a strip into `packets` can fall."""
    ranges = []
    for packet in range(1, packets):
        first = inside(round_half_up(n * (5 * packet - 1), 5 * packets), n)
        last = inside(round_half_up(n * (5 * packet + 1), 5 * packets), n)
        ranges.append(range(first, last + 1))
    return ranges


def _chance_of_places(places: Ints, counts: Ints, ranges: list[range]) -> Floats:
    """Return the chance that breaks drawn from `ranges` fall at just the places seen.

    Deck t has ``counts[t]`` distinct breaks, at ``places[1:, t]`` from the top. On a small deck
    two breaks can fall together, but none falls above an earlier one. So each is either at the
    place of the one before, or at the next place seen.
    """
    # chances[i, t]: that the breaks drawn so far are at exactly the first i places of deck t.
    chances = np.zeros(places.shape)
    chances[0] = 1
    for allowed in ranges:
        chances[1:] += chances[:-1].copy()
        chances *= (allowed.start <= places) & (places < allowed.stop)
        chances /= len(allowed)
    return np.asarray(chances[counts, np.arange(len(counts))])
