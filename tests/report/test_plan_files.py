from pathlib import Path

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.report.plan import checked_plan

NAMES = ["туз", "король", "дама", "валет"]


def write_decks(path, count, encoding="utf-8"):
    rng = np.random.default_rng(count)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(",".join(rng.permutation(NAMES)) + "\n" for _ in range(count)), encoding
    )


def records_of(folder, **table):
    (job,) = checked_plan({"audit": table}, "plan", folder, workers=1).jobs
    return job.args[0]


@pytest.mark.parametrize(
    ("file", "decks"), [("logs", 50), (["logs/a.csv", "logs/b.csv"], 50), (["logs/b.csv"], 30)]
)
def test_a_folder_or_a_list_of_files_is_one_source(tmp_path, file, decks):
    write_decks(tmp_path / "logs/a.csv", 20)
    write_decks(tmp_path / "logs/b.csv", 30)
    with (tmp_path / "logs/b.csv").open("a", encoding="utf-8") as log:
        log.write(",".join([NAMES[0]] * 4))
    records = records_of(tmp_path, file=file, skip_bad=True)
    assert records.left_out == 1
    assert records.decks.shape == (decks, 4)
    assert str(tmp_path) not in " ".join([records.source, *records.notes, *records.problems])
    assert str(tmp_path) not in repr(records).replace("\n", "")


def test_a_plan_gives_the_encoding(tmp_path):
    write_decks(tmp_path / "a.csv", 20, "cp1251")
    assert set(records_of(tmp_path, file="a.csv", encoding="cp1251").names) == set(NAMES)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"file": []}, "file: it is empty"),
        ({"file": ["a.csv", 3]}, "file: .* not 3"),
        ({"file": "a.csv", "encoding": "runes"}, "encoding: unknown encoding"),
    ],
)
def test_bad_files_in_plans(table, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        records_of(Path(), **table)
