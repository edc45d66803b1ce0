"""The words and the picture of an `Advice`."""

from shufflestats.core import terms
from shufflestats.core.document import Document, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Note, in_seconds
from shufflestats.distance.assessment import Verdict
from shufflestats.result import Presenter
from shufflestats.studies.advise.result import Advice
from shufflestats.studies.common.assessment_wording import (
    GAME_METHOD,
    GAME_SCOPE,
    in_play,
    standard_text,
    terms_in_play,
    timed,
)
from shufflestats.studies.common.ranking_wording import game_evidence, overview
from shufflestats.studies.common.wording import (
    SECONDS_NOTE,
    assumed_note,
    conditions,
    start_glosses,
)

_SEARCH_NOTE = (
    "The first row is the advice, and the others are plain routines of the same time. All were "
    "measured on fresh decks after a search, which may have missed a better routine."
)


class AdvicePresenter(Presenter[Advice], of=Advice):
    """Says what to do, and sets that beside plain routines of the same time."""

    title = "How should I shuffle?"

    def document(self) -> Document:
        advice = self.result
        ranking = advice._ranking
        advised = ranking.assessments[0]
        game = ranking.criterion.title
        notes = [_SEARCH_NOTE, f"For the advice, {conditions(advice, advised.decks)}."]
        evidence = [
            Gallery(self.exhibits(f"advice {advice.game}")),
            *game_evidence(ranking),
            Note("\n".join([*notes, GAME_SCOPE, SECONDS_NOTE])),
            start_glosses(advice),
        ]
        return Document(
            [self._answer()],
            [standard_text(ranking.criterion), *advice.caveats, *assumed_note([advice])],
            [terms.DISTANCE, *terms_in_play([advised])],
            Section(f"Advice for {game}, beside plain routines", overview(ranking)),
            [Section(f"What lies behind the advice for {game}", evidence)],
            method=GAME_METHOD,
        )

    def _answer(self) -> str:
        """Return what to do, and what that gives in chances that players know."""
        advice = self.result
        rows = advice._ranking.assessments
        game = advice._ranking.criterion.title
        routine, gives = timed(rows[0]), in_play(rows[0])
        time = "" if advice.time_allowed is None else f" in {in_seconds(advice.time_allowed)}"
        if rows[0].verdict is Verdict.UNSURE:
            return (
                f"For {game}, nothing that we found{time} is shown to be enough, though "
                f"more --trials may settle it. {routine} gives {gives}."
            )
        if not advice.is_enough:
            verdict = "enough" if all(one.is_too_little for one in rows) else "shown to be enough"
            remedy = "other moves" if advice.time_allowed is None else "more time, or other moves"
            return (
                f"For {game}, nothing that we found{time} is {verdict}; try {remedy}. "
                f"None is shown to do better than {routine}, which gives {gives}."
            )
        answer = f"For {game}{time}, do {routine}: it is enough, and gives {gives}."
        if advice._alternative is not None:
            return f"{answer} {timed(advice._alternative)} is enough too."
        if advice.time_allowed is None:
            return f"{answer} Nothing much quicker was shown to be."
        return answer

    def exhibits(self, name: str = "") -> list[Exhibit]:
        advice = self.result
        tables = [StoredTable(f"{name} curves", advice.curves), StoredTable(name, advice.table)]
        title = f"Distance from fair, for {advice._ranking.criterion.title}"
        options = {"title": title, "threshold": advice.within}
        return [Picture("advice", f"{title}, against the seconds spent", tables, options)]
