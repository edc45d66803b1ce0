"""The result of `distance`, and how it is shown."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING

import pandas as pd

from shufflestats.core.exhibits import Chapter, Exhibit, Gallery, Note, Picture, Section, Table
from shufflestats.core.layout import Block, Bullets, counted, in_seconds
from shufflestats.plots import draw
from shufflestats.stats.estimate import rounded_down
from shufflestats.stats.power import ALPHA
from shufflestats.studies.enough import Readings, interval_text, reading_advice
from shufflestats.studies.model_notes import SECONDS_NOTE, caveats_among, notes_on_models
from shufflestats.studies.reportable import DISTANCE_METHOD, Reportable, ReportContext
from shufflestats.studies.run import Run
from shufflestats.studies.witness_text import method_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A lower bound this far above what statistics show deserves a word.
_HIDDEN = 0.05
_EXACT_TO = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Distance(Run, Reportable):
    """An interval that holds a routine's total variation distance from a fair shuffle.

    Attributes
    ----------
    lower, upper : float
        The two ends, 99% confident together. They are equal where the distance is exact, and
        `upper` is 1 where nothing is known.
    lower_method, upper_method : str
        What shows each end, in plain words, or "none".
    seen : float
        The lower bound from statistics of shuffled decks alone: what a watcher can see. NaN if
        the distance is exact, as then no decks are shuffled.
    analyzer : str or None
        The analyzer whose readings the distance is of, or None for the whole deck.
    precision : float
        The width that was aimed for.
    game : str or None
        The game that the distance is for, if any.
    seconds : float
        How long the routine takes by hand, or NaN.
    trials : int
        How many decks `seen` was measured on.
    routine, assumed, caveats, deck, start, cards, repeated_cards, seed, version
        As in `Analysis`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> interval = ss.distance("cut, riffle*8, strip", rng=1)
    >>> round(interval.upper, 3)
    0.167
    >>> interval.upper_method
    'an exact calculation, for riffle*8; the other steps can do no harm'
    """

    routine: str
    analyzer: str | None
    lower: float
    upper: float
    lower_method: str
    upper_method: str
    seen: float
    precision: float
    assumed: tuple[str, ...]
    caveats: tuple[str, ...] = field(default=(), kw_only=True)
    _readings: Readings | None
    # The nominal budget of one method.
    _budget: float
    game: str | None = field(default=None, kw_only=True)
    seconds: float = field(default=math.nan, kw_only=True)

    def _summary(self) -> str:
        subject = self.routine
        if self.analyzer is not None:
            subject += f", as {self.analyzer} sees it,"
        if self.lower == self.upper:
            return f"{subject} is {self._exact_text()} from fair (exact)."
        confidence = f"({1 - ALPHA:.0%} confident)"
        if self.upper < 1:
            return f"{subject} is {interval_text(self.lower, self.upper)} from fair {confidence}."
        if self.lower > 0:
            return f"{subject} is at least {rounded_down(self.lower)} from fair {confidence}."
        return f"{subject} shows no bias, but is not shown to be near fair either."

    def _exact_text(self) -> str:
        if 0 < self.lower < _EXACT_TO:
            return f"under {_EXACT_TO:g}"
        is_lost_in_rounding = 0 < self.lower < 0.001
        return f"{self.lower:.1g}" if is_lost_in_rounding else f"{self.lower:.3f}"

    def _findings(self) -> list[str]:
        """Return a sentence on each end of the interval, and on anything that falls short."""
        if self.lower == self.upper:
            return []
        lower = "No lower bound above 0 was found."
        if self.lower > 0:
            lower = f"The lower bound is shown by {method_words(self.lower_method)}."
        if self.lower - self.seen > _HIDDEN:
            lower += f" Our checks see at least {rounded_down(self.seen)} of it in shuffled decks."
        budget = f"its budget of about {self._budget:.0f} seconds"
        advice = "" if self.analyzer else f" {reading_advice(self.repeated_cards)}"
        if self.upper == 1:
            upper = (
                "Nothing bounds it from above, so it may be as far as 1: no method applies, or "
                f"none within {budget}."
            )
            return [lower, upper + advice]
        findings = [lower, f"The upper bound is shown by {method_words(self.upper_method)}."]
        if self.upper - self.lower > self.precision:
            findings.append(
                f"That is wider than the {self.precision:g} aimed for, as each method keeps to "
                f"{budget}, and some are loose.{advice}"
            )
        return findings

    def _opening(self) -> Block:
        findings = self._findings()
        if self._readings is not None:
            findings.append(self._readings.scope())
        return Bullets(self._summary(), findings) if findings else self._summary()

    def _note(self, distances: Sequence[Distance]) -> Note:
        notes = [f"{counted(self.cards, 'card')}, from {self._start()}; seed {self.seed}."]
        timed = [
            f"{one.routine} takes {in_seconds(one.seconds)}"
            for one in distances
            if not math.isnan(one.seconds)
        ]
        if timed:
            notes.append(f"{'; '.join(timed)}. {SECONDS_NOTE}")
        if self.repeated_cards and self.analyzer is None:
            notes.append("Only the kinds of the cards count.")
        return Note("\n".join(notes + notes_on_models(distances)))

    def declare_text(self) -> list[Block]:
        return [self._opening(), self._note([self])]

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        return [_picture_of([self], name)]

    def shares_chapter_with(self, other: Reportable) -> bool:
        if not isinstance(other, Distance):
            return False
        question = attrgetter("deck", "start", "analyzer", "game", "seed")
        return bool(question(other) == question(self))

    def declare_chapter(self, context: ReportContext) -> Chapter:
        distances: Sequence[Distance] = context.group
        heading = f"Distance from fair, on {counted(self.cards, 'card')}"
        if self.analyzer is not None:
            heading += f", as {self.analyzer} sees it"
        parts: list[Block | Gallery] = [one._opening() for one in distances]
        parts.append(Gallery([_picture_of(distances, "distance")]))
        parts.append(self._note(distances))
        return Chapter(
            title="How far from fair is this routine?",
            answer=[one._summary() for one in distances],
            fine_print=caveats_among(distances),
            sections=[Section(heading, parts)],
            method=[DISTANCE_METHOD],
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the interval on the scale from fair to farthest."""
        return draw(self._pictures()[0], ax)


def _picture_of(distances: Sequence[Distance], name: str) -> Picture:
    intervals = pd.DataFrame(
        {
            "lower": [one.lower for one in distances],
            "upper": [one.upper for one in distances],
            "seen": [math.nan if one.analyzer else one.seen for one in distances],
            "words": [interval_text(one.lower, one.upper) for one in distances],
        },
        pd.Index([one.routine for one in distances], name="routine"),
    )
    analyzer = distances[0].analyzer
    title = "Distance from fair" if analyzer is None else f"As {analyzer} sees it"
    options = {"title": title, "zoom": True}
    return Picture("intervals", "The distance from fair", [Table(name, intervals)], options)
