"""The arguments of `fit`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from shufflestats.core.values import choice
from shufflestats.studies.common import arguments
from shufflestats.studies.common.records_request import RecordsRequest
from shufflestats.studies.common.request import Argument, Form, option

if TYPE_CHECKING:
    from shufflestats.engine.streams import RandomSource
    from shufflestats.files.source import Options

_MODEL = Argument(
    Form.TEXT,
    "human_riffle, human_mash, overhand or replay.  [default: by most steps]",
    lambda name, value: choice(name, value, ("human_mash", "human_riffle", "overhand", "replay")),
)
_BY = Argument(
    Form.TEXT,
    "The title or number of a column that names people, to fit each of them.",
    lambda name, value: str(value),
    metavar="COLUMN",
)


@dataclass(frozen=True, kw_only=True)
class FitRequest(RecordsRequest):
    """The arguments of `fit`, which describes them."""

    model: str | None = option(_MODEL)
    by: str | int | None = option(_BY)
    rng: RandomSource = option(arguments.SEED)
    workers: int | None = option(arguments.WORKERS)

    def reader_options(self) -> Options:
        """Return the options. Unless mashes were asked for, `skip_bad` keeps one size of deck."""
        by = None if self.by is None else str(self.by)
        options = replace(super().reader_options(), by=by, is_pooled=by is None)
        if self.model == "human_mash":
            return replace(options, several_sizes="always", weave="mash")
        return options if options.skip_bad else replace(options, several_sizes="if plain")
