"""The public names load on first use, and still behave as those of a plain module."""

import pickle
import subprocess
import sys

import cloudpickle

import shufflestats as ss


def test_a_function_that_uses_the_package_can_be_sent_to_a_worker():
    sent = pickle.loads(cloudpickle.dumps(lambda: ss.simulate("faro", 1, deck=4).tolist()))
    assert sent() == [[0, 2, 1, 3]]


def test_a_subpackage_does_not_hide_the_function_of_its_name():
    code = "import shufflestats as ss, shufflestats.distance.counting; print(callable(ss.distance))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"
