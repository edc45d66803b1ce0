"""The `Fault` record: what goes wrong with a shuffler, and how the audit recognises it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from shufflestats.core.terms import Term
from shufflestats.engine.batch import Decks
from shufflestats.shuffles.notation import parse_built_in
from shufflestats.studies.audit.cases import DeckCase, HandCase
from shufflestats.studies.audit.findings import Phrase
from shufflestats.studies.audit.samples.flaws import Flaw


class Lookalike(NamedTuple):
    """Decks of another `fault`, which a simulator gives as a by-product."""

    fault: Fault
    decks: Decks


# From new decks, a batch for each form that a fault takes.
Simulator: TypeAlias = Callable[[Decks, np.random.Generator], Iterator[Decks | Lookalike]]


@dataclass(frozen=True, eq=False, repr=False)
class Fault:
    """Something that goes wrong with shufflers, and how it is recognised.

    Attributes
    ----------
    name : str
        Its name, as `Audit.diagnosis` gives it.
    explanation, remedy : str
        What it is, and what to do about it.
    remedy_for_code : str, optional
        What to do about a fault of hands or machines when a function or program has it.
    structure : function, optional
        Whether every one of some decks has exactly its form. This is asked first.
    signature, hand_signature : function, optional
        Whether it plainly accounts for some whole decks, or for some hands or deals.
    last_resort : function, optional
        A weaker signature, which is tried after the simulated faults, rather than before.
    simulator : function, optional
        Gives decks with the fault, which are compared with the real ones.
    strengths : pair of floats
        The weakest and strongest that it comes, as multiples of a simulated form. Most faults
        come in any strength, by doing more or less of the same.
    comes_in_a_share : bool
        Whether it may spoil only some of the decks, and leave the rest fair.
    is_by_hand : bool
        Whether people do it, each in their own way, so that no simulation is exact.
    wins_near_ties : bool
        Whether it is so plain that it is preferred to a simulated fault that fits a little better.
    flaw : Flaw, optional
        What it does to the random draws. Its simulator is then used only where cards look alike,
        since there the draws cannot be recovered.
    is_named_from_counts : bool
        Whether counts alone can identify it. Other faults leave counts that many nameless ones do.
    size : function, optional
        From a case that has this fault, a sentence on how large it is.
    terms : tuple of Term
        The terms that the `explanation` uses.
    """

    name: str
    explanation: str
    remedy: str
    remedy_for_code: str | None = None
    structure: Callable[[DeckCase], bool] | None = None
    signature: Callable[[DeckCase], bool] | None = None
    hand_signature: Callable[[HandCase], bool] | None = None
    last_resort: Callable[[DeckCase], bool] | None = None
    simulator: Simulator | None = None
    strengths: tuple[float, float] = (0.0, 1.6)
    comes_in_a_share: bool = False
    is_by_hand: bool = False
    wins_near_ties: bool = False
    flaw: Flaw | None = None
    is_named_from_counts: bool = False
    size: Callable[[Any], Phrase] | None = None
    terms: tuple[Term, ...] = ()

    def simulated(self, new: Decks, rng: np.random.Generator) -> Iterator[tuple[Fault, Decks]]:
        """Yield a batch of decks for each form, with the fault that it is a form of."""
        assert self.simulator is not None
        for form in self.simulator(new, rng):
            yield form if isinstance(form, Lookalike) else (self, form)

    def as_in_code(self) -> Fault:
        """Return the fault with the remedy that suits a function or a program."""
        return replace(self, remedy=self.remedy_for_code) if self.remedy_for_code else self

    def __repr__(self) -> str:
        return f"<fault {self.name}>"


def once(routine: str) -> Simulator:
    """Return the simulator of a fault that is just this routine."""

    def simulator(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
        yield parse_built_in(routine).apply(new, rng)

    return simulator


def repeated(
    routine: str, steps: Collection[int], decks: Decks, rng: np.random.Generator
) -> Iterator[Decks]:
    """Shuffle `decks` again and again, and yield them after each of these numbers of `steps`."""
    shuffle = parse_built_in(routine)
    for step in range(1, max(steps) + 1):
        decks = shuffle.apply(decks, rng)
        if step in steps:
            yield decks
