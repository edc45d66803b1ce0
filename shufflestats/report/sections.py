"""Results into a `Report`: the answer first, then each result, then the method."""

import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from shufflestats.core.exhibits import Chapter, Note, Section
from shufflestats.core.glosses import FinePrint
from shufflestats.core.layout import Block
from shufflestats.core.version import __version__
from shufflestats.report.draft import Draft
from shufflestats.report.stored import FORMAT, Report, from_data
from shufflestats.studies.curve_cache import CurveCache
from shufflestats.studies.reportable import Reportable, ReportContext


def report_of(
    results: Sequence[Reportable],
    curves: CurveCache | None,
    title: str | None = None,
    description: str = "",
    plan: Mapping[str, Any] | None = None,
) -> Report:
    """Return the report of some results, which get any further curves from `curves`."""
    chapters = _chapters(results, curves)
    seeds = list(dict.fromkeys(result.seed for result in results))
    versions = {
        "shufflestats": __version__,
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "scipy": version("scipy"),
    }
    sections = [
        _answer(chapters),
        *(section for chapter in chapters for section in chapter.overview),
        *(section for chapter in chapters for section in chapter.sections),
        *(section for chapter in chapters for section in chapter.appendix),
        _method(chapters, seeds, versions),
    ]
    draft = Draft()
    draft.add(description)
    for section in sections:
        draft.add_section(section)
    metadata = {
        "seed": seeds[0],
        "seeds": seeds,
        "version": __version__,
        "versions": versions,
        "plan": plan,
    }
    report = Report(title or chapters[0].title, draft.tables, metadata, FORMAT, tuple(draft.body))
    return from_data(report.to_dict())  # So that it is drawn just as it would be when loaded.


def _chapters(results: Sequence[Reportable], curves: CurveCache | None) -> list[Chapter]:
    """Return a chapter for each result, or for each run of results that share one."""
    groups: list[list[Reportable]] = []
    for result in results:
        if groups and groups[-1][0].shares_chapter_with(result):
            groups[-1].append(result)
        else:
            groups.append([result])

    count_by_class = Counter(map(type, results))
    chapters = []
    for group in groups:
        is_one_of_several = count_by_class[type(group[0])] > 1
        chapters.append(group[0].declare_chapter(ReportContext(group, is_one_of_several, curves)))
    return chapters


def _answer(chapters: Sequence[Chapter]) -> Section:
    """Return each answer over its own fine print, since their standards of enough may differ."""
    blocks: list[Block] = []
    for chapter in chapters:
        blocks += [*chapter.answer, FinePrint("\n".join(chapter.fine_print))]
    return Section("The answer", blocks)


def _method(chapters: Sequence[Chapter], seeds: list[int], versions: Mapping[str, str]) -> Section:
    paragraphs = dict.fromkeys(text for chapter in chapters for text in chapter.method)
    made_with = ", ".join(f"{name} {number}" for name, number in versions.items())
    note = Note(f"Seed {', '.join(map(str, seeds))}. Made with {made_with}.")
    return Section("Method", [*paragraphs, note])
