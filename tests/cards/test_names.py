"""Every place that takes a card's name reads the same spellings."""

import io

import numpy as np
import pytest

import shufflestats as ss
from shufflestats import Card, Deck
from shufflestats.cli.table_commands import TableCommands

SPELLINGS = {
    "10S": ["Ts", "10♠", "10♠\ufe0f", "S10", "♤t", "ten of spades", " 10 OF  Spades ", "🂪", "0S"],
    "QH": ["Qh", "Queen-of-Hearts", "queen_of_hearts", "hearts queen", "Q.H", "12h", "H12"],
    "AS": ["A♠", "1S", "14s", "s1", "spade_1", "aceS", "1♠"],
}
NEW = Deck().get_deck()


def in_a_spec(name):
    return Deck(f"{name},2C").get_deck()[0]


def in_a_list(name):
    return Deck("sorted").find(int(ss.DeckSpec.parse([name, "2C"]).numbers[0]) + 1).code


def in_a_file(name):
    text = f"{name};2C;3D\n3D;{name};2C\n2C;3D;{name}\n"
    records = ss.read_decks(io.StringIO(text), layout="rows")
    return records.names[records.cards[0, 0]]


def removed(name):
    (code,) = set(NEW) - set(Deck().remove_all(name).get_deck())
    return code


def valued(name):
    (card,) = [card for card in ss.Table().set_values({name: 99}).deck if card.value == 99]
    return card.code


def laid_down(name):
    commands = TableCommands(ss.Table(["Ana"]))
    commands.run("deal 52")
    commands.run(f"lay Ana {name},")
    return commands.table.laid_down[0][1].peek().code


def tracked(name):
    return ss.track(name, "cut(0)", workers=1).names[0]


def followed_as_a_kind(name):
    def is_followed(code):
        deck = [code, *(other for other in SPELLINGS if other != code)]
        analyzer = f"opening_hand(kind='{name}', cards=1)"
        analysis = ss.analyze("cut(0)", 1, deck=deck, analyzers=analyzer, rng=1, workers=1)
        return analysis.opening_hand.mean == 1

    (code,) = filter(is_followed, SPELLINGS)
    return code


def in_odds(name):
    deck = ",".join(f"{code}:{copies}" for copies, code in enumerate(SPELLINGS, 1))
    chance = ss.odds(deck, name, drawn=1, at_least=1).probability
    return list(SPELLINGS)[round(6 * chance) - 1]


ENTRY_POINTS = {
    "Card.parse": lambda name: Card.parse(name).code,
    "find": lambda name: NEW[Deck().find(name) - 1] if name in Deck() else None,
    "cut_above": lambda name: Deck().cut_above(name).peek().code,
    "remove_all": removed,
    "a spec of one card": lambda name: Deck(name).peek().code,
    "a spec": in_a_spec,
    "a list": in_a_list,
    "a file": in_a_file,
    "set_values": valued,
    "play": laid_down,
    "track": tracked,
    "kind": followed_as_a_kind,
    "odds": in_odds,
}


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
@pytest.mark.parametrize("code", SPELLINGS)
def test_every_spelling_is_read_everywhere(code, entry_point):
    names = SPELLINGS[code]
    read = {name: ENTRY_POINTS[entry_point](name) for name in names}
    assert read == dict.fromkeys(names, code)


@pytest.mark.parametrize("form", ["{rank}{suit}", "{suit}{rank}", "{suit}_{rank}"])
def test_a_whole_deck_may_count_its_ranks(form):
    names = [form.format(rank=rank, suit=suit) for suit in "CDHS" for rank in range(1, 14)]
    spec = ss.DeckSpec.parse(names * 2)
    assert spec.numbers.tolist() == list(range(52)) * 2
    assert spec.names.tolist() == names * 2
    assert Deck(names).find("AD") == Deck(names).find(names[13]) == 14
    assert ss.track("AD", "cut(0)", deck=names, workers=1).starts == (13,)
    assert ss.odds(names, "D", drawn=1, at_least=1).probability == pytest.approx(1 / 4)


@pytest.mark.parametrize(
    ("deck", "label", "kinds"),
    [
        (",".join(f"c{number}" for number in range(1, 21)), "c14", 20),
        ("c1,c2,c3,d1,d2", "c1", 5),
        ("1h,14h", "1h", 2),
        ("1h,2h,12h", "12h", 3),
        ("0s,1s,2s,3s", "0s", 4),
        ("0s,1s,Joker", "1s", 3),
        ("1s,2s,1m,2m", "1s", 4),
        ("1d:10,2d:5", "1d", 2),
        ("aces:4,kings:4", "kings", 2),
        ("aces,kings", "kings", 2),
        ("new,c1", "c1", 53),
    ],
)
def test_labels_and_kinds_stay_what_they_are(deck, label, kinds):
    assert len(set(ss.DeckSpec.parse(deck).kinds)) == kinds
    cards = Deck(deck)
    found = cards.find(cards.find(label))
    assert (found.code, found.suit) == (label, None)
    assert cards.count(label) == cards.get_deck().count(label)


def test_a_name_given_alone_is_kept_if_it_could_be_a_label():
    assert Deck([]).put("c1").put("ten_of_spades").get_deck() == ["10S", "c1"]


def test_a_plural_is_not_a_spade():
    assert Deck().count("kings") == Deck().find("Aces") == 0
    assert ss.odds(52, "kings", drawn=5, at_least=1).copies == 4


def test_a_code_in_small_letters_finds_only_a_card_added_that_way():
    assert Deck().find("kh") == 0
    assert Deck().put("kh").find("kh") == 1


def test_labels_of_one_suit_are_not_counted_in_that_suit():
    assert str(Deck("0s,1s,2s,3s")) == "0s 1s 2S 3S"
    assert ss.odds("0s,1s,2s,3s", "S", drawn=2, at_least=1).copies == 2


def numbered(ranks):
    return [f"{suit}{rank}" for suit in "cdhs" for rank in ranks]


def dealt(names, cards=None, trials=60):
    decks = np.random.default_rng(1).permuted([names] * trials, axis=1)
    return decks[:, :cards].tolist()


def read(records, between=",", **options):
    text = "\n\n".join(between.join(record) for record in records)
    return ss.read_decks(io.StringIO(text), **options)


def as_read(records):
    return records.names[records.cards].tolist()


LABELS = {
    "1 to 14": numbered(range(1, 15)),
    "0 to 13": numbered(range(14)),
    "all in pairs": ["c1", "c14", "h1", "h14"],
    "one label more": [*NEW, "c1"],
    "numbered": ["S1", "S2", "H1", "H2"],
    "one suit": ["1s", "2s", "3s", "4s"],
}


@pytest.mark.parametrize("names", LABELS.values(), ids=LABELS)
def test_a_file_keeps_the_labels_that_a_spec_keeps(names):
    assert len(set(Deck(names).get_deck())) == len(names)
    assert names[0] in Deck(names).get_deck()
    decks = dealt(names)
    assert as_read(read(decks)) == decks
    assert as_read(read(decks, "\n")) == decks
    assert as_read(read(decks, deck=names)) == decks
    assert as_read(read([names, names[::-1]], layout="rows")) == [names, names[::-1]]


def test_hands_of_fourteen_ranks_keep_them_apart():
    names = [*LABELS["1 to 14"], "Joker"]
    hands = dealt(names, cards=5, trials=200)
    assert as_read(read(hands)) == hands
    assert as_read(read(hands[:3], deck=names)) == hands[:3]


def test_a_function_that_shuffles_fourteen_ranks_keeps_them_apart():
    records = ss.read_decks(list.reverse, trials=2, deck=LABELS["1 to 14"])
    assert as_read(records) == [LABELS["1 to 14"][::-1]] * 2


def test_a_deck_that_would_lose_cards_to_a_files_spelling_is_refused():
    with pytest.raises(ss.ShuffleStatsError, match="cannot tell apart"):
        read(dealt(NEW, cards=5), deck=LABELS["1 to 14"])


@pytest.mark.parametrize("cards", [5, 52])
def test_a_file_may_count_its_ranks_and_spell_a_card_in_two_ways(cards):
    codes = Deck("sorted").get_deck()
    expected = dealt(codes, cards)
    counted = dealt(numbered(range(1, 14)), cards)
    assert as_read(read(counted)) == expected
    assert as_read(read(counted[:40] + expected[40:])) == expected
