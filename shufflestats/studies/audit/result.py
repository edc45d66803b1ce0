"""The result of `audit`, and how it is shown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes

from shufflestats.core.exhibits import Chapter, Exhibit, Gallery, Note, Picture, Section, Table
from shufflestats.core.layout import Block, Bullets, Grid, counted
from shufflestats.plots import draw, draw_panels
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.audit.findings import BEYOND_DOUBT
from shufflestats.studies.audit.meanings import MEANINGS
from shufflestats.studies.reportable import Reportable, ReportContext

BIASED = "biased"
NO_BIAS_FOUND = "no_bias_found"
TOO_LITTLE_DATA = "too_little_data"
_MOST_PANELS = 4
_PANEL_HEIGHT = 4.6
_METHOD = (
    "An audit's p-values allow for its number of tests, by Holm's method. The likeliest fault is a "
    "best guess, from setting the records beside known faults."
)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Reportable):
    """The verdict on a real shuffler.

    Attributes
    ----------
    verdict : {"biased", "no_bias_found", "too_little_data"}
        A fair shuffler is called biased at most `alpha` of the time.
    pvalue : float
        For "the shuffler is fair", over all tests and all starting orders tried.
    table : DataFrame
        A row for each test: its ``pvalue``; that ``adjusted`` for all the tests; whether it is
        ``odd``; and its ``finding`` in words.
    diagnosis : str or None
        The name of the likeliest fault, or "unknown"; None unless the verdict is "biased".
    explanation, remedy : str
        That fault in words, and what to do about it.
    could_miss : tuple of str
        Faults that this much data would not find nine times in ten.
    order : str or None
        The named starting order that was assumed, if several were tried.
    details : dict of DataFrame
        For the oddest tests, the counts behind their pictures.
    source, subject, trials, cards, notes, left_out
        What was read, and what was assumed or left out in reading it.
    alerts : tuple of str
        The first of the `notes`, if any must be read before the verdict. They do not change it.
    alpha, seed, version
        The same `seed` and `version` give the same result for the same records.

    Examples
    --------
    >>> import shufflestats as ss
    >>> audit = ss.audit(ss.simulate("sattolo", 20, rng=1), rng=1)
    >>> audit.verdict, audit.diagnosis
    ('biased', 'sattolo')
    >>> audit.table.loc["cycles", "finding"]
    'cycles: 1.0 on average, where fair is 4.5'
    """

    verdict: str
    pvalue: float
    table: pd.DataFrame
    diagnosis: str | None
    explanation: str
    remedy: str
    could_miss: tuple[str, ...]
    order: str | None
    details: Mapping[str, pd.DataFrame]
    source: str
    subject: str
    trials: int
    cards: int
    notes: tuple[str, ...]
    left_out: int
    alpha: float
    seed: int
    version: str
    alerts: tuple[str, ...] = ()

    def _opening(self) -> str:
        tests = counted(int(self.table["pvalue"].notna().sum()), "test")
        if self.verdict == TOO_LITTLE_DATA:
            return f"Too little data: {self.subject} would hide even a gross fault."
        finding = "Biased" if self.verdict == BIASED else "No bias found"
        return f"{finding} in {self.subject} ({pvalue_text(self.pvalue)} over {tests})."

    def _fault(self) -> str:
        return f"Likeliest fault: {self.diagnosis}. {self.explanation}"

    def _findings(self) -> list[Block]:
        """Return what is odd and why, or else what could have been missed."""
        if self.verdict == NO_BIAS_FOUND:
            return [Bullets("That is not proof. It could have missed:", self.could_miss)]
        if self.verdict != BIASED:
            return []
        odd = self.table[self.table["odd"]]
        # Findings that are all beyond doubt keep the order of the table.
        odd = odd.sort_values("adjusted", kind="stable", key=lambda p: p.clip(BEYOND_DOUBT))
        findings = [f"{row.finding}; {pvalue_text(row.adjusted)}" for _, row in odd.iterrows()]
        return [
            Bullets("What is odd:", findings),
            "Each p-value allows for the number of tests.",
            f"{self._fault()}\nRemedy: {self.remedy}",
        ]

    def _note(self) -> Note:
        rate = f"A fair shuffler is called biased at most {100 * self.alpha:g}% of the time"
        notes = self.notes[len(self.alerts) :]
        return Note("\n".join([*notes, f"{rate}; seed {self.seed}."]))

    def _tests_grid(self) -> Grid:
        """Return what each test that the picture names looks at."""
        tested = self.table["adjusted"].dropna()
        rows = [[str(test), MEANINGS[str(test)], pvalue_text(p)] for test, p in tested.items()]
        return Grid(["test", "what it looks at", "result"], rows, text_columns=2)

    def declare_text(self) -> list[Block]:
        top = "\n".join([self.source, *self.alerts, self._opening()])
        return [top, *self._findings(), self._note()]

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        tests = Table(name, self.table)
        exhibits: list[Exhibit] = [
            Picture("evidence", "Each test's evidence of bias", [tests], {"alpha": self.alpha})
        ]
        for test, frame in self.details.items():
            counts = Table(test, frame, part_of=tests)
            options = {"title": test, "unit": "all counted"}
            exhibits.append(Picture("counts", f"The counts behind {test}", [counts], options))
        return exhibits

    def declare_chapter(self, context: ReportContext) -> Chapter:
        answer = " ".join([f"{self.source}:", *self.alerts, self._opening()])
        if self.diagnosis:
            answer += f" {self._fault()}"
        if self.verdict == NO_BIAS_FOUND:
            answer += " That is not proof: see below what could have been missed."
        if len(self.table):
            gallery = Gallery(self.declare_exhibits("audit"))
        else:
            gallery = Gallery([Table("audit", self.table)])
        top = [*self.alerts, self._opening()]
        parts: list[Block | Gallery] = [*top, *self._findings(), gallery]
        if len(self.table):
            parts.append(self._tests_grid())
        parts.append(self._note())
        return Chapter(
            title="Is this shuffler fair?",
            answer=[answer],
            sections=[Section(f"Audit of {self.source}", parts)],
            method=[_METHOD],
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each test's evidence of bias, and on a new figure the oddest counts beside it."""
        pictures = self._pictures()
        if ax is not None:
            return draw(pictures[0], ax)
        title = f"{self.source}: {self._opening()}"
        return draw_panels(pictures[:_MOST_PANELS], title, _PANEL_HEIGHT)
