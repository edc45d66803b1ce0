"""The arguments of `analyze`, and of the ``poker-test`` command."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from shufflestats.studies.common.arguments import (
    ANALYZERS,
    DECK,
    EXECUTOR,
    SEED,
    START,
    TRIALS,
    WORKERS,
)
from shufflestats.studies.common.request import Argument, Form, Request, option

if TYPE_CHECKING:
    import os
    from concurrent.futures import Executor

    from shufflestats.analyzers.base import AnalyzersLike
    from shufflestats.cards.spec import DeckLike
    from shufflestats.engine.streams import RandomSource
    from shufflestats.games.start import StartLike
    from shufflestats.shuffles import Shuffle

_CHECKPOINT = Argument(
    Form.PATH,
    "Save the tallies here as the run goes. The same command then resumes from them.",
    in_plans=False,
)
_SHUFFLE = Argument(
    Form.TEXT,
    "The routine to test.  [default: fisher_yates]",
    flags=("--shuffle",),
    metavar="ROUTINE",
)


@dataclass(frozen=True)
class AnalyzeRequest(Request):
    """The arguments of `analyze`, which describes them."""

    routine: str | Shuffle
    trials: int = option(TRIALS, 10_000)
    _: KW_ONLY
    deck: DeckLike = option(DECK, 52)
    analyzers: AnalyzersLike | None = option(ANALYZERS)
    rng: RandomSource = option(SEED)
    workers: int | None = option(WORKERS)
    executor: Executor | None = option(EXECUTOR)
    checkpoint: str | os.PathLike[str] | None = option(_CHECKPOINT)
    start: StartLike = option(START)


@dataclass(frozen=True)
class PokerTestRequest(Request):
    """The arguments of `poker_test`, which mean what they do in `analyze`."""

    routine: str | Shuffle | None = option(_SHUFFLE)
    trials: int = option(TRIALS, 10_000)
    _: KW_ONLY
    deck: DeckLike = option(DECK, "sorted")
    rng: RandomSource = option(SEED)
