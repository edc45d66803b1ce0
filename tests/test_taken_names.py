"""A user's class takes a built-in name, and nothing that the package chooses itself changes."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import shufflestats as ss
from shufflestats.analyzers.base import ANALYZERS
from shufflestats.cli.main import main
from shufflestats.core.named import is_built_in
from shufflestats.engine.checkpoint import TAKEN_NAMES, digest
from shufflestats.games.seconds import Stopwatch
from shufflestats.games.start import STARTS
from shufflestats.report.plan import standard_plan
from shufflestats.shuffles.base import MODELS

REGISTRIES = {ss.Shuffle: MODELS, ss.Analyzer: ANALYZERS, ss.Start: STARTS}


@pytest.fixture(autouse=True)
def names_are_given_back(monkeypatch):
    for registry in REGISTRIES.values():
        monkeypatch.setattr(registry, "_classes", dict(registry._classes))


def take_riffle():
    class Riffle(ss.Shuffle):
        def apply(self, decks, rng):
            return decks[:, ::-1]

    return Riffle


def take_rising():
    class Rising(ss.Analyzer):
        def tally(self, decks, spec):
            return len(decks)


def take_woven():
    class Woven(ss.Start):
        def draw(self, trials, spec, rng):
            return np.tile(np.arange(len(spec))[::-1], (trials, 1))


def take_every_name():
    def refuse(self, *args, **options):
        pytest.fail(f"the user's {self.name} was used")

    methods = dict.fromkeys(["__init__", "apply", "tally", "draw"], refuse)
    for base, registry in REGISTRIES.items():
        for cls in filter(is_built_in, registry):
            type("Mine", (base,), {"name": cls.name, "__module__": __name__, **methods})


def test_a_model_takes_the_name_and_the_built_in_one_is_written_apart():
    before = ss.simulate("riffle*2", 5, rng=1)
    mine = take_riffle()
    assert ss.parse("split(2, riffle)") == ss.Split(2, mine())
    assert ss.simulate("riffle", 1, deck=3).tolist() == [[2, 1, 0]]
    assert str(ss.Riffle() * 2 >> mine()) == "builtin_riffle*2, riffle"
    assert np.array_equal(ss.simulate("builtin_riffle*2", 5, rng=1), before)


def test_the_built_in_models_exact_answers_are_not_given_for_the_users():
    take_riffle()
    assert ss.distance("builtin_riffle*7", rng=1).upper == pytest.approx(0.334, abs=1e-3)
    assert ss.distance("riffle*7", rng=1).lower > 0.99


def test_an_analyzer_takes_the_name_and_can_run_beside_the_built_in_one():
    take_rising()
    assert ss.analyze("riffle", 50, analyzers="rising", rng=1)["rising"] == 50
    both = ss.analyze("riffle", 50, analyzers="rising, builtin_rising", rng=1)
    assert (both["rising"], both["builtin_rising"].mean) == (50, 2)


def test_a_start_takes_the_name():
    def first_deck(start):
        return ss.simulate("cut(0)", 1, deck="a:2,b:2", start=start)[0].tolist()

    before = first_deck("woven")
    take_woven()
    assert first_deck("woven") == [3, 2, 1, 0] != before == first_deck("builtin_woven")


def test_the_prefix_cannot_be_taken():
    with pytest.raises(ss.ShuffleStatsError, match="Rename the class BuiltinRiffle"):
        type("BuiltinRiffle", (ss.Shuffle,), {})


def test_seconds_by_name_are_those_of_the_class_that_has_the_name():
    def seconds(routine, timed):
        return Stopwatch.of(timed).seconds(ss.parse(routine), 52)

    usual = seconds("casino", None)
    assert seconds("casino", {"builtin_riffle": 6}) == usual + 3
    take_riffle()
    assert np.isnan(seconds("riffle", None))
    assert (seconds("riffle", {"riffle": 60}), seconds("casino", {"riffle": 60})) == (60, usual)
    assert seconds("casino", {"builtin_riffle": 6}) == usual + 3


@pytest.mark.parametrize("take", [take_riffle, take_rising, take_woven])
def test_a_checkpoint_of_built_in_classes_is_not_continued_with_the_users(take, tmp_path):
    run = {"analyzers": "rising", "start": "woven", "checkpoint": tmp_path / "run"}
    ss.analyze("riffle", 10, **run)
    take()
    with pytest.raises(ss.ShuffleStatsError, match="built-in names taken by your classes"):
        ss.analyze("riffle", 20, **run)


def test_a_checkpoint_that_does_not_record_a_name_that_could_be_taken_is_continued(tmp_path):
    class Plug(ss.Shuffle):
        def apply(self, decks, rng):
            return rng.permuted(decks, axis=1)

    path = tmp_path / "run"
    ss.analyze("plug", 10, analyzers="rising", checkpoint=path)
    stored = json.loads(path.read_text())
    del stored["contents"]["run"][TAKEN_NAMES]
    path.write_text(json.dumps({**stored, "sha256": digest(stored["contents"])}))
    assert ss.analyze("plug", 20, analyzers="rising", checkpoint=path).trials == 20


def poker_test():
    return json.loads(CliRunner().invoke(main, "poker-test --trials 50 --seed 1 --json").stdout)


def explored():
    explorer = ss.explore(ss.Riffle(), deck=8, trials=100, rng=1)
    return explorer.results["analysis"].to_dict()


def audited(routine):
    return ss.audit(ss.simulate(routine, 200, deck=20, rng=1), rng=1).to_dict()


SMALL = {"trials": 200, "rng": 1}
STUDIES = {
    "composites": lambda: ss.simulate(ss.Casino() >> ss.Marry() >> ss.Plug(), **SMALL).tolist(),
    "default analyzers": lambda: ss.analyze(ss.Casino(), **SMALL).to_dict(),
    "standard line-up": lambda: ss.compare(deck=20, **SMALL).table["distance"].tolist(),
    "standard plan": lambda: [
        repr(ss.parse(text))
        for table in (standard_plan(), standard_plan()["mixing"])
        for text in table["routines"]
    ],
    "game": lambda: ss.mixing(ss.Mash(), 3, game="magic", **SMALL).to_dict(),
    "advice": lambda: ss.advise("holdem", seconds=8, **SMALL).to_dict(),
    "audit of riffles": lambda: audited(ss.Riffle() * 2),
    "audit of cuts": lambda: audited(ss.Cut()),
    "fit": lambda: repr(
        ss.parse(ss.fit(ss.simulate(ss.HumanRiffle(), 20, deck=8, rng=1), rng=1).routine)
    ),
    "explorer": explored,
    "poker test": poker_test,
}


@pytest.mark.slow
@pytest.mark.usefixtures("rough_upper_bounds")
@pytest.mark.parametrize("study", STUDIES)
def test_a_study_gives_the_same_when_every_name_is_taken(study):
    def answer():
        return json.dumps(STUDIES[study]()).replace("builtin_", "")

    before = answer()
    take_every_name()
    assert answer() == before


@pytest.mark.parametrize("taken", ["binds", "game_upper", "draws_lower"])
def test_a_comparison_for_a_game_refuses_an_analyzer_named_like_its_columns(taken):
    class Decks(ss.Analyzer):
        name = taken

        def tally(self, decks, spec):
            return len(decks)

        def result(self, tally, spec, rng):
            return tally

    with pytest.raises(ss.ShuffleStatsError, match=f"the table has its own '{taken}'"):
        ss.compare("mash", 100, game="magic", analyzers=[Decks()], rng=1)
