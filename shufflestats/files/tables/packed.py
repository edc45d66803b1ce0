"""Records whose cards share a cell: lists, strings of letters, and riffles."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, zip_longest

from shufflestats.core.layout import listing
from shufflestats.files.majority import agreement, most
from shufflestats.files.source import ParsedFile
from shufflestats.files.spelling import (
    ITEM_MARK,
    bare,
    folded,
    is_number,
    is_riffle,
    is_spelled_as_card,
    playing_code,
    tidy,
    unpacked,
)
from shufflestats.files.tables.frame import Frame
from shufflestats.files.tables.table import CellTable
from shufflestats.files.tables.titles import NOTE, SHUFFLED, START

_FEWEST_PACKED_NAMES = 5
_DATE_IN_WORDS = re.compile(r"\s*(\d\d?\W+\w{3,9}|\w{3,9}\W+\d\d?)\W+(19|20)\d\d(\W+\d+:.*)?$")
_ROUNDED = re.compile(r"[12][.,][0-3]+e\+?[1-9]\d+", re.IGNORECASE)


def packed_reading(table: CellTable) -> ParsedFile | None:
    """Return the records of a table whose cards share cells, or None if each has its own."""
    rows = [row.cells for row in table.judged]
    span = table.options.columns
    cells = {}
    for at, column in enumerate(zip_longest(*rows, fillvalue="")):
        filled = list(filter(str.strip, column))
        if 3 * len(filled) >= len(rows) and (not span or span.low <= at + 1 <= span.high):
            cells[at] = filled
    lists = [at for at in cells if _are_lists(cells[at], table)]
    lists = [at for at in lists if _are_playing(unpacked(cells[at][-1]))] or lists
    singles = [at for at in cells if at not in lists and most(map(table.is_sure, cells[at]))]
    playing = [at for at in singles if _are_playing(cells[at])]
    parts = [part for at in lists for part in unpacked(cells[at][-1])]
    if lists and (len(parts) + 2 > len(singles) or ITEM_MARK in cells[lists[0]][-1]):
        # Playing cards go together, as hole cards do with a flop, a turn and a river.
        columns = sorted(lists + playing) if _are_playing(parts) else lists
        return _chosen(_frame(table, columns, unpacked), cells).reading("rows")
    if riffles := _riffles(table, cells, is_beside_cards=bool(playing) or len(singles) > 3):
        return riffles
    for at in cells if not playing and len(singles) <= 3 else ():
        words = [word for cell in cells[at] if (word := bare(cell)).isalnum()]
        anagrams = Counter("".join(sorted(word)) for word in set(words))
        if agreement(words) * len(words) > 0.8 * len(cells[at]) and max(anagrams.values()) > 1:
            return _frame(table, [at], lambda cell: list(bare(cell))).reading("rows")
    return None


def _are_playing(cells: list[str]) -> bool:
    return most(playing_code(tidy(cell)) for cell in cells)


def _are_lists(column: list[str], table: CellTable) -> bool:
    """Tell whether the cells of a column hold several cards each."""
    if most(ITEM_MARK in cell for cell in column):
        return True
    lists = [unpacked(one) for one in column if not (table.is_given(one) or is_number(tidy(one)))]
    lists = [one for one in lists if len(one) > 1]
    parts = list(chain(*lists))
    if 2 * len(lists) < len(column) or most(map(_DATE_IN_WORDS.match, column)):
        return False
    if _are_playing(parts) or most(map(table.is_name, column)):
        return _are_playing(parts)
    if most(is_spelled_as_card(part) or table.is_given(part) for part in parts):
        return True
    # Cards turn up at every place in their lists; the words of a note keep theirs.
    placed = {pair for one in lists for pair in enumerate(map(folded, one))}
    places = Counter(name for _, name in placed)
    do_roam = most(places[folded(part)] > 1 for part in parts) and len(set(column)) > 1
    is_long = most(len(one) >= _FEWEST_PACKED_NAMES for one in lists)
    return is_long and (do_roam or len(column) == 1 == table.width)


def _riffles(
    table: CellTable, cells: dict[int, list[str]], is_beside_cards: bool
) -> ParsedFile | None:
    """Return riffles that are written as one string of two symbols, or in groups of them."""
    options = table.options
    if any(most(_ROUNDED.fullmatch(bare(cell)) for cell in column) for column in cells.values()):
        raise table.origin.error(
            "a spreadsheet took these riffles for numbers and rounded them. Format the cells as "
            "text, or write L and R"
        )
    strings = {at: list(filter(is_riffle, column)) for at, column in cells.items()}
    columns = [
        at
        for at, found in strings.items()
        if 3 * len(found) >= len(cells[at]) and (len(set(found)) > 1 or len(found[0]) > 5)
    ]
    columns = sorted(columns, key=lambda at: len(strings[at][-1]))[-1:]
    texts = ["".join(row.cells) for row in table.judged if len(bare(row.cells[0])) > 2]
    if 2 * sum(map(is_riffle, texts)) > len(table.judged) and table.width > 1:
        columns = [*range(max(len(row.cells) for row in table.filled))]
    elif not columns or (is_beside_cards and options.layout != "riffles"):
        return None  # Beside other cards, a string of two symbols is a year or an id.
    else:
        texts = strings[columns[0]]
    counts = Counter("".join(map(bare, texts)).upper().replace(" ", ""))
    symbols = dict.fromkeys(ord(symbol) for symbol, _ in counts.most_common(2))

    def split(cell: str) -> list[str]:
        text = bare(cell).upper().replace(" ", "")
        return list(text) if 4 * len(text.translate(symbols)) <= len(text) else [cell]

    are_kinds = options.deck is not None and len(set(options.deck.names)) == 2
    return _frame(table, columns, split).reading("rows" if are_kinds else "riffles")


def _frame(table: CellTable, columns: list[int], split: Callable[[str], list[str]]) -> Frame:
    """Return the frame of some packed columns, below any rows that hold no cards there."""

    def parts_of(cells: list[str]) -> list[str]:
        return [part for at in columns if at < len(cells) for part in split(cells[at])]

    counts = Counter(name for row in table.judged for name in set(map(folded, parts_of(row.cells))))

    def is_record(cells: list[str]) -> bool:
        parts = parts_of(cells)
        known = sum(table.is_sure(part) or counts[folded(part)] > 1 for part in parts)
        is_titled_0 = cells == ["", "0"]  # As pandas heads a Series.
        is_lone_card = len(parts) == 1 and is_spelled_as_card(parts[0]) and not is_titled_0
        return 3 * known > len(parts) and (len(parts) > 1 or is_lone_card)

    top = next((at for at, row in enumerate(table.filled) if is_record(row.cells)), 0)
    top = max(top, table.origin.has_header or bool(table.options.header))
    return Frame(table, top, table.filled[top - 1].cells if top else [], columns, True, split)


def _chosen(frame: Frame, cells: dict[int, list[str]]) -> Frame:
    """Keep those of several columns of cards that make up the record."""
    if frame.table.options.columns:
        return frame
    columns = frame.columns
    title = dict.fromkeys(columns, "") | dict(enumerate(map(str.strip, frame.titles)))
    columns = [at for at in columns if not (START.fullmatch(title[at]) or NOTE.match(title[at]))]
    columns = [at for at in columns if SHUFFLED.match(title[at])] or columns or frame.columns
    are_lists = sum(ITEM_MARK in cells[at][-1] for at in columns) > 1
    parts = [part for at in columns for part in unpacked(cells[at][-1])]
    if len(columns) > 1 and (are_lists or not _are_playing(parts)):
        flag = "--key" if are_lists else "--columns"
        problem = f"a record holds several lists: columns {listing(frame.named(columns))}"
        raise frame.table.origin.error(f"{problem}. Name one: {flag}")
    return replace(frame, columns=columns)
