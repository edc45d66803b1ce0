"""Tables of cards by positions, whole or in part. Their margins confirm them."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.files.counts.entries import CountLine
from shufflestats.files.counts.grid import CountGrid
from shufflestats.files.counts.kinship import is_a_card
from shufflestats.files.counts.labels import (
    fixed_order,
    kinds_in,
    numbered,
    places_in,
    short_labels,
    side_called,
)
from shufflestats.files.counts.numbers import are_numbering, count_up
from shufflestats.files.source import Options, Origin
from shufflestats.files.tally import Side, Tally

_OPPOSITE: dict[Side, Side] = {"card": "position", "position": "card", "": ""}


class _LabelledCounts(NamedTuple):
    """Counts, the labels of their rows and columns (or none), and what the columns are."""

    counts: Ints
    rows: list[str]
    columns: list[str]
    side: Side

    def turned(self) -> "_LabelledCounts":
        return _LabelledCounts(self.counts.T, self.columns, self.rows, _OPPOSITE[self.side])


def table_in(grid: CountGrid, origin: Origin, options: Options) -> Tally | None:
    """Return the tally of a grid whose margins are those of whole shuffles, if they are."""
    table = _table(grid, origin)
    if table is None:
        return None
    return _tally(table, options.deck) or _tally(table.turned(), options.deck)


def margins_error(grid: CountGrid, origin: Origin, options: Options) -> ShuffleStatsError:
    """Return the error that says why a grid is no table of whole shuffles."""
    table = _table(grid, origin)
    assert table is not None
    if table_in(grid, origin, Options()):
        return origin.error(
            f"its table does not fit the deck {shown(str(options.deck))}: one side needs each "
            "different card, or each position"
        )
    across = table.counts.sum(axis=1)
    down = table.counts.sum(axis=0)
    if np.allclose(across, 100, atol=3) or np.allclose(down, 100, atol=3):
        advice = "If these are percentages, give the counts themselves"
    elif len(across) == len(down) and not (np.ptp(across) and np.ptp(down)):
        advice = (
            "Either the program loses and repeats cards, as picks with replacement do, or the "
            "lines were counted in separate runs: then give one line at a time"
        )
    else:
        advice = "Look for a miscopied count. If some numbers are none, give --header or --columns"
    return origin.error(
        f"its rows add up to {_span(across)} and its columns to {_span(down)}, which shuffles "
        f"cannot give: each puts one card at each position. {advice}"
    )


def _span(sums: Ints) -> str:
    if not np.ptp(sums):
        return f"{sums[0]:,} each"
    return f"between {sums.min():,} and {sums.max():,}"


def pivoted(grid: CountGrid) -> CountGrid:
    """Return the table that lines such as ``position, card, count`` spell out, or else `grid`."""
    keys = [entry.label + entry.numbers[:-1] for entry in grid.entries]
    if len({len(key) for key in keys}) > 1 or all(is_a_card(" ".join(key)) for key in keys):
        return grid
    varied = [field for field in zip(*keys, strict=True) if len(set(field)) > 1]
    places = tuple(str(entry.place) for entry in grid.entries)
    if len(varied) == 1 and 1 < len(set(places)) < len(places):  # A mapping on each line.
        varied.insert(0, places)
    if len(varied) == 3 and count_up(varied[0]):  # The lines are numbered.
        varied.pop(0)
    if len(varied) != 2:
        return grid
    rows = list(Counter(varied[0]))
    columns = list(Counter(varied[1]))
    counts = dict(zip(zip(*varied, strict=True), grid.column(-1), strict=True))
    is_filled = len(keys) > max(len(rows), len(columns), len(rows) * len(columns) / 3)
    if len(counts) < len(keys) or not is_filled:
        return grid
    place = grid.entries[0].place
    entries = [
        CountLine(
            place, (row,), tuple(counts.get((row, column), "0") for column in columns), (), True
        )
        for row in rows
    ]
    return replace(grid, entries=entries, titles=tuple(columns), corner="")


def _table(grid: CountGrid, origin: Origin) -> _LabelledCounts | None:
    """Return a grid's counts and labels, if it has at least two rows and two columns of counts."""
    has_labels = bool(grid.entries[0].label)
    titled = [at for at, title in enumerate(grid.titles) if not title or side_called(title)]
    labels = titled[0] if len(titled) == 1 else 0
    if grid.width > 1 and not has_labels and (len(titled) == 1 or are_numbering(grid.column(0))):
        # A square table of a few shuffles may have a first column of 0, 1, 2.
        counts = grid.counts(origin)
        if np.ptp([*counts.sum(axis=0), *counts.sum(axis=1)]):
            grid = grid.labelled_by(labels)
    if min(grid.width, len(grid.entries)) < 2:
        return None
    rows, row_words = short_labels([entry.label for entry in grid.entries])
    columns, column_words = short_labels([title.split() for title in grid.titles] or [[]])
    side = side_called(column_words) or _OPPOSITE[side_called(f"{grid.corner} {row_words}")]
    return _LabelledCounts(grid.counts(origin), _usable(rows), _usable(columns), side)


def _usable(labels: list[str]) -> list[str]:
    return labels if all(labels) and len(set(labels)) == len(labels) else []


def _tally(table: _LabelledCounts, deck: DeckSpec | None) -> Tally | None:
    """Return the tally of a table whose rows each hold every shuffle once, if they can."""
    counts = table.counts
    trials = counts[0].sum()
    if np.ptp(counts.sum(axis=1)) or not trials:
        return None
    columns = table.columns or numbered(counts.shape[1])
    rows = table.rows or numbered(len(counts))
    across, are_columns_fixed = fixed_order(columns)
    down, are_rows_fixed = fixed_order(rows)
    copies = np.ones(len(columns), dtype=np.int64)
    if deck is not None:
        kinds = kinds_in(deck)
        has_repeats = len(kinds) < len(deck)
        places = places_in(list(kinds), columns)
        if len(columns) != len(kinds) or (has_repeats and table.columns and places is None):
            return None
        copies = np.array(list(kinds.values()))
        if places is not None and table.columns:
            across = np.argsort(places).tolist()
            are_columns_fixed = True
        elif (places := places_in(list(kinds), rows)) is not None and not has_repeats:
            down = np.argsort(places).tolist()
            are_rows_fixed = True
    counts = counts[np.ix_(down, across)]
    if deck is None and len(rows) > len(columns):  # Every position is there, and so every copy.
        copies = np.maximum(counts.sum(axis=0) // trials, 1)
    # No card can be at two positions in one shuffle.
    if len(counts) > copies.sum() or (counts.sum(axis=0) > trials * copies).any():
        return None
    side = "card" if copies.max() > 1 else table.side
    if not side and are_numbering(rows) != are_numbering(columns):  # Positions have no names.
        side = "position" if are_numbering(columns) else "card"
    outcomes = tuple(columns[at] for at in across)
    lines = tuple(rows[at] for at in down)
    return Tally(counts, outcomes, lines, copies, side, are_columns_fixed and are_rows_fixed)
