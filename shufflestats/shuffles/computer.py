"""Shuffles that programs do: Fisher-Yates, and its best-known bugs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.values import whole_number
from shufflestats.engine.batch import Decks, card_positions, index_dtype, new_decks
from shufflestats.engine.draws import coins, uniform_below
from shufflestats.engine.moves import swap, swap_upward, sweep_swaps
from shufflestats.engine.packets import weave
from shufflestats.shuffles.base import Model
from shufflestats.shuffles.laws import Law, every_flip, followed_by, law_of, within
from shufflestats.shuffles.logspace import (
    LOG_HALF,
    log2_factorial,
    log_factorials,
    log_of,
    where_possible,
)


@dataclass(frozen=True)
class FisherYates(Model):
    """The fair shuffle: every order is exactly as likely as any other.

    From the bottom up, each position ``i`` is swapped with a uniform position in ``0..i``. This
    is Durstenfeld's form of the algorithm.

    Examples
    --------
    >>> import shufflestats as ss
    >>> decks = ss.simulate(ss.FisherYates(), 1000, deck=3, rng=1)
    >>> len(set(map(tuple, decks)))
    6
    """

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        return swap_upward(decks, uniform_below(rng, tuple(range(n, 1, -1)), trials))

    def law(self, n: int) -> Law:
        return _swaps_law(n, {i: [1] * (i + 1) for i in range(n - 1, 0, -1)})

    def _log_prob(self, orders: Decks) -> Floats:
        trials, n = orders.shape
        return np.full(trials, -log_factorials(n)[n])


@dataclass(frozen=True)
class NaiveSwap(Model):
    """A bug: each position in turn is swapped with any of the n positions.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.analyze(ss.NaiveSwap(), rng=1).position.pvalue < 0.001
    True
    """

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        positions = np.arange(n, dtype=np.uint16)
        return sweep_swaps(decks, positions, uniform_below(rng, (n,) * n, trials))

    def law(self, n: int) -> Law:
        return _swaps_law(n, {i: [1] * n for i in range(n)})


@dataclass(frozen=True)
class Sattolo(Model):
    """A bug: Fisher-Yates off by one, so that no card stays where it was.

    It is Sattolo's algorithm for a uniform permutation of one cycle.

    Examples
    --------
    >>> import shufflestats as ss
    >>> int(ss.analyze(ss.Sattolo(), rng=1).position.counts.trace())
    0
    """

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        return swap_upward(decks, uniform_below(rng, tuple(range(n - 1, 0, -1)), trials))

    def law(self, n: int) -> Law:
        return _swaps_law(n, {i: [1] * i for i in range(n - 1, 0, -1)})

    def _log_prob(self, orders: Decks) -> Floats:
        n = orders.shape[1]
        always_above = (_partners_of(orders) < np.arange(n - 1, 0, -1)[:, None]).all(axis=0)
        return where_possible(np.asarray(always_above), -log_factorials(n)[n - 1])

    def entropy_bound(self, n: int) -> float:
        return log2_factorial(n - 1)


@dataclass(frozen=True)
class ModuloBias(Model):
    """A bug: Fisher-Yates that takes a random number of few bits modulo the range.

    Parameters
    ----------
    bits : int, default 8
        The width of the random number, from 1 to 64.

    Examples
    --------
    >>> import shufflestats as ss
    >>> print(ss.ModuloBias(15))
    modulo_bias(bits=15)
    """

    bits: int = 8

    def __post_init__(self) -> None:
        self._set(bits=whole_number("bits", self.bits, 1, 64))

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        dtype = index_dtype(max(2**self.bits, n + 1))
        numbers = rng.integers(0, 2**self.bits, (n - 1, trials), dtype=dtype)
        numbers %= np.arange(n, 1, -1, dtype=dtype)[:, None]
        return swap_upward(decks, numbers.astype(index_dtype(n)))

    def law(self, n: int) -> Law:
        partners = {}
        for position in range(n - 1, 0, -1):
            each, over = divmod(2**self.bits, position + 1)
            partners[position] = [each + (partner < over) for partner in range(position + 1)]
        return _swaps_law(n, partners)

    def _log_prob(self, orders: Decks) -> Floats:
        trials, n = orders.shape
        total = np.zeros(trials)
        for choices, partners in zip(range(n, 1, -1), _partners_of(orders), strict=True):
            # The first `over` partners come from one number more than the rest.
            each, over = divmod(2**self.bits, choices)
            favoured, other = log_of([(each + 1) / 2**self.bits, each / 2**self.bits])
            total += np.where(partners < over, favoured, other)
        return total

    def entropy_bound(self, n: int) -> float:
        return sum(min(self.bits, math.log2(choices)) for choices in range(2, n + 1))


@dataclass(frozen=True)
class ComparatorSort(Model):
    """A bug: a merge sort whose comparison is a coin flip.

    The sort is top-down, and the upper half of an odd run is the smaller one.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.analyze(ss.ComparatorSort(), rng=1).position.pvalue < 0.001
    True
    """

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        decks = decks.copy()
        for size, starts in _merges(decks.shape[1]):
            columns = np.add.outer(starts, np.arange(size))
            runs = np.ascontiguousarray(decks[:, columns]).reshape(-1, size)
            merged = weave(runs, np.full(len(runs), size // 2), coins(rng, 0.5, size, len(runs)))
            decks[:, columns] = merged.reshape(-1, *columns.shape)
        return decks

    def law(self, n: int) -> Law:
        law = law_of(new_decks(1, n))
        for size, starts in _merges(n):
            merged = weave(new_decks(2**size, size), np.full(2**size, size // 2), every_flip(size))
            law = followed_by(law, *(within(law_of(merged), start, n) for start in starts))
        return law

    def _log_prob(self, orders: Decks) -> Floats:
        positions = card_positions(orders)
        flips = np.zeros(len(orders), dtype=np.int64)
        for size, starts in _merges(orders.shape[1]):
            runs = positions[:, np.add.outer(starts, np.arange(size))]
            # A coin places each card of a merge, until one half is used up.
            upper_ends = runs[..., : size // 2].max(axis=2, keepdims=True)
            lower_ends = runs[..., size // 2 :].max(axis=2, keepdims=True)
            flips += (runs <= np.minimum(upper_ends, lower_ends)).sum(axis=(1, 2))
        return np.asarray(flips * LOG_HALF)


def _swaps_law(n: int, partners: dict[int, list[int]]) -> Law:
    """Return the law of swapping each position in turn, given the weights of its partners."""
    law = law_of(new_decks(1, n))
    for position, weights in partners.items():
        others = np.arange(len(weights))
        swapped = swap(new_decks(len(others), n), np.full_like(others, position), others)
        law = followed_by(law, law_of(swapped, weights))
    return law


def _partners_of(orders: Decks) -> Ints:
    """Return the only partners, ``(n - 1, trials)``, with which `swap_upward` gives `orders`."""
    trials, n = orders.shape
    cards = orders.T.copy()
    positions = card_positions(orders).T.copy()
    decks = np.arange(trials)
    for bottom in range(n - 1, 0, -1):
        # The bottom card names its partner. The card that was there took the partner's place.
        partners = cards[bottom]
        displaced = positions[bottom].copy()
        cards[displaced, decks] = partners
        positions[partners, decks] = displaced
    return cards[:0:-1]


def _merges(n: int) -> Iterator[tuple[int, list[int]]]:
    """Yield each size of run that a merge sort makes, smallest first, with where they start."""
    starts: dict[int, list[int]] = {}
    runs = [(0, n)]
    while runs:
        start, size = runs.pop()
        if size > 1:
            starts.setdefault(size, []).append(start)
            half = size // 2
            runs.append((start, half))
            runs.append((start + half, size - half))
    yield from sorted(starts.items())
