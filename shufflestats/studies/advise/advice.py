"""The result of `advise`, and how it is shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from shufflestats.core.exhibits import Chapter, Exhibit, Gallery, Note, Picture, Section, Table
from shufflestats.core.glosses import Glosses
from shufflestats.core.layout import Block, in_seconds
from shufflestats.plots import draw
from shufflestats.studies.game_ranking import (
    GameStanding,
    evidence_blocks,
    game_ranking,
    verdict_grid,
)
from shufflestats.studies.game_text import GAME_METHOD, GAME_SCOPE, GameVerdict, game_standard
from shufflestats.studies.model_notes import SECONDS_NOTE, notes_on_models
from shufflestats.studies.reportable import Reportable, ReportContext
from shufflestats.studies.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SEARCH_NOTE = (
    "The first row is the advice, and the others are plain routines of the same time. All were "
    "measured on fresh decks after a search, which may have missed a better routine."
)


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Run, Reportable):
    """A routine for a game, with its distance from fair as fresh decks show it.

    Attributes
    ----------
    routine : str
        What to do, in the routine notation.
    seconds : float
        How long that takes.
    lower, upper : float
        The two ends of the game's distance after it, 99% confident together with the tables.
    is_enough : bool
        Whether `upper` is below `within`. If not, this is the nearest to fair that was found.
    table : DataFrame
        A row for the advice, and then one for each plain routine of the same time: its ``seconds``,
        ``lower``, ``upper`` and ``verdict``, the analyzer that ``binds``, and each one's two ends.
        ``move`` is what a plain routine of the same time repeats.
    curves : DataFrame
        For each move by itself, the ``lower`` and ``upper`` end after so many ``repeats`` and
        ``seconds``.
    game, time_allowed, within
        What was asked.
    assumed, caveats, start, deck, cards, repeated_cards, trials, seed, version
        As in `Analysis`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> advice = ss.advise("magic", seconds=6, trials=2000, rng=1)
    >>> advice.is_enough, advice.seconds <= 6
    (False, True)
    """

    game: str
    routine: str
    seconds: float
    lower: float
    upper: float
    is_enough: bool
    table: pd.DataFrame
    curves: pd.DataFrame
    time_allowed: float | None
    within: float
    assumed: tuple[str, ...]
    caveats: tuple[str, ...]
    _title: str
    _standings: tuple[GameStanding, ...]
    # A quicker or simpler routine that is enough too, with its seconds.
    _alternative: str | None

    def _opening(self) -> str:
        """Return what to do, and what that gives in chances that players know."""
        advised = self._standings[0]
        time = "" if self.time_allowed is None else f" in {in_seconds(self.time_allowed)}"
        if advised.verdict is GameVerdict.UNSURE:
            return (
                f"For {self._title}, nothing that we found{time} is shown to be enough, though "
                f"more --trials may settle it. {advised.timed} gives {advised.in_play}."
            )
        if not self.is_enough:
            are_all_too_little = all(
                one.verdict is GameVerdict.NOT_ENOUGH for one in self._standings
            )
            verdict = "enough" if are_all_too_little else "shown to be enough"
            remedy = "other moves" if self.time_allowed is None else "more time, or other moves"
            return (
                f"For {self._title}, nothing that we found{time} is {verdict}; try {remedy}. "
                f"None is shown to do better than {advised.timed}, which gives {advised.in_play}."
            )
        opening = (
            f"For {self._title}{time}, do {advised.timed}: it is enough, and gives "
            f"{advised.in_play}."
        )
        if self._alternative is not None:
            return f"{opening} {self._alternative} is enough too."
        if self.time_allowed is None:
            return f"{opening} Nothing much quicker was shown to be."
        return opening

    def declare_text(self) -> list[Block]:
        return [
            self._opening(),
            Glosses(game_standard(self.within)),
            verdict_grid(self._standings),
            *evidence_blocks(self._standings),
            self._note(),
        ]

    def _note(self) -> Note:
        advised = self._standings[0].distance
        notes = [
            _SEARCH_NOTE,
            f"For the advice, {self._conditions(advised.decks)}.",
            GAME_SCOPE,
            SECONDS_NOTE,
        ]
        return Note("\n".join(notes + notes_on_models([self])))

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        tables = [Table(f"{name} curves", self.curves), Table(name, self.table)]
        title = f"Distance from fair, for {self._title}"
        options = {"title": title, "threshold": self.within}
        return [Picture("advice", f"{title}, against the seconds spent", tables, options)]

    def declare_chapter(self, context: ReportContext) -> Chapter:
        gallery = Gallery(self.declare_exhibits(f"advice {self.game}"))
        ranking = game_ranking(self._standings, self.within)
        evidence: list[Block | Gallery] = [gallery, *evidence_blocks(self._standings), self._note()]
        return Chapter(
            title="How should I shuffle?",
            answer=[self._opening()],
            fine_print=[game_standard(self.within), *notes_on_models([self])],
            overview=[Section(f"Advice for {self._title}, beside plain routines", ranking)],
            sections=[Section(f"What lies behind the advice for {self._title}", evidence)],
            method=[GAME_METHOD],
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each plain routine's distance against its seconds, and mark the advice."""
        return draw(self._pictures()[0], ax)
