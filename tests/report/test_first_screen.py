"""A report opens with what is enough, and a ranking that says no more than its intervals do."""

import dataclasses
import itertools
import re

import numpy as np
import pytest
from markdown_it import MarkdownIt
from shufflestats.studies.comparison_answer import enough_sentences, in_report_order
from shufflestats.studies.ranking import Bounded, Standing, Verdict, place_text

import shufflestats as ss


def test_places_are_just_those_that_some_true_distances_would_give():
    rng = np.random.default_rng(1)
    for _ in range(30):
        # Ends that all differ, by more than is lost in rounding.
        ends = np.sort(rng.permutation(90)[:10].reshape(5, 2) / 100)
        standings = [Bounded(str(row), *pair) for row, pair in enumerate(ends)]
        truths = np.array(list(itertools.product(*ends)))
        places = 1 + truths.argsort(axis=1).argsort(axis=1)
        for standing, own in zip(standings, places.T, strict=True):
            printed = [int(place) for place in place_text(standing, standings).split("-")]
            assert (printed[0], printed[-1]) == (own.min(), own.max())


def standing(routine, lower, upper, seconds=1):
    return Standing(routine, lower, upper, 0, "none", Verdict.NO_BIAS_FOUND, seconds)


def test_only_an_upper_bound_makes_a_routine_enough():
    unknown = standing("unknown", 0, 1)
    half = standing("half", 0.5, 0.5)
    slow = standing("slow", 0, 0, seconds=9)
    quick = standing("quick", 0.3, 0.49, seconds=5)
    assert enough_sentences([slow, quick, half, unknown]) == [
        "Enough, being within 0.5 of fair: slow; quick.",
        "Quickest of those by hand, at about 5 seconds: quick.",
        "Not shown either way: unknown.",
        "The others are not enough.",
    ]
    assert enough_sentences([half, unknown])[0] == "No routine here is shown to be enough."
    assert enough_sentences([half]) == ["No routine here is enough."]


def test_a_routine_that_is_not_enough_never_stands_above_one_that_may_be():
    bounds = [(0, 0), (0.1, 0.45), (0.45, 0.55), (0, 1), (0.4, 1), (0.5, 0.52), (0.7, 1), (1, 1)]
    ranking = [standing(str(pair), *pair) for pair in bounds]
    assert in_report_order(ranking[::-1]) == ranking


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
        table = curve.table.assign(lower=[0.9, lower, 0], upper=[1, upper, 0.01])
        return " ".join(str(dataclasses.replace(curve, table=table)).split())

    assert "mash*2 may yet be enough" in text(0.01, 0.03)
    assert "may yet" not in text(0.03, 0.04)
