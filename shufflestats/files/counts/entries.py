"""From rows of cells to entries: a label and some numbers each, however the line was split."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from shufflestats.files.counts.numbers import NUMBER, is_numeral
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.spelling import bare

_ARROW = r"(?:--?>|=>|[→⇒:=])"
_PAIR = re.compile(rf"{_ARROW}\s*({NUMBER})(?![\w.%/]|[\"']?\s*{_ARROW})")
_MARK = re.compile(rf"{_ARROW}|\s[-\u2013\u2014]\s(?=[0-9])")
# Between letters, as in O'Brien, an apostrophe is no quote.
APOSTROPHE = r"(?<=[^\W\d])'(?=[^\W\d])"
_IN_FIELD = r"[^\s,;:|()\[\]{}\"']"
_FIELD = re.compile(rf"(?:{NUMBER})(?!{_IN_FIELD})|(?:{_IN_FIELD}|{APOSTROPHE})+")
_BAR = re.compile(r"[#*=+\-\u2013\u2014─-▟■.>→⇒]+")
# A row number or a spreadsheet's error is no comment.
_COMMENT = re.compile(r"#(?![0-9]|\t|N/A|[A-Z/0]+[!?])|//|```|dtype[:=]|Name:")
_ELLIPSIS = re.compile(r"(?<![\w.])(\.{3}|…|⋮)(?![\w.])")
# What follows a count and is none: "(10.1%)", "times (expected 1000)".
_ASIDE = re.compile(r"(?<=[0-9])( times?)? +\([^()]*\)\s*$")
# The total after a count: "1008/6000", "1008 times out of 6000 = 16.8%".
_OUT_OF = re.compile(
    rf"(?<=[\s:=>])({NUMBER})(?: times?)?(?:\s?/\s?|\s(?:out\s)?of\s)({NUMBER})"
    r"(?:\s[a-z]+)?(?:\s+\([^()]*\)|[\s=]+[0-9]*\.[0-9]+%?|[\s=]+[0-9]+%)?$"
)
_FRACTION = re.compile(rf"(?<![\w./])({NUMBER})/({NUMBER})(?![\w./])")
# Go names a mapping before it prints it.
_MAP = re.compile(r"\bmap\[")
# Browsers, Node and C# put the length first: "(4) [", "Map(4) {", "int[4] {".
_LENGTH = re.compile(r"(?<!\S)(?:(?:[A-Z]\w*)?\([0-9]+\)|(?:int|long)\[[0-9]+\])\s*(?=[\[{])")
# R heads the columns of a matrix with [,1] and its rows with [1,].
_R_INDEX = re.compile(r"\[[,\t]([0-9]+)\]|\[([0-9]+)[,\t]\]")
# ('a', 5) or ((2, 1), 5), as `most_common` prints them.
_TUPLE = re.compile(
    r"""\(('[^']*'|"[^"]*"|\([^()]*\)|[^\s,()]+)[,\s]+([0-9]+)\)(?=[,\s]*(\(|\]|$))"""
)
# R begins each line of a vector with a place.
_R_PLACE = re.compile(r"\s*\[([0-9]+)\]\s+(?=[0-9][0-9\s]*$)")
# Between one list or mapping and the next, or the next key.
_BETWEEN_LISTS = re.compile(r"(?<=[\]}])\)?[\s,]+(?=\(?[\[{]|[^:=\[\]{}]{1,100}:)")
_LISTED = re.compile(r"[0-9]\n[0-9][0-9,]*[\])}]*$")
_SPACED_THOUSANDS = re.compile(r"(?<=[0-9])[\u00a0\u202f\u2009](?=[0-9]{3}(?![0-9]))")


@dataclass(frozen=True)
class CountLine:
    """One line of a table.

    Attributes
    ----------
    place : int
        Where it is in the source.
    label, numbers, tail : tuple of str
        The fields before its run of numbers, that run, and the fields after it.
    is_marked : bool
        Whether a colon, an arrow or a header says where the label ends.
    cells : tuple of str
        What the columns are called, if it turns out to be a header.
    text : str
        The line or key as it was written, with a tab between cells.
    """

    place: int
    label: tuple[str, ...]
    numbers: tuple[str, ...]
    tail: tuple[str, ...] = ()
    is_marked: bool = False
    cells: tuple[str, ...] = ()
    text: str = ""

    def __str__(self) -> str:
        return " ".join((*self.label, *self.numbers, *self.tail))


def fields_of(text: str) -> tuple[str, ...]:
    """Return the words and numbers in some text, without brackets, separators and drawn bars."""
    fields = (field.strip("*") for field in _FIELD.findall(text))
    return tuple(field for field in fields if field and not _BAR.fullmatch(field))


def with_thousands_rejoined(rows: Sequence[Row]) -> list[Row] | None:
    """Undo the splitting of ``123: 8,923`` at its comma, if a line has other separators too."""
    other_separator = re.compile(rf"\S[\s;|]+[0-9]|{_ARROW}[0-9]")
    rejoined = [Row(place, _rejoined(cells)) for place, cells in rows]
    changed = [(row, new) for row, new in zip(rows, rejoined, strict=True) if row != new]
    is_likely = any(other_separator.search(cell) for row, _ in changed for cell in row.cells)
    # A comma that still parts two counts, as in "top: 96,104,99,101", parts the others too.
    is_list = any(_LISTED.search("\n".join(new.cells)) for _, new in changed)
    return rejoined if is_likely and not is_list else None


def _rejoined(cells: list[str]) -> list[str]:
    joined = cells[:1]
    for before, cell in pairwise(cells):
        if re.search(r"(?<![\w.])[0-9]{1,3}$", before) and re.match(r"[0-9]{3}(?![0-9])", cell):
            joined[-1] += f",{cell}"
        else:
            joined.append(cell)
    return joined


def entries_of(rows: Sequence[Row], origin: Origin, options: Options) -> list[CountLine]:
    """Return the entries in some rows, titles and headers among them."""
    entries: list[CountLine] = []
    totals: dict[str, CountLine] = {}
    for place, written in _unwrapped(rows):
        cells = [_SPACED_THOUSANDS.sub("", bare(cell)) for cell in written]
        text = re.sub(r"(?<=[0-9]) %", "%", "\t".join(cells).strip())
        text = re.sub(r"np\.\w+\(([^()]*)\)|array(?=\()|dtype=\w+", r"\1", text)
        text = _LENGTH.sub("", _MAP.sub("{", text))
        if _R_INDEX.search(text):
            text = _R_INDEX.sub(r"\1\2", text)
            cells = text.split()
        if len(_TUPLE.findall(text)) > 1:
            text = _TUPLE.sub(r"\1: \2", text)
        if _COMMENT.match(text):
            continue
        if _ELLIPSIS.search(text):
            raise origin.error("some counts are left out here (...). Print them all", place)
        if len(fractions := _FRACTION.findall(text)) > 1:
            text = _FRACTION.sub(r"\1", text)
        elif fractions := _OUT_OF.findall(text):
            text = _OUT_OF.sub(r"\1", text)
        for _, total in fractions:
            totals.setdefault(total, CountLine(place, ("total",), (total,)))
        cells = list(filter(None, cells))
        titles = tuple(cells) if len(cells) > 1 else fields_of(text)
        if options.columns is not None:
            low, high = options.columns
            chosen = " ".join(titles[low - 1 : high])
            label = titles[: low - 1] or titles[high : high + 1]
            text = f"{' '.join(fields_of(' '.join(label)))}: {chosen}"
            titles = (*label, *titles[low - 1 : high])
        for part in _BETWEEN_LISTS.split(text):
            found = list(_pairs(place, part))
            if len(found) < 2:
                found = [replace(_entry(place, _ASIDE.sub("", part)), cells=titles, text=part)]
            entries += [entry for entry in found if entry.label or entry.numbers]
    return [*_with_one_header(entries), *totals.values()]


def _with_one_header(entries: list[CountLine]) -> list[CountLine]:
    """Join the two lines with which pandas heads a crosstab. The second names only the rows."""
    if len(entries) < 4:
        return entries
    columns, rows, *body = entries
    if rows.numbers or len(rows.cells) != 1 or not 2 < len(columns.cells) == len(body[0].cells):
        return entries
    cells = (*rows.cells, *columns.cells[1:])
    return [CountLine(columns.place, cells, (), cells=cells), *body]


def _unwrapped(rows: Sequence[Row]) -> list[Row]:
    """Rejoin each list of numbers that was printed over several lines."""
    joined: list[Row] = []
    is_open = False
    is_from_r = False
    for place, cells in rows:
        text = " ".join(cells)
        r_place = _R_PLACE.match(text)
        goes_on = is_open and not re.search(r"[\[({:]", text)
        if r_place and (is_from_r or (r_place[1] == "1" and len(text.split()) > 2)):
            cells = [text[r_place.end() :]]
            goes_on = r_place[1] != "1"
            is_from_r = True
        if goes_on:
            joined[-1].cells.extend(cells)
        elif _are_rows(cells):
            joined += [Row(place, [cell]) for cell in cells]
        else:
            joined.append(Row(place, list(cells)))
        is_open = text.rfind("[") > text.rfind("]") or (is_open and goes_on and "]" not in text)
    return joined


def _are_rows(cells: Sequence[str]) -> bool:
    """Tell whether each cell is a row of numbers, as in MATLAB's ``[510 490; 490 510]``."""
    rows = [cell.strip("[]{}").split() for cell in cells]
    are_even = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return are_even and all(number.isdecimal() for row in rows for number in row)


def _pairs(place: int, text: str) -> Iterator[CountLine]:
    """Yield each ``key: count`` of a printed mapping. Its name, if any, leads every label."""
    name, _, body = _ASIDE.sub("", text).rpartition("{")
    *parts, _ = _PAIR.split(body)
    if parts and not name:
        *names, parts[0] = _MARK.split(parts[0])
        name = " ".join(names)
    name = name.removesuffix("Counter(")
    for key, count in zip(parts[::2], parts[1::2], strict=True):
        yield CountLine(place, fields_of(name) + fields_of(key), (count,), is_marked=True, text=key)


def _entry(place: int, text: str) -> CountLine:
    *before, after = _MARK.split(text)
    fields = fields_of(after)
    if before and fields and is_numeral(fields[0]):
        numbers = tuple(takewhile(is_numeral, fields))
        label = fields_of(" ".join(before))
        return CountLine(place, label, numbers, fields[len(numbers) :], is_marked=bool(label))
    if before and len(fields) == 1 and re.search("[0-9]", after):
        # In "123: 1008x" the count is misspelled. The label is no stand-in for it.
        return CountLine(place, fields_of(text), ())
    fields = fields_of(text)
    end = len(fields)
    while end and not is_numeral(fields[end - 1]):
        end -= 1
    start = end
    while start and is_numeral(fields[start - 1]):
        start -= 1
    if not end:
        return CountLine(place, fields, ())
    return CountLine(place, fields[:start], fields[start:end], fields[end:])
