"""`audit`: reading the records, running their procedure, and giving the verdict."""

import math
from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.version import __version__
from shufflestats.engine.runner import checked_workers
from shufflestats.engine.streams import resolve_seed
from shufflestats.files.assembly import rival_readings
from shufflestats.files.records import (
    Records,
    alerts_of,
    contents_of,
    remarks_on,
    summary_of,
    were_picked_with_replacement,
)
from shufflestats.files.sources import records_of
from shufflestats.stats.multiplicity import family_pvalue, holm
from shufflestats.studies.audit.batteries.battery import AuditTest, Findings, odd_findings
from shufflestats.studies.audit.diagnosis import UNKNOWN
from shufflestats.studies.audit.intended.intention import (
    Intention,
    intention_of,
    numbered_from_zero,
)
from shufflestats.studies.audit.intended.procedure import audit_intention
from shufflestats.studies.audit.intended.suggestions import with_suggestions
from shufflestats.studies.audit.procedures import (
    AuditOutcome,
    audit_counts,
    audit_decks,
    audit_hands,
    value_alerts,
)
from shufflestats.studies.audit.request import AuditRequest
from shufflestats.studies.audit.restarts import with_restart
from shufflestats.studies.audit.result import (
    BIASED,
    NO_BIAS_FOUND,
    TOO_LITTLE_DATA,
    Audit,
    AuditRow,
)
from shufflestats.studies.common.request import blaming, takes

_MOST_DETAILS = 3
# Every kind of record needs as much data as a battery of at least this many tests does.
_USUAL_TESTS = 20
_NEVER_TESTED = "a generator whose output can be predicted, and anything that no test looks for"


@takes(AuditRequest)
def audit(request: AuditRequest) -> Audit:
    """Test whether a real shuffler is fair, and name its fault if it is not.

    Parameters
    ----------
    source : array, list, path, Records or function
        Decks, hands or deals, as `read_decks` takes them, or the counts that it has read. A
        function is given a list, and either shuffles it in place or returns the shuffled one.
    alpha : float, default 0.01
        The largest share of audits that may call a fair shuffler biased.
    deck : int, str, list of names or DeckSpec, optional
        The deck in its starting order. Without it, numbered cards start in order, and playing
        cards are tried from the usual orders. A function gets the names, or else 0 to n - 1.
    chained : bool, default False
        Whether each deck is the one before, shuffled. The steps between them are then tested.
    trials : int, optional
        How often to call a function (by default 10,000), or the most records to read.
    like : str, Shuffle, function, path, array or Records, optional
        What was intended, if not a fair shuffle: a routine, a function that is known to be right,
        or reference records. The audit then tests whether `source` differs from that.
    weights : sequence of float or dict, optional
        The intention that each next card is picked among those left, in proportion to its weight.
        They follow the deck's starting order, or are given by name.
    sample : int, optional
        Each record is so many cards picked from the deck. Their order is tested too, unless every
        record is sorted.
    seeded : bool, default False
        Whether a program from `read_command` is meant to print the same decks at every start.
    skip_bad, layout, header, columns, separator, encoding, sheet, key, group_by
        How to read a file, as in `read_decks`.
    top_symbol, bottom_first
        How to read riffles, as in `read_decks`.
    rng : int, SeedSequence or Generator, optional
        For simulated p-values, and for telling like cards apart. It does not seed `source`.
    workers : int, optional
        How many threads; by default, one for each core.

    Returns
    -------
    Audit

    Raises
    ------
    ShuffleStatsError
        For bad input, or a record that is no shuffle of the deck.

    Examples
    --------
    >>> import random
    >>> import shufflestats as ss
    >>> coin = random.Random(1)
    >>> def shuffle(cards):
    ...     for i in range(len(cards)):
    ...         j = coin.randrange(len(cards))
    ...         cards[i], cards[j] = cards[j], cards[i]
    >>> audit = ss.audit(shuffle, trials=1000, rng=1)
    >>> audit.verdict, audit.diagnosis
    ('biased', 'naive_swap')
    >>> ss.audit(ss.simulate("riffle*4", 100, rng=1), like="riffle*3", rng=1).verdict
    'biased'
    """
    return prepare(request)()


def prepare(request: AuditRequest) -> Callable[[], Audit]:
    """Read and check the records of a request, and return the job that audits them."""
    with blaming("rng"):
        seed = resolve_seed(request.rng)
    with blaming("source"):
        records = records_of(request.source, request.reader_options())
        _check_auditable(records, request.chained)
    workers = checked_workers(request.workers)
    intention = intention_of(request, records, seed, workers)
    return partial(_audit, records, intention, request, seed, workers)


def _audit(
    records: Records, intention: Intention | None, request: AuditRequest, seed: int, workers: int
) -> Audit:
    chained, alpha = request.chained, request.alpha
    if intention is not None:
        outcome = audit_intention(records, intention, alpha, seed)
        records, outcome = _in_best_numbering(records, outcome, request, seed, workers)
    elif records.kind == "counts":
        outcome = audit_counts(records, alpha, seed)
    elif records.kind in ("hands", "deals"):
        outcome = audit_hands(records, alpha, seed)
    else:
        outcome = audit_decks(records, chained, alpha, seed, workers)
    alerts = alerts_of(records)
    if outcome.diagnosis is not None and outcome.intended is None and request.sample is None:
        if records.kind == "hands":
            _refuse_fair_rivals(records, alpha, seed, workers)
        if records.kind == "decks" and not chained:
            alerts += value_alerts(records, seed, workers)
    if intention is None or intention.label is None:
        outcome = with_suggestions(outcome, records, chained, intention is not None)
    outcome = with_restart(outcome, records, request.seeded, alpha)
    return _verdict(outcome, records, alerts, alpha, seed)


def _in_best_numbering(
    records: Records, outcome: AuditOutcome, request: AuditRequest, seed: int, workers: int
) -> tuple[Records, AuditOutcome]:
    """Before failing hands that never show card 0 or card n, try them numbered from 0."""
    is_in_doubt = outcome.diagnosis and outcome.intended and not callable(request.source)
    other = numbered_from_zero(records) if is_in_doubt else None
    try:
        intention = None if other is None else intention_of(request, other, seed, workers)
    except ShuffleStatsError:  # The weights or the reference know of no card 0.
        intention = None
    if other is None or intention is None:
        return records, outcome
    rival = audit_intention(other, intention, request.alpha, seed)
    fits = rival.diagnosis is None or rival.diagnosis.fault.name != UNKNOWN.name
    return (other, rival) if fits else (records, outcome)


def _refuse_fair_rivals(records: Records, alpha: float, seed: int, workers: int) -> None:
    """Refuse to call hands biased if another way to read their rows finds them fair."""
    for (flag, own_flag), rival, own in rival_readings(records):
        if rival.kind == "decks":
            outcome = audit_decks(rival, False, alpha, seed, workers)
        else:
            outcome = audit_hands(rival, alpha, seed)
        is_fair = outcome.diagnosis is None
        # A rival has only the first rows, where it proves nothing unless they show the bias.
        if is_fair and (len(own) == len(records) or audit_hands(own, alpha, seed).diagnosis):
            raise ShuffleStatsError(
                f"{records.source}: read as {summary_of(records)} it looks biased, but read as "
                f"{summary_of(rival)} it does not. Give {flag} for the second reading, or "
                f"{own_flag} for the first"
            )


def _check_auditable(records: Records, chained: bool) -> None:
    """Refuse records that no audit can be made of."""
    if not contents_of(records).deck and records.layout != "riffles":
        has_numbers = any(name.isdecimal() for name in records.names.tolist())
        otherwise = ". If they are counts, give --layout counts" if has_numbers else ""
        raise ShuffleStatsError(
            f"{records.source}: these seem to be {summary_of(records)}, from a deck that they do "
            f"not show. Give --deck, such as 52 or land:24,spell:36{otherwise}"
        )
    if len(records.names) < 2:
        raise ShuffleStatsError(
            f"{records.source}: it takes two different cards to tell orders apart"
        )
    if were_picked_with_replacement(records):  # That is a finding, chained or not.
        return
    if chained and records.kind != "decks":
        raise ShuffleStatsError(f"--chained needs whole decks, and these are {summary_of(records)}")


def _details(findings: Findings, alpha: float) -> dict[AuditTest[Any], pd.DataFrame]:
    """Return what the pictures show: the oddest tests, or if none is odd, the first few."""
    candidates = odd_findings(findings, alpha) or findings
    shown = {}
    for test in sorted(candidates, key=lambda test: not test.leads_pictures):
        detail = findings[test].detail
        if detail is not None and test.same_picture_as not in shown:
            shown[test] = detail
    return dict(list(shown.items())[:_MOST_DETAILS])


def _rows(
    findings: Findings, alpha: float, pictured: Container[AuditTest[Any]]
) -> tuple[AuditRow, ...]:
    adjusted = holm([finding.pvalue for finding in findings.values()]).tolist()
    return tuple(
        AuditRow(
            label=test.label,
            meaning=test.meaning,
            finding=finding.words,
            pvalue=finding.pvalue,
            adjusted=its_adjusted,
            is_odd=its_adjusted <= alpha,
            is_pictured=test in pictured,
            label_terms=test.label_terms,
            meaning_terms=test.meaning_terms,
            finding_terms=finding.terms,
        )
        for (test, finding), its_adjusted in zip(findings.items(), adjusted, strict=True)
    )


def _table(rows: Sequence[AuditRow]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "pvalue": np.array([row.pvalue for row in rows], dtype=np.float64),
            "adjusted": np.array([row.adjusted for row in rows], dtype=np.float64),
            "odd": np.array([row.is_odd for row in rows], dtype=np.bool_),
            "finding": [row.finding for row in rows],
        },
        pd.Index([row.label for row in rows], name="test"),
    )


def _fewest_trials(tests: int, alpha: float) -> int:
    """Return how many records it takes to detect even a coin that always falls one way."""
    return math.ceil(math.log2(2 * max(tests, _USUAL_TESTS) / alpha))


def _verdict(
    outcome: AuditOutcome, records: Records, alerts: tuple[str, ...], alpha: float, seed: int
) -> Audit:
    findings = outcome.findings
    diagnosis = outcome.diagnosis
    notes = [*outcome.notes, *remarks_on(records)]
    fewest = _fewest_trials(len(findings), alpha)
    if diagnosis is not None:
        verdict = BIASED
    elif outcome.trials >= fewest:
        verdict = NO_BIAS_FOUND
    else:
        verdict = TOO_LITTLE_DATA
        notes.insert(0, f"It takes at least {fewest}, and thousands to see a subtle fault.")
    details = _details(findings, alpha)
    rows = _rows(findings, alpha, details)
    return Audit(
        verdict=verdict,
        pvalue=family_pvalue([finding.pvalue for finding in findings.values()]),
        table=_table(rows),
        diagnosis=diagnosis.fault.name if diagnosis else None,
        explanation=diagnosis.explanation if diagnosis else "",
        remedy=diagnosis.fault.remedy if diagnosis else "",
        could_miss=(*(fault.words for fault in outcome.could_miss), _NEVER_TESTED),
        intended=outcome.intended,
        order=outcome.order,
        details={test.label: detail for test, detail in details.items()},
        source=records.source,
        subject=outcome.subject,
        trials=outcome.trials,
        cards=records.cards.shape[1],
        notes=(*alerts, *notes),
        left_out=records.left_out,
        alpha=alpha,
        seed=seed,
        version=__version__,
        alerts=alerts,
        _rows=rows,
        _explanation_terms=diagnosis.terms if diagnosis else (),
        _could_miss_terms=tuple(term for fault in outcome.could_miss for term in fault.terms),
    )
