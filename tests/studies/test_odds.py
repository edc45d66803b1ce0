import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.stats.sample_size import binomial_sample_size
from tests.helpers import assert_calibrated

DECK = "land:24,spell:36"


def test_no_land_in_twenty_cards():
    odds = ss.odds("land:16,spell:44", "land", drawn=20, at_most=0, games=300)
    chance = math.comb(44, 20) / math.comb(60, 20)
    assert odds.per_game == pytest.approx(chance, rel=1e-12)
    assert odds.probability == pytest.approx(1 - (1 - chance) ** 300, rel=1e-9)
    assert "No land in 20 cards, from 16 of 60: 0.042%" in str(odds)


@pytest.mark.parametrize(
    ("least", "most"), [(None, 1), (2, None), (1, 2), (3, 3), (0, 9), (4, None)]
)
def test_chances_match_every_hand_of_a_small_deck(least, most):
    counts = [hand.count("a") for hand in itertools.combinations("aaabbbbcc", 4)]
    hits = sum((least or 0) <= count <= (9 if most is None else most) for count in counts)
    odds = ss.odds("a:3,b:4,c:2", "a", drawn=4, at_least=least, at_most=most)
    assert odds.probability == pytest.approx(hits / len(counts), abs=1e-14)


def test_a_tiny_chance_is_not_lost_over_many_games():
    odds = ss.odds("new", "H", drawn=13, at_least=13, games=1000)
    assert odds.probability == pytest.approx(1000 / math.comb(52, 13), rel=1e-8)


@pytest.mark.parametrize(
    ("fair", "biased"), [(0.1, 0.2), (0.02, 0.1), (0.2, 0.1), (0.3, 0), (0.9, 0.97), (0.5, 1)]
)
def test_games_needed_is_the_first_number_at_which_the_exact_test_has_its_power(fair, biased):
    def power(games):
        hits = np.arange(games + 1)
        tails = (
            stats.binom.sf(hits - 1, games, fair)
            if biased > fair
            else stats.binom.cdf(hits, games, fair)
        )
        return stats.binom.pmf(hits, games, biased)[tails <= 0.01].sum()

    assert binomial_sample_size(fair, biased) == next(
        g for g in itertools.count(1) if power(g) >= 0.9
    )


@pytest.mark.slow
def test_the_test_of_a_tally_is_calibrated_and_finds_smoothing(figures):
    law = stats.hypergeom.pmf(np.arange(8), 60, 24, 7)
    tallies = np.random.default_rng(1).multinomial(40, law, 400)
    assert_calibrated([ss.odds(DECK, "land", drawn=7, tally=one).pvalue for one in tallies])
    smoothed = ss.odds(DECK, "land", drawn=7, tally={2: 35, 3: 50, 4: 15})
    assert smoothed.pvalue < 0.001
    assert "varies less than it should" in str(smoothed)
    for odds in (smoothed, ss.odds(DECK, "land", drawn=7, at_most=1)):
        json.dumps(odds.to_dict(), allow_nan=False)
        odds.plot().figure.canvas.draw()


@pytest.mark.parametrize("happened", [0, 28, 41, 75, 100])
def test_how_often_it_happened_is_an_exact_binomial_test(happened):
    odds = ss.odds(DECK, "land", drawn=7, at_most=2, happened=happened, games=100)
    chance = stats.hypergeom.cdf(2, 60, 24, 7)
    tails = [stats.binomtest(happened, 100, chance, side).pvalue for side in ("less", "greater")]
    assert odds.pvalue == pytest.approx(min(1, 2 * min(tails)))
    assert odds.interval == pytest.approx(stats.binomtest(happened, 100).proportion_ci(0.99))
    assert ("No bias found" in str(odds)) == (odds.interval[0] < chance < odds.interval[1])
    assert ("more often" in str(odds)) == (happened >= 75)
    assert "At least once" not in str(odds)


@pytest.mark.parametrize("games", [1, 6, 30])
def test_a_fair_count_of_games_is_accused_at_most_one_time_in_a_hundred(games):
    results = [
        ss.odds(DECK, "land", drawn=7, at_most=1, happened=happened, games=games)
        for happened in range(games + 1)
    ]
    accused = [odds.happened for odds in results if "luck explains" in odds.finding]
    assert stats.binom.pmf(accused, games, results[0].per_game).sum() <= 0.01


@pytest.mark.parametrize("drawn", [1, 4, 7, 12])
@pytest.mark.parametrize(
    ("limits", "counted"),
    [
        ({}, "abcde"),
        ({"excluding": "a"}, "bcde"),
        ({"among": "few"}, "cde"),
        ({"among": ["few", "a"], "excluding": "c;d"}, "ae"),
    ],
)
def test_any_one_card_matches_every_hand_of_a_small_deck(drawn, limits, counted):
    cards = "aaaabbbccdde"
    hands = list(itertools.combinations(cards, drawn))
    highest = Counter(max(map(hand.count, counted)) for hand in hands)
    deck = ss.DeckSpec.parse(list(cards), groups={"few": "c;d;e"})
    law = ss.odds(deck, "any", drawn=drawn, **limits).table["chance"]
    expected = {most: count / len(hands) for most, count in highest.items()}
    assert law[law > 0].to_dict() == pytest.approx(expected, rel=1e-12)


def test_any_one_card_of_a_shoe_keeps_the_digits_of_a_tiny_chance():
    all_eight = ss.odds("8x52", "any", drawn=8, at_least=8).per_game
    assert all_eight * math.comb(416, 8) == pytest.approx(52, rel=1e-10)
    all_differ = ss.odds("8x52", "any", drawn=52, at_most=1).per_game
    assert all_differ * math.comb(416, 52) == pytest.approx(8**52, rel=1e-10)


def test_any_says_what_it_counts():
    own = ss.odds("any:2,b:8", "any", drawn=2, at_least=2)
    assert own.per_game == pytest.approx(1 / 45)
    assert "the deck's own 'any'" in str(own)
    wild = ss.odds("any:2,b:8", "any one card", drawn=2, at_least=2)
    assert wild.per_game == pytest.approx(29 / 45)
    assert "That counts b (8) too" in str(wild)


def test_any_in_a_deck_without_copies_points_to_ranks():
    hint = str(ss.odds(52, "any", drawn=5, at_least=3))
    ranks = hint.partition("such as ")[2].partition(".")[0]
    # Three of a kind, full houses and four of a kind, among all poker hands.
    chance = (54_912 + 3_744 + 624) / 2_598_960
    assert ss.odds(ranks, "any", drawn=5, at_least=3).per_game == pytest.approx(chance)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("lnad", {"drawn": 7}, "Did you mean 'land'"),
        ("land", {"drawn": 61}, "drawn"),
        ("land", {"drawn": 7, "at_least": 3, "at_most": 2}, "no count"),
        ("land", {"drawn": 7, "games": 9}, "at_most or at_least"),
        ("land", {"drawn": 7, "tally": [1] * 9}, "cannot be drawn"),
        ("land", {"drawn": 7, "tally": [0, -1]}, "number of hands"),
        ("land", {"drawn": 7, "tally": []}, "no hands"),
        ("land", {"drawn": 7, "happened": 3, "games": 9}, "needs a draw"),
        ("land", {"drawn": 7, "at_most": 1, "happened": 75}, "Give games too"),
        ("land", {"drawn": 7, "at_least": 8, "happened": 1}, "never comes"),
        ("land", {"drawn": 7, "at_most": 1, "happened": 1, "tally": [1]}, "not both"),
        ("land", {"drawn": 7, "among": "land"}, "go with the kind any"),
        ("any", {"drawn": 7, "excluding": ["land", "spell"]}, "no card to count"),
    ],
)
def test_bad_input(kind, options, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        ss.odds(DECK, kind, **options)


def test_several_kinds_match_every_hand_of_small_decks_whose_groups_overlap():
    rng = np.random.default_rng(1)
    for _ in range(40):
        cards = [*"abcde", *rng.choice(list("abcde"), rng.integers(6)).tolist()]
        groups = {
            f"g{group}": rng.choice(list("abcde"), rng.integers(1, 6), replace=False).tolist()
            for group in range(rng.integers(2, 5))
        }
        ranges = {group: sorted(rng.integers(5, size=2).tolist()) for group in groups}
        wanted = {group: (low, high) for group, (low, high) in ranges.items()}
        ranges["g0"], wanted["g0"] = (2, 99), 2
        drawn = int(rng.integers(1, len(cards) + 1))
        met = np.array(
            [
                [
                    low <= sum(card in groups[group] for card in hand) <= high
                    for group, (low, high) in ranges.items()
                ]
                for hand in itertools.combinations(cards, drawn)
            ]
        )
        odds = ss.odds(ss.DeckSpec.parse(cards, groups=groups), wanted, drawn=drawn)
        assert odds.per_game == pytest.approx(met.all(axis=1).mean(), rel=1e-12, abs=0)
        assert odds.kinds["chance"].tolist() == pytest.approx(met.mean(axis=0))
        law = np.bincount(met.sum(axis=1), minlength=len(groups) + 1) / len(met)
        assert odds.table["chance"].tolist() == pytest.approx(law)


@pytest.mark.parametrize(
    ("wanted", "drawn", "hands"),
    [
        ({"A": 2, "K": 2}, 4, 6 * 6),
        # The ace of hearts and any other card, or another ace and another heart.
        ({"ace": 1, "hearts": 1}, 2, 51 + 3 * 12),
        ({"aces": (None, 0), "red": 2}, 2, math.comb(24, 2)),
        (dict.fromkeys("A23456789TJQK", 1), 13, 4**13),
        ({"spades": 13, "aces": 1}, 13, 1),
        ({"aces": (2, 2)}, 2, 6),
    ],
)
def test_several_kinds_of_playing_cards(wanted, drawn, hands):
    odds = ss.odds(52, wanted, drawn=drawn)
    assert odds.per_game * math.comb(52, drawn) == pytest.approx(hands, rel=1e-10)
    json.dumps(odds.to_dict(), allow_nan=False)


def test_too_large_a_question_is_refused():
    with pytest.raises(ss.ShuffleStatsError, match="Ask about fewer"):
        ss.odds("8x52", {"red": 100, "face": 50, "hearts": 50}, drawn=208)


def test_several_kinds_are_told_in_words_and_can_be_tested():
    odds = ss.odds(52, {"aces": 1, "hearts": (1, 2)}, drawn=2, happened=30, games=100)
    assert "At least 1 aces and from 1 to 2 hearts in 2 cards, from 52: 6.6%" in str(odds)
    assert "counts for each" in str(odds)
    assert odds.pvalue == pytest.approx(2 * stats.binom.sf(29, 100, 87 / 1326))
    assert "counts for each" not in str(ss.odds(52, {"A": 2, "K": 2}, drawn=4))


@pytest.mark.parametrize(
    ("deck", "kinds", "copies"),
    [
        (52, ["ace", "Aces", "a", "tens", "T", "sixes", "deuces", "KINGS", "eights"], 4),
        (52, ["hearts", "Heart", "♥", "h", "clubs"], 13),
        (52, ["red", "black cards"], 26),
        (52, ["face", "face cards", "courts"], 12),
        (52, ["As", "2s", "ace of hearts"], 1),
        ("A:4,K:3,other:45", ["aces", "ace"], 4),
        ("hearts:2,AH,KH,QH", ["hearts"], 2),
        ("Ace Trainer:3,Ace Pilot:2,other:5", ["Ace"], 5),
        (ss.DeckSpec.parse(52, groups={"honours": "aces;face cards"}), ["honours"], 16),
    ],
)
def test_ranks_and_suits_go_by_their_words(deck, kinds, copies):
    assert [ss.odds(deck, kind, drawn=1).copies for kind in kinds] == [copies] * len(kinds)


def test_letters_are_ranks_and_suits_only_in_a_deck_of_those():
    assert ss.odds("A:4,K:4,Q:4,J:3", "face", drawn=1).copies == 11
    assert ss.odds("new,Joker:2", "black", drawn=1).copies == 26
    with pytest.raises(ss.ShuffleStatsError, match="no 'black'"):
        ss.odds("A:4,B:4,C:4,D:4", "black", drawn=1)


def test_a_spade_that_looks_like_a_plural_is_named_in_full():
    assert "At least 1 '7 of Spades' in" in str(ss.odds(52, "7s", drawn=5, at_least=1))
    assert ss.odds(52, {"10s": 1, "tens": 1}, drawn=5).kind == "10 of Spades and tens"
    assert ss.odds("7s:4,other:48", "7s", drawn=5).kind == "7s"


@pytest.mark.parametrize(
    ("tally", "is_told"),
    [
        ([0, 2, 30, 51, 16, 1], True),
        ([30, 10, 10, 10, 10, 10, 10, 10], False),  # It varies too much.
        ([40, 60], False),  # It varies little only because it is far too low.
        ([2, 12, 27, 31, 20, 7, 1], False),
    ],
)
def test_only_a_tally_that_varies_too_little_is_told_about_smoothing(tally, is_told):
    assert ("smoothing" in ss.odds(DECK, "land", drawn=7, tally=tally).finding) == is_told


@pytest.mark.parametrize(
    ("wanted", "options", "message"),
    [
        ({}, {}, "at least one kind"),
        ({"land": 2, "spel": 1}, {}, "Did you mean 'spell'"),
        ({"land": (4, 2), "spell": 1}, {}, "for 'land': no count"),
        ({"land": (1, 2, 3)}, {}, "a count or a pair"),
        ({"land": 1.5, "spell": 1}, {}, "for 'land'"),
        ({"land": 0, "spell": 1}, {}, "always holds"),
        ({"land": 2, "spell": 1}, {"at_least": 1}, "their own counts"),
        ({"land": 2, "spell": 1}, {"tally": [1, 2]}, "with one kind"),
        ({"land": 2, "any": 3}, {}, "any goes by itself"),
    ],
)
def test_bad_kinds(wanted, options, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        ss.odds(DECK, wanted, drawn=7, **options)
