"""Whatever `read_decks`, `audit` and `fit` take as a source, turned into `Records`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.files.assembly import assembled
from shufflestats.files.counts import read_counts
from shufflestats.files.functions import read_function
from shufflestats.files.memory import (
    array_rows,
    frame_cells,
    list_rows,
    read_index_array,
    with_deck,
)
from shufflestats.files.paths import are_paths, files_in, joined_reading, opened
from shufflestats.files.readers import Found, counts_or_rows, found_in_file
from shufflestats.files.records import Records, counts_with_deck, some_of
from shufflestats.files.source import Options, Origin, ParsedFile, Row
from shufflestats.files.tables.choice import table_reading
from shufflestats.files.tally import NO_LIMIT

_ONE_FILE = "counts are read from one file. Add up the tables first"
_INDEX_LEFT_OUT = "Left out the index. If it names people, make it a column and give --by."


def records_of(source: Any, options: Options) -> Records:
    """Return the records of files, an open file, a table, a list or a shuffling function."""
    if isinstance(source, Records) and source.kind == "counts":
        if options.limit is not None:
            raise ShuffleStatsError(f"{source.source}: {NO_LIMIT}")
        return source if options.deck is None else counts_with_deck(source, options.deck)
    if isinstance(source, Records):
        records = some_of(source, slice(options.limit))
        return records if options.deck is None else with_deck(records, options.deck)
    if hasattr(source, "read"):
        origin = Origin(str(getattr(source, "name", "the file")))
        return records_in(found_in_file(source, origin, options), origin, options)
    if isinstance(source, str | os.PathLike):
        return read_paths([source], options)
    if isinstance(source, list | tuple) and are_paths(source):
        return read_paths(source, options)
    if callable(source):
        return read_function(source, options)
    if getattr(getattr(source, "index", None), "nlevels", 1) > 1 and source.ndim == 1:
        source = source.to_frame("card")  # A DataFrame that was stacked.
    notes = []
    if options.is_pooled and getattr(getattr(source, "index", 0), "inferred_type", 0) == "string":
        notes = [] if source.index.name and source.ndim > 1 else [_INDEX_LEFT_OUT]
    if hasattr(source, "itertuples"):
        origin = Origin("the DataFrame", "row", may_have_header=False, notes=notes)
        return records_in(frame_cells(source, origin), origin, options)
    if hasattr(source, "__array__"):
        return records_in(np.asarray(source), Origin("the array", notes=notes), options)
    if isinstance(source, Iterable) and not isinstance(source, bytes | Mapping):
        origin = Origin("the list", "record")
        return records_in(list_rows(list(source), origin, options.key), origin, options)
    raise ShuffleStatsError(
        f"{shown(source)} is no source of decks. Give an array, a list, a path or a function; "
        "for a routine, give simulate(routine)"
    )


def records_in(found: Found, origin: Origin, options: Options) -> Records:
    """Return the records in what one reader found."""
    if options.layout == "counts" and not isinstance(found, Records | ParsedFile):
        return read_counts(_rows(found, origin), origin, options)
    if isinstance(found, np.ndarray):
        if found.shape[1:] == (1,) and not options.layout and len(np.unique(found)) < len(found):
            options = replace(options, layout="hands")  # The top card of each deck.
        if (records := read_index_array(found, origin, options)) is not None:
            return records
    reading = _reading(found, origin, options)
    return reading if isinstance(reading, Records) else assembled(reading, origin, options)


def _reading(found: Found, origin: Origin, options: Options) -> Records | ParsedFile:
    if isinstance(found, Records | ParsedFile):
        return found
    rows = counts_or_rows(_rows(found, origin), origin, options)
    return rows if isinstance(rows, Records) else table_reading(rows, origin, options)


def _rows(found: Iterator[Row] | NDArray[Any], origin: Origin) -> Iterator[Row]:
    return array_rows(found, origin) if isinstance(found, np.ndarray) else found


def read_paths(paths: Iterable[str | os.PathLike[str]], options: Options) -> Records:
    """Return the records of some files and folders together."""
    given = [os.fspath(path) for path in paths]
    files = list(dict.fromkeys(chain.from_iterable(map(files_in, given))))
    if len(files) == 1:
        origin = Origin("standard input" if files == ["-"] else files[0])
        with opened(files[0]) as file:
            return records_in(found_in_file(file, origin, options), origin, options)
    if options.layout == "counts":
        raise ShuffleStatsError(_ONE_FILE)
    whole = Origin(given[0] if len(given) == 1 else f"{given[0]} and {len(given) - 1:,} more")

    def read(file: IO[Any], origin: Origin) -> ParsedFile:
        reading = _reading(found_in_file(file, origin, options), origin, options)
        if isinstance(reading, Records):
            raise origin.error(_ONE_FILE)
        return reading

    return assembled(joined_reading(files, read, whole), whole, options)
