"""The result of `compare`, and how it is shown."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shufflestats.core.exhibits import (
    Chapter,
    Exhibit,
    Gallery,
    Note,
    Picture,
    Section,
    Table,
)
from shufflestats.core.glosses import Glosses
from shufflestats.core.layout import Block, Bullets, Grid, counted
from shufflestats.core.terms import Term
from shufflestats.distance.interval import NO_LOWER_BOUND
from shufflestats.plots import draw
from shufflestats.shuffles import Shuffle
from shufflestats.stats.estimate import Estimate, rounded_down
from shufflestats.stats.figures import FAIR_DECK, fair_row_of
from shufflestats.stats.power import TOO_FEW_TRIALS
from shufflestats.studies.analyze.presenter import AnalysisPresenter
from shufflestats.studies.analyze.result import Analysis, unshadowed
from shufflestats.studies.battery import headline_of
from shufflestats.studies.comparison_answer import (
    enough_sentences,
    in_report_order,
    whole_deck_ranking,
)
from shufflestats.studies.enough import CLASSIC_THRESHOLD, RANGES_NOTE, interval_text, standard_text
from shufflestats.studies.game_text import seconds_cell, with_seconds
from shufflestats.studies.model_notes import SECONDS_NOTE, notes_on_models
from shufflestats.studies.ranking import Standing, Verdict, certain_order
from shufflestats.studies.reportable import (
    DISTANCE_METHOD,
    SIMULATION_METHOD,
    Reportable,
    ReportContext,
)
from shufflestats.studies.routine_sections import PICTURES_GUIDE, Entry, routine_sections
from shufflestats.studies.run import Run
from shufflestats.studies.setting import Setting
from shufflestats.studies.witness_text import SEEN, witness_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Run, Reportable):
    """Routines side by side, each with an interval for its distance from a fair shuffle.

    Attributes
    ----------
    table : DataFrame
        A row for each routine. Its total variation distance lies from ``distance`` to ``upper``:
        these are equal where it is exact, and ``upper`` is 1 where nothing is known. ``seen`` is
        the lower bound from statistics alone, which is what a watcher can see. ``witness`` is
        what gives the routine away. There is also a ``verdict``, each analyzer's headline figure,
        and the ``seconds`` that the routine takes by hand. The bounds and verdicts are 99%
        confident all together.

        The rows are in the order of ``distance``, which is no ranking where intervals overlap.
        The printed table ranks by ``upper``, and sets wide intervals apart.
    analyses : dict
        Each routine's whole `Analysis`, with the margins and fair values of its figures.
    resolution : float
        About the smallest distance that a witness could certify with this many trials.
    deck, start, game, cards, repeated_cards, trials, seed, version
        What was run. The same `seed` and `version` give the same result.

    Examples
    --------
    >>> import shufflestats as ss
    >>> comparison = ss.compare(["riffle", "riffle*2"], 100, rng=1)
    >>> comparison.table["rising"].to_dict()
    {'riffle*2': 4.0, 'riffle': 2.0}
    """

    table: pd.DataFrame
    analyses: Mapping[str, Analysis]
    resolution: float
    _standings: tuple[Standing, ...]
    # What a report needs to draw each routine's stripes and curves.
    _routines: Mapping[str, Shuffle]
    _setting: Setting
    game: str | None = field(default=None, kw_only=True)

    @property
    def fair_row(self) -> pd.DataFrame:
        """A fair deck's row for `table`: each analyzer's figure, and 0 for every distance.

        A figure is NaN if its fair value is unknown, or differs from routine to routine.

        Examples
        --------
        >>> import shufflestats as ss
        >>> fair = ss.compare("riffle", 100, analyzers="rising", rng=1).fair_row
        >>> fair.loc["a fair deck"].round(2).to_dict()
        {'distance': 0.0, 'rising': 26.5, 'upper': 0.0, 'seen': 0.0}
        """
        numbers = self.table.select_dtypes("number").columns
        time = "routine_seconds" if "seconds" in self.margins else "seconds"
        fair = pd.Series(0.0, numbers.drop(time))
        for key, column in self._headlines().items():
            fair[key] = column[0].fair if _share_a_fair_value(column) else math.nan
        return fair_row_of(self.table, fair)

    @property
    def margins(self) -> pd.DataFrame:
        """The 95% margin of each analyzer's figure in `table`, or NaN where it has none.

        Examples
        --------
        >>> import shufflestats as ss
        >>> ss.compare("faro", 100, analyzers="rising", rng=1).margins.to_dict()
        {'rising': {'faro': 0.0}}
        """
        margins = {key: [one.margin for one in column] for key, column in self._headlines().items()}
        routines = [standing.routine for standing in self._standings]
        return pd.DataFrame(margins, routines).reindex(self.table.index)

    def _headlines(self) -> dict[str, list[Estimate]]:
        """Return each analyzer's headline figure for every routine, in the printed order."""
        analyses = [self.analyses[standing.routine] for standing in self._standings]
        return {key: [headline_of(key, one[key]) for one in analyses] for key in analyses[0]}

    def _figures(self) -> dict[str, list[Estimate]]:
        """Return the `_headlines` that have a value, by their printed column's heading."""
        columns = self._headlines()
        labels = [column[0].label for column in columns.values()]
        figures = {}
        for key, column in columns.items():
            if all(math.isnan(figure.value) for figure in column):
                continue
            label = column[0].label
            heading = label if labels.count(label) == 1 else key
            figures[heading] = column
        return figures

    def _opening(self) -> str:
        return f"For each routine, {self._conditions()}"

    def declare_text(self) -> list[Block]:
        answer = [*enough_sentences(self._standings), standard_text(CLASSIC_THRESHOLD)]
        return [
            f"{self._opening()}.\n{' '.join(answer)}",
            self._grid(),
            self._columns_explained(),
            *self._findings(),
            self._note(),
        ]

    def _figure_columns(self) -> dict[str, list[str]]:
        """Return the printed columns of figures: a fair deck's, each routine's, and the margin."""
        columns = {"seen": ["0", *(rounded_down(one.seen) for one in self._standings), ""]}
        for heading, column in self._figures().items():
            values = [figure.written(figure.value) for figure in column]
            fair = column[0].written(column[0].fair) if _share_a_fair_value(column) else "varies"
            columns[heading] = [fair, *values, _widest_margin(column)]
        return columns

    def _grid(self) -> Grid:
        standings = self._standings
        columns = {
            "routine": [FAIR_DECK, *(one.routine for one in standings), "95% margin"],
            "verdict": ["(exact)", *(one.words for one in standings), "(at most)"],
            "distance": ["0", *(interval_text(one.lower, one.upper) for one in standings), ""],
        }
        figures = self._figure_columns()
        seconds = ["", *(seconds_cell(one.seconds) for one in standings), ""]
        rows = list(zip(*columns.values(), *figures.values(), seconds, strict=True))
        if not any(column[-1] for column in figures.values()):
            rows.pop()
        ranked = sum(one.is_ranked for one in standings)
        if ranked < len(standings) and len(standings) > 1:
            rows.insert(1 + ranked, ("not ranked:", *[""] * (len(rows[0]) - 1)))
        return Grid([*columns, *figures, "secs"], rows, text_columns=3)

    def _figures_grid(self) -> Grid:
        """Return the figures alone, for a report, whose ranking has the rest."""
        names = [FAIR_DECK, *(one.routine for one in self._standings), "95% margin, at most"]
        figures = self._figure_columns()
        rows = list(zip(names, *figures.values(), strict=True))
        return Grid(["routine", *figures], [row for row in rows if any(row[1:])])

    def _columns_explained(self) -> Glosses:
        columns = []
        for heading, column in self._figures().items():
            meanings = dict.fromkeys(figure.meaning for figure in column if figure.meaning)
            if meanings:
                columns.append(f"{heading} is the {', or '.join(meanings)}")
        if not columns:
            return Glosses.of([SEEN])
        return Glosses.of([SEEN, Term("other columns", "; ".join(columns))])

    def _findings(self) -> list[Block]:
        """Return which orderings are certain, and what gives each routine away."""
        findings = certain_order(self._standings)
        by_witness = defaultdict(list)
        for standing in self._standings:
            if standing.witness != NO_LOWER_BOUND.label:
                by_witness[witness_words(standing.witness)].append(standing.routine)
        flaws = [f"{words}: {'; '.join(rows)}" for words, rows in by_witness.items()]
        if flaws:
            findings.append(Bullets("What gives each away:", flaws))
        return findings

    def _note(self) -> Note:
        """Return what the table cannot show."""
        notes = [RANGES_NOTE]
        if not all(standing.is_ranked for standing in self._standings):
            notes.append(
                "A range up to 1 leaves open how good a routine is. To find whether it is enough "
                "for one game, give --game."
            )
        figures = [column[0] for column in self._figures().values()]
        notes += dict.fromkeys(figure.caveat for figure in figures if figure.caveat)
        notes.append(SECONDS_NOTE)
        if self.resolution >= 1:
            notes.append(TOO_FEW_TRIALS)
        elif any(one.lower == 0 and not one.is_ranked for one in self._standings):
            notes.append(
                f"A range from 0 is not proof: a distance below about {self.resolution:.2g} "
                "could have been missed, and so could any bias that no check looks for."
            )
        if self.repeated_cards:
            notes.append(
                "Distances and verdicts see only the kinds of the cards. Rising sequences, "
                "entropy and neighbours follow cards that look alike one by one, as if marked."
            )
        analyses = list(map(unshadowed, self.analyses.values()))
        notes += AnalysisPresenter(analyses[0]).notes_on_start()
        notes += notes_on_models(analyses)
        notes += [f"Left out: {reason}." for reason in analyses[0].skipped.values()]
        return Note("\n".join(notes))

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        intervals = pd.DataFrame(
            {
                "lower": [standing.lower for standing in self._standings],
                "upper": [standing.upper for standing in self._standings],
                "seen": [standing.seen for standing in self._standings],
                "words": [with_seconds(one.words, one.seconds) for one in self._standings],
            },
            pd.Index([standing.routine for standing in self._standings], name="routine"),
        )
        caption = "Each routine's distance from fair, as in the table"
        options = {"ranked": sum(standing.is_ranked for standing in self._standings)}
        return [
            Table(f"{name} ranking", self.table),
            Picture("intervals", caption, [Table(f"{name} intervals", intervals)], options),
        ]

    def _headline_picture(self, heading: str, column: list[Estimate]) -> Picture:
        """Return one column of figures as a panel to go beside the distances."""
        figures = pd.DataFrame(
            {
                "value": [figure.value for figure in column],
                "margin": [figure.margin for figure in column],
                "fair": column[0].fair,
                # An unshuffled row would squeeze all the others onto the fair line.
                "to_scale": [one.verdict is not Verdict.UNSHUFFLED for one in self._standings],
            }
        )
        meaning = column[0].meaning or heading
        options = {"title": heading, "meaning": meaning, "percent": "%" in column[0].format}
        return Picture("headlines", meaning, [Table(heading, figures)], options)

    def declare_chapter(self, context: ReportContext) -> Chapter:
        name = self.deck if context.is_one_of_several else ""
        on_deck = f" on {name}" if name else ""
        gallery = Gallery(self.declare_exhibits(name))
        evidence: list[Block | Gallery] = [
            f"{self._opening()}.",
            gallery,
            self._figures_grid(),
            self._columns_explained(),
            *self._findings(),
            self._note(),
        ]
        ranking = in_report_order(self._standings)
        entries = [
            Entry(
                self._routines[one.routine],
                unshadowed(self.analyses[one.routine]),
                _in_a_sentence(one),
            )
            for one in ranking
        ]
        lead = f"On {counted(self.cards, 'card')}, from {self._start()}:"
        return Chapter(
            title="How well do these routines shuffle?",
            answer=[Bullets(lead, enough_sentences(self._standings))],
            fine_print=[
                standard_text(CLASSIC_THRESHOLD),
                *notes_on_models(map(unshadowed, self.analyses.values())),
            ],
            overview=[Section(f"Ranking{on_deck}", whole_deck_ranking(ranking))],
            sections=[Section(f"What the decks show{on_deck}", evidence)],
            appendix=[
                Section(f"Each routine{on_deck}", [PICTURES_GUIDE]),
                *routine_sections(entries, self._setting, context.curves, name),
            ],
            method=[SIMULATION_METHOD, DISTANCE_METHOD],
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the distances, and on a new figure each headline figure beside them too."""
        from shufflestats.plots.rankings import ranking_panels

        if ax is None:
            figures = self._figures()
            ax, *panels = ranking_panels(len(self.table), len(figures), self._opening())
            for (heading, column), panel in zip(figures.items(), panels, strict=True):
                draw(self._headline_picture(heading, column), panel)
        return draw(self._pictures()[0], ax)


def _share_a_fair_value(column: list[Estimate]) -> bool:
    """Tell whether some figures have one fair value. Those of each routine's worst kind may not."""
    return len(np.unique([figure.fair for figure in column])) == 1


def _in_a_sentence(standing: Standing) -> str:
    """Return a routine's verdict and distance, and what gives it away."""
    if standing.upper == 0:
        return f"{standing.words.capitalize()}."
    distance = interval_text(standing.lower, standing.upper)
    sentence = f"{standing.words.capitalize()}: its distance is {distance}."
    if standing.witness != NO_LOWER_BOUND.label:
        sentence += f" What gives it away: {witness_words(standing.witness)}."
    return sentence


def _widest_margin(column: list[Estimate]) -> str:
    """Return the largest margin of some figures as text, or nothing if none has one."""
    widest = np.fmax.reduce([figure.margin for figure in column])
    written = replace(column[0], margin=widest).written_margin
    return f"±{written}" if written else ""
