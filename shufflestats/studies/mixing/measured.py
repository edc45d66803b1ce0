"""The result of `mixing` by separation or information, and its words and picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from functools import partial
from typing import Any

import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Picture, StoredTable
from shufflestats.core.layout import Answer, Grid, Note, capitalized
from shufflestats.core.limits import MAX_STEPS
from shufflestats.distance.assessment import USUAL_THRESHOLD
from shufflestats.distance.measures import USUAL_THRESHOLDS, Basis, Figure, MeasureCurve
from shufflestats.exact.repeats import Measure
from shufflestats.stats.power import ALPHA
from shufflestats.studies.common.assessment_wording import seconds_cell
from shufflestats.studies.common.wording import conditions, start_glosses
from shufflestats.studies.mixing.answers import amount
from shufflestats.studies.mixing.presenter import MixingPresenter
from shufflestats.studies.mixing.request import checked_threshold_of
from shufflestats.studies.mixing.result import Mixing

_ROWS_ON_A_SCREEN = 12
_MOST_ROWS = 30
# Exact figures are accurate to this, and smaller ones may be only rounding.
_ACCURACY = 1e-9
_CONFIDENT = f"{1 - ALPHA:.0%} confident"
_FOR_ENOUGH = "For what is enough, leave out --measure."
_TERMS = {Measure.SEPARATION: terms.SEPARATION, Measure.INFORMATION: terms.INFORMATION}
_MEANINGS = {
    Measure.SEPARATION: "Separation is the share of its fair chance that the rarest order lacks.",
    Measure.INFORMATION: "Information is how much of the order can still be predicted.",
}
_METHODS = {
    Measure.SEPARATION: "Where the separation is not exact, it is at least the distance; and it "
    "is 1 if the repeats have too few outcomes to reach every order.",
    Measure.INFORMATION: "Where the information is not exact, it is at least that of the "
    "unshuffled deck, less the randomness that the repeats use; and at least what any deck has "
    "at the same distance from fair.",
}
_BOUNDS_METHOD = (
    f"The bounds of one curve are {_CONFIDENT} all together. They may be far below the truth, so "
    "they rank no routines. An upper end is the exact figure of cards that all differ."
)


@dataclass(frozen=True, eq=False, repr=False)
class MeasuredMixing(Mixing):
    """A `Mixing` whose table, thresholds and answers are those of another `measure`."""

    _measured: MeasureCurve

    @property
    def for_any(self) -> None:
        """None: a game is judged by the distance alone."""
        return None

    @property
    def _answering(self) -> MeasureCurve:
        return self._measured

    def _own_data(self) -> dict[str, Any]:
        return {"threshold": self._measured.threshold}

    def _judged_by(self, threshold: float | None) -> "MeasuredMixing":
        if threshold is None:
            return self
        checked = checked_threshold_of(self.measure, threshold)
        return replace(self, _measured=replace(self._measured, threshold=checked))


def measured(mixing: Mixing, curve: MeasureCurve) -> MeasuredMixing:
    """Return the result of a measure's `curve`, which comes from the same run as `mixing`."""
    rows = [
        (one.exact, one.lower, one.upper, one.basis.value, one.confidence) for one in curve.figures
    ]
    table = pd.DataFrame(
        rows, mixing.table.index, ["exact", "lower", "upper", "basis", "confidence"]
    )
    own: dict[str, Any] = {"measure": curve.measure.value, "table": table, "resolution": math.nan}
    return MeasuredMixing(**(vars(mixing) | own), _measured=curve)


class MeasuredPresenter(MixingPresenter, of=MeasuredMixing):
    """Says how fast a measure falls. Several curves share one table and one picture."""

    title = "How fast is the old order lost?"
    result: MeasuredMixing
    results: list[MeasuredMixing]  # type: ignore[assignment]

    def shares_document_with(self, other: Any) -> bool:
        is_alike = other.measure == self.result.measure and super().shares_document_with(other)
        return bool(is_alike and other._measured.threshold == self.result._measured.threshold)

    def answer(self) -> str:
        """Return in a few words how many repeats bring the measure below its threshold."""
        mixing, curve = self.result, self.result._measured
        aim = _aim(curve)
        if curve.enough == 0:
            return f"no shuffle is needed to bring {aim}"
        if curve.enough is None and mixing.is_fixed:
            return f"no repeats of {mixing.routine} bring {aim}: it has no chance in it"
        if curve.at_least == 1 and curve.enough is None:
            return f"nothing shows how many repeats of {mixing.routine} bring {aim}"
        return f"it takes {_repeats_text(curve, partial(amount, mixing))} to bring {aim}"

    def _screen(self) -> Document:
        first, curve = self.result, self.result._measured
        leading = next((one for one in self.results if one.enough() is not None), first)
        used = [_TERMS[curve.measure], *([terms.DISTANCE] if self._implies_enough else [])]
        if len(self.results) == 1:
            table, glosses = _grid(first, _in_brief(first))
            used += glosses.terms
        else:
            used.append(terms.ROUTINE)
            table = Grid.of(
                {"routine": [one.routine for one in self.results]},
                {
                    "repeats": [_repeats_cell(one) for one in self.results],
                    "seconds each": [seconds_cell(one.seconds) for one in self.results],
                },
            )
        meaning = _MEANINGS[curve.measure]
        if curve.measure is Measure.INFORMATION:
            meaning += f" Unshuffled, it is {curve.most:,.2f} bits; fair, 0."
        answer = Answer(f"{capitalized(leading.answer())}.", [self._what_follows(), meaning])
        return Document(answer, table, terms=used)

    def _with_details(self, screen: Document, pictures: list[Picture]) -> Document:
        sections = []
        for one in self.results:
            grid = _grid(one, _spread(one._measured.figures, _MOST_ROWS))
            parts: list[Part] = [*grid, Note(f"{conditions(one)}."), start_glosses(one)]
            sections.append(Section(f"{one.measure.title()} by repeats of {one.routine}", parts))
        if all(one.table["exact"].notna().all() for one in self.results):
            return replace(screen, sections=sections)
        method = _METHODS[self.result._measured.measure], _BOUNDS_METHOD, Glosses(terms.DISTANCE)
        return replace(screen, sections=sections, method=method)

    @property
    def _implies_enough(self) -> bool:
        """Whether every routine gets below a threshold that leaves the distance small too."""
        curve = self.result._measured
        is_strict = curve.threshold <= USUAL_THRESHOLDS[curve.measure]
        return is_strict and all(one.enough() is not None for one in self.results)

    def _what_follows(self) -> str:
        """Return a sentence that keeps these repeats from passing for those that are enough."""
        if any(_is_open(one) for one in self.results):
            return f'"At least" may be far more, so a falling bound proves nothing. {_FOR_ENOUGH}'
        if not self._implies_enough:
            return _FOR_ENOUGH
        return f"The distance is then below {USUAL_THRESHOLD:g}, which is enough; fewer may be too."

    def _pictures_of(self, stored: list[StoredTable]) -> list[Picture]:
        curve = self.result._measured
        options = {
            "names": [one.routine for one in self.results],
            "measure": curve.measure.value,
            "threshold": curve.threshold,
            "most": curve.most,
        }
        caption = f"{capitalized(curve.measure)} by repeats"
        return [Picture("measure_curves", caption, stored, options)]


def _aim(curve: MeasureCurve) -> str:
    bits = " bit" if curve.threshold == 1 else " bits"
    unit = bits if curve.measure is Measure.INFORMATION else ""
    return f"the {curve.measure} below {curve.threshold:g}{unit}"


def _is_open(mixing: MeasuredMixing) -> bool:
    """Tell whether all that is known of the repeats is a lower bound."""
    return mixing.enough() is None and not mixing.is_fixed and mixing.at_least() <= MAX_STEPS


def _repeats_text(curve: MeasureCurve, written: Callable[[int], str] = "{:,}".format) -> str:
    """Return what is known of the repeats that it takes, with their number `written` in words."""
    if curve.enough is not None and curve.at_least >= curve.enough:
        return f"{written(curve.enough)} ({_CONFIDENT if curve.needed is None else 'exact'})"
    if curve.at_least > MAX_STEPS:
        return f"more than {written(MAX_STEPS)} (exact)"
    most = "" if curve.enough is None else f" and at most {curve.enough:,}"
    return f"at least {written(curve.at_least)} ({_CONFIDENT}){most}"


def _repeats_cell(mixing: MeasuredMixing) -> str:
    is_never = mixing.is_fixed and mixing.enough() is None
    return "never" if is_never else _repeats_text(mixing._measured)


def _in_brief(mixing: MeasuredMixing) -> list[Figure]:
    """Return the steps that the user asked for, or else a few that show the measure falling."""
    curve = mixing._measured
    if mixing._has_own_steps:
        return _spread(curve.figures, _MOST_ROWS)
    unmixed = sum(one.lower >= curve.most - _ACCURACY for one in curve.figures)
    falling = curve.figures[max(unmixed - 1, 0) :]
    last = max(curve.enough or curve.at_least, falling[0].repeats)
    return _spread(tuple(one for one in falling if one.repeats <= last), _ROWS_ON_A_SCREEN)


def _spread(figures: tuple[Figure, ...], rows: int) -> list[Figure]:
    """Return at most so many `rows` of some figures, evenly spaced from the first to the last."""
    stride = max(math.ceil((len(figures) - 1) / (rows - 1)), 1)
    return [*figures[:-1:stride], figures[-1]]


def _grid(mixing: MeasuredMixing, figures: list[Figure]) -> tuple[Grid, Glosses]:
    curve = mixing._measured
    heading = "bits left" if curve.measure is Measure.INFORMATION else "separation"
    grid = Grid.of(
        {
            "repeats": [f"{one.repeats:,}" for one in figures],
            heading: [_figure_cell(one, curve) for one in figures],
            "basis": list(map(_basis_cell, figures)),
        },
        {"seconds": [seconds_cell(one.repeats * mixing.seconds) for one in figures]},
    )
    return grid, Glosses(*(terms.DISTANCE for one in figures if one.basis is Basis.DISTANCE))


def _figure_cell(figure: Figure, curve: MeasureCurve) -> str:
    if figure.lower == figure.upper:
        return _written(figure.lower, ROUND_HALF_EVEN)
    lower = _written(figure.lower, ROUND_FLOOR)
    if figure.upper < curve.most:
        return f"{lower} to {_written(figure.upper, ROUND_CEILING)}"
    return f"at least {lower}"


def _written(number: float, rounding: str) -> str:
    """Return a number to four digits, rounded so that a bound is still a bound."""
    accurate = Decimal(number).quantize(Decimal(str(_ACCURACY)), rounding)
    return f"{Context(4, rounding).create_decimal(accurate):,f}" if accurate else "0"


def _basis_cell(figure: Figure) -> str:
    if figure.basis is Basis.EXACT:
        return figure.basis.value
    return f"{figure.basis} ({'certain' if figure.confidence == 1 else _CONFIDENT})"
