"""The base of the built-in analyzers' results, and the base of their presenters."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.terms import Term
from shufflestats.result import Presenter, Result
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.figures import figures_table
from shufflestats.stats.power import ALPHA
from shufflestats.stats.pvalues import pvalue_text


@dataclass(frozen=True, eq=False, repr=False)
class AnalyzerResult(Result):
    """A headline figure, and the p-value of a test that the deck is fair.

    The `note` says how large a bias the test could miss, or why there was no test.
    """

    headline: Estimate
    pvalue: float
    note: str

    @property
    def figures(self) -> pd.DataFrame:
        """The `headline` as a row: its ``value``, 95% ``margin`` and ``fair`` value."""
        return figures_table({self.headline.label: self.headline})


R = TypeVar("R", bound=AnalyzerResult)


class AnalyzerPresenter(Presenter[R]):
    """Presents an analyzer's result, alone or as a part of an analysis.

    A subclass defines `parts` and `exhibits`.
    """

    # A report sorts the pictures of an analysis by this, lowest first.
    picture_order: ClassVar[int] = 9

    @abstractmethod
    def parts(self, finding: str) -> list[Part]:
        """Return a heading and what comes under it, ending on the test's `finding`."""

    def summary_grids(self) -> list[Part]:
        """Return the grids that even a summary should show beside the headline."""
        return []

    def terms_of_name(self) -> tuple[Term, ...]:
        """Return the terms that explain the analyzer's name: by default, those of its headline."""
        return self.result.headline._terms

    def document(self) -> Document:
        return Document([], sections=[Section("", self.among_tests(self.result.pvalue))])

    def among_tests(self, adjusted: float, biased: str = "Biased") -> list[Part]:
        """Return the `parts`, judged by a p-value that is `adjusted` for the other analyzers.

        `biased` is what to call the deck if the test rejects it.
        """
        tested = [] if math.isnan(self.result.pvalue) else [terms.PVALUE]
        glosses = Glosses(*tested, *self.result.headline._terms)
        return [*self.parts(self._finding(adjusted, biased)), glosses]

    def _finding(self, adjusted: float, biased: str) -> str:
        result = self.result
        if math.isnan(result.pvalue):
            return f"Not tested: {result.note}"
        pvalue = pvalue_text(result.pvalue)
        if adjusted <= ALPHA:
            return f"{biased} ({pvalue})."
        if result.pvalue <= ALPHA:
            return f"Odd ({pvalue}), but among several tests it may be chance."
        return f"No bias found ({pvalue}). {result.note}"
