"""What a fitted model means for mixing: its curve, that curve's spread, and each habit's cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from shufflestats.cards.spec import DeckSpec
from shufflestats.distance.assessment import CLASSIC
from shufflestats.distance.curve import Curve
from shufflestats.distance.interval import Interval
from shufflestats.distance.whole_deck import WholeDeckMeter, WholeDeckTrace
from shufflestats.engine.progress import progress_bar
from shufflestats.engine.runner import Runner
from shufflestats.engine.streams import Purpose, stream
from shufflestats.exact.repeats import Repeats
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Riffle, Shuffle
from shufflestats.stats.power import ALPHA
from shufflestats.studies.fit.likelihood import Batches, Family, chosen, decks_in
from shufflestats.studies.mixing.request import MixingRequest
from shufflestats.studies.mixing.result import Mixing
from shufflestats.studies.mixing.study import for_any_game

REFITS = 19
TRIALS = 10_000
_MOST_CARDS_AT_ONCE = 1_000_000
_RIFFLE_STEPS = 40
# Overhand shuffles take so many that only some steps are worth a look.
_OVERHAND_STEPS = (1, 2, 5, 10, 15, 20, 30, 40, 50, 60, 80, 100, 130, 160, 200, 250, 300, 400, 500)
_MIXED = 0.05
# Habits show best where the curve is on its way down, at about this distance.
_STEEPEST = 0.3


@dataclass(frozen=True)
class FittedCurves:
    """What was simulated of a fitted model.

    Attributes
    ----------
    curve : Curve
        Its own.
    table : DataFrame
        That curve, with its band over refits, as `Fit.curve` describes.
    step, habits
        The step at which habits show best, and the lower bound there without each.
    any_game : MixingRequest
        Asks for its curve for the game ``any``.
    """

    curve: Curve
    table: pd.DataFrame
    step: int
    habits: pd.DataFrame
    any_game: MixingRequest

    @cached_property
    def for_any(self) -> Mixing | None:
        """Its curve for the game ``any``, if its own shows no number of shuffles to be enough."""
        return for_any_game(self.any_game) if self.curve.judged_for_enough.enough is None else None


def curves_of(
    family: Family, model: Shuffle, batches: Batches, seed: int, workers: int
) -> FittedCurves:
    """Simulate the `model`, its refits to resampled decks, and it without each habit.

    All are on the size of deck that the first of the `batches` has.
    """
    n = batches[0].shape[1]
    shuffles = decks_in(batches)
    is_riffle = isinstance(family.reference, Riffle)
    tried = range(1, _RIFFLE_STEPS + 1) if is_riffle else _OVERHAND_STEPS
    spec = DeckSpec.parse(n)
    runner = Runner(trials_for(n), seed, workers)
    # One meter, so that all the curves are measured against the same fair decks.
    meter = WholeDeckMeter(CLASSIC, runner, False, spec=spec, counts_whole_order=False)

    def trace(one: Shuffle, steps: Sequence[int], stop_below: float = 0) -> WholeDeckTrace:
        traced = meter.trace(Sampler.prepare(one, spec), ALPHA, len(tried))
        for step in steps:
            if traced.advance_to(step).lower < stop_below:
                break
        return traced

    def lower_bounds(one: Shuffle, steps: Sequence[int]) -> list[float]:
        return [assessment.lower for assessment in trace(one, steps).curve().assessments]

    fitted = trace(model, tried, stop_below=_MIXED)
    # Taken before any likelihood adds to them, so that they compare with those of the refits.
    seen = fitted.curve().assessments
    index = pd.Index([one.repeats for one in seen], name="step")
    table = pd.DataFrame({"lower": [one.lower for one in seen]}, index)
    steps = table.index.tolist()

    rng = stream(seed, Purpose.RESAMPLING)
    known = {model: table["lower"].tolist()}
    refits = []
    with progress_bar(REFITS, "refits", "refits") as progress:
        for _ in range(REFITS):
            refit = family.best(chosen(batches, rng.integers(shuffles, size=shuffles)))
            if refit not in known:
                known[refit] = lower_bounds(refit, steps)
            refits.append(known[refit])
            progress.update()
    table = table.assign(low=np.min(refits, axis=0), high=np.max(refits, axis=0))
    if is_riffle:
        ideal = Repeats(Riffle(), spec)
        table["ideal"] = [ideal.distance(step) for step in steps]
    fitted.settle()
    settled = fitted.curve()
    assessments = tuple(
        replace(one, interval=Interval((one.interval.lower,), (closer.interval.upper,)))
        for one, closer in zip(seen, settled.assessments, strict=True)
    )
    table["upper"] = [one.upper for one in assessments]

    step = steps[int((table["lower"] - _STEEPEST).abs().argmin())]
    without = {}
    for habit, other in family.without_habits(model, n):
        (lower,) = lower_bounds(other, [step])
        without[habit] = (str(other), lower)
    habits = pd.DataFrame(list(without.values()), list(without), ["routine", "lower"])
    habits["cost"] = table["lower"][step] - habits["lower"]
    habits = habits.rename_axis("habit").sort_values("cost", ascending=False)
    curve = replace(settled, assessments=assessments)
    request = MixingRequest(model, deck=spec, rng=seed, workers=workers)
    return FittedCurves(curve, table, step, habits, request)


def trials_for(n: int) -> int:
    """Return how many decks each curve is measured on."""
    return min(TRIALS, max(_MOST_CARDS_AT_ONCE // n, 500))
