"""Marrying the piles of a shoe: the riffle and restack, and zone shuffles."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import SpanLike, whole_number
from shufflestats.engine.batch import Decks, card_positions
from shufflestats.shuffles.base import Shuffle
from shufflestats.shuffles.grabs import Joins, ShoePass, log_interleavings_of, tops_in_the_stack
from shufflestats.shuffles.laws import evenly
from shufflestats.shuffles.logspace import log_factorials, where_possible
from shufflestats.shuffles.runs import SizeLaw, log_prob_of_runs
from shufflestats.shuffles.zones import near_equal


@dataclass(frozen=True)
class Marry(ShoePass):
    """A shoe's riffle and restack; with more than two piles, a zone shuffle.

    The shoe is cut into near-equal piles, the larger on top, and pile i pairs with pile
    ``i + piles / 2``. The pairs take turns. A grab from the top of each pile of a pair is
    interleaved uniformly with the other, and the result goes on the finished stack.

    Parameters
    ----------
    piles : int, default 2
        An even number.
    grab : int or pair of ints, optional
        A grab is uniform in this range, or all that its pile has left. By default 35..43 cards on
        a shoe of 312, and in proportion on others, which is assumed.
    then : Shuffle or str, optional
        What is done to each pair of grabs once it is interleaved, such as ``"strip, riffle"``.
        It must work on as few cards as the last grabs can hold.

    Examples
    --------
    >>> import shufflestats as ss
    >>> sorted(ss.simulate(ss.Marry(grab=2), 1, deck=8)[0, -4:].tolist())  # the first two grabs
    [0, 1, 4, 5]
    >>> print(ss.Marry(4, then="strip, riffle"))
    marry(piles=4, then=(strip, riffle))
    """

    piles: int = 2
    grab: SpanLike | None = None
    then: Shuffle | str | None = None

    def __post_init__(self) -> None:
        self._set(piles=whole_number("piles", self.piles, 2, MAX_CARDS))
        if self.piles % 2:
            raise ShuffleStatsError(f"piles are married in pairs, so cannot be {self.piles:,}")
        super().__post_init__()

    def check(self, n: int) -> None:
        self._require(self.piles - 1, n)
        super().check(n)

    def _piles(self, n: int) -> list[tuple[int, int]]:
        sizes = near_equal(n, self.piles)
        tops = np.cumsum(sizes) - sizes
        in_pairs = np.arange(self.piles).reshape(2, -1).T.ravel()
        return list(zip(tops[in_pairs].tolist(), sizes[in_pairs].tolist(), strict=True))

    def _every_join(self, grabs: Ints, n: int) -> Joins:
        return Joins(tops_in_the_stack(grabs, n)[1::2], grabs[1::2], grabs[0::2])

    def _draw_joins(self, grabs: Ints, n: int, rng: np.random.Generator) -> Iterator[Joins]:
        yield self._every_join(grabs, n)

    def _usual_joins(self, n: int) -> list[int]:
        sizes = self._usual_grabs(n).reshape(-1, 2).sum(axis=1)
        return [size for size in sizes.tolist() if size]

    def _join_sizes(self, n: int) -> list[int]:
        piles = [size for _, size in self._piles(n)]
        sizes: set[int] = set()
        for pair in set(zip(piles[0::2], piles[1::2], strict=True)):
            for turn in range(self._rounds(n)):
                first, second = (self._grab_sizes(pile, turn, n) for pile in pair)
                sizes.update(range(min(first) + min(second), max(first) + max(second) + 1))
        return sorted(sizes - {0})

    def _log_prob(self, orders: Decks) -> Floats | None:
        if self.then is not None:
            return None
        trials, n = orders.shape
        positions = card_positions(orders)
        grab_law = SizeLaw.of(evenly(self._grab_range(n)), n)
        pairs = self.piles // 2
        logs = np.zeros(trials)
        join_of_card = np.zeros((trials, n), dtype=np.intp)
        is_second = np.zeros(n, dtype=np.intp)
        for turn, (top, size) in enumerate(self._piles(n)):
            if not size:
                continue
            pile = slice(top, top + size)
            # A grab keeps its order and lands above the one before, so the order shows the grabs.
            breaks = positions[:, pile][:, 1:] < positions[:, pile][:, :-1]
            logs += log_prob_of_runs(breaks, grab_law, grab_law)
            join_of_card[:, pile] = turn // 2
            join_of_card[:, top + 1 : top + size] += pairs * np.cumsum(breaks, axis=1)
            is_second[pile] = turn % 2
        joins_from_the_top = np.take_along_axis(join_of_card, orders, axis=1)
        is_possible = np.asarray((np.diff(joins_from_the_top, axis=1) <= 0).all(axis=1))
        joins = int(join_of_card.max(initial=0)) + 1
        cells = 2 * (join_of_card + joins * np.arange(trials)[:, None]) + is_second
        grabs = np.bincount(cells.ravel(), minlength=2 * joins * trials).reshape(trials, joins, 2)
        logs -= log_interleavings_of(grabs[..., 0], grabs[..., 1], log_factorials(n)).sum(axis=1)
        return where_possible(is_possible, logs)

    def entropy_bound(self, n: int) -> float:
        grabs = self._rounds(n) * self.piles
        return self._bits_of_joins(n, grabs // 2, grabs, cards=n)
