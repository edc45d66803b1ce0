"""Moving a few cards with perfect shuffles and cuts."""

from collections.abc import Sequence

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_PLACINGS
from shufflestats.shuffles import Cut, Faro

_FAROS = (Faro("out"), Faro("in"))
_UNREACHED = -1


def shortest_route(
    starts: Sequence[int], places: Sequence[int], n: int, cuts: bool
) -> list[Faro | Cut] | None:
    """Return the fewest moves that take the cards at `starts` to `places`, or None if none do.

    A move is an in- or out-faro or, with `cuts`, a cut of any depth. Positions count from 0.
    """
    _require_within_limits(len(starts), n)
    moves_left = _moves_left(starts, places, n, cuts)
    here = np.array(starts)
    if moves_left[*here] == _UNREACHED:
        return None
    destinations = np.array([np.argsort(faro.permutation(n)) for faro in _FAROS])
    depths = np.arange(1, n if cuts else 1)
    route: list[Faro | Cut] = []
    for left in reversed(range(moves_left[*here])):
        # A row for each move: the faros, and then the cuts.
        after = np.concatenate([destinations[:, here], (here - depths[:, None]) % n])
        move = int(np.argmax(moves_left[*after.T] == left))
        route.append(_FAROS[move] if move < len(_FAROS) else Cut(depths[move - len(_FAROS)]))
        here = after[move]
    return route


def _require_within_limits(cards: int, n: int) -> None:
    if n**cards > MAX_PLACINGS:
        largest = int(MAX_PLACINGS ** (1 / cards))
        raise ShuffleStatsError(
            f"{cards} cards can be placed in a deck of up to {largest:,}, and this one has {n:,}"
        )


def _moves_left(starts: Sequence[int], places: Sequence[int], n: int, cuts: bool) -> Ints:
    """Return the fewest moves to `places` from each placing, with an axis for each card.

    It is a breadth-first search backwards from `places`, which stops once it reaches `starts`.
    """
    shape = (n,) * len(places)
    moves_left = np.full(shape, _UNREACHED, dtype=np.int16)
    origins = [np.asarray(faro.permutation(n), dtype=np.int16) for faro in _FAROS]

    def reach(placings: Ints, moves: int) -> Ints:
        """Record those of some different placings, a column each, that are new; and return them."""
        new = placings[:, moves_left[*placings] == _UNREACHED]
        moves_left[*new] = moves
        return new

    moves = 0
    frontier = by_faro = reach(np.array(places, dtype=np.int16)[:, None], moves)
    while frontier.size and moves_left[*starts] == _UNREACHED:
        moves += 1
        # Two cuts in a row are one, so only what a faro reached needs cutting.
        by_cut = [reach(_every_cut(by_faro, n), moves)] if cuts else []
        by_faro = np.hstack([reach(origin[frontier], moves) for origin in origins])
        frontier = np.hstack([*by_cut, by_faro])
    return moves_left


def _every_cut(placings: Ints, n: int) -> Ints:
    """Return each placing that a cut makes of any of some `placings`, once."""
    is_present = np.zeros((1,) + (n,) * (len(placings) - 1), dtype=bool)
    is_present[*(placings - placings[0]) % n] = True  # Cut the first card to the top.
    first_on_top = np.array(is_present.nonzero(), dtype=np.int16)
    rotated = (first_on_top[:, :, None] + np.arange(n, dtype=np.int16)) % n
    return np.asarray(rotated.reshape(len(placings), -1))
