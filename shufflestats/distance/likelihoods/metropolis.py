"""Annealed Metropolis moves on the labels of k riffles: the definition, and its kernel.

Bit 0 of a card's label is its packet in the last riffle, bit 1 its packet in the one before, and
so on. The labels that fit a deck are held as gaps: a card's label is its least possible one, plus
the gaps before it. A move passes some of one gap to another, which shifts every label in between.

Everything is in integers, so both back ends take the same path. The random words are SplitMix64's.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from shufflestats.core.arrays import Flags, Ints
from shufflestats.engine.backend import kernel_helper, with_kernel
from shufflestats.engine.instructions import compress_bits, count_bits
from shufflestats.engine.runner import stop_if_cancelled

# A score is a log weight in units of UNIT nats, so that 2**_SCORE_BITS of them halve a chance.
_SCORE_BITS = 12
UNIT = math.log(2) / 2**_SCORE_BITS
# An inverse temperature is a fraction of 2**BETA_BITS.
BETA_BITS = 24
_CHANCES = np.rint(2 ** (31 - np.arange(2**_SCORE_BITS) / 2**_SCORE_BITS)).astype(np.uint32)

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_SCRATCH_ROWS = 4
_ONE = np.uint64(1)


class Chains(NamedTuple):
    """One Markov chain a deck.

    Attributes
    ----------
    positions, least_labels : ndarray of shape (trials, n)
        Where each card lies, and the least label that it can have.
    gaps : ndarray of shape (n + 1, trials)
        How much more than it must the label rises before each card, and the room after the last.
    random_states, log_weights : ndarray of shape (trials,)
        The state of each chain's generator, and its log importance weight so far, as a score.
    """

    positions: Ints
    least_labels: Ints
    gaps: Ints
    random_states: Ints
    log_weights: Ints


class Scores(NamedTuple):
    """The terms of `InterleavingWeights` as scores. Each field has a row a bit of the labels."""

    by_cut: Ints
    switch: Ints
    top: Ints
    bottom: Ints


def labels_of(chains: Chains) -> Ints:
    """Return each card's label, as ``(trials, n)``."""
    return np.ascontiguousarray(chains.least_labels + np.cumsum(chains.gaps[:-1], axis=0).T)


def read_riffles(labels: Ints, positions: Ints, k: int) -> tuple[Ints, Ints, Flags, Flags]:
    """Return the cuts, switches, and whether the top and the bottom card stay, as ``(k, trials)``.

    The order that a riffle leaves is that of the labels' lower bits, and then of final positions.
    """
    n = labels.shape[1]
    position_bits = n.bit_length()
    key_type = np.uint32 if k + position_bits < 32 else np.uint64
    cards = (labels << position_bits | positions).astype(key_type)
    from_lower = np.empty((n, k, len(cards)), dtype=np.uint8)
    for bit in range(k):
        # Rotating a card's bits leaves those that sort it on top, and its packet in the lowest.
        turn = position_bits + bit
        keys = cards << (8 * cards.itemsize - turn)
        keys |= cards >> turn
        keys.sort(axis=1)
        from_lower[:, bit] = keys.T
    from_lower &= 1
    cuts = n - from_lower.sum(axis=0, dtype=np.int16)
    switches = (from_lower[1:] ^ from_lower[:-1]).sum(axis=0, dtype=np.int16)
    return cuts, switches, from_lower[0] == 0, from_lower[-1] == 1


def score_of(labels: Ints, positions: Ints, scores: Scores) -> Ints:
    """Return the score of each deck's labels: the sum over the riffles that they stand for."""
    k = len(scores.by_cut)
    cuts, switches, top_stays, bottom_stays = read_riffles(labels, positions, k)
    of_cuts = scores.by_cut[np.arange(k)[:, None], cuts].sum(axis=0)
    of_ends = scores.top @ top_stays + scores.bottom @ bottom_stays
    return np.asarray(of_cuts + scores.switch @ switches + of_ends)


# The next four take arrays in the definition, and single numbers in the kernel.


@kernel_helper
def _random_word(state: Any) -> Any:
    word = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel_helper
def _proposed_shift(word: Any, gap_before: Any, gap_after: Any, digit: int) -> Any:
    """Return a shift by some strides of ``2**digit``, wrapped round to stay within the gaps.

    The two gaps keep their total, and either direction is as likely, so proposals are symmetric.
    """
    room = gap_before + gap_after
    most_strides = room >> digit
    strides = np.minimum(1 + (((word & 0xFFFFFFFF) * most_strides) >> 32), most_strides)
    direction = ((word >> 31) & 2) - 1
    shift = direction * (strides << digit)
    shift -= (room + 1) * (shift > gap_after)
    shift += (room + 1) * (shift < -gap_before)
    return shift


@kernel_helper
def _tempered(score: Any, beta: int) -> Any:
    return (beta * score) >> BETA_BITS


@kernel_helper
def _is_accepted(word: Any, score: Any, proposed: Any, beta: int) -> Any:
    """Apply Metropolis's rule to the tempered scores, with the top 31 bits of `word`."""
    loss = np.maximum(_tempered(score, beta) - _tempered(proposed, beta), 0)
    halvings = np.minimum(loss >> _SCORE_BITS, 32)
    chance = np.int64(_CHANCES[loss & (2**_SCORE_BITS - 1)]) >> halvings
    return ((word >> 33) & 0x7FFFFFFF) < chance


def _anneal_loops(chains: Chains, scores: Scores, moves: Ints, betas: Ints, step: int) -> None:
    # Each deck is a lane, and the innermost loops run along the lanes, so that they vectorize.
    # The labels are bit planes: plane b has bit b of every label, in the order of the positions.
    lanes, n = chains.positions.shape
    k = len(scores.by_cut)
    words = (n + 63) // 64
    gaps = chains.gaps
    planes = np.zeros((k, words, lanes), dtype=np.uint64)
    changes = np.zeros((k, words, lanes), dtype=np.uint64)
    shifted = np.zeros((k, words, lanes), dtype=np.uint64)
    cards_before = np.zeros((n + 1, words, lanes), dtype=np.uint64)
    scratch = np.zeros((_SCRATCH_ROWS, words, lanes), dtype=np.uint64)
    random_words = np.zeros(lanes, dtype=np.int64)
    shifts = np.zeros(lanes, dtype=np.int64)
    is_made = np.zeros(lanes, dtype=np.int64)
    score = np.zeros(lanes, dtype=np.int64)
    proposed = np.zeros(lanes, dtype=np.int64)

    _fill_planes(chains, planes, cards_before)
    _shift_run(planes, cards_before, n, n, shifts, shifted, changes, scratch)
    _score_planes(shifted, scores, score, scratch)
    for index in range(1, len(betas)):
        beta = betas[index]
        for lane in range(lanes):
            gain = _tempered(score[lane], beta) - _tempered(score[lane], betas[index - 1])
            chains.log_weights[lane] += gain
        sweep = (step + index) % len(moves)
        for move in range(moves.shape[1]):
            before = moves[sweep, move, 0]
            after = moves[sweep, move, 1]
            digit = moves[sweep, move, 2]
            for lane in range(lanes):
                chains.random_states[lane] += _GOLDEN_GAMMA
                random_words[lane] = np.int64(_random_word(chains.random_states[lane]))
            for lane in range(lanes):
                shifts[lane] = _proposed_shift(
                    random_words[lane], gaps[before, lane], gaps[after, lane], digit
                )
            _shift_run(planes, cards_before, before, after, shifts, shifted, changes, scratch)
            _score_planes(shifted, scores, proposed, scratch)
            for lane in range(lanes):
                is_accepted = _is_accepted(random_words[lane], score[lane], proposed[lane], beta)
                is_made[lane] = -np.int64(is_accepted)  # All ones, to serve as a mask.
            for lane in range(lanes):
                score[lane] += (proposed[lane] - score[lane]) & is_made[lane]
            for lane in range(lanes):
                gaps[before, lane] += shifts[lane] & is_made[lane]
            for lane in range(lanes):
                gaps[after, lane] -= shifts[lane] & is_made[lane]
            for bit in range(k):
                for word in range(words):
                    for lane in range(lanes):
                        change = changes[bit, word, lane] & np.uint64(is_made[lane])
                        planes[bit, word, lane] ^= change


@with_kernel(_anneal_loops)
def anneal(chains: Chains, scores: Scores, moves: Ints, betas: Ints, step: int) -> None:
    """Take `chains` in place from the first of `betas` to the last, adding to their log weights.

    `moves` holds sweeps, which are taken in turn, one at each new beta. `step` is the number made
    so far. A move is the gap before a run of cards, the gap after it, and the digit to shift.
    """
    labels = labels_of(chains)
    positions = chains.positions
    gaps = chains.gaps
    score = score_of(labels, positions, scores)
    for index in range(1, len(betas)):
        stop_if_cancelled()
        beta = betas[index]
        chains.log_weights[:] += _tempered(score, beta) - _tempered(score, betas[index - 1])
        for before, after, digit in moves[(step + index) % len(moves)].tolist():
            chains.random_states[:] += _GOLDEN_GAMMA
            word = _random_word(chains.random_states).view(np.int64)
            shift = _proposed_shift(word, gaps[before], gaps[after], digit)
            shifted = labels.copy()
            shifted[:, before:after] += shift[:, None]
            proposed = score_of(shifted, positions, scores)
            is_accepted = _is_accepted(word, score, proposed, beta)
            score = np.where(is_accepted, proposed, score)
            shift = np.where(is_accepted, shift, 0)
            labels[:, before:after] += shift[:, None]
            gaps[before] += shift
            gaps[after] -= shift


@kernel_helper
def _fill_planes(chains: Chains, planes: Ints, cards_before: Ints) -> None:
    """Fill in the labels' planes, and for each gap a mask of where the cards before it lie."""
    k, words, lanes = planes.shape
    for lane in range(lanes):
        slack = 0
        for card in range(len(cards_before) - 1):
            slack += chains.gaps[card, lane]
            label = chains.least_labels[lane, card] + slack
            word = chains.positions[lane, card] >> 6
            place = np.uint64(chains.positions[lane, card] & 63)
            for bit in range(k):
                planes[bit, word, lane] |= np.uint64((label >> bit) & 1) << place
            for each_word in range(words):
                cards_before[card + 1, each_word, lane] = cards_before[card, each_word, lane]
            cards_before[card + 1, word, lane] |= _ONE << place


@kernel_helper
def _shift_run(
    planes: Ints,
    cards_before: Ints,
    before: int,
    after: int,
    shifts: Ints,
    shifted: Ints,
    changes: Ints,
    scratch: Ints,
) -> None:
    """Add `shifts` to the labels of a run. Fill in the `shifted` planes, and their `changes`."""
    k, words, lanes = planes.shape
    for word in range(words):
        runs = scratch[0, word]
        carries = scratch[1, word]
        for lane in range(lanes):
            runs[lane] = cards_before[before, word, lane] ^ cards_before[after, word, lane]
            carries[lane] = 0
        for bit in range(k):
            for lane in range(lanes):
                added = runs[lane] & np.uint64(-((shifts[lane] >> bit) & 1))
                plane = planes[bit, word, lane]
                carry = carries[lane]
                changes[bit, word, lane] = added ^ carry
                shifted[bit, word, lane] = plane ^ added ^ carry
                carries[lane] = (plane & added) | (carry & (plane ^ added))


@kernel_helper
def _score_planes(planes: Ints, scores: Scores, score: Ints, scratch: Ints) -> None:
    """Fill in each lane's `score`, undoing the riffles in `planes` from the last to the first."""
    k, words, lanes = planes.shape
    n = scores.by_cut.shape[1] - 1
    last_place = np.uint64((n - 1) & 63)
    cuts = scratch[0, 0]
    for lane in range(lanes):
        score[lane] = 0
    for bit in range(k):
        switch = scores.switch[bit]
        top = scores.top[bit]
        bottom = scores.bottom[bit]
        for lane in range(lanes):
            last = planes[bit, words - 1, lane]
            switches = count_bits((last ^ (last >> _ONE)) & ((_ONE << last_place) - _ONE))
            ends = top & (np.int64(planes[bit, 0, lane] & _ONE) - 1)
            ends += bottom & -np.int64(last >> last_place)
            score[lane] += switch * switches + ends
            cuts[lane] = n - count_bits(last)
        for word in range(words - 1):
            for lane in range(lanes):
                sides = planes[bit, word, lane]
                following = (sides >> _ONE) | (planes[bit, word + 1, lane] << np.uint64(63))
                score[lane] += switch * count_bits(sides ^ following)
                cuts[lane] -= np.uint64(count_bits(sides))
        for lane in range(lanes):
            score[lane] += scores.by_cut[bit, cuts[lane]]
        if words > 1:
            _undo_long_riffle(planes, bit, scratch)
            continue
        for earlier in range(bit + 1, k):
            for lane in range(lanes):
                sides = planes[bit, 0, lane]
                plane = planes[earlier, 0, lane]
                lower = compress_bits(plane, sides) << (cuts[lane] & np.uint64(63))
                planes[earlier, 0, lane] = compress_bits(plane, ~sides) | lower


@kernel_helper
def _undo_long_riffle(planes: Ints, bit: int, scratch: Ints) -> None:
    """Sort the planes above `bit` by that one, where each has several words.

    ``scratch[0, 0]`` holds the cuts.
    """
    k, words, lanes = planes.shape
    lower_starts = scratch[0]
    top_starts = scratch[1]
    lower_cards = scratch[2]
    top_cards = scratch[3]
    for lane in range(lanes):
        top_starts[0, lane] = 0
    for word in range(1, words):
        for lane in range(lanes):
            from_lower = np.uint64(count_bits(planes[bit, word - 1, lane]))
            lower_starts[word, lane] = lower_starts[word - 1, lane] + from_lower
            top_starts[word, lane] = top_starts[word - 1, lane] + np.uint64(64) - from_lower
    for earlier in range(bit + 1, k):
        for word in range(words):
            for lane in range(lanes):
                sides = planes[bit, word, lane]
                plane = planes[earlier, word, lane]
                lower_cards[word, lane] = compress_bits(plane, sides)
                top_cards[word, lane] = compress_bits(plane, ~sides)
                planes[earlier, word, lane] = 0
        # Cards of the top packet can only move up, and those of the lower one only down.
        for word in range(words):
            for source in range(word, words):
                for lane in range(lanes):
                    part = _part_in(word, top_cards[source, lane], top_starts[source, lane])
                    planes[earlier, word, lane] |= part
            for source in range(word + 1):
                for lane in range(lanes):
                    part = _part_in(word, lower_cards[source, lane], lower_starts[source, lane])
                    planes[earlier, word, lane] |= part


@kernel_helper
def _part_in(word: int, bits: np.uint64, start: np.uint64) -> np.uint64:
    """Return what falls in one `word` of a plane, of `bits` that begin at place `start`."""
    offset = np.int64(start) - 64 * word
    if 0 <= offset < 64:
        return bits << np.uint64(offset)
    if -64 < offset < 0:
        return bits >> np.uint64(-offset)
    return np.uint64(0)
