import itertools
import json
import math
import pickle
import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.analyzers.base import parse_analyzers
from shufflestats.exact import games
from shufflestats.features import play
from shufflestats.stats.intervals import mean_and_variance
from tests.helpers import FALSE_ALARM, Z, all_orders, assert_calibrated


def runs_of(cards):
    groups = itertools.groupby(enumerate(sorted(cards)), lambda pair: pair[1] - pair[0])
    return [[card for _, card in group] for _, group in groups]


def guess_by_longest_run(deck):
    return sum(max(runs_of(deck[place:]), key=len)[0] == card for place, card in enumerate(deck))


def guess_up_and_down(deck):
    right, last, going_up = 0, -1, True
    for place, card in enumerate(deck):
        above = sorted(unseen for unseen in deck[place:] if unseen > last)
        below = sorted((unseen for unseen in deck[place:] if unseen < last), reverse=True)
        right += card == (above + below if going_up else below + above)[0]
        last, going_up = card, card > last
    return right


def wins_new_age(deck):
    up, down = list(range(len(deck) // 2)), list(range(len(deck) - 1, len(deck) // 2 - 1, -1))
    for card in itertools.cycle(deck):
        for pile in (up, down):
            if card == pile[0]:
                pile.pop(0)
        if not up or not down:
            return not up
    return None


def sample(deck):
    routines = ("fisher_yates", "riffle*2", "shelf(2)", "reverse")
    return np.vstack(
        [ss.simulate(routine, 6 if deck <= 52 else 1, deck=deck, rng=1) for routine in routines]
    )


@pytest.mark.parametrize(
    ("rule", "by_hand"),
    [(play.longest_run_guesses, guess_by_longest_run), (play.up_down_guesses, guess_up_and_down)],
)
def test_guessing_follows_its_rule_and_its_fair_law(rule, by_hand, backend):
    for decks in (*map(sample, (1, 2, 52, 256, 257)), all_orders(6)):
        assert rule(decks).tolist() == list(map(by_hand, decks.tolist()))
    assert np.bincount(rule(all_orders(6))) == pytest.approx(720 * games.guesses_law(6))


@pytest.mark.parametrize(
    ("routine", "analyzer", "published", "its_error"),
    [
        ("riffle", "guessing", 31.17, 0),
        ("riffle*4", "guessing", 8.79, 0.015),
        ("riffle*7", "guessing", 5.01, 0.015),
        ("shelf(10)", "guessing(up_down)", 9.29, 0.011),
        ("fisher_yates", "guessing(up_down)", 4.538, 0),
        ("riffle*7", "new_age", 0.807, 0),
    ],
)
def test_the_published_figures(routine, analyzer, published, its_error):
    (result,) = ss.analyze(routine, 200_000, analyzers=analyzer, rng=1).values()
    rounding = 0.0005 if analyzer == "new_age" else 0.005
    error = math.hypot(result.headline.margin / 1.96, its_error)
    assert abs(result.mean - published) < rounding + Z * error
    assert round(result.fair_mean, 3) == (0.5 if analyzer == "new_age" else 4.538)


@pytest.mark.parametrize("n", [2, 6, 52])
def test_new_age_counts_the_games_that_are_won_when_played(n):
    won = sum(map(wins_new_age, ss.simulate("riffle*7", 300, deck=n, rng=1).tolist()))
    result = ss.analyze("riffle*7", 300, deck=n, analyzers="new_age", rng=1).new_age
    assert result.table["observed"].tolist() == [300 - won, won]


def longest(kinds, kind):
    return max((len(list(run)) for k, run in itertools.groupby(kinds) if k == kind), default=0)


@pytest.mark.parametrize(("n", "marked"), [(1, 1), (7, 1), (9, 4), (10, 9), (6, 6)])
def test_the_law_of_clumps_matches_every_order(n, marked):
    orders = itertools.combinations(range(n), marked)
    lengths = [longest([place in order for place in range(n)], True) for order in orders]
    assert games.longest_clump_law(n, marked) == pytest.approx(np.bincount(lengths) / len(lengths))


@pytest.mark.parametrize(("deck", "lands"), [("land:24,spell:36", 24), ("spell:62,land:37", 37)])
def test_opening_hands_and_clumps(deck, lands, backend):
    run = {"routine": "mash*2", "trials": 500, "deck": deck, "rng": 1}
    names = ss.DeckSpec.parse(deck).names[ss.simulate(**run)].tolist()
    hand, clump = ss.analyze(**run, analyzers="opening_hand(land), clump(kind=land)").values()
    for result, values in (
        (hand, [d[:7].count("land") for d in names]),
        (clump, [longest(d, "land") for d in names]),
    ):
        assert Counter(result.table["observed"].to_dict()) == Counter(values)
    n = len(names[0])
    fair = [math.comb(lands, k) * math.comb(n - lands, 7 - k) / math.comb(n, 7) for k in range(8)]
    assert hand.table["expected"].tolist() == pytest.approx([500 * chance for chance in fair])


def test_a_kind_can_be_a_suit_a_rank_or_a_word():
    def fair_mean(kind, deck=52):
        return ss.analyze(
            "cut", 1, deck=deck, analyzers=f"opening_hand({kind}, 13)"
        ).opening_hand.fair_mean

    assert [fair_mean("H"), fair_mean("A"), fair_mean("10")] == pytest.approx([3.25, 1, 1])
    lands = "basic land:5,land:2,spell:6"
    assert [fair_mean(kind, lands) for kind in ("basic", "land", "none")] == pytest.approx(
        [5, 2, 5]
    )


HANDS = {
    "round": [range(seat, 52, 4) for seat in range(4)],
    "blocks": [range(13 * seat, 13 * seat + 13) for seat in range(4)],
    "back_and_forth": [[*range(seat, 52, 8), *range(7 - seat, 52, 8)] for seat in range(4)],
}


@pytest.mark.parametrize("deal", HANDS)
def test_bridge_hands_match_a_count_by_hand(deal):
    decks = ss.DeckSpec.parse(52).names[ss.simulate("overhand*6", 400, rng=1)]
    seats = [decks[:, list(places)].tolist() for places in HANDS[deal]]
    bridge = ss.analyze("overhand*6", 400, analyzers=f"bridge({deal})", rng=1).bridge

    def lengths(hand):
        return sorted((sum(card[-1] == suit for card in hand) for suit in "CDHS"), reverse=True)

    def points(hand):
        return sum({"A": 4, "K": 3, "Q": 2, "J": 1}.get(card[0], 0) for card in hand)

    hands = list(itertools.chain(*seats))
    patterns = Counter("-".join(map(str, lengths(hand))) for hand in hands)
    assert Counter(bridge.table["observed"].to_dict()) == patterns
    assert Counter(bridge.points["observed"].to_dict()) == Counter(map(points, hands))
    assert bridge.headline.value == pytest.approx(np.mean([0 in lengths(hand) for hand in hands]))
    assert bridge.seats["points"].tolist() == pytest.approx(
        [np.mean(list(map(points, s))) for s in seats]
    )


def test_bridge_expects_the_published_frequencies():
    bridge = ss.analyze("cut", 25, analyzers="bridge").bridge
    percents = bridge.table["expected"].head(3).round(4).to_dict()
    assert percents == {"4-4-3-2": 21.5512, "5-3-3-2": 15.5168, "5-4-3-1": 12.9307}
    assert len(bridge.table) == 39
    assert bridge.points["expected"].round(4)[[0, 10]].tolist() == [0.3639, 9.4051]
    assert bridge.points["expected"] @ bridge.points.index == pytest.approx(1_000)


@pytest.mark.parametrize(
    ("deck", "analyzer", "zones"), [("6x52", "zones", 6), (256, "zones(5)", 5), (52, "zones", 4)]
)
def test_zones_match_a_count_by_hand(deck, analyzer, zones):
    decks = ss.simulate("casino", 40, deck=deck, rng=1).astype(int)
    n, counts = decks.shape[1], np.zeros((zones, zones))
    np.add.at(counts, (decks * zones // n, np.arange(n) * zones // n), 1)
    result = ss.analyze("casino", 40, deck=deck, analyzers=analyzer, rng=1).zones
    assert result.table.to_numpy() == pytest.approx(counts / counts.sum(axis=1, keepdims=True))
    assert result.staying.value == pytest.approx(counts.trace() / counts.sum())
    excess = counts / counts.sum(axis=1, keepdims=True) - counts.sum(axis=0) / counts.sum()
    assert result.headline.value == pytest.approx(np.maximum(excess, 0).sum(axis=1).max())


def test_the_headline_of_zones_is_not_fooled_by_a_fair_share_staying_put():
    # Each zone goes half into itself or its neighbour, so half of the cells are empty.
    zones = ss.analyze("faro", 1, deck=8, analyzers="zones").zones
    assert (zones.table == 0).sum().sum() == 8
    assert zones.staying.value == zones.staying.fair
    assert (zones.headline.value, zones.headline.fair) == (0.5, 0)
    for seed in range(20):
        fair = ss.analyze("fisher_yates", 50, analyzers="zones", rng=seed).zones.headline
        assert fair.value < fair.margin


GAMES = [
    ("guessing", 52, "riffle*5"),
    ("guessing(up_down)", 52, "shelf"),
    ("new_age", 52, "riffle*7"),
    ("location_trick", 52, "riffle*5"),
    ("bridge(blocks)", 52, "riffle*2"),
    ("opening_hand", "land:24,spell:36", "mash*2"),
    ("clump", "land:37,spell:62", "overhand*20"),
    ("zones", "6x52", "overhand*30"),
    ("hi_lo", "6x52", "plug, marry*2"),
    ("draws", "land:24,spell:36", "mash*3"),
    ("clump(any)", "a:9,b:6,c:5", "overhand*3"),
    ("hole_cards(2)", 52, "riffle*3"),
    ("key_card(1..3)", 52, "riffle*7"),
]


@pytest.mark.usefixtures("early_stopping")
@pytest.mark.parametrize(("analyzer", "deck", "control"), GAMES)
@pytest.mark.parametrize(
    ("trials", "runs"),
    [
        (20, 100),
        pytest.param(1_000, 300, marks=pytest.mark.slow),
        pytest.param(10_000, 50, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_each_test_is_calibrated_and_rejects_its_control(analyzer, deck, control, trials, runs):
    def pvalue(routine, trials, seed):
        run = {"deck": deck, "analyzers": analyzer, "workers": 1}
        return ss.analyze(routine, trials, **run, rng=seed).pvalue

    assert_calibrated([pvalue("fisher_yates", trials, seed) for seed in range(runs)])
    assert pvalue(control, 1_000, 1) < 1e-6


@pytest.mark.parametrize(
    "analyzer",
    [
        "guessing",
        "guessing(up_down)",
        "new_age",
        "opening_hand(H)",
        "clump(H)",
        "bridge",
        "zones(3)",
        "poker(2)",
    ],
)
def test_features_survive_pickling_and_follow_their_fair_laws(analyzer):
    spec = ss.DeckSpec.parse(52)
    decks = ss.simulate("fisher_yates", 2_000, rng=1)
    (analyzer,) = parse_analyzers(analyzer)
    for feature in pickle.loads(pickle.dumps(analyzer._features(spec))):
        mean, variance = mean_and_variance(feature.fair_law(52))
        assert abs(feature.measure(decks).mean() - mean) < Z * math.sqrt(variance / len(decks))


def test_the_shift_in_a_zone_that_could_be_missed_is_found():
    trials, runs = 1_000, 30
    note = ss.analyze("fisher_yates", trials, deck="6x52", analyzers="zones", rng=1).zones.note
    shift = float(re.search(r"([\d.]+) cards", note)[1])

    class Nudged(ss.Shuffle):
        """Fair, but now and then a card of the top zone is swapped back into it."""

        def apply(self, decks, rng):
            decks = rng.permuted(decks, axis=1)
            rows = np.flatnonzero(rng.random(len(decks)) < shift)
            out, back = (decks[rows, :52] >= 52).argmax(1), 52 + (decks[rows, 52:] < 52).argmax(1)
            decks[rows, out], decks[rows, back] = decks[rows, back], decks[rows, out]
            return decks

    analyses = (
        ss.analyze(Nudged(), trials, deck="6x52", analyzers="zones", rng=s) for s in range(runs)
    )
    assert sum(one.verdict == "biased" for one in analyses) >= stats.binom.ppf(
        FALSE_ALARM, runs, 0.9
    )


@pytest.mark.parametrize(
    ("analyzers", "deck"),
    [
        ("guessing, guessing(up_down), new_age, bridge(blocks)", 52),
        ("opening_hand, clump, zones(6)", "land:24,spell:36"),
    ],
)
def test_each_shows_beside_its_fair_value(analyzers, deck, figures):
    for trials in (1, 300):
        routines = ["riffle*2", "fisher_yates"]
        comparison = ss.compare(routines, trials, deck=deck, analyzers=analyzers, rng=1)
        analysis = comparison.analyses["riffle*2"]
        for text in (str(comparison), str(analysis)):
            for result in analysis.values():
                assert result.headline.written(result.headline.fair) in text
            assert max(map(len, text.splitlines())) <= 100
        json.dumps(comparison.to_dict(), allow_nan=False)
    analysis.plot().figure.canvas.draw()


@pytest.mark.parametrize(
    ("analyzer", "deck", "cause"),
    [
        ("guessing", "6x52", "all differ"),
        ("guessing", 1_001, "at most 1,000"),
        ("guessing(best)", 52, "longest_run or up_down"),
        ("new_age", 51, "even number"),
        ("bridge", 60, "bridge needs the 52"),
        ("opening_hand", 99, "a deck of kinds"),
        ("clump(lands)", "land:24,spell:36", "Did you mean 'land'"),
        ("opening_hand(cards=9)", "a:4,b:4", "cannot come from 8"),
        ("zones(13)", 52, "from 2 to 12"),
        ("zones", 3, "at least 4 cards"),
    ],
)
def test_an_analyzer_that_cannot_apply_says_why(analyzer, deck, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.analyze("riffle", deck=deck, analyzers=analyzer)
