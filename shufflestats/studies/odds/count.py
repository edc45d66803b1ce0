"""What `odds` counts in a hand: the cards of a kind, or the most copies of any one card."""

import math
from typing import NamedTuple

import numpy as np

from shufflestats.cards.kinds import UnknownKindError, marks_of
from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.limits import MAX_DRAWN_FOR_ANY
from shufflestats.core.values import flattened, plain_name
from shufflestats.exact.copies import most_copies_law
from shufflestats.exact.fair import hypergeometric_law

_ANY = ("any", "any card", "any one card")
# Most games allow no more than this of a card, but for basic lands and the like.
_USUAL_COPIES = 4


class MostCopies(NamedTuple):
    """Which cards the kind "any" counts the copies of.

    Attributes
    ----------
    among, excluding : list of str
        The only kinds or groups that count, if any were named, and those that do not count.
    plentiful : dict
        The copies of each card that has unusually many, such as a basic land, which the user may
        not have meant to count. It is empty if every card has so many.
    has_copies : bool
        Whether the deck holds more than one of any card that counts.
    """

    among: list[str]
    excluding: list[str]
    plentiful: dict[str, int]
    has_copies: bool


class HandCount(NamedTuple):
    """The number that `odds` counts in a hand.

    Attributes
    ----------
    cards : int
        How many cards of the deck can count.
    law : ndarray
        The chance of each value in a fair hand.
    most_copies : MostCopies, optional
        Given if the number is the most copies of any one card, and not the cards of one kind.
    """

    cards: int
    law: Floats
    most_copies: MostCopies | None = None


def in_draw(counts: Ints, at_least: int | None, at_most: int | None) -> Flags:
    """Tell which counts are at least `at_least` and at most `at_most`; None is no limit."""
    lowest = at_least or 0
    highest = math.inf if at_most is None else at_most
    return (counts >= lowest) & (counts <= highest)


def chance_of_draw(law: Floats, at_least: int | None, at_most: int | None) -> float:
    """Return the chance that a count with this `law` is within the limits."""
    inside = in_draw(np.arange(len(law)), at_least, at_most)
    # A draw that is certain must not fall short of 1 by rounding.
    return min(float(law[inside].sum()), 1.0) if law[~inside].any() else 1.0


def reads_as_any(kind: str) -> bool:
    """Tell whether a kind is one of the ways to write "any one card"."""
    return kind.lower() in _ANY


def count_of(spec: DeckSpec, kind: str, drawn: int, among: object, excluding: object) -> HandCount:
    """Return what to count for a `kind`. If the deck has a kind called "any", that is counted."""
    is_any = reads_as_any(kind)
    if among is not None or excluding is not None:
        if not is_any:
            raise ShuffleStatsError(f"among and excluding go with the kind any, not {shown(kind)}")
        return _most_copies(spec, drawn, _kinds("among", among), _kinds("excluding", excluding))
    try:
        cards = int(marks_of(kind, spec).sum())
    except UnknownKindError:
        if not is_any:
            raise
        return _most_copies(spec, drawn, [], [])
    return HandCount(cards, hypergeometric_law(len(spec), cards, drawn))


def _kinds(what: str, given: object) -> list[str]:
    """Return the kinds in a list, or in text with semicolons between them."""
    if given is None:
        return []
    kinds = given.split(";") if isinstance(given, str) else flattened([given])
    return [plain_name(f"a kind in {what}", kind) for kind in kinds]


def _marks(kinds: list[str], spec: DeckSpec) -> Flags:
    return np.asarray(np.any([marks_of(kind, spec) for kind in kinds], axis=0))


def _most_copies(spec: DeckSpec, drawn: int, among: list[str], excluding: list[str]) -> HandCount:
    if drawn > MAX_DRAWN_FOR_ANY:
        raise ShuffleStatsError(f"the kind any takes at most {MAX_DRAWN_FOR_ANY:,} cards drawn")
    counts = np.ones(len(spec), dtype=bool)
    if among:
        counts &= _marks(among, spec)
    if excluding:
        counts &= ~_marks(excluding, spec)
    if not counts.any():
        raise ShuffleStatsError("excluding leaves no card to count")
    _, firsts, copies = np.unique(spec.kinds[counts], return_index=True, return_counts=True)
    law = most_copies_law(len(spec), copies.tolist(), drawn)
    names = spec.names[counts][firsts]
    plentiful = {
        str(name): int(size)
        for name, size in zip(names, copies, strict=True)
        if size > _USUAL_COPIES
    }
    if len(plentiful) == len(names):
        plentiful = {}
    most_copies = MostCopies(among, excluding, plentiful, has_copies=bool(copies.max() > 1))
    return HandCount(int(counts.sum()), law, most_copies)
