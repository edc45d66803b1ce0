"""What `fit` does when no model fits: it replays the records, and resamples them for a range."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shufflestats.core.arrays import Floats
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.plain import plain, public_fields
from shufflestats.engine.batch import Decks
from shufflestats.engine.streams import Purpose, stream
from shufflestats.shuffles.replay import Replay, names_a_file
from shufflestats.studies.fit.pair_chain import MOST_STEPS, passes_needed, worst_pair_band
from shufflestats.studies.fit.result import Fit
from shufflestats.studies.mixing.result import Mixing
from shufflestats.studies.mixing.study import for_any_game

# With fewer, resamples are too much alike to give a range.
FEWEST_PASSES = 5


@dataclass(frozen=True, eq=False, repr=False)
class ReplayFit(Fit):
    """The `Fit` of shuffles that no model fits, whose routine is a `Replay` of them.

    It has no parameters, figures or habits, and its curve is for the game ``any``.
    """

    @cached_property
    def _band(self) -> Floats:
        return worst_pair_band(self._batches[0], stream(self.seed, Purpose.RESAMPLING))

    @cached_property
    def for_any(self) -> Mixing:
        """The replay's `mixing` for the game ``any``."""
        # A few records may never mix, and `mixing` would take minutes to give up on them.
        steps = MOST_STEPS if math.isinf(passes_needed(self._band[1])) else None
        return for_any_game(self._simulate(steps))

    @property
    def enough(self) -> int | None:
        """The passes that are enough for the game ``any``, or None if no number is shown to be."""
        return self.for_any.enough()

    @property
    def enough_range(self) -> tuple[float, float]:
        """The fewest and the most passes that the shuffler may need. Infinity means over 40."""
        low, _, high = map(passes_needed, self._band)
        return low, max(high, self.enough or self.for_any.at_least())

    @property
    def curve(self) -> pd.DataFrame:
        """The bounds ``lower`` and ``upper``; and the worst pair's ``low`` to ``high`` range."""
        table = self.for_any.table.loc[:MOST_STEPS, ["lower", "upper"]]
        low, _, high = self._band[:, : len(table)]
        return table.assign(low=low, high=high)

    @property
    def habits(self) -> pd.DataFrame:
        """An empty table."""
        return pd.DataFrame(columns=["routine", "lower", "cost"]).rename_axis("habit")

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, with its curve and the passes that are enough."""
        names = ("enough", "enough_range", "curve", "for_any")
        return public_fields(self) | {name: plain(getattr(self, name)) for name in names}


def replay_of(passes: Decks, file: str, chained: bool) -> Replay:
    """Return the replay of some passes: by the name of their file, if that alone gives them."""
    with suppress(ShuffleStatsError):
        if names_a_file(file):
            replay = Replay(file, chained)
            if np.array_equal(replay.passes, passes):
                return replay
    return Replay(passes)
