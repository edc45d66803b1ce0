"""The one document in which a result is presented: in the terminal, a notebook or a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeAlias

from shufflestats.core.exhibits import Gallery, Picture
from shufflestats.core.interface import Interface
from shufflestats.core.layout import Answer, Block, Bullets, Grid, Heading, Note
from shufflestats.core.terms import Term


class Remark(str):
    """A note on a result that is too long for the first screen, where its `brief` stands, if any.

    Any other note may change how the answer is read, and so stands there whole.
    """

    brief: str

    def __new__(cls, text: str, brief: str = "") -> Self:
        """Return `text`, with what stands for it on the first screen."""
        remark = super().__new__(cls, text)
        remark.brief = brief
        return remark


def briefly(notes: Iterable[str]) -> list[str]:
    """Return what the first screen says of some notes. Those that stand whole come first."""
    notes = sorted(notes, key=lambda note: isinstance(note, Remark))
    return [note.brief if isinstance(note, Remark) else note for note in notes]


def in_full(notes: Iterable[str]) -> Note:
    """Return those of some notes that `briefly` cuts short or leaves out."""
    return Note("\n".join(note for note in notes if isinstance(note, Remark)))


class Glosses:
    """The terms that the block before it uses. Those that are new to the reader are explained."""

    def __init__(self, *terms: Term) -> None:
        self.terms = terms


Part: TypeAlias = Block | Gallery | Glosses


@dataclass(frozen=True)
class Section:
    """A heading, and the details that come under it. A report's title is level 1.

    A report folds the parts away behind the heading and any `summary`. A ranking's row for the
    routine of that heading links to it.
    """

    heading: str
    parts: Sequence[Part] = ()
    level: int = 2
    summary: str = ""


@dataclass(frozen=True)
class Document:
    """All that is said of a result.

    The first screen has the `answer`, one `table` and the `closing`, in about 150 words. A notebook
    and a report add the `picture`. The rest is one step away.

    Attributes
    ----------
    answer : Answer
        What to do or to believe, in the reader's own words.
    table : Grid or Bullets, optional
    closing : sequence of str
        Short sentences on what was run and assumed.
    picture : Picture, optional
        The main one. A report shows it once, even if a section has it too.
    terms : sequence of Term
        The terms that the first screen uses.
    sections : sequence of Section
        The details.
    method : sequence of paragraphs
        How the figures were made. A report prints one that several results give only once.
    source : str
        The file, function or command that it is about, if any.
    """

    answer: Answer
    table: Grid | Bullets | None = None
    closing: Sequence[str] = ()
    picture: Picture | None = None
    terms: Sequence[Term] = ()
    sections: Sequence[Section] = ()
    method: Sequence[str | Glosses] = ()
    source: str = ""

    def first_screen(self, way_to_more: str = "") -> list[Block]:
        """Return the answer, the table and the closing, which ends on any `way_to_more`."""
        more = f"More: {way_to_more}" if way_to_more and self.rest() else ""
        closing = Note(f"{' '.join(filter(None, self.closing))}\n{more}".strip())
        answer = replace(self.answer, lines=list(filter(None, self.answer.lines)))
        return [block for block in (answer, self.table, closing) if block]

    def rest(self) -> list[Block]:
        """Return all the words that the first screen leaves out, with each term explained once."""
        parts: list[Part] = [Glosses(*self.terms)]
        for section in [*self.sections, Section("Method", self.method)]:
            if any(part and not isinstance(part, Gallery) for part in section.parts):
                parts += [section.heading and Heading(section.heading), *section.parts]
        return Glossary().blocks(parts)

    def worded_for(self, interface: Interface, verbatim: Iterable[str] = ()) -> Document:
        """Return this document with its options named as in an `interface`, but for `verbatim`."""
        worded = partial(interface.worded, verbatim=[self.source, *verbatim])

        def reworded(part: Part) -> Part:
            if isinstance(part, Note):
                return Note(worded(part))
            return worded(part) if isinstance(part, str) else part

        return replace(
            self,
            answer=Answer(
                worded(self.answer.verdict), list(map(worded, self.answer.lines)), self.answer.tone
            ),
            closing=list(map(worded, self.closing)),
            sections=[replace(one, parts=list(map(reworded, one.parts))) for one in self.sections],
        )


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
