"""Decks written down the page, a card a line, between labels, comments or empty lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shufflestats.cards.names import CODES
from shufflestats.core.limits import MAX_CARDS
from shufflestats.files.majority import agreement, commonest
from shufflestats.files.source import ParsedFile, Record, Row
from shufflestats.files.spelling import folded
from shufflestats.files.tables.remarks import START_ROWS
from shufflestats.files.tables.table import CellTable
from shufflestats.files.tables.titles import KEY, NUMBERED_RECORD, START

_MARKED = re.compile(r"^[:>\[#]|^//|:$|^[-=*_~]{2,}")
_STEP = re.compile(r"(step|start|after|before)\b[\s#_]*\d*")
_LONGEST_TYPO = 3


class _CardRun(NamedTuple):
    """Cards with nothing between them, and whether a label came just before."""

    places: list[int]
    cells: list[str]
    is_labelled: bool


def blocks_reading(table: CellTable) -> ParsedFile:
    """Return the decks that run down a table, of the size at which they agree best."""
    is_label = _label_test(table)
    first = list(_stretches(table.sample, is_label, 2**62))
    if not first:
        raise table.origin.error("it holds no decks")
    size = _block_size(first, table)

    def without_starts() -> Iterator[Row]:
        is_start = False
        for row in table:
            if row.cells and is_label(row):
                is_start = not table.options.chained and bool(START.fullmatch(_text(row)))
                table.origin.pass_over(START_ROWS if is_start else "labels", row.place)
            elif is_start and row.cells:
                continue
            else:
                is_start = False
            yield row

    stretches = _stretches(without_starts(), is_label, 4 * size if size else MAX_CARDS + 1)
    decks = _decks(stretches, size) if size else (Row(s.places[0], s.cells) for s in stretches)
    return ParsedFile("blocks", (Record(table.origin, *deck) for deck in decks))


def _text(row: Row) -> str:
    return " ".join(map(folded, row.cells))


def _label_test(table: CellTable) -> Callable[[Row], bool]:
    """Return a function that tells whether a filled row is a label."""
    places = defaultdict(list)
    for place, row in enumerate(table.filled):
        places[_text(row)].append(place)
    # A label comes at even steps; a card that reads like one wanders.
    steps = {text: np.diff(found) for text, found in places.items() if len(found) > 2}
    wandering = {
        text for text, gaps in steps.items() if np.mean(abs(gaps - np.median(gaps)) > 1) >= 0.5
    }
    counts = table.rows_with
    first_card = 0
    if table.vocabulary == "name" and 2 * len(counts) <= counts.total() + 4:
        # A title or header is any name above the first one that recurs.
        recurring = (row.place for row in table.filled if counts[folded(row.cells[0])] > 1)
        first_card = next(recurring, 0)

    def is_label(row: Row) -> bool:
        return is_label_text(*row.cells) or (
            row.place < first_card and not table.is_given(row.cells[0])
        )

    @lru_cache(maxsize=2**15)
    def is_label_text(*cells: str) -> bool:
        if table.vocabulary != "name" and table.is_card(cells[0]):
            return False
        text = " ".join(map(folded, cells))
        is_card = text in wandering and any(map(str.isalnum, text)) and not table.shows_given_deck
        if is_card or table.is_given(text) or "joker" in text:
            return False
        is_worded = any(form.fullmatch(text) for form in (KEY, NUMBERED_RECORD, _STEP))
        if _MARKED.search(text) or is_worded or table.vocabulary == "name":
            return bool(_MARKED.search(text)) or is_worded
        # A card such as Blank is in every deck, as a label could be; but a label has a number.
        return len(text) > _LONGEST_TYPO and not (counts[text] > 1 and text.isalpha())

    return is_label


def _stretches(
    rows: Iterable[Row], is_label: Callable[[Row], bool], longest: int
) -> Iterator[_CardRun]:
    """Yield the cards between one label or empty line and the next, `longest` at most."""
    stretch = _CardRun([], [], False)
    for row in rows:
        is_labelled = bool(row.cells) and is_label(row)
        if is_labelled or not row.cells or len(stretch.cells) >= longest:
            if stretch.cells:
                yield stretch
            stretch = _CardRun([], [], is_labelled or (stretch.is_labelled and not stretch.cells))
        if not is_labelled:
            stretch.places.extend([row.place] * len(row.cells))
            stretch.cells.extend(row.cells)
    if stretch.cells:
        yield stretch


def _decks(stretches: Iterable[_CardRun], size: int) -> Iterator[Row]:
    """Yield decks of about `size` cards, mending stray empty lines and cutting long stretches."""
    places: list[int] = []
    cells: list[str] = []
    for stretch in stretches:
        total = len(cells) + len(stretch.cells)
        fits = total % size == 0 or (total <= 1.1 * size and len(stretch.cells) < size)
        if cells and (stretch.is_labelled or len(cells) >= size or not fits):
            yield Row(places[0], cells)
            places = []
            cells = []
        places += stretch.places
        cells += stretch.cells
        while len(cells) > 1.1 * size + 1:
            yield Row(places[0], cells[:size])
            del places[:size], cells[:size]
    if cells:
        yield Row(places[0], cells)


def _block_size(stretches: Sequence[_CardRun], table: CellTable) -> int:
    """Return how many cards make a record, judging by the first stretches; 0 if each is one."""
    names = Counter(name for stretch in stretches for name in table.names(stretch.cells))
    lengths = [len(stretch.cells) for stretch in stretches]
    between_labels = [len(deck.cells) for deck in _decks(stretches, sum(lengths))]
    usual = commonest(between_labels if len(between_labels) > 1 else lengths)
    frequent = sum(2 * count >= max(names.values()) for count in names.values())
    sizes = [usual, max(lengths), frequent]
    if deck := table.options.deck:
        if len(stretches) == 1 or usual >= 0.9 * len(deck):
            return len(deck)
        sizes = [len(deck)]

    def score(size: int) -> float:
        return agreement([table.names(deck.cells) for deck in _decks(stretches, size)])

    if score(best := max(sizes, key=score)) >= 0.5:
        return best
    if len(names) == names.total() and (len(stretches) <= 2 or len(names) == len(CODES)):
        return len(deck) if deck else names.total()
    # With no gaps, one bad deck spoils the agreement of all that follow.
    if len(stretches) == 1:
        return frequent if names.total() % frequent else usual
    # An empty line may stray into a record, or stand in place of one of its cards.
    slips = sum(len(deck.cells) != usual for deck in _decks(stretches, usual))
    most_slips = 0 if table.options.layout == "hands" else 1
    is_mended = max(lengths) == usual and slips <= most_slips
    return usual if is_mended or lengths.count(usual) > 0.9 * len(lengths) else 0
