"""A report simulates each distinct curve once."""

import re
from collections import Counter

import pandas as pd
import pytest

import shufflestats as ss
from shufflestats.studies.mixing.study import MixingJob

pytestmark = pytest.mark.usefixtures("blank_pictures", "rough_upper_bounds")

PLAN = {"deck": 8, "trials": 50, "seed": 1, "analyzers": []}


@pytest.fixture
def simulated(monkeypatch):
    """Count the mixing curves that are simulated, by routine and any game."""
    calls = Counter()
    simulate = MixingJob.__call__

    def counted(job):
        game = "" if job.setting.game is None else f" for {job.setting.game}"
        calls[f"{job.sampler.written}{game}"] += 1
        return simulate(job)

    monkeypatch.setattr(MixingJob, "__call__", counted)
    return calls


def test_a_comparison_and_the_mixing_tables_share_their_curves(simulated, tmp_path):
    tables = [{"routines": ["riffle", "mash"]}, {"routines": "riffle", "threshold": 0.1}]
    ss.write_report({**PLAN, "routines": ["riffle*2", "riffle*3"], "mixing": tables}, tmp_path)
    # The threshold decides where the work goes, so riffles need two.
    assert simulated == {"riffle": 2, "mash": 1, "riffle for any": 1, "mash for any": 1}
    stored = ss.load(tmp_path).tables
    alone = ss.mixing("riffle", deck=8, trials=50, rng=1)
    for name in ("mixing-riffle", "mixing-riffle-2", "riffle-mixing-curve"):
        pd.testing.assert_frame_equal(stored[name], alone.table, check_index_type=False)
    text = (tmp_path / "report.md").read_text("utf-8")
    usual, loose = alone.needed(0.02), alone.needed(0.1)
    assert usual != loose
    assert re.search(rf"\| riffle \|.* {usual} \| {alone.needed(0.5)} \|", text)
    assert f"riffle {loose} times" in text


@pytest.mark.parametrize(
    "difference", [{"trials": 40}, {"deck": "a:4,b:4"}, {"steps": 3}, {"analyzer": "rising"}]
)
def test_curves_that_differ_are_not_shared(difference, simulated, tmp_path):
    table = {"routines": "riffle", "steps": 2}
    ss.write_report(
        {**PLAN, "routines": "cut", "curves": False, "mixing": [table, table | difference]},
        tmp_path,
    )
    assert simulated.total() == 2


def test_a_threshold_of_a_half_is_not_taken_for_the_classic_mark(tmp_path):
    tables = [{"routines": "riffle"}, {"routines": "riffle", "threshold": 0.5}]
    ss.write_report({"trials": 50, "seed": 1, "mixing": tables}, tmp_path)
    text = (tmp_path / "report.md").read_text("utf-8")
    assert "riffle 12 times" in text
    assert "riffle 7 times" in text


@pytest.mark.parametrize(("step", "times"), [("riffle", 12), ("faro(out)", 5), ("mash", 30)])
def test_a_curve_goes_as_far_as_its_routine_in_one_simulation(step, times, simulated, tmp_path):
    assert len(ss.mixing(step, deck=8, trials=50, rng=1).table) < times
    simulated.clear()
    ss.write_report({**PLAN, "routines": f"{step}*{times}"}, tmp_path)
    assert simulated == {step: 1}
    (curve,) = (t for name, t in ss.load(tmp_path).tables.items() if name.endswith("mixing-curve"))
    assert len(curve) == times


def test_a_plan_can_ask_for_distances(tmp_path):
    tables = [
        {"routines": ["riffle*7", "riffle*9"]},
        {"routines": "mash*3", "deck": "a:4,b:9", "analyzer": "clump", "precision": 0.1},
    ]
    ss.write_report({"seed": 1, "distance": tables}, tmp_path)
    stored = ss.load(tmp_path).tables
    assert stored["distance"]["upper"].round(3).to_dict() == {"riffle*7": 0.334, "riffle*9": 0.085}
    alone = ss.distance("mash*3", deck="a:4,b:9", analyzer="clump", precision=0.1, rng=1)
    assert stored["distance-2"][["lower", "upper"]].iloc[0].tolist() == [alone.lower, alone.upper]
    with pytest.raises(ss.ShuffleStatsError, match=r"distance\[1\].analyzer: position reads"):
        ss.write_report({"distance": {"routines": "mash", "analyzer": "position"}}, tmp_path)
