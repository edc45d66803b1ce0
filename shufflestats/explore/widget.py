"""The explorer's controls, and what happens when one changes."""

from __future__ import annotations

import secrets
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from shufflestats.cards.orders import ORDERS
from shufflestats.core.errors import ShuffleStatsError, ShuffleStatsWarning
from shufflestats.distance.assessment import CASUAL, SHARP
from shufflestats.engine.progress import progress_sent_to
from shufflestats.engine.runner import checked_trials
from shufflestats.explore import text
from shufflestats.explore.calls import script
from shufflestats.explore.conditions import MOST_STEPS, Conditions, in_boxes, naming
from shufflestats.explore.figure import as_png, rows_of_figures
from shufflestats.explore.page import Page, verbatim
from shufflestats.explore.series import Series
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
_STANDARDS = (("two cards (sharp)", SHARP), ("nothing (casual)", CASUAL))
_PICK = ("pick", "")
_MENU = {"width": "4.5em", "flex": "none"}
_STALE = "shufflestats-stale"
_FAINT = "opacity: 0.3"
_STYLE = f"""<style>
.shufflestats-explorer :is(td, th) {{padding-right: 1.5em}}
.{_STALE} {{{_FAINT}}}
@keyframes shufflestats-wait {{from, to {{position: absolute; visibility: hidden}}}}
</style>"""
_BEGINNING = Page(fine_print="The explorer has only just begun to shuffle.")
_SERIES_KEPT = 4
_PICTURES_KEPT = 64


class Explorer(widgets.VBox):  # type: ignore[misc]
    """The widget that `shufflestats.explore` returns, and documents."""

    def __init__(self, routine: str, second: str, repeats: int, conditions: Conditions) -> None:
        super().__init__()
        self._given = conditions
        self.routine = _text_box("Routine", routine, "such as riffle, strip")
        self.second = _text_box("Beside it", second, "a second routine")
        self.game = _text_box("Game", conditions.game, "none: the whole deck")
        self.deck = _text_box("Deck", conditions.deck, "a size, or a decklist")
        self.lands = _text_box("Lands", conditions.lands, "of a decklist")
        self.without = _text_box("Left out", conditions.without, "cards not shuffled")
        self.start = _text_box("Start", conditions.start, "the game's, or fixed")
        self.standard = widgets.Dropdown(
            options=_STANDARDS, value=conditions.standard, description="Memory"
        )
        self.trials = widgets.IntText(conditions.trials, step=1, description="Trials")
        self.steps = widgets.BoundedIntText(
            conditions.steps, min=1, max=MOST_STEPS, description="Up to"
        )
        self.repeats = widgets.IntSlider(repeats, 1, conditions.steps, description="Repeats")
        self._land_menu = widgets.Dropdown(options=[_PICK], layout=_MENU)
        self._status = widgets.Label()
        self._above = widgets.HTML()
        self._picture = widgets.Image(format="png")
        self._below = widgets.HTML()
        self._slider_style = widgets.HTML()
        self._about_still = widgets.HTML()
        self._name = f"shufflestats-{secrets.token_hex(4)}"
        self._lay_out()

        self._page = _BEGINNING
        self._conditions: Conditions | None = None
        self._routines: tuple[Series, ...] = ()
        self._still = DisplayHandle()
        self._still_class = f"{self._name}-still"
        self._shown_in_cell: int | None = None
        self._series = lru_cache(_SERIES_KEPT)(Series)
        self._png = lru_cache(_PICTURES_KEPT)(lambda repeats, _: self._draw(repeats))
        # JupyterLab may send a change on another thread than the one that runs the cell.
        self._turn = threading.RLock()
        self._listen()

    def _lay_out(self) -> None:
        self.standard.layout.width = self.trials.layout.width = "auto"
        self.repeats.layout.flex = "1 0 20em"
        self.steps.layout.flex = "0 0 11em"
        self._status.layout.flex = "1 1 20em"
        self._above.layout.min_height = "5.5em"  # The picture stays put as answers come and go.
        self._picture.layout.margin = "0"
        self._picture.layout.width = "100%"
        self._picture.layout.max_width = "1320px"
        boxes = [
            _with_menu(self.routine, _ROUTINES),
            _with_menu(self.second, _ROUTINES),
            _with_menu(self.game, (game.name for game in GAMES)),
            _with_menu(self.deck, _DECKS),
            widgets.HBox([self.lands, self._land_menu]),
            _with_menu(self.without, ["none"]),
            _with_menu(self.start, (start.name for start in STARTS)),
            self.trials,
            self.standard,
        ]
        grid = {"grid_template_columns": "repeat(auto-fill, minmax(270px, 1fr))"}
        self.add_class("shufflestats-explorer").add_class(self._name)
        self.children = [
            widgets.GridBox(boxes, layout=grid | {"max_width": "1070px"}),
            widgets.HBox([self.repeats, self.steps, self._status]),
            self._above,
            self._about_still,
            self._picture,
            self._below,
            self._slider_style,
        ]

    def _listen(self) -> None:
        # This comes first, so that the slider is never past its end.
        self.steps.observe(lambda change: setattr(self.repeats, "max", change["new"]), "value")
        self._land_menu.observe(self._add_land, "value")
        for control in self._controls().values():
            control.observe(self.refresh, "value")
        # Enter reads a decklist's file again, though the text in the box is the same.
        self.deck.on_msg(lambda *_: self.refresh())

    def _controls(self) -> dict[str, Any]:
        """Return the controls, by the arguments of `explore` that fill them in."""
        names = ("routine", "second", "repeats", "steps", "deck", "lands", "without", "game")
        return {name: getattr(self, name) for name in (*names, "standard", "start", "trials")}

    def _add_land(self, change: dict[str, Any]) -> None:
        if change["new"]:
            self._land_menu.index = 0
            self.lands.value = "; ".join(filter(None, [self.lands.value.strip(), change["new"]]))

    @property
    def code(self) -> str:
        return script(self._by_name(Series.calls, self.repeats.value)) if self._routines else ""

    @property
    def results(self) -> dict[str, Any]:
        return self._by_name(Series.results, self.repeats.value)

    def _by_name(
        self, parts: Callable[[Series, int], dict[str, Any]], repeats: int
    ) -> dict[str, Any]:
        """Return the calls or the results of both routines, under the names that `code` uses."""
        pairs = zip(_PREFIXES, (parts(one, repeats) for one in self._routines), strict=False)
        return {prefix + name: part for prefix, named in pairs for name, part in named.items()}

    def refresh(self, change: object = None) -> None:
        """Work out all that the controls ask for, or say what is wrong with them."""
        with self._turn:
            status = ""
            try:
                self._picture.add_class(_STALE)
                self._choose_routines()
                # The deck's warnings are on the page, and each call would repeat them.
                with (
                    warnings.catch_warnings(action="ignore", category=ShuffleStatsWarning),
                    progress_sent_to(self._say),
                ):
                    self._work(self.repeats.value)
            except ShuffleStatsError as error:
                self._fail(in_boxes(str(error)))
            except KeyboardInterrupt:  # What was worked out so far stays, on view and in the still.
                status = "Stopped. To go on, move the slider or change a box."
            except Exception:  # A user's own model may raise anything.
                self._fail(traceback.format_exc(limit=-1))
            finally:
                self._status.value = status

    def _choose_routines(self) -> None:
        """Read the boxes. If they ask something new, take the old answer away."""
        deck = self.deck.value.strip()
        self.standard.layout.display = None if self.game.value.strip() else "none"
        with naming("Trials"):
            trials = checked_trials(self.trials.value)
        conditions = replace(
            self._given,
            deck=deck,
            lands=self.lands.value.strip(),
            without=self.without.value.strip(),
            groups=self._given.groups if deck == self._given.deck else (),
            game=self.game.value.strip(),
            standard=self.standard.value,
            start=self.start.value.strip(),
            steps=self.steps.value,
            trials=trials,
        ).with_deck_read()
        if self._conditions is None or conditions != self._conditions:
            self._conditions = conditions
            spec = conditions.spec
            names = dict.fromkeys([*spec.groups, *spec.names.tolist()] if deck else [])
            self._land_menu.options = [_PICK, *((name, name) for name in names)]
            self._land_menu.index = 0
        conditions = self._conditions  # Equal ones have been checked already.
        shuffles = [conditions.checked_routine("Routine", self.routine.value)]
        if self.second.value.strip():
            shuffles.append(conditions.checked_routine("Beside it", self.second.value))
        routines = tuple(self._series(shuffle, conditions) for shuffle in shuffles)
        if routines != self._routines:
            self._routines = routines
            self._png.cache_clear()
            self._above.value = "The faint picture is out of date." if self._page.png else ""
            self._below.value = ""

    def _work(self, repeats: int) -> None:
        """Work out what is missing, the most wanted first, and show each part as it comes."""
        routines = self._routines
        self._say("shuffling...")
        for series in routines:
            series.shuffle(repeats)
        if any(series.curve is None for series in routines):
            self._show_answer(repeats)
            self._say("measuring the distance from fair...")
            for series in routines:
                series.measure_distance()
        self._show_answer(repeats)
        self._say("measuring what is enough for play...")
        for series in routines:
            series.measure_for_play()
        self._show_answer(repeats)
        for series in routines:
            for other in range(1, series.conditions.steps + 1):
                if other not in series.analyses:
                    self._say(f"shuffling {series.routine * other}, for the slider...")
                    series.shuffle(other)

    def _say(self, doing: str) -> None:
        self._status.value = f"Working: {doing}"

    def _fail(self, problem: str) -> None:
        self._routines = ()
        self._show(Page(problem))

    def _show_answer(self, repeats: int) -> None:
        routines = self._routines
        page = Page(
            answers=[text.answer(series, repeats) for series in routines],
            fine_print=text.fine_print(routines, repeats),
            details=text.details(routines, repeats),
            code=script(self._by_name(Series.calls, repeats)),
            repeats=repeats,
        )
        self._above.value = page.above()  # The words need not wait for the picture.
        self._say("drawing...")
        has_distances = all(series.curve is not None for series in routines)
        self._show(replace(page, png=self._png(repeats, has_distances)))

    def _draw(self, repeats: int) -> bytes:
        return as_png(rows_of_figures(self._routines, repeats))

    def _show(self, page: Page) -> None:
        """Put a page on view, and in the still. The still changes only here, in one piece."""
        if page != self._page and self._shown_in_cell is not None:
            self._still.update(page.still(self._still_class), raw=True)
        self._page = page
        self._picture.layout.display = None if page.png else "none"
        self._picture.value = page.png
        self._picture.remove_class(_STALE)
        self._slider_style.value = self._stale_unless_slider_at(page.repeats)
        self._above.value = page.above()
        self._below.value = page.below()
        self._about_still.value = self._still_style_and_warning()

    def _stale_unless_slider_at(self, repeats: int) -> str:
        """Return a style that fades the picture once the slider moves, even if Python is busy."""
        elsewhere = (
            f'[aria-valuenow]:not([aria-valuenow="{repeats}.0"], [aria-valuenow="{repeats}"])'
        )
        return f"<style>.{self._name}:has({elsewhere}) img {{{_FAINT}}}</style>"

    def _still_style_and_warning(self) -> str:
        """Return HTML that hides the still, and warns if the still differs from what is on view.

        A reloaded browser ignores updates of the still. Python cannot tell, so CSS compares them.
        """
        still, warning = f".{self._still_class}", f"{self._still_class}-behind"
        return (
            f"{_STYLE}<style>{still}, .{warning} {{display: none}} "
            f"body:has({still}):not(:has({still}.{self._page.digest})) .{warning} "
            "{display: block; animation: shufflestats-wait 2s}</style>"
            f'<div class="{warning}" style="line-height: 1.4"><b>The page was reloaded, so saving '
            "would keep an earlier picture.</b> To keep this one, run this cell as:"
            f"{verbatim(self._reopening())}</div>"
        )

    def _reopening(self) -> str:
        """Return the call that opens an explorer with the controls as they are now."""
        written = {name: repr(box.value) for name, box in self._controls().items() if box.value}
        if self._conditions is not None and self._conditions.groups:
            groups = dict(self._conditions.groups)
            written["deck"] = f"ss.DeckSpec.parse({self._conditions.deck!r}, {groups!r})"
        arguments = [f"{name}={value}" for name, value in written.items()]
        return f"ss.explore({', '.join(arguments)}, rng={self._given.seed})"

    def show(self) -> None:
        """Put the widgets and their still in a notebook's cell, unless they are there already."""
        shell = get_ipython()
        if shell is None or shell.execution_count == self._shown_in_cell:
            return
        self._shown_in_cell = shell.execution_count
        self._show(self._page)
        # ipywidgets 7 and 8 have no method in common for this, but they agree on the message.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)
        self._still.display(self._page.still(self._still_class), raw=True)

    def _ipython_display_(self, **options: object) -> None:
        self.show()

    def __repr__(self) -> str:
        return "<Explorer: its controls need a notebook; see its results and code>"


def _text_box(name: str, text: str, placeholder: str) -> widgets.Text:
    """Return a box that takes effect on Enter or on leaving it, not at every letter."""
    box = widgets.Text(text, description=name, placeholder=placeholder, continuous_update=False)
    box.layout.flex = "1"
    box.layout.min_width = "0"
    return box


def _with_menu(box: widgets.Text, choices: Iterable[str]) -> widgets.HBox:
    """Return a box beside a menu that fills it in."""
    menu = widgets.Dropdown(options=[_PICK, *((one, one) for one in choices)], layout=_MENU)

    def fill_in(change: dict[str, Any]) -> None:
        if change["new"]:
            menu.index = 0
            box.value = change["new"]

    menu.observe(fill_in, "value")
    return widgets.HBox([box, menu])
