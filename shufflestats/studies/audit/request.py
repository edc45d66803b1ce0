"""The arguments of `audit`."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.values import real_number
from shufflestats.studies.common import arguments
from shufflestats.studies.common.records_request import RecordsRequest, reader_option
from shufflestats.studies.common.request import Argument, Form, blaming, option

if TYPE_CHECKING:
    from shufflestats.engine.streams import RandomSource
    from shufflestats.files.source import Options

WeightsLike: TypeAlias = Iterable[float] | Mapping[Any, float] | str


def _weights(name: str, given: Any) -> tuple[float, ...] | dict[Any, float]:
    """Return a user's weights in the deck's order, or else by the name of each card."""
    if isinstance(given, str):
        items = re.sub(r"(=[^,=]*),", r"\1\n", given).splitlines()  # A name may have a comma.
        pairs = [item.rpartition("=") for item in items if item.strip()]
        if all(sign for _, sign, _ in pairs):
            named = [(card.strip(), weight) for card, _, weight in pairs]
            are_numbers = all(card.isdecimal() for card, _ in named)
            return _named_weights([(int(card) if are_numbers else card, it) for card, it in named])
        given = re.findall(r"[^\s,\[\]]+", given)
    elif hasattr(given, "items"):
        return _named_weights(list(given.items()))
    if not isinstance(given, Iterable) or isinstance(given, bytes | set | frozenset):
        raise ShuffleStatsError(
            f"{name} are numbers in order, or names with numbers, not {shown(given)}"
        )
    return _numbers(given)


def _named_weights(pairs: list[tuple[Any, Any]]) -> dict[Any, float]:
    weights: dict[Any, float] = {}
    for (card, _), weight in zip(pairs, _numbers(weight for _, weight in pairs), strict=True):
        if weights.setdefault(card, weight) != weight:
            raise ShuffleStatsError(f"{shown(card)} has two different weights")
    return weights


def _numbers(weights: Iterable[Any]) -> tuple[float, ...]:
    numbers = []
    for weight in weights:
        try:
            numbers.append(float(weight))
        except (TypeError, ValueError, OverflowError):
            numbers.append(math.nan)
        if not 0 <= numbers[-1] < math.inf:
            raise ShuffleStatsError(f"a weight is a number from 0 up, not {shown(weight)}")
    if not any(numbers):
        raise ShuffleStatsError("at least one weight must be above 0")
    return tuple(numbers)


_LIKE = Argument(
    Form.TEXT,
    "What was intended, if not a fair shuffle: a routine, a file of records, or MODULE:NAME.",
    metavar="REFERENCE",
)
_WEIGHTS = Argument(
    Form.WEIGHTS,
    "Each next card is meant to be picked in proportion to these: 3,1,1 or a=3,b=1,c=1.",
    _weights,
)
_SEEDED = Argument(Form.FLAG, "The program is meant to print the same decks at every start.")
_ALPHA = Argument(
    Form.NUMBER,
    "The chance of a false alarm.",
    lambda name, value: real_number(name, value, 1e-12, 0.5),
)


@dataclass(frozen=True, kw_only=True)
class AuditRequest(RecordsRequest):
    """The arguments of `audit`, which describes them."""

    trials: int | None = reader_option(
        Form.COUNT,
        "Decks to take.  [default: all; 10,000 calls of a function; 1,000 runs of a program that "
        "prints one]",
    )
    like: Any = option(_LIKE)
    weights: WeightsLike | None = option(_WEIGHTS)
    sample: int | None = reader_option(
        Form.WHOLE,
        "Each record is K cards picked from the deck, in order unless sorted.",
        metavar="K",
    )
    seeded: bool = option(_SEEDED, False)
    alpha: float = option(_ALPHA, 0.01)
    rng: RandomSource = option(arguments.SEED)
    workers: int | None = option(arguments.WORKERS)

    def __post_init__(self) -> None:
        super().__post_init__()
        with blaming("weights"):
            if self.like is not None and self.weights is not None:
                raise ShuffleStatsError("give --like or --weights, not both")

    def reader_arguments(self) -> dict[str, Any]:
        """Return the options for reading. The weights name the deck where records cannot."""
        options = super().reader_arguments()
        has_intention = self.like is not None or self.weights is not None
        if self.deck is None and (callable(self.source) or self.sample is not None):
            if isinstance(self.weights, dict):
                options["deck"] = list(map(str, self.weights))
            elif isinstance(self.weights, tuple):
                options["deck"] = len(self.weights)
        return {**options, "sample": self.sample, "has_intention": has_intention}

    def reader_options(self) -> Options:
        """Return the options for reading. A function gets the very keys of named weights."""
        options = super().reader_options()
        if self.deck is None and isinstance(self.weights, dict):
            return replace(options, objects=tuple(self.weights))
        return options
