import json

import pytest


def test_the_number_drawn_is_required(run):
    result = run("odds", "a:3,b:4", "a")
    assert result.exit_code == 2
    assert "Missing option '--drawn'" in result.stderr


@pytest.mark.parametrize("tally", ["4,9,3", "4 9 3", " 4; 9 ,3"])
def test_a_tally_takes_any_separator(run, tally):
    result = run("odds", "a:3,b:4", "a", "--drawn", "2", "--tally", tally, "--json")
    assert [row["observed"] for row in json.loads(result.stdout)["table"]] == [4, 9, 3]


@pytest.mark.parametrize("flags", [["--among", "a;b"], ["--among", "a", "--among", "b"]])
def test_kinds_come_in_one_flag_or_in_several(run, flags):
    result = run("odds", "a:2,b:3,c:4", "any", "--drawn", "2", "--at-least", "2", *flags, "--json")
    # Of the 36 hands, one is a pair of a, and three are pairs of b.
    assert json.loads(result.stdout)["per_game"] == pytest.approx(4 / 36)


@pytest.mark.parametrize(
    "kinds", [["a:1", "b, c:1..1"], ["a:1+,b, c:1-1"], ["--kind", "a: 1; b, c:1"]]
)
def test_several_kinds_each_have_their_count(run, kinds):
    result = run("odds", 'a:2,"b, c":3,d:4', *kinds, "--drawn", "2", "--json")
    assert json.loads(result.stdout)["per_game"] == pytest.approx(2 * 3 / 36)


@pytest.mark.parametrize(
    ("kinds", "message"),
    [(["a", "b"], "its count"), (["a:1,b"], "its count"), (["a:1", "a:2"], "twice")],
)
def test_several_kinds_that_are_unclear(run, kinds, message):
    result = run("odds", "a:2,b:3", *kinds, "--drawn", "2")
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_name_that_ends_like_a_count_is_one_kind(run):
    result = run("odds", '"Area:51":2,b:3', "Area:51", "--drawn", "1", "--at-least", "1", "--json")
    assert json.loads(result.stdout)["per_game"] == pytest.approx(2 / 5)
