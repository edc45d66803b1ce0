"""The certified bound, on its own."""

import math

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.distance.witness_bound import WitnessBound
from shufflestats.distance.witnesses import DeckWitnesses
from shufflestats.engine.runner import Runner
from shufflestats.sampler import Sampler
from tests.helpers import FALSE_ALARM, on_each_backend, riffle_distance


def witness_bound(deck, trials, seed):
    spec = ss.DeckSpec.parse(deck)
    return WitnessBound(spec, Runner(trials, seed, 1))


def witnessed(routine, trials, seed, deck=52, alpha=0.01):
    """The bound from the witnesses alone, with no help from counting."""
    sampler = Sampler.prepare(ss.parse(routine), ss.DeckSpec.parse(deck))
    return witness_bound(deck, trials, seed).observe(sampler, sampler, alpha).interval.lower


@pytest.mark.parametrize(
    ("routine", "deck", "trials", "distance"),
    [
        ("fisher_yates", 52, 2, 0),
        ("fisher_yates", 52, 1_000, 0),
        ("fisher_yates", 3, 5_000, 0),
        ("fisher_yates", "land:24,spell:36", 300, 0),
        ("fisher_yates", "a:1,b:2,c:1", 5_000, 0),
        ("riffle*7", 52, 1_000, riffle_distance(52, 7)),
        ("riffle", "a:2,b:2", 3_000, ss.exact.total_variation("riffle", deck="a:2,b:2")),
    ],
)
@pytest.mark.parametrize("runs", [20, pytest.param(100, marks=pytest.mark.slow)])
def test_the_bound_exceeds_the_truth_no_more_than_it_may(routine, deck, trials, distance, runs):
    alpha = 0.1
    over = sum(witnessed(routine, trials, s, deck, alpha).value > distance for s in range(runs))
    assert over <= stats.binom.isf(FALSE_ALARM, runs, alpha)


def test_the_stated_resolution_is_enough():
    distance, runs = riffle_distance(52, 8), 60
    trials = math.ceil(1_000 * (witness_bound(52, 1_000, 0).resolution(0.01) / distance) ** 2)
    found = sum(witnessed("riffle*8", trials, seed).value > 0 for seed in range(runs))
    assert found >= stats.binom.ppf(FALSE_ALARM, runs, 0.9)


@pytest.mark.parametrize(
    ("routine", "deck", "witnesses", "least"),
    [
        ("riffle*7", 52, ["rising sequences"], 0.28),
        ("shelf(20)", 52, ["valleys"], 0.68),
        ("top_to_random*150", 52, ["bottom in order"], 0.46),
        ("random_to_top*150", 52, ["run at bottom"], 0.46),
        ("human_riffle*9", 52, ["bottom card"], 0.15),
        ("sattolo", 52, ["unmoved cards"], 0.6),
        ("overhand*60", 52, ["slow waves", "learned mix"], 0.45),
        ("mash*6", 52, ["learned mix"], 0.25),
        ("riffle", "26x2", ["clumps", "learned mix"], 0.9),
        ("riffle*3", "6x52", ["rising sequences", "neighbours kept", "learned mix"], 0.9),
        ("overhand*3", "land:24,spell:36", ["neighbours kept", "learned mix", "clumps"], 0.9),
    ],
)
@pytest.mark.slow
def test_each_fault_has_its_witness(routine, deck, witnesses, least):
    bound = witnessed(routine, 10_000, 1, deck)
    assert bound.witness.label in witnesses
    assert bound.value > least


def test_counting_sees_what_the_witnesses_miss():
    assert witnessed("thorp*8", 10_000, 1).value < 0.1
    assert ss.compare("thorp*8", 100, rng=1).table["distance"].item() > 0.99


@pytest.mark.parametrize("deck", ["land:24,spell:36", "6x52", "new,Joker:2", "a,b,a"])
def test_readings_depend_on_the_kinds_alone(deck):
    spec = ss.DeckSpec.parse(deck)
    decks = ss.simulate("riffle*2", 50, deck=spec, rng=1)
    swapped = np.arange(len(spec), dtype=decks.dtype)
    for kind in range(spec.kinds.max() + 1):
        swapped[spec.kinds == kind] = swapped[spec.kinds == kind][::-1]
    read = DeckWitnesses(spec).read
    assert not np.array_equal(swapped[decks], decks)
    assert np.array_equal(read(swapped[decks]), read(decks))


@pytest.mark.parametrize("deck", [1, 2, 3, 52, 256, 257, "a:1,b:255", "6x52", 10_000])
def test_both_back_ends_read_alike(deck):
    spec = ss.DeckSpec.parse(deck)
    decks = np.vstack(
        [ss.simulate(r, 9, deck=spec, rng=1) for r in ("fisher_yates", "reverse", "cut")]
    )
    first, *others = on_each_backend(lambda: DeckWitnesses(spec).read(decks))
    assert first.min() >= 0
    assert all(np.array_equal(first, other) for other in others)
