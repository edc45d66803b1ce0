"""What the results of the built-in analyzers have in common."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from shufflestats.core.layout import Block, Grid
from shufflestats.core.result import Result
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.figures import figures_table
from shufflestats.stats.power import ALPHA
from shufflestats.stats.pvalues import pvalue_text


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(Result):
    """A headline figure and a test. The `note` is why it declined, or what it could miss."""

    # A report shows the pictures of an analysis in rising order of this.
    picture_order: ClassVar[int] = 9

    headline: Estimate
    pvalue: float
    note: str

    @property
    def figures(self) -> pd.DataFrame:
        """The `headline` as a row: its ``value``, 95% ``margin`` and ``fair`` value."""
        return figures_table({self.headline.label: self.headline})

    @abstractmethod
    def _section(self, finding: str) -> list[Block]:
        """Return the paragraphs and tables of this result, with `finding` in its place."""

    def declare_text(self) -> list[Block]:
        return self.declare_text_among_tests(self.pvalue)

    def declare_grids(self) -> list[Grid]:
        """Return the grids that even a summary of this result should show beside its headline."""
        return []

    def declare_text_among_tests(self, adjusted: float, biased: str = "Biased") -> list[Block]:
        """Present the result, judging it by its p-value as `adjusted` for a whole battery.

        `biased` is what to call the deck if the test rejects it.
        """
        if math.isnan(self.pvalue):
            return self._section(f"Not tested: {self.note}")
        pvalue = pvalue_text(self.pvalue)
        if adjusted <= ALPHA:
            return self._section(f"{biased} ({pvalue}).")
        if self.pvalue <= ALPHA:
            return self._section(f"Odd ({pvalue}), but among several tests it may be chance.")
        return self._section(f"No bias found ({pvalue}). {self.note}")
