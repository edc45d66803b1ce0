"""What every format of decklist is read into."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import plain_name, whole_number

MAIN = "main deck"
SIDEBOARD = "sideboard"
COMMANDER = "commander"
LEADER = "leader and base"
LARGEST_SIDEBOARD = 15


@dataclass(eq=False)
class ListedCard:
    """Some copies of a card. Only those whose `board` is the main deck are shuffled."""

    line: int
    copies: int
    name: str
    board: str = MAIN
    groups: tuple[str, ...] = ()
    heading: str = ""


@dataclass
class Listed:
    """The `entries` of a list, `notes` on what was inferred, and its `remarks`, such as a title.

    The `extras` are parts of its main deck that may not belong there. The `doubts` are lines that
    may have been misread, unless the deck comes to a usual size.
    """

    entries: list[ListedCard] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    extras: list[ListedCard] = field(default_factory=list)
    doubts: list[ShuffleStatsError] = field(default_factory=list)

    def on(self, board: str) -> list[ListedCard]:
        """Return the entries of one board."""
        return [entry for entry in self.entries if entry.board == board and entry.copies]

    def is_usual(self, size: int) -> bool:
        """Tell whether decks often have so many cards, beside the commanders that are marked."""
        if commanders := cards_in(self.on(COMMANDER)):
            return size + commanders in (60, 100)
        return size in (40, 50, 60, 80, 98, 99, 100)


class LineError(ShuffleStatsError):
    """A line of a decklist that cannot be read."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line:,}: {problem}")


def checked_entry(line: int, copies: str, name: str, board: str = MAIN) -> ListedCard:
    """Return the entry with this count and name, or say which of them will not do."""
    count = int(copies) if re.fullmatch("[0-9]{1,9}", copies) else copies
    try:
        name = plain_name("a card's name", name)
        count = whole_number(f"the count of {shown(name)}", count, 0, MAX_CARDS)
    except ShuffleStatsError as error:
        raise LineError(line, str(error)) from None
    return ListedCard(line, count, name, board)


def cards_in(entries: Iterable[ListedCard]) -> int:
    """Return how many cards some entries hold."""
    return sum(entry.copies for entry in entries)
