"""What a fitted model means for mixing: its curve, that curve's spread, and each habit's cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shufflestats.cards.spec import DeckSpec
from shufflestats.distance.curve import Curve
from shufflestats.distance.watcher import RepeatWatcher
from shufflestats.distance.witness_bound import WitnessBound
from shufflestats.engine.progress import progress_bar
from shufflestats.engine.runner import Runner
from shufflestats.engine.streams import Purpose, stream
from shufflestats.exact.repeats import Repeats
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Riffle, Shuffle
from shufflestats.stats.power import ALPHA
from shufflestats.studies.enough import CLASSIC_THRESHOLD
from shufflestats.studies.fit.likelihood import Batches, Family, chosen, decks_in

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
class Curves:
    """The `table` of bounds by step, and the bound at one `step` without each habit."""

    table: pd.DataFrame
    step: int
    habits: pd.DataFrame


class _Tracer:
    """Traces the curves of several models on one deck, all against the same fair decks."""

    def __init__(self, n: int, runner: Runner, most_steps: int) -> None:
        self._spec = DeckSpec.parse(n)
        self._runner = runner
        self._most_steps = most_steps
        self._witnesses = WitnessBound(self._spec, runner)

    def curve(self, model: Shuffle, steps: Sequence[int], stop_below: float = 0) -> Curve:
        """Return the curve at these rising `steps`, ending once its lower bound is small."""
        watcher = RepeatWatcher(Sampler.prepare(model, self._spec), self._witnesses, None)
        curve = Curve(watcher, self._runner, ALPHA, self._most_steps, use_exact=False)
        for step in steps:
            if curve.advance_to(step).lower.value < stop_below:
                break
        return curve

    def lower_bounds(self, model: Shuffle, steps: Sequence[int]) -> list[float]:
        """Return the lower bound at each of these rising `steps`."""
        return list(self.curve(model, steps).table()["lower"])


def curves_of(family: Family, model: Shuffle, batches: Batches, seed: int, workers: int) -> Curves:
    """Simulate the `model`, its refits to resampled decks, and it without each habit.

    All are on the size of deck that the first of the `batches` has.
    """
    n = batches[0].shape[1]
    shuffles = decks_in(batches)
    is_riffle = isinstance(family.reference, Riffle)
    tried = range(1, _RIFFLE_STEPS + 1) if is_riffle else _OVERHAND_STEPS
    tracer = _Tracer(n, Runner(trials_for(n), seed, workers), len(tried))
    curve = tracer.curve(model, tried, stop_below=_MIXED)
    # Taken before any likelihood adds to them, so that they compare with those of the refits.
    table = curve.table()[["lower"]]
    steps = table.index.tolist()

    rng = stream(seed, Purpose.RESAMPLING)
    known = {model: table["lower"].tolist()}
    refits = []
    with progress_bar(REFITS, "refits", "refits") as progress:
        for _ in range(REFITS):
            refit = family.best(chosen(batches, rng.integers(shuffles, size=shuffles)))
            if refit not in known:
                known[refit] = tracer.lower_bounds(refit, steps)
            refits.append(known[refit])
            progress.update()
    table = table.assign(low=np.min(refits, axis=0), high=np.max(refits, axis=0))
    if is_riffle:
        ideal = Repeats(Riffle(), DeckSpec.parse(n))
        table["ideal"] = [ideal.distance(step) for step in steps]
    upper = curve.settled(CLASSIC_THRESHOLD).table()["upper"]
    table["upper"] = np.maximum(upper, table["lower"])

    step = steps[int((table["lower"] - _STEEPEST).abs().argmin())]
    without = {}
    for habit, other in family.without_habits(model, n):
        (lower,) = tracer.lower_bounds(other, [step])
        without[habit] = (str(other), lower)
    habits = pd.DataFrame(list(without.values()), list(without), ["routine", "lower"])
    habits["cost"] = table["lower"][step] - habits["lower"]
    return Curves(table, step, habits.rename_axis("habit").sort_values("cost", ascending=False))


def trials_for(n: int) -> int:
    """Return how many decks each curve is measured on."""
    return min(TRIALS, max(_MOST_CARDS_AT_ONCE // n, 500))
