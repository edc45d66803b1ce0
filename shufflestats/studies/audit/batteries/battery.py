"""The `AuditTest` record, and the batteries in which tests are declared and run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from shufflestats.core.terms import Term
from shufflestats.features.feature import Feature
from shufflestats.stats.multiplicity import holm
from shufflestats.studies.audit.findings import BEYOND_DOUBT, Finding

Evidence = TypeVar("Evidence")


def _always(evidence: object) -> bool:
    return True


@dataclass(frozen=True, eq=False, repr=False)
class AuditTest(Generic[Evidence]):
    """One test of "the shuffler is fair".

    Attributes
    ----------
    id : str
        Its name in code, which no other test of its battery has.
    label, meaning : str
        What is printed for it, and what it looks at, for a reader of a report.
    run : function
        From the evidence, and a generator for simulated p-values, to a `Finding`.
    applies : function
        Whether it can be run on some evidence. If not, it has no row and takes no share of α.
    features : tuple of Feature
        For a test of order, those whose histograms it needs. One pass tallies those of all tests.
    leads_pictures : bool
        Whether its picture comes before those of odder tests.
    same_picture_as : AuditTest, optional
        A test beside whose picture this one's would add nothing.
    label_terms, meaning_terms : tuple of Term
        The terms that its label and its meaning use.
    """

    id: str
    label: str
    meaning: str
    run: Callable[[Evidence, np.random.Generator], Finding]
    applies: Callable[[Evidence], bool] = _always
    features: tuple[Feature, ...] = ()
    leads_pictures: bool = False
    same_picture_as: AuditTest[Any] | None = None
    label_terms: tuple[Term, ...] = ()
    meaning_terms: tuple[Term, ...] = ()

    def __repr__(self) -> str:
        return f"<audit test {self.id}>"


Findings: TypeAlias = dict[AuditTest[Any], Finding]


@dataclass(frozen=True)
class AuditBattery(Generic[Evidence]):
    """Tests of one kind of evidence, in the order in which they are run and printed."""

    tests: list[AuditTest[Evidence]] = field(default_factory=list)

    def add(self, test: AuditTest[Evidence]) -> AuditTest[Evidence]:
        """Put a test last in the battery, and return it."""
        self.tests.append(test)
        return test

    def test(
        self, id: str, label: str, meaning: str, **fields: Any
    ) -> Callable[[Callable[[Evidence, np.random.Generator], Finding]], AuditTest[Evidence]]:
        """Return a decorator that adds a test, with these `fields`, that runs the function."""
        return lambda run: self.add(AuditTest(id, label, meaning, run, **fields))

    def run(self, evidence: Evidence, rng: np.random.Generator) -> Findings:
        """Return the finding of each test that applies. They draw from `rng` in turn."""
        return {test: test.run(evidence, rng) for test in self.tests if test.applies(evidence)}


def odd_findings(findings: Findings, alpha: float) -> Findings:
    """Return the findings that Holm's method rejects at `alpha`, the oddest first."""
    tests = list(findings)
    adjusted = holm([finding.pvalue for finding in findings.values()])
    oddest_first = np.argsort(np.maximum(adjusted, BEYOND_DOUBT), kind="stable")
    return {tests[at]: findings[tests[at]] for at in oddest_first if adjusted[at] <= alpha}
