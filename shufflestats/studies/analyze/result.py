"""The result of `analyze`: each analyzer's result, and the verdict of all their tests."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from shufflestats.analyzers.position import PositionResult
from shufflestats.core.plain import public_fields
from shufflestats.engine.runner import Runner
from shufflestats.exact.repeats import quick_information
from shufflestats.games.start import FIXED, Start
from shufflestats.result import Result
from shufflestats.shuffles import Shuffle
from shufflestats.stats.figures import figures_table
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.stats.power import ALPHA
from shufflestats.studies.common.battery import Battery, headline_of, pvalue_of
from shufflestats.studies.common.run import Simulated, model_fields, run_fields


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Simulated, Result, Mapping[str, Any]):
    """Each analyzer's result for one routine, by name. ``.poker`` is short for ``["poker"]``.

    Analyzers that share a name are keyed by their whole text, such as ``"poker(cards=7)"``. An
    analyzer of your own that is named like an attribute or a method takes its place.

    ``plot()`` draws every analyzer's pictures on a new figure, and returns the first axes.
    ``plot(ax)`` draws only a summary there: each test's evidence of bias.

    Attributes
    ----------
    routine, deck, start, cards, repeated_cards, trials, seed, version
        What was run. The same `seed` and `version` give the same result.
    pvalue : float
        For "the deck is fair", from all the analyzers within one false-alarm budget.
    verdict : {"biased", "no_bias_found", "no_verdict"}
        At the 1% level. With no test but that of positions, a deck cannot pass. Where cards
        repeat, most analyzers follow them as if marked, so a "biased" deck may have fair kinds.
    results : dict
        The results by name.
    skipped : dict
        The reason for each default analyzer that does not apply to this deck.
    assumed : tuple of str
        The routine's models whose details no measurement backs.
    caveats : tuple of str
        What else to know of its models, such as how long a wash stands for.

    Examples
    --------
    >>> import shufflestats as ss
    >>> analysis = ss.analyze("riffle*3", deck=60, rng=1)
    >>> list(analysis), list(analysis.skipped)
    (['rising', 'position', 'neighbours'], ['poker'])
    """

    routine: str
    pvalue: float
    verdict: str
    results: Mapping[str, Any]
    skipped: Mapping[str, str]
    assumed: tuple[str, ...]
    caveats: tuple[str, ...] = field(default=(), kw_only=True)
    # The results that may tell apart cards which look alike.
    _of_marked_cards: frozenset[str]
    # Those that do not say whether they read order or faces.
    _undeclared: tuple[str, ...] = field(default=(), kw_only=True)
    # Whether the results are attributes too. See `unshadowed`.
    _serves_results: bool = field(default=True, kw_only=True)

    def __getitem__(self, name: str) -> Any:
        if name not in vars(self)["results"]:
            raise KeyError(_why_missing(unshadowed(self), name))
        return vars(self)["results"][name]

    def __iter__(self) -> Iterator[str]:
        yield from vars(self)["results"]

    def __len__(self) -> int:
        return len(vars(self)["results"])

    def __getattribute__(self, name: str) -> Any:
        fields = super().__getattribute__("__dict__")
        if not name.startswith("_") and fields.get("_serves_results") and name in fields["results"]:
            return fields["results"][name]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        # Unpickling asks for attributes before there are any.
        if name.startswith("_") or not vars(self):
            raise AttributeError(name)
        raise AttributeError(_why_missing(unshadowed(self), name))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self)]

    @property
    def figures(self) -> pd.DataFrame:
        """A row for each analyzer: its headline's ``value``, 95% ``margin`` and ``fair`` value.

        Examples
        --------
        >>> import shufflestats as ss
        >>> ss.analyze("faro", 100, analyzers="rising").figures.loc["rising"].round(2).to_dict()
        {'value': 2.0, 'margin': 0.0, 'fair': 26.5}
        """
        results = unshadowed(self).results
        return figures_table({key: headline_of(key, one) for key, one in results.items()})

    def to_dict(self) -> dict[str, Any]:
        return public_fields(unshadowed(self))


def unshadowed(analysis: Analysis) -> Analysis:
    """Return a copy of an analysis in which no analyzer hides an attribute or a method.

    A user's analyzer may be called ``seed`` or ``items``, and then ``analysis.seed`` is its result.
    So code in this package reads this copy, and hands users the original.
    """
    return Analysis(**{**vars(analysis), "_serves_results": False})


def _why_missing(analysis: Analysis, name: str) -> str:
    if name in analysis.skipped:
        return f"{name} was left out: {analysis.skipped[name]}"
    return f"this analysis has no {name!r}; it has {', '.join(analysis)}"


def build_analysis(
    text: str,
    routine: Shuffle,
    battery: Battery,
    tallies: list[Any],
    runner: Runner,
    start: Start = FIXED,
    caveats: tuple[str, ...] = (),
) -> Analysis:
    """Test a run's tallies, and return the analysis of the routine that is written as `text`.

    `caveats` are those of the run, and follow those of the routine's models.
    """
    results = battery.results(tallies, runner.seed)
    for key, result in results.items():
        if isinstance(result, PositionResult):  # An analyzer sees decks, and never their routine.
            (bits,) = quick_information(routine, len(battery.spec))
            results[key] = replace(result, information=bits)
    pvalues = {key: pvalue_of(key, result) for key, result in results.items()}
    pvalue = family_pvalue(list(pvalues.values()))
    can_pass = any(not math.isnan(pvalues[key]) for key in battery.able_to_pass)
    if pvalue <= ALPHA:
        verdict = "biased"
    elif can_pass:
        verdict = "no_bias_found"
    else:
        verdict = "no_verdict"
    of_models = model_fields(routine, start)
    return Analysis(
        **run_fields(battery.spec, runner, start),
        routine=text,
        pvalue=pvalue,
        verdict=verdict,
        results=results,
        skipped=battery.skipped,
        assumed=of_models["assumed"],
        caveats=of_models["caveats"] + caveats,
        _of_marked_cards=battery.of_marked_cards,
        _undeclared=battery.undeclared,
    )
