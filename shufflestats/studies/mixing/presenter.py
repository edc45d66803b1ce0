"""The words, tables and pictures of a `Mixing`."""

import math
from dataclasses import replace

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Note
from shufflestats.result import Presenter
from shufflestats.studies.common.assessment_wording import (
    DISTANCE_METHOD,
    GAME_METHOD,
    GAME_SCOPE,
    RANGES_NOTE,
    readings_scope,
    standard_text,
    terms_of_watcher,
)
from shufflestats.studies.common.curve_wording import scale_options
from shufflestats.studies.common.tracker import led_by_tracker
from shufflestats.studies.common.wording import (
    SECONDS_NOTE,
    assumptions,
    cards_text,
    conditions,
    start_glosses,
)
from shufflestats.studies.mixing import answers, tables
from shufflestats.studies.mixing.result import Mixing


class MixingPresenter(Presenter[Mixing], of=Mixing):
    """Says how many repeats are enough. Several curves share one table and one picture."""

    title = "How many shuffles does it take?"
    _gives_seconds = True

    def shares_document_with(self, other: Mixing) -> bool:
        def question(one: Mixing) -> tuple[object, ...]:
            criterion = one._curve.criterion
            return (
                conditions(one),
                one.game,
                one.yardstick,
                criterion.threshold,
                criterion.standard,
                criterion.is_classic_mark,
                *criterion.readings,
            )

        return question(other) == question(self.result)

    def answer(self) -> str:
        """Return in a few words how many repeats are enough."""
        return answers.in_a_few_words(self.result)

    def document(self) -> Document:
        first = self.result
        noun = "mixing" if first.measure == "distance" else first.measure
        stored = [StoredTable(f"{noun} {one.routine}", one.table) for one in self.results]
        pictures = self._pictures_of(stored)
        screen = self._screen()
        sees_kinds = first.repeated_cards and first._curve.criterion.is_whole_deck
        has_seconds = any(not math.isnan(one.seconds) for one in self.results)
        has_seconds &= self._gives_seconds
        closing = [
            cards_text(first),
            "Cards that look alike are not told apart." if sees_kinds else "",
            *screen.closing,
            *assumptions(self.results, has_seconds, (one._step for one in self.results)),
            f"Seed {first.seed}.",
        ]
        screen = replace(screen, closing=closing, picture=pictures[0])
        tracked = {name: each for one in self.results for name, each in one.hi_lo.items()}
        return led_by_tracker(self._with_details(screen, pictures), tracked)

    def _with_details(self, screen: Document, pictures: list[Picture]) -> Document:
        first = self.result
        criterion = first._curve.criterion
        heading = (
            f"How the repeats were measured, for {criterion.title or f'{first.cards:,} cards'}"
        )
        steps = [Section(f"Repeats of {one.routine}", tables.in_full(one)) for one in self.results]
        how = Section(heading, [Gallery(pictures), *self._notes(), start_glosses(first)])
        used = [*screen.terms, *terms_of_watcher(criterion)]
        method = DISTANCE_METHOD if first.game is None else GAME_METHOD
        return replace(screen, terms=used, sections=[*steps, how], method=method)

    def _screen(self) -> Document:
        """Return the answer, the table, and the closing sentences that are particular to those."""
        is_alone = len(self.results) == 1
        return answers.for_one(self.result) if is_alone else answers.for_several(self.results)

    def _notes(self) -> list[Part]:
        """Return what was run, and what it could miss."""
        first = self.result
        curve = first._curve
        decks = max(one.decks for each in self.results for one in each._curve.assessments)
        scope, used = readings_scope(curve.criterion)
        notes = [*scope, f"{conditions(first)}.", RANGES_NOTE]
        if first.game is not None:
            notes, used = [f"Up to {conditions(first, decks)}.", GAME_SCOPE], []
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
        if not math.isnan(first.seconds):
            notes.append(SECONDS_NOTE)
        notes.insert(0, standard_text(curve.judged_for_enough.criterion))
        return [Note("\n".join(notes)), Glosses(terms.DISTANCE, *used)]

    def exhibits(self, name: str = "") -> list[Exhibit]:
        return list(self._pictures_of([StoredTable(name, self.result.table)]))

    def _pictures_of(self, stored: list[StoredTable]) -> list[Picture]:
        """Return the pictures of the curves, each of which has one of the `stored` tables."""
        first = self.result
        criterion = first._curve.criterion
        routines = [one.routine for one in self.results]
        distances: dict[str, object] = {"names": routines, **scale_options(first._curve)}
        if criterion.is_whole_deck:
            return [Picture("distance_curves", "Distance from fair by repeats", stored, distances)]
        if first.game is not None:
            title = distances["title"] = f"Distance from fair, for {criterion.title}"
            return [Picture("distance_curves", f"{title}, by repeats", stored, distances)]
        options = {
            "names": routines,
            "meaning": first.yardstick,
            "percent": "%" in first._figures[0].format,
            "title": "The figure judged by" if len(criterion.readings) == 1 else "The first figure",
        }
        figure = Picture("figure_curves", f"The {first.yardstick}, by repeats", stored, options)
        if not first._has_bounds:
            return [figure]
        judges = " and ".join(criterion.readings)
        title = distances["title"] = f"Distance from fair, by {judges} alone"
        return [Picture("distance_curves", f"{title}, by repeats", stored, distances), figure]


def _has_inherited_upper_bounds(mixing: Mixing) -> bool:
    upper = mixing.table["upper"][mixing.table["exact"].isna()]
    return bool(((upper < 1) & (upper.diff() == 0)).any())
