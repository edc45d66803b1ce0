import io
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

import shufflestats as ss
from shufflestats.cli.main import main
from shufflestats.plots.animation import _slide
from shufflestats.plots.kinds import draw_kind
from shufflestats.report.stored import load

LANDS = "land:24,spell:36"
GROUPED = ss.DeckSpec.parse("Bog:3,Elf:4,Fen:2,Orc:1", groups={"land": ["Bog", "Fen"]})


def read_by_the_legend(result):
    """Return the legend's entry for the colour of each stripe."""
    ax = result.plot(Figure().add_subplot())
    legend = ax.get_legend()
    entries = zip(legend.legend_handles, legend.get_texts(), strict=True)
    names = {patch.get_facecolor(): text.get_text().strip() for patch, text in entries}
    (image,) = ax.images
    return [[names[tuple(colour)] for colour in row] for row in image.to_rgba(image.get_array())]


@pytest.mark.parametrize(
    ("deck", "color_by", "start", "entry"),
    [
        (LANDS, None, None, {"land": "land (24)", "spell": "spell (36)"}.get),
        (LANDS, "kind", "riffle*9", {"land": "land (24)", "spell": "spell (36)"}.get),
        (GROUPED, None, None, lambda name: "land (5)" if name in "Bog Fen" else "other cards (5)"),
        (GROUPED, "Elf", "cut", lambda name: "Elf (4)" if name == "Elf" else "other cards (6)"),
        (
            "a,b:2,c:2,d:2,e:2,f:2,g:2,h:2,i",
            "kind",
            None,
            lambda name: "2 other kinds (2)" if name in "ai" else f"{name} (2)",
        ),
        (
            "new,Joker:2",
            "Suit",
            "riffle",
            lambda name: {
                "C": "clubs (13)",
                "D": "diamonds (13)",
                "H": "hearts (13)",
                "S": "spades (13)",
            }.get(name[-1], "other cards (2)"),
        ),
    ],
)
def test_the_legend_names_the_card_of_every_stripe(deck, color_by, start, entry):
    result = ss.stripes("riffle*2", deck=deck, start=start, color_by=color_by, rng=1)
    names = ss.DeckSpec.parse(deck).names[result.decks].tolist()
    assert read_by_the_legend(result) == [list(map(entry, row)) for row in names]


@pytest.mark.parametrize(("deck", "color_by"), [(52, None), ("2x52", None), (LANDS, "place")])
def test_colour_by_starting_place(deck, color_by):
    result = ss.stripes("riffle", deck=deck, color_by=color_by, rng=1)
    ax = result.plot(Figure().add_subplot())
    assert np.array_equal(ax.images[0].get_array(), result.decks + 1)


@pytest.mark.parametrize(
    ("color_by", "message"),
    [("suit", "no suits"), ("lnad", "Did you mean 'land'"), (3, "place, kind, suit"), ("", "not")],
)
def test_a_colouring_that_the_deck_lacks_is_refused(color_by, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        ss.stripes("riffle", deck=LANDS, color_by=color_by)


def test_a_users_figure_gets_a_colorbar_that_they_can_change():
    for plot in (ss.stripes("riffle").plot, ss.analyze("riffle", 50).position.plot_table):
        ax = plot(Figure().add_subplot())
        assert ax.child_axes == [ax.images[0].colorbar.ax]


def test_the_fair_row_keeps_its_key_and_is_shown_as_one_random_deck():
    result = ss.stripes("riffle", rng=1)
    assert result.table.index.tolist() == ["start", "1. riffle", "a fair deck"]
    assert "one random deck" in str(result)
    assert "a fair deck" not in str(result)

    stored = Path(__file__).parents[1] / "report" / "format-1.json"
    report = load(stored)
    picture = next(one for one in report._pictures() if one["kind"] == "stripes")
    ax = Figure().add_subplot()
    draw_kind(ax, "stripes", [report.tables[picture["tables"][0]]], picture["options"])
    assert ax.get_yticklabels()[-1].get_text() == "one random deck"


def test_each_card_slides_from_its_old_place_to_its_new_one():
    first, *_, last = _slide(np.array([[2, 0, 1], [1, 2, 0]]), 0, 1000)
    assert first == pytest.approx(np.array([[3, 0], [1, 0], [2, 0]]), abs=0.01)
    assert last == pytest.approx(np.array([[1, 1], [2, 1], [3, 1]]), abs=0.01)


def frames_of(file):
    with Image.open(file) as image:
        return [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


@pytest.mark.slow
def test_the_gif_fills_in_the_rows_and_a_notebook_gets_the_same_frames(tmp_path):
    path = tmp_path / "a.GIF"
    words = ["stripes", "faro*2", "--deck", LANDS, "--seed", "1", "--json", "--plot", str(path)]
    assert json.loads(CliRunner().invoke(main, words).stdout)["routine"] == "faro(out)*2"
    frames = frames_of(path)
    assert len({frame.tobytes() for frame in frames}) == len(frames) > 20
    # Two of the four rows are there at first.
    blue = [(frame == (0x00, 0x72, 0xB2)).all(axis=2).sum() for frame in (frames[0], frames[-1])]
    assert blue[1] / blue[0] == pytest.approx(2, rel=0.1)

    animation = ss.stripes("faro*2", deck=LANDS, rng=1).animate()
    still, *moving = frames_of(io.BytesIO(animation._repr_png_()))
    assert np.array_equal(moving, frames)
    assert np.array_equal(still, frames[-1])
    with pytest.raises(ss.ShuffleStatsError, match=r"ending in \.gif"):
        animation.save(tmp_path / "a.png")


@pytest.mark.slow
@pytest.mark.parametrize(("routine", "deck"), [("riffle*0", 52), ("faro", 1), ("cut*99", 3)])
def test_extreme_animations(routine, deck, tmp_path):
    animation = ss.stripes(routine, deck=deck, rng=1).animate()
    animation.save(tmp_path / "a.gif")
    assert 1 <= len(frames_of(tmp_path / "a.gif")) <= 101
    assert frames_of(io.BytesIO(animation._repr_png_()))


def test_other_commands_say_why_they_write_no_gif(tmp_path):
    result = CliRunner().invoke(main, ["mixing", "riffle", "--plot", str(tmp_path / "a.gif")])
    assert (result.exit_code, result.stdout) == (2, "")
    assert "only `shufflestats stripes` animates" in result.stderr
