"""A p-value stands beside its own claim."""

import math
import re

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.exact.games import bridge_patterns
from shufflestats.features.bridge import suit_pattern
from shufflestats.studies.audit.findings import histogram_finding, linear_words, table_finding
from tests.helpers import explained

pytestmark = pytest.mark.usefixtures("without_simulated_faults")

# Words that end in the count of one event, and what chance gives.
ONE_COUNT = re.compile(
    r"(?:not once|([\d,]+) times?), (?:where chance gives|not) about ([\d,.]+)\)?$"
)


def assert_claim_bears(words, pvalue):
    """Fail if the words end in one count that is far likelier than the p-value says."""
    match = ONE_COUNT.search(words)
    if match is None:
        return
    observed = int((match[1] or "0").replace(",", ""))
    expected = float(match[2].replace(",", ""))
    # No count of a coin's heads varies less than this, while heads are no likelier than tails.
    count = stats.binom(math.ceil(2 * expected), 0.5)
    assert min(count.cdf(observed), count.sf(observed - 1)) <= max(pvalue, 1e-12), words


def patterns_finding(counts):
    shapes = ["-".join(map(str, lengths)) for lengths in bridge_patterns()]
    law = suit_pattern(1, numbers=np.arange(52), places=np.arange(13)).law(52)
    rng = np.random.default_rng(1)
    return histogram_finding("pattern", counts(shapes, law), law, rng, shapes.__getitem__)


def test_a_pattern_that_never_came_is_only_an_example_of_a_table_that_is_off():
    def counts(shapes, law):
        expected = 1_007 * law
        # Every pattern is off by about three standard errors, but none so much as this one.
        signs = (-1) ** np.arange(len(law))
        counts = np.rint(expected + 3 * signs * np.sqrt(expected) * (expected > 20))
        counts[shapes.index("6-5-1-1")] = 0
        counts[0] += 1_007 - counts.sum()
        return counts.astype(int)

    found = patterns_finding(counts)
    assert found.pvalue < math.exp(-7.1) / 10
    assert found.words.startswith("6-5-1-1: not once, where chance gives about 7.1 ")
    assert f"a chance of {math.exp(-7.1):.1g}" in found.words
    assert found.words.endswith("the distribution as a whole is off")


def test_a_pattern_that_is_odd_enough_by_itself_is_the_claim():
    def counts(shapes, law):
        counts = np.rint(1_000 * law).astype(int)
        counts[shapes.index("6-5-1-1")] = 100
        return counts

    found = patterns_finding(counts)
    assert found.pvalue < 1e-12
    assert "whole" not in found.words


def test_a_mean_that_is_a_little_off_does_not_take_the_p_value_of_the_shape():
    law = stats.binom.pmf(np.arange(11), 10, 0.5)
    counts = np.array([0, 0, 0, 0, 0, 830, 170, 0, 0, 0, 0])  # Its mean has a z-score of 3.4.
    found = histogram_finding("heads", counts, law, np.random.default_rng(1))
    assert found.pvalue < 1e-12
    assert "on average" in found.words
    assert found.words.endswith("the distribution as a whole is off")


@pytest.mark.filterwarnings("error")
def test_a_law_with_chances_near_the_smallest_float_is_worded_without_overflow():
    law = stats.poisson.pmf(np.arange(417), 1)
    counts = np.array([0, 0, 0, 0, 30])
    found = histogram_finding("fixed points", counts, law, np.random.default_rng(1))
    assert found.words == "fixed points: 4.0 on average, where fair is 1.0"


def test_a_cell_does_not_take_the_p_value_of_its_table():
    is_even = np.add.outer(np.arange(10), np.arange(10)) % 2 == 0
    counts = np.where(is_even, 120, 80)
    counts[:2, :2] += [[30, -30], [-30, 30]]
    rng = np.random.default_rng(1)
    found = table_finding(counts, np.ones(10, int), "cell {} {}".format, "all is uneven", rng)
    assert found.pvalue < 1e-12
    assert found.words.startswith("cell 0 ")
    assert "sign: all is uneven" in found.words


@pytest.mark.parametrize(("cards", "trials"), [(4, 3_000), (6, 5_000), (7, 3_000), (20, 1_500)])
def test_no_finding_of_an_audit_overstates_one_count(cards, trials):
    audit = ss.audit(ss.simulate("naive_swap", trials, deck=cards, rng=1), rng=1)
    odd = audit.table[audit.table["odd"]]
    assert len(odd) > 3
    for words, pvalue in zip(odd["finding"], odd["pvalue"], strict=True):
        assert_claim_bears(words, pvalue)
    assert "allow for its number of tests" in explained(audit)


def test_the_check_of_a_claim_fails_one_that_overstates():
    with pytest.raises(AssertionError):
        assert_claim_bears("6-5-1-1: not once, where chance gives about 7.1", 1e-12)


def test_a_relation_is_written_as_in_algebra():
    assert linear_words((9, -6, 1)) == "9x - 6y + z"
    assert linear_words((0, -1, 12)) == "-y + 12z"
