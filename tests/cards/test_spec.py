import itertools
import warnings

import numpy as np
import pytest

import shufflestats as ss


def names(spec):
    return ss.DeckSpec.parse(spec).names.tolist()


@pytest.mark.parametrize(
    ("specs", "ends_of_suits"),
    [
        (["new", 52, "52", " New-Deck-Order ", np.int64(52), "1x52"], "AH KH AC KC KD AD KS AS"),
        (["sorted"], "AC KC AD KD AH KH AS KS"),
        (["fournier"], "AS KS AH KH KD AD KC AC"),
    ],
)
def test_named_orders(specs, ends_of_suits):
    for spec in specs:
        assert [names(spec)[i] for i in (0, 12, 13, 25, 26, 38, 39, 51)] == ends_of_suits.split()
        assert sorted(ss.DeckSpec.parse(spec).numbers) == list(range(52))


def test_numbers_are_places_in_the_sorted_order():
    assert ss.DeckSpec.parse("sorted").numbers.tolist() == list(range(52))
    assert ss.DeckSpec.parse("new").numbers[[0, 13, 26, 51]].tolist() == [26, 0, 25, 39]


def test_numbered_cards_cannot_pass_for_playing_cards():
    spec = ss.DeckSpec.parse(40)
    assert names(40) == names("40") == [str(card) for card in range(1, 41)]
    assert spec.kinds.tolist() == list(range(40))
    with pytest.raises(ss.ShuffleStatsError):
        ss.poker_category(spec.numbers[None, :5])


def test_shoes_kinds_and_lists():
    assert names("6x52") == names("new") * 6
    assert ss.DeckSpec.parse("2 x 3").kinds.tolist() == [0, 1, 2, 0, 1, 2]
    assert names("land:24, spell:36") == ["land"] * 24 + ["spell"] * 36
    assert names("AS, Joker:2") == names(["AS", "Joker", "Joker"])
    assert names("new,Joker:2") == names("52, Joker, Joker") == [*names(52), "Joker", "Joker"]
    assert names("1x40,Joker") == [*names(40), "Joker"]
    assert names("10,J,Q") == ["10", "J", "Q"]
    assert names("51,52,new:2") == ["51", "52", "new", "new"]
    mixed = ss.DeckSpec.parse(["Ts", "Joker", "10♠️", "Ünï", "ten of Spades", "Joker"])
    assert mixed.kinds.tolist() == [0, 1, 0, 2, 0, 1]
    assert mixed.numbers.tolist() == [48, 52, 48, 53, 48, 52]


def test_a_spec_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        ss.DeckSpec.parse(52).numbers[0] = 1


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("sroted", "Did you mean 'sorted'"),
        ("", "unknown deck"),
        ("9" * 5000, "unknown deck"),
        *((size, "from 1 to 10,000") for size in (0, -3, "0", 10_001, 10**99, "200x52", [])),
        ("0x52", "decks in a shoe"),
        ("2x3x4", "unknown deck"),
        ("land:0,spell:3", "the count of 'land'"),
        ("land:24,spell:3six", "the count of 'spell'"),
        ("1,000", "without its comma"),
        ("40,Joker:2", "ambiguous"),
        ("land:many", "not 'many'"),
        ("a:9000,b:9000", "at most 10,000 cards"),
        (itertools.repeat("a"), "at most 10,000 cards"),
        ("a,,b", "card 2 of the deck"),
        (["a", None], "card 2 of the deck"),
        (["a\x1b[2J"], "printable"),
        *((bad, "is not a deck") for bad in (None, 5.5, True, {"a", "b"}, {"land": 24})),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str | int) else "",
)
def test_bad_specs_are_refused(spec, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.DeckSpec.parse(spec)


LANDS = [
    *("land=24,spell=36", "land 24, spell 36", "land:24,spell36", "24 land,36 spell"),
    *("land24,spell36", "24X land, 36X spell", "land x24,spell x36", "24*land,36*spell"),
    *("land (24),spell (36)", "land:24 spell:36", "land=24;spell=36", "land 24 spell 36"),
    *("24 land 36 spell", "land,24,spell,36", "24:land,36:spell", "24 land\n36 spell"),
    *(
        *("land:24/spell:36", "land:24+spell:36", "24 land and 36 spell", "{'land':24,'spell':36}"),
        "land\uff1a24\uff0cspell\uff1a36",
        "land:24,spell:36,",
        '"land"=24,"spell"=36',
        ["24 land", "36 spell"],
        ["land:24", "spell:36"],
    ),
]


@pytest.mark.parametrize(
    ("spec", "meant"),
    [
        *((spec, "land:24,spell:36") for spec in LANDS),
        ("13 hearts,13 spades", "hearts:13,spades:13"),
        ("A=4,2=4,10=16", "A:4,2:4,10:16"),
        ("land,12,spell,28", "land:12,spell:28"),
        ("red 1,red 2,wild 4", "red 1,red 2,wild:4"),
        ("red5,blue5", "red:5,blue:5"),
        ("new*2", "2xnew"),
        ("2 decks,Joker:4", "2x52,Joker:4"),
        ("60 cards", "1x60"),
        ("new,Joker 2", "new,Joker:2"),
        ("4 Opt,Sol Ring,Island", "Opt:4,Sol Ring,Island"),
        ("a 12,b 18,a 10,b 20", "a:12,b:18,a:10,b:20"),
        ("Odd, the Tinker:4, Bog:9", '"Odd, the Tinker":4,Bog:9'),
        ("Bog:9,Odd, Enraged:4", 'Bog:9,"Odd, Enraged":4'),
        ("4 Odd, Enraged,12 Bog", '"Odd, Enraged":4,Bog:12'),
        ("Borrowing 100,000 Arrows:4,Bog:9", '"Borrowing 100,000 Arrows":4,Bog:9'),
    ],
    ids=str,
)
def test_a_misspelled_spec_is_refused_with_the_spelling_that_works(spec, meant):
    with pytest.raises(ss.ShuffleStatsError) as refusal:
        ss.DeckSpec.parse(spec)
    assert str(refusal.value).splitlines()[1].strip() == meant
    assert len(ss.DeckSpec.parse(meant)) > 5


@pytest.mark.parametrize(
    "spec",
    [
        *("AS, KH, QD", "2 of spades,3 of hearts", "2 hearts, 3 spades", "1 of cups,2 of wands"),
        *("1 red,2 red,1 blue,2 blue", "The Fool, The Magician", "1, 2,3", "Ana, Bo, Cy"),
        *("Card 1,Card 2", "R7,G3,B9", "Porygon2,Mew", "OP01-001,OP02-120", "J,10,Q,9", "/,*,+"),
        *('"land 24","spell=36"', '"7 Wonders",Catan', "4 Elf:1,12 Bog:1", "St.Ives,Mr.Bean"),
    ],
)
def test_plain_names_are_one_card_each(spec):
    with warnings.catch_warnings(action="error"):
        assert len(ss.DeckSpec.parse(spec)) == spec.count(",") + 1


def test_any_deck_can_be_without_some_cards():
    assert names(ss.DeckSpec.parse("new,Joker:2", without="joker")) == names("new")
    deck = ss.DeckSpec.parse("a:2,b:2,a:1,c:1", groups={"x": "a;c", "y": "b"})
    less = ss.DeckSpec.parse(deck, without=["1 a", "y"])
    assert (names(less), less.groups) == (["a", "a", "c"], {"x": ("a", "c")})
    assert ss.DeckSpec.parse(deck, without="none") == deck
    for without, cause in [
        ("bb", "Did you mean 'b'"),
        ("9 a", "are 3"),
        ("x;y", "no cards"),
        (3, "list"),
    ]:
        with pytest.raises(ss.ShuffleStatsError, match=cause):
            ss.DeckSpec.parse(deck, without=without)
