"""The column of a table that says whose shuffle each record is."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from shufflestats.core.errors import shown, suggestion
from shufflestats.core.layout import listing
from shufflestats.files.sampling import most
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.spelling import bare, is_moment, is_riffle
from shufflestats.files.tables.table import CellTable
from shufflestats.files.titles import NOTE, column_called

A_ROW_FOR_EACH = "For --by, give each shuffle a row, with a name beside it"
_PERSON = re.compile(r"(?i)student|pupil|name|person|player|dealer|participant|subject|^id$")
_MOST_HEADINGS = 30


def without_names(rows: Iterable[Row], origin: Origin, options: Options) -> list[Row]:
    """Return rows with the column of names emptied, so that no name can pass for cards.

    The names go to ``origin.people``. A row of several riffles is split into one for each.
    """
    rows = list(rows)
    filled = [row for row in rows if any(map(str.strip, row.cells))]
    at, top = _find(str(options.by), filled, origin)
    titles = filled[top - 1].cells if top else []
    body = [row for row in filled[top:] if row.cells != titles]
    names = [_name(_cell(row, at)) for row in body]
    if most(map(is_riffle, names)):
        raise origin.error(f"column {at + 1} holds riffles, not names. {A_ROW_FOR_EACH}")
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
    rows = [Row(place, [*cells[:at], "", *cells[at + 1 :]]) for place, cells in rows]
    found = {(len(c), one) for row in rows for one, c in enumerate(row.cells) if is_riffle(c)}
    longest, _ = max(found, default=(0, 0))  # An id such as 100100 has two symbols too.
    wide = sorted({one for length, one in found if 2 * length > longest})
    if len(wide) < 2 or options.columns:
        return rows
    others = {one for row in rows for one, cell in enumerate(row.cells) if cell} - {*wide}
    origin.leave_out_columns([column_called(one, titles) for one in sorted(others)])
    return [Row(row.place, [cell]) for row in rows for one in wide if (cell := _cell(row, one))]


def _cell(row: Row, column: int) -> str:
    return "".join(row.cells[column : column + 1]).strip()


def _name(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(bare(cell).split()))


def _find(column: str, rows: list[Row], origin: Origin) -> tuple[int, int]:
    """Return the index of a column, given its title or number, and the rows down to that title."""
    first = next((row for row in rows if row.cells[1:]), None)
    if first is None:
        raise origin.error("--by needs a table, with a column of names beside the shuffles")
    wanted = _name(column).casefold()
    if wanted.isdecimal() and 0 < int(wanted) <= max(len(row.cells) for row in rows):
        return int(wanted) - 1, 0
    for top, (_, cells) in enumerate(rows[:_MOST_HEADINGS], 1):
        if wanted in (titles := [_name(cell).casefold() for cell in cells]):
            return titles.index(wanted), top
    hint = f"It begins {listing(list(map(shown, first.cells)))}. Give a title, or a number from 1."
    offer = suggestion(column, first.cells, hint)
    raise origin.error(f"no column is called {shown(column)}.{offer}")


def pooling_notes(table: CellTable) -> Iterator[str]:
    """Yield a note on each column that may name people."""
    for at, column in table.columns.items():
        title = _cell(Row(0, table.titles), at)
        cells = {bare(cell) for cell in column} - {title}
        words = (any(map(str.isalpha, one)) and not is_moment(one) for one in cells)
        are_names = len(cells) > 1 and most(words) and not most(map(table.holds_cards, cells))
        if _PERSON.search(title) or (are_names and not NOTE.fullmatch(title)):
            flag = f"--by={title if title.isalnum() else at + 1}"
            called = column_called(at, table.titles)
            yield f"If column {called} names people, {flag} fits each instead of pooling them."
