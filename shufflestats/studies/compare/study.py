"""`compare`: assess and analyze several routines on the same deck."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from shufflestats.analyzers.base import parse_analyzers
from shufflestats.cards.spec import has_repeats
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_TRIALS
from shufflestats.core.named import written_alike
from shufflestats.distance.assessment import CASUAL, SHARP, USUAL_THRESHOLD, Assessment, Criterion
from shufflestats.distance.counting import HIGHEST_BOUND, outcome_bits
from shufflestats.distance.interval import NO_WITNESS, Witness
from shufflestats.distance.ranking import Ranking
from shufflestats.distance.standards import by_standard
from shufflestats.distance.whole_deck import WholeDeckMeter
from shufflestats.engine.runner import Runner, checked_workers
from shufflestats.engine.streams import resolve_seed
from shufflestats.features.catalogue import WITNESS_FEATURES
from shufflestats.features.order import NEIGHBOURS_KEPT
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.notation import built_in_text
from shufflestats.stats.power import ALPHA
from shufflestats.studies.analyze.result import Analysis, build_analysis, unshadowed
from shufflestats.studies.common.battery import Battery, adjusted_pvalues, headline_of
from shufflestats.studies.common.request import blaming, takes
from shufflestats.studies.common.run import run_fields
from shufflestats.studies.common.setting import Setting
from shufflestats.studies.compare.request import CompareRequest
from shufflestats.studies.compare.result import CLEAR_DISTANCE, Bias, ComparedRoutine, Comparison

STANDARD_LINE_UP = (
    "fisher_yates",
    "riffle*3",
    "riffle*7",
    "riffle*10",
    "casino",
    "overhand*10",
    "hindu*10",
    "mash*7",
    "pile",
    "faro",
    "shelf",
    "wash",
)
_FAR_DISTANCE = 0.5 - 1e-6  # A bound of exactly a half comes out just below it.
_OWN_COLUMNS = ("routine", "distance", "witness", "verdict", "upper", "seen", "seconds")
_PILOT_DECKS_FOR_EACH_TRIAL = 2
_NEIGHBOURS_OF_AN_UNSHUFFLED_DECK = 0.9


@takes(CompareRequest)
def compare(request: CompareRequest) -> Comparison:
    """Set routines side by side, each with an interval for its distance from a fair shuffle.

    One routine is certainly better than another only where its upper bound lies below the other's
    lower one. The whole deck's bounds do not depend on `analyzers`. Each routine's figures are
    those that `analyze` gives for the same seed.

    Parameters
    ----------
    routines : list of str or Shuffle, optional
        By default a standard line-up: Fisher-Yates; 3, 7 and 10 riffles; the casino procedure;
        10 overhand and 10 Hindu shuffles; 7 mashes; a pile deal; a faro; a shelf machine; a wash.
    trials : int, default 10,000
        How many decks for each routine. More give tighter bounds. Up to half as many again are
        shuffled to pick the events that the bounds are measured on.
    deck, start, analyzers, rng, workers, executor
        As in `analyze`.
    game : str, optional
        Judge by what a game sees, such as ``"commander"`` or ``"holdem(players=6)"``. It brings its
        own deck, start and analyzers, and any of these that is given overrules it.
    standard : {"sharp", "casual"}, optional
        For a game: whether somebody remembers any two cards, which is the default, or nobody tries
        to. The result has the other standard's answer too.
    threshold : float, optional
        The distance that counts as enough: by default 0.02.
    move_seconds : dict, optional
        How long some moves take, such as ``{"mash": 3}``, in place of the assumed seconds.

    Returns
    -------
    Comparison
        Its table has a row for each routine, with those that are enough first.

    Examples
    --------
    >>> import shufflestats as ss
    >>> table = ss.compare(["mash*7", "riffle*7", "fisher_yates"], rng=1).table
    >>> print(table[["distance", "upper", "seen", "verdict"]].round(2).to_string(index_names=False))
                  distance  upper  seen         verdict
    fisher_yates      0.00   0.00  0.00   no bias found
    riffle*7          0.33   0.33  0.33  clearly biased
    mash*7            1.00   1.00  0.12   far from fair
    """
    return prepare(request)()


def prepare(request: CompareRequest) -> "CompareJob":
    """Check a request, and return the job that answers it."""
    setting = Setting.of(request.deck, request.start, request.game, request.move_seconds)
    spec = setting.spec
    with blaming("deck"):
        if has_repeats(spec) and not spec.kinds.any():
            raise ShuffleStatsError(
                f"all the cards of {spec} look alike, so no order can be told apart"
            )
    routines = request.routines
    samplers = _by_text(
        map(built_in_text, STANDARD_LINE_UP) if routines is None else routines, setting
    )
    if isinstance(request.analyzers, list):  # So that a plan can name the one at fault.
        for number, one in enumerate(request.analyzers, 1):
            with blaming("analyzers", number):
                setting.battery([one])
    with blaming("analyzers"):
        given = None if request.analyzers is None else parse_analyzers(request.analyzers)
        battery = setting.battery(given)
        # Analyzers only add columns, but those with readings take the place of a game's standards.
        can_judge = setting.game is not None and request.standard is None
        with_readings = [one for one in given or () if can_judge and one._readings(spec)]
        judges = setting.judges(with_readings or None)
        criterion = setting.criterion(judges, request.threshold, request.standard)
        if taken := set(battery.analyzers) & _own_columns(criterion):
            raise ShuffleStatsError(f"the table has its own {taken.pop()!r}; rename that analyzer")
    workers = checked_workers(request.workers)
    runner = Runner(request.trials, resolve_seed(request.rng), workers, request.executor)
    has_threshold = request.threshold is not None or setting.game is not None
    return CompareJob(setting, samplers, battery, criterion, runner, has_threshold)


def _own_columns(criterion: Criterion) -> set[str]:
    """Return the names in the table that are no analyzer's headline."""
    if criterion.is_whole_deck:
        return {*_OWN_COLUMNS, "threshold_verdict"}
    names = ("game", SHARP, CASUAL, *criterion.readings)
    columns = (f"{name}_{end}" for name in names for end in ("lower", "upper", "verdict"))
    return {*_OWN_COLUMNS, "binds", *columns}


def _by_text(
    routines: str | Shuffle | Iterable[str | Shuffle], setting: Setting
) -> dict[str, Sampler]:
    """Return the routines by the text of their rows: as typed, or else in the notation."""
    if isinstance(routines, Mapping):
        raise ShuffleStatsError("routines is a list, not a dict; each row is labelled by its text")
    several = isinstance(routines, Iterable) and not isinstance(routines, str)
    listed: Any = routines if several else [routines]
    samplers: dict[str, Sampler] = {}
    for number, routine in enumerate(listed, 1):
        with blaming("routines", number if several else None):
            sampler = setting.sampler(routine)
            text = " ".join(str(routine).split())
            if samplers.setdefault(text, sampler).written != sampler.written:
                raise written_alike("routines", text)
    if not samplers:
        raise ShuffleStatsError("routines is empty; leave it out to get the standard line-up")
    return samplers


@dataclass(frozen=True)
class CompareJob:
    """A checked request. Calling it measures every routine."""

    setting: Setting
    samplers: Mapping[str, Sampler]
    battery: Battery
    criterion: Criterion
    runner: Runner
    has_threshold: bool

    def __call__(self) -> Comparison:
        setting = self.setting
        has_game = setting.game is not None
        # One budget for the table: each row has a share for its bounds, its analyzers and any game.
        alpha = ALPHA / ((3 if has_game else 2) * len(self.samplers))
        whole_deck = Criterion() if has_game else self.criterion
        meter = WholeDeckMeter(whole_deck, self.runner, spec=setting.spec, start=setting.start)
        rows = [self._row(text, meter, alpha) for text in self.samplers]
        rows.sort(key=self._tie_break)
        assessments = [self._for_game(row, alpha) if has_game else row.assessment for row in rows]
        order = tuple(Ranking(self.criterion, tuple(assessments)).order)
        by_routine = {row.assessment.routine: row for row in rows}
        rows = [by_routine[one.routine] for one in order]
        table = pd.DataFrame(
            [_cells(row) | self._judged(one) for row, one in zip(rows, order, strict=True)],
            pd.Index([one.routine for one in order], name="routine"),
        )
        return Comparison(
            **run_fields(setting.spec, self.runner, setting.start),
            table=table,
            analyses={row.assessment.routine: row.analysis for row in rows},
            resolution=meter.resolution(alpha),
            game=setting.game_text,
            standard=self.criterion.standard or None,
            threshold=self.criterion.threshold if self.has_threshold else None,
            _ranking=Ranking(self.criterion, order),
            _rows=tuple(rows),
            _setting=setting,
            _has_own_analyzers=not self.battery.is_default,
        )

    def _judged(self, one: Assessment) -> dict[str, object]:
        """Return the cells that say whether a routine is enough, if that was asked."""
        if self.setting.game is not None:
            return _game_cells(self.criterion, one)
        return {"threshold_verdict": one.verdict.value} if self.has_threshold else {}

    def _row(self, text: str, meter: WholeDeckMeter, alpha: float) -> ComparedRoutine:
        sampler = self.samplers[text]
        found = meter.inspect(sampler, alpha, self.battery)
        analysis = build_analysis(
            text, sampler.written, self.battery, found.tallies, self.runner, sampler.start
        )
        interval, lower = found.assessment.interval, found.assessment.lower
        witness = (interval.flaw if interval.flaw.value > 0 else interval.lower).witness
        if lower >= _FAR_DISTANCE:
            is_unshuffled = _keeps_the_order(sampler, found.training_readings)
            bias = Bias.UNSHUFFLED if is_unshuffled else Bias.FAR
        elif lower >= CLEAR_DISTANCE:
            bias = Bias.CLEAR
        elif interval.flaw.value > 0 or lower > USUAL_THRESHOLD:
            bias = Bias.SOME
        # Analyzers tell repeated cards apart, so they may see a bias that no player could.
        elif unshadowed(analysis).pvalue <= alpha and not has_repeats(sampler.spec):
            bias, witness = Bias.SOME, _strongest_test(analysis)
        else:
            bias = Bias.NONE_FOUND if meter.resolution(alpha) < 1 else Bias.TOO_FEW_TRIALS
            witness = NO_WITNESS
        assessment = replace(found.assessment, routine=text)
        return ComparedRoutine(sampler.written, assessment, analysis, bias, witness)

    def _tie_break(self, row: ComparedRoutine) -> tuple[int, float]:
        """Order the rows that their bounds leave level: the less biased, then the more random."""
        return list(Bias).index(row.bias), -outcome_bits(self.samplers[row.assessment.routine])

    def _for_game(self, row: ComparedRoutine, alpha: float) -> Assessment:
        trials = min(_PILOT_DECKS_FOR_EACH_TRIAL * self.runner.trials, MAX_TRIALS)
        meter = self.setting.meter(self.criterion, replace(self.runner, trials=trials))
        text = row.assessment.routine
        found = meter.assess(self.samplers[text], alpha)
        return replace(
            found, routine=text, beside=found.beside and replace(found.beside, routine=text)
        )


def _cells(row: ComparedRoutine) -> dict[str, object]:
    one = row.assessment
    # Distances that differ only by rounding, at the very top, count as equal.
    lower = min(one.lower, HIGHEST_BOUND)
    results = unshadowed(row.analysis).results
    return {
        "distance": lower,
        "witness": row.witness.label,
        "verdict": row.bias.value,
        **{key: headline_of(key, result).value for key, result in results.items()},
        "upper": one.upper if math.isnan(one.exact) else lower,
        "seen": min(one.interval.seen.value, lower),
        "seconds": one.seconds,
    }


def _game_cells(criterion: Criterion, one: Assessment) -> dict[str, object]:
    cells = {"game_lower": one.lower, "game_upper": one.upper, "game_verdict": one.verdict.value}
    for standard, its_own in by_standard(criterion, one).items():
        ends = {"lower": its_own.lower, "upper": its_own.upper, "verdict": its_own.verdict.value}
        cells |= {f"{standard}_{name}": value for name, value in ends.items()}
    return {**cells, **one.check_columns()}


def _strongest_test(analysis: Analysis) -> Witness:
    results = unshadowed(analysis).results
    pvalues = adjusted_pvalues(results)
    key = min(pvalues, key=pvalues.__getitem__)
    return Witness(f"{key} test", terms=headline_of(key, results[key])._terms)


def _keeps_the_order(sampler: Sampler, readings: Ints) -> bool:
    """Tell from the witnesses' `readings` if a routine hides the order no better than a cut."""
    never_varies = (readings == readings[:, :1]).all()
    if never_varies or outcome_bits(sampler) <= math.log2(sampler.n):
        return True
    if has_repeats(sampler.spec):
        return False
    neighbours = readings[WITNESS_FEATURES.index(NEIGHBOURS_KEPT)].mean()
    return bool(neighbours >= _NEIGHBOURS_OF_AN_UNSHUFFLED_DECK * (sampler.n - 1))
