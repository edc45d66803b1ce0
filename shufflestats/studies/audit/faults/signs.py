"""The conditions of the diagnosis's rules for decks and hands, in the order of those rules."""

import math

import numpy as np
from scipy import special

from shufflestats.core.arrays import Floats, Ints
from shufflestats.exact.games import BRIDGE_HAND
from shufflestats.features.bridge import VOIDS
from shufflestats.features.draws import LOOPS
from shufflestats.features.order import RISING_SEQUENCES, VALLEYS
from shufflestats.stats.collisions import collision_pvalue
from shufflestats.stats.intervals import mean_and_variance
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.studies.audit.batteries import deals, decks, hands, opening, order, unequal_hands
from shufflestats.studies.audit.cases import DeckCase, HandCase, likeness_effects
from shufflestats.studies.audit.faults.classifier import nearest_fault
from shufflestats.studies.audit.findings import Finding
from shufflestats.studies.audit.samples import structure
from shufflestats.studies.audit.samples.draws import LOWEST_BIT, MOST_CHOICES, DrawTally
from shufflestats.studies.audit.samples.hands import SEATS
from shufflestats.studies.audit.samples.repeats import is_unlikely_to_repeat

_LEVEL = 1e-4
_STRIKING_Z = 3
# A count can be odd in its spread alone, and then its mean points neither way.
_SHIFTED_Z = 2
# Any order is a cut of itself, and Sattolo's algorithm on three cards gives two cuts.
_FEWEST_CUTS = 3
_FEWEST_CARDS_FOR_STRIDES = 5
_FEWEST_BITS_TO_LOOK_FAIR = 150
_ORDERLY_Z = 4.5
# The most evidence that smoothing may leave in other tests, as a share of that in the opening hand.
_SIDE_EFFECTS = 0.1
_SUITS = 4
# The variance of the hypergeometric length of one suit in a bridge hand.
_FAIR_SUIT_VARIANCE = BRIDGE_HAND * (1 / 4) * (3 / 4) * (39 / 51)
# A few decks have one parity by chance, whatever their fault.
_PARITY_LEVEL = 1e-3
_FEWEST_CARDS_TO_BLAME_THE_GENERATOR = 16
_MOST_DECKS_READ = 2_000
# A draw among fewer choices has no step that is far from 0.
_FEWEST_CHOICES = 4
_FEWEST_DRAWS_IN_STEP = 2
_SHARE_OF_DRAWS_IN_STEP = 0.25
# A step nearer to 0 than this share of the range may be a card that has hardly moved.
_FAR = 1 / 8
# Likeness of this many fair standard deviations is more than a rule about a few cards gives.
_STRONG_LIKENESS = 0.7
_RUNS_CARRIED_OVER = 1
_ONE_SIDED = 4


def _is_always_the_same(case: DeckCase) -> bool:
    return case.recorded.trials > 1 and bool(case.recorded.repeats[1:].all())


def is_fixed_by_rule(case: DeckCase) -> bool:
    """Tell whether there is only one order, and it is not clearly what a fixed seed would give."""
    if not _is_always_the_same(case):
        return False
    if case.are_unshuffled[0] or structure.is_regular(case.recorded_decks[0]):
        return True
    is_long_enough = is_unlikely_to_repeat(case.recorded.trials, case.recorded.bits)
    return not (is_long_enough and only_decks_repeat(case))


def is_only_cut(case: DeckCase) -> bool:
    """Tell whether the decks are all cuts of one order, which need not be the one assumed."""
    recorded = case.recorded
    if recorded.bits < math.log2(1.5 * recorded.n):  # The deck has hardly any other orders.
        return False
    if not recorded.has_repeats and structure.strides(case.recorded_decks[:1])[0] > 1:
        return False
    if not structure.are_cuts_of(recorded.seen[0], recorded.seen):
        return False
    return len(case.copies.counts) >= _FEWEST_CUTS


def is_never_shuffled(case: DeckCase) -> bool:
    """Tell whether every deck is unshuffled, which means little in a deck of under 5 cards."""
    return case.recorded.n >= _FEWEST_CARDS_FOR_STRIDES and bool(case.are_unshuffled.all())


def only_decks_repeat(case: DeckCase) -> bool:
    """Tell whether the repeats are those of few seeds, and the different decks look fair."""
    if not (case.some_were_set_aside and case.recorded.repeats.any() and case.is_fair_but_for()):
        return False
    # Seeds repeat fair decks. A shuffle that is skipped, or half done, repeats orderly ones.
    repeated = case.recorded_decks[np.unique(case.copies.firsts[case.copies.repeats])]
    if abs(likeness_effects(repeated)).max() * math.sqrt(len(repeated)) > _ORDERLY_Z:
        return False
    if _is_always_the_same(case):
        return True
    # A few short decks would look fair whatever made them.
    has_enough_data = case.sample.trials * case.sample.bits >= _FEWEST_BITS_TO_LOOK_FAIR
    return has_enough_data and case.copies.are_from_few_seeds(case.is_from_code)


def only_hands_repeat(case: HandCase) -> bool:
    """Tell whether the repeats are those of few seeds, and the different hands look fair."""
    if case.some_were_set_aside:
        if case.odd or case.kept.trials * case.copies.bits < _FEWEST_BITS_TO_LOOK_FAIR:
            return False
    elif list(case.odd) != [hands.repeated_hands]:
        return False
    return case.copies.are_from_few_seeds(case.is_from_code)


def has_structure(case: DeckCase) -> bool:
    """Tell whether the decks have some structure, and not just from following the one before."""
    return bool(case.structure) and case.likeness <= 0 and not draws_move_in_step(case)


def openings_are_smoothed(case: DeckCase) -> bool:
    """Tell whether a count in the opening hand varies too little, and little else is odd."""
    counts = [opening.opening_groups]
    if case.sample.has_repeats:
        counts.append(opening.opening_hands)
    odd = [case.findings[test] for test in counts if case.is_still_odd(test)]
    narrow = [finding for finding in odd if _is_underdispersed(finding)]
    if not narrow:
        return False
    if case.is_fair_but_for(*counts, decks.positions):
        return True
    # In many decks, smoothing shows faintly in other tests too, such as those of clumps.
    evidence = case.sample.trials * max(map(_divergence_of_spread, narrow))
    explained = [*counts, decks.positions]
    others = [finding.pvalue for test, finding in case.findings.items() if test not in explained]
    return family_pvalue(others) > math.exp(-_SIDE_EFFECTS * evidence)


def hands_are_smoothed(case: HandCase) -> bool:
    """Tell whether a count in the hands varies too little."""
    if case.recorded.is_deep:  # Packs that are stacked and barely shuffled are too even as well.
        return False
    if (case.recorded.cards == case.recorded.cards[0]).all():
        return False
    counts = [hands.kinds_in_hand, hands.groups_in_hand, unequal_hands.groups_in_hand]
    if case.recorded.has_repeats:
        counts.append(unequal_hands.cards)
    return any(test in case.odd and _is_underdispersed(case.odd[test]) for test in counts)


def _is_underdispersed(finding: Finding) -> bool:
    """Tell whether a count has about the right mean, but is too seldom far from it either way."""
    assert finding.moments is not None
    mean, variance, fair_mean, fair_variance = finding.moments
    if (mean - fair_mean) ** 2 >= fair_variance / 10:
        return False
    # The count of a card that is merely too rare varies less as well, in step with its mean.
    if variance >= 0.8 * fair_variance * min(mean / fair_mean, 1):
        return False
    if finding.detail is None:
        return True
    return _is_humped(finding.detail["observed"].to_numpy(), finding.detail["expected"].to_numpy())


def _is_humped(observed: Ints, expected: Floats) -> bool:
    """Tell whether a histogram falls short in both tails, and nowhere between two excesses."""
    errors = np.sqrt(np.maximum(expected, 1))
    z_scores = (observed - expected) / errors
    peak = int(z_scores.argmax())
    for side in (slice(peak), slice(None, peak, -1)):  # Each runs from its end to the peak.
        shortfalls = np.cumsum((expected - observed)[side])
        if not (shortfalls > np.sqrt(np.cumsum(errors[side] ** 2))).any():
            return False
    too_often = np.flatnonzero(z_scores > _STRIKING_Z)
    between = z_scores[too_often.min(initial=peak) : too_often.max(initial=peak) + 1]
    return bool((between > -_STRIKING_Z).all())


def _divergence_of_spread(finding: Finding) -> float:
    """Return the Kullback-Leibler divergence of a normal law as narrow as this from a fair one."""
    assert finding.moments is not None
    ratio = max(finding.moments.variance / finding.moments.fair_variance, 0.01)
    return (ratio - 1 - math.log(ratio)) / 2


def deals_are_flat(case: HandCase) -> bool:
    """Tell whether the suits are spread too evenly, in all four seats alike."""
    are_flatter = set()
    for test in (deals.wildness, deals.voids, deals.suit_splits):
        if test in case.odd and (moments := case.odd[test].moments):
            gap = moments.mean - moments.fair_mean
            if abs(gap) > _SHIFTED_Z * math.sqrt(moments.fair_variance / case.kept.trials):
                are_flatter.add((gap > 0) == (test is deals.suit_splits))
    if are_flatter != {True}:
        return False
    # Shuffling treats the seats alike. A dealer that gives one of them a set shape does not.
    suits = case.kept.numbers.reshape(case.kept.trials, len(SEATS), BRIDGE_HAND) // BRIDGE_HAND
    lengths = (suits[..., None] == np.arange(_SUITS)).sum(axis=2)
    spreads = lengths.var(axis=2)
    shortfalls = _FAIR_SUIT_VARIANCE - spreads.mean(axis=0)
    # By least squares, one flat seat must fit worse than four.
    if shortfalls.max() >= shortfalls.sum() / math.sqrt(len(SEATS)):
        return False
    fair_voids = mean_and_variance(VOIDS.law())[0] / len(SEATS)
    voids = lengths.min(axis=2) == 0
    return _seats_agree(spreads - _FAIR_SUIT_VARIANCE) and _seats_agree(voids - fair_voids)


def _seats_agree(gaps: Floats) -> bool:
    """Tell whether the seats, a column each, have about the same mean gap from a fair deal."""
    error = gaps.std() / math.sqrt(len(gaps))
    tolerance = abs(gaps.mean()) / 4 + _STRIKING_Z * error
    return bool((abs(gaps.mean(axis=0) - gaps.mean()) <= tolerance).all())


def has_one_parity(case: DeckCase) -> bool:
    """Tell whether the orders are all even or all odd, and otherwise fair."""
    sample = case.sample
    # The p-value of a coin that always fell one way, with slack for rounding.
    smallest_pvalue = 2.01 * 0.5**sample.trials
    return (
        case.findings[order.parity].pvalue <= smallest_pvalue < _PARITY_LEVEL
        and case.flaw_fit is None
        and case.is_mostly_kept
        # Each order of that parity must be as likely as any other.
        and collision_pvalue(int(sample.repeats.sum()), sample.trials, sample.bits - 1) > _LEVEL
        and case.is_fair_but_for(order.parity, order.cycles, decks.all_orders, decks.repeated_decks)
    )


def draws_obey_a_relation(case: DeckCase) -> bool:
    """Tell whether well-mixed decks have random draws that obey a linear relation."""
    if case.sample.n < _FEWEST_CARDS_TO_BLAME_THE_GENERATOR:
        return False
    # Where most cards have hardly moved, the draws that would leave them there are related too.
    return case.ordered.relation.is_from_a_generator and likeness_effects(case.decks).max() < 1


def draws_move_in_step(case: DeckCase) -> bool:
    """Tell whether many draws of some loop each move on by their own constant from deck to deck.

    A linear generator does that when its seeds count up.
    """
    if case.sample.has_repeats or case.sample.trials < 2:
        return False
    _, *runs_kept = likeness_effects(case.steps, np.median)
    if max(runs_kept) >= _RUNS_CARRIED_OVER:  # Cards that move as a block move in step too.
        return False
    first = case.decks[:_MOST_DECKS_READ]
    out_of_turn = np.random.default_rng(0).permutation(len(first))
    sizes = range(_FEWEST_CHOICES, min(case.sample.n, MOST_CHOICES) + 1)
    needed = max(_FEWEST_DRAWS_IN_STEP, _SHARE_OF_DRAWS_IN_STEP * len(sizes))
    for loop in LOOPS:
        draws = loop.draws(first).astype(np.int32)
        if sum(_has_a_step(draws[size - 1], size, out_of_turn) for size in sizes) >= needed:
            return True
    return False


def _has_a_step(draws: Ints, choices: int, out_of_turn: Ints) -> bool:
    """Tell whether a draw's commonest change is far from 0, and far rarer out of turn."""
    changes = np.bincount(np.diff(draws) % choices)
    step = int(changes.argmax())
    if min(step, choices - step) < _FAR * choices:
        return False
    in_turn = changes[step]
    by_chance = np.count_nonzero(np.diff(draws[out_of_turn]) % choices == step)
    z = (in_turn - by_chance) / np.sqrt(in_turn + by_chance)
    return bool(in_turn > 2 * by_chance and z > _STRIKING_Z)


def order_carries_over(case: DeckCase) -> bool:
    """Tell whether the steps from deck to deck keep too much, and are those of a light shuffle."""
    if not case.is_well_sampled or case.likeness <= 0:
        return False
    n = case.sample.n
    # A deck that merely comes again, or is turned over, was not shuffled lightly, but not at all.
    steps = case.steps[structure.strides(case.steps) == 0]
    if not len(steps):
        return False
    if likeness_effects(steps, np.median).max() >= _STRONG_LIKENESS:
        return True
    # A faint likeness must point one way. Decks that tend to reverse the last keep neighbours too.
    effects = likeness_effects(steps)
    if effects.max() <= -_ONE_SIDED * effects.min():
        return False
    return nearest_fault(steps, np.arange(n), None, case.is_from_code) is not None


def low_bits_repeat(case: DeckCase) -> bool:
    """Tell whether, in some loop, the lowest bits of near draws very often go together."""
    n = case.sample.n
    if n < _FEWEST_CARDS_TO_BLAME_THE_GENERATOR:
        return False
    # Any orderly deck has orderly draws, so blame the generator only if the decks look mixed.
    rising_share = RISING_SEQUENCES.measure(case.decks).mean() / n
    valley_share = VALLEYS.measure(case.decks).mean() / n
    if not np.allclose([rising_share, valley_share], [1 / 2, 1 / 3], rtol=0.2):
        return False
    agreeing = case.ordered.draws.agreeing[:, LOWEST_BIT]
    differing = case.ordered.draws.differing[:, LOWEST_BIT]
    pairs = agreeing + differing
    # Only draws among an even number can show it, so not every pair will.
    is_patterned = (abs(agreeing - differing) > pairs / 4 + 5 * np.sqrt(pairs)).any(axis=1)
    draws = case.ordered.draws
    return any(_odd_draws_are_uniform(draws, counts) for counts in draws.counts[is_patterned])


def _odd_draws_are_uniform(draws: DrawTally, counts: Ints) -> bool:
    """Tell whether a loop's draws among an odd number of places are uniform, by Pearson's test.

    Weak low bits cannot show in those.
    """
    is_odd = draws.cells.choices % 2 == 1
    expected = draws.trials * draws.cells.fair_chances[is_odd]
    pearson = ((counts[is_odd] - expected) ** 2 / expected).sum()
    freedom = (1 - draws.cells.fair_chances[is_odd]).sum()
    return bool(special.chdtrc(freedom, pearson) > _LEVEL)
