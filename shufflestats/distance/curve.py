"""The distance after 1, 2, 3... repeats of a routine, from the same decks shuffled on and on."""

import math
from copy import copy
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from shufflestats.cards.spec import has_repeats
from shufflestats.distance.estimator import (
    LIKELIHOOD_SHARE,
    SURPRISAL_SHARE,
    WATCHING_SHARE,
    consistent,
    likelihood_bounds,
    randomness_bounds,
)
from shufflestats.distance.exact import at_most_the_marked, known_exactly
from shufflestats.distance.goal import Goal
from shufflestats.distance.interval import NEARLY_ONE, UNKNOWN, Bound, Evidence, Interval
from shufflestats.distance.parts import exact_part_bound, part_with_a_likelihood
from shufflestats.distance.watcher import RepeatWatcher
from shufflestats.engine.runner import Runner
from shufflestats.exact.repeats import Repeats
from shufflestats.shuffles.vetting import is_blind

# Cheap methods are tried on up to this many steps, spread over the curve.
_SURVEYED_STEPS = 24
_SURVEY_SECONDS = 0.3
_SURVEY_PRECISION = 0.02
_WIDEST_SURVEYED_INTERVAL = 0.1
# Dear ones are tried only where they could change the answer.
_DECISIVE_ATTEMPTS = 3
# The seconds for each attempt, at a threshold of 0.5. A smaller one gets more, up to a limit.
_DECISIVE_SECONDS = 6.0
_MOST_DECISIVE_SECONDS = 30.0
_FALLBACK_PRECISION = 0.1
_MOST_DECISIVE_STEPS = 12
# Aim a little under the threshold, so that a bound is still below it when rounded up.
_CLEARLY = 0.998


class Curve:
    """The intervals of a routine's distance after each number of repeats.

    Parameters
    ----------
    watcher
        The routine and deck, and what to look for. With no witnesses, the distance is that of
        its readings alone.
    runner
        The seed, and where to run.
    alpha
        The chance that any interval misses.
    most_steps
        How many steps may be measured. Each has its share of `alpha`, however early the curve ends.
    use_exact
        Whether closed forms may be used.
    """

    def __init__(
        self,
        watcher: RepeatWatcher,
        runner: Runner,
        alpha: float,
        most_steps: int,
        use_exact: bool = True,
    ) -> None:
        sampler = watcher.sampler
        self._watcher = watcher
        self._sampler = sampler
        self._likelihood_alpha = LIKELIHOOD_SHARE * alpha / 2  # Half to survey, half to settle.
        self._step_alpha = alpha / most_steps
        self._goal = Goal(runner, _SURVEY_PRECISION, _SURVEY_SECONDS, use_exact=use_exact)
        self._is_of_whole_deck = watcher.witnesses is not None
        self._is_blind = is_blind(sampler.written, sampler.n)
        self._intervals: dict[int, Interval] = {}
        self._repeats_done = 0
        self._may_lack_randomness = self._is_of_whole_deck
        self.repeats = Repeats(sampler.written, sampler.spec_at_start)
        self.marked_repeats = self.repeats
        if has_repeats(sampler.spec):
            self.marked_repeats = Repeats(sampler.written, sampler.marked().spec)

    @property
    def resolution(self) -> float:
        """About the smallest distance that statistics could certify at one step."""
        return self._watcher.resolution(self._watching_alpha)

    @property
    def _watching_alpha(self) -> float:
        return WATCHING_SHARE * self._step_alpha if self._is_of_whole_deck else self._step_alpha

    def advance_to(self, step: int) -> Interval:
        """Shuffle on to this many repeats, and return what is known there so far."""
        for _ in range(step - self._repeats_done - 1):
            self._watcher.skip()
        self._repeats_done = step
        known = self._closed_forms(step) & self._watcher.watch(self._watching_alpha)
        if self._may_lack_randomness:
            alpha = SURPRISAL_SHARE * self._step_alpha
            found = randomness_bounds(self._sampler.repeated(step), alpha, self._goal, known)
            known &= found
            # Further repeats only add randomness.
            self._may_lack_randomness = found.lower.value > 0 or known.lower.value >= NEARLY_ONE
        self._intervals[step] = consistent(known, self._sampler)
        return known

    def survey(self) -> None:
        """Add the cheap bounds from parts and likelihoods, at steps spread over the curve."""
        steps = self._open_steps()
        if not steps:
            return
        places = np.linspace(0, len(steps) - 1, _SURVEYED_STEPS).round().astype(int)
        surveyed = [steps[place] for place in np.unique(places)]
        # What the most repeats lack, fewer lack too.
        longest = self._sampler.repeated(steps[-1])
        if self._goal.use_exact and exact_part_bound(longest).upper.value < 1:
            for step in surveyed:
                self._learn(step, exact_part_bound(self._sampler.repeated(step)))
        if part_with_a_likelihood(longest) is not None:
            goal = replace(self._goal.apart("survey"), widest=_WIDEST_SURVEYED_INTERVAL)
            for step in surveyed:
                self._try_likelihood(step, self._likelihood_alpha / len(surveyed), goal)

    def settled(self, threshold: float) -> "Curve":
        """Return this curve with the costly bounds that could change the answer for `threshold`."""
        curve = copy(self)
        curve._intervals = dict(self._intervals)
        curve._settle(threshold)
        return curve

    def _settle(self, threshold: float) -> None:
        """Work hard on the first steps that may lie either side of `threshold`, and the last."""
        seconds = min(_DECISIVE_SECONDS * max(0.5 / threshold, 1), _MOST_DECISIVE_SECONDS)
        goal = replace(self._goal, seconds=seconds, threshold=_CLEARLY * threshold)
        steps = [step for step in self._open_steps() if not goal.is_met(self._intervals[step])]
        if not steps:
            return
        alpha = self._likelihood_alpha / (_DECISIVE_ATTEMPTS + 1)
        attempts = 0
        for step in steps[:-1][:_MOST_DECISIVE_STEPS]:
            if attempts < _DECISIVE_ATTEMPTS and self._try_likelihood(step, alpha, goal):
                attempts += 1
        if not self._try_likelihood(steps[-1], alpha, goal) and attempts == 0:
            # The threshold is out of reach, but a wider bound is better than none.
            wider = replace(goal, threshold=None, precision=_FALLBACK_PRECISION)
            self._try_likelihood(steps[0], alpha, wider)

    def table(self) -> pd.DataFrame:
        """Return ``exact``, ``lower``, ``witness``, ``upper`` and ``seen`` for each step."""
        self._inherit()
        rows = []
        for known in self._intervals.values():
            lower = _best_inexact_lower(known)
            rows.append(
                {
                    "exact": math.nan if known.exact is None else known.exact.value,
                    "lower": min(lower.value, known.lower.value),
                    "witness": lower.label,
                    "upper": known.upper.value,
                    "seen": known.seen.value,
                }
            )
        return pd.DataFrame(rows, pd.Index(self._intervals, name="step"))

    def _closed_forms(self, step: int) -> Interval:
        if not self._goal.use_exact:
            return UNKNOWN
        if self._is_of_whole_deck and not self._sampler.kinds_vary:
            known = known_exactly(self.repeats.distance(step))
            if known.exact is not None:
                return known
        return at_most_the_marked(self.marked_repeats.distance(step))

    def _open_steps(self) -> list[int]:
        """Return the steps at which the model could still tell more of the whole deck."""
        if not self._is_of_whole_deck:
            return []
        self._inherit()
        return [step for step, known in self._intervals.items() if _is_open(known)]

    def _try_likelihood(self, step: int, alpha: float, goal: Goal) -> bool:
        """Add the likelihood's bounds at one step, and tell whether that spent `alpha`."""
        sampler = self._sampler.repeated(step)
        found = likelihood_bounds(sampler, alpha, goal.apart(f"step {step}"), self._intervals[step])
        if found is not None:
            self._learn(step, found)
        return found is not None

    def _learn(self, step: int, found: Interval) -> None:
        self._intervals[step] = consistent(self._intervals[step] & found, self._sampler)
        self._inherit()

    def _inherit(self) -> None:
        """Pass upper bounds on to later steps, and lower bounds back to earlier ones.

        The whole deck's distance never grows under a blind routine. That of a reading can.
        """
        if not (self._is_of_whole_deck and self._is_blind):
            return
        neighbours = list(pairwise(self._intervals))
        for earlier, later in neighbours:
            upper = self._intervals[earlier].upper
            if upper.value < self._intervals[later].upper.value:
                self._intervals[later] &= Interval.at_most(_inherited(upper))
        for earlier, later in reversed(neighbours):
            lower = _best_inexact_lower(self._intervals[later])
            if lower.value > _best_inexact_lower(self._intervals[earlier]).value:
                self._intervals[earlier] &= Interval.at_least(_inherited(lower))


def _is_open(known: Interval) -> bool:
    return known.exact is None and known.lower.value < NEARLY_ONE


def _best_inexact_lower(known: Interval) -> Bound:
    return known.highest_from(Evidence.STATISTIC, Evidence.RANDOMNESS, Evidence.MODEL)


def _inherited(bound: Bound) -> Bound:
    """Return a bound for use at another step, where it is neither exact nor something seen."""
    return replace(bound, evidence=Evidence.MODEL)
