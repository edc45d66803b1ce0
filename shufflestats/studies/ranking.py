"""Where each routine of a comparison stands, and which orderings the intervals make certain."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from shufflestats.distance.interval import NEARLY_ONE
from shufflestats.studies.enough import GAME_THRESHOLD

CLEAR_DISTANCE = 0.1
FAR_DISTANCE = 0.5
_SIZES = (GAME_THRESHOLD, 0.05, CLEAR_DISTANCE)
# A wider interval could lie almost anywhere in a ranking.
_WIDEST_RANKED_INTERVAL = 0.25
# A smaller gap would not show in the printed distances.
_ROUNDING = 0.001


class Verdict(StrEnum):
    """The values of a comparison's ``verdict`` column, from best to worst."""

    NO_BIAS_FOUND = "no bias found"
    TOO_FEW_TRIALS = "too few trials"
    BIASED = "biased"
    CLEARLY_BIASED = "clearly biased"
    FAR = "far from fair"
    UNSHUFFLED = "unshuffled"


_MEANINGS = {
    Verdict.NO_BIAS_FOUND: "No bias found, which is not proof",
    Verdict.TOO_FEW_TRIALS: "Too few trials to tell",
    Verdict.BIASED: "Biased, perhaps slightly and perhaps badly",
    Verdict.CLEARLY_BIASED: f"Clearly biased (at least {CLEAR_DISTANCE} from fair)",
    Verdict.FAR: f"Far from fair (at least {FAR_DISTANCE})",
    Verdict.UNSHUFFLED: "As good as unshuffled",
}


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

    @property
    def meaning(self) -> str:
        """The `words` spelt out, to begin a sentence."""
        if self.upper <= max(_SIZES):
            return self.words.capitalize()
        return _MEANINGS[self.verdict]


def in_printed_order(standings: Iterable[Standing]) -> list[Standing]:
    """Return the routines that can be ranked, by upper bound, and then the others as they came."""
    given = list(standings)
    ranked = [one for one in given if one.is_ranked]
    ranked.sort(key=lambda one: min(one.upper, NEARLY_ONE))
    return ranked + [one for one in given if not one.is_ranked]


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
