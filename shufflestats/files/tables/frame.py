"""`Frame`: the rows and columns of a table that hold cards."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from shufflestats.files.source import ParsedFile, Record, Row
from shufflestats.files.tables.header import is_too_rare_in_order
from shufflestats.files.tables.table import CellTable
from shufflestats.files.tables.titles import SUMMARY, column_called


@dataclass(frozen=True)
class Frame:
    """Where the cards of a table are. Whatever lies outside is noted as left out.

    Attributes
    ----------
    top : int
        How many filled rows stand above the records.
    columns : list of int
        The columns of the cards, in their order.
    is_certain : bool
        Whether the titles or the user said which columns those are.
    split : callable, optional
        What gives the cards in a cell, if it holds several.
    """

    table: CellTable
    top: int
    titles: list[str]
    columns: list[int]
    is_certain: bool
    split: Callable[[str], list[str]] | None = None

    @cached_property
    def others(self) -> list[int]:
        """The other columns that hold anything."""
        rows = [row.cells[: self._width] for row in self.table.filled[self.top :]]
        filled = {at for cells in rows for at, cell in enumerate(cells) if cell.strip()}
        return sorted(filled - set(self.columns))

    @cached_property
    def _width(self) -> int:
        return max(self.table.width, len(self.titles), max(self.columns) + 1)

    @cached_property
    def _span(self) -> slice | None:
        ends = (self.columns[0], self.columns[-1] + 1)
        return slice(*ends) if self.columns == [*range(*ends)] else None

    @cached_property
    def _sampled_names(self) -> set[str]:
        """The names in the first rows, but for rows that repeat the titles."""
        rows = (row for row in self.table.filled[self.top :] if row.cells != self.titles)
        return {name for row in rows for name in self.table.names(self.cards(row))}

    def named(self, columns: list[int]) -> list[str]:
        """Return what to call some columns."""
        return [column_called(column, self.titles) for column in columns]

    def body(self) -> Iterator[Row]:
        """Yield the rows below the headings."""
        headings = self.top
        repeats = count(1)
        # Below numbers, a row of means can look like one more record.
        has_sums = self.table.vocabulary == "number" and not self.split and self.columns[0] > 0
        for row in self.table:
            if row.cells and (
                headings > 0 or (row.cells == self.titles and self._is_heading(row, next(repeats)))
            ):
                headings -= 1
                self.table.origin.pass_over("headings", row.place)
            elif has_sums and any(map(SUMMARY.fullmatch, row.cells[: self.columns[0]])):
                self.table.origin.pass_over("totals", row.place)
            else:
                yield row

    def _is_heading(self, repeat: Row, repeats: int) -> bool:
        """Tell whether a repeat of the titles comes of joining files, or is a deck in order."""
        table = self.table
        if not all(map(str.isdecimal, self.titles)):
            return True
        in_order = table.names(self.cards(repeat))
        cards = self._sampled_names or set(in_order)
        if not cards.issuperset(in_order):
            return True
        if table.options.header is False or table.origin.has_header:
            return False
        is_rare_alone = is_too_rare_in_order(len(in_order), len(cards), repeat.place)
        if table.options.header and is_rare_alone:
            return True
        if is_too_rare_in_order(len(in_order), len(cards), repeat.place, repeats):
            remedy = "Give --header to leave them out" if is_rare_alone else "Drop the headers"
            raise table.origin.error(
                "this repeats the first row, so both may be headers of files that were joined, or "
                f"decks left in order. {remedy}, or give --no-header to keep all such rows",
                repeat.place,
            )
        return False

    def cards(self, row: Row) -> list[str]:
        """Return the cards of a row. A cell beyond the table counts only if it is a card."""
        place, cells = row
        cards = (
            cells[self._span]
            if self._span
            else [cells[at] for at in self.columns if at < len(cells)]
        )
        if self.split:
            cards = [card for cell in cards for card in self.split(cell)]
        if len(cells) > self._width:
            beyond = list(filter(str.strip, cells[self._width :]))
            is_closed = self.split or self.table.options.columns
            more = [] if is_closed else list(filter(self.table.is_card, beyond))
            if more != beyond:
                self.table.origin.pass_over("cells beyond the last column", place)
            cards += more
        return cards

    def sampled_records(self) -> list[list[str]]:
        """Return the names in the first rows."""
        return [self.table.names(self.cards(row)) for row in self.table.filled[self.top :][:100]]

    def reading(self, layout: str) -> ParsedFile:
        """Return each row as a record."""
        origin = self.table.origin
        origin.leave_out_columns(self.named(self.others))
        records = (Record(origin, row.place, self.cards(row)) for row in self.body() if row.cells)
        columns = () if self.split else tuple(self.named(self.columns))
        return ParsedFile(layout, records, columns, self.is_certain)
