"""Suit splits, balanced hands and voids, in the `bridge` analyzer."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.analyzers import deal_shapes
from shufflestats.analyzers.bridge import Bridge
from shufflestats.features.bridge import SHAPE_COUNTS, suit_lengths
from shufflestats.stats.multinomial import histogram_pvalues
from tests.helpers import FALSE_ALARM


def bridge(routine, trials, analyzer="bridge", rng=1, **run):
    return ss.analyze(routine, trials, analyzers=analyzer, rng=rng, workers=1, **run).bridge


def test_the_fair_figures_are_the_published_ones():
    found = bridge("cut", 1)
    fair = found.splits["fair"].round(3)
    assert fair[["1-1", "2-1", "2-2", "3-2", "3-3"]].tolist() == [0.52, 0.78, 0.407, 0.678, 0.355]
    assert found.splits.groupby("missing")["fair"].sum().tolist() == pytest.approx([1] * 7)
    assert found.balanced.fair == pytest.approx(0.105361 + 0.215512 + 0.155168, abs=2e-6)
    assert "too few boards" in str(found)


@pytest.mark.parametrize(
    ("deal", "seats"),
    [("round", np.arange(52) % 4), ("blocks", np.arange(52) // 13)],
)
def test_the_figures_match_a_count_by_hand(deal, seats):
    splits, balanced, even = Counter(), 0, 0
    for deck in ss.DeckSpec.parse(52).names[ss.simulate("overhand*9", 200, rng=1)]:
        hands = [Counter(card[-1] for card in deck[seats == seat]) for seat in range(4)]
        shapes = ["".join(map(str, sorted(hand.values()))) for hand in hands]
        balanced += sum(shape in ("3334", "2344", "2335") for shape in shapes)
        for one, partner in (hands[::2], hands[1::2]):
            for suit in "CDHS":
                fewer, more = sorted([one[suit], partner[suit]])
                even += fewer > 0 and more - fewer < 2
                splits[f"{more}-{fewer}"] += 2 <= more + fewer <= 8
    found = bridge("overhand*9", 200, f"bridge({deal})")
    assert Counter(found.splits["observed"].to_dict()) == splits
    assert found.splits["share"]["3-2"] == splits["3-2"] / sum(
        splits[s] for s in ("3-2", "4-1", "5-0")
    )
    assert found.balanced.value == pytest.approx(balanced / 800)
    assert found.per_deal["mean"]["even splits"] == pytest.approx(even / 200)


def test_the_laws_of_whole_deals_match_fair_ones():
    rng = np.random.default_rng(1)
    lengths = suit_lengths(
        rng.permuted(np.tile(np.arange(52, dtype=np.uint8), (60_000, 1)), axis=1)
    )
    for count in SHAPE_COUNTS:
        counts = np.bincount(count.read(lengths), minlength=len(count.law()))
        assert histogram_pvalues(counts[None], count.law(), rng)[0] > FALSE_ALARM


@pytest.mark.slow
@pytest.mark.parametrize("deals", [24, 300])
def test_the_margins_cover_although_a_deals_suits_are_dependent(deals):
    runs, misses, claims = 400, 0, 0
    for sample in ss.simulate("fisher_yates", runs * deals, rng=1).reshape(runs, deals, 52):
        tally = deal_shapes.tally_shapes(suit_lengths(sample))
        # Even beside a verdict of bias, a difference needs its own evidence.
        shapes = deal_shapes.shapes_table(tally, is_biased=True)
        both = pd.concat(
            [shapes.rename(columns={"mean": "share"}), deal_shapes.splits_table(tally)]
        )
        misses += abs(both["share"] - both["fair"]) > both["margin"]
        claims += shapes["differs"].any()
    assert misses.max() <= stats.binom.isf(FALSE_ALARM / len(misses), runs, 0.05)
    assert claims <= stats.binom.isf(FALSE_ALARM, runs, 0.01)


def test_suits_that_always_split_alike_count_as_one():
    # In each deal, either four suits split 3-2 or four split 4-1.
    even = [[3, 3, 4, 4], [4, 4, 3, 3], [2, 2, 4, 4], [4, 4, 2, 2]]
    uneven = [[4, 4, 4, 4], [4, 4, 4, 4], [1, 1, 4, 4], [4, 4, 1, 1]]
    splits = deal_shapes.splits_table(deal_shapes.tally_shapes(np.array([even, uneven] * 200)))
    assert splits.loc["3-2", ["observed", "share"]].tolist() == [800, 0.5]
    assert splits["margin"]["3-2"] == pytest.approx(1.96 * 0.5 / 400**0.5, rel=0.05)


@pytest.mark.parametrize(
    ("gap", "margin", "differs", "expected"),
    [
        (
            -0.0125,
            0.0025,
            True,
            "Flatter than fair: one void fewer in about 80 boards (67 to 100).",
        ),
        (1.0, 0.25, True, "Wilder than fair: 18 to 30 more voids in 24 boards."),
        (-0.02, 0.03, False, "though voids could be off by as much as one in about 20 boards."),
    ],
)
def test_a_gap_is_said_in_boards(gap, margin, differs, expected):
    shapes = pd.DataFrame(
        {"mean": 0.2 + gap, "margin": margin, "fair": 0.2, "differs": [differs, False, False]},
        [count.label for count in SHAPE_COUNTS],
    )
    assert deal_shapes.flatness_text(shapes, differs).endswith(expected)


@pytest.mark.slow
def test_three_riffles_of_the_last_tricks_give_a_void_fewer_in_about_80_boards():
    found = bridge("riffle*3", 100_000, start="tricks")
    boards = re.search(
        r"Flatter than fair: one void fewer in about (\d+) boards", " ".join(str(found).split())
    )
    assert 55 < int(boards[1]) < 150
    assert found.per_deal["differs"].all()


def test_a_finished_checkpoint_without_splits_still_gives_its_voids():
    spec, analyzer = ss.DeckSpec.parse(52), Bridge()
    tally = analyzer.tally(ss.simulate("riffle", 100, rng=1), spec)
    old, new = (analyzer.result(one, spec, np.random.default_rng(1)) for one in (tally[:9], tally))
    assert old.headline.value == new.headline.value
    assert "held no splits or balanced hands." in " ".join(str(old).split())
    assert "nan" not in old.explain()


def test_no_difference_is_stated_of_fair_deals():
    found = bridge("fisher_yates", 500)
    assert "Not shown flatter or wilder than fair" in str(found)
    assert not re.search("fewer|more in", found.explain())


def test_a_sample_of_a_long_run_gives_the_margins_of_all_its_deals():
    lengths = suit_lengths(ss.simulate("riffle", 9_000, start="tricks", rng=1))
    sampled = deal_shapes.splits_table(deal_shapes.tally_shapes(lengths))
    whole = deal_shapes.splits_table(sum(map(deal_shapes.tally_shapes, np.split(lengths, 10))))
    assert sampled["share"].equals(whole["share"])
    common = whole["observed"] > 1_000
    # The variance of 900 deals is good to about 5%, and a margin goes by its root.
    assert sampled["margin"][common].tolist() == pytest.approx(whole["margin"][common], rel=0.1)
