import numpy as np
import pytest

import shufflestats as ss
from shufflestats.shuffles.simplify import Folded, simplify


def order(routine, n):
    return (ss.simulate(routine, 1, deck=n)[0] + 1).tolist()


@pytest.mark.parametrize(
    ("routine", "expected"),
    [
        ("faro(out)", "15263748"),
        ("faro(in)", "51627384"),
        ("faro(out)", "14253"),
        ("faro(in)", "31425"),
        ("monge", "86421357"),
        ("monge", "42135"),
        ("milk", "45362718"),
        ("milk", "32415"),
        ("down_under", "84627531"),
        ("reverse", "4321"),
        ("cut(3)", "45678123"),
        ("cut(-2)", "78123456"),
        ("cut(8)", "12345678"),
        ("bury(1, 3)", "23415678"),
        ("run(3)", "45678321"),
        ("run(3, to=top)", "32145678"),
        ("pile(3)", "74185263"),
        ("pile(9)", "1234"),
        ("split(3, cut(1))", "23156487"),
        ("cut(1), reverse", "1432"),
        ("reverse, cut(1)", "3214"),
        ("riffle*0", "1234"),
    ],
)
def test_the_order_after_one_shuffle(routine, expected, backend):
    n, cards = len(expected), [int(card) for card in expected]
    shuffle = ss.parse(routine)
    assert order(routine, n) == cards
    assert (shuffle.permutation(n) + 1).tolist() == cards
    unsimplified = shuffle.apply(np.arange(1, n + 1)[None], np.random.default_rng(0))
    assert unsimplified.tolist() == [cards]


@pytest.mark.parametrize(("routine", "period"), [("faro(out)", 8), ("faro(in)", 52), ("monge", 12)])
def test_known_periods_on_52_cards(routine, period):
    restored = [
        k for k in range(1, period + 1) if order(f"{routine}*{k}", 52) == order("cut(0)", 52)
    ]
    assert restored == [period]


@pytest.mark.parametrize("way", ["in", "out"])
@pytest.mark.parametrize("n", [1, 2, 7, 52])
def test_anti_faro_undoes_a_faro(way, n):
    assert order(f"faro({way}), anti_faro({way})", n) == list(range(1, n + 1))


@pytest.mark.parametrize(
    ("routine", "simplified"),
    [
        ("riffle, riffle*2", "riffle(piles=8)"),
        ("(riffle, riffle(piles=3))*2", "riffle(piles=36)"),
        ("riffle*18", "riffle(piles=256)*2, riffle(piles=4)"),
        ("shelf*2", "shelf(200)"),
        ("riffle(bias=0.4)*2", "riffle(bias=0.4)*2"),
        ("riffle, cut, riffle", "riffle, cut, riffle"),
    ],
)
def test_simplify_merges_only_what_has_the_same_law(routine, simplified):
    assert str(simplify(ss.parse(routine), 52)) == simplified


def test_simplify_folds_a_million_fixed_steps_into_one():
    folded = simplify(ss.parse("(faro, cut(0))*499996, faro"), 52)
    assert isinstance(folded, Folded)
    assert (folded.order + 1).tolist() == order("faro*5", 52)  # 499,997 = 5 modulo 8


@pytest.mark.parametrize("way", ["out", "in"])
def test_a_partial_faro_weaves_the_top_and_leaves_the_rest_below(way):
    for cut in range(10):
        packets = [list(range(cut)), list(range(cut, 9))][:: 1 if way == "out" else -1]
        woven = []
        while all(packets):
            woven += [packet.pop(0) for packet in packets]
        assert ss.Faro(way, cut).permutation(9).tolist() == woven + packets[0] + packets[1]
        undone = ss.Faro(way, cut) >> ss.AntiFaro(way, cut)
        assert undone.permutation(9).tolist() == list(range(9))


def test_the_aronson_stack_has_its_aces_where_they_are_known_to_be():
    names = ss.DeckSpec.parse("aronson").names.tolist()
    assert sorted(names) == sorted(ss.DeckSpec.parse("new").names)
    assert (names[0], names[-1]) == ("JS", "9D")
    assert [names.index(f"A{suit}") + 1 for suit in "SCDH"] == [6, 10, 18, 22]
