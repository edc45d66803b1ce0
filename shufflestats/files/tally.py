"""`Tally`, the counts that stand in for records where the shuffles themselves were not kept."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.layout import counted

# What the entries along one side of a table are; "" where nothing says.
Side: TypeAlias = Literal["card", "position", "order", ""]

NO_LIMIT = "--trials takes the first records, and counts cannot be cut short"


class Rival(NamedTuple):
    """Another way to read some counts, and the `advice` that tells the user how to choose.

    It has no `tally` if it leaves the fair shares unknown, so that any counts could be fair.
    """

    advice: str
    tally: "Tally | None" = None


@dataclass(frozen=True, eq=False)
class Tally:
    """How often each outcome came, in one or more lines to which every shuffle adds 1.

    A line is one position's counts of the cards, or one card's counts of the positions, or the
    counts of whole orders. A table has several lines.

    Attributes
    ----------
    counts : ndarray of shape (lines, outcomes)
        Every line adds up to the number of shuffles.
    outcomes, lines : tuple of str
        Their labels.
    copies : ndarray of int
        How many of the deck's cards or positions each outcome stands for; for orders, how many
        copies the deck has of each card.
    side : {"card", "position", "order", ""}
        What the outcomes are.
    is_ordered : bool
        Whether the outcomes and lines stand in an order that cannot have come from the counts.
    orders : ndarray of shape (outcomes, cards), optional
        The orders that are listed, as indices into `cards`. All others have a count of 0.
    cards : tuple of str
        The different cards of those orders, in the starting order.
    may_be_cut_short : bool
        Whether some orders are not listed, and nothing confirms that they never came.
    rivals : tuple of Rival
        The readings that lost, which a conviction must survive.
    """

    counts: Ints
    outcomes: tuple[str, ...]
    lines: tuple[str, ...]
    copies: Ints
    side: Side = ""
    is_ordered: bool = True
    orders: Ints | None = None
    cards: tuple[str, ...] = ()
    may_be_cut_short: bool = False
    rivals: tuple[Rival, ...] = ()

    @property
    def trials(self) -> int:
        """How many shuffles were counted."""
        return int(self.counts[0].sum())

    @property
    def n(self) -> int:
        """How many cards the deck has."""
        return int(self.copies.sum())

    @property
    def has_repeats(self) -> bool:
        """Whether some cards look alike."""
        return len(self.copies) < self.n

    @property
    def is_whole_table(self) -> bool:
        """Whether every card was counted at every position."""
        return len(self.counts) == self.n

    @cached_property
    def possible_orders(self) -> int:
        """How many orders of the deck look different."""
        return math.factorial(self.n) // math.prod(map(math.factorial, self.copies.tolist()))

    def as_table(self) -> "Tally":
        """Return the table of cards by positions that counts of orders give; others as they are."""
        if self.orders is None:
            return self
        counts = position_counts(self.orders, self.counts[0], len(self.cards))
        positions = tuple(map(str, range(1, self.n + 1)))
        return Tally(counts, self.cards, positions, self.copies, "card")

    def __str__(self) -> str:
        return f"the counts of {counted(self.trials, 'shuffle')} of {counted(self.n, 'card')}"


def fair_rival(tally: Tally, is_fair: Callable[[Tally], bool]) -> Rival | None:
    """Return a rival reading of some counts that is fair, or could be, if there is one."""
    return next((one for one in tally.rivals if one.tally is None or is_fair(one.tally)), None)


def position_counts(orders: Ints, times: Ints, kinds: int) -> Ints:
    """Return ``counts[position, kind]`` for some `orders` that came so many `times` each."""
    return np.array([np.bincount(cards, times, kinds) for cards in orders.T], dtype=np.int64)
