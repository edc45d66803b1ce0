"""Telling a report's files from the user's, even after an editor has saved them again."""

import json
import re
from contextlib import suppress
from pathlib import Path

from shufflestats.core.decoding import decoded
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.report.pages import MARKDOWN_MARK
from shufflestats.report.stored import RESULTS, load

PAGE = "index.html"
MARKDOWN = "report.md"
_HEAD_BYTES = 4_096
_PAGE_MARK = re.compile(
    r"""<meta(?=[^>]*\sname=["']?generator\b)(?=[^>]*\scontent=["']?shufflestats["'\s>])""",
    re.IGNORECASE,
)
_RESULTS_KEYS = {"format", "title", "metadata", "tables"}
_RESULTS_OPENING = re.compile(r'\s*\{\s*"format":\s*\d+,\s*"title"')
_IMAGE = re.compile(r"\]\((images/[a-z0-9-]+\.png)\)")


def is_foreign(path: Path) -> bool:
    """Tell whether something that no report wrote has the name of a page or of the results."""
    try:
        if not path.is_file():
            return path.exists() and not path.is_file()  # Another run may just have put it there.
        if path.name == RESULTS:
            return not _holds_results(path)
        head = _ascii_of(path, _HEAD_BYTES)
    except FileNotFoundError:  # Another run has just taken it away.
        return False
    if path.name == PAGE:
        return not _PAGE_MARK.search(head)
    return not " ".join(head.split()).startswith(MARKDOWN_MARK)


def listed_in(results: Path) -> list[str]:
    """Return the images and tables that a ``results.json`` lists, if it can be read."""
    with suppress(ShuffleStatsError):
        return load(results)._files()
    return []


def images_in(markdown: Path) -> list[str]:
    """Return the images that a ``report.md`` shows, if it can be read."""
    with suppress(OSError):
        return _IMAGE.findall(_ascii_of(markdown))
    return []


def _holds_results(path: Path) -> bool:
    head = _ascii_of(path, _HEAD_BYTES)
    # Someone else's file of this name may be too large to parse.
    if not any(f'"{key}"' in head for key in (*_RESULTS_KEYS, "body")):
        return False
    try:
        data = json.loads("".join(decoded([path.read_bytes()], str(path))))
    except (ValueError, RecursionError):  # It may be ours, cut short.
        return _RESULTS_OPENING.match(head) is not None
    return isinstance(data, dict) and data.keys() >= _RESULTS_KEYS


def _ascii_of(path: Path, most_bytes: int = -1) -> str:
    """Return a file's ASCII characters, which read alike in any encoding once zeros are dropped."""
    with path.open("rb") as file:
        return file.read(most_bytes).replace(b"\0", b"").decode("ascii", "ignore")
