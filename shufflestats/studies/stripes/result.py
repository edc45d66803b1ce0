"""The result of `stripes`, and its presenter."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Document
from shufflestats.core.exhibits import (
    Exhibit,
    Picture,
    StoredTable,
)
from shufflestats.core.layout import Answer, Grid, counted
from shufflestats.engine.batch import Decks
from shufflestats.plots.stripe_rows import row_label
from shufflestats.result import Presenter, Result, presenter_of
from shufflestats.studies.common.run import Simulated
from shufflestats.studies.common.wording import cards_text
from shufflestats.studies.stripes.colours import Colouring

if TYPE_CHECKING:
    from shufflestats.plots.animation import Animation


@dataclass(frozen=True, eq=False, repr=False)
class Stripes(Simulated, Result):
    """One deck after each step of a routine, and last one random deck to compare it with.

    ``plot`` draws each order as a row of stripes, coloured as ``color_by`` asked.

    Attributes
    ----------
    decks : ndarray of shape (rows, n)
        The start, the deck after each step, and one random deck. Of over 24 steps, 24 are kept.
        They hold positions in the deck spec, as in `simulate`.
    table : DataFrame
        For each of those, by its label, its ``rising`` sequences and the old ``neighbours`` kept,
        against the start. The random deck's label is ``"a fair deck"``.
    routine, caveats, deck, start, cards, repeated_cards, trials, seed, version
        As in `Analysis`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.stripes("riffle*3", rng=1).table["rising"].iloc[:-1].to_dict()
    {'start': 1, '1. riffle': 2, '2. riffle': 4, '3. riffle': 8}
    """

    routine: str
    decks: Decks
    table: pd.DataFrame
    # The same decks as positions in the start, which may differ from the deck spec's order.
    _orders: Decks = field(kw_only=True)
    _colouring: Colouring | None = field(default=None, kw_only=True)
    caveats: tuple[str, ...] = field(default=(), kw_only=True)

    def animate(self) -> Animation:
        """Return the stripes in motion, with the cards sliding from each row to the next.

        Returns
        -------
        Animation
            It plays in a notebook, also a saved one. Its ``save(path)`` writes a GIF.

        Examples
        --------
        >>> import shufflestats as ss
        >>> ss.stripes("riffle*2", deck="land:24,spell:36").animate()
        <Animation of 25 frames>
        """
        from shufflestats.plots.animation import animated_stripes

        return animated_stripes(presenter_of(self).pictures()[0])


class StripesPresenter(Presenter[Stripes], of=Stripes):
    """Lists what each step leaves of the old order, and draws each deck as a row of stripes."""

    def document(self) -> Document:
        result = self.result
        rows = [[row_label(key), *map(str, counts)] for key, *counts in result.table.itertuples()]
        (rising, kept), (fair_rising, fair_kept) = result.table.to_numpy()[-2:]
        verdict = (
            f"After {result.routine}, this deck has {counted(rising, 'rising sequence')} and "
            f"{counted(kept, 'pair')} of old neighbours. A fairly shuffled one had {fair_rising} "
            f"and {fair_kept}."
        )
        return Document(
            Answer(verdict, ["One deck proves little: to judge the routine, use compare."]),
            Grid(["step", "rising sequences", "neighbours kept"], rows),
            [
                cards_text(result),
                "The last row is one fair deck, not an average.",
                *result.caveats,
                f"Seed {result.seed}.",
            ],
            self.pictures()[0],
            [terms.RISING_SEQUENCES, terms.NEIGHBOURS, terms.ROUTINE],
        )

    def exhibits(self, name: str = "") -> list[Exhibit]:
        result = self.result
        orders = pd.DataFrame(result._orders, result.table.index).rename_axis(columns="position")
        options: dict[str, Any] = {"title": result.routine}
        if (colouring := result._colouring) is not None:
            grey_kinds = colouring.grey_kinds
            options |= {
                "kinds": colouring.kinds,
                "kind_by_start": colouring.kind_by_start,
                "others": counted(grey_kinds, "other kind") if grey_kinds else "other cards",
                "are_suits": colouring.are_suits,
            }
        caption = "the order of one deck after each step"
        return [Picture("stripes", caption, [StoredTable(name, orders)], options)]
