"""The result of `fit`, and how it is shown."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from shufflestats.core.exhibits import (
    Chapter,
    Exhibit,
    Gallery,
    Picture,
    Section,
    Table,
)
from shufflestats.core.layout import Block, Grid, Heading, counted, listing, plural
from shufflestats.core.result import plain
from shufflestats.plots import draw
from shufflestats.stats.estimate import rounded_down, rounded_up
from shufflestats.studies.enough import (
    BELOW,
    CLASSIC_THRESHOLD,
    NONE_ENOUGH,
    enough_text,
    standard_text,
)
from shufflestats.studies.fit.curves import REFITS, Curves, trials_for
from shufflestats.studies.reportable import (
    DISTANCE_METHOD,
    Reportable,
    ReportContext,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Bounds from this many decks differ by about this much through chance alone.
_LEAST_COST = 3.0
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


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Reportable):
    """A model fitted to one person's shuffles.

    `curve`, `habits` and `costliest_habit` are simulated when first used, which takes seconds.

    Attributes
    ----------
    routine : str
        The fitted model, which works anywhere a routine does.
    table : DataFrame
        Each parameter's ``estimate``, and its 95% interval from ``low`` to ``high``.
    figures : DataFrame
        Plain figures as ``recorded``, as simulated from the ``fitted`` model, and for riffles
        and mashes from the ``ideal`` (Gilbert-Shannon-Reeds) riffle.
    gain, gain_margin : float
        How many bits a riffle better than the ideal model it predicts riffles that were held
        out of the fit, and the 95% margin of that. NaN for overhand shuffles, or too few riffles.
    shuffles, left_out : int
        How many were fitted, and how many records or steps were not.
    sizes : dict
        How many shuffles there were of each size of deck.
    cards : int
        The commonest of those sizes, which the curve is for.
    source, noun, notes
        What was read, and what was assumed or left out.
    seed, version
        The same `seed` and `version` give the same result for the same records.

    Examples
    --------
    >>> import shufflestats as ss
    >>> fit = ss.fit(ss.simulate("human_riffle(switch=2)", 2000, rng=1), rng=1)
    >>> round(ss.parse(fit.routine).switch)
    2
    """

    routine: str
    table: pd.DataFrame
    figures: pd.DataFrame
    gain: float
    gain_margin: float
    shuffles: int
    left_out: int
    source: str
    noun: str
    cards: int
    sizes: Mapping[int, int] = field(default_factory=dict, kw_only=True)
    notes: tuple[str, ...]
    seed: int
    version: str
    _simulate: Callable[[], Curves]

    @cached_property
    def _curves(self) -> Curves:
        return self._simulate()

    @property
    def curve(self) -> pd.DataFrame:
        """The fitted model's distance from fair after each number of shuffles.

        ``lower`` and ``upper`` are bounds, as in `mixing`. ``low`` to ``high`` is the range of
        ``lower`` over 19 refits to resampled shuffles, which holds 90% of refits. ``ideal`` is
        exact, for ideal riffles.
        """
        return self._curves.table

    @property
    def habits(self) -> pd.DataFrame:
        """For each habit: the ``routine`` without it, its ``lower`` bound, and the ``cost``."""
        return self._curves.habits

    @property
    def costliest_habit(self) -> str | None:
        """The habit whose loss lowers the bound most, or None if none does beyond chance."""
        costs = self.habits["cost"]
        telling = costs[costs > _LEAST_COST / math.sqrt(trials_for(self.cards))]
        return str(telling.index[0]) if len(telling) else None

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, with its curve and habits."""
        return {
            **super().to_dict(),
            "curve": plain(self.curve),
            "habits": plain(self.habits),
            "costliest_habit": self.costliest_habit,
            "habit_step": self._curves.step,
        }

    def _opening(self) -> str:
        shuffles = counted(self.shuffles, self.noun)
        if len(self.sizes) <= 1:
            return f"Fitted to {shuffles} of {counted(self.cards, 'card')}"
        sizes = listing([f"{count:,} of {n:,} cards" for n, count in self.sizes.items()])
        return f"Fitted to {shuffles} ({sizes})"

    def _on_which_deck(self) -> str:
        return f" on {self.cards:,} cards" if len(self.sizes) > 1 else ""

    def _model(self) -> str:
        """Return the fitted routine, with what it was fitted to and any doubts about that."""
        return "\n".join([f"{self._opening()}:", self.routine, *self._doubts(), *self.notes])

    def _doubts(self) -> list[str]:
        if self.shuffles < _FEW_SHUFFLES:
            return [f"So few {plural(self.noun)} leave the fit rough."]
        return []

    def declare_text(self) -> list[Block]:
        return [f"{self.source}\n{self._model()}", *self._findings()]

    def _findings(self) -> list[Block]:
        parameters = [
            [str(name), _MEANINGS.get(str(name), "cards"), f"{value:.3g}", _interval(low, high)]
            for name, value, low, high in self.table.itertuples()
        ]
        figures = []
        for name, *values in self.figures.itertuples():
            figures.append([str(name), *(f"{value:.2f}" for value in values)])
        return [
            Grid(["parameter", "meaning", "estimate", "95% interval"], parameters, text_columns=2),
            Grid(["figure", *self.figures.columns], figures),
            *self._held_out(),
            Heading(f"How many of these {plural(self.noun)} it takes{self._on_which_deck()}"),
            self._curve_grid(),
            f"at least, at most: the fitted model's distance, 99% confident together. The second "
            "is worked out only where it decides the answer, and holds for every later row. The "
            f"refits column is the range of the first over {REFITS} refits. Seed {self.seed}.",
            self._habit_sentence(),
            self._enough_sentence(),
        ]

    def _held_out(self) -> list[str]:
        """Return a paragraph on how well the model predicts riffles left out of the fit, if any."""
        if math.isnan(self.gain):
            return []
        way = "better" if self.gain >= 0 else "worse"
        claim = (
            f"It predicts {plural(self.noun)} that were left out of the fit {way} than the ideal "
            f"riffle does, by {abs(self.gain):.2f}"
        )
        if math.isnan(self.gain_margin):
            return [f"{claim} bits each. They are too few to give that a margin."]
        claim += f" ± {self.gain_margin:.2f} bits each."
        if abs(self.gain) <= self.gain_margin:
            claim += " That could be chance."
        return [claim]

    def _curve_grid(self) -> Grid:
        # Of the steps that leave the deck quite unmixed, only the last is worth a row.
        unmixed_steps = int((self.curve["low"] > 0.99).sum())
        shown = self.curve.iloc[max(unmixed_steps - 1, 0) :]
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
        habit = self.costliest_habit
        if habit is None:
            return "No one habit stands out as costly."
        step = self._curves.step
        with_habit = self.curve["lower"][step]
        without = self.habits["lower"][habit]
        return (
            f"The habit that shows most: {habit}. Without it, the lower bound after "
            f"{counted(step, self.noun)} falls from {with_habit:.2f} to {without:.2f}."
        )

    def _enough_sentence(self) -> str:
        steps = self.curve.index.to_numpy()
        too_few = int(steps[self.curve["lower"] >= CLASSIC_THRESHOLD].max(initial=0))
        enough = steps[self.curve["upper"] < BELOW * CLASSIC_THRESHOLD]
        aim = f"To come within {CLASSIC_THRESHOLD} of fair{self._on_which_deck()}"
        aim += ", by the fitted model"
        if not len(enough):
            return f"{aim}, it takes at least {counted(too_few + 1, self.noun)}; {NONE_ENOUGH}."
        fewest = int(enough.min())
        sentence = f"{aim}, {enough_text(fewest, too_few, self.noun)}."
        if self.curve["high"][fewest] >= CLASSIC_THRESHOLD:
            sentence += f" Some refits need more, so record more {plural(self.noun)} to be sure."
        return sentence

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        parameters = Table(name, self.table)
        curve = Table("curve", self.curve, part_of=parameters)
        caption = "The fitted model's distance from fair"
        return [
            parameters,
            Table("figures", self.figures, part_of=parameters),
            Table("habits", self.habits, part_of=parameters),
            Picture(
                "fitted_curve",
                caption,
                [curve],
                {"title": self._opening(), "threshold": CLASSIC_THRESHOLD},
            ),
        ]

    def declare_chapter(self, context: ReportContext) -> Chapter:
        gallery = Gallery(self.declare_exhibits("fit"))
        return Chapter(
            title="How good are these shuffles?",
            answer=[f"{self.source}: {self._enough_sentence()} {self._habit_sentence()}"],
            fine_print=[standard_text(CLASSIC_THRESHOLD), *self._doubts()],
            sections=[
                Section(f"Fit to {self.source}", [self._model(), *self._findings(), gallery])
            ],
            method=[_METHOD, DISTANCE_METHOD],
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the mixing curve, between its bounds, with the threshold across it."""
        return draw(self._pictures()[0], ax)


def _interval(low: float, high: float) -> str:
    return f"{low:.3g} or more" if math.isinf(high) else f"{low:.3g} to {high:.3g}"
