"""`advise`: follow each move by itself, search for mixed routines, and certify on fresh decks."""

from dataclasses import dataclass

import pandas as pd

from shufflestats.distance.assessment import Assessment
from shufflestats.distance.ranking import Ranking
from shufflestats.distance.reading_meter import ReadingMeter
from shufflestats.engine.runner import Runner, checked_workers
from shufflestats.engine.streams import resolve_seed
from shufflestats.games.presets import parse_game
from shufflestats.shuffles.base import chain
from shufflestats.stats.power import ALPHA
from shufflestats.studies.advise.finalists import Finalists
from shufflestats.studies.advise.moves import (
    Move,
    Series,
    changes_in,
    checked_moves,
    routine_of,
    seconds_of,
    those_that_fit,
)
from shufflestats.studies.advise.request import AdviseRequest
from shufflestats.studies.advise.result import Advice
from shufflestats.studies.advise.search import Proposal, search
from shufflestats.studies.advise.single_moves import MoveCurves
from shufflestats.studies.common.request import blaming, takes
from shufflestats.studies.common.run import model_fields, run_fields
from shufflestats.studies.common.setting import Setting

# With no time given, give up after this many seconds of shuffling.
_LONGEST_SEARCH = 1_200
# The mixed routines that may be certified, and the repeats of a plain one that may be.
_MOST_MIXED = 3
_MOST_PLAIN = 3
# A mixed routine is worth remembering only if it saves this share of a plain one's time.
_LEAST_SAVING = 0.1
# An interval's upper end lies above the truth, so a proposal must seem to be well within the aim.
_PROMISING = 0.8
# Nearer fair than this share of the aim, the search cannot tell routines apart.
_INDISTINGUISHABLE = 0.25


@takes(AdviseRequest)
def advise(request: AdviseRequest) -> Advice:
    """Find the quickest routine that is enough for a game, or the best in so many seconds.

    Series of the moves are searched, and the winner is then measured on fresh decks, beside each
    plain routine of the same time. Where the intervals do not tell two apart, the one that is
    easier to remember wins.

    Parameters
    ----------
    game : str
        Such as ``"bridge"`` or ``"holdem(players=6)"``.
    seconds : float, optional
        The time to spend, up to 3,600. Without it, the quickest routine that is enough is found.
    within : float, default 0.02
        The distance that counts as enough.
    moves : list or dict, optional
        What the player would do, in place of the game's moves. A dict gives each its seconds.
    deck, start : optional
        In place of the game's own.
    rng, workers
        As in `simulate`.
    move_seconds : dict, optional
        As in `compare`.
    trials : int, default 20,000
        The decks of a first look at each routine. All other work is in proportion.

    Returns
    -------
    Advice

    Raises
    ------
    ShuffleStatsError
        For bad input, such as a kind that the deck lacks, or a time that no move fits in.

    Examples
    --------
    >>> import shufflestats as ss
    >>> advice = ss.advise("bridge", moves=["riffle", "cut"], rng=1)
    >>> advice.routine, advice.seconds, advice.is_enough
    ('riffle*9', 45.0, True)
    """
    return prepare(request)()


def prepare(request: AdviseRequest) -> "AdviseJob":
    """Check a request, and return the job that answers it."""
    with blaming("game"):
        game = parse_game(request.game)
    setting = Setting.of(request.deck, request.start, game, request.move_seconds)
    criterion = setting.criterion(setting.judges(None), request.within)
    with blaming("moves"):
        moves = checked_moves(request.moves, setting)
    with blaming("seconds"):
        moves = those_that_fit(
            moves, _LONGEST_SEARCH if request.seconds is None else request.seconds
        )
    runner = Runner(request.trials, resolve_seed(request.rng), checked_workers(request.workers))
    return AdviseJob(setting, ReadingMeter(criterion, runner), moves, request.seconds)


@dataclass(frozen=True)
class AdviseJob:
    """A checked request. Calling it finds the advice."""

    setting: Setting
    meter: ReadingMeter
    moves: list[Move]
    time_allowed: float | None

    def __call__(self) -> Advice:
        setting = self.setting
        time = _LONGEST_SEARCH if self.time_allowed is None else self.time_allowed
        # Half of the chance of error is for the curves, and half for the finalists.
        curves = MoveCurves(self.moves, self.meter, time, ALPHA / 2)
        most_finalists = 2 * _MOST_MIXED + _MOST_PLAIN + 2 * len(self.moves)
        finalists = Finalists(setting, self.meter, ALPHA / 2 / most_finalists)
        if self.time_allowed is None:
            winner = self._quickest(curves, finalists)
        else:
            winner = self._nearest(time, curves, finalists)

        advised = finalists.assess(winner)
        same_time = curves.within(advised.seconds if self.time_allowed is None else time)
        beside = [finalists.assess(series) for series in same_time if series != winner]
        rows = (advised, *sorted(beside, key=lambda one: one.upper))
        move_of = {str(routine_of(series)): str(series[0].sampler.written) for series in same_time}
        return Advice(
            **run_fields(setting.spec, self.meter.runner, setting.start),
            **model_fields(chain(move.sampler.written for move in self.moves), setting.start),
            game=str(setting.game),
            routine=advised.routine,
            seconds=advised.seconds,
            lower=advised.lower,
            upper=advised.upper,
            is_enough=advised.is_enough,
            table=pd.DataFrame(
                [{**_cells(one), "move": move_of.get(one.routine, "")} for one in rows],
                pd.Index([one.routine for one in rows], name="routine"),
            ),
            curves=curves.table(),
            time_allowed=self.time_allowed,
            within=self.meter.criterion.threshold,
            _ranking=Ranking(self.meter.criterion, rows),
            _alternative=self._alternative(winner, curves),
        )

    def _quickest(self, curves: MoveCurves, finalists: Finalists) -> Series:
        """Return the quickest routine that is enough, or else the best that was tried."""
        plain = curves.quickest_single_move()
        aim = _PROMISING * self.meter.criterion.threshold
        proposals = []
        if plain is None:
            best_plain = min(curves.within(_LONGEST_SEARCH), key=curves.last_upper)
            proposals = search(self.moves, self.meter, _LONGEST_SEARCH, best_plain[0], aim)
        elif curves.is_enough(plain):  # Otherwise it is decks that lack, and not a better routine.
            time = (1 - _LEAST_SAVING) * seconds_of(plain)
            proposals = search(self.moves, self.meter, time, plain[0], aim)
        promising = [proposal for proposal in proposals if proposal.worst < aim]
        promising.sort(key=lambda proposal: (seconds_of(proposal.series), proposal.score))
        candidates = [proposal.series for proposal in promising[:_MOST_MIXED]]
        if plain is not None:
            candidates += [plain + plain[:1] * more for more in range(_MOST_PLAIN)]
        found = finalists.first_enough(candidates)
        if found is not None:
            # A plain routine that is enough in the same time is easier to remember.
            same_time = sorted(curves.within(seconds_of(found)), key=seconds_of)
            return finalists.first_enough(same_time) or found
        if plain is not None:
            longest = candidates[-1]
            return finalists.nearest([longest, *curves.within(seconds_of(longest))])
        return finalists.nearest(curves.within(_LONGEST_SEARCH) + _best(proposals))

    def _nearest(self, time: float, curves: MoveCurves, finalists: Finalists) -> Series:
        """Return the routine that comes nearest to fair in the `time`."""
        longest = curves.within(time)
        candidates = sorted(longest, key=curves.last_upper)
        best_plain = finalists.assess(candidates[0])
        if best_plain.lower > 0:  # Otherwise nothing could be shown to beat it.
            aim = _INDISTINGUISHABLE * self.meter.criterion.threshold
            candidates += _best(search(self.moves, self.meter, time, candidates[0][0], aim))
        shorter = curves.quickest_single_move()
        if shorter is not None and not best_plain.is_enough:
            # A long routine gets fewer decks, so a shorter one may be easier to show enough.
            candidates += [
                series[: len(shorter) + _MOST_PLAIN]
                for series in longest
                if series[0] is shorter[0]
            ]
        return finalists.nearest(candidates)

    def _alternative(self, winner: Series, curves: MoveCurves) -> Assessment | None:
        """Return a plain routine that is enough too, if it is simpler or saves spare time."""
        plain = curves.quickest_single_move()
        if plain is None or not curves.is_enough(plain):
            return None
        saves_time = self.time_allowed is not None and seconds_of(plain) < seconds_of(winner)
        if not (changes_in(winner) or saves_time):
            return None
        return curves.assessment_of(plain)


def _best(proposals: list[Proposal]) -> list[Series]:
    ranked = sorted(proposals, key=lambda proposal: proposal.score)
    return [proposal.series for proposal in ranked[:_MOST_MIXED]]


def _cells(one: Assessment) -> dict[str, object]:
    cells = {"seconds": one.seconds, "lower": one.lower, "upper": one.upper}
    return {**cells, "verdict": one.verdict.value, **one.check_columns()}
