"""`Frame`: the cells of each line that may hold cards, and the lines that hold none."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from statistics import median_low

from shufflestats.files.source import Origin
from shufflestats.files.spelling import is_numeral
from shufflestats.files.tables.table import CellTable, Line
from shufflestats.files.titles import (
    NUMBERED_RECORD,
    SUMMARY,
    column_called,
    is_usual_title,
)

_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//|```)")
_TYPO = re.compile(r"\w[^:]{0,2}")


def is_any_name(cell: str) -> bool:
    """Tell whether a cell could be a card of a deck that is not known, as any filled one could."""
    return bool(cell.strip())


@dataclass(frozen=True, eq=False)
class Frame:
    """Where the cards in each line of a table may be.

    Attributes
    ----------
    columns : sequence of int
        The columns of the cards, in their order.
    is_card : callable
        Tells whether a cell is written as these cards are.
    split : callable, optional
        Gives the cards in a cell, if it holds several.
    is_titled : bool
        Whether the titles or the user said which columns those are.
    needs_decks : bool
        Whether nothing speaks for these columns, so that only whole decks can bear them out.
    is_riffle : bool
        Whether the cards are the symbols of a string such as LRRL.
    note : str
        What the user is told if it is chosen.
    """

    table: CellTable
    columns: Sequence[int]
    is_card: Callable[[str], bool]
    split: Callable[[str], list[str]] | None = None
    is_titled: bool = False
    needs_decks: bool = False
    is_riffle: bool = False
    note: str = ""

    @property
    def is_narrow(self) -> bool:
        """Whether each line holds a single card."""
        return len(self.columns) == 1 and self.split is None

    @cached_property
    def top(self) -> int:
        """How many filled lines stand above the records."""
        lines = self.table.filled
        top = self.table.titles_end
        while top < len(lines) and self._remark(lines[top], self.cards(lines[top])):
            top += 1
        has_header = any(len(line.cells) >= self.table.width for line in lines[:top])
        return top + bool(self.table.options.header and not has_header)

    @cached_property
    def titles(self) -> list[str]:
        """The columns' titles. Of two rows of them, one may span the other or give units."""
        rows = [line.cells for line in self.table.filled[: self.top]]
        wide = [cells for cells in rows if len(cells) >= max(2, *self.columns)]
        return max(reversed(wide), key=lambda cells: len(set(cells)), default=[])

    @cached_property
    def others(self) -> list[int]:
        """The other columns that hold anything."""
        return [at for at in self.table.columns if at < self._width and at not in self.columns]

    @cached_property
    def _width(self) -> int:
        return max(self.table.width, max(self.columns) + 1, len(self.table.titles))

    @cached_property
    def _span(self) -> slice | None:
        ends = (self.columns[0], self.columns[-1] + 1)
        return slice(*ends) if list(self.columns) == [*range(*ends)] else None

    @cached_property
    def _size(self) -> int:
        return median_low(len(self.cards(line)) for line in self.table.typical)

    @cached_property
    def _start(self) -> int:
        """The place of the first line that is as wide as most, and has a card."""
        full = filter(self.table.is_full, self.table.filled)
        return next((line.place for line in full if any(map(self.is_card, self.cards(line)))), 0)

    def title(self, column: int) -> str:
        """Return a column's title, if it has one."""
        return self.titles[column].strip() if 0 <= column < len(self.titles) else ""

    def named(self, columns: Iterable[int]) -> list[str]:
        """Return what to call some columns."""
        return [column_called(column, self.titles) for column in columns]

    def cards(self, line: Line) -> list[str]:
        """Return the cards of a line. A cell beyond the table counts only if it is a card."""
        cells = line.cells
        span = self._span
        cards = cells[span] if span else [cells[at] for at in self.columns if at < len(cells)]
        if self.split:
            parts = [self.split(cell) for cell in cards if cell]
            return parts[0] if len(parts) == 1 else list(chain(*parts))
        if len(cells) > self._width and not self.table.options.columns and self.is_card(cards[0]):
            cards += filter(self.is_card, cells[self._width :])
        return cards

    def body(self, lines: Iterable[Line], origin: Origin) -> Iterator[tuple[Line, list[str]]]:
        """Yield each line below the headings with its cards, of which a remark has none."""
        headings = self.top
        width = self._width
        size = max(self._size, 1)
        may_be_remark = re.compile(f"{_COMMENT.pattern}|{SUMMARY.pattern}$", re.IGNORECASE).match
        opens_with_card = self.columns[0] == 0 and self.is_card is not is_any_name
        span = None if self.split else self._span
        is_card = lru_cache(maxsize=2**15)(self.is_card)
        # Titles that are numbers may as well be a deck in order, which `doubts` looks into.
        titles = None if all(map(str.isdecimal, self.titles)) else self.titles
        for line in lines:
            cells = line.cells
            cards = cells[span] if span and len(cells) <= width else self.cards(line)
            if cells and (headings > 0 or cells == titles):
                is_comment = _COMMENT.match(cells[0]) and not cells[1:]
                origin.pass_over("comments" if is_comment else "headings", line.place)
                headings -= 1
                continue
            # Most lines are plainly records, and are spared a closer look.
            is_plain = len(cards) == size and is_card(cards[0]) and is_card(cards[-1])
            if is_plain and not (opens_with_card or cells[0].isdecimal()):
                is_plain = not may_be_remark(cells[0])
            if cells and not is_plain and (remark := self._remark(line, cards)):
                origin.pass_over(remark, line.place)
                cards = []
            elif len(cells) > width and not all(map(is_card, cells[width:])):
                origin.pass_over("cells beyond the last column", line.place)
            yield line, cards

    def _remark(self, line: Line, cards: list[str]) -> str:
        """Return what a line is, if it is neither a good record nor a bad one."""
        table = self.table
        first = line.cells[0]
        if self.columns[0] and cards and cards[0].isdecimal() and SUMMARY.fullmatch(first):
            return "totals"
        may_be_comment = not line.cells[1:] or not (self.columns[0] or self.is_narrow)
        if may_be_comment and _COMMENT.match(first) and not table.is_name(first):
            return "comments"
        if self.is_card is is_any_name and 2 * len(cards) <= self._size:
            is_title = line is table.filled[0] and is_usual_title(first)
            return "" if any(map(table.is_name, cards)) and not is_title else "what holds no cards"
        if len(cards) > 1 and self.is_card(cards[0]) and self.is_card(cards[-1]):
            return ""
        filled = list(filter(str.strip, cards))
        known = sum(map(self.is_card, filled))
        is_above = line.place < self._start
        if self.is_narrow:
            is_short = any(map(_TYPO.fullmatch, filled))
            is_typo = filled and (is_short or len(line.cells) >= table.width > 1) and not is_above
            return "" if known or is_typo else "labels"
        # A lone cell among records is a title or a count, as in "Seed: 42".
        is_lone = len(filled) == 1 < self._size and (
            is_above or bool(line.label) or line is table.filled[0]
        )
        is_count = is_lone and (is_numeral(filled[0]) or is_usual_title(filled[0]))
        is_label = len(line.cells) == 2 and NUMBERED_RECORD.fullmatch(" ".join(line.cells))
        is_text = 2 * known <= len(filled) and 2 * known < self._size
        return "what holds no cards" if is_count or is_text or is_label else ""
