"""What must be said with any verdict on a wash, or on the default human mash."""

import numpy as np
import pytest

import shufflestats as ss
from tests.helpers import words


def test_seconds_of_washing_are_strokes():
    timed = ss.parse("wash(seconds=6)")
    assert (str(timed), timed.strokes) == ("wash(seconds=6)", 50)
    assert np.array_equal(ss.simulate(timed, 9, rng=1), ss.simulate("wash(50)", 9, rng=1))


@pytest.mark.parametrize("strokes", [49, 500])
def test_a_wash_cannot_have_two_lengths(strokes):
    with pytest.raises(ss.ShuffleStatsError, match="strokes or seconds, not both"):
        ss.parse(f"wash({strokes}, seconds=6)")


@pytest.mark.usefixtures("rough_upper_bounds")
@pytest.mark.parametrize(
    "judge",
    [
        lambda routine: ss.analyze(routine, 20, deck=9),
        lambda routine: ss.compare([routine], 20, deck=9),
        lambda routine: ss.mixing(routine, 1, deck=9, trials=20),
        lambda routine: ss.distance(routine, deck=9, precision=1),
        lambda routine: ss.track(1, routine, 20, deck=9),
    ],
)
def test_every_verdict_carries_the_caveats_of_its_models(judge):
    text = words(judge("split(2, wash(10)), human_mash"))
    assert "wash(10) stands for 1.2 seconds of washing" in text
    assert "nine mashes by one person" in text


def test_the_default_wash_is_called_a_minute_and_a_fitted_mash_has_no_caveat():
    (caveat,) = ss.analyze("wash, human_mash(0.5, 0.1, 0.5, 3, 1.1)", 2, deck=3).caveats
    assert "60 seconds" in caveat
    assert "wash(seconds=6)" in caveat


@pytest.mark.slow
def test_a_dealers_wash_leaves_a_distance_of_a_half():
    assert ss.distance("wash(seconds=6), riffle*2, box, riffle, cut", rng=1).lower > 0.5
