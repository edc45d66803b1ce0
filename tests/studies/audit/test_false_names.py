"""A fault is named only if it fits: otherwise the diagnosis is "unknown", with what was seen."""

import numpy as np
import pytest

import shufflestats as ss
from benchmarks import unnamed_faults
from benchmarks.faults import counting_seeds, small_seed
from tests.studies.audit.sources import KINDS, chain, flat_deals, named, pbn, smoothed_hands

SLOW = pytest.mark.slow


def audit(source, **options):
    return ss.audit(source, rng=1, workers=1, **options)


def fair(trials, n=52):
    return ss.simulate("fisher_yates", trials, deck=n, rng=1)


def called(shuffle, trials, n=52):
    return audit(unnamed_faults.as_function(shuffle, n, seed=1), deck=n, trials=trials)


def replayed(rows):
    """Audit a function that shuffles as these decks did. One is spent on trying other values."""
    remaining = iter(rows.tolist())
    return audit(lambda cards: [cards[place] for place in next(remaining)], trials=len(rows) - 1)


def with_a_row_twice(rows, at):
    return np.insert(rows, at, rows[3], axis=0)


@SLOW
@pytest.mark.parametrize(("n", "trials"), [(52, 150), (52, 2_000), (5, 5_000)])
def test_a_shuffle_that_is_skipped_one_time_in_50_is_no_small_seed(n, trials):
    decks = fair(trials, n)
    decks[::50] = np.arange(n)
    found = audit(decks)
    unchanged = (decks == np.arange(n)).all(axis=1).sum()
    assert found.diagnosis == "unknown"
    assert f"{unchanged} of {trials:,} decks are unchanged" in found.explanation


@pytest.mark.parametrize("trials", [12, pytest.param(200, marks=SLOW)])
@pytest.mark.parametrize("values", [range(100, 110), range(5, 360, 7), "abcdefghijkl"], ids=str)
def test_an_untouched_list_is_a_fixed_order_whatever_its_values(values, trials):
    found = audit([list(values)] * trials, deck=[str(value) for value in values])
    assert found.diagnosis == "fixed_order"
    assert "unchanged" in found.explanation


@pytest.mark.parametrize("routine", ["reverse", "cut(20)", "faro", "pile(5)"])
def test_an_order_made_by_rule_is_no_fixed_seed(routine):
    assert audit(ss.simulate(routine, 20, rng=1)).diagnosis == "fixed_order"


def test_one_order_that_looks_random_is_a_fixed_seed():
    assert audit(np.repeat(fair(1), 50, axis=0)).diagnosis == "small_seed"


@pytest.mark.parametrize("n", [3, 5, pytest.param(52, marks=SLOW)])
def test_a_rotation_is_only_a_cut(n):
    assert called(unnamed_faults.rotation, 200, n).diagnosis == "only_cut"
    assert audit(100 + ss.simulate("cut(any)", 200, deck=n, rng=1)).diagnosis == "only_cut"


def test_cuts_of_an_order_that_was_not_given_are_only_cuts():
    assert audit(fair(1)[0][ss.simulate("cut", 50, rng=1)]).diagnosis == "only_cut"


@pytest.mark.parametrize("n", [7, 20])
def test_a_stride_is_told_and_not_named(n):
    found = called(unnamed_faults.random_stride, 200, n)
    assert found.diagnosis == "unknown"
    assert "at a fixed stride" in found.explanation


@SLOW
def test_a_deck_that_is_at_times_the_last_turned_over_is_not_lightly_shuffled():
    assert called(unnamed_faults.mirror_of_the_last, 200).diagnosis == "unknown"


def test_cards_that_move_as_a_block_are_no_sign_of_related_seeds():
    assert called(unnamed_faults.lower_half_kept_from_the_last, 100).diagnosis == "carried_over"


@SLOW
def test_a_bias_in_one_statistic_is_not_taken_for_a_faint_hand_shuffle():
    function = unnamed_faults.as_function(unnamed_faults.successor_follows_at_times, 52, seed=1)
    assert audit([function(list(range(52))) for _ in range(300)]).diagnosis == "unknown"


def test_one_fixed_step_from_deck_to_deck_is_told_and_not_named():
    (step,) = fair(1)
    decks = [step]
    for _ in range(20):
        decks.append(decks[-1][step])
    found = audit(np.array(decks))
    assert found.diagnosis == "unknown"
    assert "rearranged in one fixed way" in found.explanation


@SLOW
def test_likeness_is_named_by_its_direction():
    too_little = called(unnamed_faults.nothing_where_it_was, 200)
    assert too_little.diagnosis == "unknown"
    assert "too unlike the one before" in too_little.explanation
    assert audit(counting_seeds(100, np.random.default_rng(1))).diagnosis == "related_seeds"
    assert audit(chain("random_transposition*30", 100)).diagnosis == "carried_over"


@SLOW
@pytest.mark.parametrize("shuffle", [unnamed_faults.sticky_cache, unnamed_faults.fallback_order])
def test_repeats_that_no_pool_of_seeds_gives_are_no_small_seed(shuffle):
    assert called(shuffle, 300).diagnosis == "unknown"
    function = unnamed_faults.as_function(shuffle, 52, seed=1)
    hands = [function(list(range(52)))[:7] for _ in range(300)]
    assert audit(hands, deck=52).diagnosis == "unknown"


@SLOW
def test_a_pool_of_seeds_and_a_clock_are_small_seeds():
    pool = small_seed(6, 500, np.random.default_rng(1))
    clock = np.repeat(fair(10), 30, axis=0)
    for rows in (pool, clock):
        assert audit(rows).diagnosis == "small_seed"
        assert audit(rows[:, :7], deck=52).diagnosis == "small_seed"


@SLOW
def test_one_repeat_is_a_small_seed_only_where_no_row_can_have_been_copied():
    decks = with_a_row_twice(fair(1_000), 700)
    in_a_file = audit(decks)
    assert in_a_file.diagnosis == "unknown"
    assert "Deck 701 is a copy of deck 4. The other decks look fair." in in_a_file.explanation
    assert replayed(decks).diagnosis == "small_seed"


@SLOW
@pytest.mark.parametrize("at", [4, 200])
def test_a_row_written_twice_overturns_no_diagnosis(at):
    decks = named("fisher_yates", 700, KINDS)
    smoothed = decks[abs((decks[:, :7] == "land").sum(axis=1) - 3) <= 1]
    assert audit(with_a_row_twice(smoothed, at)).diagnosis == "smoothed_hands"
    hands = with_a_row_twice(smoothed_hands(300), at)
    assert audit(hands, deck=KINDS).diagnosis == "smoothed_hands"
    for routine, name in (("riffle*6", "too_few_riffles"), ("sattolo", "sattolo")):
        found = audit(with_a_row_twice(ss.simulate(routine, 300, rng=1), at))
        assert found.diagnosis == name
        assert f"Deck {at + 1} is a copy of deck 4." in found.explanation


@SLOW
@pytest.mark.parametrize(
    ("routine", "name"),
    [
        ("riffle*3", "too_few_riffles"),
        ("overhand*5", "too_few_overhands"),
        ("shelf(10)", "shelf_machine"),
        ("cut", "only_cut"),
    ],
)
def test_code_that_does_imitate_a_hand_shuffle_is_given_a_remedy_for_code(routine, name):
    decks = ss.simulate(routine, 300, rng=1)
    of_code = replayed(decks)
    by_hand = audit(decks)
    assert of_code.diagnosis == by_hand.diagnosis == name
    assert "your language's own shuffle" in of_code.remedy
    assert "In code" not in of_code.remedy
    assert "In code" in by_hand.remedy  # An array may have come from either.


@SLOW
def test_swaps_that_keep_neighbours_near_are_no_overhand_shuffle():
    function = unnamed_faults.as_function(unnamed_faults.each_pair_on_a_coin, 52, seed=1)
    assert audit([function(list(range(52))) for _ in range(300)]).diagnosis == "unknown"


@SLOW
def test_cards_that_end_up_sorted_are_no_missing_swap():
    assert called(unnamed_faults.last_three_sorted, 100, 20).diagnosis == "unknown"


@SLOW
def test_an_off_by_one_that_pins_a_card_says_so():
    rng = np.random.default_rng(1)

    def never_inserts_last(cards):
        deck = cards[:1]
        for card in cards[1:]:
            deck.insert(rng.integers(len(deck)), card)
        return deck

    found = audit(never_inserts_last, deck=20, trials=100)
    assert found.diagnosis == "off_by_one"
    assert "The same card always lies at position 20." in found.explanation


@SLOW
def test_repeats_at_a_steady_rate_are_told_from_a_pool_or_the_name_is_hedged():
    assert called(unnamed_faults.history_replayed, 3_000).diagnosis == "unknown"
    many = audit(small_seed(14, 3_000, np.random.default_rng(1)))
    few = audit(fair(300)[np.r_[:200, 3, 200:300, 150]])
    assert many.diagnosis == few.diagnosis == "small_seed"
    assert "replayed" not in many.explanation
    assert "replayed" in few.explanation


@SLOW
def test_a_repeat_that_chance_accounts_for_is_not_told():
    decks = ss.simulate("naive_swap", 1_000, deck=10, rng=1)
    decks = decks[np.sort(np.unique(decks, axis=0, return_index=True)[1])]
    found = audit(with_a_row_twice(decks, 700))
    assert found.verdict == "biased"
    assert "copy" not in found.explanation


@SLOW
def test_a_rough_likeness_to_a_hand_shuffle_does_for_people_but_not_for_code():
    decks = ss.simulate("overhand(size=3..12)*4", 300, rng=1)
    assert audit(decks).diagnosis == "too_few_overhands"
    assert replayed(decks).diagnosis == "unknown"


@pytest.mark.parametrize(
    "is_kept",
    [lambda lands: lands <= 3, lambda lands: np.isin(lands, (2, 4))],
    ids=["one tail cut", "a gap in the middle"],
)
def test_hands_that_vary_too_little_in_another_way_are_not_smoothed(is_kept):
    hands = named("fisher_yates", 1_000, KINDS)[:, :7]
    assert audit(hands[is_kept((hands == "land").sum(axis=1))], deck=KINDS).diagnosis == "unknown"


def test_a_card_that_is_too_rare_is_no_smoothing():
    deck = "ace:1,other:59"
    hands = named("fisher_yates", 3_000, deck)[:, :7]
    is_dropped = (hands == "ace").any(axis=1) & (np.arange(3_000) % 2 == 0)
    assert audit(hands[~is_dropped], deck=deck).diagnosis == "unknown"


def test_deals_in_which_one_seat_is_given_a_flat_hand_are_not_flat_deals():
    decks = named("fisher_yates", 1_000)
    longest = [max("".join(north).count(suit) for suit in "SHDC") for north in decks[:, :13]]
    found = audit(pbn(decks[np.array(longest) == 4]))
    assert found.table["odd"]["wildness of deals"]
    assert found.diagnosis == "unknown"


@SLOW
@pytest.mark.parametrize(
    ("heaviest", "trials", "n"), [(3, 20, 52), (1.5, 300, 20), (3, 50, 20), (10, 20, 52)]
)
def test_a_weighted_shuffle_gets_no_name(heaviest, trials, n):
    rng = np.random.default_rng(1)
    rising = np.linspace(1, heaviest, n)
    names = [
        audit(np.argsort(rng.exponential(size=(trials, n)) / weights), deck=n).diagnosis
        for _ in range(5)
        for weights in (rising, rising[::-1], rng.permutation(rising))
    ]
    assert "unknown" in names
    assert sum(name not in (None, "unknown") for name in names) <= 1


@SLOW
def test_a_naive_swap_that_is_only_just_found_is_no_modulo_bias():
    rng = np.random.default_rng(1)
    names = [audit(ss.simulate("naive_swap", 100, rng=rng)).diagnosis for _ in range(30)]
    assert names.count("naive_swap") >= 10
    assert names.count("modulo_bias") <= 2


def test_a_deal_written_twice_leaves_flat_deals_flat():
    deals = flat_deals(300)
    deals.write(deals.readline() + deals.getvalue())
    deals.seek(0)
    assert audit(deals).diagnosis == "flat_deals"


@SLOW
def test_at_most_one_diagnosis_in_twenty_is_a_false_name():
    # A few hundred decks cannot tell replays from seeds. The benchmark counts those misses.
    faults = [f for f in unnamed_faults.FAULTS[::3] if f.shuffle != unnamed_faults.history_replayed]
    trials = unnamed_faults.trials(faults, sizes=[(5, 500), (10, 500), (52, 300)], seed=1)
    found = [trial for trial in trials if trial.diagnosis is not None]
    assert len(found) > 70
    assert sum(trial.is_false for trial in found) <= len(found) / 20
