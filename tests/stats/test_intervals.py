import math

import numpy as np
import pytest
from scipy import special

from shufflestats.stats.beta import beta_quantile
from shufflestats.stats.intervals import share_interval
from shufflestats.stats.power import POWER, detectable_ratio


def poisson_at_most(hits, mean):
    terms = (k * math.log(mean) - mean - math.lgamma(k + 1) for k in range(hits + 1))
    return math.fsum(map(math.exp, terms))


@pytest.mark.parametrize("trials", [10**7, 2 * 10**8, 10**9, 10**11])
@pytest.mark.parametrize("hits", [999, 1000, 1001])
@pytest.mark.parametrize("tail", [0.025, 1e-9])
def test_the_interval_of_a_rare_event_is_poissons(hits, trials, tail):
    low, high = share_interval(np.array(hits / trials), trials, tail)
    assert 1 - poisson_at_most(hits - 1, low * trials) == pytest.approx(tail, rel=0.01)
    assert poisson_at_most(hits, high * trials) == pytest.approx(tail, rel=0.01)


def test_intervals_rise_with_the_hits():
    hits = np.arange(3000)
    low, high = share_interval(hits / 2**30, 2**30)
    assert (np.diff(low) > 0).all()
    assert (np.diff(high) > 0).all()
    assert (low < high).all()


def test_the_detectable_ratio_where_the_critical_count_is_1000():
    mean = next(mean for mean in range(900, 1000) if poisson_at_most(998, mean) < 0.995)
    assert poisson_at_most(999, mean) >= 0.995
    ratio = detectable_ratio(10**9, mean / 10**9, alpha=0.01)
    assert 1 - poisson_at_most(999, ratio * mean) == pytest.approx(POWER, rel=1e-4)


@pytest.mark.parametrize("wrong", [0.5, math.nan])
def test_a_wrong_inverse_is_mended(wrong, monkeypatch):
    monkeypatch.setattr(special, "betaincinv", lambda a, b, level: np.full(a.shape, wrong))
    a = np.array([[0.1, 1], [3, 1e6]])
    assert beta_quantile(a, 1, 0.01) == pytest.approx(0.01 ** (1 / a), rel=1e-12, abs=0)
