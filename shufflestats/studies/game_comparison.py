"""The result of `compare` for a game, and how it is shown."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from shufflestats.core.exhibits import Chapter, Exhibit, Gallery, Note, Section, Table
from shufflestats.core.glosses import Glosses
from shufflestats.core.layout import Block
from shufflestats.plots import draw
from shufflestats.studies.comparison import Comparison
from shufflestats.studies.game_ranking import (
    GameStanding,
    evidence_blocks,
    game_ranking,
    ranking_picture,
    verdict_grid,
)
from shufflestats.studies.game_text import (
    GAME_METHOD,
    GAME_SCOPE,
    GameVerdict,
    bounds_text,
    game_standard,
)
from shufflestats.studies.model_notes import SECONDS_NOTE, notes_on_models
from shufflestats.studies.reportable import SIMULATION_METHOD, ReportContext
from shufflestats.studies.routine_sections import PICTURES_GUIDE, Entry, routine_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class GameComparison(Comparison):
    """Routines ranked by what a game sees. It has all that `Comparison` has.

    Attributes
    ----------
    table : DataFrame
        The game's distance lies from ``game_lower`` to ``game_upper``, and the rows are in the
        order of the latter. ``game_verdict`` says whether that is within `threshold`, and ``binds``
        names the analyzer that shows the most bias. Each analyzer has its own two ends, such as
        ``draws_lower``. ``distance``, ``upper`` and ``verdict`` are still those of the whole deck.
    threshold : float
        The distance that counts as enough.

    Examples
    --------
    >>> import shufflestats as ss
    >>> table = ss.compare(["riffle*4", "fisher_yates"], 2000, game="bridge", rng=1).table
    >>> table["game_verdict"].to_dict()
    {'fisher_yates': 'enough', 'riffle*4': 'not enough'}
    """

    threshold: float = field(kw_only=True)
    _title: str = field(kw_only=True)
    _ranking: tuple[GameStanding, ...] = field(kw_only=True)

    def _verdicts(self) -> str:
        """Return which routine to use, and what it gives in chances that players know."""
        ranking = self._ranking
        enough = [one for one in ranking if one.is_enough]
        too_little = [one for one in ranking if one.verdict is GameVerdict.NOT_ENOUGH]
        lead = f"For {self._title},"
        if len(ranking) == 1:
            (only,) = ranking
            return f"{lead} {only.timed} is {only.verdict}: it gives {only.in_play}."
        if enough:
            chosen = _quickest(enough)
            are_several_by_hand = sum(not math.isnan(one.seconds) for one in enough) > 1
            claim = (
                "the quickest here that is shown to be enough" if are_several_by_hand else "enough"
            )
            sentence = f"{lead} {chosen.timed} is {claim}: it gives {chosen.in_play}."
            if too_little:
                flaw = too_little[0].distance.telltale
                sentence += f" {too_little[0].timed} is not enough: it gives {flaw}."
            return sentence
        verdict = "shown to be enough; more --trials may settle it"
        if len(too_little) == len(ranking):
            verdict = "enough; the advise command looks for a routine that is"
        chosen = _quickest([one for one in ranking if not ranking[0].beats(one)])
        return (
            f"{lead} none of these is {verdict}. None is shown to do better than {chosen.timed}, "
            f"which gives {chosen.in_play}."
        )

    def declare_text(self) -> list[Block]:
        return [
            self._verdicts(),
            Glosses(game_standard(self.threshold)),
            verdict_grid(self._ranking),
            *evidence_blocks(self._ranking),
            self._note(),
        ]

    def _note(self) -> Note:
        most_decks = max(one.distance.decks for one in self._ranking)
        notes = [
            f"For each routine, up to {self._conditions(most_decks)}.",
            GAME_SCOPE,
            SECONDS_NOTE,
        ]
        return Note("\n".join(notes + notes_on_models(self.analyses.values())))

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        picture = ranking_picture(self._ranking, self._title, self.threshold, name)
        return [Table(f"{name} ranking", self.table), picture]

    def declare_chapter(self, context: ReportContext) -> Chapter:
        name = f"{self.game} {self.deck}" if context.is_one_of_several else ""
        where = f" for {self._title}" + (f", on {self.deck}" if name else "")
        entries = []
        for one in self._ranking:
            verdict = (
                f"{one.verdict.capitalize()}: its distance is {bounds_text(one.lower, one.upper)}."
            )
            entries.append(Entry(self._routines[one.routine], self.analyses[one.routine], verdict))
        evidence: list[Block | Gallery] = [
            Gallery(self.declare_exhibits(name)),
            *evidence_blocks(self._ranking),
            self._note(),
        ]
        return Chapter(
            title="Which of these routines is enough?",
            answer=[f"On {self.deck}: {self._verdicts()}" if name else self._verdicts()],
            fine_print=[game_standard(self.threshold), *notes_on_models(self.analyses.values())],
            overview=[Section(f"Ranking{where}", game_ranking(self._ranking, self.threshold))],
            sections=[Section(f"What the decks show{where}", evidence)],
            # Curves of the whole deck would give a second answer, to a question that was not asked.
            appendix=[
                Section(f"Each routine{where}", [PICTURES_GUIDE]),
                *routine_sections(entries, self._setting, None, name),
            ],
            method=[SIMULATION_METHOD, GAME_METHOD],
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each routine's interval, with the threshold across them."""
        return draw(self._pictures()[0], ax)


def _quickest(standings: list[GameStanding]) -> GameStanding:
    """Return the quickest of some routines by hand, or the first if no hand can do any."""
    by_hand = [one for one in standings if not math.isnan(one.seconds)]
    return min(by_hand, key=lambda one: one.seconds, default=standings[0])
