"""Magicians' shuffles with no chance in them."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import choice, whole_number
from shufflestats.shuffles.base import FixedModel


@dataclass(frozen=True)
class PerfectWeave(FixedModel, register=False):
    """A faro, or its undoing."""

    _unlabelled = 1
    way: str = "out"
    cut: int | None = None

    def __post_init__(self) -> None:
        self._set(way=choice("way", self.way, ("out", "in")))
        if self.cut is not None:
            self._set(cut=whole_number("cut", self.cut, 0, MAX_CARDS))

    def check(self, n: int) -> None:
        self._require(self.cut or 0, n)

    def _woven(self, cards: Ints) -> Ints:
        n = len(cards)
        is_in = self.way == "in"
        half = n // 2 if is_in else n - n // 2
        cut = half if self.cut is None else self.cut
        # One packet would take the even places, and the other the odd ones.
        top_places = 2 * np.arange(cut) + is_in
        lower_places = 2 * np.arange(n - cut) + (not is_in)
        return np.argsort(np.concatenate([top_places, lower_places]))


@dataclass(frozen=True)
class Faro(PerfectWeave):
    """A perfect weave of two halves: out keeps the top card on top, in makes it second.

    Parameters
    ----------
    way : {"out", "in"}, default "out"
        Of an odd deck, the larger half goes on the outside.
    cut : int, optional
        A partial faro: this many cards from the top weave into the top of the rest, and what is
        left of the larger packet stays below.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.Faro("in").permutation(8) + 1
    array([5, 1, 6, 2, 7, 3, 8, 4])
    >>> ss.Faro("out", cut=3).permutation(8) + 1
    array([1, 4, 2, 5, 3, 6, 7, 8])
    """

    def _order(self, cards: Ints) -> Ints:
        return self._woven(cards)


@dataclass(frozen=True)
class AntiFaro(PerfectWeave):
    """Undo a faro: strip out every other card.

    Parameters
    ----------
    way, cut
        The `Faro` to undo.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.AntiFaro("out").permutation(8) + 1
    array([1, 3, 5, 7, 2, 4, 6, 8])
    """

    def _order(self, cards: Ints) -> Ints:
        return np.argsort(self._woven(cards))


@dataclass(frozen=True)
class Monge(FixedModel):
    """Monge's shuffle: cards go in turn on top of and under the new pile.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.Monge().permutation(8) + 1
    array([8, 6, 4, 2, 1, 3, 5, 7])
    """

    def _order(self, cards: Ints) -> Ints:
        return np.concatenate([cards[1::2][::-1], cards[::2]])


@dataclass(frozen=True)
class Milk(FixedModel):
    """The milk shuffle: the top and bottom cards are drawn off together, pair after pair.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.Milk().permutation(8) + 1
    array([4, 5, 3, 6, 2, 7, 1, 8])
    """

    def _order(self, cards: Ints) -> Ints:
        from_the_table_up = np.column_stack([cards[::-1], cards]).ravel()[: len(cards)]
        return from_the_table_up[::-1]


@dataclass(frozen=True)
class DownUnder(FixedModel):
    """The Australian deal: one card to the table, the next under the deck, to the end.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.DownUnder().permutation(8) + 1
    array([8, 4, 6, 2, 7, 5, 3, 1])
    """

    def _order(self, cards: Ints) -> Ints:
        hand = deque(cards)
        table = []
        while hand:
            table.append(hand.popleft())
            hand.rotate(-1)
        return np.array(table[::-1])
