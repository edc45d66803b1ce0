import json
import math

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.engine.runner import chunk_size
from tests.helpers import Z, all_orders, assert_calibrated, assert_share, on_each_backend, words

TRICK = "location_trick"


def trick(routine, trials, **options):
    options = {"rng": 1, "workers": 1, **options}
    return ss.analyze(routine, trials, analyzers=TRICK, **options).location_trick


def chance_by_hand(deck):
    """Do the trick on one deck at every depth, card by card."""
    n, chance = len(deck), 0
    chosen, *rest = deck
    for depth in range(n):
        at = [*rest[:depth], chosen, *rest[depth:]].index
        scores = [(at(c) - at((c - 1) % n)) % n + (at((c + 1) % n) - at(c)) % n for c in range(n)]
        if scores[chosen] == max(scores):
            chance += stats.binom.pmf(depth, n - 1, 0.5) / scores.count(max(scores))
    return chance


@pytest.mark.parametrize(("riffles", "known"), [(2, 0.997), (3, 0.840), (4, 0.290), (5, 0.087)])
def test_the_reference_figures(riffles, known):
    trials = 50_000
    mean = trick(f"(cut(any), riffle)*{riffles}, cut(any)", trials).mean
    assert abs(mean - known) < 0.002 + Z * math.sqrt(known * (1 - known) / trials)


@pytest.mark.parametrize(
    ("routine", "n"), [("cut(0)", 3), ("faro(in)*2", 9), ("faro(in)", 8), ("cut(2)", 5)]
)
def test_one_order_gives_the_chance_worked_by_hand(routine, n):
    (deck,) = ss.simulate(routine, 1, deck=n).tolist()
    assert 0.01 < chance_by_hand(deck) < 0.99
    assert_share(trick(routine, 20_000, deck=n).table["observed"][1], 20_000, chance_by_hand(deck))


@pytest.mark.parametrize("n", [3, 5, 52, 300])
def test_a_fair_shuffle_gives_one_in_n(n):
    if n <= 5:
        assert np.mean(list(map(chance_by_hand, all_orders(n).tolist()))) == pytest.approx(1 / n)
    result = trick("fisher_yates", 20_000, deck=n)
    assert result.fair_mean == 1 / n
    assert_share(result.table["observed"][1], 20_000, 1 / n)


def test_it_is_calibrated_and_rejects_its_control():
    assert_calibrated([trick("fisher_yates", 200, deck=6, rng=seed).pvalue for seed in range(150)])
    assert trick("riffle*5", 1_000).pvalue < 1e-6


def test_the_magician_knows_each_start():
    assert trick("riffle*2", 1_000, start="played").mean > 0.98


def test_one_seed_gives_one_result():
    def hits(workers=1, rng=1):
        trials = 2 * chunk_size(8) + 5
        return trick("faro(in)", trials, deck=8, workers=workers, rng=rng).table["observed"][1]

    assert len({hits(workers=3), *on_each_backend(hits)}) == 1
    assert len({hits(rng=seed) for seed in range(4)}) > 1


@pytest.mark.parametrize("deck", ["6x52", 2])
def test_a_deck_that_does_not_suit_is_refused(deck):
    with pytest.raises(ss.ShuffleStatsError, match="3 or more cards, of which no two look alike"):
        trick("riffle", 10, deck=deck)


@pytest.mark.parametrize(
    ("routine", "steps", "answer"),
    [
        ("riffle", 4, "survives 3 riffles: it then works in 8"),
        ("riffle", 2, "survives at least 2 riffles, the most that were tried"),
        ("fisher_yates", 1, "is not shown to survive 1 × fisher_yates"),
        ("reverse", 2, "but it does survive 2"),
    ],
)
def test_mixing_says_how_many_repeats_it_survives(routine, steps, answer):
    curve = ss.mixing(routine, steps, analyzer=TRICK, trials=500, rng=1, workers=1)
    text = words(curve)
    assert answer in curve.answer()
    assert text.lower().startswith(curve.answer().partition(";")[0])
    assert "1 in 52" in text
    assert all(f"{step} {value:.1%} ±" in text for step, value in curve.table["value"].items())


def test_the_curve_goes_on_until_the_trick_gives_out():
    chances = [chance_by_hand(ss.simulate(f"faro*{k}", 1)[0].tolist()) for k in (4, 5)]
    assert chances[0] > 0.9 > 0.1 > chances[1]
    few = {"analyzer": TRICK, "trials": 300, "rng": 1, "workers": 1}
    assert ss.mixing("faro", **few).survives == 4
    assert ss.mixing("human_riffle", threshold=0.9, **few).table["value"].iloc[-1] < 0.5


def test_what_it_survives_and_what_is_enough_to_defeat_it_are_told_apart():
    curve = ss.mixing("riffle", analyzer=TRICK, trials=500, rng=1, workers=1)
    data = curve.to_dict(0.2)
    assert (data["survives"], data["enough"]) == (3, 5)  # It works in 0.84, 0.29, then 0.09.
    assert "to bring it within 0.2 of a guess, 5 are enough" in data["answer"]
    assert f"within 0.02 of a guess, {curve.enough()} are enough" in words(curve)


@pytest.mark.slow
def test_analyze_and_compare_lead_with_the_trick():
    comparison = ss.compare(["riffle*4", "riffle*3"], 500, analyzers=TRICK, rng=1, workers=1)
    assert words(comparison).startswith(
        "The location trick works more often than not after riffle*3. A blind guess"
    )
    for routine, analysis in comparison.analyses.items():
        share = f"{analysis.location_trick.mean:.1%}"
        rows = [row for row in str(comparison).splitlines() if row.startswith(routine)]
        assert [row.split()[-1] for row in rows] == [share]
        assert words(analysis).startswith(f"After {routine}, the location trick works in {share}")
    json.dumps(comparison.to_dict(), allow_nan=False)
