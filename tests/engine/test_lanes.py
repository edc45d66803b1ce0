"""The primitives that work in lanes, against one card at a time, at every edge of a tile."""

import os
import subprocess
import sys

import numpy as np
import pytest

from shufflestats.engine import gathers, instructions, piles
from shufflestats.engine.backend import VARIABLE
from shufflestats.engine.gathers import gather, rearrange
from shufflestats.engine.moves import swap_upward
from shufflestats.engine.packets import packet_breaks, reverse_packets, weave
from shufflestats.engine.piles import interleave
from shufflestats.engine.surface import stroke
from shufflestats.features.gaps import step_counts
from shufflestats.features.places import wave_sums
from tests.helpers import BACKENDS

SHAPES = [(15, 52), (16, 32), (17, 31), (17, 33), (300, 52), (33, 64), (18, 65), (20, 96)]
SHAPES += [(17, 110), (17, 111), (17, 255), (17, 256), (17, 257)]


@pytest.fixture(params=[*BACKENDS, "kernels that failed to load"])
def backend(request, monkeypatch):
    if request.param in BACKENDS:
        monkeypatch.setenv(VARIABLE, request.param)
        return
    monkeypatch.setenv(VARIABLE, "numpy")
    for module in (gathers, piles):
        monkeypatch.setattr(module, "kernels_in_use", lambda: True)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def mixed_decks(rng, trials, n):
    rows = np.tile(np.arange(n, dtype=np.min_scalar_type(n - 1)), (trials, 1))
    return rng.permuted(rows, axis=1)


def test_gathering_at_every_size_of_a_deck_of_bytes(backend, rng):
    for n in range(1, 257):
        trials = 15 + n % 20
        decks = rng.integers(256, size=(trials, n), dtype=np.uint8)
        sources = rng.integers(n, size=(trials, n), dtype=np.uint8)
        expected = decks[np.arange(trials)[:, None], sources]
        assert np.array_equal(gather(decks, sources), expected)
        assert np.array_equal(rearrange(decks, sources.T.copy()), expected)


def test_the_plain_form_of_a_tile_is_its_transpose(rng):
    table = rng.integers(1, 256, size=(20, 30), dtype=np.uint8)
    out = np.zeros((30, 20), dtype=np.uint8)
    instructions.transpose_tile(table, out, 3, 9)
    assert np.array_equal(out[9:25, 3:19], table.T[9:25, 3:19])
    assert np.count_nonzero(out) == 256


@pytest.mark.parametrize(("trials", "n"), SHAPES)
def test_swaps_from_the_bottom_up(trials, n, backend, rng):
    decks = mixed_decks(rng, trials, n)
    partners = rng.integers(np.arange(n, 1, -1)[:, None], size=(n - 1, trials)).astype(decks.dtype)
    expected = decks.tolist()
    for deck, drawn in zip(expected, partners.T.tolist(), strict=True):
        for position, partner in zip(range(n - 1, 0, -1), drawn, strict=True):
            deck[position], deck[partner] = deck[partner], deck[position]
    assert swap_upward(decks, partners).tolist() == expected


@pytest.mark.parametrize("packets", [3, 8, 9, 256])
@pytest.mark.parametrize(("trials", "n"), SHAPES)
def test_interleaving_packets(trials, n, packets, backend, rng):
    decks = mixed_decks(rng, trials, n)
    labels = rng.integers(packets, size=(n, trials), dtype=np.uint8)
    woven = interleave(decks, labels, packets)
    for deck, result, label in zip(decks.tolist(), woven.tolist(), labels.T, strict=True):
        assert [result[place] for place in sorted(range(n), key=label.__getitem__)] == deck


@pytest.mark.parametrize(("trials", "n"), SHAPES)
def test_weaving_two_packets(trials, n, backend, rng):
    decks = mixed_decks(rng, trials, n)
    cuts = np.array([0, n, *rng.integers(n + 1, size=trials - 2)])
    sides = rng.random((n, trials)) < 0.5
    expected = []
    for deck, cut, asked in zip(decks.tolist(), cuts, sides.T.tolist(), strict=True):
        halves = [deck[:cut], deck[cut:]]
        expected.append([(halves[side] or halves[not side]).pop(0) for side in asked])
    assert weave(decks, cuts, sides).tolist() == expected


@pytest.mark.parametrize("thickest", [9, 255])
@pytest.mark.parametrize(("trials", "n"), SHAPES)
def test_packets_dropped_on_each_other(trials, n, thickest, backend, rng):
    decks = mixed_decks(rng, trials, n)
    sizes = rng.integers(1, thickest, size=(n, trials), dtype=np.uint8, endpoint=True)
    expected = []
    for held, size_at in zip(decks.tolist(), sizes.T.tolist(), strict=True):
        pile = []
        while len(pile) < n:
            top = len(pile)
            pile = held[top : top + size_at[top]] + pile
        expected.append(pile)
    assert reverse_packets(decks, packet_breaks(sizes)).tolist() == expected


@pytest.mark.parametrize(("reach", "push"), [(0, 1), (3_000, 3_600), (6_000, 12_000)])
def test_a_stroke_at_the_ends_of_its_ranges(reach, push, backend, rng):
    side = 12_000
    points = rng.choice([0, 1, reach, reach + 1, side], (2, 9, 700)).astype(np.int16)
    spots = rng.choice([-reach, 0, side, side + reach], (2, 700)).astype(np.int16)
    pushes = rng.choice([-push, 0, push], (2, 700)).astype(np.int16)
    gripped = rng.random((9, 700)) < 0.8
    wide = points.astype(np.int64)
    follows = gripped & (abs(wide - spots[:, None]).max(axis=0) <= reach)
    expected = np.where(follows, np.clip(wide + pushes[:, None], 0, side), wide)
    stroke(points, spots, pushes, gripped, reach, side)
    assert np.array_equal(points, expected)


@pytest.mark.parametrize("lag", [1, 3, 31])
@pytest.mark.parametrize(("trials", "n"), [(17, 32), (300, 52), (17, 128), (17, 129)])
def test_steps_are_counted_in_any_groups(trials, n, lag, backend, rng):
    rows = mixed_decks(rng, trials, n)
    rows[:2, [0, lag]] = [[0, n - 1], [n - 1, 0]]
    for reach in (n - 1, n):
        group_of = rng.integers(4, size=2 * reach + 1, dtype=np.uint8)
        groups = group_of[reach + rows[:, lag:].astype(int) - rows[:, :-lag]]
        expected = [(groups == group).sum(axis=1) for group in range(4)]
        assert np.array_equal(step_counts(rows, lag, group_of, 4), expected)


@pytest.mark.parametrize(("trials", "n"), [(300, 52), (2, 10_000)])
def test_waves_of_full_height(trials, n, backend, rng):
    decks = mixed_decks(rng, trials, n)
    decks[0] = np.arange(n)
    heights = rng.choice([-127, -1, 0, 127], (n, 3)).astype(np.int32)
    half, cosine, sine = heights.astype(np.int64).T
    whole = cosine[decks] @ cosine
    turned = [whole + sine[decks] @ sine, cosine[decks] @ sine - sine[decks] @ cosine]
    assert np.array_equal(wave_sums(decks, heights, heights), [half[decks] @ half, whole, *turned])


@pytest.mark.slow
def test_all_of_these_compiled_for_a_processor_with_no_special_instructions():
    pytest.importorskip("numba")
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", VARIABLE: "numba"}
    command = [sys.executable, "-m", "pytest", __file__, "-q", "-m", "not slow", "-k", "numba"]
    done = subprocess.run(command, env=os.environ | plain, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
