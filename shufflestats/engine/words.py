"""Random bits in bulk, from many copies of one generator that run side by side."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from shufflestats.core.arrays import Ints
from shufflestats.engine.backend import kernel_helper, with_kernel

# These two are part of what a seed means: see `STREAM_VERSION`.
GENERATORS = 1_024
_FEWEST_WORDS_EACH = 6


@kernel_helper
def _sfc64_step(a: Any, b: Any, c: Any, counter: Any) -> tuple[Any, Any, Any, Any]:
    """Return the next word of SFC64, and its new state: of one generator, or arrays of them."""
    word = a + b + counter
    rotated = (c << np.uint64(24)) | (c >> np.uint64(40))
    return word, b ^ (b >> np.uint64(11)), c + (c << np.uint64(3)), rotated + word


def _sfc64_loops(states: Ints, count: int) -> Ints:
    words = np.empty((count, GENERATORS), dtype=np.uint64)
    a = states[0].copy()
    b = states[1].copy()
    c = states[2].copy()
    for counter in range(count):
        word = words[counter]
        for lane in range(GENERATORS):
            stepped = _sfc64_step(a[lane], b[lane], c[lane], np.uint64(counter))
            word[lane], a[lane], b[lane], c[lane] = stepped
    return words


@with_kernel(_sfc64_loops)
def sfc64_words(states: Ints, count: int) -> Ints:
    """Return a column of `count` words for each generator, whose state is a column of three.

    Each is Doty-Humphrey's SFC64, as in `numpy.random.SFC64`, with its counter at 0. NumPy steps
    one generator at a time, which would take longer than the shuffling.
    """
    words = np.empty((count, GENERATORS), dtype=np.uint64)
    a, b, c = states
    for counter in range(count):
        words[counter], a, b, c = _sfc64_step(a, b, c, np.uint64(counter))
    return words


def random_words(
    rng: np.random.Generator, steps: int, trials: int, dtype: DTypeLike = np.uint32
) -> Ints:
    """Return ``(steps, trials)`` independent unsigned numbers, all of whose bits are random."""
    kind = np.dtype(dtype)
    count = -(-steps * trials * kind.itemsize // 8)
    # Not random_raw: some bit generators give only 32 bits there.
    if count < _FEWEST_WORDS_EACH * GENERATORS:
        words = rng.integers(0, 2**64, count, dtype=np.uint64)
    else:
        states = rng.integers(0, 2**64, (3, GENERATORS), dtype=np.uint64)
        words = sfc64_words(states, -(-count // GENERATORS)).reshape(-1)
    # Little-endian, so that a seed gives the same numbers on every machine.
    parts = words.astype("<u8", copy=False).view(kind.newbyteorder("<"))
    return parts[: steps * trials].astype(kind, copy=False).reshape(steps, trials)
