"""The arguments of `audit`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from shufflestats.core.values import real_number
from shufflestats.studies.common import arguments
from shufflestats.studies.common.records_request import RecordsRequest, reader_option
from shufflestats.studies.common.request import Argument, Form, option

if TYPE_CHECKING:
    from shufflestats.engine.streams import RandomSource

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
    alpha: float = option(_ALPHA, 0.01)
    rng: RandomSource = option(arguments.SEED)
    workers: int | None = option(arguments.WORKERS)
