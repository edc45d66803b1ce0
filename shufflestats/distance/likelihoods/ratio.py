"""What every likelihood ratio offers."""

from typing import Protocol

import numpy as np

from shufflestats.core.arrays import Floats
from shufflestats.core.terms import Term
from shufflestats.engine.batch import Decks


class LikelihoodRatio(Protocol):
    """The chance L of a deck after a routine, over its chance after a fair shuffle.

    Where cards repeat, both chances are those of the deck's arrangement of kinds.
    """

    @property
    def is_exact(self) -> bool:
        """Whether this is L itself. If not, it is an estimate that is 0 or more, with mean L."""

    @property
    def description(self) -> str:
        """The method in plain words for users, as a noun phrase."""

    @property
    def terms(self) -> tuple[Term, ...]:
        """The terms that the `description` uses."""

    def log_ratios(self, decks: Decks, rng: np.random.Generator, effort: int) -> Floats:
        """Return the log of L, or of its estimate, for each deck. It may be minus infinity.

        The estimates of different decks are independent. `effort` is the number of annealing
        steps or of numberings, at least 1. An exact ratio ignores it, and draws nothing.
        """

    def nanoseconds(self, effort: int) -> float:
        """Return the nominal cost of one deck with numba.

        This is a formula and never a measurement, so that one seed gives one result everywhere.
        """

    def effort_for(self, variance: float) -> int:
        """Return roughly the effort at which the log of the estimate has this variance."""


class ExactRatio:
    """The base of the likelihood ratios that need no estimate."""

    @property
    def is_exact(self) -> bool:
        return True

    @property
    def description(self) -> str:
        return "the exact chance of each order"

    @property
    def terms(self) -> tuple[Term, ...]:
        return ()

    def effort_for(self, variance: float) -> int:
        return 1
