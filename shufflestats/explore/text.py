"""What the explorer says above and below its picture."""

from collections.abc import Sequence
from typing import Any

from shufflestats.cards.spec import has_repeats
from shufflestats.core.document import Glossary
from shufflestats.core.layout import Block, Heading
from shufflestats.explore.series import Series
from shufflestats.studies.analyze.presenter import AnalysisPresenter
from shufflestats.studies.enough import (
    CLASSIC_THRESHOLD,
    GAME_THRESHOLD,
    RANGES_NOTE,
    interval_text,
    standard_text,
)
from shufflestats.studies.game_text import GAME_SCOPE, GameVerdict, game_standard
from shufflestats.studies.mixing_curve import Mixing
from shufflestats.studies.model_notes import notes_on_models

_HOW_TO_READ = (
    "The stripes are one deck. The other panels, such as the rising sequences, count many. Chance "
    "alone speckles the map of where cards end. Only an upper bound on the distance can show that "
    "a routine is enough."
)
_PICK_A_GAME = (
    "That does not say what is enough for play. For that, pick a Game: it has a stricter standard, "
    "and sees more."
)


def verdict(curve: Mixing, repeats: int) -> GameVerdict:
    """Return what a curve shows of so many repeats. Only an upper bound shows "enough"."""
    threshold = CLASSIC_THRESHOLD if curve.game is None else GAME_THRESHOLD
    enough = curve.enough(threshold)
    if enough is not None and repeats >= enough:
        return GameVerdict.ENOUGH
    if repeats < curve.at_least(threshold):
        return GameVerdict.NOT_ENOUGH
    return GameVerdict.of(*_bounds(curve, repeats), threshold)


def _bounds(curve: Mixing, repeats: int) -> tuple[float, float]:
    lower = curve.table["exact"].fillna(curve.table["lower"])
    return lower[repeats], curve.table["upper"][repeats]


def words(routines: Sequence[Series], repeats: int) -> tuple[list[Block], list[Block]]:
    """Return what stands above the picture and below it, with each term explained once."""
    glossary: Any = Glossary()
    above = glossary.explained(_summary(routines, repeats))
    below = glossary.explained(_details(routines, repeats))
    return list(above), list(below)


def _summary(routines: Sequence[Series], repeats: int) -> list[Block]:
    """Return each routine's distance after so many repeats, and what must be read with it."""
    lines = [_distance_line(series, repeats) for series in routines]
    lines.append(_scope(routines[0]))
    lines += notes_on_models(series.analyses[repeats] for series in routines)
    return ["\n".join(lines)]


def _scope(series: Series) -> str:
    """Return what "enough" means, and what it does not."""
    if series.conditions.game:
        return f"{game_standard(GAME_THRESHOLD)} {GAME_SCOPE}"
    scope = f"{standard_text(CLASSIC_THRESHOLD)} {RANGES_NOTE}"
    if has_repeats(series.conditions.setting.spec):
        return f"{_PICK_A_GAME}\n{scope}"
    return scope


def _distance_line(series: Series, repeats: int) -> str:
    name = series.routine * repeats
    curve = series.curve
    if curve is None:
        return f"{name}: its distance from fair is not measured yet."
    lower, upper = _bounds(curve, repeats)
    distance = interval_text(lower, upper)
    if lower == upper:
        distance += " (exact)"
    found = verdict(curve, repeats)
    line = f"{name} is {found}{_purpose(series)}. Its distance from fair is {distance}."
    if found is GameVerdict.UNSURE and series.conditions.game:
        line += " More decks may settle it: give ss.explore a larger trials=."
    return line


def _purpose(series: Series) -> str:
    """Return what the repeats are enough for, unless that is the order of the whole deck."""
    setting = series.conditions.setting
    if setting.game is not None:
        return f" for {setting.game.title}"
    return " to mix the kinds from this start" if has_repeats(setting.spec) else ""


def _details(routines: Sequence[Series], repeats: int) -> list[Block]:
    """Return how to read the picture, and then each routine's answer and figures."""
    notes = [_HOW_TO_READ]
    if not routines[0].conditions.hands():
        notes.append("There are no poker hands, since they need the 52 playing cards.")
    blocks: list[Block] = ["\n".join(notes)]
    for series in routines:
        analysis: Any = AnalysisPresenter(series.analyses[repeats])
        blocks.append(Heading(str(series.routine)))
        if series.curve is not None:
            blocks.append(f"Repeats{_purpose(series)}: {series.curve._full_answer()}.")
        blocks += [*analysis.opening(), *analysis.headlines()]
    return blocks
