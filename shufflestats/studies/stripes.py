"""What does a routine do to one deck, step by step?"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shufflestats.cards.spec import DeckLike
from shufflestats.core.exhibits import (
    Exhibit,
    Picture,
    Table,
)
from shufflestats.core.layout import Block, Grid
from shufflestats.core.result import Result
from shufflestats.engine.batch import Decks
from shufflestats.engine.runner import Runner
from shufflestats.engine.streams import Purpose, RandomSource, resolve_seed, stream
from shufflestats.features.order import NEIGHBOURS_KEPT, RISING_SEQUENCES
from shufflestats.games.start import StartLike
from shufflestats.plots import FAIR_ROW, draw, row_label
from shufflestats.sampler import Sampler
from shufflestats.shuffles import FisherYates, Shuffle, parse
from shufflestats.shuffles.base import apply_checked
from shufflestats.shuffles.compose import caveats_of, single_steps
from shufflestats.studies.run import Run, run_fields
from shufflestats.studies.setting import Setting
from shufflestats.studies.stripe_colors import colour_options

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from shufflestats.plots.animation import Animation

_MOST_STEPS_KEPT = 24


@dataclass(frozen=True, eq=False, repr=False)
class Stripes(Run, Result):
    """One deck after each step of a routine, and last one random deck to compare it with.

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
    # The same decks against their start, which is what shows how little they are mixed.
    _orders: Decks = field(kw_only=True)
    _colours: dict[str, Any] = field(default_factory=dict, kw_only=True)
    caveats: tuple[str, ...] = field(default=(), kw_only=True)

    def declare_text(self) -> list[Block]:
        rows = [[row_label(key), *map(str, counts)] for key, *counts in self.table.itertuples()]
        return [
            f"{self.routine}: one deck, step by step, from {self._start()}; seed {self.seed}.",
            Grid(["step", "rising sequences", "neighbours kept"], rows),
            "The last row is one fairly shuffled deck, not an average: another would differ.",
            *self.caveats,
        ]

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        orders = pd.DataFrame(self._orders, self.table.index).rename_axis(columns="position")
        caption = "the order of one deck after each step"
        options = {"title": self.routine, **self._colours}
        return [Picture("stripes", caption, [Table(name, orders)], options)]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each order as a row of stripes, coloured as ``color_by`` asked."""
        return draw(self._pictures()[0], ax)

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

        return animated_stripes(self._pictures()[0])


def stripes(
    routine: str | Shuffle,
    *,
    deck: DeckLike = 52,
    rng: RandomSource = None,
    start: StartLike = None,
    color_by: str | None = None,
) -> Stripes:
    """Follow one deck through a routine, for a picture that explains it at a glance.

    Parameters
    ----------
    routine, deck, start, rng
        As in `simulate`.
    color_by : str, optional
        What a card's colour shows: the ``"place"`` where it started, its ``"suit"``, or its
        ``"kind"``, which is its group if the deck has groups. The name of one kind or group sets
        that apart from all other cards. By default it is kind for a deck with groups or of a few
        kinds, such as ``"land:24,spell:36"``, and otherwise place.

    Returns
    -------
    Stripes
        Call its ``plot`` or ``animate``.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.stripes("faro(out)*3", deck=8).decks[:-1]
    array([[0, 1, 2, 3, 4, 5, 6, 7],
           [0, 4, 1, 5, 2, 6, 3, 7],
           [0, 2, 4, 6, 1, 3, 5, 7],
           [0, 1, 2, 3, 4, 5, 6, 7]], dtype=uint8)
    """
    shuffle = parse(routine)
    setting = Setting.of(deck, start)
    spec = setting.spec
    seed = resolve_seed(rng)
    shuffle.check(len(spec))
    steps = list(single_steps(shuffle))
    chance = stream(seed, Purpose.SHUFFLING)
    kept = set(np.linspace(len(steps), 1, _MOST_STEPS_KEPT).round().tolist())
    # One deck needs no independent trials, so a user's model is not vetted as `prepare` would.
    runner = Runner(1, seed, 1)
    first = Sampler(spec, shuffle, shuffle, setting.start).begin(runner.chunk(0, len(spec)))
    colours = colour_options(color_by, spec, first.faces[0])
    order = first.order
    orders = {"start": order}
    for number, step in enumerate(steps, 1):
        order = apply_checked(step, order, chance)
        if number in kept:
            orders[f"{number}. {step}"] = order
    orders[FAIR_ROW] = FisherYates().apply(order, stream(seed, Purpose.FAIR))
    decks = np.vstack(list(orders.values()))
    counts = {
        "rising": RISING_SEQUENCES.measure(decks),
        "neighbours": NEIGHBOURS_KEPT.measure(decks),
    }
    return Stripes(
        **run_fields(spec, runner, setting.start),
        routine=str(shuffle),
        caveats=caveats_of(shuffle),
        decks=first.faces[0][decks],
        _orders=decks,
        _colours=colours,
        table=pd.DataFrame(counts, pd.Index(orders, name="step")),
    )
