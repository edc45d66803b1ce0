"""The result of `mixing`, and how it is shown."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from shufflestats.core.exhibits import (
    Chapter,
    Exhibit,
    Gallery,
    Note,
    Picture,
    Section,
    Table,
)
from shufflestats.core.glosses import Glosses
from shufflestats.core.layout import Block, Bullets, Grid, counted
from shufflestats.core.limits import MAX_STEPS
from shufflestats.core.terms import Term
from shufflestats.distance.interval import NO_LOWER_BOUND
from shufflestats.exact.repeats import Repeats
from shufflestats.games.start import FIXED
from shufflestats.plots import draw
from shufflestats.stats.figures import fair_row_of
from shufflestats.stats.power import ALPHA
from shufflestats.studies.enough import (
    BELOW,
    NONE_ENOUGH,
    RANGES_NOTE,
    Readings,
    checked_threshold,
    doubt_text,
    enough_text,
    reading_advice,
    standard_text,
)
from shufflestats.studies.mixing_text import curve_grid
from shufflestats.studies.model_notes import SECONDS_NOTE, caveats_among, notes_on_models
from shufflestats.studies.reportable import (
    DISTANCE_METHOD,
    Reportable,
    ReportContext,
)
from shufflestats.studies.run import Run
from shufflestats.studies.witness_text import SEEN, witness_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Mixing(Run, Reportable):
    """The distance from fair after each number of repeats.

    Attributes
    ----------
    table : DataFrame
        A row for each step. ``exact`` is the total variation distance, or NaN where it is not
        known. ``lower`` and ``upper`` are bounds on it, 99% confident over the whole table;
        ``upper`` is 1 where nothing is known. ``witness`` is what achieves ``lower``, and ``seen``
        is the lower bound from statistics alone. With a yardstick there are also its ``value``,
        95% ``margin`` and ``fair`` value, and its ``pvalue``, adjusted for the whole table.
    yardstick : str or None
        What the yardstick's figure is, if there is one.
    is_fixed : bool
        Whether the routine has no chance in it, and so never mixes.
    resolution : float
        About the smallest distance that a witness could certify with this many trials.
    game : str or None
        The game that the distance is for, if any.
    seconds : float
        How long one repeat takes by hand, or NaN.
    routine, assumed, caveats, deck, start, cards, repeated_cards, trials, seed, version
        As in `Analysis`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> curve = ss.mixing("riffle", 10, rng=1)
    >>> curve.needed(), curve.needed(0.05), round(float(curve.table.loc[7, "exact"]), 3)
    (7, 10, 0.334)
    """

    routine: str
    table: pd.DataFrame
    yardstick: str | None
    is_fixed: bool
    resolution: float
    assumed: tuple[str, ...]
    caveats: tuple[str, ...] = field(default=(), kw_only=True)
    _known: Repeats | None
    # The same routine on marked cards, whose distance nothing that is seen can exceed.
    _marked: Repeats | None
    _readings: Readings | None
    _unshuffled: float
    _format: str
    # The threshold that the text and a report word their answer for.
    _threshold: float
    game: str | None = field(default=None, kw_only=True)
    seconds: float = field(default=math.nan, kw_only=True)

    @property
    def fair_row(self) -> pd.DataFrame:
        """A fair deck's row for `table`: 0 for every distance, and any yardstick's ``value``.

        Examples
        --------
        >>> import shufflestats as ss
        >>> curve = ss.mixing("riffle", 2, analyzer="rising", trials=100, rng=1)
        >>> float(curve.fair_row.loc["a fair deck", "value"].round(2)), curve.margins.shape
        (26.5, (2, 1))
        """
        distances = self.table.filter(regex=r"^(exact|seen)$|(^|_)(lower|upper)$").columns
        fair = pd.Series(0.0, distances)
        if self.yardstick is not None:
            # The worst of several kinds may be another at each step.
            values = self.table["fair"].unique()
            fair["value"] = values[0] if len(values) == 1 else math.nan
        return fair_row_of(self.table, fair)

    @property
    def margins(self) -> pd.DataFrame:
        """The 95% margin of each ``value`` in `table`. With no yardstick it has no columns."""
        return self.table.filter(["margin"]).rename(columns={"margin": "value"})

    def needed(self, threshold: float = 0.5) -> int | None:
        """Return the fewest repeats that bring the exact distance below `threshold`.

        That may lie past the table's end. It is None where the exact distance is not known, or
        does not get there within a million repeats.

        Examples
        --------
        >>> import shufflestats as ss
        >>> ss.mixing("shelf", rng=1).needed(), ss.mixing("mash", 3, rng=1).needed()
        (2, None)
        """
        step, distance = self._first_not_above(threshold)
        return step if distance < BELOW * threshold else None

    def at_least(self, threshold: float = 0.5) -> int:
        """Return a number of repeats such that any fewer leave a distance of `threshold` or more.

        Examples
        --------
        >>> import shufflestats as ss
        >>> ss.mixing("thorp", 8, rng=1).at_least()
        9
        """
        # The first step that is not too few: what a yardstick measures can worsen again.
        too_few = self.table["lower"] >= checked_threshold(threshold)
        least = 1 + int(too_few.cummin().sum())
        if self._unshuffled < BELOW * threshold:
            least = 0
        if self.is_fixed:
            return least
        least_by_exact_distance, _ = self._first_not_above(threshold)
        return max(least, least_by_exact_distance)

    def enough(self, threshold: float | None = None) -> int | None:
        """Return the fewest repeats that are shown to bring the distance below `threshold`.

        Every later step of the table is shown to be as near fair too. It lies past the table's end
        where only an exact distance shows it. It is None where no upper bound gets that low, which
        does not mean that no number of repeats would do.

        Parameters
        ----------
        threshold : float, optional
            By default the one that `mixing` was given: 0.5, or 0.02 with a yardstick. Costly upper
            bounds were found for that one alone, so give another to `mixing` for the best answer.

        Examples
        --------
        >>> import shufflestats as ss
        >>> ss.mixing("riffle", rng=1).enough(0.05), ss.mixing("mash", 3, rng=1).enough()
        (10, None)
        """
        threshold = self._chosen(threshold)
        needed = self.needed(threshold)
        if needed is not None:
            return needed
        if self._unshuffled < BELOW * threshold:
            return 0
        is_near = self.table["upper"] < BELOW * threshold
        final_near_steps = int(is_near[::-1].cummin().sum())
        if final_near_steps:
            return len(self.table) + 1 - final_near_steps
        if self._marked is None or self.is_fixed:
            return None
        step, distance = self._marked.first_not_above(BELOW * threshold)
        is_past_the_table = step > len(self.table)
        return step if is_past_the_table and distance < BELOW * threshold else None

    def answer(self, threshold: float | None = None) -> str:
        """Return in words how many repeats bring the distance below `threshold`.

        That is by default as in `enough`.

        Examples
        --------
        >>> import shufflestats as ss
        >>> ss.mixing("faro").answer()
        'never: it has no chance in it'
        """
        threshold = self._chosen(threshold)
        needed = self.needed(threshold)
        if needed is not None and self.routine == "riffle":
            return f"{counted(needed, 'riffle')} (exact)"
        if needed is not None:
            return f"{needed:,} × {self._bracketed()} (exact)"
        least = self.at_least(threshold)
        if least == 0:
            return "none (exact)"
        enough = self.enough(threshold)
        if enough is not None:
            return enough_text(enough, self._most_too_few(threshold))
        if self.is_fixed and self.yardstick is None:
            return "never: it has no chance in it"
        if least > MAX_STEPS:
            return f"more than {MAX_STEPS:,} (exact)"
        if self.table["lower"].isna().all():
            return self._answer_of_tests()
        steps = len(self.table)
        amount = f"more than {steps:,}" if least > steps else f"at least {least:,}"
        return f"{amount}; {NONE_ENOUGH}"

    def to_dict(self, threshold: float | None = None) -> dict[str, Any]:
        """Return the result as plain data, with the answers for `threshold`."""
        threshold = self._chosen(threshold)
        return {
            **super().to_dict(),
            "threshold": threshold,
            "answer": self.answer(threshold),
            "needed": self.needed(threshold),
            "at_least": self.at_least(threshold),
            "enough": self.enough(threshold),
        }

    def _chosen(self, threshold: float | None) -> float:
        return self._threshold if threshold is None else checked_threshold(threshold)

    def _most_too_few(self, threshold: float) -> int:
        """Return the last step of the table that is shown to be too few, or 0."""
        is_too_few = self.table[["lower", "exact"]].max(axis=1) >= BELOW * threshold
        return int(self.table.index[is_too_few].to_numpy().max(initial=0))

    def _bracketed(self) -> str:
        return f"({self.routine})" if "," in self.routine or "*" in self.routine else self.routine

    def _first_not_above(self, threshold: float) -> tuple[int, float]:
        """Return the first step not known to be at `threshold` or more, and its exact distance."""
        threshold = checked_threshold(threshold)
        known = self._known
        if known is None:
            return 0, math.nan
        if self.is_fixed:
            return 0, self._unshuffled
        return known.first_not_above(BELOW * threshold)

    def declare_text(self) -> list[Block]:
        lines = [
            f"{self.routine}: {self._full_answer()}.",
            standard_text(self._threshold),
            *self._reasons(),
        ]
        if self._readings is not None:
            lines.append(self._readings.scope())
        return ["\n".join(lines), self._grid(), self._columns_explained(), self._note([self])]

    def _full_answer(self) -> str:
        """Return the `answer`, with any numbers that it leaves in doubt."""
        enough = self.enough()
        if enough is None or self.needed(self._threshold) is not None:
            return self.answer()
        doubt = doubt_text(enough, self._most_too_few(self._threshold))
        return f"{self.answer()}; {doubt}" if doubt else self.answer()

    def _columns_explained(self) -> Glosses:
        if self.yardstick is None:
            return Glosses.of([SEEN])
        return Glosses.of([Term("value", f"{self.yardstick}, with its 95% margin")])

    def _reasons(self) -> list[str]:
        """Return why fewer repeats are too few, and what to do if none is shown to be enough."""
        if self.is_fixed or self.needed(self._threshold) is not None:
            return []
        if self.yardstick is not None:
            last = self.table.iloc[-1]
            is_in_doubt = last["lower"] < self._threshold <= last["upper"]
            return ["More --trials, or more --steps, may narrow that."] if is_in_doubt else []
        reasons = []
        if step := self._most_too_few(self._threshold):
            witness = str(self.table.loc[step, "witness"])
            if witness != NO_LOWER_BOUND.label and self.table["lower"][step] >= self._threshold:
                reasons.append(f"What still shows after {step:,}: {witness_words(witness)}.")
        is_hopeless = self.at_least(self._threshold) > MAX_STEPS
        if self.enough() is None and not is_hopeless:
            reasons.append(reading_advice(self.repeated_cards))
        return reasons

    def _answer_of_tests(self) -> str:
        """Return what can be said by a yardstick that has a test at most, and no distance."""
        if self.table["pvalue"].isna().all():
            return "no distance can be certified by this yardstick"
        biased = self.table.index[self.table["pvalue"] <= ALPHA]
        finding = "the yardstick finds no bias at any step"
        if len(biased):
            finding = f"the yardstick still finds bias after {counted(int(biased.max()), 'repeat')}"
        return f"{finding}; {NONE_ENOUGH}"

    def _landmarks(self) -> list[int]:
        """Return the steps that the printed table must show, as the answer rests on them."""
        too_few = self._most_too_few(self._threshold)
        return [too_few, too_few + 1, self.enough() or 1]

    def _grid(self) -> Grid:
        figure_format = None if self.yardstick is None else self._format
        return curve_grid(self.table, self._landmarks(), figure_format, self.seconds)

    def _note(self, curves: Sequence[Mixing]) -> Note:
        """Return what was run, what it could miss, and notes on the models of the `curves`."""
        notes = [
            f"{self._conditions()}.",
            RANGES_NOTE,
        ]
        if self._readings is not None:
            notes.append(f"The distances are counted on {self._readings.decks:,} further decks.")
        if self.yardstick is None and self._has_inherited_upper_bounds():
            notes.append(
                "An upper bound that stays the same is carried on from an earlier row, and the "
                "truth may be much lower. To ask about a smaller distance, give --threshold."
            )
        if self.yardstick is None:
            notes.append(
                f"Our checks could miss a distance below about {self.resolution:.2g}, and any bias "
                "that none of them looks for."
            )
        if self.repeated_cards and self.yardstick is None:
            notes.append("Only the kinds of the cards count.")
        if not math.isnan(self.seconds):
            notes.append(SECONDS_NOTE)
        return Note("\n".join(notes + notes_on_models(curves)))

    def _has_inherited_upper_bounds(self) -> bool:
        upper = self.table["upper"][self.table["exact"].isna()]
        return bool(((upper < 1) & (upper.diff() == 0)).any())

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        return list(self._pictures_of([Table(name, self.table)], [self.routine]))

    def _pictures_of(self, tables: list[Table], routines: list[str]) -> list[Picture]:
        """Return the pictures of several routines' curves, all measured as this one is."""
        distances = {"names": routines, "threshold": self._threshold}
        if self.yardstick is None:
            return [Picture("distance_curves", "Distance from fair by repeats", tables, distances)]
        options = {
            "names": routines,
            "meaning": self.yardstick,
            "percent": "%" in self._format,
            "title": "The figure judged by",
        }
        figure = Picture("figure_curves", f"The {self.yardstick}, by repeats", tables, options)
        if self.table["lower"].isna().all():
            return [figure]
        caption = "Distance from fair of that figure alone, by repeats"
        distances["title"] = "Distance from fair, by one figure"
        return [Picture("distance_curves", caption, tables, distances), figure]

    def _question(self) -> tuple[object, ...]:
        return self._conditions(), self.game, self.yardstick, self._threshold

    def shares_chapter_with(self, other: Reportable) -> bool:
        return isinstance(other, Mixing) and other._question() == self._question()

    def declare_chapter(self, context: ReportContext) -> Chapter:
        curves: Sequence[Mixing] = context.group
        heading = f"How many shuffles, on {self._deck_in_words()}"
        if self.yardstick is not None:
            heading += f", by the {self.yardstick}"
        tables = [Table(f"mixing {curve.routine}", curve.table) for curve in curves]
        pictures = self._pictures_of(tables, [curve.routine for curve in curves])
        parts: list[Block | Gallery] = [Gallery(pictures)]
        if len(curves) == 1:
            parts += [self._grid(), self._columns_explained()]
        if self._readings is not None:
            parts.append(self._readings.scope())
        parts.append(self._note(curves))
        answers = [f"{curve.routine}: {curve._full_answer()}" for curve in curves]
        return Chapter(
            title="How many shuffles does it take?",
            answer=[Bullets(f"{self._standard()}, on {self._deck_in_words()}:", answers)],
            fine_print=[*self._scope(), *caveats_among(curves)],
            sections=[Section(heading, parts)],
            method=[DISTANCE_METHOD],
        )

    def _standard(self) -> str:
        """Return what the answer is judged by, in words that lead in to it."""
        standard = f"Repeats to come within {self._threshold:g} of fair"
        if self.yardstick is not None:
            return f"{standard}, by the {self.yardstick}"
        return standard

    def _scope(self) -> list[str]:
        """Return what the answer's "enough" means, and what it leaves out."""
        if self.yardstick is None:
            return [standard_text(self._threshold)]
        return ["What is enough by one figure may leave the whole deck much further from fair."]

    def _deck_in_words(self) -> str:
        cards = counted(self.cards, "card")
        is_usual = self.deck in ("new", str(self.cards))
        words = cards if is_usual else f"{cards} ({self.deck})"
        return words if self.start == str(FIXED) else f"{words} from {self.start}"

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the distance against the repeats, as a band, with the threshold across it.

        Draw on the same `ax` to compare routines. A yardstick that has no distance draws its
        figure instead, beside the fair value.
        """
        return draw(self._pictures()[0], ax)
