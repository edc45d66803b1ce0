"""Which of several routines shuffles best?"""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from shufflestats.analyzers.base import AnalyzersLike, parse_analyzers
from shufflestats.cards.spec import DeckLike, has_repeats
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_TRIALS
from shufflestats.core.named import written_alike
from shufflestats.distance.counting import HIGHEST_BOUND, outcome_bits
from shufflestats.distance.estimator import WATCHING_SHARE, bound_distance
from shufflestats.distance.game import GameMeter
from shufflestats.distance.goal import Goal
from shufflestats.distance.interval import NO_LOWER_BOUND
from shufflestats.distance.watcher import Watcher, reading_bound, small_deck_readings
from shufflestats.distance.witness_bound import WitnessBound
from shufflestats.engine.runner import Runner, checked_trials, checked_workers
from shufflestats.engine.streams import RandomSource, resolve_seed
from shufflestats.features.catalogue import WITNESS_FEATURES
from shufflestats.features.order import NEIGHBOURS_KEPT
from shufflestats.games.seconds import SecondsLike
from shufflestats.games.start import StartLike
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle, parse
from shufflestats.shuffles.notation import built_in_text
from shufflestats.stats.power import ALPHA
from shufflestats.studies.analyze.result import Analysis, build_analysis, unshadowed
from shufflestats.studies.battery import Battery, adjusted_pvalues, headline_of
from shufflestats.studies.comparison import Comparison
from shufflestats.studies.enough import GAME_THRESHOLD, threshold_for_game
from shufflestats.studies.game_comparison import GameComparison
from shufflestats.studies.game_ranking import GameStanding
from shufflestats.studies.ranking import (
    CLEAR_DISTANCE,
    FAR_DISTANCE,
    Standing,
    Verdict,
    in_printed_order,
)
from shufflestats.studies.run import run_fields
from shufflestats.studies.setting import USUAL_DECK, Setting

STANDARD_LINE_UP = (
    "fisher_yates",
    "riffle*3",
    "riffle*7",
    "riffle*10",
    "casino",
    "overhand*10",
    "hindu*10",
    "mash*7",
    "pile",
    "faro",
    "shelf",
    "wash",
)
_FAR_DISTANCE = FAR_DISTANCE - 1e-6  # A bound of exactly a half comes out just below it.
_OWN_COLUMNS = ("routine", "distance", "witness", "verdict")
_PRECISION = 0.02
_PILOT_DECKS_FOR_EACH_TRIAL = 2
_SECONDS_FOR_A_ROW = 3.0
_NEIGHBOURS_OF_AN_UNSHUFFLED_DECK = 0.9


@dataclass(frozen=True)
class _Row:
    analysis: Analysis
    standing: Standing
    outcome_bits: float

    def sort_key(self) -> tuple[float, int, float]:
        verdict = list(Verdict).index(self.standing.verdict)
        return self.standing.lower, verdict, -self.outcome_bits

    def cells(self) -> dict[str, object]:
        standing = self.standing
        cells: dict[str, object] = {
            "distance": standing.lower,
            "witness": standing.witness,
            "verdict": standing.verdict.value,
        }
        for key, result in unshadowed(self.analysis).items():
            cells[key] = headline_of(key, result).value
        for name, value in {"upper": standing.upper, "seen": standing.seen}.items():
            # A user's analyzer of the same name keeps its column.
            cells[f"distance_{name}" if name in cells else name] = value
        cells["routine_seconds" if "seconds" in cells else "seconds"] = standing.seconds
        return cells


def compare(
    routines: str | Shuffle | Iterable[str | Shuffle] | None = None,
    trials: int = 10_000,
    *,
    deck: DeckLike = USUAL_DECK,
    analyzers: AnalyzersLike | None = None,
    rng: RandomSource = None,
    workers: int | None = None,
    executor: Executor | None = None,
    game: str | None = None,
    start: StartLike = None,
    threshold: float | None = None,
    move_seconds: SecondsLike = None,
) -> Comparison:
    """Set routines side by side, each with an interval for its distance from a fair shuffle.

    One routine is certainly better than another only where its upper bound lies below the other's
    lower one. The whole deck's bounds do not depend on `analyzers`. Each routine's figures are
    those that `analyze` gives for the same seed.

    Parameters
    ----------
    routines : list of str or Shuffle, optional
        By default a standard line-up: Fisher-Yates; 3, 7 and 10 riffles; the casino procedure;
        10 overhand and 10 Hindu shuffles; 7 mashes; a pile deal; a faro; a shelf machine; a wash.
    trials : int, default 10,000
        How many decks for each routine. More give tighter bounds. Up to half as many again are
        shuffled to pick the events that the bounds are measured on.
    deck, start, analyzers, rng, workers, executor
        As in `analyze`.
    game : str, optional
        Judge by what a game sees, such as ``"commander"`` or ``"holdem(players=6)"``. It brings its
        own deck, start and analyzers, and any of these that is given overrules it.
    threshold : float, optional
        With a game, the distance that counts as enough; by default 0.02.
    move_seconds : dict, optional
        How long some moves take, such as ``{"mash": 3}``, in place of the assumed seconds.

    Returns
    -------
    Comparison
        Its table has a row for each routine, in the order of their lower bounds; with a game, in
        that of ``game_upper``.

    Examples
    --------
    >>> import shufflestats as ss
    >>> table = ss.compare(["mash*7", "riffle*7", "fisher_yates"], rng=1).table
    >>> print(table[["distance", "upper", "seen", "verdict"]].round(2).to_string(index_names=False))
                  distance  upper  seen         verdict
    fisher_yates      0.00   0.00  0.00   no bias found
    riffle*7          0.33   0.33  0.33  clearly biased
    mash*7            1.00   1.00  0.12   far from fair
    """
    setting = Setting.of(deck, start, game, move_seconds)
    aim = threshold_for_game(threshold, setting.game is not None)
    given = None if analyzers is None else parse_analyzers(analyzers)
    battery = setting.battery(given)
    check_comparable(battery)
    shuffles = _by_text(map(built_in_text, STANDARD_LINE_UP) if routines is None else routines)
    runner = Runner(checked_trials(trials), resolve_seed(rng), checked_workers(workers), executor)
    samplers = {text: setting.sampler(shuffle) for text, shuffle in shuffles.items()}
    meter = None if game is None else _game_meter(setting, given, runner, aim)
    witnesses = WitnessBound(setting.spec, runner, setting.start)
    # One budget for the table: each row has a share for its bounds, its analyzers and any game.
    alpha = ALPHA / ((2 if game is None else 3) * len(samplers))
    rows = [
        _measure(text, sampler, battery, witnesses, alpha, setting.seconds(sampler.written))
        for text, sampler in samplers.items()
    ]
    rows.sort(key=_Row.sort_key)
    texts = pd.Index([unshadowed(row.analysis).routine for row in rows], name="routine")
    table = pd.DataFrame([row.cells() for row in rows], texts)
    fields: dict[str, Any] = run_fields(setting.spec, runner, setting.start) | {
        "analyses": {unshadowed(row.analysis).routine: row.analysis for row in rows},
        "resolution": witnesses.resolution(WATCHING_SHARE * alpha),
        "_standings": tuple(in_printed_order(row.standing for row in rows)),
        "_routines": shuffles,
        "_setting": setting,
    }
    if meter is None:
        return Comparison(**fields, table=table)
    ranking = [
        GameStanding.of(text, setting.seconds(sampler.written), meter.measure(sampler, alpha), aim)
        for text, sampler in samplers.items()
    ]
    ranking.sort(key=lambda one: (one.upper, one.lower))
    return GameComparison(
        **fields,
        table=_with_game(table, ranking),
        game=str(setting.game),
        threshold=aim,
        _title=meter.title,
        _ranking=tuple(ranking),
    )


def _game_meter(
    setting: Setting, analyzers: AnalyzersLike | None, runner: Runner, threshold: float
) -> GameMeter:
    """Return the meter of any `analyzers` that have a distance. The others only add columns."""
    battery = setting.battery([] if analyzers is None else analyzers)
    readings = battery.readings_by_analyzer
    with_a_distance = [analyzer for key, analyzer in battery.analyzers.items() if readings[key]]
    pilot = replace(runner, trials=min(_PILOT_DECKS_FOR_EACH_TRIAL * runner.trials, MAX_TRIALS))
    return setting.meter(pilot, threshold, with_a_distance or None)


def _with_game(table: pd.DataFrame, ranking: list[GameStanding]) -> pd.DataFrame:
    """Return a comparison's table in the order of a game's `ranking`, with that game's columns."""
    routines = pd.Index([one.routine for one in ranking], name="routine")
    columns = pd.DataFrame([one.cells() for one in ranking], routines).drop(columns="seconds")
    taken = {"lower", *table.columns}
    columns = columns.rename(columns=lambda name: f"game_{name}" if name in taken else name)
    return table.loc[routines].join(columns)


def check_comparable(battery: Battery) -> None:
    """Refuse analyzers, or a deck, that no comparison can be made with."""
    spec = battery.spec
    if taken := set(battery.analyzers) & set(_OWN_COLUMNS):
        raise ShuffleStatsError(f"the table has its own {taken.pop()!r}; rename that analyzer")
    if has_repeats(spec) and not spec.kinds.any():
        raise ShuffleStatsError(
            f"all the cards of {spec} look alike, so no order can be told apart"
        )


def _by_text(routines: str | Shuffle | Iterable[str | Shuffle]) -> dict[str, Shuffle]:
    """Return the routines by the text of their rows: as typed, or else in the notation."""
    if isinstance(routines, Mapping):
        raise ShuffleStatsError("routines is a list, not a dict; each row is labelled by its text")
    several = isinstance(routines, Iterable) and not isinstance(routines, str)
    listed: Any = routines if several else [routines]
    shuffles: dict[str, Shuffle] = {}
    for routine in listed:
        shuffle = parse(routine)
        text = " ".join(str(routine).split())
        if shuffles.setdefault(text, shuffle) != shuffle:
            raise written_alike("routines", text)
    if not shuffles:
        raise ShuffleStatsError("routines is empty; leave it out to get the standard line-up")
    return shuffles


def _measure(
    text: str,
    sampler: Sampler,
    battery: Battery,
    witnesses: WitnessBound,
    alpha: float,
    seconds: float,
) -> _Row:
    runner = witnesses.runner
    readings = reading_bound(small_deck_readings(sampler), sampler, runner)
    watcher = Watcher(sampler, witnesses, readings, battery, text)
    interval = bound_distance(watcher, alpha, Goal(runner, _PRECISION, _SECONDS_FOR_A_ROW))
    analysis = build_analysis(
        text, sampler.written, battery, watcher.tallies, runner, sampler.start
    )
    # Distances that differ only by rounding, at the very top, count as equal.
    lower = min(interval.lower.value, HIGHEST_BOUND)
    upper = interval.upper.value if interval.exact is None else lower
    witness = interval.witness.label if interval.witness.value > 0 else interval.lower.label
    if lower >= _FAR_DISTANCE:
        verdict = Verdict.UNSHUFFLED if _keeps_the_order(watcher) else Verdict.FAR
    elif lower >= CLEAR_DISTANCE:
        verdict = Verdict.CLEARLY_BIASED
    elif interval.witness.value > 0 or lower > GAME_THRESHOLD:
        verdict = Verdict.BIASED
    # Analyzers tell repeated cards apart, so they may see a bias that no player could.
    elif unshadowed(analysis).pvalue <= alpha and not has_repeats(sampler.spec):
        verdict = Verdict.BIASED
        pvalues = adjusted_pvalues(analysis)
        witness = f"{min(pvalues, key=pvalues.__getitem__)} test"
    else:
        can_tell = witnesses.resolution(WATCHING_SHARE * alpha) < 1
        verdict = Verdict.NO_BIAS_FOUND if can_tell else Verdict.TOO_FEW_TRIALS
        witness = NO_LOWER_BOUND.label
    standing = Standing(
        text, lower, upper, min(interval.seen.value, lower), witness, verdict, seconds
    )
    return _Row(analysis, standing, outcome_bits(sampler))


def _keeps_the_order(watcher: Watcher) -> bool:
    """Tell whether a routine hides the old order no better than one cut does."""
    sampler = watcher.sampler
    readings = watcher.training_readings
    never_varies = (readings == readings[:, :1]).all()
    if never_varies or outcome_bits(sampler) <= math.log2(sampler.n):
        return True
    if has_repeats(sampler.spec):
        return False
    neighbours = readings[WITNESS_FEATURES.index(NEIGHBOURS_KEPT)].mean()
    return bool(neighbours >= _NEIGHBOURS_OF_AN_UNSHUFFLED_DECK * (sampler.n - 1))
