"""The words, tables and picture of a `Fit`."""

import math

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Grid, Heading, counted, listing, plural
from shufflestats.result import Presenter
from shufflestats.stats.estimate import rounded_down, rounded_up
from shufflestats.studies.common.assessment_wording import (
    DISTANCE_METHOD,
    NONE_ENOUGH,
    enough_text,
    for_play_lead,
    other_standard,
    standard_text,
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
        parts = [self._model(), *self._findings(), Gallery(self.exhibits("fit"))]
        used = [terms.DISTANCE if fit.costliest_habit is None else terms.LOWER_BOUND]
        used += [terms.REFITS] if self._do_refits_need_more() else []
        return Document(
            [f"{fit.source}: {self._enough_sentence()} {self._habit_sentence()}", self._for_play()],
            [standard_text(fit._curves.curve.criterion), *self._doubts()],
            used,
            sections=[Section(f"Fit to {fit.source}", parts)],
            method=[_METHOD, *DISTANCE_METHOD],
        )

    def _for_play(self) -> str:
        """Return how many are enough for the game ``any``, if the whole deck has no such number."""
        fit = self.result
        if fit.for_any is None:
            return ""
        curve = fit.for_any._curve
        answers = [
            f"it takes at least {counted(one.at_least, fit.noun)}"
            if one.enough is None
            else enough_text(one.enough, one.too_few, fit.noun)
            for one in curve.both
        ]
        lead = for_play_lead(curve.criterion)
        return f"{lead} {answers[0]}.\n{other_standard(curve.criterion, answers[-1])}"

    def _opening(self) -> str:
        shuffles = counted(self.result.shuffles, self.result.noun)
        if len(self.result.sizes) <= 1:
            return f"Fitted to {shuffles} of {counted(self.result.cards, 'card')}"
        sizes = listing([f"{count:,} of {n:,} cards" for n, count in self.result.sizes.items()])
        return f"Fitted to {shuffles} ({sizes})"

    def _on_which_deck(self) -> str:
        return f" on {self.result.cards:,} cards" if len(self.result.sizes) > 1 else ""

    def _model(self) -> str:
        """Return the fitted routine, with what it was fitted to, and the notes on that."""
        return "\n".join([f"{self._opening()}:", self.result.routine, *self.result.notes])

    def _doubts(self) -> list[str]:
        if self.result.shuffles < _FEW_SHUFFLES:
            return [f"So few {plural(self.result.noun)} leave the fit rough."]
        return []

    def _findings(self) -> list[Part]:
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
            Heading(
                f"How many of these {plural(self.result.noun)} it takes{self._on_which_deck()}"
            ),
            self._curve_grid(),
            f"at least, at most: the fitted model's distance, 99% confident together. The second "
            "is worked out only where it decides the answer, and holds for every later row. The "
            f"refits column is the range of the first over {REFITS} refits. "
            f"Seed {self.result.seed}.",
            Glosses(terms.DISTANCE, terms.REFITS),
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
            f"The habit that shows most: {habit}. Without it, the lower bound after "
            f"{counted(step, self.result.noun)} falls from {with_habit:.2f} to {without:.2f}."
        )

    def _enough_sentence(self) -> str:
        fit = self.result
        curve = fit._curves.curve
        threshold = curve.criterion.threshold
        aim = f"To come within {threshold} of fair{self._on_which_deck()}, by the fitted model"
        if curve.enough_from is None:
            least = counted(curve.at_least, fit.noun)
            return f"{aim}, it takes at least {least}; for the whole deck, {NONE_ENOUGH}."
        sentence = f"{aim}, {enough_text(curve.enough_from, curve.too_few, fit.noun)}."
        if self._do_refits_need_more():
            sentence += f" Some refits need more, so record more {plural(fit.noun)} to be sure."
        return sentence

    def _do_refits_need_more(self) -> bool:
        """Tell whether the repeats that are enough for the fit are too few for some refit."""
        curve = self.result._curves.curve
        if curve.enough_from is None:
            return False
        return bool(self.result.curve["high"][curve.enough_from] >= curve.criterion.threshold)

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
                {
                    "title": self._opening(),
                    "threshold": self.result._curves.curve.criterion.threshold,
                },
            ),
        ]


def _interval(low: float, high: float) -> str:
    return f"{low:.3g} or more" if math.isinf(high) else f"{low:.3g} to {high:.3g}"
