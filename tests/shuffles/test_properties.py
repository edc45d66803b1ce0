"""Any routine yields permutations, alike on both back ends, and survives being written down."""

import pickle
import zlib

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import shufflestats as ss
from shufflestats.core.named import parameters
from shufflestats.shuffles.base import MODELS
from tests.helpers import on_each_backend
from tests.shuffles.by_hand import definitions

SIZES = [1, 2, 3, 7, 51, 64, 65, 256, 257]

chances = st.floats(0, 1)
spans = st.lists(st.integers(1, 300), min_size=2, max_size=2).map(sorted).map(tuple)
small_spans = st.tuples(st.integers(1, 3), st.integers(3, 9))
cut_points = st.sampled_from(["wide", "short", "center", "deep", "any", 0, 1, -1, 2, (0, 1)])
ways = st.sampled_from(["in", "out"])
weights = st.floats(1e-9, 1e9)
counts = st.integers(0, 2)
means = st.floats(1, 9) | st.floats(1, 10_000)
grabs = st.none() | spans | st.just((7, 12))
afterwards = st.sampled_from([None, "reverse", "cut"])

MODEL_STRATEGIES = {
    "modulo_bias": st.builds(ss.ModuloBias, st.integers(1, 64)),
    "riffle": st.builds(ss.Riffle, bias=chances)
    | st.builds(ss.Riffle, cut=cut_points)
    | st.builds(ss.Riffle, piles=st.sampled_from([1, 2, 3, 256, 257, 65536, 65537, 2**32])),
    "clumpy_riffle": st.builds(ss.ClumpyRiffle, chances),
    "human_riffle": st.builds(ss.HumanRiffle, chances, chances, weights, weights, weights),
    "packet_riffle": st.builds(ss.PacketRiffle, cut_points, spans | small_spans),
    "mash": st.builds(ss.Mash, spans | small_spans, chances, st.floats(0, 0.5)),
    "overhand": st.builds(ss.Overhand, spans | small_spans) | st.builds(ss.Overhand, p=chances),
    "hindu": st.builds(ss.Hindu, spans),
    "running_cuts": st.builds(ss.RunningCuts, small_spans),
    "strip": st.builds(ss.Strip, small_spans),
    "run": st.builds(ss.Run, counts, st.sampled_from(["top", "bottom"])),
    "cut": st.builds(ss.Cut, cut_points),
    "bury": st.builds(ss.Bury, counts, counts),
    "pile": st.builds(
        ss.Pile,
        st.integers(1, 300),
        st.sampled_from(["order", "random"]),
        st.sampled_from(["round", "random"]),
    ),
    "shelf": st.builds(ss.Shelf, st.sampled_from([1, 10, 128, 129, 100_000])),
    "wash": st.builds(ss.Wash, st.integers(0, 8), chances, chances)
    | st.builds(ss.Wash, seconds=chances),
    "faro": st.builds(ss.Faro, ways, st.none() | counts),
    "anti_faro": st.builds(ss.AntiFaro, ways, st.none() | counts),
    "human_mash": st.builds(ss.HumanMash, chances, chances, chances, means, means),
    "plug": st.builds(ss.Plug, st.none() | st.integers(0, 60), st.integers(1, 9)),
    "marry": st.builds(ss.Marry, st.sampled_from([2, 4, 6]), grabs, afterwards),
    "stepladder": st.builds(ss.Stepladder, grabs, afterwards),
    "split": st.builds(ss.Split, st.integers(1, 3), st.just("riffle, cut")),
}


def listed_variants(model):
    """Return a model as the card-by-card definitions have it, or else with its defaults."""
    listed = [routine for routine in map(ss.parse, definitions(4)) if type(routine) is model]
    return st.sampled_from(listed or [model()])


for model in MODELS:
    if model.name not in MODEL_STRATEGIES and model is not ss.Replay:
        MODEL_STRATEGIES[model.name] = listed_variants(model)

routines = st.recursive(
    st.one_of(*MODEL_STRATEGIES.values()),
    lambda inner: (
        st.builds(lambda a, b: a >> b, inner, inner)
        | st.builds(lambda a, k: a * k, inner, st.integers(0, 3))
        | st.builds(ss.Split, st.integers(1, 3), inner)
    ),
    max_leaves=5,
)


def assert_permutes_alike(routine, n, seed, trials=5):
    try:
        routine.check(n)
    except ss.ShuffleStatsError as reason:
        assert "needs at least" in str(reason)  # noqa: PT017
        return
    start = np.tile(np.arange(n, dtype=np.min_scalar_type(n - 1)), (trials, 1))
    for work in (
        lambda: ss.simulate(routine, trials, deck=n, rng=seed),
        lambda: routine.apply(start, np.random.default_rng(seed)),
    ):
        first, *others = on_each_backend(work)
        assert first.dtype == start.dtype
        assert (np.sort(first) == np.arange(n)).all()
        assert all(np.array_equal(first, other) for other in others)
    assert (start == np.arange(n)).all(), "apply changed its input"
    if (fixed := routine.permutation(n)) is not None:
        assert (first == fixed).all()


@pytest.mark.parametrize("name", MODEL_STRATEGIES)
@settings(max_examples=15)
@given(data=st.data())
@pytest.mark.slow
def test_each_model_permutes(name, data):
    model = data.draw(MODEL_STRATEGIES[name])
    # A model with no options is drawn only once, so it gets all its decks in one batch.
    trials = 5 if parameters(type(model)) else 75
    for n in SIZES:
        assert_permutes_alike(model, n, zlib.crc32(f"{model} {n}".encode()), trials)


@pytest.mark.parametrize("n", SIZES)
@settings(max_examples=40)
@given(routine=routines, seed=st.integers(0, 2**32))
def test_any_routine_permutes(n, routine, seed):
    assert_permutes_alike(routine, n, seed)


@pytest.mark.parametrize("n", [1, 2, 10_000])
def test_every_default_model_takes_the_smallest_and_largest_decks(n):
    for model in MODELS:
        if all(option.default is not option.empty for option in parameters(model).values()):
            assert (np.sort(ss.simulate(model(), 2, deck=n, rng=1)) == np.arange(n)).all()


@settings(max_examples=300)
@given(routines)
def test_text_and_pickles_give_back_an_equal_routine(routine):
    again = ss.parse(str(routine))
    assert again == routine
    assert hash(again) == hash(routine)
    assert pickle.loads(pickle.dumps(routine)) == routine
