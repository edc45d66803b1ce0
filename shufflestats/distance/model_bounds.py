"""The bounds that come from a routine's model, and not from watching its shuffled decks."""

import math

from shufflestats.cards.spec import has_repeats
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.distance.counting import counting_bound
from shufflestats.distance.estimated_likelihood import estimated_likelihood_bound
from shufflestats.distance.goal import FEWEST_DECKS, Goal
from shufflestats.distance.interval import Interval
from shufflestats.distance.known_likelihood import Deficit, known_likelihood_bounds
from shufflestats.distance.likelihoods.choose import likelihood_ratios
from shufflestats.distance.parts import (
    as_bound_of_whole,
    part_with_a_likelihood,
)
from shufflestats.distance.steps import Stretch
from shufflestats.distance.surprisal import surprisal_bound
from shufflestats.sampler import Sampler
from shufflestats.shuffles.step import own_models
from shufflestats.shuffles.vetting import vet_log_prob

_OVERLAP_BEYOND_CHANCE = 0.01
# Once a whole routine shows less than this, its first steps alone are likely to be near fair.
_NEAR_FAIR = 0.05
_TYPICAL_VARIANCE = 0.1


def consistent(known: Interval, sampler: Sampler) -> Interval:
    """Return `known`, or raise if its bounds cross so far that a user's model must be wrong."""
    models = own_models(sampler.written, sampler.n)
    if models and known.overlap > _OVERLAP_BEYOND_CHANCE:
        lower = max(known.lower_bounds, key=lambda bound: bound.value)
        upper = min(known.upper_bounds, key=lambda bound: bound.value)
        names = ", ".join(sorted({type(model).__name__ for model, _ in models}))
        raise ShuffleStatsError(
            f"the log_prob, law or entropy_bound of {names} does not match what its apply does: "
            f"the distance is at least {lower.value:.3f} by {lower.reason()}, but at most "
            f"{upper.value:.3f} by {upper.reason()}"
        )
    return known


def randomness_bounds(sampler: Sampler, alpha: float, goal: Goal, known: Interval) -> Interval:
    """Return the lower bounds from too few outcomes and, if it could help, too little entropy."""
    counted = counting_bound(sampler)
    if known.exact is not None:
        return counted
    return counted & surprisal_bound(sampler, alpha, goal, known & counted)


def likelihood_bounds(
    sampler: Sampler, alpha: float, goal: Goal, known: Interval
) -> Interval | None:
    """Return the bounds from the likelihood of a routine, or else of its best part.

    None means that no decks were drawn, so that none of `alpha` was spent.
    """
    if known.exact is not None or goal.is_met(known):
        return None
    part = part_with_a_likelihood(sampler)
    if part is None:
        return None
    if known.lower.value < _NEAR_FAIR:
        part = _shortened_if_cheaper(part)
    n = sampler.n
    for step in part.distinct_steps():
        vet_log_prob(step, n)
    (ratio,) = likelihood_ratios(part.steps, part.spec)
    if goal.affordable_decks(Deficit(ratio, n).nanoseconds) < FEWEST_DECKS:
        return None
    if ratio.is_exact and _is_whole(part, sampler):
        return known_likelihood_bounds(ratio, n, alpha, goal, known)
    found = estimated_likelihood_bound(ratio, n, alpha, goal, known)
    if found is None or _is_whole(part, sampler):
        return found
    return as_bound_of_whole(found, part, sampler)


def _shortened_if_cheaper(part: Stretch) -> Stretch:
    """Drop the later riffles of a long part, if they only make its estimate noisier."""
    # Ideal riffles are about 0.003 from fair after this many.
    ample = round(1.5 * math.log2(len(part.spec)) + 5.5)
    shorter = Stretch(part.steps[:ample], part.spec)
    (ratio,) = likelihood_ratios(part.steps, part.spec)
    if ratio.is_exact or len(part.steps) <= ample:
        return part
    (other,) = likelihood_ratios(shorter.steps, shorter.spec)
    cost = ratio.nanoseconds(ratio.effort_for(_TYPICAL_VARIANCE))
    other_cost = other.nanoseconds(other.effort_for(_TYPICAL_VARIANCE))
    return shorter if other_cost < cost else part


def _is_whole(part: Stretch, sampler: Sampler) -> bool:
    """Tell whether a part has the very distance that the whole routine has."""
    core = Stretch.of(sampler).without_fixed_ends()
    return part.steps == core.steps and has_repeats(part.spec) == has_repeats(core.spec)
