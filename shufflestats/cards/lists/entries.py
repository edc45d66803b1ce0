"""What every format of decklist is read into."""

import re
from dataclasses import dataclass, field

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import plain_name, whole_number

MAIN = "main deck"
SIDEBOARD = "sideboard"
COMMANDER = "commander"
COMPANION = "companion"


@dataclass
class ListedCard:
    """Some copies of a card: their `board`, such as the sideboard, and the `groups` they are in."""

    line: int
    copies: int
    name: str
    board: str = MAIN
    groups: tuple[str, ...] = ()


@dataclass
class Listed:
    """Every entry of a list, with `notes` on whatever had to be inferred."""

    entries: list[ListedCard] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class LineError(ShuffleStatsError):
    """A line of a decklist that cannot be read."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line:,}: {problem}")


def checked_entry(line: int, copies: str, name: str, board: str = MAIN) -> ListedCard:
    """Return the entry with this count and name, or say which of them will not do."""
    count = int(copies) if re.fullmatch("[0-9]{1,9}", copies) else copies
    try:
        name = plain_name("a card's name", name)
        count = whole_number(f"the count of {shown(name)}", count, 1, MAX_CARDS)
    except ShuffleStatsError as error:
        raise LineError(line, str(error)) from None
    return ListedCard(line, count, name, board)


def cards_in(entries: list[ListedCard]) -> int:
    """Return how many cards some entries hold."""
    return sum(entry.copies for entry in entries)
