"""The words and the picture of a `Distance`."""

import math
from operator import attrgetter

import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Answer, Bullets, Grid, Note, Tone, counted
from shufflestats.core.terms import Term
from shufflestats.distance.assessment import CLASSIC_MARK, Verdict
from shufflestats.distance.interval import NO_WITNESS, Witness
from shufflestats.distance.ranking import Ranking
from shufflestats.result import Presenter
from shufflestats.shuffles.replay import replays_in
from shufflestats.shuffles.vetting import fixed_order
from shufflestats.stats.estimate import rounded_down
from shufflestats.stats.power import ALPHA
from shufflestats.studies.common.assessment_wording import (
    DISTANCE_METHOD,
    FOR_A_GAME,
    GAME_METHOD,
    GAME_SCOPE,
    THE_MARK,
    TONES,
    checks_list,
    have_seconds,
    in_play,
    interval_text,
    lead_text,
    memory_of,
    other_standard,
    readings_scope,
    riffles_enough,
    scale_text,
    standard_text,
    terms_in_play,
    terms_of_watcher,
    timed,
    verdict_text,
    watched,
)
from shufflestats.studies.common.ranking_wording import ranking_grid
from shufflestats.studies.common.tracker import led_by_tracker
from shufflestats.studies.common.wording import (
    SECONDS_NOTE,
    assumptions,
    cards_text,
    conditions,
    start_glosses,
    start_text,
)
from shufflestats.studies.distance.result import Distance

# A lower bound this far above what statistics show deserves a word.
_HIDDEN = 0.05
_EXACT_TO = 1e-9


class DistancePresenter(Presenter[Distance], of=Distance):
    """Says how far from fair a routine is and whether that is enough; and then what shows it."""

    title = "How far from fair is this routine?"

    def shares_document_with(self, other: Distance) -> bool:
        question = attrgetter("deck", "start", "analyzer", "game", "threshold", "seed")
        return self.result.game is None and bool(question(other) == question(self.result))

    def document(self) -> Document:
        first = self.result
        criterion = first._criterion
        found = [one._assessment for one in self.results]
        table: Grid | None = None
        used = terms_in_play(found)
        if first.game is not None:
            answer, table = _answer_for_game(first), _standards_grid(first)
        elif len(found) == 1:
            answer = _answer(first)
            used += _flaw(first).terms
        else:
            ranking = Ranking(criterion, tuple(found))
            answer, table = _answer_for_several(first, ranking), ranking_grid(ranking)
            used = []
        (picture,) = self._pictures(f"distance {first.routine}" if first.game else "distance")
        sees_kinds = first.repeated_cards and criterion.is_whole_deck
        document = Document(
            answer,
            table,
            [
                cards_text(first),
                "Cards that look alike are not told apart." if sees_kinds else "",
                scale_text(criterion, found if table else ()),
                *assumptions(
                    self.results, have_seconds(found), (one._shuffle for one in self.results)
                ),
                f"Seed {first.seed}." if any(one.decks for one in found) else "",
            ],
            picture,
            [*used, *terms_of_watcher(criterion)],
            [self._section_for_game(picture) if first.game else self._section(picture)],
            GAME_METHOD if first.game else DISTANCE_METHOD,
        )
        return led_by_tracker(document, first.hi_lo)

    def _section(self, picture: Picture) -> Section:
        first = self.result
        heading = f"What shows the distance, on {counted(first.cards, 'card')}"
        if first.analyzer is not None:
            heading += f", as {first.analyzer} sees it"
        parts: list[Part] = [Gallery([picture])]
        for one in self.results:
            if one.lower != one.upper:
                parts += [Bullets(f"For {one.routine}:", _findings(one)), Glosses(*_terms_of(one))]
        scope, used = readings_scope(first._criterion)
        notes = [standard_text(first._criterion), *scope, f"Each deck is from {start_text(first)}."]
        if have_seconds(one._assessment for one in self.results):
            notes.append(SECONDS_NOTE)
        parts += [Note("\n".join(notes)), Glosses(terms.DISTANCE, *used), start_glosses(first)]
        return Section(heading, parts)

    def _section_for_game(self, picture: Picture) -> Section:
        result = self.result
        criterion, found = result._criterion, result._assessment
        notes = [standard_text(criterion), f"{conditions(result)}.", GAME_SCOPE]
        if found.upper - found.lower > result.precision:
            notes.append(
                f"The work keeps to a budget, so the {result.precision:g} aimed for was missed."
            )
        if have_seconds([found]):
            notes.append(SECONDS_NOTE)
        parts = [
            Gallery([picture]),
            *checks_list(found, "Each check's distance"),
            Glosses(terms.DISTANCE, *criterion.terms),
            Note("\n".join(notes)),
            start_glosses(result),
        ]
        return Section(f"The checks of {result.routine}, for {criterion.title}", parts)

    def exhibits(self, name: str = "") -> list[Exhibit]:
        return list(self._pictures(name))

    def _pictures(self, name: str) -> list[Picture]:
        first = self.result
        options: dict[str, object] = {"zoom": True, "threshold": first._criterion.threshold}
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


def _answer(distance: Distance) -> Answer:
    """Return a routine's distance and verdict, what gives it away, and what to try next."""
    criterion, found = distance._criterion, distance._assessment
    lead = lead_text(distance, criterion)
    if criterion.is_whole_deck and found.upper == 1 and replays_in(distance._shuffle):
        verdict = f"{lead}, a replay cannot tell how far the whole deck is from fair."
        return Answer(verdict, ["Try --game=any, or name your game."], TONES[found.verdict])
    verdict = f"{lead}, {_summary(distance)} That is {verdict_text(criterion, found.verdict)}."
    lines = []
    if found.checks and not found.is_enough:
        lines.append(f"At worst, {in_play(found)}.")
    elif _flaw(distance) != NO_WITNESS:
        lines.append(f"What gives it away: {_flaw(distance)}.")
    if not criterion.is_whole_deck:
        lines.append("Anything else about the deck may be much further from fair.")
    elif not found.is_enough and fixed_order(distance._shuffle, distance.cards) is not None:
        lines.append("It has no chance in it, so it never mixes. Add a random step.")
    elif not found.is_enough:
        is_below = distance.threshold is None and found.upper < CLASSIC_MARK
        advice = [
            f"It is below {THE_MARK}." if is_below else "",
            riffles_enough(distance._shuffle, distance, criterion.threshold),
            FOR_A_GAME,
        ]
        lines.append(" ".join(filter(None, advice)))
    return Answer(verdict, lines, TONES[found.verdict])


def _flaw(distance: Distance) -> Witness:
    """Return what gives away a routine that is not enough for the whole deck, if that is known."""
    found = distance._assessment
    return found.interval.flaw.witness if found.is_too_little and not found.checks else NO_WITNESS


def _answer_for_game(distance: Distance) -> Answer:
    criterion, found = distance._criterion, distance._assessment
    verdict = verdict_text(criterion, found.verdict)
    lines = [] if found.is_enough else [f"At worst, {in_play(found)}."]
    if found.verdict is Verdict.UNSURE:
        lines.append("A smaller --precision may settle it.")
    elif found.is_too_little:
        lines.append("With --improve, advise finds the quickest change that is enough.")
    if found.beside is None:
        lines.append(other_standard(criterion, ""))
    return Answer(
        f"{lead_text(distance, criterion)}, {timed(found)} is {verdict}.",
        lines,
        TONES[found.verdict],
    )


def _standards_grid(distance: Distance) -> Grid:
    """Return the verdict and distance by each of a game's standards."""
    both = distance._assessment.both
    columns = {
        "if players remember": list(map(memory_of, distance._criterion.both)),
        "verdict": [one.verdict.value for one in both],
        "distance": [interval_text(one.lower, one.upper) for one in both],
    }
    return Grid.of(columns, {})


def _answer_for_several(first: Distance, ranking: Ranking) -> Answer:
    enough = "; ".join(one.routine for one in ranking.with_verdict(Verdict.ENOUGH))
    lead = f"{lead_text(first, ranking.criterion)}, {watched(ranking.criterion)}"
    if enough:
        return Answer(f"{lead}, this is enough: {enough}.", tone=Tone.GOOD)
    return Answer(f"{lead}, none of these is shown to be enough.", tone=Tone.BAD)


def _summary(distance: Distance) -> str:
    lower, upper = distance.lower, distance.upper
    subject = timed(distance._assessment)
    if distance.analyzer is not None:
        subject = f"what {distance.analyzer} sees of {subject}"
    if lower == upper:
        return f"{subject} is {_exact_text(lower)} from fair (exact)."
    confidence = f"({1 - ALPHA:.0%} confident)"
    if upper < 1:
        return f"{subject} is {interval_text(lower, upper)} from fair {confidence}."
    if lower > 0:
        return f"{subject} is at least {rounded_down(lower)} from fair {confidence}."
    return f"{subject} shows no bias, but nothing bounds its distance from fair."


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
    if distance.upper == 1:
        upper = (
            "Nothing bounds it from above, so it may be as far as 1: no method applies, or "
            f"none within {budget}."
        )
        return [lower, upper]
    findings = [lower, f"The upper bound is shown by {interval.upper.reason(in_words=True)}."]
    if distance.upper - distance.lower > distance.precision:
        findings.append(
            f"That is wider than the {distance.precision:g} aimed for, as each method keeps to "
            f"{budget}, and some are loose."
        )
    return findings


def _terms_of(distance: Distance) -> list[Term]:
    """Return the terms that the `_findings` use."""
    interval = distance._assessment.interval
    used = [terms.LOWER_BOUND, *interval.lower.witness.terms]
    if distance.upper < 1:
        used += [terms.UPPER_BOUND, *interval.upper.witness.terms]
    return used
