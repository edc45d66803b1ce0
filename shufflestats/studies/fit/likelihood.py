"""What every fitted model offers, and the chances of decks under one."""

import math
from collections.abc import Iterator, Sequence
from typing import Protocol, TypeAlias

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.batch import Decks, new_decks
from shufflestats.shuffles import Shuffle

# Decks that were each shuffled once from new: a batch for each size, the commonest first.
Batches: TypeAlias = Sequence[Decks]
# No spread of the cut, in cards, is taken to be less than this.
LEAST_SPREAD = 0.2


class Family(Protocol):
    """A model that can be fitted to recorded shuffles."""

    noun: str
    reference: Shuffle

    def best(self, batches: Batches) -> Shuffle:
        """Return the likeliest model."""

    def intervals(self, batches: Batches) -> dict[str, tuple[float, float, float]]:
        """Return each parameter's estimate and 95% interval."""

    def plausible(self, batches: Batches, pooled: Decks, rng: np.random.Generator) -> list[Shuffle]:
        """Draw `REFITS` models that could have made the decks, given those of a `pooled` class."""

    def figures(self, batches: Batches) -> dict[str, float]:
        """Return some plain figures by which to check the fit."""

    def without_habits(self, model: Shuffle, n: int) -> Iterator[tuple[str, Shuffle]]:
        """Yield each habit of a model in words, with the model that lacks it."""


def cut_prior(n: int) -> list[tuple[float, float]]:
    """Return the mean and deviation of weak priors on the cut and its log spread, in cards."""
    return [(n / 2, n / 8), (math.log(max(0.05 * n, 0.5)), 0.7)]


def decks_in(batches: Batches) -> int:
    """Return how many decks there are of all sizes."""
    return sum(map(len, batches))


def chosen(batches: Batches, indices: Ints) -> list[Decks]:
    """Return some decks, by their `indices` among those of all the batches in turn."""
    parts = []
    for batch in batches:
        own = indices[(indices >= 0) & (indices < len(batch))]
        if len(own):
            parts.append(batch[own])
        indices = indices - len(batch)
    return parts


def log_prob(model: Shuffle, decks: Decks) -> Floats:
    """Return the log chance of each deck under a model that is sure to know it."""
    logs = model.log_prob(decks)
    assert logs is not None
    return logs


def log_prob_given_change(model: Shuffle, batches: Batches) -> Floats:
    """Return the log chance of each deck, given that the shuffle changed the order.

    A record that shows no change is left out of a fit, so the other orders share its chance.
    """
    logs = []
    for decks in batches:
        (log_unchanged,) = log_prob(model, new_decks(1, decks.shape[1]))
        logs.append(log_prob(model, decks) - math.log1p(-math.exp(log_unchanged)))
    return np.concatenate(logs)


def significant(number: float) -> float:
    """Return a number with four digits, so that a routine reads well."""
    return float(f"{number:.4g}")
