"""Plain routines: each move repeated by itself."""

import math
from collections.abc import Sequence

import pandas as pd

from shufflestats.core.limits import MAX_STEPS
from shufflestats.distance.game import QUIET_STEPS, GameCurve, GameMeter
from shufflestats.engine.progress import progress_bar
from shufflestats.shuffles.simplify import Folded
from shufflestats.studies.advise.moves import SLACK, Move, Series, seconds_of

_MOST_REPEATS = 500
# So many times the repeats after which a curve showed nothing more are ample.
_AMPLE = 3


class Plains:
    """The curve of each move by itself, followed in step by time until one of them is enough."""

    def __init__(self, moves: Sequence[Move], meter: GameMeter, time: float, alpha: float) -> None:
        self._curves = {}
        for move in moves:
            most = _most_repeats(move, time)
            if isinstance(move.sampler.routine, Folded):  # More repeats cannot mix.
                most = min(most, QUIET_STEPS)
            self._curves[move] = GameCurve(meter, move.sampler, alpha / len(moves), most)
        with progress_bar(None, "plain routines", "repeats") as progress:
            while (curve := self._next_curve()) is not None:
                curve.advance()
                progress.update()
                if curve.is_finished:
                    curve.discard_decks()
        for curve in self._curves.values():
            curve.discard_decks()

    def _next_curve(self) -> GameCurve | None:
        """Return the curve that is furthest behind, of those that may yet be the quickest."""
        quickest = self.quickest_settled()
        horizon = math.inf if quickest is None else seconds_of(quickest) + SLACK
        times = {}
        for move, curve in self._curves.items():
            time = (len(curve.distances) + 1) * move.seconds
            # Every move gets one step, so that the picture shows it.
            is_wanted = time <= horizon or curve.enough_from is not None or not curve.distances
            if is_wanted and not curve.is_finished:
                times[curve] = time
        return min(times, key=times.__getitem__, default=None)

    def is_enough(self, series: Series) -> bool:
        """Tell whether its curve shows a plain routine to be enough."""
        enough_from = self._curves[series[0]].enough_from
        return enough_from is not None and len(series) >= enough_from

    def quickest_settled(self) -> Series | None:
        """Return the quickest repeats of one move that are enough, or show no bias at all."""
        settled = [
            (move,) * curve.settled_from
            for move, curve in self._curves.items()
            if curve.settled_from
        ]
        return min(settled, key=seconds_of, default=None)

    def within(self, time: float) -> list[Series]:
        """Return for each move as many repeats as fit in the `time`, short of a plain waste."""
        plains = []
        for move, curve in self._curves.items():
            times = _most_repeats(move, time)
            if curve.is_quiet:  # More repeats could not be told apart.
                times = min(times, _AMPLE * len(curve.distances))
            if times:
                plains.append((move,) * times)
        return plains

    def last_upper(self, series: Series) -> float:
        """Return the upper bound that the curve of a plain routine's move ended on."""
        return self._curves[series[0]].distances[-1].upper

    def table(self) -> pd.DataFrame:
        """Return `Advice.curves`."""
        rows = [
            (str(move.sampler.written), step, step * move.seconds, distance.lower, distance.upper)
            for move, curve in self._curves.items()
            for step, distance in enumerate(curve.distances, 1)
        ]
        return pd.DataFrame(
            rows, columns=["move", "repeats", "seconds", "lower", "upper"]
        ).set_index("move")


def _most_repeats(move: Move, time: float) -> int:
    steps, _ = move.sampler.written._size()
    return min(move.times_within(time), _MOST_REPEATS, MAX_STEPS // steps)
