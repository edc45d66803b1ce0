"""Shuffles in which packets leave the top one after another and land on each other."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import Span, SpanLike, real_number, span
from shufflestats.engine.batch import Decks, new_decks
from shufflestats.engine.draws import coins, packet_sizes
from shufflestats.engine.packets import packet_breaks, reverse_packets
from shufflestats.shuffles.base import Model
from shufflestats.shuffles.laws import (
    Law,
    evenly,
    every_flip,
    every_parting,
    flip_weights,
    law_of,
)
from shufflestats.shuffles.logspace import log_prob_of_flips, where_possible
from shufflestats.shuffles.runs import SizeLaw, log_prob_of_runs

_THUMB_PACKETS = Span(1, 9)


def read_packets(orders: Decks) -> tuple[Flags, Flags]:
    """Return which gaps of the starting deck were parted, and whether each order is possible.

    An order is one of reversed packets if no card lies on one that started two or more places
    below it. The gaps, ``(trials, n - 1)``, mean something only then.
    """
    steps = np.diff(orders.astype(np.int16), axis=1)
    return steps[:, ::-1] != 1, np.asarray((steps <= 1).all(axis=1))


class PacketModel(Model, register=False):
    """A shuffle that reverses the order of packets, each of which keeps its own order."""

    @abstractmethod
    def _breaks(self, rng: np.random.Generator, n: int, trials: int) -> Flags:
        """Draw the positions where a packet starts."""

    @abstractmethod
    def _every_parting(self, n: int) -> tuple[Flags, Floats]:
        """Return every outcome of `_breaks`, and its weight."""

    @abstractmethod
    def _log_prob_of_breaks(self, breaks: Flags) -> Floats:
        """Return the log chance of parting just these gaps, given as ``(trials, n - 1)``."""

    def _log_prob(self, orders: Decks) -> Floats:
        breaks, possible = read_packets(orders)
        return where_possible(possible, self._log_prob_of_breaks(breaks))

    def law(self, n: int) -> Law:
        breaks, weights = self._every_parting(n)
        return law_of(reverse_packets(new_decks(len(weights), n), breaks), weights)

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        return reverse_packets(decks, self._breaks(rng, decks.shape[1], len(decks)))

    def entropy_bound(self, n: int) -> float:
        return n - 1.0


@dataclass(frozen=True)
class SizedPackets(PacketModel, register=False):
    """Packets of a uniform size; the last is whatever is left."""

    size: SpanLike

    def __post_init__(self) -> None:
        self._set(size=span("size", self.size, 1, MAX_CARDS))

    def _breaks(self, rng: np.random.Generator, n: int, trials: int) -> Flags:
        return packet_breaks(packet_sizes(rng, self.size, n, trials))

    def _every_parting(self, n: int) -> tuple[Flags, Floats]:
        return every_parting(n, evenly(self.size))

    def _log_prob_of_breaks(self, breaks: Flags) -> Floats:
        sizes = SizeLaw.of(evenly(self.size), breaks.shape[1] + 1)
        return log_prob_of_runs(breaks, sizes, sizes)

    def permutation(self, n: int) -> Ints | None:
        low, high = self._sizes()
        return np.argsort(-(np.arange(n) // low), kind="stable") if low == high else None

    def _sizes(self) -> Span:
        return span("size", self.size, 1, MAX_CARDS)


def size_range(model: SizedPackets) -> Span:
    """Return the thinnest and the thickest packet that a model can draw."""
    return model._sizes()


@dataclass(frozen=True)
class Overhand(SizedPackets):
    """The everyday shuffle: the thumb draws small packets off the top.

    Parameters
    ----------
    size : int or pair of ints, default (1, 9)
        Each packet is a uniform number of cards in this range.
    p : float, optional
        Instead of `size`, part each pair of cards with this probability (Pemantle's model).

    References
    ----------
    Pemantle, R. (1989). Randomization time for the overhand shuffle. Journal of Theoretical
    Probability 2, 37-49. https://doi.org/10.1007/BF01048267

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.simulate(ss.Overhand(size=3), 1, deck=8) + 1
    array([[7, 8, 4, 5, 6, 1, 2, 3]], dtype=uint8)
    """

    size: SpanLike = _THUMB_PACKETS
    p: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.p is not None:
            self._set(p=real_number("p", self.p))
            if self.size != _THUMB_PACKETS:
                raise ShuffleStatsError("overhand takes size or p, not both")

    def _breaks(self, rng: np.random.Generator, n: int, trials: int) -> Flags:
        if self.p is None:
            return super()._breaks(rng, n, trials)
        return coins(rng, self.p, n, trials)

    def _every_parting(self, n: int) -> tuple[Flags, Floats]:
        if self.p is None:
            return super()._every_parting(n)
        return every_flip(n), flip_weights(every_flip(n), self.p)

    def _log_prob_of_breaks(self, breaks: Flags) -> Floats:
        if self.p is None:
            return super()._log_prob_of_breaks(breaks)
        return log_prob_of_flips(breaks.sum(axis=1), breaks.shape[1], self.p)

    def _sizes(self) -> Span:
        if self.p is None:
            return super()._sizes()
        thinnest = MAX_CARDS if self.p == 0 else 1
        thickest = 1 if self.p == 1 else MAX_CARDS
        return Span(thinnest, thickest)


@dataclass(frozen=True)
class Hindu(SizedPackets):
    """The Hindu shuffle: like the overhand, with thicker packets.

    Parameters
    ----------
    size : int or pair of ints, default (4, 9)
        Each packet is a uniform number of cards in this range.

    Examples
    --------
    >>> import shufflestats as ss
    >>> print(ss.Hindu((3, 6)) * 10)
    hindu(size=3..6)*10
    """

    size: SpanLike = Span(4, 9)


@dataclass(frozen=True)
class RunningCuts(SizedPackets):
    """Running cuts: thick packets dropped on the table one after another.

    Parameters
    ----------
    size : int or pair of ints, default (5, 14)
        Each packet is a uniform number of cards in this range.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.RunningCuts() == ss.parse("running-cuts(5..14)")
    True
    """

    size: SpanLike = Span(5, 14)
