"""Where each routine of a comparison stands, and which orderings the intervals make certain."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from shufflestats.core.glosses import Glosses
from shufflestats.core.layout import Block, Bullets, RankingGrid
from shufflestats.core.terms import Term
from shufflestats.distance.interval import NEARLY_ONE
from shufflestats.studies.enough import GAME_THRESHOLD, RANGES_NOTE
from shufflestats.studies.model_notes import SECONDS_NOTE

CLEAR_DISTANCE = 0.1
FAR_DISTANCE = 0.5
_SIZES = (GAME_THRESHOLD, 0.05, CLEAR_DISTANCE)
# A wider interval could lie almost anywhere in a ranking.
_WIDEST_RANKED_INTERVAL = 0.25
# A smaller gap would not show in the printed distances.
_ROUNDING = 0.001
PLACE = Term(
    "place",
    "where a routine stands, 1 being nearest fair. Where ranges overlap, it may have any of "
    "several places, whatever the order of the rows",
)
ROUTINE = Term("routine", "a way of shuffling, in which *7 means seven times over")


class Verdict(StrEnum):
    """The values of a comparison's ``verdict`` column, from best to worst."""

    NO_BIAS_FOUND = "no bias found"
    TOO_FEW_TRIALS = "too few trials"
    BIASED = "biased"
    CLEARLY_BIASED = "clearly biased"
    FAR = "far from fair"
    UNSHUFFLED = "unshuffled"


@dataclass(frozen=True)
class Bounded:
    """A routine, and an interval of its distance."""

    routine: str
    lower: float
    upper: float

    def beats(self, other: "Bounded") -> bool:
        """Tell whether this routine is certainly nearer fair, and is not itself near the worst."""
        return self.upper + _ROUNDING < other.lower and self.upper < NEARLY_ONE


@dataclass(frozen=True)
class Standing(Bounded):
    """The whole deck's interval, what a watcher has `seen` of it, and the routine's verdict."""

    seen: float
    witness: str
    verdict: Verdict
    seconds: float = math.nan

    @property
    def is_ranked(self) -> bool:
        """Whether the interval is narrow enough to give the routine a place among others."""
        return self.upper - self.lower <= _WIDEST_RANKED_INTERVAL

    @property
    def words(self) -> str:
        """The size of the bias where that is known to be small, and otherwise the verdict."""
        if self.upper == 0:
            return "exactly fair"
        for size in _SIZES:
            if self.upper <= size:
                return f"within {size:g} of fair"
        return self.verdict.value


def in_printed_order(standings: Iterable[Standing]) -> list[Standing]:
    """Return the routines that can be ranked, by upper bound, and then the others as they came."""
    given = list(standings)
    ranked = [one for one in given if one.is_ranked]
    ranked.sort(key=lambda one: min(one.upper, NEARLY_ONE))
    return ranked + [one for one in given if not one.is_ranked]


def place_text(standing: Bounded, standings: Sequence[Bounded]) -> str:
    """Return "2", or "3-5": every place among the `standings` that the intervals allow."""
    best = 1 + sum(other.beats(standing) for other in standings)
    worst = len(standings) - sum(standing.beats(other) for other in standings)
    return str(best) if best == worst else f"{best}-{worst}"


def ranking_of(
    standings: Sequence[Bounded], columns: Mapping[str, Sequence[str]], threshold: float
) -> list[Block]:
    """Return a report's ranking: each routine, its possible places, and some more `columns`."""
    names = [standing.routine for standing in standings]
    places = [place_text(standing, standings) for standing in standings]
    header = ["routine", "place", *columns]
    rows = list(zip(names, places, *columns.values(), strict=True))
    farthest = max(threshold, *(standing.upper for standing in standings))
    spans = [(one.lower / farthest, one.upper / farthest) for one in standings]
    ranking = RankingGrid(header, rows, len(header), spans, threshold / farthest)
    return [ranking, Glosses(f"{ROUTINE}\n{PLACE}\n{RANGES_NOTE}\n{SECONDS_NOTE}")]


def certain_order(standings: Sequence[Bounded]) -> list[Block]:
    """Return what is certain of the order of some rows."""
    if orderings := certain_orderings(standings):
        return [Bullets("Of the order of the rows, only this is certain:", orderings)]
    if len(standings) > 1:
        return ["No routine here is shown to be better than another."]
    return []


def certain_orderings(standings: Sequence[Bounded]) -> list[str]:
    """Return a sentence for each routine that certainly beats some of those printed below it."""
    sentences = []
    for place, standing in enumerate(standings):
        beaten = [other.routine for other in standings if standing.beats(other)]
        below = [other.routine for other in standings[place + 1 :]]
        spared = [routine for routine in below if routine not in beaten]
        if not beaten:
            continue
        whom = "; ".join(beaten)
        if len(beaten) > len(spared) + 1 and set(beaten) <= set(below):
            whom = "every row below it"
            if spared:
                whom += f" except perhaps {'; '.join(spared)}"
        sentences.append(f"{standing.routine} beats {whom}")
    return sentences
