"""A deck's shuffles, each done by the engine's model."""

from collections import defaultdict, deque
from typing import Self

import numpy as np

from shufflestats.cards.deck.stack import Stack, move
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.values import as_whole, choice
from shufflestats.engine.batch import Decks, card_positions, index_dtype, new_decks
from shufflestats.shuffles import (
    Faro,
    FisherYates,
    Hindu,
    Overhand,
    PacketRiffle,
    Reverse,
    Run,
    RunningCuts,
    Shuffle,
    parse,
)
from shufflestats.shuffles.base import chain
from shufflestats.shuffles.simplify import simplify
from shufflestats.shuffles.step import apply_checked, own_models


class Shuffling(Stack):
    """The shuffles of a `Deck`."""

    @move
    def shuffle(self, routine: str | Shuffle | None = None) -> Self:
        """Do any routine to the deck; by default, a fair Fisher-Yates shuffle.

        A model of your own sees the cards as they lie, numbered from 0 in the order that the
        deck was made in. Cards that were added since come last.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().shuffle("faro(out)*8").is_original
        True
        """
        shuffle = FisherYates() if routine is None else parse(routine)
        n = len(self)
        if n == 0:
            shuffle.check(0)
            return self
        shuffle = simplify(shuffle, n)
        # Built-in models never look at the cards, so any numbering will do for them.
        numbers = self._starting_ranks() if own_models(shuffle, n) else new_decks(1, n)
        by_number = dict(zip(numbers[0].tolist(), self._cards, strict=True))
        shuffled = apply_checked(shuffle, numbers, self._rng)[0]
        self._cards = [by_number[number] for number in shuffled.tolist()]
        return self

    def _starting_ranks(self) -> Decks:
        """Return the deck as a batch of one: each card's rank in the order it was made in.

        Copies of a card take that card's places from the top. Any others come last, as they lie.
        """
        places: defaultdict[str, deque[int]] = defaultdict(deque)
        for place, card in enumerate(self._original):
            places[card.code].append(place)
        starts = []
        for card in self._cards:
            unused = places[card.code]
            starts.append(unused.popleft() if unused else len(self._original))
        return card_positions(np.argsort([starts], kind="stable").astype(index_dtype(len(self))))

    @move
    def turn(self) -> Self:
        """Turn the deck over, which reverses its order and its `orientation`.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> deck = Deck("AS,2S,3S").turn()
        >>> deck, deck.orientation
        (<Deck of 3: 3S, 2S, AS>, 'up')
        """
        self.shuffle(Reverse())
        self._face_up = not self._face_up
        return self

    @move
    def overhand_shuffle(self, times: int = 1) -> Self:
        """Go through the deck `times` times in packets of 1 to 9 cards: the model ``overhand``.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().overhand_shuffle().find("AH") > 43
        True
        """
        return self.shuffle(Overhand() * times)

    @move
    def hindu_shuffle(self, times: int = 1) -> Self:
        """Go through the deck `times` times in packets of 4 to 9 cards: the model ``hindu``.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().hindu_shuffle().distance("AH", "4H")
        3
        """
        return self.shuffle(Hindu() * times)

    @move
    def running_cuts(self, times: int = 1) -> Self:
        """Go through the deck `times` times in packets of 5 to 14: the model ``running_cuts``.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().running_cuts().distance("AH", "5H")
        4
        """
        return self.shuffle(RunningCuts() * times)

    @move
    def riffle_shuffle(self, cut: int | str = "center") -> Self:
        """Riffle in falls of 1 to 5 cards: the model ``packet_riffle``.

        Parameters
        ----------
        cut : int or {"short", "center", "deep"}, default "center"
            How many cards to cut off, or the zone to cut in.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().riffle_shuffle(26).distance("AH", "KC") >= 25
        True
        """
        return self.shuffle(PacketRiffle(cut))

    @move
    def run(self, *counts: int | str) -> Self:
        """Run cards off the top singly, which reverses them, and drop them under the deck.

        Parameters
        ----------
        *counts : int, "drop-top" or "drop-bottom"
            Each number is one run, which stops when the cards do. With "drop-top", every run
            goes back on top instead.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> print(Deck(6).run(3), "|", Deck(6).run(3, "drop-top"))
        4 5 6 3 2 1 | 3 2 1 4 5 6
        """
        words = [word for word in counts if isinstance(word, str)]
        drops = {choice("the drop", word, ("drop_top", "drop_bottom")) for word in words}
        if len(drops) > 1:
            raise ShuffleStatsError("one drop covers all the runs; call run twice to use both")
        sizes = [as_whole("a run", count) for count in counts if not isinstance(count, str)]
        if min(sizes, default=0) < 0:
            raise ShuffleStatsError(f"a run cannot have {shown(min(sizes))} cards")
        to = "top" if "drop_top" in drops else "bottom"
        return self.shuffle(chain(Run(min(size, len(self)), to) for size in sizes or [0]))

    @move
    def faro(self, way: str) -> Self:
        """Weave the halves perfectly: "out" keeps the top card on top, "in" makes it second.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> print(Deck(6).faro("in"))
        4 1 5 2 6 3
        """
        return self.shuffle(Faro(way))

    @move
    def faro_in(self) -> Self:
        """Do an in-faro.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> Deck().faro_in().find("AH")
        2
        """
        return self.faro("in")

    @move
    def faro_out(self) -> Self:
        """Do an out-faro.

        Examples
        --------
        >>> from shufflestats import Deck
        >>> print(Deck(6).faro_out())
        1 4 2 5 3 6
        """
        return self.faro("out")
