"""Yu-Gi-Oh!'s ``.ydk``: a passcode for each copy of a card."""

import re

from shufflestats.cards.lists.entries import MAIN, LineError, Listed, ListedCard
from shufflestats.core.errors import shown

_BOARDS = {"#main": MAIN, "#extra": "extra deck", "!side": "side deck", "#side": "side deck"}
_PASSCODE = re.compile(r"([0-9]{1,12})(?:\s+(?:--|#).*)?")


def is_ydk(text: str) -> bool:
    """Tell whether a list has the heading ``#main`` and passcodes."""
    lines = [line.strip().lower() for line in text.split("\n")]
    return "#main" in lines and any(map(_PASSCODE.fullmatch, lines))


def read_ydk(text: str) -> Listed:
    """Return an entry for each passcode, which is the card's name less any leading zeros."""
    listed = Listed()
    board = None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.lower() in _BOARDS:
            board = _BOARDS[line.lower()]
        elif board and (passcode := _PASSCODE.fullmatch(line)):
            listed.entries.append(ListedCard(number, 1, str(int(passcode[1])), board))
        elif line and not line.startswith("#"):
            raise LineError(number, f"{shown(line)} is not a passcode under #main, #extra or !side")
    return listed
