import io
import itertools
import pickle

import matplotlib.style
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

import shufflestats as ss
from shufflestats.plots import draw


@pytest.fixture(scope="module")
def curve():
    return ss.mixing("riffle", 8, trials=100, rng=1)


def new_figure(*arguments, **options):
    figure = Figure(*arguments, **options)
    FigureCanvasAgg(figure)
    return figure


def saved(figure):
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=figure.dpi)
    return np.array(Image.open(file).convert("RGB")).astype(int)


def assert_all_shows(figure):
    """Check by matplotlib's own boxes that nothing is cut off, and no legend covers a thing."""
    saved(figure)
    for ax in figure.axes:
        whole = ax.get_tightbbox()
        assert (whole.min >= -1).all()
        assert (whole.max <= figure.bbox.max + 1).all()
        if legend := ax.get_legend():
            box = legend.get_window_extent()
            others = [other.get_tightbbox() for other in figure.axes if other is not ax]
            own = [ax.bbox, ax.xaxis.get_tightbbox(), ax.yaxis.label.get_window_extent()]
            assert not any(box.overlaps(one) for one in (*own, *others) if one is not None)


def test_a_plain_savefig_keeps_the_legend(curve):
    ax = new_figure().subplots()
    curve.plot(ax)
    assert ax.get_legend() is not None
    assert_all_shows(ax.figure)
    assert np.array_equal(saved(pickle.loads(pickle.dumps(ax.figure))), saved(ax.figure))


@pytest.mark.slow
@pytest.mark.parametrize("layout", [None, "constrained"])
def test_every_kind_fits_alone_and_in_a_grid(pictures, layout):
    for picture in pictures:
        assert_all_shows(draw(picture, new_figure(layout=layout).subplots()).figure)
    for first in range(0, len(pictures), 4):
        figure = new_figure((9, 7), layout=layout)
        for picture, ax in zip(pictures[first:], figure.subplots(2, 2).flat, strict=False):
            draw(picture, ax)
        assert_all_shows(figure)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        lambda figure: figure.tight_layout(),
        lambda figure: figure.set_size_inches(6, 5),
        lambda figure: figure.subplots_adjust(top=0.99, hspace=0.3),
        lambda figure: figure.set_layout_engine("constrained"),
        lambda figure: figure.set_dpi(50),
    ],
)
def test_it_still_fits_after_the_figure_is_changed(curve, change):
    figure = new_figure((6.4, 7))
    top, bottom = figure.subplots(2)
    curve.plot(top)
    bottom.set_title("the user's own")
    change(figure)
    assert_all_shows(figure)


@pytest.mark.slow
@pytest.mark.parametrize("is_tightened", [False, True])
def test_a_plot_keeps_clear_of_the_colorbar_on_its_left(is_tightened):
    figure = new_figure((9, 4))
    left, right = figure.subplots(1, 2)
    ss.analyze("riffle", 50, rng=1).position.plot_table(left)
    ss.stripes("riffle*4", rng=1).plot(right)
    if is_tightened:
        figure.tight_layout()
    saved(figure)
    assert left.images[0].colorbar.ax.get_tightbbox().x1 <= right.get_tightbbox().x0


def test_a_plot_keeps_clear_of_the_users_own_colorbar(curve):
    figure = new_figure((9, 4))
    left, right = figure.subplots(1, 2)
    bar = figure.colorbar(left.imshow([[0, 1]], aspect="auto"), label="the user's own")
    curve.plot(right)
    saved(figure)
    assert bar.ax.get_tightbbox().x1 <= right.get_tightbbox().x0


@pytest.mark.slow
def test_a_crowded_legend_fits_and_counts_what_it_leaves_out(curve):
    ax = new_figure((4, 3)).subplots()
    for number in range(60):
        ax.plot([], label=f"a line of the user's own with a long name, number {number}")
    curve.plot(ax)
    assert_all_shows(ax.figure)
    *named, last = [text.get_text() for text in ax.get_legend().get_texts()]
    assert last == f"and {len(ax.get_legend_handles_labels()[1]) - len(named)} more"


@pytest.mark.slow
@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
@pytest.mark.parametrize("inches", [(3, 2.2), (4, 3), (6.4, 4.8)])
def test_many_curves_with_long_names_fit_at_any_resolution(inches, layout):
    ax = new_figure(inches, layout=layout).subplots()
    for routine in (
        "riffle",
        "mash",
        "overhand",
        "hindu",
        "faro",
        "pile",
        "cut(5), human_riffle*3, strip",
    ):
        ss.mixing(routine, 3, deck=12, trials=50, rng=1).plot(ax)
    for dpi in (72, 80, 100, 200):
        ax.figure.set_dpi(dpi)
        assert_all_shows(ax.figure)


def test_a_legend_that_the_user_pinned_to_the_axes_is_kept(curve):
    ax = new_figure().subplots()
    theirs = ax.add_artist(ax.legend(ax.plot([1, 2]), ["the user's own"]))
    curve.plot(ax)
    assert theirs in ax.get_children()
    assert_all_shows(ax.figure)


def test_the_users_other_axes_stay_where_they_were(curve):
    figure = new_figure((9, 7))
    first, second, *others = figure.subplots(2, 2).flat
    figure.subplots_adjust(hspace=0.4)
    before = [ax.bbox.bounds for ax in others]
    curve.plot(first)
    ss.stripes("riffle*2", rng=1).plot(second)
    assert_all_shows(figure)
    assert [ax.bbox.bounds for ax in others] == before
    assert figure.get_layout_engine() is None


@pytest.mark.slow
def test_axes_that_share_a_scale_stay_in_line(curve):
    figure = new_figure((9, 4))
    left, right = figure.subplots(1, 2, sharey=True)
    curve.plot(left)
    twin = left.twinx()
    saved(figure)
    assert left.bbox.y0 > 0.15 * figure.bbox.height
    assert right.bbox.intervaly == pytest.approx(left.bbox.intervaly)
    assert twin.bbox.extents == pytest.approx(left.bbox.extents)


def dark_by_style():
    with matplotlib.style.context("dark_background"):
        return new_figure().subplots()


def dark_by_hand():
    return new_figure(facecolor="black").subplots(subplot_kw={"facecolor": "#202030"})


def dark_inside():
    return new_figure().subplots(subplot_kw={"facecolor": "black"})


@pytest.mark.slow
@pytest.mark.parametrize("new_axes", [dark_by_style, dark_by_hand, dark_inside])
def test_lines_and_words_stand_out_from_a_dark_background(pictures, new_axes):
    fair_lines = 0
    for picture in pictures:
        ax = draw(picture, new_axes())
        pixels = saved(ax.figure).mean(axis=2)
        words = [ax.xaxis.label, ax.yaxis.label, ax.get_yticklabels()[1 % len(ax.get_yticks())]]
        words += [*ax.texts, *(ax.get_legend().get_texts() if ax.get_legend() else [])]
        for text in words:
            left, bottom, right, top = text.get_window_extent().extents.round().astype(int)
            patch = pixels[len(pixels) - top : len(pixels) - bottom, left:right]
            assert np.ptp(patch) > 100, (picture.kind, text)
        for line in ax.lines:
            if "fair deck" in line.get_label():
                fair_lines += 1
                assert np.mean(to_rgb(line.get_color())) > 0.8
    assert fair_lines > 5


def test_light_axes_get_dark_ink_whatever_the_style(curve):
    ax = new_figure().subplots()
    with matplotlib.style.context("dark_background"):
        curve.plot(ax)
    (fair,) = [line for line in ax.lines if line.get_label() == "fair deck"]
    for artist in itertools.chain([fair], ax.get_legend().get_texts()):
        assert np.mean(to_rgb(artist.get_color())) < 0.2
