"""What the reader of a source wants said above the verdict."""

import io
from dataclasses import replace

import shufflestats as ss
from shufflestats.result import presenter_of

ALERT = "Run afresh, the program printed the same decks."


def test_an_alert_comes_first_and_once_and_leaves_the_verdict():
    records = ss.read_decks(io.StringIO("1 2 3 4\n2 1 4 3\n4 1 3 2\n"))
    plain = ss.audit(records, rng=1)
    audit = ss.audit(replace(records, _alerts=(ALERT,)), rng=1)
    assert (audit.verdict, audit.pvalue) == (plain.verdict, plain.pvalue)
    assert audit.notes == (ALERT, *plain.notes)
    assert str(audit).splitlines()[:2] == [audit.source, ALERT]
    for shown in (str(audit), audit._repr_html_()):
        assert shown.count(ALERT) == 1
        assert shown.index(ALERT) < shown.index("Too little data")
    document = presenter_of(audit).document()
    assert document.answer[0].startswith(f"{audit.source}: {ALERT}")
    assert document.sections[0].parts[0] == ALERT
