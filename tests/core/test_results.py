import dataclasses
import json
import pickle
import subprocess
import sys

import pytest

import shufflestats as ss


def test_results_become_strict_json_and_survive_pickling():
    for result in (ss.analyze("riffle", 1, rng=1), ss.compare("cut", 9, deck=1, rng=1)):
        plain = result.to_dict()
        assert json.loads(json.dumps(plain, allow_nan=False)) == plain
        assert (plain["seed"], plain["version"]) == (1, ss.__version__)
        assert pickle.loads(pickle.dumps(result)).to_dict() == plain
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.seed = 2


def test_tables_keep_their_labels_as_plain_data():
    row = ss.analyze("cut(0)", 4).to_dict()["results"]["poker"]["table"][-1]
    assert (row["hand"], row["observed"]) == ("straight flush", 4)


def test_users_text_stays_text_in_html():
    deck = ["<script>", "b&b"]
    for result in (ss.analyze("riffle", 9, deck=deck), ss.compare("riffle", 9, deck=deck)):
        page = result._repr_html_()
        assert "&lt;script&gt;" in page
        assert "<script>" not in page


def test_the_text_spends_one_false_alarm_budget():
    analysis = ss.analyze("fisher_yates", 1_000, rng=1)
    odd = dataclasses.replace(analysis.rising, pvalue=0.008)
    among_others = dataclasses.replace(analysis, results={**analysis, "rising": odd})
    assert "Biased" in str(odd)
    assert "Biased" not in among_others.explain()
    assert "Odd (p = 0.008)" in among_others.explain()


def test_position_alone_passes_nothing():
    assert "No verdict" in str(ss.analyze("fisher_yates", analyzers="position", rng=1))


def test_every_public_name_loads_and_has_an_example():
    for name in set(ss.__all__) - {"__version__"}:
        assert ">>>" in getattr(ss, name).__doc__, name
    assert all(">>>" in getattr(ss.exact, name).__doc__ for name in ss.exact.__all__)
    assert not hasattr(ss, "no_such_name")


def test_importing_the_package_and_its_command_loads_no_heavy_library():
    code = "import sys, shufflestats.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "click" in loaded.split()
    assert not {"numpy", "scipy", "pandas", "numba", "matplotlib"} & set(loaded.split())
