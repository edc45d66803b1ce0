"""The curves of one report, each simulated once however many sections show it."""

from shufflestats.studies.mixing.result import Mixing
from shufflestats.studies.mixing.study import MeasureJob, MixingJob


class CurveCache:
    """Runs a job of `mixing` when it is first asked for, and keeps the result."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        # A list, not a dict, since a user's model need not be hashable.
        self._known: list[tuple[object, Mixing]] = []

    def result(self, job: MixingJob) -> Mixing:
        """Return the job's result, or an earlier one of the same question that goes as far."""
        meter = job.meter
        # A curve is labelled with its routine and deck as written, so their text counts too.
        labels = str(job.sampler.written), str(job.setting.spec), meter.criterion.title
        judged = (
            job.judges.analyzers,
            meter.criterion.threshold,
            meter.criterion.is_classic_mark,
            meter.criterion.standard,
            meter.use_exact,
            (job.measure, job.threshold) if isinstance(job, MeasureJob) else None,
        )
        key = (labels, judged, job.sampler.written, job.setting, meter.runner, job.steps[-1])
        for known, result in self._known:
            if known == key and len(result.table) >= job.steps[0]:
                return result
        self._known.append((key, job()))
        return self._known[-1][1]
