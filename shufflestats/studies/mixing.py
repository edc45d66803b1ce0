"""How many shuffles does it take?"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from shufflestats.analyzers.base import AnalyzersLike
from shufflestats.analyzers.position import Position, mean_entropy
from shufflestats.cards.spec import DeckLike
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_MIXING_STEPS, MAX_STEPS
from shufflestats.core.values import choice, whole_number
from shufflestats.distance.curve import Curve
from shufflestats.distance.interval import Interval
from shufflestats.distance.watcher import RepeatWatcher, reading_bound, small_deck_readings
from shufflestats.distance.witness_bound import WitnessBound
from shufflestats.engine.progress import progress_bar
from shufflestats.engine.runner import Chunk, Runner, checked_trials, checked_workers
from shufflestats.engine.streams import RandomSource, resolve_seed
from shufflestats.games.seconds import SecondsLike
from shufflestats.games.start import StartLike
from shufflestats.sampler import Ensemble, Sampler, require_room_for_decks
from shufflestats.shuffles import Shuffle, parse
from shufflestats.shuffles.simplify import Folded
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.power import ALPHA
from shufflestats.studies.battery import Battery, headline_of, pvalue_of
from shufflestats.studies.enough import (
    CLASSIC_THRESHOLD,
    GAME_THRESHOLD,
    Readings,
    checked_threshold,
    readings_in_words,
)
from shufflestats.studies.game_mixing import game_mixing
from shufflestats.studies.mixing_curve import Mixing
from shufflestats.studies.model_notes import model_fields
from shufflestats.studies.run import run_fields
from shufflestats.studies.setting import USUAL_DECK, Setting

# With no number of steps given, stop here at the latest; or once the deck is this well mixed.
MOST_AUTOMATIC_STEPS = 500
_MIXED = 0.01
_QUIET_STEPS = 2
_STEPS_OF_A_FIXED_ROUTINE = 3


def mixing(
    routine: str | Shuffle,
    steps: int | None = None,
    *,
    deck: DeckLike = USUAL_DECK,
    trials: int = 20_000,
    method: str = "auto",
    analyzer: AnalyzersLike | None = None,
    rng: RandomSource = None,
    workers: int | None = None,
    threshold: float | None = None,
    game: str | None = None,
    start: StartLike = None,
    move_seconds: SecondsLike = None,
) -> Mixing:
    """Find how far from fair a deck is after 1, 2, 3... repeats of a routine.

    The total variation distance is exact where a form is known, and otherwise lies in an interval
    that is 99% confident over the whole table. A lower bound shows that so many repeats are too
    few. Only an upper bound shows that they are enough, and some routines have none.

    Parameters
    ----------
    routine : str or Shuffle
        One repeat.
    steps : int, optional
        How many repeats to try, up to 10,000. By default, go on until the exact distance is below
        0.01, or else until two repeats in a row show nothing; and stop at 500.
    deck, start, rng, workers
        As in `simulate`. Where cards repeat, only their kinds count.
    trials : int, default 20,000
        How many decks to measure. More give tighter bounds. Up to half as many again are
        shuffled to pick the events that these are measured on. The readings of an analyzer, or
        the whole order of a small deck, are counted on up to ten times as many. With a game these
        decks give a first look, and the steps that may be enough get up to about 50 times as many.
    method : {"auto", "simulate"}, default "auto"
        "simulate" leaves out the exact distances.
    analyzer : str or Analyzer, optional
        A yardstick, such as ``"guessing"``. The distance is then between what it reads and what a
        fair deck would give, which has both bounds for any routine. Its own figure is in the
        table too.
    threshold : float, optional
        The distance that counts as enough: by default 0.5, or 0.02 with an analyzer or a game.
        Costly upper bounds are found only at the steps where they could change the answer for it.
    game : str, optional
        Judge by what a game sees, such as ``"commander"`` or ``"holdem(players=6)"``. It brings its
        own deck, start and analyzers, and any of these that is given overrules it.
    move_seconds : dict, optional
        How long some moves take, such as ``{"mash": 3}``, in place of the assumed seconds.

    Returns
    -------
    Mixing

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.mixing("riffle", rng=1).answer()
    '7 riffles (exact)'
    >>> ss.mixing("riffle(bias=0.4)", 8, rng=1).answer()
    '7 are enough, and 6 too few'
    >>> ss.mixing("mash", rng=1).answer()
    'at least 10; no number is shown to be enough'
    """
    shuffle = parse(routine)
    setting = Setting.of(deck, start, game, move_seconds)
    yardstick = setting.battery([] if analyzer is None and game is None else analyzer)
    if game is None:
        check_yardstick(yardstick)
    use_exact = choice("method", method, ("auto", "simulate")) == "auto"
    chosen_threshold = threshold_for(yardstick, threshold)
    runner = Runner(checked_trials(trials), resolve_seed(rng), checked_workers(workers))
    require_room_for_decks(runner.trials, len(setting.spec))
    question = MixingQuestion(
        sampler=setting.sampler(shuffle),
        yardstick=yardstick,
        steps=None if steps is None else checked_steps(steps, shuffle),
        seconds=setting.seconds(shuffle),
        use_exact=use_exact,
    )
    if game is None:
        return MixingRun(question, runner).result(chosen_threshold)
    meter = replace(setting.meter(runner, chosen_threshold, analyzer), use_exact=use_exact)
    return game_mixing(setting, question.sampler, meter, question.last_step, steps is None)


def check_yardstick(battery: Battery) -> None:
    """Refuse several yardsticks."""
    if len(battery.analyzers) > 1:
        raise ShuffleStatsError("mixing takes one analyzer as its yardstick")


def checked_steps(steps: object, routine: Shuffle) -> int:
    """Return a user's number of repeats, or say what is wrong with it."""
    return whole_number("steps", steps, 1, min(MAX_MIXING_STEPS, _most_repeats(routine)))


def threshold_for(yardstick: Battery, threshold: float | None) -> float:
    """Return a user's threshold, or else the usual one with or without a yardstick."""
    if threshold is not None:
        return checked_threshold(threshold)
    return GAME_THRESHOLD if yardstick.analyzers else CLASSIC_THRESHOLD


def _most_repeats(routine: Shuffle) -> int:
    steps, _ = routine._size()
    return MAX_STEPS // steps


@dataclass(frozen=True)
class MixingQuestion:
    """The checked arguments of `mixing`. With no `steps`, it tries at least `fewest_steps`."""

    sampler: Sampler
    yardstick: Battery
    steps: int | None
    seconds: float
    use_exact: bool = True
    fewest_steps: int = 1

    @property
    def is_fixed(self) -> bool:
        """Whether the routine has no chance in it."""
        return isinstance(self.sampler.routine, Folded)

    @property
    def last_step(self) -> int:
        """The most repeats that will be tried."""
        if self.steps is not None:
            return self.steps
        usual = _STEPS_OF_A_FIXED_ROUTINE if self.is_fixed else MOST_AUTOMATIC_STEPS
        return min(max(usual, self.fewest_steps), _most_repeats(self.sampler.written))


class MixingRun:
    """Decks taken through a routine step by step, from which `mixing` reads its answer.

    With `with_entropy` and no yardstick, the same decks also give `entropy`: the mean position
    entropy after each step.
    """

    def __init__(
        self, question: MixingQuestion, runner: Runner, with_entropy: bool = False
    ) -> None:
        sampler = question.sampler
        self._question = question
        self._runner = runner
        self._has_yardstick = bool(question.yardstick.analyzers)
        # One budget for the table; a yardstick's own test has half of it.
        alpha = ALPHA / 2 if self._has_yardstick else ALPHA
        self._test_alpha = alpha / question.last_step
        if self._has_yardstick:
            readings = reading_bound(question.yardstick.readings, sampler, runner)
            self._watcher = RepeatWatcher(sampler, None, readings)
        else:
            readings = reading_bound(small_deck_readings(sampler), sampler, runner)
            positions = Battery.choose(Position(), sampler.spec) if with_entropy else None
            witnesses = WitnessBound(sampler.spec, runner, sampler.start)
            self._watcher = RepeatWatcher(sampler, witnesses, readings, positions)
        self._curve = Curve(self._watcher, runner, alpha, question.last_step, question.use_exact)
        self._yardstick_decks = Ensemble(sampler, runner)
        self._intervals: list[Interval] = []
        self._figures: list[Estimate] = []
        self._pvalues: list[float] = []
        self._simulate()

    @property
    def steps(self) -> int:
        """How many repeats have been done."""
        return len(self._intervals)

    def result(self, threshold: float) -> Mixing:
        """Return the curve, with its answer for `threshold`."""
        question = self._question
        sampler = question.sampler
        is_exact_allowed = question.use_exact and not (self._has_yardstick or sampler.kinds_vary)
        return Mixing(
            **run_fields(sampler.spec, self._runner, sampler.start),
            routine=str(sampler.written),
            table=self._table(self._curve.settled(threshold)),
            yardstick=self._yardstick_in_words(),
            is_fixed=question.is_fixed,
            resolution=self._curve.resolution,
            **model_fields(sampler.written, sampler.start),
            seconds=question.seconds,
            _known=self._curve.repeats if is_exact_allowed else None,
            _marked=self._curve.marked_repeats if question.use_exact else None,
            _readings=self._readings(),
            _unshuffled=math.nan if self._has_yardstick else self._curve.repeats.distance(0),
            _format=self._figures[0].format if self._has_yardstick else "",
            _threshold=threshold,
        )

    @property
    def entropy(self) -> pd.DataFrame:
        """The mean position entropy after each step, with its margin and its fair value."""
        return self._figure_table()

    def _simulate(self) -> None:
        question = self._question
        with progress_bar(question.steps, str(question.sampler.written), "repeats") as progress:
            while self.steps < question.last_step and not self._can_stop():
                self._advance()
                progress.update()
        self._watcher.discard_decks()
        self._yardstick_decks.discard()
        self._curve.survey()

    def _advance(self) -> None:
        self._intervals.append(self._curve.advance_to(self.steps + 1))
        if self._has_yardstick:
            self._measure_yardstick()
        elif self._watcher.tallies:
            self._figures.append(mean_entropy(self._watcher.tallies[0]))

    def _measure_yardstick(self) -> None:
        battery = self._question.yardstick

        def tally(chunk: Chunk) -> list[Any]:
            return battery.tally(self._yardstick_decks(chunk), chunk)

        n = self._question.sampler.n
        tallies = self._runner.total(tally, battery.merge, n, None, battery.is_counts)
        ((key, result),) = battery.results(tallies, self._runner.seed).items()
        self._figures.append(headline_of(key, result))
        self._pvalues.append(pvalue_of(key, result))

    def _can_stop(self) -> bool:
        """Tell whether an open-ended run has nothing more to show."""
        question = self._question
        if question.steps is not None or self.steps < question.fewest_steps:
            return False
        exact = self._intervals[-1].exact
        if exact is not None:
            return exact.value < _MIXED
        has_no_bound = self._has_yardstick and not question.yardstick.readings
        if has_no_bound and math.isnan(self._pvalues[-1]):
            raise ShuffleStatsError("this yardstick has no pvalue to tell when to stop; give steps")
        if self.steps < _QUIET_STEPS:
            return False
        is_bound_positive = any(known.lower.value > 0 for known in self._intervals[-_QUIET_STEPS:])
        is_rejected = any(pvalue <= self._test_alpha for pvalue in self._pvalues[-_QUIET_STEPS:])
        return not (is_bound_positive or is_rejected)

    def _figure_table(self) -> pd.DataFrame:
        rows = [(figure.value, figure.margin, figure.fair) for figure in self._figures]
        steps = pd.RangeIndex(1, len(rows) + 1, name="step")
        return pd.DataFrame(rows, steps, ["value", "margin", "fair"])

    def _table(self, curve: Curve) -> pd.DataFrame:
        bounds = curve.table()
        table = bounds[["exact", "lower", "witness"]].copy()
        table.index = pd.RangeIndex(1, len(table) + 1, name="step")
        if self._has_yardstick:
            table = table.join(self._figure_table())
            table["pvalue"] = np.minimum(np.array(self._pvalues) * ALPHA / self._test_alpha, 1)
        table = table.join(bounds[["upper", "seen"]])
        if math.isnan(self._curve.resolution):  # The yardstick reads nothing with a fair law.
            table[["lower", "seen"]] = math.nan
        return table

    def _readings(self) -> Readings | None:
        bound = self._watcher.readings
        if not self._has_yardstick or bound is None:
            return None
        return readings_in_words(self._question.yardstick, bound.runner.trials)

    def _yardstick_in_words(self) -> str | None:
        if not self._has_yardstick:
            return None
        return self._figures[0].meaning or next(iter(self._question.yardstick.analyzers))
