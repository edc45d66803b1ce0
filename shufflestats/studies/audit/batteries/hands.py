"""The tests of the first few cards of each deck. None looks at the order within a hand."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from shufflestats.cards.poker import CATEGORIES
from shufflestats.core import terms
from shufflestats.core.arrays import Flags
from shufflestats.core.layout import counted
from shufflestats.exact.games import BRIDGE_HAND
from shufflestats.features import holdings
from shufflestats.features.poker import poker_hand
from shufflestats.stats.replacement import mean_surplus
from shufflestats.stats.tail_bounds import markov_bound
from shufflestats.studies.audit.batteries import deals
from shufflestats.studies.audit.batteries.battery import AuditBattery
from shufflestats.studies.audit.findings import (
    Finding,
    combined,
    count_finding,
    feature_finding,
    histogram_finding,
    rough,
    table_finding,
    with_category_names,
)
from shufflestats.studies.audit.samples.hands import HandSample
from shufflestats.studies.audit.samples.repeats import repeats_finding

BATTERY: AuditBattery[HandSample] = AuditBattery()
# For records that hold some card more often than the deck does.
OF_PICKS: AuditBattery[HandSample] = AuditBattery()

_POKER_HAND_SIZES = (5, 6, 7)


@BATTERY.test(
    "kinds_in_hand",
    "kinds in hand",
    "how many of each sort of card a hand holds",
    label_terms=(terms.KINDS,),
    applies=lambda hands: hands.has_repeats,
)
def kinds_in_hand(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many cards of each kind a hand holds."""
    return combined(kind_findings(hands, range(len(hands.names)), rng))


def kind_findings(
    hands: HandSample, kinds: Iterable[int], rng: np.random.Generator
) -> list[Finding]:
    """Return a test, for each of these `kinds`, of how many of it a hand holds."""
    if len(hands.names) == 2:  # Of two kinds, the count of one says all.
        kinds = [0]
    findings = []
    for kind in kinds:
        copies = int(hands.copies[kind])
        feature = holdings.copies_held(hands.names[kind], kind, copies, hands.drawn)
        findings.append(feature_finding(feature, hands.cards, hands.n, rng))
    return findings


@BATTERY.test(
    "groups_in_hand",
    "groups in hand",
    "how many of each of your groups a hand holds",
    applies=lambda hands: bool(hands.groups),
)
def groups_in_hand(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many cards of each of the user's groups a hand holds."""
    return _classes_finding(hands, hands.groups, rng)


@BATTERY.test(
    "ranks_and_suits",
    "ranks and suits",
    "how many of each rank and suit a hand holds",
    applies=lambda hands: bool(hands.ranks_and_suits) and not hands.are_playing_cards,
)
def ranks_and_suits(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many cards of each rank, suit and value a hand holds, from a shoe or short pack."""
    return _classes_finding(hands, hands.ranks_and_suits, rng)


def _classes_finding(
    hands: HandSample, classes: Mapping[str, Flags], rng: np.random.Generator
) -> Finding:
    parts = []
    for label, members in classes.items():
        feature = holdings.copies_held(label, True, int(hands.copies[members].sum()), hands.drawn)
        parts.append(feature_finding(feature, hands.are_among(members), hands.n, rng))
    # Overlapping classes may all be beyond doubt. The one that is furthest off is then the cause.
    return combined(sorted(parts, key=_divergence, reverse=True))


def _divergence(finding: Finding) -> float:
    """Return the Kullback-Leibler divergence of a finding's histogram from fair, times its size."""
    assert finding.detail is not None
    return float(special.kl_div(finding.detail["observed"], finding.detail["expected"]).sum())


@BATTERY.test(
    "likeness",
    "likeness to the last",
    "whether each record resembles the one before",
    applies=lambda hands: hands.has_repeats and hands.trials > 1,
)
def likeness(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how often a hand of kinds is the same as the one before."""
    is_same = (hands.sorted_cards[1:] == hands.sorted_cards[:-1]).all(axis=1)
    event = "counting every second hand, a hand is the same as the last"
    parts = []
    for pairs in (is_same[0::2], is_same[1::2]):  # Pairs that share no hand are independent.
        if len(pairs):
            parts.append(count_finding(event, int(pairs.sum()), len(pairs), hands.match_chance))
    return combined(parts)


@BATTERY.test(
    "cards", "cards", "how often each card is dealt", applies=lambda hands: not hands.has_repeats
)
def cards(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how often each card is dealt."""
    held = np.bincount(hands.cards.ravel(), minlength=hands.n)
    table = np.column_stack([held, hands.trials - held])
    widths = np.array([hands.drawn, hands.n - hands.drawn])

    def event(card: int, column: int) -> str:
        return f"{hands.names[card]} is dealt"

    found = table_finding(table, widths, event, "some cards are dealt more than others", rng)
    expected = hands.trials * hands.drawn / hands.n
    counts = pd.DataFrame({"observed": held, "expected": expected}, range(1, hands.n + 1))
    return replace(found, detail=counts.rename_axis("card, by starting position"))


@BATTERY.test(
    "old_neighbours",
    "old neighbours in hand",
    "whether cards that began together are dealt together",
    applies=lambda hands: not hands.has_repeats,
)
def old_neighbours(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many pairs in a hand touched in the starting order."""
    return feature_finding(holdings.old_neighbours(hands.drawn), hands.cards, hands.n, rng)


@BATTERY.test(
    "repeated_hands",
    "repeated hands",
    "hands that are the same as an earlier one",
    applies=lambda hands: not hands.has_repeats or hands.trials > 1,
)
def repeated_hands(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many hands are the same as an earlier one."""
    if not hands.has_repeats:
        return repeats_finding("hand", hands.repeats, hands.bits)
    # Some hands of kinds are likelier than others, so go by the number of pairs that match.
    repeats = int(hands.repeats.sum())
    matching_pairs = math.comb(hands.trials, 2) * hands.match_chance
    by_chance = f"where chance gives at most {min(matching_pairs, hands.trials):.2g}"
    words = f"{counted(repeats, 'repeat')} of an earlier hand, {by_chance}"
    return Finding(markov_bound(repeats, matching_pairs), words)


@BATTERY.test(
    "shared_cards",
    "cards shared with the last hand",
    "how many cards of one hand come again in the next",
    applies=lambda hands: not hands.has_repeats and hands.trials > 1,
)
def shared_cards(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many cards of a hand were in the one before."""
    with_the_last = np.hstack([hands.cards[1:], hands.cards[:-1]])
    return feature_finding(holdings.shared_cards(hands.drawn), with_the_last, hands.n, rng)


BATTERY.add(deals.suit_patterns)
BATTERY.add(deals.points)


@BATTERY.test(
    "longest_suit",
    "longest suit",
    "the length of each hand's longest suit",
    applies=lambda hands: hands.are_playing_cards and hands.drawn != BRIDGE_HAND,
)
def longest_suit(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test the most cards that a hand has of one suit."""
    return feature_finding(holdings.longest_suit(hands.drawn), hands.numbers, hands.n, rng)


@BATTERY.test(
    "poker_hands",
    "poker hands",
    "how often each poker hand comes",
    applies=lambda hands: hands.are_playing_cards and hands.drawn in _POKER_HAND_SIZES,
)
def poker_hands(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how often each category of poker hand comes."""
    feature = poker_hand(1, numbers=np.arange(hands.n), places=np.arange(hands.drawn))
    counts = np.bincount(feature.measure(hands.numbers))

    def event(category: int) -> str:
        return f"{CATEGORIES[category]} comes"

    found = histogram_finding("poker hands", counts, feature.law(hands.n), rng, event)
    return with_category_names(found, CATEGORIES)


@BATTERY.test(
    "different_ranks",
    "different ranks",
    "how many different ranks a hand holds",
    applies=lambda hands: hands.are_playing_cards and hands.drawn not in _POKER_HAND_SIZES,
)
def different_ranks(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many different ranks a hand has."""
    return feature_finding(holdings.different_ranks(hands.drawn), hands.numbers, hands.n, rng)


@OF_PICKS.test(
    "repeated_cards", "repeated cards", "records that hold a card more often than the deck does"
)
def repeated_cards(picks: HandSample, rng: np.random.Generator) -> Finding:
    """Test for cards beyond the deck's own copies, of which a shuffle gives none."""
    repeats = int(picks.surplus.sum())
    expected = rough(mean_surplus(picks.lengths, picks.copies).sum())
    words = (
        f"{counted(repeats, 'repeat')} of a card that the deck had run out of, where a shuffle "
        f"gives none and picks with replacement give about {expected}"
    )
    return Finding(0.0 if repeats else 1.0, words)
