"""The arguments of `stripes`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from shufflestats.studies.common.arguments import DECK, SEED, START
from shufflestats.studies.common.request import Argument, Form, Request, option

if TYPE_CHECKING:
    from shufflestats.cards.spec import DeckLike
    from shufflestats.engine.streams import RandomSource
    from shufflestats.games.start import StartLike
    from shufflestats.shuffles import Shuffle

_COLOR_BY = Argument(
    Form.TEXT,
    "Colour cards by starting place, kind or suit, or name one kind or group to set apart.  "
    "[default: kind for a deck with groups or a few kinds, else place]",
    flags=("--color-by", "--colour-by"),
    metavar="WHAT",
)


@dataclass(frozen=True)
class StripesRequest(Request):
    """The arguments of `stripes`, which describes them."""

    routine: str | Shuffle
    _: KW_ONLY
    deck: DeckLike = option(DECK, 52)
    rng: RandomSource = option(SEED)
    start: StartLike = option(START)
    color_by: str | None = option(_COLOR_BY)
