"""A report opens with what is enough, and a ranking that says no more than its intervals do."""

import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

import shufflestats as ss
from shufflestats.studies.common.ranking_wording import certain_order, ranking_grid
from shufflestats.studies.compare.presenter import _choice
from tests.distance.made_up import assessment, interval, ranking
from tests.helpers import words


def test_rows_whose_intervals_overlap_are_not_ranked():
    rows = ranking(assessment(0, 0.1, "a"), assessment(0.2, 0.6, "b"), assessment(0.5, 1, "c"))
    assert [tuple(row[:2]) for row in ranking_grid(rows).rows] == [
        ("a", "enough"),
        ("b", "not shown to be enough"),
        ("c", "not enough"),
    ]
    (order,) = certain_order(rows)
    assert order.items == ["a beats every row below it"]


def test_only_an_upper_bound_makes_a_routine_enough():
    def choice(*rows):
        return _choice(ranking(*rows))[0]

    unknown = assessment(0, 1, "unknown")
    half = assessment(0.5, 0.5, "half")
    slow = assessment(0, 0, "slow", seconds=9)
    quick = assessment(0.3, 0.49, "quick", seconds=5)
    assert choice(slow, quick, half, unknown).startswith("quick (5 seconds) is the quickest here")
    assert choice(slow, half).startswith("only slow (9 seconds) is enough")
    assert choice(slow, unknown).startswith("slow (9 seconds) is enough")
    assert choice(half, unknown).startswith("none of these is shown to be enough")
    assert choice(half, assessment(0.9, 1, "far")).startswith("none of these is enough")


@pytest.mark.usefixtures("blank_pictures")
def test_each_standard_of_enough_stands_under_its_own_answer(tmp_path):
    plan = {"routines": ["faro"], "trials": 20, "analyzers": "rising", "curves": False}
    games = [{"game": "holdem"}, {"game": "bridge", "threshold": 0.3}, {"game": "magic"}]
    plan["mixing"] = [{"routines": ["faro"], "steps": 2, **game} for game in games]
    ss.write_report(plan, tmp_path)
    page = (tmp_path / "report.md").read_text()
    parts = re.split(r"<summary>\d\. ", page)
    thresholds = [set(re.findall(r"(?<=shown to be within )[\d.]+", part)) for part in parts]
    assert thresholds == [{"0.02"}, {"0.02"}, {"0.3"}, {"0.02"}]
    # The first page gives each other verdict, and says where the threshold is not the usual one.
    verdicts = re.findall(r"Part \d: For (holdem|bridge|magic)( \(to within [\d.]+\))?", parts[0])
    assert verdicts == [("holdem", ""), ("bridge", " (to within 0.3)"), ("magic", "")]


@pytest.mark.usefixtures("blank_pictures")
def test_markdown_folds_each_routine_and_keeps_its_tables(tmp_path):
    plan = {"routines": ["faro", "milk"], "trials": 20, "analyzers": "rising", "curves": False}
    ss.write_report(plan, tmp_path)
    page = (
        MarkdownIt("commonmark").enable("table").render((tmp_path / "report.md").read_text("utf-8"))
    )
    folds = [fold.partition("</details>")[0] for fold in page.split("<details>")[1:]]
    *_, faro, milk, method = folds
    headings = [re.search(r"<summary>(\w+)", fold)[1] for fold in (faro, milk, method)]
    assert headings == ["faro", "milk", "Method"]
    assert all("<table>" in fold and "<img" in fold for fold in (faro, milk))


@pytest.mark.slow
def test_a_curve_says_that_fewer_repeats_than_it_shows_may_be_enough():
    curve = ss.mixing("mash", 3, game="magic", trials=200, rng=1)

    def text(lower, upper):
        ends = [(0.9, 1), (lower, upper), (0, 0.01)]
        steps = zip(curve._curve.assessments, ends, strict=True)
        made_up = tuple(replace(one, interval=interval(*pair)) for one, pair in steps)
        changed = replace(curve, _curve=replace(curve._curve, assessments=made_up))
        return words(changed)

    assert "Fewer may do, which a larger trials= could show." in text(0.01, 0.03)
    assert "Fewer may do" not in text(0.03, 0.04)
