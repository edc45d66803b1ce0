import pickle
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import shufflestats as ss

pytestmark = pytest.mark.filterwarnings("ignore::shufflestats.ShuffleStatsWarning")


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, encoding="utf-8", **options):
        Path("list.txt").write_bytes(text.encode(encoding))
        return ss.DeckSpec.parse("list.txt", **options)

    return read


def copies(spec):
    return dict(Counter(spec.names.tolist()))


ARENA = """About
Name 4 Colour Pile

Commander
1 Odd, the Tinker (OTR) 3

Companion
1 Owl (OTR) 4

Deck
4 Fire // Ice (MH2) 290
2 Bog (OTR) 250
1 Bog (ANA) 7a

Sideboard
1 Owl (OTR) 4
"""
DEK = """<?xml version="1.0" encoding="utf-8"?>
<Deck xmlns:xsd="http://www.w3.org/2001/XMLSchema"><NetDeckID>0</NetDeckID>
<Cards CatID="1" Quantity="4" Sideboard="false" Name="Minsc &amp; Boo" Annotation="0" />
<Cards CatID="2" Quantity="2" Sideboard="true" Name="Owl" />
<Cards CatID="3" Quantity="1" Sideboard="false" Name="Lim-Dûl's Vault" /></Deck>"""
ARCHIDEKT = """1x Odd (otr) 3 [Commander{top}]
2x Bog (otr) 250 *F* [Land] ^Have,#37d67a^

1x Fen // Mire (otr) 9 [Tokens,Land]
1x Owl (otr) 4 [Maybeboard{noDeck}{noPrice},Land]
1x Orc (totr) 1 [Extras{noDeck}]"""
BY_CATEGORY = (
    "Commander\n1x Odd\n\nLand\n2x Bog [Land]\n\nMaybeboard\n1x Owl\n\nRamp\n1x Elf [Ramp]"
)
POKEMON = """Pokémon: 2
3 Porygon2 PAR 143
1 Porygon2 PR-SV 7 PH

Trainer: 1
2 Pokégear 3.0 SVI 186

Energy: 1
5 Basic {R} Energy SVE 2

Total Cards: 11"""


@pytest.mark.parametrize(
    ("text", "main", "groups", "left_out"),
    [
        (ARENA, {"Fire // Ice": 4, "Bog": 3}, {}, "commander .*Odd.*companion .*sideboard "),
        (
            "4 Elf\r\n20 Bog\r\n\r\n2 Owl\r\n\r\n",
            {"Elf": 4, "Bog": 20},
            {},
            "sideboard .2 cards.*empty line",
        ),
        (DEK, {"Minsc & Boo": 4, "Lim-Dûl's Vault": 1}, {}, "sideboard .2 cards"),
        (
            "1 Elf (PLST) M19-1 *E* #!Mana Dork #Green\n\n2 Bog\n\nSIDEBOARD:\n1 Owl\n\n1 Odd",
            {"Elf": 1, "Bog": 2},
            {"Mana Dork": ("Elf",), "Green": ("Elf",)},
            "sideboard .2 cards",
        ),
        (
            ARCHIDEKT,
            {"Bog": 2, "Fen // Mire": 1},
            {"Land": ("Bog", "Fen // Mire"), "Tokens": ("Fen // Mire",)},
            "commander.*maybeboard.*Orc",
        ),
        (
            BY_CATEGORY,
            {"Bog": 2, "Elf": 1},
            {"Land": ("Bog",), "Ramp": ("Elf",)},
            "maybeboard .'Owl",
        ),
        (
            POKEMON,
            {"Porygon2": 4, "Pokégear 3.0": 2, "Basic {R} Energy": 5},
            {
                "Pokémon": ("Porygon2",),
                "Trainer": ("Pokégear 3.0",),
                "Energy": ("Basic {R} Energy",),
            },
            "^$",
        ),
        (
            "#created by me\n#main\n89631139\n05318639\n5318639\n#extra\n23995346\n!side\n1\n2\n",
            {"89631139": 1, "5318639": 2},
            {},
            "extra deck .*side deck .2 cards",
        ),
        (
            "// mine\n// 2 Lands\n2 Bog [M10]\n\nRamp:\n1 Elf # good\n// Sideboard\nLands\n1 Fen",
            {"Bog": 2, "Elf": 1},
            {"Lands": ("Bog",), "Ramp": ("Elf",)},
            "sideboard .'Fen",
        ),
        ("Commander\n1 Odd\n\n3 Bog\nSB: 2 Owl", {"Bog": 3}, {}, "commander.*sideboard"),
        ("4 Elf\n\n2 Bog\n\n1 Fen\n\n\n\n2 Owl", {"Elf": 4, "Bog": 2, "Fen": 1}, {}, "sideboard"),
        ("2 Hero's Bog\n1 hero\u2019s bog", {"Hero's Bog": 3}, {}, "^$"),
        (
            "Lands\n20 Bog\n\nSpells\n4 Elf",
            {"Bog": 20, "Elf": 4},
            {"Lands": ("Bog",), "Spells": ("Elf",)},
            "^$",
        ),
        ("\x1b[32m4 Elf (OTR) 1\x1b[0m\n2 Elf (M19) 7 borrowed from Jo", {"Elf": 6}, {}, "^$"),
        ("4 Elf (OTR) lent out\n2 Owl (OTR) 7 sideboard", {"Elf": 4}, {}, "sideboard"),
        (
            "1x A (ydmu) [B]\n1x A (blue) [B]",
            {"A": 1, "A (blue)": 1},
            {"B": ("A", "A (blue)")},
            "^$",
        ),
        ("97 Elf\n\nSideboard\n3 Owl\n\n1 Odd", {"Elf": 97}, {}, "sideboard .4"),
        ("2 Fire / Ice\n1 Fire // Ice\n1 Fire/Ice", {"Fire / Ice": 4}, {}, "^$"),
        (
            "1 A (Red)\n1 A (BLUE)\n1 B (otr)\n1 B (2x2)",
            {"A (Red)": 1, "A (BLUE)": 1, "B": 2},
            {},
            "^$",
        ),
        ("4 Elf\n1 Orc [token]\n1 Imp *TOKEN*\n1 Owl # !Companion", {"Elf": 4}, {}, "token .2"),
        ("Deck: 4 Colour Pile\n4 Elf|OTR|1\n2 Elf+|M19\n[Avatar]\n1 Odd", {"Elf": 6}, {}, "Avatar"),
        ("// Burn Deck\n4 Elf\n\n// Lands\n9 Bog", {"Elf": 4, "Bog": 9}, {"Lands": ("Bog",)}, "^$"),
        ("4 Elf\nTotal Cards: 60", {"Elf": 4}, {}, "total of 60, but has 4"),
        (
            "2 Fire Energy 2\n1 Fire Energy Energy 2\n1 Fire Energy SVE 2",
            {"Fire Energy": 4},
            {},
            "^$",
        ),
        (
            "1x Elf (otr) 1 [ETB]\n1x Owl (otr) 2 [ETB,Draw]",
            {"Elf": 1, "Owl": 1},
            {"ETB": ("Elf", "Owl"), "Draw": ("Owl",)},
            "^$",
        ),
        (
            "NAME:Elves\n4 [OTR:1] Elf\nSB: 1 [OTR:2] Owl\nLAYOUT MAIN:(1,1)(NONE)|([OTR:1])",
            {"Elf": 4},
            {},
            "sideboard",
        ),
        ("2 [OTR] Bog (1)\n1 Bog (OTR 7)\n1 - Bog (#7)\n1 Bog $0.25", {"Bog": 5}, {}, "^$"),
        (
            "[3] Elf (red)\n(2) Imp\n7 Hued Fish x4",
            {"Elf (red)": 3, "Imp": 2, "7 Hued Fish": 4},
            {},
            "^$",
        ),
        (
            "3 Elf [red]\n2 Elf [blue]",
            {"Elf (red)": 3, "Elf (blue)": 2},
            {"red": ("Elf (red)",), "blue": ("Elf (blue)",)},
            "^$",
        ),
        ("2 Ball sv4pt5 7\n2 Ball 30C 1", {"Ball": 4}, {}, "^$"),
        ("4 Elf\n1 Owl (SB)\n1 Imp // sideboard\n1 Odd (CMDR)", {"Elf": 4}, {}, "sideboard .2"),
        (
            "20 LANDS\n20 Bog\n40 CREATURES\n40 Elf\n2 Sideboard\n2 Owl",
            {"Bog": 20, "Elf": 40},
            {"LANDS": ("Bog",), "CREATURES": ("Elf",)},
            "sideboard .2",
        ),
        ("24 Lands\n36 Spells", {"Lands": 24, "Spells": 36}, {}, "^$"),
        ("Lands\n2 Bog\n// duals, or elves?\n1 Elf", {"Bog": 2, "Elf": 1}, {}, "makes no group"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_source(read, text, main, groups, left_out, encoding):
    deck = read(text, encoding)
    assert copies(deck) == main
    assert deck.groups == groups
    about_encoding = [note for note in deck.notes if "UTF-8" in note]
    assert bool(about_encoding) == (encoding != "utf-8-sig" and not text.isascii())
    assert re.search(left_out, " ".join(note for note in deck.notes if note not in about_encoding))


def test_awkward_names_come_back_under_every_decoration(read):
    names = [
        *("1996 World Champion", "X Marks the Spot", "Borrowing 100,000 Arrows", "Xenagos", "X"),
        *("Circle of Protection: Red", "Hazmat Suit (Used)", "B.F.M. (Big Furry Monster)"),
        *('"Ach! Hans, Run!"', "+2 Mace", "_____", "Commander's Sphere", "Spider-Man 2099", "稲妻"),
        *("Jötun Grunt", "Who // What // When", "R&D's Secret Lair", "Land Tax", "Sideboard Owl"),
    ]
    rng = np.random.default_rng(1)
    marks = [[" (M10) 146", " (plst) A25-1★", " (2X2)"], [" *F*"], [" [A,B b]"], [" ^Own,#fff^"]]
    for _ in range(30):
        counts = dict(zip(names, rng.integers(1, 5, len(names)).tolist(), strict=True))
        lines = [
            f"{count}{rng.choice([' ', 'x ', 'X ', ' x ', chr(9)])}{name}"
            + "".join(rng.choice(["", *choices]) for choices in marks)
            for name, count in counts.items()
        ]
        deck = read("\n".join(lines), without="none")
        assert copies(deck) == counts
        assert ss.DeckSpec.parse(deck._text).names.tolist() == deck.names.tolist()


def in_parts(sizes):
    return "\n\n".join(
        f"{size - 1} a{i}\n1 b{i}" if size > 1 else "1 c" for i, size in enumerate(sizes)
    )


@pytest.mark.parametrize(
    ("sizes", "main"),
    [
        *(((60, 15), 60), ((53, 4), 53), ((40, 30), 40), ((99, 1), 99), ((2, 98), 98)),
        *(((36, 24), 60), ((20, 16, 24), 60), ((23, 17), 40), ((62, 37), 99)),
    ],
)
def test_an_empty_line_is_read_by_the_sizes(read, sizes, main):
    deck = read(in_parts(sizes))
    assert len(deck) == main
    assert ("empty line" in " ".join(deck.notes)) == (main < sum(sizes))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4 Elf\nSol Ring\n2 Bog", "list.txt, line 2: 'Sol Ring' has no count"),
        ("4 Elf\nBog: 20\n2 Fen", "line 2"),
        ("4 Elf\nBog (20)", "line 2"),
        ("Sol Ring\n59 Bog", "line 1: 'Sol Ring' has no count"),
        ("30 Elf\n\nSol Ring\n29 Bog", "line 3"),
        ("4 Elf\n2 Orc\n1 Imp, 12 Bog", "line 3: .*second count"),
        ("4 Elf, 12 Bog", "line 1: .*second count"),
        ("4 Elf [Ramp", "line 1"),
        ("2 Bog\n4 Bog (OTR) 250, 2 Elf", "line 2"),
        ("3 1 2 4", "line 1"),
        ("20 Lands\n40 Elf", "line 1: .*could be a heading"),
        ("68 Elf\nSol Ring\n30 Bog", "line 2: 'Sol Ring' has no count"),
        ("20 LANDS\n20 Bog", "line 1: .*could be a heading"),
        ("Sideboard\n2 Owl", "no cards are in its main deck.*sideboard"),
        ("", "no cards"),
        ("9000 Bog\n9000 Fen", "at most 10,000"),
        ("1 a\n" * 600_000, "too large"),
        ("1 " + "[" * 5000, "too long"),
        ("#main\n123\nDark Magician", "line 3"),
        (DEK[:-9], "line 5: bad XML"),
        (DEK.replace('"true"', '"maybe"'), "line 4"),
        ('<!DOCTYPE Deck [<!ENTITY a "b">]><Deck/>', "DOCTYPE"),
        ("<cube/>", "'cube' is no part of a Magic Online"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_not_understood_is_refused(read, text, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("contents", "name"),
    [
        (b"%PDF-1.4\n\xe2\xe3", "PDF"),
        (b"PK\x03\x04\x14\0", "workbook"),
        (b"\x89PNG\r\n", "image"),
        (b'<?xml version="1.0"?>\n<cockatrice_deck version="1"/>', "Cockatrice"),
        (b'<deck game="a"><section/></deck>', "OCTGN"),
        (b"<!DOCTYPE html>\n<html>4 Elf</html>", "web page"),
        (rb"{\rtf1 4 Elf}", "RTF"),
        (b'{"mainboard": {"Elf": 4}}', "JSON"),
        (b"### Mage\n# 2x (1) Elf\n#\nAAECAf0EAAAAAAAAAAAAAAAAAAAA==", "Hearthstone"),
        (b"ydke://AAAAAA==!!!", "Yu-Gi-Oh"),
        (b"https://example.com/decks/1", "link"),
        (b'Card Name,Quantity,Set\n"Elf",4,OTR', "CSV"),
        ("Count\tName\n4\tElf".encode("utf-16"), "CSV"),
        (b"4;Elf\n9;Bog", "CSV"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, contents, name):
    (tmp_path / "list").write_bytes(contents)
    with pytest.raises(ss.ShuffleStatsError, match=f"list is [^/]*{name}.*Export the deck as text"):
        ss.DeckSpec.parse(tmp_path / "list")


def test_what_was_left_out_is_a_warning_at_the_callers_line(read):
    read(ARENA)
    with pytest.warns(ss.ShuffleStatsWarning, match="Odd, the Tinker") as caught:
        assert len(ss.Deck(Path("list.txt"))) == 7
    assert [warning.filename for warning in caught] == [__file__]


def test_no_file_changes_what_a_spec_means(read):
    for name in ("new", "40", "a,b", "burn"):
        Path(name).write_text("3 Bog")
    assert [len(ss.DeckSpec.parse(one)) for one in ("new", "40", 40)] == [52, 40, 40]
    assert [len(ss.DeckSpec.parse(one)) for one in ("./new", Path("a,b"), "burn")] == [3, 3, 3]
    with pytest.raises(ss.ShuffleStatsError, match=r"Write \./a,b for the file"):
        ss.DeckSpec.parse("a,b")
    Path("Odd, the Tinker.txt").write_text("3 Bog")
    assert [len(ss.DeckSpec.parse(one)) for one in ("./a,b", "Odd, the Tinker.txt")] == [3, 3]
    assert len(ss.DeckSpec.parse('"a","b"')) == 2


@pytest.mark.parametrize(
    "path", ["gone.txt", "a, b.txt", "decks/gone", r"C:\gone", "gone", Path("gone")]
)
def test_a_missing_file_is_called_that(read, path):
    with pytest.raises(ss.ShuffleStatsError, match="no such file"):
        ss.DeckSpec.parse(path)


def test_quoted_names():
    deck = ss.DeckSpec.parse('"A, b":2, "C: d" ,"new","say ""hi""":1,6" nail')
    assert copies(deck) == {"A, b": 2, "C: d": 1, "new": 1, 'say "hi"': 1, '6" nail': 1}
    for spec, cause in [
        ("Circle: Red:4", "double quotes"),
        ("4x Elf,9x Bog", "Elf:4,Bog:9"),
        ("https://example.com/decks/1", "is a link"),
    ]:
        with pytest.raises(ss.ShuffleStatsError, match=cause):
            ss.DeckSpec.parse(spec)


def test_groups_are_found_loosely_and_spelled_as_the_deck_is(read):
    deck = read(ARCHIDEKT, groups={"lands": "bog", "wet": ["FEN", "lands"]})
    assert deck.groups == {
        "Tokens": ("Fen // Mire",),
        "lands": ("Bog",),
        "wet": ("Bog", "Fen // Mire"),
    }
    assert pickle.loads(pickle.dumps(deck)) == deck != read(ARCHIDEKT)
    with pytest.raises(TypeError):
        deck.groups["wet"] = ()
    red = ss.DeckSpec.parse("new", groups={"red": "H;D"})
    assert ss.Deck(red).count("red", "A") == 28
    assert len(ss.Table(deck=red).deck.remove_all("red")) == 26


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ({"land": ["Bogg"]}, "Did you mean 'Bog'"),
        ({"land": "Bog,Fen"}, "Put ; between"),
        ({"land": []}, "no cards"),
        ({"land": 3}, "list of names"),
        ({"Bog": ["Fen"]}, "name of a card"),
        (["Bog"], "groups are"),
    ],
)
def test_bad_groups(groups, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.DeckSpec.parse("Bog:2,Fen:2", groups=groups)


@pytest.mark.parametrize("kind", ["land", "Land", "lands"])
def test_lands_are_never_guessed(read, kind):
    with pytest.raises(ss.ShuffleStatsError, match=r"--group.*land:37,spell:62 is enough"):
        ss.odds(read("4 Land Tax\n20 Island"), kind, drawn=7)


@pytest.mark.parametrize("name", ["Fen // Mire", "Fen / Mire", "Fen/Mire"])
@pytest.mark.parametrize("member", ["fen", "Mire", "Fen // Mire", "Fen / Mire"])
def test_a_face_names_its_card(read, name, member):
    assert read(f"2 {name}\n1 Elf", groups={"land": member}).groups == {"land": (name,)}


def test_a_group_is_analyzed_as_the_kind_would_be(read):
    deck = read("Lands\n20 Bog\n4 Fen\nSpells\n30 Elf\n6 Land Tax")
    analyzers = ["opening_hand(land)", "clump(land)"]
    ours, theirs = (
        ss.analyze("mash*2", 300, deck=one, analyzers=analyzers, rng=1, workers=1)
        for one in (deck, "land:24,spell:36")
    )
    for name in theirs:
        assert ours[name].table.equals(theirs[name].table)


def test_a_checkpoint_follows_the_cards_and_groups_and_not_the_path(read):
    def run(deck, land="Bog"):
        deck = ss.DeckSpec.parse(deck, groups={"land": land})
        return ss.analyze("cut", 9, deck=deck, analyzers="clump(land)", workers=1, checkpoint="c")

    first = run(read("4 Bog\n4 Elf"))
    assert run(Path("list.txt").rename("moved.txt")).to_dict() == first.to_dict()
    with pytest.raises(ss.ShuffleStatsError, match="another set of groups"):
        run("moved.txt", land="Elf")
    with pytest.raises(ss.ShuffleStatsError, match="another deck"):
        run(read("4 Bog\n4 Orc"))


def test_a_commander_marked_in_a_comment_is_left_out(tmp_path):
    path = tmp_path / "deck.txt"
    path.write_text("1 Odd, the Tinker # !Commander\n30 Crag\n4 Ember Newt # cheap\n")
    with pytest.warns(ss.ShuffleStatsWarning, match="Odd, the Tinker"):
        assert len(ss.DeckSpec.parse(path)) == 34
