"""A batch plan: reading it, checking all of it, and running it."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.decoding import decoded
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import listing
from shufflestats.core.values import choice
from shufflestats.engine.runner import checked_trials
from shufflestats.engine.streams import resolve_seed
from shufflestats.files.read import checked_options
from shufflestats.files.records import Records, reworded
from shufflestats.files.source import Options
from shufflestats.files.sources import records_of
from shufflestats.report.plan_decks import PlanDecks
from shufflestats.report.plan_table import FLAG, NUMBER, TABLES, TEXT, Keys, PlanTable
from shufflestats.sampler import Sampler, require_room_for_decks
from shufflestats.shuffles import Shuffle, parse
from shufflestats.studies.audit.study import audit, check_auditable, checked_alpha
from shufflestats.studies.battery import Battery
from shufflestats.studies.compare import STANDARD_LINE_UP, check_comparable, compare
from shufflestats.studies.curve_cache import CurveCache, CurveRun
from shufflestats.studies.distance import checked_precision, distance, readings_of
from shufflestats.studies.enough import checked_threshold
from shufflestats.studies.fit.study import MODELS, fit, reading_for
from shufflestats.studies.mixing import check_yardstick, checked_steps
from shufflestats.studies.reportable import Reportable

_DECK_KEYS: Keys = {"deck": (str, int, list, dict), "groups": (dict,)}
_TEXTS = (list, str)
_TOP_KEYS: Keys = {
    "title": TEXT,
    "description": TEXT,
    "seed": (int,),
    "trials": NUMBER,
    "curves": FLAG,
    **_DECK_KEYS,
    "decks": (list,),
    "routines": _TEXTS,
    "analyzers": _TEXTS,
    "distance": TABLES,
    "mixing": TABLES,
    "audit": TABLES,
    "fit": TABLES,
}
_DISTANCE_KEYS: Keys = {"routines": _TEXTS, "analyzer": TEXT, **_DECK_KEYS, "precision": NUMBER}
_MIXING_KEYS: Keys = {
    "routines": _TEXTS,
    "analyzer": TEXT,
    **_DECK_KEYS,
    "steps": NUMBER,
    "trials": NUMBER,
    "threshold": NUMBER,
}
_READING_KEYS: Keys = {
    "file": (str, list),
    "encoding": TEXT,
    "layout": TEXT,
    "separator": TEXT,
    "sheet": TEXT,
    "key": TEXT,
    "top_symbol": TEXT,
    "chained": FLAG,
    "skip_bad": FLAG,
    "header": FLAG,
    "bottom_first": FLAG,
    "columns": (list,),
    "trials": NUMBER,
}
_AUDIT_KEYS: Keys = {**_READING_KEYS, **_DECK_KEYS, "alpha": NUMBER}
_FIT_KEYS: Keys = {**_READING_KEYS, **_DECK_KEYS, "model": TEXT}
STANDARD_PLAN = {
    "routines": list(STANDARD_LINE_UP),
    "mixing": {"routines": ["riffle", "mash", "overhand"]},
}


Job: TypeAlias = Callable[[], Reportable]


@dataclass(frozen=True)
class Plan:
    """A plan that has been checked: its `settings` with the seed filled in, and its `jobs`.

    The jobs keep their `curves`, so that the report need not simulate them again. The `notes` say
    what was left out of decklists.
    """

    settings: Mapping[str, Any]
    jobs: list[Job]
    curves: CurveCache
    notes: list[str]


def read_plan(path: Path) -> dict[str, Any]:
    """Return the contents of a TOML file."""
    try:
        return tomllib.loads("".join(decoded([path.read_bytes()], str(path))))
    except OSError as error:
        raise ShuffleStatsError(f"cannot read {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ShuffleStatsError(f"{path} is not valid TOML: {error}") from None


def checked_plan(values: Mapping[str, Any], source: str, folder: Path, workers: int) -> Plan:
    """Check a whole plan, and read the files that it names, which are relative to `folder`."""
    top = PlanTable(values, source).checked(_TOP_KEYS)
    with top.at("decks"):
        if "deck" in values and "decks" in values:
            raise ShuffleStatsError("give deck or decks, not both")
    for key in ("decks", "routines"):
        if key in values:
            top.require(key)
    plan_decks = PlanDecks(folder)
    decks = plan_decks.of_plan(top)
    seed = top.get("seed", resolve_seed, resolve_seed(None))
    trials = top.get("trials", checked_trials, 10_000)
    run = {"rng": seed, "workers": workers}
    curves = CurveCache(workers)

    jobs: list[Job] = []
    asks_for_comparison = "routines" in values or "analyzers" in values
    asks_for_other = any(key in values for key in ("distance", "mixing", "audit", "fit"))
    if asks_for_comparison or not asks_for_other:
        line_up = replace(top, values={"routines": list(STANDARD_LINE_UP), **values})
        jobs += [_comparison_job(line_up, spec, trials, run) for spec in decks]
    for table in top.tables("distance", _DISTANCE_KEYS):
        for spec in plan_decks.of_table(table, decks):
            jobs += _distance_jobs(table, spec, run)
    for table in top.tables("mixing", _MIXING_KEYS):
        for spec in plan_decks.of_table(table, decks):
            jobs += _mixing_jobs(table, spec, trials, seed, curves)
    jobs += [_audit_job(table, plan_decks, run) for table in top.tables("audit", _AUDIT_KEYS)]
    jobs += [_fit_job(table, plan_decks, run) for table in top.tables("fit", _FIT_KEYS)]
    with top.at("routines"):
        if not jobs:
            raise ShuffleStatsError("there is nothing to report on")
    return Plan({**plan_decks.stored(values), "seed": seed}, jobs, curves, plan_decks.notes)


def _routine(text: object, spec: DeckSpec) -> Shuffle:
    """Return the routine that some text stands for, if it can be done to the deck."""
    if not isinstance(text, str):
        raise ShuffleStatsError(f"a routine is text in quotes, not {shown(text)}")
    routine = parse(text)
    Sampler.prepare(routine, spec)
    return routine


def _comparison_job(top: PlanTable, spec: DeckSpec, trials: int, run: Mapping[str, Any]) -> Job:
    top.each("routines", partial(_routine, spec=spec))
    top.each("analyzers", lambda one: Battery.choose([one], spec))
    analyzers = top.values.get("analyzers")
    # If the cards all look alike, it is the deck that is at fault.
    with top.at("analyzers" if spec.kinds.any() else "deck"):
        check_comparable(Battery.choose(analyzers, spec))
    return partial(compare, top.values["routines"], trials, deck=spec, analyzers=analyzers, **run)


def _distance_jobs(table: PlanTable, spec: DeckSpec, run: Mapping[str, Any]) -> Iterator[Job]:
    table.require("routines")
    precision = table.get("precision", checked_precision)
    table.get("analyzer", lambda one: readings_of(Battery.choose(one, spec)))
    analyzer = table.values.get("analyzer")
    for routine in table.each("routines", partial(_routine, spec=spec)):
        yield partial(distance, routine, deck=spec, analyzer=analyzer, precision=precision, **run)


def _mixing_jobs(
    table: PlanTable, spec: DeckSpec, trials: int, seed: int, cache: CurveCache
) -> Iterator[Job]:
    table.require("routines")
    threshold = table.get("threshold", checked_threshold)
    trials = table.get("trials", checked_trials, trials)
    table.get("analyzer", lambda one: check_yardstick(Battery.choose(one, spec)))
    with table.at("trials"):
        require_room_for_decks(trials, len(spec))

    def curve(routine: Shuffle, steps: int | None) -> Reportable:
        run = CurveRun(routine, spec, trials, seed, steps, table.values.get("analyzer"))
        return cache.curves(run).mixing(threshold)

    for routine in table.each("routines", partial(_routine, spec=spec)):
        steps = table.get("steps", partial(checked_steps, routine=routine))
        yield partial(curve, routine, steps)


def _audit_job(table: PlanTable, decks: PlanDecks, run: Mapping[str, Any]) -> Job:
    options = _reading_options(table, decks)
    alpha = table.get("alpha", checked_alpha, 0.01)
    chained = table.values.get("chained", False)
    with table.at("file"):
        records = _records(table.values["file"], decks.folder, checked_options(**options))
        check_auditable(records, chained)
    return partial(audit, records, alpha=alpha, chained=chained, **run)


def _fit_job(table: PlanTable, decks: PlanDecks, run: Mapping[str, Any]) -> Job:
    options = _reading_options(table, decks)
    model = table.get("model", partial(choice, "model", choices=MODELS))
    chained = table.values.get("chained", False)
    with table.at("file"):
        reading = reading_for(model, checked_options(**options))
        records = _records(table.values["file"], decks.folder, reading)
        # Only fitting tells whether it can be done. Its curves are simulated later.
        fitted = fit(records, chained=chained, model=model, **run)
    return lambda: fitted


def _reading_options(table: PlanTable, decks: PlanDecks) -> dict[str, Any]:
    """Return the keys that say how to read a table's file, each checked by itself."""
    table.require("file")
    options = {}
    for key, value in table.values.items():
        if key in _READING_KEYS and key != "file":
            with table.at(key):
                checked_options(**{key: value})
            options[key] = value
    for deck in decks.of_table(table, usual=[]):
        options["deck"] = deck
    return options


def _records(file: str | list[object], folder: Path, options: Options) -> Records:
    """Return the records in a file, in a folder, or in a list of them, as one source."""
    names = [_file_name(name) for name in (file if isinstance(file, list) else [file])]
    records = records_of([folder / name for name in names], options)

    # The names as they were typed keep the results the same wherever the plan lies.
    def as_typed(text: str) -> str:
        for name in names:
            text = text.replace(str(folder / name), name)
        return text

    return reworded(records, listing(names), as_typed)


def _file_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise ShuffleStatsError(f"a file's name must be text in quotes, not {shown(name)}")
    return name
