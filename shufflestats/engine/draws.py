"""Exactly uniform random decisions for a whole chunk, laid out ``(steps, trials)``."""

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import SpanLike, span
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import index_dtype
from shufflestats.engine.instructions import use_widest_vectors
from shufflestats.engine.words import random_words

# A width of word serves if it is sure to have at most this share of the trials drawn again.
_MOST_REDRAWN = 1 / 8
_COIN_LEVELS = 2**16
_MOST_GUIDE_CELLS = 4_096


def _scale_loops(words: Ints, bounds: Ints, thresholds: Ints, out: Ints) -> Flags:
    use_widest_vectors()
    # Cut back to these types, the products are worked out many at a time.
    narrow = words.dtype.type
    wide = bounds.dtype.type
    bits = wide(np.iinfo(words.dtype).bits)
    is_unfair = np.zeros(words.shape[1], dtype=np.bool_)
    for step in range(len(words)):
        word = words[step]
        drawn = out[step]
        bound = narrow(bounds[step])
        threshold = thresholds[step]
        for trial in range(len(word)):
            product = wide(word[trial] * bound)
            drawn[trial] = product >> bits
            is_unfair[trial] |= narrow(product) < threshold
    return is_unfair


@with_kernel(_scale_loops)
def scale_words(words: Ints, bounds: Ints, thresholds: Ints, out: Ints) -> Flags:
    """Fill `out` with the high half of each word times its row's bound.

    Return which trials have a low half under its row's threshold, and must be drawn again.
    The type of `bounds` is twice as wide as that of `words` and `thresholds`.
    """
    products = words * bounds[:, None]
    out[:] = products >> 8 * words.itemsize
    return np.asarray((products.astype(words.dtype) < thresholds[:, None]).any(axis=0))


def uniform_below(rng: np.random.Generator, bounds: tuple[int, ...], trials: int) -> Ints:
    """Return independent uniform numbers, row ``s`` from 0 to ``bounds[s] - 1``.

    Each is a random word scaled to its bound. A few words would make some numbers likelier than
    others. A trial that has one is drawn again whole, which leaves the rest exactly uniform.

    References
    ----------
    Lemire, D. (2019). Fast random integer generation in an interval. ACM Transactions on Modeling
    and Computer Simulation 29(1). https://arxiv.org/abs/1805.10941
    """
    limits = np.array(bounds, dtype=np.int64)
    out = np.empty((len(bounds), trials), dtype=index_dtype(max(bounds, default=1)))
    for narrow, wide in ((np.uint16, np.uint32), (np.uint32, np.uint64)):
        words_possible = np.iinfo(narrow).max + 1
        if limits.sum() <= _MOST_REDRAWN * words_possible:
            _fill_below(rng, limits.astype(wide), (words_possible % limits).astype(narrow), out)
            return out
    out[:] = rng.integers(0, limits[:, None], out.shape)
    return out


def _fill_below(rng: np.random.Generator, bounds: Ints, thresholds: Ints, out: Ints) -> None:
    steps, trials = out.shape
    words = random_words(rng, steps, trials, thresholds.dtype)
    unfair = np.flatnonzero(scale_words(words, bounds, thresholds, out))
    if len(unfair):
        redrawn = np.empty((steps, len(unfair)), dtype=out.dtype)
        _fill_below(rng, bounds, thresholds, redrawn)
        out[:, unfair] = redrawn


def uniform_labels(rng: np.random.Generator, labels: int, steps: int, trials: int) -> Ints:
    """Return independent uniform numbers from 0 to ``labels - 1``."""
    if labels <= 256 and labels.bit_count() == 1:
        drawn = random_words(rng, steps, trials, np.uint8)
        drawn &= np.uint8(labels - 1)
        return drawn
    return uniform_below(rng, (labels,) * steps, trials)


def _below_loops(words: Ints, level: int) -> tuple[Flags, Flags]:
    is_below = np.empty(words.shape, dtype=np.bool_)
    has_tie = np.zeros(words.shape[1], dtype=np.bool_)
    mark = np.uint16(level)
    for step in range(len(words)):
        word = words[step]
        flips = is_below[step]
        for trial in range(len(word)):
            drawn = word[trial]
            flips[trial] = drawn < mark
            has_tie[trial] |= drawn == mark
    return is_below, has_tie


@with_kernel(_below_loops)
def _below(words: Ints, level: int) -> tuple[Flags, Flags]:
    """Return which 16-bit words are below `level`, and which trials have one equal to it."""
    return words < level, np.asarray((words == level).any(axis=0))


def coins(rng: np.random.Generator, chance: float, steps: int, trials: int) -> Flags:
    """Return independent flips, each True with probability `chance`."""
    if chance == 0.5:
        eights = random_words(rng, 1, -(-steps * trials // 8), np.uint8)
        return np.unpackbits(eights, count=steps * trials).view(np.bool_).reshape(steps, trials)
    # A short word settles all but one flip in 65,536, and those take a float.
    level = min(int(chance * _COIN_LEVELS), _COIN_LEVELS - 1)
    words = random_words(rng, steps, trials, np.uint16)
    flips, has_tie = _below(words, level)
    tied = np.flatnonzero(has_tie)
    rows, columns = np.nonzero(words[:, tied] == level)
    flips[rows, tied[columns]] = rng.random(len(rows)) < chance * _COIN_LEVELS - level
    return flips


def between(rng: np.random.Generator, low: int, high: int, trials: int) -> Ints:
    """Return one uniform number a trial, from `low` to `high` with both included."""
    (offsets,) = uniform_below(rng, (high - low + 1,), trials)
    return np.asarray(np.add(offsets, low, dtype=np.int64))


def packet_sizes(rng: np.random.Generator, size: SpanLike, n: int, trials: int) -> Ints:
    """Return a uniform size within `size` for a packet that starts at each of `n` positions."""
    low, high = span("size", size, 1, MAX_CARDS)
    sizes = uniform_labels(rng, high - low + 1, n, trials).astype(index_dtype(high + 1), copy=False)
    sizes += low
    return sizes


def _pick_loops(totals: Floats, marks: Floats) -> Ints:
    # A fine guide to where each share of the total begins leaves most marks nothing to search.
    cells = max(len(totals), min(len(marks), _MOST_GUIDE_CELLS))
    guide = np.empty(cells + 1, np.uint32)
    scale = cells / totals[-1]
    last = len(totals) - 1
    place = 0
    for share in range(len(guide)):
        while place < last and totals[place] * scale < share:
            place += 1
        guide[share] = place
    picked = np.empty(len(marks), dtype=np.int64)
    for trial in range(len(marks)):
        place = guide[int(marks[trial] * scale)]
        while place < last and totals[place] <= marks[trial]:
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
