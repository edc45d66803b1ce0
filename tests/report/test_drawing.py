"""A report's pictures: as matplotlib would draw them, and apart from all other threads."""

import io
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.ticker import FixedLocator
from PIL import Image
from scipy.ndimage import maximum_filter, minimum_filter

import shufflestats as ss
from shufflestats.core.exhibits import CUSTOM, Picture
from shufflestats.plots import margins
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
def test_the_short_cuts_give_matplotlibs_own_picture_with_nothing_cut_off(
    draw_each_kind, monkeypatch
):
    ours = list(map(pixels_of, draw_each_kind()))
    monkeypatch.setattr(pictures, "ReportCanvas", FigureCanvasAgg)
    monkeypatch.setattr(
        margins,
        "pin_ticks",
        lambda axis: axis.set_major_locator(FixedLocator(axis.get_majorticklocs())),
    )
    for one, plain in zip(ours, map(pixels_of, draw_each_kind()), strict=True):
        # Words may lie a few pixels apart, and so have softer or harder edges.
        for first, second in ((one, plain), (plain, one)):
            assert (first >= minimum_filter(second, (7, 7, 1)) - 160).all()
            assert (first <= maximum_filter(second, (7, 7, 1)) + 160).all()
        assert (np.concatenate([one[0], one[-1], one[:, 0], one[:, -1]]) == 255).all()


def test_a_palette_keeps_flat_colours_exact_and_edges_near():
    pixels = np.full((40, 40, 4), 255, dtype=np.uint8)
    pixels[:10, :, :3] = (250, 251, 254)
    pixels[20, :, :3] = np.random.default_rng(1).integers(256, size=(40, 3))
    errors = np.abs(np.array(paletted(pixels).convert("RGB")) - pixels[..., :3].astype(int))
    assert not np.delete(errors, 20, axis=0).any()
    assert errors.max() < 23


@pytest.mark.slow
def test_drawing_writes_no_setting_and_no_warning_filter(draw_each_kind, monkeypatch):
    alone = draw_each_kind()
    with matplotlib.rc_context(LOUD), monkeypatch.context() as patch:
        patch.setattr(matplotlib.RcParams, "_set", None)
        patch.setattr(warnings.catch_warnings, "__enter__", None)
        styled = draw_each_kind()
    assert styled == alone


@pytest.mark.slow
def test_two_reports_at_once_equal_one_alone_while_the_style_changes(tmp_path):
    ss.write_report(STORED, tmp_path / "alone")
    with matplotlib.rc_context(), ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(ss.write_report, STORED, tmp_path / name) for name in "ab"]
        size = 11
        while not all(job.done() for job in jobs):
            size = 40 - size
            matplotlib.rcParams["font.size"] = size
            threading.Event().wait(0.005)
            assert matplotlib.rcParams["font.size"] == size
    for job in jobs:
        assert files(job.result().parent) == files(tmp_path / "alone")
    assert not {"_get", "_set", "copy"} & set(vars(matplotlib.rcParams))


@pytest.mark.usefixtures("figures")
def test_another_thread_sees_nothing_of_a_users_plot_in_a_report():
    seen = {}

    def in_another_thread():
        seen["size"] = matplotlib.rcParams["font.size"]
        seen["figures"] = plt.get_fignums()
        seen["current"] = plt.gcf()
        seen["new"] = plt.figure()
        matplotlib.rcParams["lines.linewidth"] = 9

    def plot(ax):
        seen["own size"] = matplotlib.rcParams["font.size"]
        with plt.style.context("dark_background"):
            ax.plot([1, 2])
        plt.rcParams["font.size"] = 7
        plt.plot([1, 2])
        thread = threading.Thread(target=in_another_thread)
        thread.start()
        thread.join()

    plt.close("all")
    mine = plt.figure()
    with matplotlib.rc_context(LOUD):
        expected = {**matplotlib.rcParams, "lines.linewidth": 9}
        pictures.frozen(Picture(CUSTOM, "", [], {"plot": plot}))
        assert dict(matplotlib.rcParams) == expected
    assert (seen["own size"], seen["size"]) == (10, 20)
    assert (seen["figures"], seen["current"], mine.axes) == ([mine.number], mine, [])
    assert plt.get_fignums() == [mine.number, seen["new"].number]
