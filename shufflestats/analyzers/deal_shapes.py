"""Whether bridge deals are flatter than fair: their voids, balanced hands and suit splits.

The `bridge` analyzer and the audit of deals share these figures and their words. The hands and
suits of one deal depend on each other, so every margin comes from whole deals.
"""

import math

import numpy as np
import pandas as pd

from shufflestats.core.arrays import Ints
from shufflestats.core.layout import Grid, listing
from shufflestats.exact.games import split_chance
from shufflestats.features.bridge import BALANCED, SHAPE_COUNTS, SPLITS, VOIDS, split_counts
from shufflestats.stats.intervals import (
    TAIL,
    mean_and_variance,
    mean_margin,
    share_margin,
    widened_for,
)
from shufflestats.stats.power import ALPHA

SESSION = 24
_HANDS = 4
_MISSING = np.array([longer + shorter for longer, shorter in SPLITS])
_ARE_OF_ONE_LENGTH = np.equal.outer(_MISSING, _MISSING).astype(np.float64)
_FAMILIAR_SPLITS = {"2-2": "four", "3-2": "five", "3-3": "six"}
# With fewer cases on either side than this, their variance between deals is not to be trusted.
_FEWEST_FOR_A_VARIANCE = 10
# So many deals of a batch show well enough how far the suits of one deal depend on each other.
_MOST_SAMPLED = 1_000
# What makes a 95% margin hold at the level of a verdict, for all the counts at once.
_WIDER = widened_for(round(len(SHAPE_COUNTS) * 2 * TAIL / ALPHA))


def tally_shapes(lengths: Ints) -> Ints:
    """Return sums that add up over deals, from suit `lengths` by deal, seat and suit.

    The rows are the histograms of the `SHAPE_COUNTS` and of the splits. Then come the sums behind a
    ratio's variance, in a sample of the deals: of each split's hits, and the cases that could hit.
    """
    rows = [np.bincount(count.read(lengths), minlength=len(SPLITS)) for count in SHAPE_COUNTS]
    hits = split_counts(lengths[:: 1 + len(lengths) // _MOST_SAMPLED], by_deal=True).astype(float)
    products = hits.T @ hits
    with_cases = products @ _ARE_OF_ONE_LENGTH
    moments = map(np.diagonal, (products, with_cases, _ARE_OF_ONE_LENGTH @ with_cases))
    return np.array([*rows, split_counts(lengths), hits.sum(axis=0), *moments], dtype=np.int64)


TALLY_ROWS = len(SHAPE_COUNTS) + 5


def shapes_table(tally: Ints, is_biased: bool) -> pd.DataFrame:
    """Return each count's ``mean`` in a deal, with its 95% ``margin`` and ``fair`` mean.

    A count ``differs`` only if the verdict `is_biased` and its own mean is off, at the 1% level.
    """
    rows = {}
    for count, histogram in zip(SHAPE_COUNTS, tally, strict=False):
        deals = int(histogram.sum())
        fair, fair_variance = mean_and_variance(count.law())
        mean, variance = mean_and_variance(histogram) if deals else (math.nan, math.nan)
        # A few deals may all be alike by chance, which does not make their mean certain.
        margin = mean_margin(max(variance, fair_variance), deals)
        differs = is_biased and abs(mean - fair) > _WIDER * margin
        rows[count.label] = (mean, margin, fair, differs, deals)
    columns = ["mean", "margin", "fair", "differs", "deals"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("in a deal")


def splits_table(tally: Ints) -> pd.DataFrame:
    """Return how often each split came, and its share of the suits with so many cards missing."""
    observed, hits, hits_squared, products, cases_squared = tally[
        len(SHAPE_COUNTS) :, : len(SPLITS)
    ]
    all_cases, cases = observed @ _ARE_OF_ONE_LENGTH, hits @ _ARE_OF_ONE_LENGTH
    fair = np.array([split_chance(*split) for split in SPLITS])
    with np.errstate(divide="ignore", invalid="ignore"):
        share, sampled = observed / all_cases, hits / cases
        spread = hits_squared - 2 * sampled * products + sampled**2 * cases_squared
        # The design effect: how many times as much these cases vary as independent ones would.
        # It is greatest if the cases of one deal always go the same way.
        greatest = np.fmax(cases_squared / cases, 1)
        effect = np.clip(spread / (cases * sampled * (1 - sampled)), 1, greatest)
    is_rare = np.minimum(hits, cases - hits) < _FEWEST_FOR_A_VARIANCE
    margin = [
        share_margin(one, math.ceil(trials)) if trials > 0 else math.nan
        for one, trials in zip(share, all_cases / np.where(is_rare, greatest, effect), strict=True)
    ]
    columns = {"missing": _MISSING, "observed": observed, "expected": all_cases * fair}
    names = pd.Index([f"{longer}-{shorter}" for longer, shorter in SPLITS], name="split")
    return pd.DataFrame(columns | {"share": share, "margin": margin, "fair": fair}, names)


def familiar_shares(shapes: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """Return the ``share``, ``margin`` and ``fair`` share of the things that players know best."""
    of_hands = shapes.loc[[VOIDS.label, BALANCED.label], ["mean", "margin", "fair"]] / _HANDS
    of_suits = splits.loc[list(_FAMILIAR_SPLITS), ["share", "margin", "fair"]].rename(
        lambda split: f"{_FAMILIAR_SPLITS[split]} missing cards split {split}"
    )
    return pd.concat([of_hands.rename(columns={"mean": "share"}), of_suits]).dropna(subset="share")


def shares_grid(shares: pd.DataFrame, heading: str) -> Grid:
    """Return a row for each ``share`` of a table, with its margin and its fair value."""
    rows = [
        [str(name), *("" if math.isnan(figure) else f"{figure:.2%}" for figure in figures)]
        for name, *figures in shares[["share", "margin", "fair"]].itertuples()
    ]
    return Grid([heading, "share", "95% margin", "fair"], rows)


def flatness_text(shapes: pd.DataFrame, is_biased: bool) -> str:
    """Say how many boards it takes to meet each difference that is shown, or that none is.

    If the verdict `is_biased`, some finer test may have shown the deals to be flat.
    """
    gaps = (shapes["mean"] - shapes["fair"]).to_dict()
    shown = [count for count in SHAPE_COUNTS if shapes["differs"][count.label]]
    if not shown:
        most = abs(gaps[VOIDS.label]) + shapes["margin"][VOIDS.label]
        if math.isnan(most):
            return "These are too few boards to say how flat they are."
        limit = f"one in about {_boards(1 / most)} boards" if most < 0.5 else f"{most:.1f} a board"
        lead = "Voids" if is_biased else "Not shown flatter or wilder than fair, though voids"
        return f"{lead} could be off by as much as {limit}."
    ways = {(gaps[count.label] > 0) == count.rises_when_flat for count in shown}
    lead = "Unlike fair deals" if len(ways) > 1 else "Wilder than fair"
    clauses = [_gap_text(one.noun, gaps[one.label], shapes["margin"][one.label]) for one in shown]
    return f"{'Flatter than fair' if ways == {True} else lead}: {listing(clauses)}."


def _gap_text(noun: str, gap: float, margin: float) -> str:
    """Return "one void fewer in about 80 boards (60 to 120)", or the like for a session."""
    way = "more" if gap > 0 else "fewer"
    size = abs(gap)
    if size + margin > 0.5:
        low, high = SESSION * (size - margin), SESSION * (size + margin)
        return f"{low:.0f} to {high:.0f} {way} {noun}s in {SESSION} boards"
    soonest, usual, latest = (_boards(1 / (size + side * margin)) for side in (1, 0, -1))
    span = "" if soonest == latest else f" ({soonest} to {latest})"
    return f"one {noun} {way} in about {usual} boards{span}"


def _boards(number: float) -> str:
    """Return a number of boards in two significant digits at most."""
    return f"{float(f'{number:.2g}'):,.0f}"


def session_text(shapes: pd.DataFrame) -> str:
    """Return how many voids, balanced hands and even splits a session has, beside fair deals."""
    clauses = []
    for label, mean, margin, fair in (SESSION * shapes[["mean", "margin", "fair"]]).itertuples():
        if not math.isnan(margin):
            clauses.append(f"{mean:.2f} ± {margin:.2f} {label} (fair {fair:.2f})")
    return f"A session of {SESSION} boards has {listing(clauses)}." if clauses else ""
