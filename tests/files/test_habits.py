"""Fair records as programs, pandas and people habitually write them."""

import io
import json
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

import shufflestats as ss
from tests.files.forms import NEW, VOCABULARIES, WORDS, cards, dealt, read, table

KINDS = "land:24,spell:36"
Card = namedtuple("Card", "rank suit")


def long(records, titles, row):
    rows = (row(at, p, card) for at, record in enumerate(records) for p, card in enumerate(record))
    return io.StringIO(table([titles, *rows]))


LONG = {
    "draws": lambda records: long(records, ["game", "draw", "card"], lambda t, p, c: [t, p, c]),
    "turns": lambda records: long(records, ["match", "turn", "card"], lambda t, p, c: [t, p, c]),
    "sessions": lambda records: long(
        records, ["session", "match", "card"], lambda t, p, c: [t // 5, t, c]
    ),
    "players": lambda records: long(
        records, ["game", "player", "card"], lambda t, p, c: [t // 2, "AB"[t % 2], c]
    ),
    "times": lambda records: long(
        records, ["time", "count", "card"], lambda t, p, c: [f"{(t * 60 + p) // 11}:00", t, c]
    ),
    "colours": lambda records: long(
        records, ["game", "colour", "card"], lambda t, p, c: [t, c[-1] in "HDd", c]
    ),
    "stacked": lambda records: pd.DataFrame(records).stack(),
    "melted": lambda records: pd.DataFrame(records).reset_index().melt("index"),
}


@pytest.mark.parametrize("form", LONG)
def test_a_long_table_is_parted_at_its_records(form):
    decks = dealt(NEW, 20)
    assert cards(ss.read_decks(LONG[form](decks))) == decks
    hands = [deck[:6] for deck in dealt(VOCABULARIES["from 1"])]
    assert cards(ss.read_decks(LONG[form](hands), deck=52)) == hands
    hands = [deck[:7] for deck in dealt(VOCABULARIES["kinds"])]
    assert cards(ss.read_decks(LONG[form](hands), deck=KINDS)) == hands


@pytest.mark.parametrize("form", LONG)
def test_hands_are_not_read_across_because_their_places_have_as_many_lands(form):
    lands = [12, 12, 9, 12, 14, 12, 12]
    rng = np.random.default_rng(1)
    places = [rng.permutation(["land"] * count + ["spell"] * (30 - count)) for count in lands]
    hands = np.transpose(places).tolist()
    assert cards(ss.read_decks(LONG[form](hands), deck=KINDS)) == hands


@pytest.mark.parametrize("size", [5, 52])
@pytest.mark.parametrize(
    "line",
    [
        lambda at, deck: f"{at} {deck}",
        lambda at, deck: f"Hand {at} {deck}",
        lambda at, deck: f"Shuffled deck {deck}",
        lambda at, deck: f"2026-03-01 10:00:{at:02},123 INFO: shuffled {deck}",
        lambda at, deck: repr(list(np.array(deck))),
        lambda at, deck: repr([Card(card[:-1], card[-1]) for card in deck]),
        lambda at, deck: repr([Card(card[:-1], card[-1])._asdict() for card in deck]),
        lambda at, deck: ":".join(deck),
        lambda at, deck: " > ".join(deck),
    ],
)
def test_what_print_gives(line, size):
    records = [deck[:size] for deck in dealt(NEW, 20)]
    assert cards(read("\n".join(line(*pair) for pair in enumerate(records)))) == records


@pytest.mark.parametrize(
    "deck",
    [
        " - ".join,
        lambda names: "Game 1\n" + ",".join(names),
        lambda names: "".join(f"{at}. {name}\n" for at, name in enumerate(names, 1)),
    ],
)
def test_names_as_people_list_them(deck):
    decks = dealt(np.array([*WORDS[:4], "Red 7", "Blue 7", "Red 8"]), 20)
    assert cards(read("\n".join(map(deck, decks)))) == decks


def test_a_mark_between_names_is_never_a_card():
    text = "\n".join(" ~ ".join(deck) for deck in dealt(np.array(list("abcde"))))
    with pytest.raises(ss.ShuffleStatsError, match=r"'~' keeps its place.*--separator"):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("names", [["€1", "€2", "€5"], list("ABÅÄÖ")])
def test_an_encoding_that_is_unclear_is_asked_for(names, encoding):
    decks = dealt(np.array(names))
    with pytest.raises(ss.ShuffleStatsError, match="--encoding"):
        read(table(decks).encode(encoding))
    assert cards(read(table(decks).encode(encoding), encoding=encoding)) == decks


def test_the_numbers_that_label_a_dataframe_are_no_cards():
    decks = ss.simulate("fisher_yates", 200, rng=1)
    frame = pd.DataFrame(decks)
    assert ss.read_decks(frame.iloc[:, 5:10]).cards.tolist() == decks[:, 5:10].tolist()
    assert ss.read_decks(frame.iloc[:, ::-1]).cards.tolist() == decks[:, ::-1].tolist()
    assert read(frame.iloc[:, :5].to_json()).cards.tolist() == decks[:, :5].tolist()


def test_titles_at_the_ends_sets_and_a_stray_line():
    decks = dealt(VOCABULARIES["from 1"])
    assert cards(read(table([["Top", *[""] * 50, "Bottom"], *decks]))) == decks
    columns = table([["d0", "d1", "d2"], *zip(*decks[:3], strict=True)])
    assert cards(read(columns, layout="columns", header=True)) == decks[:3]
    hands = [deck[:5] for deck in dealt(NEW, 6)]
    assert list(map(set, cards(ss.read_decks(list(map(set, hands)))))) == list(map(set, hands))
    lines = ["\n".join(hand) for hand in hands]
    lines[2] = lines[2].replace("\n", "\n\n", 1)
    assert cards(read("\n\n".join(lines))) == hands


def test_a_deck_in_order_is_no_repeated_header():
    decks = [list("231"), list("123"), list("312"), list("123")]
    assert cards(read(table([list("123"), *decks]), header=True, layout="rows")) == decks


@pytest.mark.parametrize("count", [1, 2, 3, 4, 8, 40])
@pytest.mark.parametrize("size", [5, 52])
def test_numbered_rows_as_pandas_prints_and_saves_them(count, size):
    deck = VOCABULARIES["from 1"]
    records = [order[:size] for order in dealt(deck, count)]
    frame = pd.DataFrame(records).astype(int)
    for text in frame.to_string(), frame.add_prefix("c").to_string(), frame.to_json(orient="index"):
        assert cards(read(text, deck=list(deck))) == records
    assert cards(read(frame.to_json(), deck=list(deck), layout="columns")) == records


def test_json_that_could_lie_either_way_says_so():
    hands = np.reshape(NEW[:15], (3, 5))
    assert "check the first record" in read(pd.DataFrame(hands).to_json()).notes[0]
    decks = dealt(NEW)
    for layout in None, "columns":
        records = read(pd.DataFrame(decks).T.to_json(), layout=layout)
        assert cards(records) == decks
        assert not any("check the first record" in note for note in records.notes)


def test_an_empty_line_in_place_of_a_card_makes_one_bad_hand():
    hands = [deck[:5] for deck in dealt(NEW, 6)]
    text = "\n\n".join(map("\n".join, [*hands[:2], [*hands[2][:2], "", *hands[2][3:]], *hands[3:]]))
    with pytest.raises(ss.ShuffleStatsError, match="line 13: 4 cards, not 5"):
        read(text)
    assert cards(read(text, skip_bad=True)) == hands[:2] + hands[3:]
    assert read(text, layout="hands").lengths.tolist() == [5, 5, 2, 2, 5, 5, 5]


def test_numbered_headers_of_joined_files_are_no_decks():
    def joined(decks):
        return "".join(pd.DataFrame(half).to_csv(index=False) for half in (decks[:20], decks[20:]))

    for deck in NEW, VOCABULARIES["from 1"]:
        assert cards(read(joined(dealt(deck, 40)))) == dealt(deck, 40)
    could_be_a_deck = joined(dealt(VOCABULARIES["from 0"], 40))
    with pytest.raises(ss.ShuffleStatsError, match="line 22: this repeats the first row"):
        read(could_be_a_deck)
    assert len(cards(read(could_be_a_deck, header=False))) == 42
    assert cards(read(could_be_a_deck, header=True)) == dealt(VOCABULARIES["from 0"], 40)


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("n", [6, 7, 8])
def test_headers_that_chance_could_give_once_are_known_by_their_even_steps(n, header):
    decks = dealt(np.arange(n), 2_000)
    files = (pd.DataFrame(decks[at : at + 100]).to_csv(index=False) for at in range(0, 2_000, 100))
    assert read("".join(files), header=header).cards.tolist() == decks


@pytest.mark.parametrize("count", [4, 40])
@pytest.mark.parametrize(("deck", "size"), [(NEW, 5), (WORDS, None), (VOCABULARIES["from 1"], 6)])
def test_records_however_pandas_reshapes_them(deck, size, count):
    records = [order[:size] for order in dealt(deck, count)]
    wide = pd.DataFrame(records).rename(columns=lambda at: f"card{at + 1}")
    for text in (
        wide.stack().to_csv(),
        wide.reset_index().melt(id_vars="index").to_csv(index=False),
        wide.rename(index="deck{}".format).to_json(),
        pd.Series(records).to_csv(),
        pd.DataFrame(records).reset_index(names="Unnamed: 0").to_csv(index=False),
    ):
        assert cards(read(text)) == records


def test_a_printed_long_table_keeps_its_titles_over_their_columns():
    decks = dealt(np.array(["Island", "Forest", "Opt", "Shock", "Bolt"]), 20)
    titles = ["trial", "position", "card"]
    frame = pd.read_csv(long(decks, titles, lambda at, p, card: [at, p + 1, card]))
    assert cards(read(frame.to_string())) == decks


def test_positions_that_run_on_keep_a_hand_whole():
    hands = [deck[:4] for deck in dealt(NEW, 20)]
    titles = ["hand", "position", "card", "face_up"]
    source = long(hands, titles, lambda at, p, card: [at, p, card, p > 1])
    assert cards(ss.read_decks(source)) == hands


def test_numbered_keys_in_any_order():
    decks = dealt(NEW, 60)
    numbered = {
        str(at): {str(p): card for p, card in enumerate(deck)} for at, deck in enumerate(decks)
    }
    assert cards(read(json.dumps(numbered, sort_keys=True))) == decks
    assert cards(read(pd.DataFrame(decks).add_prefix("c")[::-1].to_json())) == decks


@pytest.mark.parametrize("form", ["Player's hand: {0}", "Shuffle {1} (seed {2}): {0}"])
def test_lists_after_a_label(form):
    hands = [deck[:5] for deck in dealt(NEW, 40)]
    lines = (form.format(hand, at, 4000 + 37 * at % 101) for at, hand in enumerate(hands))
    assert cards(read("\n".join(lines))) == hands


@pytest.mark.parametrize("form", ["{0} {1}", "hand[{1}] = {0}", "Dealt {0} to player 1"])
@pytest.mark.parametrize("deck", [NEW, np.arange(10)])
def test_lists_among_other_text(form, deck):
    hands = [order[:5] for order in dealt(deck, 40)]
    lines = (form.format(hand, at) for at, hand in enumerate(hands))
    assert cards(read("\n".join(lines))) == [list(map(str, hand)) for hand in hands]


@pytest.mark.parametrize("count", [40, 300])
@pytest.mark.parametrize(("names", "deck"), [(NEW, "new"), (np.arange(1, 50).astype(str), "49")])
def test_hands_down_the_columns_are_not_read_across(names, deck, count):
    hands = [order[:6] for order in dealt(names, count)]
    text = table(zip(*hands, strict=True))
    for options in ({}, {"deck": deck}, {"skip_bad": True}, {"layout": "hands"}):
        with pytest.raises(ss.ShuffleStatsError, match="each column may be a hand"):
            read(text, **options)
    assert cards(read(text, layout="columns")) == hands


def test_rows_are_read_when_asked_though_only_they_repeat_cards():
    columns = [order[:6] for order in dealt(np.arange(1, 50).astype(str), 40)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    assert cards(read(table(rows), layout="rows")) == rows


SHORT_RECORDS = {
    "four numbers": dealt(VOCABULARIES["four numbers"], 60),
    "hands": [deck[:5] for deck in dealt(NEW, 60)],
    "names": dealt(np.array(["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]), 60),
}


@pytest.mark.parametrize("records", SHORT_RECORDS.values(), ids=SHORT_RECORDS)
@pytest.mark.parametrize(
    "form",
    [
        "[2026-03-01 10:00:{at:02}] {spaced}",
        "[2026-03-01 10:00:{at:02},125] [INFO] {spaced}",
        "[10:00:{at:02}] {commas}",
        "[Deck {at}] {spaced}",
        "[INFO] deck: {listed}",
        "[2026-03-01 10:00:{at:02}] {listed}",
        "Shuffle {at}:\n{spaced}",
        "---\n{commas}",
        "2026-03-01\n{commas}",
    ],
)
def test_tags_and_label_lines_cost_no_card(form, records):
    lines = (
        form.format(at=at, spaced=" ".join(record), commas=",".join(record), listed=record)
        for at, record in enumerate(records)
    )
    result = read("\n".join(lines))
    assert cards(result) == records
    assert any(note.startswith("Left out") for note in result.notes)


def test_tags_stay_under_their_title():
    hands = SHORT_RECORDS["hands"]
    rows = [["[2026-03-01 10:00:00]", *hand] for hand in hands]
    assert cards(read(table([["time", "c1", "c2", "c3", "c4", "c5"], *rows], " "))) == hands


def test_a_note_in_brackets_is_no_list():
    decks = dealt(NEW)
    assert cards(read(table([*deck, "[ok", " fine]"] for deck in decks))) == decks


@pytest.mark.parametrize("span", [1_000, 5])
def test_positions_that_run_on_join_no_hands_that_share_cards(span):
    hands = [deck[:7] for deck in dealt(VOCABULARIES["kinds"], 100)]
    titles = ["session", "match", "order", "card"]
    source = long(hands, titles, lambda at, p, card: [at // 5, at, 7 * (at % span) + p, card])
    assert cards(ss.read_decks(source, deck=KINDS)) == hands


def test_tags_can_part_a_long_table_and_keep_their_columns():
    hands = SHORT_RECORDS["hands"]
    rows = [[f"[Hand {at}]", card] for at, hand in enumerate(hands) for card in hand]
    assert cards(read(table(rows, " "))) == hands
    rows = [["[2026-03-01 10:00:00]", *hand] for hand in hands]
    assert cards(read(table(rows, " "), columns=(3, 7))) == hands
