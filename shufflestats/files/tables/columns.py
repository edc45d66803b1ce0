"""A record a row, and a card a cell: which columns hold the cards."""

import re
from collections.abc import Sequence
from itertools import pairwise, product, zip_longest
from statistics import median

from shufflestats.core.layout import listing
from shufflestats.files.majority import agreement, most
from shufflestats.files.spelling import folded, is_moment, is_number, spelled
from shufflestats.files.tables.frame import Frame
from shufflestats.files.tables.header import counts_the_columns, find_header
from shufflestats.files.tables.table import CellTable
from shufflestats.files.tables.titles import (
    ANY_VALUE,
    CARD,
    NO_CARD,
    NUMBERED_RECORD,
    SHUFFLED,
    START,
    families,
)

_MOST_ROWS = 2_000
_ROWS_JUDGED = 60
_FEWEST_IN_A_PATTERN = 12
_MOST_COLUMNS_OF_A_LONG_TABLE = 12
_NUMBER_AS_DATE = re.compile(r"\b1900[-/.]\d|\d[-/.]1900\b")


def find_frame(table: CellTable) -> Frame:
    """Work out from the first rows which rows and columns hold cards."""
    top, titles = find_header(table)
    rows = [row.cells for row in table.filled[top:][:_MOST_ROWS]]
    cells = [list(column) for column in zip_longest(*rows, fillvalue="")]
    if span := table.options.columns:
        columns = [*range(span.low - 1, min(span.high, max(len(cells), span.low)))]
        is_certain = True
    else:
        within = cells[: max(table.width, len(titles))]
        filled = {at: column for at, column in enumerate(within) if "".join(column).strip()}
        columns, is_certain = _card_columns(table, titles, filled)
        if dated := [at + 1 for at in filled if most(map(_NUMBER_AS_DATE.search, filled[at]))]:
            raise table.origin.error(
                f"column {listing(dated)} holds dates in 1900, as a spreadsheet shows small "
                "numbers that are formatted as dates. Format them as numbers, or give --columns"
            )
    if not titles and counts_the_columns(table, top, columns):
        return Frame(table, top + 1, rows[0], columns, is_certain)
    return Frame(table, top, titles, columns, is_certain)


def _card_columns(
    table: CellTable, titles: list[str], cells: dict[int, list[str]]
) -> tuple[list[int], bool]:
    """Return the columns that hold cards, and whether their titles say so."""
    if titles == ["", "", "0"]:  # As pandas heads a table that it has stacked.
        return [2], True
    title = dict.fromkeys(cells, "") | {at: text.strip() for at, text in enumerate(titles)}
    called_card = [at for at in cells if CARD.fullmatch(title[at])]
    likely = [at for at in cells if _holds_cards(cells[at], title[at], table)]
    if titles and not title[0] and 0 in likely[:-1] and most(map(str.isdecimal, cells[0])):
        likely.remove(0)  # The index of a DataFrame.
    # A title may span the columns after it.
    called_card = [at for at in called_card if title.get(at + 1) or at + 1 not in likely]
    runs = {
        stem: run
        for stem, run in families(titles).items()
        if not START.fullmatch(stem) and most(at in likely or at not in cells for at in run)
    }
    chosen = [run for stem, run in runs.items() if SHUFFLED.match(stem)] or list(runs.values())
    rivals = [at for at in likely if not START.fullmatch(title[at])]
    if len(chosen) == 1 and (2 * len(chosen[0]) > len(rivals) or len(runs) > 1):
        return chosen[0], True
    if called_card and len(cells) <= _MOST_COLUMNS_OF_A_LONG_TABLE:
        names = [at for at in called_card if not title[at].lower().endswith("id")] or called_card
        if len(names) == 1 or len({title[at] for at in names}) > 1:
            return names[:1], True
    unknown = [at for at in cells if not NO_CARD.fullmatch(title[at])]
    values = [at for at in unknown if ANY_VALUE.fullmatch(title[at])]
    counters = [at for at in unknown if at not in values and most(map(str.isdecimal, cells[at]))]
    if len(values) == 1 and len(counters) == len(unknown) - 1 <= 1:
        return values, True
    for run in runs.values():  # Sorted keys put c10 before c2.
        places = [place for place, at in enumerate(rivals) if at in run]
        for place, at in zip(places, [at for at in run if at in rivals], strict=True):
            rivals[place] = at
    if not likely and len(cells) > 1 and all(_is_counter(at, [*cells], cells) for at in cells):
        raise table.origin.error("its columns only count, so it holds no decks. Give --columns")
    return _confirmed(rivals or likely or list(cells), cells, table), False


def _holds_cards(column: list[str], title: str, table: CellTable) -> bool:
    if title and NO_CARD.fullmatch(title):
        return table.vocabulary != "number" and most(
            table.is_card(cell) and (table.vocabulary == "playing" or table.is_name(cell))
            for cell in column
        )
    if table.vocabulary != "name" or table.shows_given_deck:
        return most(table.is_card(cell) for cell in column[: 5 * _ROWS_JUDGED] if cell.strip())
    names = [folded(cell) for cell in column if cell.strip()]
    if 10 * sum(map(table.is_name, names)) > len(names):
        return True
    # None of its names stands in another column. One that never changes may never be moved.
    if most(
        is_moment(name) or is_number(name) or NUMBERED_RECORD.fullmatch(name) for name in names
    ):
        return False
    is_mixed = most(table.is_name(cell) for row in table.judged[-10:] for cell in row.cells)
    return len(set(names)) == 1 or len(names) < 3 or not is_mixed


def _confirmed(columns: list[int], cells: dict[int, list[str]], table: CellTable) -> list[int]:
    """Drop columns at the edges if only the rest are whole decks; from hands, drop counters."""
    rows = zip(*(cells[at][:_ROWS_JUDGED] for at in columns), strict=True)
    spelled_rows = [[spelled(cell, table.vocabulary) for cell in row] for row in rows]
    full = [row for row in spelled_rows if all(row)]
    size = len(columns)

    def wholeness(ends: tuple[int, int]) -> float:
        records = [row[slice(*ends)] for row in full]
        # Short hands of a few kinds of card agree by chance.
        if ends != (0, size) and len(records[0]) < 20 and len(set(records[0])) < len(records[0]):
            return 0.0
        return sum(map(_are_consecutive, records)) / len(full) + agreement(records)

    # Where most rows are not this wide, what is extra in these may be a card too many.
    if 2 * len(full) > len(spelled_rows):
        trims = sorted(product(range(5), range(4)), key=sum)
        choices = [(a, size - b) for a, b in trims if 2 * (a + b) < size or not a + b]
        best = max(choices, key=wholeness)
        if wholeness(best) > 0.5:
            is_better = wholeness(best) > wholeness(choices[0]) + 0.25
            return columns[slice(*best)] if is_better else columns
    while table.vocabulary == "number" and len(columns) > 1:
        edges = [at for at in (columns[0], columns[-1]) if _is_counter(at, columns, cells)]
        if not edges:
            break
        columns = [at for at in columns if at != edges[0]]
    return columns


def _are_consecutive(names: list[str]) -> bool:
    numbers = {int(name) for name in names if is_number(name)}
    return len(numbers) == len(names) == max(numbers, default=0) - min(numbers, default=0) + 1


def _is_counter(at: int, columns: Sequence[int], cells: dict[int, list[str]]) -> bool:
    """Tell whether a column of numbers counts rows, or lies outside the range of the others."""

    def numbers(column: int) -> list[int]:
        return [int(name) for cell in cells[column] if is_number(name := spelled(cell, "number"))]

    values = numbers(at)
    others = [number for column in columns if column != at for number in numbers(column)]
    steps = [b - a for a, b in pairwise(values)]
    if len(values) < 3 or not others or not any(steps):
        return bool(values and others) and values[0] > 2 * max(others)
    is_long = len(values) >= _FEWEST_IN_A_PATTERN
    # Hands may be listed in order too, but their first card is never one of their others.
    rows = zip(cells[at], *(cells[column] for column in columns if column != at), strict=True)
    is_apart = any(row[0] in row[1:] for row in rows) or not most(
        map(set(others).__contains__, values)
    )
    is_sorted = (min(steps) >= 0 or max(steps) <= 0) and is_apart
    starts_over = all(b in (a + 1, values[0]) for a, b in pairwise(values)) and len(set(values)) > 2
    is_outside = median(values) > max(others) and at == columns[0]
    return set(steps) == {1} or is_outside or (is_long and (is_sorted or starts_over))
