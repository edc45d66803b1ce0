import numpy as np
import pytest
from scipy import stats

from shufflestats.engine import draws
from shufflestats.engine.words import GENERATORS, random_words, sfc64_words
from tests.helpers import FALSE_ALARM, assert_share


def give_words(monkeypatch, first, later):
    """Stand in for the random words: the `first` table, then `later(call)` in every cell."""
    shapes = []

    def words(rng, steps, trials, dtype):
        shapes.append((steps, trials))
        given = first if len(shapes) == 1 else np.full((steps, trials), later(len(shapes)))
        return np.array(given, dtype=dtype)

    monkeypatch.setattr(draws, "random_words", words)
    return shapes


def test_every_bound_of_a_deck_is_exactly_uniform_over_all_words(backend, monkeypatch):
    for bound in range(1, 129):
        shapes = give_words(monkeypatch, [np.arange(2**16)], lambda call: 2**16 - 1)
        counts = np.bincount(draws.uniform_below(None, (bound,), 2**16)[0])
        redrawn = sum(trials for _, trials in shapes[1:])
        counts[-1] -= redrawn  # The highest word gives the last outcome.
        assert redrawn == 2**16 % bound
        assert counts.tolist() == [2**16 // bound] * bound


@pytest.mark.parametrize("bound", [9_000, 18_001, 2**28 + 1])
def test_wide_words_are_scaled_and_refused_as_whole_numbers_say(bound, backend, monkeypatch):
    # The lowest word that gives each number is the only one that can be unfair.
    lowest = [-(-number * 2**32 // bound) for number in range(0, bound, bound // 500)]
    words = [word + more for word in lowest for more in (0, 1)]
    give_words(monkeypatch, [words], lambda call: 2**32 - 1)
    is_unfair = [word * bound % 2**32 < 2**32 % bound for word in words]
    assert 0 < sum(is_unfair) < len(words)
    expected = np.where(is_unfair, bound - 1, [word * bound >> 32 for word in words])
    assert draws.uniform_below(None, (bound,), len(words))[0].tolist() == expected.tolist()


def test_a_trial_with_an_unfair_word_is_redrawn_whole_until_it_has_none(backend, monkeypatch):
    middle = 2**15
    first = [[middle, middle], [middle, 0]]  # 0 is unfair for any bound but a power of two.
    shapes = give_words(monkeypatch, first, lambda call: 0 if call < 4 else 2**16 - 1)
    assert draws.uniform_below(None, (5, 3), 2).tolist() == [[2, 4], [1, 2]]
    assert shapes == [(2, 2), (2, 1), (2, 1), (2, 1)]


def test_a_coin_that_its_word_leaves_open_is_settled_by_a_float(backend, monkeypatch):
    level = 1_000
    words = np.repeat([[level - 1], [level], [level + 1]], 20_000, axis=1)
    give_words(monkeypatch, words, None)
    below, tied, above = draws.coins(np.random.default_rng(1), (level + 0.3) / 2**16, *words.shape)
    assert below.all()
    assert not above.any()
    assert_share(tied.sum(), len(tied), 0.3)


def test_the_generators_in_lanes_are_numpys_sfc64(backend):
    states = np.random.default_rng(1).integers(0, 2**64, (GENERATORS, 3), dtype=np.uint64)
    words = sfc64_words(states, 30)
    generator = np.random.SFC64()
    for lane in range(GENERATORS):
        state = generator.state
        state["state"]["state"] = np.array([*states[lane], 0], dtype=np.uint64)
        generator.state = state
        assert words[:, lane].tolist() == generator.random_raw(30).tolist()


@pytest.mark.parametrize("generator", [np.random.SFC64, np.random.MT19937])
@pytest.mark.parametrize("trials", [1_000, 100_000])
def test_every_bit_of_a_word_is_fair_and_no_word_comes_again(generator, trials):
    rng = np.random.Generator(generator(1))
    words = np.concatenate([random_words(rng, 1, trials, np.uint64)[0] for _ in range(2)])
    assert len(np.unique(words)) == len(words)
    for bit in range(64):
        assert_share(np.count_nonzero(words & np.uint64(1 << bit)), len(words), 0.5)


def test_pick_agrees_with_a_search_at_every_edge(backend):
    totals = draws.running_chances(np.array([0, 1e-12, 3, 0, 0, 1, 1e-12, 4, 0]))
    edges = np.concatenate([totals, np.nextafter(totals, 0), np.linspace(0, 1, 4_097)])
    expected = [min(sum(total <= mark for total in totals), 8) for mark in edges]
    assert draws.pick(totals, edges).tolist() == expected


@pytest.mark.parametrize("labels", [2, 3, 128, 256, 257, 65_536, 65_537])
def test_labels_are_uniform_at_every_width(labels):
    drawn = draws.uniform_labels(np.random.default_rng(1), labels, 50, 40_000)
    counts = np.bincount(drawn.ravel(), minlength=labels)
    assert len(counts) == labels
    assert stats.chisquare(counts).pvalue > FALSE_ALARM


@pytest.mark.parametrize("chance", [0, 0.1, 0.5, 1])
def test_coins(chance):
    flips = draws.coins(np.random.default_rng(1), chance, 7, 9_999)
    assert flips.shape == (7, 9_999)
    assert_share(flips.sum(), flips.size, chance)
