"""The rows above a table's first record."""

import math
from collections.abc import Sequence
from statistics import median

from scipy import special

from shufflestats.files.source import Row
from shufflestats.files.tables.table import CellTable
from shufflestats.files.tables.titles import CARD, NO_CARD, counts_up, families, is_usual_title

# Cards in order are taken for a header if chance would give them less than once in this many files.
_TOO_RARE = 500


def with_index_titled(table: CellTable) -> CellTable:
    """Put an empty title above the row numbers, where pandas and R print none."""
    head, *body = table.filled
    titles = head.cells
    is_wider = all(len(cells) == len(titles) + 1 for _, cells in body)
    if not (body and is_wider) or table.options.header is False:
        return table
    numbers, seconds = ([cells[at].strip() for _, cells in body] for at in (0, 1))
    are_apart = table.vocabulary != "number" and all(map(str.isdecimal, numbers))
    is_index = numbers == ["0"] or counts_up(numbers) or are_apart
    # Otherwise it may be a last column of notes that has no title.
    ends_in_cards = all(table.is_card(cells[-1]) for _, cells in body)
    if any(len(run) == len(titles) for run in families(titles).values()):
        fits = ends_in_cards or table.vocabulary == "name"
    else:  # In a long table, the number of a deck recurs beside each of its cards.
        is_long = 2 * len(set(seconds)) <= len(body) and bool(CARD.fullmatch(titles[-1]))
        fits = all(map(is_usual_title, titles)) and (ends_in_cards or is_long)
    if not (is_index and fits):
        return table
    return table.changed(lambda row: Row(row.place, ["", *row.cells]) if row is head else row)


def find_header(table: CellTable) -> tuple[int, list[str]]:
    """Return how many of the filled rows stand above the records, and the columns' titles."""
    rows = [row.cells for row in table.filled]
    usual = median(_card_share(row.cells, table) for row in table.judged)
    # A DataFrame that was read from a file with no header has a record for its titles.
    is_record = _card_share(rows[0], table) == 1 and "" not in families(rows[0])
    top = int(table.origin.has_header and len(rows) > 1 and not is_record)
    while top + 1 < len(rows) and _is_heading(rows[top], rows[top + 1], usual, table):
        top += 1
        # Under a whole row of titles, any row with a card in it is a record.
        if all(map(is_usual_title, rows[top - 1])) and len(rows[top - 1]) == table.width > 1:
            usual = min(usual, 1 / table.width)
    wide = [cells for cells in rows[:top] if len(cells) >= table.width > 1]
    if table.options.header and not wide and top + 1 < len(rows):
        return top + 1, rows[top]
    # Of two rows of titles, one may span the other or give units.
    return top, max(reversed(wide), key=lambda cells: len(set(cells)), default=[])


def _card_share(cells: Sequence[str], table: CellTable) -> float:
    return sum(map(table.is_card, cells)) / max(sum(bool(cell.strip()) for cell in cells), 1)


def _is_heading(cells: list[str], below: list[str], usual_share: float, table: CellTable) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    share = _card_share(cells, table)
    is_lone = len(filled) == 1 and table.origin.may_have_header and table.options.layout != "hands"
    if 2 * len(filled) < table.width and (share <= 0.5 or is_lone):
        return True
    # In a hand, a name that is seen only once may well be a card.
    is_open = table.vocabulary == "name" and not table.shows_given_deck
    if share < (0.3 if is_open else 0.6) * usual_share:
        return True
    titled = [sum(map(is_usual_title, row)) for row in (cells, below)]
    if titled[0] > titled[1] + (share > 0.9) and (
        2 * titled[0] >= len(filled) or counts_up(list(filter(str.isdecimal, filled)))
    ):
        return True
    if counts_up(filled) and not cells[0].strip() and below[0].strip():
        return True
    longest = max((len(run) for stem, run in families(cells).items() if stem), default=0)
    is_numbered = 2 * longest >= sum(map(table.is_card, cells)) and longest > 0
    return is_numbered and sorted(filled) != sorted(map(str.strip, below))


def counts_the_columns(table: CellTable, top: int, columns: Sequence[int]) -> bool:
    """Tell whether the first row that could be a record is 1, 2, 3... as a header, and note it."""
    if table.options.header is not None or not table.origin.may_have_header:
        return False
    rows = table.filled[top:]
    first, *others = (
        table.names(cells[column] for column in columns if column < len(cells)) for _, cells in rows
    )
    if not others or not counts_up(first) or first == others[0]:
        return False
    cards = {name for names in others for name in names}
    corner = zip(rows[0].cells[: columns[0]], rows[1].cells, strict=False)
    if not set(first) <= cards or any(_is_title_of(*pair) for pair in corner):
        return True
    if table.options.chained:
        return False
    unit = table.origin.unit
    is_too_rare = is_too_rare_in_order(len(first), len(cards))
    table.origin.notes.append(
        f"{unit.capitalize()} {rows[0].place} counts from {first[0]} to {first[-1]}, so it was "
        "taken for a header; --no-header keeps it, and so does reading with --chained."
        if is_too_rare
        else f"The first {unit} is in order, and was kept; --header leaves it out."
    )
    return is_too_rare


def is_too_rare_in_order(size: int, n: int, records: int = 1, times: int = 1) -> bool:
    """Tell whether `records` of `size` cards from `n` are hardly ever in order so many `times`."""
    due = records / math.perm(n, min(size, n, 20))
    poisson_tail = special.gammainc(times, due)
    # It is asked again at each one, so the later ones share the chance of a mistake.
    return bool(poisson_tail * times**2 * _TOO_RARE < 1)


def _is_title_of(title: str, cell: str) -> bool:
    is_title = NO_CARD.fullmatch(title.strip()) or (title.isalpha() and cell[-1:].isdecimal())
    return title != cell and bool(is_title)
