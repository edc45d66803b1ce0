"""How `analyze`, `compare` and `mixing` answer a magician, who wants the shuffle not to mix."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from shufflestats.analyzers.location_trick import TrickChance
from shufflestats.core import terms
from shufflestats.core.document import Document
from shufflestats.core.layout import Answer, Grid, capitalized
from shufflestats.stats.estimate import Estimate

_PREMISES = (
    "You know the starting order, the top card goes back near the middle, and you look for it as "
    "after riffles."
)


def is_only_the_trick(results: Collection[Any]) -> bool:
    """Tell whether the location trick is all that some analyzers' results are of."""
    return [type(getattr(one, "headline", None)) for one in results] == [TrickChance]


def after_routines(chances: Mapping[str, Estimate]) -> Document:
    """Return how often the trick works after each of some routines."""
    (routine, first), *others = chances.items()
    if not others:
        verdict = f"After {routine}, the location trick works in {_share(first)} of tries."
        return _screen(verdict, first, None, "The margin is 95% confident.")
    chances = dict(sorted(chances.items(), key=lambda item: -item[1].value))
    reliable = [routine for routine, chance in chances.items() if _is_reliable(chance)]
    verdict = "The location trick is not shown to work more often than not after any of these."
    if reliable:
        which = "each of these" if len(reliable) == len(chances) else "; ".join(reliable)
        verdict = f"The location trick works more often than not after {which}."
    rows = [[routine, *_cells(chance)] for routine, chance in chances.items()]
    return _screen(verdict, first, Grid(["routine", "trick works", "95% margin"], rows))


def after_repeats(
    by_routine: Mapping[str, Sequence[Estimate]], verdicts: Sequence[str], rows: int
) -> Document:
    """Return some `verdicts`, over about so many `rows` of how often the trick works by repeats."""
    steps = max(map(len, by_routine.values()))
    # The first steps one by one, later ones ever further apart, and where the trick gives out.
    spread = np.maximum(np.geomspace(1, steps, rows).round(), np.arange(1, rows + 1))
    edges = {_survives(chances) + past for chances in by_routine.values() for past in (0, 1)}
    shown = [step for step in range(1, steps + 1) if step in spread or step in edges]
    columns = {"repeats": [f"{step:,}" for step in shown]}
    for routine, chances in by_routine.items():
        heading = "trick works" if len(by_routine) == 1 else routine
        columns[heading] = [_share(chances[at - 1]) if at <= len(chances) else "" for at in shown]
    verdict = " ".join(f"{capitalized(one)}." for one in verdicts)
    scale = "To survive is to work more often than not, beyond the 95% margin."
    return _screen(verdict, next(iter(by_routine.values()))[0], Grid.of({}, columns), scale)


def survival_text(chances: Sequence[Estimate], amount: Callable[[int], str]) -> str:
    """Return a clause on how many repeats the trick survives. `amount` puts those in words."""
    most = _survives(chances)
    works = f"it then works in {chances[max(most - 1, 0)].value:.1%} of tries"
    if not most:
        text = f"is not shown to survive {amount(1)}: {works}"
    elif most == len(chances):
        text = f"survives {amount(most)}, the most that were tried: {works}"
    else:
        text = (
            f"survives {amount(most)}: {works}, and after {most + 1:,} in {chances[most].value:.1%}"
        )
    # A routine that comes round, as faros do, can bring the trick back.
    later = [step for step, one in enumerate(chances, 1) if step > most and _is_reliable(one)]
    return f"the location trick {text}" + (f", but it does survive {later[0]:,}" if later else "")


def _is_reliable(chance: Estimate) -> bool:
    return chance.value - chance.margin > 0.5


def _survives(chances: Sequence[Estimate]) -> int:
    """Return the most repeats up to which the trick is shown to work more often than not."""
    return next((at for at, one in enumerate(chances) if not _is_reliable(one)), len(chances))


def _cells(chance: Estimate) -> list[str]:
    return [chance.written(chance.value), chance.written_margin]


def _share(chance: Estimate) -> str:
    return " ± ".join(_cells(chance))


def _screen(verdict: str, chance: Estimate, table: Grid | None, scale: str = "") -> Document:
    guess = f"A blind guess, or a fair shuffle, gives 1 in {round(1 / chance.fair):,}"
    answer = Answer(verdict, [f"{guess} ({chance.fair:.2%})."])
    return Document(answer, table, [scale, _PREMISES], terms=[terms.LOCATION_TRICK])
