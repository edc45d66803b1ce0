"""Routines ranked by what a game sees, as `compare` and `advise` show them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from shufflestats.core.exhibits import Picture, Table
from shufflestats.core.layout import Block, Bullets, Grid
from shufflestats.distance.sights import GameDistance
from shufflestats.studies.game_text import (
    WORST_CHECK,
    GameVerdict,
    bounds_text,
    checks_explained,
    distance_cells,
    distance_columns,
    margin_text,
    seconds_cell,
    with_seconds,
)
from shufflestats.studies.ranking import Bounded, certain_order, ranking_of

_ENOUGH_CELLS = {
    GameVerdict.ENOUGH: "yes",
    GameVerdict.UNSURE: "not shown",
    GameVerdict.NOT_ENOUGH: "no",
}


@dataclass(frozen=True)
class GameStanding(Bounded):
    """One routine's interval for a game, with all its `distance` shows, and its `seconds`."""

    seconds: float
    distance: GameDistance
    verdict: GameVerdict

    @classmethod
    def of(
        cls, routine: str, seconds: float, distance: GameDistance, threshold: float
    ) -> "GameStanding":
        """Return the standing of a routine, where `threshold` is the distance that is enough."""
        verdict = GameVerdict.of(distance.lower, distance.upper, threshold)
        return cls(routine, distance.lower, distance.upper, seconds, distance, verdict)

    @property
    def is_enough(self) -> bool:
        """Whether it is shown to be enough."""
        return self.verdict is GameVerdict.ENOUGH

    @property
    def timed(self) -> str:
        """The routine with its seconds."""
        return with_seconds(self.routine, self.seconds)

    @property
    def in_play(self) -> str:
        """The chance that players know best, and if it is not enough, one that shows why."""
        return self.distance.in_play(self.verdict is GameVerdict.NOT_ENOUGH)

    def cells(self) -> dict[str, object]:
        """Return its row of a table."""
        cells = {"seconds": self.seconds, "lower": self.lower, "upper": self.upper}
        return {**cells, "verdict": self.verdict.value, **distance_columns(self.distance)}


def game_ranking(standings: Sequence[GameStanding], threshold: float) -> list[Block]:
    """Return the ranking that a report opens with."""
    columns = {
        "enough?": [_ENOUGH_CELLS[one.verdict] for one in standings],
        "seconds": [seconds_cell(one.seconds) for one in standings],
        "distance": [bounds_text(one.lower, one.upper) for one in standings],
    }
    return ranking_of(standings, columns, threshold)


def verdict_grid(standings: Sequence[GameStanding]) -> Grid:
    """Return each routine's verdict, distance and seconds, as they are printed."""
    rows = [
        [one.routine, one.verdict, bounds_text(one.lower, one.upper), seconds_cell(one.seconds)]
        for one in standings
    ]
    return Grid(["routine", "verdict", "distance", "seconds"], rows, text_columns=3)


def evidence_blocks(standings: Sequence[GameStanding]) -> list[Block]:
    """Return each check's distance, what is certain of the order of the rows, and their chances."""
    checks = standings[0].distance.sights
    rows = [[one.routine, *distance_cells(one.distance)[1:]] for one in standings]
    header = ["distance by check", WORST_CHECK, *checks]
    blocks: list[Block] = [
        Grid(header, rows, text_columns=len(header)),
        checks_explained(checks),
        *certain_order(standings),
    ]
    in_play = [f"{one.routine} gives {one.in_play}." for one in standings]
    margin = margin_text(
        chance for one in standings for chance in (one.distance.usual, one.distance.telltale)
    )
    return [*blocks, Bullets(f"In play ({margin}):", in_play)]


def ranking_picture(
    standings: Sequence[GameStanding], title: str, threshold: float, name: str
) -> Picture:
    """Return the picture of each routine's interval, with the threshold across them."""
    columns = {
        "lower": [one.lower for one in standings],
        "upper": [one.upper for one in standings],
        "seen": math.nan,
        "words": [with_seconds(one.verdict.value, one.seconds) for one in standings],
    }
    intervals = pd.DataFrame(columns, pd.Index([one.routine for one in standings], name="routine"))
    options = {"title": f"Distance from fair, for {title}", "zoom": True, "threshold": threshold}
    caption = "Each routine's distance from fair, as in the table"
    return Picture("intervals", caption, [Table(f"{name} intervals", intervals)], options)
