"""CSV, TSV and plain text."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, tee
from typing import Any

from shufflestats.files.containers.printed import R_MATRIX
from shufflestats.files.containers.prose import cards_in_prose, prose_rows
from shufflestats.files.contents import agreed_cards
from shufflestats.files.sampling import commonest, most
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.spelling import is_spelled_as_card, playing_code, tidy, unpacked
from shufflestats.files.titles import KEY

SEPARATOR_WORDS = {"tab": "\t", "space": " ", "none": "\n"}

_STATED = re.compile(r'"?sep=(.)"?[,;\t]*\n?', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\s;,|])"(?:[^"]|"")*+"')
_NUMBERING = re.compile(r"^\s*\d+[.):]\s+(?=\S)")
# The rule under the titles of a Markdown, psql or boxed table.
_RULE = re.compile(r"(?=.*[-=─━═]{2})(?=.*[|+┼╪╇┬])[-=+:| ─-╿]+\n?")
_ARROW = re.compile(r" (?:->|=>|→|&) ")
# A remark at the end of a line, and the comma in a date, say nothing of what parts the cells.
_NO_SEPARATORS = re.compile(r"(?<=\S) +\([^()\"]*\)$|(?<=\d),(?= (?:19|20)\d\d\b(?![,;]))")
_BARS = str.maketrans("│┃┆║", "||||")
_ROW_COUNT = re.compile(r"\(\d+ rows?\)|\d+ rows? in set|shape: \(")
_MILLISECONDS = re.compile(r"^([^,]*\d:\d\d:\d\d),(?=\d{3}[ \]])")
# The command, if it was copied from a console with what it printed.
_PROMPT = re.compile(r"(?:>{1,3}|\$) [a-z.].*[(=/-]")
_LINES_JUDGED = 300
_CHARACTERS_JUDGED = 200_000
_NO_SEPARATOR = "\x1e"


def delimited_rows(lines: Iterator[str], origin: Origin, options: Options) -> Iterator[Row]:
    """Yield the rows of some text, quoted as in RFC 4180. Each is placed at its first line."""
    head = _first_lines(lines, options.limit)
    separator = options.separator
    if head and (stated := _STATED.fullmatch(head[0])):
        separator = separator or stated[1]
        head[0] = "\n"
    is_free = separator is None
    if is_free and head and _PROMPT.match(head[0]):
        origin.pass_over("comments", 1)
        head[0] = "\n"
    if is_free and any(map(_RULE.fullmatch, head[:40])) and "|" in "".join(head).translate(_BARS):
        yield from _ruled_rows(chain(head, lines))
        return
    if any(map(_MILLISECONDS.match, head[:8])):  # Python's logs put a comma in the time.
        head = [_MILLISECONDS.sub(r"\1.", line) for line in head]
        lines = (_MILLISECONDS.sub(r"\1.", line) for line in lines)
    if is_free and most(len(_ARROW.findall(line)) > 1 for line in head if line.strip()):
        head = [_ARROW.sub("\t", line) for line in head]
        lines = (_ARROW.sub("\t", line) for line in lines)
    separator = separator or _separator(head)
    is_free &= not any(map(R_MATRIX.match, head[:8]))
    if is_free and (is_card := cards_in_prose(head, _cutter(separator))):
        yield from prose_rows(head, lines, is_card, origin)
        return
    lines = chain(head, lines)
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\xa0", " ") for line in lines)
    cells = [cell.strip() for row in _rows(head, separator) for cell in row]
    quote = "'" if most(re.fullmatch("'.+'", cell) for cell in cells[-200:]) else '"'
    lines, again = tee(lines)
    reader = _reader(lines, separator, quote)
    place = 1
    try:
        for row in reader:
            line = next(again)
            if reader.line_num > place:  # A stray quote would swallow the records after it.
                written = [line, *islice(again, reader.line_num - place)]
                list(_reader(written, separator, quote, strict=True))
            has_comment = separator == " " and ("#" in line or "//" in line)
            yield Row(place, _with_comment_whole(row) if has_comment else row)
            place = reader.line_num + 1
    except csv.Error as error:
        problem = f"a quote is not closed properly, or a cell is too long ({error})"
        raise origin.error(problem, place) from None


def _cutter(separator: str) -> Callable[[str], list[str]]:
    return lambda line: next(iter(_rows([line], separator)), [""])


def _with_comment_whole(words: list[str]) -> list[str]:
    """Return the words of a line, with a comment joined to the word before it, if there is one."""
    if words[:1] == ["//"] or ("#" in words and (words[0] == "#" or not KEY.fullmatch(words[0]))):
        at = 0 if words[0] == "//" else max(words.index("#") - 1, 0)
        return [*words[:at], " ".join(words[at:])]
    return words


def _ruled_rows(lines: Iterable[str]) -> Iterator[Row]:
    """Yield the rows of a table that is drawn with bars and rules."""
    for place, line in enumerate(lines, 1):
        if not (_RULE.fullmatch(line) or _ROW_COUNT.match(line)):
            text = line.translate(_BARS).strip()
            text = text[1:-1] if text.startswith("|") and text.endswith("|") else text
            yield Row(place, [cell.strip().strip("`") for cell in text.split("|")])


def _first_lines(lines: Iterator[str], limit: int | None) -> list[str]:
    wanted = min(_LINES_JUDGED, max(limit or _LINES_JUDGED, 10))
    head = []
    size = 0
    for line in lines:
        head.append(line)
        size += len(line)
        wanted -= not line.isspace()
        if wanted <= 0 or size > _CHARACTERS_JUDGED:
            break
    return head


def _reader(lines: Iterable[str], separator: str, quote: str = '"', *, strict: bool = False) -> Any:
    delimiter = _NO_SEPARATOR if separator == "\n" else separator
    return csv.reader(
        lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    """Return the rows that a separator would give, but for those that may be comments."""
    try:
        rows = [row for row in _reader(lines, separator) if "".join(row).strip()]
    except csv.Error:
        return []
    plain = [row for row in rows if not row[0].startswith(("#", "//"))]
    return plain if 4 * len(plain) > len(rows) + 4 else rows


def _separator(head: list[str]) -> str:
    """Return the separator that parts most lines, and of several, that does so most evenly."""
    if any(map(R_MATRIX.match, head[:8])):
        return " "
    head = [_NO_SEPARATORS.sub("", line) for line in head]
    unquoted = _QUOTED_CELL.sub("q", "".join(head)).splitlines(keepends=True)
    scores = {}
    for mark in "\t;,|":
        widths = [len(row) for row in _rows(unquoted, mark)]
        # Every other line may be a title or a label, with no separator.
        if widths and 2 * sum(width > 1 for width in widths) >= len(widths) + (widths[-1] == 1):
            evenness = round(widths.count(commonest(widths)) / len(widths), 1)
            # Another mark may be part of a name, which a space then follows.
            cells = [cell for line in unquoted[-20:] for cell in line.split(mark)[1:]]
            is_tight = not most(cell.startswith(" ") for cell in cells)
            scores[mark] = (bool(agreed_cards(_rows(head, mark)[-20:])), evenness + is_tight)
    if scores:
        return max(scores, key=scores.__getitem__)
    for mark in ":/>-^":  # These are more often part of a cell.
        rows = [list(map(str.strip, row)) for row in _rows(head, mark)]
        are_cards = most(all(map(is_spelled_as_card, row[1:])) for row in rows)
        if most(len(row) > 2 for row in rows) and (are_cards or agreed_cards(rows)):
            return mark
    for mark in ",;|":  # The lists may be few among other lines.
        marks = sum(count for line in unquoted if (count := line.count(mark)) > 2)
        if 4 * marks > len("".join(head).split()):
            return mark
    return " " if _are_words_cards(head) else "\n"


def _are_words_cards(head: list[str]) -> bool:
    """Tell whether spaces part cards, and not the words of one card's name."""
    head = [_NUMBERING.sub("", line, 1) for line in head]
    if most(playing_code(tidy(row[0])) for row in _rows(head, "\n")):
        return False
    rows = [[word for word in row if word.strip()] for row in _rows(head, " ")]
    ends = ([*row[-2:-1], *unpacked(row[-1])][-2:] for row in rows if len(row) > 1)
    ending_in_cards = sum(all(map(is_spelled_as_card, end)) for end in ends)
    if 3 * ending_in_cards >= len(rows) or most(map(is_spelled_as_card, chain(*rows))):
        return True
    # Words that are cards turn up in every column; the words of one name keep their places.
    width = commonest(sorted(map(len, rows), reverse=True))  # Every other line may be a label.
    firsts = Counter(row[0] for row in rows if len(row) == width)
    others = {word for row in rows if len(row) == width for word in row[1:]}
    return width > 4 or most(word in others for word in firsts.elements())
