"""P-values from simulating the null hypothesis."""

from collections.abc import Callable, Sequence

import numpy as np

from shufflestats.core.arrays import Floats

_BATCHES = (1_000, 3_000, 5_999)
_ENOUGH_HITS = 200
_TIE_SLACK = 1e-9
# Below this p-value, a simulation would have a hit in under one run in a hundred million.
_BEYOND_SIMULATION = 1e-12


def simulated_pvalues(
    scores: Floats,
    fair_scores: Callable[[int], Floats],
    far_tail: Floats,
    batches: Sequence[int] = _BATCHES,
) -> Floats:
    """Return Besag and Clifford's sequential Monte Carlo p-value of each of some `scores`.

    A hit is a simulated score that is at least as high. The p-value is
    ``(hits + 1) / (draws + 1)``, or once there are enough hits, those over the draws they took.

    Parameters
    ----------
    scores : ndarray
        The observed statistics; the higher, the more surprising.
    fair_scores : function
        Simulates so many statistics under the null hypothesis.
    far_tail : ndarray
        Any other valid p-value for each score. Where there is no hit at all, it may take the
        result below the floor of ``1 / (draws + 1)``. Above that floor it changes nothing, and
        below it, it is valid by itself. If all are far below it, nothing is simulated.
    batches : sequence of int
        How many to simulate at each stage.
    """
    if np.all(far_tail < _BEYOND_SIMULATION):
        return far_tail
    lowered = scores - _TIE_SLACK * np.abs(scores)
    drawn = np.empty(0)
    for draws in batches:
        drawn = np.append(drawn, fair_scores(draws))
        hits_so_far = np.cumsum(drawn >= lowered[:, None], axis=1)
        hits = hits_so_far[:, -1]
        if hits.min() >= _ENOUGH_HITS:
            break
    draws_taken = 1 + (hits_so_far < _ENOUGH_HITS).sum(axis=1)
    stopped_early = _ENOUGH_HITS / draws_taken
    ran_to_the_end = (hits + 1) / (len(drawn) + 1)
    pvalues = np.where(hits >= _ENOUGH_HITS, stopped_early, ran_to_the_end)
    return np.asarray(np.where(hits == 0, np.minimum(pvalues, far_tail), pvalues))
