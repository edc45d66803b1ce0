"""Starts against their definitions, and faces and order kept apart."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.games.start import parse_start, remembered_in
from shufflestats.result import presenter_of
from tests.helpers import FALSE_ALARM, Z, explained, law_pvalue, on_each_backend, riffle_distance
from tests.shuffles import by_hand as hand

RANDOM_STARTS = ["played", "clumps", "clumps(3, suit)", "tricks", "hands", "tricks, cut"]
RANDOM_STARTS += ["mulligan"]


def starts(start, trials, deck=52):
    return ss.simulate("cut(0)", trials, deck=deck, start=start, rng=1)


def test_played_matches_its_definition():
    kinds = "aabbc"

    def played(deck, pick):
        deck = hand.fisher_yates(deck, pick)
        seen = pick([2, 3])
        return sorted(deck[:seen], key=kinds.__getitem__) + deck[seen:]

    decks = starts("played(2..3)", 100_000, list(kinds))
    assert law_pvalue(decks, hand.exact_law(played, 5)) > FALSE_ALARM


def test_a_mulligan_starts_from_a_fair_deck():
    decks = starts("mulligan(3)", 50_000, 5)
    assert law_pvalue(decks, hand.exact_law(hand.fisher_yates, 5)) > FALSE_ALARM


@pytest.mark.parametrize(
    ("start", "cards"),
    [("mulligan", 7), ("mulligan(5)", 5), ("mulligan, cut", None), ("played", None), (None, None)],
)
def test_only_a_mulligan_leaves_cards_unseen(start, cards):
    assert remembered_in(parse_start(start)) == cards


def test_clumps_match_their_definition():
    def clumps(deck, pick):
        hearts = hand.fisher_yates(deck[:3], pick)
        runs = hand.fisher_yates([hearts[:2], hearts[2:], hand.fisher_yates(deck[3:], pick)], pick)
        return [card for run in runs for card in run]

    decks = starts("clumps(2, suit)", 50_000, "AH,2H,3H,AS,2S")
    assert law_pvalue(decks, hand.exact_law(clumps, 5)) > FALSE_ALARM


@pytest.mark.parametrize(
    "deck",
    [
        "land:24,spell:36",
        "land:24," + ",".join(f"spell{number}" for number in range(36)),
        ss.DeckSpec.parse("x:20,Bog:10,y:16,Fen:14", groups={"land": "Bog;Fen"}),
    ],
)
def test_a_weave_spreads_the_lands_evenly_whatever_the_names(deck):
    spec = ss.DeckSpec.parse(deck)
    is_land = np.isin(spec.names[starts("woven", 1, spec)[0]], ["land", "Bog", "Fen"])
    assert set(np.diff(np.flatnonzero(is_land))) == {2, 3}


def test_a_game_sorts_its_kind_as_one_block():
    spec = ss.DeckSpec.parse("Bog:6,x:8,Fen:6", groups={"ramp": "x;Fen", "land": "Bog;Fen"})
    run = {"deck": spec, "start": "played(20)", "game": "magic", "rng": 1}
    analysis = ss.compare("cut(0)", 20, **run).analyses["cut(0)"]
    assert analysis.clump.mean == 12


def played_by_hand(chance):
    """Return the four hands of one deal, each in the order played, and the leader of each trick."""
    cards = chance.sample([(suit, rank) for suit in range(4) for rank in range(2, 15)], 52)
    hands = [cards[seat::4] for seat in range(4)]
    leader, tricks, by_seat = 0, [], [[], [], [], []]
    for _ in range(13):
        trick = {}
        for seat in [(leader + turn) % 4 for turn in range(4)]:
            following = [card for card in hands[seat] if trick and card[0] == trick[leader][0]]
            trick[seat] = chance.choice(following or hands[seat])
            hands[seat].remove(trick[seat])
            by_seat[seat].append(trick[seat])
        tricks += trick.values()
        leader = max((s for s in trick if trick[s][0] == trick[leader][0]), key=trick.get)
    return {"tricks": tricks, "hands": [card for held in by_seat for card in held]}


@pytest.mark.slow
@pytest.mark.parametrize("start", ["tricks", "hands"])
def test_trick_play_matches_a_table_of_four(start):
    chance = random.Random(1)
    theirs = np.array([played_by_hand(chance)[start] for _ in range(6_000)])
    numbers = ss.DeckSpec.parse(52).numbers[starts(start, 30_000)]
    ours = np.stack([numbers // 13, (numbers - 1) % 13 + 2], axis=2)

    def traits(decks):
        suits, ranks = decks[..., 0], decks[..., 1]
        same_suit = [suits[:, lag:] == suits[:, :-lag] for lag in (1, 3, 4, 13)]
        return np.hstack([*same_suit, ranks[:, 1:] > ranks[:, :-1], ranks == 14])

    pvalues = stats.ttest_ind(traits(ours) * 1.0, traits(theirs) * 1.0).pvalue
    assert np.nanmin(pvalues) > FALSE_ALARM / len(pvalues)


def test_tricks_are_legal_and_led_by_the_last_winner():
    numbers = ss.DeckSpec.parse(52).numbers[starts("tricks", 40)].reshape(-1, 13, 4)
    for deal in numbers.tolist():
        leader, lacks = 0, set()
        for trick in deal:
            led = trick[0] // 13
            for turn, card in enumerate(trick):
                assert ((leader + turn) % 4, card // 13) not in lacks
                if card // 13 != led:
                    lacks.add(((leader + turn) % 4, led))
            ranks = [(card - 1) % 13 if card // 13 == led else -1 for card in trick]
            leader = (leader + np.argmax(ranks)) % 4


@pytest.mark.parametrize("start", RANDOM_STARTS)
def test_a_random_start_leaves_figures_of_order_as_they_were(start):
    first, *others = on_each_backend(lambda: starts(start, 30))
    assert (np.sort(first) == np.arange(52)).all()
    assert len(np.unique(first, axis=0)) == 30
    assert all(np.array_equal(first, other) for other in others)

    run = {"analyzers": "rising, neighbours, key_card, zones, guessing, poker", "rng": 1}
    plain, started = (ss.analyze("riffle", 20, start=one, **run) for one in (None, start))
    assert started.rising.mean == 2
    assert all(plain[key].headline == started[key].headline for key in plain if key != "poker")
    # Two samples can have the same share of pairs by chance, but hardly the same of every hand.
    assert not plain.poker.table.equals(started.poker.table)
    stripes = ss.stripes("riffle", start=start)
    assert stripes.table["rising"].tolist()[:2] == [1, 2]
    (drawn,) = presenter_of(stripes).pictures()[0].tables
    assert drawn.frame.iloc[0].tolist() == list(range(52)) != stripes.decks[0].tolist()
    interval = ss.distance("riffle*7", start=start)
    assert interval.lower == interval.upper == pytest.approx(riffle_distance(52, 7))


def test_faces_are_those_that_simulate_gives():
    run = {"deck": "land:24,spell:36", "start": "played", "rng": 1}
    lands = (ss.simulate("mash", 500, **run)[:, :7] < 24).sum(axis=1)
    analysis = ss.analyze("mash", 500, analyzers="opening_hand", **run)
    assert analysis.opening_hand.mean == pytest.approx(lands.mean())
    assert analysis.assumed == ("mash", "played")


@pytest.mark.usefixtures("rough_upper_bounds")
def test_mixing_and_compare_read_order_against_the_start():
    assert ss.mixing("riffle", 7, trials=200, start="clumps", rng=1).needed() == 7
    row = ss.compare("mash*2", 500, start="clumps", rng=1).table.iloc[0]
    assert row["seen"] > 0.9
    assert row["rising"] == 4


def kinds_distance(routine, kinds):
    law = ss.parse(routine).law(len(kinds))
    looks = Counter()
    for order, chance in law.items():
        looks[tuple(kinds[card] for card in order)] += chance
    fair = 1 / len(set(itertools.permutations(kinds)))
    return sum(max(chance - fair, 0) for chance in looks.values())


def test_a_fixed_start_of_kinds_has_the_exact_distance_of_its_own_order():
    interval = ss.distance("riffle*2", deck="a:2,b:4", start="woven")
    assert interval.lower == interval.upper == pytest.approx(kinds_distance("riffle*2", "babbab"))


@pytest.mark.parametrize("routine", ["riffle", "riffle*2", "overhand(p=0.4)*2"])
def test_the_distance_of_kinds_from_a_random_start_is_that_of_someone_who_knows_it(routine):
    # The faces are exactly fair here, yet far from it for someone who saw the start.
    truth = np.mean([kinds_distance(routine, one) for one in set(itertools.permutations("aaabbb"))])
    interval = ss.distance(routine, deck="a:3,b:3", start="played(0)", precision=0.3, rng=1)
    assert truth / 3 < interval.lower <= truth <= interval.upper
    curve = ss.mixing(routine, 1, deck="a:3,b:3", start="played(0)", trials=2_000, rng=1)
    assert curve.table["lower"][1] <= truth <= curve.table["upper"][1]
    assert curve.needed() is None


def test_own_analyzers_say_which_they_read():
    class TopStays(ss.Analyzer):
        def tally(self, decks, spec):
            return int((decks[:, 0] == 0).sum())

    class OldTopStays(TopStays):
        reads_order = True

    analysis = ss.analyze("faro", 200, analyzers=[TopStays(), OldTopStays()], start="clumps", rng=1)
    assert analysis.old_top_stays == 200
    assert analysis.top_stays < 200 / 52 + Z * 2
    assert "top_stays read the cards as they came" in explained(analysis)


def test_own_starts_are_checked():
    class Turned(ss.Start):
        def draw(self, trials, spec, rng):
            return (np.arange(len(spec)) + rng.integers(len(spec), size=(trials, 1))) % len(spec)

    class Short(ss.Start):
        def draw(self, trials, spec, rng):
            return np.zeros((trials, len(spec)), dtype=int)

    class OnceForAll(ss.Start):
        def draw(self, trials, spec, rng):
            return np.tile(rng.permutation(len(spec)), (trials, 1))

    assert set(starts("turned", 200, 5)[:, 0].tolist()) == set(range(5))
    with pytest.raises(ss.ShuffleStatsError, match=r"Short\.draw lost or repeated a card"):
        starts("short", 2)
    with pytest.raises(ss.ShuffleStatsError, match="once for a whole batch"):
        starts(OnceForAll(), 2)


def test_a_checkpoint_is_of_one_start(tmp_path):
    run = {"analyzers": "rising", "rng": 1, "checkpoint": tmp_path / "run.json"}
    ss.analyze("riffle", 10, start="clumps", **run)
    for other in (None, "tricks"):
        with pytest.raises(ss.ShuffleStatsError, match="another start"):
            ss.analyze("riffle", 10, start=other, **run)


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("wovn", "unknown start 'wovn'. Did you mean 'woven'"),
        ("tricks", "the start tricks needs the 52 playing cards"),
        ("clumps(by=colour)", "by must be rank, suit or kind"),
        ("woven, cut(99)", "needs at least 99 cards"),
        ("mulligan(61)", "a hand of 61 cards, and the deck has only 60"),
        ("mulligan(1)", "hand must be a whole number from 2"),
        (3, "a start is text"),
    ],
)
def test_bad_starts_are_refused(start, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        starts(start, 1, "land:24,spell:36")
