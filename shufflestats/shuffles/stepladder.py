"""The stepladder, or stutter: each grab of a shoe is joined with cards that were joined before."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.values import Span, SpanLike
from shufflestats.engine.batch import Decks, card_positions
from shufflestats.engine.runner import stop_if_cancelled
from shufflestats.shuffles.base import Shuffle
from shufflestats.shuffles.grabs import Joins, ShoePass, log_interleavings_of, tops_in_the_stack
from shufflestats.shuffles.laws import evenly
from shufflestats.shuffles.logspace import log_factorials
from shufflestats.shuffles.runs import SizeLaw
from shufflestats.shuffles.zones import near_equal

# `log_prob` keeps several rows of positions for each deck.
_CARDS_AT_ONCE = 15_000
# Past these, too many series of grabs fit one order for it to follow them all.
_MOST_SIZES_OF_GRAB = 21
_MOST_CARDS_FOR_ANY_GRAB = 16


@dataclass(frozen=True)
class Stepladder(ShoePass):
    """A shoe's stepladder, or stutter: each new grab is riffled into the top of the middle stack.

    The shoe is halved, and the top half goes to the left. A grab from each half is interleaved
    uniformly with the other, to start a middle stack. Then a grab from the top of that stack is
    joined with one from the left half, and put back; then likewise from the right; and so on.

    Parameters
    ----------
    grab, then
        As in `Marry`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> shoes = ss.simulate(ss.Stepladder(), 1000, deck="6x52", rng=1)
    >>> bool((shoes[:, -27:] % 156 < 43).all())  # the first grabs stay at the bottom
    True
    """

    grab: SpanLike | None = None
    then: Shuffle | str | None = None

    def _piles(self, n: int) -> list[tuple[int, int]]:
        left, right = near_equal(n, 2).tolist()
        return [(0, left), (left, right)]

    def _joins(self, grabs: Ints, wanted: Ints, n: int) -> Joins:
        """Return every join, given the size `wanted` for each one's grab from the middle."""
        tops = tops_in_the_stack(grabs, n)[1:]
        upper = grabs[1:]
        in_the_middle = n - tops - upper
        lower = np.where(upper > 0, np.minimum(wanted, in_the_middle), 0)
        lower[0] = grabs[0]
        return Joins(*np.broadcast_arrays(tops, upper, lower))

    def _draw_joins(self, grabs: Ints, n: int, rng: np.random.Generator) -> Iterator[Joins]:
        turns, trials = grabs.shape
        joins = self._joins(grabs, self._draw_grabs(n, turns - 1, trials, rng), n)
        return map(Joins, *joins)

    def _every_join(self, grabs: Ints, n: int) -> Joins:
        low, high = self._grab_range(n)
        return self._joins(grabs, np.arange(low, high + 1), n)

    def _usual_joins(self, n: int) -> list[int]:
        grabs = self._usual_grabs(n)
        _, upper, lower = self._joins(grabs, grabs[0], n)
        return [size for size in (upper + lower).ravel().tolist() if size]

    def _join_sizes(self, n: int) -> list[int]:
        low, high = self._grab_range(n)
        halves = [size for _, size in self._piles(n)]
        left, right = (self._grab_sizes(half, 0, n) for half in halves)
        middle = Span(min(left) + min(right), max(left) + max(right))
        sizes = set(range(middle.low, middle.high + 1))
        for turn in range(1, self._rounds(n)):
            for half in halves:
                if grab := self._grab_sizes(half, turn, n) - {0}:
                    sizes.update(range(min(grab) + low, min(max(grab) + high, n) + 1))
        return sorted(sizes)

    def _log_prob(self, orders: Decks) -> Floats | None:
        trials, n = orders.shape
        low, high = self._grab_range(n)
        has_few_grabs = high - low < _MOST_SIZES_OF_GRAB and high <= 2 * low
        if self.then is not None or not (has_few_grabs or n <= _MOST_CARDS_FOR_ANY_GRAB):
            return None
        step = max(_CARDS_AT_ONCE // n, 1)
        logs = [np.empty(0)]
        for first in range(0, trials, step):
            logs.append(self._summed_over_grabs(card_positions(orders[first : first + step])))
        return np.concatenate(logs)

    def _summed_over_grabs(self, positions: Decks) -> Floats:
        """Return each order's log chance, by following every series of grabs that could give it.

        A join keeps the order of the middle stack. So at any time the middle is the final order
        without the cards that are still in the halves.
        """
        trials, n = positions.shape
        grab_law = SizeLaw.of(evenly(self._grab_range(n)), n)
        paths = _Paths(np.arange(trials), np.zeros((2, trials), dtype=np.intp), np.zeros(trials))
        for turn in range(2 * self._rounds(n)):
            stop_if_cancelled()
            paths = self._after_one_more_grab(paths, turn, positions, grab_law).merged()
        logs = np.full(trials, -np.inf)
        logs[paths.deck] = paths.log_chance
        return logs

    def _after_one_more_grab(
        self, paths: "_Paths", turn: int, positions: Decks, grab_law: SizeLaw
    ) -> "_Paths":
        """Return the `paths` extended by each grab that fits the final `positions` of the cards."""
        n = positions.shape[1]
        low, high = self._grab_range(n)
        side = turn % 2
        top, half = self._piles(n)[side]
        left = half - paths.taken[side]
        sizes = np.arange(min(high, half) + 1)
        # A grab keeps its order, so it cannot hold a card that ends above the one before.
        descents = np.cumsum(np.diff(positions.astype(np.intp), axis=1, prepend=0) < 0, axis=1)
        firsts = np.minimum(top + paths.taken[side], n - 1)[:, None]
        lasts = np.clip(firsts + sizes - 1, firsts, n - 1)
        decks = paths.deck[:, None]
        is_in_order = descents[decks, firsts] == descents[decks, lasts]
        is_drawn = (sizes >= np.minimum(low, left[:, None])) & (sizes <= left[:, None])
        path, size = np.nonzero(is_in_order & is_drawn)

        deck = paths.deck[path]
        taken = paths.taken[:, path]
        is_all_that_is_left = size == left[path]
        logs = np.where(
            is_all_that_is_left, grab_law.log_at_least[size], grab_law.log_exactly[size]
        )
        if turn == 1:
            logs -= log_interleavings_of(size, taken[0], log_factorials(n))
        elif turn > 1:
            cards = np.arange(n)
            right_top, _ = self._piles(n)[1]
            is_from_the_right = (cards >= right_top) & (cards < right_top + taken[1][:, None])
            is_in_the_middle = (cards < taken[0][:, None]) | is_from_the_right
            is_above = positions[deck] < positions[deck, lasts[path, size]][:, None]
            depth = (is_in_the_middle & is_above).sum(axis=1)
            logs += np.where(size > 0, self._log_joins(size, depth, taken.sum(axis=0), n), 0)
        taken[side] += size
        return _Paths(deck, taken, paths.log_chance[path] + logs)

    def _log_joins(self, size: Ints, depth: Ints, middle: Ints, n: int) -> Floats:
        """Return the log chance of a given way for a grab to sink `depth` cards into the middle."""
        low, high = self._grab_range(n)
        lifted = np.minimum(np.arange(low, high + 1)[:, None], middle)
        logs = -log_interleavings_of(size, lifted, log_factorials(n)) - np.log(len(lifted))
        return np.asarray(np.logaddexp.reduce(np.where(lifted >= depth, logs, -np.inf), axis=0))

    def entropy_bound(self, n: int) -> float:
        joins = 2 * self._rounds(n) - 1
        lifted = (joins - 1) * min(self._grab_range(n).high, n)
        return self._bits_of_joins(n, joins, grabs=2 * joins, cards=n + lifted)


class _Paths(NamedTuple):
    """Ways for a pass to have begun: each one's deck, cards `taken` from each half, and chance."""

    deck: Ints
    taken: Ints
    log_chance: Floats

    def merged(self) -> "_Paths":
        """Drop the impossible paths, and add up those that have come to the same point."""
        is_possible = self.log_chance > -np.inf
        points = np.vstack([self.deck, self.taken])[:, is_possible]
        points, which = np.unique(points, axis=1, return_inverse=True)
        log_chance = np.full(points.shape[1], -np.inf)
        np.logaddexp.at(log_chance, which.ravel(), self.log_chance[is_possible])
        return _Paths(points[0], points[1:], log_chance)
