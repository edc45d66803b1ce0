"""The standards of "enough", and how distances and numbers of shuffles are put in words."""

from dataclasses import dataclass

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import counted
from shufflestats.core.values import real_number
from shufflestats.stats.estimate import rounded_down, rounded_up
from shufflestats.stats.power import ALPHA
from shufflestats.studies.battery import Battery

# The classic standard for a whole deck: the one by which seven riffles are enough.
CLASSIC_THRESHOLD = 0.5
# For what a game sees: no chance is off by more than 2 in 100.
GAME_THRESHOLD = 0.02
NONE_ENOUGH = "no number is shown to be enough"
RANGES_NOTE = f"A single distance is exact, and the ranges are {1 - ALPHA:.0%} confident together."
# A distance of exactly a half must not pass for less by rounding.
BELOW = 1 - 1e-10
_MOST_READINGS_LISTED = 8


@dataclass(frozen=True)
class Readings:
    """What an analyzer's distance is of: the `labels` of its features, counted on some `decks`."""

    labels: tuple[str, ...]
    decks: int
    are_of_marked_cards: bool

    def scope(self) -> str:
        """Return what the distance covers, and that it covers nothing else."""
        listed = "; ".join(self.labels[:_MOST_READINGS_LISTED])
        if len(self.labels) > _MOST_READINGS_LISTED:
            listed += f"; and {len(self.labels) - _MOST_READINGS_LISTED} more"
        covered = f"This covers one check: {listed}."
        if len(self.labels) > 1:
            covered = f"This covers the worst of these checks, each taken by itself: {listed}."
        if self.are_of_marked_cards:
            return f"{covered} It follows cards that look alike one by one, as if marked."
        return f"{covered} Anything else about the deck may be much further from fair."


def readings_in_words(battery: Battery, decks: int) -> Readings:
    """Return what the distance of some analyzers is of."""
    labels = tuple(feature.label for feature in battery.readings)
    return Readings(labels, decks, bool(battery.of_marked_cards))


def checked_threshold(threshold: object, what: str = "threshold") -> float:
    """Return a user's threshold of distance, or say what is wrong with it."""
    value = real_number(what, threshold)
    if value < 1e-9 or value == 1:
        raise ShuffleStatsError(f"{what} must be at least 1e-9 and below 1, not {value:g}")
    return value


def threshold_for_game(threshold: float | None, has_game: bool) -> float:
    """Return the distance that is enough for a game. Without a game, none may be given."""
    if threshold is not None and not has_game:
        raise ShuffleStatsError("threshold needs a game, to say what it is enough for")
    return GAME_THRESHOLD if threshold is None else checked_threshold(threshold)


def interval_text(lower: float, upper: float) -> str:
    """Return "0.334" for an exact distance, or else both bounds, each rounded outward."""
    if lower == upper:
        return f"{lower:.3f}"
    return f"{rounded_down(lower)} to {rounded_up(upper)}"


def enough_text(enough: int, too_few: int, noun: str | None = None) -> str:
    """Return "7 are enough, and 5 too few". A `too_few` of 0 means that none is shown to be."""
    amount = f"{enough:,}" if noun is None else counted(enough, noun)
    if enough == 1:
        return f"{amount} is enough"
    if too_few == 0:
        return f"{amount} are enough, and fewer may be"
    return f"{amount} are enough, and {too_few:,} too few"


def doubt_text(enough: int, too_few: int) -> str:
    """Return "6 is in doubt", of the numbers between those shown too few and enough, if any."""
    first = too_few + 1
    last = enough - 1
    if too_few == 0 or first > last:
        return ""
    return f"{first:,} is in doubt" if first == last else f"{first:,} to {last:,} are in doubt"


def standard_text(threshold: float) -> str:
    """Return what "enough" means for the whole deck, or for one analyzer."""
    standard = f"Enough means shown to be within {threshold:g} of fair"
    if threshold == CLASSIC_THRESHOLD:
        return f"{standard}: the classic standard, a loose one that still leaves some bias."
    return f"{standard}."


def reading_advice(has_repeated_cards: bool) -> str:
    """Return a sentence that points to the question that can be answered for any routine."""
    example = "magic or any" if has_repeated_cards else "holdem or bridge"
    return (
        "Whether it is enough for one game can be measured: give --game (in Python, "
        f"game=), such as {example}; or --analyzer."
    )
