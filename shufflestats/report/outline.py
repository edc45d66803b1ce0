"""A stored report's blocks, grouped under their headings for the pages to lay out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Passage:
    """A heading, if any, and the blocks up to the next one.

    Attributes
    ----------
    anchor : str
        Its name in a link.
    heading, level, summary
        As in `Section`. A passage with a `summary` is folded away.
    links : dict
        For a ranking, the anchor of the fold on each of its routines.
    """

    anchor: str
    heading: str | None = None
    level: int = 2
    summary: str | None = None
    blocks: list[Mapping[str, Any]] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)

    @property
    def ranked(self) -> list[str]:
        """The routines of its ranking, if it has one."""
        # The stored rankings of an earlier release have bars, as "spans".
        grids = [block for block in self.blocks if "is_ranking" in block or "spans" in block]
        return [row[0] for grid in grids for row in grid["rows"]]


def outline(body: Iterable[Mapping[str, Any]]) -> list[Passage]:
    """Return the passages of a report. The first has no heading, and may be empty."""
    passages = [Passage("top")]
    for block in body:
        if block["type"] == "heading":
            anchor = f"part-{len(passages)}"
            passages.append(Passage(anchor, block["text"], block["level"], block.get("summary")))
        else:
            passages[-1].blocks.append(block)
    _link_rankings(passages)
    return passages


def _link_rankings(passages: list[Passage]) -> None:
    """Link each routine of a ranking to the first unclaimed fold of that heading."""
    folds = [passage for passage in passages if passage.summary is not None]
    for passage in passages:
        for routine in passage.ranked:
            if fold := next((one for one in folds if one.heading == routine), None):
                passage.links[routine] = fold.anchor
                folds.remove(fold)
