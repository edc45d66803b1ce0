"""The arguments of `advise`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING

from shufflestats.core.limits import MAX_SECONDS
from shufflestats.core.values import real_number
from shufflestats.studies.common import arguments
from shufflestats.studies.common.request import Argument, Form, Request, option

if TYPE_CHECKING:
    from shufflestats.cards.spec import DeckLike
    from shufflestats.engine.streams import RandomSource
    from shufflestats.games.seconds import SecondsLike
    from shufflestats.games.start import StartLike
    from shufflestats.studies.advise.moves import MovesLike

_SECONDS = Argument(
    Form.NUMBER,
    "The time to spend.  [default: the least that is enough]",
    lambda name, value: real_number(name, value, 0, MAX_SECONDS),
)
_WITHIN = replace(
    arguments.THRESHOLD,
    help="The distance from fair that is enough.",
    flags=("--within", "--threshold"),
)
_MOVES = Argument(
    Form.MOVES,
    'A move that you would use, such as mash or "pile(6)=30". Give it again for more.  '
    "[default: the game's]",
    flags=("--move", "--moves"),
    metavar="MOVE[=SECONDS]",
)
_DECK = Argument(Form.DECK, "Instead of the game's own deck, as in `analyze`.")


@dataclass(frozen=True)
class AdviseRequest(Request):
    """The arguments of `advise`, which describes them."""

    game: str
    _: KW_ONLY
    seconds: float | None = option(_SECONDS)
    within: float = option(_WITHIN, 0.02)
    moves: MovesLike = option(_MOVES)
    move_seconds: SecondsLike = option(arguments.MOVE_SECONDS)
    deck: DeckLike | None = option(_DECK)
    start: StartLike = option(arguments.START)
    trials: int = option(arguments.TRIALS, 20_000)
    rng: RandomSource = option(arguments.SEED)
    workers: int | None = option(arguments.WORKERS)
