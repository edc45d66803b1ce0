"""The interval on the worst pair, against exact laws of small decks and against other programs."""

import itertools
import math
import operator
import subprocess
import sys
from collections import Counter
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.cards.deal import Deal
from shufflestats.distance.pairs import AllPairs, most_remembered
from shufflestats.distance.readings import ReadingSet
from shufflestats.engine.runner import Runner
from shufflestats.engine.shuffled import Shuffled
from shufflestats.features.hands import hand_readings
from shufflestats.games.presets import GAMES, parse_game
from shufflestats.sampler import Sampler
from tests.helpers import FALSE_ALARM, Z

SMALL = Deal.of(6, {"seat 1": [0, 2], "seat 2": [1, 3]})


def deal_of(game, deck=None):
    game = parse_game(game)
    return game.deal(ss.DeckSpec.parse(deck or game.deck))


@dataclass
class Count:
    """Counts the first third of a chunk for training, and then the other decks."""

    sampler: Sampler
    counters: list

    def __call__(self, chunk):
        decks = self.sampler(chunk)
        parts = decks[: len(decks) // 3], decks[len(decks) // 3 :]
        return [counter.count(part, None) for counter in self.counters for part in parts]


def counts_of(routine, trials, *counters, seed=1, workers=1):
    n = counters[0].n
    task = Count(Sampler.prepare(ss.parse(routine), ss.DeckSpec.parse(n)), counters)
    run = Runner(trials, seed, workers)
    return run.total(task, lambda a, b: list(map(operator.add, a, b)), n, None)


def exact_distance(routine, deal, remembered=None):
    """Return the worst pair's distance, by sums over the routine's law and all fair places."""
    law = ss.parse(routine).law(deal.n)
    places = list(itertools.permutations(deal.pile_at, 2))
    distances = []
    for pair in itertools.combinations(range(remembered or deal.n), 2):
        gaps = Counter({piles: -ways / len(places) for piles, ways in Counter(places).items()})
        for order, chance in law.items():
            gaps[tuple(deal.pile_at[order.index(card)] for card in pair)] += chance
        distances.append(sum(map(abs, gaps.values())) / 2)
    return max(distances)


@pytest.mark.parametrize(
    ("routine", "remembered"),
    [("fisher_yates", None), ("riffle*3", None), ("cut(any)", None), ("human_riffle*4", 2)],
)
def test_the_interval_covers_the_exact_distance(routine, remembered):
    pairs = AllPairs(SMALL, remembered)
    truth = exact_distance(routine, SMALL, remembered)
    runs, alpha = 150, 0.4
    intervals = [
        pairs.interval(*counts_of(routine, 900, pairs, seed=seed), alpha) for seed in range(runs)
    ]
    allowed = stats.binom.isf(FALSE_ALARM, runs, alpha / 2)
    assert sum(one.lower_bounds[0].value > truth + 1e-12 for one in intervals) <= allowed
    assert sum(one.upper_bounds[0].value < truth for one in intervals) <= allowed


@pytest.mark.parametrize("routine", ["riffle*5", "cut(any)", "naive_swap", "overhand(p=0.4)*4"])
def test_the_interval_closes_in_on_a_bias(routine):
    pairs = AllPairs(SMALL)
    truth = exact_distance(routine, SMALL)
    trials = 600_000
    training, counts = counts_of(routine, trials, pairs)
    interval = pairs.interval(training, counts, FALSE_ALARM)
    assert 0 < interval.lower.value <= truth <= interval.upper.value
    assert interval.width < 0.012
    assert (training + counts).decks == trials
    assert pairs.estimates(training + counts)[0] == pytest.approx(truth, abs=Z / trials**0.5)


def test_a_fixed_first_step_does_not_change_the_worst_pair():
    truth = exact_distance("riffle*2", SMALL)
    pairs = AllPairs(SMALL)
    for first in ("pile(2)", "pile(4), faro", "monge"):
        assert exact_distance(f"{first}, riffle*2", SMALL) == pytest.approx(truth)
        interval = pairs.interval(*counts_of(f"{first}, riffle*2", 50_000, pairs), FALSE_ALARM)
        assert interval.lower.value <= truth <= interval.upper.value


def test_piles_before_riffles_only_rename_the_pairs():
    pairs = AllPairs(deal_of("holdem"))
    decks = ss.simulate("riffle*6", 2_000, rng=1)
    piled = ss.parse("pile(7), pile(5)").permutation(52)[decks].astype(np.uint8)
    plain, renamed = (pairs.distances(pairs.count(Shuffled(one), None)) for one in (decks, piled))
    assert np.sort(plain) == pytest.approx(np.sort(renamed))


def test_cards_that_nobody_remembers_do_not_count():
    decks = np.column_stack([ss.simulate("fisher_yates", 30_000, deck=51, rng=1), [51] * 30_000])
    parts = Shuffled(decks[:10_000]), Shuffled(decks[10_000:])
    every, top = (AllPairs(deal_of("bridge"), remembered) for remembered in (None, 7))
    assert every.interval(*(every.count(part, None) for part in parts), 0.01).lower.value > 0.7
    assert top.interval(*(top.count(part, None) for part in parts), 0.01).upper.value < 0.06


def test_threads_do_not_change_the_counts():
    pairs = AllPairs(deal_of("bridge"))
    one, two = (counts_of("riffle*4", 40_000, pairs, workers=workers) for workers in (1, 2))
    assert pairs.interval(*one, 0.01) == pairs.interval(*two, 0.01)


@pytest.mark.parametrize(
    ("game", "deck", "remembered"),
    [
        ("holdem", 52, None),
        ("bridge", 52, None),
        ("magic", 60, None),
        ("magic", 60, 7),
        ("any", 10, None),
    ],
)
def test_the_noise_is_about_that_of_the_worst_fair_pair(game, deck, remembered):
    pairs = AllPairs(deal_of(game, deck), remembered)
    decks, runs = 4_000, 25
    worst = []
    for seed in range(runs):
        counts = operator.add(*counts_of("fisher_yates", decks, pairs, seed=seed))
        worst.append(pairs.distances(counts).max() * decks**0.5)
        assert pairs.estimates(counts)[1] < 1 / decks**0.5
    # The formula is an approximation, which may itself be off by 15%.
    assert abs(np.mean(worst) - pairs.noise) < 0.15 * pairs.noise + Z * np.std(worst) / runs**0.5


def holding(decks, places, *cards):
    return np.isin(decks[:, places], cards).sum(axis=1) == len(cards)


def events_of(game, decks):
    pairs = AllPairs(deal_of(game, decks.shape[1]))
    training, counts = (pairs.count(Shuffled(part), None) for part in np.split(decks, 2))
    return astuple(pairs.worst_event(training, counts))[:5], astuple(pairs.usual_event(counts))[:5]


def test_the_dealer_gets_the_old_bottom_card():
    decks = ss.simulate("human_riffle*7", 40_000, rng=1)
    worst, usual = events_of("bridge", decks)
    what, unit, share, margin, fair = worst
    assert worst == usual
    assert (what, unit, fair) == (
        "the old bottom card going to the dealer",
        "deals",
        pytest.approx(0.25),
    )
    assert share == holding(decks[20_000:], slice(3, None, 4), 51).mean()
    assert margin == pytest.approx(1.96 * math.sqrt(share * (1 - share) / 20_000), rel=0.02)


def test_a_remembered_card_is_dealt_in_holdem():
    decks = ss.simulate("riffle*5", 40_000, rng=1)
    worst, usual = events_of("holdem", decks)
    dealt = [*range(18), 19, 20, 21, 23, 25]
    assert worst[0] == "the old top card coming into play"
    assert worst[2::2] == (holding(decks[20_000:], dealt, 0).mean(), pytest.approx(23 / 52))
    assert usual[0] == "the old top card going to seat 1"
    assert usual[2::2] == (holding(decks[20_000:], [0, 9], 0).mean(), pytest.approx(2 / 52))


@pytest.mark.parametrize(
    ("cards", "words"),
    [
        ((50, 51), "the old bottom two cards"),
        ((0, 1), "the old top two cards"),
        ((2, 30), "the old 3rd and 31st cards from the top"),
        ((40, 49), "the old 3rd and 12th cards from the bottom"),
        ((1, 51), "the old 2nd card from the top and the old bottom card"),
    ],
)
def test_a_pair_is_named_where_no_single_card_shows_the_bias(cards, words):
    decks = ss.simulate("fisher_yates", 30_000, rng=1)
    together = np.any([holding(decks, slice(seat, None, 4), *cards) for seat in range(4)], axis=0)
    (what, _, share, _, fair), _ = events_of("bridge", decks[together][:4_000])
    assert (what, share, fair) == (f"{words} going to one seat", 1, pytest.approx(12 / 51))


def test_two_cards_that_go_their_own_ways_are_each_named():
    decks = ss.simulate("fisher_yates", 60_000, deck=4, rng=1)
    # Each card alone is fair, and so are the chances that the two are together, or both in a pile.
    deal = Deal.of(4, others={f"place {place + 1}": [place] for place in range(4)})
    decks = decks[(np.argsort(decks)[:, 2] - np.argsort(decks)[:, 1]) % 4 == 1][:8_000]
    pairs = AllPairs(deal)
    chance = pairs.worst_event(*(pairs.count(Shuffled(part), None) for part in np.split(decks, 2)))
    assert chance.what.startswith("the old 2nd card from the top ending in ")
    assert " and the old 2nd card from the bottom ending in " in chance.what
    assert chance.value > chance.fair + 0.1


@pytest.mark.parametrize(("game", "n"), [("any", 2), ("any(hand=5)", 5), ("magic", 3)])
def test_the_smallest_deals_have_an_answer(game, n):
    pairs = AllPairs(deal_of(game, n))
    training, counts = counts_of("fisher_yates", 2, pairs)
    assert pairs.interval(training, counts, 0.01).lower.value == 0
    assert np.isfinite([pairs.noise, *pairs.estimates(counts)]).all()
    assert 0 <= pairs.worst_event(training, counts).value <= 1


def test_too_many_pairs_are_refused_at_once():
    assert most_remembered(deal_of("any", 2_000)) == 1_010
    assert AllPairs(deal_of("any", 1_010)).n == 1_010
    assert AllPairs(deal_of("any", 10_000), remembered=7).n == 10_000
    assert AllPairs(deal_of("blackjack(12)")).n == 624
    with pytest.raises(
        ss.ShuffleStatsError, match="at most 1,010 cards in this game, not of 1,011"
    ):
        AllPairs(deal_of("any", 1_011))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's peak memory")
def test_the_largest_shoe_stays_well_under_a_gigabyte():
    code = """
from tests.distance.test_pairs import *
pairs = AllPairs(deal_of("blackjack(12)"))
training, counts = counts_of("riffle*8", 130_000, pairs, workers=4)
assert pairs.interval(training, counts, 0.01).lower.value > 0.3
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    )
    assert int(done.stdout) < 800_000


@pytest.mark.slow
@pytest.mark.parametrize("game", [game.name for game in GAMES])
def test_a_fair_shuffle_is_certified_for_every_game(game):
    pairs = AllPairs(deal_of(game))
    interval = pairs.interval(*counts_of("fisher_yates", 300_000, pairs), FALSE_ALARM)
    assert interval.lower.value == 0
    assert interval.upper.value < 0.02


# The worst reading of hands, and the worst pair, from another program's million decks.
FIGURES = [
    ("holdem", "fisher_yates", 0, 0),
    ("holdem", "riffle*6", 0.014, 0.114),
    ("holdem", "pile(7), pile(5), riffle*6", 0.008, 0.114),
    ("holdem", "riffle*9", 0.002, 0.014),
    ("holdem", "human_riffle*9", 0.007, 0.162),
    ("holdem", "casino", 0.336, 0.279),
    ("bridge", "riffle*6", 0.002, 0.009),
    ("bridge", "human_riffle*7", 0.023, 0.131),
    ("bridge", "human_riffle*7, cut", 0, 0.004),
    ("magic", "mash*8", 0.017, 0.022),
    ("magic", "mash*9", 0.011, 0.011),
    ("magic", "human_mash*8", 0.077, 0.037),
    ("magic", "human_mash*10", 0.004, 0.004),
    ("magic", "overhand*126", 0.103, 0.060),
    ("commander", "mash*9", 0.010, 0.012),
    ("commander", "human_mash*9", 0.047, 0.017),
]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "routine", "of_hands", "of_pairs"), FIGURES)
def test_another_programs_figures_lie_inside_the_intervals(game, routine, of_hands, of_pairs):
    deal = deal_of(game)
    hands, pairs = ReadingSet(hand_readings(deal), deal.n), AllPairs(deal)
    # Those figures are rounded, and have errors of up to 0.0007. Our margins must be wider.
    counts = counts_of(routine, 300_000, hands, pairs)
    for counter, own, figure in ((hands, counts[:2], of_hands), (pairs, counts[2:], of_pairs)):
        interval = counter.interval(*own, FALSE_ALARM)
        assert interval.lower.value <= figure <= interval.upper.value
        assert interval.width < 0.02
