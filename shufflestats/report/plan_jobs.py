"""From a plan's tables to jobs. A table's keys are the options of its study's request."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import require_memory
from shufflestats.core.values import canonical_name
from shufflestats.files.records import Records, reworded
from shufflestats.files.source import Options
from shufflestats.files.sources import records_of
from shufflestats.report.curves import CurveCache
from shufflestats.report.plan_decks import PlanDecks
from shufflestats.report.plan_limits import require_room_to_compare
from shufflestats.report.plan_table import FLAG, NUMBER, TEXT, Keys, PlanTable, as_list
from shufflestats.result import Result
from shufflestats.studies.advise import study as advise
from shufflestats.studies.advise.request import AdviseRequest
from shufflestats.studies.audit import study as audit
from shufflestats.studies.audit.intended.intention import routine_or_path
from shufflestats.studies.audit.request import AuditRequest
from shufflestats.studies.common.request import Form, Request
from shufflestats.studies.compare import study as compare
from shufflestats.studies.compare.request import CompareRequest
from shufflestats.studies.distance import study as distance
from shufflestats.studies.distance.request import DistanceRequest
from shufflestats.studies.fit import study as fit
from shufflestats.studies.fit.request import FitRequest
from shufflestats.studies.mixing import study as mixing
from shufflestats.studies.mixing.request import MixingRequest

Job: TypeAlias = Callable[[], Result]

_TEXTS = (list, str)
_TYPES: Mapping[Form, tuple[type, ...]] = {
    Form.TEXT: TEXT,
    Form.TEXTS: _TEXTS,
    Form.FLAG: FLAG,
    Form.WHOLE: NUMBER,
    Form.COUNT: NUMBER,
    Form.NUMBER: NUMBER,
    Form.RANGE: (list,),
    Form.DECK: (str, int, list, dict),
    Form.MOVES: (list, str, dict),
    Form.SECONDS: (dict,),
    Form.WEIGHTS: (list, dict, str),
}
# The types of the keys that say what a table studies.
_SUBJECTS: Keys = {"routines": _TEXTS, "game": TEXT, "file": (str, list)}
# The options that a table takes from the top of the plan if it lacks them, and their keys there.
_FROM_THE_TOP = {"within": "threshold"} | {
    key: key for key in ("game", "standard", "start", "move_seconds", "threshold")
}


@dataclass(frozen=True)
class PlanStudy:
    """A study that plans can ask for. Its `subject` is the key for its request's first field."""

    request: Any
    prepare: Callable[[Any], Job]
    subject: str

    @property
    def keys(self) -> Keys:
        """The keys that its table may have, with their types."""
        return {
            self.subject: _SUBJECTS[self.subject],
            **_option_keys(self.request),
            "groups": (dict,),
            "without": (str, list),
        }


COMPARISON = PlanStudy(CompareRequest, compare.prepare, "routines")
# By the key of their tables, in the order of a report.
STUDIES = {
    "distance": PlanStudy(DistanceRequest, distance.prepare, "routines"),
    "mixing": PlanStudy(MixingRequest, mixing.prepare, "routines"),
    "advise": PlanStudy(AdviseRequest, advise.prepare, "game"),
    "audit": PlanStudy(AuditRequest, audit.prepare, "file"),
    "fit": PlanStudy(FitRequest, fit.prepare, "file"),
}


def _option_keys(request: type[Request]) -> Keys:
    return {name: _TYPES[one.form] for name, one, _ in request.options() if one.in_plans}


@dataclass
class JobMaker:
    """Checks a plan's tables, under its `top`, and reads their files. All jobs have one `seed`."""

    top: PlanTable
    decks: PlanDecks
    curves: CurveCache
    seed: int
    _bytes_held: int = field(default=0, init=False)

    def comparisons(self, line_up: PlanTable) -> list[Job]:
        """Return a comparison on each of the plan's decks."""
        line_up.each("routines", _routine_text)
        options = self._options(line_up, COMPARISON)
        jobs = []
        for deck in self._decks(self.top):
            with self._naming_the_key(line_up, "routines"):
                request = CompareRequest(line_up.values["routines"], deck=deck, **options)
                jobs.append(compare.prepare(request))
        require_room_to_compare(line_up, [job.battery for job in jobs])
        return list(jobs)

    def jobs(self, table: PlanTable, study: PlanStudy) -> Iterator[Job]:
        """Yield a table's jobs: one for its files, or one for each deck and routine or game."""
        holder = self._holder(table, study.subject)
        holder.require(study.subject)
        options = self._options(table, study)
        if study.subject == "file":
            yield self._job_of_files(table, study, options)
            return
        subject = holder.values[study.subject]
        subjects = table.each("routines", _routine_text) or [subject]
        for deck in self._decks(table):
            for number, one in enumerate(subjects, 1):
                key = f"{study.subject}[{number}]" if isinstance(subject, list) else study.subject
                with self._naming_the_key(table, key):
                    job = study.prepare(study.request(one, deck=deck, **options))
                yield partial(self.curves.result, job) if isinstance(job, mixing.MixingJob) else job

    def _holder(self, table: PlanTable, key: str) -> PlanTable:
        """Return the table that gives a key its value: the top, if `table` takes it from there."""
        is_inherited = key not in table.values and _FROM_THE_TOP.get(key) in self.top.values
        return self.top if is_inherited else table

    def _options(self, table: PlanTable, study: PlanStudy) -> dict[str, Any]:
        """Return the options of a table's request, all but its deck."""
        options = {"rng": self.seed, "workers": self.curves.workers}
        for key in _option_keys(study.request).keys() - {"deck"}:
            if key in table.values:
                options[key] = table.values[key]
            elif self._holder(table, key) is self.top and _FROM_THE_TOP.get(key) in self.top.values:
                options[key] = self.top.values[_FROM_THE_TOP[key]]
        if "standard" not in table.values and "analyzer" in options:
            # Its own analyzer takes the place of the plan's standard.
            options.pop("standard", None)
        if study.request is MixingRequest:
            if canonical_name(table.values.get("measure", "distance")) != "distance":
                # The top's criteria are of the distance. But a game that alone names the deck
                # stays, to be refused: without it the curve would be of another deck.
                has_deck = not {"deck", "decks"}.isdisjoint({*table.values, *self.top.values})
                for key in ("threshold", "standard", *(["game"] if has_deck else [])):
                    if key not in table.values:
                        options.pop(key, None)
            trials = self.top.values.get("trials", CompareRequest.trials)
            # Readings need twice the decks of a comparison to show anything to be enough.
            has_readings = "game" in options or "analyzer" in options
            options.setdefault("trials", 2 * trials if has_readings else trials)
        return options

    def _decks(self, table: PlanTable) -> list[DeckSpec | None]:
        """Return a table's decks. None leaves the choice to its game, or to the default."""
        usual = self.decks.of_plan(self.top)
        if {"deck", "decks", "groups", "without"}.isdisjoint({*table.values, *self.top.values}):
            return [None]
        return list(usual if table is self.top else self.decks.of_table(table, usual))

    @contextmanager
    def _naming_the_key(self, table: PlanTable, subject: str) -> Iterator[None]:
        """Put the key at fault before any error. That is the `subject`, unless an option is."""
        try:
            yield
        except ShuffleStatsError as error:
            key, item = error.blamed or (subject, None)
            if key in ("routine", "source"):
                key = subject
            with self._holder(table, key).at(key if item is None else f"{key}[{item}]"):
                raise

    def _job_of_files(self, table: PlanTable, study: PlanStudy, options: dict[str, Any]) -> Job:
        deck = next(iter(self.decks.of_table(table, usual=[])), None)
        with self._naming_the_key(table, "file"):
            if "like" in options:
                options["like"] = routine_or_path(options["like"], self.decks.folder)
            request = study.request(None, deck=deck, **options)
            records = _records(table.values["file"], self.decks.folder, request.reader_options())
            self._bytes_held += records.cards.nbytes
            require_memory(self._bytes_held, "the plan's records", "Split it into several plans")
            return study.prepare(request.with_records(records))


def _routine_text(text: object) -> str:
    if not isinstance(text, str):
        raise ShuffleStatsError(f"a routine is text in quotes, not {shown(text)}")
    return text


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
