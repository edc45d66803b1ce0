"""A batch plan: reading it, checking all of it, and running it."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from shufflestats.core.decoding import decoded
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import MAX_NESTING, MAX_PLAN_BYTES, require_memory
from shufflestats.core.values import choice
from shufflestats.distance.game import USUAL_PILOT
from shufflestats.engine.runner import Runner, checked_trials
from shufflestats.engine.streams import resolve_seed
from shufflestats.files.read import checked_options
from shufflestats.files.records import Records, reworded
from shufflestats.files.source import Options
from shufflestats.files.sources import records_of
from shufflestats.report.plan_decks import STUDY_KEYS, PlanDecks
from shufflestats.report.plan_limits import check_size, require_room_to_compare
from shufflestats.report.plan_settings import settings_of
from shufflestats.report.plan_table import FLAG, NUMBER, TABLES, TEXT, Keys, PlanTable, as_list
from shufflestats.report.plan_values import plain_table
from shufflestats.result import Result
from shufflestats.sampler import require_room_for_decks
from shufflestats.shuffles import Shuffle, parse
from shufflestats.shuffles.notation import built_in_text
from shufflestats.studies.advise.moves import checked_moves
from shufflestats.studies.advise.study import Question
from shufflestats.studies.audit.request import AuditRequest
from shufflestats.studies.audit.study import prepare
from shufflestats.studies.compare import STANDARD_LINE_UP, check_comparable, compare
from shufflestats.studies.curve_cache import CurveCache, CurveRun
from shufflestats.studies.distance import checked_precision, distance
from shufflestats.studies.enough import GAME_THRESHOLD, checked_threshold, threshold_for_game
from shufflestats.studies.fit.study import MODELS, fit, reading_for
from shufflestats.studies.mixing import check_yardstick, checked_steps, mixing
from shufflestats.studies.reportable import Reportable
from shufflestats.studies.setting import Setting

_DECK_KEYS: Keys = {"deck": (str, int, list, dict), "groups": (dict,)}
_SETTING_KEYS: Keys = {**_DECK_KEYS, "start": TEXT, "game": TEXT, "move_seconds": (dict,)}
_TEXTS = (list, str)
_TOP_KEYS: Keys = {
    "title": TEXT,
    "description": TEXT,
    "seed": (int,),
    "trials": NUMBER,
    "curves": FLAG,
    **_SETTING_KEYS,
    "threshold": NUMBER,
    "decks": (list,),
    "routines": _TEXTS,
    "analyzers": _TEXTS,
    "distance": TABLES,
    "mixing": TABLES,
    "advise": TABLES,
    "audit": TABLES,
    "fit": TABLES,
}
_DISTANCE_KEYS: Keys = {
    "routines": _TEXTS,
    "analyzer": TEXT,
    **_SETTING_KEYS,
    "precision": NUMBER,
    "threshold": NUMBER,
}
_MIXING_KEYS: Keys = {
    "routines": _TEXTS,
    "analyzer": TEXT,
    **_SETTING_KEYS,
    "steps": NUMBER,
    "trials": NUMBER,
    "threshold": NUMBER,
}
_ADVISE_KEYS: Keys = {
    **_SETTING_KEYS,
    "seconds": NUMBER,
    "within": NUMBER,
    "moves": (list, str, dict),
    "trials": NUMBER,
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
_STUDIES = {
    "distance": _DISTANCE_KEYS,
    "mixing": _MIXING_KEYS,
    "advise": _ADVISE_KEYS,
    "audit": _AUDIT_KEYS,
    "fit": _FIT_KEYS,
}
# tomllib's memory grows with the square of the parts in a dotted key.
_KEY_PART = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+(?:{_KEY_PART})[ \t]*+){{{MAX_NESTING}}}")


Job: TypeAlias = Callable[[], Reportable | Result]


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


def standard_plan() -> dict[str, Any]:
    """Return the plan that runs when none is given."""
    return {
        "routines": list(map(built_in_text, STANDARD_LINE_UP)),
        "mixing": {"routines": list(map(built_in_text, ["riffle", "mash", "overhand"]))},
    }


def read_plan(path: Path) -> dict[str, Any]:
    """Return the contents of a TOML file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_PLAN_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ShuffleStatsError(f"cannot read {path}: {reason}") from None
    if len(data) > MAX_PLAN_BYTES:
        raise ShuffleStatsError(
            f"{path} is too large for a plan; the limit is {MAX_PLAN_BYTES:,} bytes"
        )
    text = "".join(decoded([data], str(path)))
    if _DEEP_KEY.search(text):
        raise ShuffleStatsError(f"{path} has a key that nests more than {MAX_NESTING} levels deep")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ShuffleStatsError(f"{path} is not valid TOML: {error}") from None


def checked_plan(values: Mapping[str, Any], source: str, folder: Path, workers: int) -> Plan:
    """Check a whole plan, and read the files that it names, which are relative to `folder`."""
    top = plain_table(PlanTable(values, source)).checked(_TOP_KEYS)
    values = top.values
    with top.at("decks"):
        if "deck" in values and "decks" in values:
            raise ShuffleStatsError("give deck or decks, not both")
    for key in ("decks", "routines"):
        if key in values:
            top.require(key)
    tables = {key: top.tables(key, keys) for key, keys in _STUDIES.items()}
    line_ups = _line_ups(top)
    check_size(top, line_ups, list(chain(*tables.values())))
    plan_decks = PlanDecks(folder)
    settings = partial(settings_of, top=top, decks=plan_decks)
    plan_decks.of_plan(top)
    seed = top.get("seed", resolve_seed, resolve_seed(None))
    trials = top.get("trials", checked_trials, 10_000)
    run = {"rng": seed, "workers": workers}
    curves = CurveCache(workers)

    jobs: list[Job] = []
    for line_up in line_ups:
        compared = settings(top)
        jobs += [_comparison_job(line_up, setting, trials, run) for setting in compared]
        require_room_to_compare(line_up, compared)
    for table in tables["distance"]:
        for setting in settings(table):
            jobs += _distance_jobs(_with_threshold(table, top, setting), setting, run)
    for table in tables["mixing"]:
        for setting in settings(table):
            jobs += _mixing_jobs(_with_threshold(table, top, setting), setting, trials, run, curves)
    for table in tables["advise"]:
        jobs += [
            _advice_job(_with_threshold(table, top, setting, "within"), setting, run)
            for setting in settings(table)
        ]
    jobs += _audit_jobs(tables["audit"], plan_decks, run)
    jobs += [_fit_job(table, plan_decks, run) for table in tables["fit"]]
    with top.at("routines"):
        if not jobs:
            raise ShuffleStatsError("there is nothing to report on")
    return Plan({**plan_decks.stored(values), "seed": seed}, jobs, curves, plan_decks.notes)


def _line_ups(top: PlanTable) -> list[PlanTable]:
    """Return the table of the comparison, unless the plan asks only other questions."""
    asks_for_comparison = "routines" in top.values or "analyzers" in top.values
    if not asks_for_comparison and any(key in top.values for key in STUDY_KEYS):
        return []
    return [replace(top, values={"routines": standard_plan()["routines"], **top.values})]


def _routine(text: object, setting: Setting) -> Shuffle:
    """Return the routine that some text stands for, if it can be done to the deck."""
    if not isinstance(text, str):
        raise ShuffleStatsError(f"a routine is text in quotes, not {shown(text)}")
    routine = parse(text)
    setting.sampler(routine)
    return routine


def _with_threshold(
    table: PlanTable, top: PlanTable, setting: Setting, key: str = "threshold"
) -> PlanTable:
    """Give a table that has a game the plan's threshold under `key`, unless it has its own."""
    if setting.game is None or "threshold" not in top.values:
        return table
    return replace(table, values={key: top.get("threshold", checked_threshold), **table.values})


def _threshold(table: PlanTable, setting: Setting) -> Any:
    return table.get("threshold", partial(threshold_for_game, has_game=setting.game is not None))


def _comparison_job(top: PlanTable, setting: Setting, trials: int, run: Mapping[str, Any]) -> Job:
    top.each("routines", partial(_routine, setting=setting))
    top.each("analyzers", lambda one: setting.battery([one]))
    analyzers = top.values.get("analyzers")
    # If the cards all look alike, it is the deck that is at fault.
    with top.at("analyzers" if setting.spec.kinds.any() else "deck"):
        check_comparable(setting.battery(analyzers))
    options = {"analyzers": analyzers, "threshold": _threshold(top, setting)}
    return partial(compare, top.values["routines"], trials, **options, **setting.arguments(), **run)


def _distance_jobs(table: PlanTable, setting: Setting, run: Mapping[str, Any]) -> Iterator[Job]:
    table.require("routines")
    table.get("analyzer", lambda one: setting.battery(one).require_readings())
    options = {
        "precision": table.get("precision", checked_precision),
        "analyzer": table.values.get("analyzer"),
        "threshold": _threshold(table, setting),
    }
    for routine in table.each("routines", partial(_routine, setting=setting)):
        yield partial(distance, routine, **options, **setting.arguments(), **run)


def _mixing_jobs(
    table: PlanTable, setting: Setting, trials: int, run: Mapping[str, Any], cache: CurveCache
) -> Iterator[Job]:
    table.require("routines")
    threshold = table.get("threshold", checked_threshold)
    # With a game, fewer decks than the usual could show nothing to be enough.
    trials = table.get("trials", checked_trials, trials if setting.game is None else 2 * trials)
    analyzer = table.values.get("analyzer")
    if setting.game is None:
        table.get("analyzer", lambda one: check_yardstick(setting.battery(one)))
    else:
        table.get("analyzer", lambda one: setting.battery(one).require_readings())
    with table.at("trials"):
        require_room_for_decks(trials, len(setting.spec))

    def curve(routine: Shuffle, steps: int | None) -> Reportable:
        if setting.game is None:
            return cache.curves(
                CurveRun(routine, setting, trials, run["rng"], steps, analyzer)
            ).mixing(threshold)
        options = {"trials": trials, "analyzer": analyzer, "threshold": threshold}
        return mixing(routine, steps, **options, **setting.arguments(), **run)

    for routine in table.each("routines", partial(_routine, setting=setting)):
        steps = table.get("steps", partial(checked_steps, routine=routine))
        yield partial(curve, routine, steps)


def _advice_job(table: PlanTable, setting: Setting, run: Mapping[str, Any]) -> Job:
    with table.at("game"):
        if setting.game is None:
            raise ShuffleStatsError("it is missing")
    within = table.get("within", partial(checked_threshold, what="within"), GAME_THRESHOLD)
    with table.at("moves"):
        moves = checked_moves(table.values.get("moves"), setting)
    with table.at("seconds"):
        question = Question.of(setting, moves, table.values.get("seconds"), within)
    trials = table.get("trials", checked_trials, USUAL_PILOT)
    return partial(question.advice, Runner(trials, run["rng"], run["workers"]))


def _audit_jobs(tables: list[PlanTable], decks: PlanDecks, run: Mapping[str, Any]) -> Iterator[Job]:
    bytes_held = 0
    for table in tables:
        options = _reading_options(table, decks)
        with table.at("alpha"):
            request = AuditRequest(None, alpha=table.values.get("alpha", 0.01), **options, **run)
        with table.at("file"):
            records = _records(table.values["file"], decks.folder, request.reader_options())
            job = prepare(request.with_records(records))
            bytes_held += records.cards.nbytes
            require_memory(bytes_held, "the plan's records", "Split it into several plans")
        yield job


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
    names = [_file_name(name) for name in as_list(file)]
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
    return str(name)
