"""`CellTable`: lines of cells, the first of which are held as a sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from shufflestats.files.sampling import commonest, most, sampled
from shufflestats.files.source import Options, Origin
from shufflestats.files.spelling import folded, is_riffle, is_spelled_as_card, loose_names, unpacked
from shufflestats.files.titles import DIVIDER, is_usual_title, runs_in

_FILLER = re.compile(r"#*|//|-|[-=*_~.]{2,}")
_TYPICAL_LINES = 60
_MOST_HEADINGS = 30


class Line(NamedTuple):
    """A row of cells, and the label that stood before them, such as "Deck 3:"."""

    place: int
    cells: list[str]
    label: str = ""


def line_of(place: int, cells: list[str]) -> Line:
    """Return a line without the empty cells at its end."""
    while cells and not cells[-1].strip():
        cells.pop()
    return tuple.__new__(Line, (place, cells, ""))  # At half the cost of Line(place, cells).


def columns_of(lines: Iterable[Line]) -> dict[int, list[str]]:
    """Return the filled cells of each column that has any."""
    columns = zip_longest(*(line.cells for line in lines), fillvalue="")
    return {at: cells for at, one in enumerate(columns) if (cells := [*filter(str.strip, one)])}


class CellTable:
    """Lines of cells, which can be gone through once.

    Attributes
    ----------
    sample, filled : list of Line
        The first lines, and those of them that are not empty.
    typical : list of Line
        The last few of those, which lie below any heading, less any that only part records.
    width : int
        How many cells most typical lines have.
    is_whole : bool
        Whether the sample is all that there is.
    """

    def __init__(self, lines: Iterable[Line], origin: Origin, options: Options) -> None:
        self.origin = origin
        self.options = options
        self._rest = iter(lines)
        self.sample = sampled(self._rest, lambda line: len(line.cells), options.limit)
        self.is_whole = len(self.first(len(self.sample) + 1)) == len(self.sample)
        self.filled = [line for line in self.sample if line.cells]
        if not self.filled:
            raise origin.error("it holds no decks")
        self._given = loose_names(options.deck.names.tolist() if options.deck else ())
        last = (self.filled[origin.has_header :] or self.filled)[-_TYPICAL_LINES:]
        self.width = _usual([len(line.cells) for line in last])
        cards = [sum(map(self.is_sure, line.cells)) for line in last]
        if (usual := _usual(cards[len(last) > 2 :])) > 1:
            last = [line for line, count in zip(last, cards, strict=True) if 2 * count > usual]
            self.width = _usual([len(line.cells) for line in last])
        self.typical = [line for line in last if self.is_full(line)]
        self.columns = columns_of(self.typical)

    def __iter__(self) -> Iterator[Line]:
        return chain(self.sample, self._rest)

    def first(self, count: int) -> list[Line]:
        """Return at least so many lines, if there are that many, without using them up."""
        more = list(islice(self._rest, max(count - len(self.sample), 0)))
        self._rest = chain(more, self._rest)
        return self.sample + more

    def changed(self, change: Callable[[Line], Line]) -> "CellTable":
        """Return the table with each line changed."""
        return CellTable(map(change, self), self.origin, self.options)

    def is_full(self, line: Line) -> bool:
        """Tell whether a line is about as wide as most, as a label or a remark seldom is."""
        return 2 * len(line.cells) > self.width and (self.width > 1 or len(line.cells) == 1)

    def is_given(self, cell: str) -> bool:
        """Tell whether a cell names a card of the deck that the user gave."""
        return folded(cell) in self._given

    def is_name(self, cell: str) -> bool:
        """Tell whether a cell is a card's name, though it may read as a label or a comment."""
        return self.is_given(cell) or folded(cell) in self._roaming

    def is_sure(self, cell: str) -> bool:
        """Tell whether a cell is a card by its spelling, or a card's name."""
        return is_spelled_as_card(cell) or self.is_name(cell)

    def holds_cards(self, cell: str) -> bool:
        """Tell whether a cell is surely a card, several cards, or a riffle."""
        if is_spelled_as_card(cell) or self.is_name(cell) or is_riffle(cell):
            return True
        return all(map(self.is_sure, unpacked(cell) or [""]))

    @cached_property
    def lines_with(self) -> Counter[str]:
        """In how many lines of the sample each folded name stands."""
        return Counter(chain.from_iterable(set(map(folded, line.cells)) for line in self.filled))

    @cached_property
    def _roaming(self) -> set[str]:
        """The folded names that change places, as cards do and titles, labels and notes do not."""
        recurring = {name for name, count in self.lines_with.items() if count > 1}
        recurring = {name for name in recurring if not _FILLER.fullmatch(name)}
        if self.width > 1:
            columns = (set(map(folded, set(one))) for one in columns_of(self.filled).values())
            return recurring & {name for name, n in Counter(chain(*columns)).items() if n > 1}
        places = defaultdict(list)
        for place, line in enumerate(self.filled):
            places[folded(line.cells[0])].append(place)
        # A divider comes at nearly even steps; a card that looks like one does not.
        gaps = {name: [b - a for a, b in pairwise(places[name])] or [0] for name in recurring}
        uneven = {name for name in recurring if 2 * max(gaps[name]) > 3 * min(gaps[name]) + 1}
        if most(map(is_spelled_as_card, self.lines_with.elements())):
            return uneven
        return {name for name in recurring if name in uneven or not DIVIDER.fullmatch(name)}

    @cached_property
    def titles_end(self) -> int:
        """How many filled lines there are down to the last that is plainly titles."""
        first = self.filled[0].cells
        if self.origin.has_header and len(self.filled) > 1:
            # A DataFrame that was read from a file with no header has a record for its titles.
            return int(not all(map(self.is_sure, first)) or bool(runs_in(first)))
        end = 0
        lines = ([*map(str.strip, line.cells)] for line in self.filled[:_MOST_HEADINGS])
        for at, (cells, below) in enumerate(pairwise(lines)):
            # A row of units or remarks may stand under titles that count.
            is_under = end == at > 0 and runs_in(self.filled[at - 1].cells).keys() - {""}
            if is_under and not runs_in(cells):
                break
            if self.options.header is not False and self._are_titles(cells, below):
                end = at + 1
            elif len(cells) >= self.width and (end or any(map(self.holds_cards, cells))):
                break
        return end

    @property
    def titles(self) -> list[str]:
        """The cells of that line, if there is one."""
        return [*map(str.strip, self.filled[self.titles_end - 1].cells)] if self.titles_end else []

    def _are_titles(self, cells: list[str], below: list[str]) -> bool:
        """Tell whether cells are titles: they count, or are usual words, or are no cards."""
        runs = runs_in(cells).values()
        names = sum(map(self.is_name, cells))
        ends = (cells[run[-1]] for run in runs if len(run) >= names)
        if any(not (self.is_name(end) or end.isdecimal()) for end in ends):
            return True
        # Above labelled lines, a sentence may have a word for each column by chance.
        if len(cells) < max(self.width - 1, 2) or (not runs and self.typical[-1].label):
            return False
        words = [sum(is_usual_title(c) and not self.is_name(c) for c in x) for x in (cells, below)]
        if runs or (cells[-1] == "0" and not any(cells[:-1])):  # Bare numbers, as pandas gives.
            is_corner = not cells[0] or (cells[0].isalpha() and below[0][-1:].isdecimal())
            is_spanned = not runs or max(map(len, runs)) == len(cells) - 1
            return words[0] > words[1] or (is_corner and is_spanned and cells[0] != below[0])
        if all(map(is_usual_title, cells)) and below[0].isdecimal():
            return True
        if any(map(self.holds_cards, cells)):
            return words[0] > words[1] and not any(map(is_spelled_as_card, cells))
        # Titles in any language stand over a column that has cards or numbers in every line.
        columns = zip(*(line.cells for line in self.typical[1:]), strict=False)
        return words[0] > words[1] or any(all(map(self.holds_cards, one)) for one in columns)


def _usual(sizes: list[int]) -> int:
    """Return the size of line that holds most cells. Short labels may take turns with records."""
    return commonest(size for size in reversed(sizes) for _ in range(max(size, 1)))
