"""How many repeats of a routine are enough for a game: the curve, and how it is shown."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from shufflestats.core.exhibits import Chapter, Gallery, Note, Picture, Section, Table
from shufflestats.core.glosses import Glosses
from shufflestats.core.layout import Block, Grid
from shufflestats.distance.game import GameCurve, GameMeter
from shufflestats.distance.sights import GameDistance
from shufflestats.engine.progress import progress_bar
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.simplify import Folded
from shufflestats.stats.power import ALPHA
from shufflestats.studies.game_text import (
    GAME_METHOD,
    GAME_SCOPE,
    WORST_CHECK,
    checks_explained,
    distance_cells,
    distance_columns,
    game_standard,
    seconds_cell,
    sights_list,
    with_seconds,
)
from shufflestats.studies.mixing_curve import Mixing
from shufflestats.studies.mixing_text import shown_steps
from shufflestats.studies.model_notes import (
    SECONDS_NOTE,
    caveats_among,
    model_fields,
    notes_on_models,
)
from shufflestats.studies.reportable import ReportContext
from shufflestats.studies.run import run_fields
from shufflestats.studies.setting import Setting


@dataclass(frozen=True, eq=False, repr=False)
class GameMixing(Mixing):
    """The distance of what a game sees after each number of repeats. It has all that `Mixing` has.

    Attributes
    ----------
    table : DataFrame
        ``lower`` and ``upper`` bound the game's distance, and ``binds`` names the analyzer that
        shows the most bias. Each analyzer has its own two ends, such as ``draws_lower``. ``value``,
        ``margin`` and ``fair`` are of the chance that players know best, which `yardstick` names.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.mixing("riffle", game="bridge", rng=1).answer()
    '9 are enough, and 8 too few'
    """

    _title: str = field(kw_only=True)
    _step: Shuffle = field(kw_only=True)
    _distances: Sequence[GameDistance] = field(kw_only=True)

    def at_least(self, threshold: float | None = None) -> int:
        return super().at_least(self._chosen(threshold))

    def _times(self, step: int) -> str:
        """Return so many repeats as a routine, with its seconds."""
        return with_seconds(str(self._step * step), step * self.seconds)

    def _opening(self) -> str:
        """Return what to do, and what that gives in chances that players know."""
        enough = self.enough()
        too_few = self._most_too_few(self._threshold)
        last = len(self.table)
        lead = f"For {self._title},"
        if enough is None and self.is_fixed:
            in_play = self._distances[0].in_play(with_telltale=True)
            return f"{lead} {self.routine} never mixes, having no chance in it: it gives {in_play}."
        if enough is None and too_few == last:
            in_play = self._distances[-1].in_play(with_telltale=True)
            return f"{lead} even {self._times(last)} is not enough: it gives {in_play}."
        if enough is None:
            verdict = f"{lead} {self._times(last)} is not shown to be enough"
            verdict += (
                f", though it gives {self._distances[-1].usual}; try more --steps or --trials."
            )
        elif enough > last:
            verdict = f"{lead} {self._times(enough)} is enough, and fewer may be."
        else:
            usual = self._distances[enough - 1].in_play(with_telltale=False)
            verdict = f"{lead} {self._times(enough)} is enough: it gives {usual}."
        if not too_few:
            return verdict
        flaw = self._distances[too_few - 1].telltale
        verdict += f" {self._step * too_few} is too few: it gives {flaw}"
        if enough is not None and enough > too_few + 1:
            fewest = self._step * (too_few + 1)
            verdict += f"; {fewest} may yet be enough, which advise or more --trials could show"
        return f"{verdict}."

    def declare_text(self) -> list[Block]:
        step = min(self.enough() or len(self.table), len(self.table))
        readings = sights_list(self._distances[step - 1], f"Each check after {self._step * step}")
        return [
            self._opening(),
            Glosses(game_standard(self._threshold)),
            self._grid(),
            checks_explained(self._distances[0].sights),
            readings,
            self._note([self]),
        ]

    def _grid(self) -> Grid:
        rows = []
        for step in shown_steps(len(self.table), self._landmarks()):
            distance = self._distances[step - 1]
            rows.append([f"{step:,}", seconds_cell(step * self.seconds), *distance_cells(distance)])
        header = ["repeats", "seconds", "distance", WORST_CHECK, *self._distances[0].sights]
        return Grid(header, rows, text_columns=len(header))

    def _note(self, curves: Sequence[Mixing]) -> Note:
        most_decks = max(distance.decks for distance in self._distances)
        notes = [
            f"{self.routine}: up to {self._conditions(most_decks)}.",
            GAME_SCOPE,
        ]
        if not math.isnan(self.seconds):
            notes.append(SECONDS_NOTE)
        return Note("\n".join(notes + notes_on_models(curves)))

    def _pictures_of(self, tables: list[Table], routines: list[str]) -> list[Picture]:
        title = f"Distance from fair, for {self._title}"
        options = {"names": routines, "threshold": self._threshold, "title": title}
        return [Picture("distance_curves", f"{title}, by repeats", tables, options)]

    def declare_chapter(self, context: ReportContext) -> Chapter:
        curves: Sequence[GameMixing] = context.group
        tables = [Table(f"mixing {curve.routine}", curve.table) for curve in curves]
        parts: list[Block | Gallery] = [
            Gallery(self._pictures_of(tables, [curve.routine for curve in curves]))
        ]
        parts += [checks_explained(self._distances[0].sights), self._note(curves)]
        details = [
            Section(f"Repeats of {curve.routine}", [curve._grid()], 3, f"{curve._full_answer()}.")
            for curve in curves
        ]
        return Chapter(
            title="How many shuffles does it take?",
            answer=[curve._opening() for curve in curves],
            fine_print=[game_standard(self._threshold), *caveats_among(curves)],
            sections=[Section(f"How many shuffles, for {self._title}", parts), *details],
            method=[GAME_METHOD],
        )


def game_mixing(
    setting: Setting, sampler: Sampler, meter: GameMeter, last_step: int, is_open_ended: bool
) -> GameMixing:
    """Measure a game's distance after each repeat up to `last_step`, or until it is settled."""
    curve = GameCurve(meter, sampler, ALPHA, last_step)
    with progress_bar(
        None if is_open_ended else last_step, str(sampler.written), "repeats"
    ) as progress:
        while len(curve.distances) < last_step and not (is_open_ended and curve.is_finished):
            curve.advance()
            progress.update()
    curve.discard_decks()
    seconds = setting.seconds(sampler.written)
    steps = pd.RangeIndex(1, len(curve.distances) + 1, name="step")
    table = pd.DataFrame(map(_row, curve.distances), steps)
    usual = curve.distances[0].usual
    return GameMixing(
        **run_fields(setting.spec, meter.runner, setting.start),
        **model_fields(sampler.written, setting.start),
        routine=str(sampler.written),
        table=table.assign(seconds=steps * seconds),
        yardstick=f"share of {usual.unit} with {usual.what}",
        is_fixed=isinstance(sampler.routine, Folded),
        resolution=curve.resolution,
        game=str(setting.game),
        seconds=seconds,
        _known=None,
        _marked=curve.marked_repeats if meter.use_exact else None,
        _readings=None,
        _unshuffled=math.nan,
        _format=".1%",
        _threshold=meter.threshold,
        _title=meter.title,
        _step=sampler.written,
        _distances=tuple(curve.distances),
    )


def _row(distance: GameDistance) -> dict[str, Any]:
    return {
        "exact": math.nan,
        "lower": distance.lower,
        "witness": distance.binding or "none",
        "value": distance.usual.value,
        "margin": distance.usual.margin,
        "fair": distance.usual.fair,
        "upper": distance.upper,
        "seen": distance.lower,
        **distance_columns(distance),
    }
