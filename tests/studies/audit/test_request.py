"""The audit's arguments, as its function, its command and a plan share them."""

import inspect
import io
import subprocess
import sys

import pytest

import shufflestats as ss
from shufflestats.studies.audit.request import AuditRequest
from shufflestats.studies.audit.study import prepare
from shufflestats.studies.common.records_request import RecordsRequest


def test_declaring_the_arguments_loads_no_large_library():
    code = "import sys, shufflestats.cli.audit; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_options_for_reading_are_those_of_read_decks():
    _, *options = inspect.signature(ss.read_decks).parameters.values()
    declared = {name: default for name, _, default in RecordsRequest.options()}
    assert declared == {option.name: option.default for option in options}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("deck", "no such deck"),
        ("layout", "diagonal"),
        ("columns", (9, 2)),
        ("separator", "::"),
        ("encoding", "klingon"),
        ("trials", 0),
        ("alpha", 0.9),
        ("rng", -1),
        ("workers", 0),
        ("source", 7),
        ("source", [["a"], ["a"]]),
    ],
)
def test_an_error_is_blamed_on_its_argument(name, value):
    with pytest.raises(ss.ShuffleStatsError) as caught:
        prepare(AuditRequest(**{"source": [[0, 1], [1, 0]], name: value}))
    assert caught.value.blamed == (name, None)


def test_audit_takes_the_options_for_reading():
    text = "0 1 2 3\n3 1 2 0\n1 1 2 3\n2 0 3 1\n1 0 3 2\n"
    result = ss.audit(io.StringIO(text), skip_bad=True, header=False, rng=1)
    assert (result.trials, result.left_out) == (4, 1)
