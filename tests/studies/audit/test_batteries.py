"""Each test rejects a control, and says what it saw."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.files.read import checked_options
from shufflestats.files.sources import records_of
from shufflestats.studies.audit.batteries import (
    deals,
    decks,
    draws,
    hands,
    opening,
    order,
    shoes,
    unequal_hands,
)
from shufflestats.studies.audit.batteries.order import run_order_tests
from shufflestats.studies.audit.samples.decks import sample_of
from shufflestats.studies.audit.samples.draws import cells_for, tally_draws
from shufflestats.studies.audit.samples.hands import HandSample
from shufflestats.studies.audit.samples.repeats import are_repeats
from tests.helpers import on_each_backend
from tests.studies.audit.dealers import FOUR_OFS, records
from tests.studies.audit.sources import KINDS, flat_deals, named, pbn

pytestmark = pytest.mark.usefixtures("without_simulated_faults")


def twice(rows):
    return rows.repeat(2, axis=0)


def sample(source):
    return sample_of(records_of(source, checked_options(None)), chained=False, seed=1, workers=1)


def ordered(source):
    return run_order_tests(sample(source), np.arange(source.shape[1]), {}).ordered


def held(source, deck=None):
    return HandSample.of(records_of(source, checked_options(None, deck=deck)))


@cache
def controls(module):
    """Return gross faults, of which each test of a battery must reject one."""
    riffles = twice(ss.simulate("riffle", 100, deck=12, rng=1))
    if module in (order, draws):
        return [ordered(riffles), ordered(ss.simulate("sattolo", 30, deck=12, rng=1))]
    if module is decks:
        woven = named("faro, cut(any)", 20, "a:26,b:26")
        small = ss.simulate("naive_swap", 20_000, deck=3, rng=1)
        return [sample(riffles), sample(woven), sample(small)]
    if module is deals:
        return [held(pbn(named("overhand", 30))), held(pbn(named("riffle*3", 300)))]
    overhands = twice(named("overhand*3", 200))
    of_kinds = twice(named("riffle", 200, KINDS))
    unmixed = twice(ss.simulate("riffle", 50, deck=60, rng=1))
    if module is opening:
        grouped = records(FOUR_OFS, unmixed, has_groups=True)
        return [held(overhands), held(of_kinds), HandSample.of(grouped)]
    depths = 45 if module is shoes else 7
    if module is unequal_hands:
        depths += np.arange(100) // 50
    of_groups = HandSample.of(records(FOUR_OFS, unmixed, depths, has_groups=True))
    of_a_shoe = HandSample.of(records("2x52", unmixed, depths))
    if module in (shoes, unequal_hands):
        return [of_groups, of_a_shoe]
    top_cards = [held(overhands[:, :drawn], "new") for drawn in (2, 5, 13)]
    return [*top_cards, held(of_kinds[:, :7], KINDS), of_groups, of_a_shoe]


BATTERIES = (order, draws, decks, opening, hands, unequal_hands, shoes, deals)
EVERY_TEST = [
    pytest.param(module, test, id=f"{module.__name__.rpartition('.')[2]}-{test.id}")
    for module in BATTERIES
    for test in module.BATTERY.tests
]


@pytest.mark.parametrize(("module", "test"), EVERY_TEST)
def test_each_test_rejects_a_control(module, test):
    rng = np.random.default_rng(1)
    applying = filter(test.applies, controls(module))
    assert any(test.run(control, rng).pvalue < 1e-4 for control in applying)


@pytest.mark.parametrize(
    "together", [(order, draws, decks, opening), (hands, shoes), (unequal_hands, shoes), (deals,)]
)
def test_tests_that_share_a_table_have_different_ids_and_labels(together):
    tests = [test for module in together for test in module.BATTERY.tests]
    assert len({test.id for test in tests}) == len(tests)
    assert len({test.label for test in tests}) == len(tests)


def odd_tests(source, **options):
    table = ss.audit(source, rng=1, **options).table
    return set(table.index[table["odd"]])


def test_decks_of_kinds_are_tested_by_kind():
    assert "positions" in odd_tests(named("riffle*3", 100, KINDS))


def test_hands_are_tested_whatever_their_order():
    odd = odd_tests(named("overhand*3", 500)[:, :5])
    assert odd >= {"cards", "old neighbours in hand", "longest suit", "poker hands"}
    assert not odd_tests(np.sort(named("fisher_yates", 2_000)[:, :7], axis=1))


def test_deals_are_tested_by_seat():
    assert odd_tests(pbn(named("riffle*3", 300))) >= {"cards", "points"}


@pytest.mark.slow
def test_deals_that_are_a_little_flat_show_in_their_patterns():
    # 2,000 deals show it about one time in two, so five times as many leave no room for luck.
    assert "suit patterns" in odd_tests(flat_deals(10_000))


def test_hands_of_kinds_that_come_twice_running():
    doubled = twice(named("fisher_yates", 400, "2x52")[:, :10])
    assert "likeness to the last" in odd_tests(doubled, deck="2x52")


def test_whole_decks_are_tested_for_their_opening_hands():
    spec = ss.DeckSpec.parse("new")
    fair = ss.simulate("fisher_yates", 2_000, rng=1)
    has_a_pair = ss.poker_category(spec.numbers[fair[:, :5]]) > 0
    row = ss.audit(spec.names[fair[has_a_pair]], deck=spec, rng=1).table.loc["opening hands"]
    assert row["odd"]
    assert row["finding"].startswith("top 5 cards: ")


def test_one_rare_card_does_not_overstate_its_evidence():
    rows = np.arange(100)
    lying = np.where(rows < 18, 0, 1 + rows % 51)
    cards = np.full((100, 52), "b")
    cards[rows, lying] = "a"
    on_top_so_often = stats.binom.sf(17, 100, 1 / 52)
    assert ss.audit(cards, rng=1).table["pvalue"]["positions"] >= 52 * on_top_so_often


def test_all_orders_of_a_deck_too_large_for_a_histogram():
    assert "all orders" in odd_tests(ss.simulate("naive_swap", 20_000, deck=7, rng=1))


def test_an_order_is_told_by_its_cards_or_if_chained_by_positions():
    cards = ["in position 1", "in position 2", "last"]
    rotations = np.array([np.roll(cards, -step) for step in range(40)])
    finding = ss.audit(rotations[[1] * 40], deck=cards, rng=1).table["finding"]["all orders"]
    assert finding.startswith("the order in position 2 last in position 1 comes")
    finding = ss.audit(rotations, deck=cards, chained=True, rng=1).table["finding"]["all orders"]
    assert finding.startswith("the order 2 3 1 comes")


def test_only_later_copies_are_repeats():
    assert are_repeats(np.array([[1, 2], [2, 1], [1, 2], [1, 2]])).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("n", [2, 3, 52, 256, 257, 600])
def test_both_back_ends_tally_draws_alike(n):
    cells = cells_for(n)
    choices = np.arange(2, cells.most + 1)[:, None]
    dtype = np.uint8 if n <= 256 else np.uint16
    drawn = np.random.default_rng(n).integers(choices, size=(len(choices), 20)).astype(dtype)

    def work():
        return [tally.tolist() for tally in tally_draws(drawn, cells.starts, cells.signs)]

    first, *others = on_each_backend(work)
    assert all(other == first for other in others)
