import json
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.analyzers.base import parse_analyzers
from shufflestats.core import limits
from shufflestats.report import plan_decks
from shufflestats.report.plan import checked_plan, read_plan


def checked(folder=Path(), **values):
    return checked_plan(values, "plan", folder, workers=1)


def nested(levels, width):
    value = "riffle"
    for _ in range(levels):
        value = [value] * width
    return value


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"decks": list(range(8001, 10001))}, "decks: .* at most 500 decks"),
        ({"decks": [52] * 200}, "routines: .* at most 2,000 results"),
        ({"decks": [52] * 50, "routines": ["riffle"] * 41}, "reaches 2,050"),
        ({"decks": [52] * 50, "mixing": [{"routines": ["cut"] * 20}] * 3}, r"mixing\[3\].routines"),
        ({"audit": [{"file": "a.csv"}] * 2001}, r"audit\[2001\]: .* 2,000 results"),
        ({"decks": [52] * 50, "routines": "cut," * 20_000}, "characters of routines × decks"),
        ({"analyzers": ["rising"] * 101}, "at most 100 analyzers"),
        ({"description": "a" * 2_000_001}, "description: .* at most 2,000,000 characters"),
        ({"routines": nested(12, 10)}, "at most 2,000,000 characters"),
        ({"routines": nested(2000, 1)}, "nests more than 32"),
    ],
)
def test_a_plan_past_a_limit_is_refused_before_any_deck_is_read(values, message, monkeypatch):
    monkeypatch.delattr(plan_decks, "deck_from")
    with pytest.raises(ss.ShuffleStatsError, match=message):
        checked(**values)


def test_the_cards_of_decklists_count(tmp_path, monkeypatch):
    monkeypatch.setattr(plan_decks, "MAX_PLAN_CARDS", 150)
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(f"30 Island\n30 Card {name}\n")
    assert len(checked(tmp_path, decks=["a.txt", "b.txt", "a.txt"]).jobs) == 3
    with pytest.raises(ss.ShuffleStatsError, match=r"decks\[3\]: .* 150 cards .* reaches 180"):
        checked(tmp_path, decks=["a.txt", "b.txt", "c.txt"])


@pytest.mark.parametrize("members", [["1"] * 501, ";".join("1" * 501)])
def test_groups_count_by_their_names_and_cards(members):
    for values in (
        {"deck": 10_000, "groups": {"top": members}},
        {"deck": {"cards": 10_000, "groups": {"top": members}}},
    ):
        with pytest.raises(ss.ShuffleStatsError, match="5,000,000 names in groups × cards"):
            checked(**values)


def test_the_records_of_all_audits_must_fit_in_memory(tmp_path, monkeypatch):
    np.save(tmp_path / "decks.npy", ss.simulate("fisher_yates", 100, rng=1))
    monkeypatch.setattr(limits, "machine_memory", lambda: 100_000)
    with pytest.raises(ss.ShuffleStatsError, match=r"audit\[10\].file: the plan's records need"):
        checked(tmp_path, audit=[{"file": "decks.npy"}] * 20)


def test_the_position_tables_of_all_results_must_fit_in_memory(monkeypatch):
    monkeypatch.setattr(limits, "machine_memory", lambda: 10**9)
    values = {"decks": [1_000, 2_000], "routines": ["riffle"] * 20}
    assert len(checked(**values, analyzers="rising").jobs) == 2
    with pytest.raises(ss.ShuffleStatsError, match=r"routines: the position tables need 1\.0 GB"):
        checked(**values)


def test_a_sweep_of_many_decks_is_within_the_limits():
    assert len(checked(decks=list(range(5, 155))).jobs) == 150


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 2_000_001, "too large for a plan"),
        ("a." * 5000 + "a = 1", "nests more than 32"),
        ("deck = {" + "'a' . \"b\"." * 5000 + "a = 1}", "nests more than 32"),
        ("seed = " + "9" * 5000, "not valid TOML"),
    ],
    ids=["large", "dotted", "quoted", "digits"],
)
def test_a_file_that_is_costly_to_parse_is_refused(text, message, tmp_path):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(ss.ShuffleStatsError, match=message):
        read_plan(tmp_path / "plan.toml")


def test_many_dots_in_text_are_no_key(tmp_path):
    values = {"description": "It is so. " * 99 + "." * 99, "decks": ["a.b.txt", "c."] * 99}
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in values.items()]
    (tmp_path / "plan.toml").write_text("".join(lines))
    assert read_plan(tmp_path / "plan.toml") == values


def test_pythons_objects_stand_for_their_text(tmp_path):
    np.save(tmp_path / "decks.npy", ss.simulate("fisher_yates", 20, rng=1))
    given = checked(
        tmp_path,
        seed=np.int64(1),
        curves=np.False_,
        decks=np.array([52, 20]),
        routines=(ss.Riffle() * 3, np.str_("mash")),
        analyzers=tuple(parse_analyzers("rising")),
        mixing=MappingProxyType({"routines": ss.Mash(), "deck": ss.DeckSpec.parse("6x52")}),
        advise={"game": "any", "moves": {ss.Riffle(): np.float32(2.5)}},
        audit=({"file": Path("decks.npy")}, {"file": (Path("decks.npy"),), "columns": (1, 52)}),
    )
    assert json.loads(json.dumps(given.settings)) == {
        "seed": 1,
        "curves": False,
        "decks": [52, 20],
        "routines": ["riffle*3", "mash"],
        "analyzers": ["rising"],
        "mixing": {"routines": "mash", "deck": "6x52"},
        "advise": {"game": "any", "moves": {"riffle": 2.5}},
        "audit": [{"file": "decks.npy"}, {"file": ["decks.npy"], "columns": [1, 52]}],
    }


def test_a_path_is_a_decklist_even_if_its_name_reads_as_a_deck(tmp_path):
    (tmp_path / "new").write_text("20 Island\n20 Opt\n")
    plan = checked(tmp_path, decks=["new", Path("new")])
    assert [len(job.setting.spec) for job in plan.jobs] == [52, 40]


def test_a_routine_that_text_cannot_stand_for_is_refused():
    class Unlisted(ss.Shuffle, register=False):
        name = "riffle"

        def apply(self, decks, rng):
            return decks

    with pytest.raises(ss.ShuffleStatsError, match="routines: 'riffle' cannot be written as text"):
        checked(routines=[Unlisted()])
