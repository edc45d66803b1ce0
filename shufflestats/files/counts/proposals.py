"""The ways to take counts from a grid: as a table, as orders, in long form, or as one line."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from shufflestats.cards.names import SUIT_SPELLINGS
from shufflestats.core.errors import shown
from shufflestats.core.limits import MAX_CARDS, MAX_TRIALS
from shufflestats.files.counts import words
from shufflestats.files.counts.grid import Grid
from shufflestats.files.counts.proof import Counts, Reading, prove_line, prove_orders, prove_table
from shufflestats.files.counts.text import Line
from shufflestats.files.counts.words import NoReadingError, Proof, is_number, numbering, whole
from shufflestats.files.source import Options

_BLANKS = ("", "nan", "NaN", "NA")
# So many columns at the right of a grid may each be the counts of orders.
_LAST_COLUMNS = 3


def proposals(grid: Grid, options: Options) -> Iterator[Callable[[], Reading | None]]:
    """Yield every reading worth a try. Each gives None if the counts plainly have another shape."""
    if len(grid.titles) > MAX_CARDS + _LAST_COLUMNS:
        raise NoReadingError(f"a line may have {MAX_CARDS:,} counts", grid.rows[0].place)
    if len(grid.rows) == 1 and options.columns is None:
        yield partial(_orders, grid, len(grid.titles) - 1, options)
        grid = _turned(grid)
    if options.columns is None:
        grid, columns = _number_columns(grid)
    elif options.columns[1] > len(grid.titles):
        raise NoReadingError(f"--columns goes past its last column, which is {len(grid.titles):,}")
    else:
        columns = list(range(options.columns[0] - 1, options.columns[1]))
    index = None if options.columns else _index_column(grid, columns)
    counts = [at for at in columns if at != index]
    named = [at for at in counts if words.COUNT_TITLE.fullmatch(grid.titles[at])]
    if len(counts) > 1 and (cards := _by_rank_and_suit(grid, counts)):
        grid, counts, named, index = cards, [1], [1], None
    if len(counts) > 1:
        yield partial(_table, grid, counts, bool(named), options)
    if index is not None and len(columns) == len(grid.rows):  # Small counts may look like labels.
        yield partial(_table, grid, columns, True, options)
    for at in named or dict.fromkeys([*counts[-_LAST_COLUMNS:], *counts[:1]]):
        yield partial(_orders, grid, at, options)
        yield partial(_long_table, grid, at, options)
    if len(named or counts) == 1:
        yield partial(prove_line, _labelled(grid, named or counts), options.deck)


def _turned(grid: Grid) -> Grid:
    """Return one row of counts as a column, beside its titles."""
    (row,) = grid.rows
    cells = list(zip(grid.titles, row.cells, strict=True))[row.keys :]
    cells = [(title, cell) for title, cell in cells if is_number(cell) and "%" not in cell]
    lines = [Line(row.place, pair, 1) for pair in cells if pair[0]]
    rows = [line for line in lines if not words.is_summary(line.cells[0])]
    if len(rows) > 1:
        corner = "" if lines[0].cells[0] == grid.titles[0] else grid.titles[0]
        totals = (line for line in lines if words.is_summary(line.cells[0]))
        return Grid(rows, (corner, ""), (*grid.outside, *totals))
    if len(cells) < 2:
        raise NoReadingError("it takes at least 2 counts", row.place, Proof.NOTHING)
    if not (row.style or is_number(row.cells[0])) and len(cells[0][1]) + 1 < len(cells[1][1]):
        problem = f"{cells[0][1]} may be part of the label. End that with ':'"
        raise NoReadingError(problem, row.place)
    return Grid([Line(row.place, (cell,)) for _, cell in cells], ("",), grid.outside)


def _by_rank_and_suit(grid: Grid, columns: Sequence[int]) -> Grid | None:
    """Return a line for each cell of a grid, if its row and its column name a playing card."""
    rows = []
    for row, at in product(grid.rows, columns):
        labels = row.cells[0], grid.titles[at]
        rank, suit = sorted(labels, key=lambda one: one.lower() in SUIT_SPELLINGS)
        if not (at and words.is_card(f"{rank} of {suit}")):
            return None
        rows.append(Line(row.place, (f"{rank} of {suit}", row.cells[at]), 1))
    are_positions = all(row.cells[0][0].isdecimal() for row in rows)
    return None if are_positions else Grid(rows, ("card", "count"), grid.outside)


def _number_columns(grid: Grid) -> tuple[Grid, list[int]]:
    """Return the columns that may hold counts, in a grid whose derived columns are blank."""
    columns = range(max(row.keys for row in grid.rows), len(grid.titles))
    numbers = [at for at in columns if all(is_number(one or "0") for one in grid.column(at))]
    numbers = [at for at in numbers if any(grid.column(at))]
    derived = {at for at in numbers if _are_fractions(grid.column(at))}
    derived |= {at for at in numbers if at and words.DERIVED.fullmatch(grid.titles[at])}
    kept = [at for at in numbers if at not in derived]
    if derived and (not kept or (kept == [0] and numbering(grid.column(0)))):
        _taken(grid, [max(derived)])
        raise _no_count(grid.rows[0].cells[max(derived)], grid.rows[0].place)
    if not kept:
        is_titled = words.COUNT_TITLE.fullmatch(grid.titles[-1])
        odd = (row.place for row in grid.rows if is_titled and not is_number(row.cells[-1]))
        raise NoReadingError("no column of it holds only counts", next(odd, None), Proof.NOTHING)
    counts = sorted(set(kept) - {_index_column(grid, kept)})
    plain = [at for at in counts if not words.TOTAL.fullmatch(grid.titles[at])] or counts
    derived |= {*counts} - {*plain} | _constants(grid, plain, numbers)
    rows = [
        row._replace(cells=tuple(cell * (at not in derived) for at, cell in enumerate(row.cells)))
        for row in grid.rows
    ]
    return grid._replace(rows=rows), [at for at in kept if at not in derived]


def _are_fractions(cells: list[str]) -> bool:
    """Tell whether some numbers are not all counts. Beside 950, 1.008 is a count ill spelled."""
    others = [cell for cell in cells if cell not in _BLANKS and whole(cell) is None]
    are_misspelled = all(map(words.POINT_OR_THOUSANDS.fullmatch, others))
    return bool(others) and not (are_misspelled and others != cells and min(map(len, cells)) > 2)


def _constants(grid: Grid, columns: list[int], numbers: list[int]) -> set[int]:
    """Return the columns whose one number is a mean, a total, or a word: "card 3 came"."""
    table = _taken(grid, columns).counts.T
    varied = table[np.ptp(table, axis=1) > 0]
    if not varied.size or not (np.ptp(table.sum(axis=0)) or np.ptp(table.sum(axis=1))):
        return set()  # Even margins show that all are counts.
    known = np.array([*varied.mean(axis=1), *varied.sum(axis=1)])
    constants = set()
    for at, column in zip(columns, table, strict=True):
        is_total = len(varied) > 1 and (varied.sum(axis=0) == column).all()
        is_word = at + 1 < len(grid.titles) and not {at - 1, at + 1} & {*numbers}
        if not np.ptp(column) and (is_total or is_word or abs(known - column[0]).min() < 1):
            constants.add(at)
    return constants


def _index_column(grid: Grid, columns: Sequence[int]) -> int | None:
    """Return the one column of numbers that labels the rows, by its title or by its numbering."""
    others = [at for at in columns if not words.COUNT_TITLE.fullmatch(grid.titles[at])]
    titled = [at for at in others if words.side_called(grid.titles[at])]
    if len(titled) == 1 < len(columns) and grid.titles[0] != "index":
        return titled[0]
    if len(others) < 2 or _varied(grid, range(grid.rows[0].keys)):
        return None
    first, last = (numbering(grid.column(at)) for at in (others[0], others[-1]))
    if len(others) > 2:
        return others[0] if first else None
    return None if first == last else others[last > first]


def _no_count(cell: str, place: int) -> NoReadingError:
    problem = (
        f"is no count from 0 to {MAX_TRIALS:,}. Percentages and fractions cannot be tested, since "
        "it matters how many shuffles were made"
    )
    if words.POINT_OR_THOUSANDS.fullmatch(cell):
        problem = "may be a fraction, or have a point after its thousands. Write 1008 for 1.008"
    return NoReadingError(f"{shown(cell)} {problem}", place)


def _varied(grid: Grid, columns: Sequence[int]) -> list[int]:
    return [at for at in columns if len(set(grid.column(at))) > 1]


def _taken(grid: Grid, columns: Sequence[int], labels: list[str] | None = None) -> Counts:
    """Return some columns as counts, with 0 for a blank, or refuse the first cell that is none."""
    for row in grid.rows:
        for cell in (row.cells[at] for at in columns):
            if cell not in _BLANKS and (whole(cell) is None or (whole(cell) or 0) > MAX_TRIALS):
                raise _no_count(cell, row.place)
    counts = np.array([[whole(row.cells[at]) or 0 for at in columns] for row in grid.rows])
    titles = [grid.titles[at] for at in columns]
    return Counts(counts, labels or [], "", titles if all(titles) else [], grid, columns)


def _labelled(grid: Grid, columns: Sequence[int]) -> Counts:
    """Return some columns as counts, with the cells that tell the rows apart as their labels."""
    varied = _varied(grid, [at for at in range(len(grid.titles)) if at not in columns])
    unique = [at for at in varied if len(set(grid.column(at))) == len(grid.rows)]
    # Of a row number and a name, take the name.
    unique.sort(key=lambda at: bool(words.wholes(grid.column(at))))
    unique.sort(key=lambda at: not words.side_called(grid.titles[at]))
    kept = unique[:1] or varied
    if not kept:
        return _taken(grid, columns)
    labels = [" ".join(row.cells[at] for at in kept) for row in grid.rows]
    before = grid.rows[0].cells[: kept[0]][-1:]  # As in "Card 1 came first".
    title = " ".join(grid.titles[at] for at in kept).strip() or "".join(before)
    return _taken(grid, columns, labels)._replace(title=title)


def _table(grid: Grid, columns: list[int], only_whole: bool, options: Options) -> Reading | None:
    try:
        reading = prove_table(_labelled(grid, columns), options.deck)
    except NoReadingError:
        if only_whole:
            return None
        raise
    return None if only_whole and reading.proof < Proof.WHOLE_TABLE else reading


def _orders(grid: Grid, column: int, options: Options) -> Reading | None:
    """Try the cells on either side of a column as orders, without row numbers or other counts."""
    ends = range(column, max(column - _LAST_COLUMNS, 0), -1)
    spans = [range(start, end) for end in ends for start in (0, 1)]
    spans.append(range(column + 1, len(grid.titles)))
    for span in spans if words.wholes(grid.column(column)) else ():
        if not all(is_number(grid.rows[0].cells[at] or "0") for at in range(span.stop, column)):
            continue
        varied = _varied(grid, span)
        kept = varied if len(varied) == 1 else [at for at in span if grid.rows[0].cells[at]]
        labels = [", ".join(row.cells[at] for at in kept) for row in grid.rows]
        if kept and (reading := prove_orders(_taken(grid, [column], labels), options.deck)):
            return reading
    return None


def _long_table(grid: Grid, column: int, options: Options) -> Reading | None:
    """Try lines such as ``position, card, count`` as the cells of a table."""
    labels = [", ".join(row.cells[:column] or row.cells[1:]) for row in grid.rows]
    for part in lambda label: label.split(", "), lambda label: label.replace(",", "").split():
        keys = list(map(part, labels))
        fields = list(zip(*keys, strict=True)) if len(set(map(len, keys))) == 1 else []
        varied = [at for at, field in enumerate(fields) if 1 < len(set(field)) < len(field)]
        if len(varied) == 2:
            break
    else:
        return None
    found = _taken(grid, [column])
    down, across = (fields[at] for at in varied)
    rows, columns = (list(dict.fromkeys(field)) for field in (down, across))
    cells = dict(zip(zip(down, across, strict=True), found.counts[:, 0].tolist(), strict=True))
    are_labels = all(numbering(side) or not words.wholes(side) for side in (rows, columns))
    is_filled = len(cells) >= max(len(down), 4, (len(rows) * len(columns) / 2) ** (2 / 3))
    if not (are_labels and is_filled) or all(words.is_card(" ".join(key)) for key in cells):
        return None  # A rank and a suit name one card.
    table = np.array([[cells.get((row, one), 0) for one in columns] for row in rows])
    title = grid.titles[varied[0]] if len(fields) == column else ""
    title = title or "".join(field[0] for field in fields[: varied[0]][-1:])
    return prove_table(Counts(table, rows, title, columns, grid, [column]), options.deck)
