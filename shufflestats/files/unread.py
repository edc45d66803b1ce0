"""Formats that are recognised but not read, so that a refusal can name them."""

import re
from typing import NamedTuple

from shufflestats.cards.names import card_code


class _Format(NamedTuple):
    """A format's name, the pattern that it opens with, and what to do with a file of it."""

    name: str
    opening: bytes | str
    remedy: str


_IMAGE = "an image, not text"
_UNPACK = "Unpack it first"
_EXPORT = "Export the records as CSV"
_EXPORT_AS_LINES = "Export the table as CSV, with a record on each line, such as 1,5 4 1 3 2"
_RETYPE = "Put the records in a text or CSV file"
_AS_PBN = "Save the deals as PBN or LIN"
_CONVERT = "Of poker histories, PokerStars text and PHH are read: convert it to one of them"
_AS_DECK = "Give it as --deck, beside a file of the hands or decks that were dealt from it"
# Rooms put a line or two above a hand. A quote there would be that of a table's cell.
_ABOVE = r'(?:[^"\n]*\n){0,4}'
_XML = r"(?:<\?xml[^>]*>\s*)?"

# The first that fits names the file.
_FORMATS = (
    _Format(
        "an old .xls workbook, or a locked one", b"\xd0\xcf\x11\xe0", "Save it as .xlsx or CSV"
    ),
    _Format("a PDF", rb"%PDF-", _RETYPE),
    _Format("a gzip archive", b"\x1f\x8b", f"{_UNPACK}; if it is R data, export it as CSV"),
    _Format("a bzip2 archive", rb"BZh\d1AY&SY", _UNPACK),
    _Format("an xz archive", b"\xfd7zXZ\0", _UNPACK),
    _Format("a Zstandard archive", b"\\(\xb5/\xfd", _UNPACK),
    _Format("a 7-Zip archive", b"7z\xbc\xaf", _UNPACK),
    _Format("a RAR archive", b"Rar!\x1a\x07", _UNPACK),
    _Format("a tar archive", b"(?s).{257}ustar(?:\0|  \0)", _UNPACK),
    _Format("a Parquet file", b"PAR1\x15", _EXPORT),
    _Format("a Feather or Arrow file", b"ARROW1\0|FEA1\0", _EXPORT),
    _Format("an SQLite database", b"SQLite format 3\0", _EXPORT),
    _Format("an HDF5 file", b"\x89HDF", _EXPORT),
    _Format("a MATLAB file", rb"MATLAB \d\.\d MAT-file", _EXPORT),
    _Format("a Python pickle", b"\x80[\x02-\x05]", _EXPORT),
    _Format("R data", b"RD[ABX][23]\n|X\n\0\0\0", _EXPORT),
    _Format(_IMAGE, b"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\\*\0|MM\0\\*", _RETYPE),
    _Format(_IMAGE, b"(?s)RIFF....WEBP|\0...ftyp(?:hei|avif|mif1)|BM....\0{4}", _RETYPE),
    _Format("a Duplimate DUP file", rb"(?s)\d{78}.{68}[YN]{2}[\d ]{8}", _AS_PBN),
    _Format("a bridge BRI file", rb"(?:0[1-9]|[1-4]\d|5[0-2]){39}[ \0]{10}", _AS_PBN),
    _Format("a bridge DGE file", rb"(?:[\x03-\x06][2-9TJQKA]{0,13}){16}", _AS_PBN),
    _Format(
        "bridge in RBN", r"% ?RB[NX]\b|(?:(?:[A-Z%] .*)?\n){0,30}H [NESW]:\w*\.\S*[:;]", _AS_PBN
    ),
    _Format("a GGPoker history", _ABOVE + r"Poker Hand #\w+: ", _CONVERT),
    _Format("an 888poker history", _ABOVE + r"\*{5} (?:888|Pacific|Cassava).* Hand Hist", _CONVERT),
    _Format("a partypoker history", _ABOVE + r"\*{5} Hand History [Ff]or Game", _CONVERT),
    _Format("a Winamax history", _ABOVE + r"Winamax Poker - ", _CONVERT),
    _Format("a Full Tilt history", _ABOVE + r"(?:Full Tilt Poker|FullTiltPoker) Game #", _CONVERT),
    _Format(
        "an Ignition or Bovada history", _ABOVE + r"(?:Ignition|Bovada|Bodog)\S* Hand #", _CONVERT
    ),
    _Format("an iPoker history", _XML + r"<session\s+sessioncode=", _CONVERT),
    _Format("Open Hand History JSON", r'\[?\s*\{\s*"ohh"\s*:', _CONVERT),
    _Format(
        "a PokerStars tournament summary", r"PokerStars Tournament #", "Give the hand histories"
    ),
    _Format("another poker room's history", r'(?s)[^"]*?\n\*\*\* HOLE CARDS \*\*\*', _CONVERT),
    _Format(
        "a PokerStars history that is not in English",
        r'[^"\n]*PokerStars.*\n(?:.*\n){1,20}\*\*\* ',
        "Set PokerStars to save its histories in English",
    ),
    _Format(
        "another poker room's history",
        _ABOVE + r"(?i:[^\n,;\t]*(?:hold ?'?em|omaha))(?:.*\n){1,8}Seat \d+ ?: .*\d",
        _CONVERT,
    ),
    _Format("an SQL dump", r"(?:.*\n){0,200}?(?i:insert into|create table) ", _EXPORT_AS_LINES),
    _Format(
        "YAML", r"(?:.*\n){0,20}? *- - \S+\n +- ", "Save it as JSON, such as [[3, 1, 2], [2, 1, 3]]"
    ),
    _Format("a decklist", _XML + r"<Deck\b[^>]*>\s*<(?:NetDeckID|Cards)\b", _AS_DECK),
    _Format("a decklist", r"(?:#.*\n)*#main\s+\d+\n|Pok[eé]mon: ?\d+\s+\d+ \w", _AS_DECK),
    _Format(
        "a game log with an opening_hand column for each card",
        r"(?>.*?\bopening_hand_[^\W\d]){3}",
        "Its hands were kept after mulligans, so they would convict a fair dealer. Give every "
        "hand as dealt, with a card a cell",
    ),
    _Format("an RTF document", r"\{\\rtf", "Save it as plain text"),
    _Format(
        "an HTML page",
        _XML + r"(?:<!--[^>]*>\s*)*<(?i:!doctype html|html|head|body|meta|table)\b",
        _EXPORT,
    ),
    _Format("XML", r"<\?xml\b|<(\w+)[^<>]*>\s*<\w+[^<>]*>(?s:.*)</\w+>", _EXPORT),
)
_DECKLIST_LINE = re.compile(r"(?m)^(\d{1,2})x? +([^\W\d_][^\s,;|]+)[^\t;|\n]*$")
_FEWEST_DECKLIST_CARDS = 30


def unread_bytes(head: bytes) -> str | None:
    """Return the refusal of a file that opens with these bytes, if they name its format."""
    for name, opening, remedy in _FORMATS:
        if isinstance(opening, bytes) and re.match(opening, head):
            return f"this is {name}. {remedy}"
    return None


def unread_text(head: str) -> str | None:
    """Return the refusal of a text that opens so, if that names a format which is not read."""
    for name, opening, remedy in _FORMATS:
        if isinstance(opening, str) and re.match(opening, head.lstrip()):
            return f"this is {name}. {remedy}"
    return f"this is a decklist. {_AS_DECK}" if _is_decklist(head) else None


def _is_decklist(head: str) -> bool:
    """Tell counts of names from numbered records: counts repeat and names hardly do."""
    entries = _DECKLIST_LINE.findall(head)
    counts = [int(count) for count, _ in entries]
    names = {name for _, name in entries if card_code(name) is None}
    lines = [line for line in head.splitlines() if line.strip()]
    return (
        2 * len(entries) > len(lines)
        and sum(counts) >= _FEWEST_DECKLIST_CARDS
        and len(set(counts)) < 0.8 * len(entries) <= len(names)
    )
