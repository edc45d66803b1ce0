"""The meter of readings: what a game or some analyzers see.

Most routines are plainly far from fair, which a few decks show. So a pilot comes first, and many
decks are shuffled only where the answer may be "enough". The pilot and the main run each have half
of the chance of error.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.limits import MAX_TRIALS
from shufflestats.distance.assessment import Assessment, Check
from shufflestats.distance.counting import has_very_few_outcomes, outcome_bits
from shufflestats.distance.curve import Curve
from shufflestats.distance.exact import at_most_the_marked
from shufflestats.distance.goal import Goal, independent_run
from shufflestats.distance.interval import UNKNOWN, Interval
from shufflestats.distance.meter import Meter, Trace, affordable_decks
from shufflestats.distance.model_bounds import consistent
from shufflestats.distance.parts import whole_deck_bound
from shufflestats.distance.readings import (
    ReadingSet,
    decks_for_width,
    mcdiarmid_margin,
    resolution_of,
)
from shufflestats.distance.witness_bound import DeckSource
from shufflestats.engine.runner import Chunk, Runner
from shufflestats.engine.streams import Aside
from shufflestats.exact.repeats import Repeats
from shufflestats.sampler import Ensemble, Sampler

# For each check in turn, its counts in the training decks and in the others.
Counts: TypeAlias = list[Ints]

USUAL_PILOT = 20_000
_FEWEST_DECKS = 300
# One deck in this many is for training: events are picked on those, and measured on the others.
_DECKS_FOR_EACH_TO_TRAIN = 3
# As shares of the threshold: the margin of an upper bound, and that bound for a fair shuffle.
_MARGIN_SHARE = 1 / 6
_FAIR_SHARE = 1 / 2
# A pilot settles a routine whose lower bound is this many times the threshold.
_FAR = 3
_NANOSECONDS_A_CARD = 4
# Nominal seconds on one thread, with the usual pilot: for one routine, and for a whole curve.
_SECONDS_FOR_A_ROUTINE = 8.0
_SECONDS_FOR_A_CURVE = 20.0
_MOST_KEPT_BYTES = 250_000_000
# A curve falls geometrically, so it is near the threshold for about this share of the steps before.
_NEAR_STEPS_FOR_EACH_FAR = 0.7
# A reading's distance can grow again, so a curve ends only after this many good steps in a row.
QUIET_STEPS = 3
# A curve that falls more slowly than that gives up after this many times its budget.
_OVERRUN = 3


@dataclass(frozen=True)
class _CountChunk:
    source: DeckSource
    sets: tuple[ReadingSet, ...]

    def __call__(self, chunk: Chunk) -> Counts:
        decks = self.source(chunk)
        rng = chunk.rng_for(Aside.READINGS)
        training = len(decks) // _DECKS_FOR_EACH_TO_TRAIN
        parts = (decks[:training], decks[training:])
        return [np.array([one.count(part, rng) for part in parts]) for one in self.sets]


def _added(a: Counts, b: Counts) -> Counts:
    return [first + second for first, second in zip(a, b, strict=True)]


@dataclass(frozen=True)
class ReadingMeter(Meter):
    """Measures routines by the criterion's readings. The runner's trials are those of the pilot."""

    usual_precision = 0.01

    @cached_property
    def _sets(self) -> dict[str, ReadingSet]:
        """The checks that read something. Of any other, only the whole deck's bound tells."""
        return {name: one for name, one in self.criterion.readings.items() if len(one)}

    @property
    def n(self) -> int:
        """The number of cards."""
        return next(iter(self.criterion.readings.values())).n

    @property
    def nanoseconds(self) -> float:
        """The nominal cost of reading one deck."""
        return sum(one.nanoseconds for one in self._sets.values()) + _NANOSECONDS_A_CARD * self.n

    @property
    def far(self) -> float:
        """The distance past which a routine needs no closer look."""
        return _FAR * self.criterion.threshold

    def assess(self, sampler: Sampler, alpha: float, goal: Goal | None = None) -> Assessment:
        if goal is None:
            affordable = _SECONDS_FOR_A_ROUTINE * 1e9 / (sampler.nanoseconds + self.nanoseconds)
            return self._on_new_decks(sampler, self.main_run(alpha, affordable), alpha)
        wanted = decks_for_width(self._sets.values(), alpha, goal.precision)
        decks = affordable_decks(sampler, wanted, self.nanoseconds, goal.seconds)
        return self._on_new_decks(sampler, replace(goal.runner, trials=decks), alpha)

    def assess_after_pilot(self, sampler: Sampler, alpha: float, far: float) -> Assessment:
        """Return a pilot's assessment if its distance is past `far`, and otherwise a close one."""
        rough = self._on_new_decks(sampler, self.pilot_run(), alpha / 2)
        return rough if rough.lower > far else self.assess(sampler, alpha / 2)

    def trace(self, sampler: Sampler, alpha: float, most_steps: int) -> ReadingTrace:
        return ReadingTrace(self, sampler, alpha, most_steps)

    def pilot_run(self) -> Runner:
        """Return the run of the few decks that come first."""
        return independent_run(self.runner, "pilot", max(self.runner.trials, _FEWEST_DECKS))

    def main_run(self, alpha: float, affordable: float, most: float = MAX_TRIALS) -> Runner:
        """Return a run that can show a routine to be enough, as far as that is `affordable`."""
        decks = min(self._decks_to_certify(alpha), affordable) * self.runner.trials / USUAL_PILOT
        fewest = self.pilot_run().trials
        return independent_run(self.runner, "main", max(round(min(decks, most)), fewest))

    def counts(self, source: DeckSource, run: Runner, label: str | None = None) -> Counts:
        """Count every reading in a run of decks."""
        return run.total(_CountChunk(source, tuple(self._sets.values())), _added, self.n, label)

    def estimates(self, counts: Counts) -> Floats:
        """Return a rough distance for each reading, which can guide a search."""
        pairs = zip(self._sets.values(), counts, strict=True)
        return np.concatenate([one.estimates(both.sum(axis=0)) for one, both in pairs])

    def assessment_of(
        self,
        sampler: Sampler,
        repeats: int,
        counts: Counts,
        decks: int,
        alpha: float,
        whole_deck: Interval,
    ) -> Assessment:
        """Return what the `counts` of some `decks` show of so many `repeats` of a routine.

        No reading is further from fair than the `whole_deck` with its cards marked.
        """
        checks = {}
        for (name, readings), (training, others) in zip(self._sets.items(), counts, strict=True):
            interval = readings.interval(training, others, alpha / len(self._sets)) & whole_deck
            checks[name] = Check(
                consistent(interval, sampler),
                readings.worst_event(training, others),
                readings.usual_event(training + others),
            )
        intervals = [check.interval for check in checks.values()]
        return Assessment(
            str(sampler.written * repeats),
            repeats,
            repeats * sampler.seconds,
            Interval.of_the_worst(intervals or [whole_deck]),
            self.criterion.threshold,
            decks,
            checks,
            has_very_few_outcomes(repeats * outcome_bits(sampler), self.n),
        )

    def resolution(self, decks: int, alpha: float) -> float:
        """Return about the smallest distance that so many decks show to be above 0, or NaN."""
        readings = sum(map(len, self._sets.values()))
        return resolution_of(readings, decks, alpha) if readings else math.nan

    def _on_new_decks(self, sampler: Sampler, run: Runner, alpha: float) -> Assessment:
        whole_deck = whole_deck_bound(sampler) if self.use_exact else UNKNOWN
        counts = self.counts(sampler, run, str(sampler.written))
        return self.assessment_of(sampler, 1, counts, run.trials, alpha, whole_deck)

    def _decks_to_certify(self, alpha: float) -> int:
        """Return how many decks should show a routine to be enough, if it is so by some way."""
        if not self._sets:
            return 0
        noise = max(one.noise for one in self._sets.values())
        margin = mcdiarmid_margin(alpha / 2 / len(self._sets))
        # The margin always adds to an upper bound. Noise adds to it mostly where there is no bias.
        root = max(margin / _MARGIN_SHARE, (noise + margin) / _FAIR_SHARE)
        return math.ceil((root / self.criterion.threshold) ** 2)


class ReadingTrace(Trace):
    """Measures a curve on the pilot's decks while it is far from fair, and then on many more."""

    def __init__(
        self, meter: ReadingMeter, sampler: Sampler, alpha: float, most_steps: int
    ) -> None:
        self.assessments: list[Assessment] = []
        self._meter = meter
        self._sampler = sampler
        self._most_steps = most_steps
        self._alpha = alpha / 2 / most_steps
        self._marked = Repeats(sampler.written, sampler.marked().spec) if meter.use_exact else None
        self._decks = Ensemble(sampler, meter.pilot_run())
        self._is_pilot = True
        self._nanoseconds = 0.0

    def advance_to(self, repeats: int) -> Assessment:
        while len(self.assessments) < repeats:
            found = self._measure()
            if self._is_pilot and found.lower <= self._meter.far:
                self._change_to_main_decks()
                found = self._measure()
            self.assessments.append(found)
        return self.assessments[-1]

    @property
    def is_quiet(self) -> bool:
        """Whether the last few steps are all enough, or all show no bias."""
        last = self.assessments[-QUIET_STEPS:]
        are_enough = all(one.is_enough for one in last)
        return len(last) == QUIET_STEPS and (are_enough or all(one.lower == 0 for one in last))

    @property
    def is_finished(self) -> bool:
        budget = _OVERRUN * _SECONDS_FOR_A_CURVE * 1e9 * self._meter.runner.trials / USUAL_PILOT
        is_spent = self._nanoseconds > budget and not self.assessments[-1].is_enough
        return self.is_quiet or is_spent or len(self.assessments) >= self._most_steps

    def curve(self) -> Curve:
        return Curve(
            self._meter.criterion,
            tuple(self.assessments),
            self._meter.resolution(self._decks.runner.trials, self._alpha),
            self._sampler.is_fixed,
            marked=self._marked,
        )

    def finish(self) -> Curve:
        self._decks.discard()
        return self.curve()

    def _change_to_main_decks(self) -> None:
        """Put many new decks in place of the pilot's, shuffled as often as the steps so far."""
        done = len(self.assessments)
        near_steps = QUIET_STEPS + _NEAR_STEPS_FOR_EACH_FAR * done
        nanoseconds = (done + near_steps) * self._sampler.nanoseconds
        nanoseconds += near_steps * self._meter.nanoseconds
        affordable = _SECONDS_FOR_A_CURVE * 1e9 / nanoseconds
        most = _MOST_KEPT_BYTES / self._sampler.bytes_a_deck
        run = self._meter.main_run(self._alpha, affordable, most)
        self._decks = Ensemble(self._sampler, run, repeats_before=done)
        self._is_pilot = False

    def _measure(self) -> Assessment:
        """Shuffle the decks once more, and assess them."""
        meter, run = self._meter, self._decks.runner
        counts = meter.counts(self._decks, run)
        self._nanoseconds += run.trials * (self._sampler.nanoseconds + meter.nanoseconds)
        repeats = len(self.assessments) + 1
        marked = math.nan if self._marked is None else self._marked.distance(repeats)
        return meter.assessment_of(
            self._sampler, repeats, counts, run.trials, self._alpha, at_most_the_marked(marked)
        )
