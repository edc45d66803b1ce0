"""Simulated forms of the known faults, each reduced to the mean and covariance of its statistics.

The summary statistics are whitened, so that one fair deck's have mean 0 and the identity for
covariance.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from shufflestats.analyzers.position import position_table
from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.batch import Decks, card_positions, new_decks
from shufflestats.shuffles.notation import parse_built_in
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.sample import marked_at_random
from shufflestats.studies.audit.summaries import summary_statistics

_CARDS_SIMULATED = 160_000
_MOST_DECKS_SIMULATED = 16_000
# So many times more fair decks are simulated than of any one form.
_FAIR_MULTIPLE = 10
# A form is mostly noise unless its mean is this many times further out, squared, than noise is.
_LEAST_SIGNAL_TO_NOISE = 8


@dataclass(frozen=True, eq=False)
class Batch:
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
    """The map of statistics under which the `fair_decks` vary by 1 each way, about 0.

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
    def fair(self) -> Batch:
        """The fair decks themselves."""
        dimensions = self.matrix.shape[1]
        return Batch(self.fair_decks, np.zeros(dimensions), np.eye(dimensions))

    def batch(self, decks: Decks) -> Batch:
        """Return some decks with their moments."""
        statistics = summary_statistics(decks)
        mean = (statistics.mean(axis=1) - self.fair_means) @ self.matrix
        covariance = self.matrix.T @ np.cov(statistics, bias=True) @ self.matrix
        return Batch(decks, mean, covariance)


@dataclass(frozen=True, eq=False)
class Library:
    """So many `trials` of each form of each fault, in the order that its simulator gives them."""

    whitening: Whitening
    trials: int
    forms: dict[Fault, list[Batch]]


@lru_cache(maxsize=6)
def library_of(faults: tuple[Fault, ...], kinds: tuple[int, ...]) -> Library:
    """Simulate the `faults` on a deck whose cards, in the starting order, are of these `kinds`."""
    n = len(kinds)
    kind_of = np.array(kinds)
    trials = min(_CARDS_SIMULATED // n, _MOST_DECKS_SIMULATED)
    rng = np.random.default_rng(0)
    fair_decks = parse_built_in("fisher_yates").apply(new_decks(_FAIR_MULTIPLE * trials, n), rng)
    whitening = Whitening.of(fair_decks)

    forms: dict[Fault, list[Batch]] = {}
    new = new_decks(trials, n)
    for fault, decks in chain.from_iterable(one.simulated(new, rng) for one in faults):
        if look_alike(kind_of):  # Look at them as blurred as the real ones are.
            decks = marked_at_random(kind_of[decks], kind_of, rng)
        form = whitening.batch(decks)
        if form.signal > _LEAST_SIGNAL_TO_NOISE * len(form.mean) / form.trials:
            forms.setdefault(fault, []).append(form)
    return Library(whitening, trials, forms)


def look_alike(kinds: Ints) -> bool:
    """Tell whether any two cards are of one kind."""
    return len(np.unique(kinds)) < len(kinds)
