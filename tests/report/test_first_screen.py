"""A report opens with what is enough, and a ranking that says no more than its intervals do."""

import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

import shufflestats as ss
from shufflestats.studies.common.ranking_wording import overview
from shufflestats.studies.compare.presenter import _enough_sentences
from tests.distance.made_up import assessment, interval, ranking


def test_a_place_is_a_range_where_intervals_overlap():
    rows = assessment(0, 0.1, "a"), assessment(0.2, 0.6, "b"), assessment(0.5, 1, "c")
    grid, *_ = overview(ranking(*rows))
    assert [row[:3] for row in grid.rows] == [
        ("a", "1", "yes"),
        ("b", "2-3", "not shown"),
        ("c", "2-3", "no"),
    ]


def test_only_an_upper_bound_makes_a_routine_enough():
    unknown = assessment(0, 1, "unknown")
    half = assessment(0.5, 0.5, "half")
    slow = assessment(0, 0, "slow", seconds=9)
    quick = assessment(0.3, 0.49, "quick", seconds=5)
    assert _enough_sentences(ranking(slow, quick, half, unknown)) == [
        "Enough, being within 0.5 of fair: slow; quick.",
        "Quickest of those by hand, at about 5 seconds: quick.",
        "Not shown either way: unknown.",
        "The others are not enough.",
    ]
    assert _enough_sentences(ranking(half, unknown))[0] == "No routine here is shown to be enough."
    assert _enough_sentences(ranking(half)) == ["No routine here is enough."]


@pytest.mark.usefixtures("blank_pictures")
def test_each_standard_of_enough_stands_under_its_own_answer(tmp_path):
    plan = {"routines": ["faro"], "trials": 20, "analyzers": "rising", "curves": False}
    games = [{"game": "holdem"}, {"game": "bridge", "threshold": 0.3}, {"game": "magic"}]
    plan["mixing"] = [{"routines": ["faro"], "steps": 2, **game} for game in games]
    ss.write_report(plan, tmp_path)
    page = (tmp_path / "report.md").read_text()
    answer = page.split("\n## ")[1]
    found = re.findall(
        r"No routine here|holdem|bridge|magic|(?<=shown to be within )[\d.]+", answer
    )
    assert found == ["No routine here", "0.5", "holdem", "0.02", "bridge", "0.3", "magic", "0.02"]


@pytest.mark.usefixtures("blank_pictures")
def test_markdown_folds_each_routine_and_keeps_its_tables(tmp_path):
    plan = {"routines": ["faro", "milk"], "trials": 20, "analyzers": "rising", "curves": False}
    ss.write_report(plan, tmp_path)
    page = (
        MarkdownIt("commonmark").enable("table").render((tmp_path / "report.md").read_text("utf-8"))
    )
    folds = [fold.partition("</details>")[0] for fold in page.split("<details>")[1:]]
    assert [fold.split()[0] for fold in folds] == ["<summary>faro", "<summary>milk"]
    assert all("<table>" in fold and "<img" in fold for fold in folds)


@pytest.mark.slow
def test_a_curve_says_that_fewer_repeats_than_it_shows_may_be_enough():
    curve = ss.mixing("mash", 3, game="magic", trials=200, rng=1)

    def text(lower, upper):
        ends = [(0.9, 1), (lower, upper), (0, 0.01)]
        steps = zip(curve._curve.assessments, ends, strict=True)
        made_up = tuple(replace(one, interval=interval(*pair)) for one, pair in steps)
        changed = replace(curve, _curve=replace(curve._curve, assessments=made_up))
        return " ".join(str(changed).split())

    assert "; 2 is in doubt, which more --trials could narrow" in text(0.01, 0.03)
    assert "in doubt" not in text(0.03, 0.04)
