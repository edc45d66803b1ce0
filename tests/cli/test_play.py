import json
import os
import subprocess
import sys
import time

import pytest

COMMAND = [sys.executable, "-m", "shufflestats", "play"]
SCRIPT = """\
# A comment, and a blank line.

add José 美咲
add Mary Ann,
shuffle reverse
deal 2
deal 1 card to mary ann
lay Mary Ann 3s, 6♠
values blackjack
show
"""
HANDS = """\
       José  美咲  Mary Ann
♣      -     -     -
♦      -     -     -
♥      -     -     -
♠      A 4   2 5   7
value  15    7     7

Mary Ann laid down 3♠ 6♠
45 cards in the deck. Values: blackjack.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_script_through_a_pipe(run, encoding, line_end):
    result = run("play", input=SCRIPT.replace("\n", line_end).encode(encoding))
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.endswith(HANDS)


def test_a_real_pipe_in_a_plain_locale_with_no_last_line_end():
    environment = {**os.environ, "LC_ALL": "C"}
    done = subprocess.run(
        COMMAND, input=SCRIPT.strip().encode(), capture_output=True, env=environment
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode().endswith(HANDS)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"deal 53", "the deck has 52 left"),
        (b"deal", "say how many"),
        (b"deal five", "not 'five'"),
        (b"deal 1 to Bo", "nobody at the table is called 'Bo'"),
        (b"shufle", "Did you mean 'shuffle'"),
        (b"shuffle rifle", "Did you mean 'riffle'"),
        (b"add", "say who"),
        (b"add Jos\xe9", "printable"),
        (b"lay Ana AS", "Ana has no 'AS'"),
        (b"lay Bo AS", "nobody at the table"),
        (b"values A=", "write values as in"),
        (b"new decks=two", "not 'two'"),
        (b"new 2", "decks=2"),
        (b"shuffle 7", "riffle*7"),
        (b"new tarot", "unknown deck"),
    ],
)
def test_a_bad_line_is_named_and_the_game_goes_on(run, line, cause):
    result = run("play", input=b"add Ana\n" + line + b"\ndeal 52\nquit\ndeal 1\n")
    assert result.exit_code == 0
    assert result.stderr.startswith("Error: line 2: ")
    assert result.stderr.count("Error") == 1
    assert cause in result.stderr
    assert result.stdout.endswith("0 cards left.\n")


def test_plain_speech(run):
    lines = ["add Ana, Bo, and Cy # friends", "remove bo", "shuffle deck", "new", "deal 2 each"]
    lines += ["lay Ana ace of hearts 3H", "values hearts"]
    result = run("play", input="\n".join(lines))
    assert result.stderr == ""
    for wanted in ("At the table: Ana, Cy.", "Ana laid down A♥ 3♥", "K=0 AH=1", "QS=13"):
        assert wanted in result.stdout


def test_options_and_new_decks(run):
    lines = "show\nnew deck jokers=0\nnew red:2,black:1 decks=3\n"
    lines += "add Tom\ndeal 1 Tom\nvalues red=7\nshow tom"
    text = run("play", "--decks", "2", "--jokers", "4", "--values", "bridge", input=lines).stdout
    for wanted in (
        "108 cards in the deck. Values: bridge.",
        "of 104 cards",
        "of 9 cards",
        "value  7",
    ):
        assert wanted in text


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ("\x03", 130),
        ("quit\n", 0),
        ("\x04", 0),
    ],
)
@pytest.mark.slow
def test_in_a_pseudo_terminal(keys, status):
    import pexpect

    environment = {**os.environ, "TERM": "dumb", "LC_ALL": "C.UTF-8"}
    child = pexpect.spawn(COMMAND[0], COMMAND[1:], encoding="utf-8", timeout=90, env=environment)

    def answer_to(line):
        child.sendline(line)
        child.expect_exact("\n> ")
        return child.before.replace("\r", "") + "\n"

    child.expect_exact("not yet shuffled.")
    child.expect_exact("> ")
    answers = [answer_to(line) for line in SCRIPT.splitlines()]
    assert answers[-1].endswith(HANDS)
    assert "Error: that takes 297 cards" in answer_to("deal 99")
    child.send("dea")
    child.expect_exact("dea")
    time.sleep(0.5)  # Let the prompt go back to waiting for a key.
    child.sendintr()
    child.expect_exact("> ")
    time.sleep(0.5)
    child.send(keys)
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == status
    assert "Traceback" not in child.before


@pytest.mark.slow
def test_track_and_poker_test_commands(run):
    assert run("track", "2H", "faro(out)*3").stdout.startswith("After faro(out)*3: 2H at 9.\n")
    assert (
        "Only followed, since no place was given: AH" in run("track", "AS", "1", "--to", "1").stdout
    )
    pair = run("track", "AS", "KH", "riffle", "--plot", "t.png", "--explain")
    assert "How far KH ends below AS" in pair.stdout
    assert [run("track", *words).exit_code for words in (["AS"], [*"1234", "cut"])] == [
        2,
        2,
    ]
    report = json.loads(run("poker-test", "--seed", "1", "--json").stdout)
    assert sum(row["observed"] for row in report["results"]["poker"]["table"]) == 10_000
    assert "Biased" in run("poker-test", "--shuffle", "overhand", "--trials", "200").stdout
