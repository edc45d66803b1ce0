import html
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import ipywidgets
import pandas as pd
import pytest

import shufflestats as ss
from shufflestats.engine.runner import Runner
from shufflestats.explore import widget
from shufflestats.explore.figure import as_png, rows_of_figures
from tests.jargon import misexplained

pytestmark = pytest.mark.usefixtures("rough_upper_bounds", "early_stopping")
SMALL = {"steps": 3, "trials": 300, "rng": 1}
DECKLIST = Path(__file__).parents[2] / "reports" / "izzet.txt"


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is most of the cost of a small explorer."""
    monkeypatch.setattr(widget.Explorer, "_draw", lambda self, repeats: b"a picture")


def markup(explorer):
    boxes = [child for child in explorer.children if isinstance(child, ipywidgets.HTML)]
    return " ".join(box.value for box in boxes)


def words(explorer):
    return html.unescape(markup(explorer))


def picture(explorer):
    (image,) = [child for child in explorer.children if isinstance(child, ipywidgets.Image)]
    return bytes(image.value)


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


@pytest.mark.slow
@pytest.mark.parametrize(
    "imports",
    [
        "import shufflestats as ss",
        "import shufflestats.explore.calls, shufflestats as ss",
        "import shufflestats as ss; ss.explore; import shufflestats.explore.calls",
    ],
)
def test_the_name_is_the_function_and_ipywidgets_is_not_loaded(imports):
    code = f"import sys; {imports}; print(ss.explore.__name__, 'ipywidgets' in sys.modules)"
    assert python(code) == "explore False"


def test_without_ipywidgets_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(ss.ShuffleStatsError, match=r'pip install "\.\[notebooks\]"'):
        ss.explore()


@pytest.mark.slow
def test_with_no_arguments_it_shows_the_known_distances_of_riffles(undrawn):
    explorer = ss.explore()
    explorer.repeats.value = 6
    assert "riffle*6 is not enough. Its distance from fair is 0.614 (exact)." in words(explorer)
    explorer.repeats.value = 7
    assert "riffle*7 is enough. Its distance from fair is 0.334 (exact)." in words(explorer)


@pytest.mark.slow
def test_the_slider_changes_the_picture_and_simulates_nothing(monkeypatch, figures):
    runs = []
    original = Runner.__init__
    monkeypatch.setattr(Runner, "__init__", lambda *a, **k: runs.append(original(*a, **k)))
    explorer = ss.explore("riffle", "mash", **SMALL)
    assert runs
    runs.clear()
    pictures = set()
    for repeats in (1, 2, 3):
        explorer.repeats.value = repeats
        pictures.add(picture(explorer))
        assert explorer.results["analysis"].rising.mean == pytest.approx(2**repeats, abs=0.1)
    explorer.second.value = ""  # Nor does the first routine need running again.
    assert runs == []
    assert len(pictures) == 3
    assert figures.get_fignums() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        {"routine": "riffle, strip", "second": "overhand*2"},
        {"routine": ss.Riffle(bias=0.4) >> ss.Cut(), "deck": 10, "start": "cut"},
        {"routine": "mash", "game": "magic"},
        {"routine": "mash", "game": "magic", "deck": "spell:20,land:10"},
        {"game": "holdem(players=2)", "start": "tricks"},
        {"deck": ["it's", 'a "card"', "back\\slash", "x, y: z", "'); 1/0 #", "<b>"]},
        {"deck": ss.DeckSpec.parse("a:9,b:9,c:9", groups={"land": ["b", "c"]}), "game": "magic"},
    ],
)
def test_the_printed_calls_give_the_very_results_on_view(undrawn, arguments):
    explorer = ss.explore(**arguments, steps=3, trials=300)
    explorer.repeats.value = 2
    assert explorer.code in words(explorer)
    made = {}
    exec(explorer.code, made)
    assert len(explorer.results) == (6 if "second" in arguments else 3)
    for name, result in explorer.results.items():
        assert made[name].to_dict() == result.to_dict()
    # The calls are also those that were asked for.
    routine = ss.parse(arguments.get("routine", "riffle"))
    setting = {key: arguments[key] for key in ("deck", "game", "start") if key in arguments}
    asked = ss.mixing(routine, 3, trials=300, rng=made["curve"].seed, **setting)
    pd.testing.assert_frame_equal(made["curve"].table, asked.table)
    assert made["analysis"].routine == made["stripes"].routine == str(routine * 2)
    assert made["analysis"].start == made["stripes"].start == asked.start


@pytest.mark.slow
@pytest.mark.parametrize(
    ("box", "text", "message"),
    [
        ("routine", "rifle", "Routine: column 1: .*Did you mean 'riffle'"),
        ("routine", "", "Routine: the routine is empty"),
        ("routine", "<img src=x>", "Routine: column 1"),
        ("second", "cut(99)", "Beside it: "),
        ("deck", "nwe", "Deck: unknown deck"),
        ("game", "brige", "Game: .*'bridge'"),
        ("game", "holdem", "does not suit the game.*52 playing cards"),
        ("game", "magic", "does not suit the game.*land"),
        ("start", "wovn", "Start: "),
        ("deck", "10000", "room for 2 repeats"),
    ],
)
def test_a_mistake_takes_the_place_of_the_answer_until_it_is_mended(undrawn, box, text, message):
    explorer = ss.explore(deck=6, **SMALL)
    before = words(explorer)
    typed = getattr(explorer, box)
    good = typed.value
    typed.value = text
    explorer.repeats.value = 2
    assert re.search(message, words(explorer))
    assert "<img" not in markup(explorer)
    assert (picture(explorer), explorer.code, explorer.results) == (b"", "", {})
    assert "image/png" not in explorer._page.still("still")
    explorer.repeats.value = 3
    typed.value = good
    assert words(explorer) == before
    assert picture(explorer)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "last_title"),
    [
        ({}, "Poker hands"),
        ({"deck": 20}, "Rising sequences"),
        ({"game": "magic"}, "land"),
        ({"game": "bridge"}, "Bridge"),
        ({"game": "blackjack(decks=2)"}, "zone"),
        ({"game": "any", "deck": "Copper:7,Estate:3"}, "clump"),
    ],
)
def test_each_deck_gets_the_panels_that_suit_it_within_the_figure(undrawn, arguments, last_title):
    explorer = ss.explore("riffle", "overhand(p=0.25), cut", **arguments, **SMALL)
    rows = rows_of_figures(explorer._routines, 3)
    as_png(rows)
    figures = [figure for row in rows for figure in row if figure.axes]
    *panels, distance = [figure.axes[0].get_title("left") for figure in figures]
    assert len(panels) == (6 if "deck" in arguments and "game" not in arguments else 8)
    assert last_title in panels[-1]
    assert "enough for any" not in words(explorer)
    assert distance.startswith("Distance from fair")
    assert ("no poker hands" in words(explorer)) == (len(panels) == 6)
    for figure in figures:
        assert all(figure.bbox_inches.contains(*at) for at in figure.get_tightbbox().corners())


@pytest.mark.slow
def test_a_low_lower_bound_is_never_called_enough(undrawn):
    explorer = ss.explore("mash*4", repeats=3, **SMALL)
    assert explorer.results["curve"].table["lower"][3] < 0.5
    assert "mash*12 is not shown to be enough" in words(explorer)
    assert " to 1." in words(explorer)
    assert "assumed, not measured: mash" in words(explorer)


def test_an_exact_half_is_not_enough(undrawn):
    explorer = ss.explore("faro(in)", deck="a:1,b:1", **SMALL)
    assert "faro(in)*3 is not enough. Its distance from fair is 0.500 (exact)" in words(explorer)


def test_a_deck_of_kinds_with_no_game_is_not_passed_as_fit_for_play(undrawn):
    explorer = ss.explore("riffle*4", deck="land:24,spell:36", steps=1, trials=2_000, rng=1)
    assert "is enough to mix the kinds from this start" in words(explorer)
    assert "Repeats to mix the kinds from this start: 1 is enough" in words(explorer)
    assert "pick a Game" in words(explorer)
    assert "opening_hand" in explorer.results["analysis"]


def test_a_shoe_has_no_opening_hand(undrawn):
    explorer = ss.explore("riffle", deck="2x52", **SMALL)
    assert "opening_hand" not in explorer.results["analysis"]


def test_repeats_beyond_the_slider_are_left_in_doubt(undrawn):
    explorer = ss.explore("riffle", game="magic", steps=3, trials=2_000, rng=1)
    line = "Repeats for magic: 12 are enough, and 3 too few; 4 to 11 are in doubt."
    assert line in words(explorer)


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"routine": "mash", "second": "overhand", "deck": 20},
        {"deck": "land:24,spell:36", "start": "woven"},
        *({"game": game} for game in ("holdem", "bridge", "magic", "blackjack(decks=2)", "any")),
    ],
    ids=str,
)
def test_the_page_explains_each_term_once(undrawn, arguments):
    explorer = ss.explore(**arguments, **SMALL)
    page = html.unescape(re.sub("<.*?>", " ", markup(explorer)))
    assert misexplained(page.replace(explorer.code, "")) == {}


@pytest.mark.slow
def test_a_decklist_is_read_anew_and_its_warning_is_shown(undrawn, tmp_path):
    path = tmp_path / "deck.txt"
    path.write_text(DECKLIST.read_text())
    explorer = ss.explore(deck=str(path), **SMALL)
    assert "sideboard" in words(explorer).lower()
    path.write_text("4 Island\n6 Opt\n")
    explorer.second.value = "cut"
    assert explorer.results["analysis"].cards == 10


@pytest.mark.slow
def test_the_menus_fill_in_their_boxes_with_text_that_works(undrawn):
    explorer = ss.explore(steps=1, trials=20, rng=1)
    rows = [row for row in explorer.children[0].children[1:] if row is not explorer.standard]
    for row in rows:
        box, menu = row.children
        for _, choice in menu.options[1:]:
            menu.value = choice
            assert (box.value, menu.value) == (choice, "")
            assert explorer.results, words(explorer)
        box.value = ""


@pytest.mark.slow
def test_an_interrupt_or_a_broken_model_leaves_no_answer_and_no_working_sign(undrawn):
    @dataclass(frozen=True)
    class Raises(ss.Shuffle):
        is_interrupt: bool = False

        def apply(self, decks, rng):
            raise KeyboardInterrupt if self.is_interrupt else ZeroDivisionError("by zero")

    explorer = ss.explore(deck=6, **SMALL)
    signs = []
    explorer._status.observe(lambda change: signs.append(change["new"]), "value")
    explorer.routine.value = "raises(is_interrupt=true)"
    assert "Stopped" in words(explorer)
    with pytest.raises(ZeroDivisionError):
        explorer.routine.value = "raises"
    assert "ZeroDivisionError: by zero" in words(explorer)
    assert [sign[:7] for sign in signs] == ["Working", "", "Working", ""]
    assert explorer.results == {}


def test_an_object_that_its_text_would_change_is_refused():
    class Hidden(ss.Shuffle):
        def __init__(self, cards=1):
            self._cards = cards

        def apply(self, decks, rng):
            return decks

    with pytest.raises(ss.ShuffleStatsError, match="does not say all"):
        ss.explore(Hidden(5))


@pytest.mark.parametrize(
    "arguments", [{"steps": 0}, {"steps": 201}, {"repeats": 4, "steps": 3}, {"trials": 0}]
)
def test_numbers_out_of_range_are_refused(arguments):
    with pytest.raises(ss.ShuffleStatsError, match=next(iter(arguments))):
        ss.explore(**arguments)
