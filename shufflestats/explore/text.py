"""What the explorer says: the answer by its slider, and the details in a fold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from shufflestats.cards.kinds import marks_of
from shufflestats.cards.spec import has_repeats
from shufflestats.core import terms
from shufflestats.core.document import Glossary, Glosses, Part
from shufflestats.core.layout import Answer, Block, Grid, capitalized, counted
from shufflestats.core.terms import Term
from shufflestats.distance.assessment import CLASSIC_MARK, USUAL_THRESHOLD, Assessment
from shufflestats.distance.curve import Curve
from shufflestats.distance.interval import NO_WITNESS, Witness
from shufflestats.explore.conditions import LAND
from shufflestats.explore.series import Series
from shufflestats.games.start import FIXED
from shufflestats.shuffles import Mash, Riffle, Shuffle
from shufflestats.shuffles.base import Chain, Repeat
from shufflestats.studies.analyze.result import unshadowed
from shufflestats.studies.common.assessment_wording import (
    GAME_SCOPE,
    RANGES_NOTE,
    flaw_text,
    interval_text,
    other_standard,
    watched,
)
from shufflestats.studies.common.battery import figures_of
from shufflestats.studies.common.curve_wording import is_fewest, mark_text
from shufflestats.studies.common.wording import assumptions, cards_text

_HOW_TO_READ = (
    "The stripes are one deck. The other panels, such as the rising sequences, count many. Chance "
    "alone speckles the map of where cards end. Only an upper bound on the distance can show that "
    "a routine is enough."
)


def answer(series: Series, repeats: int) -> Answer:
    """Return how many repeats of a routine are enough, and how the slider's number fares."""
    setting = series.conditions.setting
    cards = counted(len(setting.spec), "card")
    if LAND in setting.spec.groups:  # The user may have picked only some of them so far.
        cards += f" with {counted(int(marks_of(LAND, setting.spec).sum()), 'land')}"
    subject = _subject(series.routine, repeats)
    if series.curve is None:
        return Answer(f"{cards}: the answer is not measured yet.", [f"{subject} shown below."])
    curve = series.curve._curve.judged_for_enough
    if setting.game is not None:
        cards += f" for {setting.game.title}"
    question = f"{cards}, {watched(curve.criterion)}"
    if setting.game is None and has_repeats(setting.spec):
        question = f"{cards}, to mix their kinds from this start"
    lines = [_verdict(curve, subject, repeats), " ".join(_other_answers(series, curve))]
    return Answer(f"{question}: {_how_many(curve, series.routine)}.", list(filter(None, lines)))


def _amount(routine: Shuffle, repeats: int) -> str:
    """Return "7 riffles", or "2 repeats of (riffle, strip)"."""
    if routine in (Riffle(), Mash()):
        return counted(repeats, str(routine))
    amount = counted(repeats, "repeat")
    return f"{amount} of ({routine})" if isinstance(routine, Chain) else f"{amount} of {routine}"


def _subject(routine: Shuffle, repeats: int) -> str:
    """Return "riffle*4 is". Where the slider multiplies a number in the routine, say that too."""
    if isinstance(routine, Repeat) and repeats > 1:
        return f"{_amount(routine, repeats)} make {routine * repeats}, which is"
    return f"{routine * repeats} is"


def _how_many(curve: Curve, routine: Shuffle) -> str:
    """Return a clause on how many repeats are enough, with any that are left in doubt."""
    enough = curve.enough
    if enough == 0:
        return "no shuffle is needed"
    if enough is not None:
        clause = f"{_amount(routine, enough)} {'is' if enough == 1 else 'are'} enough"
        least = max(curve.at_least, curve.too_few + 1)
        return clause if is_fewest(curve) else f"{clause} (as few as {least:,} may be)"
    if curve.is_fixed:
        return f"{routine} has no chance in it, and is never enough"
    if curve.last.is_too_little:
        most = curve.last.repeats
        return f"even {_amount(routine, most)} {'is' if most == 1 else 'are'} not enough"
    if curve.at_least <= 1:
        return f"no number of repeats of {routine} is shown to be enough"
    return f"it takes at least {_amount(routine, curve.at_least)}; no number is shown to be enough"


def _other_answers(series: Series, curve: Curve) -> list[str]:
    """Return the answers for other memories and for the classic mark, and any box to raise."""
    routine = series.routine
    sentences = []
    if curve.beside is not None:
        sentences.append(other_standard(curve.criterion, _how_many(curve.beside, routine)))
    if not curve.criterion.is_whole_deck:
        if not (curve.is_fixed or is_fewest(curve)):
            helps = {'"Up to"': not curve.last.is_enough, '"Trials"': not curve.last.is_too_little}
            sentences.append(f"For a closer answer, raise {' or '.join(filter(helps.get, helps))}.")
        return sentences
    if series.for_play is not None:
        play = series.for_play._curve
        lead = f"For play (the Game any), {watched(play.criterion)}"
        sentences.append(f"{lead}, {_how_many(play, routine)}.")
    elif has_repeats(series.conditions.spec):
        sentences.append("That does not say what is enough for play: pick a Game.")
    at_mark = curve.with_threshold(CLASSIC_MARK)
    # A mark that lies somewhere past the slider's end would only repeat where that ends.
    if at_mark.enough or not (curve.is_fixed or at_mark.enough == 0 or at_mark.last.is_too_little):
        mark = mark_text(curve, partial(_amount, routine))
        sentences.append(f"{capitalized(mark)}.")
    return sentences


def _verdict(curve: Curve, subject: str, repeats: int) -> str:
    """Return whether so many repeats are enough and, if they are not, what shows that best."""
    assessment = curve.after(repeats)
    distance = interval_text(assessment.lower, assessment.upper)
    if assessment.lower == assessment.upper:
        distance += " (exact)"
    why = ""
    if assessment.is_too_little and assessment.checks:
        why = f": {flaw_text(assessment)}"
    elif (witness := _witness(assessment)) != NO_WITNESS:
        why = f": it is given away by {witness}"
    return f"{subject} {curve.verdict(repeats)}{why}. Its distance from fair is {distance}."


def _witness(assessment: Assessment) -> Witness:
    """Return what shows the whole deck to be too far from fair: if possible, a statistic."""
    if assessment.checks or not assessment.is_too_little:
        return NO_WITNESS
    seen, flaw = assessment.interval.seen, assessment.interval.flaw
    return (seen if seen.value >= assessment.threshold else flaw).witness


def fine_print(routines: Sequence[Series], repeats: int) -> str:
    """Return what changes the reading of the answers: the start, and what is assumed."""
    conditions = routines[0].conditions
    analyses = [unshadowed(series.analyses[repeats]) for series in routines]
    run = analyses[0]
    cards = cards_text(run)
    if conditions.spec._is_decklist:  # Its label is a few of its cards, which would say nothing.
        cards = cards_text(replace(run, deck=str(run.cards)))
        if conditions.setting.start == FIXED:
            cards = f"{counted(run.cards, 'card')}, from the order of the list."
    seen = " that the game sees" if conditions.game else ""
    sentences = [
        cards,
        *conditions.notes,
        f"Enough means that no chance{seen} is off by {100 * USUAL_THRESHOLD:g} in 100.",
        *assumptions(analyses, routines=(series.routine for series in routines)),
    ]
    return " ".join(sentences)


def details(routines: Sequence[Series], repeats: int) -> list[Block]:
    """Return how to read the picture, its figures, and the terms of the whole page."""
    setting = routines[0].conditions.setting
    notes = [_HOW_TO_READ, RANGES_NOTE if setting.game is None else GAME_SCOPE]
    used = [terms.ROUTINE, terms.DISTANCE, terms.RISING_SEQUENCES, terms.UPPER_BOUND]
    if setting.start != FIXED or has_repeats(setting.spec):
        notes.append(
            "The map, the rising sequences and the information follow each card from its start, "
            "as if marked."
        )
    if setting.game is None and has_repeats(setting.spec):
        used.append(terms.KINDS)
    if not routines[0].conditions.hands():
        notes.append(
            "There are no poker hands, since they need the 52 playing cards. To count the lands in "
            "an opening hand, fill in Lands."
        )
    rows = []
    for series in routines:
        analysis = unshadowed(series.analyses[repeats])
        used += _terms_of_verdict(series, repeats)
        for figure in (one for key in analysis for one in figures_of(key, analysis[key])):
            cells = [figure.written(figure.value), figure.written_margin]
            rows.append([analysis.routine, figure.meaning, *cells, figure.written(figure.fair)])
            used += figure._terms
    grid = Grid(["routine", "figure", "value", "95% margin", "fair"], rows, 2)
    parts: list[Part] = ["\n".join(notes), grid, Glosses(*used)]
    return Glossary().blocks(parts)


def _terms_of_verdict(series: Series, repeats: int) -> tuple[Term, ...]:
    if series.curve is None:
        return ()
    assessment = series.curve._curve.judged_for_enough.after(repeats)
    if assessment.checks and assessment.is_past_the_threshold:
        return assessment.worst_event.terms
    return _witness(assessment).terms
