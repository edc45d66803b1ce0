"""How `compare` and `advise` put a ranking in tables and pictures."""

import math
from collections.abc import Container, Sequence

import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Glosses, Part
from shufflestats.core.exhibits import Picture, StoredTable
from shufflestats.core.layout import Block, Bullets, Grid, RankingGrid
from shufflestats.distance.assessment import Assessment
from shufflestats.distance.ranking import Ranking
from shufflestats.studies.common.assessment_wording import (
    WORST_CHECK,
    check_cells,
    in_play,
    interval_text,
    margin_text,
    other_standard,
    seconds_cell,
    terms_in_play,
    with_seconds,
)


def ranking_grid(ranking: Ranking, unshuffled: Container[str] = ()) -> RankingGrid:
    """Return each routine's verdict, distance and seconds. Some leave the deck `unshuffled`."""
    rows = ranking.assessments
    words = {
        "routine": [one.routine for one in rows],
        "verdict": [
            "unshuffled" if one.routine in unshuffled and one.is_too_little else one.verdict.value
            for one in rows
        ],
        "distance": [interval_text(one.lower, one.upper) for one in rows],
    }
    return RankingGrid.of(words, {"seconds": [seconds_cell(one.seconds) for one in rows]})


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
    """Return what each routine gives in play, its checks, and what is certain of the order."""
    rows = ranking.assessments
    margin = margin_text(event for one in rows for event in (one.usual_event, one.worst_event))
    header = ["distance by check", WORST_CHECK, *rows[0].checks]
    cells = [[one.routine, *check_cells(one)] for one in rows]
    others = [f"{one.routine} is {one.beside.verdict}" for one in rows if one.beside is not None]
    return [
        Bullets(f"In play ({margin}):", [f"{one.routine}: {in_play(one)}." for one in rows]),
        Glosses(*terms_in_play(rows)),
        Grid(header, cells, len(header)),
        Glosses(terms.DISTANCE, *ranking.criterion.terms),
        other_standard(ranking.criterion, "; ".join(others)) if others else "",
        *certain_order(ranking),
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
