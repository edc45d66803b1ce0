"""A routine as a list of steps on a deck, less the steps that cannot change its distance."""

from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np

from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.base import chain
from shufflestats.shuffles.parts import single_steps
from shufflestats.shuffles.vetting import is_blind

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Stretch:
    """Consecutive steps of a routine, done to a deck that starts in the order of `spec`."""

    steps: tuple[Shuffle, ...]
    spec: DeckSpec

    @classmethod
    def of(cls, sampler: Sampler) -> "Stretch":
        """Return all the steps of a routine, with its repeats written out."""
        return cls(tuple(single_steps(sampler.written)), sampler.spec_at_start)

    def runs(self) -> list[tuple[Shuffle, int]]:
        """Return each step with the number of times that it comes in a row."""
        return [(step, len(list(alike))) for step, alike in groupby(self.steps)]

    def routine(self) -> Shuffle:
        """Return the steps as one routine."""
        return chain(step * times for step, times in self.runs())

    def distinct_steps(self) -> list[Shuffle]:
        """Return one of each object among the steps."""
        return list({id(step): step for step in self.steps}.values())

    def blind_suffix(self) -> "Stretch":
        """Return the steps after the last one that may look at the cards, such as one that sorts.

        If any step is dropped, the deck that the rest begin from is no longer that of `spec`.
        """
        n = len(self.spec)
        sighted = {id(step) for step in self.distinct_steps() if not is_blind(step, n)}
        last = max((at for at, step in enumerate(self.steps) if id(step) in sighted), default=-1)
        return Stretch(self.steps[last + 1 :], self.spec)

    @property
    def is_blind(self) -> bool:
        """Whether every step is known to move cards without regard to what they are."""
        return len(self.blind_suffix().steps) == len(self.steps)

    def without_fixed_ends(self) -> "Stretch":
        """Return a stretch with the same distance, and with no fixed step at either end.

        A fixed step at the end only renames the orders. One at the start changes the order that
        the deck starts in, which matters only where cards repeat.
        """
        n = len(self.spec)
        orders = {id(step): step.permutation(n) for step in self.distinct_steps()}
        random = [at for at, step in enumerate(self.steps) if orders[id(step)] is None]
        if not random or not self.is_blind:
            return self
        spec = self.spec
        if has_repeats(spec) and random[0] > 0:
            kinds = spec.kinds
            for step in islice(self.steps, random[0]):
                kinds = kinds[np.asarray(orders[id(step)])]
            spec = DeckSpec.parse([f"kind {kind}" for kind in kinds.tolist()])
        return Stretch(self.steps[random[0] : random[-1] + 1], spec)

    def __str__(self) -> str:
        text = str(self.routine())
        return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}..."
