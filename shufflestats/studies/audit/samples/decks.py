"""Recorded decks as permutations that are uniform if the shuffler is fair, and their tallies."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from shufflestats.cards.names import CODES
from shufflestats.cards.orders import ORDERS, loop_orders
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.engine.batch import Decks, card_positions, index_dtype
from shufflestats.engine.gathers import gather
from shufflestats.engine.runner import Chunk, Runner, chunk_size
from shufflestats.engine.streams import Purpose, stream
from shufflestats.features.draws import INSERTIONS, LOOPS
from shufflestats.features.feature import Feature
from shufflestats.files.records import Records, contents_of, starting_kinds, unbroken_links
from shufflestats.shuffles import FisherYates
from shufflestats.shuffles.logspace import log2_factorial
from shufflestats.studies.audit.samples.draws import DrawTally, cells_for, tally_draws
from shufflestats.studies.audit.samples.relations import (
    LaggedRelation,
    SuccessiveRelation,
    decks_searched,
    strongest_lagged_relation,
    strongest_relation,
)
from shufflestats.studies.audit.samples.repeats import are_repeats


@dataclass(frozen=True, eq=False)
class DeckSample:
    """Whole decks to test.

    Attributes
    ----------
    marked : ndarray of shape (trials, n)
        The decks as if every card differed: cards that look alike are told apart at random.
    seen : ndarray of shape (trials, n)
        The decks as they were seen, as indices into `names`.
    kinds : ndarray
        The index into `names` of each marked card.
    names : list of str
        Each different card.
    seed, workers : int
        For simulated p-values, and how many threads tally the decks.
    are_steps : bool
        Whether each row is what one shuffle did, so that cards are known only by position.
    """

    marked: Decks
    seen: Ints
    kinds: Ints
    names: list[str]
    seed: int
    workers: int
    are_steps: bool = False

    @property
    def n(self) -> int:
        return len(self.kinds)

    @property
    def trials(self) -> int:
        return len(self.marked)

    @property
    def has_repeats(self) -> bool:
        """Whether some cards look alike."""
        return len(self.names) < self.n

    @property
    def copies(self) -> Ints:
        """How many cards there are of each kind."""
        return np.bincount(self.kinds)

    @property
    def bits(self) -> float:
        """The log2 of the number of orders that look different."""
        return log2_factorial(self.n) - sum(map(log2_factorial, self.copies.tolist()))

    @cached_property
    def repeats(self) -> Flags:
        """Whether each deck looks the same as an earlier one."""
        return are_repeats(self.seen)

    def only(self, are_kept: Flags) -> DeckSample:
        """Return the sample of the decks that `are_kept`."""
        return replace(self, marked=self.marked[are_kept], seen=self.seen[are_kept])

    def rng(self) -> np.random.Generator:
        """Return the stream for simulated p-values, from its beginning."""
        return stream(self.seed, Purpose.TESTING)

    def total(self, tally: Callable[[slice], list[Ints]]) -> list[Ints]:
        """Return the sums of the tallies of every chunk of rows."""

        def task(chunk: Chunk) -> list[Ints]:
            return tally(slice(chunk.start, chunk.start + chunk.trials))

        def merge(a: list[Any], b: list[Any]) -> list[Any]:
            return list(map(np.add, a, b))

        runner = Runner(self.trials, self.seed, self.workers)
        return runner.total(task, merge, self.n, "audit")


def sample_of(records: Records, chained: bool, seed: int, workers: int) -> DeckSample:
    """Return the decks of some records, or if `chained`, the steps from each to the next."""
    if records.layout == "riffles":
        return _sample_of_steps(records.decks, seed, workers)
    kinds = starting_kinds(records)
    names = records.names.tolist()
    marked = records.cards
    if len(names) < len(kinds):
        marked = marked_at_random(records.cards, kinds, stream(seed, Purpose.TIES))
    if chained:
        unbroken = unbroken_links(records)
        return _sample_of_steps(steps_between(marked)[unbroken], seed, workers)
    return DeckSample(marked, records.cards, kinds, names, seed, workers)


def _sample_of_steps(steps: Decks, seed: int, workers: int) -> DeckSample:
    n = steps.shape[1]
    names = [f"the card from position {place}" for place in range(1, n + 1)]
    return DeckSample(steps, steps, np.arange(n), names, seed, workers, are_steps=True)


def marked_at_random(seen: Ints, kinds: Ints, rng: np.random.Generator) -> Decks:
    """Give each card the starting position of a random one of its kind."""
    n = len(kinds)
    marked = np.empty(seen.shape, dtype=index_dtype(n))
    by_kind = np.argsort(kinds, kind="stable").astype(marked.dtype)
    for start in range(0, len(seen), chunk_size(n)):
        rows = slice(start, start + chunk_size(n))
        ties = FisherYates().apply(np.tile(np.arange(n), (len(seen[rows]), 1)), rng)
        order = np.argsort(seen[rows].astype(np.int64) * n + ties, axis=1)
        np.put_along_axis(marked[rows], order, by_kind, axis=1)
    return marked


def steps_between(decks: Decks) -> Decks:
    """Return the permutation that takes each deck to the next."""
    return gather(card_positions(decks[:-1]), decks[1:])


def from_order(decks: Decks, places: Ints) -> Decks:
    """Renumber the cards by a starting order, in which card i lay at ``places[i]``."""
    return np.asarray(places.astype(decks.dtype)[decks])


def starting_orders(records: Records, chained: bool) -> dict[str | None, Ints]:
    """Return the starting place of each marked card, under each named order that may apply."""
    contents = contents_of(records)
    if chained or contents.order_known or contents.vocabulary != "playing":
        return {None: np.arange(records.cards.shape[1])}
    return dict(_distinct_starts(contents.deck, ORDERS))


def other_starting_orders(records: Records) -> dict[str, Ints]:
    """Return the same for the orders that loops build, and for the named ones upside down."""
    upside_down = {f"{name}, upside down": order[::-1] for name, order in ORDERS.items()}
    starts = _distinct_starts(contents_of(records).deck, ORDERS | loop_orders() | upside_down)
    return {label: places for label, places in starts if label not in ORDERS}


def _distinct_starts(
    deck: Sequence[str], orders: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, Ints]]:
    """Yield where the cards of a `deck` lie in each order, unless an earlier one has them so."""
    copies: Counter[str] = Counter()
    packs = []  # A shoe is whole packs, one under another.
    for name in deck:
        packs.append(copies[name] if name in CODES else len(deck))
        copies[name] += 1
    seen = set()
    for label, order in orders.items():
        place_of = {name: place for place, name in enumerate(order)}
        starts = np.argsort(np.lexsort(([place_of.get(name, 0) for name in deck], packs)))
        if starts.tobytes() not in seen:
            seen.add(starts.tobytes())
            yield label, starts


def traces_of_orders(sample: DeckSample, starts: Ints) -> Floats:
    """Score how much the decks show of each starting order, which is a row of `starts`.

    The score is a sum of squared z-scores: of rising sequences if they are too few, neighbours
    kept, fixed points, cards that moved up, and the rank correlation with the order. Each is a sum
    over cards or pairs, which the orders largely share, so those are counted once.
    """
    n, trials = sample.n, sample.trials
    cards = np.argsort(starts, axis=1)
    pairs, pair_at = np.unique(n * cards[:, :-1] + cards[:, 1:], return_inverse=True)
    homes, home_at = np.unique(n * cards + np.arange(n), return_inverse=True)

    def tally(rows: slice) -> list[Ints]:
        positions = np.ascontiguousarray(card_positions(sample.marked[rows]).T, dtype=np.int16)
        gaps = positions[pairs % n] - positions[pairs // n]
        moves = positions[homes // n] - (homes % n).astype(np.int16)[:, None]
        parts = (gaps > 0, abs(gaps) == 1, moves == 0, moves < 0, positions)
        return [part.sum(axis=1) for part in parts]

    in_order, touching, at_home, higher, places = (total / trials for total in sample.total(tally))

    def by_order(means: Floats, at: Ints) -> Floats:
        return np.asarray(means[at].reshape(len(starts), -1).sum(axis=1))

    centred = starts - (n - 1) / 2
    effects = [
        np.maximum(by_order(in_order - 1 / 2, pair_at), 0) / math.sqrt((n + 1) / 12),
        by_order(touching - 2 / n, pair_at) / math.sqrt(2),
        by_order(at_home - 1 / n, home_at),
        by_order(higher - homes % n / n, home_at) / math.sqrt((n + 1) / 12),
        centred @ places / (centred[0] @ centred[0]) * math.sqrt(n - 1),
    ]
    return np.asarray(trials * np.square(effects).sum(axis=0))


@dataclass(frozen=True, eq=False)
class OrderedSample:
    """A `sample` under one starting order, in which card i lay at ``starts[i]``, and its tallies.

    Attributes
    ----------
    histograms : mapping from Feature to ndarray
        How many decks have each value from 0 to n.
    draws : DrawTally
        The random draws that would give the decks.
    mean_inversions : float
        How many pairs of cards change order in a deck, on average.
    """

    sample: DeckSample
    starts: Ints
    histograms: Mapping[Feature, Ints]
    draws: DrawTally
    mean_inversions: float

    @property
    def n(self) -> int:
        return self.sample.n

    @property
    def trials(self) -> int:
        return self.sample.trials

    def decks(self) -> Decks:
        """Return the decks, each card numbered by its place in this starting order."""
        return from_order(self.sample.marked, self.starts)

    @cached_property
    def relation(self) -> SuccessiveRelation | LaggedRelation:
        """The linear relation that three draws of the first decks come nearest to obeying."""
        first_decks = from_order(self.sample.marked[: decks_searched(self.n)], self.starts)
        successive = strongest_relation(first_decks, self.sample.rng())
        lagged = strongest_lagged_relation(first_decks)
        if successive.is_from_a_generator or successive.pvalue <= lagged.pvalue:
            return successive
        return lagged


def ordered_sample(sample: DeckSample, starts: Ints, features: Sequence[Feature]) -> OrderedSample:
    """Tally the `features` and the draws of decks whose marked cards began at `starts`."""
    n = sample.n
    cells = cells_for(n)

    def tally(rows: slice) -> list[Ints]:
        decks = from_order(sample.marked[rows], starts)
        positions = card_positions(decks)
        histograms = [
            np.bincount(feature.measure(decks, positions), minlength=n + 1) for feature in features
        ]
        counts = []
        pairs = []
        for loop in LOOPS:
            draws = loop.draws(decks)
            loop_counts, loop_pairs = tally_draws(draws[1 : cells.most], cells.starts, cells.signs)
            counts.append(loop_counts)
            pairs.append(loop_pairs)
            if loop is INSERTIONS:  # Each draw counts the earlier cards that stay above a card.
                in_order = draws.sum(dtype=np.int64)
        return [np.array(histograms), np.array(counts), np.array(pairs), np.array(in_order)]

    histograms, counts, pairs, in_order = sample.total(tally)
    return OrderedSample(
        sample,
        starts,
        histograms=dict(zip(features, histograms, strict=True)),
        draws=DrawTally(cells, counts, pairs[..., 0], pairs[..., 1], sample.trials),
        mean_inversions=math.comb(n, 2) - int(in_order) / sample.trials,
    )
