"""The result of `distance` for a game, and how it is shown."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from shufflestats.core.exhibits import Chapter, Exhibit, Gallery, Note, Picture, Section, Table
from shufflestats.core.glosses import Glosses
from shufflestats.core.layout import Block
from shufflestats.distance.sights import GameDistance
from shufflestats.studies.distance_interval import Distance
from shufflestats.studies.game_text import (
    GAME_METHOD,
    GAME_SCOPE,
    GameVerdict,
    bounds_text,
    checks_explained,
    game_standard,
    sights_list,
    with_seconds,
)
from shufflestats.studies.model_notes import SECONDS_NOTE, notes_on_models
from shufflestats.studies.reportable import Reportable, ReportContext


@dataclass(frozen=True, eq=False, repr=False)
class DistanceForGame(Distance):
    """The distance of what a game sees. It has all that `Distance` has.

    Attributes
    ----------
    verdict : {"enough", "not enough", "not shown to be enough"}
        Whether the interval lies below `threshold`, above it, or across it.
    threshold : float
    table : DataFrame
        For each analyzer, the ``lower`` and ``upper`` end of its distance, and a familiar ``event``
        with its ``chance``, 95% ``margin`` and ``fair`` chance.
    binds : str or None
        The analyzer that shows the most bias, if any shows some.

    Examples
    --------
    >>> import shufflestats as ss
    >>> interval = ss.distance("riffle*5", game="bridge", precision=0.05, rng=1)
    >>> interval.verdict, interval.binds
    ('not enough', 'key_card')
    """

    verdict: str = field(kw_only=True)
    threshold: float = field(kw_only=True)
    table: pd.DataFrame = field(kw_only=True)
    binds: str | None = field(kw_only=True)
    _title: str = field(kw_only=True)
    _distance: GameDistance = field(kw_only=True)

    def _summary(self) -> str:
        chance = self._distance.in_play(self.verdict == GameVerdict.NOT_ENOUGH)
        routine = with_seconds(self.routine, self.seconds)
        return (
            f"For {self._title}, {routine} is {self.verdict}: it gives {chance}. "
            f"Its distance from fair is {bounds_text(self.lower, self.upper)}."
        )

    def _note(self, distances: Sequence[Distance]) -> Note:
        notes = [f"{self._conditions()}."]
        if self.upper - self.lower > self.precision:
            notes.append(
                f"The work keeps to a budget, so the {self.precision:g} aimed for was missed."
            )
        notes.append(GAME_SCOPE)
        if not math.isnan(self.seconds):
            notes.append(SECONDS_NOTE)
        return Note("\n".join(notes + notes_on_models(distances)))

    def declare_text(self) -> list[Block]:
        return [
            self._summary(),
            Glosses(game_standard(self.threshold)),
            sights_list(self._distance, "Each check's distance"),
            checks_explained(self._distance.sights),
            self._note([self]),
        ]

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        words = list(map(bounds_text, self.table["lower"], self.table["upper"]))
        intervals = Table(name, self.table.assign(seen=math.nan, words=words))
        title = f"{self.routine}, for {self._title}"
        options = {"title": title, "zoom": True, "threshold": self.threshold, "noun": "check"}
        return [Picture("intervals", "The distance of each check", [intervals], options)]

    def shares_chapter_with(self, other: Reportable) -> bool:
        return False

    def declare_chapter(self, context: ReportContext) -> Chapter:
        gallery = Gallery(self.declare_exhibits(f"distance {self.routine}"))
        return Chapter(
            title="Is this routine enough?",
            answer=[self._summary()],
            fine_print=[game_standard(self.threshold), *self.caveats],
            sections=[
                Section(f"{self.routine}, for {self._title}", [*self.declare_text(), gallery])
            ],
            method=[GAME_METHOD],
        )
