"""The audit of counts: its calibration, its findings, and the faults that it names or does not."""

import io
import itertools

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import shufflestats as ss
from benchmarks import count_tables
from shufflestats.cli.main import main
from shufflestats.plots.audits import detail_picture
from tests.files.dealing import CASES


def audit(text, **options):
    return ss.audit(ss.read_decks(io.StringIO(text), layout="counts"), rng=1, **options)


def lines(counts):
    return "\n".join(f"{order}: {count}" for order, count in counts.items())


@pytest.mark.slow
@pytest.mark.parametrize("label", count_tables.FAIR)
def test_fair_counts_have_no_small_pvalues(label):
    rng = np.random.default_rng(5)
    pvalues = [
        ss.audit(count_tables.fair_counts(label, trials, rng), rng=rng).pvalue
        for trials in (20, 300) * 20
    ]
    assert sum(pvalue <= 0.1 for pvalue in pvalues) <= stats.binom.isf(1e-3, 40, 0.1)


def test_a_table_is_not_tested_as_if_it_were_multinomial():
    table = np.full((3, 3), 1000) + 30 * np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]]) * 2
    statistic = ((table - 1000) ** 2 / 1000).sum()
    found = audit("\n".join(" ".join(map(str, row)) for row in table)).table
    # The table shares its p-value with the test of the oddest cell.
    expected = 2 * stats.chi2.sf(statistic * 2 / 3, 4)
    assert found.loc["positions", "pvalue"] == pytest.approx(expected, rel=0.1)


def test_each_pvalue_is_that_of_its_own_claim():
    table = audit("100 100 100 100 60 100 100 100").table
    assert table.loc["oddest count", "finding"].startswith("outcome 5 comes")
    own = 8 * 2 * stats.binom.cdf(60, 760, 1 / 8)
    assert table.loc["oddest count", "pvalue"] == pytest.approx(own)
    assert table["odd"].tolist() == [False, True, False]


@pytest.mark.slow
def test_a_slope_is_found_unless_sorting_made_it():
    counts = np.random.default_rng(1).multinomial(20_000, np.linspace(0.93, 1.07, 20) / 20)
    assert audit(" ".join(map(str, counts))).table.loc["trend", "odd"]
    assert "trend" not in audit(" ".join(map(str, np.sort(counts)))).table.index


def test_orders_that_are_not_listed_count_as_none():
    counts = dict.fromkeys(["123", "132", "213", "231", "312"], 200)
    assert audit(lines(counts)).verdict == "biased"
    assert audit(lines(counts)).pvalue == audit(lines(counts | {"321": 0})).pvalue


@pytest.mark.slow
def test_repeats_among_very_many_orders_are_found():
    decks = ss.simulate("fisher_yates", 30, rng=1)
    orders = [" ".join(map(str, deck)) for deck in decks]
    assert audit(lines(dict.fromkeys(orders, 1))).verdict == "no_bias_found"
    assert audit(lines(dict.fromkeys(orders, 1) | {orders[0]: 2})).verdict == "biased"


@pytest.mark.parametrize(
    "part",
    [
        {"3142": 1060, "1243": 1041, "4213": 1033, "2134": 1029, "1342": 1020},
        {"ABCD": 968, "ABDC": 1019, "ACBD": 1003, "ACDB": 990, "ADBC": 1011},
        {"ABCD": 8, "ABDC": 1, "ACBD": 5, "ACDB": 6, "ADBC": 4},
        {"CADB": 1093, "BADC": 1048},
        {"ABCD": 1000},
    ],
)
def test_a_part_of_a_list_convicts_nobody(part):
    total = sum(part.values())
    with pytest.raises(ss.ShuffleStatsError, match=rf"the commonest.*total: {total}"):
        audit(lines(part))
    assert audit(lines(part | {"total": total})).verdict == "biased"


def test_sattolos_orders_need_no_total():
    cycles = ["4123", "2341", "3421", "2413", "4312", "3142"]
    counts = dict(zip(cycles, [1040, 1021, 1003, 995, 980, 950], strict=True))
    assert audit(lines(counts)).diagnosis == "sattolo"
    assert audit("231: 260\n312: 252").verdict == "biased"


def test_the_pictures_show_absent_orders_and_name_the_cards():
    found = audit("dabc: 510\nbcda: 490")
    ax = detail_picture("all orders", found.details["all orders"])
    assert ax.get_yticklabels()[-1].get_text() == "each of 22 not listed"
    assert [bar.get_width() for bar in ax.patches] == [0.51, 0.49, 0]
    assert "hands" not in ax.get_xlabel()
    ax = detail_picture("positions", found.details["positions"])
    assert [label.get_text() for label in ax.get_yticklabels()] == list("abcd")


def test_the_line_of_a_sort_by_a_coin_is_found_however_steep():
    # An insertion sort carries the last card each further place with a chance of one half.
    counts = [20, 19, 41, 75, 160, 310, 630, 1245, 2510, 4990]
    assert audit(" ".join(map(str, counts))).verdict == "biased"
    assert audit(lines(dict(zip("ABCDEFGHIJ", counts, strict=True)))).verdict == "biased"


def test_a_few_shuffles_are_too_little_data():
    assert audit("3 1 0 2").verdict == "too_little_data"


def test_one_order_of_a_large_deck_is_too_little_data():
    order = " ".join(map(str, range(1_001)))
    assert audit(f"{order}: 1").verdict == "too_little_data"


def test_the_starting_order_is_stated():
    assert "Starting order assumed: a, b, c, d." in audit("dcba: 1\nabdc: 1").notes


def test_counts_that_are_too_even_get_a_note():
    assert "far more even" in str(audit("1000 " * 10))
    assert "far more even" not in str(audit("1008 950 1063 979"))


def naive_swap_counts(n):
    """Return the counts of all the orders, over every series of draws."""
    counts = {}
    for draws in itertools.product(range(n), repeat=n):
        cards = list("abcdef"[:n])
        for here, there in enumerate(draws):
            cards[here], cards[there] = cards[there], cards[here]
        counts["".join(cards)] = counts.get("".join(cards), 0) + 40
    return counts


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (lines(naive_swap_counts(4)), "naive_swap"),
        ((CASES / "counts_first_item_biased.txt").read_text("utf-8"), "naive_swap"),
        ("1234: 500\ntotal: 500", "fixed_order"),
        ("500 0 0\n0 500 0\n0 0 500", "fixed_order"),
        ("31524: 500\ntotal: 500", "unknown"),
        ("1234: 250\n2341: 240\n3412: 260\n4123: 250", "only_cut"),
        # Sattolo's algorithm gives this, and so does an off-by-one.
        ("0 1010 990 1020 985 995", "unknown"),
        ("1500 1010 990 1020 985 995", "unknown"),
        # A clamped draw gives this, and so does a swap with any position but one.
        ("3885 431 482 530 583 653 750 812 878 996", "unknown"),
        ("aab: 500\naba: 250\nbaa: 250", "unknown"),
    ],
    ids=lambda value: value[:12],
)
def test_a_fault_is_named_only_if_it_alone_fits(text, name):
    assert audit(text).diagnosis == name


@pytest.mark.slow
def test_faults_without_a_name_are_found_and_get_none():
    labels = [label for label, (_, name) in count_tables.FAULTS.items() if name == "unknown"]
    diagnoses = []
    for label, shape in itertools.product(labels, ["one card of 10", "orders of 4"]):
        (diagnosis,) = count_tables.diagnoses(label, shape, 20_000, runs=1)
        diagnoses.append(diagnosis)
    assert set(diagnoses) <= {"unknown", None}
    assert diagnoses.count(None) <= 1  # The top card's places hardly show another card's favour.


@pytest.mark.slow
def test_a_plan_reports_on_counts(tmp_path):
    files = sorted([*CASES.glob("counts_*_fair.*"), *CASES.glob("counts_*_biased.*")])
    plan = tmp_path / "plan.toml"
    tables = (f"[[audit]]\nfile = '{file}'\nlayout = 'counts'\n" for file in files)
    plan.write_text("seed = 1\n" + "".join(tables), "utf-8")
    result = CliRunner().invoke(main, ["report", str(plan), "-o", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    (page,) = (tmp_path / "out").glob("*.html")
    assert "Biased in the counts of 60,000 shuffles of 3 cards" in page.read_text("utf-8")
