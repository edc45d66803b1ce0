"""The arguments of `mixing`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from shufflestats.core.values import choice
from shufflestats.studies.common import arguments
from shufflestats.studies.common.request import Argument, Form, Request, option

if TYPE_CHECKING:
    from shufflestats.analyzers.base import AnalyzersLike
    from shufflestats.cards.spec import DeckLike
    from shufflestats.engine.streams import RandomSource
    from shufflestats.games.seconds import SecondsLike
    from shufflestats.games.start import StartLike
    from shufflestats.shuffles import Shuffle

_STEPS = Argument(Form.WHOLE, "Repeats to try.  [default: until mixed]")
_METHOD = Argument(
    Form.TEXT,
    "auto, or simulate, which leaves out the exact distances.",
    lambda name, value: choice(name, value, ("auto", "simulate")),
)


@dataclass(frozen=True)
class MixingRequest(Request):
    """The arguments of `mixing`, which describes them."""

    routine: str | Shuffle
    steps: int | None = option(_STEPS)
    _: KW_ONLY
    deck: DeckLike | None = option(arguments.DECK)
    trials: int = option(arguments.TRIALS, 20_000)
    method: str = option(_METHOD, "auto")
    analyzer: AnalyzersLike | None = option(arguments.ANALYZER)
    threshold: float | None = option(arguments.THRESHOLD)
    game: str | None = option(arguments.GAME)
    standard: str | None = option(arguments.STANDARD)
    start: StartLike = option(arguments.START)
    move_seconds: SecondsLike = option(arguments.MOVE_SECONDS)
    rng: RandomSource = option(arguments.SEED)
    workers: int | None = option(arguments.WORKERS)
