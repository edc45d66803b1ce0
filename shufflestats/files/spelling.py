"""From a cell as someone typed it to the name of a card."""

import re
import warnings
from ast import literal_eval
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Literal, TypeAlias

from shufflestats.cards import groups
from shufflestats.cards.names import are_labels_of_one_suit, card_code, joined_codes

Vocabulary: TypeAlias = Literal["playing", "number", "name"]

# Parts the items of a list that stands in one cell, as in JSON. Nobody can type it.
ITEM_MARK = "\x1f"
# What a logger puts before a line: a time, or tags such as [10:00:05] [INFO] [Deck 3]
LOG_PREFIX = (
    r"(?:\[(?=[^\[\]]{1,60}\])[^\[\]]*(?:\d:\d\d|\d{4}[-/]\d\d|(?i:info|debug|trace|log|deck|"
    r"shuffle|trial|run|game|hand|deal|round))[^\[\],]*(?:,\d{3})?\] *|"
    r"(?:[\w/.-]+[ T]){0,3}?\d\d?:\d\d:\d\d\S* +|INFO |DEBUG )+"
)

_SHORTEST_RIFFLE = 4
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060\x1a"
# A spreadsheet's ="7", and the apostrophe that keeps a cell from being a formula or a number.
_GUARDED = re.compile(r"""="(.*)"|'([-=+@].*|\d\S*)""")
_NUMBER = re.compile(r"\d{1,15}(?:(?:\.\d*|,(?!\d{3}$)\d+)(?:[eE]\+?\d\d?)?|[eE]\+\d\d?)?")
_MOMENT = re.compile(r"\d[-/.]\w+[-/.]\d|\d:\d\d|\b\d{1,2}\b.*\b(19|20)\d\d\b")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(('[^']*'|[^()]*)\)")
_DASHED_DATE = re.compile(r"\d{4}-\d\d?-\d\d?|\d\d?-\d\d?-\d{4}")
_BETWEEN_CARDS = re.compile(r"[\s,;|]+|(?<=[CDHScdhs♠-♧])[-/]")
_QUOTED = re.compile(r"""\s*('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")\s*(?:,|$|(?<=\s))""")


def bare(cell: str) -> str:
    """Return a cell without the spaces and invisible marks around it."""
    text = cell.strip().strip(_INVISIBLE).strip()
    guarded = _GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2] or "") if guarded else text


@lru_cache(maxsize=2**15)
def tidy(cell: str) -> str:
    """Return a bare cell, with a whole number such as 07 or 7.0 written plainly."""
    text = bare(cell)
    if _NUMBER.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number)) if number < 1e15 else text
    return text


@lru_cache(maxsize=2**15)
def folded(cell: str) -> str:
    """Return the name in a cell, without what people type in several ways, such as case."""
    return groups.folded(tidy(cell))


def loose_names(names: Iterable[str]) -> dict[str, str]:
    """Return the card of a known deck that each folded name means. A front face means its card."""
    names = list(names)
    fronts = {folded(name.partition(" // ")[0]): name for name in names}
    return fronts | {folded(name): name for name in names}


def is_riffle(cell: str) -> bool:
    """Tell whether a cell is a string of just two symbols."""
    parts = bare(cell).upper().split()
    return bool(parts) and len(parts[0]) >= _SHORTEST_RIFFLE and len(set("".join(parts))) == 2


def is_number(name: str) -> bool:
    """Tell whether a tidy name is a whole number."""
    return name.isascii() and name.isdecimal() and len(name) <= 15


def is_moment(name: str) -> bool:
    """Tell whether a cell looks like a date or a time."""
    return bool(_MOMENT.search(name))


@lru_cache(maxsize=2**15)
def playing_code(name: str) -> str | None:
    """Return the code of the playing card or joker that a tidy name spells, if it does.

    Examples
    --------
    >>> [playing_code(name) for name in ("ts", "Ten_of_Spades", "spades 10", "0S", "🂪", "land")]
    ['10S', '10S', '10S', '10S', '10S', None]
    """
    return card_code(name, even_words=True)


@lru_cache(maxsize=2**15)
def is_playing(cell: str) -> bool:
    """Tell whether a cell is a playing card or a joker."""
    return playing_code(tidy(cell)) is not None


@lru_cache(maxsize=2**15)
def is_numeral(cell: str) -> bool:
    """Tell whether a cell is a whole number."""
    return is_number(tidy(cell))


@lru_cache(maxsize=2**15)
def is_spelled_as_card(cell: str) -> bool:
    """Tell whether a cell is a playing card or a whole number."""
    return is_numeral(cell) or is_playing(cell)


def spelled(cell: str, vocabulary: Vocabulary) -> str:
    """Return the name of the card in a cell."""
    name = tidy(cell)
    return (vocabulary == "playing" and playing_code(name)) or name


def vocabulary_of(cells: Iterable[str]) -> Vocabulary:
    """Tell how the cards of some records are written. A name that is seen once may be a slip."""
    names = Counter[str]()
    for cell, count in Counter(cells).items():
        names[tidy(cell)] += count
    del names[""]
    cards = [name for name in names if playing_code(name)]
    if 2 * sum(names[name] for name in cards) > names.total():
        return "name" if are_labels_of_one_suit(cards) else "playing"
    others = [count for name, count in names.items() if not is_number(name)]
    numbers = sorted(count for name, count in names.items() if is_number(name))
    # Among ranks such as 9, 10 and J, the letters come as often as the numbers.
    are_slips = 2 * len(others) < len(numbers) and sum(others) <= max(names.total() / 20, 1)
    return "number" if numbers and (not others or are_slips) else "name"


def list_items(text: str) -> list[str]:
    """Return the items of a list as a program prints it, without their quotes."""
    text = _NUMPY_SCALAR.sub(r"\1", text) if "np." in text else text
    items = text[1:-1].split("', '")  # As Python prints plain names.
    if text[:1] == text[-1:] == "'" and text.count("'") == 2 * len(items) and "\\" not in text:
        return items
    quoted = list(_QUOTED.finditer(text)) if text.lstrip().startswith(("'", '"')) else []
    if quoted and sum(len(item[0]) for item in quoted) == len(text):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return [literal_eval(one[1]) if "\\" in one[1] else one[1][1:-1] for one in quoted]
    return text.split(",") if "," in text else text.split()


def unpacked(cell: str) -> list[str]:
    """Return the parts of a cell that may hold several cards, such as ``AS KH`` or ``AsKh``."""
    if ITEM_MARK in cell:
        return cell.strip(ITEM_MARK).split(ITEM_MARK)
    text = bare(cell)
    if text.startswith(("[", "(", "{")) and text.endswith(("]", ")", "}")):
        return list_items(text[1:-1])
    if playing_code(text):
        return [cell]
    if " " not in text and len(codes := joined_codes(text)) > 1:
        return codes
    parts = [part for part in _BETWEEN_CARDS.split(text) if part]
    if len(parts) == 1 and not _DASHED_DATE.fullmatch(text):
        parts = text.split("-")
    if 2 * sum(map(is_spelled_as_card, parts)) > len(parts):
        return parts
    return text.split(next((mark for mark in "|;," if mark in text), None))
