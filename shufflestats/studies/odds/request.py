"""The arguments of `odds`."""

from __future__ import annotations

from dataclasses import KW_ONLY, MISSING, dataclass
from typing import TYPE_CHECKING

from shufflestats.core.limits import MAX_TRIALS
from shufflestats.core.values import real_number, whole_number
from shufflestats.studies.common.request import Argument, Form, Request, option

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from shufflestats.cards.spec import DeckLike

_DRAWN = Argument(Form.WHOLE, "How many cards are drawn.")
_AT_MOST = Argument(Form.WHOLE, "The draw has at most this many of the kind.")
_AT_LEAST = Argument(Form.WHOLE, "The draw has at least this many.")
_GAMES = Argument(
    Form.COUNT, "Games to meet it in.", lambda name, value: whole_number(name, value, 1, MAX_TRIALS)
)
_TALLY = Argument(Form.COUNTS, "Hands that held 0, 1, 2... to test.")
_BIAS = Argument(
    Form.NUMBER,
    "How many times too often it may come.",
    lambda name, value: real_number(name, value, 0, 1e9),
)
_HAPPENED = Argument(
    Form.COUNT,
    "Test that it came in this many of --games.",
    lambda name, value: whole_number(name, value, 0, MAX_TRIALS),
)
_AMONG = Argument(Form.TEXTS, "With any: count only these cards.", metavar="KIND")
_EXCLUDING = Argument(Form.TEXTS, "With any: do not count these.", metavar="KIND")


@dataclass(frozen=True)
class OddsRequest(Request):
    """The arguments of `odds`, which describes them."""

    deck: DeckLike
    kind: str | Mapping[str, int | tuple[int | None, int | None]]
    _: KW_ONLY
    drawn: int = option(_DRAWN, MISSING)
    at_most: int | None = option(_AT_MOST)
    at_least: int | None = option(_AT_LEAST)
    games: int = option(_GAMES, 1)
    tally: Iterable[int] | Mapping[int, int] | None = option(_TALLY)
    bias: float = option(_BIAS, 2)
    happened: int | None = option(_HAPPENED)
    among: str | Iterable[str] | None = option(_AMONG)
    excluding: str | Iterable[str] | None = option(_EXCLUDING)
