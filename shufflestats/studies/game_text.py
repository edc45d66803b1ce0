"""How a game's distance is put in words and tables, for every study that takes a game."""

import math
from collections.abc import Iterable
from enum import StrEnum

import pandas as pd

from shufflestats.core.glosses import Glosses
from shufflestats.core.layout import Bullets, in_seconds
from shufflestats.core.terms import Term
from shufflestats.distance.sights import Chance, GameDistance
from shufflestats.stats.power import ALPHA
from shufflestats.studies.enough import BELOW, interval_text

_MEANINGS = {
    "draws": "the opening hand and the next draws",
    "clump": "the longest run of one kind",
    "hole_cards": "each seat's two cards",
    "poker": "each seat's hand",
    "bridge": "each seat's suit lengths and points",
    "zones": "where each part of the shoe ends up",
    "key_card": "how far apart two cards end that were near each other, even if they look alike. "
    "This averages all such pairs: one card, such as the bottom one, may be far easier to follow",
}
WORST_CHECK = "most bias in"
GAME_SCOPE = (
    "A game's distance is that of its worst check, and the ranges are "
    f"{1 - ALPHA:.0%} confident together."
)
GAME_METHOD = (
    "A game's distance is the most that a routine changes any chance that the game sees, from 0 "
    "(fair) to 1. It is the worst of several checks, each taken by itself, and comes from "
    "counting their every outcome in shuffled decks. Only its upper bound can show that a routine "
    "is enough. Seconds are assumed, unless they were given."
)


class GameVerdict(StrEnum):
    """What an interval of its distance shows of a routine."""

    ENOUGH = "enough"
    UNSURE = "not shown to be enough"
    NOT_ENOUGH = "not enough"

    @classmethod
    def of(cls, lower: float, upper: float, threshold: float) -> "GameVerdict":
        """Return the verdict where a distance below `threshold` counts as enough."""
        if upper < BELOW * threshold:
            return cls.ENOUGH
        return cls.NOT_ENOUGH if lower >= BELOW * threshold else cls.UNSURE


def with_seconds(routine: str, seconds: float) -> str:
    """Return "mash*7 (14 seconds)", or only the routine if its time is unknown."""
    return routine if math.isnan(seconds) else f"{routine} ({in_seconds(seconds)})"


def seconds_cell(seconds: float) -> str:
    """Return some seconds for a table: whole ones, but for the shortest."""
    if math.isnan(seconds):
        return ""
    return f"{round(seconds, 1):g}" if seconds < 10 else f"{seconds:,.0f}"


def distance_cells(distance: GameDistance) -> list[str]:
    """Return the game's interval, the analyzer that binds, and then each analyzer's interval."""
    own = [bounds_text(sight.lower, sight.upper) for sight in distance.sights.values()]
    return [bounds_text(distance.lower, distance.upper), distance.binding or "", *own]


def bounds_text(lower: float, upper: float) -> str:
    """Return an interval in three decimals, or "0" for an exactly fair shuffle."""
    return interval_text(lower, upper) if upper else "0"


def distance_columns(distance: GameDistance) -> dict[str, object]:
    """Return the analyzer that ``binds``, and both ends for each analyzer, for a table."""
    columns: dict[str, object] = {"binds": distance.binding or "none"}
    for name, sight in distance.sights.items():
        columns[f"{name}_lower"] = sight.lower
        columns[f"{name}_upper"] = sight.upper
    return columns


def sights_table(distance: GameDistance) -> pd.DataFrame:
    """Return each analyzer's interval, with the familiar event that shows it best."""
    rows = {}
    for name, sight in distance.sights.items():
        chance = sight.example
        figures = (chance.what, chance.value, chance.margin, chance.fair)
        rows[name] = (sight.lower, sight.upper, *figures)
    columns = ["lower", "upper", "event", "chance", "margin", "fair"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("reading")


def sights_list(distance: GameDistance, lead: str) -> Bullets:
    """Return `sights_table` as it is printed, after the words `lead`."""
    items = []
    for name, sight in distance.sights.items():
        binds = ", which shows the most bias" if name == distance.binding else ""
        interval = bounds_text(sight.lower, sight.upper)
        items.append(f"{name}{binds}: {interval}. It gives {sight.example}.")
    examples = [sight.example for sight in distance.sights.values()]
    return Bullets(f"{lead} ({margin_text(examples)}):", items)


def margin_text(chances: Iterable[Chance]) -> str:
    """Return how closely some chances are known."""
    points = math.ceil(1000 * max(chance.margin for chance in chances)) / 10
    return f"the chances have a 95% margin of {points:g} percentage points at most"


def game_standard(threshold: float) -> str:
    """Return what "enough" means for a game."""
    return (
        f"Enough for a game means shown to be within {threshold:g} of fair in all that the game "
        f"sees: none of its chances is off by {100 * threshold:g} in 100. Anything else about the "
        "deck may be much further from fair."
    )


def checks_explained(analyzers: Iterable[str]) -> Glosses:
    """Return what each of a game's analyzers looks at."""
    names = [name for name in analyzers if name.partition("(")[0] in _MEANINGS]
    return Glosses.of(Term(name, _MEANINGS[name.partition("(")[0]]) for name in names)
