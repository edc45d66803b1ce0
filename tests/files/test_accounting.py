"""Every cell is accounted for, and a reading that the data does not confirm is refused."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import shufflestats as ss
from tests.files.dealing import CASES
from tests.files.forms import (
    NEW,
    VOCABULARIES,
    cards,
    dated,
    dealt,
    header,
    numbered,
    read,
    saved,
    table,
    workbook,
)
from tests.files.writers import names_of
from tests.studies.audit.dealers import SINGLETONS, smoothed

DECKS = dealt(NEW)
NUMBERS = dealt(VOCABULARIES["from 1"], 300)


def test_the_output_shows_the_first_record_and_all_that_was_left_out():
    rows = [["My log"], ["date", "trial", *header(DECKS)], *dated(DECKS), ["Total", 30]]
    text = (
        table(rows).replace("\n", "\n# checked\n", 1).replace("\n2026-03-04", ",redo\n2026-03-04")
    )
    shown = " ".join(ss.audit(read(text), rng=1).explain().split())
    assert f"First deck (line 4): {' '.join(DECKS[0])}" in shown
    assert "Left out 2 columns: 1 ('date'), 2 ('trial')." in shown
    assert "Left out comments: line 2." in shown
    assert "Left out headings: lines 1, 3." in shown
    assert "Left out cells beyond the last column: line 5." in shown
    assert "Left out what holds no cards: line 34." in shown


def test_sheets_and_keys_that_are_left_out_are_named():
    assert "not 'Lookup'" in repr(ss.read_decks(CASES / "hidden.xlsx"))
    assert "'start'" in repr(read(json.dumps({"start": NEW.tolist(), "decks": DECKS})))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_than_utf_8_is_noted(encoding):
    text = "Müller,Zoë,Ann\nZoë,Ann,Müller\n"
    records = read(text.encode(encoding))
    assert cards(records)[0] == ["Müller", "Zoë", "Ann"]
    assert "--encoding" in records.notes[0]
    assert read(text).notes == ()


def test_a_file_a_workbook_json_and_a_dataframe_give_the_same_records():
    rows = [(t, card, p) for t, deck in enumerate(DECKS[:9]) for p, card in enumerate(deck)]
    frame = pd.DataFrame(sorted(rows), columns=["trial", "card", "order"])
    sources = [
        frame,
        frame.set_index(["trial", "order"]),
        frame.sort_values("order", kind="stable"),
        io.StringIO(frame.to_csv()),
        io.StringIO(frame.to_json(orient="records")),
        io.StringIO(frame.to_json()),
        io.BytesIO(saved(frame.to_excel)),
    ]
    for source in sources:
        assert cards(ss.read_decks(source)) == DECKS[:9]


def test_a_dataframe_whose_titles_are_a_deck_keeps_that_deck():
    assert cards(ss.read_decks(pd.read_csv(io.StringIO(table(DECKS))))) == DECKS


def with_column(hands, values):
    return table([*hand, value] for hand, value in zip(hands, values, strict=True))


@pytest.mark.parametrize("skip_bad", [False, True])
@pytest.mark.parametrize("highest", [2, 26, 100])
def test_a_column_that_is_no_cards_is_named_even_under_skip_bad(highest, skip_bad):
    hands = [deck[:5] for deck in NUMBERS]
    text = with_column(hands, np.random.default_rng(1).integers(1, highest, 300, endpoint=True))
    with pytest.raises(ss.ShuffleStatsError, match=r"column 6.*--columns"):
        read(text, deck=52, skip_bad=skip_bad)
    assert cards(read(text, deck=52, columns=(1, 5))) == hands


def spoiled(change):
    return [change(deck) if at % 4 == 1 else deck for at, deck in enumerate(DECKS)]


@pytest.mark.parametrize("skip_bad", [False, True])
@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (spoiled(lambda deck: [card.replace("8H", "8X") for card in deck]), "hold '8X'"),
        (spoiled(lambda deck: [card for card in deck if card != "8H"]), "lack 8H"),
        (spoiled(lambda deck: deck[:30]), "have 30 cards"),
    ],
)
def test_records_that_share_a_cause_are_never_skipped(records, cause, skip_bad):
    with pytest.raises(ss.ShuffleStatsError, match=cause) as refusal:
        read(table(records), skip_bad=skip_bad)
    assert "--skip-bad" not in str(refusal.value)


def test_slips_that_share_no_cause_are_skipped():
    assert read(table(spoiled(lambda deck: deck[1:])), skip_bad=True).left_out == 8


def test_skipping_the_pairs_of_a_shoe_is_refused():
    hands = [deck[:7] for deck in dealt(VOCABULARIES["shoe"], 300)]
    with pytest.raises(ss.ShuffleStatsError, match=r"shoe.*--deck"):
        read(table(hands), skip_bad=True)


def by_suits(deck):
    return [
        c for hand in np.reshape(deck, (4, 13)).tolist() for c in sorted(hand, key=lambda c: c[-1])
    ]


def test_four_sorted_hands_are_a_deal_and_no_deck():
    records = read(table(map(by_suits, DECKS)))
    assert (records.kind, ss.audit(records, rng=1).verdict) == ("deals", "no_bias_found")
    deals = [np.sort(np.reshape(deck, (4, 13)).astype(int)).ravel() for deck in NUMBERS]
    assert ss.audit(read(table(deals)), rng=1).verdict == "no_bias_found"


def zipped(name):
    def save(file):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(name, "1,2,3")

    return saved(save)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table([*NEW, *deck] for deck in DECKS), "several whole decks"),
        (table(["Ann", *deck] for deck in dealt(VOCABULARIES["two words"])), "only Ann"),
        (table([deck[:3] for deck in DECKS]) + 'AS,"KH,2C\n3C,"4C" x,5C\n', "line 31: a quote"),
        (workbook([*DECKS[:3], ["=A1", *DECKS[0][1:]]]), "row 4: the formula '=A1'"),
        (table(["1/18/1900", *deck[:4]] for deck in NUMBERS), "formatted as dates"),
        (zipped("decks.csv"), "zip archive"),
        (zipped("content.xml"), "OpenDocument"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_doubtful_reading_is_refused_with_its_cause(text, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        read(text)


def test_a_row_of_means_is_no_hand():
    hands = [deck[:5] for deck in NUMBERS]
    records = read(table([*numbered(hands), ["Average", 26, 27, 25, 24, 28]]))
    assert cards(records) == hands
    assert "Left out totals: line 301." in records.notes


def test_a_date_in_words_is_no_list_of_cards():
    for decks in (DECKS, NUMBERS):
        assert cards(read(table(["2 Jan 2026", " ".join(deck)] for deck in decks))) == decks


@pytest.mark.parametrize("name", ["殆盔鲤铃殆盔鲤", "♠♥♦♣♠♥", "Жрица", "é"])
def test_utf_8_is_never_taken_for_another_encoding(name):
    decks = dealt(np.array([name, "Red Owl", "Blue Elk"]))
    assert cards(read(table(decks))) == decks
    assert "--encoding" not in repr(read(f"{name}\n{table(dealt(VOCABULARIES['two words']))}"))


def test_a_card_that_stays_where_it_starts_is_still_a_card():
    for first, others in (
        ("0", VOCABULARIES["from 1"][:9]),
        ("a", np.array(list("bcdefg"))),
    ):
        decks = [[first, *deck] for deck in dealt(others)]
        assert cards(read(table(decks))) == decks


def test_a_top_card_that_never_changes_is_a_card_if_no_hand_holds_it_twice():
    hands = [["7", *[card for card in deck if card != "7"][:4]] for deck in NUMBERS]
    assert cards(read(table(hands), deck=52)) == hands


def test_hands_may_differ_in_length_but_one_odd_hand_is_a_slip():
    hands = [deck[: 5 + at % 3] for at, deck in enumerate(DECKS)]
    records = read(table(numbered(hands)))
    assert names_of(records) == hands
    assert "30 hands of 5 to 7 cards" in repr(records)
    assert names_of(ss.read_decks(records, deck="new")) == hands
    slipped = table([*(deck[:5] for deck in DECKS), DECKS[0][:4]])
    with pytest.raises(ss.ShuffleStatsError, match=r"line 31: 4 cards, not 5.*--layout hands"):
        read(slipped)
    assert read(slipped, layout="hands").lengths[-1] == 4


def test_a_shoe_may_be_dealt_nearly_to_its_end():
    shoes = [deck[: 96 + at % 5] for at, deck in enumerate(dealt(VOCABULARIES["shoe"]))]
    assert names_of(read(table(shoes), deck="2x52")) == shoes


def test_a_chain_keeps_its_start(tmp_path):
    chain = [np.arange(1, 53)]
    for step in ss.simulate("riffle", 8, rng=1):
        chain.append(chain[-1][step])
    path = tmp_path / "chain.csv"
    path.write_text(table(chain))
    assert len(ss.read_decks(path)) == 8
    records = ss.read_decks(path, chained=True)
    assert len(records) == 9
    assert ss.audit(records, chained=True, rng=1).trials == 8
    assert ss.audit(path, chained=True, rng=1).trials == 8


def test_smoothing_among_real_names_shows_with_their_groups():
    rng = np.random.default_rng(1)
    text = table(ss.DeckSpec.parse(SINGLETONS).names[smoothed(300, rng)[:, :7]])
    deck = ss.DeckSpec.parse(SINGLETONS, groups={"lands": SINGLETONS[:24]})
    assert ss.audit(read(text, deck=deck), rng=1).diagnosis == "smoothed_hands"
    assert ss.audit(read(text), deck=deck, rng=1).diagnosis == "smoothed_hands"
    assert ss.audit(read(text, deck=SINGLETONS), rng=1).verdict == "no_bias_found"
