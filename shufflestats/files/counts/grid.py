"""From entries to a grid of whole numbers, without its titles, totals and percentages."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.errors import shown
from shufflestats.core.limits import MAX_TRIALS
from shufflestats.files.counts.entries import CountLine, fields_of
from shufflestats.files.counts.numbers import POINT_OR_THOUSANDS, count_up, whole, wholes
from shufflestats.files.source import Options, Origin

COUNT_TITLE = re.compile(
    r"counts?|times|freq(uency)?|occurr?ences|observed|actual|hits|tally|n", re.IGNORECASE
)
_TOTAL = re.compile(
    r"(.* )?(totals?|sums?|trials|iterations|runs|shuffles|samples)( \D*)?|all", re.IGNORECASE
)
_NO_COUNT = re.compile(
    r"(.* )?(expected|ideal|mean|average|std|stdd?ev|deviation|chi\W?(2|sq\w*)|p\W?value|"
    r"diff(erence)?|seed|size|percent(age)?|pct|share|probability)( \D*)?|.*%.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CountGrid:
    """The lines of a table that hold counts.

    Attributes
    ----------
    entries : list of Entry
        Each has as many numbers as the others. Some columns may still be labels.
    titles : tuple of str
        One for each column of numbers, or none.
    corner : str
        The title of the labels.
    totals : tuple of Entry
        The lines that say how many shuffles there were.
    left_out : tuple of str
        The lines and columns that hold no counts, in words.
    """

    entries: list[CountLine]
    titles: tuple[str, ...] = ()
    corner: str = ""
    totals: tuple[CountLine, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        """How many columns of numbers there are."""
        return len(self.entries[0].numbers)

    def column(self, at: int) -> list[str]:
        """Return one column of numbers, as they were written."""
        return [entry.numbers[at] for entry in self.entries]

    def keeping(self, columns: Sequence[int]) -> "CountGrid":
        """Return the grid with only some of its columns."""
        entries = [
            replace(entry, numbers=tuple(entry.numbers[at] for at in columns))
            for entry in self.entries
        ]
        titles = tuple(self.titles[at] for at in columns) if self.titles else ()
        return replace(self, entries=entries, titles=titles)

    def labelled_by(self, column: int) -> "CountGrid":
        """Return the grid with one column of numbers as its labels."""
        grid = self.keeping([at for at in range(self.width) if at != column])
        entries = [
            replace(entry, label=(*entry.label, label), is_marked=True)
            for entry, label in zip(grid.entries, self.column(column), strict=True)
        ]
        return replace(
            grid, entries=entries, corner=self.titles[column] if self.titles else self.corner
        )

    def counts(self, origin: Origin) -> Ints:
        """Return the numbers as an array, or refuse the first that is no count."""
        counts = []
        for entry in self.entries:
            for text in entry.numbers:
                count = whole(text)
                if count is None or not 0 <= count <= MAX_TRIALS:
                    raise origin.error(_no_count(text), entry.place)
                counts.append(count)
        return np.array(counts, dtype=np.int64).reshape(len(self.entries), self.width)

    def confirms(self, trials: int, origin: Origin) -> bool:
        """Tell whether a total is stated, and refuse one that is not this number of `trials`."""
        stated = [whole(text) for entry in self.totals for text in (*entry.label, *entry.numbers)]
        if stated and trials not in stated:
            raise origin.error(
                f"the counts add up to {trials:,}, against {shown(str(self.totals[0]))}. Some "
                "are missing or miscopied",
                self.totals[0].place,
            )
        return bool(stated)


def _no_count(text: str) -> str:
    if POINT_OR_THOUSANDS.fullmatch(text):
        return f"{shown(text)} may be a fraction, or have a point after its thousands. Drop that"
    if whole(text) is not None:
        return f"{shown(text)} is no count from 0 to {MAX_TRIALS:,}"
    return (
        f"{shown(text)} is no count. Percentages and fractions cannot be tested, since it matters "
        "how many shuffles were made"
    )


def grid_of(entries: list[CountLine], origin: Origin, options: Options) -> CountGrid:
    """Return the table among some entries."""
    others, summaries = _without_summaries(entries)
    above, body, below = _parted(_with_numbers_as_labels(others), origin)
    if _starts_with_a_header(above, body, origin, options):
        above.append(body.pop(0))
    _check_first_count(above, body[0], origin)
    totals = tuple(entry for entry in summaries if _TOTAL.fullmatch(" ".join(entry.label)))
    grid = (
        _titled(CountGrid(body, totals=totals), above[-1])
        if above
        else CountGrid(body, totals=totals)
    )
    passed = [*(above[:-1] if grid.titles else above), *below, *summaries]
    left_out = (f"{origin.unit} {entry.place} ({shown(str(entry))})" for entry in passed)
    grid = replace(grid, left_out=tuple(left_out))
    if len(body) == 1 and grid.width > 1:
        _check_label_ends(grid, origin)
        return _turned(grid)
    if len(body) > 1 and len({entry.label for entry in body}) == 1:  # Such as "Position 1 1008".
        unlabelled = [replace(entry, label=(), is_marked=False) for entry in body]
        grid = replace(grid, entries=unlabelled, corner=" ".join(body[0].label) or grid.corner)
    return _without_shares(grid)


def _check_first_count(above: list[CountLine], first: CountLine, origin: Origin) -> None:
    """Refuse a line such as "Ann, NaN" between a header and the counts, which is no title."""
    is_header = [any(map(COUNT_TITLE.fullmatch, entry.cells)) for entry in above[-2:]]
    if is_header != [True, False] or above[-1].numbers:
        return
    header = above[-2]
    is_parted_alike = ("\t" in header.text) == ("\t" in first.text)
    if is_parted_alike and len(header.cells) == 2 == len(first.numbers) + 1:
        raise origin.error(f"{shown(str(above[-1]))} has no count", above[-1].place)


def _is_summary(entry: CountLine) -> bool:
    """Tell whether an entry calls itself a total, a mean or the like."""
    name = " ".join(entry.label)
    return bool(entry.numbers and (_TOTAL.fullmatch(name) or _NO_COUNT.fullmatch(name)))


def _without_summaries(entries: list[CountLine]) -> tuple[list[CountLine], list[CountLine]]:
    """Take out the summaries above and below. Among the counts, "Sum 41" is only a name."""
    plain = [at for at, entry in enumerate(entries) if entry.numbers and not _is_summary(entry)]
    plain = [at for at in plain if not entries[at].tail] or plain
    if not plain:
        return entries, []
    outside = {at for at, entry in enumerate(entries) if _is_summary(entry)}
    outside -= set(range(plain[0], plain[-1]))
    others = [entry for at, entry in enumerate(entries) if at not in outside]
    return others, [entries[at] for at in sorted(outside)]


def _with_numbers_as_labels(entries: list[CountLine]) -> list[CountLine]:
    """Read the 2 of "2 98" as a label, where it stands among lines such as "K 77"."""
    labelled = (entry for entry in entries if len(entry.label) == 1 and not entry.is_marked)
    widths = {len(entry.numbers) for entry in labelled if entry.numbers and not entry.tail}
    return [
        replace(entry, label=entry.numbers[:1], numbers=entry.numbers[1:])
        if not entry.label and len(entry.numbers) - 1 in widths
        else entry
        for entry in entries
    ]


def _parted(
    entries: list[CountLine], origin: Origin
) -> tuple[list[CountLine], list[CountLine], list[CountLine]]:
    """Return the lines above the table, those of the table, and those below it."""

    def form(entry: CountLine) -> tuple[int, bool, bool, bool]:
        return len(entry.numbers), entry.is_marked, bool(entry.label), bool(entry.tail)

    weights: Counter[tuple[int, bool, bool, bool]] = Counter()
    for entry in reversed(entries):  # Of two lines that weigh the same, the first is a header.
        weights[form(entry)] += len(entry.numbers)
    if not weights.total():
        raise origin.error("it holds no counts")
    ((usual, _),) = weights.most_common(1)
    rows = [at for at, entry in enumerate(entries) if form(entry) == usual]
    model = entries[rows[0]]
    for at, entry in enumerate(entries):
        is_header = at == rows[0] - 1 and (count_up(entry.numbers) or entry.numbers == ("0",))
        # A line whose count is missing or misspelled begins as the others do.
        is_akin = len(entry.label) <= len(model.label) and not entry.tail
        is_akin |= any(label[:1].isdecimal() for label in entry.label[:1] or entry.numbers[:1])
        is_title = at < rows[0] and (len(entry.tail) > len(model.tail) or not entry.numbers)
        is_stray = rows[0] < at < rows[-1] or (is_akin and not is_header and not is_title)
        if form(entry) != usual and is_stray:
            raise origin.error(
                f"{shown(str(entry))} is not laid out like {shown(str(model))}. Give one table a "
                "file, with a number in every cell and no spaces within a number",
                entry.place,
            )
    return entries[: rows[0]], entries[rows[0] : rows[-1] + 1], entries[rows[-1] + 1 :]


def _starts_with_a_header(
    above: list[CountLine], body: list[CountLine], origin: Origin, options: Options
) -> bool:
    """Tell whether the first line with the table's form names its columns."""
    if len(body) < 2:
        return False
    if options.header is not None or origin.has_header:
        return options.header is not False and not above
    first = body[0].numbers
    second = body[1].numbers
    are_orders = len({"".join(sorted(title)) for title in first}) == 1 and len(set(first)) > 2
    if len(body) == 2 and are_orders:  # Such as 123, each over its count.
        return True
    # "1 2 3 4" may also be the order 1 2 3, which came four times, and "1 2" a count of 2.
    is_an_order = sorted(first[:-1]) == sorted(second[:-1])
    is_a_pair = len(first) == 2 and not body[0].label
    return count_up(first) and not is_an_order and not is_a_pair


def _titled(grid: CountGrid, header: CountLine) -> CountGrid:
    """Return the grid with a title for each column, if a header has so many."""
    for cells in (header.cells, fields_of(" ".join(header.cells))):
        extra = len(cells) - grid.width
        if extra == -1 and grid.width > 2:  # The column of labels has no title.
            return replace(grid, titles=("", *cells))
        if 0 <= extra <= len(grid.entries[0].label):
            return replace(grid, titles=cells[extra:], corner=" ".join(cells[:extra]))
    return replace(grid, corner=str(header))


def _check_label_ends(grid: CountGrid, origin: Origin) -> None:
    """Refuse a lone row such as "Run 1 944 1030", whose label may take in its first number."""
    (row,) = grid.entries
    numbers = wholes(row.numbers)
    fills_a_cell = "\t" in row.text and fields_of(row.cells[0]) == row.label
    is_open = row.label and not (row.is_marked or fills_a_cell or grid.titles)
    if is_open and numbers and 10 * numbers[0] < min(numbers[1:]):
        label = shown(" ".join(row.label))
        raise origin.error(
            f"the {numbers[0]} after {label} may be part of the label. End the label with a colon",
            row.place,
        )


def _turned(grid: CountGrid) -> CountGrid:
    """Return one row of counts as a column, with its titles as labels."""
    (row,) = grid.entries
    titles = grid.titles or ("",) * grid.width
    entries = [
        CountLine(row.place, fields_of(title), (number,), is_marked=bool(title))
        for title, number in zip(titles, row.numbers, strict=True)
        if title or not grid.titles  # An index has no title.
    ]
    totals = tuple(entry for entry in entries if _is_summary(entry))
    entries = [entry for entry in entries if not _is_summary(entry)] or entries
    return replace(grid, entries=entries, titles=(), totals=grid.totals + totals)


def _without_shares(grid: CountGrid) -> CountGrid:
    """Return the grid without columns of percentages, totals and the like, if counts remain."""
    kept = []
    names = []
    for at, title in enumerate(grid.titles or ("",) * grid.width):
        column = grid.column(at)
        are_shares = all("." in text or "%" in text for text in column)
        are_shares &= any(whole(text) is None for text in column)
        if are_shares or _TOTAL.fullmatch(title) or _NO_COUNT.fullmatch(title):
            names.append(f"the column of {shown(title or column[0])}")
        else:
            kept.append(at)
    has_labels = bool(grid.entries[0].label or grid.entries[0].tail)
    # Alone and first in its line, a column of numbers is the labels.
    if not kept or (kept == [0] and not has_labels):
        return grid
    return replace(grid.keeping(kept), left_out=(*grid.left_out, *names))
