"""JSON and JSON Lines. A long array is decoded one item at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import MAX_LINE_CHARACTERS
from shufflestats.files.containers.nested import holds_records, is_list, nested_rows
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.spelling import is_number

# Comments and Markdown's fences are no JSON, but often stand above it.
_PREAMBLE = re.compile(r"(?:\s*(?://|#|```).*\n)*")
_OPENING = re.compile(r"""\s*(?=[\[{])[\[\s]*(\{\s*["}]|"|\]|-?\d[\d.eE+]*\s*[,\]])""")
_PRINTED = re.compile(
    r"""\s*(\[\[1\]\]\s+)?\[1\] +\S|\s*\[[^\[\]{]*\] *[-=:→(\w]|"""
    r"""[\[\s]+[^\]"{]*\b(?!null|NaN)[A-Za-z]"""
)
_LIST_OF_RECORDS = re.compile(r'"([^"]+)"\s*:\s*\[\s*[\[{]')
_RECORDS_KEY = re.compile(r"(deck|shuffle|hand|deal|trial|result|record|game|run)s?|data", re.I)
_ONE_RECORD_KEY = re.compile(r"deck|cards|order|hand|riffles|shuffled.*|after|result|output", re.I)
_COLUMN_KEY = re.compile(r"card|suit|(c|card|p|pos|position)[ _]?1", re.IGNORECASE)
_OTHER_KEY = re.compile(r"start|initial|original|before|names|columns|index|meta|schema", re.I)
_MARK = re.compile(r"[^\s`]")


def is_json(head: str) -> bool:
    """Tell whether some text begins as JSON does, and not as a list that R or Java printed."""
    text = _PREAMBLE.sub("", head, 1)
    return bool(_OPENING.match(text)) and not _PRINTED.match(text)


def is_json_lines(head: str) -> bool:
    """Tell whether some text begins with a whole value on one line, and goes on."""
    first, _, rest = _PREAMBLE.sub("", head, 1).strip().partition("\n")
    return is_json(head) and bool(rest.strip("`\n ")) and _parsed(first) is not None


def json_lines_rows(lines: Iterator[str], origin: Origin, options: Options) -> Iterator[Row]:
    """Yield the records on each line. Of a broken line, the cards say what is wrong."""

    def values() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(lines, 1):
            if (value := _parsed(line)) is None:
                value = re.findall(r'[^\s,"\[\]{}]+', line.rpartition("[")[2])
                if line.startswith("{") and not origin.hints:
                    origin.hints.append(f"Line {number:,} is not valid JSON.")
            yield number, value

    return nested_rows(values(), origin, options.key)


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def json_rows(pieces: Iterator[str], origin: Origin, options: Options) -> Iterator[Row]:
    """Yield the records of a JSON document, or of several in a row."""
    head = next(pieces)
    text = _PREAMBLE.sub("", head, 1)
    comments = head.count("\n") - text.count("\n")
    for line in range(comments):
        origin.pass_over("comments", line + 1)
    scanner = _Scanner(chain(["\n" * comments + text], pieces), Origin(origin.name))
    keys = [key for key in _LIST_OF_RECORDS.findall(text) if not _OTHER_KEY.match(key)]
    keys.sort(key=lambda key: (key != options.key, not _RECORDS_KEY.fullmatch(key)))

    def items() -> Iterator[tuple[int, Any]]:
        while opening := scanner.peek():
            if opening == "{":
                yield from _object_items(scanner, keys[:1], origin, options)
            else:
                yield from scanner.array_items()

    if "\n" in head.strip():
        return nested_rows(items(), origin, options.key)
    origin.unit = "record"
    return nested_rows(enumerate((item for _, item in items()), 1), origin, options.key)


def _object_items(
    scanner: "_Scanner", streamed: list[str], origin: Origin, options: Options
) -> Iterator[tuple[int, Any]]:
    """Yield the records of an object: under one key, or as its columns, its values or itself."""
    key = options.key
    line = scanner.line
    fields: dict[str, Any] = {}
    is_found = False
    for _ in scanner.steps("}"):
        name = str(scanner.value())
        scanner.expect(":")
        if name in streamed:
            is_found = True
            if name == "data" and is_list(fields.get("columns")):  # As pandas splits a table.
                origin.has_header = True
                yield line, fields.pop("columns")
            for place, item in scanner.array_items():
                yield place, {name: item} if name == key else item
        else:
            fields[name] = scanner.value()
    fields = _in_order(fields)
    are_columns = any(_COLUMN_KEY.fullmatch(name) and _listed(fields[name]) for name in fields)
    are_columns |= _are_pandas_columns(fields, origin, options.layout)
    if not is_found and (key or (any(map(_ONE_RECORD_KEY.fullmatch, fields)) and not are_columns)):
        yield line, fields
        return
    parts = {name: _listed(part) for name, part in fields.items() if not _OTHER_KEY.match(name)}
    parts = {} if is_found else {name: part for name, part in parts.items() if part is not None}
    if left_out := [shown(name) for name in fields if name not in parts]:
        origin.notes.append(f"Left out what is under the key {listing(left_out)} (see --key).")
    if are_columns:
        columns = [part.values() if isinstance(part, Mapping) else part for part in parts.values()]
        yield from ((line, dict(zip(parts, row, strict=True))) for row in zip_longest(*columns))
    else:
        yield from ((line, part) for part in parts.values())


def _are_pandas_columns(fields: dict[str, Any], origin: Origin, layout: str | None) -> bool:
    """Tell whether to take each value for a column, if all are objects whose keys only count."""
    parts: list[Any] = [
        _listed(part) if isinstance(part, Mapping) else None for part in fields.values()
    ]
    if not all(map(is_list, parts)):
        return False
    are_long = all(len(part) > len(fields) for part in parts)
    if not all(map(str.isdecimal, fields)):
        return are_long
    # pandas writes numbered rows just as it writes numbered columns. Records lie the way in which
    # no card repeats, and --layout columns will turn the table once more.
    repeat_within = _has_repeats(parts)
    if repeat_within != _has_repeats(zip(*parts, strict=False)):
        return repeat_within != (layout == "columns")
    if len(fields) > 1 and layout is None:
        origin.notes.append(
            "Its rows and columns are numbered alike, so check the first record (see --layout)."
        )
    return repeat_within and are_long


def _has_repeats(lines: Iterable[Sequence[Any]]) -> bool:
    filled = ([str(cell) for cell in line if cell is not None] for line in lines)
    return any(len(set(cells)) < len(cells) for cells in filled)


def _listed(value: Any) -> Any:
    """Return a list or an object, but one whose keys only count as a list; otherwise None."""
    if isinstance(value, dict):
        return list(_in_order(value).values()) if all(map(str.isdecimal, value)) else value
    return value if is_list(value) else None


def _in_order(members: dict[str, Any]) -> dict[str, Any]:
    """Put numbered keys in order, if they leave no gap or were sorted as text: 1, 10, 2."""
    if not (members and all(map(is_number, members))):
        return members
    numbered = sorted(members, key=int)
    has_gaps = int(numbered[-1]) - int(numbered[0]) >= len(members)
    if has_gaps and list(members) != sorted(members):
        return members
    return {key: members[key] for key in numbered}


class _Scanner:
    """Steps into the outer array or object, and lets the json module decode what that holds."""

    def __init__(self, pieces: Iterator[str], origin: Origin) -> None:
        self._pieces = pieces
        self._origin = origin
        self._text = ""
        self._at = 0
        self.line = 1

    def array_items(self) -> Iterator[tuple[int, Any]]:
        """Yield each record of the next array with its line; or all of it, if it is one record."""
        is_array = self.peek() == "["
        line = self.line
        if not is_array:
            yield line, self.value()
            return
        items = ((self.line, self.value()) for _ in self.steps("]"))
        for first in items:
            if holds_records([first[1]]):
                yield from chain([first], items)
            else:
                yield line, [item for _, item in chain([first], items)]

    def steps(self, closing: str) -> Iterator[None]:
        """Step past an opening bracket, and stop before each item up to the closing one."""
        self._at += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self._at += 1

    def expect(self, mark: str) -> None:
        """Step past a mark that must come next."""
        if self.peek() != mark:
            problem = f"{mark!r} should come here" if self.peek() else "it ends too soon"
            raise self._origin.error(f"not valid JSON: {problem}", self.line)
        self._at += 1

    def peek(self) -> str:
        """Move on to the next mark and return it; nothing at the end."""
        while not (mark := _MARK.search(self._text, self._at)):
            if not self._read_more():
                return ""
        self._move_to(mark.start())
        return mark[0]

    def value(self) -> Any:
        """Decode the next value."""
        self.peek()
        while True:
            try:
                value, end = json.JSONDecoder().raw_decode(self._text, self._at)
            except RecursionError:
                raise self._origin.error("it is nested too deeply to hold decks") from None
            except ValueError as error:
                lines = self._text.count("\n", self._at, getattr(error, "pos", self._at))
                if len(self._text) > MAX_LINE_CHARACTERS or not self._read_more():
                    is_comment = self._text.startswith("/", getattr(error, "pos", 0))
                    problem = "it has a comment" if is_comment else getattr(error, "msg", error)
                    raise self._origin.error(
                        f"not valid JSON: {problem}", self.line + lines
                    ) from None
            else:
                if end < len(self._text) or not self._read_more():  # A number may go on.
                    self._move_to(end)
                    return value

    def _move_to(self, end: int) -> None:
        self.line += self._text.count("\n", self._at, end)
        self._at = end

    def _read_more(self) -> bool:
        if (piece := next(self._pieces, None)) is not None:
            self._text = self._text[self._at :] + piece
            self._at = 0
        return piece is not None
