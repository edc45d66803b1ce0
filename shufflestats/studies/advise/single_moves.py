"""Plain routines, each of which repeats a single move."""

import math
from collections.abc import Sequence

import pandas as pd

from shufflestats.core.limits import MAX_STEPS
from shufflestats.distance.assessment import Assessment
from shufflestats.distance.reading_meter import QUIET_STEPS, ReadingMeter, ReadingTrace
from shufflestats.engine.progress import progress_bar
from shufflestats.studies.advise.moves import SLACK, Move, Series, seconds_of

_MOST_REPEATS = 500
# So many times the repeats after which a curve showed nothing more are ample.
_AMPLE = 3


class MoveCurves:
    """The curve of each move by itself, followed in step by time until one of them is enough."""

    def __init__(
        self, moves: Sequence[Move], meter: ReadingMeter, time: float, alpha: float
    ) -> None:
        self._traces = {}
        for move in moves:
            most = _most_repeats(move, time)
            if move.sampler.is_fixed:  # More repeats cannot mix.
                most = min(most, QUIET_STEPS)
            self._traces[move] = meter.trace(move.sampler, alpha / len(moves), most)
        with progress_bar(None, "plain routines", "repeats") as progress:
            while (trace := self._next_trace()) is not None:
                trace.advance_to(len(trace.assessments) + 1)
                progress.update()
                if trace.is_finished:
                    trace.finish()
        self._curves = {move: trace.finish() for move, trace in self._traces.items()}

    def _next_trace(self) -> ReadingTrace | None:
        """Return the curve that is furthest behind, of those that may yet be the quickest."""
        quickest = self.quickest_single_move()
        horizon = math.inf if quickest is None else seconds_of(quickest) + SLACK
        times = {}
        for move, trace in self._traces.items():
            done = trace.assessments
            time = (len(done) + 1) * move.seconds
            # Every move gets one step, so that the picture shows it.
            if not done or (not trace.is_finished and (time <= horizon or done[-1].is_enough)):
                times[trace] = time
        return min(times, key=times.__getitem__, default=None)

    def quickest_single_move(self) -> Series | None:
        """Return the quickest repeats of one move that are enough, or that show no bias at all."""
        candidates = []
        for move, trace in self._traces.items():
            repeats = trace.curve().enough_from
            if repeats is None and trace.is_quiet:
                repeats = len(trace.assessments) - QUIET_STEPS + 1
            if repeats is not None:
                candidates.append((move,) * repeats)
        return min(candidates, key=seconds_of, default=None)

    def is_enough(self, plain: Series) -> bool:
        """Tell whether its curve shows a plain routine to be enough."""
        enough_from = self._curves[plain[0]].enough_from
        return enough_from is not None and len(plain) >= enough_from

    def assessment_of(self, plain: Series) -> Assessment:
        """Return the assessment of a plain routine that its move's curve reached."""
        return self._curves[plain[0]].after(len(plain))

    def within(self, time: float) -> list[Series]:
        """Return for each move as many repeats as fit in the `time`, unless fewer are ample."""
        plains = []
        for move, trace in self._traces.items():
            times = _most_repeats(move, time)
            if trace.is_quiet:  # More repeats could not be told apart.
                times = min(times, _AMPLE * len(trace.assessments))
            if times:
                plains.append((move,) * times)
        return plains

    def last_upper(self, plain: Series) -> float:
        """Return the upper bound that the curve of a plain routine's move ended on."""
        return self._curves[plain[0]].last.upper

    def table(self) -> pd.DataFrame:
        """Return `Advice.curves`."""
        rows = [
            (str(move.sampler.written), one.repeats, one.seconds, one.lower, one.upper)
            for move, curve in self._curves.items()
            for one in curve.assessments
        ]
        columns = ["move", "repeats", "seconds", "lower", "upper"]
        return pd.DataFrame(rows, columns=columns).set_index("move")


def _most_repeats(move: Move, time: float) -> int:
    steps, _ = move.sampler.written._size()
    return min(move.times_within(time), _MOST_REPEATS, MAX_STEPS // steps)
