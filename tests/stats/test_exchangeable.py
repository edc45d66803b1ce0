import itertools

import numpy as np
import pytest

from shufflestats.stats.exchangeable import exchangeable_pvalue
from tests.helpers import Z, assert_calibrated


def test_it_matches_every_choice_from_each_row():
    values = np.array([[9, 1, 2], [5, 5, 0], [3, 4, 0], [7, 0, 1], [0, 2, 1]])
    sums = np.array([sum(choice) for choice in itertools.product(*values)])
    exact = np.mean(abs(sums - sums.mean()) >= abs(sums[0] - sums.mean()) - 1e-9)
    found = exchangeable_pvalue(values, np.random.default_rng(1))
    assert found == pytest.approx(exact, rel=Z / 200**0.5)


@pytest.mark.parametrize("rows", [1, 10, 1_500])
def test_it_is_calibrated_on_skewed_rows_of_unlike_scale_and_rejects_a_shift(rows):
    rng = np.random.default_rng(1)
    samples = rng.poisson(rng.exponential(size=(100, rows, 1)), (100, rows, 4))
    assert_calibrated([exchangeable_pvalue(sample, rng) for sample in samples])
    if rows > 1:
        assert exchangeable_pvalue(samples[0] + [20, 0, 0, 0], rng) < 1e-3


def test_rows_that_never_vary_show_nothing():
    assert exchangeable_pvalue(np.full((5, 3), 0.1), np.random.default_rng(1)) == 1
