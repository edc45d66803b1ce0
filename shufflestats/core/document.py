"""The one document in which a result is presented: in the terminal, a notebook or a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from shufflestats.core.exhibits import Gallery
from shufflestats.core.layout import Block, Note
from shufflestats.core.terms import Term


class Glosses:
    """The terms that the block before it uses. Those that are new to the reader are explained."""

    def __init__(self, *terms: Term) -> None:
        self.terms = terms


Part: TypeAlias = Block | Gallery | Glosses


@dataclass(frozen=True)
class Section:
    """A heading of a report, and what comes under it. The report's title is level 1.

    With a `summary`, the parts are folded away behind that and the heading. A ranking's row for
    the routine of that heading links to it.
    """

    heading: str
    parts: Sequence[Part] = ()
    level: int = 2
    summary: str | None = None


@dataclass(frozen=True)
class Document:
    """All that is said of a result.

    The terminal and a notebook show the `answer`, and then the words and grids of the `sections`.
    A report has room for the headings, the pictures, the `overview` and the `method` too.

    Attributes
    ----------
    answer : sequence of blocks
        What comes first. A report gathers every result's under "The answer".
    fine_print : sequence of str
        What the answer must be read with, such as what "enough" means.
    terms : sequence of Term
        The terms that those two use.
    overview : Section, optional
        A short ranking, which a report sets beside the answer.
    sections : sequence of Section
        The details.
    method : sequence of blocks
        Paragraphs for a report's "Method". One that several results give is printed once.
    """

    answer: Sequence[Block]
    fine_print: Sequence[str] = ()
    terms: Sequence[Term] = ()
    overview: Section | None = None
    sections: Sequence[Section] = ()
    method: Sequence[str | Glosses] = ()

    @property
    def opening(self) -> list[Part]:
        """The answer, over its fine print."""
        return [*self.answer, Note("\n".join(self.fine_print)), Glosses(*self.terms)]

    def blocks(self) -> list[Block]:
        """Return what the terminal and a notebook show."""
        details = [part for section in self.sections for part in section.parts]
        return Glossary().blocks([*self.opening, *details])


class Glossary:
    """Remembers which terms one reader has been told, so that none is explained twice."""

    def __init__(self, told: Iterable[Term] = ()) -> None:
        self._told = set(told)

    def copy(self) -> Glossary:
        """Return a glossary for a passage that the reader may skip."""
        return Glossary(self._told)

    def explained(self, parts: Iterable[Part]) -> list[Block | Gallery]:
        """Return `parts` with a note on the new terms of each `Glosses`, and no empty paragraph."""
        explained: list[Block | Gallery] = []
        for part in parts:
            if isinstance(part, Glosses):
                lines = [str(term) for term in self._new(part.terms)]
                if lines and explained and isinstance(explained[-1], Note):
                    lines.insert(0, str(explained.pop()))
                part = Note("\n".join(lines))
            if part != "":
                explained.append(part)
        return explained

    def blocks(self, parts: Iterable[Part]) -> list[Block]:
        """Return the `explained` parts without their pictures."""
        return [part for part in self.explained(parts) if not isinstance(part, Gallery)]

    def _new(self, terms: Iterable[Term]) -> list[Term]:
        """Return the terms not told yet, then those that they use in turn; and remember them."""
        new = [term for term in dict.fromkeys(terms) if term not in self._told]
        self._told.update(new)
        return new + self._new(used for term in new for used in term.uses) if new else []
