import itertools
import math

import numpy as np
import pytest
from scipy import stats

from shufflestats.stats.two_sample import BlockMeans, blocks_of, detectable_difference


def column_means(first, second):
    return BlockMeans.of(np.asarray(first), np.asarray(second), lambda rows: rows.sum(axis=0))


@pytest.mark.parametrize("values", [[0] * 8 + [1] * 4, range(12), [0] * 10 + [3, 50]])
@pytest.mark.parametrize("chosen", [2, 4, 6, 9])
def test_the_oddest_column_is_calibrated_over_every_split_of_a_small_sample(values, chosen):
    values = np.array(values, dtype=float)[:, None]
    pvalues = []
    for first in itertools.combinations(range(12), chosen):
        means = BlockMeans(values[list(first)], np.delete(values, first, axis=0))
        pvalues.append(means.oddest_column[1])
    pvalues = np.sort(pvalues)
    assert (np.arange(1, len(pvalues) + 1) / len(pvalues) <= pvalues + 1e-12).all()


def test_samples_that_do_not_overlap_are_about_as_unlikely_as_one_split():
    _, pvalue = BlockMeans(np.ones((20, 1)), np.zeros((30, 1))).oddest_column
    assert 1 <= pvalue * math.comb(50, 20) / 2 < 1.5


def test_the_joint_pvalue_is_that_of_all_permutations():
    values = np.random.default_rng(1).normal(size=(12, 30))
    values[:5] += 0.3
    scores = stats.zscore(values)
    splits = [
        (scores[list(rows)].sum(axis=0) ** 2).sum() for rows in itertools.combinations(range(12), 5)
    ]
    exact = np.mean(np.array(splits) >= splits[0] - 1e-9)
    simulated = BlockMeans(values[:5], values[5:]).joint_pvalue(np.random.default_rng(2))
    assert simulated == pytest.approx(exact, abs=4.5 * math.sqrt(exact / 1000))


def test_a_small_shift_in_many_variables_goes_far_below_what_permutations_reach():
    rng = np.random.default_rng(3)
    means = column_means(rng.normal(0.1, size=(300, 400)), rng.normal(size=(1500, 400)))
    assert means.joint_pvalue(rng) < 1e-9


@pytest.mark.parametrize(("first", "second"), [(1, 1), (12, 10**6), (151, 149), (10**6, 5 * 10**6)])
def test_blocks_fit_in_their_samples_and_use_nearly_all_of_the_smaller(first, second):
    size, *counts = blocks_of(first, second)
    assert size * counts[0] <= first
    assert size * counts[1] <= second
    assert size * min(counts) > 0.98 * min(first, second)


@pytest.mark.parametrize(("first", "second"), [(40, 750), (100, 100), (300, 1500)])
def test_the_detectable_difference_is_found_nine_times_in_ten_and_half_of_it_is_not(first, second):
    rng = np.random.default_rng(4)
    gap = detectable_difference(first, second, 1e-4)

    def found(shift):
        samples = (
            (rng.normal(shift, size=(first, 1)), rng.normal(size=(second, 1))) for _ in range(100)
        )
        return sum(column_means(*pair).oddest_column[1] <= 1e-4 for pair in samples)

    assert found(gap) >= stats.binom.ppf(1e-5, 100, 0.9)
    assert found(gap / 2) < 50
