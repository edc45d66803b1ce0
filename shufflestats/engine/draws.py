"""Exactly uniform random decisions for a whole chunk, laid out ``(steps, trials)``."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import SpanLike, span
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import index_dtype

# A 48-bit word times a 16-bit bound fits in 64 bits.
WORD_BITS = 48
_LARGEST_BOUND = 2**16
# Keeping each word's product of bounds this small makes fewer than 1 word in 64 a redraw.
_SPARE_BITS = 6
_WORDS_AT_ONCE = 1_024


class _Plan(NamedTuple):
    """Which word each bound is cut from, and the product of each word's bounds."""

    bounds: Ints
    word_of: Ints
    products: Ints


@lru_cache(maxsize=64)
def _plan(bounds: tuple[int, ...], word_bits: int) -> _Plan:
    products = [1]
    word_of = []
    for bound in bounds:
        if products[-1] * bound > 2 ** (word_bits - _SPARE_BITS):
            products.append(1)
        products[-1] *= bound
        word_of.append(len(products) - 1)
    return _Plan(
        np.array(bounds, dtype=np.uint64),
        np.array(word_of, dtype=np.intp),
        np.array(products, dtype=np.uint64)[:, None],
    )


def _cut_loops(words: Ints, word_of: Ints, bounds: Ints, bits: np.uint64, out: Ints) -> None:
    mask = (np.uint64(1) << bits) - np.uint64(1)
    for first in range(0, words.shape[1], _WORDS_AT_ONCE):
        last = first + _WORDS_AT_ONCE
        for step in range(len(bounds)):
            word = words[word_of[step], first:last]
            drawn = out[step, first:last]
            bound = np.uint64(np.uint32(bounds[step]))  # A narrow factor multiplies faster.
            for trial in range(len(word)):
                product = word[trial] * bound
                drawn[trial] = product >> bits
                word[trial] = product & mask


@with_kernel(_cut_loops)
def cut_words(words: Ints, word_of: Ints, bounds: Ints, bits: np.uint64, out: Ints) -> None:
    """Fill `out` with numbers below `bounds`, using up `words` by multiplying and shifting."""
    mask = (np.uint64(1) << bits) - np.uint64(1)
    for step, bound in enumerate(bounds):
        word = words[word_of[step]]
        word *= bound
        out[step] = word >> bits
        word &= mask


def uniform_below(
    rng: np.random.Generator, bounds: tuple[int, ...], trials: int, word_bits: int = WORD_BITS
) -> Ints:
    """Return independent uniform numbers, row ``s`` from 0 to ``bounds[s] - 1``.

    Several come from each random word. They are the mixed-radix digits of one multiply-and-shift
    draw below the product of their bounds, so Lemire's rejection test on that product makes them
    exactly uniform.

    References
    ----------
    Lemire, D. (2019). Fast random integer generation in an interval. ACM Transactions on Modeling
    and Computer Simulation 29(1). https://arxiv.org/abs/1805.10941
    """
    largest = max(bounds, default=1)
    out = np.empty((len(bounds), trials), dtype=index_dtype(largest))
    if largest > _LARGEST_BOUND:
        out[:] = rng.integers(0, np.array(bounds)[:, None], out.shape)
        return out
    plan = _plan(bounds, word_bits)
    words = _accepted_words(rng, plan.products, trials, word_bits)
    cut_words(words, plan.word_of, plan.bounds, np.uint64(word_bits), out)
    return out


def _unfair_loops(words: Ints, products: Ints, thresholds: Ints, mask: np.uint64) -> Flags:
    unfair = np.empty(words.shape, dtype=np.bool_)
    for row in range(len(words)):
        word = words[row]
        flags = unfair[row]
        product = products[row, 0]
        threshold = thresholds[row, 0]
        for trial in range(len(word)):
            word[trial] &= mask
            flags[trial] = (word[trial] * product & mask) < threshold
    return unfair


@with_kernel(_unfair_loops)
def unfair_words(words: Ints, products: Ints, thresholds: Ints, mask: np.uint64) -> Flags:
    """Cut `words` down to `mask`, and mark those that must be drawn again."""
    words &= mask
    return np.asarray(words * products & mask < thresholds)


def _accepted_words(rng: np.random.Generator, products: Ints, trials: int, bits: int) -> Ints:
    mask = np.uint64(2**bits - 1)
    thresholds = np.uint64(2**bits) % products
    # Not random_raw: some bit generators give only 32 bits there.
    words = rng.integers(0, 2**64, (len(products), trials), dtype=np.uint64)
    unfair = np.flatnonzero(unfair_words(words, products, thresholds, mask))
    while len(unfair):
        rows = unfair // trials
        redrawn = rng.integers(0, 2**64, (len(unfair), 1), dtype=np.uint64)
        again = unfair_words(redrawn, products[rows], thresholds[rows], mask)
        words.flat[unfair] = redrawn[:, 0]
        unfair = unfair[again[:, 0]]
    return words


def uniform_labels(rng: np.random.Generator, labels: int, steps: int, trials: int) -> Ints:
    """Return independent uniform numbers from 0 to ``labels - 1``."""
    if labels <= 256 and labels.bit_count() == 1:
        drawn = _random_bytes(rng, steps * trials).reshape(steps, trials)
        drawn &= np.uint8(labels - 1)
        return drawn
    return uniform_below(rng, (labels,) * steps, trials)


def coins(rng: np.random.Generator, chance: float, steps: int, trials: int) -> Flags:
    """Return independent flips, each True with probability `chance`."""
    if chance != 0.5:
        # A byte settles all but one flip in 256, and those take a float.
        whole = np.uint8(min(chance * 256, 255))
        drawn = _random_bytes(rng, steps * trials)
        flips = drawn < whole
        ties = np.flatnonzero(drawn == whole)
        flips[ties] = rng.random(len(ties)) < chance * 256 - int(whole)
        return flips.reshape(steps, trials)
    bits = np.unpackbits(_random_bytes(rng, -(-steps * trials // 8)), count=steps * trials)
    return bits.view(np.bool_).reshape(steps, trials)


def between(rng: np.random.Generator, low: int, high: int, trials: int) -> Ints:
    """Return one uniform number a trial, from `low` to `high` with both included."""
    return rng.integers(low, high, trials, endpoint=True)


def packet_sizes(rng: np.random.Generator, size: SpanLike, n: int, trials: int) -> Ints:
    """Return uniform packet sizes within `size`, enough of them to use up `n` cards."""
    low, high = span("size", size, 1, MAX_CARDS)
    sizes: Ints = uniform_labels(rng, high - low + 1, -(-n // low), trials) + np.uint16(low)
    return sizes


def random_words(rng: np.random.Generator, steps: int, trials: int) -> Ints:
    """Return independent numbers of 32 random bits."""
    words = _random_bytes(rng, 4 * steps * trials).view("<u4")
    return words.astype(np.uint32, copy=False).reshape(steps, trials)


def _pick_loops(totals: Floats, marks: Floats) -> Ints:
    # A guide to where each share of the total begins leaves only a step or two to search.
    guide = np.empty(len(totals) + 1, np.int64)
    scale = len(totals) / totals[-1]
    place = 0
    for share in range(len(guide)):
        while place < len(totals) - 1 and (totals[place] * scale + 1) < share:
            place += 1
        guide[share] = place
    picked = np.empty(len(marks), dtype=np.int64)
    for trial in range(len(marks)):
        place = guide[int(marks[trial] * scale)]
        while place < len(totals) - 1 and totals[place] <= marks[trial]:
            place += 1
        picked[trial] = place
    return picked


@with_kernel(_pick_loops)
def pick(totals: Floats, marks: Floats) -> Ints:
    """Return the first of some running `totals` that exceeds each mark, which none may top."""
    return np.asarray(np.minimum(np.searchsorted(totals, marks, side="right"), len(totals) - 1))


def running_chances(weights: Floats) -> Floats:
    """Return the running totals of some `weights`, scaled to end at exactly 1, for `pick`."""
    totals = np.cumsum(weights)
    return np.asarray(totals / totals[-1])


def weighted(rng: np.random.Generator, weights: Floats, trials: int) -> Ints:
    """Return one number a trial, which is i with a chance in proportion to ``weights[i]``."""
    return pick(running_chances(weights), rng.random((trials,)))


def _random_bytes(rng: np.random.Generator, count: int) -> Ints:
    words = rng.integers(0, 2**64, -(-count // 8), dtype=np.uint64)
    return words.astype("<u8", copy=False).view(np.uint8)[:count]
