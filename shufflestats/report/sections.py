"""Results into a `Report`: the answer first, then each result, then the method."""

import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from shufflestats.core.document import Document, Section
from shufflestats.core.layout import Note
from shufflestats.core.version import __version__
from shufflestats.report.curves import CurveCache
from shufflestats.report.draft import Draft
from shufflestats.report.routine_sections import routine_sections
from shufflestats.report.stored import FORMAT, Report, from_data
from shufflestats.result import Presenter, Result, presenter_of
from shufflestats.studies.compare.presenter import ComparisonPresenter


def report_of(
    results: Sequence[Result],
    curves: CurveCache | None,
    title: str | None = None,
    description: str = "",
    plan: Mapping[str, Any] | None = None,
) -> Report:
    """Return the report of some results, which get any further curves from `curves`."""
    presenters = _presenters(results)
    documents = [presenter.document() for presenter in presenters]
    seeds = list(dict.fromkeys(vars(result)["seed"] for result in results))
    versions = {
        "shufflestats": __version__,
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "scipy": version("scipy"),
    }
    sections = [
        # Each answer has its own fine print, since their standards of enough may differ.
        Section("The answer", [part for document in documents for part in document.opening]),
        *(document.overview for document in documents if document.overview is not None),
        *(section for document in documents for section in document.sections),
        *(
            section
            for presenter in presenters
            if isinstance(presenter, ComparisonPresenter)
            for section in routine_sections(presenter, curves)
        ),
        _method(documents, seeds, versions),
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
    report = Report(title or presenters[0].title, draft.tables, metadata, FORMAT, tuple(draft.body))
    return from_data(report.to_dict())  # So that it is drawn just as it would be when loaded.


def _presenters(results: Sequence[Result]) -> list[Presenter[Any]]:
    """Return a presenter for each result, or for each run of results that share a document."""
    groups: list[list[Result]] = []
    for result in results:
        is_alike = groups and type(groups[-1][0]) is type(result)
        if is_alike and presenter_of(groups[-1][0]).shares_document_with(result):
            groups[-1].append(result)
        else:
            groups.append([result])
    count_by_class = Counter(map(type, results))
    return [presenter_of(first, rest, count_by_class[type(first)] > 1) for first, *rest in groups]


def _method(
    documents: Sequence[Document], seeds: list[int], versions: Mapping[str, str]
) -> Section:
    paragraphs = dict.fromkeys(part for document in documents for part in document.method)
    made_with = ", ".join(f"{name} {number}" for name, number in versions.items())
    note = Note(f"Seed {', '.join(map(str, seeds))}. Made with {made_with}.")
    return Section("Method", [*paragraphs, note])
