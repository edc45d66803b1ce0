"""What `fit` does when no model fits: it replays the records, and resamples them for a range."""

import math
from contextlib import suppress
from itertools import islice

import numpy as np

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.engine.batch import Decks
from shufflestats.engine.streams import Purpose, stream
from shufflestats.shuffles.replay import Replay, names_a_file
from shufflestats.studies.fit.curves import REFITS
from shufflestats.studies.fit.pair_chain import (
    MOST_STEPS,
    passes_needed,
    resampled,
    worst_pair_distances,
)
from shufflestats.studies.fit.result import ReplayCurves
from shufflestats.studies.mixing.request import MixingRequest
from shufflestats.studies.mixing.study import for_any_game

# With fewer, resamples are too much alike to give a range.
FEWEST_PASSES = 5


def replay_of(passes: Decks, file: str | None, chained: bool) -> Replay:
    """Return the replay of some passes: by the name of their file, if that alone gives them."""
    with suppress(ShuffleStatsError):
        if file is not None and names_a_file(file):
            replay = Replay(file, chained)
            if np.array_equal(replay.passes, passes):
                return replay
    return Replay(passes)


def replay_curves(replay: Replay, seed: int, workers: int) -> ReplayCurves:
    """Measure a replay for the game ``any``, and its worst pair over resamples of the passes."""
    rng = stream(seed, Purpose.RESAMPLING)
    samples = [resampled(replay.passes, rng) for _ in range(REFITS)]
    distances = np.array([list(islice(worst_pair_distances(one), MOST_STEPS)) for one in samples])
    needed = list(map(passes_needed, distances))
    # A few records may never mix, and `mixing` would take minutes to give up on them.
    steps = MOST_STEPS if math.isinf(min(needed)) else None
    cards = replay.passes.shape[1]
    for_any = for_any_game(MixingRequest(replay, steps, deck=cards, rng=seed, workers=workers))
    table = for_any.table.loc[:MOST_STEPS, ["lower", "upper"]]
    spread = distances[:, : len(table)]
    table = table.assign(low=spread.min(axis=0), high=spread.max(axis=0))
    own = for_any.enough() or max(for_any.at_least(), *needed)
    return ReplayCurves(for_any, table, min(own, *needed), max(own, *needed))
