"""Biased records as the diagnosis sees them, with the statistics that its rules use.

A copied or unshuffled record would sway every test. So such records are set aside, and the
shuffle is judged by the rest.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.engine.batch import Decks
from shufflestats.features.order import RISING_SEQUENCES
from shufflestats.stats.intervals import mean_and_variance
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.studies.audit.batteries import decks, opening
from shufflestats.studies.audit.batteries.battery import AuditTest, Findings
from shufflestats.studies.audit.batteries.order import OrderFindings, run_order_tests
from shufflestats.studies.audit.samples.decks import DeckSample, OrderedSample, steps_between
from shufflestats.studies.audit.samples.flaws import FlawFit, best_flaw_fit
from shufflestats.studies.audit.samples.hands import SEATS, HandSample
from shufflestats.studies.audit.samples.repeats import RepeatPattern
from shufflestats.studies.audit.samples.structure import Structure, strides, structure_in

# A second look at the same decks counts as odd only below this.
_STILL_ODD = 1e-4
# Records are set aside if fair ones would have any of their sort less often than this.
_UNLIKELY = 0.005
# With this share of the records kept, those are still a sample of the shuffle.
_MOSTLY = 0.9
_FEWEST_OF_A_POOL = 30
_MOST_STEPS_READ = 20_000
_FEWEST_STEPS_OUT_OF_TURN = 2_000
_LIKENESS_Z = 4
_BITS_OF_A_DEAL = math.log2(math.factorial(52) // math.factorial(13) ** 4)


@dataclass(frozen=True, eq=False)
class HandCase:
    """Biased hands or deals.

    Attributes
    ----------
    recorded, kept : HandSample
        All of them, and those that are not set aside.
    odd : dict
        The findings on those kept that are odd.
    copies : RepeatPattern
        Which of those recorded are equal.
    """

    recorded: HandSample
    kept: HandSample
    odd: Findings
    copies: RepeatPattern
    is_from_code: bool

    @classmethod
    def of(
        cls,
        hands: HandSample,
        odd: Findings,
        retest: Callable[[HandSample], Findings],
        is_from_code: bool,
    ) -> HandCase:
        """Return the case of some hands, where `retest` gives the odd findings on a part."""
        if hands.are_deals:
            seats = np.sort(hands.cards.reshape(hands.trials, len(SEATS), -1))
            copies = RepeatPattern(seats.reshape(hands.cards.shape), _BITS_OF_A_DEAL)
        else:
            copies = RepeatPattern(hands.sorted_cards, hands.bits)
        if not copies.are_beyond_chance:
            return cls(hands, hands, odd, copies, is_from_code)
        kept = replace(hands, cards=hands.cards[~copies.repeats])
        return cls(hands, kept, retest(kept), copies, is_from_code)

    @property
    def some_were_set_aside(self) -> bool:
        return self.kept.trials < self.recorded.trials


@dataclass(frozen=True, eq=False)
class DeckCase:
    """Biased decks.

    Attributes
    ----------
    whole : OrderFindings
        All of the decks, read against the likeliest starting order.
    openings : HandSample or None
        The same as hands, or None if each record is one riffle.
    """

    whole: OrderFindings
    openings: HandSample | None
    is_from_code: bool

    @property
    def are_riffles(self) -> bool:
        """Whether each deck was recorded as the pattern of one riffle."""
        return self.openings is None

    @property
    def recorded(self) -> DeckSample:
        """All of the decks."""
        return self.whole.ordered.sample

    @cached_property
    def recorded_decks(self) -> Decks:
        """All of the decks, with cards numbered in the starting order."""
        return self.whole.ordered.decks()

    @property
    def starting_kinds(self) -> Ints:
        """The kind of each card, in the starting order."""
        return self.recorded.kinds[np.argsort(self.whole.ordered.starts)]

    @cached_property
    def copies(self) -> RepeatPattern:
        """Which of all the decks look the same."""
        return RepeatPattern(self.recorded.seen, self.recorded.bits)

    @cached_property
    def are_unshuffled(self) -> Flags:
        """Whether each deck is the starting order, at most cut, reversed or taken at a stride."""
        if self.recorded.has_repeats:
            return np.asarray((self.recorded.seen == self.starting_kinds).all(axis=1))
        return strides(self.recorded_decks) > 0

    @cached_property
    def structure(self) -> list[Structure]:
        """What holds in nearly every deck, beyond chance. A single riffle always has much."""
        if self.are_riffles:
            return []
        return structure_in(self.recorded_decks, self.starting_kinds, self.recorded.repeats)

    @cached_property
    def has_one_step(self) -> bool:
        """Whether each deck is the one before, rearranged in one fixed way."""
        steps = steps_between(self.recorded_decks[:_MOST_STEPS_READ])
        return len(steps) > 1 and bool((steps == steps[0]).all() and not self.recorded.repeats[1])

    @cached_property
    def are_set_aside(self) -> Flags:
        """Whether each deck is a repeat or is unshuffled, where chance cannot account for that."""
        recorded = self.recorded
        set_aside = np.zeros(recorded.trials, dtype=np.bool_)
        if recorded.repeats.any() and self.copies.are_beyond_chance:
            set_aside |= recorded.repeats
            if self.copies.has_a_favourite():  # A stored order is no work of the shuffle's.
                set_aside |= self.copies.firsts == np.bincount(self.copies.firsts).argmax()
        if math.log2(recorded.trials * recorded.n**2 / _UNLIKELY) < recorded.bits:
            set_aside |= self.are_unshuffled
        if set_aside.all():  # The tests need a deck.
            set_aside[0] = False
        return set_aside

    @property
    def some_were_set_aside(self) -> bool:
        return bool(self.are_set_aside.any())

    @property
    def is_mostly_kept(self) -> bool:
        return bool(1 - self.are_set_aside.mean() >= _MOSTLY)

    @property
    def is_well_sampled(self) -> bool:
        """Whether the kept decks represent the shuffle: they are most, or from many seeds."""
        if self.is_mostly_kept:
            return True
        return self.copies.are_even and self.sample.trials >= _FEWEST_OF_A_POOL

    @cached_property
    def _kept(self) -> OrderFindings:
        if not self.some_were_set_aside:
            return self.whole
        sample = self.recorded.only(~self.are_set_aside)
        order_free = decks.BATTERY.run(sample, sample.rng())
        if self.openings is not None and not sample.are_steps:
            openings = replace(self.openings, cards=sample.seen)
            order_free |= opening.BATTERY.run(openings, sample.rng())
        return run_order_tests(sample, self.whole.ordered.starts, order_free)

    @property
    def ordered(self) -> OrderedSample:
        """The decks that are kept, read against the starting order."""
        return self._kept.ordered

    @property
    def sample(self) -> DeckSample:
        """The decks that are kept."""
        return self.ordered.sample

    @property
    def findings(self) -> Findings:
        """Every finding on the decks that are kept, odd or not."""
        return self._kept.findings

    @cached_property
    def decks(self) -> Decks:
        """The decks that are kept, with cards numbered in the starting order."""
        return self.ordered.decks() if self.some_were_set_aside else self.recorded_decks

    def is_still_odd(self, test: AuditTest[Any]) -> bool:
        """Tell whether a test rejects the kept decks, at the diagnosis's stricter level."""
        return test in self.findings and self.findings[test].pvalue < _STILL_ODD

    def is_fair_but_for(self, *tests: AuditTest[Any]) -> bool:
        """Tell whether the findings of all other tests, taken together, could be chance."""
        others = [finding.pvalue for test, finding in self.findings.items() if test not in tests]
        return not family_pvalue(others) < _STILL_ODD

    @cached_property
    def flaw_fit(self) -> FlawFit | None:
        """The flaw that fits the random draws, if they can be recovered and one does."""
        if self.sample.has_repeats:
            return None
        return best_flaw_fit(self.ordered.draws)

    @cached_property
    def steps(self) -> Decks:
        """The permutation that takes each of the first decks that are kept to the next."""
        return steps_between(self.decks[:_MOST_STEPS_READ])

    @cached_property
    def likeness(self) -> float:
        """How much more a deck is like the one before than fair ones are, in standard deviations.

        It is below 0 for too little likeness, and is 0 if a deck is as like any other.
        """
        if not self.is_still_odd(decks.likeness):
            return 0.0
        first_decks = self.decks[:_MOST_STEPS_READ]
        in_turn = likeness_effects(self.steps)
        # Decks that share a bias, such as a card that is mostly on top, are alike in any order.
        size = max(len(first_decks), _FEWEST_STEPS_OUT_OF_TURN)
        hops = np.random.default_rng(0).integers(1, len(first_decks), size)
        between_any = likeness_effects(steps_between(first_decks[hops.cumsum() % len(first_decks)]))
        if abs(in_turn - between_any).max() * math.sqrt(len(self.steps)) < _LIKENESS_Z:
            return 0.0
        from_the_start = likeness_effects(first_decks)
        if in_turn @ in_turn <= 2 * max(between_any @ between_any, from_the_start @ from_the_start):
            return 0.0
        return float(max(in_turn, key=abs))


def likeness_effects(steps: Decks, average: Callable[[Ints], Any] = np.mean) -> Floats:
    """Return how much more order the `average` step keeps than a fair one does, by each feature.

    The unit is the standard deviation of one fair step.
    """
    effects = []
    for feature in decks.LIKENESS_FEATURES:
        mean, variance = mean_and_variance(feature.fair_law(steps.shape[1]))
        effect = (average(feature.measure(steps)) - mean) / math.sqrt(max(variance, 1e-9))
        effects.append(-effect if feature is RISING_SEQUENCES else effect)
    return np.array(effects)
