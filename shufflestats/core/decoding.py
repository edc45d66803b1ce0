"""Bytes into text."""

import codecs
import io
from collections.abc import Iterable, Iterator

from shufflestats.core.errors import ShuffleStatsError, shown

# Among more encodings than these, short files are often misjudged. Only wide ones put zero bytes
# in text.
_NARROW = ["utf_8", "cp1252"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_SHORTEST_PIECE = 2**12
_USUAL_NAMES = {"cp1252": "Windows-1252", "utf_32": "UTF-32"} | dict.fromkeys(_WIDE[:3], "UTF-16")


def checked_encoding(given: object) -> str:
    """Return the name of a text encoding, or say that there is no such one."""
    try:
        "a".encode(str(given))
    except (LookupError, ValueError):
        raise ShuffleStatsError(
            f"unknown encoding {shown(given)}. Write one such as utf-8, cp1251 or shift_jis"
        ) from None
    return str(given)


def decoded(
    pieces: Iterable[bytes],
    source: str,
    encoding: str | None = None,
    notes: list[str] | None = None,
    remedy: str = "Save it as UTF-8",
) -> Iterator[str]:
    """Yield the text of some bytes, piece by piece, with every line ending in a line feed.

    Parameters
    ----------
    pieces : iterable of bytes
        The first one that is not plain ASCII settles the encoding.
    source : str
        What to call the bytes in an error.
    encoding : str, optional
        By default UTF-8, UTF-16, UTF-32 or Windows-1252, whichever the bytes are.
    notes : list of str, optional
        It gains a note if they are found to be other than UTF-8.
    remedy : str
        What an error should advise.
    """
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = codecs.getincrementaldecoder(encoding or "ascii")()
    try:
        for piece in pieces:
            if encoding is None and (0 in piece or not piece.isascii()):
                encoding = _encoding_of(piece)
                decoder = codecs.getincrementaldecoder(encoding)()
                if notes is not None and encoding in _USUAL_NAMES:
                    notes.append(f"The text was read as {_USUAL_NAMES[encoding]} (see --encoding).")
            yield line_ends.decode(decoder.decode(piece).replace("\ufeff", ""))
        yield line_ends.decode(decoder.decode(b"", final=True), final=True)
    except UnicodeError:
        expected = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise ShuffleStatsError(f"{source}: this is not text in {expected}. {remedy}") from None


def _encoding_of(piece: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(piece) >= _SHORTEST_PIECE:  # A piece of a long file may end within a character.
        piece = piece[: len(piece) // 4 * 4] if 0 in piece else piece.rstrip(bytes(range(128, 256)))
    candidates = _WIDE if 0 in piece else _NARROW
    match = from_bytes(piece, cp_isolation=candidates, preemptive_behaviour=False).best()
    if match is None:
        raise UnicodeError
    return match.encoding
