"""A beam search for good series of moves. It only proposes: its figures certify nothing."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shufflestats.distance.counting import has_very_few_outcomes, outcome_bits
from shufflestats.distance.reading_meter import ReadingMeter
from shufflestats.engine.progress import progress_bar
from shufflestats.engine.runner import Chunk, Runner
from shufflestats.engine.shuffled import Shuffled
from shufflestats.studies.advise.moves import SLACK, Move, Series, changes_in, seconds_of

# The time is cut into at most this many slots, and so many series go on from each.
_SLOTS = 24
_BEAM_WIDTH = 2
# The decks that every series is tried on: for each of the pilot's, and at most in cards.
_DECKS_FOR_EACH_OF_THE_PILOT = 2.5
_MOST_CARDS = 3_500_000
_FEWEST_DECKS = 300
# The nominal seconds that the whole search may take on one thread.
_MOST_SECONDS = 15
# Each change of move must earn this share of the distance, so that routines stay easy to remember.
_COST_OF_A_CHANGE = 0.04
# A series goes on only if it is nearly as good as the best quicker one.
_TOLERANCE = 1.1


@dataclass(frozen=True)
class Proposal:
    """A `series` of moves, with estimates of the `worst` and the `typical` reading's distance."""

    series: Series
    worst: float
    typical: float

    @property
    def score(self) -> float:
        """What the search keeps low. Early on the worst reading is near 1 whatever is done."""
        return (self.worst + self.typical) * (1 + _COST_OF_A_CHANGE * changes_in(self.series))


@dataclass(frozen=True)
class _Node:
    """A proposal with the decks that it leaves, chunk by chunk. Longer series go on from these."""

    proposal: Proposal
    decks: list[Shuffled]


def search(
    moves: Sequence[Move], meter: ReadingMeter, seconds: float, plain: Move, good_enough: float
) -> list[Proposal]:
    """Return the series of several different moves that were tried within so many `seconds`.

    Repeats of the best `plain` move always go on, so that changes to them are tried too. A series
    goes no further once it seems to be within `good_enough` of fair.
    """
    if len(moves) == 1:
        return []
    slot_seconds = max(seconds / _SLOTS, min(move.seconds for move in moves))
    last_slot = math.ceil(seconds / slot_seconds - SLACK)
    runner = _runner_for(moves, meter)
    starts = runner.map(moves[0].sampler.begin, meter.n)
    waiting: dict[int, list[_Node]] = defaultdict(list)
    waiting[0].append(_Node(Proposal((), math.inf, math.inf), starts))
    tried: list[Proposal] = []
    best_score = math.inf
    with progress_bar(None, "searching", "routines") as progress:
        while waiting:
            slot = min(waiting)
            nodes = waiting.pop(slot)
            for node in nodes:
                series = node.proposal.series
                is_plain = set(series) <= {plain}
                if node.proposal.worst < good_enough:
                    continue
                if not is_plain and node.proposal.score > _TOLERANCE * best_score:
                    continue
                for move in moves:
                    elapsed = seconds_of((*series, move))
                    if elapsed > seconds + SLACK:
                        continue
                    child = _extended(
                        node, move, meter, replace(runner, seed=runner.seed + len(tried) + 1)
                    )
                    tried.append(child.proposal)
                    progress.update()
                    later = max(math.ceil(elapsed / slot_seconds - SLACK), slot + 1)
                    if later <= last_slot:
                        waiting[later] = _kept([*waiting[later], child], plain)
            best_score = min(best_score, *(node.proposal.score for node in nodes))
    return [proposal for proposal in tried if _is_worth_proposing(proposal.series)]


def _is_worth_proposing(series: Series) -> bool:
    """Tell whether a series is mixed, and is no mere trick: a few cuts can fool every reading."""
    bits = sum(outcome_bits(move.sampler) for move in series)
    return changes_in(series) > 0 and not has_very_few_outcomes(bits, series[0].sampler.n)


def _runner_for(moves: Sequence[Move], meter: ReadingMeter) -> Runner:
    nanoseconds = sum(move.sampler.nanoseconds + meter.nanoseconds for move in moves)
    affordable = _MOST_SECONDS * 1e9 / (_SLOTS * _BEAM_WIDTH * nanoseconds)
    wanted = _DECKS_FOR_EACH_OF_THE_PILOT * meter.runner.trials
    decks = max(round(min(wanted, affordable, _MOST_CARDS / meter.n)), _FEWEST_DECKS)
    return replace(meter.with_stream("search").runner, trials=decks)


def _kept(nodes: list[_Node], plain: Move) -> list[_Node]:
    """Return the best few of the nodes in one slot, and any that only repeats the `plain` move."""
    ranked = sorted(nodes, key=lambda node: node.proposal.score)
    others = ranked[_BEAM_WIDTH:]
    return ranked[:_BEAM_WIDTH] + [node for node in others if set(node.proposal.series) == {plain}]


def _extended(node: _Node, move: Move, meter: ReadingMeter, runner: Runner) -> _Node:
    """Do one more move to the decks of a node, with the random streams of `runner`."""

    def shuffled(chunk: Chunk) -> Shuffled:
        decks[chunk.index] = move.sampler.shuffle(node.decks[chunk.index], chunk.rng())
        return decks[chunk.index]

    decks = list(node.decks)
    estimates = meter.estimates(meter.counts(shuffled, runner))
    typical = float(np.sqrt(np.mean(estimates**2)))
    return _Node(Proposal((*node.proposal.series, move), float(estimates.max()), typical), decks)
