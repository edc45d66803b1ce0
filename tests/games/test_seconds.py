import math

import pytest

import shufflestats as ss
from shufflestats.games.seconds import Stopwatch
from shufflestats.shuffles import computer
from shufflestats.shuffles.base import MODELS


def seconds(routine, n=52, timed=None):
    return Stopwatch.of(timed).seconds(ss.parse(routine), n)


@pytest.mark.parametrize(
    ("routine", "n", "expected"),
    [
        ("casino", 52, 3 * 5 + 3 + 1),
        ("mash*7, box", 99, 16),
        ("overhand, hindu", 104, 12),
        ("pile(7)", 60, 15 + 7),
        ("wash, wash(seconds=6), wash(25)", 52, 60 + 6 + 3 + 3 * 5),
        ("wash(seconds=6)*2", 52, 2 * (6 + 5)),
        ("riffle(piles=8)", 52, 15),
        ("marry", 312, 4 * (2 + 5)),
        ("stepladder(then=(strip, riffle))", 312, 7 * (2 + 5 + 4.5 + 5)),
        ("split(2, overhand)", 104, 1 + 2 * 3),
        ("fisher_yates*0", 52, 0),
    ],
)
def test_the_usual_seconds(routine, n, expected):
    assert seconds(routine, n) == pytest.approx(expected)


def test_every_physical_move_has_seconds_and_no_other():
    needs = {"bury": "(3, 4)", "run": "(3)", "split": "(2, riffle)"}
    needs["replay"] = str(ss.Replay(ss.simulate("shelf", 5, rng=1))).removeprefix("replay")
    for model in MODELS:
        is_physical = model.__module__ != computer.__name__ and model is not ss.Replay
        assert (seconds(model.name + needs.get(model.name, "")) > 0) == is_physical, model.name


def test_a_users_seconds_reach_every_place_where_the_move_is_done():
    timed = {"riffle": 4, "pile": 30, "pile(5)": 20}
    assert seconds("casino, riffle(cut=26)", timed=timed) == 4 * 4 + 3 + 1
    assert seconds("pile(5), pile(6)", timed=timed) == 50
    assert seconds("marry", 312, timed) == 4 * (2 + 4)


def test_seconds_stand_beside_each_routine():
    class Flip(ss.Shuffle):
        def apply(self, decks, rng):
            return decks[:, ::-1]

    comparison = ss.compare(["mash*3", "flip"], 20, deck=9, move_seconds={"mash": 3.5})
    assert comparison.table["seconds"]["mash*3"] == 10.5
    assert math.isnan(comparison.table["seconds"]["flip"])
    assert "flip (2 seconds)" in str(ss.distance("flip", deck=4, move_seconds={"flip": 2}))
    rows = str(ss.mixing("riffle", 2, deck=4, trials=20)).splitlines()
    assert [row.split()[-1] for row in rows if row.startswith(("1  ", "2  "))] == ["5", "10"]


@pytest.mark.parametrize(
    ("timed", "cause"), [({"mash": 0}, "seconds of mash"), ({"mosh": 1}, "'mash'"), (3, "a dict")]
)
def test_bad_seconds_are_refused(timed, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        Stopwatch.of(timed)
