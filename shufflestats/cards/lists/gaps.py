"""What the empty lines of a list mean, where no heading says.

Magic Online puts one before the sideboard, and people put them between the parts of a main deck.
The sizes of the parts tell which, or the list is refused.
"""

from shufflestats.cards.lists.entries import COMMANDER, SIDEBOARD, LineError, ListedCard, cards_in
from shufflestats.core.layout import counted, listing

_LIMITED_DECK = 40
_CONSTRUCTED_DECK = 60
COMMANDER_DECK = 100
_LARGEST_SIDEBOARD = 15
_MOST_COMMANDERS = 2


def settle_gaps(parts: list[list[ListedCard]]) -> str:
    """Move any part that is not in the main deck to its board, and return a note that says so."""
    sizes = list(map(cards_in, parts))
    if _is_one_deck(sizes):
        return f"All {sum(sizes)} cards were taken as the main deck, across its empty lines."
    if len(parts) == 2:
        for part in parts:
            if sum(sizes) == COMMANDER_DECK and cards_in(part) <= _MOST_COMMANDERS:
                return _moved(part, COMMANDER)
        if _is_deck_and_sideboard(*sizes):
            return _moved(parts[1], SIDEBOARD)
    raise LineError(
        parts[1][0].line,
        f"empty lines part the list into {listing(sizes)} cards, and it is not clear which are "
        "the main deck. Write Sideboard or Commander above any that are not, or remove the "
        "empty lines",
    )


def _is_one_deck(sizes: list[int]) -> bool:
    """Tell whether the parts make a deck of a usual size together, and in no other way."""
    if sum(sizes) not in (_LIMITED_DECK, _CONSTRUCTED_DECK):
        return False
    if len(sizes) == 2:
        return sizes[0] < _LIMITED_DECK and sizes[1] > _LARGEST_SIDEBOARD
    return sum(sizes[:-1]) != _LIMITED_DECK and sizes[0] != _LIMITED_DECK


def _is_deck_and_sideboard(first: int, second: int) -> bool:
    if first + second in (_LIMITED_DECK, _CONSTRUCTED_DECK):
        return False
    # In a draft or a sealed event, every card that is not played is in the sideboard.
    return second <= min(first, _LARGEST_SIDEBOARD) or first == _LIMITED_DECK


def _moved(part: list[ListedCard], board: str) -> str:
    for entry in part:
        entry.board = board
    return (
        f"An empty line sets apart {counted(cards_in(part), 'card')} from line {part[0].line:,}, "
        f"taken as the {board}; remove it if that is wrong."
    )
