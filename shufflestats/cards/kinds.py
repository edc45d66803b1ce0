"""Which cards of a deck a user means by a kind."""

import numpy as np

from shufflestats.cards.card import Card
from shufflestats.cards.deck.finding import matches
from shufflestats.cards.groups import CARD_TYPES, code_called, group_called, singular
from shufflestats.cards.names import CODES, codes_called
from shufflestats.cards.spec import DeckSpec, cards_of
from shufflestats.core.arrays import Flags
from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.layout import listing


class UnknownKindError(ShuffleStatsError):
    """No card of the deck is of this kind."""


def marks_of(kind: str, spec: DeckSpec) -> Flags:
    """Return which starting positions hold a name or a group, or else a rank, a suit or a word."""
    firsts = np.unique(spec.kinds, return_index=True)[1]
    cards = [cards_of(spec)[place] for place in firsts]
    chosen = _chosen(Card.named(kind), cards, spec)
    if not any(chosen):
        raise UnknownKindError(_absence(Card.named(kind).code, cards, spec))
    return np.array(chosen)[spec.kinds]


def repeated_kinds(spec: DeckSpec) -> dict[str, Flags]:
    """Return which positions hold each group and each kind that has several cards, but not all."""
    marks = {name: np.isin(spec.names, members) for name, members in spec.groups.items()}
    for kind in np.flatnonzero(np.bincount(spec.kinds) > 1):
        marks.setdefault(str(spec.names[spec.kinds == kind][0]), spec.kinds == kind)
    return {name: marked for name, marked in marks.items() if 1 < marked.sum() < len(spec)}


def _chosen(wanted: Card, cards: list[Card], spec: DeckSpec) -> list[bool]:
    """Tell for each of the different cards of a deck whether it is of the kind."""
    group = group_called(wanted._spelling, spec.groups)
    members = set(map(Card.named, spec.groups[group])) if group else set()
    if wanted in cards:
        if group == wanted.code and members != {wanted}:
            raise ShuffleStatsError(
                f"{shown(group)} is both a card and a category of the list. Give the cards that "
                "you mean a --group of another name"
            )
        return matches(cards, [wanted])
    if members:
        return [card in members for card in cards]
    if spec._is_decklist:
        if code := code_called(wanted.code, cards):
            return [card.code == code for card in cards]
        if singular(wanted.code) in CARD_TYPES:  # Land Tax is no land.
            return []
    by_word = matches(cards, [wanted.code])
    if not (codes := codes_called(wanted.code)):
        return by_word
    # A deck may have whole ranks or suits for its kinds, as A:4,K:4 does. But beside a kind B, the
    # kind C is not known to be black.
    meanings = [codes_called(card.code) or {card.code} for card in cards]
    is_pack = all(one <= set(CODES) for one in meanings)
    return [
        is_match or (one <= codes if is_pack or card.rank is not None else one == codes)
        for card, one, is_match in zip(cards, meanings, by_word, strict=True)
    ]


def _absence(kind: str, cards: list[Card], spec: DeckSpec) -> str:
    """Return the message for a kind that the deck lacks."""
    message = f"the deck has no {shown(kind)}."
    is_type = singular(kind) in CARD_TYPES
    if not (is_type and spec._is_decklist):
        message += suggestion(kind, [*spec.groups, *(card.code for card in cards)])
    if is_type or spec._is_decklist:
        message += (
            f' Say which cards count as that, as in --group "{kind}=NAME;NAME" (groups= of '
            "DeckSpec.parse, or groups in a plan)."
        )
    if singular(kind) == "land":
        message += " If only lands matter, a deck such as land:37,spell:62 is enough."
    if spec.groups:
        message += f" Its groups are {listing([shown(name) for name in spec.groups])}."
    return message
