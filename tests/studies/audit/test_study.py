"""What `audit` takes, what it assumes, and what it gives back."""

import io
import json
import pickle
import random

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.engine.runner import chunk_size
from tests.helpers import on_each_backend, words
from tests.studies.audit.sources import KINDS, named

OTHER_ORDERS = ("new", "fournier", "mnemonica")


@pytest.mark.parametrize(
    "order", ["sorted", *(pytest.param(order, marks=pytest.mark.slow) for order in OTHER_ORDERS)]
)
def test_card_names_are_tried_from_each_named_order(order):
    audit = ss.audit(named("riffle*7", 150, order), rng=1)
    assert (audit.order, audit.diagnosis) == (order, "too_few_riffles")
    assert f"assumed: {order!r}" in words(audit)
    assert "about 7 ideal riffles" in audit.explanation


def test_an_order_of_ones_own():
    order = np.random.default_rng(1).permutation(ss.DeckSpec.parse("new").names).tolist()
    decks = named("riffle*7", 100, order)
    unaware = ss.audit(decks, rng=1)
    assert unaware.verdict == "no_bias_found"
    assert "wrong order" in words(unaware)
    assert ss.audit(decks, deck=order, rng=1).diagnosis == "too_few_riffles"
    text = io.StringIO("\n".join(map(" ".join, decks)))
    assert ss.audit(ss.read_decks(text), deck=order, rng=1).diagnosis == "too_few_riffles"


@pytest.mark.usefixtures("without_simulated_faults")
def test_a_shoe_is_whole_packs_in_a_named_order():
    assert ss.audit(named("riffle*3", 100, "2xsorted"), rng=1).order == "sorted"


def test_a_few_decks_are_too_little_data_unless_they_are_gross():
    assert ss.audit(ss.simulate("fisher_yates", 5, rng=1), rng=1).verdict == "too_little_data"
    assert ss.audit(np.arange(52)[None], rng=1).verdict == "biased"


@pytest.mark.parametrize(
    "shuffle",
    [
        random.Random(1).shuffle,
        np.random.default_rng(1).shuffle,
        np.random.default_rng(1).permutation,
        lambda cards, coin=random.Random(2): iter(coin.sample(cards, len(cards))),  # noqa: B008
    ],
)
def test_library_shuffles_pass(shuffle):
    assert ss.testing.assert_fair(shuffle, trials=2_000).trials == 2_000


def test_assert_fair_fails_with_the_verdict():
    seeds = random.Random(1)
    with pytest.raises(AssertionError, match=r"(?s)small_seed.*about\s1[56]\sbits"):
        ss.testing.assert_fair(lambda cards: random.Random(seeds.getrandbits(16)).shuffle(cards))
    with pytest.raises(AssertionError, match="Too little data"):
        ss.testing.assert_fair(seeds.shuffle, trials=5)
    with pytest.raises(AssertionError, match="always gives the same order"):
        ss.testing.assert_fair(lambda cards: random.Random(1).shuffle(cards), trials=50)


def test_a_function_gets_a_new_list_of_the_decks_names_or_its_last_result():
    given = []

    def rotate(cards):
        given.append(cards.copy())
        cards.append(cards.pop(0))

    ss.audit(rotate, deck="a,b,c", trials=2)
    ss.audit(rotate, deck=3, trials=2, chained=True)
    assert given == [list("abc"), list("abc"), [0, 1, 2], [1, 2, 0]]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (lambda cards: cards[1:], {}, "call 1: it returns 51 of its 52 cards, with 0 missing"),
        (lambda cards: [], {}, "call 1: 0, 1, 2"),
        (lambda cards: cards[99], {}, "call 1: it raised IndexError"),
        (np.array([[0, 1, 2]] * 30 + [[0, 1, -1]]), {}, "row 31: 2 missing, '-1' not in the deck"),
        (np.empty((0, 52), dtype=int), {}, "shape"),
        (np.zeros((9, 1), dtype=int), {}, "--deck|two different"),
        (named("fisher_yates", 50, KINDS)[:, :7], {}, "[Gg]ive --deck"),
        (named("fisher_yates", 50)[:, :5], {"chained": True}, "needs whole decks"),
        ("no such file.csv", {}, "cannot read"),
        (ss.Riffle(), {}, "simulate"),
        (random.shuffle, {"alpha": 5}, "alpha"),
    ],
)
def test_bad_input(source, options, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        ss.audit(source, **options)


SOURCES = {
    "decks": lambda: ss.simulate("naive_swap", 300, rng=1),
    "kinds": lambda: named("riffle", 30, KINDS),
    "hands": lambda: named("riffle*2", 99)[:, :5],
    "one deck": lambda: named("riffle", 1, 4),
    "names": lambda: named("naive_swap", 300),
}


@pytest.mark.usefixtures("without_simulated_faults")
@pytest.mark.parametrize(
    "source", ["decks", "kinds", "hands", "one deck", pytest.param("names", marks=pytest.mark.slow)]
)
def test_one_seed_gives_one_result_that_can_be_printed_and_kept(source):
    records = SOURCES[source]()
    audit, *others = on_each_backend(lambda: ss.audit(records, rng=1))
    first = audit.to_dict()
    unpickled = pickle.loads(pickle.dumps(audit))
    assert all(one.to_dict() == first for one in [*others, unpickled])
    json.dumps(first, allow_nan=False)
    assert max(map(len, str(unpickled).splitlines())) <= 100


@pytest.mark.parametrize(
    "source",
    [
        "decks",
        *(pytest.param(one, marks=pytest.mark.slow) for one in ("kinds", "hands", "one deck")),
    ],
)
def test_an_audit_can_be_drawn(source, figures):
    audit = ss.audit(SOURCES[source](), rng=1)
    assert max(map(len, str(audit).splitlines())) <= 100
    audit.plot().figure.canvas.draw()


def test_the_threads_make_no_difference():
    decks = ss.simulate("fisher_yates", 2 * chunk_size(52) + 1, rng=1)
    assert (
        ss.audit(decks, rng=1, workers=1).to_dict() == ss.audit(decks, rng=1, workers=2).to_dict()
    )


def test_real_records(real_data):
    chained = ss.audit(real_data / "meneely_chained_decks.txt", chained=True, rng=1)
    assert "about 1 ideal riffle" in chained.explanation
    assert ss.audit(real_data / "bermuda_bowl_1991.pbn", rng=1).trials == 68
