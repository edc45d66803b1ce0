import pytest

from shufflestats.cli.main import main
from shufflestats.core import terms
from tests.jargon import misexplained


@pytest.mark.parametrize("command", main.commands)
def test_help_explains_the_terms_that_it_uses_and_no_others(command, run):
    # So wide that no word is broken at a hyphen.
    result = run(command, "--help", terminal_width=1_000)
    assert result.exit_code == 0
    assert misexplained(result.output) == {}


def test_the_distance_is_explained_where_it_matters(run):
    mixing, odds = (" ".join(run(name, "--help").output.split()) for name in ("mixing", "odds"))
    assert (mixing.count(str(terms.DISTANCE)), odds.count(str(terms.DISTANCE))) == (1, 0)
