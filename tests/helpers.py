import functools
import importlib.util
import itertools
import math
import os
from collections import Counter
from unittest import mock

import numpy as np
from scipy import stats

BACKENDS = ["numpy", "numba"] if importlib.util.find_spec("numba") else ["numpy"]

# The chance that one seeded statistical check would fail on correct code, and its z-score.
FALSE_ALARM = 1e-5
Z = stats.norm.isf(FALSE_ALARM / 2)


def words(text):
    """Return some text, or a result's first screen, on one line."""
    return " ".join(str(text).split())


def explained(result):
    """Return all that a result says, on one line."""
    return words(result.explain())


def on_each_backend(work):
    outcomes = []
    for backend in BACKENDS:
        with mock.patch.dict(os.environ, SHUFFLESTATS_BACKEND=backend):
            outcomes.append(work())
    return outcomes


def all_orders(n):
    return np.array(list(itertools.permutations(range(n))), dtype=np.uint8)


def count_orders(decks):
    """Count how often each order of a small deck occurs."""
    # One number an order: np.unique sorts whole rows far more slowly.
    n = decks.shape[1]
    shape = (n,) * n
    codes, counts = np.unique(np.ravel_multi_index(decks.T, shape), return_counts=True)
    orders = np.column_stack(np.unravel_index(codes, shape))
    return Counter(dict(zip(map(tuple, orders.tolist()), counts.tolist(), strict=True)))


def law_pvalue(decks, law):
    """Test simulated decks against a law given as {order: chance}."""
    seen = count_orders(decks)
    if not set(seen) <= set(law):
        return 0.0
    observed = np.array([seen[order] for order in law])
    expected = len(decks) * np.array([float(chance) for chance in law.values()])
    rare = expected < 10
    if rare.any():
        rare[np.argmin(np.where(rare, np.inf, expected))] = True
        observed = np.append(observed[~rare], observed[rare].sum())
        expected = np.append(expected[~rare], expected[rare].sum())
    return 1.0 if len(observed) == 1 else stats.chisquare(observed, expected).pvalue


def assert_calibrated(pvalues, levels=(0.001, 0.01, 0.05, 0.2, 0.5)):
    pvalues = np.asarray(pvalues)
    assert ((pvalues >= 0) & (pvalues <= 1)).all()
    for alpha in levels:
        allowed = stats.binom.isf(FALSE_ALARM, len(pvalues), alpha)
        assert (pvalues <= alpha).sum() <= allowed, f"too many p-values below {alpha}"


def assert_share(hits, trials, chance):
    assert stats.binomtest(int(hits), trials, chance).pvalue > FALSE_ALARM


@functools.cache
def eulerian_numbers(n):
    """Count the orders of n cards with 0 to n rising sequences, by the explicit sum."""
    # The alternating sum over C(n + 1, j) is the (n + 1)th difference of the nth powers.
    counts = [rising**n for rising in range(n + 1)]
    for _ in range(n + 1):
        counts = [this - last for last, this in itertools.pairwise([0, *counts])]
    return counts


def eulerian(n, rising):
    return eulerian_numbers(n)[rising] if 0 <= rising <= n else 0


def riffle_distance(n, riffles):
    """Bayer and Diaconis's formula for the total variation distance, in integers."""
    a = 2**riffles
    orders = math.factorial(n)
    gaps = (abs(math.comb(a + n - r, n) * orders - a**n) for r in range(1, n + 1))
    return sum(eulerian(n, r) * gap for r, gap in enumerate(gaps, 1)) / (2 * a**n * orders)
