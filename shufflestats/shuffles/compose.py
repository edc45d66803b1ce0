"""Routines made of other routines: one after another, or one many times."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_NESTING, MAX_STEPS
from shufflestats.core.values import whole_number
from shufflestats.engine.batch import Decks
from shufflestats.engine.runner import stop_if_cancelled
from shufflestats.shuffles.base import Model, Part, Shuffle, apply_checked, parts_of
from shufflestats.shuffles.laws import Law, followed_by, law_power
from shufflestats.shuffles.vetting import fixed_order, laws_compose


def within_limits(steps: int, depth: int) -> tuple[int, int]:
    """Return a routine's size, unless it is past the limits."""
    if steps > MAX_STEPS:
        raise ShuffleStatsError(f"a routine may have at most {MAX_STEPS:,} steps, not {steps:,}")
    if depth > MAX_NESTING:
        raise ShuffleStatsError(f"brackets may go at most {MAX_NESTING} levels deep")
    return steps, depth


def bracketed_size(routine: Shuffle) -> tuple[int, int]:
    """Return the steps and depth of `routine` once it stands inside another."""
    steps, depth = routine._size()
    if isinstance(routine, Chain):
        depth += 1
    return steps, depth


class Series(Model, register=False):
    """A routine that does its parts to the whole deck, one after another."""

    @abstractmethod
    def _parts(self) -> tuple[Part, ...]: ...

    def check(self, n: int) -> None:
        for part in self._parts():
            part.routine.check(n)

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        shuffled = decks
        for part in self._parts():
            for _ in range(part.times):
                stop_if_cancelled()
                shuffled = apply_checked(part.routine, shuffled, rng)
        return decks.copy() if shuffled is decks else shuffled

    def permutation(self, n: int) -> Ints | None:
        order = np.arange(n)
        for part in self._parts():
            if part.times == 0:
                continue
            moved = fixed_order(part.routine, n)
            if moved is None:
                return None
            order = order[permutation_power(moved, part.times)]
        return order

    def law(self, n: int) -> Law | None:
        laws: list[Law] = []
        for part in self._parts():
            law = part.routine.law(n)
            if law is None:
                return None
            sees_shuffled_cards = bool(laws) or part.times > 1
            if sees_shuffled_cards and not laws_compose(part.routine, n):
                return None
            laws.append(law_power(law, part.times))
        return followed_by(*laws)

    def _log_prob(self, orders: Decks) -> Floats | None:
        from shufflestats.shuffles.relabelling import log_prob_of_series

        # Spell the parts out, or a user's subclass would count as one step, and be asked again.
        steps = chain(repeat(part.routine, part.times) for part in self._parts())
        return log_prob_of_series(steps, orders)

    def entropy_bound(self, n: int) -> float:
        done = [part for part in self._parts() if part.times]
        return sum((part.times * part.routine.entropy_bound(n) for part in done), 0.0)


@dataclass(frozen=True)
class Chain(Series, register=False):
    """Steps done one after another. Build it with `chain`."""

    _anonymous = True
    steps: tuple[Shuffle, ...]
    size: tuple[int, int] = field(repr=False, compare=False)

    def _parts(self) -> tuple[Part, ...]:
        return tuple(map(Part, self.steps))

    def _size(self) -> tuple[int, int]:
        return self.size

    def _as_argument(self) -> str:
        return f"({self})"

    def __str__(self) -> str:
        return ", ".join(map(str, self.steps))


@dataclass(frozen=True)
class Repeat(Series, register=False):
    """One step done several times. Build it with `repeat`."""

    _anonymous = True
    step: Shuffle
    times: int
    size: tuple[int, int] = field(repr=False, compare=False)

    def _parts(self) -> tuple[Part, ...]:
        return (Part(self.step, self.times),)

    def _size(self) -> tuple[int, int]:
        return self.size

    def __str__(self) -> str:
        return f"{self.step._as_argument()}*{self.times}"


def chain(routines: Iterable[Shuffle]) -> Shuffle:
    """Return the routine that does each of `routines` in turn."""
    parts = list(routines)
    if len(parts) == 1:
        return parts[0]
    counts, depths = zip(*(part._size() for part in parts), strict=True)
    size = within_limits(sum(counts), max(depths))
    steps: list[Shuffle] = []
    for part in parts:
        steps += part.steps if isinstance(part, Chain) else [part]
    return Chain(tuple(steps), size)


def repeat(routine: Shuffle, times: int) -> Shuffle:
    """Return the routine that does `routine` this many `times`."""
    times = whole_number("a repeat count", times, 0, MAX_STEPS)
    if isinstance(routine, Repeat):
        times *= routine.times
        routine = routine.step
    if times == 1:
        return routine
    steps, depth = bracketed_size(routine)
    return Repeat(routine, times, within_limits(max(1, steps * times), depth))


def consecutive_parts(routine: Shuffle) -> tuple[Part, ...]:
    """Return the parts that `routine` does to the whole deck in turn; none if it is one step."""
    parts = parts_of(routine)
    return parts if all(part.packet_sizes is None for part in parts) else ()


def single_steps(routine: Shuffle) -> Iterator[Shuffle]:
    """Yield the whole-deck steps of a routine one by one. A split counts as one.

    Examples
    --------
    >>> from shufflestats import parse
    >>> print(*single_steps(parse("casino, split(2, riffle*3)")))
    riffle riffle strip riffle cut split(2, riffle*3)
    """
    parts = consecutive_parts(routine)
    if not parts:
        yield routine
    for part in parts:
        if part.times:
            steps = list(single_steps(part.routine))
            for _ in range(part.times):
                yield from steps


def assumed_models(routine: Shuffle) -> tuple[str, ...]:
    """Return the names of the models in a routine whose details no measurement backs."""
    names = {routine.name} if routine._assumed else set()
    # A named series, such as `casino`, answers for its steps.
    if not (names and isinstance(routine, Series)):
        # A user's subclass of a composite may do anything with its parts, but still rests on them.
        for part in routine._parts():
            names.update(assumed_models(part.routine))
    return tuple(sorted(names))


def caveats_of(routine: Shuffle) -> tuple[str, ...]:
    """Return what must be said with any verdict on a routine, such as how long its wash lasts."""
    caveats = [routine._caveat()]
    for part in routine._parts():
        caveats += caveats_of(part.routine)
    return tuple(filter(None, dict.fromkeys(caveats)))


def permutation_power(order: Ints, times: int) -> Ints:
    """Return the order left by doing the permutation `order` this many `times`."""
    power = np.arange(len(order))
    while times:
        if times & 1:
            power = power[order]
        order = order[order]
        times >>= 1
    return power
