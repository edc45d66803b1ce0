"""Bridge deals in LIN, the ``key|value|`` format of Bridge Base Online."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from urllib.parse import unquote_plus

from shufflestats.core.errors import shown
from shufflestats.files.bridge.deals import deal_record, suit_cards
from shufflestats.files.sampling import most
from shufflestats.files.source import Origin, Record

_LINK = re.compile(r"\s*https?://[^\s,]*?[?&]lin=([^&\n]*)")
_KEY = re.compile(r"[a-z]{2}", re.IGNORECASE)
_PAIR = re.compile(r"\s*[a-z]{2}\|", re.IGNORECASE)
_DEAL_PAIR = re.compile(r"(?:^|\|)\s*md\|\s*\d?,*[SHDC][\w-]{12}", re.IGNORECASE)
_HAND = re.compile(r"(?:[SHDC][^SHDC]*)*")


def is_lin(head: str) -> bool:
    """Tell whether a text opens with a LIN pair, or most of its lines do, and one is a deal."""
    lines = [line for line in map(_pairs_in, head.splitlines()) if line]
    opens = [bool(_PAIR.match(line)) for line in lines]
    return (any(opens[:1]) or most(opens)) and bool(_DEAL_PAIR.search("".join(lines)))


def lin_deals(lines: Iterable[str], origin: Origin) -> Iterator[Record]:
    """Yield the deal of each ``md``. Its board is in a ``qx`` before it or an ``ah`` beside it."""
    deal = None
    board = ""
    # Every two neighbours are tried as a pair, since a bar in the chat would put pairs out of step.
    for (_, key), (place, value) in pairwise(_fields(lines)):
        if key in ("qx", "ah") and (number := re.search(r"\d+", value)):
            if key == "ah" and deal and not deal.label:
                deal = deal._replace(label=number[0])
            else:
                board = number[0]
        elif key == "md" and not _KEY.fullmatch(value):
            if deal:
                yield deal
            deal = _deal(origin, place, value, board)
            board = ""
    if deal:
        yield deal


def _pairs_in(line: str) -> str:
    """Return the LIN of a line, which may be a comment or a link to the hand viewer."""
    if link := _LINK.match(line):
        return unquote_plus(link[1]).strip() + "|"
    return "" if line.startswith("%") else line.strip()


def _fields(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield what is between the bars, in lower case, with the line on which it ends."""
    pending = ""
    number = 0
    for number, line in enumerate(map(_pairs_in, lines), 1):
        if line[:3].lower() == "md|":  # The line before may be a title, or lack its last bar.
            line = "|" + line if pending else line
        first, *others = line.split("|")
        pending += first
        for field in others:
            yield number, pending.strip().lower()
            pending = field
    yield number, pending.strip().lower()


def _deal(origin: Origin, place: int, value: str, board: str) -> Record:
    text = "".join(value.upper().split())
    written = re.sub(r"^\d", "", text).rstrip(",").split(",")
    if len(written) > 4 or not all(map(_HAND.fullmatch, written)):
        problem = f"a deal is a dealer's digit and four hands by suits, not {shown(text)}"
        return Record(origin, place, [], problem)
    hands: list[list[str]] = [[], [], [], []]
    for hand, holdings in zip(hands, written, strict=False):
        for suit, ranks in re.findall(r"([SHDC])([^SHDC]*)", holdings):
            hand += suit_cards(suit, ranks)
    return deal_record(origin, place, hands, "SWNE", board)
