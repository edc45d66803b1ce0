"""Telling how the records lie in a table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from shufflestats.core.limits import MAX_CARDS
from shufflestats.files.bridge.deals import each_deal_once
from shufflestats.files.bridge.strings import are_deal_rows, deals_in_rows
from shufflestats.files.majority import agreement, commonest, most
from shufflestats.files.source import Options, Origin, ParsedFile, Row
from shufflestats.files.tables.blocks import blocks_reading
from shufflestats.files.tables.columns import find_frame
from shufflestats.files.tables.frame import Frame
from shufflestats.files.tables.halves import with_halves_joined
from shufflestats.files.tables.header import with_index_titled
from shufflestats.files.tables.long import long_reading
from shufflestats.files.tables.packed import packed_reading
from shufflestats.files.tables.remarks import without_remarks
from shufflestats.files.tables.table import CellTable
from shufflestats.files.tables.titles import NUMBERED_RECORD, families

_ROOM_FOR_HEADINGS = 50
_DEAL_ROWS_JUDGED = 12


def table_reading(rows: Iterable[Row], origin: Origin, options: Options) -> ParsedFile:
    """Return the records in some rows of cells."""
    layout = options.layout
    table = CellTable(map(_without_empty_end, rows), origin, options)
    if (
        layout is None
        and options.columns is None
        and are_deal_rows(table.filled[:_DEAL_ROWS_JUDGED])
    ):
        return ParsedFile("pbn", deals_in_rows(table, origin), sift=each_deal_once)
    table = with_index_titled(with_halves_joined(without_remarks(table)))
    if layout not in ("blocks", "columns") and (reading := packed_reading(table)):
        return reading
    _refuse_lists_among_text(table)
    headed = next(filter(None, map(_records_headed, table.filled[:5])), [])
    if layout == "columns" or (layout is None and headed):
        return _columns_reading(table, headed)
    if table.width == 1 and (layout != "hands" or _has_gaps(table)):
        return blocks_reading(table)
    frame = find_frame(table)
    if len(frame.columns) == 1 and layout != "rows":
        if reading := long_reading(frame):
            return reading
        if layout != "hands":
            origin.leave_out_columns(frame.named(frame.others))
            cards = (Row(row.place, frame.cards(row)) for row in frame.body())
            return blocks_reading(CellTable(map(_without_empty_end, cards), origin, options))
    if layout == "blocks":
        return blocks_reading(table)
    if layout is None and _runs_down(frame):
        return _columns_reading(table, [])
    return frame.reading("rows")


def _without_empty_end(row: Row) -> Row:
    while row.cells and not row.cells[-1].strip():
        row.cells.pop()
    return row


def _refuse_lists_among_text(table: CellTable) -> None:
    """Refuse lists that were cut up with the text around them, or take turns with lone values."""
    are_cut = table.options.columns is None and most(
        _holds_a_cut_list(row, table) for row in table.judged
    )
    lists = sum(len(row.cells) > 2 for row in table.filled)
    take_turns = table.width == 1 and 3 * lists > len(table.filled) and not table.options.layout
    if are_cut or take_turns:
        raise table.origin.error(
            "its lists stand among other text or numbers, which could be taken for cards. Write "
            "only a list on each line, or a label and a colon before it: 'Deck 1: [3, 1, 2]'"
        )


def _holds_a_cut_list(row: Row, table: CellTable) -> bool:
    """Tell whether a square bracket opens in one cell and closes in another, but for a note's."""
    firsts = [cell.rpartition("[")[2] for cell in row.cells if cell.count("[") > cell.count("]")]
    is_closed = any(cell.count("[") < cell.count("]") for cell in row.cells)
    is_note = all(first.isalpha() and not table.is_card(first) for first in firsts)
    return is_closed and bool(firsts) and (table.vocabulary == "name" or not is_note)


def _has_gaps(table: CellTable) -> bool:
    """Tell whether empty lines part a column of cards into stretches of several."""
    gaps = sum(not row.cells for row in table.sample)
    return 2 < gaps <= len(table.filled) / 2


def _records_headed(row: Row) -> list[int]:
    """Return the columns of a row that runs Shuffle 1, Shuffle 2..., each of which is a record."""
    for stem, run in families(row.cells).items():
        is_record = NUMBERED_RECORD.fullmatch(row.cells[run[0]].strip()) and "draw" not in stem
        if is_record and 2 * len(run) >= len(row.cells):
            return run
    return []


def _transposed(rows: Iterable[Row], widest: int | None = None) -> list[Row]:
    columns = zip_longest(*(row.cells[:widest] for row in rows if row.cells), fillvalue="")
    return [_without_empty_end(Row(at, list(cells))) for at, cells in enumerate(columns, 1)]


def _columns_reading(table: CellTable, headed: list[int]) -> ParsedFile:
    options = table.options
    rows = [row for row in table if row.cells]
    if options.header and not headed:
        table.origin.pass_over("headings", rows.pop(0).place)
    columns = _transposed(rows)
    span = options.columns
    kept = range(span.low - 1, min(span.high, len(columns))) if span else headed
    if kept or span:
        others = [str(at) for at, cells in columns if at - 1 not in kept and cells]
        table.origin.leave_out_columns(others)
        columns = [columns[at] for at in kept]
    origin = table.origin.transposed()
    options = replace(options, columns=None, header=False if options.header is False else None)
    return find_frame(CellTable(columns, origin, options)).reading("columns")


def _runs_down(frame: Frame) -> bool:
    """Tell whether the columns of a table are whole decks, more surely than its rows are."""
    table = frame.table
    across = frame.sampled_records()
    by_rows = _wholeness(across, table.options)
    if len(across) < 2 or (
        by_rows == 1 and abs(len(table.filled) - frame.top - len(across[0])) > 3
    ):
        return False
    rows = table.first(MAX_CARDS + _ROOM_FOR_HEADINGS + 1)
    if len(rows) > MAX_CARDS + _ROOM_FOR_HEADINGS:
        return False
    columns = _transposed(rows, _ROOM_FOR_HEADINGS + 10)
    options = replace(table.options, columns=None, header=None)
    down = find_frame(CellTable(columns, Origin(table.origin.name), options)).sampled_records()
    by_columns = _wholeness(down, table.options)
    if len(down) == 1 and (len(columns) > 4 or len(frame.columns) > 1):
        return False
    if by_rows == by_columns == 1 and across[: len(down)] != down:
        raise table.origin.error(
            "its rows and its columns both hold whole decks. Give --layout rows or --layout columns"
        )
    return by_columns > max(by_rows, 0.5)


def _wholeness(records: Sequence[list[str]], options: Options) -> float:
    """Return how surely some records are whole decks, from 0 to 1."""
    size = commonest(map(len, records))
    if options.deck is not None and not 0.9 <= size / len(options.deck) <= 1.1:
        return 0.0
    if len(records) == 1:
        return float(len(set(records[0])) == size > 1)
    # Bad decks do not agree, but still have nearly every card once.
    due = max(sum(map(len, records)), len(records) * len(set(chain(*records))), 1)
    distinct = sum(len(set(record)) for record in records) / due
    return max(agreement(records), 0.6 * (distinct >= 0.9))
