"""The result of `audit`."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from shufflestats.core.terms import Term
from shufflestats.result import Result

BIASED = "biased"
NO_BIAS_FOUND = "no_bias_found"
TOO_LITTLE_DATA = "too_little_data"


@dataclass(frozen=True)
class AuditRow:
    """One row of `Audit.table`, with what its test looks at, and the terms that each text uses.

    A test that `is_pictured` has its counts in `Audit.details`.
    """

    label: str
    meaning: str
    finding: str
    pvalue: float
    adjusted: float
    is_odd: bool
    is_pictured: bool
    label_terms: tuple[Term, ...]
    meaning_terms: tuple[Term, ...]
    finding_terms: tuple[Term, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Result):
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
    intended : str or None
        What the records were tested against, if that was not a fair shuffle. "Biased" then means
        "not as intended".
    order : str or None
        The starting order that was assumed, if several were tried.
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
    intended: str | None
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
    alerts: tuple[str, ...]
    _rows: tuple[AuditRow, ...]
    _explanation_terms: tuple[Term, ...]
    _could_miss_terms: tuple[Term, ...]
