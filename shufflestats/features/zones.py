"""How many cards go from each zone of a deck to each."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise, product

import numpy as np

from shufflestats.core import terms
from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks
from shufflestats.exact.fair import hypergeometric_law
from shufflestats.features.feature import Event, Feature, Pooled


def zone_counts(sizes: Sequence[int]) -> tuple[Feature, ...]:
    """Return a count for each starting zone and, within that, each final zone, from the top."""
    zones = [range(start, stop) for start, stop in pairwise(accumulate(sizes, initial=0))]
    return tuple(
        Feature(
            f"zone {old + 1} in {new + 1}",
            partial(_moved, cards=zones[old], places=zones[new]),
            partial(hypergeometric_law, marked=sizes[old], drawn=sizes[new]),
            terms=(terms.ZONE,),
        )
        for old, new in product(range(len(zones)), repeat=2)
    )


def zone_destinations(sizes: Sequence[int]) -> tuple[Pooled, ...]:
    """Return, for each starting zone, the zone that a random card of it ends in."""
    edges = tuple(accumulate(sizes, initial=0))
    return tuple(
        Pooled(
            f"where zone {zone + 1} ends",
            partial(_destinations, zone=zone, edges=edges),
            partial(_shares, edges=edges),
            size,
            partial(_events, zone=zone, zones=len(sizes)),
            terms=(terms.ZONE,),
        )
        for zone, size in enumerate(sizes)
    )


def _destinations(
    positions: Decks, rng: np.random.Generator, zone: int, edges: Sequence[int]
) -> Ints:
    return np.add.reduceat(_count_places(positions, edges[zone], edges[zone + 1]), edges[:-1])


def _places_loops(positions: Decks, start: int, stop: int) -> Ints:
    counts = np.zeros(positions.shape[1], dtype=np.int64)
    for trial in range(len(positions)):
        for place in positions[trial, start:stop]:
            counts[place] += 1
    return counts


@with_kernel(_places_loops)
def _count_places(positions: Decks, start: int, stop: int) -> Ints:
    """Count how often one of the cards from `start` up to `stop` lies at each position."""
    return np.bincount(positions[:, start:stop].ravel(), minlength=positions.shape[1])


def _shares(n: int, edges: Sequence[int]) -> Floats:
    return np.diff(edges) / n


def _events(n: int, zone: int, zones: int) -> list[Event]:
    return [
        Event(
            f"a card of zone {zone + 1} ending in zone {end + 1}",
            "cases",
            np.arange(zones) == end,
            (terms.ZONE,),
        )
        for end in range(zones)
    ]


def _moved(decks: Decks, cards: range, places: range) -> Ints:
    """Count the `cards` that lie in `places`."""
    return _count_between(decks, cards[0], cards[-1], places.start, places.stop)


def _between_loops(decks: Decks, lowest: int, highest: int, start: int, stop: int) -> Ints:
    out = np.empty(len(decks), dtype=np.int64)
    for trial in range(len(decks)):
        lying = decks[trial, start:stop]
        count = 0
        for place in range(len(lying)):
            count += (lying[place] >= lowest) & (lying[place] <= highest)
        out[trial] = count
    return out


@with_kernel(_between_loops)
def _count_between(decks: Decks, lowest: int, highest: int, start: int, stop: int) -> Ints:
    """Count each deck's cards from `lowest` to `highest` that lie from `start` up to `stop`."""
    lying = decks[:, start:stop]
    return np.asarray(((lying >= lowest) & (lying <= highest)).sum(axis=1))
