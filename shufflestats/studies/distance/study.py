"""`distance`: assess one routine, as closely as was asked."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from shufflestats.distance.assessment import Assessment
from shufflestats.distance.meter import Meter
from shufflestats.distance.reading_meter import USUAL_PILOT
from shufflestats.distance.standards import by_standard, standards_table
from shufflestats.engine.runner import Runner, checked_workers
from shufflestats.engine.streams import resolve_seed
from shufflestats.sampler import Sampler
from shufflestats.stats.power import ALPHA
from shufflestats.studies.common.battery import Battery
from shufflestats.studies.common.request import blaming, takes
from shufflestats.studies.common.run import model_fields, run_fields
from shufflestats.studies.common.setting import Setting
from shufflestats.studies.common.tracker import tracked
from shufflestats.studies.distance.request import DistanceRequest
from shufflestats.studies.distance.result import Distance


@takes(DistanceRequest)
def distance(request: DistanceRequest) -> Distance:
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
    standard : {"sharp", "casual"}, optional
        For a game: whether somebody remembers any two cards, which is the default, or nobody tries
        to. The result has the other standard's answer too.
    precision : float, optional
        The width to aim for, from 0.001 to 1. By default 0.1, or 0.01 with an analyzer or a game.
        Each method keeps to a budget of work, so the interval may come out wider.
    executor : concurrent.futures.Executor, optional
        As in `analyze`.
    threshold : float, optional
        The distance that counts as enough: by default 0.02.
    move_seconds : dict, optional
        How long some moves take, such as ``{"mash": 3}``, in place of the assumed seconds.

    Returns
    -------
    Distance
        With a game or a threshold, it has a ``verdict``.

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
    return prepare(request)()


def prepare(request: DistanceRequest) -> Callable[[], Distance]:
    """Check a request, and return the job that answers it."""
    setting = Setting.of(request.deck, request.start, request.game, request.move_seconds)
    with blaming("routine"):
        sampler = setting.sampler(request.routine)
    with blaming("analyzer"):
        judges = setting.judges(request.analyzer)
        judges.require_readings()
    criterion = setting.criterion(judges, request.threshold, request.standard)
    workers = checked_workers(request.workers)
    meter = setting.meter(
        criterion, Runner(USUAL_PILOT, resolve_seed(request.rng), workers, request.executor)
    )
    return partial(_distance, request, setting, sampler, judges, meter)


def _distance(
    request: DistanceRequest, setting: Setting, sampler: Sampler, judges: Battery, meter: Meter
) -> Distance:
    goal = meter.goal_for(request.precision)
    found = meter.assess(sampler, ALPHA, goal)
    is_judged = request.threshold is not None or setting.game is not None
    return Distance(
        **run_fields(setting.spec, replace(meter.runner, trials=found.decks), setting.start),
        **model_fields(sampler.written, setting.start),
        routine=found.routine,
        analyzer=None
        if judges.is_default
        else ", ".join(map(str, judges.analyzers.values())) or None,
        lower=found.lower,
        upper=found.upper,
        lower_method=found.interval.lower.reason(),
        upper_method=found.interval.upper.reason(),
        seen=found.interval.seen.value if found.decks else math.nan,
        precision=goal.precision,
        game=setting.game_text,
        seconds=found.seconds,
        verdict=found.verdict.value if is_judged else None,
        threshold=found.threshold if is_judged else None,
        table=_checks_table(found),
        binds=found.binds,
        standard=meter.criterion.standard or None,
        standards=standards_table(by_standard(meter.criterion, found)),
        hi_lo=tracked(setting, [sampler.written], meter.runner),
        _shuffle=sampler.written,
        _criterion=meter.criterion,
        _assessment=found,
        _budget=goal.seconds,
    )


def _checks_table(assessment: Assessment) -> pd.DataFrame:
    rows = {}
    for name, check in assessment.checks.items():
        event = check.example
        rows[name] = (check.lower, check.upper, event.what, event.value, event.margin, event.fair)
    columns = ["lower", "upper", "event", "chance", "margin", "fair"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("reading")
