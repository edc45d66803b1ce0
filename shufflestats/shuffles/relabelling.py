"""The chance of an order under a routine that comes down to one random step.

Fixed steps before that step only rename the cards, and those after it rename the positions.
"""

from collections.abc import Iterable

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.batch import Decks
from shufflestats.shuffles.interleavings import AMPLE_PILES, a_shuffle_log_prob
from shufflestats.shuffles.logspace import where_possible
from shufflestats.shuffles.step import Step, merged
from shufflestats.shuffles.vetting import is_blind


def log_prob_in_turn(steps: Iterable[Step | Ints], orders: Decks) -> Floats | None:
    """Return the log chance of each order, or None if the steps do not merge into one.

    A fixed step is given as the order that it leaves. Any number of plain riffles in a row count
    as one step, an a-shuffle.
    """
    n = orders.shape[1]
    before = after = unmoved = np.arange(n)
    random: Step | None = None
    piles = None  # Of the a-shuffle, once a second riffle has followed the first.
    for step in steps:
        if not isinstance(step, Step):
            if random is None:
                before = before[step]
            else:
                after = after[step]
        elif random is None:
            random = step
        elif (after != unmoved).any():
            return None
        elif (so_far := piles or random._riffle_piles()) and (more := step._riffle_piles()):
            piles = min(so_far * more, AMPLE_PILES)
        elif (random := merged(random, step)) is None:
            return None

    if random is None:
        return where_possible((orders == before).all(axis=1), 0.0)
    if (before != unmoved).any() and not is_blind(random, n):
        return None
    renamed = np.argsort(before).astype(orders.dtype)[orders]
    moved = np.take(renamed, np.argsort(after), axis=1)
    logs = random.log_prob(moved) if piles is None else a_shuffle_log_prob(piles, moved)
    return None if logs is None else np.asarray(logs, dtype=np.float64)
