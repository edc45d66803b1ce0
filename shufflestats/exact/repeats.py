"""The exact law of a routine done any number of times, by whichever method applies."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property

import numpy as np

from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import NoClosedFormError, shown
from shufflestats.core.limits import MAX_EXACT_TABLE_CARDS, MAX_STEPS
from shufflestats.exact import others, riffles
from shufflestats.exact.classes import Classes, logs
from shufflestats.exact.forms import ReducedRoutine
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.base import Chain, chain
from shufflestats.shuffles.laws import MOST_CARDS, Law, followed_by
from shufflestats.shuffles.logspace import log2_factorial
from shufflestats.shuffles.simplify import Folded, simplify
from shufflestats.shuffles.step import own_models
from shufflestats.shuffles.vetting import laws_compose, vet, vet_laws

# The work for riffles and then a cut grows with the cube of the cards.
_MOST_CARDS_CUT_QUICKLY = 120
_MOST_CARDS_OF_A_QUICK_LAW = 6


class Measure(StrEnum):
    """A way to say how far the whole deck is from fair. `shufflestats.exact` defines each."""

    DISTANCE = "distance"
    SEPARATION = "separation"
    INFORMATION = "information"


def log2_orders(spec: DeckSpec) -> float:
    """Return log2 of the number of orders of the deck that look different."""
    copies = np.bincount(spec.kinds).tolist()
    return max(log2_factorial(len(spec)) - math.fsum(map(log2_factorial, copies)), 0.0)


class Repeats:
    """A routine on a deck, and what is known exactly of its repeats.

    Where there is no closed form, it multiplies the whole laws of decks of up to `most_cards`.
    """

    def __init__(self, routine: Shuffle, spec: DeckSpec, most_cards: int = MOST_CARDS) -> None:
        self._most_cards = most_cards
        self.text = str(routine)
        self.spec = spec
        self.routine = simplify(routine, len(spec))
        vet(self.routine, len(spec))
        self.form = ReducedRoutine.of(self.routine, len(spec))
        self._laws: dict[int, Law] = {}
        self._values: dict[tuple[int, Measure], float] = {}

    @property
    def fixed_order(self) -> Ints | None:
        """The order that the routine leaves, if it has no chance in it."""
        return self.routine.order if isinstance(self.routine, Folded) else None

    def classes(self, times: int = 1) -> Classes:
        """Return the law of what can be seen of the deck, or raise `NoClosedFormError`."""
        if times == 0 or self.fixed_order is not None or not log2_orders(self.spec):
            return _few_orders([1.0], log2_orders(self.spec))
        form = self.form.times(times)
        if form.kinds == ("fair",):
            return Classes(np.zeros(1), np.zeros(1))
        if not has_repeats(self.spec) and (known := _closed_form(form, len(self.spec))):
            return known
        looks: dict[bytes, float] = defaultdict(float)
        for order, chance in self.law(times).items():
            if chance > 0:
                looks[self.spec.kinds[list(order)].tobytes()] += float(chance)
        return _few_orders(list(looks.values()), log2_orders(self.spec))

    def law(self, times: int = 1) -> Law:
        """Return the chance of every order of a small deck, or raise `NoClosedFormError`."""
        if self._single_law is None or (times > 1 and not self._laws_compose):
            kinds = ", some of which look alike" if has_repeats(self.spec) else ""
            raise NoClosedFormError(
                f"no exact form is known for {shown(self.text)} on {len(self.spec):,} cards"
                f"{kinds}. Use mixing or analyze, which simulate."
            )
        if times == 1:
            return self._single_law
        if times not in self._laws:
            first = times - 1 if times - 1 in self._laws else times // 2
            self._laws[times] = followed_by(self.law(first), self.law(times - first))
        return self._laws[times]

    @cached_property
    def _single_law(self) -> Law | None:
        if len(self.spec) > self._most_cards:
            return None
        vet_laws(self.routine, len(self.spec))
        return self.routine.law(len(self.spec))

    @cached_property
    def _laws_compose(self) -> bool:
        """Whether a repeat acts on shuffled cards as the first did on new ones."""
        return laws_compose(self.routine, len(self.spec))

    def separation(self, times: int = 1) -> float:
        """Return the separation after this many repeats, or raise `NoClosedFormError`."""
        kinds = self.spec.kinds
        starts_in_blocks = has_repeats(self.spec) and (np.diff(kinds) >= 0).all()
        if times and starts_in_blocks and (a_shuffle := self.form.times(times).riffles()):
            piles, cut = a_shuffle
            if cut is None:
                return riffles.block_separation(np.bincount(kinds).tolist(), piles)
        return self.classes(times).separation()

    def value(self, times: int, measure: Measure) -> float:
        """Return a measure after this many repeats, or NaN if it is not known."""
        if (times, measure) not in self._values:  # A curve is searched again for each threshold.
            try:
                if measure is Measure.SEPARATION:
                    value = self.separation(times)
                elif measure is Measure.INFORMATION:
                    value = self.classes(times).information()
                else:
                    value = self.classes(times).total_variation()
            except NoClosedFormError:
                value = math.nan
            self._values[times, measure] = value
        return self._values[times, measure]

    def distance(self, times: int) -> float:
        """Return the total variation distance after this many repeats, or NaN if unknown."""
        return self.value(times, Measure.DISTANCE)

    def first_not_above(
        self, threshold: float, measure: Measure = Measure.DISTANCE
    ) -> tuple[int, float]:
        """Return the fewest repeats not known to leave `threshold` or more, and their `measure`.

        That is NaN where it is not known, or past the limit on steps.
        """

        def is_past(times: int) -> bool:
            return not self.value(times, measure) >= threshold

        # No measure ever grows, so double the repeats and then halve the gap.
        high = 0
        while high < MAX_STEPS and not is_past(high):
            high = max(2 * high, 1)
        candidates = range(high // 2, min(high, MAX_STEPS) + 1)
        times = candidates.start + bisect_left(candidates, True, key=is_past)
        return times, self.value(times, measure) if times <= MAX_STEPS else math.nan


def quick_information(routine: Shuffle, n: int, repeats: Iterable[int] = (1,)) -> list[float]:
    """Return the exact information of `n` marked cards after each number of `repeats`.

    It goes beside other figures, so it is NaN where it would take over some milliseconds.
    """
    repeats = list(repeats)
    unknown = [math.nan] * len(repeats)
    if n > MAX_EXACT_TABLE_CARDS or own_models(routine, n):
        return unknown
    routine = simplify(routine, n)
    if repeats == [1] and isinstance(routine, Chain):
        # A fixed step at either end only renames the orders.
        steps = routine.steps
        first, last = isinstance(steps[0], Folded), isinstance(steps[-1], Folded)
        routine = chain(steps[first : len(steps) - last])
    known = Repeats(routine, DeckSpec.parse(n), _MOST_CARDS_OF_A_QUICK_LAW)
    if known.form.kinds == ("riffle", "cut") and n > _MOST_CARDS_CUT_QUICKLY:
        return unknown
    return [round(known.value(times, Measure.INFORMATION), 9) for times in repeats]


def _closed_form(form: ReducedRoutine, n: int) -> Classes | None:
    match form.riffles(), form.terms:
        case (piles, None), _:
            return riffles.riffle_classes(n, piles)
        case (piles, "first"), _:
            return riffles.cut_first_classes(n, piles)
        case (piles, "last"), _ if n <= MAX_EXACT_TABLE_CARDS:
            return riffles.cut_last_classes(n, piles)
        # Dealing to random piles is a riffle run backwards and turned over, which keeps distances.
        case None, [("pile", piles)]:
            return riffles.riffle_classes(n, piles)
        case None, [("shelf", amount)]:
            return others.shelf_classes(n, amount // 2)
        # The two moves are inverses, so their laws differ only in which order has which chance.
        case None, [("top_to_random" | "random_to_top", moves)]:
            return others.top_to_random_classes(n, moves)
    return None


def _few_orders(chances: list[float], bits: float) -> Classes:
    """Return the law that gives these `chances` to some of ``2**bits`` orders."""
    log_orders = bits * math.log(2)
    unreached = 1 - len(chances) * math.exp(-log_orders)
    if unreached <= 1e-9:  # The count of orders is rounded, so "none left" comes out as a speck.
        unreached = 0
    log_fair = np.append(np.full(len(chances), -log_orders), logs(np.array(float(unreached))))
    log_ratio = np.append(np.log(chances) + log_orders, -np.inf)
    return Classes(log_fair, log_ratio)
