"""The result of `mixing` for a magician, who wants the location trick to outlast the shuffle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shufflestats.analyzers.location_trick import PREMISES, guess_text, is_reliable, share_text
from shufflestats.core import terms
from shufflestats.core.document import Document
from shufflestats.core.exhibits import Picture, StoredTable
from shufflestats.core.layout import Answer, Grid, capitalized
from shufflestats.stats.estimate import Estimate
from shufflestats.studies.common.curve_wording import enough_text
from shufflestats.studies.mixing.answers import amount
from shufflestats.studies.mixing.presenter import MixingPresenter
from shufflestats.studies.mixing.result import Mixing

_ROWS = 10
_ROWS_ASKED_FOR = 30


@dataclass(frozen=True, eq=False, repr=False)
class TrickMixing(Mixing):
    """A `Mixing` by the location trick alone, which `survives` so many repeats."""

    survives: int


def with_survival(mixing: Mixing) -> TrickMixing:
    """Return a curve with the most repeats up to which the trick is shown to be reliable."""
    survives = [*map(is_reliable, mixing._figures), False].index(False)
    return TrickMixing(**vars(mixing), survives=survives)


class TrickPresenter(MixingPresenter, of=TrickMixing):
    """Says how many repeats the trick survives, and then how many are enough to defeat it."""

    result: TrickMixing
    results: list[TrickMixing]  # type: ignore[assignment]
    _gives_seconds = False

    def answer(self) -> str:
        return "; ".join([f"the location trick {_survival(self.result)}", *_defeat(self.result)])

    def _screen(self) -> Document:
        curves = self.results
        rows = _ROWS_ASKED_FOR if self.result._has_own_steps else _ROWS
        steps = max(len(one._figures) for one in curves)
        # The first steps one by one, later ones ever further apart, and where the trick gives out.
        spread = np.maximum(np.geomspace(1, steps, rows).round(), np.arange(1, rows + 1))
        edges = {one.survives + past for one in curves for past in (0, 1)}
        shown = [step for step in range(1, steps + 1) if step in spread or step in edges]
        columns = {"repeats": [f"{step:,}" for step in shown]}
        for one in curves:
            heading = "trick works" if len(curves) == 1 else one.routine
            columns[heading] = [_cell(one._figures, step) for step in shown]
        lines = [guess_text(self.result._figures[0])]
        if len(curves) == 1:
            lines += [f"{capitalized(clause)}." for clause in _defeat(self.result)]
        answer = Answer(f"The location trick {'. It '.join(map(_survival, curves))}.", lines)
        closing = ["To survive is to work more often than not, beyond the 95% margin.", PREMISES]
        return Document(answer, Grid.of({}, columns), closing, terms=[terms.LOCATION_TRICK])

    def _pictures_of(self, stored: list[StoredTable]) -> list[Picture]:
        *distances, figure = super()._pictures_of(stored)
        return [figure.with_options(title="How often the trick works"), *distances]


def _survival(mixing: TrickMixing) -> str:
    """Return "survives 3 riffles", and how often it works there and one repeat later."""
    chances, most = mixing._figures, mixing.survives
    works = f"it then works in {chances[max(most - 1, 0)].value:.1%} of tries"
    if most == len(chances):
        return f"survives at least {amount(mixing, most)}, the most that were tried: {works}"
    if most:
        after = f"and after {most + 1:,} in {chances[most].value:.1%}"
        text = f"survives {amount(mixing, most)}: {works}, {after}"
    else:
        text = f"is not shown to survive {amount(mixing, 1)}: {works}"
    # A routine that comes round, as faros do, can bring the trick back.
    later = [step for step, one in enumerate(chances, 1) if step > most and is_reliable(one)]
    return f"{text}, but it does survive {later[0]:,}" if later else text


def _defeat(mixing: TrickMixing) -> list[str]:
    """Return any clause on `Mixing.enough`, lest that pass for what the trick survives."""
    curve = mixing._curve
    # A trick that does worse than a guess is far from fair too, but needs no defeating.
    if curve.enough is None or not mixing.survives:
        return []
    aim = f"within {curve.criterion.threshold:g} of a guess"
    return [f"to bring it {aim}, {enough_text(curve)}"]


def _cell(chances: Sequence[Estimate], step: int) -> str:
    return share_text(chances[step - 1]) if step <= len(chances) else ""
