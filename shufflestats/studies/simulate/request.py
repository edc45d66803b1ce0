"""The arguments of `simulate`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from shufflestats.studies.common.arguments import DECK, SEED, START, TRIALS, WORKERS
from shufflestats.studies.common.request import Request, option

if TYPE_CHECKING:
    from shufflestats.cards.spec import DeckLike
    from shufflestats.engine.streams import RandomSource
    from shufflestats.games.start import StartLike
    from shufflestats.shuffles import Shuffle


@dataclass(frozen=True)
class SimulateRequest(Request):
    """The arguments of `simulate`, which describes them."""

    routine: str | Shuffle
    trials: int = option(TRIALS, 10_000)
    _: KW_ONLY
    deck: DeckLike = option(DECK, 52)
    rng: RandomSource = option(SEED)
    workers: int | None = option(WORKERS)
    start: StartLike = option(START)
