"""How long a routine takes by hand. Every figure is assumed: we know of no stopwatch study."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from shufflestats import shuffles
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.limits import MAX_SECONDS
from shufflestats.core.named import is_built_in, written_name
from shufflestats.core.values import canonical_name, real_number
from shufflestats.shuffles import Shuffle, parse
from shufflestats.shuffles.base import MODELS, consecutive_parts
from shufflestats.shuffles.grabs import ShoePass
from shufflestats.shuffles.zones import near_equal

SecondsLike: TypeAlias = Mapping[Any, float] | None

SHORTEST_MOVE = 0.01
_RIFFLE = 5
_MASH = 2
_CUT = 1
# Taking a packet out and putting it back elsewhere, or picking up a pair of grabs.
_HANDLING = 2
_RUNNING_THROUGH_A_CARD = 3 / 52
_DEALING_A_CARD = 0.25
_PICKING_UP_A_PILE = 1
_SPREADING_AND_GATHERING = 5

# The seconds of each family of moves, given the move and the number of cards.
_USUAL: dict[tuple[type, ...], Callable[[Any, int], float]] = {
    (shuffles.Riffle,): lambda riffle, n: _RIFFLE * math.log2(riffle.piles),
    (shuffles.ClumpyRiffle, shuffles.HumanRiffle, shuffles.PacketRiffle): lambda _, n: _RIFFLE,
    (shuffles.Thorp, shuffles.Faro): lambda _, n: _RIFFLE,
    (shuffles.Mash, shuffles.HumanMash): lambda _, n: _MASH,
    (shuffles.Overhand, shuffles.Hindu, shuffles.RunningCuts, shuffles.Strip): (
        lambda _, n: _RUNNING_THROUGH_A_CARD * n
    ),
    (shuffles.Cut,): lambda _, n: _CUT,
    (shuffles.Box, shuffles.Bury, shuffles.RandomTransposition): lambda _, n: _HANDLING,
    (shuffles.TopToRandom, shuffles.RandomToTop): lambda _, n: _HANDLING,
    (shuffles.Plug,): lambda plug, n: _HANDLING * plug.parts,
    (shuffles.Pile,): lambda pile, n: _DEALING_A_CARD * n + _PICKING_UP_A_PILE * min(pile.k, n),
    (shuffles.Run,): lambda run, n: _DEALING_A_CARD * run.k,
    (shuffles.Reverse, shuffles.Monge, shuffles.Milk, shuffles.DownUnder): (
        lambda _, n: _DEALING_A_CARD * n
    ),
    (shuffles.AntiFaro, shuffles.Shelf): lambda _, n: _DEALING_A_CARD * n,
    (shuffles.Wash,): lambda wash, n: wash._duration() + _SPREADING_AND_GATHERING,
}


@dataclass(frozen=True)
class Stopwatch:
    """The usual seconds of each move, but for those that a user has timed.

    Attributes
    ----------
    timed : dict
        The user's seconds as they were given.
    by_text : dict
        The seconds of moves that were given in full, such as ``pile(5)``.
    by_name : dict
        The seconds of models that were given by name alone, whatever their options.
    """

    timed: Mapping[Any, float]
    by_text: Mapping[str, float]
    by_name: Mapping[str, float]

    @classmethod
    def of(cls, timed: SecondsLike) -> "Stopwatch":
        """Check a user's seconds for some moves."""
        if not isinstance(timed, Mapping | None):
            raise ShuffleStatsError(
                f"the seconds of moves are a dict such as {{'mash': 3}}, not {shown(timed)}"
            )
        by_text = {}
        by_name = {}
        for move, value in (timed or {}).items():
            seconds = real_number(f"the seconds of {move}", value, SHORTEST_MOVE, MAX_SECONDS)
            name = canonical_name(move.strip()) if isinstance(move, str) else ""
            if model := MODELS.find(name):
                by_name[written_name(model)] = seconds
            else:
                by_text[str(parse(move))] = seconds
        return cls(dict(timed or {}), by_text, by_name)

    def seconds(self, routine: Shuffle, n: int) -> float:
        """Return how long a routine takes on `n` cards; NaN if a step's seconds are unknown."""
        if self.by_text and str(routine) in self.by_text:
            return self.by_text[str(routine)]
        if not routine._anonymous and (name := written_name(type(routine))) in self.by_name:
            return self.by_name[name]
        if not is_built_in(type(routine)):
            return math.nan
        if parts := consecutive_parts(routine):
            return math.fsum(
                part.times * self.seconds(part.routine, n) for part in parts if part.times
            )
        if isinstance(routine, shuffles.Split):
            sizes = near_equal(n, routine.k).tolist()
            inner = parse(routine.routine)
            return _CUT * (routine.k - 1) + math.fsum(self.seconds(inner, size) for size in sizes)
        if isinstance(routine, ShoePass):
            join = (
                shuffles.Riffle()
                if routine.then is None
                else shuffles.Riffle() >> parse(routine.then)
            )
            return math.fsum(
                _HANDLING + self.seconds(join, size) for size in routine._usual_joins(n)
            )
        for family, seconds in _USUAL.items():
            if type(routine) in family:
                return float(seconds(routine, n))
        return math.nan
