from functools import partial
from pathlib import Path

import pytest

from shufflestats.distance import whole_deck
from shufflestats.stats import monte_carlo, permutation_table
from shufflestats.studies.fit import curves
from tests.helpers import BACKENDS


@pytest.fixture(params=BACKENDS)
def backend(request, monkeypatch):
    monkeypatch.setenv("SHUFFLESTATS_BACKEND", request.param)
    return request.param


@pytest.fixture
def early_stopping(monkeypatch):
    """Stop simulating a p-value at 20 hits, not 200, which on fair decks is a sixth of the work.

    The most draws stay the same. So a p-value with fewer hits than that, such as one that calls a
    shuffler biased in an audit, has the law it always has. Larger ones are noisier, but as valid.
    """
    monkeypatch.setattr(monte_carlo, "_ENOUGH_HITS", 20)
    batches = in_smaller_steps(monte_carlo._BATCHES)
    monkeypatch.setattr(monte_carlo.simulated_pvalues, "__defaults__", (batches,))
    monkeypatch.setattr(permutation_table, "_BATCHES", in_smaller_steps(permutation_table._BATCHES))


def in_smaller_steps(batches):
    first = (100, 300, 1_000)
    return (*first, sum(batches) - sum(first))


@pytest.fixture
def rough_upper_bounds(monkeypatch):
    """For tests that never read how many repeats are enough, which takes seconds to settle."""
    monkeypatch.setattr(whole_deck, "_DECISIVE_SECONDS", 0.002)
    monkeypatch.setattr(whole_deck, "_SURVEY_SECONDS", 0.002)


@pytest.fixture
def rough_fits(monkeypatch):
    """For tests that never read a fit's curves: measure these on few decks."""
    monkeypatch.setattr(curves, "TRIALS", 100)
    monkeypatch.setattr(curves, "MixingRequest", partial(curves.MixingRequest, trials=100))


@pytest.fixture
def real_data():
    """The folder of other people's data sets, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the third-party data sets are not here")
    return folder


@pytest.fixture
def figures():
    import matplotlib.pyplot as plt

    yield plt
    plt.close("all")
