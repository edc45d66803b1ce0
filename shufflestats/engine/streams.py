"""Random streams. Each depends on the run's seed and its own place alone."""

import secrets
from collections.abc import Sequence
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.values import is_whole

RandomSource: TypeAlias = (
    int
    | np.integer
    | Sequence[int]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | None
)

# Raise this whenever a seed comes to give other decks, so that a resumed checkpoint can say so. An
# old one goes on with the streams of the chunks that it had not reached: so `stream` and the size
# of a chunk must stay as they are.
STREAM_VERSION = 2
# Short enough to retype, and for JSON readers that hold numbers as doubles.
_FRESH_SEED_BITS = 53


class Purpose(IntEnum):
    """What a stream is for; streams of different purposes are independent."""

    SHUFFLING = 0
    TESTING = 1
    TRAINING = 2
    FAIR_TRAINING = 3
    FAIR = 4
    TIES = 5
    RESAMPLING = 6
    BOUNDING = 7


class Aside(IntEnum):
    """What a chunk draws besides its shuffles, which stay the same with or without it."""

    STARTS = 0
    READINGS = 1


def resolve_seed(rng: RandomSource) -> int:
    """Return the one integer that reproduces a run. A `Generator` is advanced to make it."""
    if rng is None:
        return secrets.randbits(_FRESH_SEED_BITS)
    if isinstance(rng, int | np.integer):
        if is_whole(rng) and 0 <= int(rng) < 2**256:
            return int(rng)
    elif isinstance(rng, np.random.SeedSequence) and not rng.spawn_key and is_whole(rng.entropy):
        return resolve_seed(rng.entropy)
    else:
        try:
            return int(np.random.default_rng(rng).integers(2**_FRESH_SEED_BITS))
        except (TypeError, ValueError):
            pass
    raise ShuffleStatsError(
        "the seed must be a whole number from 0 to 2**256 - 1, a SeedSequence or a Generator, "
        f"not {shown(rng)}"
    )


def stream(seed: int, purpose: Purpose, index: int = 0, *aside: int) -> np.random.Generator:
    """Return stream `index` of the run with this `seed`, or an independent one `aside` from it."""
    sequence = np.random.SeedSequence(seed, spawn_key=(int(purpose), index, *aside))
    return np.random.Generator(np.random.SFC64(sequence))
