"""The arguments of `compare`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from shufflestats.studies.common import arguments
from shufflestats.studies.common.request import Request, option

if TYPE_CHECKING:
    from collections.abc import Iterable
    from concurrent.futures import Executor

    from shufflestats.analyzers.base import AnalyzersLike
    from shufflestats.cards.spec import DeckLike
    from shufflestats.engine.streams import RandomSource
    from shufflestats.games.seconds import SecondsLike
    from shufflestats.games.start import StartLike
    from shufflestats.shuffles import Shuffle


@dataclass(frozen=True)
class CompareRequest(Request):
    """The arguments of `compare`, which describes them."""

    routines: str | Shuffle | Iterable[str | Shuffle] | None = None
    trials: int = option(arguments.TRIALS, 10_000)
    _: KW_ONLY
    deck: DeckLike | None = option(arguments.DECK)
    analyzers: AnalyzersLike | None = option(arguments.ANALYZERS)
    game: str | None = option(arguments.GAME)
    standard: str | None = option(arguments.STANDARD)
    start: StartLike = option(arguments.START)
    threshold: float | None = option(arguments.THRESHOLD)
    move_seconds: SecondsLike = option(arguments.MOVE_SECONDS)
    rng: RandomSource = option(arguments.SEED)
    workers: int | None = option(arguments.WORKERS)
    executor: Executor | None = option(arguments.EXECUTOR)
