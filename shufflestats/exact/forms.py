"""Recognising the routines that have a closed form."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shufflestats.shuffles import (
    Cut,
    FisherYates,
    Pile,
    RandomToTop,
    Riffle,
    Shelf,
    Shuffle,
    TopToRandom,
)
from shufflestats.shuffles.base import consecutive_parts
from shufflestats.shuffles.simplify import Folded
from shufflestats.shuffles.step import own_models

# With more piles or shelves than this, every distance of any deck is below 1e-60.
_AMPLE = 2**256
# The kinds whose amounts multiply when one follows another. The others add.
_MULTIPLYING = ("riffle", "shelf", "pile")
_MOST_TERMS = 2
# Where the cut comes, for each sequence of kinds that is riffles and at most one uniform cut.
_PLACE_OF_THE_CUT = {
    (): None,
    ("riffle",): None,
    ("cut",): "first",
    ("cut", "riffle"): "first",
    ("riffle", "cut"): "last",
}


class ShuffleTerm(NamedTuple):
    """Any number of one kind of shuffle: its piles, twice its shelves, or its moves."""

    kind: str
    amount: int = 1

    def times(self, count: int) -> "ShuffleTerm":
        """Return this term done `count` times."""
        if self.kind in _MULTIPLYING:
            power = self.amount ** min(count, _AMPLE.bit_length())
            return ShuffleTerm(self.kind, min(power, _AMPLE))
        return ShuffleTerm(self.kind, self.amount * count)

    def then(self, other: "ShuffleTerm") -> "ShuffleTerm":
        """Return this term followed by another of its kind."""
        if self.kind in _MULTIPLYING:
            return ShuffleTerm(self.kind, min(self.amount * other.amount, _AMPLE))
        return ShuffleTerm(self.kind, self.amount + other.amount)


_OTHER = ShuffleTerm("other")


@dataclass(frozen=True)
class ReducedRoutine:
    """A routine as at most two terms; no terms at all is doing nothing."""

    terms: tuple[ShuffleTerm, ...]

    @classmethod
    def of(cls, routine: Shuffle, n: int) -> "ReducedRoutine":
        """Return the form of a routine that has been simplified for `n` cards."""
        parts = consecutive_parts(routine)
        if not parts:
            return cls._joined(_terms_of(routine, n))
        forms = [cls.of(part.routine, n).times(part.times) for part in parts]
        return cls._joined(term for form in forms for term in form.terms)

    @classmethod
    def _joined(cls, terms: Iterable[ShuffleTerm]) -> "ReducedRoutine":
        joined: list[ShuffleTerm] = []
        for term in terms:
            if joined and joined[-1].kind == term.kind:
                joined[-1] = joined[-1].then(term)
            else:
                joined.append(term)
        kinds = [term.kind for term in joined]
        # A user's model may look at the cards, and so undo a fair shuffle.
        if "fair" in kinds and "own" not in kinds[kinds.index("fair") :]:
            return cls((ShuffleTerm("fair"),))
        if "own" in kinds:
            return cls((ShuffleTerm("own"),))
        return cls(tuple(joined) if len(joined) <= _MOST_TERMS else (_OTHER,))

    def times(self, count: int) -> "ReducedRoutine":
        """Return the form of doing this `count` times, from 1 up."""
        if len(self.terms) == 1:
            return ReducedRoutine((self.terms[0].times(count),))
        return self if count == 1 else self._joined(self.terms * 2)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kind of each term."""
        return tuple(term.kind for term in self.terms)

    def riffles(self) -> tuple[int, str | None] | None:
        """If this is riffles and at most one uniform cut, return the piles and where the cut is."""
        if self.kinds not in _PLACE_OF_THE_CUT:
            return None
        piles = dict(self.terms).get("riffle", 1)
        return piles, _PLACE_OF_THE_CUT[self.kinds]


def _terms_of(model: Shuffle, n: int) -> list[ShuffleTerm]:
    if own_models(model, n):
        return [ShuffleTerm("own")]
    match model:
        case Folded(order=order):
            return [] if np.array_equal(order, np.arange(n)) else [_OTHER]
        case Riffle(bias=0.5, cut=None, piles=piles):
            return [ShuffleTerm("riffle", piles)]
        case Shelf(m=shelves):
            return [ShuffleTerm("shelf", 2 * shelves)]
        case Pile(k=piles, deal="random"):
            return [ShuffleTerm("pile", piles)]
        case TopToRandom() | RandomToTop():
            return [ShuffleTerm(model.name)]
        case Cut(at="any"):
            return [ShuffleTerm("cut")]
        case FisherYates():
            return [ShuffleTerm("fair")]
    return [_OTHER]
