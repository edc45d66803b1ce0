"""The tests of counts: of one line, of a table of cards by positions, and of whole orders."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from shufflestats.core import terms
from shufflestats.core.arrays import Floats
from shufflestats.core.layout import counted
from shufflestats.exact.fair import fixed_points_law
from shufflestats.files.tally import Tally
from shufflestats.stats.binomial import binomial_pvalues
from shufflestats.stats.collisions import collision_pvalue, expected_collisions
from shufflestats.stats.goodness_of_fit import goodness_of_fit_pvalues
from shufflestats.stats.intervals import mean_and_variance
from shufflestats.stats.multiplicity import bonferroni
from shufflestats.studies.audit.batteries.battery import AuditBattery
from shufflestats.studies.audit.findings import (
    Finding,
    beyond_chance,
    card_words,
    cell_finding,
    event_and_how_often,
    mean_pvalue,
    rough,
    table_finding,
)

BATTERY: AuditBattery[Tally] = AuditBattery()

# Up to this many orders, a count is kept for each, listed or not.
MOST_ORDERS = 400_000
_MOST_CARDS_FOR_TABLES = 1_000
# Beyond this, the chance of one order is too small for a float.
_MOST_BITS = 1_000


def _are_lines(tally: Tally) -> bool:
    return tally.orders is None and not tally.is_whole_table


def _event(tally: Tally, line: int, outcome: int) -> str:
    """Put one cell into words, claiming no more of its labels than is known."""
    own = tally.outcomes[outcome]
    other = tally.lines[line]
    if len(tally.counts) == 1:
        names = {"card": card_words(own), "position": f"position {own}"}
        return f"{names.get(tally.side, f'outcome {own}')} comes"
    if not tally.side:
        return f"in line {other} of the table, outcome {own} comes"
    card = own if tally.side == "card" else other
    position = other if tally.side == "card" else own
    return f"{card_words(card)} lies at position {position}"


def _ratios(table: Tally, lines: str, outcomes: str) -> pd.DataFrame:
    expected = table.trials * table.copies / table.n
    ratios = pd.DataFrame((table.counts / expected).T, list(table.outcomes), list(table.lines))
    return ratios.rename_axis(index=outcomes, columns=lines)


@BATTERY.test(
    "all_counts",
    "all counts",
    "whether the counts as a whole are even",
    applies=_are_lines,
    leads_pictures=True,
)
def all_counts(tally: Tally, rng: np.random.Generator) -> Finding:
    """Test each line as a multinomial sample. The lines may depend on each other."""
    chances = tally.copies / tally.n
    pvalues = goodness_of_fit_pvalues(tally.counts, chances, rng)
    oddest = int(pvalues.argmin())
    which = f" of {tally.lines[oddest]}" if len(pvalues) > 1 else ""
    words = f"the counts{which} are uneven, {beyond_chance(tally.counts[[oddest]], chances)}"
    columns = {"observed": tally.counts[oddest], "expected": tally.trials * chances}
    is_numbered = all(label.isdecimal() and len(label) < 6 for label in tally.outcomes)
    labels = list(map(int, tally.outcomes)) if is_numbered else tally.outcomes
    detail = pd.DataFrame(columns, pd.Index(labels, name=tally.side or "outcome"))
    return Finding(bonferroni(pvalues[oddest], len(pvalues)), words, detail=detail)


@BATTERY.test(
    "oddest_count",
    "oddest count",
    "the one count that is furthest from fair",
    # Of two counts, each says all that both do.
    applies=lambda tally: _are_lines(tally) and len(tally.copies) > 2,
)
def oddest_count(tally: Tally, rng: np.random.Generator) -> Finding:
    """Test the most surprising count, which is binomial."""
    chances = tally.copies / tally.n
    return cell_finding(tally.counts, tally.trials, chances, lambda *cell: _event(tally, *cell))


def _may_show_a_trend(tally: Tally) -> bool:
    is_one_line = tally.orders is None and len(tally.counts) == 1
    return is_one_line and tally.is_ordered and not tally.has_repeats and tally.n > 2


@BATTERY.test(
    "trend", "trend", "whether the counts rise or fall along the line", applies=_may_show_a_trend
)
def trend(tally: Tally, rng: np.random.Generator) -> Finding:
    """Test the mean place in the line, which shows a steady slope soonest."""
    total = float(tally.counts[0] @ np.arange(tally.n, dtype=np.float64))
    pvalue = _sum_pvalue(total, np.full(tally.n, 1 / tally.n), tally.trials)
    way = "rise" if 2 * total > tally.trials * (tally.n - 1) else "fall"
    ends = f"from {tally.outcomes[0]} to {tally.outcomes[-1]}"
    words = f"the counts {way} {ends}" if pvalue < 1 else f"the counts show no slope {ends}"
    return Finding(pvalue, words)


def _sum_pvalue(total: float, law: Floats, trials: int) -> float:
    """Bound the p-value of the `total` of `trials` independent values with a `law` on 0, 1, 2..."""
    mean, variance = mean_and_variance(law)
    z_score = (total - trials * mean) / math.sqrt(trials * variance)
    return min(mean_pvalue(z_score, trials, law), 1.0)


def _are_few_orders(tally: Tally) -> bool:
    return tally.orders is not None and tally.possible_orders <= MOST_ORDERS


@BATTERY.test(
    "all_orders",
    "all orders",
    "how often each possible order comes",
    applies=_are_few_orders,
    leads_pictures=True,
)
def all_orders(tally: Tally, rng: np.random.Generator) -> Finding:
    """Test the counts of all the orders, listed or not, as a multinomial sample."""
    orders = tally.possible_orders
    absent = orders - len(tally.outcomes)
    counts = np.pad(tally.counts, [(0, 0), (0, absent)])
    chances = np.full(orders, 1 / orders)
    words = f"the {orders:,} orders come unevenly, {beyond_chance(counts, chances)}"
    labels = [*tally.outcomes, f"each of {absent:,} not listed"] if absent else tally.outcomes
    columns = {"observed": counts[0, : len(labels)], "expected": tally.trials / orders}
    detail = pd.DataFrame(columns, pd.Index(labels, name="order"))
    return Finding(float(goodness_of_fit_pvalues(counts, chances, rng)[0]), words, detail=detail)


def _bits(tally: Tally) -> float:
    """Return the log of the number of orders. Too low a one only makes repeats less surprising."""
    return min(math.log2(tally.possible_orders), _MOST_BITS)


@BATTERY.test(
    "oddest_order",
    "oddest order",
    "the one order whose count is furthest from fair",
    applies=lambda tally: _are_few_orders(tally) and tally.possible_orders > 2,
)
def oddest_order(tally: Tally, rng: np.random.Generator) -> Finding:
    """Test the count of the commonest order or of the rarest, which is binomial."""
    orders = tally.possible_orders
    counts = tally.counts[0]
    events = [f"the order {order} comes" for order in tally.outcomes]
    if len(counts) < orders:
        counts = np.append(counts, 0)
        events.append("an order that is not listed comes")
    extremes = [int(counts.argmax()), int(counts.argmin())]
    pvalues = binomial_pvalues(counts[extremes], tally.trials, 1 / orders)
    oddest = extremes[pvalues.argmin()]
    words = event_and_how_often(events[oddest], counts[oddest], tally.trials / orders)
    return Finding(bonferroni(pvalues.min(), orders), words)


@BATTERY.test(
    "repeated_orders",
    "repeated orders",
    "how often an order comes again",
    applies=lambda tally: tally.orders is not None and 1 < tally.trials < tally.possible_orders,
)
def repeated_orders(tally: Tally, rng: np.random.Generator) -> Finding:
    """Test how many shuffles gave an order that another had given."""
    repeats = tally.trials - int(np.count_nonzero(tally.counts))
    expected = expected_collisions(tally.trials, _bits(tally))
    by_chance = "none" if expected < 1e-6 else f"about {rough(expected)}"
    words = f"{counted(repeats, 'repeat')} of an order, where chance gives {by_chance}"
    return Finding(collision_pvalue(repeats, tally.trials, _bits(tally)), words)


def _has_a_table(tally: Tally) -> bool:
    if tally.orders is None:
        return tally.is_whole_table
    return 3 < tally.n <= _MOST_CARDS_FOR_TABLES


@BATTERY.test(
    "positions",
    "positions",
    "how often each card ends at each position",
    applies=_has_a_table,
    leads_pictures=True,
)
def positions(tally: Tally, rng: np.random.Generator) -> Finding:
    """Test the table of cards by positions, allowing for its fixed rows and columns."""
    table = tally.as_table()
    uneven = "the cards are spread unevenly over the positions"
    found = table_finding(table.counts, table.copies, lambda *at: _event(table, *at), uneven, rng)
    axes = {"card": ("position", "card"), "position": ("card", "position")}
    names = axes.get(table.side, ("line", "place in the line"))
    return replace(found, detail=_ratios(table, *names))


@BATTERY.test(
    "unmoved_cards",
    "unmoved cards",
    "how many cards do not move",
    label_terms=(terms.UNMOVED_CARDS,),
    applies=lambda tally: (
        _has_a_table(tally) and tally.is_ordered and not tally.has_repeats and tally.n > 2
    ),
)
def unmoved_cards(tally: Tally, rng: np.random.Generator) -> Finding:
    """Test the sum of the table's diagonal, which is that of each shuffle's fixed points."""
    total = int(tally.as_table().counts.trace())
    pvalue = _sum_pvalue(total, fixed_points_law(tally.n), tally.trials)
    event = "a card ends where it started"
    return Finding(pvalue, event_and_how_often(event, total, tally.trials))
