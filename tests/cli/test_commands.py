import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.core.writing import whole_file
from shufflestats.shuffles.base import MODELS
from tests.helpers import words

COMMAND = [sys.executable, "-m", "shufflestats"]
OWN_CLASSES = '''
import shufflestats as ss

class Flip(ss.Shuffle):
    """Turn the deck over."""
    def apply(self, decks, rng):
        return decks[:, ::-1]

class Crash(ss.Shuffle):
    def apply(self, decks, rng):
        return 1 / 0

class Decks(ss.Analyzer):
    def tally(self, decks, spec):
        return len(decks)
'''


def test_simulate_writes_the_librarys_decks_in_every_format(run):
    decks = ss.simulate("casino", 5_000, rng=1)
    names = ss.DeckSpec.parse(52).names[decks].tolist()
    command = ("simulate", "casino", "--trials", "5e3", "--seed", "1")
    assert list(csv.reader(io.StringIO(run(*command).stdout))) == names
    assert json.loads(run(*command, "--json").stdout)["decks"] == names
    for name in ("d.csv", "d.npy", "d.json"):
        assert run(*command, "--out", name).stderr == f"Wrote 5,000 decks to {name}; seed 1.\n"
    assert Path("d.csv").read_text() == run(*command).stdout
    assert np.array_equal(np.load("d.npy"), decks)
    assert json.loads(Path("d.json").read_text())["decks"] == names
    assert len(list(Path().iterdir())) == 3


def test_card_names_stay_text_in_csv(run):
    result = run("simulate", "cut(0)", "--trials", "1", "--deck", '=1+1,@x,a"b,c;=d,龍')
    assert result.stdout == '\'=1+1,\'@x,"a""b","c;=d",龍\n'


@pytest.mark.parametrize("study", [ss.analyze, ss.compare])
def test_studies_print_what_the_library_returns(run, study):
    expected = study("riffle*4", 300, deck="sorted", analyzers=["poker(2)", "rising"], rng=5)
    command = [study.__name__, "riffle*4", "--trials", "300", "--deck", "sorted", "--seed", "5"]
    command += ["-a", "poker(2)", "-a", "rising", "--workers", "2"]
    result = run(*command, "--plot", "p.png")
    assert (result.exit_code, result.stderr) == (0, "")
    # All is the same but for the way to more, and how an option is named.
    in_flags = re.sub(r'(\w+)="(\w+)"', r"--\1 \2", str(expected))
    assert result.stdout.split() == in_flags.replace("print(result.explain())", "--explain").split()
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(run(*command, "--json").stdout) == expected.to_dict()


def test_mixing_answers_for_each_routine(run):
    command = ("mixing", "riffle", "faro", "--trials", "500", "--threshold", "0.1", "--seed", "1")
    printed = words(run(*command, "--plot", "m.png").stdout)
    assert printed.startswith("On 52 cards, riffle 9 times (45 seconds). That is enough")
    assert "gains under 10 in 100" in printed
    assert " riffle 9 5 faro(out) never " in printed
    assert Path("m.png").exists()
    assert [json.loads(line)["needed"] for line in run(*command, "--json").stdout.splitlines()] == [
        9,
        None,
    ]


def test_models_lists_each_with_its_options_and_a_line(run):
    listing = run("models").stdout
    assert max(map(len, listing.splitlines())) <= 100
    assert "  hindu(size=4..9)\n      The Hindu shuffle" in listing
    entries = json.loads(run("models", "--json").stdout)["models"]
    assert [entry["name"] for entry in entries] == [model.name for model in MODELS]
    assert all(entry["summary"] and entry["usage"] in listing for entry in entries)
    assert "Stack the piles with the first on top" in run("models", "Pile").stdout


def test_own_classes_are_loaded_from_a_file(run, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(OWN_CLASSES)
    assert "  flip\n      Turn the deck over." in run("models", "--load", "mine.py").stdout
    result = run("analyze", "flip", "-a", "decks", "--load", "mine.py", "--json")
    assert json.loads(result.stdout)["results"] == {"decks": 10_000}
    crashed = run("simulate", "crash", "--load", "mine.py")
    assert crashed.exit_code == 70
    assert "ZeroDivisionError" in crashed.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyze rifle", "Did you mean 'riffle'"),
        ("analyze riffle*-1", "repeat count"),
        ("compare riffle cut(99)", "needs at least 99 cards"),
        ("simulate riffle(bias=2)", "bias must be"),
        ("analyze (riffle", "never closed"),
        ("analyze riffle --trials 0", "trials must be"),
        ("analyze riffle --trials many", "not a number"),
        ("analyze riffle --trials nan", "trials must be"),
        ("analyze riffle --seed -1", "the seed must be"),
        ("analyze riffle --deck 10001", "from 1 to 10,000"),
        ("analyze riffle --deck 60 -a poker", "needs the 52 playing cards"),
        ("analyze riffle --plot p.txt", "ending in .png"),
        ("analyze riffle --plot nowhere/p.png", "no folder"),
        ("analyze riffle --load nothing.py", "no file"),
        ("analyze riffle --load nothing_at_all", "No module named"),
        ("analyze riffle --load ../x", "a .py file or a module"),
        ("analyze riffle --colour", "No such option"),
        ("analyze", "Missing argument"),
        ("simulate riffle --trials 1e12 --out d.npy", "memory"),
        ("simulate riffle --json --out d.npy", "--json cannot"),
        ("simulate riffle --out " + "x" * 300, "cannot write"),
        ("simulate riffle --out d.xlsx", "not .xlsx"),
        ("mixing riffle cut(99)", "needs at least 99"),
        ("mixing riffle --threshold 0", "threshold must be"),
        ("models rifle", "Did you mean 'riffle'"),
        ("shuffle", "No such command"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_gets_one_message_and_status_2(run, arguments, cause):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("Error: ")
    assert result.stderr.count("Error") == 1
    assert cause in result.stderr
    assert not list(Path().iterdir())


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "decks.csv"
    path.write_text("earlier")

    def fill_the_disk():
        with whole_file(path) as file:
            file.write(b"half")
            raise OSError(28, "No space left on device")

    with pytest.raises(ss.ShuffleStatsError, match="No space left"):
        fill_the_disk()
    assert [found.read_text() for found in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(run):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    run("simulate", "reverse", "--deck", "3", "--trials", "1", "--out", "pipe")
    assert os.read(reader, 100) == b"3,2,1\n"
    os.close(reader)


@pytest.mark.slow
def test_a_reader_that_leaves_early_is_no_error():
    command = [*COMMAND, "simulate", "riffle", "--trials", "100000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().count(b",") == 51
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
