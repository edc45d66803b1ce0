"""What `read_command` does on Windows, as far as another system can stand in for it."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings, strategies

import shufflestats as ss
from shufflestats.files import processes

needs_posix = pytest.mark.skipif(os.name != "posix", reason="scripts stand in for programs")


@pytest.fixture
def windows(monkeypatch, tmp_path):
    """Take the Windows branches, and return a function that puts a script on the PATH."""
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return install


@pytest.mark.usefixtures("windows")
@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r'"C:\Program Files\a.exe"  .\b\ c', [r"C:\Program Files\a.exe", ".\\b\\", "c"]),
        (r'a --name="two words" ""', ["a", "--name=two words", ""]),
        (r'py -c "print(\"a b\")"', ["py", "-c", 'print("a b")']),
        ('py -c "print(""a b"")"', ["py", "-c", 'print("a b")']),
        (r'\\host\a "C:\a b\\" it' + "'s", [r"\\host\a", "C:\\a b\\", "it's"]),
    ],
)
def test_a_command_is_split_as_windows_would(command, words):
    assert processes.split_command(command) == words


@settings(derandomize=True, database=None, deadline=None)
@given(strategies.lists(strategies.text("a \t\\\"'", max_size=8), max_size=4))
def test_splitting_undoes_pythons_quoting_for_windows(words):
    assert processes._split_as_windows_does(subprocess.list2cmdline(words)) == words


@pytest.mark.usefixtures("windows")
def test_an_open_quote_is_refused():
    with pytest.raises(ss.ShuffleStatsError, match="No closing quotation"):
        ss.read_command('deal "a b')


@needs_posix
def test_a_batch_file_is_found_and_gets_nothing_that_its_shell_would_run(windows, monkeypatch):
    windows("dealer.CMD", 'echo "$@"')
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: which(f"{name}.CMD"))  # As PATHEXT makes it.
    records = ss.read_command("dealer 3 1 2", 1)
    assert records.names[records.cards].tolist() == [["3", "1", "2"]]
    with pytest.raises(ss.ShuffleStatsError, match=r"batch file .* '&'"):
        ss.read_command(["dealer", "a&b"])


@needs_posix
@pytest.mark.timeout(60)
@pytest.mark.usefixtures("windows")
def test_the_time_limit_stops_the_whole_tree():
    program = [sys.executable, "-S", "-c", "import os, time; os.fork(); time.sleep(100)"]
    with pytest.raises(ss.ShuffleStatsError, match="time limit"):
        ss.read_command(program, timeout=0.3)
