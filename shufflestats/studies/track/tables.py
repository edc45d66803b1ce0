"""Counting where the tracked cards end, and turning those counts into the result's tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shufflestats.core.arrays import Ints
from shufflestats.engine.batch import Decks
from shufflestats.exact.fair import follows_chance, follows_twice_chance, gap_law
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.parts import single_steps
from shufflestats.shuffles.simplify import simplify
from shufflestats.shuffles.zones import near_equal
from shufflestats.stats.intervals import (
    mean_and_variance,
    mean_margin,
    share_interval,
    share_margin,
)

# Half a deck each, on a shoe of six.
_MOST_STRETCHES = 12
_LATER_CARDS = ("other_position", "target_position", "fourth_position")


def cards_tally(decks: Decks, starts: Sequence[int], within: int) -> Ints:
    """Return a row for each tracked card, which counts the decks by its final position.

    With several cards, two more rows follow. One counts the decks by how far the last card lies
    below the one before, plus ``n - 1``. The other counts each event of `follow_table`.
    """
    n = decks.shape[1]
    positions = [(decks == start).argmax(axis=1) for start in starts]
    counts = [np.bincount(row, minlength=2 * n) for row in positions]
    if len(positions) > 1:
        counts.append(np.bincount(positions[-1] - positions[-2] + n - 1, minlength=2 * n))
        follows = _follow_counts(positions, within)
        counts.append(np.pad(follows, (0, 2 * n - len(follows))))
    return np.array(counts)


def _follow_counts(positions: Sequence[Ints], within: int) -> Ints:
    """Count the decks with each event of `follow_table`, given where the cards lie."""
    *keys, target = positions

    def follows(earlier: Ints, later: Ints) -> Ints:
        return (later > earlier) & (later <= earlier + within)

    events = [follows(key, target) for key in keys]
    if len(keys) == 2:
        signal = follows(*keys)
        events += [signal, signal & events[1]]
    return np.array([np.count_nonzero(event) for event in events])


def follow_table(
    counts: Ints, trials: int, labels: Sequence[str], within: int, n: int
) -> pd.DataFrame:
    """Return `Tracking.follows`. The `labels` are those of the keys, and last the target's."""
    *keys, target = labels
    fair = follows_chance(n, within)
    rows = {
        f"{target} after {key}": (hits, trials, fair)
        for key, hits in zip(keys, counts, strict=False)
    }
    if len(keys) == 2:
        signals, hits = counts[2:4]
        fair_given_signal = follows_twice_chance(n, within) / fair
        rows[f"{keys[1]} after {keys[0]} (the signal)"] = (signals, trials, fair)
        rows[f"{target} after {keys[1]}, given the signal"] = (hits, signals, fair_given_signal)
    table = pd.DataFrame.from_dict(rows, "index", columns=["observed", "decks", "fair"])
    table["chance"] = table["observed"] / table["decks"].where(table["decks"] > 0)
    table["low"], table["high"] = share_interval(table["chance"].to_numpy(), table["decks"])
    columns = ["observed", "decks", "chance", "low", "high", "fair"]
    table.loc[table["decks"] == 0, ["low", "high"]] = np.nan
    return table[columns].rename_axis("event")


def positions_table(observed: Ints) -> pd.DataFrame:
    """Return the counts of each final position, beside those expected of a fair shuffle."""
    expected = np.full(len(observed), 1 / len(observed)) * observed.sum()
    columns = {"observed": observed, "expected": expected}
    return pd.DataFrame(columns, pd.Index(np.arange(len(observed)), name="position"))


def distances_table(counts: Ints, n: int) -> pd.DataFrame:
    """Return `Tracking.distances`, from its row of `cards_tally`."""
    observed = counts[: 2 * n - 1]
    columns = {"observed": observed, "expected": gap_law(n) * observed.sum()}
    return pd.DataFrame(columns, pd.Index(np.arange(1 - n, n), name="distance")).drop(0)


def steps_table(routine: Shuffle, starts: list[int], n: int) -> pd.DataFrame:
    """Return where the cards lie after each step of a routine with no chance in it."""
    # A long routine repeats a few objects, so each is worked out once.
    known: dict[int, tuple[str, Ints]] = {}
    moves = ["start"]
    places = [np.array(starts)]
    for step in single_steps(routine):
        if id(step) not in known:
            order = np.asarray(simplify(step, n).permutation(n))
            known[id(step)] = str(step), np.argsort(order).astype(np.int16)
        text, destinations = known[id(step)]
        moves.append(text)
        places.append(destinations[places[-1]])
    positions = np.array(places, dtype=np.int64).T
    table = pd.DataFrame({"move": moves, "position": positions[0]}).rename_axis("step")
    for column, places_of_card in zip(_LATER_CARDS, positions[1:], strict=False):
        table[column] = places_of_card
    if len(starts) > 1:
        table["distance"] = positions[-1] - positions[-2]
    return table


def _stretch_sizes(n: int) -> Ints:
    return near_equal(n, min(_MOST_STRETCHES, n))


def slug_tally(decks: Decks, slug: range) -> Ints:
    """Return a row that counts the slug's cards at each position, then a row for each stretch.

    A stretch's row counts the decks by how many cards of the slug lie in it.
    """
    n = decks.shape[1]
    in_slug = (decks >= slug[0]) & (decks <= slug[-1])
    sizes = _stretch_sizes(n)
    held = np.add.reduceat(in_slug, np.cumsum(sizes) - sizes, axis=1, dtype=np.intp)
    histograms = [np.bincount(column, minlength=n + 1) for column in held.T]
    return np.array([np.append(in_slug.sum(axis=0), 0), *histograms])


def stretches_table(tally: Ints, slug: range) -> pd.DataFrame:
    """Return `SlugTracking.stretches`.

    A slug's cards move together, so each margin takes the deck as its unit, and not the card.
    """
    n = tally.shape[1] - 1
    sizes = _stretch_sizes(n)
    means, variances = np.array([mean_and_variance(row) for row in tally[1:]]).T
    trials = int(tally[1].sum())
    # A stretch that the slug never reached has no variance, yet now and then might hold all of it.
    least_margin = share_margin(0, trials) * np.minimum(sizes, len(slug))
    columns = {
        "first": np.cumsum(sizes) - sizes,
        "last": np.cumsum(sizes) - 1,
        "cards": means,
        "margin": np.maximum([mean_margin(one, trials) for one in variances], least_margin),
        "fair": len(slug) * sizes / n,
    }
    return pd.DataFrame(columns).rename_axis("stretch")
