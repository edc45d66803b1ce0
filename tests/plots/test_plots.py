from dataclasses import dataclass

import matplotlib
import numpy as np
import pytest

import shufflestats as ss
from tests.helpers import explained


@pytest.fixture(scope="module")
def analysis():
    return ss.analyze("riffle*3", 2_000, analyzers="poker(3), rising, position, neighbours", rng=1)


def test_every_plot_draws_on_the_given_axes_and_changes_no_setting(analysis, figures):
    plots = [result.plot for result in (analysis, *analysis.values(), ss.compare("cut", 50))]
    figures.subplots()
    settings = dict(matplotlib.rcParams)
    for plot in (*plots, analysis.poker.plot_seats, analysis.position.plot_table):
        figure, ax = figures.subplots()
        assert plot(ax=ax) is ax
        assert all((ax.has_data(), ax.get_xlabel(), ax.get_ylabel()))
        figure.canvas.draw()
    assert dict(matplotlib.rcParams) == settings


def test_a_histogram_shows_the_observed_and_the_fair_shares(analysis, figures):
    ax, shares = analysis.rising.plot(), analysis.rising.table / 2_000
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in ax.patches}
    assert bars == shares["observed"][shares["observed"] > 0].to_dict()
    values, heights = ax.lines[0].get_data()
    assert np.array_equal(heights, shares["expected"].loc[values])


@pytest.mark.slow
@pytest.mark.parametrize(("deck", "trials"), [(1, 1), (2, 5), (52, 1), (1_010, 20)])
def test_extreme_results_can_be_drawn(deck, trials, figures):
    for study in (ss.analyze, ss.compare):
        result = study("faro", trials, deck=deck)
        text = explained(result)
        assert ("100 bins" in text or "binned into 100" in text) == (deck > 1_000)
        ax = result.plot()
        ax.figure.canvas.draw()
        assert ax.has_data()


def test_users_text_is_never_read_as_mathematics(figures):
    @dataclass(frozen=True)
    class Priced(ss.Shuffle):
        price: str

        def apply(self, decks, rng):
            return decks

    for study in (ss.analyze, ss.compare):
        figure = study(Priced("$^^$"), 9, deck=["$_{$", "b"]).plot().figure
        figure.canvas.draw()  # Either text would be a syntax error in mathtext.
        assert "$_{$" in figure.get_suptitle()


@pytest.mark.parametrize("name", ["$_{$", "_hidden"])
def test_a_name_in_a_legend_is_shown_as_it_is(name, figures):
    ax = ss.stripes("cut", deck=[name, name, "b"], color_by="kind", rng=1).plot()
    ax.figure.canvas.draw()
    assert f"{name} (2)" in [text.get_text().strip() for text in ax.get_legend().get_texts()]
