import itertools
import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import shufflestats as ss
from shufflestats.cli.main import main
from tests.helpers import FALSE_ALARM, Z, assert_share
from tests.shuffles import by_hand

TRIALS = 50_000
LAW = by_hand.exact_law(by_hand.then(by_hand.riffle(), by_hand.cut([1, 2])), 6)
FAIR = dict.fromkeys(itertools.permutations(range(6)), 1 / 720)


def chance(law, event):
    return sum(share for order, share in law.items() if event(order))


@pytest.mark.parametrize("slug", ["2..4", (2, 4), range(2, 5), "-5..-3"])
def test_a_slug_goes_where_an_enumeration_says(slug):
    tracking = ss.track(slug, "riffle, cut(1..2)", TRIALS, deck=6, rng=1)
    for position, row in tracking.table.iterrows():
        expected = chance(LAW, lambda order, at=position: order[at] in (1, 2, 3))
        assert_share(row.observed, TRIALS, expected)
        assert row.expected == pytest.approx(TRIALS / 2)
    assert json.loads(json.dumps(tracking.to_dict()))["starts"] == [1, 2, 3]


def test_a_slugs_margin_counts_decks_and_not_cards():
    # A cut moves the slug as one, so 26 cards say no more than one would.
    stretches = ss.track("1..26", "cut(any)", 2_000, deck=312, rng=1).stretches
    held = (ss.simulate("cut(any)", 2_000, deck=312, rng=1)[:, :26] < 26).sum(axis=1)
    assert stretches["margin"][0] == pytest.approx(1.96 * held.std() / 2_000**0.5, rel=0.01)
    assert (abs(stretches["cards"] - stretches["fair"]) < Z / 1.96 * stretches["margin"]).all()


@pytest.mark.slow
def test_a_slugs_margins_hold_where_it_seldom_comes():
    def stretches(trials, seed):
        return ss.track("1..26", "plug(26, parts=1)*3", trials, deck=312, rng=seed).stretches

    truth = stretches(400_000, 0)["cards"]
    runs = [stretches(100, seed) for seed in range(1, 101)]
    misses = sum(abs(run["cards"] - truth) > run["margin"] for run in runs)
    assert misses.max() <= stats.binom.isf(FALSE_ALARM, 100, 0.05)


def test_a_fixed_routine_says_whether_the_target_follows():
    tracking = ss.track(1, "faro*2", other=2, target=3, within=4)
    assert "Within 4 cards: 3H after AH, no; 3H after 2H, yes." in str(tracking)
    assert tracking.follows["low"].tolist() == tracking.follows["high"].tolist() == [0, 1, 1, 1]


def test_a_fixed_routine_lists_the_slugs_places(figures):
    tracking = ss.track("1..5", "faro(out, cut=3)")
    assert "cards 1 to 5 lie at 1..5." in str(tracking)
    assert "cards 1 to 3 lie at 1, 3, 5." in str(ss.track("1..3", "faro"))
    (stairs,) = tracking.plot().patches[1:]
    assert np.flatnonzero(stairs.get_data().values).tolist() == [0, 1, 2, 3, 4]


def test_the_chances_of_two_keys_and_a_target_match_an_enumeration():
    def follows(key, card):
        return lambda order: 0 < order.index(card) - order.index(key) <= 2

    def both(order):
        return follows(1, 2)(order) and follows(2, 3)(order)

    table = ss.track(
        2, "riffle, cut(1..2)", TRIALS, other=3, target=4, within=2, deck=6, rng=1
    ).follows
    events = [follows(1, 3), follows(2, 3), follows(1, 2)]
    for law, column in ((LAW, "chance"), (FAIR, "fair")):
        expected = [chance(law, event) for event in events]
        expected.append(chance(law, both) / expected[-1])
        if column == "fair":
            assert table["fair"].tolist() == pytest.approx(expected)
        else:
            for (_, row), share in zip(table.iterrows(), expected, strict=True):
                assert_share(row.observed, int(row.decks), share)


@pytest.mark.parametrize("routine", ["fisher_yates", "riffle*4", "casino", "overhand"])
@pytest.mark.parametrize("n", [40, 52, 312])
def test_no_bin_of_distances_straddles_zero(routine, n):
    text = ss.track(7, routine, 300, other=9, deck=n, rng=1).explain().partition("How far")[2]
    bins = [(int(low), int(high)) for low, high in re.findall(r"(?m)^(-?\d+) to (-?\d+)", text)]
    assert bins
    assert all(low * high > 0 for low, high in bins)


def test_the_command_takes_a_slug_or_three_cards(figures):
    def run(*words):
        return CliRunner().invoke(main, ["track", *words, "--trials", "20"]).output

    assert "After marry, cards 1 to 26 " in run("1..26", "marry", "--deck", "6x52")
    assert "AS after 2S, given the signal" in run("3S", "2S", "AS", "casino", "--within", "3")
    assert "cannot tell a key from its copies" in run("2S", "AS", "marry", "--deck", "6x52")
    assert len(ss.track(1, "faro", other=2, target=3).plot().lines) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"card": "9..3"}, "runs backwards: write 3..9"),
        ({"card": "1..53"}, "from -52 to 52"),
        ({"card": "0..5"}, "counts from 1"),
        ({"card": "1..5", "other": 9}, "by itself"),
        ({"card": 1, "within": 3}, "needs a key card and a target"),
        ({"card": 1, "other": 2, "target": 1}, "the same card"),
        ({"card": 1, "other": 2, "within": 0}, "within must be"),
    ],
)
def test_bad_requests_are_refused(options, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.track(routine="cut", **options)
