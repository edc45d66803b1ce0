"""Explaining each term once, next to where it first stands."""

from collections.abc import Iterable
from typing import TypeVar

from shufflestats.core.exhibits import Gallery, Note, pictures_among
from shufflestats.core.layout import Block, Bullets, Grid, Heading
from shufflestats.core.terms import Term, terms_in

Part = TypeVar("Part", bound=Block | Gallery)


class Glosses(Note):
    """Lines that explain the words of the block before them, such as the columns of a grid."""

    @classmethod
    def of(cls, terms: Iterable[Term]) -> "Glosses":
        """Return a line for each of some terms."""
        return cls("\n".join(map(str, terms)))


class FinePrint(Glosses):
    """What an answer must be read with, such as its standard. It stands even if it stood before."""


class Glossary:
    """Remembers what one reader has been told, so that nothing is explained twice."""

    def __init__(self, told: Iterable[str] = ()) -> None:
        self._told = set(told)

    def copy(self) -> "Glossary":
        """Return a glossary for a passage that the reader may skip."""
        return Glossary(self._told)

    def explained(self, parts: Iterable[Part], heading: str = "") -> list[Part | Glosses]:
        """Return `parts`, each followed by the glosses of the terms that are new in it.

        The terms of a `heading` wait for the part under it.
        """
        explained: list[Part | Glosses] = []
        for part in parts:
            if isinstance(part, Heading):
                heading = part.text
                explained.append(part)
                continue
            lines = []
            if isinstance(part, Glosses):
                untold = self._untold(part.splitlines())
                lines = part.splitlines() if isinstance(part, FinePrint) else untold
                # Those that the last part gave rise to follow the ones that were written for it.
                if explained and isinstance(explained[-1], Glosses):
                    lines += str(explained.pop()).splitlines()
            else:
                explained.append(part)
            lines += self._lines_for(f"{heading}\n{words_of(part)}")
            heading = ""
            if lines:
                explained.append(Glosses("\n".join(lines)))
        return explained

    def _untold(self, lines: list[str]) -> list[str]:
        """Return the lines that the reader has not had yet, and remember them."""
        untold = [line for line in dict.fromkeys(lines) if line not in self._told]
        self._told.update(untold)
        return untold

    def _lines_for(self, text: str) -> list[str]:
        """Return the glosses of the new terms in `text`, and of any that those use in turn."""
        lines = self._untold([str(term) for term in terms_in(text)])
        if not lines:
            return []
        return lines + self._lines_for("\n".join(lines))


def words_of(part: Block | Gallery) -> str:
    """Return all the text that a reader meets in one part."""
    match part:
        case Gallery():
            return "\n".join(picture.caption for picture in pictures_among(part.exhibits))
        case Grid():
            return "\n".join(cell for row in (part.header, *part.rows) for cell in row)
        case Bullets():
            return "\n".join([part.lead, *part.items])
        case Heading():
            return part.text
        case _:
            return part
