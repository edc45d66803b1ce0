from pathlib import Path

import pytest

import shufflestats as ss
from shufflestats.core.exhibits import Picture, StoredTable
from shufflestats.report.stored import load
from shufflestats.result import presenter_of

LONG = "cut(17), human_riffle*3, strip, overhand*4, riffle*2, cut"


@pytest.fixture(scope="session")
def pictures():
    """Pictures of most kinds, some with long names."""
    report = load(Path(__file__).parents[1] / "report" / "format-1.json")
    by_kind = {}
    for stored in report._pictures():
        tables = [StoredTable(name, report.tables[name]) for name in stored["tables"]]
        by_kind[stored["kind"]] = Picture(stored["kind"], "", tables, stored["options"])
    kinds = ",".join(f"a rather long name for a card {letter}:2" for letter in "abcdefghi")
    results = [
        ss.compare([LONG, "faro"], 50, deck=20, rng=1),
        ss.track(1, "faro*5", other=2),
        ss.stripes(LONG, deck=kinds, color_by="kind", rng=1),
    ]
    return [*by_kind.values(), *(presenter_of(one).pictures()[0] for one in results)]
