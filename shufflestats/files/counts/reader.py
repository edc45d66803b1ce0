"""From rows of cells to records that hold counts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import counted, listing
from shufflestats.core.limits import MAX_COUNTS_CHARACTERS, MAX_TRIALS
from shufflestats.files.contents import Contents
from shufflestats.files.counts.entries import entries_of, with_thousands_rejoined
from shufflestats.files.counts.grid import COUNT_TITLE, CountGrid, grid_of
from shufflestats.files.counts.line import line_in
from shufflestats.files.counts.numbers import is_numeral
from shufflestats.files.counts.orders import orders_in
from shufflestats.files.counts.table import margins_error, pivoted, table_in
from shufflestats.files.majority import commonest
from shufflestats.files.records import Records
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.tally import NO_LIMIT, Tally

_OBJECT = re.compile(r"(?:^|[\[,])\s*\{([^{}]*)\}")
_MEMBER = re.compile(r"""\b(\w+)["']?\s*:\s*(\[[^\[\]]*\]|"[^"]*"|[^,]+)""")
_KEY = re.compile(r"(?:^|[\s,;]+)([A-Za-z]\w*) ?[:=] *")
_MOST_MEMBERS = 4


def read_counts(rows: Iterable[Row], origin: Origin, options: Options) -> Records:
    """Return the counts in some rows: of one position, of one card, of a table, or of orders.

    Examples
    --------
    >>> rows = [Row(1, ["ab: 1,010 (50.5%)"]), Row(2, ["ba: 990 (49.5%)"])]
    >>> read_counts(rows, Origin("a post"), Options())
    a post: the counts of 2,000 shuffles of 2 cards (layout: counts).
    Read as the counts of 2 orders of a, b (a b: 1,010; b a: 990).
    """
    if options.limit is not None:
        raise origin.error(NO_LIMIT)
    kept = []
    characters = 0
    for row in rows:
        characters += len(row.cells) + sum(map(len, row.cells))
        if characters > MAX_COUNTS_CHARACTERS:
            raise origin.error(f"a table of counts may have {MAX_COUNTS_CHARACTERS:,} characters")
        if row.cells:
            kept.append(row)
    return _records(kept, origin, options, options.deck)


def _records(rows: list[Row], source: Origin, options: Options, deck: DeckSpec | None) -> Records:
    origin = replace(source, notes=list(source.notes))
    tally, grid = tally_in(rows, origin, replace(options, deck=deck))
    if not 0 < tally.trials <= MAX_TRIALS:
        raise origin.error(f"its counts add up to {tally.trials:,}, not 1 to {MAX_TRIALS:,}")
    notes = [_reading(tally), *origin.notes]
    if grid.left_out:
        notes.append(f"Not taken as counts: {listing(grid.left_out)}.")
    if abs(tally.trials - 100) <= 1:
        notes.append("They add up to about 100. If they are percentages, give the counts.")
    names = tally.cards or tally.outcomes
    return Records(
        layout="counts",
        names=np.array(names),
        cards=np.empty((0, tally.n), dtype=np.intp),
        source=origin.name,
        notes=tuple(notes),
        left_out=0,
        problems=(),
        _contents=Contents(tuple(np.repeat(names, tally.copies).tolist()), tally.n, "name"),
        _unit=origin.unit,
        _places=np.empty(0, dtype=np.intp),
        _after_gap=np.empty(0, dtype=np.bool_),
        _tally=tally,
        _read_with_deck=partial(_records, rows, source, options),
    )


def tally_in(rows: Sequence[Row], origin: Origin, options: Options) -> tuple[Tally, CountGrid]:
    """Return the counts in some rows, and the grid that they were found in."""
    rows = _rows_of_objects(rows) or _rows_of_settings(rows)
    rejoined = with_thousands_rejoined(rows)
    # Commas part cells in "top: 100,200,300" and "Song 1,950", if margins or numbering say so.
    # But the pieces of "1,510, 1,490" add up too, so there the whole numbers come first.
    for parting in (rejoined, rows) if rejoined else ():
        with suppress(ShuffleStatsError):
            grid = grid_of(entries_of(parting, origin, options), origin, options)
            tally = table_in(grid, origin, options)
            if tally is None and grid.width == 2 and parting is rows:
                tally = line_in(grid, origin, options)
            if tally is not None:
                return tally, grid
    grid = grid_of(entries_of(rejoined or rows, origin, options), origin, options)
    # The rows of a square table may pass for orders: 0 500 500 over 500 0 500.
    is_square = grid.width - len(grid.entries) in (0, 1)  # One column may number the rows.
    tally = table_in(grid, origin, options) if is_square else None
    if tally is None or not tally.is_whole_table:
        # Between the labels and the column that was named, there may be other counts.
        grids = list(_with_shorter_labels(grid)) if options.columns else [grid]
        tally = next(filter(None, (orders_in(one, origin, options) for one in grids)), None)
        if pivoted(grid) is grid:
            grid = grids[-1]
    if tally is None:
        grid = pivoted(grid)
        tally = table_in(grid, origin, options) or line_in(grid, origin, options)
    if tally is None:
        raise margins_error(grid, origin, options)
    return tally, grid


def _rows_of_objects(rows: Sequence[Row]) -> list[Row]:
    """Return a header and a row for each object such as ``{"card": 1, "count": 1008}``, if any."""
    text = ",".join(cell for row in rows for cell in row.cells)
    objects = [dict(_MEMBER.findall(members)) for members in _OBJECT.findall(text)]
    keys = list(objects[0]) if len(objects) > 1 else []
    are_alike = all(list(members) == keys for members in objects)
    if not are_alike or len(keys) > _MOST_MEMBERS or not any(map(COUNT_TITLE.fullmatch, keys)):
        return []
    lines = [keys, *(list(members.values()) for members in objects)]
    return [Row(rows[0].place, cells) for cells in lines]


def _rows_of_settings(rows: Sequence[Row]) -> Sequence[Row]:
    """Turn lines such as ``card=1 count=1008`` into their values, under one header."""
    parts = [_KEY.split(",".join(row.cells)) for row in rows]
    keys = commonest(tuple(part[1::2]) for part in parts) if rows else ()
    if not (1 < len(keys) <= _MOST_MEMBERS and any(map(COUNT_TITLE.fullmatch, keys))):
        return rows
    lines = [at for at, part in enumerate(parts) if tuple(part[1::2]) == keys and not part[0]]
    if len(lines) < 2:
        return rows
    table = list(rows)
    for at in lines:
        table[at] = Row(rows[at].place, parts[at][2::2])
    table.insert(lines[0], Row(rows[lines[0]].place, list(keys)))
    return table


def _with_shorter_labels(grid: CountGrid) -> Iterator[CountGrid]:
    """Yield the grid, then with the last number of each label dropped, while all still differ."""
    yield grid
    while all(len(entry.label) > 1 and is_numeral(entry.label[-1]) for entry in grid.entries):
        entries = [replace(entry, label=entry.label[:-1]) for entry in grid.entries]
        if len({entry.label for entry in entries}) < len(entries):
            return
        grid = replace(grid, entries=entries)
        yield grid


def _reading(tally: Tally) -> str:
    """Say what the counts were read as, with enough of them that a misreading shows."""
    pairs = zip(tally.outcomes, tally.counts[0].tolist(), strict=True)
    counts = [f"{outcome}: {count:,}" for outcome, count in pairs]
    some = "; ".join(counts if len(counts) <= 3 else [*counts[:2], "...", counts[-1]])
    if tally.orders is not None:
        orders = counted(len(counts), "order")
        reading = f"Read as the counts of {orders} of {listing(tally.cards)} ({some})."
        if len(counts) < tally.possible_orders:
            reading += " Any order that is not listed counts as 0."
        return reading
    if tally.is_whole_table:
        return f"Read as a table of cards by positions (first line: {some})."
    if len(tally.counts) > 1:
        what = f"{len(tally.counts):,} lines of a table of cards by positions (the first: {some})"
    elif tally.side == "card":
        what = f"how often each card came to one position ({some})"
    elif tally.side == "position":
        what = f"how often one card came to each position ({some})"
    else:
        what = f"the counts of one position's cards, or of one card's positions ({some})"
    if tally.has_repeats:
        return f"Read as {what}. Their fair shares are those of the deck."
    return f"Read as {what}. They are taken to be equally likely; if cards repeat, give --deck."
