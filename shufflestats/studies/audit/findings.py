"""A test's `Finding`; the shared tests of counts, histograms and tables; and sizes in words."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from shufflestats.analyzers.pearson import table_pvalue
from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.layout import counted
from shufflestats.core.terms import Term
from shufflestats.features.feature import Feature
from shufflestats.stats.binomial import binomial_pvalues, most_extreme_cell
from shufflestats.stats.intervals import mean_and_variance
from shufflestats.stats.multinomial import histogram_pvalues, moment_z_scores
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.stats.pvalues import SMALLEST_SHOWN
from shufflestats.stats.tail_bounds import chernoff_bound

# A mean or variance this many standard errors off describes a histogram better than any one value.
_STRIKING_Z = 3
# Below this p-value, one cell of a histogram or table is worth singling out.
STRIKING_PVALUE = 1e-3
# Below this p-value, a finding's words say that something is off.
NOTABLE_PVALUE = 0.05
_ENOUGH_IN_A_CELL = 100
_FAR_TAIL = 1e-5
# A large deck's laws have chances so small that dividing by them overflows.
_NEGLIGIBLE_CHANCE = 1e-100
# Below this, p-values are only bounds, and no guide to which test tells most.
BEYOND_DOUBT = SMALLEST_SHOWN
_DISTRIBUTION_IS_OFF = "the distribution as a whole is off"

# From this ratio up, "2× too often" reads better than a percentage.
_LARGE_RATIO = 1.5


class MomentsBesideFair(NamedTuple):
    """The mean and variance of a histogram, and those of its fair law."""

    mean: float
    variance: float
    fair_mean: float
    fair_variance: float


class Phrase(NamedTuple):
    """Some `words` for the reader, and the `terms` that they use."""

    words: str
    terms: tuple[Term, ...] = ()


class Upshot(str):
    """A note that is part of the answer, and so stands straight under the verdict."""


@dataclass(frozen=True, eq=False)
class Finding:
    """What one test found.

    Attributes
    ----------
    pvalue : float
        NaN if the test declined.
    words : str
        What it saw, for people. No logic reads this. The p-value is printed straight after, so
        they end in a claim that is at least that unlikely: see `words_for_whole`.
    log_evidence : float
        Roughly the log of the evidence against fairness. It only chooses among starting orders.
    detail : DataFrame, optional
        What its picture shows: observed and expected counts, or a table of ratios to fair.
    moments : MomentsBesideFair, optional
        For a histogram, the direction and size of the effect.
    terms : tuple of Term
        The terms that the `words` use.
    """

    pvalue: float
    words: str
    log_evidence: float = 0.0
    detail: pd.DataFrame | None = None
    moments: MomentsBesideFair | None = None
    terms: tuple[Term, ...] = ()


def combined(parts: Sequence[Finding]) -> Finding:
    """Return one finding for several tests, in the words of the most surprising."""

    def rank(part: Finding) -> float:
        return math.inf if math.isnan(part.pvalue) else max(part.pvalue, BEYOND_DOUBT)

    oddest = min(parts, key=rank)
    details = (part.detail for part in (oddest, *parts) if part.detail is not None)
    pvalue = family_pvalue([part.pvalue for part in parts])
    return replace(oddest, pvalue=pvalue, detail=next(details, None))


def combined_by_evidence(parts: Sequence[Finding]) -> Finding:
    """Return `combined`, where the most evidence decides among parts with the same p-value."""
    return combined(sorted(parts, key=lambda part: -part.log_evidence))


def words_for_whole(part: Finding, pvalue: float, whole_is_off: str) -> str:
    """Describe a whole table or distribution by one `part`, without overstating that part.

    The whole's `pvalue` is printed after the words. Unless the part is as unlikely by itself, it is
    given only as an example, and the words end in the claim that the `whole_is_off`.
    """
    if supports(part.pvalue, pvalue):
        return part.words
    return as_an_example(part.words, whole_is_off)


def supports(own_pvalue: float, pvalue: float) -> bool:
    """Tell whether a claim's `own_pvalue` is small enough to be printed beside `pvalue`."""
    return not pvalue < NOTABLE_PVALUE or own_pvalue <= max(pvalue, BEYOND_DOUBT)


def count_finding(event: str, observed: int, trials: int, chance: float) -> Finding:
    """Test how often one `event` happened in independent trials."""
    pvalue = float(binomial_pvalues(observed, trials, chance))
    return Finding(pvalue, event_and_how_often(event, observed, trials * chance))


def feature_finding(feature: Feature, rows: Ints, n: int, rng: np.random.Generator) -> Finding:
    """Test a `feature` of some hands or deals from a deck of `n` cards against its fair law."""
    counts = np.bincount(feature.measure(rows))
    return histogram_finding(feature.label, counts, feature.law(n), rng)


def histogram_finding(
    label: str,
    counts: Ints,
    law: Floats,
    rng: np.random.Generator,
    event: Callable[[int], str] | None = None,
    is_ordinal: bool = False,
) -> Finding:
    """Test the `counts` of each value of something against its fair `law`.

    An `event` puts one value into words. Values that have one are taken for categories, whose
    mean is not worth reporting, unless `is_ordinal` says that they lie in order.
    """
    counts = np.pad(counts, (0, max(len(law) - len(counts), 0)))[: len(law)]
    trials = int(counts.sum())
    expected = trials * law
    pvalue = float(histogram_pvalues(counts[None], law, rng)[0])
    moments = MomentsBesideFair(*mean_and_variance(counts), *mean_and_variance(law))
    mean_z, variance_z = moment_z_scores(counts, law)
    is_shifted = abs(mean_z) >= _STRIKING_Z

    value = int(special.kl_div(counts, np.maximum(expected, 1e-300)).argmax())
    value_pvalue = float(binomial_pvalues(counts[value], trials, law[value]))
    # A drift over many positions is told better by its mean than by any one of them.
    is_drift = is_ordinal and is_shifted and not value_pvalue * len(law) < STRIKING_PVALUE

    def of_the_value(name: str) -> str:
        words = event_and_how_often(name, counts[value], expected[value])
        if supports(value_pvalue, pvalue):
            return words
        if value_pvalue < 1:  # It is twice the chance of a count so far to this side.
            words += f" (by itself, a chance of {value_pvalue / 2:.1g})"
        return as_an_example(words, _DISTRIBUTION_IS_OFF)

    if event is not None and not is_drift:
        words = of_the_value(event(value))
    elif is_shifted or not pvalue < STRIKING_PVALUE:
        words = f"{label}: {mean_words(moments)}"
        if pvalue < NOTABLE_PVALUE:
            mean = Finding(mean_pvalue(mean_z, trials, law), words)
            words = words_for_whole(mean, pvalue, _DISTRIBUTION_IS_OFF)
    elif abs(variance_z) >= _STRIKING_Z:
        words = as_an_example(f"{label}: {variance_words(moments)}", _DISTRIBUTION_IS_OFF)
    else:
        words = of_the_value(f"{label}: exactly {value:,} comes")

    table = pd.DataFrame({"observed": counts, "expected": expected})
    table.index.name = label
    return Finding(pvalue, words, mean_z**2 / 2, table, moments)


def mean_pvalue(mean_z: float, trials: int, law: Floats) -> float:
    """Bound the chance that the mean of a sample from `law` is `mean_z` standard errors off."""
    mean, variance = mean_and_variance(law)
    values = np.flatnonzero(law > _NEGLIGIBLE_CHANCE)
    scaled = (values - mean) / math.sqrt(trials * variance)
    return float(chernoff_bound(np.array([mean_z]), scaled, law[values], trials)[0])


def mean_words(moments: MomentsBesideFair) -> str:
    """Return "14.8 on average, where fair is 10.0" or the like."""
    gap = max(abs(moments.mean - moments.fair_mean), 1e-3)
    digits = max(1, 1 - math.floor(math.log10(gap)))
    return f"{moments.mean:,.{digits}f} on average, where fair is {moments.fair_mean:,.{digits}f}"


def variance_words(moments: MomentsBesideFair) -> str:
    """Return "varies less than it should, by ±0.80 where fair is ±1.23" or the like."""
    way = "more" if moments.variance > moments.fair_variance else "less"
    return (
        f"varies {way} than it should, by ±{math.sqrt(moments.variance):.2f} "
        f"where fair is ±{math.sqrt(moments.fair_variance):.2f}"
    )


def with_category_names(finding: Finding, names: Sequence[str]) -> Finding:
    """Return the finding of a histogram, with `names` in place of the values in its picture."""
    assert finding.detail is not None
    index = pd.Index(names, name=finding.detail.index.name)
    return replace(finding, detail=finding.detail.set_axis(index))


def cell_finding(counts: Ints, trials: int, chances: Floats, event: Callable[..., str]) -> Finding:
    """Test the most surprising cell of a table, allowing for how many there are.

    `event` puts a cell into words, given its index along each axis.
    """
    chances = np.broadcast_to(chances, counts.shape)
    cell, pvalue = most_extreme_cell(counts, trials, chances)
    expected = trials * float(chances[cell])
    return Finding(pvalue, event_and_how_often(event(*cell), int(counts[cell]), expected))


def beyond_chance(counts: Ints, chances: Floats) -> str:
    """Return in words the typical relative error of some rows of counts, less that of chance."""
    trials = counts[0].sum()
    errors = counts / (trials * chances) - 1
    excess_variance = (errors**2 @ chances).mean() - (len(chances) - 1) / trials
    return f"by about {rough(100 * math.sqrt(max(excess_variance, 0)))}% beyond chance"


def table_finding(
    counts: Ints, widths: Ints, event: Callable[..., str], uneven: str, rng: np.random.Generator
) -> Finding:
    """Test a table to which each record adds 1 in every row, and its `widths` in the columns.

    Both its oddest cell and Pearson's statistic are tested. `event` puts a cell into words, and
    `uneven` says that the whole table is off.
    """
    trials = int(counts[0].sum())
    chances = widths / len(counts)
    if len(widths) == 2:  # The second of two columns says nothing more.
        cell = cell_finding(counts[:, :1], trials, chances[:1], event)
    else:
        cell = cell_finding(counts, trials, chances, event)
    if trials < 2:
        return replace(cell, pvalue=math.nan)

    pvalue = table_pvalue(counts, widths, rng)
    # One rare card makes the far tail heavier than three moments say. Its own cell tests that.
    if widths.max() > 2 * widths.min() and trials * chances.min() < _ENOUGH_IN_A_CELL:
        pvalue = max(pvalue, _FAR_TAIL)
    whole = Finding(pvalue, f"{uneven}, {beyond_chance(counts, chances)}")

    found = combined([cell, whole])
    if cell.pvalue < STRIKING_PVALUE:
        return replace(found, words=words_for_whole(cell, found.pvalue, whole.words))
    return found


def rough(number: float) -> str:
    """Return a number as a whole one from 10 up, and below that in two significant digits."""
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def how_often(observed: float, expected: float) -> str:
    """Return "2.1× too often (40 times, not about 19)" or the like."""
    times = counted(int(observed), "time")
    if expected < 0.1:
        return f"{times}, where chance gives {expected:.1g}"
    if not observed:
        return f"not once, where chance gives about {rough(expected)}"
    ratio = observed / expected
    way = "often" if ratio > 1 else "seldom"
    return f"{_amount(ratio)} too {way} ({times}, not about {rough(expected)})"


def event_and_how_often(event: str, observed: float, expected: float) -> str:
    """Return "the top card stays on top 2.1× too often (40 times, not about 19)" or the like."""
    if event[-1].isdecimal():  # Keep two numbers apart.
        event += ":"
    return f"{event} {how_often(observed, expected)}"


def as_an_example(example: str, claim: str) -> str:
    """Return words that give an `example`, and end in the wider `claim` that was tested."""
    return f"{example}, which is just one sign: {claim}"


def up_to_too_often(ratio: float) -> str:
    """Return "up to 30% too often" or the like; a `ratio` of NaN has no limit."""
    if math.isnan(ratio) or ratio < 1:
        return "any amount too often"
    return f"up to {_amount(ratio)} too often"


def card_words(name: str) -> str:
    """Return a card's name as it reads in a sentence: "AS", but "card 7"."""
    return f"card {name}" if name.isdecimal() else name


def linear_words(coefficients: Sequence[int]) -> str:
    """Return "9x - 6y + z" or the like, for three `coefficients` that are not all 0."""
    words = ""
    for coefficient, variable in zip(coefficients, "xyz", strict=True):
        if coefficient:
            plus, minus = (" + ", " - ") if words else ("", "-")
            multiple = "" if abs(coefficient) == 1 else abs(coefficient)
            words += f"{plus if coefficient > 0 else minus}{multiple}{variable}"
    return words


def _amount(ratio: float) -> str:
    if ratio >= _LARGE_RATIO:
        return f"{rough(ratio)}×"
    if ratio <= 1 / _LARGE_RATIO:
        return f"{rough(1 / ratio)}×"
    return f"{rough(100 * abs(ratio - 1))}%"
