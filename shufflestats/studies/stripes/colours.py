"""Which cards share a colour in the stripes."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from shufflestats.cards.kinds import UnknownKindError, marks_of
from shufflestats.cards.names import CODES, RANK_CODES, SUIT_NAMES
from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError, shown

# More colours than this cannot be told apart by a colour-blind reader.
_MOST_COLOURS = 7


class Colouring(NamedTuple):
    """The kinds of card that each get a colour.

    Attributes
    ----------
    kinds : list of str
        Their names in the legend.
    kind_by_start : list of int
        For each starting position, the index of its card among the `kinds`; -1 for a grey card.
    grey_kinds : int
        How many kinds are grey for want of colours; 0 if some grey card is of no kind at all.
    are_suits : bool
        Whether the kinds are suits.
    """

    kinds: list[str]
    kind_by_start: list[int]
    grey_kinds: int
    are_suits: bool


def colouring_of(color_by: object, spec: DeckSpec, start: Ints) -> Colouring | None:
    """Return the colouring that `color_by` asks for, or None to colour by starting place.

    `start` holds each card's position in the spec, top card first.
    """
    if color_by is None:
        color_by = "kind" if _is_about_kinds(spec) else "place"
    if not isinstance(color_by, str) or not color_by.strip():
        raise ShuffleStatsError(
            f"stripes are coloured by place, kind, suit or a card's name, not {shown(color_by)}"
        )
    word = color_by.strip().lower()
    if word == "place":
        return None
    labels = _labels(color_by.strip(), spec)
    sizes = Counter(label for label in labels if label is not None)
    commonest = dict(sizes.most_common(_MOST_COLOURS))
    kinds = [label for label in sizes if label in commonest]
    grey_kinds = 0 if None in labels else len(sizes) - len(kinds)
    indices = np.array([kinds.index(label) if label in commonest else -1 for label in labels])
    return Colouring(kinds, indices[start].tolist(), grey_kinds, are_suits=word == "suit")


def _is_about_kinds(spec: DeckSpec) -> bool:
    """Tell whether a deck was given as groups, or as a few kinds that are not playing cards."""
    if spec.groups:
        return True
    kinds = int(spec.kinds.max()) + 1
    has_playing_cards = bool((spec.numbers < len(CODES)).any())
    return has_repeats(spec) and not has_playing_cards and 1 < kinds <= _MOST_COLOURS


def _labels(color_by: str, spec: DeckSpec) -> list[str | None]:
    """Return what the legend calls each card of the spec, or None for a grey one."""
    if color_by.lower() == "suit":
        return _suits(spec)
    if color_by.lower() == "kind":
        return _kinds(spec)
    try:
        marks = marks_of(color_by, spec)
    except UnknownKindError as error:
        raise ShuffleStatsError(
            f"stripes are coloured by place, kind, suit or a card's name, and {error}"
        ) from None
    return [color_by if is_marked else None for is_marked in marks]


def _suits(spec: DeckSpec) -> list[str | None]:
    if (spec.numbers >= len(CODES)).all():
        raise ShuffleStatsError(
            f"the deck {shown(str(spec))} has no playing cards, and so no suits; "
            "colour it by kind or by place"
        )
    return [
        f"{SUIT_NAMES[number // len(RANK_CODES)].lower()}s" if number < len(CODES) else None
        for number in spec.numbers.tolist()
    ]


def _kinds(spec: DeckSpec) -> list[str | None]:
    """Return each card's name; or in a deck with groups, the first group that holds it."""
    firsts = np.unique(spec.kinds, return_index=True)[1]
    names: list[str] = spec.names[firsts][spec.kinds].tolist()
    group_of: dict[str, str] = {}
    for group, members in spec.groups.items():
        for member in members:
            group_of.setdefault(member, group)
    ungrouped = set(names).difference(group_of)
    if group_of and len(ungrouped) > 1:
        return [group_of.get(name) for name in names]
    return [group_of.get(name, name) for name in names]
