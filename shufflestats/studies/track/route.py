"""Finding the moves that place some cards, or saying why there are none."""

from collections.abc import Sequence
from itertools import combinations

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import ordinal
from shufflestats.exact.faros import shortest_route
from shufflestats.shuffles import Cut, Faro


def moves_to(
    places: Sequence[int], starts: Sequence[int], labels: Sequence[str], n: int, cuts: bool
) -> list[Faro | Cut]:
    """Return the fewest moves that take the cards at `starts` to `places`, or say that none do."""
    moves = shortest_route(starts, places, n, cuts)
    if moves is not None:
        return moves
    reason = ""
    if n % 2:
        # Round an odd deck a faro takes position p to 2p or 2p + 1, and a cut to p - depth.
        reason = (
            " In an odd deck a faro only doubles every gap between cards, counted round the deck, "
            "and a cut changes none."
        )
    elif any(
        (start + other_start == n - 1) != (place + other_place == n - 1)
        for (start, place), (other_start, other_place) in combinations(
            zip(starts, places, strict=True), 2
        )
    ):
        reason = (
            " Faros never make or break a mirror pair: two cards, one as far from the top as the "
            "other is from the bottom."
        )
    remedy = "Try a card more or less in the deck, with cuts" if n % 2 else "Allow cuts too"
    if not cuts:
        remedy += " (--cuts, or cuts=True)"
    raise ShuffleStatsError(
        f"no routine of faros {'and cuts' if cuts else 'alone'}, however long, puts "
        f"{places_text(labels, places)}.{reason} {remedy}."
    )


def places_text(labels: Sequence[str], places: Sequence[int]) -> str:
    """Return "AS on top and AH 2nd from the top", for places that count from 0."""
    *others, last = (
        f"{label} {f'{ordinal(place + 1)} from the top' if place else 'on top'}"
        for label, place in zip(labels, places, strict=False)
    )
    return f"{', '.join(others)} and {last}" if others else last
