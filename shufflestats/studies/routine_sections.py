"""A report's section on each routine of a comparison: its figures, its stripes and its curves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from shufflestats.core.exhibits import Exhibit, Gallery, Picture, Section, Table, pictures_among
from shufflestats.core.glosses import Glosses
from shufflestats.core.named import summary
from shufflestats.core.terms import Term
from shufflestats.result import presenter_of
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.base import Chain, Repeat
from shufflestats.studies.analyze.presenter import AnalysisPresenter
from shufflestats.studies.analyze.result import Analysis
from shufflestats.studies.curve_cache import CurveCache, CurveRun
from shufflestats.studies.enough import CLASSIC_THRESHOLD
from shufflestats.studies.mixing_curve import Mixing
from shufflestats.studies.model_notes import caveats_among
from shufflestats.studies.setting import Setting
from shufflestats.studies.stripes.study import stripes

_MOST_CURVE_TRIALS = 10_000
_MOST_CURVE_CARDS = 600_000
PICTURES_GUIDE = (
    "Each routine has its figures, each with the p-value of its test, and its pictures. The "
    "stripes follow one deck, with every card coloured by where it started. A map of where each "
    "card ends is white where a card comes as often as is fair; all the maps share one scale."
)


@dataclass(frozen=True)
class Entry:
    """One routine of a comparison, with its `analysis` and its `verdict` as a sentence."""

    routine: Shuffle
    analysis: Analysis
    verdict: str


@dataclass(frozen=True)
class _StepCurves:
    """The mixing curve of a step that routines repeat, with pictures of it and of the entropy."""

    mixing: Mixing
    pictures: list[Picture]


def routine_sections(
    entries: list[Entry], setting: Setting, cache: CurveCache | None, name: str
) -> list[Section]:
    """Return a section for each routine. The names of their tables begin with `name`."""
    curves = {} if cache is None else _curves_by_step(entries, setting, cache, name)
    return [_section(entry, setting, curves, name) for entry in entries]


def _step_and_times(routine: Shuffle) -> tuple[Shuffle, int]:
    """Return the step that a routine repeats, and how often: riffle and 7 for seven riffles."""
    if isinstance(routine, Repeat):
        return routine.step, routine.times
    return routine, 1


def _curves_by_step(
    entries: list[Entry], setting: Setting, cache: CurveCache, name: str
) -> dict[str, _StepCurves]:
    """Return each step's curves, long enough to show the place of every routine that repeats it."""
    steps: dict[str, Shuffle] = {}
    most_times: dict[str, int] = {}
    for entry in entries:
        step, times = _step_and_times(entry.routine)
        steps[str(step)] = step
        most_times[str(step)] = max(times, most_times.get(str(step), 0))

    first = entries[0].analysis
    trials = min(first.trials, _MOST_CURVE_TRIALS, _MOST_CURVE_CARDS // len(setting.spec))
    curves = {}
    for label, step in steps.items():
        run = CurveRun(step, setting, trials, first.seed)
        simulated = cache.curves(run, most_times[label])
        mixing = simulated.mixing()
        entropy = Table(f"{name} {label} entropy curve", simulated.entropy)
        options = {"names": [label], "meaning": "bits a card", "percent": False, "title": "Entropy"}
        (distance,) = pictures_among(mixing.declare_exhibits(f"{name} {label} mixing curve"))
        pictures = [
            Picture("figure_curves", f"Position entropy by repeats of {label}", [entropy], options),
            replace(distance, caption=f"{distance.caption} of {label}"),
        ]
        curves[label] = _StepCurves(mixing, pictures)
    return curves


def _section(
    entry: Entry, setting: Setting, curves: Mapping[str, _StepCurves], name: str
) -> Section:
    text = entry.analysis.routine
    notes = caveats_among([entry.analysis])
    exhibits = [
        _stripes_picture(entry, setting, f"{name} {text} stripes"),
        *AnalysisPresenter(entry.analysis).exhibits(f"{name} {text}"),
    ]
    if curves:
        step, times = _step_and_times(entry.routine)
        own = curves[str(step)]
        mark = [times, "this routine"] if 1 <= times <= len(own.mixing.table) else None
        exhibits = _without_minor_pictures(exhibits)
        exhibits += [picture.with_options(mark=mark) for picture in own.pictures]
        aim = f"Repeats of {step} to come within {CLASSIC_THRESHOLD} of fair"
        notes.insert(0, f"{aim}: {own.mixing._full_answer()}.")
    parts: list[Any] = [
        Glosses.of(_models_explained(entry.routine)),
        " ".join(notes),
        *AnalysisPresenter(entry.analysis).grids(),
        Gallery(exhibits),
    ]
    return Section(text, parts, level=3, summary=entry.verdict)


def _models_explained(routine: Shuffle) -> list[Term]:
    """Return what each model of a routine does, as its docstring says."""
    if isinstance(routine, Chain | Repeat):
        return [term for part in routine._parts() for term in _models_explained(part.routine)]
    meaning = summary(type(routine)).removesuffix(".")
    return [Term(routine.name, meaning)] if meaning else []


def _stripes_picture(entry: Entry, setting: Setting, name: str) -> Picture:
    walk = stripes(entry.routine, deck=setting.spec, start=setting.start, rng=entry.analysis.seed)
    (picture,) = pictures_among(presenter_of(walk).exhibits(name))
    picture = replace(picture, caption=f"{entry.analysis.routine}: {picture.caption}")
    # The section's heading names the routine already.
    return picture.with_options(title="One deck, step by step")


def _without_minor_pictures(exhibits: Iterable[Exhibit]) -> list[Exhibit]:
    kept: list[Exhibit] = []
    for exhibit in exhibits:
        if isinstance(exhibit, Picture) and exhibit.is_minor:
            kept += exhibit.tables
        else:
            kept.append(exhibit)
    return kept
