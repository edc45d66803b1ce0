"""Names in Chinese, which none of matplotlib's own fonts has, and a font that is built here."""

import io
import warnings

import matplotlib
import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.figure import Figure
from PIL import Image

import shufflestats as ss
from shufflestats.core.exhibits import Picture, StoredTable
from shufflestats.plots import draw, fonts
from shufflestats.report.pictures import png_of

SOLID = "\u571f"
BLANK = "\u5730"

pytestmark = pytest.mark.filterwarnings("error")


def write_font(path):
    """Write a font in which one letter is a solid square, and another has no outline."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in [(0, 900), (900, 900), (900, 0)]:
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "solid": pen.glyph()}
    glyphs["blank"] = TTGlyphPen(None).glyph()
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(SOLID): "solid", ord(BLANK): "blank"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=900, descent=-100)
    builder.setupNameTable({"familyName": path.parent.name, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Leave only matplotlib's own fonts, and return a function that installs ours after them."""
    manager = font_manager.fontManager
    own = [font for font in manager.ttflist if font.fname.startswith(matplotlib.get_data_path())]
    installed = []
    monkeypatch.setattr(manager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)

    def install_it():
        write_font(tmp_path / "solid.ttf")
        (tmp_path / "damaged.ttf").write_text("no font")
        installed.extend(map(str, tmp_path.glob("*.ttf")))

    fonts._add_new_fonts.cache_clear()
    yield install_it
    fonts._add_new_fonts.cache_clear()


def solid_squares(png):
    """Tell whether some five by five pixels are all dark, which no line or usual letter is."""
    is_dark = np.array(Image.open(io.BytesIO(png)).convert("RGB")).max(axis=2) < 60
    return np.lib.stride_tricks.sliding_window_view(is_dark, (5, 5)).all(axis=(2, 3)).any()


def named(place, name):
    """Return stripes with a name in their title, on a row or in their legend."""
    names = {"title": "a", "row": "b", "legend": "c", place: name}
    orders = pd.DataFrame([[0, 1]], [names["row"]])
    options = {"title": names["title"], "kinds": [names["legend"]], "kind_by_start": [0, 0]}
    return Picture("stripes", "", [StoredTable("", orders)], options)


def plotted(picture):
    file = io.BytesIO()
    draw(picture, Figure((4, 2)).subplots()).figure.savefig(file, format="png")
    return file.getvalue()


def reported(picture):
    stored = {"kind": picture.kind, "tables": ["only"], "options": picture.options}
    return png_of(stored, {"only": picture.tables[0].frame})


@pytest.mark.parametrize("place", ["title", "row", "legend"])
@pytest.mark.parametrize("render", [plotted, reported])
def test_a_name_uses_an_installed_font_that_has_it(install, place, render, caplog):
    install()
    families = list(matplotlib.rcParams["font.family"])
    assert solid_squares(render(named(place, f"a{SOLID}♠")))
    assert matplotlib.rcParams["font.family"] == families
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize("place", ["title", "row", "legend"])
def test_without_a_font_there_is_a_box_and_one_warning(install, place):
    with warnings.catch_warnings(record=True, action="always") as warned:
        png = plotted(named(place, SOLID))
    (warning,) = warned
    assert warning.category is ss.ShuffleStatsWarning
    assert "No installed font has" in str(warning.message)
    assert png == plotted(named(place, "□"))
    assert not solid_squares(png)
    assert reported(named(place, SOLID)) == reported(named(place, "□"))


def test_a_letter_with_no_outline_counts_as_missing(install):
    install()
    with pytest.warns(ss.ShuffleStatsWarning, match="No installed font has"):
        plotted(named("title", BLANK))


@pytest.mark.slow
def test_the_title_of_a_whole_figure_uses_it_too(install, figures):
    install()
    figure = ss.analyze("cut", 9, deck=[SOLID, "b"], analyzers="rising", rng=1).plot().figure
    assert SOLID in figure.get_suptitle()
    figure.canvas.draw()
