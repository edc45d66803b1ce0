"""Fitting `overhand`: by a range of packet sizes, or by a chance of parting."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.engine.batch import Decks
from shufflestats.shuffles import Overhand, Shuffle
from shufflestats.shuffles.packets import size_range
from shufflestats.stats.intervals import share_interval
from shufflestats.stats.likelihood import DROP
from shufflestats.studies.fit.curves import REFITS
from shufflestats.studies.fit.likelihood import Batches, log_prob, significant
from shufflestats.studies.fit.steps import packet_starts

# A chance that was rounded up to 1 must not rule out a pair that stayed together.
_MOST_CHANCE = 1 - 1e-9


def _packet_sizes(decks: Decks) -> tuple[Ints, Ints]:
    """Return the size of every packet that was drawn whole, and of each deck's last packet."""
    rows, starts = np.nonzero(packet_starts(decks))
    is_first = np.diff(rows, prepend=-1) > 0
    ends = np.where(np.roll(is_first, -1), decks.shape[1] - 1, np.roll(starts, -1))
    return ends - starts, starts[is_first] + 1


def _log_likelihood(decks: Decks, low: int, high: int) -> float:
    """Return the log likelihood of a range of packet sizes."""
    return float(log_prob(Overhand(size=(low, high)), decks).sum())


class Overhands:
    """The `Family` of `Overhand`, on one size of deck. It has no standard to be compared with."""

    noun = "overhand shuffle"
    reference: Shuffle = Overhand()

    def best(self, batches: Batches) -> Shuffle:
        (decks,) = batches
        sizes, last = _packet_sizes(decks)
        chance = significant(len(sizes) / len(decks) / (decks.shape[1] - 1))
        low = int(sizes.min())
        thickest = int(max(sizes.max(), last.max()))
        high = max(range(thickest, 2 * thickest + 1), key=partial(_log_likelihood, decks, low))
        by_chance = log_prob(Overhand(p=min(chance, _MOST_CHANCE)), decks).sum()
        gain = _log_likelihood(decks, low, high) - by_chance
        # The range has one parameter more, which Schwarz's rule charges for.
        if gain > math.log(len(sizes)) / 2:
            return Overhand(size=(low, high))
        return Overhand(p=chance)

    def intervals(self, batches: Batches) -> dict[str, tuple[float, float, float]]:
        (decks,) = batches
        model = self.best(batches)
        assert isinstance(model, Overhand)
        if model.p is not None:
            sizes, _ = _packet_sizes(decks)
            gaps = len(decks) * (decks.shape[1] - 1)
            least, most = share_interval(np.array(len(sizes) / gaps), gaps)
            return {"p": (len(sizes) / gaps, float(least), float(most))}
        low, high = size_range(model)
        # At the end of a range, 95% takes a larger fall than at a smooth peak.
        floor = _log_likelihood(decks, low, high) - max(DROP, math.log(20))
        lows = [one for one in range(1, low + 1) if _log_likelihood(decks, one, high) >= floor]
        highs = [one for one in range(low, 3 * high) if _log_likelihood(decks, low, one) >= floor]
        return {
            "thinnest packet": (low, lows[0], lows[-1]),
            "thickest packet": (high, highs[0], highs[-1]),
        }

    def plausible(self, batches: Batches, pooled: Decks, rng: np.random.Generator) -> list[Shuffle]:
        (decks,) = batches
        ends = self.intervals(batches)
        if "p" in ends:
            partings = int(packet_starts(decks).sum())
            chances = rng.beta(partings + 0.5, decks[:, 1:].size - partings + 0.5, REFITS)
            return [Overhand(p=chance) for chance in chances]
        lows, highs = (rng.integers(int(a), int(b) + 1, REFITS) for _, a, b in ends.values())
        return [Overhand(size=sizes) for sizes in zip(lows.tolist(), highs.tolist(), strict=True)]

    def figures(self, batches: Batches) -> dict[str, float]:
        (decks,) = batches
        sizes, last = _packet_sizes(decks)
        return {
            "packets a shuffle": 1 + len(sizes) / len(decks),
            "cards a packet, mean": float(sizes.mean()),
            "cards a packet, deviation": float(sizes.std()),
            "cards in the last packet": float(last.mean()),
        }

    def without_habits(self, model: Shuffle, n: int) -> Iterator[tuple[str, Shuffle]]:
        assert isinstance(model, Overhand)
        low, high = size_range(model)
        mean = (low + high) / 2 if model.p is None else 1 / model.p
        for words, factor in (
            ("packets too thin (try twice as thick)", 2),
            ("packets too thick (try half)", 0.5),
        ):
            if factor * mean < 2:
                continue
            if model.p is None:
                yield words, Overhand(size=(math.ceil(factor * low), math.ceil(factor * high)))
            else:
                yield words, Overhand(p=significant(model.p / factor))
