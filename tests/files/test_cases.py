"""Files as people save them. The expected readings in cases.json are model-labelled."""

import json

import pytest

import shufflestats as ss
from tests.files.dealing import CASES


@pytest.mark.filterwarnings("ignore:.*sideboard")
@pytest.mark.parametrize(
    "case", json.loads((CASES / "cases.json").read_text()), ids=lambda case: case["file"]
)
def test_a_file_is_read_rightly_or_refused_with_its_cause(case):
    options = case.get("options", {})
    if (CASES / str(options.get("deck"))).is_file():
        options = options | {"deck": CASES / options["deck"]}
    try:
        records = ss.read_decks(CASES / case["file"], **options)
    except ss.ShuffleStatsError as error:
        refusal = str(error).replace(str(CASES / case["file"]), "")
    else:
        refusal = None
    if refusal is not None:
        assert case.get("refused") or case.get("or_refused", "\0") in refusal
        return
    assert not case.get("refused")
    assert list(records.cards.shape) == case.get("shape", list(records.cards.shape))
    if "first" in case:
        assert records.names[records.cards[0, : len(case["first"])]].tolist() == case["first"]
    if "verdict" in case:
        audit = ss.audit(records, rng=1)
        assert audit.verdict == case["verdict"]
        assert audit.diagnosis == case.get("diagnosis", audit.diagnosis)
