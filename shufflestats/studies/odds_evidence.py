"""Tests of what a player saw: a count of games with a draw, or a tally of hands."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import counted
from shufflestats.core.limits import MAX_TRIALS
from shufflestats.core.values import whole_number
from shufflestats.engine.streams import Purpose, stream
from shufflestats.stats.intervals import mean_and_variance, share_interval
from shufflestats.stats.power import ALPHA, detectable_shift
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.audit.finding import histogram_finding
from shufflestats.studies.odds_result import percent


def checked_happened(given: object, games: int, chance: float) -> int:
    """Return the number of games with the draw, unless no order of the deck could give it."""
    happened = whole_number("happened", given, 0, MAX_TRIALS)
    if happened > games:
        raise ShuffleStatsError(
            f"it cannot have happened in {happened:,} of {counted(games, 'game')}. Give games too: "
            "how many were played in all"
        )
    if (chance == 0 and happened > 0) or (chance == 1 and happened < games):
        raise ShuffleStatsError(
            f"this draw {'always' if chance else 'never'} comes from this deck, however it is "
            "shuffled. Check the deck and the draw"
        )
    return happened


def clopper_pearson(happened: int, games: int) -> tuple[float, float]:
    """Return the chances that the two-sided test accepts, so that interval and verdict agree."""
    low, high = share_interval(np.array(happened / games), games, ALPHA / 2)
    return float(low), float(high)


def binomial_finding(
    happened: int, games: int, chance: float, pvalue: float, interval: tuple[float, float]
) -> str:
    """Return in words what the count of games with the draw shows, and what it cannot."""
    expected = games * chance
    average = f"{expected:,.1f}" if expected >= 1 else f"{expected:.2g}"
    seen = (
        f"It happened in {happened:,} of {counted(games, 'game')}, where fair shuffles give "
        f"{average} on average."
    )
    test = f"{pvalue_text(pvalue)}, exact and two-sided"
    real = (
        f"Its real chance is from {percent(interval[0])} to {percent(interval[1])} "
        f"({1 - ALPHA:.0%} confidence)"
    )
    if pvalue > ALPHA:
        verdict = f"No bias found at the {ALPHA:.0%} level ({test})."
        return f"{seen}\n{verdict}\n{real}, so a bias within that range could have been missed."
    direction = "more" if happened > expected else "less"
    return (
        f"{seen}\nThat is {direction} often than luck explains ({test}).\n{real}.\n"
        "This shows bias only if the draw was chosen before these games, every game was counted, "
        "and each hand was counted before any mulligan. If not, count new games."
    )


def checked_tally(tally: Iterable[int] | Mapping[int, int], law: Ints) -> Ints:
    """Return the number of hands with each count, or refuse a tally that could not be drawn."""
    if isinstance(tally, str | bytes) or not isinstance(tally, Iterable):
        raise ShuffleStatsError(f"tally is the number of hands with 0, 1, 2..., not {shown(tally)}")
    observed = np.zeros(len(law), dtype=np.int64)
    for count, hands in tally.items() if hasattr(tally, "items") else enumerate(tally):
        count = whole_number("a count in the tally", count, 0, MAX_TRIALS)
        if hands := whole_number("a number of hands in the tally", hands, 0, MAX_TRIALS):
            if count >= len(law) or law[count] == 0:
                raise ShuffleStatsError(
                    f"the tally has {counted(hands, 'hand')} with {count:,} of the kind, which "
                    "cannot be drawn. It lists how many hands held 0, 1, 2..."
                )
            observed[count] = hands
    if not observed.any():
        raise ShuffleStatsError("the tally has no hands")
    return observed


def tally_finding(label: str, observed: Ints, law: Ints) -> tuple[float, str]:
    """Return the p-value of a tally against its fair law, and the finding in words."""
    # A fixed stream, so that one tally always has one p-value.
    found = histogram_finding(label, observed, law, stream(0, Purpose.TESTING))
    hands = int(observed.sum())
    if math.isnan(found.pvalue):
        return found.pvalue, "The tally is not tested, since nearly every hand has the same count."
    tally = f"the tally of {counted(hands, 'hand')} ({pvalue_text(found.pvalue)})"
    if found.pvalue <= ALPHA:
        return found.pvalue, f"Bias in {tally}: {found.words}."
    shift = detectable_shift(mean_and_variance(law)[1], hands)
    missed = f"A shift in the mean below about {shift:.2g} could have been missed."
    return found.pvalue, f"No bias found in {tally}. {missed}"
