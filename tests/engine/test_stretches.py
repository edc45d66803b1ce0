"""The primitives for stretches, against lists."""

import numpy as np

from shufflestats.engine.stretches import join_stretches, put_stretches, restack, take_stretches

DECKS = np.arange(24, dtype=np.uint8).reshape(3, 8)


def test_each_deck_is_restacked_from_its_own_blocks(backend):
    tops = np.array([[5, 8, 2], [0, 0, 0], [2, 3, 8]])
    sizes = np.array([[3, 0, 6], [2, 3, 2], [3, 5, 0]])
    assert (restack(DECKS, tops, sizes) % 8).tolist() == [
        [5, 6, 7, 0, 1, 2, 3, 4],
        [0, 1, 2, 3, 4, 5, 6, 7],
        [2, 3, 4, 5, 6, 7, 0, 1],
    ]


def test_a_join_moves_only_its_own_stretch(backend):
    firsts, cuts, sizes = np.array([[1, 16, 20], [2, 1, 0], [5, 3, 4]])
    # The highest draw takes from the lower packet for as long as that has cards.
    highest = np.full((5, 3), 2**32 - 1, dtype=np.uint32)
    assert (join_stretches(DECKS, firsts, cuts, sizes, highest) % 8).tolist() == [
        [0, 3, 4, 5, 1, 2, 6, 7],
        [0, 1, 2, 3, 4, 5, 6, 7],
        [1, 2, 0, 3, 4, 5, 6, 7],
    ]
    assert np.array_equal(join_stretches(DECKS, firsts, cuts, sizes, 0 * highest), DECKS)


def test_stretches_are_taken_out_and_put_back(backend):
    assert take_stretches(DECKS, np.array([21, 2]), 3).tolist() == [[21, 22, 23], [2, 3, 4]]
    cards = np.array([90, 91, 92], dtype=np.uint8)
    put = put_stretches(DECKS, np.array([22, 8]), np.array([2, 1]), cards)
    assert put.ravel().tolist() == [*range(8), 92, *range(9, 22), 90, 91]
    assert DECKS.max() == 23
