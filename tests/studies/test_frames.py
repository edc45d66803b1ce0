"""Fair values and margins as DataFrames."""

import dataclasses
import math
import pickle

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.analyzers.base import ANALYZERS
from tests.report.helpers import leave_pictures_blank

FAIR = "a fair deck"


def margin_of_rising(routine, trials):
    """Work out Student's margin from the very decks that the seed gives."""
    positions = np.argsort(ss.simulate(routine, trials, rng=1), axis=1)
    rising = 1 + (np.diff(positions, axis=1) < 0).sum(axis=1)
    return stats.t.ppf(0.975, trials - 1) * stats.sem(rising)


def analyzer_called(name):
    def tally(self, decks, spec):
        return len(decks)

    return type("Mine", (ss.Analyzer,), {"name": name, "tally": tally})()


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(ANALYZERS, "_classes", dict(ANALYZERS._classes))


@pytest.mark.slow
def test_a_comparisons_frames_line_up_with_its_table():
    routines = ["riffle*5", "wash(9)", "fisher_yates"]
    comparison = ss.compare(routines, 60, analyzers="rising, neighbours", rng=1)
    fair = {"distance": 0, "rising": 26.5, "neighbours": 2 - 2 / 52, "upper": 0, "seen": 0}
    assert comparison.fair_row.loc[FAIR].to_dict() == pytest.approx(fair)
    assert comparison.margins.index.equals(comparison.table.index)
    for routine in routines:
        margin = margin_of_rising(routine, 60)
        assert comparison.margins.loc[routine, "rising"] == pytest.approx(margin)
    assert not {"fair_row", "margins"} & set(comparison.to_dict())


@pytest.mark.slow
def test_a_games_distances_are_0_for_a_fair_deck():
    no_lands_or_one = stats.hypergeom.cdf(1, 60, 24, 7)
    comparison = ss.compare(["mash*2", "mash"], 100, game="magic", rng=1)
    fair = comparison.fair_row.loc[FAIR]
    assert fair["draws"] == pytest.approx(no_lands_or_one)
    assert (fair["game_upper"], fair["pairs_lower"]) == (0, 0)
    assert comparison.margins.index.equals(comparison.table.index)
    curve = ss.mixing("mash", 2, game="magic", trials=100, rng=1)
    assert curve.fair_row.loc[FAIR, "value"] == pytest.approx(no_lands_or_one)
    assert "seconds" not in {*fair.index, *curve.fair_row}


def test_a_users_figure_has_no_fair_value():
    fair = ss.compare("faro", 20, deck=9, analyzers=[analyzer_called("mine")]).fair_row.loc[FAIR]
    assert math.isnan(fair["mine"])
    assert fair.dropna().to_dict() == {"distance": 0, "upper": 0, "seen": 0}


@pytest.mark.parametrize("name", ["distance", "verdict", "upper", "seen", "seconds"])
def test_an_analyzer_cannot_take_the_name_of_a_comparisons_column(name):
    with pytest.raises(ss.ShuffleStatsError, match=f"its own '{name}'; rename that analyzer"):
        ss.compare("faro", 20, analyzers=[analyzer_called(name)])


def test_the_worst_of_several_kinds_has_no_one_fair_value():
    comparison = ss.compare(["cut(0)", "faro"], 20, deck="a:2,b:8", analyzers="clump(any)")
    other = ss.analyze("faro", 20, deck="a:2,b:8", analyzers="clump(a)")
    mixed = dataclasses.replace(comparison, analyses={**comparison.analyses, "faro": other})
    assert math.isnan(mixed.fair_row.loc[FAIR, "clump"])
    assert "varies" in str(mixed)


def test_figures_of_an_analysis_and_its_analyzers():
    analysis = ss.analyze("riffle*5", 60, analyzers="rising, zones, bridge", rng=1)
    assert list(analysis.figures.index) == ["rising", "zones", "bridge"]
    for figures in (analysis.figures, analysis.rising.figures):
        expected = [analysis.rising.mean, margin_of_rising("riffle*5", 60), 26.5]
        assert figures.loc["rising"].tolist() == pytest.approx(expected)
    assert analysis.zones.fair_row.loc[FAIR].tolist() == [0.25] * 4
    bridge = analysis.bridge.fair_row.loc[FAIR].to_dict()
    assert bridge == pytest.approx({"void": 0.0511, "points": 10}, abs=1e-4)


def test_a_curve_has_margins_only_with_an_analyzer():
    curve = ss.mixing("riffle", 2, analyzer="rising", trials=50, rng=1)
    assert curve.margins["value"].equals(curve.table["margin"])
    plain = ss.mixing("riffle", 2, trials=50, rng=1)
    assert plain.margins.shape == (2, 0)
    assert plain.fair_row.loc[FAIR].to_dict() == {"exact": 0, "lower": 0, "upper": 0, "seen": 0}


def test_figures_of_tracked_cards():
    fair = ss.track("AS", "riffle", other="2S", trials=50, rng=1).figures["fair"]
    assert fair.tolist() == pytest.approx([26.5, 26.5, 53 / 3, 2 / 52, 0.5])
    slug = ss.track("1..6", "riffle", deck=24, trials=50, rng=1).figures
    assert (slug["value"].sum(), *set(slug["fair"])) == pytest.approx((6, 0.5))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["start", "caveats", "figures"])
def test_no_new_attribute_hides_an_analyzer(name, tmp_path, monkeypatch, figures):
    analyzers = [analyzer_called(name), "rising"]
    analysis = ss.analyze("wash(9)", 30, analyzers=analyzers, rng=1)
    assert getattr(analysis, name) == getattr(pickle.loads(pickle.dumps(analysis)), name) == 30
    usual = ss.analyze("wash(9)", 30, analyzers="rising", rng=1)
    assert str(analysis).split("\n\n")[0] == str(usual).split("\n\n")[0]
    assert analysis.to_dict()["start"] == "fixed"
    analysis.plot()
    leave_pictures_blank(monkeypatch)
    comparison = ss.compare("wash(9)", 30, analyzers=analyzers, rng=1)
    ss.write_report([analysis, comparison], tmp_path)
    assert "stands for" in (tmp_path / "report.md").read_text("utf-8")


@pytest.mark.parametrize("name", ["seed", "routine", "results", "items", "plot", "to_dict"])
def test_an_analyzer_takes_even_a_name_of_the_analysis_itself(name):
    analysis = ss.analyze("faro", 30, analyzers=[analyzer_called(name)], rng=1)
    assert getattr(analysis, name) == analysis[name] == 30
    assert "faro(out): 30 decks of 52 cards, each from a new deck; seed 1." in analysis.explain()
    data = ss.Analysis.to_dict(analysis)
    assert (data["seed"], data["results"]) == (1, {name: 30})
