"""Files that people keep decks in but that are not read, so that a refusal can name them."""

import re

EXPORT = "Export the deck as text, with lines such as 4 Lightning Bolt"
LINK = r"https?://"

# Each is the name of a format, and the pattern that its files open with.
_BINARY_FORMATS = (
    ("a PDF", rb"%PDF-"),
    ("a workbook, a document or an archive", b"PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b"),
    ("an image", b"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP"),
)
_XML = r"(?:<[?!][^>]*>\s*)*"
_COMMENTS = r"(?:#[^\n]*\n\s*)*"
_TEXT_FORMATS = (
    ("a Cockatrice deck", _XML + r"<cockatrice_deck\b"),
    ("an OCTGN deck", _XML + r"<deck\s+game="),
    ("a web page", _XML + r"<(?i:html|head|body)\b"),
    ("an RTF document", r"\{\\rtf"),
    ("JSON", r'\{\s*"|\[\s*["{]'),
    ("a Hearthstone deck code", _COMMENTS + r"AAE[A-Za-z0-9+/]{20}"),
    ("a Yu-Gi-Oh! deck code", r"ydke://"),
    ("a link, and nothing is downloaded", LINK),
    (
        "a table, such as CSV",
        r'(?i)(?=[^\n]*[,;\t])(?:[^\n]*[,;\t])?"?(?:count|quantity|qty|amount)"?[,;\t\n]'
        r'|"?[0-9]+"?[,;]"?[^\W\d]',
    ),
)
_HEAD = 4_000


def unread_format(contents: bytes | str) -> str | None:
    """Return the name of a file's format, if its bytes or its text show one that is not read."""
    if isinstance(contents, bytes):
        names = [name for name, opening in _BINARY_FORMATS if re.match(opening, contents, re.S)]
    else:
        head = contents.lstrip()[:_HEAD]
        names = [name for name, opening in _TEXT_FORMATS if re.match(opening, head)]
    return names[0] if names else None
