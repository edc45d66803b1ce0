import errno
import io
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import numpy as np
import pytest

import shufflestats as ss
from shufflestats.cli import main as commands, sources
from shufflestats.cli.main import main

FULL = "Error: cannot write to standard output: No space left on device\n"
BIASED = "audit stuck.npy --seed 1"
SMALL = "--trials 20 --seed 1"
QUICK = [
    "--help",
    "--version",
    "odds --help",
    "models",
    "models --json",
    "play",
    f"simulate riffle {SMALL}",
    f"simulate riffle {SMALL} --json",
    f"analyze faro -a rising {SMALL} --json",
    "odds land:16,spell:44 land --drawn 20 --at-most 0",
    f"track AS faro {SMALL}",
]
SLOW = [
    "advise any --seconds 2 --trials 50",
    f"compare faro -a rising {SMALL}",
    "distance riffle",
    f"mixing faro {SMALL} --steps 1",
    f"poker-test {SMALL}",
    "stripes faro",
    "fit riffles.txt --seed 1",
    "report plan.toml --out report",
    BIASED,
]
needs_dev_full = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


class Failing(io.RawIOBase):
    def __init__(self, number):
        self.number = number

    def writable(self):
        return True

    def write(self, data):
        if self.number:
            raise OSError(self.number, os.strerror(self.number))
        return len(data)


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("stuck.npy", ss.simulate("cut", 30, deck=8, rng=1))
    Path("riffles.txt").write_text("LRRLLRLRLR\n" * 3)
    Path("plan.toml").write_text("routines='faro'\ntrials=20\nanalyzers='rising'\ncurves=false")


@pytest.fixture
def failing(monkeypatch, figures):
    """Run a command whose standard output fails; return its status and its standard error."""

    def run(arguments, number):
        raw = Failing(number)
        errors = io.StringIO()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"help\n")))
            patch.setattr(sys, "stdout", io.TextIOWrapper(io.BufferedWriter(raw), "utf-8"))
            patch.setattr(sys, "stderr", errors)
            with pytest.raises(SystemExit) as ending:
                main(arguments.split())
            raw.number = 0
        return ending.value.code or 0, errors.getvalue()

    return run


def test_every_command_is_listed_here():
    assert set(main.commands) <= {arguments.split()[0] for arguments in QUICK + SLOW}


@pytest.mark.parametrize(
    "arguments", [*QUICK, *(pytest.param(one, marks=pytest.mark.slow) for one in SLOW)]
)
def test_a_full_disk_gets_one_message_and_status_2(arguments, failing):
    assert failing(arguments, errno.ENOSPC) == (2, FULL)


@pytest.mark.slow
@pytest.mark.parametrize("number", [errno.EPIPE, errno.EINVAL], ids=["posix", "windows"])
@pytest.mark.parametrize(
    ("arguments", "status"), [("--help", 0), ("play", 0), ("simulate riffle", 0), (BIASED, 1)]
)
def test_a_closed_pipe_changes_no_status(arguments, status, number, failing):
    assert failing(arguments, number) == (status, "")


@pytest.mark.slow
@pytest.mark.parametrize(("number", "ending"), [(errno.EPIPE, (0, "")), (errno.ENOSPC, (2, FULL))])
@pytest.mark.parametrize("command", ["analyze faro -a rising", "mixing faro cut --steps 1"])
def test_a_picture_is_saved_though_printing_fails(command, number, ending, failing):
    assert failing(f"{command} {SMALL} --plot p.png", number) == ending
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def in_a_shell(line, unbuffered=""):
    done = subprocess.run(
        ["sh", "-c", f'ss() {{ "$0" -m shufflestats "$@"; }}; {line}', sys.executable],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    return done.returncode, done.stderr


@pytest.mark.slow
@needs_dev_full
@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("ss --version >/dev/full", (2, FULL)),
        ("ss --version >/dev/full 2>&1", (2, "")),
        ("ss --colour 2>/dev/full", (2, "")),
        ("ss nothing 2>&-", (2, "")),
        ("ss simulate faro --trials 1 >/dev/full", (2, FULL)),
        ("ss simulate faro --trials 1 >&-", (0, "")),
        ("ss simulate faro --trials 1 -o decks.csv 2>/dev/full", (0, "")),
        ("echo 'print(1)' >a.py; ss simulate faro --load a.py -o a.csv >/dev/full 2>&-", (2, "")),
        ("ss audit - <&-", (2, "Error: cannot read standard input: it is closed\n")),
    ],
)
def test_real_streams_that_are_full_or_closed(line, ending):
    assert in_a_shell(line) == ending


@pytest.mark.slow
@needs_dev_full
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_disk_that_fills_within_the_last_write(unbuffered):
    line = "ulimit -f 1; ss simulate faro --trials 100 >decks.csv"
    assert in_a_shell(line, unbuffered) == (
        2,
        FULL.replace("No space left on device", "File too large"),
    )


def test_on_windows_a_routine_is_no_pattern_of_file_names(monkeypatch, capsys):
    Path("faro-take-8").touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["shufflestats", "simulate", "faro*8", "--trials", "1"])
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code == 0
    assert capsys.readouterr().out.startswith("AH,2H,3H,")


def test_on_windows_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setattr(sys, "argv", ["shufflestats", "simulate", "faro", "--out", "~/decks.npy"])
    monkeypatch.setattr(commands, "sys", SimpleNamespace(**vars(sys) | {"platform": "win32"}))
    with pytest.raises(SystemExit):
        main()
    assert np.load(tmp_path / "decks.npy").shape == (10_000, 52)


def test_on_windows_files_are_still_found_by_a_pattern(monkeypatch):
    for name in ("day10.csv", "day2.csv", "day[2].csv"):
        Path(name).touch()
    given = ["day?.csv", "day[2].csv", "*0.csv", "none*", "-"]
    monkeypatch.setattr(sources, "sys", SimpleNamespace(platform="linux"))
    assert sources.named_files(*given) == given
    monkeypatch.setattr(sources, "sys", SimpleNamespace(platform="win32"))
    assert sources.named_files(*given) == ["day2.csv", "day[2].csv", "day10.csv", "none*", "-"]
