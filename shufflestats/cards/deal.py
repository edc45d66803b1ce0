"""A deal: which pile the card at each position of a shuffled deck goes to."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import counted
from shufflestats.core.terms import Term

Piles = Mapping[str, Iterable[int]]


@dataclass(frozen=True)
class Deal:
    """Where a game sends each position of the deck. Make one with `of`.

    A game sees which cards are in each pile, but not their order within it.

    Attributes
    ----------
    names : tuple of str
        What to call each pile in a sentence. No pile is empty.
    pile_at : tuple of int
        The pile of each position, from the top.
    seats : int
        The first so many piles are the players' own hands.
    hands : int
        The first so many piles are hands: the seats, and then any that all players share.
    has_rest : bool
        Whether the last pile is "the rest", which is whatever no other pile takes.
    unit : str
        What a player would count shuffled decks in, such as "deals" or "shoes".
    terms : tuple of Term
        The terms that the `names` use.

    Examples
    --------
    >>> deal = Deal.of(6, seats={"seat 1": [0, 2], "seat 2": [1, 3]})
    >>> deal.names, deal.pile_at
    (('seat 1', 'seat 2', 'the rest'), (0, 1, 0, 1, 2, 2))
    """

    names: tuple[str, ...]
    pile_at: tuple[int, ...]
    seats: int
    hands: int
    has_rest: bool
    unit: str
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(
        cls,
        n: int,
        seats: Piles | None = None,
        shared: Piles | None = None,
        others: Piles | None = None,
        unit: str = "deals",
    ) -> Deal:
        """Return a deal of `n` cards, given the name and the positions of each pile.

        The `seats` and the `shared` piles are hands, and the `others` are not.
        """
        seats, shared = seats or {}, shared or {}
        piles = {**seats, **shared, **(others or {})}
        pile_of = {place: pile for pile, places in enumerate(piles.values()) for place in places}
        needed = max(pile_of, default=0) + 1
        if needed > n:
            raise ShuffleStatsError(
                f"this game's deal takes {counted(needed, 'card')}, and the deck has only {n:,}"
            )
        has_rest = len(pile_of) < n
        return cls(
            names=(*piles, "the rest") if has_rest else tuple(piles),
            pile_at=tuple(pile_of.get(place, len(piles)) for place in range(n)),
            seats=len(seats),
            hands=len(seats) + len(shared),
            has_rest=has_rest,
            unit=unit,
        )

    @property
    def n(self) -> int:
        """The number of cards."""
        return len(self.pile_at)

    @property
    def sizes(self) -> Ints:
        """The number of cards in each pile."""
        return np.bincount(self.pile_at)

    @property
    def log2_deals(self) -> float:
        """The base-2 logarithm of the number of ways to deal cards that all differ."""
        within_piles = sum(math.lgamma(size + 1) for size in self.sizes.tolist())
        return (math.lgamma(self.n + 1) - within_piles) / math.log(2)

    def places(self, pile: int) -> Ints:
        """Return the positions that one pile is dealt from."""
        return np.flatnonzero(np.equal(self.pile_at, pile))


def dealt_round(names: list[str], cards: int) -> dict[str, range]:
    """Return each named hand's positions, when the top `cards` go round one at a time."""
    return {name: range(seat, cards, len(names)) for seat, name in enumerate(names)}


def stretches(start: int, sizes: Iterable[int]) -> dict[str, range]:
    """Return piles of these `sizes` that lie end to end from `start`, named as "cards 8-12"."""
    piles = {}
    for size in filter(None, sizes):
        name = f"card {start + 1}" if size == 1 else f"cards {start + 1}-{start + size}"
        piles[name] = range(start, start + size)
        start += size
    return piles
