"""Counts of the steps between entries of a row, and the numbering of cards that look alike."""

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks
from shufflestats.engine.gathers import suits_byte_lanes, transposed

_LANES = 256
# In rows up to this long, a step fits a signed byte.
_MOST_LANE_ENTRIES = 128


def _steps_loops(rows: Decks, lag: int, group_of: Ints, groups: int) -> Ints:
    counts = np.zeros((groups, len(rows)), dtype=np.int16)
    middle = len(group_of) // 2
    for first in range(0, len(rows), _LANES):  # Neighbouring counts of one deck would wait in line.
        block = rows[first : first + _LANES]
        tallies = counts[:, first : first + _LANES]
        for place in range(lag, rows.shape[1]):
            for trial in range(len(block)):
                step = np.uint32(middle + block[trial, place] - block[trial, place - lag])
                tallies[group_of[step], trial] += 1
    return counts


@with_kernel(_steps_loops)
def _step_counts(rows: Decks, lag: int, group_of: Ints, groups: int) -> Ints:
    steps = len(group_of) // 2 + rows[:, lag:].astype(np.intp) - rows[:, :-lag]
    cells = group_of[steps].astype(np.intp) * len(rows) + np.arange(len(rows))[:, None]
    counts = np.bincount(cells.ravel(), minlength=groups * len(rows))
    return counts.reshape(groups, len(rows)).astype(np.int16)


def _steps_in_lanes_loops(columns: Ints, lag: int, group_of: Ints, groups: int) -> Ints:
    # Wherever the group changes, the steps from there up leave the old group for the new one.
    n, trials = columns.shape
    middle = len(group_of) // 2
    lowest = max(-middle, -_MOST_LANE_ENTRIES)
    counts = np.zeros((groups, trials), dtype=np.int16)
    counts[group_of[middle + lowest]] = n - lag
    steps = np.full((n + 3, _LANES), -128, dtype=np.int8)  # Spare rows are below every edge.
    beyond = np.empty(_LANES, dtype=np.uint8)
    for first in range(0, trials, _LANES):
        for place in range(n - lag):
            earlier = columns[place, first : first + _LANES]
            later = columns[place + lag, first : first + _LANES]
            for lane in range(len(later)):
                steps[place, lane] = later[lane] - earlier[lane]
        for step in range(lowest + 1, min(len(group_of) - middle, _MOST_LANE_ENTRIES)):
            if group_of[middle + step] == group_of[middle + step - 1]:
                continue
            old = counts[group_of[middle + step - 1], first : first + _LANES]
            new = counts[group_of[middle + step], first : first + _LANES]
            edge = np.int8(step)
            beyond[:] = 0
            for place in range(0, n - lag, 4):
                for lane in range(_LANES):
                    count = beyond[lane]
                    for row in range(4):
                        count += steps[place + row, lane] >= edge
                    beyond[lane] = count
            for lane in range(len(old)):
                old[lane] -= beyond[lane]
            for lane in range(len(new)):
                new[lane] += beyond[lane]
    return counts


@with_kernel(_steps_in_lanes_loops)
def _step_counts_by_column(columns: Ints, lag: int, group_of: Ints, groups: int) -> Ints:
    return _step_counts.vectorized(columns.T, lag, group_of, groups)


def step_counts(rows: Decks, lag: int, group_of: Ints, groups: int) -> Ints:
    """Count each row's differences between entries `lag` apart, by group, as ``(groups, rows)``.

    The entries are less than a row's length. The middle of `group_of` is the group of a difference
    of 0.
    """
    if suits_byte_lanes(rows) and lag < rows.shape[1] <= _MOST_LANE_ENTRIES:
        return _step_counts_by_column(transposed(rows), lag, group_of, groups)
    return _step_counts(rows, lag, group_of, groups)


def _renumber_loops(kinds: Decks, cards_by_kind: Ints, firsts: Ints) -> Decks:
    out = np.empty_like(kinds)
    cursors = np.empty_like(firsts)
    for trial in range(len(kinds)):
        for kind in range(len(firsts)):
            cursors[kind] = firsts[kind]
        for position in range(kinds.shape[1]):
            kind = kinds[trial, position]
            out[trial, position] = cards_by_kind[cursors[kind]]
            cursors[kind] += 1
    return out


@with_kernel(_renumber_loops)
def numbered_in_turn(kinds: Decks, cards_by_kind: Ints, firsts: Ints) -> Decks:
    """Return decks in which the copies of each kind lie in their starting order.

    `cards_by_kind` lists the starting positions kind after kind, each kind from ``firsts[kind]``.
    These decks are not uniform when the real ones are, so their fair laws must be simulated.
    """
    out = np.empty_like(kinds)
    np.put_along_axis(out, np.argsort(kinds, axis=1, kind="stable"), cards_by_kind, axis=1)
    return out
