"""Certifying the routines that a search picked, and choosing among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from shufflestats.distance.game import GameMeter
from shufflestats.studies.advise.moves import Series, changes_in, routine_of, seconds_of
from shufflestats.studies.game_ranking import GameStanding
from shufflestats.studies.setting import Setting


@dataclass
class Finalists:
    """Measures routines on decks that played no part in picking them.

    Each interval misses with a chance of `alpha`. All hold together, so the winner's does too.
    """

    setting: Setting
    meter: GameMeter
    alpha: float
    _known: dict[Series, GameStanding] = field(default_factory=dict)

    def standing(self, series: Series) -> GameStanding:
        """Return how a series stands. One plainly worse than another gets only a pilot."""
        if series not in self._known:
            routine = routine_of(series)
            best_so_far = min((one.upper for one in self._known.values()), default=1.0)
            meter = self.meter.apart(f"finalist {len(self._known)}")
            far = max(best_so_far, meter.far)
            distance = meter.measure_unless_past(far, self.setting.sampler(routine), self.alpha)
            seconds = seconds_of(series)
            self._known[series] = GameStanding.of(str(routine), seconds, distance, meter.threshold)
        return self._known[series]

    def first_enough(self, candidates: Sequence[Series]) -> Series | None:
        """Return the first of some series that is shown to be enough."""
        return next((series for series in candidates if self.standing(series).is_enough), None)

    def nearest(self, candidates: Sequence[Series]) -> Series:
        """Return the simplest series that the intervals do not tell from the one nearest fair."""
        standings = {series: self.standing(series) for series in candidates}
        best = min(standings.values(), key=lambda one: one.upper)
        as_good = [
            series
            for series, one in standings.items()
            if not best.beats(one) and one.is_enough == best.is_enough
        ]
        return min(as_good, key=lambda series: (changes_in(series), standings[series].upper))
