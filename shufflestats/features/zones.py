"""How many cards go from each zone of a deck to each."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise, product

import numpy as np

from shufflestats.core.arrays import Floats, Ints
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
        )
        for zone, size in enumerate(sizes)
    )


def _destinations(
    positions: Decks, rng: np.random.Generator, zone: int, edges: Sequence[int]
) -> Ints:
    places = positions[:, edges[zone] : edges[zone + 1]].ravel()
    return np.add.reduceat(np.bincount(places, minlength=edges[-1]), edges[:-1])


def _shares(n: int, edges: Sequence[int]) -> Floats:
    return np.diff(edges) / n


def _events(n: int, zone: int, zones: int) -> list[Event]:
    return [
        Event(
            f"a card of zone {zone + 1} ending in zone {end + 1}", "cases", np.arange(zones) == end
        )
        for end in range(zones)
    ]


def _moved(decks: Decks, cards: range, places: range) -> Ints:
    """Count the `cards` that lie in `places`."""
    lying = decks[:, places.start : places.stop]
    # The last card fits the decks' small type, where one past it may not.
    return np.asarray(((lying >= cards[0]) & (lying <= cards[-1])).sum(axis=1))
