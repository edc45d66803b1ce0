"""The base of the built-in analyzers' results, and the base of their presenters."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.layout import Answer, Grid, Heading, Tone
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
    def _beside(self) -> list[Estimate]:
        """Exact figures that must be shown with the `headline`, which alone would mislead."""
        return []

    @staticmethod
    def _answered(document: Document, headlines: Mapping[str, Estimate], /) -> Document:
        """Return a study of some routines by this analyzer alone, with any answer of its own."""
        return document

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
    def parts(self) -> tuple[str, list[Part]]:
        """Return a heading, and the figures that come under it."""

    def summary_grids(self) -> list[Part]:
        """Return the grids that even a summary should show beside the headline."""
        return []

    def terms_of_name(self) -> tuple[Term, ...]:
        """Return the terms that explain the analyzer's name: by default, those of its headline."""
        return self.result.headline._terms

    def document(self) -> Document:
        result = self.result
        heading, parts = self.parts()
        table = self.main_grid()
        finding = self._finding(result.pvalue, "Biased")
        return Document(
            Answer(f"{heading}. {finding}", [self.headline_text()], tone_of(result.pvalue)),
            table,
            picture=self.pictures()[0],
            terms=self._terms().terms,
            sections=[Section("", [part for part in parts if part != table])],
        )

    def main_grid(self) -> Grid | None:
        """Return the first grid of the `parts`, if they have one."""
        _, parts = self.parts()
        return next((part for part in parts if isinstance(part, Grid)), None)

    def headline_text(self) -> str:
        """Return a sentence that sets the headline figure beside a fair deck's."""
        figure = self.result.headline
        return f"The {figure.meaning or figure.label} is {figure}. {figure.caveat}".strip()

    def among_tests(self, adjusted: float, biased: str = "Biased") -> list[Part]:
        """Return the `parts`, judged by a p-value that is `adjusted` for the other analyzers.

        `biased` is what to call the deck if the test rejects it.
        """
        heading, parts = self.parts()
        return [Heading(heading), *parts, self._finding(adjusted, biased), self._terms()]

    def _terms(self) -> Glosses:
        tested = [] if math.isnan(self.result.pvalue) else [terms.PVALUE]
        of_others = [term for figure in self.result._beside for term in figure._terms]
        return Glosses(*tested, *self.result.headline._terms, *of_others)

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


def tone_of(pvalue: float) -> Tone:
    """Return the tone of a test's verdict. With no test, `pvalue` is NaN."""
    if math.isnan(pvalue):
        return Tone.NEUTRAL
    return Tone.BAD if pvalue <= ALPHA else Tone.GOOD
