"""Certifying the routines that a search picked, and choosing among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from shufflestats.distance.assessment import Assessment
from shufflestats.distance.reading_meter import ReadingMeter
from shufflestats.studies.advise.moves import Series, changes_in, routine_of, seconds_of
from shufflestats.studies.common.setting import Setting


@dataclass
class Finalists:
    """Measures routines on decks that played no part in picking them.

    Each interval misses with a chance of `alpha`. All hold together, so the winner's does too.
    """

    setting: Setting
    meter: ReadingMeter
    alpha: float
    _known: dict[Series, Assessment] = field(default_factory=dict)

    def assess(self, series: Series) -> Assessment:
        """Return the assessment of a series: only a rough one, if it is plainly not the best."""
        if series not in self._known:
            best_so_far = min((one.upper for one in self._known.values()), default=1.0)
            meter = self.meter.with_stream(f"finalist {len(self._known)}")
            far = max(best_so_far, meter.far)
            sampler = replace(self.setting.sampler(routine_of(series)), seconds=seconds_of(series))
            self._known[series] = meter.assess_after_pilot(sampler, self.alpha, far)
        return self._known[series]

    def first_enough(self, candidates: Sequence[Series]) -> Series | None:
        """Return the first of some series that is shown to be enough."""
        return next((series for series in candidates if self.assess(series).is_enough), None)

    def nearest(self, candidates: Sequence[Series]) -> Series:
        """Return the simplest series that the intervals do not tell from the one nearest fair."""
        assessments = {series: self.assess(series) for series in candidates}
        best = min(assessments.values(), key=lambda one: one.upper)
        as_good = [
            series
            for series, one in assessments.items()
            if not best.beats(one) and one.is_enough == best.is_enough
        ]
        return min(as_good, key=lambda series: (changes_in(series), assessments[series].upper))
