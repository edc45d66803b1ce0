"""From bytes to the reader that recognises their syntax."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from shufflestats.core.decoding import decoded
from shufflestats.core.limits import MAX_COUNTS_CHARACTERS, MAX_LINE_CHARACTERS
from shufflestats.files.bridge import lin, pbn
from shufflestats.files.bridge.deals import each_deal_once
from shufflestats.files.containers import json_text, printed
from shufflestats.files.containers.delimited import delimited_rows
from shufflestats.files.containers.workbook import workbook_rows
from shufflestats.files.counts import proved_counts, text_of, whole_lines
from shufflestats.files.poker import phh, stars
from shufflestats.files.poker.seats import unselected_cards
from shufflestats.files.records import Records
from shufflestats.files.sampling import sampled
from shufflestats.files.source import Options, Origin, ParsedFile, Record, Row
from shufflestats.files.unread import unread_bytes, unread_text

_Item = TypeVar("_Item", str, Row)
# Counts; records that are yet to be checked; or cells, among which those are yet to be found.
Found: TypeAlias = Records | ParsedFile | Iterator[Row] | NDArray[Any]
_Read: TypeAlias = Callable[[Iterator[str], Origin, Options], Found]

_BYTES_AT_ONCE = 2**18
_HEAD_BYTES = 2**12
_WORKBOOK = b"PK\x03\x04"
_COLOUR_CODE = re.compile(r"\x1b(?:\[[\d;?]*[A-Za-z]|\(B)")
_NPY = b"\x93NUMPY"


class Reader(NamedTuple):
    """How to recognise a format by its first piece of text, and how to read its lines."""

    recognises: Callable[[str], bool]
    read: _Read
    # The --layout that picks it whatever the text is.
    layout: str = ""
    # Whether it takes the text in pieces, since a line may be as long as the file.
    takes_pieces: bool = False
    # Whether its syntax is so general that a format which is not read may have it too.
    is_general: bool = True


def _deals(read: Callable[[Iterable[str], Origin], Iterator[Record]]) -> _Read:
    return lambda lines, origin, _: ParsedFile("pbn", read(lines, origin), sift=each_deal_once)


def _hands(read: Callable[[Iterable[str], Origin], Iterator[Record]]) -> _Read:
    return lambda lines, origin, _: ParsedFile("hands", read(lines, origin), sift=unselected_cards)


READERS = (
    Reader(lin.is_lin, _deals(lin.lin_deals), is_general=False),
    Reader(pbn.is_pbn, _deals(pbn.pbn_deals), layout="pbn", is_general=False),
    Reader(phh.is_phh, _hands(phh.phh_hands), is_general=False),
    Reader(stars.is_stars, _hands(stars.stars_hands), is_general=False),
    Reader(json_text.is_json_lines, json_text.json_lines_rows),
    Reader(json_text.is_json, json_text.json_rows, takes_pieces=True),
    Reader(printed.is_printed, printed.printed_rows),
    Reader(lambda _: True, delimited_rows),
)


def found_in_file(file: IO[Any], origin: Origin, options: Options) -> Found:
    """Return what an open file holds. A workbook or an array on disk is not read whole."""
    if isinstance(file, io.BufferedReader) and file.seekable() and not file.tell():
        if file.peek(8).startswith(_WORKBOOK):
            return workbook_rows(file, origin, options)
        if file.peek(8).startswith(_NPY) and isinstance(file.name, str):
            return _npy_array(file.name, origin)
    read = getattr(file, "read1", file.read)
    return found_in(iter(lambda: read(_BYTES_AT_ONCE) or None, None), origin, options)


def found_in(pieces: Iterator[Any], origin: Origin, options: Options) -> Found:
    """Return what some pieces of bytes, or of text, hold."""
    head = next(pieces, b"")
    while len(head) < _HEAD_BYTES and (piece := next(pieces, None)):
        head += piece
    encoding = options.encoding
    if isinstance(head, str):
        pieces = (piece.encode(errors="replace") for piece in chain([head], pieces))
        head = next(pieces)
        encoding = "utf-8"
    if refusal := unread_bytes(head):
        raise origin.error(refusal)
    if head.startswith((_WORKBOOK, _NPY)):
        whole = io.BytesIO(b"".join([head, *pieces]))
        is_array = head.startswith(_NPY)
        return _npy_array(whole, origin) if is_array else workbook_rows(whole, origin, options)
    remedy = "Give --encoding, such as cp1252, cp1251 or utf-16-le, or save it as UTF-8"
    texts = decoded(chain([head], pieces), origin.name, encoding, origin.notes, remedy)
    texts = (_COLOUR_CODE.sub("", text) for text in _in_whole_codes(texts))
    opening = next(texts)
    texts = chain([opening], texts)
    if options.layout == "counts" and options.separator in (None, "\n", " "):
        return whole_lines(_lines(texts, origin))
    readers = READERS if options.separator is None else READERS[-1:]
    reader = next(one for one in readers if one.layout == options.layout or one.recognises(opening))
    if reader.is_general and options.layout is None:
        # Counts are sought in the text itself, since a reader of records drops some of it.
        if options.separator is None and options.key is None:
            origin.may_be_counts = False
            ahead, texts = _looking_ahead(texts)
            if counts := proved_counts(
                opening, whole_lines(_lines(ahead, origin)), origin, options
            ):
                return counts
        if refusal := unread_text(opening):
            raise origin.error(refusal)
    return reader.read(texts if reader.takes_pieces else _lines(texts, origin), origin, options)


def counts_or_rows(
    rows: Iterator[Row], origin: Origin, options: Options
) -> Records | Iterator[Row]:
    """Return the counts that some rows of cells prove to be, or else those rows again."""
    if options.layout is not None or not origin.may_be_counts:
        return rows
    first = sampled(rows, lambda row: len(row.cells), options.limit)
    ahead, rows = _looking_ahead(chain(first, rows))
    return proved_counts(text_of(first), ahead, origin, options) or rows


def _looking_ahead(items: Iterator[_Item]) -> tuple[Iterator[_Item], Iterator[_Item]]:
    """Return an iterator of more items than counts can fill, and one of all, to use after it."""
    taken: list[_Item] = []  # `tee` would hold on to dozens of pieces of a large file.

    def ahead() -> Iterator[_Item]:
        room = 2 * MAX_COUNTS_CHARACTERS
        while room > 0 and (item := next(items, None)) is not None:
            room -= len(item)
            taken.append(item)
            yield item

    return ahead(), chain(taken, items)


def _in_whole_codes(texts: Iterable[str]) -> Iterator[str]:
    """Yield pieces of text, none of which ends within a terminal's colour code."""
    pending = ""
    for text in texts:
        whole = pending + text
        cut = whole.rfind("\x1b", max(len(whole) - 32, 0))
        pending = whole[cut:] if cut >= 0 and not _COLOUR_CODE.match(whole, cut) else ""
        yield whole[: len(whole) - len(pending)]
    yield pending


def _npy_array(file: str | IO[bytes], origin: Origin) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.load(file, "r" if isinstance(file, str) else None, False)
    except Exception as error:  # A damaged file can raise nearly anything.
        raise origin.error(f"this is not an .npy array of numbers or text ({error})") from None
    return array


def _lines(pieces: Iterable[str], origin: Origin) -> Iterator[str]:
    pending = ""
    for piece in pieces:
        lines = io.StringIO(pending + piece).readlines()
        pending = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        yield from lines
        if len(pending) > MAX_LINE_CHARACTERS:
            raise origin.error(f"a line may have {MAX_LINE_CHARACTERS:,} characters")
    if pending:
        yield pending + "\n"
