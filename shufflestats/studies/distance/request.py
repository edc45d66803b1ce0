"""The arguments of `distance`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from shufflestats.core.values import real_number
from shufflestats.studies.common import arguments
from shufflestats.studies.common.request import Argument, Form, Request, option

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from shufflestats.analyzers.base import AnalyzersLike
    from shufflestats.cards.spec import DeckLike
    from shufflestats.engine.streams import RandomSource
    from shufflestats.games.seconds import SecondsLike
    from shufflestats.games.start import StartLike
    from shufflestats.shuffles import Shuffle

_PRECISION = Argument(
    Form.NUMBER,
    "The width to aim for.  [default: 0.1; with an analyzer or game, 0.01]",
    lambda name, value: real_number(name, value, 0.001, 1),
)


@dataclass(frozen=True)
class DistanceRequest(Request):
    """The arguments of `distance`, which describes them."""

    routine: str | Shuffle
    _: KW_ONLY
    deck: DeckLike | None = option(arguments.DECK)
    analyzer: AnalyzersLike | None = option(arguments.ANALYZER)
    game: str | None = option(arguments.GAME)
    standard: str | None = option(arguments.STANDARD)
    start: StartLike = option(arguments.START)
    precision: float | None = option(_PRECISION)
    threshold: float | None = option(arguments.THRESHOLD)
    move_seconds: SecondsLike = option(arguments.MOVE_SECONDS)
    rng: RandomSource = option(arguments.SEED)
    workers: int | None = option(arguments.WORKERS)
    executor: Executor | None = option(arguments.EXECUTOR)
