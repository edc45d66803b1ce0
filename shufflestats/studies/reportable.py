"""What a result declares in order to appear in a report."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from shufflestats.core.exhibits import Chapter
from shufflestats.core.result import Result

if TYPE_CHECKING:
    from shufflestats.studies.curve_cache import CurveCache

SIMULATION_METHOD = (
    "Every trial shuffles a new deck from the start, by a model of the shuffle. Margins are 95% "
    "confident, and the p-values of one routine are adjusted for its number of tests."
)
DISTANCE_METHOD = (
    "The ranges of distance in one table or curve are 99% confident all together. A lower bound "
    "comes from statistics of shuffled decks, or from a routine taking too little randomness. An "
    "upper bound comes from the chances of the model itself, or from counting every outcome of "
    "one check. Only an upper bound can show that a routine is enough, or better than another."
)


@dataclass(frozen=True)
class ReportContext:
    """What a result is told of the report that it goes into.

    Attributes
    ----------
    group : sequence of results
        The result itself, then those after it that share its chapter.
    is_one_of_several : bool
        Whether the report has other results of its class, from which its headings must differ.
    curves : CurveCache or None
        Where to get mixing curves; None if the report is to have none beyond those asked for.
    """

    group: Sequence[Any]
    is_one_of_several: bool
    curves: CurveCache | None


class Reportable(Result):
    """A result that `write_report` takes. It has the `seed` that it was made with."""

    seed: int

    @abstractmethod
    def declare_chapter(self, context: ReportContext) -> Chapter:
        """Return this result's title, answer, sections and method."""

    def shares_chapter_with(self, other: Reportable) -> bool:
        """Tell whether the result that follows this one in a report joins its chapter."""
        return False
