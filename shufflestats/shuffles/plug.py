"""Plugging: the cards behind a shoe's cut card are pushed back among the others."""

import math
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import whole_number
from shufflestats.engine.batch import Decks, card_positions, new_decks
from shufflestats.engine.draws import uniform_labels
from shufflestats.engine.stretches import restack
from shufflestats.shuffles.base import Model
from shufflestats.shuffles.laws import Law, every_choice, law_of
from shufflestats.shuffles.logspace import where_possible
from shufflestats.shuffles.zones import near_equal, round_half_up


@dataclass(frozen=True)
class Plug(Model):
    """Cut the bottom cards of a shoe into parts, and push each whole into the rest.

    Each part goes, independently, to a uniform place among the other cards, the top and the bottom
    included. Parts that go to one place keep their order. The defaults are assumed.

    Parameters
    ----------
    cards : int, optional
        How many cards are plugged; by default, a quarter of them.
    parts : int, default 2
        Into how many near-equal parts they are cut, the larger on top; at most one for each card.

    Examples
    --------
    >>> import numpy as np
    >>> import shufflestats as ss
    >>> np.exp(ss.Plug(2, parts=1).log_prob([[0, 3, 4, 1, 2], [0, 3, 1, 4, 2]]))
    array([0.25, 0.  ])
    """

    _assumed = True
    _unlabelled = 1
    cards: int | None = None
    parts: int = 2

    def __post_init__(self) -> None:
        if self.cards is not None:
            self._set(cards=whole_number("cards", self.cards, 0, MAX_CARDS))
        self._set(parts=whole_number("parts", self.parts, 1, MAX_CARDS))

    def check(self, n: int) -> None:
        self._require(self.cards or 0, n)

    def _part_sizes(self, n: int) -> Ints:
        """Return the number of cards in each part, from the top."""
        cards = round_half_up(n, 4) if self.cards is None else self.cards
        return near_equal(cards, max(min(self.parts, cards), 1))

    def _places(self, n: int) -> int:
        """Return how many places a part can go to."""
        plugged = int(self._part_sizes(n).sum())
        return n - plugged + 1 if plugged else 1

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        trials, n = decks.shape
        depths = uniform_labels(rng, self._places(n), len(self._part_sizes(n)), trials)
        return self._plugged(decks, depths.astype(np.intp))

    def _plugged(self, decks: Decks, depths: Ints) -> Decks:
        """Put each part under ``depths[part, trial]`` of the other cards."""
        trials, n = decks.shape
        part_sizes = self._part_sizes(n)
        rest = n - part_sizes.sum()
        part_tops = n - np.cumsum(part_sizes[::-1])[::-1]
        parts_from_the_top = np.argsort(depths, axis=0, kind="stable")
        breaks = np.sort(depths, axis=0)
        # From the top, a block of the other cards and a part come in turn.
        tops = np.zeros((2 * len(part_sizes) + 1, trials), dtype=np.intp)
        sizes = np.empty_like(tops)
        tops[2::2] = breaks
        sizes[0::2] = np.diff(breaks, axis=0, prepend=0, append=rest)
        tops[1::2] = part_tops[parts_from_the_top]
        sizes[1::2] = part_sizes[parts_from_the_top]
        return restack(decks, tops, sizes)

    def law(self, n: int) -> Law:
        self.check(n)
        depths = every_choice([range(self._places(n))] * len(self._part_sizes(n)))
        return law_of(self._plugged(new_decks(depths.shape[1], n), depths))

    def _log_prob(self, orders: Decks) -> Floats:
        trials, n = orders.shape
        part_sizes = self._part_sizes(n)
        rest = n - part_sizes.sum()
        # An order shows the depth of each part, so it comes about in one way or in none.
        part_bottoms = rest + np.cumsum(part_sizes) - 1
        others_above = np.cumsum(orders < rest, axis=1)
        depths = np.take_along_axis(others_above, card_positions(orders)[:, part_bottoms], axis=1)
        rebuilt = self._plugged(new_decks(trials, n), np.ascontiguousarray(depths.T))
        log_chance = -len(part_sizes) * math.log(self._places(n))
        return where_possible((rebuilt == orders).all(axis=1), log_chance)

    def entropy_bound(self, n: int) -> float:
        return len(self._part_sizes(n)) * math.log2(self._places(n))
