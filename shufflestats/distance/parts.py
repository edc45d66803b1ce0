"""Upper bounds from a part of a routine.

Further independent steps, before or after, never take distinct cards further from fair. So a
routine is at least as near fair as any consecutive part of it, and a bound for distinct cards holds
where cards repeat too. Steps that come after the part must be blind: one that sorts undoes it all.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.distance.exact import EXACT, distance_of, exact_distance
from shufflestats.distance.interval import UNKNOWN, Bound, Evidence, Interval
from shufflestats.distance.likelihoods.choose import likelihood_ratios
from shufflestats.distance.steps import Stretch
from shufflestats.exact.repeats import log2_orders
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle

T = TypeVar("T")

# Only the end of a long routine is searched. Any part gives a true bound, if not the best.
_MOST_PIECES = 64
# A part this far from fair says nothing that is worth a reader's attention.
_HIGHEST_USEFUL_BOUND = 0.999
# A part that lacks this many bits reaches under 1% of the orders.
_HOPELESS_BITS = 7


def exact_part_bound(sampler: Sampler) -> Interval:
    """Bound the distance from above by the best part of the routine that has an exact one."""
    end = Stretch.of(sampler.marked()).blind_suffix()

    def stretch_of(runs: Sequence[tuple[Shuffle, int]]) -> Stretch:
        return Stretch(tuple(step for step, times in runs for _ in range(times)), end.spec)

    distances: dict[tuple[tuple[int, int], ...], float] = {}

    def distance(runs: Sequence[tuple[Shuffle, int]]) -> float:
        key = tuple((id(step), times) for step, times in runs)
        if key not in distances:
            distances[key] = distance_of(stretch_of(runs))
        return distances[key]

    known = UNKNOWN
    for runs in _longest_slices(end.runs(), lambda runs: not math.isnan(distance(runs))):
        if distance(runs) < _HIGHEST_USEFUL_BOUND:
            bound = Bound(distance(runs), EXACT, "an exact calculation")
            known &= as_bound_of_whole(Interval.at_most(bound), stretch_of(runs), sampler)
    return known


def whole_deck_bound(sampler: Sampler) -> Interval:
    """Bound the distance of anything that a game sees by that of the whole deck, cards marked."""
    marked = sampler.marked()
    bound = (exact_distance(marked) & exact_part_bound(marked)).upper
    method = f"the distance of the whole deck with its cards marked, from {bound.method}"
    return Interval.at_most(replace(bound, method=method, evidence=Evidence.MODEL))


def part_with_a_likelihood(sampler: Sampler) -> Stretch | None:
    """Return the part with a likelihood ratio that takes the most randomness, if there is one."""
    n = sampler.n
    end = Stretch.of(sampler.marked()).blind_suffix()

    def slices(steps: Sequence[Shuffle], spec: DeckSpec) -> list[Stretch]:
        found = _longest_slices(steps, lambda part: bool(likelihood_ratios(part, spec)))
        return [Stretch(tuple(part), spec) for part in found]

    candidates = slices(end.steps, end.spec)
    core = Stretch.of(sampler).without_fixed_ends()
    if has_repeats(sampler.spec) and core.is_blind and not sampler.kinds_vary:
        # Kinds mix sooner than distinct cards, but only the first steps start from a known order.
        first_steps = core.steps[:_MOST_PIECES]
        if likelihood_ratios(first_steps[:1], core.spec):
            candidates.insert(0, slices(first_steps, core.spec)[0])

    def bits(stretch: Stretch) -> float:
        return math.fsum(
            min(step.entropy_bound(n), log2_orders(end.spec)) for step in stretch.steps
        )

    def is_hopeful(stretch: Stretch) -> bool:
        return bits(stretch) > max(log2_orders(stretch.spec) - _HOPELESS_BITS, 0)

    return max(filter(is_hopeful, candidates), key=bits, default=None)


def as_bound_of_whole(of_part: Interval, part: Stretch, sampler: Sampler) -> Interval:
    """Return what the distance of a `part` says of the whole routine: only an upper bound."""
    bound = of_part.upper
    if bound.value >= _HIGHEST_USEFUL_BOUND:
        return UNKNOWN
    method = f"{bound.method}, for {part}"
    if has_repeats(sampler.spec) and not has_repeats(part.spec):
        method += " on cards that all differ"
    if len(part.steps) < len(Stretch.of(sampler).steps):
        method += "; the other steps can do no harm"
    return Interval.at_most(replace(bound, method=method, evidence=Evidence.MODEL))


def _longest_slices(
    pieces: Sequence[T], is_usable: Callable[[Sequence[T]], bool]
) -> Iterator[Sequence[T]]:
    """Yield usable slices of the last `pieces`, each extended for as long as it stays usable."""
    pieces = pieces[-_MOST_PIECES:]
    start = 0
    while start < len(pieces):
        stop = start
        while stop < len(pieces) and is_usable(pieces[start : stop + 1]):
            stop += 1
        if stop > start:
            yield pieces[start:stop]
        start = max(stop, start + 1)
