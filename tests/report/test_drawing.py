"""A report's pictures: whole, and the same whatever the user's style and from any thread."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import shufflestats as ss
from shufflestats.core.exhibits import CUSTOM, Picture
from shufflestats.plots.palette import paletted
from shufflestats.report import pictures
from shufflestats.report.stored import load
from tests.report.helpers import files

STORED = Path(__file__).parent / "format-1.json"
LOUD = {"axes.facecolor": "red", "font.size": 20, "font.family": ["serif"], "image.origin": "lower"}


@pytest.fixture(scope="module")
def draw_each_kind():
    report = load(STORED)
    kinds = {one["kind"]: one for one in report._pictures()}
    return lambda: [pictures.png_of(one, report.tables) for one in kinds.values()]


def pixels_of(png):
    return np.array(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


@pytest.mark.slow
def test_nothing_runs_over_the_edge_of_a_picture(draw_each_kind):
    for one in map(pixels_of, draw_each_kind()):
        assert (np.concatenate([one[0], one[-1], one[:, 0], one[:, -1]]) == 255).all()


def test_a_palette_keeps_flat_colours_exact_and_edges_near():
    pixels = np.full((40, 40, 4), 255, dtype=np.uint8)
    pixels[:10, :, :3] = (250, 251, 254)
    pixels[20, :, :3] = np.random.default_rng(1).integers(256, size=(40, 3))
    errors = np.abs(np.array(paletted(pixels).convert("RGB")) - pixels[..., :3].astype(int))
    assert not np.delete(errors, 20, axis=0).any()
    assert errors.max() < 23


@pytest.mark.slow
def test_the_users_style_changes_no_picture_and_is_kept(draw_each_kind):
    alone = draw_each_kind()
    with matplotlib.rc_context(LOUD):
        settings = dict(matplotlib.rcParams)
        assert draw_each_kind() == alone
        assert dict(matplotlib.rcParams) == settings


@pytest.mark.slow
def test_two_reports_at_once_equal_one_alone_and_keep_the_users_style(tmp_path):
    ss.write_report(STORED, tmp_path / "alone")
    with matplotlib.rc_context(LOUD):
        settings = dict(matplotlib.rcParams)
        with ThreadPoolExecutor(2) as pool:
            jobs = [pool.submit(ss.write_report, STORED, tmp_path / name) for name in "ab"]
        assert dict(matplotlib.rcParams) == settings
    for job in jobs:
        assert files(job.result().parent) == files(tmp_path / "alone")


@pytest.mark.usefixtures("figures")
def test_a_users_plot_in_a_report_leaves_their_settings_and_figures_alone():
    sizes = []

    def plot(ax):
        sizes.append(matplotlib.rcParams["font.size"])
        ax.plot([1, 2])
        plt.rcParams["font.size"] = 7
        plt.plot([1, 2])
        plt.figure()

    plt.close("all")
    mine = plt.figure()
    with matplotlib.rc_context(LOUD):
        settings = dict(matplotlib.rcParams)
        pictures.frozen(Picture(CUSTOM, "", [], {"plot": plot}))
        assert dict(matplotlib.rcParams) == settings
    assert sizes == [10]
    assert (plt.get_fignums(), mine.axes) == ([mine.number], [])
