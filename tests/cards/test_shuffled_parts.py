"""Which cards of a list are shuffled. The expected decks in cases.json are model-labelled."""

import json
import re
import shlex
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import shufflestats as ss

pytestmark = pytest.mark.filterwarnings("ignore::shufflestats.ShuffleStatsWarning")
CASES = Path(__file__).parent / "cases"


def following_advice(path):
    """Return the copies of each card, and what had to be pasted from a refusal to get them."""
    offer = None
    try:
        ss.DeckSpec.parse(path)
    except ss.ShuffleStatsError as error:
        refusal = str(error)
        if "--without" not in refusal:
            raise
        _, offer = shlex.split(re.search("--without .*", refusal)[0])
        assert tomllib.loads(re.search("without=.*", refusal)[0]) == {"without": offer}
    return Counter(ss.DeckSpec.parse(path, without=offer).names.tolist()), offer


@pytest.fixture
def saved(tmp_path):
    def saved(*parts):
        (tmp_path / "list.txt").write_text("\n".join(parts), "utf-8")
        return tmp_path / "list.txt"

    return saved


@pytest.mark.parametrize(
    "case", json.loads((CASES / "cases.json").read_text("utf-8")), ids=lambda case: case["file"]
)
def test_lists_as_people_save_them(case):
    copies, offer = following_advice(CASES / case["file"])
    assert copies.total() == case["deck_size"]
    assert copies == case.get("counts", copies)
    assert offer is None or case["or_refused"] == "--without"


def cards(size, word="Elf", most=4):
    """Return lines that hold so many cards."""
    counts = [most] * (size // most) + [size % most] * (size % most > 0)
    return "\n".join(f"{count} {word} {place:03}a" for place, count in enumerate(counts))


SINGLES = cards(69, most=1) + "\n30 Swamp"


@pytest.mark.parametrize(
    ("parts", "size", "offer"),
    [
        (["1 Odd", SINGLES], 99, "Odd"),
        ([SINGLES, "1 Odd"], 99, "Odd"),
        (["1 Zed", "1 Odd", cards(68, most=1), "30 Swamp"], 98, "Zed;Odd"),
        ([cards(69, most=1), "1 Odd, the Tinker", "30 Swamp"], 99, "Odd, the Tinker"),
        (["Commander: Odd Job", cards(69, most=1), "1 Odd Job", "30 Swamp"], 99, "Odd Job"),
        (["Commander", "1 Odd", "Deck", SINGLES, "1 Odd"], 99, "Odd"),
        (["1 Odd", SINGLES, "", "Rezerwa", cards(9, "Owl")], 99, "Rezerwa;Odd"),
        (["1 Odd", cards(50)], 50, "Odd"),
        (["1 None", cards(50)], 50, "1 None"),
        (['1 TL;DR\'s "$5"', cards(50)], 50, 'TL,DR\'s "$5"'),
        (["1 Odd", "1 Keep", cards(50), "", cards(10, "Owl")], 50, "Odd;Keep"),
        (["40 Elf", "20 Bog", "13 Owl", "2 Elf"], 60, "Owl;2 Elf"),
        (["40 Elf", "21 Bog", "15 Owl"], 61, "Owl"),
        (["1 Odd", "40 Elf", "20 Bog", "14 Owl", "1 Odd"], 60, "Odd;Owl"),
        (["40 Elf", "20 Bog", "15 Owl", "1 Odd"], 60, "Owl;Odd"),
        (["60 Elf", "Sideboard: 2 Owl", "9 Imp"], 60, "Imp"),
        ([cards(60), "Rezerwa:", cards(7, "Owl")], 60, "Rezerwa"),
        ([cards(50), "// Rezerwa", cards(10, "Owl")], 50, "Rezerwa"),
        (["Druh:", "1 Odd", "Talia:", cards(60), "Rezerwa:", "1 Odd", "9 Owl"], 60, "Druh;Rezerwa"),
        (["// Egg Deck", "5 Egg", "// Creatures", cards(50)], 50, "Egg Deck"),
        (["Gear:", "9 Hat", "Deck", cards(67)], 67, "Gear"),
        (["45 Elf", "", "15 Owl"], 45, "Owl"),
        (["36 Elf", "", "24 Bog", "", "15 Owl"], 60, "Owl"),
        (["Deck", "60 Elf", "", "Deck", "60 Owl"], 60, "Owl"),
        (["Druh", "1 Odd", "", "Deck", cards(60)], 60, None),
        (["Leader", "1 | Odd", "Base", "1 | Keep", "Deck", cards(58)], 58, None),
        (["// Ground Units", cards(40), "", "// Upgrades", cards(10, "Hat")], 50, None),
        (["Commander", "1 Odd", "Lands", "91 Bog", "Tokens", "8 Maker"], 99, None),
        (["//Commander", "1 Odd", "//Ramp", "9 Elf", "//Main", "90 Bog"], 99, None),
        (["My pile", "", cards(60), "== Tokens ==", "3 Imp", "", "Made by me"], 60, None),
        ([cards(52, most=1)], 52, None),
        (["4 Egg", "1 Cub", cards(50)], 50, "Egg;Cub"),
        ([cards(63), "Rezerwa:", "15 Owl"], 63, "Rezerwa"),
        (["Characters", cards(40), "Events:", "10 Hat", "Dony:", "10 Don"], 50, "Dony"),
        (["Ride Deck", "4 Cub", "Main Deck", cards(46)], 46, None),
        (["5 Elf", "// thins the deck", "4 Imp", "// Lands", "52 Bog"], 61, None),
        ([cards(60), "1 Imp [Token]", "TOKEN: 1 Orc"], 60, None),
        ([cards(100)], 100, None),
        ([cards(50), "1 Odd"], 50, "Odd"),
        (["1 Odd", "1 Keep", cards(60, most=3)], 60, "Odd;Keep"),
        (["Base, Leader(s)", "1 Odd", "1 Keep", "Units", "1 Cub", cards(50)], 51, None),
        (["3 Cub", cards(44), "3 Imp", "4 Egg"], 50, "Egg"),
        (["1 Odd", "1 Keep", "", cards(50), "", "8 Owl"], 50, "Odd;Keep;Owl"),
        (["1 Odd", "", cards(59)], 59, "Odd"),
        ([cards(42), "", "15 Imp", "", "15 Owl"], 42, "Imp;Owl"),
        (["Identity:", "1 Odd", "Events:", cards(45)], 45, "Identity"),
        (["Legend:", "1 Odd", "Champion:", "1 Cub", "Main:", cards(39)], 39, None),
        (["Oathbreaker", "1 Odd", "Signature Spell", "1 Opt", "Deck", cards(58)], 58, None),
        ([cards(60), "Ideas:", "20 Owl"], 60, "Ideas"),
        ([cards(60), "Sideboard", "9 Owl", "Lands", "2 Fen"], 60, "Lands"),
        ([cards(60), "Rezerwa", "9 Owl"], 60, "Rezerwa"),
        (["Ramp", "20 Elf", "Draw", "20 Opt", "Mana", "20 Bog", "Made by me"], 60, None),
        (["My pile", "", cards(43)], 43, None),
        (["Pokémon: 1", "50 Cub MEW 1", "Energie: 1", "10 Feuer SVE 2"], 60, None),
        ([cards(49), "", "15 influence spent (max 15)", "49 cards (min 45)", "By me"], 49, None),
    ],
)
def test_the_likeliest_extras_are_offered(saved, parts, size, offer):
    path = saved(*parts)
    copies, offered = following_advice(path)
    assert (copies.total(), offered) == (size, offer)
    if offer:
        assert len(ss.DeckSpec.parse(path, without="none")) > size


def test_naming_some_extras_does_not_hide_the_rest(saved):
    path = saved("1 Odd", "1 Keep", cards(50))
    with pytest.raises(ss.ShuffleStatsError, match=r'(?s)--without "Odd;Keep".*"Odd;none"'):
        ss.DeckSpec.parse(path, without="Odd")
    assert len(ss.DeckSpec.parse(path, without="Odd;none")) == 51


def test_a_colon_after_a_heading_does_not_shuffle_its_cards_in(saved):
    with pytest.raises(ss.ShuffleStatsError, match="a colon after a heading"):
        ss.DeckSpec.parse(saved(cards(63), "Rezerwa", "9 Owl"))
    assert following_advice(saved(cards(63), "Rezerwa:", "9 Owl"))[0].total() == 63


LINES = [
    *("{} {}", "{}x {}", "{}\t{}", "{}x{}", "{} | {}", "{} {} (OTR) 7", "{}x {} (otr) 7 *F*"),
    *("{} [OTR#7] {}", "{} {} [OTR]", "{} {}|OTR|1", "{} {} (Set1 #7)", "{} {} (2X2) 7 lent out"),
]
HEADINGS = ["{}:", "// {}", "#{}", "[{}]", "\n{}", "\n{}\n", "\n{} ({size})", "\n== {} =="]
PARTS = [[], ["Deck"], ["Creatures", "Spells", "Lands"], ["Ramp", "Draw", "Mana Base"]]
PILES = ["Sideboard", "Banquillo", "Maybeboard", "Egg Deck", "Tokens", "Rezerwa", "Bonus"]


def random_list(rng):
    """Return the text of a deck and another pile in some style, and the deck's copies."""
    line, heading = rng.choice(LINES), rng.choice(HEADINGS)
    size = rng.choice([40, 50, 60])
    titles = PARTS[rng.integers(len(PARTS))] or [None]
    pile = rng.choice([1, 3, 7, 12, 15])
    parts = [*zip(titles, map(len, np.array_split(range(size), len(titles))), strict=True)]
    lines = []
    deck = Counter()
    for place, (title, left) in enumerate([*parts, (rng.choice(PILES), pile)]):
        lines += [heading.format(title, size=left)] if title else []
        for copies in map(len, np.array_split(range(left), 1 + left // 3)):
            name = f"Odd, the {rng.choice(['Bold', 'Wise'])} {chr(97 + rng.integers(26))}"
            lines.append(line.format(copies, name))
            deck[name] += copies * (place < len(parts))
    return "\n".join(lines), +deck


def test_lists_in_any_style_give_their_deck_at_once_or_after_one_paste(saved):
    rng = np.random.default_rng(1)
    for _ in range(300):
        text, deck = random_list(rng)
        assert following_advice(saved(text))[0] == deck, text


SIXTY = "".join(f"4 Card {letter}x\n" for letter in "ABCDEFGHIJKLMNO")


@pytest.mark.parametrize(
    "line", ["1 Odd [SB]", "1 Odd - Companion", "1 Odd {noDeck}", "1 Odd (token)", "3 March 2024"]
)
def test_a_board_in_any_brackets_or_a_date_adds_no_card(line, tmp_path):
    (tmp_path / "list.txt").write_text(f"{SIXTY}{line}\n")
    assert len(ss.DeckSpec.parse(tmp_path / "list.txt")) == 60


def test_an_unknown_mark_between_stars_is_refused_and_a_foil_is_not(tmp_path):
    (tmp_path / "list.txt").write_text(f"{SIXTY}1 Odd *MB*\n")
    with pytest.raises(ss.ShuffleStatsError, match=r"line 16: the mark \*MB\*"):
        ss.DeckSpec.parse(tmp_path / "list.txt")
    (tmp_path / "list.txt").write_text(f"{SIXTY}1 Odd *F*\n")
    assert len(ss.DeckSpec.parse(tmp_path / "list.txt")) == 61
