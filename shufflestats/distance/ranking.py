"""Several routines judged by one criterion."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from shufflestats.distance.assessment import Assessment, Criterion, Verdict
from shufflestats.distance.counting import HIGHEST_BOUND
from shufflestats.distance.interval import NEARLY_ONE


@dataclass(frozen=True)
class Ranking:
    """The `assessments` of some routines by one `criterion`, whose intervals all hold together."""

    criterion: Criterion
    assessments: tuple[Assessment, ...]

    @property
    def order(self) -> list[Assessment]:
        """Those that are enough, then those in doubt, then the rest; each by its upper bound.

        Where intervals overlap this order proves nothing. `places` says what is certain.
        """

        def rank(one: Assessment) -> tuple[int, float, float]:
            # At the very top of the scale, bounds differ only by rounding.
            ends = min(one.upper, NEARLY_ONE), min(one.lower, HIGHEST_BOUND)
            return list(Verdict).index(one.verdict), *ends

        return sorted(self.assessments, key=rank)

    @property
    def places(self) -> dict[str, tuple[int, int]]:
        """The best and the worst place that the intervals allow each routine, 1 being the best."""
        everyone = self.assessments
        return {
            one.routine: (
                1 + sum(other.beats(one) for other in everyone),
                len(everyone) - sum(one.beats(other) for other in everyone),
            )
            for one in everyone
        }

    def with_verdict(self, verdict: Verdict) -> list[Assessment]:
        """Return the routines that have this verdict, in `order`."""
        return [one for one in self.order if one.verdict is verdict]

    @property
    def quickest(self) -> list[Assessment]:
        """Of the routines that are shown to be enough, those that take the least time by hand."""
        return quickest_of(self.with_verdict(Verdict.ENOUGH))


def with_known_seconds(assessments: Iterable[Assessment]) -> list[Assessment]:
    """Return those of some routines whose seconds are known, as a computer's are not."""
    return [one for one in assessments if not math.isnan(one.seconds)]


def quickest_of(assessments: Iterable[Assessment]) -> list[Assessment]:
    """Return those of some routines that take the least time by hand."""
    timed = with_known_seconds(assessments)
    least = min((one.seconds for one in timed), default=math.nan)
    return [one for one in timed if one.seconds == least]
