"""The words and pictures of an `Audit`."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable
from shufflestats.core.layout import Block, Bullets, Grid, Note, counted
from shufflestats.core.terms import Term, in_glossary_order
from shufflestats.plots import draw_panels
from shufflestats.result import Presenter
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.audit.findings import BEYOND_DOUBT
from shufflestats.studies.audit.result import (
    BIASED,
    NO_BIAS_FOUND,
    TOO_LITTLE_DATA,
    Audit,
    AuditRow,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PANELS = 4
_PANEL_HEIGHT = 4.6
_METHOD = (
    "An audit's p-values allow for its number of tests, by Holm's method. The likeliest fault is a "
    "best guess, from setting the records beside known faults.",
    Glosses(terms.PVALUE),
)


class AuditPresenter(Presenter[Audit], of=Audit):
    """Gives an audit's verdict, and then what is odd or else what could have been missed."""

    title = "Is this shuffler fair?"

    def document(self) -> Document:
        audit = self.result
        answer = [f"{audit.source}:", *audit.alerts, self._verdict()]
        if audit.verdict == BIASED:
            answer.append(self._fault())
        elif audit.verdict == NO_BIAS_FOUND:
            answer.append("That is not proof: see below what could have been missed.")
        parts = [*audit.alerts, self._verdict(), *self._findings(), *self._tests(), self._notes()]
        return Document(
            [" ".join(answer)],
            terms=in_glossary_order([*self._terms_of_verdict(), *audit._explanation_terms]),
            sections=[Section(f"Audit of {audit.source}", parts)],
            method=_METHOD,
        )

    def blocks(self) -> list[Block]:
        """Give the verdict only once, and leave the table of all the tests to a report."""
        audit = self.result
        top = "\n".join([audit.source, *audit.alerts, self._verdict()])
        findings = Section("", [*self._findings(), self._notes()])
        return Document([top], terms=self._terms_of_verdict(), sections=[findings]).blocks()

    def _tested(self) -> list[AuditRow]:
        """Return the rows of the tests that gave a p-value."""
        return [row for row in self.result._rows if not math.isnan(row.pvalue)]

    def _verdict(self) -> str:
        audit = self.result
        if audit.verdict == TOO_LITTLE_DATA:
            return f"Too little data: {audit.subject} would hide even a gross fault."
        verdict = "Biased" if audit.verdict == BIASED else "No bias found"
        tests = counted(len(self._tested()), "test")
        return f"{verdict} in {audit.subject} ({pvalue_text(audit.pvalue)} over {tests})."

    def _terms_of_verdict(self) -> list[Term]:
        return [] if self.result.verdict == TOO_LITTLE_DATA else [terms.PVALUE]

    def _fault(self) -> str:
        return f"Likeliest fault: {self.result.diagnosis}. {self.result.explanation}"

    def _findings(self) -> list[Part]:
        """Return what is odd and why, or else what could have been missed."""
        audit = self.result
        if audit.verdict == TOO_LITTLE_DATA:
            return []
        if audit.verdict == NO_BIAS_FOUND:
            missable = Bullets("That is not proof. It could have missed:", audit.could_miss)
            return [missable, _glosses(audit._could_miss_terms)]
        odd = [row for row in audit._rows if row.is_odd]
        # Findings that are all beyond doubt keep the order of the table.
        odd.sort(key=lambda row: max(row.adjusted, BEYOND_DOUBT))
        return [
            Bullets("What is odd:", [f"{row.finding}; {pvalue_text(row.adjusted)}" for row in odd]),
            _glosses(term for row in odd for term in row.finding_terms),
            "Each p-value allows for the number of tests.",
            f"{self._fault()}\nRemedy: {audit.remedy}",
            _glosses(audit._explanation_terms),
        ]

    def _tests(self) -> list[Part]:
        """Return the pictures, and a table of what each test in them looks at."""
        rows = self.result._rows
        if not rows:
            return [Gallery([StoredTable("audit", self.result.table)])]
        tested = self._tested()
        cells = [[row.label, row.meaning, pvalue_text(row.adjusted)] for row in tested]
        used = [terms.PVALUE]
        for row in tested:
            used += [*row.label_terms, *row.meaning_terms]
        return [
            Gallery(self.exhibits("audit")),
            _glosses(term for row in rows if row.is_pictured for term in row.label_terms),
            Grid(["test", "what it looks at", "result"], cells, text_columns=2),
            _glosses(used),
        ]

    def _notes(self) -> Note:
        audit = self.result
        rate = f"A fair shuffler is called biased at most {100 * audit.alpha:g}% of the time"
        notes = audit.notes[len(audit.alerts) :]
        return Note("\n".join([*notes, f"{rate}; seed {audit.seed}."]))

    def exhibits(self, name: str = "") -> list[Exhibit]:
        audit = self.result
        tests = StoredTable(name, audit.table)
        exhibits: list[Exhibit] = [
            Picture("evidence", "Each test's evidence of bias", [tests], {"alpha": audit.alpha})
        ]
        for label, frame in audit.details.items():
            counts = StoredTable(label, frame, part_of=tests)
            options = {"title": label, "unit": "all counted"}
            exhibits.append(Picture("counts", f"The counts behind {label}", [counts], options))
        return exhibits

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each test's evidence of bias, and on a new figure the oddest counts beside it."""
        if ax is not None:
            return super().plot(ax)
        title = f"{self.result.source}: {self._verdict()}"
        return draw_panels(self.pictures()[:_MOST_PANELS], title, _PANEL_HEIGHT)


def _glosses(used: Iterable[Term]) -> Glosses:
    return Glosses(*in_glossary_order(used))
