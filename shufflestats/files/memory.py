"""Records that are already in memory: arrays, DataFrames, and `Records` themselves."""

from collections import deque
from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shufflestats.cards.spec import DeckSpec
from shufflestats.engine.batch import are_permutations
from shufflestats.files.collect import Collector
from shufflestats.files.containers.nested import cell_of, nested_rows
from shufflestats.files.contents import find_contents
from shufflestats.files.records import Records, as_cards, names_in, summary_of
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.titles import runs_in

_ROWS_JUDGED = 20
_RECORDS_JUDGED = 1_000


def frame_cells(frame: Any, origin: Origin) -> Iterator[Row] | NDArray[Any]:
    """Return the cells of a DataFrame, under its titles and beside any index that has a name."""
    if frame.index.nlevels > 1 or frame.index.name is not None:
        frame = frame.reset_index(allow_duplicates=True)
    titles = [" ".join(map(str, np.ravel(title))) for title in frame.columns]
    titles = ["" if title.startswith("Unnamed: ") else title for title in titles]
    is_numbered = frame.columns.dtype.kind in "iu" or frame.empty
    values = frame.to_numpy()
    is_plain = is_numbered or any(run == [*range(len(titles))] for run in runs_in(titles).values())
    if is_plain and values.dtype.kind in "iu" and _are_index_rows(values):
        return np.asarray(values)
    origin.has_header = not is_numbered
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    rows = (Row(at, list(map(cell_of, row))) for at, row in enumerate(cells, 1))
    return chain([] if is_numbered else [Row(0, titles)], rows)


def list_rows(items: list[Any], origin: Origin, key: str | None = None) -> Iterator[Row]:
    """Yield a row for each record in a list, or for the list if it is one record."""
    items = [list(item) if isinstance(item, Set | deque | Iterator) else item for item in items]
    for at, row in enumerate(nested_rows([(0, items)], origin, key), 1):
        yield Row(at - origin.has_header, row.cells)


def array_rows(array: NDArray[Any], origin: Origin) -> Iterator[Row]:
    """Return the rows of an array of numbers or names."""
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufUSO" or not array.size:
        raise origin.error(
            f"decks are numbers or names of shape (decks, cards), not {array.dtype} of shape "
            f"{array.shape}"
        )
    origin.unit = "row"
    origin.may_have_header = False
    array = array.astype(np.uint8) if array.dtype.kind == "b" else array
    if array.ndim == 1:
        return list_rows(array.tolist(), origin)
    texts = (row.astype(str).tolist() for row in array)
    is_padded = array.dtype.kind in "fO"  # Such an array may fill out its short hands.
    texts = (["" if is_padded and c in ("nan", "None") else c for c in row] for row in texts)
    return (Row(at, row) for at, row in enumerate(texts, 1))


def _are_index_rows(array: NDArray[Any]) -> bool:
    """Tell whether the first rows of an array of integers are permutations, from 0 or from 1."""
    sample = np.asarray(array[:_ROWS_JUDGED]) if array.ndim == 2 else np.empty((0, 0))
    return (
        sample[:, 1:].size > 0
        and sample.min() in (0, 1)
        and are_permutations(sample - sample.min())
    )


def read_index_array(array: NDArray[Any], origin: Origin, options: Options) -> Records | None:
    """Return the records of an array whose rows are permutations, quickly; otherwise None."""
    is_plain = options.layout in (None, "rows") and not (options.columns or options.header)
    if not (is_plain and array.dtype.kind in "iu" and _are_index_rows(array)):
        return None
    sample = array[:_ROWS_JUDGED]
    origin.unit = "row"
    contents = find_contents(sample.astype(str).tolist(), "number", origin, options)
    collector = Collector(contents, origin, options)
    names = list(map(str, range(array.shape[1] + 1)))
    collector.add_array(array[: options.limit], names, np.arange(1, len(array) + 1))
    return collector.records("rows", [])


def with_deck(records: Records, deck: DeckSpec) -> Records:
    """Return records that were read without their deck as if they had been read with it."""
    if records.kind in ("deals", "riffles"):
        return records
    records = as_cards(records)
    origin = Origin(records.source, records._unit, is_code=records._is_from_code)
    options = Options(deck, "hands" if records.kind == "hands" else None)
    old = records._contents
    contents = find_contents(names_in(records, _RECORDS_JUDGED), old.vocabulary, origin, options)
    if contents.size != records.cards.shape[1] and not old.is_ragged:
        raise origin.error(f"it holds {summary_of(records)}, and the deck has {len(deck):,}")
    collector = Collector(replace(contents, with_replacement=old.with_replacement), origin, options)
    collector.add_array(records.cards, [*records.names.tolist(), ""], records._places)
    found = collector.records(records.layout, [note for note in records.notes if note != old.note])
    new = ("layout", "names", "cards", "notes", "_contents")
    return replace(records, **{name: getattr(found, name) for name in new}, _deck=deck)
