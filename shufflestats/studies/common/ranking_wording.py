"""How `compare` and `advise` put a ranking in tables and pictures."""

import math
from collections.abc import Sequence

import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Glosses, Part
from shufflestats.core.exhibits import Picture, StoredTable
from shufflestats.core.layout import Block, Bullets, Grid, Note, RankingGrid
from shufflestats.core.terms import Term
from shufflestats.distance.assessment import Assessment, Verdict
from shufflestats.distance.ranking import Ranking
from shufflestats.studies.common.assessment_wording import (
    RANGES_NOTE,
    WORST_CHECK,
    check_cells,
    in_play,
    interval_text,
    margin_text,
    seconds_cell,
    terms_in_play,
    with_seconds,
)
from shufflestats.studies.common.wording import SECONDS_NOTE

_PLACE = Term(
    "place",
    "where a routine stands, 1 being nearest fair. Where ranges overlap, it may have any of "
    "several places, whatever the order of the rows",
)
_ROUTINE = Term("routine", "a way of shuffling, in which *7 means seven times over")
_IS_ENOUGH = {Verdict.ENOUGH: "yes", Verdict.UNSURE: "not shown", Verdict.NOT_ENOUGH: "no"}


def overview(ranking: Ranking, unshuffled: Sequence[str] = ()) -> list[Part]:
    """Return the ranking that a report opens with. Some routines leave the deck `unshuffled`."""
    places = ranking.places
    rows = []
    for one in ranking.assessments:
        best, worst = places[one.routine]
        place = str(best) if best == worst else f"{best}-{worst}"
        is_enough = _IS_ENOUGH[one.verdict]
        if one.routine in unshuffled and one.is_too_little:
            is_enough += ": unshuffled"
        distance = interval_text(one.lower, one.upper)
        rows.append((one.routine, place, is_enough, seconds_cell(one.seconds), distance))
    header = ["routine", "place", "enough?", "seconds", "distance"]
    threshold = ranking.criterion.threshold
    farthest = max(threshold, *(one.upper for one in ranking.assessments))
    spans = [(one.lower / farthest, one.upper / farthest) for one in ranking.assessments]
    return [
        RankingGrid(header, rows, len(header), spans, threshold / farthest),
        Note(f"{RANGES_NOTE}\n{SECONDS_NOTE}"),
        Glosses(_ROUTINE, _PLACE, terms.DISTANCE),
    ]


def certain_order(ranking: Ranking) -> list[Block]:
    """Return what is certain of the order of the rows."""
    rows = ranking.assessments
    orderings = [
        sentence
        for place, one in enumerate(rows)
        if (sentence := _whom_it_beats(one, rows, rows[place + 1 :]))
    ]
    if orderings:
        return [Bullets("Of the order of the rows, only this is certain:", orderings)]
    return ["No routine here is shown to be better than another."] if len(rows) > 1 else []


def _whom_it_beats(one: Assessment, rows: Sequence[Assessment], later: Sequence[Assessment]) -> str:
    beaten = [other.routine for other in rows if one.beats(other)]
    if not beaten:
        return ""
    below = [other.routine for other in later]
    spared = [routine for routine in below if routine not in beaten]
    whom = "; ".join(beaten)
    if len(beaten) > len(spared) + 1 and set(beaten) <= set(below):
        whom = "every row below it"
        if spared:
            whom += f" except perhaps {'; '.join(spared)}"
    return f"{one.routine} beats {whom}"


def game_evidence(ranking: Ranking) -> list[Part]:
    """Return each routine's verdict, its checks, what is certain of the order, and its chances."""
    rows = ranking.assessments
    titles = ["routine", "verdict", "distance", "seconds"]
    verdicts = [
        [one.routine, one.verdict, interval_text(one.lower, one.upper), seconds_cell(one.seconds)]
        for one in rows
    ]
    if (other := ranking.criterion.beside) is not None:
        titles[1] = ranking.criterion.standard
        titles.insert(3, other.standard)
        for cells, one in zip(verdicts, rows, strict=True):
            cells.insert(3, one.both[-1].verdict)
    header = ["distance by check", WORST_CHECK, *rows[0].checks]
    margin = margin_text(event for one in rows for event in (one.usual_event, one.worst_event))
    return [
        Grid(titles, verdicts, text_columns=len(titles) - 1),
        Glosses(terms.DISTANCE),
        Grid(header, [[one.routine, *check_cells(one)] for one in rows], len(header)),
        Glosses(*ranking.criterion.terms),
        *certain_order(ranking),
        Bullets(f"In play ({margin}):", [f"{one.routine} gives {in_play(one)}." for one in rows]),
        Glosses(*terms_in_play(rows)),
    ]


def ranking_picture(
    ranking: Ranking, name: str, words: Sequence[str], seen: Sequence[float] = (), **options: object
) -> Picture:
    """Return the picture of each routine's interval, with its `words` and what was `seen` of it."""
    rows = ranking.assessments
    columns = {
        "lower": [one.lower for one in rows],
        "upper": [one.upper for one in rows],
        "seen": seen or math.nan,
        "words": [with_seconds(text, one.seconds) for text, one in zip(words, rows, strict=True)],
    }
    intervals = pd.DataFrame(columns, pd.Index([one.routine for one in rows], name="routine"))
    caption = "Each routine's distance from fair, as in the table"
    return Picture("intervals", caption, [StoredTable(f"{name} intervals", intervals)], options)
