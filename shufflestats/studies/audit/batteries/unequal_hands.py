"""The tests of hands of unequal length. None looks at the order within a hand.

Cutting every hand to the shortest would convict a fair dealer whose hands were sorted. Testing each
length apart would convict one whose hands end on some card, as in blackjack. These tests hold in
both cases at once, so long as whether a card is taken depends only on those taken before it.
"""

import math
from collections.abc import Mapping

import numpy as np
from scipy import special

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.layout import counted
from shufflestats.stats.binomial import log_choose
from shufflestats.stats.evalues import log_mean, pvalue_from
from shufflestats.stats.stopped_draws import stopped_counts_log_e_values
from shufflestats.studies.audit.batteries.battery import AuditBattery
from shufflestats.studies.audit.findings import (
    NOTABLE_PVALUE,
    Finding,
    MomentsBesideFair,
    as_an_example,
    card_words,
    combined_by_evidence,
    event_and_how_often,
    variance_words,
)
from shufflestats.studies.audit.samples.hands import HandSample, distinct_classes, trait_of_names

BATTERY: AuditBattery[HandSample] = AuditBattery()


@BATTERY.test("cards", "cards", "how often each card is dealt")
def cards(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many cards of each name a hand holds."""
    labels = [card_words(name) for name in hands.names]
    return _classes_finding(hands, distinct_classes(trait_of_names(labels).classes))


@BATTERY.test(
    "groups_in_hand",
    "groups in hand",
    "how many of each of your groups a hand holds",
    applies=lambda hands: bool(hands.groups),
)
def groups_in_hand(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many cards of each of the user's groups a hand holds."""
    return _classes_finding(hands, hands.groups)


@BATTERY.test(
    "ranks_and_suits",
    "ranks and suits",
    "how many of each rank and suit a hand holds",
    applies=lambda hands: bool(hands.ranks_and_suits),
)
def ranks_and_suits(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many playing cards of each rank, suit and value a hand holds."""
    return _classes_finding(hands, hands.ranks_and_suits)


@BATTERY.test(
    "repeated_hands",
    "repeated hands",
    "hands that are the same as an earlier one",
    applies=lambda hands: hands.trials > 1,
)
def repeated_hands(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test the hands that are the same as an earlier one, each weighted by its rarity."""
    repeats = hands.sorted_cards[hands.repeats]
    if not len(repeats):
        return Finding(1.0, "no hand is the same as an earlier one")
    # A later hand matches an earlier one only if its deck starts with the same cards. So a match
    # over the chance of that start is an e-value, and so is its mean over all pairs of hands.
    log_rarities = -_log_chances(repeats, hands.copies)
    log_e_value = float(special.logsumexp(log_rarities)) - math.log(math.comb(hands.trials, 2))
    length = int(np.count_nonzero(repeats[log_rarities.argmax()] < len(hands.names)))
    words = f"{counted(len(repeats), 'repeat')} of an earlier hand"
    words += f", of which the least likely has {counted(length, 'card')}"
    return Finding(pvalue_from(log_e_value), words)


@BATTERY.test(
    "shared_cards",
    "cards shared with the last hand",
    "how many cards of one hand come again in the next",
    applies=lambda hands: hands.trials > 1 and not hands.is_deep,
)
def shared_cards(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many cards of a hand have a name that the hand before had."""
    had = np.zeros((hands.trials - 1, len(hands.names) + 1), dtype=np.bool_)
    np.put_along_axis(had, hands.cards[:-1], True, axis=1)
    had[:, -1] = False  # That is the filler.
    held = np.take_along_axis(had, hands.cards[1:], axis=1).sum(axis=1)
    marked = had[:, :-1] @ hands.copies
    return _count_finding("a card of the last hand", held, hands.lengths[1:], marked, hands.n)


def _classes_finding(hands: HandSample, classes: Mapping[str, Flags]) -> Finding:
    parts = []
    for label, members in classes.items():
        held = hands.are_among(members).sum(axis=1)
        marked = np.full(hands.trials, hands.copies[members].sum())
        parts.append(_count_finding(label, held, hands.lengths, marked, hands.n))
    return combined_by_evidence(parts)


def _count_finding(label: str, held: Ints, lengths: Ints, marked: Ints, n: int) -> Finding:
    """Test how many of the deck's `marked` cards are `held` in hands of these `lengths`."""
    of_mean, of_spread = stopped_counts_log_e_values(held, lengths, marked, n)
    log_e_value = log_mean([of_mean, of_spread])

    # Where the length depends on the cards, these fair values are only near. No p-value uses them.
    shares = marked / n
    expected = lengths * shares
    variances = expected * (1 - shares) * (n - lengths) / (n - 1)
    variance = float(np.var(held - expected))
    moments = MomentsBesideFair(held.mean(), variance, expected.mean(), variances.mean())
    if of_mean >= of_spread:
        words = event_and_how_often(f"{label} is dealt", held.sum(), expected.sum())
    else:
        words = f"{label} in hand: {variance_words(moments)}"
    pvalue = pvalue_from(log_e_value)
    if pvalue < NOTABLE_PVALUE:
        words = as_an_example(words, "the counts, hand by hand, are off")
    return Finding(pvalue, words, log_e_value, moments=moments)


def _log_chances(rows: Ints, copies: Ints) -> Floats:
    """Return the log chance that a fair deck starts with the cards of each row, in any order."""
    ways = np.zeros(len(rows))
    for kind, count in enumerate(copies.tolist()):
        ways += log_choose(count, (rows == kind).sum(axis=1))
    return ways - log_choose(int(copies.sum()), (rows < len(copies)).sum(axis=1))
