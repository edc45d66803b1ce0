"""The words and the picture of a `Distance`."""

import math
from operator import attrgetter

import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Block, Bullets, Note, counted, in_seconds
from shufflestats.core.terms import Term
from shufflestats.result import Presenter
from shufflestats.stats.estimate import rounded_down
from shufflestats.stats.power import ALPHA
from shufflestats.studies.common.assessment_wording import (
    DISTANCE_METHOD,
    GAME_METHOD,
    GAME_SCOPE,
    checks_list,
    game_advice,
    ideal_hands_note,
    in_play,
    interval_text,
    other_verdict,
    readings_scope,
    standard_text,
    terms_in_play,
    timed,
)
from shufflestats.studies.common.wording import (
    SECONDS_NOTE,
    assumed_note,
    caveats_among,
    conditions,
    start_glosses,
    start_text,
)
from shufflestats.studies.distance.result import Distance

# A lower bound this far above what statistics show deserves a word.
_HIDDEN = 0.05
_EXACT_TO = 1e-9


class DistancePresenter(Presenter[Distance], of=Distance):
    """Gives each routine's interval and what shows its ends or, for a game, its checks."""

    title = "How far from fair is this routine?"

    def shares_document_with(self, other: Distance) -> bool:
        question = attrgetter("deck", "start", "analyzer", "game", "threshold", "seed")
        return self.result.game is None and bool(question(other) == question(self.result))

    def document(self) -> Document:
        first = self.result
        if first.game is not None:
            return self._for_game()
        heading = f"Distance from fair, on {counted(first.cards, 'card')}"
        if first.analyzer is not None:
            heading += f", as {first.analyzer} sees it"
        notes = [f"{counted(first.cards, 'card')}, from {start_text(first)}; seed {first.seed}."]
        times = [
            f"{one.routine} takes {in_seconds(one.seconds)}"
            for one in self.results
            if not math.isnan(one.seconds)
        ]
        if times:
            notes.append(f"{'; '.join(times)}. {SECONDS_NOTE}")
        if first.repeated_cards and first.analyzer is None:
            notes.append("Only the kinds of the cards count.")
        note = Note("\n".join(notes + assumed_note(self.results)))
        kinds = [terms.KINDS] if first.repeated_cards and first.analyzer is None else []
        parts: list[Part] = [Gallery(self.exhibits("distance")), note]
        parts += [start_glosses(first), Glosses(*kinds)]
        scope, used = readings_scope(first._criterion)
        standard = [] if first.verdict is None else [standard_text(first._criterion)]
        return Document(
            list(map(_answer, self.results)),
            [*standard, *scope, *caveats_among(self.results)],
            [terms.DISTANCE, *(term for one in self.results for term in _terms_of(one)), *used],
            sections=[Section(heading, parts)],
            method=DISTANCE_METHOD,
        )

    def _for_game(self) -> Document:
        result = self.result
        criterion, found = result._criterion, result._assessment
        answer = (
            f"For {criterion.title}, {timed(found)} is {found.verdict}: it gives {in_play(found)}. "
            f"Its distance from fair is {interval_text(found.lower, found.upper)}."
        )
        if criterion.standard:
            answer += f"\n{other_verdict(criterion, found.beside)}"
        notes = [f"{conditions(result)}."]
        if found.upper - found.lower > result.precision:
            notes.append(
                f"The work keeps to a budget, so the {result.precision:g} aimed for was missed."
            )
        notes.append(GAME_SCOPE)
        if not math.isnan(result.seconds):
            notes.append(SECONDS_NOTE)
        parts = [
            *checks_list(found, "Each check's distance"),
            Glosses(*criterion.terms),
            Note("\n".join(notes + assumed_note([result]))),
            start_glosses(result),
            Gallery(self.exhibits(f"distance {result.routine}")),
        ]
        return Document(
            [answer],
            [standard_text(criterion), *ideal_hands_note([result._shuffle]), *result.caveats],
            [terms.DISTANCE, *terms_in_play([found])],
            sections=[Section(f"{result.routine}, for {criterion.title}", parts)],
            method=GAME_METHOD,
        )

    def exhibits(self, name: str = "") -> list[Exhibit]:
        first = self.result
        options: dict[str, object] = {"zoom": True, "threshold": first.threshold}
        if first.game is not None:
            caption = "The distance of each check"
            rows = first.table.assign(seen=math.nan)
            options |= {"title": f"{first.routine}, for {first._criterion.title}", "noun": "check"}
        else:
            caption = "The distance from fair"
            rows = pd.DataFrame(
                [
                    (one.lower, one.upper, math.nan if one.analyzer else one.seen)
                    for one in self.results
                ],
                pd.Index([one.routine for one in self.results], name="routine"),
                ["lower", "upper", "seen"],
            )
            options["title"] = (
                f"As {first.analyzer} sees it" if first.analyzer else "Distance from fair"
            )
        words = list(map(interval_text, rows["lower"], rows["upper"]))
        return [
            Picture("intervals", caption, [StoredTable(name, rows.assign(words=words))], options)
        ]


def _answer(distance: Distance) -> Block:
    summary = _summary(distance)
    if distance.verdict is not None:
        summary += f" That is {distance.verdict}."
    return summary if distance.lower == distance.upper else Bullets(summary, _findings(distance))


def _summary(distance: Distance) -> str:
    lower, upper = distance.lower, distance.upper
    subject = distance.routine
    if distance.analyzer is not None:
        subject += f", as {distance.analyzer} sees it,"
    if lower == upper:
        return f"{subject} is {_exact_text(lower)} from fair (exact)."
    confidence = f"({1 - ALPHA:.0%} confident)"
    if upper < 1:
        return f"{subject} is {interval_text(lower, upper)} from fair {confidence}."
    if lower > 0:
        return f"{subject} is at least {rounded_down(lower)} from fair {confidence}."
    return f"{subject} shows no bias, but is not shown to be near fair either."


def _exact_text(value: float) -> str:
    if 0 < value < _EXACT_TO:
        return f"under {_EXACT_TO:g}"
    is_lost_in_rounding = 0 < value < 0.001
    return f"{value:.1g}" if is_lost_in_rounding else f"{value:.3f}"


def _findings(distance: Distance) -> list[str]:
    """Return a sentence on each end of the interval, and on anything that falls short."""
    interval = distance._assessment.interval
    lower = "No lower bound above 0 was found."
    if distance.lower > 0:
        lower = f"The lower bound is shown by {interval.lower.reason(in_words=True)}."
    if distance.lower - distance.seen > _HIDDEN:
        lower += f" Our checks see at least {rounded_down(distance.seen)} of it in shuffled decks."
    budget = f"its budget of about {distance._budget:.0f} seconds"
    advice = "" if distance.analyzer else f" {game_advice(distance.repeated_cards)}"
    if distance.upper == 1:
        upper = (
            "Nothing bounds it from above, so it may be as far as 1: no method applies, or "
            f"none within {budget}."
        )
        return [lower, upper + advice]
    findings = [lower, f"The upper bound is shown by {interval.upper.reason(in_words=True)}."]
    if distance.upper - distance.lower > distance.precision:
        findings.append(
            f"That is wider than the {distance.precision:g} aimed for, as each method keeps to "
            f"{budget}, and some are loose.{advice}"
        )
    return findings


def _terms_of(distance: Distance) -> list[Term]:
    """Return the terms that the `_findings` use."""
    if distance.lower == distance.upper:
        return []
    interval = distance._assessment.interval
    used = [terms.LOWER_BOUND, *interval.lower.witness.terms]
    if distance.upper < 1:
        used += [terms.UPPER_BOUND, *interval.upper.witness.terms]
    return used
