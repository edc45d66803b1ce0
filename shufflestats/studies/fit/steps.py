"""Sorting recorded shuffles into riffles, overhand shuffles and the rest."""

import math
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Flags, Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_CARDS
from shufflestats.engine.batch import Decks, card_positions
from shufflestats.features.order import RISING_SEQUENCES
from shufflestats.files.records import Records, unbroken_links
from shufflestats.files.source import Options
from shufflestats.files.sources import records_of
from shufflestats.shuffles.packets import read_packets
from shufflestats.studies.audit.samples.decks import from_order, starting_orders, steps_between

# On fewer cards, a riffle or an overhand shuffle is often just a cut.
_FEWEST_CARDS_TO_RULE_OUT_CUTS = 16
_PASSES_JUDGED = 1_000
# Passes show the wrong reading's order by chance too, but not so many times as strongly.
_CLEARLY_MORE_ORDER = 2


@dataclass(frozen=True)
class Steps:
    """Recorded shuffles, each of a new deck; the record that each ends in; and what each is."""

    decks: Decks
    records: Ints
    riffles: Flags
    overhands: Flags
    order: str | None

    def kind(self, step: int, weave: str) -> str:
        """Return in words what one step is. `weave` is "riffle" or "mash", which look alike."""
        if self.riffles[step]:
            return f"a {weave}"
        if self.overhands[step]:
            return "an overhand shuffle"
        breaks = packet_starts(self.decks[step : step + 1]).sum()
        if breaks == 0:
            return "no change"
        if breaks == 1:
            return "only a cut"
        return f"neither a {weave} nor an overhand shuffle"

    def recognised(self) -> int:
        """Return how many of the steps are riffles or overhand shuffles."""
        return int((self.riffles | self.overhands).sum())

    def unrecognised(self) -> int:
        """Return how many of the steps are neither, and yet more than a cut."""
        is_shuffle = packet_starts(self.decks).sum(axis=1) > 1
        return int((is_shuffle & ~self.riffles & ~self.overhands).sum())

    def order_left(self) -> float:
        """Return how much of the old order shows after a step: about 0 if they look fair.

        Hoppers, bins and shelves leave too many or too few descents, turning points or neighbours,
        in the deck or in its cards' positions. This is the largest standard score of those counts.
        """
        decks = self.decks[:_PASSES_JUDGED]
        trials, n = decks.shape
        scores = []
        for rows in (decks, card_positions(decks)):
            gaps = np.diff(rows.astype(np.int32), axis=1)
            for flags, mean, variance in (
                (gaps < 0, (n - 1) / 2, (n + 1) / 12),
                (np.diff(gaps < 0, axis=1), 2 * (n - 2) / 3, (16 * n - 29) / 90),
                (abs(gaps) == 1, 2 * (n - 1) / n, 2),
            ):
                scores.append(abs(flags.sum() - trials * mean) / math.sqrt(trials * variance))
        return float(max(scores))


def steps_of(records: Records, chained: bool, user: str = "fit") -> Steps:
    """Return the shuffles in some records, read from the starting order that makes most sense."""
    if records.kind == "counts":
        raise ShuffleStatsError(
            f"{records.source}: {user} needs the shuffles themselves, not counts. "
            "`audit` tests those"
        )
    if records.layout != "riffles" and (
        records.layout in ("hands", "pbn") or len(records.names) < records.cards.shape[1]
    ):
        raise ShuffleStatsError(
            f"{records.source}: {user} needs riffle strings, or whole decks whose cards all "
            "differ. If these are riffles, give --layout riffles"
        )
    decks = records.decks
    rows = np.arange(len(records))
    if records.layout == "riffles":
        return sorted_out(decks, rows, None, True)
    if chained:
        unbroken = unbroken_links(records)
        return sorted_out(steps_between(decks)[unbroken], rows[1:][unbroken], None, False)
    orders = starting_orders(records, chained).items()
    readings = [sorted_out(from_order(decks, starts), rows, name, False) for name, starts in orders]
    best = max(readings, key=Steps.recognised)
    return best if best.recognised() >= best.unrecognised() else max(readings, key=Steps.order_left)


def seem_chained(records: Records, steps: Steps) -> bool:
    """Tell whether decks that were read as separate `steps` make more sense as a chain."""
    if records.layout == "riffles" or not unbroken_links(records).any():
        return False
    links = steps_of(records, True)
    if links.recognised() > max(steps.recognised(), 1):
        return True
    # A chain that is read from the start looks far better mixed than one pass leaves a deck.
    least = _CLEARLY_MORE_ORDER * max(steps.order_left(), 2)
    return steps.unrecognised() > steps.recognised() and links.order_left() > least


def read_passes(source: object, chained: bool) -> tuple[Decks, str | None]:
    """Return the passes that a `Replay` picks from, and any starting order that was assumed."""
    records = records_of(source, Options(chained=chained))
    steps = steps_of(records, chained, "replay")
    if not chained and seem_chained(records, steps):
        raise ShuffleStatsError(
            f"{records.source}: each deck seems to be the one before, shuffled. "
            "Write replay(FILE, chained=true)"
        )
    if not len(steps.decks):
        raise ShuffleStatsError(f"{records.source}: a chain needs two decks or more")
    return np.array(steps.decks), steps.order


def packet_starts(decks: Decks) -> Flags:
    """Mark each card but the top one that does not lie under its old neighbour."""
    return np.asarray(np.diff(decks.astype(np.int16), axis=1) != 1)


def most_cards_with_bare_cuts(are_riffles: bool) -> int:
    """Return the largest deck on which a bare cut counts as a shuffle."""
    return MAX_CARDS if are_riffles else _FEWEST_CARDS_TO_RULE_OUT_CUTS - 1


def sorted_out(decks: Decks, rows: Ints, order: str | None, are_riffles: bool) -> Steps:
    """Tell what each of `decks` is. A bare cut counts only if they were recorded as riffles."""
    breaks, reversed_packets = read_packets(decks)
    cuts_count = decks.shape[1] <= most_cards_with_bare_cuts(are_riffles)
    fewest_breaks = 1 if cuts_count else 2
    is_shuffle = breaks.sum(axis=1) >= fewest_breaks
    riffles = RISING_SEQUENCES.measure(decks) == 2
    return Steps(decks, rows, riffles & is_shuffle, reversed_packets & is_shuffle, order)
