"""What each analyzer of a game shows of a routine: its interval, and chances that players know."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.distance.counting import has_very_few_outcomes
from shufflestats.distance.interval import Interval
from shufflestats.distance.readings import ReadingSet, mcdiarmid_margin
from shufflestats.engine.shuffled import Shuffled
from shufflestats.features.feature import Event, Reading
from shufflestats.stats.intervals import share_margin

# For each analyzer in turn, its counts in the training decks and in the others.
Counts: TypeAlias = list[Ints]

# One deck in this many is for training: events are picked on those, and measured on the others.
_DECKS_FOR_EACH_TO_TRAIN = 3
# As shares of the threshold: the margin of an upper bound, and that bound for a fair shuffle.
_MARGIN_SHARE = 1 / 6
_FAIR_SHARE = 1 / 2
# A point more of a rare event is more striking than of a common one, but only down to this rarity.
_LEAST_VARIANCE = 0.04
# The nominal cost of reading one deck, on one thread.
_NANOSECONDS_A_READING = 20
_NANOSECONDS_A_CARD = 4


@dataclass(frozen=True)
class Chance:
    """How often something that players know came: `what`, in this share of its `unit`."""

    what: str
    unit: str
    value: float
    margin: float
    fair: float

    def __str__(self) -> str:
        digits = 2 if self.fair < 0.01 else 1
        share = f"{self.value:.{digits}%} of {self.unit}"
        return f"{self.what} in {share}, against a fair {self.fair:.{digits}%}"


@dataclass(frozen=True)
class Sight:
    """What one analyzer shows.

    Attributes
    ----------
    interval : Interval
        The distance of its worst reading.
    usual, furthest : Chance
        The event that players know best, and the familiar one that is furthest from fair.
    """

    interval: Interval
    usual: Chance
    furthest: Chance

    @property
    def lower(self) -> float:
        """The lower end of the interval."""
        return self.interval.lower.value

    @property
    def upper(self) -> float:
        """The upper end of the interval."""
        return self.interval.upper.value

    @property
    def example(self) -> Chance:
        """The chance that shows its bias best, or the `usual` one if it shows none."""
        return self.furthest if self.lower > 0 else self.usual


@dataclass(frozen=True)
class GameDistance:
    """The `sights` of a game's analyzers, by name, in so many `decks`. The worst counts.

    A routine can look fair to every reading and yet have `very_few_outcomes`.
    """

    sights: Mapping[str, Sight]
    decks: int
    very_few_outcomes: bool

    @property
    def lower(self) -> float:
        """The game's distance is at least this."""
        return max(sight.lower for sight in self.sights.values())

    @property
    def upper(self) -> float:
        """The game's distance is at most this."""
        return max(sight.upper for sight in self.sights.values())

    @property
    def binding(self) -> str | None:
        """The analyzer that shows the most bias, or None if none shows any."""
        worst = max(self.sights, key=lambda name: self.sights[name].lower)
        return worst if self.lower > 0 else None

    @property
    def usual(self) -> Chance:
        """The chance that the game's players know best."""
        return next(iter(self.sights.values())).usual

    @property
    def telltale(self) -> Chance:
        """The chance that shows best what is wrong, or else the `usual` one."""
        return self.usual if self.binding is None else self.sights[self.binding].furthest

    def in_play(self, with_telltale: bool) -> str:
        """Return the `usual` chance in words, and if asked the `telltale` one too."""
        if self.very_few_outcomes and not with_telltale:
            return f"{self.usual}; but beware: it has so few outcomes that it barely shuffles"
        if not with_telltale or self.telltale.what == self.usual.what:
            return str(self.usual)
        return f"{self.usual}; and {self.telltale}"


class GameSights:
    """Counts what a game's analyzers read, and bounds the distance of each.

    Parameters
    ----------
    readings
        Those of each analyzer, by its name.
    n
        The number of cards.
    """

    def __init__(self, readings: Mapping[str, Sequence[Reading]], n: int) -> None:
        self.n = n
        self._sets = {name: ReadingSet(own, n) for name, own in readings.items()}
        self._events = {
            name: [(row, event) for row, reading in enumerate(own) for event in reading.events(n)]
            for name, own in readings.items()
        }

    @property
    def readings(self) -> list[Reading]:
        """All the readings, of one analyzer after another."""
        return [reading for one in self._sets.values() for reading in one.readings]

    @property
    def nanoseconds(self) -> float:
        """The nominal cost of reading one deck."""
        return _NANOSECONDS_A_READING * len(self.readings) + _NANOSECONDS_A_CARD * self.n

    def decks_to_certify(self, threshold: float, alpha: float) -> int:
        """Return how many decks should show a routine to be within `threshold`, if it well is."""
        noise = max(float(one.noise().max()) for one in self._sets.values())
        margin = mcdiarmid_margin(alpha / 2 / len(self._sets))
        # The margin always adds to an upper bound. Noise adds to it mostly where there is no bias.
        root = max(margin / _MARGIN_SHARE, (noise + margin) / _FAIR_SHARE) / threshold
        return math.ceil(root**2)

    def count(self, decks: Shuffled, rng: np.random.Generator) -> Counts:
        """Count every reading in some decks."""
        training = len(decks) // _DECKS_FOR_EACH_TO_TRAIN
        parts = (decks[:training], decks[training:])
        return [np.array([one.count(part, rng) for part in parts]) for one in self._sets.values()]

    @staticmethod
    def merge(a: Counts, b: Counts) -> Counts:
        """Join the counts of two chunks."""
        return [first + second for first, second in zip(a, b, strict=True)]

    def estimates(self, counts: Counts) -> Floats:
        """Return a rough distance for each reading, which can guide a search."""
        pairs = zip(self._sets.values(), counts, strict=True)
        return np.concatenate([one.estimates(both.sum(axis=0)) for one, both in pairs])

    def distance(
        self, counts: Counts, alpha: float, whole_deck: Interval, bits: float
    ) -> GameDistance:
        """Return intervals that all hold but for a chance of `alpha`.

        No reading is further from fair than the `whole_deck` with its cards marked. The
        routine has at most ``2**bits`` outcomes.
        """
        sights = {}
        for (name, readings), (training, others) in zip(self._sets.items(), counts, strict=True):
            interval = readings.interval(training, others, alpha / len(self._sets)) & whole_deck
            events = self._events[name]
            usual = _chance(readings, *events[0], training + others)
            # Picking the furthest on the decks that then measure it would count noise as bias.
            furthest = _furthest(readings, events, training)
            sights[name] = Sight(interval, usual, _chance(readings, *furthest, others))
        decks = readings.decks_in(training + others)
        return GameDistance(sights, decks, has_very_few_outcomes(bits, self.n))


def _sum_over(table: Floats | Ints, row: int, event: Event) -> float:
    return float(table[row, : len(event.values)] @ event.values)


def _furthest(
    readings: ReadingSet, events: list[tuple[int, Event]], counts: Ints
) -> tuple[int, Event]:
    """Return the event, with its reading's row, whose share is the most strikingly off."""
    excess = readings.excess(counts)

    def score(pair: tuple[int, Event]) -> float:
        fair = _sum_over(readings.laws, *pair)
        return abs(_sum_over(excess, *pair)) / math.sqrt(max(fair * (1 - fair), _LEAST_VARIANCE))

    return max(events, key=score)


def _chance(readings: ReadingSet, row: int, event: Event, counts: Ints) -> Chance:
    share = _sum_over(counts, row, event) / counts[row].sum()
    # A deck's several items vary no more than one would, so this margin holds for them too.
    margin = share_margin(share, readings.decks_in(counts))
    return Chance(event.what, event.unit, share, margin, _sum_over(readings.laws, row, event))
