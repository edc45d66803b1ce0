"""An estimate with its margin, and how figures are written."""

import math
import re
from dataclasses import dataclass, field, replace

from shufflestats.core.terms import Term


@dataclass(frozen=True)
class Estimate:
    """An analyzer's headline figure.

    Attributes
    ----------
    label, meaning : str
        A column heading, and a phrase that explains it.
    value, margin : float
        The estimate, and the half-width of its 95% interval (NaN if trials are too few).
    fair : float
        The exact expectation of the estimate for a fair deck.
    format : str
        A format spec for the three numbers.
    caveat : str
        A sentence on why the figure may mislead this time, or nothing.
    """

    label: str
    meaning: str
    value: float
    margin: float = math.nan
    fair: float = math.nan
    format: str = ".4g"
    caveat: str = ""
    # The terms that the label and the meaning use.
    _terms: tuple[Term, ...] = field(default=(), repr=False, compare=False)

    def written(self, number: float) -> str:
        """Return `number` in this figure's format, or nothing for NaN."""
        return "" if math.isnan(number) else format(number, self.format)

    @property
    def written_margin(self) -> str:
        """The margin in this figure's format, never rounded away to nothing."""
        text = self.written(self.margin)
        if self.margin > 0 and _reads_as_zero(text):
            return re.sub(r"0(%?)$", r"1\1", text)
        return text

    def __str__(self) -> str:
        shown = self
        # A long run needs more digits, or a figure that it proves biased would read as fair.
        while shown.margin > 1e-9 and _reads_as_zero(shown.written(shown.margin)):
            fixed_point = re.fullmatch(r"\.([0-7])([f%])", shown.format)
            if not fixed_point:
                break
            decimals, style = fixed_point.groups()
            shown = replace(shown, format=f".{int(decimals) + 1}{style}")
        margin = "" if math.isnan(self.margin) else f" ± {shown.written_margin} (95%)"
        return f"{shown.written(self.value)}{margin}; a fair deck gives {shown.written(self.fair)}"


def _reads_as_zero(text: str) -> bool:
    return not text.strip("0.%")


def rounded_down(bound: float) -> str:
    """Return a lower bound in three decimals, still a lower bound."""
    return f"{math.floor(1000 * bound) / 1000:.3f}"


def rounded_up(bound: float) -> str:
    """Return an upper bound in three decimals, still an upper bound. The trivial one is "1"."""
    thousandths = math.ceil(1000 * bound)
    return "1" if thousandths >= 1000 else f"{thousandths / 1000:.3f}"
