"""Proposals of which cells hold cards: titled columns, runs of columns, or lists in one cell."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, pairwise, product, takewhile
from operator import lt
from statistics import median_low
from typing import TypeAlias

from shufflestats.files import titles as words
from shufflestats.files.contents import FEWEST_JUDGED
from shufflestats.files.sampling import commonest, most
from shufflestats.files.spelling import (
    ITEM_MARK,
    bare,
    folded,
    is_numeral,
    is_playing,
    is_riffle,
    is_spelled_as_card,
    tidy,
    unpacked,
)
from shufflestats.files.tables.frame import Frame, is_any_name
from shufflestats.files.tables.table import CellTable, columns_of
from shufflestats.files.titles import counts_rows, runs_in

# The filled cells of each column, in the typical lines.
Cells: TypeAlias = dict[int, list[str]]

_MOST_COLUMNS_TRIMMED = 4
# Prizes and numbers of winners have titles that count too.
_AMOUNT = re.compile(r"\d{4}|\d[.,]\d*[1-9]")


def proposed_frames(table: CellTable) -> Iterator[Frame]:
    """Yield every frame that may hold the records of a table."""
    headings = set(map(id, table.filled[: table.titles_end]))
    cells = columns_of(line for line in table.typical if id(line) not in headings) or table.columns
    title = dict.fromkeys(cells, "") | dict(enumerate(table.titles))
    if span := table.options.columns:
        cells = {at: cells[at] for at in cells if span.low <= at + 1 <= span.high}
        widest = max(len(line.cells) for line in table.filled)
        if cells:
            yield _frame(table, cells, range(span.low - 1, min(span.high, widest)), is_titled=True)
    else:
        forms = (words.START, words.NOTE)
        kept = [at for at in cells if not any(form.fullmatch(title[at]) for form in forms)]
        cells = {at: cells[at] for at in kept} or cells
        yield from _titled(table, cells)
        yield from _wide(table, title, cells)
    yield from _lists(table, title, cells)
    yield from _strings(table, cells)


def _frame(
    table: CellTable, cells: Cells, columns: Sequence[int], is_titled: bool = False
) -> Frame:
    test = _card_test(table, [cell for at in columns for cell in cells.get(at, ())])
    return Frame(table, columns, test, None, is_titled)


def _card_test(table: CellTable, cells: list[str]) -> Callable[[str], bool]:
    """Return the test of how the cards among some cells are written."""
    for test in (is_playing, is_numeral):
        if most(map(test, cells)):
            names = {folded(cell) for cell in cells if table.is_name(cell)}
            return lambda cell: test(cell) or folded(cell) in names or table.is_given(cell)
    if table.width == 1 and cells == table.columns[0]:
        is_open = not most(map(table.is_name, cells))
        return lambda cell: table.is_name(cell) or (is_open and not words.DIVIDER.fullmatch(cell))
    if cells and all(map(table.is_name, cells)) and len(cells) > 4 * len(set(cells)):
        return table.is_name  # Every name has come many times, so a line with none is a remark.
    return table.is_given if most(map(table.is_given, cells)) else is_any_name


def _titled(table: CellTable, cells: Cells) -> Iterator[Frame]:
    """Yield each run of titles that count, and the column that is called a card."""
    titles = table.titles
    runs = {stem: run for stem, run in runs_in(titles).items() if not words.START.fullmatch(stem)}
    chosen = [run for stem, run in runs.items() if words.SHUFFLED.match(stem)] or [*runs.values()]
    amounts = {at for at in cells if most(map(_AMOUNT.search, map(tidy, cells[at])))}
    chosen = [run for run in chosen if amounts.isdisjoint(run)] or chosen
    for form in (words.CARD, words.ANY_VALUE):
        called = [at for at, title in enumerate(titles) if at in cells and form.fullmatch(title)]
        # A title may span the columns after it, or stand over each of them.
        called = [at for at in called if at + 1 not in cells or any(titles[at + 1 : at + 2])]
        names = [at for at in called if not titles[at].lower().endswith("id")] or called
        if names and len({titles[at] for at in names}) == len(names):
            chosen.append(names[:1])
            break
    if not chosen and titles and titles[-1].lower() == "number":  # Elsewhere it counts the rows.
        chosen.append([len(titles) - 1])
    for run in [[2]] if titles == ["", "", "0"] else chosen:  # As pandas heads a stacked table.
        yield _frame(table, cells, run, is_titled=True)


def _wide(table: CellTable, title: dict[int, str], cells: Cells) -> Iterator[Frame]:
    """Yield the columns of playing cards or of the given deck, and each run of other cards."""
    if len(cells) == 1:
        yield _frame(table, cells, list(cells))
        return
    order = sorted(cells)
    runs = runs_in(table.titles).values()
    for run in runs:  # Sorted keys put c10 before c2.
        members = iter([at for at in run if at in cells])
        order = [next(members) if at in run else at for at in order]
    if playing := [at for at in order if most(map(is_playing, cells[at]))]:
        # Several runs of them, such as hole cards and a flop, make one hand.
        yield from _with_trims(_frame(table, cells, playing, is_titled=len(runs) > 1))
    named = {at for at in cells if not most(map(is_numeral, cells[at]))}
    given = [at for at in order if most(map(table.is_given, cells[at]))]
    if named.intersection(given):
        uncounted = [at for at in given if not counts_rows(cells[at])]
        yield _frame(table, cells, uncounted)
        yield from _with_trims(replace(_frame(table, cells, given), needs_decks=True))
        return
    free = [at for at in cells if not (title[at] and words.NO_CARD.fullmatch(title[at]))]
    free = [at for at in free if at or title[0] or not table.titles]  # Not a DataFrame's index.
    numbers = {at: _numbers(cells[at]) for at in free if at not in named}
    highest = median_low(map(max, numbers.values())) if numbers else 0
    # Ids, years and prizes are far larger than the cards beside them.
    plain = [at for at in numbers if median_low(numbers[at]) <= 2 * highest + 2]
    balls = _sorted_balls({at: numbers[at] for at in plain})
    plain = [at for at in plain if at in balls or not counts_rows(cells[at])]
    roaming = [at for at in free if any(map(table.is_name, cells[at])) or len(set(cells[at])) < 3]
    for likely in (plain, list(numbers), roaming):
        for columns in [list(run) for is_in, run in groupby(order, likely.__contains__) if is_in]:
            is_likely = columns == plain or (len(columns) > 1 and likely is plain)
            is_likely |= (
                likely is roaming and len(columns) > 1 and most(at in named for at in columns)
            )
            frame = replace(_frame(table, cells, columns), needs_decks=not is_likely)
            if frame.is_narrow and not is_likely:
                continue
            size = _first_drum(zip(*(cells[at] for at in columns), strict=False))
            if size and likely is plain:
                yield replace(frame, columns=columns[:size], is_titled=True)
            yield from _with_trims(frame)
    for at in sorted(named) if table.width <= _MOST_COLUMNS_TRIMMED else ():  # A long table.
        yield Frame(table, [at], is_any_name, needs_decks=True)


def _numbers(cells: Iterable[str]) -> list[int]:
    return [int(tidy(cell)) for cell in cells if is_numeral(cell)]


def _sorted_balls(numbers: dict[int, list[int]]) -> set[int]:
    """Return the later columns of sorted draws. One that the rows are sorted by is no count."""
    steps = groupby(pairwise(numbers), lambda pair: all(map(lt, *map(numbers.__getitem__, pair))))
    runs = ([at for _, at in pairs] for is_rising, pairs in steps if is_rising)
    # An id may be larger than every ball too, but it has no value twice.
    return {at for run in runs if run[2:] for at in run if len(set(numbers[at])) < len(numbers[at])}


def _first_drum(draws: Iterable[Sequence[str]]) -> int:
    """Return how many numbers are sorted in every draw, if one or two that are not follow them."""
    places = list(zip(*filter(None, map(_numbers, draws)), strict=False))
    size = 1 + len(list(takewhile(lambda pair: all(map(lt, *pair)), pairwise(places))))
    is_drum = size > 3 and 0 < len(places) - size <= 2 and len(places[0]) >= FEWEST_JUDGED
    return size if is_drum else 0


def _with_trims(frame: Frame) -> Iterator[Frame]:
    """Yield a frame, and then what is left of it without some columns at its edges."""
    yield frame
    size = len(frame.columns)
    # What only a few lines have at their end is a card too many, and no column.
    is_full = 2 * len(frame.table.columns.get(frame.columns[-1], ())) > len(frame.table.typical)
    for left, right in product(range(_MOST_COLUMNS_TRIMMED + 1), repeat=2):
        if 0 < 2 * (left + right) <= size and size - left - right > 1 and (is_full or not right):
            columns = frame.columns[left : size - right]
            yield replace(frame, columns=columns, is_titled=False, needs_decks=True)


def _lists(table: CellTable, title: dict[int, str], cells: Cells) -> Iterator[Frame]:
    """Yield the columns whose cells hold several cards, such as ``AS KH`` or ``6|17|30``."""
    is_asked = table.options.columns is not None
    parts = {
        at: [[cell] if table.is_given(cell) or is_numeral(cell) else unpacked(cell) for cell in one]
        for at, one in cells.items()
        if 3 * len(one) >= len(table.typical) - 1
    }
    lists = [at for at in parts if ITEM_MARK in cells[at][-1] or _are_lists(parts[at], table)]
    lists = [at for at in lists if len(set(cells[at][1:])) > 1] or lists  # Not the starting order.
    lists = [at for at in lists if words.SHUFFLED.match(title[at])] or lists
    # Playing cards go together, as hole cards do with a flop, a turn and a river.
    playing = [at for at in parts if at in lists or len(parts[at][-1]) == 1]
    playing = [at for at in playing if most(map(is_playing, chain(*parts[at])))]
    are_apart = len({frozenset(parts[at][-1]) for at in lists}) == len(lists)
    if are_apart and len(playing) > 1 and set(playing) & set(lists):
        yield Frame(table, playing, is_playing, unpacked, is_titled=True)
    for at in lists:
        test = _card_test(table, list(chain(*parts[at])))
        yield Frame(table, [at], test, unpacked, is_asked or ITEM_MARK in cells[at][-1])
        if size := _first_drum(parts[at]):
            note = f"Left out what follows the {size} sorted numbers, as another drum's."
            yield Frame(table, [at], test, partial(_first_parts, size), True, note=note)


def _are_lists(parts: list[list[str]], table: CellTable) -> bool:
    """Tell cards, which come at every place in their cells, from the words of names and notes."""
    placed = {pair for one in parts for pair in enumerate(map(folded, one))}
    places = Counter(name for _, name in placed)

    def is_card(part: str) -> bool:
        is_roaming = places[folded(part)] > 1 or len(parts) == 1 == table.width
        return is_spelled_as_card(part) or table.is_given(part) or is_roaming

    return most(len(one) > 1 and most(map(is_card, one)) for one in parts)


def _first_parts(size: int, cell: str) -> list[str]:
    return unpacked(cell)[:size]


def _strings(table: CellTable, cells: Cells) -> Iterator[Frame]:
    """Yield the columns in which each character is a card, as in ``312``, or a riffle's symbol."""
    for at, column in cells.items():
        if 3 * sum(map(is_riffle, column)) >= max(len(column), len(table.typical) - 1):
            yield _riffle_frame(table, [at], column)
        elif most(len(text) > 2 and text.isalnum() for text in map(bare, column)):
            letters = set(commonest("".join(sorted(bare(cell))) for cell in column))
            yield Frame(table, [at], letters.__contains__, _characters, needs_decks=True)
    groups = ["".join(line.cells) for line in table.typical if len(bare(line.cells[0])) > 2]
    if table.width > 1 and 2 * sum(map(is_riffle, groups)) > len(table.typical):
        yield _riffle_frame(table, range(max(len(line.cells) for line in table.filled)), groups)


def _characters(cell: str) -> list[str]:
    return list(bare(cell))


def _riffle_frame(table: CellTable, columns: Sequence[int], texts: list[str]) -> Frame:
    counts = Counter("".join(map(bare, filter(is_riffle, texts))).upper().replace(" ", ""))
    symbols = [symbol for symbol, _ in counts.most_common(2)]

    def split(cell: str) -> list[str]:
        text = bare(cell).upper().replace(" ", "")
        is_remark = 4 * sum(map(text.count, symbols)) < 3 * len(text)
        return [cell] if is_remark else list(text)

    deck = table.options.deck
    are_kinds = deck is not None and len(set(deck.names)) == 2
    return Frame(table, columns, symbols.__contains__, split, is_riffle=not are_kinds)
