"""The options that say where recorded shuffles are, and how to read them."""

import glob
import os
import re
import sys

import click

from shufflestats.cli.options import deck_option, together
from shufflestats.core.errors import shown


def named_files(*arguments: str) -> list[str]:
    """Return the files that some arguments name. On Windows no shell has expanded ``*.csv``."""
    if sys.platform != "win32":
        return list(arguments)
    from shufflestats.files.contents import usual_order

    files = []
    for pattern in arguments:
        is_a_name = os.path.exists(pattern)  # noqa: PTH110, as Path's own can raise
        matches = [] if is_a_name else glob.glob(pattern, recursive=True)  # noqa: PTH207
        files += usual_order(matches) or [pattern]
    return files


def _columns(text: str) -> tuple[int, int]:
    if not (ends := re.fullmatch(r"([0-9]{1,9})(?:(?:\.\.|-)([0-9]{1,9}))?", text.strip())):
        raise ValueError(f"{shown(text)} is not a range such as 2..53")
    return int(ends[1]), int(ends[2] or ends[1])


reading_options = together(
    deck_option(
        None, "The deck in its starting order, as in `analyze`.  [default: told from the cards]"
    ),
    click.option("--chained", is_flag=True, help="Each deck is the one before, shuffled."),
    click.option("--skip-bad", is_flag=True, help="Leave out and count bad records."),
    click.option(
        "--layout",
        metavar="NAME",
        help="rows, columns or blocks (a card a line) for decks; hands; riffles; pbn; or counts.",
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row is a header."),
    click.option("--columns", type=_columns, metavar="A..B", help="The columns that hold cards."),
    click.option("--separator", help="A character, tab, space, or none for a card a line."),
    click.option("--encoding", help="Of text, such as cp1251.  [default: told from the bytes]"),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option("--key", help="The JSON key that holds the cards."),
    click.option("--top-symbol", help="A riffle's top packet.  [default: the lower symbol]"),
    click.option("--bottom-first", is_flag=True, help="Riffle strings begin at the bottom."),
)
