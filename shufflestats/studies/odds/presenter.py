"""The words, the table and the picture of `Odds`."""

from __future__ import annotations

import math

import pandas as pd

from shufflestats.analyzers.result import tone_of
from shufflestats.core import terms
from shufflestats.core.document import Document, Section
from shufflestats.core.errors import shown
from shufflestats.core.exhibits import Exhibit, Picture, StoredTable
from shufflestats.core.layout import Answer, Grid, capitalized, counted, listing
from shufflestats.result import Presenter
from shufflestats.stats.intervals import mean_and_variance
from shufflestats.stats.power import ALPHA, POWER, detectable_shift
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.odds.count import MostCopies, in_draw, reads_as_any
from shufflestats.studies.odds.result import Odds

_MOST_ROWS = 21
_MOST_ROWS_ON_A_SCREEN = 12
_MOST_KINDS = 8
_MOST_KINDS_IN_A_SENTENCE = 4
_SMOOTHING = (
    "So little variation suggests hand smoothing: some games draw several hands and deal the most "
    "average one. See whether yours says so. Leaving out mulliganed hands looks the same."
)
_RANKS = ",".join(f"{rank}:4" for rank in "A23456789TJQK")


class OddsPresenter(Presenter[Odds], of=Odds):
    """Gives the chance of the draw and any test's finding, over the chance of each count."""

    def document(self) -> Document:
        odds = self.result
        finding, _, evidence = odds.finding.partition("\n")
        lines = [finding, self._answer(), *evidence.splitlines(), *self._over_many_games()]
        verdict, *lines = filter(None, lines)
        if odds.kinds is None:
            short, whole = self._grid(_MOST_ROWS_ON_A_SCREEN), self._grid(_MOST_ROWS)
            cut = ["The rarest counts are left out."] if len(short.rows) < len(odds.table) else []
        else:
            short, whole = _grid_of_kinds(odds.kinds[:_MOST_KINDS]), _grid_of_kinds(odds.kinds)
            cut = [f"Only {_MOST_KINDS} kinds are listed."] if short != whole else []
        return Document(
            Answer(verdict, [self._note_on_count(), *lines], tone_of(odds.pvalue)),
            short,
            [
                f"Exact, for a fair shuffle of {counted(odds.cards, 'card')}.",
                *cut,
                *self._cautions(),
            ],
            self.pictures()[0],
            [] if math.isnan(odds.pvalue) else [terms.PVALUE],
            [Section("", [*self._games_needed(), *([] if whole == short else [whole])])],
        )

    def _answer(self) -> str:
        odds = self.result
        hand = counted(odds.drawn, "card")
        if odds.kinds is not None:
            draw = _all_of(odds.kinds)
            return f"{draw} in {hand}, from {odds.cards:,}: {_chance(odds.per_game)} (exact)."
        if odds._most_copies is None:
            opening = "The count of"
            question = (
                f"{_after_a_count(odds.kind)} in {hand}, from {odds.copies:,} of {odds.cards:,}"
            )
        else:
            opening = "The most copies"
            question = f"of {_any_card(odds._most_copies)} in {hand}, from a deck of {odds.cards:,}"
        if math.isnan(odds.per_game):
            return f"{opening} {question}."
        return f"{self._draw()} {question}: {_chance(odds.per_game)} (exact)."

    def _draw(self) -> str:
        """Return the counts that were asked about, in words that begin a sentence."""
        counts = _range(self.result.at_least, self.result.at_most)
        if self.result._most_copies is not None and self.result.at_most is not None:
            return f"A highest count of {counts}"
        return "No" if self.result.at_most == 0 else counts.capitalize()

    def _note_on_count(self) -> str:
        """Return a warning if the kind "any", or kinds that overlap, may not count as expected."""
        kinds = self.result.kinds
        if kinds is not None and kinds["copies"].sum() > self.result.copies:
            return "A card that is of several of these kinds counts for each."
        kind, most_copies = self.result.kind, self.result._most_copies
        if most_copies is None:
            note = (
                f"This is the deck's own {shown(kind)}. For any one card, ask for 'any one card'."
            )
            return note if reads_as_any(kind) else ""
        if not most_copies.has_copies:
            return (
                "No card that counts has a copy: cards of one rank or suit are different cards. To "
                f"count ranks, give a deck of them, such as {_RANKS}."
            )
        if plentiful := [f"{name} ({size})" for name, size in most_copies.plentiful.items()]:
            return (
                f"That counts {listing(plentiful)} too; --excluding leaves out a card or a group."
            )
        return ""

    @property
    def _is_only_a_draw(self) -> bool:
        """Whether a draw was named, but not how often it came."""
        return not math.isnan(self.result.per_game) and self.result.happened is None

    def _over_many_games(self) -> list[str]:
        """Return how likely the draw is in all the games."""
        odds = self.result
        if not self._is_only_a_draw or odds.games == 1:
            return []
        return [
            f"At least once in {odds.games:,} games: {_chance(odds.probability)}. On "
            f"average it comes {odds.games * odds.per_game:,.3g} times in that many."
        ]

    def _cautions(self) -> list[str]:
        caution = "A draw picked out for being rare proves nothing: tally every game."
        return [caution] if self._is_only_a_draw else []

    def _games_needed(self) -> list[str]:
        """Return how many games it would take to show a bias."""
        odds = self.result
        if not self._is_only_a_draw:
            return []
        if odds.games_needed is not None:
            return [
                f"If it really came {odds.bias:g}× as often, it would take about "
                f"{counted(odds.games_needed, 'game')} to show that ({POWER:.0%} of the "
                f"time, at the {ALPHA:.0%} level)."
            ]
        if odds.bias * odds.per_game > 1:
            return [f"It cannot come {odds.bias:g}× as often; try a --bias below 1."]
        return []

    def finding(self) -> str:
        """Return the text of `Odds.finding`, which is empty if nothing was given to test."""
        if "observed" in self.result.table:
            return self._tally_finding()
        return self._happened_finding()

    def _happened_finding(self) -> str:
        odds = self.result
        if odds.happened is None or odds.interval is None:
            return ""
        expected = odds.games * odds.per_game
        average = f"{expected:,.1f}" if expected >= 1 else f"{expected:.2g}"
        seen = (
            f"It happened in {odds.happened:,} of {counted(odds.games, 'game')}, where fair "
            f"shuffles give {average} on average."
        )
        test = f"{pvalue_text(odds.pvalue)}, exact and two-sided"
        real = (
            f"Its real chance is from {_percent(odds.interval[0])} to {_percent(odds.interval[1])} "
            f"({1 - ALPHA:.0%} confidence)"
        )
        if odds.pvalue > ALPHA:
            verdict = f"No bias found at the {ALPHA:.0%} level ({test})."
            caution = "so a bias within that range could have been missed"
            return f"{verdict}\n{seen}\n{real}, {caution}."
        direction = "more" if odds.happened > expected else "less"
        return (
            f"That came {direction} often than luck explains ({test}).\n{seen}\n{real}.\n"
            "This shows bias only if the draw was chosen before these games, every game was "
            "counted, and each hand was counted before any mulligan. If not, count new games."
        )

    def _tally_finding(self) -> str:
        odds = self.result
        if math.isnan(odds.pvalue):
            return "The tally is not tested, since nearly every hand has the same count."
        hands = int(odds.table["observed"].sum())
        tally = f"the tally of {counted(hands, 'hand')} ({pvalue_text(odds.pvalue)})"
        if odds.pvalue <= ALPHA:
            cause = f"\n{_SMOOTHING}" if odds._seems_smoothed else ""
            return f"Bias in {tally}.\nWhat is odd: {odds._tally_difference}.{cause}"
        shift = detectable_shift(mean_and_variance(odds.table["chance"].to_numpy())[1], hands)
        missed = f"A shift in the mean below about {shift:.2g} could have been missed."
        return f"No bias found in {tally}. {missed}"

    def _grid(self, most_rows: int) -> Grid:
        """Return a row for each count; of too many, those seen most or else the likeliest."""
        table = self.result.table
        is_tally = "observed" in table
        weights = table["chance"] + table["observed"] if is_tally else table["chance"]
        # A tally's own rows were asked for.
        most_rows = max(most_rows, min(int((weights >= 1).sum()), _MOST_ROWS))
        asked = table.index.intersection([self.result.at_least, self.result.at_most])
        rows = table.loc[weights.nlargest(most_rows).index.union(asked)].sort_index()
        heading = "count" if self.result._most_copies is None else "most copies"
        columns = {
            heading: [f"{count:,}" for count in rows.index],
            "chance": list(map(_percent, rows["chance"])),
        }
        if is_tally:
            columns["observed"] = [f"{hands:,}" for hands in rows["observed"]]
            columns["expected"] = [f"{hands:,.1f}" for hands in rows["expected"]]
        return Grid(list(columns), list(zip(*columns.values(), strict=True)))

    def exhibits(self, name: str = "") -> list[Exhibit]:
        odds = self.result
        table = StoredTable(name, odds.table)
        if odds.kinds is not None:
            options = {
                "marked": odds.table.index.to_numpy() == len(odds.kinds),
                "xlabel": f"conditions met, of {len(odds.kinds)}",
            }
            return [Picture("law", "The chance of meeting so many conditions", [table], options)]
        counted_cards = what_is_counted(odds.kind, odds._most_copies)
        xlabel = f"{counted_cards} in {counted(odds.drawn, 'card')}"
        if "observed" in odds.table:
            title = "The tally of hands"
            options = {"title": title, "xlabel": xlabel, "unit": "hands"}
            return [Picture("histogram", title, [table], options)]
        marked = in_draw(odds.table.index.to_numpy(), odds.at_least, odds.at_most)
        if math.isnan(odds.per_game):  # No draw was named.
            marked[:] = False
        caption = "The chance of each count"
        return [Picture("law", caption, [table], {"marked": marked, "xlabel": xlabel})]


def _range(at_least: int | None, at_most: int | None) -> str:
    if at_least == at_most:
        return f"exactly {at_most:,}"
    if at_least is None:
        return f"at most {at_most:,}"
    if at_most is None:
        return f"at least {at_least:,}"
    return f"from {at_least:,} to {at_most:,}"


def _after_a_count(kind: str) -> str:
    """Return a kind, in quotes if it would run on from a number, as in "at least 2 7"."""
    return shown(kind) if kind[0].isdigit() else kind


def _ranges(kinds: pd.DataFrame) -> list[str]:
    return list(map(_range, kinds["at_least"], kinds["at_most"]))


def _all_of(kinds: pd.DataFrame) -> str:
    """Return a draw of several kinds, in words that begin a sentence."""
    if len(kinds) > _MOST_KINDS_IN_A_SENTENCE:
        return f"All {len(kinds)} conditions"
    *others, last = map("{} {}".format, _ranges(kinds), map(_after_a_count, kinds.index))
    return capitalized(f"{', '.join(others)} and {last}")


def _grid_of_kinds(kinds: pd.DataFrame) -> Grid:
    copies = [f"{size:,}" for size in kinds["copies"]]
    rows = zip(kinds.index, _ranges(kinds), copies, map(_percent, kinds["chance"]), strict=True)
    return Grid(["kind", "wanted", "in the deck", "chance alone"], list(rows), text_columns=2)


def what_is_counted(kind: str, most_copies: MostCopies | None) -> str:
    """Return the kind itself, or words such as "most copies of any one card"."""
    return kind if most_copies is None else f"most copies of {_any_card(most_copies)}"


def _any_card(most_copies: MostCopies) -> str:
    words = "any one card"
    if most_copies.among:
        words += f" among {listing(most_copies.among)}"
    if most_copies.excluding:
        words += f" other than {listing(most_copies.excluding)}"
    return words


def _percent(chance: float) -> str:
    """Return a percentage that rounds to neither 0 nor 100 unless it is that."""
    if 0 < chance < 1e-7:
        return f"{100 * chance:.1e}%"
    nearest_end = min(chance, 1 - chance)
    if nearest_end <= 0:
        return f"{chance:.0%}"
    digits = -1 - math.floor(math.log10(nearest_end))
    digits = min(max(digits, 1), 9)
    return f"{chance:.{digits}%}"


def _chance(chance: float) -> str:
    """Return a chance as a percentage, and a small one as "1 in" so many too."""
    if not 1e-300 < chance < 0.1:
        return _percent(chance)
    one_in = f"{1 / chance:,.0f}" if chance > 1e-12 else f"{1 / chance:.2g}"
    return f"{_percent(chance)}, or 1 in {one_in}"
