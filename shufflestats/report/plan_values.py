"""A plan given in Python, turned into the plain values that a file could hold."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from shufflestats.analyzers.base import Analyzer, parse_analyzers
from shufflestats.cards.card import Card
from shufflestats.cards.deck import Deck
from shufflestats.cards.spec import DeckSpec
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.limits import MAX_NESTING, MAX_PLAN_BYTES
from shufflestats.core.named import Named
from shufflestats.games.presets import Game, parse_game
from shufflestats.games.start import Start, parse_start
from shufflestats.report.plan_decks import as_plan_value
from shufflestats.report.plan_table import PlanTable
from shufflestats.shuffles import Shuffle, parse

_PARSERS: dict[type, Callable[[str], object]] = {
    Shuffle: parse,
    Analyzer: lambda text: parse_analyzers(text)[0],
    Start: parse_start,
    Game: parse_game,
}


class _PathText(str):
    """Text that was given as a path, and so names a file even if it reads as a deck."""

    def __fspath__(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f"Path({str(self)!r})"


def plain_table(table: PlanTable) -> PlanTable:
    """Return a plan in text, numbers, lists and dicts, unless it is too large.

    What cannot be written so is left for the check of its key to refuse.
    """
    converter = _Converter()
    values = {key: table.get(key, converter.plain) for key in table.values}
    return PlanTable(values, table.source)


class _Converter:
    """Measures as it goes, since a small object may hold one large list many times over."""

    def __init__(self) -> None:
        self._size = 0

    def plain(self, value: Any, depth: int = 0) -> Any:
        """Return a value in a plan's own types."""
        if depth > MAX_NESTING:
            raise ShuffleStatsError(f"it nests more than {MAX_NESTING} levels deep")
        value = _as_written(value)
        self._size += max(len(value), 1) if isinstance(value, str) else 1
        if self._size > MAX_PLAN_BYTES:
            raise ShuffleStatsError(f"a plan may hold at most {MAX_PLAN_BYTES:,} characters")
        if isinstance(value, Mapping):
            return {self._key(key): self.plain(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple | np.ndarray):
            return [self.plain(item, depth + 1) for item in value]
        return value

    def _key(self, key: object) -> object:
        return self.plain(key) if isinstance(key, str | Named | np.generic) else key


def _as_written(value: Any) -> Any:
    """Return one object as a plan would write it."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        return value.item()
    if isinstance(value, os.PathLike):
        return _PathText(os.fsdecode(value))
    if isinstance(value, DeckSpec | Deck):
        return as_plan_value(DeckSpec.parse(value))
    if isinstance(value, Card):
        return value._spelling
    for kind, parser in _PARSERS.items():
        if isinstance(value, kind):
            return _in_notation(value, parser)
    return value


def _in_notation(value: object, parser: Callable[[str], object]) -> str:
    with suppress(ShuffleStatsError):
        if parser(str(value)) == value:
            return str(value)
    raise ShuffleStatsError(
        f"{shown(str(value))} cannot be written as text that means the same, and a plan is stored "
        "as text. Run the study yourself, and give its result to write_report"
    )
