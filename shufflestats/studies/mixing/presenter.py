"""The words, tables and pictures of a `Mixing`."""

import math

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Block, Bullets, Grid, Note, counted
from shufflestats.core.limits import MAX_STEPS
from shufflestats.core.terms import Term
from shufflestats.distance.assessment import SHARP, Assessment, Verdict
from shufflestats.distance.curve import Curve
from shufflestats.distance.interval import NO_WITNESS, Witness
from shufflestats.games.start import FIXED
from shufflestats.result import Presenter
from shufflestats.shuffles import Riffle
from shufflestats.shuffles.base import Chain, Repeat
from shufflestats.stats.estimate import rounded_down
from shufflestats.stats.power import ALPHA
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.common.assessment_wording import (
    DISTANCE_METHOD,
    GAME_METHOD,
    GAME_SCOPE,
    NONE_ENOUGH,
    RANGES_NOTE,
    SEEN,
    WORST_CHECK,
    chance_text,
    checks_list,
    enough_text,
    flaw_text,
    for_play_lead,
    ideal_hands_note,
    in_play,
    interval_text,
    other_standard,
    readings_scope,
    seconds_cell,
    standard_text,
    terms_in_play,
    timed,
    with_seconds,
)
from shufflestats.studies.common.wording import (
    SECONDS_NOTE,
    assumed_note,
    caveats_among,
    conditions,
    start_glosses,
)
from shufflestats.studies.mixing.result import Mixing

_MOST_ROWS_SHOWN = 30


class MixingPresenter(Presenter[Mixing], of=Mixing):
    """Says how many repeats are enough, over a table of the steps. Curves can share a picture."""

    title = "How many shuffles does it take?"

    def shares_document_with(self, other: Mixing) -> bool:
        def question(one: Mixing) -> tuple[object, ...]:
            criterion = one._curve.criterion
            return (
                conditions(one),
                one.game,
                one.yardstick,
                criterion.threshold,
                criterion.standard,
                *criterion.readings,
            )

        return question(other) == question(self.result)

    def answer(self) -> str:
        """Return in a few words how many repeats are enough."""
        mixing = self.result
        curve = mixing._curve
        if curve.needed is not None and mixing._step == Riffle():
            return f"{counted(curve.needed, 'riffle')} (exact)"
        if curve.needed is not None:
            is_compound = isinstance(mixing._step, Chain | Repeat)
            routine = f"({mixing.routine})" if is_compound else mixing.routine
            return f"{curve.needed:,} × {routine} (exact)"
        if curve.at_least == 0:
            return "none (exact)"
        if curve.enough is not None:
            return enough_text(curve.enough, curve.too_few)
        if curve.is_fixed and curve.criterion.is_whole_deck:
            return "never: it has no chance in it"
        if curve.at_least > MAX_STEPS:
            return f"more than {MAX_STEPS:,} (exact)"
        finding = _answer_of_tests(mixing) if _has_only_a_test(curve) else _least(curve)
        if mixing.for_any is None:
            remedy = "more steps or trials may show what is enough"
            return finding if curve.last.is_too_little else f"{finding}; {remedy}"
        if curve.criterion.is_whole_deck:
            finding += " for the whole deck"
        game = (
            "the game any"
            if mixing.for_any.standard == SHARP
            else "one casual hand of the game any"
        )
        # The game has its own threshold, and this line may stand under the whole deck's.
        aim = f"to within {mixing.for_any._curve.criterion.threshold:g}"
        return f"{finding}; for {game} ({aim}), {MixingPresenter(mixing.for_any).answer()}"

    def whole_deck_answer(self) -> str:
        """Return the `full_answer`, less any part that would take a curve for the game ``any``."""
        curve = self.result._curve
        if curve.enough is None and not curve.is_fixed and curve.at_least <= MAX_STEPS:
            return f"{_least(curve)}. The mixing command says how many are enough for play"
        return self.full_answer()

    def full_answer(self) -> str:
        """Return the `answer`, with any numbers that it leaves in doubt."""
        curve = self.result._curve
        doubt = _in_doubt(curve)
        return f"{self.answer()}; {doubt}" if doubt else self.answer()

    def document(self) -> Document:
        first = self.result
        criterion = first._curve.criterion
        is_alone = len(self.results) == 1
        tables = [StoredTable(f"mixing {one.routine}", one.table) for one in self.results]
        parts: list[Part] = [Gallery(self._pictures_of(tables))]
        parts += _steps(first) if is_alone else []
        parts += [*self._notes(), start_glosses(first)]
        folds = [
            Section(
                f"Repeats of {one.routine}",
                [
                    " ".join(_remarks(one)),
                    *_for_play(one),
                    Glosses(*_terms_for_play(one)),
                    *_steps(one),
                ],
                3,
                f"{MixingPresenter(one).full_answer()}.",
            )
            for one in ([] if is_alone else self.results)
        ]
        answer: list[Block]
        if first.game is not None:
            heading = f"How many shuffles, for {criterion.title}"
            answer = list(map(_answer_for_game, self.results))
            scope = ideal_hands_note(one._step for one in self.results)
            used = terms_in_play(one for each in self.results for one in _landmarks(each._curve))
        else:
            by_figure = "" if first.yardstick is None else f", by the {first.yardstick}"
            if len(criterion.readings) > 1:  # The figure is then only the first analyzer's.
                by_figure = f", by the worst of {' and '.join(criterion.readings)}"
            heading = f"How many shuffles, on {_deck_in_words(first)}{by_figure}"
            lead = f"Repeats to come within {criterion.threshold:g} of fair{by_figure}"
            lines = [
                f"{one.routine}: {MixingPresenter(one).full_answer()}." for one in self.results
            ]
            scope, used = readings_scope(criterion)
            if is_alone:  # Several curves' remarks would crowd a report's first screen.
                if first.for_any is not None and criterion.is_whole_deck:  # Its answer follows.
                    least = _least(first._curve)
                    lines = [f"{first.routine}: {least}; for the whole deck, {NONE_ENOUGH}."]
                lines = [" ".join([*lines, *_remarks(first)])]
                used += _last_flaw(first._curve).terms
            answer = [Bullets(f"{lead}, on {_deck_in_words(first)}:", lines)]
            if is_alone and first.for_any is not None:
                answer += _for_play(first)
                used += _terms_for_play(first)
            used += [*first._start_terms, *(first._figures[0]._terms if first._figures else ())]
            if any(_has_only_a_test(one._curve) for one in self.results):
                used.append(terms.ANALYZER)
        return Document(
            answer,
            [standard_text(criterion), *scope, *caveats_among(self.results)],
            [terms.DISTANCE, *used],
            sections=[Section(heading, parts), *folds],
            method=DISTANCE_METHOD if first.game is None else GAME_METHOD,
        )

    def _notes(self) -> list[Part]:
        """Return what was run, and what it could miss."""
        first = self.result
        curve = first._curve
        decks = max(one.decks for each in self.results for one in each._curve.assessments)
        notes = [f"{conditions(first)}.", RANGES_NOTE]
        used = []
        if first.game is not None:
            notes = [f"Up to {conditions(first, decks)}.", GAME_SCOPE]
        elif curve.last.checks:
            notes.append(f"The distances are counted on up to {decks:,} further decks.")
        if curve.criterion.is_whole_deck:
            if any(map(_has_inherited_upper_bounds, self.results)):
                notes.append(
                    "An upper bound that stays the same is carried on from an earlier row, and the "
                    "truth may be much lower. To ask about a smaller distance, give --threshold."
                )
                used.append(terms.UPPER_BOUND)
            notes.append(
                f"Our checks could miss a distance below about {first.resolution:.2g}, and any "
                "bias that none of them looks for."
            )
            if first.repeated_cards:
                notes.append("Only the kinds of the cards count.")
                used.append(terms.KINDS)
        if not math.isnan(first.seconds):
            notes.append(SECONDS_NOTE)
        return [Note("\n".join(notes + assumed_note(self.results))), Glosses(*used)]

    def exhibits(self, name: str = "") -> list[Exhibit]:
        return list(self._pictures_of([StoredTable(name, self.result.table)]))

    def _pictures_of(self, tables: list[StoredTable]) -> list[Picture]:
        """Return the pictures of the curves, each of which has one of the `tables`."""
        first = self.result
        criterion = first._curve.criterion
        routines = [one.routine for one in self.results]
        distances = {"names": routines, "threshold": criterion.threshold}
        if criterion.is_whole_deck:
            return [Picture("distance_curves", "Distance from fair by repeats", tables, distances)]
        if first.game is not None:
            title = distances["title"] = f"Distance from fair, for {criterion.title}"
            return [Picture("distance_curves", f"{title}, by repeats", tables, distances)]
        options = {
            "names": routines,
            "meaning": first.yardstick,
            "percent": "%" in first._figures[0].format,
            "title": "The figure judged by" if len(criterion.readings) == 1 else "The first figure",
        }
        figure = Picture("figure_curves", f"The {first.yardstick}, by repeats", tables, options)
        if math.isnan(first.resolution):
            return [figure]
        judges = " and ".join(criterion.readings)
        title = distances["title"] = f"Distance from fair, by {judges} alone"
        return [Picture("distance_curves", f"{title}, by repeats", tables, distances), figure]


def _remarks(mixing: Mixing) -> list[str]:
    """Return why fewer repeats are too few, or what would narrow the answer."""
    curve = mixing._curve
    if curve.is_fixed or curve.needed is not None or mixing.game is not None:
        return []
    if not curve.criterion.is_whole_deck:
        is_unsure = curve.last.checks and curve.last.verdict is Verdict.UNSURE
        return ["More --trials, or more --steps, may narrow that."] if is_unsure else []
    sentences = []
    if (flaw := _last_flaw(curve)) != NO_WITNESS:
        sentences.append(f"What still shows after {curve.too_few:,}: {flaw}.")
    return sentences


def _last_flaw(curve: Curve) -> Witness:
    """Return the witness at the last step that is shown to be too few, if there is one."""
    if not curve.too_few or curve.needed is not None:
        return NO_WITNESS
    bound = curve.after(curve.too_few).interval.inexact_lower
    return bound.witness if bound.value >= curve.criterion.threshold else NO_WITNESS


def _has_only_a_test(curve: Curve) -> bool:
    """Tell whether no bound answers the question, since the analyzer has no readings."""
    return math.isnan(curve.resolution) and curve.enough is None


def _answer_of_tests(mixing: Mixing) -> str:
    """Return what can be said by an analyzer that has a test at most, and no distance."""
    pvalues = mixing.table["pvalue"]
    if pvalues.isna().all():
        return "no distance can be certified by this analyzer"
    biased = pvalues.index[pvalues <= ALPHA]
    finding = "the analyzer finds no bias at any step"
    if len(biased):
        finding = f"the analyzer still finds bias after {counted(int(biased.max()), 'repeat')}"
    return finding


def _in_doubt(curve: Curve) -> str:
    """Return "6 is in doubt", of any numbers between those shown to be too few and enough."""
    if curve.enough is None or curve.needed is not None or curve.too_few == 0:
        return ""
    first, last = curve.too_few + 1, curve.enough - 1
    if first > last:
        return ""
    return f"{first:,} is in doubt" if first == last else f"{first:,} to {last:,} are in doubt"


def _least(curve: Curve) -> str:
    least, last = curve.at_least, curve.last.repeats
    return f"more than {last:,}" if least > last else f"at least {least:,}"


def _for_play(mixing: Mixing) -> list[str]:
    """Return the answer for the game ``any``, if the curve itself shows no number to be enough."""
    if mixing.for_any is None:
        return []
    return [_answer_for_game(mixing.for_any, for_play_lead(mixing.for_any._curve.criterion))]


def _terms_for_play(mixing: Mixing) -> list[Term]:
    return [] if mixing.for_any is None else terms_in_play(_landmarks(mixing.for_any._curve))


def _answer_for_game(mixing: Mixing, lead: str = "") -> str:
    """Return what to do by the standard that was asked for, and then by the other."""
    criterion, beside = mixing._curve.criterion, mixing._curve.beside
    answer = _what_to_do(mixing, lead or f"For {criterion.title},")
    if not criterion.standard:
        return answer
    return f"{answer}\n{other_standard(criterion, _in_brief(mixing, beside) if beside else '')}"


def _in_brief(mixing: Mixing, curve: Curve) -> str:
    if curve.enough is not None:
        doubt = ", and fewer may be" if curve.enough > curve.too_few + 1 else ""
        return f"{_repeated(mixing, curve.enough)} is enough{doubt}"
    if curve.is_fixed:
        return "no number of repeats is enough"
    if curve.last.is_too_little:
        return f"even {timed(curve.last)} is not enough"
    return f"it takes {_least(curve)}, and {timed(curve.last)} is not shown to be enough"


def _repeated(mixing: Mixing, times: int) -> str:
    return with_seconds(str(mixing._step * times), times * mixing.seconds)


def _what_to_do(mixing: Mixing, lead: str) -> str:
    """Return how many repeats are enough, and what they give in chances that players know."""
    curve = mixing._curve
    enough, too_few, last = curve.enough, curve.too_few, curve.last
    if enough is None and curve.is_fixed:
        gives = in_play(curve.after(1))
        return f"{lead} {mixing.routine} never mixes, having no chance in it: it gives {gives}."
    if enough is None and last.is_too_little:
        return f"{lead} even {timed(last)} is not enough: it gives {in_play(last)}."
    if enough is None:
        remedy = "--steps or --trials" if last.lower > 0 else "--trials"
        answer = (
            f"{lead} {timed(last)} is not shown to be enough, though it gives "
            f"{chance_text(last.usual_event)}; try more {remedy}."
        )
    elif enough > last.repeats:
        answer = f"{lead} {_repeated(mixing, enough)} is enough, and fewer may be."
    else:
        fewest = curve.after(enough)
        answer = f"{lead} {timed(fewest)} is enough: it gives {in_play(fewest)}."
    if not too_few:
        return answer
    flawed = curve.after(too_few)
    answer += f" {flawed.routine} is too few: {flaw_text(flawed)}"
    if doubt := _in_doubt(curve):
        answer += f"; {doubt}, which more --trials could narrow"
    return f"{answer}."


def _landmarks(curve: Curve) -> list[Assessment]:
    """Return the first and the last step, and those that the answer rests on."""
    steps = {1, curve.too_few, curve.too_few + 1, curve.enough, curve.last.repeats}
    return [one for one in curve.assessments if one.repeats in steps]


def _steps(mixing: Mixing) -> list[Part]:
    """Return the table of evenly spaced steps and the `_landmarks`, with what explains it."""
    curve = mixing._curve
    stride = math.ceil(len(curve.assessments) / _MOST_ROWS_SHOWN)
    landmarks = {one.repeats for one in _landmarks(curve)}
    shown = [
        one
        for row, one in enumerate(curve.assessments, 1)
        if row % stride == 0 or one.repeats in landmarks
    ]
    return _bounds_grid(mixing, shown) if mixing.game is None else _checks_grid(curve, shown)


def _checks_grid(curve: Curve, shown: list[Assessment]) -> list[Part]:
    columns = {
        "repeats": [f"{one.repeats:,}" for one in shown],
        "seconds": [seconds_cell(one.seconds) for one in shown],
        "distance": [interval_text(one.lower, one.upper) for one in shown],
        WORST_CHECK: [one.binds or "" for one in shown],
    }
    if curve.beside is not None:
        others = {
            one.repeats: interval_text(one.lower, one.upper) for one in curve.beside.assessments
        }
        cells = [others.get(one.repeats, "") for one in shown]
        columns[f"distance if {curve.beside.criterion.standard}"] = cells
    example = curve.after(min(curve.enough or curve.last.repeats, curve.last.repeats))
    return [
        Grid(list(columns), list(zip(*columns.values(), strict=True)), len(columns)),
        Glosses(terms.DISTANCE),
        *checks_list(example, f"Each check after {example.routine}"),
        Glosses(*curve.criterion.terms),
    ]


def _bounds_grid(mixing: Mixing, shown: list[Assessment]) -> list[Part]:
    witnesses = [one.interval.inexact_lower.witness for one in shown]
    columns = {
        "repeats": [f"{one.repeats:,}" for one in shown],
        "given away by": ["" if one == NO_WITNESS else str(one) for one in witnesses],
        "distance": [interval_text(one.lower, one.upper) for one in shown],
    }
    text_columns = sum(map(any, columns.values()))
    used = [terms.DISTANCE, *(term for witness in witnesses for term in witness.terms)]
    if mixing._figures:
        figures = [mixing._figures[one.repeats - 1] for one in shown]
        pvalues = mixing.table.loc[[one.repeats for one in shown], "pvalue"]
        columns |= {
            "value": [figure.written(figure.value) for figure in figures],
            "margin": [figure.written_margin for figure in figures],
            "fair": [figure.written(figure.fair) for figure in figures],
            "test": ["" if math.isnan(pvalue) else pvalue_text(pvalue) for pvalue in pvalues],
        }
        used.append(Term("value", f"{mixing.yardstick}, with its 95% margin"))
        if len(mixing._curve.criterion.readings) > 1:
            used.append(Term("test", "of all the analyzers together", (terms.ANALYZER,)))
        used += [terms.PVALUE] if any(columns["test"]) else []
    else:
        columns["seen"] = [rounded_down(one.interval.seen.value) for one in shown]
        used.append(SEEN)
    columns["seconds"] = [seconds_cell(one.seconds) for one in shown]
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = list(zip(*columns.values(), strict=True))
    return [Grid(list(columns), rows, text_columns), Glosses(*used)]


def _has_inherited_upper_bounds(mixing: Mixing) -> bool:
    upper = mixing.table["upper"][mixing.table["exact"].isna()]
    return bool(((upper < 1) & (upper.diff() == 0)).any())


def _deck_in_words(mixing: Mixing) -> str:
    cards = counted(mixing.cards, "card")
    is_usual = mixing.deck in ("new", str(mixing.cards))
    words = cards if is_usual else f"{cards} ({mixing.deck})"
    return words if mixing.start == str(FIXED) else f"{words} from {mixing.start}"
