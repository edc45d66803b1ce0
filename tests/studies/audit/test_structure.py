"""Exact structure is told, and no fault is named that would not give it."""

import itertools

import numpy as np
import pytest

import shufflestats as ss
from benchmarks.count_tables import counts_of
from benchmarks.faults import counting_seeds
from shufflestats.studies.audit.samples.structure import structure_in

SLOW = pytest.mark.slow


def audit(source, **options):
    return ss.audit(source, rng=1, workers=1, **options)


def noise(trials, n, seed=1):
    return np.random.default_rng(seed).random((trials, n))


def in_batches(size, trials, n=52):
    return np.argsort(np.arange(n) // size + noise(trials, n))


def with_first(card, trials, n=52, seed=1):
    return np.argsort(noise(trials, n, seed) - (np.arange(n) == card))


def told(decks):
    repeats = np.ones(len(decks), dtype=bool)
    repeats[np.unique(decks, axis=0, return_index=True)[1]] = False
    return " ".join(one.words for one in structure_in(decks, np.arange(decks.shape[1]), repeats))


@pytest.mark.parametrize("trials", [3, 20, pytest.param(300, marks=SLOW)])
@pytest.mark.parametrize(("size", "batches"), [(10, 5), (25, 2)])
def test_shuffling_within_batches_is_no_overhand_shuffle(size, batches, trials):
    decks = np.column_stack([in_batches(size, trials, 50), np.tile([50, 51], (trials, 1))])
    found = audit(decks, deck=52)
    assert found.diagnosis == "unknown"
    assert f"within {batches} batches that never mix" in found.explanation
    assert f"the first is positions 1 to {size}." in found.explanation


def test_one_deck_can_show_batches():
    found = audit(in_batches(10, 1), deck=52)
    assert found.diagnosis == "unknown"
    assert "batches that never mix" in found.explanation


@SLOW
def test_batches_are_seen_where_each_kind_lies_in_several():
    kinds = np.arange(52) % 26
    found = audit(kinds[in_batches(10, 20)], deck=list(map(str, kinds)))
    assert found.diagnosis == "unknown"
    assert "within 6 batches that never mix" in found.explanation


@SLOW
def test_a_card_that_is_always_or_mostly_first_is_not_carried_over():
    for seed in range(40):
        decks = with_first(7, 20, seed=seed)
        found = audit(decks)
        assert found.diagnosis == "unknown"
        assert found.explanation.endswith("The same card always lies at position 1.")
        decks[-1] = noise(1, 52, seed + 100).argsort()
        assert audit(decks).diagnosis == "unknown"


def test_a_fault_that_gives_the_structure_is_still_named():
    found = audit(with_first(0, 50))
    assert found.diagnosis == "missing_swap"
    assert "The same card always lies at position 1." in found.explanation
    found = audit(ss.simulate("random_transposition*3", 10, rng=1))
    assert found.diagnosis == "too_few_swaps"
    assert "The same card always lies at positions" in found.explanation


def test_seeds_that_count_up_are_named_though_they_pin_a_card():
    decks = counting_seeds(100, np.random.default_rng(1))
    decks = decks[: np.append(decks[:, -1] != decks[0, -1], True).argmax()]
    assert "position 52" in told(decks)
    assert audit(decks).diagnosis == "related_seeds"


def test_a_few_decks_of_one_parity_are_no_fixed_parity():
    decks = ss.simulate("overhand*2", 40, rng=1)
    inversions = np.triu(decks[:, :, None] > decks[:, None, :]).sum(axis=(1, 2))
    for few in decks[inversions % 2 == 0][:12].reshape(4, 3, 52):
        assert audit(few).diagnosis not in (None, "fixed_parity")


def test_scattered_batches_and_groups_that_move_are_told():
    interleaved = in_batches(26, 20)[:, np.arange(52).reshape(2, 26).T.ravel()]
    assert told(interleaved).endswith("the first is positions 1, 3, 5, 7 and 22 more.")
    pages = noise(20, 13, seed=2).argsort().repeat(4, axis=1)
    assert (
        told(np.argsort(pages + noise(20, 52))) == "13 groups of up to 4 cards always lie together."
    )


def test_the_last_of_many_decks_can_break_a_structure():
    decks = in_batches(13, 500)
    decks[-1, [12, 13]] = decks[-1, [13, 12]]
    assert told(decks).startswith("Apart from deck 500, cards move only within 4 batches")
    decks[-99:-1, [12, 13]] = decks[-99:-1, [13, 12]]
    assert told(decks).endswith("3 batches that never mix; the first is positions 1 to 26.")


@pytest.mark.parametrize(
    ("strays", "which"), [([0], "deck 1"), ([14], "deck 15"), ([3, 12], "2 of the 20 decks")]
)
def test_stray_decks_hide_no_structure(strays, which):
    decks = in_batches(8, 20)
    decks[strays] = noise(len(strays), 52, seed=2).argsort()
    found = audit(decks, deck=52)
    assert found.diagnosis == "unknown"
    assert f"Apart from {which}, cards move only within 7 batches" in found.explanation


def test_copies_are_no_evidence_of_structure():
    # A third of all fair decks leave no card in place, and two often agree at some position.
    assert not any(told(noise(2, 52, seed).argsort().repeat(10, axis=0)) for seed in range(10))
    assert "2 batches" in told(in_batches(2, 50, 4))  # Here there are only four orders to give.


def buffered(size, trials, n, seed):
    """Stream the cards through a shuffle buffer, as a data loader does."""
    rng, decks = np.random.default_rng(seed), []
    for _ in range(trials):
        buffer, deck = list(range(size)), []
        for card in range(size, n):
            deck.append(buffer.pop(rng.integers(size)))
            buffer.append(card)
        decks.append([*deck, *rng.permutation(buffer)])
    return np.array(decks)


@SLOW
@pytest.mark.parametrize(("size", "n"), [(5, 52), (12, 30), (16, 52), (32, 100)])
def test_a_shuffle_buffer_is_no_modulo_bias_or_overhand_shuffle(size, n):
    for seed in range(4):
        found = audit(buffered(size, 20, n, seed), deck=n)
        assert found.diagnosis == "unknown"
        assert f"No card ever moves up more than {size - 1} places." in found.explanation


def test_a_limit_downward_is_told_and_a_mere_farthest_move_is_not():
    assert told(51 - buffered(5, 20, 52, 1)[:, ::-1]).endswith("down more than 4 places.")
    assert not told(ss.simulate("overhand*2", 100, rng=1))


@SLOW
def test_a_byte_modulo_more_than_256_cards_is_no_buffer():
    decks = ss.simulate("modulo_bias", 50, deck=312, rng=1)
    assert audit(decks, deck=312).diagnosis == "modulo_bias"


@pytest.mark.parametrize("shape", ["table", "orders"])
def test_structure_is_told_of_counts(shape):
    found = audit(counts_of(shape, in_batches(3, 500, 6)))
    assert found.diagnosis == "unknown"
    assert found.explanation == "Cards move only within 2 batches that never mix."
    assert "same card always" in audit(counts_of(shape, with_first(2, 500, 5))).explanation


def test_no_three_decks_of_three_cards_have_structure_beyond_chance():
    # Each of these samples has a chance of 1 in 216.
    samples = itertools.product(itertools.permutations(range(3)), repeat=3)
    assert not any(told(np.array(decks)) for decks in samples)


@SLOW
def test_fair_decks_hardly_ever_have_structure():
    rng = np.random.default_rng(1)
    sizes = list(itertools.product((1, 2, 3, 4, 6, 10), (4, 8, 20, 52)))
    alarms = sum(bool(told(rng.random(size).argsort())) for size in sizes for _ in range(250))
    assert alarms <= 7  # At 2 in 10,000, more come 4 times in 100,000.
