"""The glosses of the results that have no presenter yet."""

from collections.abc import Iterable

from shufflestats.core.layout import Note
from shufflestats.core.terms import Term


class Glosses(Note):
    """Lines that explain the words of the block before them, such as the columns of a grid."""

    @classmethod
    def of(cls, terms: Iterable[Term]) -> "Glosses":
        """Return a line for each of some terms."""
        return cls("\n".join(map(str, terms)))
