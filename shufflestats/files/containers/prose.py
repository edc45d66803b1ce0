"""Playing cards or numbers among other words, as in a log: ``INFO deck="[3 1 2]" took=4ms``."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, pairwise
from typing import TypeAlias

from shufflestats.files.sampling import commonest, have_stray_ends, most
from shufflestats.files.source import Origin, Row
from shufflestats.files.spelling import ITEM_MARK, is_numeral, is_playing, unpacked

_IsCard: TypeAlias = Callable[[str], bool]
_LETTER = r"""[^-\s,;|=\[\](){}<>"'`*:.!?+/&→]"""
# A date, a time and a number with a sign or a point are each one word. "And" only joins two.
_WORD = re.compile(
    r"(?<![\d/-])(\d+[-/]\w+[-/]\d+(?![-/]?\d)|\d+(?::\d\d)+"
    r"|(?:\d\d? [A-Z][a-z]{2,8},?|[A-Z][a-z]{2,8}\.? \d\d?,) (?:19|20)\d\d\b)"
    rf"|(?!and )((?:(?<![\w-])[-+])?(?<!\w){_LETTER}+(?:\.\w+)*(?:[+?*](?![\w*]))?)"
)
_LABEL = re.compile(r".*(?:[:.)\]] |: ?(?=\D)|[=>→] ?)")
_COMMENT = re.compile(r"^\s*(#(?!\d)|//).*|\s# (?!\d).*")
_LINES_JUDGED = 60
_CHARACTERS_JUDGED = 2_000


def _lists(line: str, is_card: _IsCard) -> tuple[str, list[list[str]]]:
    """Return the words before the cards, and each run of cards with like marks between them."""
    parts = _WORD.split(_COMMENT.sub("", line) if "#" in line or "//" in line else line)
    words = [moment or word for moment, word in zip(parts[1::3], parts[2::3], strict=True)]
    marks = list(map(str.strip, parts[3:-1:3]))
    for at in [at for at, mark in enumerate(marks) if at and mark.endswith(("and", "&"))]:
        marks[at] = marks[at - 1]
    fits = list(map(is_card, words))
    label = ""
    found: list[list[str]] = []
    start = taken = 0
    for (first, second, _), run in groupby(zip(fits, fits[1:], marks, strict=False)):
        end = start + len(list(run))
        start = max(start, taken)
        # Two numbers side by side are more often a date than a hand.
        if first and second and end - start > (is_card is not is_playing):
            label = label if found else " ".join(words[:start])
            found.append(words[start : end + 1])
            taken = end + 1
        start = end
    return label, found


def _are_apart(cells: list[str], lists: list[list[str]], is_card: _IsCard) -> bool:
    """Tell whether some cells give each list of cards whole, but for a label before the first."""
    parts = []
    for cell in [_LABEL.sub("", cells[0], 1), *cells[1:]]:
        items = [item.strip() for item in unpacked(cell)]
        is_list = len(items) > 1 and all(map(is_card, items))
        parts += items if is_list else cell.split() if is_playing(cell) else [cell.strip()]
    joined = ITEM_MARK.join(["", *parts, ""])
    return all(ITEM_MARK.join(["", *cards, ""]) in joined for cards in lists)


def _is_one_list(line: str, lists: list[list[str]]) -> bool:
    """Tell whether other names stand among the cards, as in ``2C, 9D, Fool, AS, KH``."""
    ends = ((re.escape(one[-1]), re.escape(other[0])) for one, other in pairwise(lists))
    return any(re.search(rf"\b{a}(\W++).*\w(?:\1){b}\b", line) for a, b in ends)


def cards_in_prose(head: list[str], cells_of: Callable[[str], list[str]]) -> _IsCard | None:
    """Return the test of a card, if parting lines into cells would leave cards stuck to words."""
    lines = [line[:_CHARACTERS_JUDGED] for line in head if line.strip()][:_LINES_JUDGED]
    words = [word for line in lines for _, word in _WORD.findall(line)]
    for is_card in (is_playing, is_numeral):
        found = [_lists(line, is_card)[1] for line in lines]
        if 2 * sum(map(len, chain(*found))) > sum(map(is_card, words)):
            break
    else:
        return None
    if is_card is is_numeral and have_stray_ends(list(chain(*found))):
        return None  # As in "Table 3,17,3,9".
    if most(_is_one_list(*pair) for pair in zip(lines, found, strict=True) if pair[1]):
        return None
    rows = [(cells_of(line), lists) for line, lists in zip(lines, found, strict=True) if lists]
    above = map(cells_of, lines[: found.index(rows[0][1])])
    if any(len(one) == len(rows[0][0]) > 1 and not any(map(is_numeral, one)) for one in above):
        return None  # Titles make it a table.
    return is_card if rows[1:] and most(not _are_apart(*row, is_card) for row in rows) else None


def prose_rows(
    head: list[str], rest: Iterable[str], is_card: _IsCard, origin: Origin
) -> Iterator[Row]:
    """Yield the label and the cards of each line. If lines have several lists, each is a cell."""
    are_several = commonest(filter(None, (len(_lists(line, is_card)[1]) for line in head))) > 1
    origin.notes.append("Left out the words around the cards.")
    for place, line in enumerate(chain(head, rest), 1):
        label, lists = _lists(line, is_card)
        cells = [ITEM_MARK + ITEM_MARK.join(one) for one in lists] if are_several else chain(*lists)
        yield Row(place, [f"{label}:", *cells] if label else [*cells] or [line.strip()])
