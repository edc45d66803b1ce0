"""`mixing` by separation and information, and the information beside position entropy."""

import itertools
import json
import math
import pickle
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import rel_entr

import shufflestats as ss
from shufflestats.cli.main import main
from shufflestats.distance.measures import least_information
from shufflestats.distance.surprisal import entropy_upper_bound
from shufflestats.engine.runner import Runner
from shufflestats.exact.repeats import quick_information
from shufflestats.sampler import Sampler
from tests.report.helpers import leave_pictures_blank

FEW = {"trials": 200, "rng": 1, "workers": 1}
MEASURES = ("information", "separation")


def words(text):
    return " ".join(str(text).split())


def brute_force(routine, kinds, steps):
    """Return each measure after each repeat, from the chance of every arrangement of kinds."""
    law = ss.parse(routine).law(len(kinds))
    arrangements = set(itertools.permutations(kinds))
    chances = {tuple(kinds): 1.0}
    found = {measure: [] for measure in (*MEASURES, "distance")}
    for _ in range(steps):
        before, chances = chances, Counter()
        for (deck, chance), (order, weight) in itertools.product(before.items(), law.items()):
            chances[tuple(deck[place] for place in order)] += chance * weight
        ratios = [chances[deck] * len(arrangements) for deck in arrangements]
        found["information"].append(np.mean([r * math.log2(r) if r else 0 for r in ratios]))
        found["distance"].append(np.mean([abs(r - 1) for r in ratios]) / 2)
        found["separation"].append(1 - min(ratios))
    return {measure: np.array(values) for measure, values in found.items()}


def test_the_information_after_riffles_is_trefethen_and_trefethens():
    # By the method of L. N. and L. M. Trefethen (2000), How many shuffles to randomize a deck of
    # cards? Proceedings of the Royal Society A 456, 2561-2568.
    bits = [173.581003, 121.5811, 69.8735377, 27.271233, 7.94522014, 2.07271909]
    curve = ss.mixing("riffle", measure="information", **FEW)
    assert curve.table["exact"].head(6).tolist() == pytest.approx(bits, rel=1e-8)
    assert (curve.needed(), curve.at_least(), curve.enough(), curve.enough(1)) == (12, 12, 12, 7)
    assert curve.needed(300) == 0
    assert "5 7.945 exact" in words(curve)
    assert pickle.loads(pickle.dumps(curve)).answer(2.5) == curve.answer(2.5)


def test_every_answer_is_of_the_measure_and_the_curve_reaches_its_threshold():
    curve = ss.mixing("riffle", measure="separation", **FEW)
    # The reversed deck is the rarest: C(2^k, 52) of the 2^52k outcomes give it.
    truth = [1 - math.comb(2**k, 52) * math.factorial(52) / 2 ** (52 * k) for k in range(1, 18)]
    for column in ("exact", "lower", "upper"):
        assert curve.table[column].tolist() == pytest.approx(truth)
    data = json.loads(json.dumps(curve.to_dict(0.5), allow_nan=False))
    assert [data[key] for key in ("needed", "at_least", "enough")] == [11, 11, 11]
    assert (data["measure"], data["threshold"], data["resolution"]) == ("separation", 0.5, None)
    assert "by_memory" not in data
    assert (curve.needed(), curve.for_any, len(curve.standards)) == (17, None, 0)


def test_the_separation_of_kinds_in_blocks_is_assaf_diaconis_and_soundararajans():
    curve = ss.mixing("riffle", 7, deck="red:26,black:26", measure="separation", **FEW)
    published = [0.890, 0.890, 0.849, 0.708, 0.508, 0.317, 0.179]
    assert curve.table["exact"].round(3).tolist() == published


ROUTINES = ["riffle", "mash", "overhand", "cut", "top_to_random", "thorp", "riffle(bias=0.2), cut"]
QUICK = [("overhand", "abcd"), ("top_to_random", "ababb")]
SLOW = itertools.product(ROUTINES, ["ab", "abcde", "aabbb", "abacb", "aaaab"])


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    ("routine", "kinds"), [*QUICK, *(pytest.param(*one, marks=pytest.mark.slow) for one in SLOW)]
)
def test_exact_figures_and_bounds_agree_with_brute_force(routine, kinds, measure):
    truths = brute_force(routine, kinds, 4)
    truth = truths[measure]
    options = {"deck": [f"kind {kind}" for kind in kinds], "measure": measure, **FEW}
    assert ss.mixing(routine, 4, **options).table["exact"].tolist() == pytest.approx(
        truth, abs=1e-9
    )
    bounded = ss.mixing(routine, 4, method="simulate", **options | {"trials": 2_000})
    assert bounded.table["exact"].isna().all()
    assert (bounded.table["lower"] <= truth + 1e-12).all()
    assert (bounded.table["upper"] >= truth - 1e-12).all()
    assert bounded.enough() is None
    # Nor are they idle: they show what the distance does, less its sampling error.
    seen = (truths["distance"] - 0.1).clip(0)
    assert (bounded.table["lower"] >= (seen if measure == "separation" else 2.88 * seen**2)).all()


@dataclass(frozen=True)
class AnyOrder(ss.Start, register=False):
    name = "any_order"

    def draw(self, trials, spec, rng):
        return rng.permuted(np.tile(np.arange(len(spec)), (trials, 1)), axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("measure", MEASURES)
def test_from_a_random_start_the_bounds_hold_for_somebody_who_knows_it(measure):
    starts = set(itertools.permutations("aabbb"))
    truth = np.mean([brute_force("overhand", start, 3)[measure] for start in starts], axis=0)
    options = {"deck": "a:2,b:3", "start": AnyOrder(), "measure": measure, "rng": 1}
    table = ss.mixing("overhand", 3, **options).table
    assert table.loc[1, "lower"] > 0
    assert ((table["lower"] <= truth) & (truth <= table["upper"])).all()


@pytest.mark.parametrize("distance", [0, 1e-3, 0.02, 0.3, 0.9, 0.999])
def test_the_bound_from_the_distance_is_the_best_there_is(distance):
    fair = np.linspace(0, 1 - distance, 20_001)[1:]
    coins = rel_entr(fair + distance, fair) + rel_entr((1 - fair - distance).clip(0), 1 - fair)
    least = coins.min() / math.log(2)
    assert least * (1 - 1e-4) <= least_information(distance) <= least
    assert least_information(distance) >= 2 * distance**2 / math.log(2) * (1 - 1e-5)  # Pinsker.


def test_no_law_has_less_information_than_its_distance_allows():
    rng = np.random.default_rng(1)
    for orders, spread in itertools.product([2, 6, 24], [0.05, 1, 50]):
        for law in rng.dirichlet(np.full(orders, spread), 10):
            bits = rel_entr(law, 1 / orders).sum() / math.log(2)
            assert least_information(abs(law - 1 / orders).sum() / 2) <= bits + 1e-12


@pytest.mark.parametrize(("trials", "runs", "slack"), [(30, 40, 10), (20_000, 1, 0.1)])
def test_the_bound_on_a_routines_entropy_holds_and_is_close(trials, runs, slack):
    chances = np.array(list(ss.parse("overhand(p=0.1)").law(6).values()))
    truth = -2 * (chances * np.log2(chances)).sum()
    sampler = Sampler.prepare(ss.parse("overhand(p=0.1)*2"), ss.DeckSpec.parse(6))
    for seed in range(runs):
        bound = entropy_upper_bound(sampler, Runner(trials, seed, 1), 1e-7)
        assert truth <= bound <= truth + 3 * slack


def test_on_a_full_deck_the_randomness_used_is_nearly_the_whole_answer():
    curve = ss.mixing("riffle", 4, measure="information", method="simulate", **FEW)
    assert curve.table["lower"].tolist() == pytest.approx(
        [225.581 - 52 * k for k in range(1, 5)], abs=1e-3
    )
    assert "at least 173.5 randomness used (certain)" in words(curve)
    thorp = ss.mixing("thorp", 9, measure="separation", **FEW).table
    assert (thorp["lower"] == 1).tolist() == [True] * 8 + [False]  # 26 bits each.


@dataclass(frozen=True)
class Undeclared(ss.Shuffle, register=False):
    """Cuts one card or two, and declares neither chances nor outcomes."""

    name = "undeclared"

    def apply(self, decks, rng):
        once = np.roll(decks, 1, axis=1)
        return np.where(rng.random((len(decks), 1)) < 0.5, once, np.roll(once, 1, axis=1))


@pytest.mark.parametrize("measure", MEASURES)
def test_a_model_that_declares_no_entropy_is_bounded_by_the_distance_alone(measure):
    curve = ss.mixing(Undeclared(), 2, deck=10, measure=measure, **FEW)
    assert curve.table["basis"].tolist() == ["distance"] * 2
    assert curve.table["confidence"].tolist() == [0.99] * 2
    assert (curve.at_least(), curve.enough(), curve.needed()) == (3, None, None)
    assert '"At least" may be far more' in words(curve)


def test_a_lower_bound_of_nothing_is_not_enough():
    curve = ss.mixing("fisher_yates", 2, deck=10, measure="information", method="simulate", **FEW)
    assert (curve.table["lower"].max(), curve.enough(), curve.at_least()) == (0, None, 1)
    assert curve.answer().startswith("nothing shows how many")


def test_a_fixed_routine_never_loses_any_information():
    curve = ss.mixing("faro", measure="information", **FEW)
    assert curve.table["exact"].round(2).unique().tolist() == [225.58]
    assert curve.enough() is None
    assert "no chance in it" in curve.answer()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "entropy"}, "must be distance, separation or information"),
        ({"measure": "information", "game": "holdem"}, "a deck in place of the game"),
        ({"measure": "separation", "analyzer": "rising"}, "give no analyzer"),
        ({"measure": "separation", "standard": "sharp"}, "give no standard"),
        ({"measure": "separation", "threshold": 2}, "from 0 to 1"),
        ({"measure": "information", "threshold": 0}, "in bits"),
        ({"threshold": 2}, "from 0 to 1"),
    ],
)
def test_what_has_no_meaning_is_refused(options, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        ss.mixing("riffle", **options)


def test_the_command_draws_several_curves(tmp_path, figures):
    arguments = ["mixing", "riffle", "thorp", "--measure", "information", "--steps", "3"]
    arguments += ["--trials", "200", "--threshold", "1", "--plot", str(tmp_path / "bits.png")]
    printed = words(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)
    assert "riffle 7 (exact)" in printed
    assert "thorp at least 4 (99% confident)" in printed
    lines = {line.get_label().strip(): line.get_ydata() for line in figures.gca().lines}
    assert round(lines["riffle, exact"][2], 2) == 69.87
    assert round(lines["thorp, at least (may be up to 225.6)"][2], 2) == 225.58 - 3 * 26


def test_a_plan_keeps_its_measures_apart_and_is_drawn_again(tmp_path, monkeypatch):
    leave_pictures_blank(monkeypatch)
    tables = [
        {"routines": ["riffle"], "steps": 5, "measure": one} for one in (*MEASURES, "distance")
    ]
    plan = {"mixing": tables, "trials": 200, "seed": 1, "threshold": 0.3}
    page = ss.write_report(plan, tmp_path / "first", workers=1)
    report = ss.load(page.parent)
    last = [round(float(table.loc[5, "exact"]), 3) for table in report.tables.values()]
    assert last == [7.945, 1, 0.924]
    thresholds = [picture["options"]["threshold"] for picture in report._pictures()]
    assert thresholds == [0.001, 0.02, 0.3]
    assert ss.write_report(page.parent, tmp_path / "again").read_text() == page.read_text()
    with pytest.raises(ss.ShuffleStatsError, match=r"mixing\[1\]\.measure: .* a deck in place"):
        ss.write_report({**plan, "game": "magic"}, tmp_path / "game")


def test_the_information_stands_beside_position_entropy(figures):
    analysis = ss.analyze("riffle*5", analyzers="position", **FEW)
    for result in (
        analysis,
        analysis.position,
        ss.compare(["riffle*5", "mash"], analyzers="position", **FEW),
        ss.mixing("riffle", 5, analyzer="position", **FEW),
    ):
        assert "7.945" in str(result)
    assert "7.945 bits" in analysis.position.plot().get_title("left")
    curve = ss.mixing("riffle", 5, analyzer="position", **FEW).plot()
    assert [text.get_text() for text in curve.texts[:5]] == ["174", "122", "69.9", "27.3", "7.95"]
    unknown = ss.analyze("mash", analyzers="position", **FEW)
    assert math.isnan(unknown.position.information)
    assert "information" not in str(unknown)


@pytest.mark.parametrize("routine", ["faro, riffle*2, cut(2)", "overhand, mash", "monge"])
def test_the_quick_information_agrees_with_brute_force(routine):
    truth = brute_force(routine, "abcde", 2)["information"]
    assert quick_information(ss.parse(routine), 5) == pytest.approx(truth[:1], abs=1e-8)
    assert quick_information(ss.parse(routine), 5, [1, 2]) == pytest.approx(truth, abs=1e-8)
