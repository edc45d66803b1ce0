"""Cards that share a line, a cell or a file with other things come back whole."""

import json

import numpy as np
import pytest

import shufflestats as ss
from tests.files.forms import NEW, read, table
from tests.files.ordinary import PEOPLE, chunks, lines, numbered, orders, stamp
from tests.files.writers import names_of

DRAWS = [sorted(draw, key=int) for draw in orders(range(1, 50), 200, 6)]
DECKS = orders(NEW, 20)
DEALS = orders(NEW, 40, 8)


@pytest.mark.parametrize("form", ["Sat 2 Jan: {} + 7", "Drawn were {}!", "<li>{}</li>", "{}/0"])
def test_a_sorted_draw_keeps_its_first_and_last_number(form):
    assert names_of(read(lines(DRAWS, lambda _, draw: form.format(", ".join(draw))))) == DRAWS


@pytest.mark.parametrize("form", ["{1} INFO {0}", "Game - {0} - won", "{0} (seed {1})"])
def test_names_at_the_ends_are_parted_from_other_words(form):
    decks = orders(PEOPLE, 30)
    text = lines(decks, lambda at, deck: form.format(", ".join(deck), stamp(at)))
    assert names_of(read(text)) == decks


def test_other_names_among_playing_cards_are_kept():
    decks = orders([*NEW, "Fool", "Wild"], 20)
    assert names_of(read(lines(decks, lambda at, d: f"{stamp(at)} INFO {','.join(d)}"))) == decks


def test_no_part_of_a_time_or_a_fraction_is_a_card():
    noise = orders(range(10, 50), 200, 2, seed=6)
    rows = ([f"10:00:{a}", *draw, f"{b}.5"] for draw, (a, b) in zip(DRAWS, noise, strict=True))
    assert names_of(read(table(rows))) == DRAWS


def test_a_line_of_a_log_can_be_made_a_comment():
    text = lines(DECKS, lambda at, deck: "# " * (at == 1) + f'n={at} deck="{" ".join(deck)}"')
    assert names_of(read(text)) == DECKS[1:]


def test_a_card_that_never_moves_is_not_taken_for_a_word_of_the_log():
    decks = [["1", *deck] for deck in orders(range(2, 11), 40)]
    records = read(lines(decks, lambda at, deck: f'n={at} deck="{" ".join(deck)}" ok=1'))
    assert names_of(records) == decks
    assert ss.audit(records, rng=1).verdict == "biased"


def test_the_columns_that_a_refusal_names_are_those_of_the_cards_in_a_log():
    hands = orders(range(1, 50), 200, 7)
    text = lines(hands, lambda at, hand: f'level=INFO n={at} hand="{" ".join(hand)}"')
    assert names_of(read(text, columns=(1, 7))) == hands
    assert names_of(read(text, columns=(2, 7))) == [hand[1:] for hand in hands]


def test_the_hands_on_one_line_or_in_one_object_are_one_deal():
    form = "Player: {}, {}, {}, {} (18) | Dealer: {}, {}, {}, {} (20)"
    assert names_of(read(lines(DEALS, lambda _, deal: form.format(*deal)))) == DEALS
    games = [{"seats": [{"hole": one} for one in chunks(d[:4], 2)], "board": d[4:]} for d in DEALS]
    assert names_of(read(json.dumps(games))) == DEALS


def test_seats_are_one_deal_in_any_order_of_rows_and_with_a_spoiled_key():
    deals = orders(NEW, 40, 20)
    titles = ["game", "player", *numbered("c", 5)]
    rows = [
        [at, seat, *d[5 * seat : 5 * seat + 5]] for at, d in enumerate(deals) for seat in range(4)
    ]
    assert names_of(read(table([titles, *sorted(rows, key=lambda row: row[1])]))) == deals
    rows[33][0] = "x"
    assert names_of(read(table([titles, *rows]))) == deals


@pytest.mark.parametrize(
    "form", ["Mazo {0} nuevo: {1}\nMazo {0} listo: {2}", "{0} a {1}\n{0} b {2}"]
)
def test_the_starting_order_is_known_by_its_own_words(form):
    text = lines(DECKS, lambda at, deck: form.format(at, " ".join(NEW), " ".join(deck)))
    assert names_of(read(text)) == DECKS


def test_every_other_deck_alike_with_no_label_is_asked_about():
    decks = [deck for one in DECKS for deck in (NEW.tolist(), one)]
    with pytest.raises(ss.ShuffleStatsError, match=r"every other record.*--no-header"):
        read(table(decks))
    assert names_of(read(table(decks), header=False)) == decks


def test_numbered_prizes_are_not_the_draw():
    titles = [*numbered("Ball ", 6), *numbered("Division ", 7)]
    rows = ([*draw, *(at + 9**rank for rank in range(7))] for at, draw in enumerate(DRAWS))
    assert names_of(read(table([titles, *rows]))) == DRAWS


def test_a_total_does_not_make_prizes_of_the_draw():
    titles = ["date", *numbered("Ball ", 6), *numbered("Star ", 2)]
    rows = ([stamp(at), *draw, 1 + at % 5, 6 + at % 7] for at, draw in enumerate(DRAWS))
    assert names_of(read(table([titles, *rows, ["Total", *[5000] * 6, 600, 900]]))) == DRAWS


@pytest.mark.parametrize("skip_bad", [False, True])
def test_another_drum_in_the_same_cell_is_never_skipped(skip_bad):
    pairs = zip(orders(range(1, 70), 300, 5), orders(range(1, 27), 300, 1, seed=6), strict=True)
    text = table([stamp(at), " ".join(draw + extra)] for at, (draw, extra) in enumerate(pairs))
    with pytest.raises(ss.ShuffleStatsError, match=r"card 6.*another drum"):
        read(text, skip_bad=skip_bad)


def test_two_drums_in_a_long_table_are_refused():
    stars = orders(range(1, 13), 200, 2, seed=6)
    rows = [["draw", "type", "number"]]
    for at, parts in enumerate(zip(DRAWS, stars, strict=True)):
        rows += ([at, kind, n] for kind, part in zip("ms", parts, strict=True) for n in part)
    with pytest.raises(ss.ShuffleStatsError, match="which drum"):
        read(table(rows))


def test_only_a_usual_short_deck_is_assumed():
    euchre = [card for card in NEW.tolist() if card[0] not in "2345678"]
    assert set(read(table(orders(euchre, 100, 5))).names) == set(euchre)
    with pytest.raises(ss.ShuffleStatsError, match="no hand has a 2,"):
        read(table(orders([card for card in NEW if card[0] != "2"], 100, 5)))


@pytest.mark.parametrize(
    "write",
    [
        lambda at, deck: f"{at}|table_3|2025-03-04 09:12:53|{','.join(deck)}",
        lambda at, deck: f"Deck order: {' | '.join(deck)}\nEngine.Debug:Log (object)\nShuffle ()",
        lambda at, deck: (
            f"[Manager] Order: {','.join(deck)}\nEngine.Debug:Log (object)\nShuffle ()"
        ),
        lambda at, deck: f"c7a8386c2660db{at:02x} {''.join(deck)}",
        lambda at, deck: f"[{', '.join(f'Card[rank={c[:-1]}, suit={c[-1]}]' for c in deck)}]",
    ],
)
def test_a_deck_is_found_whatever_parts_it_from_the_rest(write):
    assert names_of(read(lines(DECKS, write))) == DECKS


def test_a_remark_in_brackets_after_some_hands_is_no_card():
    text = lines(DEALS, lambda at, hand: ", ".join(hand) + "  (my crib)" * (at % 3 == 0))
    assert names_of(read(text)) == DEALS


def test_the_comma_of_a_date_parts_no_cells():
    text = lines(DRAWS, lambda at, draw: f"{9000 + at}  Sat. Jan 01, 2022   {'  '.join(draw)}")
    assert names_of(read(text)) == DRAWS


def test_a_sentence_above_labelled_draws_is_no_row_of_titles():
    draws = lines(DRAWS, lambda at, draw: f"Ticket {at}: {' '.join(draw)}")
    assert names_of(read(f"Lottery number generator (6 from 49)\n{draws}")) == DRAWS


def test_a_column_that_labels_rows_of_figures_is_never_audited_as_a_deck():
    counts = np.zeros((52, 52), int)
    np.add.at(counts, (ss.simulate("fisher_yates", 400, rng=1), np.arange(52)), 1)
    rows = [[card, *map(str, row)] for card, row in zip(NEW, counts, strict=True)]
    whole = read(table([["Card", *(f"Pos {at}" for at in range(1, 53))], *rows]))
    assert (whole.kind, len(whole)) == ("counts", 400)
    scores = [["card", "won", "lost"], *([card, row[1], row[2]] for card, *row in rows)]
    with pytest.raises(ss.ShuffleStatsError, match="--layout counts"):
        read(table(scores))


def test_a_rare_card_that_always_follows_the_usual_kind_is_a_card():
    decks = [deck for deck in orders(["a", *["b"] * 39], 30) if deck[0] != "a"]
    assert names_of(read(table(decks))) == decks
