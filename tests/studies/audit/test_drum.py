"""Lotteries whose drum changed size, and others that only look so."""

import itertools
import re
from datetime import date, timedelta

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.studies.audit.drum import drum_size
from shufflestats.studies.audit.samples.hands import HandSample
from tests.helpers import assert_calibrated, explained
from tests.studies.audit.sequential import assert_rate


def draws(*stretches, weights=None, rng=1):
    """Return draws of five, from so many balls for so many records in each stretch."""
    rng = np.random.default_rng(rng)
    rows = []
    for balls, records in stretches:
        rates = [(weights or {}).get(ball, 1) for ball in range(1, balls + 1)]
        times = rng.exponential(size=(records, balls)) / rates
        rows.append(np.sort(np.argsort(times)[:, :5]) + 1)
    return np.vstack(rows)


def audit(rows, **options):
    return ss.audit(rows, rng=1, workers=1, **options)


def pvalue(rows, balls):
    names = [str(ball) for ball in range(1, balls + 1)]
    return drum_size.run(HandSample(rows - 1, names, np.ones(balls, int), False), None).pvalue


@pytest.mark.parametrize(
    ("stretches", "deck"),
    [
        ([(40, 200), (44, 100)], None),
        ([(59, 150), (49, 150)], 59),
        ([(49, 300), (50, 300)], None),
        ([(49, 100), (40, 60), (45, 100)], None),
        ([(40, 100), (49, 100), (40, 100)], 49),
        ([(40, 40), (44, 2_000)], 44),  # Too short a stretch for the count of each ball to show.
    ],
)
def test_each_change_is_placed_and_each_stretch_tested(stretches, deck):
    found = audit(draws(*stretches), deck=deck)
    assert (found.verdict, found.diagnosis) == ("biased", "deck_changed")
    sizes, lengths = zip(*stretches, strict=True)
    assert f"the drum has {sizes[0]} balls, then {sizes[1]} balls" in found.explanation
    ranges = re.findall(
        r"then (\d+) balls from somewhere in rows (\d+) to (\d+)", found.explanation
    )
    for told, size, first in zip(ranges, sizes[1:], np.cumsum(lengths)[:-1] + 1, strict=True):
        balls, low, high = map(int, told)
        assert balls == size
        assert low <= first <= high < low + 50
    assert explained(found).count("It could have missed a card being dealt") == len(stretches)


def test_a_published_file_is_told_by_its_own_lines_and_not_as_history(tmp_path):
    newest_first = draws((49, 200), (59, 100))[::-1]
    lines = [
        f"{date(2031, 1, 1) - timedelta(7 * at)},{a},{b},{c},{d},{e},{at * 5 % 26 + 1}"
        for at, (a, b, c, d, e) in enumerate(newest_first)
    ]
    path = tmp_path / "draws.csv"
    path.write_text("\n".join(["Results", "Date,N1,N2,N3,N4,N5,Bonus", *lines]))
    found = audit(path)
    told = r"Going down the records, the drum has 59 balls, then 49 .* lines (\d+) to (\d+)"
    low, high = map(int, re.match(told, found.explanation).groups())
    assert low <= 103 <= high < low + 10
    assert found.table.finding["cards"].startswith("if the change is ignored, ")


def test_changes_beyond_the_first_screen_are_placed_too():
    found = audit(draws((40, 100), (50, 100), (60, 100), (70, 100)))
    assert "changes again" in found.explanation
    assert "Then 70 balls from somewhere in rows" in explained(found)


def test_the_old_drum_as_the_deck_is_told_to_give_the_new_one(tmp_path):
    path = tmp_path / "draws.csv"
    np.savetxt(path, draws((40, 100), (42, 100)), fmt="%d", delimiter=",")
    with pytest.raises(ss.ShuffleStatsError, match="Give --deck 42"):
        ss.read_decks(path, deck=40)


@pytest.mark.parametrize(
    ("records", "weights"),
    [(400, (0, 0, 0, 0, 1)), (30, (0, 0, 0, 0, 1)), (400, (0, 0, 0, 1, 0)), (400, (1, 1, 1, 1, 1))],
)
def test_records_that_were_sorted_keep_their_columns_and_are_no_change(records, weights):
    rows = draws((49, records))
    found = audit(rows[np.argsort(rows @ weights, kind="stable")], deck=49)
    assert (found.subject, found.diagnosis) == (f"{records} hands of 5 cards", "unknown")


def test_an_id_after_sorted_draws_is_no_ball():
    rows = draws((49, 30))
    assert ss.read_decks(np.c_[rows, 50:80], deck=49).cards.tolist() == (rows - 1).tolist()


def test_a_stretch_that_is_itself_biased_is_named():
    found = audit(np.vstack([draws((40, 300), weights={7: 3}), draws((44, 200), rng=2)]))
    assert found.diagnosis == "deck_changed"
    assert re.search(r"one stretch is biased, rows 1 to 3\d\d \(40 balls\): 7 ", found.explanation)


def test_a_recent_change_leaves_too_few_draws_to_test():
    found = audit(draws((49, 300), (69, 8)), deck=69)
    assert re.search(r"Too few to test: rows 30\d to 308 \(at least 6\d balls", found.explanation)


def test_a_deck_larger_than_any_drum_is_not_taken_for_one():
    found = audit(draws((40, 200), (44, 200)), deck=50)
    assert "40 balls, then 44" in found.explanation
    assert "above 44 never come" in found.explanation


@pytest.mark.slow
def test_other_faults_are_no_change():
    fair = draws((40, 400))
    stuck, slip = fair.copy(), draws((40, 200), (40, 200), (44, 200))
    stuck[100:250] = [2, 9, 17, 23, 31]
    slip[200, -1] = 44
    for rows, deck in [
        (draws((44, 800), weights={44: 0.05, 43: 0.05}), 44),
        (fair, 44),
        (stuck, 40),
        (slip, 44),
    ]:
        assert audit(rows, deck=deck, columns=(1, 5)).diagnosis == "unknown"


def test_the_pvalue_holds_over_every_order_of_some_records():
    highest = [3] * 14
    pvalues = []
    for places in itertools.combinations(range(len(highest)), 5):
        rows = np.array(highest)[:, None]
        rows[list(places)] = 4
        pvalues.append(pvalue(rows, 4))
    assert min(pvalues) == pytest.approx(6 / len(pvalues))
    for level in set(pvalues):
        assert np.mean(np.array(pvalues) <= level) <= level


@pytest.mark.slow
@pytest.mark.parametrize("weights", [{}, {44: 0.05}, {42: 0.2, 43: 0.1, 44: 3}])
def test_the_pvalue_holds_however_rare_the_high_balls_are(weights):
    rng = np.random.default_rng(1)
    assert_calibrated([pvalue(draws((44, 200), weights=weights, rng=rng), 44) for _ in range(1000)])


@pytest.mark.slow
def test_fair_stretches_are_seldom_called_biased():
    rng = np.random.default_rng(1)

    def rounds():
        while True:
            found = audit(draws((40, 150), (44, 100), rng=rng), deck=44)
            yield ["40 balls, then 44" in found.explanation and "no stretch" in found.explanation]

    assert_rate(rounds(), claimed=0.98, too_low=0.85)
