"""What the explorer says above and below its picture."""

from collections.abc import Sequence

from shufflestats.cards.spec import has_repeats
from shufflestats.core import terms
from shufflestats.core.document import Glossary, Glosses, Part
from shufflestats.core.layout import Block, Heading
from shufflestats.distance.assessment import Verdict
from shufflestats.explore.series import Series
from shufflestats.studies.analyze.presenter import AnalysisPresenter
from shufflestats.studies.analyze.result import unshadowed
from shufflestats.studies.common.assessment_wording import (
    GAME_SCOPE,
    RANGES_NOTE,
    interval_text,
    other_standard,
    standard_text,
)
from shufflestats.studies.common.wording import assumptions

_HOW_TO_READ = (
    "The stripes are one deck. The other panels, such as the rising sequences, count many. Chance "
    "alone speckles the map of where cards end. Only an upper bound on the distance can show that "
    "a routine is enough."
)
_PICK_A_GAME = (
    "That does not say what is enough for play. For that, pick a Game: it has a stricter standard, "
    "and sees more."
)


def words(routines: Sequence[Series], repeats: int) -> tuple[list[Block], list[Block]]:
    """Return what stands above the picture and below it, with each term explained once."""
    glossary = Glossary()
    above = glossary.blocks(_summary(routines, repeats))
    return above, glossary.blocks(_details(routines, repeats))


def _summary(routines: Sequence[Series], repeats: int) -> list[Part]:
    """Return each routine's distance after so many repeats, and what must be read with it."""
    setting = routines[0].conditions.setting
    standard = standard_text(routines[0].conditions.criterion(setting))
    lines = [_distance_line(series, repeats) for series in routines]
    used = [terms.DISTANCE]
    if setting.game is None and has_repeats(setting.spec):
        lines.append(_PICK_A_GAME)
        used.append(terms.KINDS)
    lines.append(f"{standard} {RANGES_NOTE if setting.game is None else GAME_SCOPE}")
    analyses = [unshadowed(series.analyses[repeats]) for series in routines]
    return ["\n".join([*lines, *assumptions(analyses)]), Glosses(*used)]


def _distance_line(series: Series, repeats: int) -> str:
    name = series.routine * repeats
    if series.curve is None:
        return f"{name}: its distance from fair is not measured yet."
    curve = series.curve._curve.in_earnest
    assessment = curve.after(repeats)
    distance = interval_text(assessment.lower, assessment.upper)
    if assessment.lower == assessment.upper:
        distance += " (exact)"
    found = curve.verdict(repeats)
    line = f"{name} is {found}{_purpose(series)}. Its distance from fair is {distance}."
    if found is Verdict.UNSURE and series.conditions.game:
        line += " More decks may settle it: give ss.explore a larger trials=."
    if curve.criterion.standard:
        clause = "" if curve.beside is None else f"it is {curve.beside.verdict(repeats)}"
        line += f" {other_standard(curve.criterion, clause)}"
    return line


def _purpose(series: Series) -> str:
    """Return what the repeats are enough for, unless that is the order of the whole deck."""
    setting = series.conditions.setting
    if setting.game is not None:
        return f" for {setting.game.title}"
    return " to mix the kinds from this start" if has_repeats(setting.spec) else ""


def _details(routines: Sequence[Series], repeats: int) -> list[Part]:
    """Return how to read the picture, and then each routine's answer and figures."""
    notes = [_HOW_TO_READ]
    if not routines[0].conditions.hands():
        notes.append("There are no poker hands, since they need the 52 playing cards.")
    blocks: list[Part] = ["\n".join(notes), Glosses(terms.RISING_SEQUENCES, terms.UPPER_BOUND)]
    for series in routines:
        analysis = AnalysisPresenter(series.analyses[repeats])
        blocks.append(Heading(str(series.routine)))
        if series.curve is not None:
            blocks.append(f"Repeats{_purpose(series)}: {series.answer}.")
        blocks += [*analysis.headlines()]
    return blocks
