"""How often a target card comes soon after its key cards."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shufflestats.core.arrays import Ints
from shufflestats.core.layout import Grid
from shufflestats.exact.fair import follows_chance, follows_twice_chance
from shufflestats.stats.intervals import share_interval


def follow_counts(positions: Sequence[Ints], within: int) -> Ints:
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
    """Return `Tracking.follows`, for the keys and then the target that have these `labels`."""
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


def follow_grid(table: pd.DataFrame) -> Grid:
    """Return the table as it is printed."""
    rows = []
    for event, row in table.iterrows():
        figures = ["no signal came", ""]
        if row["decks"]:
            figures = [f"{row['chance']:.1%}", f"{row['low']:.1%} to {row['high']:.1%}"]
        rows.append([str(event), *figures, f"{row['fair']:.1%}"])
    return Grid(["event", "chance", "95% interval", "fair"], rows)
