"""What is known of a distance: bounds from below and above, each with the method behind it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from shufflestats.core.terms import Term
from shufflestats.features.feature import Reading


class Evidence(Enum):
    """The kind of argument behind a bound."""

    # A closed form, or a sum over every order.
    EXACT = auto()
    # Something that a watcher could count in the shuffled decks.
    STATISTIC = auto()
    # The routine takes too little randomness to reach every order evenly.
    RANDOMNESS = auto()
    # A calculation on the model, which points to no flaw in particular.
    MODEL = auto()


@dataclass(frozen=True)
class Witness:
    """What a bound rests on: a statistic, or a method.

    Attributes
    ----------
    label : str
        Two or three words, for a table.
    in_words : str
        What to print in a sentence, where the label is too short for that.
    terms : tuple of Term
        The terms that are printed for it.
    """

    label: str
    in_words: str = ""
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(cls, reading: Reading) -> Witness:
        """Return a reading as a witness."""
        return cls(reading.label, reading.in_words, reading.terms)

    def __str__(self) -> str:
        return self.in_words or self.label


NO_WITNESS = Witness("none")


@dataclass(frozen=True)
class Bound:
    """One end of an interval.

    Attributes
    ----------
    value : float
        The total variation distance is at least this, or at most this.
    witness : Witness
    method : str
        A phrase that follows "shown by".
    evidence : Evidence
    is_of_statistic : bool
        Whether the `witness` is one statistic of many, which must be named beside the `method`.
    """

    value: float
    witness: Witness
    method: str
    evidence: Evidence = Evidence.MODEL
    is_of_statistic: bool = False

    def reason(self, in_words: bool = False) -> str:
        """Return the `method`, with any statistic's label, or with that statistic `in_words`."""
        if not self.is_of_statistic:
            return self.method
        return f"{self.method} ({self.witness if in_words else self.witness.label})"


NO_LOWER_BOUND = Bound(0.0, NO_WITNESS, "none")
NO_UPPER_BOUND = Bound(1.0, NO_WITNESS, "none")
# Past this a deck is as far from fair as can be, and no further bound is worth its cost.
NEARLY_ONE = 0.99


@dataclass(frozen=True)
class Interval:
    """All the bounds found on one distance. ``a & b`` holds those of both."""

    lower_bounds: tuple[Bound, ...] = ()
    upper_bounds: tuple[Bound, ...] = ()

    @classmethod
    def at_least(cls, bound: Bound) -> Interval:
        """Return the interval from `bound` to 1."""
        return cls(lower_bounds=(bound,))

    @classmethod
    def at_most(cls, bound: Bound) -> Interval:
        """Return the interval from 0 to `bound`."""
        return cls(upper_bounds=(bound,))

    @classmethod
    def exactly(cls, bound: Bound) -> Interval:
        """Return the interval that holds only `bound`."""
        return cls((bound,), (bound,))

    @classmethod
    def of_the_worst(cls, intervals: Sequence[Interval]) -> Interval:
        """Return the interval of the largest of some distances, given that of each."""
        lower = max((one.lower for one in intervals), key=_value)
        upper = max((one.upper for one in intervals), key=_value)
        return cls((lower,), (upper,))

    def __and__(self, other: Interval) -> Interval:
        lower_bounds = self.lower_bounds + other.lower_bounds
        upper_bounds = self.upper_bounds + other.upper_bounds
        return Interval(lower_bounds, upper_bounds)

    @property
    def lower(self) -> Bound:
        """The best lower bound. If sampling error puts it above the upper, the two are swapped."""
        if self.exact is not None:
            return self.exact
        highest = self.highest_from(*Evidence)
        return replace(highest, value=min(highest.value, self._lowest_upper.value))

    @property
    def upper(self) -> Bound:
        """The best upper bound. If sampling error puts it below the lower, the two are swapped."""
        if self.exact is not None:
            return self.exact
        lowest = self._lowest_upper
        return replace(lowest, value=max(lowest.value, self.highest_from(*Evidence).value))

    @property
    def overlap(self) -> float:
        """How far the highest lower bound lies above the lowest upper one.

        Above 0, one of them is wrong: by the rare chance that is allowed, or by a false premise.
        """
        return max(map(_value, (NO_LOWER_BOUND, *self.lower_bounds))) - self._lowest_upper.value

    @property
    def _lowest_upper(self) -> Bound:
        return min([NO_UPPER_BOUND, *self.upper_bounds], key=_value)

    @property
    def exact(self) -> Bound | None:
        """The distance itself, if it is known."""
        exact = (bound for bound in self.lower_bounds if bound.evidence is Evidence.EXACT)
        return next(exact, None)

    @property
    def seen(self) -> Bound:
        """The best lower bound from statistics alone: what a watcher can see."""
        return self.highest_from(Evidence.STATISTIC)

    @property
    def flaw(self) -> Bound:
        """The best lower bound from a statistic, or from too little randomness."""
        return self.highest_from(Evidence.STATISTIC, Evidence.RANDOMNESS)

    @property
    def inexact_lower(self) -> Bound:
        """The best lower bound that there would be if no exact distance were known."""
        return self.highest_from(Evidence.STATISTIC, Evidence.RANDOMNESS, Evidence.MODEL)

    @property
    def width(self) -> float:
        """The gap between the best bounds."""
        return self.upper.value - self.lower.value

    def highest_from(self, *kinds: Evidence) -> Bound:
        """Return the best lower bound that rests on one of these `kinds` of evidence."""
        bounds = [bound for bound in self.lower_bounds if bound.evidence in kinds]
        best = max([NO_LOWER_BOUND, *bounds], key=_value)
        if self.exact is not None and best.value > self.exact.value:
            return replace(best, value=self.exact.value)
        return best


def seen_by(statistic: Witness, gap: float) -> Interval:
    """Return the lower bound from a statistic whose chance is off from fair by at least `gap`."""
    method = "a statistic of the shuffled decks"
    return Interval.at_least(Bound(gap, statistic, method, Evidence.STATISTIC, True))


def _value(bound: Bound) -> float:
    return bound.value


UNKNOWN = Interval()
