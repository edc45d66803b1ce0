"""Cards going into a deck, and coming out of it."""

from collections.abc import Iterable
from typing import Self

from shufflestats.cards.card import Card, own_card
from shufflestats.cards.deck.finding import Searching, matches
from shufflestats.cards.deck.stack import PLACES, Stack, move, warn
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.values import as_whole, choice, flattened


class Dealing(Searching):
    """The moves that change which cards a `Deck` has."""

    @move
    def put(self, card: Card | str) -> Self:
        """Put a new card on top, even if the deck has one like it.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> print(Deck(3).put("Joker"))
        Joker 1 2 3
        """
        return self.place_on_top(own_card(card))

    @move
    def place_on_top(self, *cards: Card | str | Iterable[Card | str]) -> Self:
        """Put new cards on top, given one by one or as a list, the first of them topmost.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> print(Deck(3).place_on_top("AS", "KS"))
        AS KS 1 2 3
        """
        if any(isinstance(card, Stack) for card in cards):
            raise ShuffleStatsError("that would copy the pile; to move it, use pile.move_to(deck)")
        self._add(map(own_card, flattened(cards)))
        return self

    @move
    def insert_card(self, card: Card | str) -> bool:
        """Put a new card on top if there is room, and tell whether there was.

        Examples
        --------
        >>> from shufflestats import Card, Deck
        >>> Deck.empty().insert_card(Card("Spade", "3")), Deck.full().insert_card("3S")
        (True, False)
        """
        card = own_card(card)
        has_room = not self.is_full
        if has_room:
            self._add([card])
        return has_room

    @move
    def insert(self, card: Card | str, position: int | None = None) -> Self:
        """Add a new card so that it lies at `position`; by default, anywhere at random.

        At a position that does not exist, the card goes to the bottom.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> print(Deck(3).insert("Joker", -2))
        1 2 Joker 3
        """
        card = own_card(card)
        places = len(self) + 1
        place = self._draw(1, places) if position is None else as_whole("a position", position)
        if not 1 <= abs(place) <= places:
            place = places
        index = place - 1 if place > 0 else places + place
        self._add([card], index)
        return self

    @move
    def deal(self, *arguments: str | Stack) -> Card | None:
        """Deal one card. From an empty deck this only warns, and returns None.

        Parameters
        ----------
        *arguments : str and Deck, each optional, in either order
            Which card: "top" (the default), "second", "greek" (second from the bottom) or
            "bottom". And a pile to deal it onto.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> deck, hand = Deck(), Deck([])
        >>> deck.deal(hand), deck.deal("bottom", hand), hand
        (<Card AH>, <Card AS>, <Deck of 2: AS, AH>)
        """
        pile, words = self._pile_among(arguments)
        if len(words) > 1:
            raise ShuffleStatsError("deal takes one place to deal from")
        place = choice("the place to deal from", words[0] if words else "top", tuple(PLACES))
        if self.is_empty:
            warn("cannot deal from an empty deck")
            return None
        if len(self) < abs(PLACES[place]):
            raise ShuffleStatsError(f"a {place} deal takes two cards, and the deck has one")
        index = self._index(PLACES[place])
        if pile is not None:
            pile._add([self._cards[index]])
        return self._cards.pop(index)

    @move
    def draw_top_card(self) -> Card:
        """Take the top card out. Unlike `deal`, this raises on an empty deck.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> deck = Deck.full()
        >>> deck.draw_top_card(), len(deck)
        (<Card AC>, 51)
        """
        self.show_top_card()
        return self._cards.pop(0)

    @move
    def remove(self, position: int) -> Card:
        """Take out the card at `position`.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> deck = Deck()
        >>> deck.remove(4), deck.remove(deck.find("QS"))
        (<Card 4H>, <Card QS>)
        """
        return self._cards.pop(self._index(position))

    @move
    def take_random(self, first: int = 1, last: int = -1) -> Card:
        """Take out a card at random, from position `first` to `last`; by default, any.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().take_random(1, 13).suit
        'Heart'
        """
        self.show_top_card()
        return self._cards.pop(self._draw(self._index(first), self._index(last)))

    @move
    def remove_all(self, *terms: Card | str | int) -> Self:
        """Take out every card that `count` would count; with no terms, all of them.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> len(Deck().remove_all("J", "Q", "K"))
        40
        """
        going = matches(self._cards, self._with_groups(terms)) if terms else [True] * len(self)
        self._cards = [card for card, goes in zip(self._cards, going, strict=True) if not goes]
        return self
