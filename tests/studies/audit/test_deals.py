"""The audit of bridge deals: how flat they are, and a best hand that is given by design."""

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.cards.names import CODES
from shufflestats.exact.games import deal_points_law, high_card_points_law
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.studies.audit.batteries import deals
from shufflestats.studies.audit.best_hand import left_to_chance
from tests.helpers import FALSE_ALARM, assert_calibrated, assert_share
from tests.studies.audit.sources import flat_deals, pbn

SOUTH = 2
POINTS = np.array([{"A": 4, "K": 3, "Q": 2, "J": 1}.get(code[0], 0) for code in CODES])


def fair(trials, rng):
    cards = np.tile(np.arange(52, dtype=np.uint8), (trials, 1))
    return rng.permuted(cards, axis=1).reshape(trials, 4, 13)


def swapped(hands):
    """Swap the first of the best hands with South's."""
    rows, best, hands = (
        np.arange(len(hands)),
        POINTS[hands].sum(axis=2).argmax(axis=1),
        hands.copy(),
    )
    hands[rows, best], hands[rows, SOUTH] = hands[rows, SOUTH], hands[rows, best]
    return hands


def rotated(hands):
    best = POINTS[hands].sum(axis=2).argmax(axis=1)
    return hands[np.arange(len(hands))[:, None], (np.arange(4) + best[:, None] - SOUTH) % 4]


def kept_if_best(hands):
    """Deal again until South is best, which makes ties twice as common."""
    points = POINTS[hands].sum(axis=2)
    return hands[points[:, SOUTH] == points.max(axis=1)]


def kept_if_alone(hands):
    points = POINTS[hands].sum(axis=2)
    return hands[(points >= points[:, [SOUTH]]).sum(axis=1) == 1]


DESIGNS = [swapped, rotated, kept_if_best, kept_if_alone]


def designed(design, trials, rng):
    return design(fair(6 * trials + 100, rng))[:trials]


def audit(hands):
    return ss.audit(pbn(np.array(CODES)[hands.reshape(-1, 52)]), rng=1)


def words(result):
    return " ".join(str(result).split())


def test_the_law_of_four_hands_points():
    points, chances = deal_points_law()
    assert np.bincount(points[:, 3], chances) == pytest.approx(high_card_points_law())
    hands = fair(40_000, np.random.default_rng(1))
    assert_share(
        len(kept_if_best(hands)), 40_000, chances[points[:, 0] == points.max(axis=1)].sum()
    )


def test_a_tournament_of_eight_boards_is_named_at_any_seat():
    hands = designed(swapped, 8, np.random.default_rng(1))
    found = audit(np.roll(hands, 1, axis=1))
    assert (found.verdict, found.diagnosis) == ("biased", "best_hand")
    assert found.explanation.startswith("West always has the most points")
    assert "No bias was found in what is left to chance" in found.explanation
    assert found.table.index[found.table["odd"]].tolist() == ["best hand"]
    assert audit(hands[:3]).diagnosis is None


def test_a_seat_that_is_only_often_best_is_not_named():
    rng = np.random.default_rng(1)
    found = audit(np.concatenate([designed(swapped, 60, rng), fair(30, rng)]))
    assert found.diagnosis == "unknown"
    assert found.table["finding"]["best hand"].startswith("South has the most points")


def test_seats_that_always_tie_have_no_best_hand():
    only_cut = np.array([np.roll(np.arange(52), cut) for cut in range(30)])
    assert set(POINTS[only_cut.reshape(-1, 13)].sum(axis=1)) == {10}
    found = audit(only_cut)
    assert found.verdict == "biased"
    assert found.diagnosis != "best_hand"


def test_deals_that_all_have_a_tie_are_tested_for_all_but_points():
    hands = designed(kept_if_best, 200, np.random.default_rng(1))
    points = POINTS[hands].sum(axis=2)
    found = audit(hands[(points == points[:, [SOUTH]]).sum(axis=1) > 1])
    assert found.diagnosis == "best_hand"
    assert found.table.index[found.table["pvalue"].isna()].tolist() == ["points"]


@pytest.mark.slow
@pytest.mark.usefixtures("early_stopping")
@pytest.mark.parametrize("design", DESIGNS)
def test_what_is_left_to_chance_is_calibrated_for_each_design(design):
    rng = np.random.default_rng(1)

    def pvalues(trials):
        findings = left_to_chance(designed(design, trials, rng).reshape(-1, 52), SOUTH, rng)
        return [finding.pvalue for finding in findings.values()]

    runs = np.array([pvalues(16) for _ in range(150)])
    for of_one_test in runs.T:
        assert_calibrated(of_one_test)
    assert_calibrated(list(map(family_pvalue, runs)))
    # A law that is slightly wrong shows only in a long file.
    assert family_pvalue(pvalues(20_000)) > FALSE_ALARM


def lengths(hands):
    return (hands[..., None] // 13 == np.arange(4)).sum(axis=2)


CONTROLS = {
    deals.cards: lambda hands: (hands[:, 0] == 1).any(axis=1),
    deals.suit_patterns: lambda hands: lengths(hands)[:, SOUTH].min(axis=1) >= 2,
    deals.points: lambda hands: POINTS[hands[:, 0]].sum(axis=1) >= 9,
    **dict.fromkeys(
        [deals.wildness, deals.suit_splits],
        lambda hands: lengths(hands).min(axis=(1, 2)) >= 2,
    ),
}


@pytest.mark.parametrize("test", CONTROLS, ids=lambda test: test.id)
def test_each_test_of_the_rest_rejects_a_control(test):
    rng = np.random.default_rng(1)
    hands = swapped(fair(1_000, rng))
    kept = hands[CONTROLS[test](hands)][:150]
    assert left_to_chance(kept.reshape(-1, 52), SOUTH, rng)[test].pvalue < 1e-4


def test_a_bias_besides_the_best_hand_is_told():
    hands = swapped(fair(600, np.random.default_rng(1)))
    found = audit(hands[lengths(hands).min(axis=(1, 2)) >= 2])
    assert found.diagnosis == "best_hand"
    assert "What is left to chance is biased too" in words(found)
    assert "Flatter than fair: one void fewer in about 5 boards" in words(found)
    assert "nothing to mend" not in words(found)


def test_a_match_of_sixteen_boards_gets_its_share_of_balanced_hands():
    hands = fair(16, np.random.default_rng(1))
    shapes = np.sort(lengths(hands)).reshape(-1, 4).tolist()
    share = np.mean([shape in ([3, 3, 3, 4], [2, 3, 4, 4], [2, 3, 3, 5]) for shape in shapes])
    found = audit(hands)
    assert f"how flat they are. Balanced hands: {share:.1%} (fair 47.6%), which may" in words(found)
    assert "nan" not in found.explain()


def test_deals_that_are_called_flat_are_not_also_said_to_show_no_flatness():
    found = ss.audit(flat_deals(300), rng=1)
    assert found.diagnosis == "flat_deals"
    assert "Not shown flatter" not in words(found)


def test_deals_that_are_flat_only_in_their_voids_are_named():
    hands = fair(200, np.random.default_rng(1))
    found = audit(hands[lengths(hands).min(axis=(1, 2)) > 0][:100])
    assert "Flatter than fair" in words(found)
    assert not found.table["odd"]["wildness of deals"]
    assert found.diagnosis == "flat_deals"


def test_deals_that_are_wild_or_flat_at_one_seat_are_not_named_flat():
    hands = fair(1_500, np.random.default_rng(1))
    assert audit(hands[lengths(hands).min(axis=(1, 2)) == 0]).diagnosis == "unknown"
    assert audit(hands[lengths(hands)[:, SOUTH].min(axis=1) > 0]).diagnosis == "unknown"


@pytest.mark.slow
@pytest.mark.usefixtures("early_stopping")
def test_fair_deals_are_seldom_said_to_differ_or_to_have_a_best_hand():
    rng, runs = np.random.default_rng(1), 150
    audits = [audit(fair(24, rng)) for _ in range(runs)]
    claims = sum("Not shown flatter" not in words(one) for one in audits)
    assert claims <= stats.binom.isf(FALSE_ALARM, runs, 0.01)
    for label in ("suit splits", "best hand"):
        assert_calibrated([one.table["pvalue"][label] for one in audits])


@pytest.mark.slow
@pytest.mark.parametrize("year", [1955, 1991])
def test_championship_deals_show_no_difference(year, real_data):
    found = ss.audit(real_data / f"bermuda_bowl_{year}.pbn", rng=1)
    assert "Not shown flatter or wilder than fair, though voids could be off" in words(found)
    assert "(fair 47.6%), which may be chance" in words(found)
    assert "five missing cards split 3-2" in " ".join(found.explain().split())
