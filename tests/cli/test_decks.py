import json
import math
import shlex
from pathlib import Path

import pytest

import shufflestats as ss
from shufflestats.cli.main import main
from shufflestats.report.plan import checked_plan
from tests.report.helpers import leave_pictures_blank

pytestmark = pytest.mark.filterwarnings("default::shufflestats.ShuffleStatsWarning")
LIST = "Lands\n2 Bog\n1 Fen\nSpells\n3 Odd, the Tinker\nSideboard\n2 Owl\n"


def test_every_command_with_a_deck_takes_groups():
    for command in main.commands.values():
        flags = {flag for option in command.params for flag in option.opts}
        assert ("--deck" in flags) == ("--group" in flags) == ("--without" in flags), command.name


def test_a_list_with_a_group_says_once_what_it_left_out(run):
    Path("list.txt").write_text(LIST)
    groups = ["--group", "mine=Odd, the Tinker", "--group", "mine=Fen"]
    result = run("odds", *groups, "list.txt", "mine", "--drawn", "2", "--at-least", "2", "--json")
    assert json.loads(result.stdout)["per_game"] == pytest.approx(math.comb(4, 2) / math.comb(6, 2))
    assert result.stderr == "Warning: list.txt: Left out: sideboard (2 cards).\n"
    result = run(
        "analyze", "cut", "--deck", "list.txt", *groups, "-a", "clump(mine)", "--trials", "9"
    )
    assert (result.exit_code, result.stderr.count("\n")) == (0, 1)


def test_a_pasted_list_is_refused_with_its_spelling(run):
    result = run("simulate", "cut", "--trials", "1", "--deck", "4 Lightning Bolt,12 Mountain")
    assert (result.exit_code, "Lightning Bolt:4,Mountain:12" in result.stderr) == (2, True)


def test_the_offered_flag_can_be_pasted(run):
    Path("list.txt").write_text('1 Odd\'s "$5" Hat\n30 Bog\n20 Elf')
    command = ["odds", "list.txt", "Bog", "--drawn", "1", "--at-least", "1", "--json"]
    offer = shlex.split(run(*command).stderr.splitlines()[1])
    assert json.loads(run(*command, *offer).stdout)["per_game"] == pytest.approx(30 / 50)
    assert "--without needs --deck" in run("analyze", "cut", "--without", "AS").stderr


@pytest.mark.parametrize(
    "deck",
    [
        {"deck": "list.txt", "without": "Odd"},
        {"decks": [{"cards": "list.txt", "without": ["Odd"]}]},
        {"deck": "Odd:1,Bog:30,Elf:20", "without": ["Odd"]},
    ],
)
def test_a_plan_stores_its_deck_without_what_it_leaves_out(tmp_path, deck):
    (tmp_path / "list.txt").write_text("1 Odd\n30 Bog\n20 Elf")
    stored = checked_plan({**deck, "routines": ["cut"]}, "plan", tmp_path, 1).settings
    assert "Bog:30,Elf:20" in json.dumps(stored)
    assert "Odd" not in json.dumps(stored)
    assert checked_plan(stored, "plan", tmp_path, 1).settings == stored


@pytest.mark.parametrize(
    "command", [["audit", "-"], ["fit", "-"], ["report", "-o", "a"], ["analyze", "cut"]]
)
def test_a_group_needs_its_deck(run, command):
    result = run(*command, "--group", "land=Bog")
    assert (result.exit_code, "--group needs --deck" in result.stderr) == (2, True)


@pytest.mark.slow
def test_a_plan_reads_lists_beside_it_and_stores_their_cards(run, monkeypatch):
    leave_pictures_blank(monkeypatch)
    Path("plans").mkdir()
    Path("plans/list.txt").write_text(LIST)
    Path("plans/plan.toml").write_text(
        'deck = "list.txt"\ngroups = {wet = ["Fen"]}\nroutines = ["faro"]\ncurves = false\n'
        'analyzers = ["clump(land)", "clump(wet)"]\ntrials = 20\nseed = 1\n'
    )
    assert run("report", "plans/plan.toml", "-o", "a").exit_code == 0
    assert "sideboard (2 cards)" in Path("a/report.md").read_text("utf-8")
    stored = Path("a/results.json").read_text("utf-8")
    assert "list.txt" not in stored

    Path("plans/list.txt").rename("moved.txt")
    assert run("report", "plans/plan.toml", "-o", "b", "--deck", "moved.txt").exit_code == 0
    assert Path("b/results.json").read_text("utf-8") == stored
    ss.write_report(dict(ss.load("a").metadata["plan"]), "c")
    assert ss.load("c").tables["ranking"].equals(ss.load("a").tables["ranking"])


def test_a_list_in_place_of_a_plans_deck_still_has_no_lands_guessed(tmp_path):
    (tmp_path / "list.txt").write_text("4 Land Tax\n20 Bog")
    plan = {"routines": ["cut"], "analyzers": ["clump(land)"]}
    with pytest.raises(ss.ShuffleStatsError, match="Say which cards count"):
        ss.write_report(plan, tmp_path / "out", deck=tmp_path / "list.txt")


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"deck": "gone.txt"}, "deck: cannot read the decklist gone.txt"),
        ({"deck": {"card": "new"}}, "deck: .* the key cards"),
        ({"without": "AS"}, "without: it needs deck"),
        ({"groups": ["Bog"]}, "groups: it must be a table"),
        ({"mixing": {"routines": ["cut"], "groups": {"a": ["Bog"]}}}, r"mixing\[1\].groups: "),
        ({"audit": {"file": "a", "groups": {"a": ["Bog"]}}}, "groups: it needs deck"),
    ],
)
def test_bad_decks_in_plans(tmp_path, plan, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.write_report(plan, tmp_path / "out")
