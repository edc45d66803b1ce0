"""The moves that advice is made of, and routines as series of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any, TypeAlias

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import in_seconds
from shufflestats.games.real_hands import most_held
from shufflestats.games.seconds import Stopwatch
from shufflestats.sampler import Sampler
from shufflestats.shuffles import (
    Box,
    Cut,
    Marry,
    Pile,
    Plug,
    Shuffle,
    Split,
    Stepladder,
    Strip,
    parse,
)
from shufflestats.shuffles.base import Chain, chain
from shufflestats.shuffles.parts import single_steps
from shufflestats.studies.common.setting import Setting

MovesLike: TypeAlias = str | Shuffle | Iterable[str | Shuffle] | Mapping[Any, float | None] | None

_MOST_MOVES = 12
_MOST_STEPS_TO_IMPROVE = 500
# A part of a large deck is thoroughly mixed by so many more riffles than log2 of its cards.
_REPEATS_PAST_LOG2 = 3
# The smallest grab from a shoe as a share of the largest, as in the usual 35..43.
_SMALLEST_GRAB = 0.8
# Seconds add up in floating point, so a routine may pass its time by this much.
SLACK = 1e-9


@dataclass(frozen=True, eq=False)
class Move:
    """Something that the player would do. A routine that begins with it does its `opening`."""

    sampler: Sampler
    opening: Sampler | None = None

    @property
    def seconds(self) -> float:
        """How long it takes."""
        return self.sampler.seconds

    @property
    def is_helper(self) -> bool:
        """Whether it only helps other moves along, so that nobody would repeat it by itself."""
        return isinstance(self.sampler.written, Box | Cut | Plug | Strip)

    def times_within(self, seconds: float) -> int:
        """Return how often it can be done in so many seconds."""
        saved = self.seconds - (self.opening or self.sampler).seconds
        return math.floor((seconds + saved) / self.seconds + SLACK)

    def seconds_of(self, times: int) -> float:
        """Return how long it takes to do it so many `times` from the start."""
        return (self.opening or self.sampler).seconds + (times - 1) * self.seconds


Series: TypeAlias = tuple[Move, ...]


def _as_done(series: Series) -> list[Sampler]:
    first, *others = series
    return [first.opening or first.sampler, *(move.sampler for move in others)]


def routine_of(series: Series) -> Shuffle:
    """Return some moves as one routine, with its repeats written as such."""
    runs = groupby(sampler.written for sampler in _as_done(series))
    return chain(routine * len(list(run)) for routine, run in runs)


def seconds_of(series: Series) -> float:
    """Return how long some moves take."""
    return math.fsum(sampler.seconds for sampler in _as_done(series))


def sampler_of(series: Series, setting: Setting) -> Sampler:
    """Return the sampler of some moves done in turn."""
    return replace(setting.sampler(routine_of(series)), seconds=seconds_of(series))


def changes_in(series: Series) -> int:
    """Return how often a series changes move, which is what makes it hard to remember."""
    return len(list(groupby(series))) - 1


def with_seconds_of(moves: MovesLike, setting: Setting) -> Setting:
    """Return a setting that also knows any seconds which a user gave with the `moves`."""
    if not isinstance(moves, Mapping):
        return setting
    timed = {move: seconds for move, seconds in moves.items() if seconds is not None}
    return replace(setting, stopwatch=Stopwatch.of({**setting.stopwatch.timed, **timed}))


def checked_moves(moves: MovesLike, setting: Setting, hold: int) -> list[Move]:
    """Return a user's moves, or else the game's, so done that none takes over `hold` cards."""
    assert setting.game is not None
    n = len(setting.spec)
    routines = list(setting.game.moves) if moves is None else _routines_in(moves)
    routines = list({str(routine): routine for routine in routines}.values())
    if not 1 <= len(routines) <= _MOST_MOVES:
        raise ShuffleStatsError(f"give 1 to {_MOST_MOVES} moves, not {len(routines):,}")
    checked = []
    for routine in routines:
        if most_held(routine, n) <= hold:
            checked.append(_timed(routine, setting))
        else:
            checked += _in_parts(routine, setting, hold)
    return checked


def steps_of(routine: str | Shuffle, moves: Sequence[Move], setting: Setting, hold: int) -> Series:
    """Return the steps of a routine that is in use, as the same objects as any equal `moves`."""
    routine = parse(routine)
    steps = list(islice(single_steps(routine), _MOST_STEPS_TO_IMPROVE + 1))
    if not 1 <= len(steps) <= _MOST_STEPS_TO_IMPROVE:
        raise ShuffleStatsError(f"a routine to improve has 1 to {_MOST_STEPS_TO_IMPROVE} steps")
    if (held := most_held(routine, len(setting.spec))) > hold:
        raise ShuffleStatsError(
            f"the routine to improve shuffles {held:,} cards at once, and hold is {hold:,}. If "
            f"you can do that, give --hold {held} (in Python, hold={held})"
        )
    known = {str(move.sampler.written): move for move in moves}
    for step in steps:
        if str(step) not in known:
            known[str(step)] = _timed(step, setting)
    return tuple(known[str(step)] for step in steps)


def _timed(routine: Shuffle, setting: Setting) -> Move:
    move = Move(setting.sampler(routine))
    if not move.seconds > 0:
        raise ShuffleStatsError(
            f"the seconds of {routine} are not known. Give them, as in --move-seconds "
            f'"{routine}=3" (in Python, move_seconds={{"{routine}": 3}})'
        )
    return move


def _in_parts(routine: Shuffle, setting: Setting, hold: int) -> list[Move]:
    """Return ways to do a move to a deck that is too large for it, in parts that exchange cards."""
    if isinstance(routine, Marry | Stepladder):
        largest = hold // 2
        grab = (math.ceil(_SMALLEST_GRAB * largest), largest)
        return [_timed(replace(routine, grab=grab), setting)]
    parts = math.ceil(len(setting.spec) / hold)
    ways = []
    thorough = math.ceil(math.log2(len(setting.spec) / parts)) + _REPEATS_PAST_LOG2
    for repeats in (thorough // 2, thorough):
        on_each_part = Split(parts, routine * repeats)
        # Dealing the deck into piles gives each new part some cards of every old one. At the very
        # start it would only waste time, as it adds no randomness.
        exchanging = _timed(Pile(parts) >> on_each_part, setting)
        ways.append(Move(exchanging.sampler, setting.sampler(on_each_part)))
    return ways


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
