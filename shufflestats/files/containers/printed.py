"""Lists as programs print them: ``Deck 1: [3, 1, 2]``, NumPy's arrays, and R's vectors."""

import re
from collections.abc import Iterator

from shufflestats.core.limits import MAX_LINE_CHARACTERS
from shufflestats.files.sampling import most
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.spelling import (
    ITEM_MARK,
    LOG_PREFIX,
    is_spelled_as_card,
    list_items,
    playing_code,
)

# What stands before a list is prose, and no row of cells.
_LABEL = r"""(?:[^\[\]";|\t,]|,(?= |\d{3}[ \]])|\[\d+\](?= *=)|\[[^\s\[\],]+\](?=.*\[))*?"""
_OPENING = re.compile(
    rf"(?P<label>(?:{LOG_PREFIX})?+{_LABEL})(array\()?"
    r"(?P<bracket>\[(?![^\s\[\],]+\].*\[|,?\d+,?\] *[^\s\]])|"
    r"[({](?![^,(]*\))(?=[^\[]*,[^\[]*[)}][,;]?$))"
)
_INNERMOST = re.compile(r"\[([^\[\]]*)\]")
# A rank and a suit, as a tuple, a named tuple or a dict.
_FIELD = r"""\s*(?:['"]?\w+['"]?\s*[=:]\s*)?['"]?([^\s'",\[\](){}]+)['"]?\s*"""
_PAIR = re.compile(rf"(?:\b\w+)?[\[({{]{_FIELD},{_FIELD}[\])}}]")
R_MATRIX = re.compile(r"(?m)^ *\[(,1|1,)\] ")
_QUOTED_LIST = re.compile(r'(?m)(^|[,;\t])"[\[(].*[\])]"(?=$|[,;\t]\S)')
_R_ELEMENT = re.compile(r"\[\[\d+\]\]|\$\S+")
_R_PLACE = re.compile(r"\s*\[(\d+)\]\s+(?=[^\s=])")
_LONGEST_REMARK = 5
_LINES_JUDGED = 2_000


def is_printed(head: str) -> bool:
    """Tell whether much of some text is printed lists."""
    lines = [line for line in head.splitlines() if not line.startswith("#")][:_LINES_JUDGED]
    lines = [line for line in lines if line.strip() and not _R_ELEMENT.fullmatch(line.strip())]
    listed = 0
    for _, text in _statements(iter(lines)):
        opening = _OPENING.match(text)
        rest = text[opening.start("bracket") :] if opening else ""
        # A list has several items, and a tag or a note in brackets has cards after it.
        inner = _INNERMOST.search(rest)
        items = list_items(inner[1] if inner else rest[1:-1])
        after = re.split(r"[\])}]", rest)[-1]
        cards = sum(map(is_spelled_as_card, opening["label"].split())) if opening else 0
        is_last = len(after.split()) < _LONGEST_REMARK and "," not in after.strip(",")
        listed += (
            len(text)
            if len(items) > max(cards - 1, 1)
            and is_last
            and (cards < 2 or most(map(is_spelled_as_card, items)))
            else 0
        )
    are_vectors = most(_R_PLACE.match(line) for line in lines)
    if R_MATRIX.search(head) or _QUOTED_LIST.search(head):  # These are tables.
        return False
    return are_vectors or 3 * listed > sum(len(line.strip()) for line in lines)


def printed_rows(lines: Iterator[str], origin: Origin, options: Options) -> Iterator[Row]:
    """Yield each list of a list of lists as a row, and lists that share a line as its cells."""
    for place, text in _statements(lines):
        if _R_ELEMENT.fullmatch(text):
            continue
        if (opening := _OPENING.match(text)) is None:
            yield Row(place, list_items(text))
            continue
        lists = text[opening.start("bracket") :]
        if any(mark in lists[1:] for mark in "[({"):
            lists = _PAIR.sub(_as_card, lists)
        found = _INNERMOST.findall(lists) or [lists.strip().strip("[](){},;")]
        rows = [list_items(items.strip()) for items in found]
        if len(rows) > 1 and lists.index("]") < lists.index("[", 1) and not lists.startswith("("):
            rows = [[ITEM_MARK + ITEM_MARK.join(items) for items in rows]]
        label = opening["label"].strip(" :=")
        yield from (Row(place, [f"{label}:", *cells] if label else cells) for cells in rows)


def _as_card(pair: re.Match[str]) -> str:
    return playing_code(f"{pair[1]} {pair[2]}") or pair[0]


def _statements(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, joined with those that a long list is wrapped over."""
    start = 0
    parts: list[str] = []
    depth = 0
    for number, line in enumerate(lines, 1):
        r_place = _R_PLACE.match(line)  # Each line of a vector begins with a place, such as [1].
        goes_on = depth > 0 or (r_place is not None and r_place[1] != "1")
        if parts and not (goes_on and len(parts) * len(line) < MAX_LINE_CHARACTERS):
            yield start, " ".join(parts)
            parts = []
            depth = 0
        if not parts:
            start = number
        if r_place:
            line = line[r_place.end() :]
        elif parts or _OPENING.match(line):
            depth += line.count("[") - line.count("]")
        if not line.lstrip().startswith("dtype="):
            parts.append(line.strip())
    if parts:
        yield start, " ".join(parts)
