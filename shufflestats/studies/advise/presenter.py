"""The words and the picture of an `Advice`."""

from shufflestats.core import terms
from shufflestats.core.document import Document, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Note, in_seconds
from shufflestats.core.terms import Term
from shufflestats.distance.assessment import SHARP, Verdict
from shufflestats.result import Presenter
from shufflestats.shuffles import Marry, Pile, Split, Stepladder
from shufflestats.shuffles.grabs import ShoePass
from shufflestats.shuffles.parts import single_steps
from shufflestats.studies.advise.result import Advice, Change
from shufflestats.studies.common.assessment_wording import (
    GAME_METHOD,
    GAME_SCOPE,
    flaw_text,
    ideal_hands_note,
    in_play,
    other_standard,
    other_verdict,
    standard_text,
    terms_in_play,
    timed,
    with_seconds,
)
from shufflestats.studies.common.ranking_wording import game_evidence, overview
from shufflestats.studies.common.wording import (
    SECONDS_NOTE,
    assumed_note,
    conditions,
    start_glosses,
)

_SEARCH_NOTE = (
    "The first row is the advice, and the others are plain routines of the same time, or the one "
    "in use. All were measured on fresh decks after a search, which may have missed a better "
    "routine."
)


_IN_PARTS: dict[type, Term] = {
    Split: Term(
        "split(k, moves)", "cut the deck into k even parts, do the moves to each, and restack them"
    ),
    Pile: Term("pile(k)", "deal the cards round into k piles, and stack those"),
    Marry: Term(
        "marry",
        "cut the deck in two. Take a grab of cards from each half, riffle them together, and put "
        "them on a new stack, until the halves are used up",
    ),
    Stepladder: Term(
        "stepladder",
        "cut the deck in two, and riffle a grab from each half together. Then riffle a grab from "
        "the top of that stack with a grab from each half in turn",
    ),
}
_REAL_HANDS = (
    "Every figure here is the worse of two: with neat riffles and mashes, and with those that real "
    "hands were measured to do."
)


class AdvicePresenter(Presenter[Advice], of=Advice):
    """Says what to do, and sets that beside plain routines of the same time."""

    title = "How should I shuffle?"

    def document(self) -> Document:
        advice = self.result
        ranking = advice._ranking
        advised = ranking.assessments[0]
        game = ranking.criterion.title
        in_use = [] if advice._change is None else [advice._change.in_use]
        notes = [_SEARCH_NOTE, f"For the advice, {conditions(advice, advised.decks)}."]
        evidence = [
            Gallery(self.exhibits(f"advice {advice.game}")),
            *game_evidence(ranking),
            Note("\n".join([*notes, GAME_SCOPE, SECONDS_NOTE])),
            start_glosses(advice),
        ]
        return Document(
            [f"{self._answer()}\n{self._by_the_other_standard()}"],
            [
                standard_text(ranking.criterion),
                *self._for_whose_hands(),
                *advice.caveats,
                *assumed_note([advice]),
            ],
            [terms.DISTANCE, *terms_in_play([advised, *in_use]), *_moves_explained(advice)],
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
        if advice._change is not None:
            answer = self._change(advice._change, f"For {game}{time},", routine)
        if advice._alternative is not None and advice._alternative.routine != advice.routine:
            return f"{answer} {timed(advice._alternative)} is enough too."
        return (
            answer if advice._change else f"{answer} Nothing much quicker was shown to be enough."
        )

    def _change(self, change: Change, lead: str, routine: str) -> str:
        """Return what to change of the routine in use, and why."""
        advice, in_use = self.result, change.in_use
        name = with_seconds(str(advice.improve), in_use.seconds)
        if in_use.is_enough:
            return f"{lead} {name} is enough as it is: it gives {in_play(in_use)}."
        edits = [f"adds {' and '.join(change.added)}"] if change.added else []
        edits += ["puts the steps in another order"] if change.moves_steps else []
        more = advice.seconds - in_use.seconds
        cost = f"for {in_seconds(more)} more" if change.added else "in the same time"
        why = f": {flaw_text(in_use)}" if in_use.is_too_little else ""
        return (
            f"{lead} do {routine}: it is enough. That {', and '.join(edits)}, {cost}. "
            f"As it is, {name} is {in_use.verdict}{why}."
        )

    def _by_the_other_standard(self) -> str:
        advice = self.result
        criterion = advice._ranking.criterion
        other = None if criterion.beside is None else advice._by_standard[criterion.beside.standard]
        in_use = None if advice._change is None else advice._change.in_use.beside
        if in_use is not None and in_use.is_enough and criterion.standard == SHARP:
            return other_standard(criterion, f"{advice.improve} is enough as it is")
        if other is None or other.routine == advice.routine:
            return other_verdict(criterion, other)
        return other_standard(criterion, f"{timed(other)} is enough")

    def _for_whose_hands(self) -> list[str]:
        advice = self.result
        lines = [_REAL_HANDS] if advice._is_for_real_hands else ideal_hands_note([advice._shuffle])
        if any(isinstance(step, ShoePass) for step in single_steps(advice._shuffle)):
            lines.append("The riffles within marry and stepladder are ideal: none was measured.")
        if advice.cards > advice.hold:
            lines.append(f"No move shuffles more than {advice.hold:,} cards at once (see --hold).")
        return lines

    def exhibits(self, name: str = "") -> list[Exhibit]:
        advice = self.result
        tables = [StoredTable(f"{name} curves", advice.curves), StoredTable(name, advice.table)]
        title = f"Distance from fair, for {advice._ranking.criterion.title}"
        options = {"title": title, "threshold": advice.within}
        return [Picture("advice", f"{title}, against the seconds spent", tables, options)]


def _moves_explained(advice: Advice) -> list[Term]:
    """Return how to do the moves of the advice that work on a large deck in parts."""
    steps = single_steps(advice._shuffle) if advice.cards > advice.hold else ()
    return [_IN_PARTS[type(step)] for step in steps if type(step) in _IN_PARTS]
