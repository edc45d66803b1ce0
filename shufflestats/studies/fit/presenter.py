"""The words, tables and picture of a `Fit`."""

import math

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section, briefly, in_full
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable, pictures_among
from shufflestats.core.layout import Answer, Grid, Tone, capitalized, counted, listing, plural
from shufflestats.distance.assessment import Verdict
from shufflestats.distance.curve import Curve
from shufflestats.result import Presenter
from shufflestats.stats.estimate import rounded_down, rounded_up
from shufflestats.studies.common.assessment_wording import (
    DISTANCE_METHOD,
    for_play_lead,
    standard_text,
    verdict_text,
    watched,
)
from shufflestats.studies.common.curve_wording import (
    doubt_text,
    least_text,
    mark_text,
    needs_grid,
    needs_of,
    scale_options,
)
from shufflestats.studies.fit.curves import REFITS
from shufflestats.studies.fit.result import Fit

_FEW_SHUFFLES = 30
_MEANINGS = {
    "cut": "the mean cut, as a share of the deck",
    "spread": "how much the cut varies",
    "switch": "leaning to change hands (ideal 1)",
    "top": "leaning to keep the top card (ideal 1)",
    "bottom": "leaning to keep the bottom card (ideal 1)",
    "lower_first": "the chance that the lower packet leads",
    "lead": "the mean cards that a packet leads by",
    "run": "the mean cards in each later run",
    "p": "the chance of parting two cards",
}
_METHOD = "A fit is by maximum likelihood, with 95% intervals. Its curve is the fitted model's."


class FitPresenter(Presenter[Fit], of=Fit):
    """Says how many of these shuffles it takes, and then gives the fitted model and its curve."""

    title = "How good are these shuffles?"

    def document(self) -> Document:
        fit = self.result
        own = fit._curves.curve.judged_for_enough
        curves = [own] if fit.for_any is None else [fit.for_any._curve, own]
        needs = needs_of(curves)
        exhibits = self.exhibits("fit")
        verdict, tone = self._what_to_do(curves[0])
        mark = mark_text(own, lambda times: counted(times, fit.noun))
        habit = fit.costliest_habit
        lines = [
            f"The habit that costs most: {habit}." if habit else "",
            f"{capitalized(mark)}.",
        ]
        is_rough = fit.shuffles < _FEW_SHUFFLES
        return Document(
            Answer(verdict, lines, tone),
            needs_grid(needs, plural(fit.noun)),
            [
                f"{self._opening()} in {fit.source}, as {fit.routine}.",
                f"So few {plural(fit.noun)} leave the fit rough." if is_rough else "",
                "The numbers do not allow for the error of that fit: record more to be sure.",
                doubt_text(needs),
                *briefly(fit.notes),
            ],
            pictures_among(exhibits)[0],
            [terms.DISTANCE],
            [
                Section(f"The fit to {fit.source}", [*self._model(), in_full(fit.notes)]),
                Section(
                    f"The whole deck after these {plural(fit.noun)}{self._on_which_deck()}",
                    [Gallery(exhibits), *self._curve_parts(), standard_text(curves[0].criterion)],
                ),
            ],
            [_METHOD, *DISTANCE_METHOD],
            fit.source,
        )

    def _what_to_do(self, curve: Curve) -> tuple[str, Tone]:
        """Return how many of these shuffles are enough by a curve, or the least that it takes."""
        fit, criterion = self.result, curve.criterion
        lead = f"On {counted(fit.cards, 'card')},"
        if criterion.standard:
            lead = f"{for_play_lead(criterion, fit.cards)},"
        these = f"of these {plural(fit.noun)}"
        if curve.enough is None:
            return f"{lead} it takes {least_text(curve)} {these} {watched(criterion)}.", Tone.BAD
        enough = verdict_text(criterion, Verdict.ENOUGH)
        return (
            f"{lead} do {curve.enough:,} {these}. By a model of them, that is {enough}.",
            Tone.GOOD,
        )

    def _opening(self) -> str:
        shuffles = counted(self.result.shuffles, self.result.noun)
        if len(self.result.sizes) <= 1:
            return f"Fitted to {shuffles} of {counted(self.result.cards, 'card')}"
        sizes = listing([f"{count:,} of {n:,} cards" for n, count in self.result.sizes.items()])
        return f"Fitted to {shuffles} ({sizes})"

    def _on_which_deck(self) -> str:
        return f" on {self.result.cards:,} cards" if len(self.result.sizes) > 1 else ""

    def _model(self) -> list[Part]:
        """Return the parameters, and plain figures of the records beside the model's."""
        parameters = [
            [str(name), _MEANINGS.get(str(name), "cards"), f"{value:.3g}", _interval(low, high)]
            for name, value, low, high in self.result.table.itertuples()
        ]
        figures = []
        for name, *values in self.result.figures.itertuples():
            figures.append([str(name), *(f"{value:.2f}" for value in values)])
        return [
            Grid(["parameter", "meaning", "estimate", "95% interval"], parameters, text_columns=2),
            Grid(["figure", *self.result.figures.columns], figures),
            *self._held_out(),
            Glosses(*([terms.IDEAL_RIFFLE] if "ideal" in self.result.figures else [])),
            Glosses(*([terms.BIT] if self._held_out() else [])),
        ]

    def _curve_parts(self) -> list[Part]:
        return [
            self._curve_grid(),
            f"at least, at most: the fitted model's distance, 99% confident together. The second "
            "is worked out only near the classic mark, and holds for every later row. The "
            f"refits column is the range of the first over {REFITS} refits. "
            f"Seed {self.result.seed}.",
            Glosses(terms.DISTANCE, terms.REFITS),
            Glosses(*([terms.IDEAL_RIFFLE] if "ideal" in self.result.curve else [])),
            self._habit_sentence(),
            Glosses(*([terms.LOWER_BOUND] if self.result.costliest_habit else [])),
        ]

    def _held_out(self) -> list[str]:
        """Return a paragraph on how well the model predicts riffles left out of the fit, if any."""
        if math.isnan(self.result.gain):
            return []
        way = "better" if self.result.gain >= 0 else "worse"
        claim = (
            f"It predicts {plural(self.result.noun)} that were left out of the fit {way} than the "
            f"ideal riffle does, by {abs(self.result.gain):.2f}"
        )
        if math.isnan(self.result.gain_margin):
            return [f"{claim} bits each. They are too few to give that a margin."]
        claim += f" ± {self.result.gain_margin:.2f} bits each."
        if abs(self.result.gain) <= self.result.gain_margin:
            claim += " That could be chance."
        return [claim]

    def _curve_grid(self) -> Grid:
        # Of the steps that leave the deck quite unmixed, only the last is worth a row.
        unmixed_steps = int((self.result.curve["low"] > 0.99).sum())
        shown = self.result.curve.iloc[max(unmixed_steps - 1, 0) :]
        columns = {
            "shuffles": [f"{step:,}" for step in shown.index],
            "at least": [rounded_down(lower) for lower in shown["lower"]],
            "at most": [rounded_up(upper) for upper in shown["upper"]],
            "refits": [
                f"{rounded_down(low)} to {rounded_down(high)}"
                for low, high in zip(shown["low"], shown["high"], strict=True)
            ],
        }
        if "ideal" in shown:
            columns["ideal riffle"] = [f"{distance:.3f}" for distance in shown["ideal"]]
        return Grid(list(columns), list(zip(*columns.values(), strict=True)))

    def _habit_sentence(self) -> str:
        habit = self.result.costliest_habit
        if habit is None:
            return "No one habit stands out as costly."
        step = self.result._curves.step
        with_habit = self.result.curve["lower"][step]
        without = self.result.habits["lower"][habit]
        return (
            f"Without {habit}, the lower bound after "
            f"{counted(step, self.result.noun)} falls from {with_habit:.2f} to {without:.2f}."
        )

    def exhibits(self, name: str = "") -> list[Exhibit]:
        parameters = StoredTable(name, self.result.table)
        curve = StoredTable("curve", self.result.curve, part_of=parameters)
        caption = "The fitted model's distance from fair"
        return [
            parameters,
            StoredTable("figures", self.result.figures, part_of=parameters),
            StoredTable("habits", self.result.habits, part_of=parameters),
            Picture(
                "fitted_curve",
                caption,
                [curve],
                {"title": self._opening(), **scale_options(self.result._curves.curve)},
            ),
        ]


def _interval(low: float, high: float) -> str:
    return f"{low:.3g} or more" if math.isinf(high) else f"{low:.3g} to {high:.3g}"
