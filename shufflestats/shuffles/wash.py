"""The wash, or smoosh: cards pushed about on a table."""

from dataclasses import dataclass, field

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import counted, in_seconds
from shufflestats.core.limits import MAX_STEPS
from shufflestats.core.values import DefaultInt, real_number, whole_number
from shufflestats.engine.batch import Decks, new_decks
from shufflestats.engine.draws import coins, uniform_labels
from shufflestats.engine.gathers import gather
from shufflestats.engine.runner import stop_if_cancelled
from shufflestats.engine.surface import stroke
from shufflestats.shuffles.base import Model
from shufflestats.shuffles.computer import FisherYates

# Whole-number coordinates make ties exact. This side keeps the cards of the largest deck apart.
TABLE_SIDE = 12_000
SECONDS_A_STROKE = 0.12
_STROKES_AT_ONCE = 10
_A_MINUTE = DefaultInt(500)


@dataclass(frozen=True)
class Wash(Model):
    """Smoosh the cards about on the table, then gather them (after Diaconis-Pal).

    The cards are points, spread in order across the middle of a square table. A stroke puts a
    square palm on a uniform spot and pushes left, right, up or down. Each card under the palm
    follows by a coin, stopping at the edge. The cards are gathered from left to right, and ties
    are broken fairly. All defaults are assumed.

    Parameters
    ----------
    strokes : int, default 500
        How many strokes; the default stands for about a minute with both hands.
    palm, push : float, default 0.5 and 0.3
        The width of the palm and the length of a stroke, as fractions of the table's side.
    seconds : float, optional
        How long it lasts, in place of `strokes`, at 0.12 seconds a stroke. A dealer's wash between
        hands takes about six seconds, and mixes far less than the default.

    References
    ----------
    Diaconis, P. and Pal, S. (2022). Shuffling cards by spatial motion. Stochastic Processes and
    their Applications 152, 149-176. https://arxiv.org/abs/1708.08147

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.analyze(ss.Wash(20), 1000, rng=1).neighbours.mean > 10
    True
    >>> ss.Wash(seconds=6).strokes
    50
    """

    _assumed = True
    _unlabelled = 1
    strokes: int = _A_MINUTE
    palm: float = 0.5
    push: float = 0.3
    seconds: float | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        has_strokes = self.strokes is not _A_MINUTE
        self._set(
            strokes=whole_number("strokes", self.strokes, 0, MAX_STEPS),
            palm=real_number("palm", self.palm),
            push=real_number("push", self.push),
        )
        if self.seconds is not None:
            seconds = real_number("seconds", self.seconds, 0, MAX_STEPS * SECONDS_A_STROKE)
            strokes = round(seconds / SECONDS_A_STROKE)
            if has_strokes and self.strokes != strokes:
                raise ShuffleStatsError("wash takes strokes or seconds, not both")
            self._set(strokes=strokes, seconds=int(seconds) if seconds.is_integer() else seconds)

    def _options(self) -> dict[str, object]:
        options = super()._options()
        if self.seconds is not None:
            options.pop("strokes", None)
        return options

    def _duration(self) -> float:
        """Return how many seconds of washing this stands for."""
        return self.strokes * SECONDS_A_STROKE if self.seconds is None else self.seconds

    def _caveat(self) -> str:
        caveat = f"{self} stands for {in_seconds(self._duration())} of washing"
        if self.strokes >= _A_MINUTE:
            return f"{caveat}; a dealer's wash(seconds=6) mixes far less."
        return f"{caveat}, in {counted(self.strokes, 'stroke')}."

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        points = np.full((2, n, trials), TABLE_SIDE // 2, dtype=np.int16)
        points[0] = ((2 * np.arange(n) + 1) * TABLE_SIDE // (2 * n))[:, None]
        for done in range(0, self.strokes, _STROKES_AT_ONCE):
            stop_if_cancelled()
            self._smoosh(points, min(_STROKES_AT_ONCE, self.strokes - done), rng)
        tie_breaks = FisherYates().apply(new_decks(trials, n), rng)
        keys = points[0].T.astype(np.int32) * n + tie_breaks
        return gather(decks, np.ascontiguousarray(np.argsort(keys, axis=1), dtype=np.uint16))

    def _smoosh(self, points: Ints, strokes: int, rng: np.random.Generator) -> None:
        """Make so many `strokes`, moving the `points` in place."""
        _, n, trials = points.shape
        reach = round(self.palm * TABLE_SIDE / 2)
        # The palm may overhang the edge, so that every point is as likely to be covered.
        places = uniform_labels(rng, TABLE_SIDE + 2 * reach + 1, 2 * strokes, trials)
        spots = places.astype(np.int16).reshape(strokes, 2, trials) - np.int16(reach)
        signs = 2 * coins(rng, 0.5, strokes, trials).astype(np.int16) - 1
        is_sideways = coins(rng, 0.5, strokes, trials)
        lengths = signs * np.int16(round(self.push * TABLE_SIDE))
        pushes = np.stack([lengths * is_sideways, lengths * ~is_sideways], axis=1)
        for spot, push in zip(spots, pushes, strict=True):
            stroke(points, spot, push, coins(rng, 0.5, n, trials), reach, TABLE_SIDE)

    def _size(self) -> tuple[int, int]:
        return max(self.strokes, 1), 0
