"""A game's distance for one routine, or after each of its repeats.

Most routines are plainly far from fair, which a few decks show. So a pilot comes first, and many
decks are shuffled only where the answer may be "enough". The pilot and the main run each have half
of the chance of error.
"""

from dataclasses import dataclass, replace

from shufflestats.core.limits import MAX_TRIALS
from shufflestats.distance.counting import outcome_bits
from shufflestats.distance.estimator import consistent
from shufflestats.distance.exact import at_most_the_marked
from shufflestats.distance.goal import independent_run
from shufflestats.distance.interval import UNKNOWN
from shufflestats.distance.parts import whole_deck_bound
from shufflestats.distance.readings import resolution_of
from shufflestats.distance.sights import Counts, GameDistance, GameSights
from shufflestats.distance.witness_bound import DeckSource
from shufflestats.engine.runner import Chunk, Runner
from shufflestats.engine.streams import Aside
from shufflestats.exact.repeats import Repeats
from shufflestats.sampler import Ensemble, Sampler

USUAL_PILOT = 20_000
_FEWEST_DECKS = 300
# A pilot settles a routine whose lower bound is this many times the threshold.
_FAR = 3
# Nominal seconds on one thread, with the usual pilot: for one routine, and for a whole curve.
_SECONDS_FOR_A_ROUTINE = 8.0
_SECONDS_FOR_A_CURVE = 20.0
_MOST_KEPT_BYTES = 250_000_000
# A curve falls geometrically, so it is near the threshold for about this share of the steps before.
_NEAR_STEPS_FOR_EACH_FAR = 0.7
# A reading's distance can grow again, so a curve ends only after this many good steps in a row.
QUIET_STEPS = 3
# A curve that falls more slowly than that gives up after this many times its budget.
_OVERRUN = 3


@dataclass(frozen=True)
class _Count:
    source: DeckSource
    sights: GameSights

    def __call__(self, chunk: Chunk) -> Counts:
        return self.sights.count(self.source(chunk), chunk.rng_for(Aside.READINGS))


@dataclass(frozen=True)
class GameMeter:
    """Measures routines by what one game sees.

    Attributes
    ----------
    title : str
        The game in a sentence, with anything that a user has changed of its standard.
    sights : GameSights
    runner : Runner
        The seed, and where to run. Its trials are the pilot's, and all other work is in proportion.
    threshold : float
        The distance that counts as enough.
    use_exact : bool
        Whether closed forms may be used.
    """

    title: str
    sights: GameSights
    runner: Runner
    threshold: float
    use_exact: bool = True

    @property
    def far(self) -> float:
        """The distance past which a routine needs no closer look."""
        return _FAR * self.threshold

    def apart(self, name: str) -> "GameMeter":
        """Return the same meter, whose decks are independent of those for any other `name`."""
        return replace(self, runner=independent_run(self.runner, name, self.runner.trials))

    def measure(self, sampler: Sampler, alpha: float) -> GameDistance:
        """Return a routine's distance, closely enough to show that it is enough if it well is."""
        nanoseconds = sampler.nanoseconds + self.sights.nanoseconds
        main = self.main_run(alpha, _SECONDS_FOR_A_ROUTINE * 1e9 / nanoseconds)
        return self.on_decks(sampler, main, alpha)

    def measure_unless_past(self, far: float, sampler: Sampler, alpha: float) -> GameDistance:
        """Return a routine's distance: roughly if a pilot shows it past `far`, else closely."""
        rough = self.on_decks(sampler, self.pilot_run(), alpha / 2)
        return rough if rough.lower > far else self.measure(sampler, alpha / 2)

    def on_decks(self, sampler: Sampler, run: Runner, alpha: float) -> GameDistance:
        """Return a routine's distance as one run of decks shows it."""
        whole_deck = whole_deck_bound(sampler) if self.use_exact else UNKNOWN
        counts = self.counts(sampler, run, str(sampler.written))
        distance = self.sights.distance(counts, alpha, whole_deck, outcome_bits(sampler))
        for sight in distance.sights.values():
            consistent(sight.interval, sampler)
        return distance

    def counts(self, source: DeckSource, run: Runner, label: str | None = None) -> Counts:
        """Count what the game sees in a run of decks."""
        return run.total(_Count(source, self.sights), self.sights.merge, self.sights.n, label)

    def pilot_run(self) -> Runner:
        """Return the run of the few decks that come first."""
        return independent_run(self.runner, "pilot", max(self.runner.trials, _FEWEST_DECKS))

    def main_run(self, alpha: float, affordable: float, most: float = MAX_TRIALS) -> Runner:
        """Return a run that can show a routine to be enough, as far as that is `affordable`."""
        wanted = self.sights.decks_to_certify(self.threshold, alpha)
        decks = min(min(wanted, affordable) * self.runner.trials / USUAL_PILOT, most)
        return independent_run(self.runner, "main", max(round(decks), self.pilot_run().trials))


class GameCurve:
    """A game's distance after 1, 2, 3... repeats of a routine, on decks shuffled on and on.

    Parameters
    ----------
    meter, sampler
        The game, and one repeat.
    alpha
        The chance that any interval misses.
    most_steps
        How many repeats may be measured. Each has its share of `alpha`.
    """

    def __init__(self, meter: GameMeter, sampler: Sampler, alpha: float, most_steps: int) -> None:
        self.sampler = sampler
        self.most_steps = most_steps
        self.distances: list[GameDistance] = []
        self.marked_repeats = Repeats(sampler.written, sampler.marked().spec)
        self._meter = meter
        self._alpha = alpha / 2 / most_steps
        self._pilot = Ensemble(sampler, meter.pilot_run())
        self._main: Ensemble | None = None
        self._nanoseconds = 0.0

    @property
    def enough_from(self) -> int | None:
        """The first step from which every one so far is shown to be enough, if the last one is."""
        step = len(self.distances)
        while step and self.distances[step - 1].upper < self._meter.threshold:
            step -= 1
        return step + 1 if step < len(self.distances) else None

    @property
    def is_quiet(self) -> bool:
        """Whether the last few steps are all enough, or all show no bias."""
        last = self.distances[-QUIET_STEPS:]
        are_enough = all(one.upper < self._meter.threshold for one in last)
        return len(last) == QUIET_STEPS and (are_enough or all(one.lower == 0 for one in last))

    @property
    def settled_from(self) -> int | None:
        """The step that is enough, or else the first of the last few if these show no bias."""
        if self.enough_from is None and self.is_quiet:
            return len(self.distances) - QUIET_STEPS + 1
        return self.enough_from

    @property
    def is_finished(self) -> bool:
        """Whether an open-ended curve should go no further."""
        budget = _OVERRUN * _SECONDS_FOR_A_CURVE * 1e9 * self._meter.runner.trials / USUAL_PILOT
        is_spent = self._nanoseconds > budget and self.enough_from is None
        return self.is_quiet or is_spent or len(self.distances) >= self.most_steps

    @property
    def resolution(self) -> float:
        """About the smallest distance that the last step could show."""
        return resolution_of(
            len(self._meter.sights.readings), self.distances[-1].decks, self._alpha
        )

    def advance(self) -> None:
        """Shuffle once more, and measure."""
        if self._main is None:
            distance = self._measure(self._pilot)
            if distance.lower > self._meter.far:
                self.distances.append(distance)
                return
            self._main = self._catch_up()
        self.distances.append(self._measure(self._main))

    def discard_decks(self) -> None:
        """Free the memory of the decks, once they will be shuffled no more."""
        self._pilot.discard()
        if self._main is not None:
            self._main.discard()

    def _catch_up(self) -> Ensemble:
        """Return the main decks, shuffled as often as those of the steps so far."""
        done = len(self.distances)
        near_steps = QUIET_STEPS + _NEAR_STEPS_FOR_EACH_FAR * done
        nanoseconds = (done + near_steps) * self.sampler.nanoseconds
        nanoseconds += near_steps * self._meter.sights.nanoseconds
        affordable = _SECONDS_FOR_A_CURVE * 1e9 / nanoseconds
        run = self._meter.main_run(
            self._alpha, affordable, _MOST_KEPT_BYTES / self.sampler.bytes_a_deck
        )
        self._pilot.discard()
        return Ensemble(self.sampler, run, repeats_before=done)

    def _measure(self, decks: Ensemble) -> GameDistance:
        sights = self._meter.sights
        counts = self._meter.counts(decks, decks.runner)
        self._nanoseconds += decks.runner.trials * (self.sampler.nanoseconds + sights.nanoseconds)
        step = len(self.distances) + 1
        whole_deck = UNKNOWN
        if self._meter.use_exact:
            whole_deck = at_most_the_marked(self.marked_repeats.distance(step))
        return sights.distance(counts, self._alpha, whole_deck, step * outcome_bits(self.sampler))
