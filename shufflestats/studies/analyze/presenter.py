"""The words and pictures of an `Analysis`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from shufflestats.analyzers.result import AnalyzerPresenter, AnalyzerResult
from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.exhibits import (
    CUSTOM,
    Exhibit,
    Gallery,
    Picture,
    StoredTable,
    pictures_among,
)
from shufflestats.core.layout import Answer, Grid, Heading, Note, Tone, counted, listing
from shufflestats.core.terms import Term
from shufflestats.games.start import FIXED
from shufflestats.plots import draw, draw_panels
from shufflestats.result import Presenter, presenter_of
from shufflestats.stats.power import ALPHA
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.analyze.result import Analysis, unshadowed
from shufflestats.studies.common.battery import adjusted_pvalues, figures_of
from shufflestats.studies.common.wording import (
    SIMULATION_METHOD,
    assumptions,
    cards_text,
    conditions,
    start_glosses,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BIASED_IF_MARKED = "Biased as marked cards"
_AS_IF_MARKED = "Cards that look alike are followed one by one, as if marked."


def answered_by_analyzer(document: Document, analyses: Sequence[Analysis]) -> Document:
    """Return the document of some analyses. If they have one analyzer, it may word the answer."""
    results = [result for one in analyses for result in one.results.values()]
    if len(results) != len(analyses) or not isinstance(results[0], AnalyzerResult):
        return document
    headlines = {one.routine: its.headline for one, its in zip(analyses, results, strict=True)}
    return results[0]._answered(document, headlines)


class AnalysisPresenter(Presenter[Analysis], of=Analysis):
    """Gives the verdict of an analysis, and then each analyzer's result."""

    title = "How random is this routine?"

    def __init__(
        self, result: Analysis, others: Sequence[Analysis] = (), is_one_of_several: bool = False
    ) -> None:
        super().__init__(unshadowed(result), others, is_one_of_several)
        results = self.result.results
        self._adjusted = adjusted_pvalues(results)
        # A user's analyzer may return anything, and then has no presenter.
        self._presenters: dict[str, AnalyzerPresenter[Any]] = {
            key: presenter
            for key, one in results.items()
            if isinstance(one, AnalyzerResult)
            and isinstance(presenter := presenter_of(one), AnalyzerPresenter)
        }

    def document(self) -> Document:
        analysis = self.result
        exhibits = self.exhibits(analysis.routine)
        answer, used = self._answer()
        table, of_table = self._headline_grid()
        # A user's analyzer may give only words, which no cell of the table could hold.
        wordy = [f"{key}: {one}" for key, one in analysis.items() if isinstance(one, str)]
        answer = replace(answer, lines=[*answer.lines, *wordy])
        details = [part for key in analysis for part in self._parts_of(key)]
        if len(analysis) == 1 and self._presenters:
            (presenter,) = self._presenters.values()
            if (grid := presenter.main_grid()) is not None:
                answer = replace(answer, lines=[presenter.headline_text(), *answer.lines])
                table, details = grid, [part for part in details if part != grid]
        notes = [f"{self._what_was_run()}.", *self.notes_on_start(), *self.notes_on_skipped()]
        details += [Gallery(exhibits), Note("\n".join(notes)), start_glosses(analysis)]
        document = Document(
            answer,
            table,
            [
                f"{counted(analysis.trials, 'deck')} of {cards_text(analysis)}",
                _AS_IF_MARKED if analysis._of_marked_cards else "",
                *assumptions([analysis]),
                f"Seed {analysis.seed}.",
            ],
            self._main_picture(exhibits),
            [*used, *of_table],
            [Section(f"Each measurement of {analysis.routine}", details)],
            SIMULATION_METHOD,
        )
        return answered_by_analyzer(document, [analysis])

    @property
    def _tested_built_in(self) -> list[str]:
        return [key for key in self._adjusted if key in self._presenters]

    def _main_picture(self, exhibits: list[Exhibit]) -> Picture | None:
        """Return the first picture of the built-in analyzer that shows the most bias."""
        if not self._tested_built_in:
            return None
        key = min(self._tested_built_in, key=self._adjusted.__getitem__)
        caption = f"{self.result.routine}: {self._presenters[key].pictures()[0].caption}"
        return next(one for one in pictures_among(exhibits) if one.caption == caption)

    def _what_was_run(self) -> str:
        return f"{self.result.routine}: {conditions(self.result)}"

    def _answer(self) -> tuple[Answer, list[Term]]:
        """Return the verdict of all the tests, and the terms that it uses."""
        routine = self.result.routine
        if not self._adjusted:
            return Answer(f"{routine} was measured, but nothing was tested."), []
        overall = f"{pvalue_text(self.result.pvalue)} over {counted(len(self._adjusted), 'test')}"
        found = [key for key, pvalue in self._adjusted.items() if pvalue <= ALPHA]
        used = [terms.PVALUE]
        if not found and self.result.verdict == "no_verdict":
            why = "positions alone look fair even after a single random cut"
            return Answer(f"No verdict on {routine}: {why}.", tone=Tone.UNSURE), []
        if not found:
            caution = "That is not proof: a test sees only what it measures."
            notes = [f"For {key}: {self.result[key].note}" for key in self._tested_built_in[:1]]
            verdict = f"No bias found in {routine} ({overall})."
            return Answer(verdict, [" ".join([caution, *notes])], Tone.GOOD), used
        for key in found:
            used += self._presenters[key].terms_of_name() if key in self._presenters else ()
        biased = "Biased"
        advice = "To learn whether that matters in play, try distance with --game=any."
        if self.result._of_marked_cards.issuperset(found):
            biased = _BIASED_IF_MARKED
            advice = "What a player sees may still be fair: compare and distance judge that."
        verdict = f"{biased}: {routine} ({overall}). Found by: {', '.join(found)}."
        return Answer(verdict, [advice], Tone.BAD), used

    def notes_on_start(self) -> list[str]:
        """Return how the figures are to be read, if each trial has a start of its own."""
        if self.result.start == str(FIXED):
            return []
        notes = [
            "Figures of order are read against each trial's own start, as if it were memorised."
        ]
        if self.result._undeclared:
            notes.append(
                f"{listing(self.result._undeclared)} read the cards as they came. For a figure of "
                "order, set reads_order = True on its class."
            )
        return notes

    def notes_on_skipped(self) -> list[str]:
        """Return a line on each default analyzer that does not apply to the deck."""
        return [f"Left out: {reason}." for reason in self.result.skipped.values()]

    def _parts_of(self, key: str) -> list[Part]:
        if key not in self._presenters:
            return [Heading(key), str(self.result[key])]
        biased = _BIASED_IF_MARKED if key in self.result._of_marked_cards else "Biased"
        return self._presenters[key].among_tests(self._adjusted.get(key, math.nan), biased)

    def grids(self) -> list[Part]:
        """Return the analysis in brief: each analyzer's headline, then any grid that one adds."""
        grid, used = self._headline_grid()
        added = [part for one in self._presenters.values() for part in one.summary_grids()]
        return added if grid is None else [grid, Glosses(*used), *added]

    def _headline_grid(self) -> tuple[Grid | None, list[Term]]:
        """Return a grid of each analyzer's headline figure and test, and the terms that it uses."""
        rows = []
        used = [terms.PVALUE] if self._adjusted else []
        for key, result in self.result.items():
            if isinstance(result, str):
                continue
            figure, *beside = figures_of(key, result)
            label = f"{key}: {figure.meaning}" if figure.meaning else key
            value = figure.written(figure.value)
            fair = figure.written(figure.fair)
            test = pvalue_text(self._adjusted[key]) if key in self._adjusted else ""
            rows.append([label, value, figure.written_margin, fair, test])
            used += figure._terms
            for other in beside:
                rows.append([other.meaning, other.written(other.value), "", f"{other.fair:g}", ""])
                used += other._terms
            used += self._presenters[key].terms_of_name() if key in self._presenters else ()
        header = ["figure", "value", "95% margin", "fair", "test"]
        return Grid(header, rows) if rows else None, used

    def exhibits(self, name: str = "") -> list[Exhibit]:
        exhibits: list[Exhibit] = []
        for key in sorted(self.result, key=self._picture_order):
            for exhibit in self._exhibits_of(key, f"{name} {key}"):
                if isinstance(exhibit, Picture):
                    exhibit = replace(exhibit, caption=f"{self.result.routine}: {exhibit.caption}")
                exhibits.append(exhibit)
        return exhibits

    def _picture_order(self, key: str) -> float:
        return self._presenters[key].picture_order if key in self._presenters else math.inf

    def _exhibits_of(self, key: str, name: str) -> list[Exhibit]:
        """Return the tables and pictures of any analyzer; a user's has just its ``plot``."""
        if key in self._presenters:
            return self._presenters[key].exhibits(name)
        if hasattr(self.result[key], "plot"):
            return [Picture(CUSTOM, key, [], {"plot": self.result[key].plot})]
        return []

    def plot(self, ax: Axes | None = None) -> Axes:
        tests = StoredTable(
            "tests", pd.DataFrame({"adjusted": pd.Series(self._adjusted, dtype=float)})
        )
        options = {"alpha": ALPHA, "noun": "analyzer"}
        evidence = Picture("evidence", "Each test's evidence of bias", [tests], options)
        if ax is not None:
            return draw(evidence, ax)
        pictures = pictures_among(one for key in self.result for one in self._exhibits_of(key, key))
        if self._adjusted and len(pictures) in (0, 3, 5):  # The grid has a place to spare.
            pictures.append(evidence)
        if not pictures:
            raise ShuffleStatsError("there is nothing to draw: no result has a plot or a pvalue")
        return draw_panels(pictures, ". ".join([self._what_was_run(), *self.result.caveats]))
