"""Audits against `like`, `weights` and `sample`."""

import itertools
import math
import random
import re
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import shufflestats as ss
from benchmarks import intentions
from benchmarks.intentions import ONE_TO_TEN, drawn_again, picked_in_turn, smoothed_hands
from shufflestats.cli.main import main
from shufflestats.studies.audit.intended import battery
from shufflestats.studies.audit.intended.weights import weighted_picks

SONGS = {"hit": 5, "new": 2, "old": 1, "rare": 0.1}


def audit(source, **options):
    return ss.audit(source, rng=1, workers=1, **options)


def rng():
    return np.random.default_rng(1)


def weighted(weights, seed=1):
    coin = random.Random(seed)
    return lambda cards: sorted(cards, key=lambda card: -(coin.random() ** (1 / weights[card])))


def write(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return str(path)


def test_the_reference_has_the_chances_of_picking_in_turn():
    weights = np.array([0.5, 1, 1, 4])
    picks = pd.Series(map(tuple, weighted_picks(weights, 3, 50_000, rng()).tolist()))
    orders = list(itertools.permutations(range(4), 3))
    chances = [
        math.prod(
            weights[card] / np.delete(weights, order[:at]).sum() for at, card in enumerate(order)
        )
        for order in orders
    ]
    counts = [(picks == order).sum() for order in orders]
    assert stats.chisquare(counts, 50_000 * np.array(chances)).pvalue > 1e-5


@pytest.mark.slow
@pytest.mark.parametrize("case", intentions.FAULTY, ids=lambda case: case.label)
def test_each_fault_is_found_and_named_nine_times_in_ten(case):
    names = intentions.diagnoses(case, case.records, 10, [5])
    assert names.count(case.diagnosis) >= 9


@pytest.mark.slow
def test_correct_shufflers_have_calibrated_pvalues():
    """The whole table is in the docs. A level of 10% shows an excess with far fewer audits."""
    generator = rng()
    pvalues = np.array(
        [
            [
                ss.audit(**case.arguments(size, generator), rng=generator).pvalue
                for size in [15, 100] * 8
            ]
            for case in intentions.CORRECT
        ]
    )
    assert (pvalues <= 0.1).sum() <= stats.binom.isf(1e-5, pvalues.size, 0.1)
    assert (pvalues <= 0.01).sum() <= stats.binom.isf(1e-5, pvalues.size, 0.01)
    assert (pvalues <= 0.1).sum(axis=1).max() <= stats.binom.isf(1e-6, pvalues.shape[1], 0.1)


@pytest.mark.slow
def test_what_a_pass_says_it_could_miss_is_where_it_starts_to_find_it():
    generator = rng()
    passed = audit(drawn_again(500, generator), like=drawn_again(2500, generator))
    share = float(re.search(r"touch doing so in up to ([\d.]+)%", passed.could_miss[1])[1]) / 100

    def is_found():
        playlists = drawn_again(500, generator)
        for row in playlists[:]:
            if generator.random() < share:
                first, second = np.flatnonzero(row < 2)
                row[[first + 1, second]] = row[[second, first + 1]]
                row[[first, first + 1]] = 0, 1
        return audit(playlists, like=drawn_again(2500, generator)).verdict == "biased"

    assert sum(is_found() for _ in range(20)) >= 17


@pytest.mark.slow
@pytest.mark.parametrize(
    "test", [*battery.OF_ORDER.tests, *battery.OF_ANY.tests], ids=lambda test: test.id
)
def test_each_test_rejects_cuts_and_passes_fair_decks_beside_a_fair_reference(test):
    def pvalues(routine):
        for n, size in ((6, 6), (6, 3), (120, 120)):
            records = ss.simulate(routine, 300, deck=n, rng=1)[:, :size]
            reference = ss.simulate("fisher_yates", 300, deck=n, rng=2)[:, :size]
            names, groups = list(map(str, range(n))), {"low": np.arange(n) < n // 2}
            both = battery.TwoSamples(records, reference, names, np.ones(n, int), groups, "fair")
            if test.applies(both):
                yield test.run(both, rng()).pvalue

    assert min(pvalues("cut(1..2)")) < 1e-5
    assert min(pvalues("fisher_yates")) > 1e-5


def test_a_weighted_function_passes_with_its_weights_and_is_told_of_them_without():
    passed = ss.testing.assert_fair(weighted(SONGS), weights=SONGS, trials=200)
    assert passed.intended == "the weights"
    assert "No difference found" in str(passed)
    assert "could have missed" in str(passed)
    plain = audit(picked_in_turn(ONE_TO_TEN, 10, 300, rng()))
    assert re.search(r"for card [89] over card 0\. If that is meant, give --weights", plain.remedy)


@pytest.mark.parametrize(
    "weights", [[2] * 10 + [1] * 10, [0.2] + [1] * 11], ids=["two levels", "one light card"]
)
@pytest.mark.slow
def test_a_weighted_shuffle_is_given_no_fault_of_a_fair_one(weights):
    plain = audit(picked_in_turn(weights, len(weights), 60, rng()))
    assert plain.diagnosis == "unknown"
    assert "--weights" in plain.remedy


@pytest.mark.parametrize("keys", [("101", "007", "5"), (-1, 0, 1), (("a", 1), ("b", 2), ("c", 1))])
def test_a_function_gets_the_very_keys_of_its_weights(keys):
    weights = dict(zip(keys, [1, 3, 9], strict=True))
    assert audit(weighted(weights), weights=weights, trials=40).verdict == "no_bias_found"


def test_a_reference_function_gets_the_cards_that_the_records_have():
    shuffle = weighted({1: 1, 2: 20, 3: 1, 4: 5})
    decks = [shuffle([1, 2, 3, 4]) for _ in range(40)]
    assert audit(decks, like=shuffle).verdict == "no_bias_found"
    assert audit(shuffle, like=shuffle, deck=[1, 2, 3, 4], trials=40).verdict == "no_bias_found"


def test_a_named_weight_may_have_a_comma():
    shuffle = weighted({"Hello, Goodbye": 5, "Help!": 1, "E=MC2": 2})
    result = audit(shuffle, weights="Hello, Goodbye=5, Help!=1,E=MC2=2", trials=40)
    assert result.verdict == "no_bias_found"


@pytest.mark.slow
def test_never_picking_the_last_of_cards_numbered_from_1_is_a_verdict():
    picks = picked_in_turn([1, 2, 3], 2, 60, rng()) + 1
    assert audit(picks, weights={1: 1, 2: 2, 3: 3, 4: 4}, sample=2).verdict == "biased"


def test_very_unequal_weights_have_their_order_tested():
    picks = rng().permuted(np.tile([0, 1], (40, 1)), axis=1)
    assert audit(picks, weights=[1e12, 1e6, 1], sample=2).verdict == "biased"


@pytest.mark.slow
def test_a_rule_among_hundreds_of_songs_is_seen_in_their_neighbours():
    fair = rng().permuted(np.tile(np.arange(500), (30_000, 1)), axis=1)
    ruled = fair[np.diff(fair % 125, axis=1).all(axis=1)]  # Each artist has four songs.
    assert audit(fair[:200], like=ruled[200:]).table.loc["new pairs", "odd"]
    assert audit(ruled[:200], like=ruled).verdict == "no_bias_found"


def test_a_rule_is_told_of_like_and_not_of_weights():
    remedy = audit(drawn_again(300, rng())).remedy
    assert "--like" in remedy
    assert "--weights" not in remedy


@pytest.mark.parametrize(
    "weights",
    [
        "hit=5, new=2, old=1, rare=0.1",
        pd.Series(SONGS),
        {"Rare": 1, "OLD": 10, "new": 20, "hit": 50},
    ],
    ids=["text", "series", "other case, order and scale"],
)
def test_named_weights_find_their_cards_in_a_file(weights, tmp_path):
    file = write(
        tmp_path / "a.csv", np.array([*SONGS])[picked_in_turn([*SONGS.values()], 4, 60, rng())]
    )
    assert audit(file, weights=weights).verdict == "no_bias_found"


@pytest.mark.parametrize("first", [0, 1])
def test_picks_that_never_show_the_first_or_last_card_are_numbered_as_fits(first):
    weights = [0, 1, 5, 25, 0]
    result = audit(picked_in_turn(weights, 2, 100, rng()) + first, weights=weights, sample=2)
    assert result.verdict == "no_bias_found"
    assert ("numbered from 0" in " ".join(result.notes)) == (first == 0)


@pytest.mark.parametrize(
    ("used", "intended", "diagnosis"),
    [
        (ONE_TO_TEN, {"weights": ONE_TO_TEN}, "with_replacement"),
        (None, {"weights": ONE_TO_TEN}, "with_replacement"),
        (None, {"weights": [1e308] * 10}, "with_replacement"),
        ([50] + [1] * 9, {"like": "fisher_yates", "deck": 10}, "unknown"),
    ],
)
def test_picks_with_replacement_are_named_where_that_fits(used, intended, diagnosis):
    coin = random.Random(1)
    result = audit(lambda xs: coin.choices(xs, used, k=3), sample=3, trials=100, **intended)
    assert result.diagnosis == diagnosis


@pytest.mark.slow
def test_a_small_seed_is_found_among_weighted_shuffles():
    pool = picked_in_turn(np.arange(1, 21), 20, 4000, rng())
    result = audit(pool[rng().integers(4000, size=600)], weights=range(1, 21))
    assert result.table.loc["repeated records", "odd"]


def test_a_port_with_the_same_seed_passes_whether_it_counts_from_0_or_1():
    playlists = drawn_again(60, rng())
    assert audit(playlists + 1, like=playlists).verdict == "no_bias_found"


def test_smoothed_hands_differ_from_fair_ones():
    result = audit(smoothed_hands(300, rng()), like="fisher_yates", deck="land:24,spell:36")
    assert result.table.loc["opening hands", "odd"]


@pytest.mark.slow
def test_a_chain_is_held_to_the_routine_of_one_step():
    decks = [np.arange(12)]
    for step in ss.simulate("riffle", 60, deck=12, rng=2):
        decks.append(decks[-1][step])
    assert audit(decks, chained=True, like="riffle").verdict == "no_bias_found"
    assert audit(decks, chained=True, like="riffle*2").verdict == "biased"


@pytest.mark.slow
def test_a_guessed_starting_order_convicts_nobody():
    names = np.array(["north", "east", "south", "west", "up", "down"])
    decks = names[ss.simulate("riffle", 60, deck=6, rng=2)]
    with pytest.raises(ss.ShuffleStatsError, match=r"that order is a guess\. Give --deck"):
        audit(decks, like="riffle")
    assert audit(decks, like="riffle", deck=names.tolist()).verdict == "no_bias_found"
    assert audit(decks, like="fisher_yates").verdict == "biased"


@pytest.mark.parametrize(
    ("arrange", "said"),
    [
        (list, "whose order was tested too"),
        (sorted, "since every sample is sorted"),
        (
            lambda cards: sorted(cards, key=lambda card: card % 100 * 7 % 12),
            "every sample is sorted",
        ),
    ],
)
def test_a_sample_says_whether_its_order_was_tested(arrange, said):
    coin = random.Random(1)
    result = audit(lambda cards: arrange(coin.sample(cards, 8)), deck=12, sample=8, trials=100)
    assert result.verdict == "no_bias_found"
    assert said in " ".join(result.notes)


def test_a_sample_may_be_nearly_the_whole_deck_or_a_bare_card(tmp_path):
    file = write(tmp_path / "a.csv", picked_in_turn(np.ones(12), 11, 40, rng()))
    with pytest.raises(ss.ShuffleStatsError, match="give --sample 11"):
        audit(file)
    assert audit(file, sample=11).verdict == "no_bias_found"
    assert audit(random.Random(1).choice, deck="a,bb,ccc", sample=1, trials=99).cards == 1


def test_a_sample_that_never_picks_the_last_card_is_biased():
    coin = random.Random(1)
    result = audit(lambda cards: coin.sample(cards[:-1], 3), deck=10, sample=3, trials=200)
    assert result.table.loc["cards", "odd"]


DECKS = ss.simulate("fisher_yates", 20, deck=4, rng=1)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (DECKS, {"weights": [1, -2, 3, 4]}, "a weight is a number from 0 up, not -2"),
        (DECKS, {"weights": "1,2,nan,4"}, "a weight is a number from 0 up, not 'nan'"),
        (DECKS, {"weights": [1, 2, 3]}, "3 weights, but the array has 4 different cards"),
        (DECKS, {"weights": 4}, "weights are numbers in order, or names with numbers"),
        (DECKS, {"weights": [0, 0, 1, 1]}, "only 2 cards have a weight above 0"),
        (DECKS, {"weights": {0: 1, 1: 1, 2: 1, 9: 1}}, "there is no weight for '3'"),
        (np.array([*SONGS])[DECKS], {"weights": [1, 2, 3, 4]}, "which card has which weight"),
        (DECKS, {"weights": [1] * 4, "like": "riffle"}, "not both"),
        (DECKS, {"weights": [1] * 4, "chained": True}, "leave it out"),
        (DECKS, {"like": ss.simulate("riffle", 20, deck=5, rng=1)}, "must have the same cards"),
        (DECKS, {"like": np.array([*SONGS])[DECKS]}, "must have the same cards"),
        (DECKS, {"like": lambda cards: 1 / 0}, "--like: .*raised ZeroDivisionError"),
        (DECKS, {"like": "rifle"}, "no file 'rifle', and it is no routine.*'riffle'"),
        (DECKS, {"sample": 3}, "--sample is 3, but the array gives 20 decks of 4 cards"),
        (lambda cards: cards[:30], {}, "If that is meant, give --sample 30"),
    ],
)
def test_what_cannot_be_tested_gets_one_clear_message(source, options, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        audit(source, **options)


@pytest.mark.slow
def test_the_command_takes_a_function_a_file_or_a_routine_as_the_reference(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "cut.csv", ss.simulate("cut(any)", 30, deck=5, rng=1))
    write(tmp_path / "other.csv", ss.simulate("cut(any)", 60, deck=5, rng=2))
    for like, status in (("cut(any)", 0), ("other.csv", 0), ("random:shuffle", 1)):
        result = CliRunner().invoke(main, ["audit", "cut.csv", "--like", like, "--seed", "1"])
        assert result.exit_code == status, result.output


def test_a_program_is_held_to_its_weights():
    program = "import random\nfor _ in range(99): print(*random.sample(range(6), 2))"
    command = f'"{sys.executable}" -c "{program}"'
    options = ["--command", command, "--sample", "2", "--alpha", "1e-6", "--weights"]
    assert CliRunner().invoke(main, ["audit", *options, "1,1,1,1,1,1"]).exit_code == 0
    assert CliRunner().invoke(main, ["audit", *options, "1,1,1,1,50,50"]).exit_code == 1


@pytest.mark.slow
def test_a_plan_takes_all_three_and_finds_its_reference_beside_it(tmp_path):
    write(tmp_path / "a.csv", picked_in_turn([1, 2, 9, 9], 2, 60, rng()))
    write(tmp_path / "fair.csv", ss.simulate("fisher_yates", 300, deck=4, rng=1))
    table = '[[audit]]\nfile = "a.csv"\nsample = 2\n'
    plan = tmp_path / "plan.toml"
    plan.write_text(
        f'seed = 1\n{table}weights = [1, 2, 9, 9]\n{table}like = "fair.csv"\ndeck = 4\n'
    )
    result = CliRunner().invoke(main, ["report", str(plan), "--out", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    page = " ".join((tmp_path / "out" / "report.md").read_text("utf-8").split())
    assert "No difference found between 60 hands of 2 cards and the weights" in page
    assert "differ from fair.csv" in page
