"""Every term of ours is explained where a reader first meets it."""

import gc
import html
import re
from pathlib import Path

import pytest
from shufflestats.core.glosses import Glossary, Glosses
from shufflestats.studies.audit.meanings import MEANINGS
from shufflestats.studies.witness_text import witness_words

import shufflestats as ss
from shufflestats.core.layout import Grid, Heading
from shufflestats.core.terms import TERMS
from shufflestats.distance.witnesses import DeckWitnesses
from shufflestats.studies.audit import study  # noqa: F401 - It loads every battery.
from shufflestats.studies.audit.batteries.battery import AuditTest
from tests.report.helpers import leave_pictures_blank

# Written apart from `TERMS`: how each term is spotted, and some words of its explanation.
JARGON = {
    r"\bdistance\b|\d of fair": "from 0 (fair) to 1",
    r"rising": "in their old order",
    r"neighbours kept": "touched before the shuffle",
    r"entropy": "how hard it is to guess",
    r"\bbits\b": "toss of a coin",
    r"valleys": "higher in the deck than both",
    r"cycles": "rings of cards",
    r"upper bound": "shown to be at most",
    r"lower bound": "shown to be at least",
    r"\bp [=<] ": "at least this odd",
    r"key.cards?\b|after a key": "a card that you remember",
    r"\bzones?\b": "equal parts of a deck",
    r"\bslug\b": "lie together before",
    r"refits": "same fit made again",
    r"random draws": "a program would have picked",
    r"pair\+": "a pair or better",
    r"(?-i:  seen\b|\| seen)": "our checks can see",
    r"'played": "after a game",
}
NEVER_SHOWN = r"learned mix|slow waves|witness|\breadings?\b|\bbinds\b|held-out|watcher"
MAGIC = {"game": "magic", "trials": 200, "rng": 1}
RESULTS = {
    "compare": lambda: ss.compare(["shelf", "overhand*20", "hindu*10"], 300, rng=1),
    "compare for a game": lambda: ss.compare(["mash", "mash*2"], **MAGIC),
    "analyze": lambda: ss.analyze("riffle", 50, analyzers="position, neighbours, zones", rng=1),
    "distance": lambda: ss.distance("overhand*30", precision=0.3, rng=1),
    "distance for a game": lambda: ss.distance("mash", game="magic", precision=0.3, rng=1),
    "mixing": lambda: ss.mixing("overhand", 12, trials=300, rng=1),
    "mixing for a game": lambda: ss.mixing("mash", 2, **MAGIC),
    "advise": lambda: ss.advise(seconds=4, **MAGIC),
    "audit": lambda: ss.audit(ss.simulate("sattolo", 30, deck=9, rng=1), rng=1),
    "fit": lambda: ss.fit(ss.simulate("riffle", 12, deck=8, rng=1), rng=1),
    "odds": lambda: ss.odds("a:3,b:9", "a", drawn=3, at_most=0, games=9, happened=8),
    "track": lambda: ss.track("AS", "riffle", other="2S", trials=50, rng=1),
    "track a slug": lambda: ss.track("1..5", "riffle", trials=50, rng=1),
}
NOT_FOR_REPORTS = ("odds", "track", "track a slug")


def unexplained(paragraphs, reach):
    """Return the jargon that is not explained by `reach` paragraphs after its first use."""
    paragraphs = [" ".join(re.split(r"\s*\n\s*", paragraph)) for paragraph in paragraphs]
    missing = re.findall(NEVER_SHOWN, " ".join(paragraphs))
    for pattern, explanation in JARGON.items():
        uses = [at for at, text in enumerate(paragraphs) if re.search(pattern, text, re.IGNORECASE)]
        if uses and explanation not in " ".join(paragraphs[: uses[0] + 1 + reach]):
            missing.append(pattern)
    return missing


@pytest.mark.slow
@pytest.mark.parametrize("name", RESULTS)
def test_each_term_is_explained_where_it_first_stands(name, tmp_path, monkeypatch):
    result = RESULTS[name]()
    # A heading, and a table too wide for one piece, may come between.
    assert unexplained(str(result).split("\n\n"), 3) == []
    notebook = re.split(r"</(?:p|table|ul|h4)>", result._repr_html_())
    assert unexplained([html.unescape(re.sub("<.*?>", "  ", one)) for one in notebook], 2) == []
    if name not in NOT_FOR_REPORTS:
        leave_pictures_blank(monkeypatch)
        ss.write_report(result, tmp_path)
        markdown = html.unescape((tmp_path / "report.md").read_text("utf-8")).replace("\\", "")
        # Each line of a gloss is a paragraph there.
        assert unexplained(re.sub(r"\(images/.*?\)", "", markdown).split("\n\n"), 9) == []


def test_that_check_can_fail():
    assert unexplained(["The valleys show.", "So do slow waves."], 1) == ["slow waves", "valleys"]
    late = ["Valleys.", "", "", "higher in the deck than both"]
    assert (unexplained(late, 2), unexplained(late, 3)) == (["valleys"], [])


def test_a_term_is_explained_once_after_its_block_and_so_are_the_terms_of_its_gloss():
    grid = Grid(["entropy"], [["1"]])
    blocks = Glossary().explained([Heading("Valleys"), grid, Glosses("x: mine."), "More valleys."])
    assert blocks[:2] == [Heading("Valleys"), grid]
    names = [line.partition(":")[0] for line in blocks[2].splitlines()]
    assert names == ["x", "entropy", "valleys", "bit"]
    assert blocks[3:] == ["More valleys."]


def test_flags_and_parts_of_words_are_no_terms():
    text = "Give --distance to the surprising rabbits."
    assert Glossary().explained([text]) == [text]


def test_every_witness_is_plain_or_explained():
    for label, _ in DeckWitnesses(ss.DeckSpec.parse("a:3,b:3")).laws:
        assert witness_words(label) != label or any(term.is_in(label) for term in TERMS), label


def test_every_audit_test_says_what_it_looks_at():
    labels = {one.label for one in gc.get_objects() if type(one) is AuditTest}
    assert labels == set(MEANINGS)


def test_the_manual_lists_every_term():
    page = (Path(__file__).parents[2] / "docs" / "glossary.md").read_text("utf-8")
    assert [term.name for term in TERMS if f"| {term.name} | {term.meaning}" not in page] == []
