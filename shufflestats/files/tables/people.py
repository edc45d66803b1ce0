"""The column of a table that says whose shuffle each record is."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from shufflestats.core.errors import shown, suggestion
from shufflestats.core.layout import listing
from shufflestats.files.sampling import most
from shufflestats.files.source import Origin, Row
from shufflestats.files.spelling import bare, is_moment, is_riffle, is_spelled_as_card, unpacked
from shufflestats.files.tables.table import CellTable
from shufflestats.files.titles import NOTE, column_called

_PERSON = re.compile(r"student|pupil|name|person|player|dealer|participant|subject", re.IGNORECASE)
_MOST_HEADINGS = 30


def without_names(rows: Iterable[Row], column: str, origin: Origin) -> list[Row]:
    """Return rows with a `column` of names emptied, so that no name can pass for cards.

    The names go to ``origin.people``. A row with a riffle under each of several titles is split.
    """
    rows = list(rows)
    filled = [row for row in rows if any(map(str.strip, row.cells))]
    at, top = _find(column, filled, origin)
    titles = filled[top - 1].cells if top else []
    body = [row for row in filled[top:] if row.cells != titles]
    names = [_name(_cell(row, at)) for row in body]
    # Merged cells give a name once, above all its rows. Otherwise an empty cell may be anybody's.
    fills_down = most(not below for name, below in pairwise(names) if name)
    spellings: dict[str, str] = {}
    owner = ""
    for row, name in zip(body, names, strict=True):
        owner = spellings.setdefault(name.casefold(), name) or (owner if fills_down else "")
        if origin.people.setdefault(row.place, owner) != owner:
            raise origin.error("it has several names; give each a line of its own", row.place)
    if fills_down and not all(names):
        origin.notes.append("A row with no name counts for the name above it.")
    titled = [one for one, title in enumerate(titles) if title.strip() and one != at]
    wide = [one for one in titled if most(is_riffle(c) for row in body if (c := _cell(row, one)))]
    if len(wide) < 2:
        return [Row(place, [*cells[:at], "", *cells[at + 1 :]]) for place, cells in rows]
    origin.has_header = False
    origin.leave_out_columns([column_called(one, titles) for one in titled if one not in wide])
    return [Row(row.place, [cell]) for row in body for one in wide if (cell := _cell(row, one))]


def _cell(row: Row, column: int) -> str:
    return "".join(row.cells[column : column + 1]).strip()


def _name(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(bare(cell).split()))


def _find(column: str, rows: list[Row], origin: Origin) -> tuple[int, int]:
    """Return the index of a column, given its title or number, and that of the first record."""
    top, first = next(((at, row) for at, row in enumerate(rows) if row.cells[1:]), (0, None))
    if first is None:
        raise origin.error("--by needs a table, with a column of names beside the shuffles")
    wanted = _name(column).casefold()
    if wanted.isdecimal() and 0 < int(wanted) <= len(first.cells):
        at = int(wanted) - 1
        others = first.cells[:at] + first.cells[at + 1 :]
        cards = chain.from_iterable(map(unpacked, others))
        is_record = any(map(is_riffle, others)) or most(map(is_spelled_as_card, cards))
        return at, top + bool(not is_record or _PERSON.fullmatch(_cell(first, at)))
    for top, (_, cells) in enumerate(rows[:_MOST_HEADINGS], 1):
        if wanted in (titles := [_name(cell).casefold() for cell in cells]):
            return titles.index(wanted), top
    hint = f"It begins {listing(list(map(shown, first.cells)))}. Give a title, or a number from 1."
    offer = suggestion(column, first.cells, hint)
    raise origin.error(f"no column is called {shown(column)}.{offer}")


def pooling_notes(table: CellTable, columns: Iterable[int], titles: list[str]) -> Iterator[str]:
    """Yield a note on each of some `columns` that may name people, if that matters."""
    for at in columns if table.options.is_pooled else ():
        title = _cell(Row(0, titles), at)
        cells = {bare(cell) for cell in table.columns[at]} - {title}
        are_words = most(any(map(str.isalpha, cell)) and not is_moment(cell) for cell in cells)
        are_words = are_words and not (NOTE.fullmatch(title) or all(map(table.holds_cards, cells)))
        if _PERSON.search(title) or (len(cells) > 1 and are_words):
            flag = f"--by={title if title.isalnum() else at + 1}"
            called = column_called(at, titles)
            yield f"If column {called} names people, {flag} fits each instead of pooling them."
