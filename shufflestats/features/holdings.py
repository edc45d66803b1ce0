"""Features of recorded hands and deals, and of decks in which cards look alike.

A hand is a row of cards, and its `law` takes the size of the deck that it came from. Playing cards
are numbered 0 to 51, suit after suit.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.exact import fair, games
from shufflestats.features.feature import Feature

_SUITS = 4
_RANKS = 13
_SEATS = 4


def old_neighbours(drawn: int) -> Feature:
    """Return the number of pairs in a hand of `drawn` cards that touched in the starting order."""
    law = partial(fair.neighbours_in_hand_law, drawn=drawn)
    return Feature("old neighbours in hand", count_old_neighbours, law)


def count_old_neighbours(hands: Ints) -> Ints:
    """Count the pairs in each hand that touched in the starting order."""
    return np.asarray((np.diff(np.sort(hands, axis=1), axis=1) == 1).sum(axis=1))


def shared_cards(drawn: int) -> Feature:
    """Return the number of cards in both of two hands of `drawn` cards, laid in one row."""
    law = partial(fair.hypergeometric_law, marked=drawn, drawn=drawn)
    return Feature("cards shared with the last hand", _shared_cards, law)


def _shared_cards(pairs_of_hands: Ints) -> Ints:
    return _touching_alike(np.sort(pairs_of_hands, axis=1))


def copies_held(name: str, kind: int, copies: int, drawn: int) -> Feature:
    """Return how many of the `copies` of one `kind` are in a hand of `drawn` kinds."""
    law = partial(fair.hypergeometric_law, marked=copies, drawn=drawn)
    return Feature(f"{name} in hand", partial(_copies_held, kind=kind), law)


def _copies_held(hands: Ints, kind: int) -> Ints:
    return np.asarray((hands == kind).sum(axis=1))


def touching_alike(copies: Sequence[int]) -> Feature:
    """Return the number of touching pairs that look alike, in a whole deck of kinds."""
    law = partial(_touching_alike_law, copies=tuple(copies))
    return Feature("like cards that touch", _touching_alike, law)


def _touching_alike(rows: Ints) -> Ints:
    return np.asarray((rows[:, 1:] == rows[:, :-1]).sum(axis=1))


def _touching_alike_law(n: int, copies: Sequence[int]) -> Floats:
    return fair.touching_alike_law(copies)


def longest_suit(drawn: int) -> Feature:
    """Return the most cards of one suit in a hand of `drawn` playing cards."""
    return Feature("longest suit", _longest_suit, partial(_longest_suit_law, drawn=drawn))


def _longest_suit(hands: Ints) -> Ints:
    return np.asarray(_suit_lengths(hands).max(axis=1))


def _longest_suit_law(n: int, drawn: int) -> Floats:
    return games.longest_suit_law(drawn)


def different_ranks(drawn: int) -> Feature:
    """Return the number of different ranks in a hand of `drawn` playing cards."""
    return Feature("different ranks", _different_ranks, partial(_different_ranks_law, drawn=drawn))


def _different_ranks(hands: Ints) -> Ints:
    ranks = np.sort(hands % _RANKS, axis=1)
    return np.asarray(hands.shape[1] - _touching_alike(ranks))


def _different_ranks_law(n: int, drawn: int) -> Floats:
    return games.different_ranks_law(drawn)


def _deal_wildness(deals: Ints) -> Ints:
    hands = deals.reshape(len(deals), _SEATS, games.BRIDGE_HAND)
    return np.asarray(games.wildness(_suit_lengths(hands)).sum(axis=1))


def _deal_wildness_law(n: int) -> Floats:
    return games.deal_wildness_law()


def _suit_lengths(hands: Ints) -> Ints:
    suits = hands // _RANKS
    return np.stack([(suits == suit).sum(axis=-1) for suit in range(_SUITS)], axis=-1)


# How uneven the suits are in all four hands of a bridge deal, laid in one row.
DEAL_WILDNESS = Feature("wildness of deals", _deal_wildness, _deal_wildness_law)
