import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import shufflestats as ss
from shufflestats.core import writing
from shufflestats.core.locks import locked
from shufflestats.core.writing import whole_file
from shufflestats.engine.runner import chunk_size

WRITER = """
import pathlib, sys
from shufflestats.core.writing import whole_file
with whole_file(pathlib.Path(sys.argv[1])) as file:
    file.write(b"slow")
    print(flush=True)
    sys.stdin.read()
"""


def write(path, content):
    with whole_file(path) as file:
        file.write(content)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("is_killed", [True, False])
def test_a_killed_writers_leftovers_are_cleared_and_a_live_ones_are_not(tmp_path, is_killed):
    command = [sys.executable, "-c", WRITER, tmp_path / "slow"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        assert list(tmp_path.glob("*.partial"))
        if is_killed:
            writer.kill()
            writer.wait()
        write(tmp_path / "quick", b"quick")
    written = ["quick"] if is_killed else ["quick", "slow"]
    assert contents(tmp_path) == {name: name.encode() for name in written}


def test_the_users_files_are_not_taken_for_leftovers(tmp_path):
    own = {"film.partial": b"1", ".notes.partial": b"2", ".notes.partial.lock": b"3"}
    for name, content in own.items():
        (tmp_path / name).write_bytes(content)
    write(tmp_path / "new", b"4")
    assert contents(tmp_path) == {**own, "new": b"4"}


def test_a_lock_has_one_holder_at_a_time_though_its_file_is_removed(tmp_path):
    count = 0

    def add_one(_):
        nonlocal count
        with locked(tmp_path / "lock"):
            seen = count
            time.sleep(0.001)  # Let any other holder in.
            count = seen + 1

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(add_one, range(200)))
    assert count == 200
    assert contents(tmp_path) == {}


@pytest.fixture
def hold_open(monkeypatch):
    """Make the next renames fail, as on Windows while another program has the file open."""
    monkeypatch.setattr(writing.time, "sleep", lambda seconds: None)
    replace = os.replace
    refusals = []

    def refusing(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    return lambda times: refusals.extend([PermissionError(13, "Access is denied")] * times)


def test_a_file_that_is_held_open_is_waited_for_and_then_named(tmp_path, hold_open):
    hold_open(3)
    write(tmp_path / "decks.csv", b"1")
    hold_open(1000)
    with pytest.raises(ss.ShuffleStatsError, match=r"decks\.csv: it is open in another program"):
        write(tmp_path / "decks.csv", b"2")
    assert contents(tmp_path) == {"decks.csv": b"1"}


def test_a_checkpoint_that_is_held_open_does_not_end_the_run(tmp_path, hold_open):
    def run(chunks, **options):
        return ss.analyze("riffle", chunks * chunk_size(52), analyzers="rising", rng=1, **options)

    path = tmp_path / "run.json"
    run(1, checkpoint=path)
    before = contents(tmp_path)
    hold_open(1000)
    with pytest.warns(ss.ShuffleStatsWarning, match="its checkpoint is behind"):
        result = run(3, checkpoint=path)
    assert result.to_dict() == run(3).to_dict()
    assert contents(tmp_path) == before
