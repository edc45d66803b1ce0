"""The lower bound from a routine taking too little randomness.

Let S be the surprisal of the steps that a deck went through: minus the log of their chance. The
deck's own chance is at least exp(-S). So with N possible orders, the distance is at least the mean
of ``max(1 - exp(S) / N, 0)``. Nobody need be able to see the difference for this to hold.

The mean of S is the steps' entropy, which bounds the information from below.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Floats
from shufflestats.distance.goal import FEWEST_DECKS, Goal, growing_sample, independent_run
from shufflestats.distance.interval import NEARLY_ONE, UNKNOWN, Bound, Evidence, Interval, Witness
from shufflestats.distance.steps import Stretch
from shufflestats.engine.batch import new_decks
from shufflestats.engine.runner import Chunk, Runner, stop_if_cancelled
from shufflestats.engine.streams import Purpose, stream
from shufflestats.exact.repeats import log2_orders
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.logspace import log2_factorial
from shufflestats.shuffles.parts import single_steps
from shufflestats.shuffles.step import apply_checked
from shufflestats.shuffles.vetting import is_blind, vet_log_prob
from shufflestats.stats.means import mean_lower_bound, mean_upper_bound

LOW_ENTROPY = Witness("too little randomness", "too little randomness to reach all orders evenly")
_REASON = "the routine taking too little randomness to reach all orders evenly"
_PILOT_DECKS = 128
# A sum of surprisals hardly ever falls this many deviations below its mean.
_DEVIATIONS = 5
_WIDEST_MARGIN = 0.008
_NANOSECONDS_A_CARD = 30
_MOST_CARDS_FOR_AN_ENTROPY = 20_000_000
# Surprisals are cut off this many bits above log2 of a step's number of outcomes.
_BITS_TO_CUTOFF = 16


@dataclass(frozen=True)
class _Shortfall:
    """Draws ``max(1 - exp(S) / N, 0)`` for each deck of a chunk.

    Attributes
    ----------
    steps
        Each step that gives its `log_prob`, and how many times it is done.
    log_orders
        The log of N, less the log of the number of outcomes of all other steps.
    """

    steps: tuple[tuple[Shuffle, int], ...]
    n: int
    log_orders: float

    def __call__(self, chunk: Chunk) -> Floats:
        rng = chunk.rng()
        surprisal = np.zeros(chunk.trials)
        for step, times in self.steps:
            for _ in range(times):
                stop_if_cancelled()
                surprisal += _surprisals(step, chunk.trials, self.n, rng)
        return np.asarray(-np.expm1(np.minimum(surprisal - self.log_orders, 0)))

    def is_ever_positive(self, rng: np.random.Generator) -> bool:
        """Tell from a few decks whether the routine may take too little randomness at all."""
        mean = 0.0
        variance = 0.0
        for step, times in self.steps:
            pilot = _surprisals(step, _PILOT_DECKS, self.n, rng)
            mean += times * pilot.mean()
            variance += times * pilot.var()
            if mean - _DEVIATIONS * math.sqrt(variance) >= self.log_orders:
                return False
        return self.log_orders > 0


def surprisal_bound(sampler: Sampler, alpha: float, goal: Goal, known: Interval) -> Interval:
    """Bound the distance from below by the chances that the routine's steps declare."""
    if known.lower.value >= NEARLY_ONE:
        return UNKNOWN
    shortfall = _shortfall_of(sampler)
    if not shortfall.is_ever_positive(stream(goal.runner.seed, Purpose.BOUNDING)):
        return UNKNOWN
    steps = sum(times for _, times in shortfall.steps)
    nanoseconds = _NANOSECONDS_A_CARD * sampler.n * max(steps, 1)
    lower = 0.0
    for values in growing_sample(shortfall, sampler.n, nanoseconds, goal, "randomness"):
        lower = mean_lower_bound(values, alpha)
        margin = values.mean() - lower
        is_outdone = values.mean() + margin <= known.lower.value
        if is_outdone or margin <= min(_WIDEST_MARGIN, goal.precision / 2):
            break
    return Interval.at_least(Bound(lower, LOW_ENTROPY, _REASON, Evidence.RANDOMNESS))


def entropy_upper_bound(sampler: Sampler, runner: Runner, alpha: float) -> float:
    """Return bits that the routine's entropy exceeds with a chance of `alpha` at most.

    It is infinite if some step declares neither its chances nor its number of outcomes.
    """
    shortfall = _shortfall_of(sampler)
    bits = log2_orders(sampler.spec) - shortfall.log_orders / math.log(2)
    if math.isinf(bits):
        return bits
    decks = min(runner.trials, max(_MOST_CARDS_FOR_AN_ENTROPY // sampler.n, FEWEST_DECKS))
    for number, (step, times) in enumerate(shortfall.steps):
        run = independent_run(runner, f"entropy {number}", decks)
        bits += times * _step_entropy(step, sampler.n, run, alpha / len(shortfall.steps))
    return bits


def _step_entropy(step: Shuffle, n: int, run: Runner, alpha: float) -> float:
    """Bound one step's mean surprisal from above, in bits.

    A confidence bound needs bounded values, so surprisals are cut off at c. An outcome of chance p
    then loses ``p * log2(2**-c / p)``, which is below ``2**-c``, and there are only so many.
    """
    outcome_bits = min(step.entropy_bound(n), log2_factorial(n))
    cutoff = outcome_bits + _BITS_TO_CUTOFF
    chunks = run.map(lambda chunk: _surprisals(step, chunk.trials, n, chunk.rng()), n)
    shares = np.clip(np.concatenate(chunks) / math.log(2) / cutoff, 0, 1)
    return min(cutoff * mean_upper_bound(shares, alpha) + 2**-_BITS_TO_CUTOFF, outcome_bits)


def _shortfall_of(sampler: Sampler) -> _Shortfall:
    n = sampler.n
    stretch = Stretch(tuple(single_steps(sampler.routine)), sampler.spec)
    times = Counter(map(id, stretch.steps))
    declared = []
    bits = log2_orders(sampler.spec)
    for step in stretch.distinct_steps():
        if step.log_prob(new_decks(1, n)) is not None and is_blind(step, n):
            vet_log_prob(step, n)
            declared.append((step, times[id(step)]))
        else:
            # A step with M outcomes can spread the deck over at most M times as many orders.
            bits -= times[id(step)] * step.entropy_bound(n)
    return _Shortfall(tuple(declared), n, bits * math.log(2))


def _surprisals(step: Shuffle, trials: int, n: int, rng: np.random.Generator) -> Floats:
    """Return minus the log chance of each of `trials` independent outcomes of one step."""
    orders = apply_checked(step, new_decks(trials, n), rng)
    return -np.asarray(step.log_prob(orders), dtype=np.float64)
