"""Comments and labels. They are looked for among cells, and never within a card's name."""

import re
from itertools import chain, pairwise
from statistics import median

from shufflestats.files.majority import most
from shufflestats.files.source import Row
from shufflestats.files.spelling import LOG_TAGS, folded, is_spelled_as_card, unpacked
from shufflestats.files.tables.table import CellTable
from shufflestats.files.tables.titles import START, families

START_ROWS = "the order before the shuffle, which --chained keeps"

_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//|```)")
_END_COMMENT = re.compile(r"(?s)(?:(.*?)\s)?#(?!\d|N/A|[A-Z/0]+[!?]).*")
_LABEL = re.compile(r'(?s)(\d+[.)]|[^\[{"]*?\S:)(?:\s+(\S.*))?')
_TAGS = re.compile(LOG_TAGS)
_MOST_LABEL_WORDS = 4
_MOST_TAG_WORDS = 6
_ROWS_JUDGED = 300


def without_remarks(table: CellTable) -> CellTable:
    """Return a table without its comments, its labels, and rows that show the starting order."""
    table = _without_labels_between(_with_tags_apart(_without_comments(table)))
    # A line of one cell may hold a whole deck after its label. If it recurs, it is a name.
    has_labels = most(
        _labelled(cells, table)
        and (len(cells) > 1 or cells[0][0].isdecimal() or table.rows_with[folded(cells[0])] == 1)
        for _, cells in table.judged
    )
    if has_labels:
        table.origin.notes.append("Left out the label before the cards of each record.")

    def kept(row: Row) -> Row:
        place, cells = row
        if not (cells and (has_labels or START.fullmatch(cells[0]))):
            return row
        label, cells = (has_labels and _labelled(cells, table)) or (cells[0], cells)
        is_start = START.fullmatch(label) and not table.is_name(label)
        if is_start and not table.options.chained and _holds_a_deck(cells, table):
            table.origin.pass_over(START_ROWS, place)
            cells = []
        return Row(place, cells)

    return table.changed(kept)


def _with_tags_apart(table: CellTable) -> CellTable:
    """Return a log with the times and levels that open its lines in a column of their own."""
    if table.options.columns or not most(_tags_of(row.cells) for row in table.judged):
        return table

    def parted(row: Row) -> Row:
        place, cells = row
        if not (tags := _tags_of(cells)):
            return row
        at = 0
        length = len(tags)
        while length > len(cells[at]):
            length -= len(cells[at]) + 1
            at += 1
        rest = cells[at][length:].strip()
        words = " ".join(re.findall(r"[^\[\]\s]+", tags))
        return Row(place, [words, *filter(None, [rest]), *cells[at + 1 :]])

    return table.changed(parted)


def _tags_of(cells: list[str]) -> str:
    """Return the tags in brackets that open a row, over however many cells they were parted."""
    tags = _TAGS.match(" ".join(cells[:_MOST_TAG_WORDS]))
    return tags[0].rstrip() if tags else ""


def _without_labels_between(table: CellTable) -> CellTable:
    """Return a table without the short rows, such as "Shuffle 3", that take turns with records."""
    width = max(len(row.cells) for row in table.judged)

    def is_label(cells: list[str]) -> bool:
        if not 0 < len(cells) < width or START.fullmatch(" ".join(cells)):
            return False
        return not (table.is_sure(cells[0]) or most(map(table.is_sure, cells)))

    def kept(row: Row) -> Row:
        if not is_label(row.cells):
            return row
        table.origin.pass_over("labels", row.place)
        return Row(row.place, [])

    flags = [is_label(row.cells) for row in table.judged]
    take_turns = len(flags) > 3 and all(this != then for this, then in pairwise(flags))
    return table.changed(kept) if take_turns else table


def _labelled(cells: list[str], table: CellTable) -> tuple[str, list[str]] | None:
    """Return the label that opens a row, such as "Deck 3:", and the cells after it."""
    for at, cell in enumerate(cells[:_MOST_LABEL_WORDS]):
        parts = _LABEL.fullmatch(cell.strip())
        if parts and not (parts[2] and (at > 0 or table.is_name(cell))):
            after = [parts[2], *cells[at + 1 :]] if parts[2] else cells[at + 1 :]
            return (" ".join([*cells[:at], parts[1]]), after) if after else None
    return None


def _holds_a_deck(cells: list[str], table: CellTable) -> bool:
    parts = list(chain.from_iterable(map(unpacked, cells)))
    cards = sum(map(table.is_sure, cells + parts))
    return (cards > 4 or len(parts) > len(cells) + 4) and not families(cells).keys() - {""}


def _is_header(cells: list[str], table: CellTable) -> bool:
    """Tell whether the cells of a row are titles, as far as they alone can show."""
    is_numbered = any(stem and 2 * len(run) > len(cells) for stem, run in families(cells).items())
    return is_numbered or not most(map(table.is_sure, cells))


def _without_comments(table: CellTable) -> CellTable:
    first_rows = table.filled[:_ROWS_JUDGED]
    plain = [row for row in first_rows if not _COMMENT.match(row.cells[0])]
    firsts = [row.cells[0] for row in plain[1:] or plain]
    few = 1 if len(plain) < 10 else 2  # Two columns of notes may share their words.
    opens_with_cards = most(
        is_spelled_as_card(cell) or table.is_given(cell) or table.columns_with[folded(cell)] > few
        for cell in firsts
    )
    usual_count = median(table.rows_with[folded(row.cells[0])] for row in first_rows)

    def is_comment(place: int, cells: list[str]) -> bool:
        if not _COMMENT.match(cells[0]) or table.is_name(cells[0]):
            return False
        if table.width == 1:  # A card recurs as the others do. `blocks` tells it from a label.
            return not 1 < usual_count <= 2 * table.rows_with[folded(cells[0])]
        is_full = len(cells) == table.width
        if _is_header(cells[1:], table) and is_full and plain and place < plain[0].place:
            return False
        # In a column of notes, # is a character like any other.
        return opens_with_cards or (not is_full and _is_header(cells[1:], table))

    def kept(row: Row) -> Row:
        place, cells = row
        if "#" not in (text := "".join(cells)) and "//" not in text and "`" not in text:
            return row
        cells = [] if is_comment(place, cells) else _before_comment(cells, table)
        if cells is not row.cells:
            table.origin.pass_over("comments", place)
        return Row(place, cells)

    return table.changed(kept)


def _before_comment(cells: list[str], table: CellTable) -> list[str]:
    """Return the cells before a comment that follows a row's last card, if one does."""
    for at, cell in enumerate(cells):
        parts = _END_COMMENT.fullmatch(cell.strip())
        if not parts or table.is_name(cell) or (not parts[1] and " " in cell.strip()):
            continue
        before = [*cells[:at], parts[1]] if parts[1] else cells[:at]
        is_rare = 3 * table.rows_with[folded(cell)] < table.rows_with[folded(parts[1] or "")]
        follows_card = bool(before) and (table.is_sure(before[-1]) or is_rare)
        if follows_card and sum(map(table.is_card, cells[at + 1 :])) < len(before):
            return before
    return cells
