"""What is done to a table before any reading is proposed. A card's name is never touched."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby, pairwise, takewhile

from shufflestats.core.layout import listing
from shufflestats.files.sampling import have_stray_ends, most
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

_START_LINES = "the order before the shuffle, which --chained keeps"
_END_COMMENT = re.compile(r"(?s)(.*?\S)\s+#(?!\d).*")
_WORDS = re.compile(r"[\w\s:=#*-]+")
_NUMBERING = re.compile(r"\s*(\d+[.):]|[-*•])\s+(?=\S)")
_LABEL_END = re.compile(r"(?::(?!\d)|(?<!\d):|=>?|->|→|\](?= )|(?<!\S)-(?!\S))\s*")
_PLAIN_LABEL = re.compile(r"([\w #]+:)(?: (\w+))?")
# What parts a card from words. A mark between digits is that of a time, a date or a fraction.
_GAP = re.compile(r"(?!(?<=\d)\S\d)[^\w♠-♧]+")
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
    table = _with_halves_joined(_without_labels(_without_end_comments(_unwrapped(table))))
    table = _with_end_freed(_with_end_freed(_with_index_titled(table), -1), 1)
    return _without_echoes(_without_starts(table))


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
        last, _, remark = line.cells[-1].partition(" (") if line.cells else ("", "", "")
        if remark.endswith(")") and is_playing(last) and not table.is_name(line.cells[-1]):
            table.origin.pass_over("comments", line.place)
            return Line(line.place, [*line.cells[:-1], last])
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

    text = "".join(cell for line in table.filled for cell in line.cells)
    is_needed = not table.is_whole or "#" in text or "(" in text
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
    # The usual label, such as "Deck 3:", is quick to see, which matters in a large file.
    at = int(bool(line.cells[1:]) and line.cells[0].isalpha())
    if line.cells and (plain := _PLAIN_LABEL.fullmatch(line.cells[at])):
        rest = [plain[2], *line.cells[at + 1 :]] if plain[2] else line.cells[at + 1 :]
        if len(rest) > 2 and all(map(is_spelled_as_card, rest[:3])):
            return Line(line.place, rest, f"{line.cells[0]} {plain[1]}" if at else plain[1])
    found = line
    for label, rest in _label_splits(line.cells, table):
        if len(rest) > 1 and all(map(table.holds_cards, rest[:3])):
            return Line(line.place, rest, label)
        if found is line or table.holds_cards(rest[0]) > table.holds_cards(found.cells[0]):
            found = Line(line.place, rest, label)
    return found


def _wording(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _without_labels(table: CellTable) -> CellTable:
    def without_start_label(line: Line) -> Line:
        if not (line.cells and START_LABEL.fullmatch(" ".join(line.cells[:4]).partition(":")[0])):
            return line
        return _labelled(line, table)

    def without_bullet(line: Line) -> Line:  # Above a list of cards, "- id: 7" is no card.
        found = _labelled(line, table)
        return line._replace(cells=[" ".join(line.cells)]) if _wording(found.label) else found

    found = [_labelled(line, table) for line in table.typical]
    if most(line.label for line in found for _ in line.cells[:20]):
        table.origin.notes.append("Left out the label before each record.")
        are_bullets = most(len(line.cells) == 1 and not _wording(line.label) for line in found)
        return table.changed(without_bullet if are_bullets else partial(_labelled, table=table))
    has_start = any(without_start_label(line).label for line in table.filled[:_LONGEST_LABEL])
    return table.changed(without_start_label) if has_start else table


def _with_end_freed(table: CellTable, side: int) -> CellTable:
    """Part the first (-1) or last (1) card from words in its cell, as in ``INFO Go,Home,Away!``."""
    runs = groupby(table.columns, lambda at: most(map(table.is_sure, table.columns[at])))
    sure = max((list(run) for is_sure, run in runs if is_sure), key=len, default=[])
    if len(sure) < 2 or table.titles_end:
        return table
    at = max(sure) + 1 if side > 0 else min(sure) - 1
    is_spelled = most(map(is_spelled_as_card, table.columns[sure[0]]))
    inner = {folded(cell) for column in sure for cell in table.columns[column]}

    @lru_cache(maxsize=2**12)
    def halves(cell: str) -> list[str]:
        cell = cell.strip("\"'")
        cuts = [(cell[: gap.start()], cell[gap.end() :]) for gap in _GAP.finditer(cell)][::-side]
        for card, words in [(cell, ""), *(cut[::side] for cut in cuts)]:
            if folded(card) in inner or (is_spelled and is_playing(card)):
                return [card, words]
        return []

    cells = table.columns.get(at, [])
    cards = [one[0] for one in map(halves, cells) if one]
    # The end of "Deck 7" counts the lines, and that of a date comes again and again.
    is_dated = most(is_moment(cell) and ":" not in cell for cell in cells)
    if 2 * len(cards) <= len(table.typical) or is_dated or counts_rows(cards):
        return table
    if len(set(cards)) < 2 and not is_playing(cards[0]):
        return table

    def freed(line: Line) -> Line:
        cells = line.cells
        if len(cells) <= at or not table.is_full(line):
            return line
        card, words = halves(cells[at]) or (cells[at], "")
        if side > 0 and not table.options.columns:
            return Line(line.place, [*cells[:at], card], line.label)
        return Line(
            line.place, [*cells[:at], card, *cells[at + 1 :]], line.label or words * (side < 0)
        )

    span = slice(min(at, sure[0]), max(at, sure[-1]) + 1)
    lists = [list(map(tidy, freed(line).cells[span])) for line in table.typical]
    if is_numeral(cards[0]) and have_stray_ends(lists):
        return table
    table.origin.notes.append("Left out the words around the cards.")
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
    body = [line for line in body if line.cells != [">"]]  # R's next prompt.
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
    others = [line.cells for line in first if not _is_record(line, table)]
    texts = {" ".join(cells) for cells in others if len(cells) != table.width or len(cells) == 1}
    headings = {text for text in texts if START_LABEL.fullmatch(text) and _WORDS.fullmatch(text)}
    unnamed = None if starts or headings else _unnamed_start(records, table)
    is_a_card_a_line = table.width == 1 and table.is_sure(records[0].cells[0])

    def marked(lines: Iterable[Line]) -> Iterator[tuple[Line, bool]]:
        is_headed = False
        for line in lines:
            is_start = is_headed or not starts.isdisjoint([line.label, *line.cells[:2]])
            is_start |= bool(unnamed) and _worded(line, table) == unnamed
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
    count = sum(is_start for _, is_start in marked(first)) if starts or headings or unnamed else 0
    return CellTable(kept(), table.origin, table.options) if 0 < count < len(records) else table


def _worded(line: Line, table: CellTable) -> tuple[str, list[str]]:
    """Return the letters before a line's cards, and its cards. Numbers and times are ignored."""
    cards = list(takewhile(table.holds_cards, reversed(line.cells)))
    return _wording("".join([line.label, *line.cells[: len(line.cells) - len(cards)]])), cards


def _unnamed_start(records: list[Line], table: CellTable) -> tuple[str, list[str]] | None:
    """Return the first record if, in any language, its words mark it as the starting order."""
    records = records[records[0].cells == table.titles :] or records
    start, *others = (_worded(line, table) for line in records)
    shuffled = [one for one in others if one != start]
    orders = {tuple(cards) for _, cards in shuffled}
    if len(orders) < 2 or len(start[1]) < 3 or sorted(start[1]) != sorted(shuffled[0][1]):
        return None
    wordings = {words for words, _ in shuffled}
    take_turns = len(others) > 6 and all(one == start for one in others[1::2])
    if start[0] not in wordings:
        is_first = len(wordings) == 1 and len(others) > 6 and records[0].label
        return start if take_turns or is_first else None
    # A row of numbers in order may be a header too, which `doubts` looks into.
    is_judged = table.origin.is_code or table.options.header is False or is_numeral(start[1][0])
    if take_turns and not is_judged:
        raise table.origin.error(
            "every other record is the same, so it may be the order before each shuffle. If so, "
            "drop those or put 'Before:' in front of them; if not, give --no-header"
        )
    return None


def _without_echoes(table: CellTable) -> CellTable:
    """Leave out lines, such as ``Best five: ...``, that always hold some of the cards above."""
    lines = [line for line in table.filled[:_LINES_JUDGED] if line.label]
    below = defaultdict(list)
    for above, line in pairwise(lines):
        below[_wording(line.label)].append((above.cells, line.cells))
    echoes = {
        words
        for words, pairs in below.items()
        if all(Counter(part) < Counter(whole) for whole, part in pairs)
        and len({tuple(whole) for whole, _ in pairs}) > 3
    }

    def kept(line: Line) -> Line:
        if _wording(line.label) not in echoes:
            return line
        table.origin.pass_over("what repeats cards of the line above", line.place)
        return Line(line.place, [])

    return table.changed(kept) if echoes else table


def _is_record(line: Line, table: CellTable) -> bool:
    """Tell whether a line is as wide as most, and ends in cards or has them for the most part."""
    cells = line.cells
    return table.is_full(line) and (table.holds_cards(cells[-1]) or most(map(table.is_sure, cells)))
