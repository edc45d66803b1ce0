import os
import shlex
import sys

import pytest

import shufflestats as ss


def python(code):
    return [sys.executable, "-S", "-c", f"import random, sys, time\n{code}"]


DECK = "print(*random.sample(range(20), 20), flush=True)"


def test_a_program_that_prints_one_deck_runs_once_for_each():
    records = ss.read_command(python("print(*random.sample(range(20), 20), sep='\\n')"), 5)
    assert records.decks.shape == (5, 20)
    assert len({tuple(deck) for deck in records.decks.tolist()}) == 5


def test_a_program_that_prints_several_gives_only_those():
    records = ss.read_command(shlex.join(python(f"for _ in range(7): {DECK}")), 50)
    assert len(records) == 7
    assert "only 7 decks" in repr(records)


def test_an_endless_program_is_stopped_when_there_are_enough():
    assert len(ss.read_command(python(f"while True: {DECK}"), 3000)) == 3000


@pytest.mark.skipif(os.name != "posix", reason="process groups")
@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "code",
    [
        pytest.param("if not os.fork(): time.sleep(100)", id="the parent has ended"),
        pytest.param("os.fork() or os.setsid(); time.sleep(100)", id="the child left the group"),
    ],
)
def test_the_time_limit_stops_children_that_hold_the_output_open(code):
    program = python(f"import os\n{code}")
    with pytest.raises(ss.ShuffleStatsError, match=r"time limit of 0\.5 seconds"):
        ss.read_command(program, timeout=0.5)


def test_arguments_reach_the_program_as_they_are():
    records = ss.read_command([*python("print(*sys.argv[1:], sep=',')"), "$HOME", "*", "`x`"], 1)
    assert records.names[records.cards].tolist() == [["$HOME", "*", "`x`"]]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (python(f"{DECK}\n{DECK}\nsys.exit('no entropy')"), "status 1: 'no entropy'"),
        (python("pass"), "holds no decks"),
        ("no-such-shuffler --fast", "cannot run 'no-such-shuffler'"),
        ("seq 52 | shuf", "without a shell"),
        ("'unclosed", "No closing quotation"),
        ("", "empty"),
    ],
)
def test_a_program_that_fails_is_reported(command, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        ss.read_command(command)


@pytest.mark.parametrize(
    ("seed", "seeded", "diagnosis"),
    [(1, False, "fixed_seed"), (1, True, None), (None, False, None)],
)
@pytest.mark.slow
def test_a_program_that_starts_from_a_fixed_seed_fails_unless_that_is_meant(
    seed, seeded, diagnosis
):
    records = ss.read_command(python(f"random.seed({seed})\nfor _ in range(50): {DECK}"))
    result = ss.audit(records, alpha=1e-6, seeded=seeded, rng=1)
    assert result.diagnosis == diagnosis
    assert ("second run" in result.table.index) == (diagnosis is not None)


@pytest.mark.slow
def test_a_fixed_seed_does_not_hide_another_fault_and_a_certain_outcome_is_none():
    cuts = "for _ in range(50): k = random.randrange(20); print(*range(k, 20), *range(k))"
    records = ss.read_command(python(f"random.seed(1)\n{cuts}"))
    result = ss.audit(records, rng=1)
    assert result.diagnosis == "only_cut"
    assert "same decks at every start" in result.explanation
    assert ss.audit(records, like="cut(any)", rng=1).diagnosis == "fixed_seed"
    certain = ss.read_command(python("for _ in range(50): print(0, 2, 1, 3)"))
    assert ss.audit(certain, like="faro(out)", rng=1).verdict == "no_bias_found"


@pytest.mark.slow
def test_one_deck_a_run_that_is_always_the_same_is_a_fixed_seed_unless_it_is_not_shuffled():
    records = ss.read_command(python(f"random.seed(1)\n{DECK}"), 15)
    assert ss.audit(records, rng=1).diagnosis == "fixed_seed"
    with pytest.raises(ss.ShuffleStatsError, match="Make the program print many"):
        ss.audit(records, seeded=True)
    unshuffled = ss.read_command(python("print(*range(20))"), 15)
    assert ss.audit(unshuffled, rng=1).diagnosis == "fixed_order"
