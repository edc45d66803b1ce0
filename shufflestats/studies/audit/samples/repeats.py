"""Records that come more than once: testing their number, and telling their cause.

A small pool of seeds repeats many different records a little, at random times. A seed from the
clock repeats each record for one tick, and a generator with a short period repeats them all in
turn. A skipped shuffle, a stale cache and records replayed at a steady rate do none of these.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.layout import counted
from shufflestats.stats.binomial import binomial_pvalues
from shufflestats.stats.collisions import collision_pvalue, critical_collisions, expected_collisions
from shufflestats.stats.power import POWER
from shufflestats.studies.audit.findings import Finding, rough

_CELLS_AT_ONCE = 1_000_000
_MOST_SEED_BITS = 64

# Each check turns down a true pool of seeds about this often.
_LEVEL = 2e-3
# A record must come this often to be told from one of a pool that came twice.
_FEWEST_OF_A_FAVOURITE = 3
# Up to this many repeats, where chance gives under one, may be slips of the recording.
_MOST_SLIPS = 5
# A pool must have under a quarter of the outcomes, or its repeats are like those of any bias.
_BITS_SHORT = 2
# A pool is turned down if replays are 10 times likelier, and is in doubt until it is 100 times so.
_LOG_ODDS_AGAINST_A_POOL = -math.log(10)
_LOG_ODDS_FOR_A_POOL = math.log(100)
_SHORTEST_TICK = 3
# With too few ticks to judge how regular they are, they must be this long.
_LONG_TICK = 20
_FEWEST_TICKS = 5
# A tick this much shorter than the usual one is a stray. A stale cache gives about 30% of them.
_STRAY_LENGTH = 0.5
_MOST_STRAYS = 0.15


def are_repeats(rows: Ints) -> Flags:
    """Mark each row that equals an earlier one."""
    multipliers = np.random.default_rng(0).integers(2**64, size=rows.shape[1], dtype=np.uint64)
    step = max(_CELLS_AT_ONCE // rows.shape[1], 1)
    hashes = np.empty(len(rows), dtype=np.uint64)
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        hashes[block] = rows[block].astype(np.uint64) @ multipliers
    order = np.argsort(hashes, kind="stable")
    alike = np.flatnonzero(hashes[order[1:]] == hashes[order[:-1]])
    repeats = np.zeros(len(rows), dtype=np.bool_)
    for start in range(0, len(alike), step):  # Equal hashes only say where to look.
        pairs = alike[start : start + step]
        earlier = order[pairs]
        later = order[pairs + 1]
        repeats[later] = (rows[earlier] == rows[later]).all(axis=1)
    return repeats


def repeats_finding(noun: str, repeats: Flags, bits: float) -> Finding:
    """Test how many records are `repeats`, where ``2**bits`` different ones are equally likely."""
    trials = len(repeats)
    count = int(repeats.sum())
    expected = expected_collisions(trials, bits)
    by_chance = "none" if expected < 1e-6 else f"about {rough(expected)}"
    words = f"{counted(count, 'repeat')} of an earlier {noun}, where chance gives {by_chance}"
    pvalue = collision_pvalue(count, trials, bits) if trials > 1 else math.nan
    return Finding(pvalue, words)


def estimated_seed_bits(repeats: Flags, bits: float) -> float:
    """Return the size of seed that would give this many `repeats` among ``2**bits`` outcomes."""
    count = int(repeats.sum())

    def error(seed_bits: float) -> float:
        return abs(_expected_repeats(len(repeats), seed_bits, bits) - count)

    return float(min(np.arange(0, _MOST_SEED_BITS, 0.05).tolist(), key=error))


def detectable_seed_bits(trials: int, bits: float, alpha: float) -> int | None:
    """Return the largest seed whose repeats a test at `alpha` reliably finds, if there is one."""
    needed = critical_collisions(trials, bits, alpha)
    if needed is None:
        return None
    for seed_bits in range(_MOST_SEED_BITS, 0, -1):
        if special.gammainc(needed, _expected_repeats(trials, seed_bits, bits)) >= POWER:
            return seed_bits
    return None


def _expected_repeats(trials: int, seed_bits: float, bits: float) -> float:
    """Return the mean number of repeats, where a new seed picks each of ``2**bits`` outcomes."""
    # Two records are alike if their seeds are, or else by chance.
    chance = min(math.exp2(-seed_bits) + math.exp2(-bits), 0.999)
    return expected_collisions(trials, -math.log2(chance))


def is_unlikely_to_repeat(trials: int, bits: float) -> bool:
    """Tell whether `trials` fair records have a repeat less than one time in 200."""
    return bits > 2 * math.log2(10 * trials)


@dataclass(frozen=True, eq=False)
class RepeatPattern:
    """Which of some `rows` are equal, where fair ones are drawn from ``2**bits`` outcomes."""

    rows: Ints
    bits: float

    @cached_property
    def firsts(self) -> Ints:
        """For each row, the index of the first that equals it."""
        firsts = np.arange(len(self.rows))
        if self.repeats.any():
            seen: dict[bytes, int] = {}
            firsts[:] = [seen.setdefault(row.tobytes(), at) for at, row in enumerate(self.rows)]
        return firsts

    @cached_property
    def repeats(self) -> Flags:
        """Whether each row equals an earlier one."""
        return are_repeats(self.rows)

    @cached_property
    def counts(self) -> Ints:
        """How often each different row comes, in the order of their first coming."""
        return np.bincount(self.firsts)[~self.repeats[: self.firsts.max() + 1]]

    @cached_property
    def are_as_the_last(self) -> Flags:
        """Whether each row but the first equals the one before."""
        return np.asarray(self.firsts[1:] == self.firsts[:-1])

    @cached_property
    def match_chance(self) -> float:
        """The chance that two of the rows, taken at random, are equal."""
        return float(special.comb(self.counts, 2).sum() / max(math.comb(len(self.rows), 2), 1))

    @cached_property
    def are_even(self) -> bool:
        """Whether a few different rows repeat evenly, as from a pool of seeds or from a clock."""
        return bool(self.repeats.any()) and (self._follow_a_clock() or self._are_from_a_pool())

    @cached_property
    def are_beyond_chance(self) -> bool:
        """Whether the repeats are unlikely to come from the shuffle itself, even a biased one."""
        trials = len(self.rows)
        repeats = int(self.repeats.sum())
        if not repeats:
            return False
        are_slips = repeats <= _MOST_SLIPS and expected_collisions(trials, self.bits) < 1
        return is_unlikely_to_repeat(trials, self.bits) or are_slips or self.are_even

    def are_from_few_seeds(self, is_from_code: bool) -> bool:
        """Tell whether the repeats are those of a pool of seeds, a clock or a short period.

        One repeat in a file is as likely to be a row that was written twice.
        """
        if not ((is_from_code or self.repeats.sum() > 1) and self.are_even):
            return False
        return self._follow_a_clock() or self._log_odds_of_a_pool() > _LOG_ODDS_AGAINST_A_POOL

    @property
    def may_be_replays(self) -> bool:
        """Whether earlier rows, replayed at a steady rate, could well give these repeats."""
        return not self._follow_a_clock() and self._log_odds_of_a_pool() < _LOG_ODDS_FOR_A_POOL

    @property
    def are_too_many(self) -> bool:
        """Whether fair rows would seldom have so many repeats."""
        return collision_pvalue(int(self.repeats.sum()), len(self.rows), self.bits) < _LEVEL

    def _log_odds_of_a_pool(self) -> float:
        """Return the log-likelihood ratio of a pool to a steady rate, from when the repeats come.

        From a pool, the chance of a repeat is the share of the pool that has been seen so far.
        """
        repeats = self.repeats[1:]
        seen = np.cumsum(~self.repeats)[:-1]

        def log_likelihood(chances: Floats | float) -> float:
            return float(np.log(np.where(repeats, chances, 1 - chances)).sum())

        all_seen = len(self.counts)
        estimate = max(2 ** estimated_seed_bits(self.repeats, math.inf), all_seen)
        # The estimate is too rough for a pool that has been used up.
        of_a_pool = max(log_likelihood(seen / size) for size in (estimate, all_seen))
        return of_a_pool - log_likelihood(float(repeats.mean()))

    def _follow_a_clock(self) -> bool:
        """Tell whether the rows come in runs of about one length, and seldom come back."""
        runs = np.diff(np.flatnonzero(np.r_[True, ~self.are_as_the_last, True]))
        comebacks = len(runs) - len(self.counts)
        if comebacks > 2 * expected_collisions(len(runs), self.bits) + len(runs) / 10:
            return False
        ticks = runs[1:-1]  # The first and last are cut short.
        if len(ticks) < _FEWEST_TICKS:
            return bool(runs.mean() >= _LONG_TICK)
        strays = np.mean(ticks <= _STRAY_LENGTH * np.median(ticks))
        return bool(np.median(ticks) >= _SHORTEST_TICK and strays <= _MOST_STRAYS)

    def _are_from_a_pool(self) -> bool:
        """Tell whether the rows are like independent draws from a few equally likely ones."""
        if estimated_seed_bits(self.repeats, self.bits) > self.bits - _BITS_SHORT:
            return False
        return not (self.has_a_favourite() or self.come_in_runs())

    def has_a_favourite(self) -> bool:
        """Tell whether the commonest row comes more often than the repeats of the rest allow."""
        trials = len(self.rows)
        most = int(self.counts.max())
        if most < _FEWEST_OF_A_FAVOURITE:
            return False
        pool = 2 ** estimated_seed_bits(self.repeats, math.inf)
        # In a small deck, several seeds may give one order.
        seeds = np.arange(1, 6)
        log_load = math.log(pool) - self.bits * math.log(2)
        orders = pool * np.exp((seeds - 1) * log_load) / special.factorial(seeds)
        tails = special.bdtrc(most - 1, trials, np.minimum(seeds / pool, 1))
        return bool(orders @ tails < _LEVEL)

    def come_in_runs(self) -> bool:
        """Tell whether equal rows lie next to each other more than they would in a random order."""
        pairs = len(self.are_as_the_last)
        hits = int(self.are_as_the_last.sum())
        is_excess = hits > self.match_chance * pairs
        return is_excess and bool(binomial_pvalues(hits, pairs, self.match_chance) < _LEVEL)

    def words(self, noun: str) -> str:
        """Describe the repeats in a sentence, which calls each row a `noun`."""
        repeats = int(self.repeats.sum())
        if repeats == 1:
            at = int(self.repeats.argmax())
            return f"{noun.capitalize()} {at + 1:,} is a copy of {noun} {self.firsts[at] + 1:,}."
        if len(self.counts) == 1:
            return f"Every {noun} is the same."
        if self.come_in_runs():
            times = counted(int(self.are_as_the_last.sum()), "time")
            return f"A {noun} is the same as the one before {times}."
        if self.has_a_favourite():
            first = np.bincount(self.firsts).argmax() + 1
            return f"{noun.capitalize()} {first:,} comes {self.counts.max():,} times."
        return f"There are {len(self.counts):,} different {noun}s in {len(self.rows):,}."
