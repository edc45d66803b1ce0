"""Reading counts: the same numbers however they are printed, and a refusal where in doubt."""

import io
import itertools
import json
import re
import shlex
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import shufflestats as ss
from shufflestats.cli.main import main
from shufflestats.files.counts import detection, read_counts
from shufflestats.files.records import tally_of
from shufflestats.files.source import Options, Origin, Row
from tests.files.dealing import CASES
from tests.files.printed_counts import PAIRS, TABLES

LINE = [1008, 950, 1063, 979]
TABLE = [[340, 310, 350], [330, 345, 325], [330, 345, 325]]
ORDERS = {"123": 8923, "132": 10901, "213": 11116, "231": 11133, "312": 8904, "321": 9023}
LANDS = [108, 605, 1347, 1544, 982, 347, 63, 4]
PICKS = ["".join(pick) for pick in itertools.product("123", repeat=3)]
COUNTS_CASES = [
    case
    for case in json.loads((CASES / "cases.json").read_text("utf-8"))
    if case["file"].startswith("counts_") and "or_refused" not in case
]


def read(text, **options):
    return ss.read_decks(io.StringIO(text), layout="counts", **options)


def unflagged(text, **options):
    return ss.read_decks(io.StringIO(text), **options)


def tally(text, **options):
    return tally_of(read(text, **options))


def each(form, labels="1234", counts=LINE):
    return "".join(form.format(*pair) + "\n" for pair in zip(labels, counts, strict=True))


def each_order(form, between=""):
    return each(form, [between.join(order) for order in ORDERS], ORDERS.values())


@pytest.mark.parametrize("case", COUNTS_CASES, ids=lambda case: case["file"])
def test_a_case_gets_its_verdict_and_needs_the_flag_only_for_a_line(case):
    path = str(CASES / case["file"])
    result = CliRunner().invoke(main, ["audit", path, "--layout", "counts", "--json", "--seed=1"])
    assert json.loads(result.stdout)["verdict"] == case["verdict"]
    if "orders" in path or "table" in path:
        assert ss.audit(path, rng=1).verdict == case["verdict"]
        return
    for deck in (None, 52):
        with pytest.raises(ss.ShuffleStatsError, match="--layout counts"):
            ss.audit(path, deck=deck)


@pytest.mark.parametrize(
    "text",
    [
        "1008 950 1063 979",
        "1008,950,1063,979",
        "[1008, 950, 1063, 979]",
        "counts: [1008, 950, 1063, 979]",
        "1,008 950 1,063 979",
        "1008\n950\n1063\n979\n",
        "count\n1008.0\n950.0\n1063.0\n979.0\n",
        "a,b,c,d\n1008,950,1063,979",
        "0 1 2 3\n1008 950 1063 979",
        "position,1,2,3,4,total\ntimes,1008,950,1063,979,4000",
        '{"a": 1008, "b": 950, "c": 1063, "d": 979}',
        "Counter({3: 1063, 1: 1008, 4: 979, 2: 950})",
        "{1=1008, 2=950, 3=1063, 4=979}",
        each("{},{}"),
        each("{}\t{}", "0123"),
        each("{}: {:,}"),
        each("{} => {} (25.0%)"),
        each("{} - {}", "abcd"),
        each("{} {}", ["A", "2", "3", "K"]),
        each("{1:7} {0}", "abcd"),
        each("{1:7} {0}"),
        each("Position {}: {} times"),
        each("Card {} came first {} times (expected 1000)"),
        each("{}: {} #####"),
        each("Song {},{}"),
        each("{}: {}") + "min: 950\nmax: 1063\nrange: 113",
        "n = 4\n" + each("{} = {}", "abcd"),
        "Deck: 4\nVersion: 3\n" + each("{}: {}"),
        "Experiment 3\n" + each("{} {}", ["Ann", "Bo", "Max", "Dee"]),
        each("{}: {}x"),
        each("{},{}", ["<b>Ann</b>", "Bo", "Cy", "Dee"]),
        each("{};{:,}").replace(",", " "),
        each("{},{},+8"),
        each("Card {},{}"),
        each("Position {}: card 3 came {} times"),
        each("Jan  1 12:00:01 host app[123]: card {} count {}"),
        json.dumps({"meta": {"cores": 2}, "results": dict(zip("abcd", LINE, strict=True))}),
        "Ball,Times drawn,Days ago\n" + each("{0},{1},{0}7"),
        each("{}: {}", ["Ace", 2, 3, "Joker"]),
        each("{}: {}", ["2nd", "3rd", "4th", "5th"]),
        each("{}: {}", ["9H", "10H", "JH", "QH"]),
        each("{}: {}", ["1-13", "14-26", "27-39", "40-52"]),
        each("{}: {}/4000"),
        each("{} {}/4,000 = 25.2%"),
        each("{}: {} of 4000 (25%)"),
        each("Element {} ended up in position 0: {} times", "0123"),
        "map[a:1008 b:950 c:1063 d:979]",
        json.dumps([{"card": card, "count": count} for card, count in enumerate(LINE)]),
        json.dumps([{"n": count, "card": f"x{count}"} for count in LINE], indent=1),
        each("Position {} {}"),
        each("{}: {}", ["Intro", "Size Matters", "Sum 41", "Outro"]),
        "[('a', 1008), ('b', 950), ('c', 1063), ('d', 979)]",
        "[(3, 1063), (1, 1008), (4, 979), (2, 950)]",
        "[1] 1008  950 1063\n[4]  979",
        "[1008  950\n 1063  979]",
        "array([1008,  950, 1063,\n        979], dtype=int32)",
        json.dumps({"counts": LINE}, indent=1),
        json.dumps({"counts": LINE, "trials": 4000}),
        each("{}: {} / 4000"),
        "Results of 4000 shuffles\n\n" + each("{}: {}") + "Total: 4000\n",
        "# seed 7\nTrials: 4,000\n" + each("{}: {}"),
        "card;count;share\n" + each("{};{};25%"),
        "card,expected,observed\n" + each("{},1000,{}", "abcd"),
        "card,observed,expected\n" + each("{},{},1000"),
        "| card | count |\n|---|---|\n" + each("| {} | {} |"),
        ",card,count\n" + each("{0},x{0},{1}", "0123"),
        "count,card\n" + each("{1},{0}", [7, 8, 9, 10]),
        "(4) [1008, 950, 1063, 979]",
        "Uint32Array(4) [1008, 950, 1063, 979]",
        repr((np.arange(4), np.array(LINE))),
        "1008/4000 950/4000 1063/4000 979/4000",
        "Results of 4000 shuffles of 4 cards\n1008 950 1063 979",
        each("card={} count={}", "3142", [1063, 1008, 979, 950]),
        each("{}: {}", [f"{rank} of {suit}" for rank in (2, 3) for suit in ("Clubs", "Hearts")]),
    ],
)
def test_one_line_however_it_is_printed(text):
    assert tally(text).counts.tolist() == [LINE]


@pytest.mark.parametrize(
    "text",
    [
        "340 310 350\n330 345 325\n330 345 325",
        "[[340, 310, 350],\n [330, 345, 325],\n [330, 345, 325]]",
        "[[340, 310, 350], [330, 345, 325], [330, 345, 325]]",
        "pos,a,b,c\n1,340,310,350\n2,330,345,325\n3,330,345,325",
        "a,b,c,pos\n340,310,350,1\n330,345,325,2\n330,345,325,3",
        "pos,a,b,c\n3,330,345,325\n2,330,345,325\n1,340,310,350",
        ",0,1,2\n0,340,310,350\n1,330,345,325\n2,330,345,325",
        "   0 1 2\n0 340 310 350\n1 330 345 325\n2 330 345 325",
        "item,1,2,3\na,340,310,350\nb,330,345,325\nc,330,345,325",
        "item,Pos 1,Pos 2,Pos 3\na b,340,310,350\nb,330,345,325\nc,330,345,325",
        json.dumps(TABLE, indent=1),
        json.dumps({"n": 3, "matrix": TABLE}),
        json.dumps(dict(zip("abc", TABLE, strict=True))),
        json.dumps(dict(zip("abc", TABLE, strict=True)), indent=1),
        repr(np.array(TABLE)),
        str(pd.DataFrame(TABLE, [*"abc"], [1, 2, 3]).rename_axis(index="card", columns="pos")),
        str(pd.DataFrame(TABLE, [1, 2, 3], [*"abc"]).rename_axis(index="pos", columns="card")),
        "     [,1] [,2] [,3]\n[1,]  340  310  350\n[2,]  330  345  325\n[3,]  330  345  325",
        "".join(f"Card {c} at position {p}: {TABLE[c][p]} times\n" for c, p in np.ndindex(3, 3)),
        json.dumps(TABLE, separators=(",", ":")),
        str({at: dict(zip("abc", row, strict=True)) for at, row in enumerate(TABLE)}),
        "".join(f"counts[{p}][{c}] = {TABLE[p][c]}\n" for p, c in np.ndindex(3, 3)),
        "[340 310 350; 330 345 325; 330 345 325]",
        "".join("{}/1000 {}/1000 {}/1000\n".format(*row) for row in TABLE),
        "x,a,b,c,All\n1,340,310,350,1000\n2,330,345,325,1000\n3,330,345,325,1000\n"
        "All,1000,1000,1000,3000",
        "a: 340,310,350\nb: 330,345,325\nc: 330,345,325",
        "a: [340, 310, 350]\nb: [330, 345, 325]\nc: [330, 345, 325]",
        "x,a,b,c,Total\n1,340,310,350,1000\n2,330,345,325,1000\n3,330,345,325,1000\n"
        "Total,1000,1000,1000,3000",
        "1: {'a': 340, 'b': 310, 'c': 350}\n2: {'b': 345, 'a': 330, 'c': 325}\n"
        "3: {'a': 330, 'b': 345, 'c': 325}",
        "position,card,count\n"
        + "".join(f"{p},{'abc'[c]},{TABLE[p][c]}\n" for p, c in np.ndindex(3, 3)),
    ],
)
def test_a_table_however_it_is_printed(text):
    assert tally(text).counts.tolist() == TABLE


@pytest.mark.parametrize(
    "text",
    [
        each_order("{}: {}"),
        each_order("{}: {:,}"),
        each_order("{} {}"),
        each_order("[{}] => {}", ", "),
        each_order("({}): {} (16.7%)", ", "),
        each_order("{}: {}", "-"),
        each_order("{},{}", ","),
        each_order("{1:7} {0}", " "),
        each_order("{1:7} {0}"),
        each_order("Order {} came {} times"),
        "order,count,percent\n" + each_order("{},{},16.7"),
        "order,count\n" + each_order('"{}",{}', ","),
        json.dumps(ORDERS),
        each_order("Deck [{}]: {}", ", "),
        each_order("Sequence {}: {}", " "),
        each_order("Perm {}: {}"),
        each_order("[{}] was seen {} times", ", "),
        each_order("perm={} count={}"),
        each_order("{}: {}/60000"),
        "map[" + each_order("{}:{}").replace("\n", " ").strip() + "]",
        "Map(6) {\n" + each_order("  '{}' => {},") + "}",
        json.dumps([{"order": list(map(int, key)), "count": ORDERS[key]} for key in ORDERS]),
        str([(tuple(order), count) for order, count in ORDERS.items()]),
        json.dumps(ORDERS, indent=1),
        str({tuple(map(int, order)): count for order, count in ORDERS.items()}),
        ",".join(ORDERS) + "\n" + ",".join(map(str, ORDERS.values())),
    ],
)
def test_orders_however_they_are_printed(text):
    found = tally(text)
    assert found.counts.tolist() == [list(ORDERS.values())]
    assert found.orders.tolist() == list(map(list, itertools.permutations(range(3))))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no counts"),
        ("1008", "at least 2 counts"),
        ("0 0 0", "add up to 0"),
        ("25.2 23.8 26.6 24.4", "Percentages"),
        (each("{}: {}%", counts=[25, 24, 26, 25]), "Percentages"),
        ("position,percent\n" + each("{},{}", counts=[25.5, 24.5, 26.5, 23.5]), "Percentages"),
        ("1.008 950 1.063", "after its thousands"),
        ("position,times\n1,\n2,\n3,\n4,", "count up"),
        (each("{}: {}") + "wobble: 1040", "'wobble 1040' may be"),
        (each("Card {}: {}") + "Run 7: 1040", "'Run 7 1040' may be"),
        (each("{}: {}", ["Ann", "Bob", "Cyd", "Dee"]) + "time: 1240", "'time 1240' may be"),
        (each("{}: {}/5000"), "add up to 4,000"),
        (each_order("{}"), "look like orders"),
        ("0: 3679\n1: 3679\n2: 1839\n3: 613\n4: 153", "odds --tally"),
        ("lands,games\n" + each("{},{}", range(8), LANDS), "odds --tally"),
        (" ".join(map(str, LANDS)), "odds --tally"),
        ("aces,hands\n0,6588\n1,2995\n2,399\n3,18", "odds --tally"),
        ("High card: 5012\nPair: 4226\nTwo pair: 475\nTrips: 211\nFlush: 20", "equally likely"),
        ("1-20: 3846\n21-40: 3850\n41-52: 2304", "equally likely"),
        ("1: 1000\n2: 1010\n3+: 2990", "equally likely"),
        ("11: 250\n12: 240\n21: 260\n22: 250", "with replacement"),
        (each("{}: {}", PICKS, [100] * 27), "picks with replacement"),
        ("abc,110,100\nacb,90,105\nbac,100,95", "either of two columns"),
        ("1 1008 2 950 3 1063", "every other number"),
        ("Run 1 1008 950 1063 979", "part of the label"),
        ("run 1: 507, 493\nrun 2: 489, 511", "rows add up"),
        ("Ann Lee Bo Ray: 507\nBo Ray Ann Lee: 493", "put commas between names"),
        ("Deck, Ann, Bo: 507\nDeck, Bo, Ann: 493", "every order has 'Deck'"),
        ("card,count\nAnn,NaN\nBo,950\nCy,1063", "line 2: 'Ann NaN' has no count"),
        ("card,count\nAnn,\nBo,950\nCy,1063", "line 2: 'Ann' is not laid out"),
        ("card,count\nAnn,n/a\nBo,950\nCy,1063", "line 2: 'Ann n/a' is not laid out"),
        ("card,count\nAnn,1008\nBo,950\nCy,#DIV/0!", "line 4: 'Cy #DIV/0!' is not laid out"),
        ("card,count\nA&amp;B,1008\nBo,950\nCy,1063", "line 2: .* is not laid out"),
        ("pos;a;b\n1;1.008;992\n2;992;1.008", "line 2: '1.008' may be a fraction"),
        ("1008 -950 1063", "no count"),
        ("1e30 5 5", "no count"),
        ("1008 950 ... 979", "left out"),
        ("1008 950 1063 979 4000", "may be a total"),
        ("1008 950 1063\n979 1000", "not laid out like"),
        ("1,108\n1,950\n1,163", "either of two columns"),
        ("1,008,2,950,1,063", "split at their thousands"),
        (each("{}: {}") + "total: 5000", "add up to 4,000"),
        (each("{}: {}") + "5: many", "not laid out like"),
        (each("{}: {}", "1231"), "listed twice"),
        (each("{}: {}", "1235"), "no count for 4"),
        ("123: 50\n132: 60\n113: 40\n321: 55", "no order of 1, 2, 3"),
        ("123: 50\n132: 60\n123: 40", "listed twice"),
        ("abc: 50\nacb: 60\nbac: 40\ncba:", "not laid out like"),
        ("340 310 350\n330 345 325\n330 345 352", "miscopied"),
        ("340 310 350\n330 345 325\n350 320 330", "with replacement"),
    ],
)
def test_what_is_in_doubt_is_refused(text, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("names", "between"),
    [
        (("Song A", "Song B", "Song C"), ", "),
        (("Ann Lee", "Bo", "Cy van Dam"), ","),
        (("AS", "KH", "QD"), ""),
        (("P1", "P2", "P3"), ""),
        (("Ann", "Bo", "Cy"), ""),
    ],
)
def test_the_cards_of_an_order_keep_their_names(names, between):
    counts = dict(zip(itertools.permutations(names), ORDERS.values(), strict=True))
    for text in each("{}: {}", map(between.join, counts), counts.values()), str(counts):
        found = tally(text)
        assert found.cards == names
        assert found.counts.tolist() == [list(ORDERS.values())]


def test_a_card_that_never_moves_is_no_caption():
    assert tally("A B C: 507\nA C B: 493").cards == ("A", "B", "C")
    assert tally("Joker 1 2: 507\nJoker 2 1: 493").n == 3
    assert tally("Ann, Bo, Cy: 507\nAnn, Cy, Bo: 493", deck="Ann,Bo,Cy").n == 3


@pytest.mark.parametrize("form", ["Card 7: {}", "Top card: [{}]", '{{"seed": 4, "counts": [{}]}}'])
@pytest.mark.parametrize("between", [", ", ","])
def test_commas_between_counts_part_no_thousands(form, between):
    for counts in [1004, 1011, 996, 989], [104, 111, 96, 89], [250, 261, 244, 1245]:
        assert tally(form.format(between.join(map(str, counts)))).counts.tolist() == [counts]


def test_rows_that_look_like_orders_are_a_table_if_their_margins_say_so():
    assert tally("0 500 500\n500 0 500\n500 500 0").is_whole_table


def test_a_comma_after_a_number_in_a_label_parts_no_thousands():
    assert tally("Song 1,950\nSong 2,990\nSong 3,970").counts.tolist() == [[950, 990, 970]]


@pytest.mark.parametrize("text", ["1,98\n2,103\n3,95\n4,104", "9 14 8\n12 7 11\n10 10 13"])
def test_small_or_miscopied_counts_are_pointed_to_the_flag(text):
    with pytest.raises(ss.ShuffleStatsError, match="--layout counts"):
        ss.audit(io.StringIO(text))


def test_options_settle_a_doubt():
    assert tally("50 30 20 100", deck=4).trials == 200
    assert tally(each("{},1000,{}", "abcd"), columns=(3, 3)).counts.tolist() == [LINE]
    assert tally("1,108\n1,950\n1,163", separator="none").trials == 4221
    assert tally(each("{}: {}", "1235") + "total: 4000").counts.tolist() == [[*LINE[:3], 0, 979]]


def test_other_counts_before_the_named_column_are_no_labels():
    for between in ("", " ", ","):
        last = 5 if between == "," else 3
        found = tally(each_order("{0},1{1},{1}", between), columns=(last, last))
        assert found.cards == ("1", "2", "3")
        assert found.counts.tolist() == [list(ORDERS.values())]
    assert tally(each("{0},1{1},{1}"), columns=(3, 3)).outcomes == ("1", "2", "3", "4")


def test_a_title_or_a_deck_vouches_for_steep_counts():
    humped = each("{},{}", range(8), LANDS)
    assert tally("position,times\n" + humped).counts.tolist() == [LANDS]
    assert tally(humped, deck=8).counts.tolist() == [LANDS]
    with pytest.raises(ss.ShuffleStatsError, match="odds --tally"):
        read(humped, deck="land:24,spell:36")
    binned = tally("1-10: 1923\n11-52: 8077", deck="1-10:10,11-52:42")
    assert binned.copies.tolist() == [10, 42]


def test_repeated_cards_get_their_shares():
    assert tally("spell: 590\nland: 410", deck="land:24,spell:36").copies.tolist() == [24, 36]
    assert tally("aab: 30\naba: 35\nbaa: 33").possible_orders == 3
    by_kind = tally("kind,1,2,3\nland,30,38,32\nspell,70,62,68")
    assert by_kind.copies.tolist() == [1, 2]
    assert by_kind.counts.tolist() == [[30, 70], [38, 62], [32, 68]]
    with pytest.raises(ss.ShuffleStatsError, match="neither one for each position"):
        read("1008 950 1063 979", deck=52)


def test_a_deck_given_to_the_audit_is_heeded():
    records = read("land: 5010\nspell: 4990")
    assert ss.audit(records, rng=1).verdict == "no_bias_found"
    assert ss.audit(records, deck="land:41,spell:59", rng=1).verdict == "biased"


def test_keys_over_lists_or_values_are_labels():
    rows = [Row(1, ["7", "8", "9", "10"]), Row(1, list(map(str, LINE)))]
    records = read_counts(rows, Origin("keys", has_header=True), Options())
    assert tally_of(records).outcomes == ("7", "8", "9", "10")


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (ss.fit, "not counts"),
        (lambda records: records.decks, "hold no decks"),
        (lambda records: ss.audit(records, chained=True), "needs whole decks"),
        (lambda records: ss.audit(records, trials=10), "cannot be cut short"),
    ],
)
def test_what_needs_decks_says_so(use, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        use(read(each_order("{}: {}")))


def are_taken_for_counts(table):
    try:
        return unflagged("\n".join(",".join(map(str, row)) for row in table)).kind == "counts"
    except ss.ShuffleStatsError as error:
        return "look like counts" in str(error)


def test_records_are_not_taken_for_counts():
    rng = np.random.default_rng(1)
    decks = [range(3), range(1, 6), range(52), range(100, 110), [1, 1, 2, 2, 2], range(1001, 1053)]
    decks += [range(2), [4021, 3377, 5120, 4890, 3905, 4444]]
    for deck, trials in itertools.product(decks, (2, 3, 5, 40)):
        batch = rng.permuted(np.tile(deck, (trials, 1)), axis=1)
        ids = np.arange(1, trials + 1)[:, None]
        forms = [batch, batch.T, batch.reshape(-1, 1), np.hstack([ids, batch])]
        for form in forms:
            assert not are_taken_for_counts(form[:300]), form


def test_hands_with_a_seed_or_a_score_are_not_taken_for_counts():
    hands = [["4C", "KC"], ["2C", "KH"], ["6D", "6C"], ["KH", "QH"], ["AS", "7D"]]
    numbers = ["1000", "1009", "1016", "1022", "1031"]
    for first in (True, False):
        pairs = zip(numbers, hands, strict=True)
        rows = [[number, *hand] if first else [*hand, number] for number, hand in pairs]
        assert not are_taken_for_counts(rows)


@pytest.mark.parametrize(
    ("names", "written", "form"),
    [
        (["Don't Stop", "Help", "Hey Jude"], ", ".join, "{}: {}"),
        (["Ann", "Bo", "O'Brien"], tuple, "{}: {}"),
        (["1", "2", "3"], ", ".join, "P({}) = {}"),
        (["a", "b", "c"], ", ".join, "P({}) = {}"),
        (["Help", "Rockin' Robin", "Yesterday"], ", ".join, "{}: {}"),
        (["♠", "♥", "♦"], "".join, "{}: {}"),
        (["1", "2", "3"], ", ".join, "{} x {}"),
        (["1", "2", "3"], "".join, "perm({}) {{{}}}"),
        (["AS", "KH", "QD"], lambda order: " ".join("".join(order)), "{}: {}"),
    ],
)
def test_an_order_gains_no_card_from_its_wording(names, written, form):
    text = each(form, map(written, itertools.permutations(names)), ORDERS.values())
    assert tally(text).cards == tuple(names)
    assert tally(text).counts.tolist() == [list(ORDERS.values())]


def test_thousands_are_kept_whole_though_their_pieces_add_up():
    text = "pos 1: 1,510, 1,490\npos 2: 1,490, 1,510"
    assert tally(text).counts.tolist() == [[1510, 1490], [1490, 1510]]


def test_a_title_is_no_header_and_a_cell_ends_a_label():
    titled = "Shuffle counts\nTop card\nAnn,1008\nBo,950\nCy,1063"
    assert tally(titled).counts.tolist() == [[1008, 950, 1063]]
    assert tally("top,0,333,340,327").counts.tolist() == [[0, 333, 340, 327]]


def run(tmp_path, text, *flags):
    (tmp_path / "counts.txt").write_text(text, "utf-8")
    arguments = ["audit", str(tmp_path / "counts.txt"), "--layout=counts", "--json", "--seed=1"]
    return CliRunner().invoke(main, [*arguments, *flags])


BLACKJACK = each("{}: {}", range(2, 12), [1008, 950, 1063, 979, 1000, 990, 1020, 985, 4010, 995])


@pytest.mark.parametrize(
    ("text", "advice", "verdict"),
    [
        ("land: 2391\nspell: 3609", r"--deck land:24,spell:36", "no_bias_found"),
        ("Ann: 2391\nBo: 3609\nCy: 3000", r"--deck \d+", "biased"),
        ("pos,land,spell\n1,400,600\n2,390,610\n3,410,590", r"--deck land:\S+36", "no_bias_found"),
        (BLACKJACK, r"--deck 2:[^;]+", "no_bias_found"),
        (each("{}: {}") + "Wild: 1040", r"--deck \d+", "no_bias_found"),
        ("510 490 1000", r"--deck \d+", "biased"),
        ("20 900 950 25", r"--deck \d+", "biased"),
        ("101,950\n205,990\n307,970", r"--columns \d+(?= for 950)", "no_bias_found"),
        (
            "no,drawn,gap\n1,108,3\n2,95,17\n3,106,10",
            r"--columns \d+(?= for drawn)",
            "no_bias_found",
        ),
        ("order,a,b\nab,600,505\nba,410,495", r"--columns \d+(?= for a)", "biased"),
        ("1,108\n1,150\n1,163", r"--separator none", "no_bias_found"),
        ("Ann 1,200\nBo 2,205\nCy 3,198", r"--separator ,", "no_bias_found"),
        ("Ann, Bo, Cy: 507\nAnn, Cy, Bo: 493", r"--deck '.*'", "biased"),
    ],
)
def test_the_advice_of_a_refusal_gives_the_right_result(tmp_path, text, advice, verdict):
    refusal = run(tmp_path, text)
    assert refusal.exit_code == 2
    flags = shlex.split(re.search(advice, " ".join(refusal.stderr.split()))[0])
    assert json.loads(run(tmp_path, text, *flags).stdout)["verdict"] == verdict


def test_a_line_that_is_no_count_can_be_made_a_comment():
    with pytest.raises(ss.ShuffleStatsError, match=r"line 5: .* put # before it"):
        read(each("{}: {}") + "wobble: 1040")
    assert tally(each("{}: {}") + "#wobble: 1040").counts.tolist() == [LINE]


def test_a_conviction_must_survive_a_fair_rival():
    # So mild a difference passes the reader, and it is left to the audit's own alpha.
    records = read("land: 450\nspell: 550")
    with pytest.raises(ss.ShuffleStatsError, match=r"nothing says.*--deck"):
        ss.audit(records, rng=1)
    assert ss.audit(records, alpha=1e-4, rng=1).verdict == "no_bias_found"
    assert ss.audit(records, deck=2, rng=1).verdict == "biased"


def test_a_rival_that_is_biased_too_saves_nobody():
    assert ss.audit(read("900 300 200 1400"), rng=1).verdict == "biased"


def test_names_of_several_words_may_be_joined_by_hyphens():
    text = "Blue Jay-Grey Owl-Red Fox: 3012\nGrey Owl-Red Fox-Blue Jay: 2988"
    assert tally(text).cards == ("Blue Jay", "Grey Owl", "Red Fox")
    assert ss.audit(read(text), rng=1).verdict == "biased"


RANKS = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
CARDS = [
    list(range(1, 11)),
    list(range(5)),
    list("ABCDEFGHIJKLMNOP"),
    RANKS,
    [rank + suit for suit in "SH" for rank in RANKS],
    [f"{rank} of Spades" for rank in ["Ace", *RANKS[1:10]]],
    [f"Card {number}" for number in range(1, 7)],
    ["Alice", "Bob", "Carol", "Dave"],
    ["Hey Jude", "Help", "Blink 182", "Don't Stop"],
    ["heads", "tails"],
]
ALL_ORDERS = [
    list(map(write, itertools.permutations(cards)))
    for cards, write in [
        ("123", "".join),
        ("0123", "".join),
        ("ABCD", "".join),
        ("123", " ".join),
        ([1, 2, 3], lambda order: str(list(order))),
        (["Ann", "Bo", "Cy"], "-".join),
    ]
]
SAVED_AGAIN = [
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: f"Shuffle test\n\n{text}\n\n".encode("utf-16"),
    lambda text: f"# 3 March, café\n{text}".encode(),
]


@pytest.mark.parametrize("form", PAIRS)
def test_what_programs_print_needs_no_flag(form):
    found = tally(PAIRS[form]([1, 2, 3, 4], LINE))
    assert (found.outcomes, found.counts.tolist()) == (("1", "2", "3", "4"), [LINE])


@pytest.mark.parametrize("form", TABLES)
def test_the_tables_that_programs_print_need_no_flag(form):
    assert tally(TABLES[form](list("abc"), [1, 2, 3], TABLE)).counts.tolist() in (
        TABLE,
        np.transpose(TABLE).tolist(),
    )


def test_counts_in_memory_and_in_a_workbook(tmp_path):
    frame = pd.DataFrame(TABLE, pd.Index(list("abc"), name="card"), [1, 2, 3])
    frame.to_excel(tmp_path / "counts.xlsx")
    for source in frame, np.array(TABLE), TABLE, tmp_path / "counts.xlsx":
        assert tally_of(ss.read_decks(source, layout="counts")).counts.tolist() == TABLE
    series = pd.Series(LINE, pd.Index(list("abcd"), name="card"), name="count")
    for source in LINE, np.array(LINE), series, series.reset_index():
        assert tally_of(ss.read_decks(source, layout="counts")).counts.tolist() == [LINE]


def fair_samples(rng):
    """Yield the text of some fair counts in each form, the counts, and what they are of."""
    for write in PAIRS.values():
        for shape, choices in ("line", CARDS), ("orders", ALL_ORDERS):
            labels = choices[rng.integers(len(choices))]
            trials = len(labels) * rng.choice([8, 100, 1000])
            counts = rng.multinomial(trials, [1 / len(labels)] * len(labels)).tolist()
            yield write(labels, counts), counts, shape
    for write in TABLES.values():
        labels = CARDS[rng.integers(len(CARDS))]
        n, start = len(labels), rng.integers(2)
        decks = rng.permuted(np.tile(range(n), (n * rng.choice([8, 1000]), 1)), axis=1)
        table = [(decks == card).sum(axis=0).tolist() for card in range(n)]
        yield write(labels, list(range(start, n + start)), table), np.ravel(table), "table"


@pytest.mark.parametrize("seed", range(2))
def test_fair_counts_are_never_misread_and_seldom_refused(seed):
    rng = np.random.default_rng(seed)
    were_read = []
    for text, counts, shape in fair_samples(rng):
        saved = SAVED_AGAIN[rng.integers(len(SAVED_AGAIN))](text)
        try:
            found = tally_of(ss.read_decks(io.BytesIO(saved), layout="counts"))
        except ss.ShuffleStatsError:
            were_read.append(False)
            continue
        were_read.append(True)
        assert sorted(found.counts.ravel()) == sorted(counts), text
        assert found.is_whole_table == (shape == "table"), text
        assert (found.orders is not None) == (shape == "orders"), text
    assert np.mean(were_read) > 0.95


def fair_decks(n, trials):
    return np.random.default_rng(n).permuted(np.tile(np.arange(n), (trials, 1)), axis=1)


def fair_table(n, trials):
    return np.array([np.bincount(cards, minlength=n) for cards in fair_decks(n, trials).T])


@pytest.mark.parametrize(("n", "trials"), [(3, 600), pytest.param(6, 3000, marks=pytest.mark.slow)])
def test_orders_are_read_with_no_layout(n, trials):
    counts = Counter("-".join("abcdef"[at] for at in deck) for deck in fair_decks(n, trials))
    for form, write in PAIRS.items():
        found = tally_of(unflagged(write(list(counts), list(counts.values()))))
        assert (found.n, sorted(found.counts[0])) == (n, sorted(counts.values())), form


@pytest.mark.parametrize("n", [3, 13, pytest.param(30, marks=pytest.mark.slow)])
def test_tables_are_read_with_no_layout(n):
    table = fair_table(n, 2000)
    for form, write in TABLES.items():
        text = write([f"c{at}" for at in range(n)], list(range(1, n + 1)), table.tolist())
        assert sorted(tally_of(unflagged(text)).counts.ravel()) == sorted(table.ravel()), form


@pytest.mark.parametrize(
    "text",
    [
        each_order("[{}] -> {} times (16.7%)", ", ") + "Total: 60000",
        each_order("{1}x {0}", " "),
        each_order("Track {}\t{}", " > Track "),
        each_order('{{"order": [{}], "n": {}}}', ", "),
        each_order("{} : {}", " ") + "chi2 = 4.31, p = 0.51",
        str(pd.Series({tuple(order): count for order, count in ORDERS.items()})),
    ],
)
def test_orders_with_counts_beside_them_are_no_decks(text):
    found = tally_of(unflagged(text))
    assert (found.possible_orders, found.counts.tolist()) == (6, [list(ORDERS.values())])


def test_every_source_gives_proved_counts_with_no_layout(tmp_path):
    frame = pd.DataFrame(TABLE, pd.Index(list("abc"), name="card"), [1, 2, 3])
    frame.to_excel(tmp_path / "counts.xlsx")
    for source in frame, np.array(TABLE), TABLE, tmp_path / "counts.xlsx":
        assert tally_of(ss.read_decks(source)).counts.tolist() == TABLE
    assert len(ss.read_command([sys.executable, "-c", f"print({ORDERS})"])) == 60_000
    piped = CliRunner().invoke(main, ["audit", "-", "--json", "--seed=1"], input=str(ORDERS))
    assert json.loads(piped.stdout)["verdict"] == "biased"
    with pytest.raises(ss.ShuffleStatsError, match="not counts"):
        ss.fit(io.StringIO(str(ORDERS)))
    (tmp_path / "more.txt").write_text(str(ORDERS), "utf-8")
    with pytest.raises(ss.ShuffleStatsError, match="one file"):
        ss.read_decks(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[2, 3, 1] -> 507\n[3, 1, 2] -> 493", "--layout counts.*--layout rows"),
        (each_order("[{}] -> {}", ", ") + "Total: 60001", "add up to 60,000"),
        (each_order("[{}]: 16.{}%", ", "), "Percentages"),
        ("1;1.048;952;1.000\n2;952;1.017;1.031\n3;1.000;1.031;969", "Write 1008 for 1.008"),
        ("order,count\n1-2-3,9,?\n" + each_order("{},{}", "-")[11:], "--layout counts"),
        ("1000 0 0\n0 1000 0\n0 0 1000", "--layout counts.*--layout rows"),
        ('{"common": 700, "rare": 250, "epic": 50}', "--layout counts"),
        (each_order("[{}] -> {}", ", ") + "[1, 2] -> 7", "--layout counts"),
        ("40 30 30 20\n30 40 20 30\n20 25 45 30\n30 25 25 49", "--layout counts"),
    ],
)
def test_counts_that_are_not_proved_are_not_read_as_records(text, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        unflagged(text)


@pytest.mark.parametrize(("n", "trials"), [(3, 12), (5, 30), (8, 20_000), (52, 100)])
def test_decks_with_a_score_stay_decks_and_few_are_tried_as_counts(n, trials, monkeypatch):
    tried = []
    best_reading = detection.best_reading
    monkeypatch.setattr(
        detection,
        "best_reading",
        lambda rows, *rest: best_reading(tried.extend(rows) or rows, *rest),
    )
    scores = np.random.default_rng(1).integers(100, 999, (trials, 1))
    text = pd.DataFrame(np.hstack([fair_decks(n, trials), scores])).to_csv(
        header=False, index=False
    )
    assert unflagged(text).cards.shape == (trials, n)
    assert 0 < len(tried) < 3_000


def test_ranks_by_suits_are_one_position():
    counts = np.bincount(fair_decks(52, 5200)[:, 0]).reshape(13, 4)
    frame = pd.DataFrame(counts, RANKS, ["Spades", "Hearts", "Diamonds", "Clubs"])
    for text in frame.to_csv(), frame.T.to_csv():
        found = tally(text)
        assert (found.n, found.trials) == (52, 5200)
        assert found.counts[0, found.outcomes.index("2 of Diamonds")] == counts[1, 2]
    assert tally("S,H,D,C\n".join([",", each("{0},{1},{1},{1},{1}", counts=[9] * 4)])).n == 4


def test_letters_and_numbers_may_be_kinds():
    with pytest.raises(ss.ShuffleStatsError, match="--deck A:2,B:1,C:1"):
        read("A: 500\nB: 260\nC: 240")
    with pytest.raises(ss.ShuffleStatsError, match="equally likely"):
        read("type,count\n1,240\n2,360\n3,400")
    assert ss.audit(read("A: 3333\nB: 3704\nC: 2963"), rng=1).verdict == "biased"
