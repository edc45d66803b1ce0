"""A user's subclass of any public model works, with or without an `apply` of its own."""

import numpy as np
import pytest

import shufflestats as ss
from tests.helpers import all_orders

PUBLIC = [getattr(ss, name) for name in ss.__all__]
MODELS = [
    one
    for one in PUBLIC
    if isinstance(one, type) and issubclass(one, ss.Shuffle) and one not in (ss.Shuffle, ss.Replay)
]
OPTIONS = {ss.Bury: (1, 2), ss.Run: (2,), ss.Split: (2, "riffle"), ss.Wash: (5,)}
each_model = pytest.mark.parametrize("parent", MODELS, ids=lambda parent: parent.name)


def shuffled(model):
    return model.apply(np.tile(np.arange(12, dtype=np.uint8), (20, 1)), np.random.default_rng(1))


@each_model
def test_a_plain_subclass_has_its_parents_decks_and_chances(parent):
    class Child(parent, register=False):
        name = "child"

    options = OPTIONS.get(parent, ())
    decks = shuffled(parent(*options))
    np.testing.assert_array_equal(shuffled(Child(*options)), decks)
    expected = parent(*options).log_prob(decks)
    for routine in (Child(*options), Child(*options) >> ss.Cut(0)):
        np.testing.assert_equal(routine.log_prob(decks), expected)


@each_model
def test_a_subclass_can_build_on_its_parents_apply(parent):
    class ThenReversed(parent, register=False):
        name = "then_reversed"

        def apply(self, decks, rng):
            return super().apply(decks, rng)[:, ::-1]

    options = OPTIONS.get(parent, ())
    model = ThenReversed(*options)
    np.testing.assert_array_equal(shuffled(model), shuffled(parent(*options))[:, ::-1])
    assert model.permutation(12) is None
    assert model.log_prob(shuffled(model)) is None


def test_a_subclass_of_a_fixed_model_can_replace_only_its_permutation():
    class Rolled(ss.Reverse):
        def permutation(self, n):
            return np.roll(np.arange(n), 1)

    class RolledTwice(Rolled):
        def apply(self, decks, rng):
            return super().apply(super().apply(decks, rng), rng)

    assert ss.simulate(Rolled(), 1, deck=4).tolist() == [[3, 0, 1, 2]]
    assert ss.simulate(RolledTwice(), 1, deck=4).tolist() == [[2, 3, 0, 1]]


def test_a_renamed_procedure_has_the_distance_of_the_original():
    class House(ss.Casino):
        pass

    law = ss.Casino().law(5)
    chances = np.array([law.get(tuple(order), 0) for order in all_orders(5).tolist()])
    exact = abs(chances - 1 / 120).sum() / 2
    found = ss.distance(House(), deck=5, rng=1, workers=1)
    assert found.lower - 1e-9 <= exact <= found.upper + 1e-9
    assert len(ss.mixing(House(), 2, trials=300, deck=12, rng=1, workers=1).table) >= 2
    assert ss.compare([House()], 300, deck=12, rng=1, workers=1).table.index.tolist() == ["house"]


def test_a_subclass_of_split_warns_of_the_assumed_models_that_it_holds():
    class InParts(ss.Split):
        pass

    routine = InParts(2, "wash(strokes=5)")
    assert ss.analyze(routine, 20, deck=8, analyzers="rising", rng=1).assumed == ("wash",)
