"""What the reader of a source wants said above the verdict."""

import io
from dataclasses import replace

import shufflestats as ss

ALERT = "Given other numbers, the function returned positions."


def test_an_alert_comes_first_and_once_and_leaves_the_verdict(tmp_path):
    records = ss.read_decks(io.StringIO("1 2 3 4\n2 1 4 3\n4 1 3 2\n"))
    plain = ss.audit(records, rng=1)
    audit = ss.audit(replace(records, _alerts=(ALERT,)), rng=1)
    assert (audit.verdict, audit.pvalue) == (plain.verdict, plain.pvalue)
    assert audit.notes == (ALERT, *plain.notes)
    assert str(audit).startswith(f"{ALERT} Too little data")
    ss.write_report(audit, tmp_path)
    for shown in (
        audit.explain(),
        audit._repr_html_(),
        (tmp_path / "report.md").read_text("utf-8"),
    ):
        assert shown.count(ALERT) == 1
        assert ALERT in shown.partition("<details>")[0]
