"""The small studies explain the terms that they print, once, and no others."""

import pytest

import shufflestats as ss
from shufflestats.core import terms

LANDS = "land:24,spell:36"


@pytest.mark.parametrize(
    ("run", "used"),
    [
        (lambda: ss.odds(LANDS, "land", drawn=7, at_most=1), []),
        (lambda: ss.odds(LANDS, "land", drawn=7, at_most=1, happened=1), ["p"]),
        (lambda: ss.odds(LANDS, "land", drawn=7, tally=[0, 2, 30, 51]), ["p"]),
        (lambda: ss.track("AS", "riffle", 50, rng=1), []),
        (lambda: ss.track("AS", "riffle", 50, other="2S", rng=1), ["key card"]),
        (lambda: ss.track("1..5", "faro", rng=1), ["slug"]),
        (
            lambda: ss.stripes("mash", deck=LANDS, start="woven", rng=1),
            ["rising sequences", "neighbours", "routine"],
        ),
        (
            lambda: ss.analyze("riffle", 50, analyzers="position, zones", rng=1),
            ["p", "zone", "entropy", "information", "bit", "routine"],
        ),
    ],
)
def test_each_term_in_use_is_explained_once(run, used):
    text = " ".join(run().explain().split())
    every_term = [one for one in vars(terms).values() if isinstance(one, terms.Term)]
    explained = {term.name: text.count(str(term)) for term in every_term if str(term) in text}
    assert explained == dict.fromkeys(used, 1)
