"""An audit explains just the terms that it uses, and its details say what each test looks at."""

import pickle
import re

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.core.layout import Grid
from shufflestats.result import presenter_of
from shufflestats.studies.audit.batteries import (
    counts,
    deals,
    decks,
    draws,
    hands,
    opening,
    order,
    shoes,
    unequal_hands,
)
from tests.helpers import explained
from tests.jargon import TERMS
from tests.studies.audit.sources import KINDS, chain, named

# How each term is spotted in a finished text. The audit itself names its terms instead.
SPOTTED = {
    "p": r"\bp [=<] ",
    "rising sequences": r"rising sequences",
    "neighbours": r"(?<!old )neighbours",
    "bit": r"\bbits?\b",
    "valleys": r"valleys",
    "descents": r"descents",
    "unmoved cards": r"unmoved cards",
    "fixed points": r"fixed points",
    "cycles": r"cycles",
    "clump": r"clumps",
    "kinds": r"\bkinds\b",
    "random draws": r"random draws?",
    "ideal riffle": r"ideal riffle",
}
RECORDS = {
    "fair": lambda: ss.simulate("fisher_yates", 300, deck=20, rng=1),
    "too few": lambda: ss.simulate("fisher_yates", 3, rng=1),
    "riffles": lambda: ss.simulate("riffle*2", 100, deck=20, rng=1),
    "overhands": lambda: ss.simulate("overhand*5", 100, deck=20, rng=1),
    "modulo bias": lambda: ss.simulate("modulo_bias", 2_000, rng=1),
    "small seed": lambda: ss.simulate("fisher_yates", 50, deck=20, rng=1)[np.arange(200) % 50],
    "carried over": lambda: chain("riffle*4", 100),
    "kinds": lambda: named("fisher_yates", 100, KINDS),
}


def spotted(text):
    return {name for name, pattern in SPOTTED.items() if re.search(pattern, text, re.IGNORECASE)}


@pytest.mark.parametrize("name", RECORDS)
def test_the_terms_that_are_explained_are_those_that_stand_in_the_text(name):
    text = explained(ss.audit(RECORDS[name](), rng=1))
    glossed = [term.name for term in TERMS for _ in range(text.count(str(term)))]
    for term in TERMS:
        text = text.replace(str(term), "")
    assert sorted(glossed) == sorted(spotted(text))


def test_every_test_names_the_terms_of_its_label_and_of_its_meaning():
    modules = (counts, deals, decks, draws, hands, opening, order, shoes, unequal_hands)
    tests = [test for module in modules for test in module.BATTERY.tests] + hands.OF_PICKS.tests
    for test in tests:
        assert {term.name for term in test.label_terms} == spotted(test.label), test
        assert {term.name for term in test.meaning_terms} == spotted(test.meaning), test


def test_only_the_details_say_what_each_test_looks_at():
    audit = ss.audit(RECORDS["fair"](), rng=1)
    (section,) = presenter_of(audit).document().sections
    (grid,) = [part for part in section.parts if isinstance(part, Grid)]
    meanings = {label: meaning for label, meaning, _ in grid.rows}
    assert list(meanings) == list(audit.table.index)
    assert meanings["cycles"] == "how the cards trade places"
    assert meanings["cycles"] in audit.explain()
    assert meanings["cycles"] not in str(audit)


def test_an_audit_is_plain_data():
    audit = ss.audit(RECORDS["riffles"](), rng=1)
    assert str(pickle.loads(pickle.dumps(audit))) == str(audit)
