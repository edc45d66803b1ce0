"""Routines ranked by what a game sees, as `compare` and `advise` show them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from shufflestats.core.exhibits import Picture, Table
from shufflestats.core.layout import Block, Bullets, Grid
from shufflestats.distance.sights import GameDistance
from shufflestats.studies.game_text import (
    GameVerdict,
    distance_cells,
    distance_columns,
    margin_text,
    seconds_cell,
    with_seconds,
)
from shufflestats.studies.ranking import Bounded, certain_orderings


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
        verdict = GameVerdict.of(distance, threshold)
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


def ranking_blocks(standings: Sequence[GameStanding]) -> list[Block]:
    """Return the tables of some standings, what is certain of their order, and their chances."""
    ranking = []
    readings = []
    for one in standings:
        interval, binds, *own = distance_cells(one.distance)
        ranking.append([one.routine, one.verdict.value, interval, binds, seconds_cell(one.seconds)])
        readings.append([one.routine, *own])
    header = ["each reading", *standings[0].distance.sights]
    blocks: list[Block] = [
        Grid(["routine", "verdict", "distance", "binds", "seconds"], ranking, text_columns=4),
        Grid(header, readings, text_columns=len(header)),
    ]
    if orderings := certain_orderings(standings):
        blocks.append(Bullets("Of the order of the rows, only this is certain:", orderings))
    elif len(standings) > 1:
        blocks.append("No routine here is shown to be better than another.")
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
