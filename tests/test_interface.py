"""Programs written against the release keep working: names may be added, and nothing else."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import click
import cloudpickle
import pytest

import shufflestats as ss
from tests import interface

RELEASED = json.loads(Path(__file__).with_name("released-interface.json").read_text("utf-8"))
# These now default to None, which still means 0.5 for a whole deck, and 0.02 with a yardstick.
OPEN_DEFAULTS = {
    "command mixing lost: --threshold=0.5",
    "shufflestats.Mixing.answer() lost: threshold=0.5",
    "shufflestats.Mixing.to_dict() lost: threshold=0.5",
}


def test_a_function_that_uses_the_package_can_be_sent_to_a_worker():
    sent = pickle.loads(cloudpickle.dumps(lambda: ss.simulate("faro", 1, deck=4).tolist()))
    assert sent() == [[0, 2, 1, 3]]


def test_every_released_name_signature_and_flag_is_kept():
    assert set(interface.breaches(RELEASED, interface.describe())) == OPEN_DEFAULTS


@pytest.mark.parametrize(
    ("changed", "is_breach"),
    [
        (lambda routine, trials=5, *, deck=52: None, False),
        (lambda routine, trials=5, more=0, *, start=None, deck=52: None, False),
        (lambda routine="riffle", trials=5, deck=52: None, False),
        (lambda routine, trials=5: None, True),
        (lambda routine, trials=6, *, deck=52: None, True),
        (lambda routine, trials, *, deck=52: None, True),
        (lambda routine, deck=52, trials=5: None, True),
        (lambda routine, *, trials=5, deck=52: None, True),
        (lambda routine, /, trials=5, *, deck=52: None, True),
        (lambda text, trials=5, *, deck=52: None, True),
        (lambda routine, trials=5, *, deck=52, start: None, True),
    ],
)
def test_a_signature_may_only_grow(changed, is_breach):
    released = {"f": interface.signature_facts(lambda routine, trials=5, *, deck=52: None)}
    current = {"f": interface.signature_facts(changed)}
    assert bool(interface.breaches(released, current)) == is_breach


def test_real_removals_and_changed_defaults_are_caught(monkeypatch):
    options = {option.name: option for option in interface.main.commands["audit"].params}
    monkeypatch.setattr(options["alpha"], "default", 0.05)
    monkeypatch.setattr(options["timeout"], "opts", ["--wait"])
    monkeypatch.setitem(interface.main.commands, "added", click.Command("added"))
    monkeypatch.setattr(ss.exact, "__all__", set(ss.exact.__all__) - {"order"})
    monkeypatch.delattr(ss.Card, "is_ace")
    current = RELEASED | interface.describe_names() | interface.describe_commands()
    assert set(interface.breaches(RELEASED, current)) - OPEN_DEFAULTS == {
        "command audit lost: --alpha=0.01",
        "command audit lost: --timeout=60.0",
        "command audit lost: --timeout takes 1",
        "shufflestats.exact lost: order",
        "shufflestats.Card lost: .is_ace",
    }


def test_a_subpackage_does_not_hide_the_function_of_its_name():
    code = "import shufflestats as ss, shufflestats.distance.counting; print(callable(ss.distance))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"
