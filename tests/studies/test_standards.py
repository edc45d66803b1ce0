"""A game's two standards: what each lets pass, and that every answer gives both."""

import html
import json
import re
from pathlib import Path

import ipywidgets
import pytest
from click.testing import CliRunner

import shufflestats as ss
from shufflestats.cli.main import main
from shufflestats.explore import widget
from shufflestats.report.plan import checked_plan
from tests.helpers import words
from tests.report.helpers import leave_pictures_blank

STANDARDS = ["sharp", "casual"]
DOMINION = {"game": "any(hand=5)", "deck": "Copper:7,Estate:3"}
MEMORY = {"sharp": "any two cards", "casual": "nothing"}
OTHER = {"sharp": "casual", "casual": "sharp"}


def as_json(result):
    return json.loads(json.dumps(result.to_dict(), allow_nan=False))


def jobs_of(plan):
    return checked_plan({"seed": 1, **plan}, "plan", Path(), 1).jobs


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(widget.Explorer, "_draw", lambda self, repeats: b"a picture")


def page_of(explorer):
    boxes = [child for child in explorer.children if isinstance(child, ipywidgets.HTML)]
    return words(html.unescape(" ".join(box.value for box in boxes)))


@pytest.mark.parametrize("standard", STANDARDS)
@pytest.mark.parametrize("game", ["holdem", "bridge", "magic", "commander", "blackjack(2)", "any"])
def test_each_standard_rejects_a_single_riffle(game, standard):
    found = ss.distance("riffle", game=game, standard=standard, precision=0.3, rng=1)
    assert (found.standard, found.verdict) == (standard, "not enough")
    assert found.lower > 0.1
    assert found.standards["verdict"].tolist() == ["not enough"] * 2


@pytest.mark.parametrize("standard", STANDARDS)
def test_one_cut_is_not_enough_for_blackjack_though_it_makes_the_zones_fair(standard):
    found = ss.distance("cut(any)", game="blackjack", standard=standard, precision=0.3, rng=1)
    assert found.table.loc["zones", "lower"] == 0
    assert found.table.loc["hands", "lower"] > 0.5
    assert found.verdict == "not enough"


def test_three_riffles_are_not_enough_for_seven_coppers_and_three_estates():
    found = ss.distance("riffle*3", **DOMINION, standard="casual", precision=0.02, rng=1)
    assert found.standards["verdict"].tolist() == ["not enough"] * 2
    # Five Coppers open 13.2% of games, against 8.3%.
    assert found.table.loc["kinds", "lower"] > 0.02
    assert found.table.loc["kinds", "upper"] > 0.132 - 0.083


@pytest.mark.slow
def test_piles_before_six_riffles_gain_nothing_in_holdem():
    piled, plain, longer = routines = ["pile(7), pile(5), riffle*6", "riffle*6", "riffle*8"]
    comparison = ss.compare(routines, 2_000, game="holdem", rng=1)
    table = comparison.table
    for routine in (piled, plain):
        assert 0.1 < table.loc[routine, "pairs_lower"] <= 0.114 <= table.loc[routine, "pairs_upper"]
        assert table.loc[routine, "game_verdict"] == "not enough"
        assert table.loc[routine, "game_lower"] > table.loc[longer, "game_upper"]
    assert table.index[0] == longer


@pytest.mark.parametrize("routine", ["riffle*2", "riffle*5", "overhand*9", "cut", "fisher_yates"])
@pytest.mark.parametrize("standard", STANDARDS)
def test_casual_is_never_stricter_than_sharp(routine, standard):
    found = ss.distance(routine, **DOMINION, standard=standard, precision=0.03, rng=1)
    sharp, casual = (found.standards.loc[name] for name in STANDARDS)
    assert casual["lower"] <= sharp["lower"]
    assert casual["upper"] <= sharp["upper"]
    verdicts = ["enough", "not shown to be enough", "not enough"]
    assert verdicts.index(casual["verdict"]) <= verdicts.index(sharp["verdict"])


@pytest.mark.parametrize("routine", ["riffle", "mash"])
def test_a_casual_table_needs_no_more_repeats_than_a_sharp_one(routine):
    table = ss.mixing(routine, **DOMINION, threshold=0.06, rng=1).standards
    assert table.loc["casual", "too_few"] <= table.loc["sharp", "too_few"]
    assert table.loc["casual", "enough"] <= table.loc["sharp", "enough"]


class TestTooFewOutcomes:
    """Cuts between fixed deals spread any two cards well, but reach few of bridge's 2**95 deals."""

    STEP = "pile(5), cut(any)"
    ROUTINE = f"({STEP})*12"  # 52**12 is 2**68.
    LOOSE = {"game": "bridge", "threshold": 0.3}  # noqa: RUF012

    def test_it_is_a_verdict_for_sharp_alone(self):
        found = ss.distance(self.ROUTINE, **self.LOOSE, precision=0.1, rng=1)
        assert found.upper < found.threshold
        assert found.standards["verdict"].to_dict() == {"sharp": "not enough", "casual": "enough"}
        assert "it has fewer outcomes than the game has deals" in words(found)

    def test_a_curve_goes_on_until_there_are_outcomes_enough(self):
        curve = ss.mixing(self.STEP, **self.LOOSE, trials=3_000, rng=1)
        # 52**16 is 2**91, and 52**17 is 2**97.
        assert (curve.at_least(), curve.enough()) == (17, 17)
        assert curve.standards.loc["casual", "enough"] < 17

    def test_such_a_routine_beats_nothing(self):
        comparison = ss.compare([self.ROUTINE, "riffle"], 1_000, **self.LOOSE, rng=1)
        few, riffled = (
            next(one for one in comparison._ranking.assessments if one.routine == routine)
            for routine in (self.ROUTINE, "riffle")
        )
        assert few.upper < riffled.lower
        assert not few.beats(riffled)
        assert comparison.table["game_verdict"].tolist() == ["not enough"] * 2

    def test_such_a_routine_is_never_advised_as_enough(self):
        asked = {"moves": {self.STEP: 1}, "within": 0.3, "trials": 2_000, "rng": 1}
        assert not ss.advise("bridge", seconds=12, **asked).is_enough
        advice = ss.advise("bridge", **asked)
        assert (advice.is_enough, advice.seconds) == (True, 17)


@pytest.mark.parametrize("standard", STANDARDS)
class TestEveryAnswerGivesBoth:
    def test_distance(self, standard):
        found = ss.distance("riffle*2", **DOMINION, standard=standard, precision=0.1, rng=1)
        assert f"is not enough if players remember {MEMORY[standard]}." in words(found)
        assert all(f"{memory} not enough 0." in words(found) for memory in MEMORY.values())
        data = as_json(found)
        assert data["standard"] == standard
        assert all(name in json.dumps(data["standards"]) for name in STANDARDS)
        assert found.standards.loc[standard].tolist() == [found.lower, found.upper, found.verdict]

    def test_compare(self, standard):
        routines = ["riffle", "riffle*14"]
        comparison = ss.compare(routines, 200, **DOMINION, standard=standard, rng=1)
        verdict, other = words(comparison).split(f"If players remember {MEMORY[OTHER[standard]]}, ")
        assert "only riffle*14 (70 seconds) is enough" in verdict
        assert MEMORY[standard] in verdict
        assert other.startswith(("the answer is the same.", "riffle*14 (70 seconds) is enough."))
        table = comparison.table.loc[routines]
        for name in STANDARDS:
            assert table[f"{name}_verdict"].tolist() == ["not enough", "enough"]
            assert f"{name}_upper" in json.dumps(as_json(comparison)["table"])
        assert table["game_upper"].equals(table[f"{standard}_upper"])

    def test_mixing(self, standard):
        curve = ss.mixing("riffle", **DOMINION, standard=standard, threshold=0.08, rng=1)
        enough = curve.standards["enough"].to_dict()
        assert enough[standard] == curve.enough()
        assert f"riffle {curve.enough()} times" in words(curve)
        for name, repeats in enough.items():
            assert f"{MEMORY[name]} {repeats} {5 * repeats} " in words(curve)
        data = as_json(curve)
        assert data["standard"] == standard
        assert all(name in json.dumps(data["standards"]) for name in STANDARDS)

    def test_advise(self, standard):
        advice = ss.advise(**DOMINION, standard=standard, seconds=2, trials=500, rng=1)
        assert f"is enough if players remember {MEMORY[standard]}." in words(advice)
        assert f"If players remember {MEMORY[OTHER[standard]]}, " in words(advice)
        assert advice.standards.loc[standard, "routine"] == advice.routine
        data = as_json(advice)
        assert data["standard"] == standard
        assert all(name in json.dumps(data["standards"]) for name in STANDARDS)

    def test_the_explorer(self, standard, undrawn, early_stopping):
        explorer = ss.explore("riffle", **DOMINION, standard=standard, steps=1, trials=300, rng=1)
        assert f"if players remember {MEMORY[standard]}:" in page_of(explorer)
        other = OTHER[standard]
        explorer.standard.value = other
        assert f"if players remember {MEMORY[other]}:" in page_of(explorer)
        assert explorer.results["curve"].standard == other

    @pytest.mark.slow
    def test_a_report(self, standard, tmp_path, monkeypatch):
        leave_pictures_blank(monkeypatch)
        plan = {
            **DOMINION,
            "standard": standard,
            "seed": 1,
            "trials": 300,
            "routines": ["riffle", "mash"],
            "distance": {"routines": "riffle", "precision": 0.2},
            "mixing": {"routines": "riffle", "steps": 2},
            "advise": {"seconds": 2, "trials": 300},
        }
        page = words(ss.write_report(plan, tmp_path).with_name("report.md").read_text("utf-8"))
        parts = re.split(r"<summary>\d\. ", page)
        assert len(parts) == 4
        for part in parts:
            assert re.search(rf"remembers? {MEMORY[standard]}", re.search(r"\*\*.*?\*\*", part)[0])
            assert re.search(rf"(remember|\|) {MEMORY[OTHER[standard]]}\b", part)
        stored = (tmp_path / "results.json").read_text("utf-8")
        assert "casual_verdict" in stored
        assert "sharp_verdict" in stored


@pytest.mark.slow
@pytest.mark.parametrize("standard", STANDARDS)
def test_every_study_gives_one_verdict_near_the_threshold(standard, undrawn):
    """Against the threshold of 0.02, `mash*8` is at 0.022 for sharp and 0.017 for casual."""
    asked = {"game": "magic", "standard": standard, "rng": 1}
    curve = ss.mixing("mash", **asked)
    verdict = curve._curve.verdict(8)
    assert verdict == {"sharp": "not enough", "casual": "enough"}[standard]
    assert ss.distance("mash*8", **asked).verdict == verdict
    assert ss.compare(["mash*8"], **asked).table["game_verdict"].tolist() == [verdict]
    explorer = ss.explore("mash", repeats=8, **asked)
    assert f"mash*8 is {verdict}" in page_of(explorer)
    assert explorer.results["curve"].enough() == curve.enough()
    assert ss.advise(moves=["mash"], **asked).routine == f"mash*{curve.enough()}"


@pytest.mark.parametrize("standard", STANDARDS)
def test_a_curve_with_steps_is_the_beginning_of_the_open_ended_one(standard):
    asked = {**DOMINION, "standard": standard, "threshold": 0.05, "trials": 5_000, "rng": 1}
    whole = ss.mixing("mash", **asked)
    for steps in (2, whole.enough() + 1):
        assert ss.mixing("mash", steps, **asked).table.equals(whole.table.loc[:steps])


NO_GAME = {"standard": "casual"}, "standard needs a game"
MISSPELT = {"standard": "causal", "game": "bridge"}, "standard .*sharp.*casual.*'causal'"
ANALYZER = {"standard": "sharp", "game": "any", "analyzer": "rising"}, "standard or analyzer, not"
MISTAKES = [
    *((study, *one) for study in ("distance", "mixing") for one in (NO_GAME, MISSPELT, ANALYZER)),
    *(("compare", *one) for one in (NO_GAME, MISSPELT)),
]


@pytest.mark.parametrize(("study", "given", "cause"), MISTAKES)
class TestAStandardThatCannotApply:
    def test_in_a_function(self, study, given, cause):
        with pytest.raises(ss.ShuffleStatsError, match=cause):
            getattr(ss, study)(["riffle"] if study == "compare" else "riffle", **given)

    def test_in_a_command(self, study, given, cause):
        options = [word for key, value in given.items() for word in (f"--{key}", value)]
        result = CliRunner().invoke(main, [study, "riffle", *options])
        assert (result.exit_code, result.stdout, result.stderr.count("Error")) == (2, "", 1)
        assert re.search(cause, words(result.stderr))

    def test_in_a_plan(self, study, given, cause):
        plan, key = {study: {"routines": "riffle", **given}}, rf"{study}\[1\].standard"
        if study == "compare":
            plan, key = {"routines": ["riffle"], **given}, "standard"
        with pytest.raises(ss.ShuffleStatsError, match=f"{key}: .*{cause}"):
            jobs_of(plan)


@pytest.mark.parametrize("ask", [ss.advise, lambda game, **more: ss.explore(game=game, **more)])
def test_advise_and_the_explorer_refuse_a_misspelt_standard(ask):
    with pytest.raises(ss.ShuffleStatsError, match=MISSPELT[1]):
        ask("bridge", standard="causal")


def test_with_a_standard_the_analyzers_of_a_comparison_only_add_columns():
    asked = {**DOMINION, "standard": "casual", "rng": 1}
    table = ss.compare(["riffle"], 100, analyzers="rising", **asked).table
    assert "rising" in table
    assert table.filter(like="game_").equals(
        ss.compare(["riffle"], 100, **asked).table.filter(like="game_")
    )


def test_a_table_takes_the_plans_standard_unless_it_has_its_own_or_an_analyzer():
    table = {"routines": "riffle", "precision": 0.3}
    tables = [table, table | {"standard": "sharp"}, table | {"analyzer": "rising"}]
    jobs = jobs_of({**DOMINION, "standard": "casual", "distance": tables})
    assert [job().standard for job in jobs] == ["casual", "sharp", None]


def test_a_deck_too_large_for_sharp_is_sent_to_casual():
    asked = {"game": "any", "deck": 3_000, "precision": 0.5, "rng": 1}
    with pytest.raises(ss.ShuffleStatsError, match="casual"):
        ss.distance("riffle", **asked)
    found = ss.distance("riffle", **asked, standard="casual")
    assert found.standards.index.tolist() == ["casual"]
    assert "Remembered cards were not measured on so large a deck." in words(found)
