"""Faults that tie each deck to the one before."""

import numpy as np

from shufflestats.core import terms
from shufflestats.core.arrays import Ints
from shufflestats.features.draws import LOOPS
from shufflestats.studies.audit.cases import DeckCase, likeness_effects
from shufflestats.studies.audit.faults import physical, programs
from shufflestats.studies.audit.faults.classifier import nearest_fault
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.samples import structure
from shufflestats.studies.audit.samples.draws import MOST_CHOICES

FAULTS: list[Fault] = []

_MOST_DECKS_READ = 2_000
# A draw among fewer choices has no step that is far from 0.
_FEWEST_CHOICES = 4
_FEWEST_DRAWS_IN_STEP = 2
_SHARE_OF_DRAWS_IN_STEP = 0.25
# A step nearer to 0 than this share of the range may be a card that has hardly moved.
_FAR = 1 / 8
_STRIKING_Z = 3
# Likeness of this many fair standard deviations is more than a rule about a few cards gives.
_STRONG_LIKENESS = 0.7
_RUNS_CARRIED_OVER = 1
_ONE_SIDED = 4


def _draws_move_in_step(case: DeckCase) -> bool:
    """Tell whether many draws of some loop each move on by their own constant from deck to deck.

    A linear generator does that when its seeds count up.
    """
    if case.sample.has_repeats or case.sample.trials < 2:
        return False
    _, *runs_kept = likeness_effects(case.steps, np.median)
    if max(runs_kept) >= _RUNS_CARRIED_OVER:  # Cards that move as a block move in step too.
        return False
    decks = case.decks[:_MOST_DECKS_READ]
    out_of_turn = np.random.default_rng(0).permutation(len(decks))
    sizes = range(_FEWEST_CHOICES, min(case.sample.n, MOST_CHOICES) + 1)
    needed = max(_FEWEST_DRAWS_IN_STEP, _SHARE_OF_DRAWS_IN_STEP * len(sizes))
    for loop in LOOPS:
        draws = loop.draws(decks).astype(np.int32)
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


FAULTS.append(
    Fault(
        name="related_seeds",
        explanation=(
            "The random draws move on in step from each deck to the next, as when seeds count up "
            "or follow a clock."
        ),
        remedy="Seed once, from the operating system.",
        signature=_draws_move_in_step,
        terms=(terms.RANDOM_DRAWS,),
    )
)


def _order_carries_over(case: DeckCase) -> bool:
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
    light_shuffles = (*programs.FAULTS, *physical.FAULTS)
    return nearest_fault(light_shuffles, steps, np.arange(n), None, case.is_from_code) is not None


FAULTS.append(
    Fault(
        name="carried_over",
        explanation="Each deck is the one before, too lightly shuffled.",
        remedy="Audit with --chained to see what is wrong with each step.",
        signature=_order_carries_over,
    )
)
