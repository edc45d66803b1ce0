"""The words, tables and pictures of a `Comparison`."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Bullets, Grid, Note, counted, in_seconds
from shufflestats.core.terms import Term
from shufflestats.distance.assessment import READING_THRESHOLD, Assessment, Verdict
from shufflestats.distance.interval import NO_WITNESS
from shufflestats.distance.ranking import Ranking, quickest_of, with_known_seconds
from shufflestats.plots import draw
from shufflestats.result import Presenter
from shufflestats.stats.estimate import Estimate, rounded_down
from shufflestats.stats.figures import FAIR_DECK
from shufflestats.stats.power import TOO_FEW_TRIALS
from shufflestats.studies.analyze.presenter import AnalysisPresenter
from shufflestats.studies.analyze.result import unshadowed
from shufflestats.studies.common.assessment_wording import (
    DISTANCE_METHOD,
    GAME_METHOD,
    GAME_SCOPE,
    RANGES_NOTE,
    SEEN,
    flaw_text,
    ideal_hands_note,
    in_play,
    interval_text,
    other_standard,
    other_verdict,
    seconds_cell,
    standard_text,
    terms_in_play,
    timed,
)
from shufflestats.studies.common.ranking_wording import (
    certain_order,
    game_evidence,
    overview,
    ranking_picture,
)
from shufflestats.studies.common.wording import (
    SECONDS_NOTE,
    SIMULATION_METHOD,
    assumed_note,
    caveats_among,
    conditions,
    start_glosses,
    start_text,
)
from shufflestats.studies.compare.result import (
    CLEAR_DISTANCE,
    Bias,
    ComparedRoutine,
    Comparison,
    share_a_fair_value,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A bias that is known to be within one of these is told by its size.
_SMALL_DISTANCES = (READING_THRESHOLD, 0.05, CLEAR_DISTANCE)
# A wider interval could lie almost anywhere in a ranking.
_WIDE_INTERVAL = 0.25


class ComparisonPresenter(Presenter[Comparison], of=Comparison):
    """Says which routines are enough, and sets them side by side."""

    title = "How well do these routines shuffle?"

    @property
    def table_prefix(self) -> str:
        """What tells the names of its tables from those of a report's other comparisons."""
        words = [self.result.game, self.result.deck] if self.is_one_of_several else []
        return " ".join(filter(None, words))

    @property
    def where(self) -> str:
        """What ends its headings: any game, and the deck if a report has other comparisons."""
        game = self.result._ranking.criterion.title
        deck = f" on {self.result.deck}" if self.is_one_of_several else ""
        return f" for {game}{deck and ','}{deck}" if game else deck

    def document(self) -> Document:
        comparison = self.result
        ranking = comparison._ranking
        analyses = [unshadowed(row.analysis) for row in comparison._rows]
        evidence: list[Part] = [Gallery(self.exhibits(self.table_prefix))]
        unshuffled = []
        hands = ideal_hands_note(row.routine for row in comparison._rows if comparison.game)
        answer: str | Bullets
        if comparison.game is None:
            lead = f"On {counted(comparison.cards, 'card')}, from {start_text(comparison)}:"
            answer = Bullets(lead, _enough_sentences(ranking))
            used = list(comparison._start_terms)
            evidence += self._whole_deck_evidence()
            unshuffled = [
                row.assessment.routine for row in comparison._rows if row.bias is Bias.UNSHUFFLED
            ]
        else:
            on_deck = f"On {comparison.deck}: " if self.is_one_of_several else ""
            answer = on_deck + _answer_for_game(ranking)
            if ranking.criterion.standard:
                answer += f"\n{_by_the_other_standard(ranking)}"
            used = terms_in_play(ranking.assessments)
            decks = max(one.decks for one in ranking.assessments)
            notes = [f"For each routine, up to {conditions(comparison, decks)}.", GAME_SCOPE]
            evidence += [*game_evidence(ranking), Note("\n".join([*notes, SECONDS_NOTE]))]
        return Document(
            [answer],
            [
                standard_text(ranking.criterion),
                *hands,
                *caveats_among(analyses),
                *assumed_note(analyses),
            ],
            [terms.DISTANCE, *used],
            Section(f"Ranking{self.where}", overview(ranking, unshuffled)),
            [Section(f"What the decks show{self.where}", [*evidence, start_glosses(comparison)])],
            method=[*SIMULATION_METHOD, *(GAME_METHOD if comparison.game else DISTANCE_METHOD)],
        )

    def sentences(self) -> list[str]:
        """Return each routine's verdict and distance, to head its own section of a report."""
        if self.result.game is None:
            return list(map(_in_a_sentence, self.result._rows))
        return [
            f"{one.verdict.capitalize()}: its distance is {interval_text(one.lower, one.upper)}."
            for one in self.result._ranking.assessments
        ]

    def _whole_deck_evidence(self) -> list[Part]:
        rows = self.result._rows
        by_witness = defaultdict(list)
        for row in rows:
            if row.witness != NO_WITNESS:
                by_witness[row.witness].append(row.assessment.routine)
        flaws = [f"{witness}: {'; '.join(routines)}" for witness, routines in by_witness.items()]
        return [
            self._grid(),
            self._columns_explained(),
            *certain_order(self.result._ranking),
            Bullets("What gives each away:", flaws) if flaws else "",
            Glosses(*(term for witness in by_witness for term in witness.terms)),
            *self._notes(),
        ]

    @cached_property
    def _figures(self) -> dict[str, list[Estimate]]:
        """Each analyzer's figure for every routine, if any has a value, by its column's heading."""
        columns = self.result._headlines()
        labels = [column[0].label for column in columns.values()]
        return {
            column[0].label if labels.count(column[0].label) == 1 else key: column
            for key, column in columns.items()
            if not all(math.isnan(figure.value) for figure in column)
        }

    def _grid(self) -> Grid:
        """Return the table, with a fair deck's row above the routines and the margins below."""
        found = self.result._ranking.assessments
        columns = {
            "routine": [FAIR_DECK, *(one.routine for one in found), "95% margin"],
            "verdict": ["(exact)", *map(_bias_in_words, self.result._rows), "(at most)"],
            "distance": ["0", *(interval_text(one.lower, one.upper) for one in found), ""],
        }
        figures = {"seen": ["0", *map(rounded_down, self.result.table["seen"]), ""]}
        for heading, column in self._figures.items():
            values = [figure.written(figure.value) for figure in column]
            fair = column[0].written(column[0].fair) if share_a_fair_value(column) else "varies"
            figures[heading] = [fair, *values, _widest_margin(column)]
        seconds = ["", *(seconds_cell(one.seconds) for one in found), ""]
        rows = list(zip(*columns.values(), *figures.values(), seconds, strict=True))
        if not any(column[-1] for column in figures.values()):
            rows.pop()
        return Grid([*columns, *figures, "secs"], rows, text_columns=3)

    def _columns_explained(self) -> Glosses:
        columns = []
        for heading, column in self._figures.items():
            meanings = dict.fromkeys(figure.meaning for figure in column if figure.meaning)
            if meanings:
                columns.append(f"{heading} is the {', or '.join(meanings)}")
        others = [Term("other columns", "; ".join(columns))] if columns else []
        used = [term for column in self._figures.values() for term in column[0]._terms]
        return Glosses(terms.DISTANCE, SEEN, *others, *used)

    def _notes(self) -> list[Part]:
        """Return what the table cannot show."""
        comparison = self.result
        wide = [
            one for one in comparison._ranking.assessments if one.upper - one.lower > _WIDE_INTERVAL
        ]
        notes = [f"For each routine, {conditions(comparison)}.", RANGES_NOTE]
        used = []
        if wide:
            notes.append(
                "A range up to 1 leaves open how good a routine is. To find whether it is enough "
                "for one game, give --game."
            )
        figures = [column[0] for column in self._figures.values()]
        notes += dict.fromkeys(figure.caveat for figure in figures if figure.caveat)
        notes.append(SECONDS_NOTE)
        if comparison.resolution >= 1:
            notes.append(TOO_FEW_TRIALS)
        elif any(one.lower == 0 for one in wide):
            notes.append(
                f"A range from 0 is not proof: a distance below about {comparison.resolution:.2g} "
                "could have been missed, and so could any bias that no check looks for."
            )
        if comparison.repeated_cards:
            notes.append(
                "Distances and verdicts see only the kinds of the cards. Rising sequences, "
                "entropy and neighbours follow cards that look alike one by one, as if marked."
            )
            used += [terms.KINDS, terms.RISING_SEQUENCES, terms.ENTROPY, terms.NEIGHBOURS]
        analysis = AnalysisPresenter(comparison._rows[0].analysis)
        notes += [*analysis.notes_on_start(), *analysis.notes_on_skipped()]
        return [Note("\n".join(notes)), Glosses(*used)]

    def exhibits(self, name: str = "") -> list[Exhibit]:
        comparison = self.result
        ranking = comparison._ranking
        if comparison.game is None:
            words = list(map(_bias_in_words, comparison._rows))
            picture = ranking_picture(
                ranking, name, words, list(comparison.table["seen"]), threshold=comparison.threshold
            )
        else:
            words = [one.verdict.value for one in ranking.assessments]
            title = f"Distance from fair, for {ranking.criterion.title}"
            picture = ranking_picture(
                ranking, name, words, title=title, zoom=True, threshold=comparison.threshold
            )
        return [StoredTable(f"{name} ranking", comparison.table), picture]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the distances and, for the whole deck on a new figure, each figure beside them."""
        from shufflestats.plots.rankings import ranking_panels

        comparison = self.result
        if ax is None and comparison.game is None:
            title = f"For each routine, {conditions(comparison)}"
            ax, *panels = ranking_panels(len(comparison.table), len(self._figures), title)
            for (heading, column), panel in zip(self._figures.items(), panels, strict=True):
                draw(self._headline_picture(heading, column), panel)
        return super().plot(ax)

    def _headline_picture(self, heading: str, column: list[Estimate]) -> Picture:
        """Return one column of figures as a panel to go beside the distances."""
        figures = pd.DataFrame(
            {
                "value": [figure.value for figure in column],
                "margin": [figure.margin for figure in column],
                "fair": column[0].fair,
                # An unshuffled row would squeeze all the others onto the fair line.
                "to_scale": [row.bias is not Bias.UNSHUFFLED for row in self.result._rows],
            }
        )
        meaning = column[0].meaning or heading
        options = {"title": heading, "meaning": meaning, "percent": "%" in column[0].format}
        return Picture("headlines", meaning, [StoredTable(heading, figures)], options)


def _enough_sentences(ranking: Ranking) -> list[str]:
    """Return which routines are shown to be enough, the quickest of them, and any in doubt."""
    enough = ranking.with_verdict(Verdict.ENOUGH)
    in_doubt = ranking.with_verdict(Verdict.UNSURE)
    threshold = ranking.criterion.threshold
    if enough:
        sentences = [f"Enough, being within {threshold:g} of fair: {_names(enough)}."]
    else:
        sentences = [f"No routine here is {'shown to be enough' if in_doubt else 'enough'}."]
    if len(with_known_seconds(enough)) > 1:
        time = in_seconds(ranking.quickest[0].seconds)
        sentences.append(f"Quickest of those by hand, at about {time}: {_names(ranking.quickest)}.")
    if in_doubt:
        sentences.append(f"Not shown either way: {_names(in_doubt)}.")
    if enough and ranking.with_verdict(Verdict.NOT_ENOUGH):
        sentences.append("The others are not enough.")
    return sentences


def _answer_for_game(ranking: Ranking) -> str:
    """Return which routine to use, and what it gives in chances that players know."""
    rows = ranking.assessments
    enough = ranking.with_verdict(Verdict.ENOUGH)
    too_little = ranking.with_verdict(Verdict.NOT_ENOUGH)
    lead = f"For {ranking.criterion.title},"
    if len(rows) == 1:
        return f"{lead} {timed(rows[0])} is {rows[0].verdict}: it gives {in_play(rows[0])}."
    if enough:
        chosen = (ranking.quickest or enough)[0]
        claim = "enough"
        if len(with_known_seconds(enough)) > 1:
            claim = "the quickest here that is shown to be enough"
        sentence = f"{lead} {timed(chosen)} is {claim}: it gives {in_play(chosen)}."
        if too_little:
            sentence += f" {timed(too_little[0])} is not enough: {flaw_text(too_little[0])}."
        return sentence
    verdict = "shown to be enough; more --trials may settle it"
    if len(too_little) == len(rows):
        verdict = "enough; the advise command looks for a routine that is"
    hopeful = [one for one in rows if not one.has_too_few_outcomes] or list(rows)
    unbeaten = [one for one in hopeful if not any(other.beats(one) for other in rows)]
    chosen = (quickest_of(unbeaten) or unbeaten)[0]
    return (
        f"{lead} none of these is {verdict}. None is shown to do better than {timed(chosen)}, "
        f"which gives {in_play(chosen)}."
    )


def _by_the_other_standard(ranking: Ranking) -> str:
    criterion, rows = ranking.criterion, ranking.assessments
    if len(rows) == 1:
        return other_verdict(criterion, rows[0].beside)
    others = [one.beside for one in rows if one.beside is not None]
    enough = [one for one in others if one.is_enough]
    if not enough:
        is_certain = all(one.is_too_little for one in others)
        return other_standard(criterion, f"none is {'' if is_certain else 'shown to be '}enough")
    chosen = (quickest_of(enough) or enough)[0]
    claim = (
        "the quickest that is shown to be enough"
        if len(with_known_seconds(enough)) > 1
        else "enough"
    )
    return other_standard(criterion, f"{timed(chosen)} is {claim}")


def _names(assessments: Sequence[Assessment]) -> str:
    return "; ".join(one.routine for one in assessments)


def _bias_in_words(row: ComparedRoutine) -> str:
    """Return the size of the bias where that is known to be small, and otherwise its name."""
    upper = row.assessment.upper
    if upper == 0:
        return "exactly fair"
    sizes = (f"within {size:g} of fair" for size in _SMALL_DISTANCES if upper <= size)
    return next(sizes, row.bias.value)


def _in_a_sentence(row: ComparedRoutine) -> str:
    """Return a routine's bias and distance, and what gives it away."""
    found = row.assessment
    bias = _bias_in_words(row).capitalize()
    if found.upper == 0:
        return f"{bias}."
    sentence = f"{bias}: its distance is {interval_text(found.lower, found.upper)}."
    if row.witness != NO_WITNESS:
        sentence += f" What gives it away: {row.witness}."
    return sentence


def _widest_margin(column: list[Estimate]) -> str:
    """Return the largest margin of some figures as text, or nothing if none has one."""
    widest = np.fmax.reduce([figure.margin for figure in column])
    written = replace(column[0], margin=widest).written_margin
    return f"±{written}" if written else ""
