"""The explorer's controls, and what happens when one changes."""

from __future__ import annotations

import secrets
import threading
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from shufflestats.cards.orders import ORDERS
from shufflestats.core.errors import ShuffleStatsError, ShuffleStatsWarning
from shufflestats.distance.assessment import CASUAL, SHARP
from shufflestats.explore.calls import Call, script
from shufflestats.explore.figure import as_png, rows_of_figures
from shufflestats.explore.page import Page
from shufflestats.explore.series import MOST_STEPS, Conditions, Series, naming
from shufflestats.explore.text import words
from shufflestats.games.presets import GAMES
from shufflestats.games.start import STARTS

_ROUTINES = (
    "riffle",
    "human_riffle",
    "mash",
    "overhand",
    "overhand*10",
    "hindu",
    "strip",
    "casino",
    "wash(seconds=6)",
    "pile(7)",
    "faro(out)",
    "cut",
    "shelf",
)
_DECKS = (*ORDERS, "land:24,spell:36", "land:37,spell:62", "6x52")
# The names of the second routine's results begin with its prefix.
_PREFIXES = ("", "second_")
_CELLS = ".shufflestats-explorer :is(td, th) {padding-right: 1.5em}"
_SERIES_KEPT = 4
_PICTURES_KEPT = 64


class Explorer(widgets.VBox):  # type: ignore[misc]
    """The widget that `shufflestats.explore` returns, and documents."""

    def __init__(self, routine: str, second: str, repeats: int, conditions: Conditions) -> None:
        super().__init__()
        self._given = conditions
        self.routine = _text_box("Routine", routine, "such as riffle, strip")
        self.second = _text_box("Beside it", second, "a second routine")
        self.deck = _text_box("Deck", conditions.deck, "the game's own, or new")
        self.game = _text_box("Game", conditions.game, "none: the whole deck")
        self.standard = widgets.Dropdown(
            options=(SHARP, CASUAL), value=conditions.standard, description="Standard"
        )
        self.start = _text_box("Start", conditions.start, "the game's own, or fixed")
        self.steps = widgets.BoundedIntText(
            conditions.steps, min=1, max=MOST_STEPS, description="Up to"
        )
        self.repeats = widgets.IntSlider(repeats, 1, conditions.steps, description="Repeats")
        self._status = widgets.Label()
        self._progress = widgets.Output()
        self._above = widgets.HTML()
        self._picture = widgets.Image(format="png")
        self._below = widgets.HTML()
        self._still_class = f"shufflestats-still-{secrets.token_hex(4)}"
        self._lay_out()

        self._page = Page()
        self._routines: tuple[Series, ...] = ()
        self._warnings: list[str] = []
        self._still: DisplayHandle | None = None
        self._shown_in_cell: int | None = None
        # The spec is in the key since a decklist's file may change under the same name.
        self._series = lru_cache(_SERIES_KEPT)(lambda routine, shared, _: Series(routine, shared))
        self._png = lru_cache(_PICTURES_KEPT)(self._draw)
        # JupyterLab may send a change on another thread than the one that runs the cell.
        self._turn = threading.RLock()
        boxes = (self.routine, self.second, self.deck, self.game, self.standard, self.start)
        for box in (*boxes, self.steps):
            box.observe(self.refresh, "value")
        self.repeats.observe(self._show_answer, "value")

    def _lay_out(self) -> None:
        self.repeats.layout.flex = "1"
        self.steps.layout.width = "11em"
        self._picture.layout.width = "100%"
        self._picture.layout.max_width = "1320px"
        boxes = [
            _with_menu(self.routine, _ROUTINES),
            _with_menu(self.second, _ROUTINES),
            _with_menu(self.deck, _DECKS),
            _with_menu(self.game, (game.name for game in GAMES)),
            self.standard,
            _with_menu(self.start, (start.name for start in STARTS)),
        ]
        self.add_class("shufflestats-explorer")
        # Wherever the widgets work, this hides the still that stands in for them.
        style = widgets.HTML(f"<style>.{self._still_class} {{display: none}} {_CELLS}</style>")
        self.children = [
            widgets.HBox(boxes, layout={"flex_flow": "row wrap"}),
            widgets.HBox([self.repeats, self.steps], layout={"max_width": "60em"}),
            self._status,
            self._progress,
            self._above,
            self._picture,
            self._below,
            style,
        ]

    @property
    def code(self) -> str:
        return self._page.code

    @property
    def results(self) -> dict[str, Any]:
        results = {}
        for prefix, series in zip(_PREFIXES, self._routines, strict=False):
            for name, result in series.results(self.repeats.value).items():
                results[prefix + name] = result
        return results

    def refresh(self, change: object = None) -> None:
        """Work out all that the boxes ask for, or say what is wrong with them."""
        self._progress.outputs = ()
        # The output widget takes in the studies' progress bars, and any traceback.
        with self._turn, self._progress:
            self._routines = ()
            self._png.cache_clear()
            self._show(Page())
            try:
                self._work()
            except ShuffleStatsError as error:
                self._fail(str(error))
            except KeyboardInterrupt:
                self._fail("Stopped. Change a box to start again.")
            except Exception as error:
                # A user's own model may raise anything.
                self._fail(f"{type(error).__name__}: {error}")
                raise
            finally:
                self._status.value = ""

    def _work(self) -> None:
        self._status.value = "Working: shuffling for every number of repeats..."
        self.repeats.max = self.steps.value
        conditions = self._conditions()
        with warnings.catch_warnings(
            record=True, action="always", category=ShuffleStatsWarning
        ) as caught:
            spec = conditions.setting.spec
        self._warnings = [str(one.message) for one in caught]
        with naming("Routine"):
            shuffles = [conditions.checked_routine(self.routine.value)]
        if self.second.value.strip():
            with naming("Beside it"):
                shuffles.append(conditions.checked_routine(self.second.value))
        # The deck's warnings are on the page, and each call would repeat them.
        with warnings.catch_warnings(action="ignore", category=ShuffleStatsWarning):
            self._routines = tuple(self._series(shuffle, conditions, spec) for shuffle in shuffles)
            unmeasured = [series for series in self._routines if series.curve is None]
            if unmeasured:
                self._show_answer()
                self._status.value = "Working: measuring the distance from fair..."
            for series in dict.fromkeys(unmeasured):
                series.measure_distance()
            self._png.cache_clear()
            self._show_answer()

    def _conditions(self) -> Conditions:
        deck = self.deck.value.strip()
        return replace(
            self._given,
            deck=deck,
            groups=self._given.groups if deck == self._given.deck else (),
            game=self.game.value.strip(),
            standard=self.standard.value,
            start=self.start.value.strip(),
            steps=self.steps.value,
        )

    def _fail(self, problem: str) -> None:
        self._routines = ()
        self._show(Page(problem))

    def _show_answer(self, change: object = None) -> None:
        with self._turn:
            routines = self._routines
            if not routines:
                return
            repeats = self.repeats.value
            calls: dict[str, Call] = {}
            for prefix, series in zip(_PREFIXES, routines, strict=False):
                calls |= {prefix + name: call for name, call in series.calls(repeats).items()}
            summary, details = words(routines, repeats)
            page = Page(
                summary=[*summary, *self._warnings],
                png=self._png(repeats),
                details=details,
                code=script(calls),
            )
            self._show(page)

    def _draw(self, repeats: int) -> bytes:
        return as_png(rows_of_figures(self._routines, repeats))

    def _show(self, page: Page) -> None:
        self._page = page
        self._picture.layout.display = None if page.png else "none"
        self._picture.value = page.png
        self._above.value = page.above()
        self._below.value = page.below()
        if self._still is not None:
            self._still.update(page.still(self._still_class), raw=True)

    def show(self) -> None:
        """Put the widgets and their still in a notebook's cell, unless they are there already."""
        shell = get_ipython()
        if shell is None or shell.execution_count == self._shown_in_cell:
            return
        self._shown_in_cell = shell.execution_count
        bundle = self._repr_mimebundle_() | {"text/plain": "Run this cell to get the controls."}
        display(bundle, raw=True)
        self._still = self._still or DisplayHandle()
        self._still.display(self._page.still(self._still_class), raw=True)

    def _ipython_display_(self) -> None:
        self.show()

    def __repr__(self) -> str:
        return "<Explorer: its controls need a notebook; see its results and code>"


def _text_box(name: str, text: str, placeholder: str) -> widgets.Text:
    """Return a box that takes effect on Enter or on leaving it, not at every letter."""
    return widgets.Text(text, description=name, placeholder=placeholder, continuous_update=False)


def _with_menu(box: widgets.Text, choices: Iterable[str]) -> widgets.HBox:
    """Return a box beside a menu that fills it in."""
    menu = widgets.Dropdown(options=[("pick", ""), *((one, one) for one in choices)])
    menu.layout.width = "4.5em"

    def fill_in(change: dict[str, Any]) -> None:
        if change["new"]:
            menu.index = 0
            box.value = change["new"]

    menu.observe(fill_in, "value")
    return widgets.HBox([box, menu])
