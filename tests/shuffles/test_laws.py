"""Every random model against a brute-force enumeration of its definition."""

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.core.named import parameters
from shufflestats.shuffles.base import MODELS
from tests.helpers import FALSE_ALARM, Z, assert_share, law_pvalue
from tests.shuffles import by_hand as hand
from tests.shuffles.by_hand import both_ends, definitions, exact_law

TRIALS = 200_000
GSR = hand.riffle()


@pytest.mark.parametrize("n", [4, 5])
@pytest.mark.parametrize("routine", definitions(4))
def test_simulated_law_matches_the_definition(routine, n):
    law = exact_law(definitions(n)[routine], n)
    decks = ss.simulate(routine, TRIALS, deck=n, rng=n)
    assert law_pvalue(decks, law) > FALSE_ALARM
    assert len(law) <= 2 ** ss.parse(routine).entropy_bound(n) * (1 + 1e-9)


def test_every_random_model_is_enumerated():
    covered = {routine.partition("(")[0] for routine in definitions(4)}
    for model in MODELS:
        if model.name not in covered and model is not ss.Replay:
            needed = [2 for option in parameters(model).values() if option.default is option.empty]
            assert model(*needed).permutation(52) is not None, model.name


@pytest.mark.parametrize(
    ("routine", "impostor"),
    [
        ("riffle", hand.inverse_riffle),
        ("riffle(bias=0.49)", GSR),
        ("naive_swap", hand.fisher_yates),
        ("top_to_random", hand.random_to_top),
    ],
)
def test_the_comparison_rejects_a_near_miss(routine, impostor):
    decks = ss.simulate(routine, TRIALS, deck=5, rng=1)
    assert law_pvalue(decks, exact_law(impostor, 5)) < FALSE_ALARM


@pytest.mark.parametrize("routine", ["riffle(piles=70000)", "riffle(piles=5000)", "shelf(40000)"])
def test_very_many_piles_come_close_to_fair(routine):
    decks = ss.simulate(routine, 50_000, deck=4, rng=1)
    assert law_pvalue(decks, exact_law(hand.fisher_yates, 4)) > FALSE_ALARM


@pytest.mark.parametrize(
    ("zone_name", "n", "low", "high"),
    [
        ("wide", 52, 10, 43),
        ("short", 52, 5, 15),
        ("center", 52, 19, 31),
        ("deep", 52, 35, 45),
        ("any", 52, 0, 51),
        ("short", 26, 3, 8),  # 2.5 and 7.5 round up
        ("deep", 2, 1, 1),
        ("center", 312, 114, 186),
    ],
)
def test_cut_zones(zone_name, n, low, high):
    tops = ss.simulate(f"cut({zone_name})", 5_000, deck=n, rng=1)[:, 0]
    assert np.unique(tops).tolist() == list(both_ends(low, high))


@pytest.mark.parametrize(
    ("routine", "low", "high"), [("overhand", 1, 9), ("hindu", 4, 9), ("running_cuts", 5, 14)]
)
def test_default_packet_sizes(routine, low, high):
    first_packet = ss.simulate(routine, 2_000, rng=1)[:, -1] + 1
    assert np.unique(first_packet).tolist() == list(both_ends(low, high))


@pytest.mark.parametrize(("routine", "counts"), [("strip", [4, 5, 6]), ("box", [4])])
def test_strips_have_the_stated_number_of_packets(routine, counts):
    decks = ss.simulate(routine, 5_000, rng=1).astype(int)
    assert np.unique(1 + (np.diff(decks) != 1).sum(axis=1)).tolist() == counts


def test_human_riffle_has_the_habits_of_the_recorded_riffles(real_data):
    lines = (real_data / "wood_riffles.txt").read_text().split()
    recorded = np.array([list(line) for line in lines]) == "2"
    decks = ss.simulate("human_riffle", 100_000, rng=1)
    cuts = 1 + (np.diff(np.argsort(decks), axis=1) < 0).argmax(axis=1)
    # A riffle that changed nothing has no cut to find; it is too rare to matter.
    simulated = decks >= cuts[:, None]

    def habits(lower):
        switches = (lower[:, 1:] != lower[:, :-1]).sum(axis=1)
        return np.array([(~lower).sum(axis=1), switches, ~lower[:, 0], lower[:, -1]])

    # A maximum-likelihood fit matches these means, up to the rounding of its parameters.
    error = habits(simulated).std(axis=1) * (Z / np.sqrt(len(decks)) + 0.01)
    assert (abs(habits(simulated).mean(axis=1) - habits(recorded).mean(axis=1)) < error).all()


def test_a_32_bit_generator_is_still_uniform():
    rng = np.random.Generator(np.random.MT19937(1))
    decks = ss.FisherYates().apply(np.tile(np.arange(52), (20_000, 1)), rng)
    assert_share((decks[:, -1] >= 26).sum(), len(decks), 0.5)
