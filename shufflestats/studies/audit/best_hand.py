"""Deals in which one seat gets the best hand by design, and tests of what that leaves to chance.

A program may move the hand with the most points to that seat, or deal again until it is there, and
may settle ties in any way that looks only at seats and points. The tests hold for all of these.
Points are tested on the deals with no tie for the most. Cards and shapes are tested on all deals,
given the ranks of the honours in each hand, which fix its points.
"""

import math
from dataclasses import replace

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.exact.games import BRIDGE_HAND, deal_points_law, wildness
from shufflestats.features.bridge import CARD_POINTS, EVEN_SPLITS, seat_points, suit_lengths
from shufflestats.stats.exchangeable import exchangeable_pvalue
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.audit.batteries import deals
from shufflestats.studies.audit.batteries.battery import Findings, odd_findings
from shufflestats.studies.audit.diagnosis import Diagnosis
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.findings import (
    Finding,
    MomentsBesideFair,
    cell_finding,
    combined,
    histogram_finding,
    mean_words,
)
from shufflestats.studies.audit.power import missable_in_deals
from shufflestats.studies.audit.samples.hands import SEATS, HandSample

BEST_HAND = Fault(
    name="best_hand",
    explanation="One seat always has the most points, as robot tournaments arrange by design.",
    remedy="If that is meant, there is nothing to mend.",
)
_MORE_TO_MEND = "Even if the best hand is meant, check how the cards are dealt."
# Redeals are made in rounds. A short file gets more for each deal, so that the seed matters less.
_ROUNDS = 16
_DEALS_A_ROUND = 3_000
_MOST_COPIES_A_ROUND = 30


def audit_best_hand(
    held: HandSample, findings: Findings, alpha: float, rng: np.random.Generator
) -> tuple[Findings, Diagnosis] | None:
    """If one seat has the most points in every deal, beyond chance, test the rest and say both.

    The findings that it returns take the place of those that assumed no such design.
    """
    points = seat_points(held.numbers)
    shares = (points == points.max(axis=1, keepdims=True)).mean(axis=0)
    *_, runner_up, seat = shares.argsort().tolist()
    design = findings[deals.best_hand]
    # A new deck that is only cut gives every seat 10 points, and so no seat the best hand.
    if shares[seat] < 1 or shares[runner_up] > 0.5 or design.pvalue > alpha / len(findings):
        return None
    rest = left_to_chance(held.numbers, seat, rng)
    pvalue = pvalue_text(family_pvalue([finding.pvalue for finding in rest.values()]))
    explanation = BEST_HAND.explanation.replace("One seat", SEATS[seat])
    if odd := odd_findings(rest, alpha):
        oddest = next(iter(odd))
        explanation += f" What is left to chance is biased too ({pvalue}), as in {oddest.label}."
        diagnosis = Diagnosis(replace(BEST_HAND, remedy=_MORE_TO_MEND), explanation)
    else:
        missable, _ = missable_in_deals(held, alpha / len(rest))
        explanation += (
            f" No bias was found in what is left to chance ({pvalue}), though that could miss "
            f"{missable.words}."
        )
        diagnosis = Diagnosis(BEST_HAND, explanation)
    return rest | {deals.best_hand: design}, diagnosis


def left_to_chance(numbers: Ints, seat: int, rng: np.random.Generator) -> Findings:
    """Return the findings of the usual tests of deals, allowing for the best hand at `seat`."""
    copies = min(math.ceil(_DEALS_A_ROUND / len(numbers)), _MOST_COPIES_A_ROUND)
    copied = np.tile(numbers, (copies, 1))
    redeals = [suit_lengths(_redealt(copied, rng)) for _ in range(_ROUNDS)]
    real = suit_lengths(numbers)
    lengths = np.concatenate([real, *redeals]).reshape(-1, *real.shape).swapaxes(0, 1)

    def against_redeals(label: str, values: Ints) -> Finding:
        seen, fair = values[:, 0], values[:, 1:]
        moments = MomentsBesideFair(seen.mean(), seen.var(), fair.mean(), fair.var())
        return Finding(exchangeable_pvalue(values, rng), f"{label}: {mean_words(moments)}")

    by_seat = wildness(lengths)
    patterns = [
        against_redeals(f"wildness of {name}'s hand", by_seat[..., at])
        for at, name in enumerate(SEATS)
    ]
    return {
        deals.cards: _cards_finding(numbers),
        deals.suit_patterns: combined(patterns),
        deals.points: _points_finding(seat_points(numbers), seat, rng),
        deals.wildness: against_redeals(deals.wildness.label, by_seat.sum(axis=-1)),
        deals.suit_splits: against_redeals("even splits in a deal", EVEN_SPLITS.read(lengths)),
    }


def _redealt(numbers: Ints, rng: np.random.Generator) -> Ints:
    """Return the deals with the cards of each point value shuffled among their own places."""
    redealt = np.empty_like(numbers)
    worths = CARD_POINTS[numbers]
    for worth in np.unique(CARD_POINTS):
        cards = np.tile(np.flatnonzero(worth == CARD_POINTS), (len(numbers), 1))
        redealt[worths == worth] = rng.permuted(cards, axis=1).ravel()
    return redealt


def _cards_finding(numbers: Ints) -> Finding:
    """Test how often each seat has each card, given how many it has of that point value.

    The chance differs from deal to deal. That only makes the count vary less than a binomial one.
    """
    hands = numbers.reshape(len(numbers), len(SEATS), BRIDGE_HAND).swapaxes(0, 1)
    held = np.column_stack([np.bincount(one.ravel(), minlength=len(CARD_POINTS)) for one in hands])
    are_alike = np.equal.outer(CARD_POINTS, CARD_POINTS)
    chances = are_alike @ held / are_alike.sum(axis=1, keepdims=True) / len(numbers)
    return cell_finding(held, len(numbers), chances, deals.seat_has_card)


def _points_finding(points: Ints, seat: int, rng: np.random.Generator) -> Finding:
    """Test each seat's points in the deals where `seat` alone has the most."""
    untied = points[(points == points[:, [seat]]).sum(axis=1) == 1]
    if not len(untied):
        return Finding(np.nan, "every deal has a tie for the most points")
    of_best, of_another = _untied_points_laws()
    return combined(
        [
            histogram_finding(
                f"points of {name}'s hand, given the best at {SEATS[seat]}",
                np.bincount(untied[:, at]),
                of_best if at == seat else of_another,
                rng,
            )
            for at, name in enumerate(SEATS)
        ]
    )


def _untied_points_laws() -> tuple[Floats, Floats]:
    """Return the laws of the best hand's points and of any other's, if there is no tie for best."""
    points, chances = deal_points_law()
    is_untied = points[:, 0] > points[:, 1:].max(axis=1)
    weights = chances[is_untied] / chances[is_untied].sum()
    best, other = (np.bincount(points[is_untied, at], weights).astype(np.float64) for at in (0, 1))
    return best, other
