"""What a player who tries to remember no cards can still notice in each hand of a deal."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from shufflestats.cards.deal import Deal
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks
from shufflestats.exact.fair import hypergeometric_law, neighbours_in_hand_law
from shufflestats.features.feature import Event, Feature
from shufflestats.features.games import plural_kind
from shufflestats.features.holdings import count_old_neighbours

_THIRDS = ("top", "middle", "bottom")
# A reading's first event is the one whose fair chance is nearest to this.
_USUAL_CHANCE = 0.25


def hand_readings(deal: Deal, remembered: int | None = None) -> tuple[Feature, ...]:
    """Return the readings of each hand of a deal against the old order of the deck.

    These are how many of its cards lay in each third of the old deck, and how many pairs of old
    neighbours it holds. Where only the old top cards are `remembered`, nobody knows the thirds or
    the neighbours, and the one reading is how many of those cards come back.

    Examples
    --------
    >>> deal = Deal.of(6, {"the hand": [0, 1]})
    >>> [reading.label for reading in hand_readings(deal, remembered=2)]
    ['cards of the hand just seen going to the hand']
    """
    old = np.arange(deal.n)
    readings = []
    for hand in range(deal.hands):
        if remembered is not None:
            readings.append(_held(deal, hand, "cards of the hand just seen", old < remembered))
            continue
        for third, name in enumerate(_THIRDS):
            marks = 3 * old // deal.n == third
            if marks.any():
                readings.append(_held(deal, hand, f"cards of the old {name} third", marks))
        if deal.sizes[hand] > 1:
            readings.append(_neighbours_held(deal, hand))
    return tuple(readings)


def kind_readings(deal: Deal, kinds: Mapping[str, Flags]) -> tuple[Feature, ...]:
    """Return the count of each kind in each hand of a deal. These read faces, and not order.

    `kinds` gives, for the name of each, which positions of the deck spec hold it.

    Examples
    --------
    >>> deal = Deal.of(4, {"the hand": [0, 1]})
    >>> (lands,) = kind_readings(deal, {"land": np.array([True, True, False, False])})
    >>> lands.label, (6 * lands.law(4)).round().tolist()
    ('lands going to the hand', [1.0, 4.0, 1.0])
    """
    return tuple(
        _held(deal, hand, plural_kind(kind), marks, of_faces=True)
        for hand in range(deal.hands)
        for kind, marks in kinds.items()
    )


def _held(deal: Deal, hand: int, cards: str, marks: Flags, of_faces: bool = False) -> Feature:
    """Return how many of the marked `cards` are in one hand."""
    places = deal.places(hand).astype(np.uint16)
    read = partial(_marked_in_hand, marks=marks, places=places)
    law = partial(hypergeometric_law, marked=int(marks.sum()), drawn=len(places))
    return _count_of(f"{cards} going to {deal.names[hand]}", deal.unit, read, law, of_faces)


def _neighbours_held(deal: Deal, hand: int) -> Feature:
    places = deal.places(hand).astype(np.uint16)
    read = partial(_neighbours_in_hand, places=places)
    law = partial(neighbours_in_hand_law, drawn=len(places))
    what = f"pairs of old neighbours going to {deal.names[hand]}"
    return _count_of(what, deal.unit, read, law)


def _count_of(
    what: str,
    unit: str,
    read: Callable[[Decks], Ints],
    law: Callable[[int], Floats],
    of_faces: bool = False,
) -> Feature:
    events = partial(_count_events, what=what, unit=unit, law=law)
    return Feature(what, read, law, of_faces=of_faces, familiar=events)


def _count_events(n: int, what: str, unit: str, law: Callable[[int], Floats]) -> list[Event]:
    """Return having each possible count or more, and then having each exactly."""
    chances = law(n)
    values = np.arange(len(chances))
    possible = values[chances > 0].tolist()
    at_least = np.cumsum(chances[::-1])[::-1]
    events = []
    for count in sorted(possible[1:], key=lambda count: abs(at_least[count] - _USUAL_CHANCE)):
        number = str(count) if count == values[-1] > 1 else f"{count} or more"
        events.append(Event(f"{number} {what}", unit, values >= count))
    for count in possible:
        # "Exactly 1" would need a singular noun, and the highest count is among the events above.
        if count not in (1, possible[-1]) or len(possible) == 1:
            number = f"exactly {count}" if count else "no"
            events.append(Event(f"{number} {what}", unit, values == count))
    return events


# Kernels are called through plain functions here, which can be pickled and take keywords.
def _marked_in_hand(decks: Decks, marks: Flags, places: Ints) -> Ints:
    return hand_totals(decks, marks, places)


def _neighbours_in_hand(decks: Decks, places: Ints) -> Ints:
    return _neighbours_at(decks, places)


def _totals_loops(decks: Decks, values: Ints, places: Ints) -> Ints:
    out = np.empty(len(decks), dtype=np.int64)
    for trial in range(len(decks)):
        total = 0
        for card in range(len(places)):
            total += values[decks[trial, places[card]]]
        out[trial] = total
    return out


@with_kernel(_totals_loops)
def hand_totals(decks: Decks, values: Ints, places: Ints) -> Ints:
    """Add up the `values`, by starting position, of the cards at some `places` of each deck."""
    return np.asarray(values[np.take(decks, places, axis=1)].sum(axis=1, dtype=np.int64))


def _neighbours_loops(decks: Decks, places: Ints) -> Ints:
    out = np.empty(len(decks), dtype=np.int64)
    last_held_in = np.full(decks.shape[1] + 1, -1, dtype=np.int64)
    last_followed_in = last_held_in[1:]
    for trial in range(len(decks)):
        for card in range(len(places)):
            last_held_in[decks[trial, places[card]]] = trial
        pairs = 0
        for card in range(len(places)):
            pairs += last_followed_in[decks[trial, places[card]]] == trial
        out[trial] = pairs
    return out


@with_kernel(_neighbours_loops)
def _neighbours_at(decks: Decks, places: Ints) -> Ints:
    """Count the pairs of old neighbours among the cards at some `places` of each deck."""
    return count_old_neighbours(np.take(decks, places, axis=1))
