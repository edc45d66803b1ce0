"""A report holds what presenters give, whoever wrote them."""

import base64
import io
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import shufflestats as ss
from shufflestats.analyzers.base import ANALYZERS
from shufflestats.core.document import Document, Section
from shufflestats.core.exhibits import Gallery, Picture, StoredTable, pictures_among
from shufflestats.core.layout import Answer
from shufflestats.core.plain import plain
from shufflestats.plots import draw
from shufflestats.result import Presenter, Result, presenter_of
from tests.report.helpers import files

MAGENTA = (255, 0, 255)


def analysis_with(plot):
    """Return an analysis by a user's analyzer, whose result has this `plot` method."""

    class TopCards(ss.Analyzer):
        def tally(self, decks, spec):
            return np.bincount(decks[:, 0], minlength=len(spec))

        def result(self, tally, spec, rng):
            return type("Tops", (), {"counts": tally, "plot": plot, "__str__": lambda _: "tops"})()

    return ss.analyze("cut(1..3)", 30, deck=5, analyzers=[TopCards()], rng=1)


def magenta_bars(result, ax):
    ax.bar(range(len(result.counts)), result.counts, color="magenta")


@pytest.fixture(scope="module")
def own_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ANALYZERS, "_classes", dict(ANALYZERS._classes))
        ss.write_report(analysis_with(magenta_bars), folder)
    return folder


def test_a_users_picture_is_in_the_report_and_is_redrawn_without_their_code(own_report, tmp_path):
    (path,) = (own_report / "images").iterdir()
    pixels = np.asarray(Image.open(path).convert("RGB"))
    assert (pixels == MAGENTA).all(axis=2).mean() > 0.1
    assert f"images/{path.name}" in (own_report / "report.md").read_text("utf-8")
    ss.write_report(ss.load(own_report), tmp_path)
    assert files(tmp_path) == files(own_report)


def image_file(size, format):
    file = io.BytesIO()
    Image.new("L", size).save(file, format)
    return file.getvalue()


@pytest.mark.parametrize(
    "damage",
    [
        lambda png: png[: len(png) // 2],
        lambda png: png[:-40] + bytes([png[-40] ^ 1]) + png[-39:],
        lambda png: b"<svg></svg>",
        lambda png: image_file((9, 9), "jpeg"),
        lambda png: image_file((5_000, 1), "png"),
    ],
    ids=["cut short", "one bit", "text", "another format", "too large"],
)
def test_a_damaged_image_is_refused_on_loading(damage, own_report, tmp_path):
    data = json.loads((own_report / "results.json").read_bytes())
    (gallery,) = (block for block in data["body"] if block["type"] == "pictures")
    options = gallery["pictures"][0]["options"]
    options["base64"] = base64.b64encode(damage(base64.b64decode(options["base64"]))).decode()
    (tmp_path / "results.json").write_text(json.dumps(data))
    with pytest.raises(ss.ShuffleStatsError, match=r"damaged.*an image is"):
        ss.load(tmp_path)


def test_a_users_plot_that_fails_costs_only_its_picture(tmp_path):
    page = ss.write_report(analysis_with(lambda result, ax: 1 / 0), tmp_path).read_text("utf-8")
    assert "top_cards: its plot raised ZeroDivisionError" in page
    assert "<img" not in page


def test_new_age_is_drawn_as_games_lost_and_won(figures):
    analysis = ss.analyze("riffle*7", 200, analyzers="new_age", rng=1)
    (picture,) = pictures_among(presenter_of(analysis).exhibits())
    ax = draw(picture)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["lost", "won"]
    won = analysis.new_age.mean
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([1 - won, won])


@dataclass(frozen=True, eq=False, repr=False)
class Gathered(Result):
    """A result that the report has never heard of, which shows any tables and pictures."""

    exhibits: list
    seed: int = 7


class GatheredPresenter(Presenter[Gathered], of=Gathered):
    title = "A title"

    def document(self):
        section = Section("A heading", ["Some text.", Gallery(self.exhibits())])
        return Document(Answer("An answer."), sections=[section], method=["A method."])

    def exhibits(self, name=""):
        return self.result.exhibits


@pytest.mark.usefixtures("blank_pictures")
def test_a_new_result_needs_nothing_of_the_report(tmp_path):
    counts = StoredTable("counts", pd.DataFrame({"observed": [1, 2], "expected": [1.5, 1.5]}))
    wins = Picture("wins", "A caption", [counts], {"title": "Wins"})
    ss.write_report(
        Gathered([counts, wins, StoredTable("more", counts.frame, part_of=counts)]), tmp_path
    )
    text = (tmp_path / "report.md").read_text("utf-8")
    parts = ["A title", "An answer", "A heading", "Some text", "A caption", "A method", "Seed 7"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert list(ss.load(tmp_path).tables) == ["counts", "counts-more"]


@pytest.mark.usefixtures("blank_pictures")
def test_pictures_draw_the_same_after_being_stored(tmp_path, figures):
    analysis = ss.analyze("riffle", 50, analyzers="position, bridge, new_age, zones", rng=1)
    results = [analysis, ss.track(2, "faro*2"), ss.odds("a:3,b:4", "a", drawn=3, at_most=1)]
    pictures = presenter_of(analysis).pictures()
    pictures += [one for result in results[1:] for one in presenter_of(result).pictures()]
    ss.write_report(Gathered(pictures), tmp_path)
    report = ss.load(tmp_path)

    def shown(picture):
        ax = draw(picture)
        lines = [line.get_xydata() for line in ax.lines]
        bars = [bar.get_bbox().bounds for bar in ax.patches]
        return plain([lines, bars, [np.asarray(image.get_array()) for image in ax.images]])

    for picture, record in zip(pictures, report._pictures(), strict=True):
        tables = [StoredTable(name, report.tables[name]) for name in record["tables"]]
        assert shown(Picture(record["kind"], "", tables, record["options"])) == shown(picture)
