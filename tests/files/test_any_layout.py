"""Whatever the layout, fair records come back exactly or are refused."""

import pytest

import shufflestats as ss
from tests.files.writers import names_of, saved_at_random


@pytest.mark.parametrize(
    "seeds",
    [
        range(60),
        *(pytest.param(range(at, at + 250), marks=pytest.mark.slow) for at in range(60, 1060, 250)),
    ],
    ids=str,
)
@pytest.mark.slow
def test_fair_records_come_back_exactly_or_are_refused(seeds):
    refused = 0
    for seed in seeds:
        saved = saved_at_random(seed)
        try:
            records = ss.read_decks(saved.source, **saved.options)
        except ss.ShuffleStatsError:
            refused += 1
        else:
            assert names_of(records) == saved.records, (seed, saved.recipe)
    assert refused <= 0.05 * len(seeds)  # Refusing everything would be no reader.
