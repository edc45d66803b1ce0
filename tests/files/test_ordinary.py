"""What ordinary programs print is read with no flag."""

import pytest

from tests.files.forms import read
from tests.files.ordinary import DEAL_WRITERS, DEALS, DECK_WRITERS, RECORDS, WRITERS
from tests.files.writers import names_of


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    "kind",
    [pytest.param(kind, marks=[pytest.mark.slow] * (kind != "numbered hands")) for kind in RECORDS],
)
def test_decks_and_hands(writer, kind):
    assert names_of(read(WRITERS[writer](RECORDS[kind]))) == RECORDS[kind]


@pytest.mark.parametrize("writer", DECK_WRITERS)
@pytest.mark.parametrize("kind", ["playing decks", "numbered decks"])
def test_the_starting_order_is_no_shuffle(writer, kind):
    assert names_of(read(DECK_WRITERS[writer](RECORDS[kind]))) == RECORDS[kind]


@pytest.mark.parametrize("writer", DEAL_WRITERS)
@pytest.mark.parametrize("kind", DEALS)
def test_the_seats_of_one_deal_are_one_record(writer, kind):
    assert names_of(read(DEAL_WRITERS[writer](DEALS[kind]))) == DEALS[kind]
