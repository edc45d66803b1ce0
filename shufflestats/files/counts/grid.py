"""Finding the block of like lines that holds the counts, with its header."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from shufflestats.core.errors import shown
from shufflestats.files.counts import words
from shufflestats.files.counts.text import Line
from shufflestats.files.counts.words import NoReadingError, is_number, numbering, wholes

DROP_IT = "If it is no count, put # before it"
# Lines are alike if they have as many cells. A label such as "Sum 41" may add some, at either end.
_LIKENESSES: tuple[Callable[[Line], Hashable], ...] = (
    lambda one: (one.style, len(one.cells), is_number(one.cells[-1]) or is_number(one.cells[0])),
    lambda line: (line.style, is_number(line.cells[-1])),
    lambda line: (line.style, is_number(line.cells[0])),
)


class Grid(NamedTuple):
    """Lines of equally many cells, a title or "" for each column, and other lines of numbers."""

    rows: list[Line]
    titles: tuple[str, ...]
    outside: tuple[Line, ...]

    def column(self, at: int) -> list[str]:
        """Return the cells of one column."""
        return [row.cells[at] for row in self.rows]


def name_of(line: Line) -> str:
    """Return what a line calls its numbers: its keys, or else the first cell that is no number."""
    cells = (" ".join(line.cells[: line.keys]), *line.cells)
    return next((cell for cell in cells if cell and not is_number(cell)), "")


def choice(grid: Grid, columns: Sequence[int]) -> str:
    """Return the advice to name one of some columns, each shown by its first cell."""
    flags = (f"--columns {at + 1} for {grid.titles[at]} {grid.rows[0].cells[at]}" for at in columns)
    return " ".join(f"Give {' or '.join(flags)}".split())


def _has_number(line: Line) -> bool:
    return any(map(is_number, line.cells[line.keys :]))


def grid_in(lines: list[Line], header: bool | None) -> Grid:
    """Return the longest run of like lines, if no other line may hold a count."""
    numbered = [at for at, line in enumerate(lines) if _has_number(line)]
    plain = [at for at in numbered if not words.is_summary(name_of(lines[at]))] or numbered
    if not plain:
        raise NoReadingError("it holds no counts. Give a label and a count a line, as in 'a: 1008'")
    numbers = [sum(map(is_number, line.cells)) for line in lines]
    refusals = []
    for likeness in _LIKENESSES:
        # Between two counts, "Total 41" is only a name.
        shapes = {at: likeness(lines[at]) for at in numbered if plain[0] <= at <= plain[-1]}
        runs = [list(run) for shape, run in groupby(range(len(lines)), shapes.get) if shape]
        run = max(runs[::-1], key=lambda run: sum(numbers[at] for at in run))
        try:
            rows = _evened(lines[run[0] : run[-1] + 1])
            return _grid(lines[: run[0]], rows, lines[run[-1] + 1 :], header)
        except NoReadingError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _evened(rows: list[Line]) -> list[Line]:
    """Join the surplus cells of each line into its label, which is where the shortest has words."""
    shortest = min((row.cells for row in rows), key=len)
    width = len(shortest)
    start = next((at for at, cell in enumerate(shortest) if not is_number(cell)), 0)
    evened = []
    for row in rows:
        label = row.cells[start : start + len(row.cells) - width + 1]
        if len(label) > 1 and (width == 1 or all(map(is_number, label))):
            raise NoReadingError(f"{shown(str(row))} has more numbers than other lines", row.place)
        cells = (*row.cells[:start], " ".join(label), *row.cells[start + len(label) :])
        evened.append(row._replace(cells=cells, keys=max(row.keys - len(label) + 1, 0)))
    return evened


def _grid(above: list[Line], rows: list[Line], below: list[Line], header: bool | None) -> Grid:
    """Find the titles of some rows, and refuse any line around them that may be one more."""
    for upper, line in pairwise(above[-2:]):  # A line between a header and its rows is one of them.
        is_header = upper.style == rows[0].style != "" and len(upper.cells) == len(rows[0].cells)
        is_header &= words.COUNT_TITLE.fullmatch(upper.cells[-1]) is not None
        if is_header and not words.COUNT_TITLE.fullmatch(line.cells[-1]):
            raise _stray(line, rows[0])
    titles = _titles_above(above, rows[0])
    may_be_headed = len(rows) > 1 and sum(map(bool, titles)) < 2
    if may_be_headed and (_is_header(rows) if header is None else header):
        titles, rows = _titles(rows[0], rows[1]), rows[1:]
    elif any(titles):
        above = [line for line in above[:-1] if _titles(line, rows[0])[1:] != titles[1:]]
    first = rows[0]
    forms = {words.form_of(row.cells[0]) for row in rows}
    is_headed = len(forms) == 1 or sum(map(bool, titles)) > 1
    for line in (*above, *below):
        name = name_of(line)
        if words.is_summary(name) or words.MAYBE_DERIVED.fullmatch(name):
            continue
        is_next = bool(below) and line is below[0] and len(first.cells) > 1
        has_count = any(words.whole(cell) is not None for cell in line.cells[line.keys :])
        is_akin = words.form_of(line.cells[0]) in forms or not name
        ends = ((line.cells[at], first.cells[at]) for at in (0, -1))
        is_alike = line.style == first.style and any(
            a == b or is_number(a) & is_number(b) for a, b in ends
        )
        is_title = line.place <= first.place and is_headed and not words.is_card(name)
        is_title &= name.split()[-1:] != name_of(first).split()[-1:]
        # The next line is one more even if its count is missing, or its label holds a separator.
        is_broken = is_next and line.style not in ("", ":") and first.style not in ("", ":")
        is_broken &= len(line.cells) == len(first.cells)
        is_broken |= is_akin and is_next
        if is_broken or (has_count and (is_akin or (is_alike and not is_title))):
            raise _stray(line, first)
    return Grid(rows, titles, tuple(filter(_has_number, (*above, *below))))


def _stray(line: Line, model: Line) -> NoReadingError:
    problem = f"{shown(str(line))} is not laid out like {shown(str(model))}"
    advice = f"Give one table a file, with a number in every cell. {DROP_IT}"
    return NoReadingError(f"{problem}. {advice}", line.place)


def _are_titles(cells: Sequence[str]) -> bool:
    """Tell whether the numbers among some cells rise as labels do, or are orders, or are ranks."""
    numbers = list(filter(is_number, cells))
    if numbering(numbers) > (len(numbers) < 3) and wholes(numbers) == sorted(wholes(numbers)):
        return True
    are_orders = len(set(numbers)) > 2 and len({"".join(sorted(one)) for one in numbers}) == 1
    are_ranks = all(map(words.is_card, cells)) and max(len(numbers), 2) < len(set(cells))
    return are_orders or are_ranks


def _is_header(rows: list[Line]) -> bool:
    """Tell whether the first of some like lines names the columns."""
    first, second = (row.cells for row in rows[:2])
    # "1 2 3 4" may be the order 1 2 3, which came four times, and "Card 1 2" a count of 2.
    spans = (slice(-1), slice(1, None), slice(1, -1))[: 2 + (len(first) > 3)]
    is_data = any(sorted(first[span]) == sorted(second[span]) for span in spans)
    is_data |= first[0] == second[0] and not is_number(first[0])
    if is_data or len(first) < 3 or not all(is_number(cell or "0") for cell in second[1:]):
        return False
    titles = first if is_number(first[0]) else first[1:]
    return _are_titles(titles) and (len(rows) == 2 or numbering(titles) != 1)


def _titles_above(above: list[Line], row: Line) -> tuple[str, ...]:
    """Return the titles that the last lines above a row give to its columns."""
    titles = [("",) * len(row.cells)] * 2
    for line in above[-2:]:
        is_header = not _has_number(line) or _are_titles(line.cells) or _are_titles(line.cells[1:])
        titles.append(_titles(line, row) if is_header or line.cells == ("0",) else titles[0])
    upper, lower = titles[-2:]
    if not any(upper[1:]) or len(above[-1].cells) > 1 or _has_number(above[-1]):
        return lower
    # Under the titles of the columns, pandas gives that of the labels a line of its own.
    return lower if all(lower) else (str(above[-1]), *upper[1:])


def _titles(header: Line, row: Line) -> tuple[str, ...]:
    """Return a title for each cell of a row, if a header has that many, or all but the labels'."""
    width = len(row.cells)
    # A header with numbers in it may have been split at its spaces as well as its commas.
    pieces = str(header).split() if row.style in ("", ":") or header.cells[width:] else []
    if width == 2 == len(header.cells) + 1 >= len(pieces) + 1 and not _has_number(header):
        return ("", str(header)) if words.COUNT_TITLE.fullmatch(str(header)) else (str(header), "")
    ways = [header.cells, pieces]
    if _has_number(header):  # Titles of two words each, such as "Pos 1  Pos 2".
        ends = range(len(pieces), 0, -2)[::-1]
        ways.append([" ".join(pieces[max(at - 2, 0) : at]) for at in ends])
    labels = max((at + 1 for at, cell in enumerate(row.cells) if not is_number(cell)), default=0)
    for untitled in (0, 1, max(labels, row.keys)):
        for titles in ways:
            if len(titles) == width - untitled:
                return ("",) * untitled + tuple(titles)
    return ("",) * width


def unwrapped(lines: list[Line]) -> list[Line]:
    """Join labels over counts over more labels over more counts, as R prints a long table."""
    start = len(lines)
    while start > 1 and not name_of(last := lines[start - 1]):
        if len(str(lines[start - 2]).split()) % len(last.cells):
            break
        start -= 2
    labels, counts = (tuple(" ".join(map(str, lines[at::2])).split()) for at in (start, start + 1))
    if len(lines) - start < 4 or len(lines[start + 1].cells) < 3:
        return lines
    if any(map(is_number, labels)) and not _are_titles(labels):
        return lines
    place = lines[start].place
    return [*lines[:start], Line(place, labels, len(labels)), Line(place, counts)]


def in_long_form(lines: list[Line]) -> Iterator[list[Line]]:
    """Yield a line for each cell of a table that may be printed in pieces, for each such way."""
    filled = []
    before: tuple[str, ...] = ()
    for line in lines:  # pandas leaves a first label blank where it repeats.
        cells = tuple(str(line).split()) if _has_number(line) and not line.style else ()
        before = before[: max(len(before) - len(cells), 0)] + cells if cells else ()
        filled.append(line._replace(cells=before or line.cells))
    yield filled
    sections = []
    headings: list[Line] = []
    for are_headings, run in groupby(lines, _is_heading):  # Each block repeats the same labels.
        if are_headings:
            headings = list(run)
        for line in run if headings else ():
            titles = _titles_above(headings, line)[1:] if line.cells[2:] else (str(headings[-1]),)
            pairs = zip(titles, line.cells[1:], strict=False)
            sections += [Line(line.place, (line.cells[0], *pair), 2) for pair in pairs]
    yield sections


def _is_heading(line: Line) -> bool:
    """Tell whether a line is a header, such as "position 7 8 9", or a heading: "Position 7"."""
    is_called = line.cells[0].isalpha() and words.side_called(line.cells[0])
    numbers = [] if line.keys else wholes(line.cells[bool(is_called) :])
    is_run = bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return is_run or not _has_number(line)
