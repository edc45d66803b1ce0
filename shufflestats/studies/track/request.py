"""The arguments of `track`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import whole_number
from shufflestats.studies.common.arguments import DECK, SEED, TRIALS, WORKERS
from shufflestats.studies.common.request import Argument, Form, Request, option

if TYPE_CHECKING:
    from shufflestats.cards.card import Card
    from shufflestats.cards.spec import DeckLike
    from shufflestats.engine.streams import RandomSource
    from shufflestats.shuffles import Shuffle

USUAL_WITHIN = 5

_WITHIN = Argument(
    Form.WHOLE,
    f"The last card follows a key if it is among this many next cards.  [default: {USUAL_WITHIN}]",
    lambda name, value: whole_number(name, value, 1, MAX_CARDS),
    metavar="K",
)
_TO = Argument(
    Form.TEXTS,
    "In place of a routine, find the fewest in- and out-faros that take up to four cards to these "
    "places, one for each: 1,2 is top and second, and -1 the bottom.",
    metavar="PLACE,...",
)
_CUTS = Argument(Form.FLAG, "With --to: exact cuts may be used too, and count as one move each.")


@dataclass(frozen=True)
class TrackRequest(Request):
    """The arguments of `track`, which describes them."""

    card: Card | str | int | range | Sequence[Card | str | int]
    routine: str | Shuffle | None = None
    trials: int = option(TRIALS, 10_000)
    _: KW_ONLY
    other: Card | str | int | None = None
    target: Card | str | int | None = None
    within: int | None = option(_WITHIN)
    to: int | str | Sequence[int] | None = option(_TO)
    cuts: bool = option(_CUTS, False)
    deck: DeckLike = option(DECK, 52)
    rng: RandomSource = option(SEED)
    workers: int | None = option(WORKERS)
