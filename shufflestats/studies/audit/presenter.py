"""The words and pictures of an `Audit`."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Remark, Section, briefly, in_full
from shufflestats.core.exhibits import Exhibit, Gallery, Picture, StoredTable, pictures_among
from shufflestats.core.layout import Answer, Bullets, Grid, Tone, capitalized
from shufflestats.core.terms import Term, in_glossary_order
from shufflestats.plots import draw_panels
from shufflestats.result import Presenter
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.audit.findings import BEYOND_DOUBT, Upshot
from shufflestats.studies.audit.result import (
    BIASED,
    NO_BIAS_FOUND,
    TOO_LITTLE_DATA,
    Audit,
    AuditRow,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_FINDINGS = 2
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
        exhibits = self.exhibits("audit")
        pictures = pictures_among(exhibits)
        notes = [note for note in audit.notes[len(audit.alerts) :] if not isinstance(note, Upshot)]
        used = [] if audit.verdict == TOO_LITTLE_DATA else [terms.PVALUE]
        table = None
        if audit.verdict == BIASED:
            odd = self._odd()
            plainest = min(odd, key=lambda row: (bool(row.finding_terms), len(row.finding)))
            shown = list(dict.fromkeys([plainest, *odd]))[:_MOST_FINDINGS]
            table = Bullets("", [f"{capitalized(row.finding)}." for row in shown])
            used += [*audit._explanation_terms, *(t for row in shown for t in row.finding_terms)]
            pictures = pictures[1:] or pictures  # The odd counts tell more than the p-values.
            drawn = pictures[0].options.get("title")
            used += [term for row in odd if row.label == drawn for term in row.label_terms]
        elif audit.verdict == NO_BIAS_FOUND:
            table = Bullets("That is not proof. It could have missed:", audit.could_miss)
            used += audit._could_miss_terms
        wrongly = "correct shuffler fails" if audit.intended else "fair shuffler is called biased"
        rate = f"A {wrongly} at most {100 * audit.alpha:g}% of the time"
        details = [
            Gallery(exhibits if audit._rows else [StoredTable("audit", audit.table)]),
            *self._all_that_is_odd(),
            *self._tests(),
            in_full([*notes, Remark(f"{rate}; seed {audit.seed}.")]),
        ]
        return Document(
            self._answer(),
            table,
            [f"Source: {audit.source}.", *briefly(notes)],
            pictures[0] if audit._rows else None,
            in_glossary_order(used),
            [Section(f"The tests of {audit.source}", details)],
            _METHOD,
            audit.source,
        )

    def _answer(self) -> Answer:
        audit = self.result
        verdict = " ".join([*audit.alerts, self._verdict()])
        upshots = [note for note in audit.notes if isinstance(note, Upshot)]
        if audit.verdict == BIASED:
            fault = f"Likeliest fault: {audit.diagnosis}. {audit.explanation}"
            verdict = f"{verdict} {fault}" if audit.explanation else verdict
            return Answer(verdict, [audit.remedy, *upshots], Tone.BAD)
        is_clear = audit.verdict == NO_BIAS_FOUND and not audit.alerts
        return Answer(verdict, upshots, Tone.GOOD if is_clear else Tone.UNSURE)

    def _tested(self) -> list[AuditRow]:
        """Return the rows of the tests that gave a p-value."""
        return [row for row in self.result._rows if not math.isnan(row.pvalue)]

    def _verdict(self) -> str:
        audit = self.result
        if audit.verdict == TOO_LITTLE_DATA:
            return f"Too little data: {audit.subject} would hide even a gross fault."
        if audit.intended is None:
            verdict = (
                f"{'Biased' if audit.verdict == BIASED else 'No bias found'} in {audit.subject}"
            )
        elif audit.verdict == BIASED:
            verdict = f"Not as intended: {audit.subject} differ from {audit.intended}"
        else:
            verdict = f"No difference found between {audit.subject} and {audit.intended}"
        return f"{verdict} ({pvalue_text(audit.pvalue)})."

    def _odd(self) -> list[AuditRow]:
        """Return the odd rows, surest first. Of those beyond doubt, the plainest come first."""

        def rank(row: AuditRow) -> tuple[float, bool]:
            return max(row.adjusted, BEYOND_DOUBT), bool(row.finding_terms)

        return sorted((row for row in self.result._rows if row.is_odd), key=rank)

    def _all_that_is_odd(self) -> list[Part]:
        odd = self._odd()
        findings = [f"{row.finding}; {pvalue_text(row.adjusted)}" for row in odd]
        used = (term for row in odd for term in row.finding_terms)
        return [Bullets("All that is odd:", findings), _glosses(used)] if odd else []

    def _tests(self) -> list[Part]:
        """Return a table of what each test looks at."""
        tested = self._tested()
        if not tested:
            return []
        cells = [[row.label, row.meaning, pvalue_text(row.adjusted)] for row in tested]
        used = [terms.PVALUE]
        for row in tested:
            used += [*row.label_terms, *row.meaning_terms]
        return [Grid(["test", "what it looks at", "result"], cells, text_columns=2), _glosses(used)]

    def exhibits(self, name: str = "") -> list[Exhibit]:
        audit = self.result
        tests = StoredTable(name, audit.table)
        exhibits: list[Exhibit] = [
            Picture("evidence", "Each test's evidence of bias", [tests], {"alpha": audit.alpha})
        ]
        for label, frame in audit.details.items():
            counts = StoredTable(label, frame, part_of=tests)
            options = {"title": label, "unit": "all counted"}
            if audit.intended:
                options["expected"] = "intended"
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
