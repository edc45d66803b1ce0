"""How far from fair is one routine, at least and at most?"""

import math
from concurrent.futures import Executor
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from shufflestats.analyzers.base import AnalyzersLike
from shufflestats.cards.spec import DeckLike
from shufflestats.core.values import real_number
from shufflestats.distance.estimator import WATCHING_SHARE, bound_distance
from shufflestats.distance.exact import exact_distance
from shufflestats.distance.game import GameMeter
from shufflestats.distance.goal import Goal
from shufflestats.distance.interval import Interval
from shufflestats.distance.readings import decks_for_width
from shufflestats.distance.watcher import Watcher, reading_bound, small_deck_readings
from shufflestats.distance.witness_bound import WitnessBound
from shufflestats.engine.runner import Runner, checked_workers
from shufflestats.engine.streams import RandomSource, resolve_seed
from shufflestats.features.feature import Reading
from shufflestats.games.presets import Game
from shufflestats.games.seconds import SecondsLike
from shufflestats.games.start import StartLike
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle, parse
from shufflestats.stats.power import ALPHA
from shufflestats.studies.distance_interval import Distance
from shufflestats.studies.enough import readings_in_words, threshold_for_game
from shufflestats.studies.game_distance import DistanceForGame
from shufflestats.studies.game_text import GameVerdict, sights_table
from shufflestats.studies.model_notes import model_fields
from shufflestats.studies.run import run_fields
from shufflestats.studies.setting import USUAL_DECK, Setting

_WHOLE_DECK_PRECISION = 0.1
_READING_PRECISION = 0.01
_FINEST_PRECISION = 0.001
# Nominal seconds for one method on one thread: at the default precision, at least, and at most.
_USUAL_SECONDS = 20.0
_LEAST_SECONDS = 5.0
_MOST_SECONDS = 120.0
# Statistics gain little from more decks, so they get only a part of the budget.
_SHARE_OF_SECONDS_FOR_STATISTICS = 0.2
# The decks that witnesses are measured on: at the default precision, at least, and at most.
_USUAL_DECKS = 100_000
_FEWEST_DECKS = 200
_MOST_DECKS = 500_000
_NANOSECONDS_TO_WITNESS_A_CARD = 20
_NANOSECONDS_TO_READ_A_CARD = 4
# Half as many decks again are shuffled to pick events on.
_WITH_TRAINING = 1.5


def distance(
    routine: str | Shuffle,
    *,
    deck: DeckLike = USUAL_DECK,
    analyzer: AnalyzersLike | None = None,
    game: str | None = None,
    start: StartLike = None,
    precision: float | None = None,
    rng: RandomSource = None,
    workers: int | None = None,
    executor: Executor | None = None,
    threshold: float | None = None,
    move_seconds: SecondsLike = None,
) -> Distance:
    """Bound a routine's total variation distance from a fair shuffle, from below and from above.

    That distance is the most that the routine changes the chance of any event, from 0 to 1. Every
    method that applies is tried, and the interval is 99% confident. Only its upper end can show
    that a routine is good enough.

    Parameters
    ----------
    routine, deck, start, rng, workers
        As in `simulate`. Where cards repeat, only their kinds count.
    analyzer : str, Analyzer or list, optional
        Bound the distance of just what this reads, such as ``"poker"`` or ``"opening_hand"``. That
        has an upper bound for any routine. Of several seats or analyzers, the worst counts.
    game : str, optional
        Judge by what a game sees, such as ``"commander"`` or ``"holdem(players=6)"``. It brings its
        own deck, start and analyzers, and any of these that is given overrules it.
    precision : float, optional
        The width to aim for, from 0.001 to 1. By default 0.1, or 0.01 with an analyzer or a game.
        Each method keeps to a budget of work, so the interval may come out wider.
    executor : concurrent.futures.Executor, optional
        As in `analyze`.
    threshold : float, optional
        With a game, the distance that counts as enough; by default 0.02.
    move_seconds : dict, optional
        How long some moves take, such as ``{"mash": 3}``, in place of the assumed seconds.

    Returns
    -------
    Distance
        With a game, it also has a ``verdict``, and a ``table`` of each analyzer's own distance.

    Raises
    ------
    ShuffleStatsError
        For bad input, or an analyzer that reads nothing with a known fair law.

    Examples
    --------
    >>> import shufflestats as ss
    >>> round(ss.distance("riffle*7").upper, 3)
    0.334
    >>> ss.distance("mash*7", rng=1).lower > 0.99
    True
    >>> lands = ss.distance("mash*7", deck="land:24,spell:36", analyzer="opening_hand", rng=1)
    >>> lands.upper < 0.02
    True
    """
    shuffle = parse(routine)
    setting = Setting.of(deck, start, game, move_seconds)
    aim = threshold_for_game(threshold, setting.game is not None)
    battery = setting.battery([] if analyzer is None and game is None else analyzer)
    battery.require_readings()
    readings = battery.readings
    usual = _READING_PRECISION if readings else _WHOLE_DECK_PRECISION
    width = usual if precision is None else checked_precision(precision)
    seconds = float(np.clip(_USUAL_SECONDS * (usual / width) ** 3, _LEAST_SECONDS, _MOST_SECONDS))
    goal = Goal(Runner(1, resolve_seed(rng), checked_workers(workers), executor), width, seconds)
    sampler = setting.sampler(shuffle)
    fields: dict[str, Any] = model_fields(shuffle, setting.start) | {
        "routine": str(shuffle),
        "analyzer": ", ".join(map(str, battery.analyzers.values())) or None,
        "precision": width,
        "seconds": setting.seconds(shuffle),
        "_budget": seconds,
    }
    if setting.game is not None:
        meter = setting.meter(goal.runner, aim, analyzer)
        return _of_game(setting.game, sampler, meter, goal, fields)
    if readings:
        interval, decks = _of_readings(sampler, readings, goal)
    else:
        interval, decks = _of_whole_deck(sampler, goal)
    return Distance(
        **fields,
        **run_fields(setting.spec, replace(goal.runner, trials=decks), setting.start),
        lower=interval.lower.value,
        upper=interval.upper.value,
        lower_method=interval.lower.reason,
        upper_method=interval.upper.reason,
        seen=interval.seen.value if decks else math.nan,
        _readings=readings_in_words(battery, decks) if readings else None,
    )


def _of_game(
    game: Game, sampler: Sampler, meter: GameMeter, goal: Goal, fields: dict[str, Any]
) -> Distance:
    """Return the distance of what a game sees, given the `fields` that every distance has."""
    sights = meter.sights
    wanted = decks_for_width(sights.readings, sampler.n, ALPHA, goal.precision)
    decks = _affordable(sampler, wanted, sights.nanoseconds / sampler.n, goal.seconds)
    runner = replace(goal.runner, trials=decks)
    found = meter.on_decks(sampler, runner, ALPHA)
    intervals = [sight.interval for sight in found.sights.values()]
    return DistanceForGame(
        **fields,
        **run_fields(sampler.spec, runner, sampler.start),
        lower=found.lower,
        upper=found.upper,
        lower_method=max((one.lower for one in intervals), key=attrgetter("value")).reason,
        upper_method=max((one.upper for one in intervals), key=attrgetter("value")).reason,
        seen=found.lower,
        game=str(game),
        verdict=GameVerdict.of(found.lower, found.upper, meter.threshold).value,
        threshold=meter.threshold,
        table=sights_table(found),
        binds=found.binding,
        _readings=None,
        _title=meter.title,
        _distance=found,
    )


def checked_precision(precision: object) -> float:
    """Return a user's width of interval, or say what is wrong with it."""
    return real_number("precision", precision, _FINEST_PRECISION, 1)


def _of_readings(
    sampler: Sampler, features: tuple[Reading, ...], goal: Goal
) -> tuple[Interval, int]:
    """Return the interval of what some features read, and how many decks it was measured on."""
    decks = _reading_decks(sampler, features, ALPHA, goal.precision, goal.seconds)
    readings = reading_bound(features, sampler, goal.runner, decks)
    watcher = Watcher(sampler, None, readings, label=str(sampler.written))
    return bound_distance(watcher, ALPHA, goal), decks


def _of_whole_deck(sampler: Sampler, goal: Goal) -> tuple[Interval, int]:
    """Return the interval of the whole deck, and how many decks were searched for witnesses."""
    known = exact_distance(sampler)
    if known.exact is not None:
        return known, 0
    seconds = _SHARE_OF_SECONDS_FOR_STATISTICS * goal.seconds
    wanted = min(_USUAL_DECKS * (_WHOLE_DECK_PRECISION / goal.precision) ** 2, _MOST_DECKS)
    decks = _affordable(sampler, wanted, _NANOSECONDS_TO_WITNESS_A_CARD, seconds)
    witnesses = WitnessBound(sampler.spec, replace(goal.runner, trials=decks), sampler.start)
    readings = None
    if features := small_deck_readings(sampler):
        # The whole order of a small deck is as cheap as a game's reading, so it gets as narrow.
        width = min(goal.precision, _READING_PRECISION)
        reading_decks = _reading_decks(
            sampler, features, WATCHING_SHARE * ALPHA / 2, width, seconds
        )
        readings = reading_bound(features, sampler, goal.runner, reading_decks)
    watcher = Watcher(sampler, witnesses, readings, label=str(sampler.written))
    return bound_distance(watcher, ALPHA, goal), decks


def _reading_decks(
    sampler: Sampler, features: tuple[Reading, ...], alpha: float, width: float, seconds: float
) -> int:
    wanted = decks_for_width(features, sampler.n, alpha, width)
    nanoseconds = _NANOSECONDS_TO_READ_A_CARD * math.sqrt(len(features))
    return _affordable(sampler, wanted, nanoseconds, seconds)


def _affordable(sampler: Sampler, wanted: float, nanoseconds_a_card: float, seconds: float) -> int:
    """Return the `wanted` number of decks, or as many as can be shuffled and read in time."""
    nanoseconds = _WITH_TRAINING * (sampler.nanoseconds + nanoseconds_a_card * sampler.n)
    return max(round(min(wanted, seconds * 1e9 / nanoseconds)), _FEWEST_DECKS)
