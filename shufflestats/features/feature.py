"""The types of what is read off a deck: a feature, or a reading pooled over its cards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.terms import Term
from shufflestats.engine.batch import Decks, card_positions
from shufflestats.engine.shuffled import Shuffled


class Event(NamedTuple):
    """Some `values` of a reading that a player knows as one thing: `what`, in so many of `unit`."""

    what: str
    unit: str
    values: Flags
    terms: tuple[Term, ...] = ()  # Those that `what` uses.


@dataclass(frozen=True)
class Feature:
    """A whole number from 0 up read off each deck, and its exact law on a fair deck.

    Features travel to other processes, so their functions are named ones or partials of them, and
    never lambdas.

    Attributes
    ----------
    label : str
        What is printed for it.
    read : function
        From a batch of decks to the value of each.
    law : function
        From the number of cards to the chance of each value, from 0 up, on a fair deck.
    of_positions : bool
        Whether `read` takes where each card lies, rather than the decks.
    of_faces : bool
        Whether it reads what the cards are, rather than their order against the start.
    familiar : function, optional
        From the number of cards to the events that players know, the best known first.
    terms : tuple of Term
        The terms that its label uses.
    in_words : str
        What to print in a sentence, where the label is too short for that.
    """

    label: str
    read: Callable[[Decks], Ints]
    law: Callable[[int], Floats]
    of_positions: bool = False
    of_faces: bool = False
    familiar: Callable[[int], Sequence[Event]] | None = None
    terms: tuple[Term, ...] = ()
    in_words: str = ""

    # How many values each deck gives.
    items: ClassVar[int] = 1

    def measure(self, decks: Decks, positions: Decks | None = None) -> Ints:
        """Return each deck's value; give the `positions` of its cards if they are at hand."""
        if not self.of_positions:
            return self.read(decks)
        if positions is None:
            positions = card_positions(decks)
        return self.read(positions)

    def fair_law(self, n: int) -> Floats:
        """Return the chance of each value from 0 to `n`, read-only, for one that has no more."""
        return _padded_law(self.law, n)

    def histogram(self, decks: Decks) -> Ints:
        """Count the decks with each value from 0 to n at least."""
        return np.bincount(self.measure(decks), minlength=decks.shape[1] + 1)

    def counts(self, decks: Shuffled, rng: np.random.Generator) -> Ints:
        """Count the decks with each value, from 0 to the highest that came."""
        if self.of_faces:
            return np.bincount(self.measure(decks.faces))
        return np.bincount(self.read(decks.positions if self.of_positions else decks.order))

    def events(self, n: int) -> Sequence[Event]:
        """Return its familiar events, or else that of being at or below its fair median."""
        if self.familiar is not None:
            return self.familiar(n)
        law = self.law(n)
        median = int(np.searchsorted(np.cumsum(law), 0.5 - 1e-12))
        values = np.arange(len(law)) <= median
        return [Event(f"{self.label} at {median} or less", "decks", values, self.terms)]


@dataclass(frozen=True)
class Pooled:
    """The value of a random one of a deck's cards or pairs, by their order against the start.

    Counting several in each deck makes its histogram less noisy. They depend on each other, so the
    deck is still the unit of any bound.

    Attributes
    ----------
    label, law, terms, in_words
        As in `Feature`.
    count : function
        From where each card lies, and a random stream, to the count of each value.
    items : int
        How many values are counted in each deck.
    events : function
        As `Feature.familiar`.
    """

    label: str
    count: Callable[[Decks, np.random.Generator], Ints]
    law: Callable[[int], Floats]
    items: int
    events: Callable[[int], Sequence[Event]]
    terms: tuple[Term, ...] = ()
    in_words: str = ""

    def counts(self, decks: Shuffled, rng: np.random.Generator) -> Ints:
        """Count each value in some decks."""
        return self.count(decks.positions, rng)


Reading: TypeAlias = Feature | Pooled


@lru_cache(maxsize=64)
def _padded_law(law: Callable[[int], Floats], n: int) -> Floats:
    chances = law(n)
    padded = np.pad(chances, (0, n + 1 - len(chances)))
    padded.flags.writeable = False
    return padded
