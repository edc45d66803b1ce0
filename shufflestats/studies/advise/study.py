"""`advise` itself: follow each plain routine, search for mixed ones, and certify on fresh decks."""

from dataclasses import dataclass

import pandas as pd

from shufflestats.cards.spec import DeckLike
from shufflestats.core.limits import MAX_SECONDS
from shufflestats.core.values import real_number
from shufflestats.distance.game import USUAL_PILOT
from shufflestats.engine.runner import Runner, checked_trials, checked_workers
from shufflestats.engine.streams import RandomSource, resolve_seed
from shufflestats.games.presets import parse_game
from shufflestats.games.seconds import SecondsLike
from shufflestats.games.start import StartLike
from shufflestats.shuffles.base import chain
from shufflestats.stats.power import ALPHA
from shufflestats.studies.advise.advice import Advice
from shufflestats.studies.advise.finalists import Finalists
from shufflestats.studies.advise.moves import (
    Move,
    MovesLike,
    Series,
    changes_in,
    checked_moves,
    routine_of,
    seconds_of,
    those_that_fit,
)
from shufflestats.studies.advise.plains import Plains
from shufflestats.studies.advise.search import Proposal, search
from shufflestats.studies.enough import GAME_THRESHOLD, checked_threshold
from shufflestats.studies.game_text import with_seconds
from shufflestats.studies.model_notes import model_fields
from shufflestats.studies.run import run_fields
from shufflestats.studies.setting import USUAL_DECK, Setting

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


def advise(
    game: str,
    *,
    seconds: float | None = None,
    within: float = GAME_THRESHOLD,
    moves: MovesLike = None,
    deck: DeckLike | None = None,
    start: StartLike = None,
    rng: RandomSource = None,
    workers: int | None = None,
    move_seconds: SecondsLike = None,
    trials: int = USUAL_PILOT,
) -> Advice:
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
    setting = Setting.of(
        USUAL_DECK if deck is None else deck, start, parse_game(game), move_seconds
    )
    question = Question.of(
        setting, checked_moves(moves, setting), seconds, checked_threshold(within, "within")
    )
    runner = Runner(checked_trials(trials), resolve_seed(rng), checked_workers(workers))
    return question.advice(runner)


@dataclass(frozen=True)
class Question:
    """The checked arguments of `advise`."""

    setting: Setting
    moves: list[Move]
    seconds: float | None
    within: float

    @classmethod
    def of(
        cls, setting: Setting, moves: list[Move], seconds: float | None, within: float
    ) -> "Question":
        """Check the time, and keep the moves that fit in it."""
        if seconds is not None:
            seconds = real_number("seconds", seconds, 0, MAX_SECONDS)
        fitting = those_that_fit(moves, _LONGEST_SEARCH if seconds is None else seconds)
        return cls(setting, fitting, seconds, within)

    def advice(self, runner: Runner) -> Advice:
        """Return the answer."""
        setting = self.setting
        meter = setting.meter(runner, self.within)
        time = _LONGEST_SEARCH if self.seconds is None else self.seconds
        # Half of the chance of error is for the curves, and half for the finalists.
        plains = Plains(self.moves, meter, time, ALPHA / 2)
        most_finalists = 2 * _MOST_MIXED + _MOST_PLAIN + 2 * len(self.moves)
        finalists = Finalists(setting, meter, ALPHA / 2 / most_finalists)
        if self.seconds is None:
            winner = self._quickest(plains, finalists)
        else:
            winner = self._nearest(time, plains, finalists)

        advised = finalists.standing(winner)
        same_time = plains.within(advised.seconds if self.seconds is None else self.seconds)
        beside = [finalists.standing(series) for series in same_time if series != winner]
        standings = (advised, *sorted(beside, key=lambda one: one.upper))
        move_of = {str(routine_of(series)): str(series[0].sampler.written) for series in same_time}
        routines = pd.Index([one.routine for one in standings], name="routine")
        return Advice(
            **run_fields(setting.spec, runner, setting.start),
            **model_fields(chain(move.sampler.written for move in self.moves), setting.start),
            game=str(setting.game),
            routine=advised.routine,
            seconds=advised.seconds,
            lower=advised.lower,
            upper=advised.upper,
            is_enough=advised.is_enough,
            table=pd.DataFrame(
                [{**one.cells(), "move": move_of.get(one.routine, "")} for one in standings],
                routines,
            ),
            curves=plains.table(),
            time_allowed=self.seconds,
            within=self.within,
            _title=meter.title,
            _standings=standings,
            _alternative=self._alternative(winner, plains),
        )

    def _quickest(self, plains: Plains, finalists: Finalists) -> Series:
        """Return the quickest routine that is enough, or else the best that was tried."""
        plain = plains.quickest_settled()
        aim = _PROMISING * self.within
        proposals = []
        if plain is None:
            best_plain = min(plains.within(_LONGEST_SEARCH), key=plains.last_upper)
            proposals = search(self.moves, finalists.meter, _LONGEST_SEARCH, best_plain[0], aim)
        elif plains.is_enough(plain):  # Otherwise it is decks that lack, and not a better routine.
            time = (1 - _LEAST_SAVING) * seconds_of(plain)
            proposals = search(self.moves, finalists.meter, time, plain[0], aim)
        promising = [proposal for proposal in proposals if proposal.worst < aim]
        promising.sort(key=lambda proposal: (seconds_of(proposal.series), proposal.score))
        candidates = [proposal.series for proposal in promising[:_MOST_MIXED]]
        if plain is not None:
            candidates += [plain + plain[:1] * more for more in range(_MOST_PLAIN)]
        found = finalists.first_enough(candidates)
        if found is not None:
            # A plain routine that is enough in the same time is easier to remember.
            same_time = sorted(plains.within(seconds_of(found)), key=seconds_of)
            return finalists.first_enough(same_time) or found
        if plain is not None:
            longest = candidates[-1]
            return finalists.nearest([longest, *plains.within(seconds_of(longest))])
        return finalists.nearest(plains.within(_LONGEST_SEARCH) + _best(proposals))

    def _nearest(self, time: float, plains: Plains, finalists: Finalists) -> Series:
        """Return the routine that comes nearest to fair in the `time`."""
        longest = plains.within(time)
        candidates = sorted(longest, key=plains.last_upper)
        best_plain = finalists.standing(candidates[0])
        if best_plain.lower > 0:  # Otherwise nothing could be shown to beat it.
            aim = _INDISTINGUISHABLE * self.within
            candidates += _best(search(self.moves, finalists.meter, time, candidates[0][0], aim))
        shorter = plains.quickest_settled()
        if shorter is not None and not best_plain.is_enough:
            # A long routine gets fewer decks, so a shorter one may be easier to show enough.
            candidates += [
                series[: len(shorter) + _MOST_PLAIN]
                for series in longest
                if series[0] is shorter[0]
            ]
        return finalists.nearest(candidates)

    def _alternative(self, winner: Series, plains: Plains) -> str | None:
        """Return a plain routine that is enough too, if it is simpler or saves spare time."""
        plain = plains.quickest_settled()
        if plain is None or not plains.is_enough(plain):
            return None
        saves_time = self.seconds is not None and seconds_of(plain) < seconds_of(winner)
        if not (changes_in(winner) or saves_time):
            return None
        return with_seconds(str(routine_of(plain)), seconds_of(plain))


def _best(proposals: list[Proposal]) -> list[Series]:
    ranked = sorted(proposals, key=lambda proposal: proposal.score)
    return [proposal.series for proposal in ranked[:_MOST_MIXED]]
