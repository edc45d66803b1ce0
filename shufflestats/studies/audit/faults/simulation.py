"""Reducing each simulated form of a fault to the moments of its summary statistics.

The statistics are whitened, so that one fair deck's have mean 0 and the identity for covariance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from shufflestats.analyzers.position import position_table
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.engine.batch import Decks, card_positions, new_decks
from shufflestats.features import order, places
from shufflestats.features.draws import SWAPS_DOWNWARD, SWAPS_UPWARD
from shufflestats.shuffles.notation import parse_built_in
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.faults.forms import forms_of
from shufflestats.studies.audit.samples.decks import marked_at_random

_CARDS_SIMULATED = 160_000
_MOST_DECKS_SIMULATED = 16_000
# This many times more fair decks are simulated than of any one form.
_FAIR_MULTIPLE = 10
# A form is mostly noise unless its mean is this many times further out, squared, than noise is.
_LEAST_SIGNAL_TO_NOISE = 8

_FEATURES = (
    order.RISING_SEQUENCES,
    order.DESCENTS,
    order.NEIGHBOURS_KEPT,
    order.VALLEYS,
    places.CYCLES,
)
# Cards are counted that moved at least this far down the deck.
_MOVES = (-8, -2, -1, 0, 1, 2, 3, 9)
_ZONES = 4


def summary_statistics(decks: Decks) -> Floats:
    """Return some thirty numbers about each deck, as ``(statistics, trials)``."""
    return np.array(list(_statistics(decks)), dtype=np.float64)


def _statistics(decks: Decks) -> Iterator[Ints]:
    positions = card_positions(decks)
    by_card = np.ascontiguousarray(positions.T, dtype=np.int16)
    for feature in _FEATURES:
        yield feature.measure(decks, positions)
    yield order.valleys(positions)
    yield _count_flags(np.diff(by_card, axis=0) == 1)  # Cards still straight under the same card.
    yield from _distances_moved(by_card)
    yield from _end_cards(decks, positions)
    yield from _low_bits_of_draws(decks)
    yield from _zone_to_zone(by_card)


def _count_flags(flags: Flags) -> Ints:
    """Count down the columns of ``(cards, trials)``, which is far faster than along short rows."""
    return np.asarray(flags.sum(axis=0, dtype=np.int16))


def _distances_moved(by_card: Ints) -> Iterator[Ints]:
    moves = by_card - np.arange(len(by_card), dtype=np.int16)[:, None]
    for least in _MOVES:
        yield _count_flags(moves >= least)


def _end_cards(decks: Decks, positions: Decks) -> Iterator[Ints]:
    """Yield where the end cards go, which cards take their places, and whether they stay."""
    yield places.TOP_CARD.measure(decks, positions)
    yield places.BOTTOM_CARD.measure(decks, positions)
    yield decks[:, 0]
    yield decks[:, -1]
    yield decks[:, 0] == 0
    yield decks[:, -1] == decks.shape[1] - 1


def _low_bits_of_draws(decks: Decks) -> Iterator[Ints]:
    """Yield how often one draw among an even number differs from the next in its lowest bit."""
    for loop in (SWAPS_DOWNWARD, SWAPS_UPWARD):
        is_odd = loop.draws(decks)[1::2] & 1
        yield _count_flags(is_odd[1:] != is_odd[:-1])


def _zone_to_zone(by_card: Ints) -> Iterator[Ints]:
    """Yield how many cards go from each zone to each but the last, which the others imply."""
    n = len(by_card)
    start_zones = np.arange(n) * _ZONES // n
    end_zones = by_card * _ZONES // n
    for start in range(_ZONES):
        from_this_zone = end_zones[start_zones == start]
        for end in range(_ZONES - 1):
            yield _count_flags(from_this_zone == end)


@dataclass(frozen=True, eq=False)
class SummarizedDecks:
    """Some `decks`, real or simulated, with the moments of their whitened statistics."""

    decks: Decks
    mean: Floats
    covariance: Floats

    @property
    def trials(self) -> int:
        return len(self.decks)

    @property
    def signal(self) -> float:
        """The squared Mahalanobis distance of the mean from a fair deck's."""
        return float(self.mean @ self.mean)

    def cell_shares(self) -> Floats:
        """Return the share of decks with each card at each position, and then after each card."""
        n = self.decks.shape[1]
        positions = position_table(card_positions(self.decks), np.arange(n, dtype=np.uint16), n)
        pairs = n * self.decks[:, :-1].astype(np.int32) + self.decks[:, 1:]
        followers = np.bincount(pairs.ravel(), minlength=n * n)
        return np.append(positions, followers) / self.trials


@dataclass(frozen=True, eq=False)
class Whitening:
    """The linear map that gives the statistics of `fair_decks` mean 0 and unit covariance.

    Each row of `loadings` is the direction of a bias that favours one statistic and no other.
    """

    fair_decks: Decks
    fair_means: Floats
    matrix: Floats
    loadings: Floats

    @classmethod
    def of(cls, fair_decks: Decks) -> "Whitening":
        """Whiten by the principal components of fair decks, less those that never vary."""
        statistics = summary_statistics(fair_decks)
        deviations = statistics.std(axis=1)
        varies = deviations > 0
        variances, axes = np.linalg.eigh(np.corrcoef(statistics[varies]))
        kept = variances > 1e-6
        matrix = np.zeros((len(statistics), np.count_nonzero(kept)))
        matrix[varies] = axes[:, kept] / np.sqrt(variances[kept]) / deviations[varies, None]
        loadings = axes[:, kept] * np.sqrt(variances[kept])
        return cls(fair_decks, statistics.mean(axis=1), matrix, loadings)

    @cached_property
    def fair(self) -> SummarizedDecks:
        """The fair decks themselves."""
        dimensions = self.matrix.shape[1]
        return SummarizedDecks(self.fair_decks, np.zeros(dimensions), np.eye(dimensions))

    def summarized(self, decks: Decks) -> SummarizedDecks:
        """Return some decks with their moments."""
        statistics = summary_statistics(decks)
        mean = (statistics.mean(axis=1) - self.fair_means) @ self.matrix
        covariance = self.matrix.T @ np.cov(statistics, bias=True) @ self.matrix
        return SummarizedDecks(decks, mean, covariance)


@dataclass(frozen=True, eq=False)
class FaultLibrary:
    """The simulated `forms` of each fault, with `trials` decks of each."""

    whitening: Whitening
    trials: int
    forms: dict[Fault, list[SummarizedDecks]]


@lru_cache(maxsize=6)
def library_of(faults: tuple[Fault, ...], kinds: tuple[int, ...]) -> FaultLibrary:
    """Simulate the `faults` on a deck whose cards, in the starting order, are of these `kinds`."""
    n = len(kinds)
    kind_of = np.array(kinds)
    trials = min(_CARDS_SIMULATED // n, _MOST_DECKS_SIMULATED)
    rng = np.random.default_rng(0)
    fair_decks = parse_built_in("fisher_yates").apply(new_decks(_FAIR_MULTIPLE * trials, n), rng)
    whitening = Whitening.of(fair_decks)

    forms: dict[Fault, list[SummarizedDecks]] = {}
    new = new_decks(trials, n)
    for fault, decks in chain.from_iterable(forms_of(one, new, rng) for one in faults):
        if look_alike(kind_of):  # Like cards are told apart at random, as in the real decks.
            decks = marked_at_random(kind_of[decks], kind_of, rng)
        form = whitening.summarized(decks)
        if form.signal > _LEAST_SIGNAL_TO_NOISE * len(form.mean) / form.trials:
            forms.setdefault(fault, []).append(form)
    return FaultLibrary(whitening, trials, forms)


def look_alike(kinds: Ints) -> bool:
    """Tell whether any two cards are of one kind."""
    return len(np.unique(kinds)) < len(kinds)
