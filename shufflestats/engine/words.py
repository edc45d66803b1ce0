"""Random bits in bulk, from several copies of one generator that run side by side."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from shufflestats.core.arrays import Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.instructions import use_widest_vectors

# These two are part of what a seed means: see `STREAM_VERSION`.
GENERATORS = 32
_FEWEST_WORDS = 4_096


def _sfc64_loops(states: Ints, count: int) -> Ints:
    use_widest_vectors()
    # One generator's words wait on each other, but the processor can step several at once.
    words = np.empty((count, GENERATORS), dtype=np.uint64)
    state = np.empty((3, GENERATORS), dtype=np.uint64)
    for part in range(3):
        for lane in range(GENERATORS):
            state[part, lane] = states[lane, part]
    for counter in range(count):
        for lane in range(GENERATORS):
            a = state[0, lane]
            b = state[1, lane]
            c = state[2, lane]
            word = a + b + np.uint64(counter)
            words[counter, lane] = word
            state[0, lane] = b ^ (b >> np.uint64(11))
            state[1, lane] = c + (c << np.uint64(3))
            state[2, lane] = word + ((c << np.uint64(24)) | (c >> np.uint64(40)))
    return words


@with_kernel(_sfc64_loops)
def sfc64_words(states: Ints, count: int) -> Ints:
    """Return a column of `count` words from NumPy's SFC64 for each row of three words of state."""
    generator = np.random.SFC64(0)
    settings: Any = generator.state
    columns = []
    for state in np.pad(states, ((0, 0), (0, 1))):  # The fourth word is a counter.
        settings["state"]["state"] = state
        generator.state = settings
        columns.append(generator.random_raw(count))
    return np.ascontiguousarray(np.transpose(columns))


def _whole_words(rng: np.random.Generator, count: int) -> Ints:
    """Return the next 64-bit words of `rng`."""
    # Raw words are the same, and quicker to ask for; but some bit generators give 32 bits there.
    if type(rng) is np.random.Generator and type(rng.bit_generator) is np.random.SFC64:
        return rng.bit_generator.random_raw(count)
    return rng.integers(0, 2**64, count, dtype=np.uint64)


def random_words(
    rng: np.random.Generator, steps: int, trials: int, dtype: DTypeLike = np.uint32
) -> Ints:
    """Return ``(steps, trials)`` independent unsigned numbers, all of whose bits are random."""
    kind = np.dtype(dtype)
    count = -(-steps * trials * kind.itemsize // 8)
    if count < _FEWEST_WORDS:
        words = _whole_words(rng, count)
    else:
        states = _whole_words(rng, 3 * GENERATORS).reshape(GENERATORS, 3)
        words = sfc64_words(states, -(-count // GENERATORS)).reshape(-1)
    # Little-endian, so that a seed gives the same numbers on every machine.
    parts = words.astype("<u8", copy=False).view(kind.newbyteorder("<"))
    return parts[: steps * trials].astype(kind, copy=False).reshape(steps, trials)
