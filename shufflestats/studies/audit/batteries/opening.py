"""The tests of whole decks for their opening hands, and for the user's groups of cards."""

from dataclasses import replace

import numpy as np

from shufflestats.core import terms
from shufflestats.features import holdings
from shufflestats.studies.audit.batteries import hands
from shufflestats.studies.audit.batteries.battery import AuditBattery
from shufflestats.studies.audit.findings import Finding, combined_by_evidence, histogram_finding
from shufflestats.studies.audit.samples.hands import HandSample

BATTERY: AuditBattery[HandSample] = AuditBattery()

_PLAYING_CARD_HANDS = (2, 5, 7)
_OF_PLAYING_CARDS = AuditBattery([hands.longest_suit, hands.poker_hands, hands.different_ranks])
_HAND_OF_KINDS = 7
_KINDS_WATCHED = 4
_MOST_CARDS_FOR_CLUMPS = 1_000


def _make_hands(decks: HandSample) -> bool:
    return decks.are_playing_cards or (decks.has_repeats and decks.n >= 2 * _HAND_OF_KINDS)


@BATTERY.test(
    "opening_hands", "opening hands", "the hands that the top cards make", applies=_make_hands
)
def opening_hands(decks: HandSample, rng: np.random.Generator) -> Finding:
    """Test the top cards as poker hands, or for how many they have of the commonest kinds."""
    parts = []
    if decks.are_playing_cards:
        for drawn in _PLAYING_CARD_HANDS:
            for found in _OF_PLAYING_CARDS.run(decks.top(drawn), rng).values():
                parts.append(_of_the_top(drawn, found))
    else:
        commonest = np.argsort(-decks.copies, kind="stable")[:_KINDS_WATCHED]
        for found in hands.kind_findings(decks.top(_HAND_OF_KINDS), commonest, rng):
            parts.append(_of_the_top(_HAND_OF_KINDS, found))
    return combined_by_evidence(parts)


@BATTERY.test(
    "opening_groups",
    "groups in opening hands",
    "how many of each of your groups the top cards hold",
    applies=lambda decks: bool(decks.groups) and decks.n >= 2 * _HAND_OF_KINDS,
)
def opening_groups(decks: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many of each group the top cards have."""
    return _of_the_top(_HAND_OF_KINDS, hands.groups_in_hand.run(decks.top(_HAND_OF_KINDS), rng))


@BATTERY.test(
    "clumps_of_groups",
    "clumps of groups",
    "whether the cards of each of your groups come together",
    label_terms=(terms.CLUMP,),
    applies=lambda decks: bool(decks.groups) and 2 < decks.n <= _MOST_CARDS_FOR_CLUMPS,
)
def clumps_of_groups(decks: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many touching cards are both in a group or both out of it: a test of runs."""
    parts = []
    for group, members in decks.groups.items():
        size = int(decks.copies[members].sum())
        feature = holdings.touching_alike([size, decks.n - size])
        counts = feature.histogram(decks.are_among(members))
        label = f"touching cards that are both {group} or both not"
        parts.append(histogram_finding(label, counts, feature.law(decks.n), rng))
    return combined_by_evidence(parts)


def _of_the_top(drawn: int, finding: Finding) -> Finding:
    return replace(finding, words=f"top {drawn} cards: {finding.words}")
