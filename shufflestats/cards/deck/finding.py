"""Looking at a deck without changing it."""

import re
from collections.abc import Iterable
from typing import overload

from shufflestats.cards.card import Card
from shufflestats.cards.deck.stack import PLACES, Stack, move, respelled
from shufflestats.cards.names import RANK_CODES, SUIT_LETTERS
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.values import plain_name


class Searching(Stack):
    """The searches of a `Deck`. Of several cards alike, they find the one nearest the top."""

    @overload
    def find(self, wanted: int, /) -> Card: ...
    @overload
    def find(self, wanted: Card | str, /) -> int: ...
    @overload
    def find(
        self, first: Card | str | int, second: Card | str | int, /, *more: Card | str | int
    ) -> list[Card | int]: ...
    @move
    def find(self, *wanted: Card | str | int) -> Card | int | list[Card | int]:
        """Return the position of a card (0 if it is absent), or the card at a position.

        With several arguments, return a list of the answers.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().find("AS", "Joker", 3, -2)
        [52, 0, <Card 3H>, <Card 2S>]
        """
        answers = [self._look_up(one) for one in wanted]
        return answers[0] if len(answers) == 1 else answers

    @overload
    def peek(self, at: int = 1) -> Card: ...
    @overload
    def peek(self, at: Card | str) -> Card | int: ...
    @move
    def peek(self, at: Card | str | int = 1) -> Card | int:
        """Do as `find`, but also take "top" (the default), "second", "greek" and "bottom".

        Unlike `find`, it raises for a card that is not there.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().peek("bottom")
        <Card AS>
        """
        if isinstance(at, str):
            at = PLACES.get(at.lower(), at)
        if isinstance(at, Card | str):
            return self._index_of(at) + 1
        return self._look_up(at)

    @move
    def show_top_card(self) -> Card:
        """Return the top card, and leave it there.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> print(Deck.full().show_top_card())
        Ace of Clubs
        """
        if self.is_empty:
            raise ShuffleStatsError("the deck is empty")
        return self._cards[0]

    @move
    def find_card_before(self, card: Card | str) -> Card:
        """Return the card just above `card`; for the top card, the bottom one.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().find_card_before("AS")
        <Card 2S>
        """
        return self._cards[self._index_of(card) - 1]

    @move
    def find_card_after(self, card: Card | str) -> Card:
        """Return the card just below `card`; for the bottom card, the top one.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().find_card_after("AS")
        <Card AH>
        """
        return self._cards[(self._index_of(card) + 1) % len(self)]

    @move
    def distance(self, first: Card | str, second: Card | str) -> int:
        """Return how many places `second` lies below `first`; negative if it lies above.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().distance("3H", "AH")
        -2
        """
        return self._index_of(second) - self._index_of(first)

    @move
    def count(self, *terms: Card | str | int) -> int:
        """Count the cards that match any of the terms, each card once.

        A term is a group of the deck's spec, a rank ("10", "J"), a suit's initial ("C"), or else
        whole words of a name, matched literally. So "4", "C", "4C" and "Signed" all match
        "Signed 4C". A term that matches nothing in this way may be a card in any spelling that
        `find` takes.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().count("C", "J"), Deck().count("JC")
        (16, 1)
        """
        return sum(matches(self._cards, self._with_groups(terms)))

    def _look_up(self, wanted: Card | str | int) -> Card | int:
        if isinstance(wanted, Card | str):
            return self._position_of(wanted)
        return self._cards[self._index(wanted)]


def matches(cards: Iterable[Card], terms: Iterable[Card | str | int]) -> list[bool]:
    """Tell for each card whether any term matches it, as `Deck.count` describes."""
    cards = list(cards)
    by_term = [_matches_of(term, cards) for term in terms]
    return [any(found[place] for found in by_term) for place in range(len(cards))]


def _matches_of(term: Card | str | int, cards: list[Card]) -> list[bool]:
    pattern = re.compile(_pattern(term))
    found = [card._spelling == term or bool(pattern.search(card.code)) for card in cards]
    if isinstance(term, str) and not any(found):
        code = respelled(term)
        return [card.code == code for card in cards]
    return found


def _pattern(term: Card | str | int) -> str:
    if isinstance(term, Card):
        return f"^{re.escape(term.code)}$"
    text = plain_name("a term", term)
    words = re.escape(text)
    if text in RANK_CODES:
        words = f"{text}[{SUIT_LETTERS}]"
    elif text in tuple(SUIT_LETTERS):
        words = f"(?:{'|'.join(RANK_CODES)}){text}"
    return rf"(?<!\w){words}(?!\w)|^{re.escape(text)}$"
