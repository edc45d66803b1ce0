"""The chances of a weave in which two packets take turns from the top."""

from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Floats
from shufflestats.engine.batch import Decks
from shufflestats.shuffles.interleavings import Interleavings
from shufflestats.shuffles.logspace import log_of
from shufflestats.shuffles.runs import SizeLaw, log_prob_of_runs


@dataclass(frozen=True, eq=False)
class Turns:
    """A cut, and then runs from each packet in turn until one is used up.

    Attributes
    ----------
    log_by_cut : ndarray of shape (n + 1,)
        The log chance of each size of the top packet.
    first, later : SizeLaw
        The law of the size of the first run, and of each other.
    lower_first : float
        The chance that the first run is from the lower packet.
    """

    log_by_cut: Floats
    first: SizeLaw
    later: SizeLaw
    lower_first: float = 0.5

    @property
    def log_by_leader(self) -> Floats:
        """The log chance that the top packet leads, and that the lower one does."""
        return log_of([1 - self.lower_first, self.lower_first])

    @property
    def log_unchanged_by_cut(self) -> Floats:
        """For each cut, the log chance of making it and leaving the deck as it was."""
        # So it is if the top packet leads with all its cards, or if a packet is empty.
        logs: Floats = self.log_by_cut + self.log_by_leader[0] + self.first.log_at_least
        logs[[0, -1]] = self.log_by_cut[[0, -1]]
        return logs

    @property
    def log_only_cut_by_cut(self) -> Floats:
        """For each cut, the log chance of making it and leading with the whole lower packet."""
        return np.asarray(self.log_by_cut + self.log_by_leader[1] + self.first.log_at_least[::-1])

    def log_prob(self, orders: Decks) -> Floats:
        """Return the log chance of each order of new cards."""
        read = Interleavings.of(orders)
        by_leader = self.log_by_leader[read.from_lower[:, 0].astype(int)]
        by_runs = log_prob_of_runs(read.breaks, self.first, self.later, last_is_forced=True)
        woven = self.log_by_cut[read.cuts] + by_leader + by_runs
        return read.log_prob(woven, self.log_unchanged_by_cut)
