"""The curves of one report, each simulated once however many sections show it."""

from dataclasses import dataclass, field

import pandas as pd

from shufflestats.engine.runner import Runner
from shufflestats.shuffles import Shuffle
from shufflestats.studies.battery import Battery
from shufflestats.studies.mixing import (
    MOST_AUTOMATIC_STEPS,
    MixingQuestion,
    MixingRun,
    threshold_for,
)
from shufflestats.studies.mixing_curve import Mixing
from shufflestats.studies.setting import Setting


@dataclass(frozen=True)
class CurveRun:
    """The arguments of `mixing` that the decks of a curve depend on."""

    routine: Shuffle
    setting: Setting
    trials: int
    seed: int
    steps: int | None = None
    analyzer: str | None = None


@dataclass
class Curves:
    """One simulation, with the answers that have been read from it."""

    _simulation: MixingRun
    _yardstick: Battery
    _by_threshold: dict[float, Mixing] = field(default_factory=dict)

    def mixing(self, threshold: float | None = None) -> Mixing:
        """Return what `mixing` gives for this threshold."""
        threshold = threshold_for(self._yardstick, threshold)
        if threshold not in self._by_threshold:
            self._by_threshold[threshold] = self._simulation.result(threshold)
        return self._by_threshold[threshold]

    @property
    def entropy(self) -> pd.DataFrame:
        """The mean position entropy of the same decks, for a curve with no yardstick."""
        return self._simulation.entropy

    @property
    def steps(self) -> int:
        """How many repeats were simulated."""
        return self._simulation.steps


class CurveCache:
    """Simulates a curve when it is first asked for, and keeps it."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        # A list, not a dict, since a user's model need not be hashable.
        self._known: list[tuple[object, Curves]] = []

    def curves(self, run: CurveRun, fewest_steps: int = 1) -> Curves:
        """Return the curves of a run, which with no `steps` go as far as `fewest_steps` or more."""
        fewest_steps = min(max(fewest_steps, 1), MOST_AUTOMATIC_STEPS)
        # A curve is labelled with its routine and deck as written, so their text counts too.
        key = (str(run.routine), str(run.setting.spec), run)
        for known, curves in self._known:
            if known == key and curves.steps >= fewest_steps:
                return curves
        sampler = run.setting.sampler(run.routine)
        yardstick = run.setting.battery(run.analyzer or [])
        seconds = run.setting.seconds(run.routine)
        question = MixingQuestion(sampler, yardstick, run.steps, seconds, fewest_steps=fewest_steps)
        runner = Runner(run.trials, run.seed, self._workers)
        curves = Curves(MixingRun(question, runner, with_entropy=True), yardstick)
        self._known.append((key, curves))
        return curves
