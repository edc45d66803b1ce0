"""One routine's results at every number of repeats, kept so that the slider only has to draw."""

from __future__ import annotations

from shufflestats.analyzers.histogram import Rising
from shufflestats.analyzers.position import Position
from shufflestats.explore.calls import Call
from shufflestats.explore.conditions import Conditions
from shufflestats.shuffles import Shuffle
from shufflestats.studies.analyze.result import Analysis
from shufflestats.studies.analyze.study import analyze
from shufflestats.studies.mixing.result import Mixing
from shufflestats.studies.mixing.study import mixing
from shufflestats.studies.stripes.result import Stripes
from shufflestats.studies.stripes.study import stripes


class Series:
    """A routine's `stripes` and `analyses`, by number of repeats, and its `curve`.

    It begins empty. Each method adds its part unless that is there, so a stopped run can go on.
    """

    def __init__(self, routine: Shuffle, conditions: Conditions) -> None:
        self.routine = routine
        self.conditions = conditions
        self.stripes: dict[int, Stripes] = {}
        self.analyses: dict[int, Analysis] = {}
        self.curve: Mixing | None = None
        self.for_play: Mixing | None = None

    def shuffle(self, repeats: int) -> None:
        """Work out the stripes and the analysis after so many repeats."""
        if repeats not in self.analyses:
            calls = self.calls(repeats)
            self.stripes[repeats] = calls["stripes"].run()
            self.analyses[repeats] = calls["analysis"].run()

    def measure_distance(self) -> None:
        """Work out the `curve`."""
        if self.curve is None:
            self.curve = self.calls(1)["curve"].run()

    def measure_for_play(self) -> None:
        """Work out the curve for the game ``any``, if no number is enough for the whole deck."""
        if self.curve is not None:
            self.for_play = self.curve.for_any

    def calls(self, repeats: int) -> dict[str, Call]:
        """Return the calls that give each of the `results` after so many repeats."""
        conditions = self.conditions
        repeated = str(self.routine * repeats)
        analyzers = [str(Position()), str(Rising()), *conditions.hands()]
        options = conditions.panel_options()
        return {
            "stripes": Call(stripes, repeated, **options),
            "analysis": Call(analyze, repeated, conditions.trials, analyzers=analyzers, **options),
            "curve": Call(
                mixing, str(self.routine), conditions.steps, **conditions.curve_options()
            ),
        }

    def results(self, repeats: int) -> dict[str, Stripes | Analysis | Mixing | None]:
        """Return the results after so many repeats, under the names of their `calls`."""
        return {
            "stripes": self.stripes.get(repeats),
            "analysis": self.analyses.get(repeats),
            "curve": self.curve,
        }
