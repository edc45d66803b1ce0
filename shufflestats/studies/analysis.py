"""The result of `analyze`: each analyzer's figures, the verdict, and how they are shown."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from shufflestats.analyzers.outcome import Outcome
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.exhibits import (
    CUSTOM,
    Chapter,
    Exhibit,
    Gallery,
    Picture,
    Section,
    Table,
    pictures_among,
)
from shufflestats.core.layout import Block, Grid, Heading, counted, listing
from shufflestats.core.result import Result, own
from shufflestats.engine.runner import Runner
from shufflestats.games.start import FIXED, Start
from shufflestats.plots import draw, draw_panels
from shufflestats.shuffles import Shuffle
from shufflestats.stats.figures import figures_table
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.stats.power import ALPHA
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.battery import Battery, adjusted_pvalues, headline_of, pvalue_of
from shufflestats.studies.model_notes import caveats_among, model_fields, notes_on_models
from shufflestats.studies.reportable import (
    SIMULATION_METHOD,
    Reportable,
    ReportContext,
)
from shufflestats.studies.run import Run, run_fields

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BIASED_IF_MARKED = "Biased as marked cards"
# The attributes of the first release. Any other yields to an analyzer of its name, so that adding
# one breaks no program.
_RESERVED = frozenset(
    {"routine", "deck", "cards", "repeated_cards", "trials", "seed", "version"}
    | {"pvalue", "verdict", "results", "skipped", "assumed"}
    | {"plot", "to_dict", "get", "items", "keys", "values"}
)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Run, Reportable, Mapping[str, Any]):
    """Each analyzer's result for one routine, by name. ``.poker`` is short for ``["poker"]``.

    Analyzers that share a name are keyed by their whole text, such as ``"poker(cards=7)"``. One
    that is called ``start``, ``caveats`` or ``figures`` takes the place of that attribute.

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

    def __getitem__(self, name: str) -> Any:
        if name not in self.results:
            raise KeyError(self._why_missing(name))
        return self.results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getattribute__(self, name: str) -> Any:
        is_free = not name.startswith(("_", "declare_")) and name not in _RESERVED
        if is_free and name in vars(self).get("results", ()):
            return self.results[name]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        # Unpickling asks for attributes before there are any.
        if name.startswith("_") or "results" not in vars(self):
            raise AttributeError(name)
        if name not in self.results:
            raise AttributeError(self._why_missing(name))
        return self.results[name]

    @property
    def figures(self) -> pd.DataFrame:
        """A row for each analyzer: its headline's ``value``, 95% ``margin`` and ``fair`` value.

        Examples
        --------
        >>> import shufflestats as ss
        >>> ss.analyze("faro", 100, analyzers="rising").figures.loc["rising"].round(2).to_dict()
        {'value': 2.0, 'margin': 0.0, 'fair': 26.5}
        """
        return figures_table({key: headline_of(key, one) for key, one in self.results.items()})

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self.results)]

    def _why_missing(self, name: str) -> str:
        if name in self.skipped:
            return f"{name} was left out: {self.skipped[name]}"
        return f"this analysis has no {name!r}; it has {', '.join(self.results)}"

    def _adjusted_pvalues(self) -> dict[str, float]:
        return adjusted_pvalues(self.results)

    def _summary(self) -> str:
        tested = self._adjusted_pvalues()
        if not tested:
            return "Nothing was tested."
        overall = f"{pvalue_text(self.pvalue)} over {counted(len(tested), 'test')}"
        found = [key for key, pvalue in tested.items() if pvalue <= ALPHA]
        if found and self._of_marked_cards.issuperset(found):
            return (
                f"{_BIASED_IF_MARKED} ({overall}). Found by: {', '.join(found)}. The kinds, which "
                "are all that a player sees, may still be fair: compare and distance judge those."
            )
        if found:
            return f"Biased ({overall}). Found by: {', '.join(found)}."
        if self.verdict == "no_verdict":
            return "No verdict: positions alone look fair even after a single random cut."
        return f"No bias found ({overall}). That is not proof: a test sees only what it measures."

    def declare_text(self) -> list[Block]:
        opening = [f"{self.routine}: {self._conditions()}.", self._summary()]
        if self.repeated_cards:
            opening.append("Cards that look alike are followed one by one, as if marked.")
        opening += self._notes_on_the_start()
        opening += notes_on_models([self])
        opening += [f"Left out: {reason}." for reason in self.skipped.values()]
        blocks: list[Block] = ["\n".join(opening)]
        adjusted = self._adjusted_pvalues()
        for key, result in self.results.items():
            if isinstance(result, Outcome):
                biased = _BIASED_IF_MARKED if key in self._of_marked_cards else "Biased"
                blocks += result.declare_text_among_tests(adjusted.get(key, math.nan), biased)
            else:
                blocks += [Heading(key), str(result)]
        return blocks

    def _notes_on_the_start(self) -> list[str]:
        if own(self, "start") == str(FIXED):
            return []
        notes = [
            "Figures of order are read against each trial's own start, as if it were memorised."
        ]
        if self._undeclared:
            notes.append(
                f"{listing(self._undeclared)} read the cards as they came. For a figure of order, "
                "set reads_order = True on its class."
            )
        return notes

    def declare_grids(self) -> list[Grid]:
        """Return the analysis in brief: a row for each analyzer, and any grid that one adds."""
        adjusted = self._adjusted_pvalues()
        rows = []
        grids = []
        for key, result in self.results.items():
            figure = headline_of(key, result)
            label = f"{key}: {figure.meaning}" if figure.meaning else key
            value = figure.written(figure.value)
            fair = figure.written(figure.fair)
            test = pvalue_text(adjusted[key]) if key in adjusted else ""
            rows.append([label, value, figure.written_margin, fair, test])
            if isinstance(result, Outcome):
                grids += result.declare_grids()
        if not rows:
            return []
        return [Grid(["figure", "value", "95% margin", "fair", "test"], rows), *grids]

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        exhibits: list[Exhibit] = []
        for key in sorted(self.results, key=lambda key: _picture_order(self.results[key])):
            for exhibit in _exhibits_of(key, self.results[key], f"{name} {key}"):
                if isinstance(exhibit, Picture):
                    exhibit = replace(exhibit, caption=f"{self.routine}: {exhibit.caption}")
                exhibits.append(exhibit)
        return exhibits

    def declare_chapter(self, context: ReportContext) -> Chapter:
        gallery = Gallery(self.declare_exhibits(self.routine))
        summary = self._summary() if context.is_one_of_several else None
        return Chapter(
            title="How random is this routine?",
            answer=[f"{self.routine}: {self._summary()}"],
            fine_print=caveats_among([self]),
            sections=[Section(self.routine, [*self.declare_text(), gallery], summary=summary)],
            method=[SIMULATION_METHOD],
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw every analyzer's plots on a new figure, and return the first axes.

        Given `ax`, draw only a summary there: each test's evidence of bias.
        """
        tested = self._adjusted_pvalues()
        tests = Table("tests", pd.DataFrame({"adjusted": pd.Series(tested, dtype=float)}))
        options = {"alpha": ALPHA, "noun": "analyzer"}
        evidence = Picture("evidence", "Each test's evidence of bias", [tests], options)
        if ax is not None:
            return draw(evidence, ax)
        pictures = []
        for key, result in self.results.items():
            pictures += pictures_among(_exhibits_of(key, result, key))
        if tested and len(pictures) in (0, 3, 5):  # The grid has a place to spare.
            pictures.append(evidence)
        if not pictures:
            raise ShuffleStatsError("there is nothing to draw: no result has a plot or a pvalue")
        return draw_panels(pictures, self._figure_title(self.routine, caveats_among([self])))


def _exhibits_of(key: str, result: Any, name: str) -> list[Exhibit]:
    """Return the tables and pictures of any analyzer's result; a user's has just its ``plot``."""
    if isinstance(result, Result):
        return result.declare_exhibits(name)
    if hasattr(result, "plot"):
        return [Picture(CUSTOM, key, [], {"plot": result.plot})]
    return []


def _picture_order(result: Any) -> float:
    return result.picture_order if isinstance(result, Outcome) else math.inf


def build_analysis(
    text: str,
    routine: Shuffle,
    battery: Battery,
    tallies: list[Any],
    runner: Runner,
    start: Start = FIXED,
) -> Analysis:
    """Return the analysis that a run's tallies amount to."""
    results = battery.results(tallies, runner.seed)
    pvalues = {key: pvalue_of(key, result) for key, result in results.items()}
    pvalue = family_pvalue(list(pvalues.values()))
    can_pass = any(not math.isnan(pvalues[key]) for key in battery.able_to_pass)
    if pvalue <= ALPHA:
        verdict = "biased"
    elif can_pass:
        verdict = "no_bias_found"
    else:
        verdict = "no_verdict"
    return Analysis(
        **run_fields(battery.spec, runner, start),
        routine=text,
        pvalue=pvalue,
        verdict=verdict,
        results=results,
        skipped=battery.skipped,
        **model_fields(routine, start),
        _of_marked_cards=battery.of_marked_cards,
        _undeclared=battery.undeclared,
    )
