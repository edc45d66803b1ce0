"""The right fault is named. Those in the table of power are tested in test_power.py."""

import io

import numpy as np
import pytest

import shufflestats as ss
from benchmarks.faults import SHUFFLERS
from shufflestats.studies.audit.diagnosis import UNKNOWN
from shufflestats.studies.audit.faults import fault
from tests.helpers import words
from tests.studies.audit.dealers import picks
from tests.studies.audit.sources import KINDS, chain, flat_deals, named, smoothed_hands


def never_the_last_of_the_pile():
    """Return decks drawn by an index that stops one short, with the last card filling each gap."""
    rng = np.random.default_rng(1)
    decks = []
    for _ in range(50):
        pile = list(range(52))
        deck = []
        for last in range(51, 0, -1):
            drawn = rng.integers(last)
            deck.append(pile[drawn])
            pile[drawn] = pile[last]
        decks.append([*deck, pile[0]])
    return np.array(decks)


def sticky_top_card():
    """Return 5,200 decks, of which exactly 210 keep their top card."""
    decks = ss.simulate("fisher_yates", 5_200, rng=1)
    moved = np.flatnonzero(decks[:, 0] != 0)
    to_cut = 210 - (len(decks) - len(moved))
    for row in moved[:to_cut]:
        decks[row] = np.roll(decks[row], -int(decks[row].argmin()))
    return decks


def smoothed_decks():
    decks = named("fisher_yates", 700, KINDS)
    lands = (decks[:, :7] == "land").sum(axis=1)
    return decks[abs(lands - 3) <= 1]


def with_copies(rows, copies):
    return np.concatenate([rows, rows[:copies]])


def bottom_card_left_out():
    return np.column_stack([ss.simulate("fisher_yates", 500, deck=51, rng=1), np.full(500, 51)])


# The right diagnosis, a function that makes the records, and the deck if they do not show it.
CASES = [
    ("off_by_one", never_the_last_of_the_pile, None),
    ("missing_swap", bottom_card_left_out, None),
    ("sticky_end_card", sticky_top_card, None),
    ("only_cut", lambda: ss.simulate("cut", 100, rng=1), None),
    ("shelf_machine", lambda: ss.simulate("shelf(10)", 300, rng=1), None),
    ("fixed_order", lambda: ss.simulate("reverse", 50), None),
    ("fixed_order", lambda: ss.simulate("cut(0)", 50, deck=5), None),
    ("carried_over", lambda: chain("riffle*4", 300), None),
    (
        "small_seed",
        lambda: with_copies(ss.simulate("fisher_yates", 1_960, deck=10, rng=1), 40),
        None,
    ),
    ("small_seed", lambda: with_copies(named("fisher_yates", 1_990)[:, :7], 10), None),
    ("small_seed", lambda: with_copies(named("fisher_yates", 390, "2x52")[:, :10], 10), "2x52"),
    ("smoothed_hands", lambda: smoothed_hands(1_000), KINDS),
    ("smoothed_hands", smoothed_decks, None),
    ("with_replacement", lambda: picks(9, np.random.default_rng(1).choice(9, (20, 9))), None),
    ("flat_deals", lambda: flat_deals(300), None),
    ("unknown", lambda: ss.simulate("pile(5, pickup=random)", 2_000, rng=1), None),
]


@pytest.mark.parametrize(("name", "records", "deck"), CASES, ids=[case[0] for case in CASES])
@pytest.mark.slow
def test_the_fault_is_named(name, records, deck):
    assert ss.audit(records(), deck=deck, rng=1).diagnosis == name


def test_every_fault_has_a_name_of_its_own_and_a_case():
    names = [one.name for one in (*vars(fault).values(), UNKNOWN) if isinstance(one, fault.Fault)]
    tested = {shuffler.diagnosis for shuffler in SHUFFLERS} | {case[0] for case in CASES}
    assert sorted(names) == sorted(tested)


@pytest.mark.slow
def test_a_fault_that_like_cards_blur_is_not_misnamed():
    decks = named("modulo_bias", 5_000, "a:10,b:10,c:16,d:24")
    assert ss.audit(decks, rng=1).diagnosis in ("modulo_bias", "unknown")


@pytest.mark.slow
def test_a_fault_is_named_on_three_cards():
    decks = ss.simulate("naive_swap", 20_000, deck=3, rng=1)
    assert ss.audit(decks, rng=1).diagnosis == "naive_swap"


def test_sizes_are_given_in_words():
    verdict = words(ss.audit(sticky_top_card(), rng=1))
    assert "The top card stays on top 2.1× too often (210 times, not about 100)" in verdict
    assert "valleys" not in verdict
    by_bytes = ss.audit(ss.simulate("modulo_bias", 2_000, rng=1), rng=1)
    assert "a number of about 8 bits" in by_bytes.explanation


def test_a_chain_is_judged_by_its_steps():
    assert ss.audit(chain("riffle*7", 100), chained=True, rng=1).diagnosis == "too_few_riffles"
    assert ss.audit(chain("sattolo", 21), chained=True, rng=1).diagnosis == "sattolo"
    assert ss.audit(chain("fisher_yates", 1), chained=True).verdict == "too_little_data"


def test_a_chain_is_broken_where_a_bad_deck_was_left_out():
    rows = chain("sattolo", 30).tolist()
    rows[10].pop(0)
    text = "\n".join(" ".join(map(str, row)) for row in rows)
    audit = ss.audit(ss.read_decks(io.StringIO(text), skip_bad=True), chained=True, rng=1)
    assert (audit.trials, audit.left_out, audit.diagnosis) == (27, 1, "sattolo")
