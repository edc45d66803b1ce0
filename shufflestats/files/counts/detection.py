"""Telling counts from records, where no layout is given."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from itertools import accumulate

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.limits import MAX_COUNTS_CHARACTERS
from shufflestats.files.counts.proof import Counts, DisprovedError
from shufflestats.files.counts.reader import are_even, best_reading, first_rows, read_counts
from shufflestats.files.counts.text import text_of, whole_lines
from shufflestats.files.counts.words import COUNT_TITLE, NoReadingError, numbering
from shufflestats.files.records import Records
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.tally import Tally

_FIRST_LOOK = 2_000
_BREAKS = "\n, "
_SHARE = re.compile(r"(?<![\d.])(?:(\d+)\.(\d{1,6})\d*%?(?!\.)|(\d+)%)")
# Numbers above this are seldom the names of cards.
_HIGHEST_USUAL_CARD = 110
_FEWEST_USUAL_COUNT = 15
# Orders are no decks if those would all differ with less than this chance, as 6 of 3 cards do.
_BY_CHANCE = 0.02
# No longer list of every order fits in a file of counts.
_MOST_ORDERS = 50_000


class _Evidence(IntEnum):
    """How surely some rows hold counts. Where that is `POSSIBLE`, further rows may tell."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    PROOF = 3


def proved_counts(
    opening: str, rows: Iterator[Row], origin: Origin, options: Options
) -> Records | None:
    """Return the counts that some rows prove to be, or None for records. Refuse a doubt.

    Reading counts is slow, so it takes ever more of the rows only while they could be counts. The
    `opening` of their text comes first, since one line may be as long as the file.
    """
    text, size = opening, _FIRST_LOOK
    kept: list[Row] = []
    is_whole = False
    while not is_whole and size < MAX_COUNTS_CHARACTERS:
        is_in_doubt = (kept or len(text) > size) and not _adds_up_in_blocks(text)
        if is_in_doubt and not _evidence(_ended(text[:size]), origin, is_whole=False):
            return None
        size = min(4 * size, MAX_COUNTS_CHARACTERS)
        more, is_whole = first_rows(rows, size - len(text) * bool(kept))
        kept += more
        text = text_of(kept)
    evidence = _evidence(kept, origin, is_whole=True) if is_whole else _Evidence.LIKELY
    if evidence == _Evidence.PROOF and options.columns is None and options.group_by is None:
        return read_counts(kept, origin, options)
    if evidence >= _Evidence.LIKELY:
        raise origin.error(
            "these look like counts, not shuffles. Give --layout counts; or if each line is a "
            "deck or a hand, --layout rows"
        )
    return None


def _adds_up_in_blocks(text: str) -> bool:
    """Tell whether a text opens like a table with a line for each cell, whatever its wording."""
    for pattern in r"(?m)\b(\d{1,12})(?: times)?,?$", r"[:=>] (\d{1,12})\b", r"(?m)^ *(\d{1,12}) ":
        numbers = np.array(re.findall(pattern, text[: 10 * _FIRST_LOOK])[:-1], dtype=np.int64)
        for size in range(3, min(len(numbers) // 3, _HIGHEST_USUAL_CARD) + 1):
            blocks = numbers[: len(numbers) // size * size].reshape(-1, size)
            if not np.ptp(blocks.sum(axis=1)):
                return bool(np.ptp(numbers)) and not _are_decks(blocks)
    return False


def _ended(text: str) -> list[Row]:
    """End a text that was cut short at a late break in the fewest brackets, and close those."""
    masked = re.sub(r"""(["']).*?\1""", lambda quoted: "q" * len(quoted[0]), text)
    depths = list(accumulate((one in "([{") - (one in ")]}") for one in masked))
    breaks = [at for at in range(len(text) // 2, len(text)) if masked[at] in _BREAKS]
    end = min(breaks, key=lambda at: (depths[at], _BREAKS.index(masked[at]), -at), default=0)
    return list(whole_lines((text[:end] + ")" * depths[end]).splitlines()))


def _evidence(rows: list[Row], origin: Origin, is_whole: bool, may_retry: bool = True) -> _Evidence:
    """Weigh the best reading of some rows, which may be only the first of their source."""
    try:
        _, tally, found = best_reading(rows, Options(header=origin.has_header or None), is_whole)
    except DisprovedError as error:
        if error.tally is None or error.found is None:
            return _of_wrong_margins(error.found)
        tally, found = error.tally, error.found
    except NoReadingError as error:
        weigh = partial(_evidence, origin=origin, is_whole=is_whole, may_retry=False)
        # Shares prove it as counts would, and the reader then says why they cannot be tested.
        text, shares = _SHARE.subn(r"\1\2\3", text_of(rows))
        evidence = shares and may_retry and weigh(list(whole_lines(text.splitlines())))
        if evidence in (_Evidence.POSSIBLE, _Evidence.PROOF):
            return _Evidence(evidence)
        # A stray line, or a block with its heading, does not make records of the counts around it.
        at = sum(row.place < (error.place or 0) for row in rows)
        parts = [rows[:at], rows[:at][:-2], rows[at + 1 :], rows[:-1]] * (may_retry and at > 0)
        return min(max(map(weigh, parts), default=_Evidence.NONE), _Evidence.LIKELY)
    return _of_numbers(tally, found) if tally.orders is None else _of_orders(tally, found)


def _of_wrong_margins(found: Counts | None) -> _Evidence:
    """Weigh a table that may be cut short or miscopied, and so adds up in most of its rows."""
    if found is None or found.counts.shape[1] == 1:
        return _Evidence.NONE
    sums = found.counts.sum(axis=1)
    alike = found.counts[sums == np.median(sums)]
    is_table = len(alike) > max(2, 0.6 * len(sums)) and alike.any() and not _are_decks(alike)
    return _Evidence.LIKELY if is_table else _Evidence(_is_titled(found))


def _of_orders(tally: Tally, found: Counts) -> _Evidence:
    """Weigh counts of orders against decks with a number, such as a score, beside each."""
    listed, possible = len(tally.outcomes), min(tally.possible_orders, 10**18)
    if numbering(found.grid.column(found.places[0])) > 1:
        return _Evidence.NONE
    if np.prod(1 - np.arange(listed) / possible) < _BY_CHANCE:
        return _Evidence.PROOF
    are_ones = np.median(tally.counts) == 1 == tally.counts.min()
    if np.ptp(tally.counts) and (possible < tally.trials or are_ones):
        if _is_titled(found) and found.grid.titles[found.places[0]].lower() != "n":
            return _Evidence.PROOF
        is_sorted = list(tally.outcomes) == sorted(tally.outcomes)
        if is_sorted or _is_titled(found) or found.grid.rows[0].keys >= found.places[0] > 0:
            return _Evidence.LIKELY
    return _Evidence(possible <= _MOST_ORDERS)


def _of_numbers(tally: Tally, found: Counts) -> _Evidence:
    """Weigh a table or a line of counts against cards that are named by numbers."""
    counts, labels, grid = found.counts, found.rows, found.grid
    is_large = counts.max() > max(_HIGHEST_USUAL_CARD, 2 * tally.n)
    if _are_decks(counts) or _are_decks(counts.T):
        is_both = is_large and tally.is_whole_table and tally.n > 2
        return _Evidence.LIKELY if is_both else _Evidence.NONE
    if len(tally.counts) > 1:  # Two hands can add up alike by chance.
        is_proved = len(tally.counts) > 2 and (is_large or tally.is_whole_table)
        is_likely = is_large and tally.n > 2
        return _Evidence.PROOF if is_proved else _Evidence(1 + int(is_likely))
    if _is_titled(found):  # A decklist has counts too.
        return _Evidence.LIKELY if is_large or counts.min() > 4 else _Evidence.NONE
    # A number beside several cells is more likely a hand's seed or score.
    varied = sum(len(set(grid.column(at))) > 1 for at in range(len(grid.titles)))
    is_large |= len(labels) > 3 and counts.min() >= _FEWEST_USUAL_COUNT and are_even(tally)
    is_level = 2 * counts.min() > np.median(counts) and 2 * len(np.unique(counts)) > counts.size
    is_level |= bool(labels) and grid.rows[0].keys > 0
    is_line = (grid.rows[0].keys or varied <= 2) and (tally.n > 2 or labels)
    return _Evidence.LIKELY if is_line and is_large and is_level else _Evidence.NONE


def _is_titled(found: Counts) -> bool:
    return any(COUNT_TITLE.fullmatch(found.grid.titles[at]) for at in found.places)


def _are_decks(lines: Ints) -> bool:
    """Tell whether some lines of numbers are more like records than like counts.

    They are if each holds the same numbers, if a lone one is evenly spaced, or if the digits of
    each number are a deck, such as 3142, or a riffle, such as 1101001.
    """
    ordered = np.sort(lines, axis=1)
    numerals = set(map(str, lines.ravel().tolist()))
    if len({"".join(sorted(one.replace("0", ""))) for one in numerals}) == 1 < len(numerals):
        return True
    if len(set("".join(numerals))) == 2 and min(map(len, numerals)) > 3:
        return True
    steps = np.diff(ordered[:1]).ravel()
    if len(lines) == 1:
        return len(steps) > 1 and not np.ptp(steps)
    return bool(steps.any() and (ordered == ordered[:1]).all())
