import json
from collections import Counter, namedtuple
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import shufflestats as ss

TRIALS = 30_000  # Several chunks.


def analyzer(name, tally, **methods):
    members = {key: staticmethod(f) for key, f in {"tally": tally, **methods}.items()}
    return type(name, (ss.Analyzer,), members)()


def test_a_number_becomes_a_column_and_a_section():
    @dataclass(frozen=True)
    class CardAt(ss.Analyzer):
        place: int = 0

        def tally(self, decks, spec):
            return decks[:, self.place].sum(), len(decks)

        def result(self, tally, spec, rng):
            return tally[0] / tally[1]

    comparison = ss.compare(["cut(3)", "cut(7)"], TRIALS, analyzers=["card_at(place=1)", "rising"])
    assert comparison.table["card_at"].to_dict() == {"cut(3)": 4, "cut(7)": 8}
    assert "card_at" in str(comparison)
    analysis = ss.analyze("cut(3)", TRIALS, analyzers=[CardAt(), CardAt(2)])
    assert dict(analysis) == {"card_at": 3, "card_at(place=2)": 5}
    assert "card_at(place=2)" in str(analysis)


def test_a_pvalue_counts_towards_the_verdict():
    alarm = analyzer("Alarm", lambda d, s: 1, result=lambda *_: {"pvalue": 1e-9, "headline": 2})
    row = ss.compare("fisher_yates", 1_000, analyzers=[alarm], rng=1).table.iloc[0]
    assert (row.distance, row.verdict, row.witness, row.alarm) == (0, "biased", "alarm test", 2)
    bad = analyzer("Bad", lambda d, s: 0, result=lambda *_: {"pvalue": -1})
    with pytest.raises(ss.ShuffleStatsError, match="pvalue of bad must be from 0 to 1"):
        ss.analyze("riffle", analyzers=[bad])


def test_the_default_merge_adds_inside_containers_and_never_overflows():
    pair = namedtuple("Pair", "decks listed")

    def tally(decks, spec):
        return {
            "pair": pair(len(decks), [len(decks), 0]),
            "series": pd.Series(decks[:, 0]).value_counts(),
            "tops": Counter(spec.names[decks[:, 0]].tolist()),
        }

    analysis = ss.analyze("cut(0..1)", TRIALS, analyzers=[analyzer("Mixed", tally)], rng=1)
    total = analysis.mixed
    assert (total["pair"].decks, total["pair"].listed.tolist()) == (TRIALS, [TRIALS, 0])
    assert total["series"].sum() == TRIALS
    assert ss.Analyzer.merge(analysis, np.uint8(200), np.uint8(200)) == 400
    assert ss.Analyzer.merge(analysis, np.array([True]), np.array([True])).tolist() == [2]
    assert (sorted(total["tops"]), total["tops"].total()) == (["2H", "AH"], TRIALS)
    assert json.loads(json.dumps(analysis.to_dict()))["results"]["mixed"]["pair"][0] == TRIALS


def test_a_merge_of_its_own_is_used():
    deepest = analyzer("Deepest", lambda decks, spec: int(decks[:, 0].max()), merge=max)
    assert ss.analyze("cut", TRIALS, analyzers=[deepest], rng=1).deepest == 43


@pytest.mark.parametrize(
    "tally",
    [
        lambda decks, spec: decks[:, 0].tolist(),
        lambda decks, spec: np.mean(decks[:, 0] == 20),
        lambda decks, spec: {"most": decks[:, 0].max()},
        lambda decks, spec: set(decks[:, 0]),
        lambda decks, spec: None,
    ],
)
def test_a_tally_that_adding_would_corrupt_is_refused(tally):
    with pytest.raises(ss.ShuffleStatsError, match=r"Raw\.tally .* define merge"):
        ss.analyze("cut", 10_000, deck=100, analyzers=[analyzer("Raw", tally)], rng=1)


def test_a_word_reaches_the_analyzer_as_typed():
    @dataclass
    class OnTop(ss.Analyzer):
        card: str

        def tally(self, decks, spec):
            return int(np.sum(spec.names[decks[:, 0]] == self.card))

    assert ss.analyze("reverse", 9, analyzers="ON-TOP(card=AS)").on_top == 9


def test_an_analyzer_cannot_spoil_the_decks_for_the_next():
    vandal = analyzer("Vandal", lambda decks, spec: decks.fill(255) or 0)
    assert ss.analyze("riffle", 100, analyzers=[vandal, "rising"], rng=1).rising.mean == 2


@pytest.mark.parametrize("name", ["Tables", "Pictures", "Exhibits", "Text", "Title", "Answer"])
def test_no_method_of_an_analysis_hides_an_analyzer(name):
    analysis = ss.analyze("cut", 7, analyzers=[analyzer(name, lambda decks, spec: len(decks))])
    assert getattr(analysis, name.lower()) == 7
