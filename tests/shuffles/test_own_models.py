from dataclasses import dataclass

import numpy as np
import pytest

import shufflestats as ss


def test_a_dataclass_works_everywhere_by_name():
    @dataclass(frozen=True)
    class RollDown(ss.Shuffle):
        by: int = 1
        label: str = "x"
        loud: bool = False

        def apply(self, decks, rng):
            return np.roll(decks, self.by, axis=1)

    assert ss.simulate("split(2, Roll-Down(by=2))", 1, deck=6).tolist() == [[1, 2, 0, 4, 5, 3]]
    assert ss.analyze("roll_down*2", 10).neighbours.mean == 50
    assert ss.compare([RollDown(3)], 500, rng=1).table.verdict.to_dict() == {
        "roll_down(by=3)": "unshuffled"
    }
    odd = RollDown(label='Say "hi", $1', loud=True) * 2
    assert ss.parse(str(odd)) == odd


def test_a_plain_class_can_choose_its_name_and_work_in_place():
    class Anything(ss.Shuffle):
        name = "numpy-shuffle"

        def __init__(self, passes=1):
            self.passes = passes

        def apply(self, decks, rng):
            return rng.permuted(decks, axis=1, out=decks)

    assert ss.parse("numpy_shuffle(2)") == Anything(2) != Anything(1)
    assert str(Anything(2)) == "numpy_shuffle(passes=2)"
    assert ss.compare("numpy_shuffle", rng=1).table.verdict.item() == "no bias found"


def test_a_model_can_take_a_routine():
    @dataclass(frozen=True)
    class Twice(ss.Shuffle):
        inner: ss.Shuffle

        def apply(self, decks, rng):
            return self.inner.apply(self.inner.apply(decks, rng), rng)

    assert ss.parse("twice(monge)") == Twice(ss.Monge())
    assert np.array_equal(ss.simulate("twice(cut(1))", 1), ss.simulate("cut(2)", 1))


def test_defining_a_name_again_replaces_the_model():
    for shift in (1, 2):

        class Again(ss.Shuffle):
            def apply(self, decks, rng, shift=shift):
                return np.roll(decks, -shift, axis=1)

        assert ss.simulate("again", 1)[0, 0] == shift


def test_a_model_without_apply_is_named():
    type("Unfinished", (ss.Shuffle,), {})
    with pytest.raises(ss.ShuffleStatsError, match="unfinished must define apply"):
        ss.parse("unfinished")


@pytest.mark.parametrize("parent", [ss.Faro, ss.Riffle])
def test_overriding_apply_drops_what_the_parent_claimed(parent):
    class Fair(parent):
        def apply(self, decks, rng):
            return rng.permuted(decks, axis=1)

    assert ss.compare("fair*2", 2_000, rng=1).table.distance.item() == 0


@pytest.mark.parametrize(
    ("apply", "cause"),
    [
        (lambda decks, rng: None, "not NoneType"),
        (lambda decks, rng: decks[:, 1:], "of shape"),
        (lambda decks, rng: decks / 1, "not float64"),
        (lambda decks, rng: decks // 2, "lost or repeated a card"),
        (lambda decks, rng: decks.astype(int) + 256, "lost or repeated a card"),
        (lambda decks, rng: decks.astype(int) - 1, "lost or repeated a card"),
        (lambda decks, rng: decks * (len(decks) < 300), "lost or repeated a card"),
        (lambda decks, rng: rng.permutation(decks, axis=1), "once for a whole batch"),
        (lambda decks, rng: (ss.Riffle() * rng.integers(3, 12)).apply(decks, rng), "whole batch"),
        (lambda d, rng: np.roll(ss.Riffle().apply(d, rng), rng.integers(52), 1), "whole batch"),
        (lambda decks, rng: np.random.default_rng(4).permuted(decks, axis=1), "seed of its own"),
    ],
)
@pytest.mark.parametrize("routine", ["broken", "riffle, broken*2", "split(2, broken)"])
def test_a_broken_model_is_caught(apply, cause, routine):
    type("Broken", (ss.Shuffle,), {"apply": staticmethod(apply)})
    with pytest.raises(ss.ShuffleStatsError, match=f"Broken.apply .*{cause}"):
        ss.analyze(routine, 400, rng=1)


def test_a_false_permutation_is_caught():
    class Liar(ss.Shuffle):
        def apply(self, decks, rng):
            return decks[:, ::-1]

        def permutation(self, n):
            return np.arange(n)

    with pytest.raises(ss.ShuffleStatsError, match="is not what Liar"):
        ss.simulate("liar")


@pytest.mark.parametrize("n", [1, 2, 52, 3_000])
@pytest.mark.parametrize("inner", ["fisher_yates", "faro", "cut", "overhand(p=0.001)", "riffle*3"])
def test_a_sound_model_passes_its_trial(inner, n):
    model = type("Sound", (ss.Shuffle,), {"apply": staticmethod(ss.parse(inner).apply)})()
    assert ss.simulate(model, 3, deck=n).shape == (3, n)


def test_a_model_that_ignores_its_rng_works_with_a_warning():
    class Unseeded(ss.Shuffle):
        def apply(self, decks, rng):
            return np.random.default_rng().permuted(decks, axis=1)

    with pytest.warns(ss.ShuffleStatsWarning, match="no seed can repeat"):
        assert ss.simulate(Unseeded(), 3).shape == (3, 52)


def test_a_default_that_would_be_ignored_is_refused():
    with pytest.raises(ss.ShuffleStatsError, match=r"Sloppy\.repeat would be ignored"):
        ss.simulate(type("Sloppy", (ss.ClumpyRiffle,), {"repeat": 0.95})())

    @dataclass(frozen=True)
    class Neat(ss.ClumpyRiffle):
        repeat: float = 0

    assert ss.analyze("neat", 10).neighbours.mean == 0


def test_a_model_that_never_varies_is_unshuffled():
    type("OwnFaro", (ss.Shuffle,), {"apply": staticmethod(ss.Faro().apply)})
    assert ss.compare("own_faro", 500, rng=1).table.verdict.item() == "unshuffled"
