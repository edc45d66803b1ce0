"""`CellTable`: rows of cells, the first of which show how cards are written."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

from shufflestats.files.majority import agreement, commonest, most, sampled
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.spelling import (
    Vocabulary,
    folded,
    is_number,
    is_spelled_as_card,
    loose_names,
    playing_code,
    spelled,
    tidy,
    vocabulary_of,
)

_ROWS_JUDGED = 60


class CellTable:
    """Rows of cells, which can be gone through once. Only a sample of the first is held.

    Attributes
    ----------
    sample, filled, judged : list of Row
        The first rows; those of them that are not empty; and the last few of those, which lie
        below any heading.
    width : int
        How many cells most rows have.
    """

    def __init__(self, rows: Iterable[Row], origin: Origin, options: Options) -> None:
        self.origin = origin
        self.options = options
        self._rest = iter(rows)
        self.sample = sampled(self._rest, lambda row: len(row.cells), options.limit)
        self.filled = [row for row in self.sample if row.cells]
        if not self.filled:
            raise origin.error("it holds no decks")
        self.judged = (self.filled[origin.has_header :] or self.filled)[-_ROWS_JUDGED:]
        self.width = commonest(len(row.cells) for row in reversed(self.filled))
        self._given = loose_names(options.deck.names.tolist() if options.deck else ())

    def __iter__(self) -> Iterator[Row]:
        return chain(self.sample, self._rest)

    def first(self, count: int) -> list[Row]:
        """Return at least so many rows, if there are that many, without using them up."""
        more = list(islice(self._rest, max(count - len(self.sample), 0)))
        self._rest = chain(more, self._rest)
        return self.sample + more

    def changed(self, change: Callable[[Row], Row]) -> "CellTable":
        """Return the table with each row changed."""
        table = CellTable(map(change, self), self.origin, self.options)
        if table.sample == self.sample:  # Then what is known of it still holds.
            vars(table).update(vars(self) | {"_rest": table._rest})
        return table

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """How the cards are written."""
        cells = [cell for row in self.filled[min(len(self.filled) - 1, 2) :] for cell in row.cells]
        named = sum(self.is_given(cell) and not is_spelled_as_card(cell) for cell in cells)
        vocabulary = vocabulary_of(cells)
        # Beside a whole numbered deck, d1 is a label.
        numbers = [list(filter(is_number, map(tidy, row.cells))) for row in self.judged]
        if (
            vocabulary == "playing"
            and 2 * len(numbers[-1]) > self.width
            and agreement(numbers) > 0.5
        ):
            return "number"
        return "name" if vocabulary == "number" and 10 * named > len(cells) else vocabulary

    @cached_property
    def rows_with(self) -> Counter[str]:
        """In how many rows of the sample each folded name stands."""
        return Counter(name for row in self.filled for name in set(map(folded, row.cells)) if name)

    @cached_property
    def columns_with(self) -> Counter[str]:
        """In how many columns of the sample each folded name stands."""
        places = {pair for row in self.filled for pair in enumerate(map(folded, row.cells))}
        return Counter(name for _, name in places if name)

    @cached_property
    def shows_given_deck(self) -> bool:
        """Whether the cells name cards of the deck that the user gave."""
        return not self._given.keys().isdisjoint(self.rows_with)

    @cached_property
    def _names_recur(self) -> bool:
        return most(
            self.rows_with[folded(cell)] > 1 for row in self.filled for cell in row.cells if cell
        )

    def is_given(self, cell: str) -> bool:
        """Tell whether a cell names a card of the deck that the user gave."""
        return folded(cell) in self._given

    def is_card(self, cell: str) -> bool:
        """Tell whether a cell could be a card. Among names, any that recurs could."""
        if self.vocabulary == "name" and not self.shows_given_deck:
            return self.rows_with[folded(cell)] > self._names_recur
        if self.vocabulary == "playing":
            return self.is_given(cell) or playing_code(tidy(cell)) is not None
        return self.is_given(cell) or (self.vocabulary == "number" and is_number(tidy(cell)))

    def is_name(self, cell: str) -> bool:
        """Tell whether a cell is surely a card, though it may read as a label or a comment."""
        name = folded(cell)
        return self.is_given(cell) or (self.columns_with[name] > 1 and name not in ("#", "//"))

    def is_sure(self, cell: str) -> bool:
        """Tell whether a cell is a card by its spelling, or by standing in several columns."""
        return is_spelled_as_card(cell) or self.is_name(cell)

    def names(self, cells: Iterable[str]) -> list[str]:
        """Return the names in those cells that are not empty."""
        return [name for cell in cells if (name := spelled(cell, self.vocabulary))]
