"""What is done to a table before any reading is proposed. A card's name is never touched."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from shufflestats.core.layout import listing
from shufflestats.files.sampling import most
from shufflestats.files.spelling import (
    folded,
    is_moment,
    is_numeral,
    is_playing,
    is_spelled_as_card,
    playing_code,
    tidy,
)
from shufflestats.files.tables.table import CellTable, Line
from shufflestats.files.titles import (
    CARD,
    START,
    START_LABEL,
    counts_rows,
    counts_up,
    is_usual_title,
    runs_in,
)

_LABELS = "Left out the label before each record."
_START_LINES = "the order before the shuffle, which --chained keeps"
_END_COMMENT = re.compile(r"(?s)(.*?\S)\s+#(?!\d).*")
_WORDS = re.compile(r"[\w\s:=#*-]+")
_NUMBERING = re.compile(r"\s*(\d+[.):]|[-*•])\s+(?=\S)")
_LABEL_END = re.compile(r"(?::(?!\d)|(?<!\d):|=>?|->|→|\](?= ))\s*")
_WIDEST_LONG_TABLE = 5
_LINES_JUDGED = 200
_LONGEST_LABEL = 12
_ROUNDED = re.compile(r"[12][.,][0-3]+e\+?[1-9]\d+", re.IGNORECASE)
_NUMBER_AS_DATE = re.compile(r"\b1900[-/.]\d|\d[-/.]1900\b")
# Names such as A and C spell a card now and then, by chance.
_FEWEST_CARDS_IN_HALVES = 9


def cleaned(table: CellTable) -> CellTable:
    """Return a table with its labels apart, a card a cell, and no starting orders or comments."""
    _refuse_lost_cards(table)
    table = _with_first_card_freed(_without_labels(_without_end_comments(_unwrapped(table))))
    return _without_starts(_with_index_titled(_with_halves_joined(table)))


def _refuse_lost_cards(table: CellTable) -> None:
    """Refuse a table whose cards were spoiled in saving or printing it."""
    if all(any(map(_ROUNDED.fullmatch, line.cells)) for line in table.typical[-3:]):
        raise table.origin.error(
            "a spreadsheet took these riffles for numbers and rounded them. Format the cells as "
            "text, or write L and R"
        )
    if table.options.columns:
        return
    dated = [at + 1 for at, one in table.columns.items() if most(map(_NUMBER_AS_DATE.search, one))]
    if dated:
        raise table.origin.error(
            f"column {listing(dated)} holds dates in 1900, as a spreadsheet shows small "
            "numbers that are formatted as dates. Format them as numbers, or give --columns"
        )
    if most({"...", "…"} & set(map(str.strip, line.cells[1:-1])) for line in table.typical):
        raise table.origin.error(
            "it was printed with '...' in place of some cards. Save it whole, such as with to_csv"
        )


def _unwrapped(table: CellTable) -> CellTable:
    """Join the pieces in which R and pandas print a table that is wider than the screen."""
    head, *body = table.filled
    titles = [cell for cell in head.cells if cell != "\\"]
    if not body or len(body[0].cells) != len(titles) + 1 or not (runs := runs_in(titles)):
        return table

    def goes_on(line: Line) -> bool:
        return max(map(len, runs_in([*titles, line.cells[0]]).values()), default=0) > longest

    longest = max(map(len, runs.values()))
    # Below each row of titles, the first row's name comes again.
    seconds = (line for line, below in pairwise(body) if below.cells[0] == body[0].cells[0])
    if not any(map(goes_on, seconds)):
        return table
    lines = [line for line in table if line.cells]
    rows: dict[str, Line] = {}
    titles = []
    for line, below in zip(lines, [*lines[1:], head], strict=True):
        if below.cells[0] == body[0].cells[0] and below is not head:
            titles += [cell for cell in line.cells if cell != "\\"]
        else:
            name, *cells = line.cells
            rows.setdefault(name, Line(line.place, [name])).cells.extend(cells)
    joined = [Line(head.place, ["", *titles]), *rows.values()]
    return CellTable(joined, table.origin, table.options)


def _without_end_comments(table: CellTable) -> CellTable:
    def kept(line: Line) -> Line:
        if "#" not in "".join(line.cells):
            return line
        for at, cell in enumerate(line.cells):
            parts = _END_COMMENT.fullmatch(cell)
            # In a single column a whole cell that recurs may be a card with its comment.
            is_name = table.is_name(cell) and (table.width > 1 or table.is_given(cell))
            if parts and not is_name and table.holds_cards(parts[1]):
                table.origin.pass_over("comments", line.place)
                return Line(line.place, [*line.cells[:at], parts[1]])
        return line

    is_needed = not table.is_whole or any("#" in "".join(line.cells) for line in table.filled)
    return table.changed(kept) if is_needed else table


def _label_splits(cells: list[str], table: CellTable) -> Iterator[tuple[str, list[str]]]:
    """Yield each way to take the start of a line for a label, with the cells that are left."""
    for at, cell in enumerate(cells[:_LONGEST_LABEL]):
        if at < 2 and cell.isalnum():
            continue
        before = cells[:at]
        if at > 1 and (all(map(is_playing, before[-2:])) or sum(map(is_numeral, before[-3:])) > 2):
            return  # The cards have begun.
        marks = [_NUMBERING.match(cell)] if not at and not table.is_given(cell) else []
        is_name = cell[-1:] != ":" and table.is_name(cell) and not _ends_in_a_card(cell, table)
        for mark in filter(None, marks if is_name else [*marks, *_LABEL_END.finditer(cell)]):
            rest = [*filter(None, [cell[mark.end() :]]), *cells[at + 1 :]]
            is_plain = not at and (mark.end() == len(cell) or mark.re is _NUMBERING)
            is_known = rest and (table.holds_cards(rest[0]) or folded(rest[0]) in table.lines_with)
            if is_known or (rest and is_plain):
                yield " ".join([*before, cell[: mark.end()]]).strip(), rest


def _ends_in_a_card(cell: str, table: CellTable) -> bool:
    """Tell whether a line of one cell, such as ``[0] => 7``, recurs only as its card does."""
    is_lone = table.width == 1 and not table.is_given(cell)
    return is_lone and is_spelled_as_card(cell.rpartition(" ")[2])


def _labelled(line: Line, table: CellTable) -> Line:
    """Return a line with its label apart: the first that has cards after it, and not a count."""
    found = line
    for label, rest in _label_splits(line.cells, table):
        if len(rest) > 1 and all(map(table.holds_cards, rest[:3])):
            return Line(line.place, rest, label)
        if found is line or table.holds_cards(rest[0]) > table.holds_cards(found.cells[0]):
            found = Line(line.place, rest, label)
    return found


def _without_labels(table: CellTable) -> CellTable:
    def without_start_label(line: Line) -> Line:
        if not (line.cells and START_LABEL.fullmatch(" ".join(line.cells[:4]).partition(":")[0])):
            return line
        return _labelled(line, table)

    if most(_labelled(line, table).label for line in table.typical for _ in line.cells[:20]):
        table.origin.notes.append(_LABELS)
        return table.changed(lambda line: _labelled(line, table))
    has_start = any(without_start_label(line).label for line in table.filled[:_LONGEST_LABEL])
    return table.changed(without_start_label) if has_start else table


def _with_first_card_freed(table: CellTable) -> CellTable:
    """Part the first card from words that share its cell, as in ``10:00:05 INFO AS,KH,2C``."""
    firsts = [cell.strip() for cell in table.columns.get(0, ())]
    ends = [cell.rpartition(" ")[2] for cell in firsts]
    are_glued = all(" " in cell and not table.holds_cards(cell) for cell in firsts[1:])
    is_second_a_card = most(map(table.is_sure, table.columns.get(1, ())))
    if not (are_glued and is_second_a_card and most(map(table.is_sure, ends))):
        return table
    # The end of "Deck 7" counts the lines, and that of a date comes again and again.
    is_dated = most(is_moment(cell) and ":" not in cell for cell in firsts)
    if counts_rows(ends) or is_dated or not all(map(table.is_sure, table.filled[0].cells[1:2])):
        return table

    def freed(line: Line) -> Line:
        label, _, card = line.cells[0].strip().rpartition(" ") if line.cells else ("", "", "")
        return Line(line.place, [card, *line.cells[1:]], label) if label else line

    table.origin.notes.append(_LABELS)
    return table.changed(freed)


def _with_halves_joined(table: CellTable) -> CellTable:
    """Return a table in which each rank shares a cell with the suit beside it."""
    found: dict[int, list[str]] = defaultdict(list)
    for line in table.typical:
        for at, card in enumerate(map(_card_of, pairwise(line.cells))):
            found[at] += filter(None, [card])
    joints: list[int] = []
    for at, cards in found.items():
        is_usual = 2 * len(cards) > len(table.columns.get(at, ()))
        if is_usual and len(set(cards)) >= _FEWEST_CARDS_IN_HALVES and at - 1 not in joints:
            joints.append(at)

    def joined(line: Line) -> Line:
        cells = line.cells.copy()
        for at in reversed(joints):
            if halves := cells[at : at + 2]:
                is_title = "suit" in "".join(halves).lower() and len(joints) == 1
                cells[at : at + 2] = ["card" if is_title else _card_of(halves) or " ".join(halves)]
        return line._replace(cells=cells)

    return table.changed(joined) if joints else table


def _card_of(halves: Sequence[str]) -> str | None:
    names = list(filter(None, map(tidy, halves)))
    return playing_code(" ".join(names)) if len(names) == 2 else None


def _with_index_titled(table: CellTable) -> CellTable:
    """Put an empty title above the row numbers, where pandas and R print none."""
    head, *body = table.filled
    titles = head.cells
    is_wider = all(len(line.cells) == len(titles) + 1 for line in body)
    if not (body and is_wider) or table.options.header is False:
        return table
    numbers = [line.cells[0].strip("[,] ") for line in body]
    is_index = numbers == ["0"] or counts_up(numbers)
    is_index |= all(map(str.isdecimal, numbers)) and not body[0].cells[-1].isdecimal()
    # Otherwise the title that is missing may be that of a last column of notes.
    ends_in_cards = all(table.is_sure(line.cells[-1]) for line in body) or len(body) < 5
    is_titled = any(len(run) == len(titles) for run in runs_in(titles).values())
    is_titled |= any(map(is_usual_title, titles))
    is_long = CARD.fullmatch(titles[-1]) and len({line.cells[1] for line in body}) < len(body)
    if not (is_index and is_titled and (ends_in_cards or is_long)):
        return table
    return table.changed(lambda line: Line(line.place, ["", *titles]) if line is head else line)


def _without_starts(table: CellTable) -> CellTable:
    """Leave out the starting order, if it is called so, or takes turns with shuffled decks."""
    first = table.sample[: _LINES_JUDGED if table.width > 1 else 10 * _LINES_JUDGED]
    records = [line for line in first if _is_record(line, table)]
    if table.options.chained or not records:
        return table
    starts = {line.label for line in records if START_LABEL.fullmatch(line.label)}
    for at in range(2):  # A column of stages has few values; in any other, Start may be a card.
        cells = {line.cells[at] for line in records if len(line.cells) > at + 1}
        if len(cells) < 4 or table.width > _WIDEST_LONG_TABLE:
            starts |= {cell for cell in cells if START.fullmatch(cell) and not table.is_name(cell)}
    # In any language, every other line has one label and the same cards, and the rest differ.
    odd, even = ({(line.label, *line.cells) for line in records[at::2]} for at in (0, 1))
    name = records[0].label or records[0].cells[0]
    if len(odd) == 1 < len(even) and not table.holds_cards(name):
        starts.add(name)
    others = [line.cells for line in first if not _is_record(line, table)]
    texts = {" ".join(cells) for cells in others if len(cells) != table.width or len(cells) == 1}
    headings = {text for text in texts if START_LABEL.fullmatch(text) and _WORDS.fullmatch(text)}
    is_a_card_a_line = table.width == 1 and table.is_sure(records[0].cells[0])

    def marked(lines: Iterable[Line]) -> Iterator[tuple[Line, bool]]:
        is_headed = False
        for line in lines:
            is_start = is_headed or not starts.isdisjoint([line.label, *line.cells[:2]])
            is_start = is_start and _is_record(line, table)
            is_headed = (is_start and is_headed and is_a_card_a_line) or (
                bool(headings) and " ".join(line.cells) in headings
            )
            yield line, is_start

    def kept() -> Iterator[Line]:
        for line, is_start in marked(table):
            if is_start:
                table.origin.pass_over(_START_LINES, line.place)
            else:
                yield line

    # If every record is called so, that is only their name.
    count = sum(is_start for _, is_start in marked(first)) if starts or headings else 0
    return CellTable(kept(), table.origin, table.options) if 0 < count < len(records) else table


def _is_record(line: Line, table: CellTable) -> bool:
    """Tell whether a line is as wide as most, and ends in cards or has them for the most part."""
    cells = line.cells
    return table.is_full(line) and (table.holds_cards(cells[-1]) or most(map(table.is_sure, cells)))
