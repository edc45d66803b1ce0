"""The test of what each end of a deck shares with the deck before."""

import itertools
import math

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.stats.evalues import tilted_log_e_value
from shufflestats.studies.audit.batteries.decks import shared_ends
from shufflestats.studies.audit.samples.decks import DeckSample
from tests.helpers import assert_calibrated

pytestmark = pytest.mark.usefixtures("without_simulated_faults")

DISTINCT = np.arange(52)
SHOE = np.arange(52) // 4
LANDS = np.repeat([0, 1], [24, 36])
DECKLIST = np.repeat(np.arange(10), [24, 4, 4, 4, 4, 4, 4, 4, 4, 4])


def finding(decks, kinds):
    names = [str(kind) for kind in np.unique(kinds)]
    sample = DeckSample(decks, kinds[decks], kinds, names, seed=1, workers=1)
    return shared_ends.run(sample, sample.rng())


def reshuffled_while(is_refused, kinds, trials):
    """Return decks of which each was shuffled until ``is_refused(last, new)`` was false."""
    rng = np.random.default_rng(1)
    decks = [rng.permutation(len(kinds))]
    while len(decks) < trials:
        deck = rng.permutation(len(kinds))
        if not is_refused(kinds[decks[-1]], kinds[deck]):
            decks.append(deck)
    return np.array(decks)


@pytest.mark.parametrize("kinds", [DISTINCT, SHOE, LANDS, DECKLIST])
@pytest.mark.parametrize(("earlier", "later"), list(itertools.product([0, -1], repeat=2)))
def test_an_end_card_that_never_comes_again_is_found(kinds, earlier, later):
    trials = 1_500 if kinds is DISTINCT else 400
    decks = reshuffled_while(lambda last, new: last[earlier] == new[later], kinds, trials)
    found = finding(decks, kinds)
    sides = ["top", "bottom"]
    assert found.pvalue < 1e-6
    assert found.words.startswith(f"the {sides[later]} card ")
    assert f"previous deck's {sides[earlier]} card: not once" in found.words


def test_a_playlist_that_holds_back_the_last_few_songs_is_found():
    decks = reshuffled_while(lambda last, new: set(last[-3:]) & set(new[:3]), DISTINCT, 200)
    found = finding(decks, DISTINCT)
    assert found.pvalue < 1e-6
    expected = 199 * 3 * 3 / 52
    assert found.words == (
        "a card in the top 3 was in the previous deck's bottom 3: "
        f"not once, where chance gives about {expected:.0f}"
    )


def test_a_top_card_that_comes_again_too_often_is_found():
    decks = ss.simulate("fisher_yates", 500, rng=1)
    for row in range(10, 500, 10):
        decks[row] = np.roll(decks[row], -int(np.argmax(decks[row] == decks[row - 1, 0])))
    row = ss.audit(decks, rng=1).table.loc["ends shared with the last"]
    assert row["odd"]
    assert f"too often ({(decks[1:, 0] == decks[:-1, 0]).sum()} times" in row["finding"]


@pytest.mark.parametrize("runs", [30, pytest.param(600, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kinds", [np.arange(2), np.array([0, 0, 1]), DISTINCT, LANDS, DECKLIST])
def test_fair_decks_pass(kinds, runs):
    rng = np.random.default_rng(1)
    pvalues = []
    for trials in rng.choice([2, 10, 300], runs):
        decks = rng.permuted(np.tile(np.arange(len(kinds)), (trials, 1)), axis=1)
        pvalues.append(finding(decks, kinds).pvalue)
    assert_calibrated(pvalues)


@pytest.mark.parametrize("kinds", [SHOE, DECKLIST])
def test_many_fair_decks_of_kinds_pass(kinds):
    # A chance that is slightly wrong shows only in a large sample.
    decks = ss.simulate("fisher_yates", 50_000, deck=len(kinds), rng=1)
    assert finding(decks, kinds).pvalue > 1e-5


def test_the_e_value_has_mean_one_when_each_chance_depends_on_the_last_outcome():
    mean = 0.0
    for outcomes in itertools.product([0, 1], repeat=6):
        chances = np.where([0, *outcomes[:-1]], 0.7, 0.1)
        chance = np.where(outcomes, chances, 1 - chances).prod()
        mean += chance * math.exp(tilted_log_e_value(sum(outcomes), np.ones(6, int), chances))
    assert mean == pytest.approx(1)
