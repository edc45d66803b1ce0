"""What can be read off the parts of a routine: its single steps, assumptions and caveats."""

from collections.abc import Iterator

from shufflestats.shuffles.base import InTurn, Shuffle, consecutive_parts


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
    if not (names and isinstance(routine, InTurn)):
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
