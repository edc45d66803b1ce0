"""Faults that show as a plain pattern among the findings, and need no simulation.

Where two signatures match, the one that is declared first is named.
"""

import math

import numpy as np
from scipy import special

from shufflestats.core import terms
from shufflestats.core.arrays import Floats, Ints
from shufflestats.features.order import RISING_SEQUENCES, VALLEYS
from shufflestats.stats.collisions import collision_pvalue
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.studies.audit.batteries import decks, hands, opening, order, unequal_hands
from shufflestats.studies.audit.cases import DeckCase, HandCase, likeness_effects
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.findings import Finding, Phrase, linear_words
from shufflestats.studies.audit.samples import structure
from shufflestats.studies.audit.samples.draws import LOWEST_BIT, DrawTally
from shufflestats.studies.audit.samples.repeats import estimated_seed_bits, is_unlikely_to_repeat

FAULTS: list[Fault] = []

_FEWEST_CARDS_TO_BLAME_THE_GENERATOR = 16
# The most evidence that smoothing may leave in other tests, as a share of that in the opening hand.
_SIDE_EFFECTS = 0.1
_STRIKING_Z = 3
_LEVEL = 1e-4
_FEWEST_BITS_TO_LOOK_FAIR = 150
_ORDERLY_Z = 4.5


def _only_decks_repeat(case: DeckCase) -> bool:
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


def _only_hands_repeat(case: HandCase) -> bool:
    if case.some_were_set_aside:
        if case.odd or case.kept.trials * case.copies.bits < _FEWEST_BITS_TO_LOOK_FAIR:
            return False
    elif list(case.odd) != [hands.repeated_hands]:
        return False
    return case.copies.are_from_few_seeds(case.is_from_code)


def _size_of_the_seed(case: DeckCase | HandCase) -> Phrase:
    copies = case.copies
    if copies.repeats[1:].all():
        return Phrase("It always gives the same order.")
    bits = estimated_seed_bits(copies.repeats, copies.bits)
    if copies.may_be_replays:
        return Phrase(
            f"If so, the repeats point to about {bits:.0f} bits. But they could also be "
            "earlier records that are replayed now and then: more records would tell.",
            (terms.BIT,),
        )
    return Phrase(f"The repeats point to about {bits:.0f} bits.", (terms.BIT,))


SMALL_SEED = Fault(
    name="small_seed",
    explanation=(
        "The generator has few states, as when it is seeded anew from the clock or a small number."
    ),
    remedy="Seed it once, from the operating system. But first check that no record was copied.",
    signature=_only_decks_repeat,
    hand_signature=_only_hands_repeat,
    size=_size_of_the_seed,
)
FAULTS.append(SMALL_SEED)


def _is_always_the_same(case: DeckCase) -> bool:
    return case.recorded.trials > 1 and bool(case.recorded.repeats[1:].all())


def _is_fixed_by_rule(case: DeckCase) -> bool:
    """Tell whether there is only one order, and it is not clearly what a fixed seed would give."""
    if not _is_always_the_same(case):
        return False
    if case.are_unshuffled[0] or structure.is_regular(case.recorded_decks[0]):
        return True
    is_long_enough = is_unlikely_to_repeat(case.recorded.trials, case.recorded.bits)
    return not (is_long_enough and _only_decks_repeat(case))


FIXED_ORDER = Fault(
    name="fixed_order",
    explanation="The order is always the same.",
    remedy=(
        "Check that the shuffle uses chance, that it is seeded only once, and that its result "
        "is not thrown away."
    ),
    structure=_is_fixed_by_rule,
)
FAULTS.append(FIXED_ORDER)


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


def _openings_are_smoothed(case: DeckCase) -> bool:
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


def _divergence_of_spread(finding: Finding) -> float:
    """Return the Kullback-Leibler divergence of a normal law as narrow as this from a fair one."""
    assert finding.moments is not None
    ratio = max(finding.moments.variance / finding.moments.fair_variance, 0.01)
    return (ratio - 1 - math.log(ratio)) / 2


def _hands_are_smoothed(case: HandCase) -> bool:
    if case.recorded.is_deep:  # Packs that are stacked and barely shuffled are too even as well.
        return False
    if (case.recorded.cards == case.recorded.cards[0]).all():
        return False
    counts = [hands.kinds_in_hand, hands.groups_in_hand, unequal_hands.groups_in_hand]
    if case.recorded.has_repeats:
        counts.append(unequal_hands.cards)
    return any(test in case.odd and _is_underdispersed(case.odd[test]) for test in counts)


FAULTS.append(
    Fault(
        name="smoothed_hands",
        explanation="Extreme hands are too rare, as when a game picks the best of several.",
        remedy="See whether the game says that it smooths opening hands.",
        signature=_openings_are_smoothed,
        hand_signature=_hands_are_smoothed,
    )
)


def _has_one_parity(case: DeckCase) -> bool:
    sample = case.sample
    # The p-value of a coin that always fell one way, with slack for rounding.
    smallest_pvalue = 2.01 * 0.5**sample.trials
    return (
        case.findings[order.parity].pvalue <= smallest_pvalue
        and case.flaw_fit is None
        and case.is_mostly_kept
        # Each order of that parity must be as likely as any other.
        and collision_pvalue(int(sample.repeats.sum()), sample.trials, sample.bits - 1) > _LEVEL
        and case.is_fair_but_for(order.parity, order.cycles, decks.all_orders, decks.repeated_decks)
    )


FAULTS.append(
    Fault(
        name="fixed_parity",
        explanation=(
            "The number of swaps is always even or always odd, so half the orders never come."
        ),
        remedy="Let a card be swapped with itself, as Fisher-Yates does.",
        signature=_has_one_parity,
    )
)


def _low_bits_repeat(case: DeckCase) -> bool:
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


def _draws_obey_a_relation(case: DeckCase) -> bool:
    if case.sample.n < _FEWEST_CARDS_TO_BLAME_THE_GENERATOR:
        return False
    # Where most cards have hardly moved, the draws that would leave them there are related too.
    return case.ordered.relation.is_from_a_generator and likeness_effects(case.decks).max() < 1


def _weakness_of_the_generator(case: DeckCase) -> Phrase:
    if _draws_obey_a_relation(case):
        relation = linear_words(case.ordered.relation.coefficients)
        variables = case.ordered.relation.variables
        return Phrase(f"Whenever {variables}, {relation} is the same modulo their range.")
    return Phrase("Their lowest bits repeat.", (terms.BIT,))


FAULTS.append(
    Fault(
        name="weak_generator",
        explanation="The random numbers follow a pattern, as a poor generator's do.",
        remedy="Use a modern generator, and a library's bounded random integer.",
        signature=_draws_obey_a_relation,
        last_resort=_low_bits_repeat,
        size=_weakness_of_the_generator,
    )
)
