"""The moves that advice is made of, and routines as series of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, TypeAlias

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import in_seconds
from shufflestats.games.seconds import Stopwatch
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle, parse
from shufflestats.shuffles.base import Chain, chain
from shufflestats.studies.common.setting import Setting

MovesLike: TypeAlias = str | Shuffle | Iterable[str | Shuffle] | Mapping[Any, float | None] | None

_MOST_MOVES = 12
# Seconds add up in floating point, so a routine may pass its time by this much.
SLACK = 1e-9


@dataclass(frozen=True, eq=False)
class Move:
    """Something that the player would do."""

    sampler: Sampler

    @property
    def seconds(self) -> float:
        """How long it takes."""
        return self.sampler.seconds

    def times_within(self, seconds: float) -> int:
        """Return how often it can be done in so many seconds."""
        return math.floor(seconds / self.seconds + SLACK)


Series: TypeAlias = tuple[Move, ...]


def routine_of(series: Series) -> Shuffle:
    """Return some moves as one routine, with its repeats written as such."""
    return chain(move.sampler.written * len(list(run)) for move, run in groupby(series))


def seconds_of(series: Series) -> float:
    """Return how long some moves take."""
    return math.fsum(move.seconds for move in series)


def changes_in(series: Series) -> int:
    """Return how often a series changes move, which is what makes it hard to remember."""
    return len(list(groupby(series))) - 1


def checked_moves(moves: MovesLike, setting: Setting) -> list[Move]:
    """Return a user's moves, or else the game's, each with its seconds."""
    assert setting.game is not None
    routines = list(setting.game.moves) if moves is None else _routines_in(moves)
    routines = list({str(routine): routine for routine in routines}.values())
    if not 1 <= len(routines) <= _MOST_MOVES:
        raise ShuffleStatsError(f"give 1 to {_MOST_MOVES} moves, not {len(routines):,}")
    if isinstance(moves, Mapping):
        timed = {move: seconds for move, seconds in moves.items() if seconds is not None}
        setting = replace(setting, stopwatch=Stopwatch.of({**setting.stopwatch.timed, **timed}))
    checked = []
    for routine in routines:
        move = Move(setting.sampler(routine))
        if not move.seconds > 0:
            raise ShuffleStatsError(
                f"the seconds of {routine} are not known. Give them, as in --move "
                f'"{routine}=3" (in Python, moves={{"{routine}": 3}})'
            )
        checked.append(move)
    return checked


def _routines_in(moves: MovesLike) -> list[Shuffle]:
    if isinstance(moves, str | Shuffle):
        routine = parse(moves)
        return list(routine.steps) if isinstance(routine, Chain) else [routine]
    if not isinstance(moves, Iterable):
        raise ShuffleStatsError(f"moves are names such as ['mash', 'cut'], not {shown(moves)}")
    return [parse(move) for move in moves]


def those_that_fit(moves: Sequence[Move], seconds: float) -> list[Move]:
    """Return the moves that can be done in so many seconds, and refuse if there is none."""
    fitting = [move for move in moves if move.times_within(seconds)]
    if not fitting:
        quickest = min(moves, key=lambda move: move.seconds)
        raise ShuffleStatsError(
            f"no move fits in {in_seconds(seconds)}: the quickest, {quickest.sampler.written}, "
            f"takes {in_seconds(quickest.seconds)}"
        )
    return fitting
