import json
import math
import pickle
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.distance import meter
from tests.helpers import explained, on_each_backend, riffle_distance, words
from tests.shuffles import by_hand

LANDS = "land:24,spell:36"
# The reference figures are estimates with a standard error of 0.002 or less, given to 3 places.
REFERENCE_ERROR = 0.005


def distance(routine, **options):
    return ss.distance(routine, **{"rng": 1, "workers": 1, **options})


@pytest.mark.parametrize(
    ("routine", "exact"),
    [
        ("riffle*7", riffle_distance(52, 7)),
        ("pile(7), riffle*12, reverse", riffle_distance(52, 12)),
        ("pile(7, deal=random)*3", pytest.approx(0.12637, abs=5e-6)),
        ("mash, fisher_yates, overhand", 0),
    ],
)
def test_an_exact_distance_has_equal_ends(routine, exact):
    result = distance(routine)
    assert result.lower == result.upper
    assert result.lower == (pytest.approx(exact) if isinstance(exact, float) else exact)
    assert "(exact)" in str(result)


@pytest.mark.parametrize(("first", "second"), [(2, 2), (2, 3), (3, 2)])
def test_random_piles_have_the_distances_of_an_a_shuffle(first, second):
    routine = ss.parse(f"pile({first}, deal=random), pile({second}, deal=random)")
    ratios = np.array(list(routine.law(6).values())) * 720
    assert ss.exact.total_variation(routine, deck=6) == pytest.approx(
        np.maximum(ratios - 1, 0).sum() / 720
    )
    assert ss.exact.information(routine, deck=6) == pytest.approx(ratios @ np.log2(ratios) / 720)


@pytest.mark.parametrize(
    ("routine", "deck", "reference"),
    [
        ("mash*7", 52, 0.999),
        pytest.param("mash*8", 52, 0.939, marks=pytest.mark.slow),
        ("mash*9", 52, 0.479),
        pytest.param("mash*10", 99, 0.997, marks=pytest.mark.slow),
        pytest.param("clumpy_riffle(0.2)*6", 52, 0.434, marks=pytest.mark.slow),
    ],
)
def test_too_little_randomness(routine, deck, reference):
    result = distance(routine, deck=deck, precision=0.3)
    assert result.lower > reference - 0.02
    assert "too little randomness" in result.lower_method
    assert result.seen < result.lower - 0.1
    assert "Our checks see at least" in explained(result)


@pytest.mark.parametrize(
    ("routine", "deck", "reference"),
    [
        ("riffle(bias=0.4)*7", 52, 0.463),
        ("riffle*3", LANDS, 0.225),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("riffle(bias=0.4)*8", 52, 0.257),
                ("riffle(bias=0.3)*10", 52, 0.287),
                ("riffle", "red:26,black:26", 0.580),
                ("riffle*7", "red:26,black:26", 0.013),
                ("riffle*7", LANDS, 0.014),
            ]
        ),
    ],
)
def test_a_known_likelihood_gives_both_sides(routine, deck, reference):
    result = distance(routine, deck=deck, precision=0.02)
    assert result.upper - result.lower <= 0.02
    assert result.lower - REFERENCE_ERROR < reference < result.upper + REFERENCE_ERROR


@pytest.mark.slow
def test_seven_real_riffles_are_within_a_half():
    result = distance("human_riffle*7")
    assert 0.33 < result.lower < result.upper < 0.5
    assert result.upper - result.lower <= 0.1
    assert "annealing" in result.upper_method


@pytest.mark.slow
def test_a_finer_precision_narrows_them():
    result = distance("human_riffle*7", precision=0.08)
    assert result.upper - result.lower <= 0.08
    assert result.upper > 0.343


def test_a_part_bounds_the_whole():
    result = distance("cut, riffle*8, strip", precision=0.5)
    assert result.upper == pytest.approx(riffle_distance(52, 8))
    assert 0 < result.lower < result.upper
    assert "riffle*8" in result.upper_method


def test_where_cards_repeat_only_later_steps_are_harmless():
    options = {"deck": "red:26,black:26", "precision": 0.3}
    assert distance("riffle*5, strip", **options).upper < 0.07
    # The strip leaves an order that riffles may mix more slowly than they do two blocks.
    assert distance("strip, riffle*5", **options).upper == pytest.approx(riffle_distance(52, 5))


def test_a_small_deck_is_bounded_by_its_whole_arrangement():
    result = distance("riffle", deck="Copper:7,Estate:3")
    assert 0.5 < result.lower < 0.5153 < result.upper < result.lower + 0.01


def test_what_a_game_sees():
    result = distance("riffle*5", deck=LANDS, analyzer="opening_hand(land)")
    assert result.upper - result.lower <= 0.01
    assert result.lower < 0.033
    assert result.upper > 0.028
    assert result.analyzer == "opening_hand(kind=land)"


@pytest.mark.parametrize(
    ("routine", "options", "verdict"),
    [
        ("riffle*8", {}, "enough"),
        ("riffle*7", {}, "not enough"),
        ("mash*14", {}, "not shown to be enough"),
        ("mash*14", {"analyzer": "poker"}, "enough"),
    ],
)
def test_a_threshold_gives_a_verdict_with_no_game(routine, options, verdict):
    judged = distance(routine, threshold=0.3, precision=0.5, **options)
    assert (judged.threshold, judged.verdict, judged.to_dict()["verdict"]) == (0.3, *[verdict] * 2)
    assert f"That is {verdict}" in words(judged)
    assert "Enough means shown to be within 0.3 of fair." in explained(judged)
    plain = distance(routine, precision=0.5, **options)
    assert (plain.lower, plain.upper) == (judged.lower, judged.upper)
    assert (plain.threshold, plain.verdict) == (None, None)
    assert "Enough means shown to be within 0.02 of fair." in explained(plain)


def test_the_worst_reading_counts():
    seven_riffles = riffle_distance(52, 7)
    result = distance("riffle*7", analyzer=["poker(players=2)", "rising"], precision=0.03)
    assert seven_riffles - 0.03 < result.lower < seven_riffles <= result.upper + 1e-12
    assert "rising sequences" in result.lower_method


def test_a_reading_of_marked_cards_is_not_bounded_by_the_kinds():
    result = distance("riffle*7", deck="red:26,black:26", analyzer="rising", precision=0.05)
    assert result.upper >= riffle_distance(52, 7) - 1e-12


def test_with_no_upper_bound_it_says_so_and_points_to_a_game():
    result = distance("mash*14", precision=0.5)
    assert (result.lower, result.upper, result.upper_method) == (0, 1, "none")
    assert "nothing bounds its distance from fair" in words(result)
    assert "Nothing bounds it from above" in explained(result)
    assert 'try game="any"' in words(result)


def test_a_costly_method_keeps_to_its_budget_and_the_width_is_owned_up_to(monkeypatch):
    monkeypatch.setattr(meter, "_MOST_SECONDS", 0.1)
    result = distance("human_riffle*6", deck=16, precision=0.001)
    assert result.lower + 0.001 < result.upper < 0.9
    assert "wider than the 0.001 aimed for" in explained(result)
    assert distance("human_riffle*14", deck=312, precision=0.001).upper == 1


@dataclass(frozen=True)
class Undeclared(ss.Shuffle, register=False):
    name = "undeclared"
    model: ss.Shuffle

    def apply(self, decks, rng):
        return self.model.apply(decks, rng)


@dataclass(frozen=True)
class Declared(Undeclared, register=False):
    name = "declared"
    scale: float = 1

    def log_prob(self, orders):
        return self.scale * self.model.log_prob(orders)


class Sort(ss.Shuffle, register=False):
    name = "sort"

    def apply(self, decks, rng):
        return np.sort(decks, axis=1)


def test_a_users_model_gets_what_its_declared_facts_allow():
    rough = {"precision": 0.5}
    assert distance(Undeclared(ss.Mash()) * 7, **rough).lower < 0.2
    assert distance(Declared(ss.Mash()) * 7, **rough).lower > 0.99
    one_step = distance(Declared(ss.Riffle(piles=128)), **rough)
    assert one_step.lower < riffle_distance(52, 7) < one_step.upper < 0.4
    assert distance(Undeclared(ss.Riffle(piles=128)), **rough).upper == 1
    with pytest.raises(ss.ShuffleStatsError, match="log_prob"):
        distance(Declared(ss.Mash(), 1 / math.log(2)) * 7, **rough)


@pytest.mark.slow
def test_declared_facts_that_the_decks_contradict_are_refused():
    class BelievedFair(ss.Shuffle):
        def apply(self, decks, rng):
            return ss.Riffle(piles=128).apply(decks, rng)

        def log_prob(self, orders):
            return ss.FisherYates().log_prob(orders)

    class FewBits(ss.Shuffle):
        def apply(self, decks, rng):
            return rng.permuted(decks, axis=1)

        def entropy_bound(self, n):
            return 3.0

    studies = [
        partial(distance, precision=0.3),
        partial(ss.compare, trials=500),
        partial(ss.mixing, steps=1, trials=500),
    ]
    for study_of in studies:
        with pytest.raises(ss.ShuffleStatsError, match="BelievedFair does not match"):
            study_of(BelievedFair(), rng=1)
    with pytest.raises(ss.ShuffleStatsError, match="FewBits does not match"):
        distance(FewBits(), deck=4, precision=1)


def test_a_fixed_step_is_never_taken_for_the_whole_routine():
    # Turning the deck over changes no distance, though alone it is 0.99 from fair.
    rows = ss.compare(["wash(20), reverse", "wash(20)"], 300, deck=5, analyzers=[], rng=1).table
    assert rows["distance"].max() < rows["upper"].min()
    assert (rows["distance"] < rows["upper"]).all()


def test_a_long_run_of_real_riffles_is_bounded_by_its_first_ones():
    result = distance("human_riffle*40", deck=12, precision=0.3)
    assert result.upper < 0.3
    assert "for human_riffle*11;" in result.upper_method


def test_a_reading_says_what_it_covers():
    assert "seat 1 pattern; seat 2 pattern" in explained(
        distance("riffle", analyzer="bridge", precision=1)
    )
    options = {"deck": LANDS, "precision": 1}
    assert "as if marked" in explained(distance("riffle", analyzer="rising", **options))
    assert "Anything else" in words(distance("riffle", analyzer="clump", **options))


def test_a_later_step_that_may_look_at_the_cards_voids_the_bound_of_a_part():
    riffles = ss.Riffle() * 8
    assert distance(Sort() >> riffles, precision=1).upper == pytest.approx(riffle_distance(52, 8))
    assert distance(riffles >> Declared(ss.Cut()), precision=1).upper < 0.17
    for last in (Sort(), ss.Split(2, Sort())):
        undone = distance(riffles >> last, precision=1)
        assert (undone.lower > 0.9, undone.upper) == (True, 1)


def test_a_small_deck_matches_a_card_by_card_model():
    law = by_hand.exact_law(by_hand.thorp, 6)
    exact = sum(max(chance - 1 / 720, 0) for chance in law.values())
    result = distance(Undeclared(ss.Thorp()), deck=6)
    assert result.lower <= exact <= result.upper < result.lower + 0.01


class Pickling(Executor):
    """Runs each job at once, after the round trip that would take it to another process."""

    jobs = 0

    def submit(self, job):
        self.jobs += 1
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(job))())
        return future


@pytest.mark.slow
@pytest.mark.parametrize(
    ("routine", "options"),
    [
        ("mash*8", {}),
        ("riffle(bias=0.4)*8", {}),
        ("human_riffle*5", {"deck": 10}),
        ("overhand*3", {"deck": "a:3,b:6"}),
        ("casino", {"analyzer": "bridge"}),
    ],
)
def test_a_seed_gives_one_interval_on_threads_and_executors(routine, options):
    options = {"precision": 0.3, **options}
    executor = Pickling()
    alone = distance(routine, **options).to_dict()
    assert distance(routine, workers=3, **options).to_dict() == alone
    assert distance(routine, executor=executor, **options).to_dict() == alone
    assert executor.jobs > 0
    assert json.loads(json.dumps(alone, allow_nan=False))["upper"] == alone["upper"]


def test_both_back_ends_give_one_interval():
    first, *others = on_each_backend(lambda: distance("riffle*5", deck="5x4", precision=0.3))
    assert first.upper < 1
    assert all(other.to_dict() == first.to_dict() for other in others)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"precision": 0}, "precision must be a number from 0.001 to 1"),
        ({"precision": "fine"}, "precision must be"),
        ({"analyzer": "position"}, "position reads nothing with a known fair law"),
        ({"analyzer": "bridge", "deck": 40}, "needs the 52"),
        ({"executor": "dask"}, "executor must be"),
    ],
)
def test_bad_requests_are_refused(options, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.distance("riffle", **options)
