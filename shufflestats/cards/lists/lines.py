"""One line of a decklist in text: a heading, or some copies of a card."""

import re
from typing import NamedTuple

from shufflestats.cards.groups import singular
from shufflestats.cards.lists.entries import (
    COMMANDER,
    COMPANION,
    MAIN,
    SIDEBOARD,
    LineError,
    ListedCard,
    checked_entry,
)
from shufflestats.core.errors import shown

# Every word in these tables is folded and singular.
CARD_TYPES = frozenset(
    (
        *("land", "spell", "creature", "instant", "sorcery", "artifact", "enchantment"),
        *("planeswalker", "battle", "pokemon", "trainer", "energy", "monster", "trap"),
    )
)
_BOARDS_OF_CATEGORIES = {
    "sideboard": SIDEBOARD,
    "commander": COMMANDER,
    "companion": COMPANION,
    "maybeboard": "maybeboard",
}
_BOARDS_OF_HEADINGS = {
    **_BOARDS_OF_CATEGORIES,
    **dict.fromkeys(("deck", "main", "main deck", "maindeck", "mainboard", "main board"), MAIN),
    **dict.fromkeys(("side", "side board", "side deck", "sb"), SIDEBOARD),
    **dict.fromkeys(("maybe", "maybe board", "considering"), "maybeboard"),
    **dict.fromkeys(("extra", "extra deck"), "extra deck"),
    **{word: f"{word}s" for word in ("token", "sticker", "attraction", "plane", "scheme")},
}
_COMMENT = re.compile(r"(?://|#)[/#\s]*")
_HEADING = re.compile(
    r"""(?:[0-9]+\ )?(?P<word>[^\W\d_][^:(\[]*?)
        (?:\ ?[-:]?\ ?[(\[]?(?P<size>[0-9]+)(?:\ cards?)?[)\]]?)?\ ?:?""",
    re.VERBOSE | re.IGNORECASE,
)
_TOTAL = re.compile(r"total(?: cards)? ?[-:]? ?([0-9]+)|([0-9]+) cards(?: total)?", re.IGNORECASE)
# Only a small x may stand apart from the count, since a name can begin with the word X.
_COUNT = re.compile(r"(?:\* )?(?P<side>(?i:SB): ?)?(?P<copies>[0-9]+)(?:[xX×]| [x×])? (?P<rest>.+)")
_MARK_AT_THE_END = re.compile(
    r"""\ ?(?:\[(?P<categories>[^\[\]]*)\]
           |\^[^^]*\^
           |\*(?P<flag>[A-Za-z]+)\*
           |\ <[^<>]*>
           |\ \((?:F|foil)\)
           |\ \#!?(?P<tag>[^\s\#][^\#\[\]*^]*))$""",
    re.VERBOSE,
)
# A set is in one case, or has a number after it. So "Hazmat Suit (Used)" is all name.
_PRINTING = re.compile(
    r""" \ \((?:[A-Z0-9_]{2,8}|[a-z0-9_]{2,6})\)$
       | \ \([\w-]{0,10}\)\ [^\s(]*[0-9]\S*(?:\ //.*)?$
       | \ \([A-Z0-9_]{2,8}\)\ [^\s(]+$
       | ^\[[\w:]{0,12}\]\ """,
    re.VERBOSE,
)
_SET_IN_PARENTHESES = re.compile(r" \([a-z0-9]{2,6}\)", re.IGNORECASE)
_SET_IN_BRACKETS = re.compile(r"[A-Z0-9]{2,3}(?:[:#]\S+)?|(?=.*[0-9])[A-Z0-9]{4,5}")
# Basic energy may have the set "Energy", or none: "Fire Energy Energy 2" and "Fire Energy 2".
POKEMON_PRINTING = re.compile(
    r"(?: [A-Z][A-Z0-9-]{1,7}|(?<= Energy)(?: Energy)?) [A-Z]{0,4}[0-9]+[a-z]?(?: PH)?$"
)
_NOT_A_NAME = re.compile(
    r""" [,;]\ ?[0-9]{1,2}[xX]?\ \D          # several lines in one
       | ^[0-9]+[\ ,;][0-9\ ,;]*$           # a row of numbers
       | ^of\                               # a playing card, such as 2 of clubs
       | [\[\]^] | \*\w+\*                  # a mark that is broken or out of place
       | \ \(\w{2,6}\)\ \S*[0-9]\S*\ \S     # words after a set and its number""",
    re.VERBOSE,
)


class ListHeading(NamedTuple):
    """The start of a `board`, such as the sideboard; or, with no board, of the group `word`."""

    word: str
    board: str | None

    @property
    def is_known(self) -> bool:
        """Whether the word is a usual heading, and so is no card or remark."""
        return self.board is not None or singular(self.word) in CARD_TYPES


def is_comment(line: str) -> bool:
    """Tell whether a line begins as a comment does. It may be a heading all the same."""
    return _COMMENT.match(line) is not None


def total_in(line: str) -> int | None:
    """Return how many cards a line says that the list has, if that is all it says."""
    total = _TOTAL.fullmatch(line)
    return int(total[1] or total[2]) if total else None


def heading_in(line: str) -> ListHeading | None:
    """Return the heading that a line is: a usual one, or any word with a colon or a size."""
    parts = _HEADING.fullmatch(_COMMENT.sub("", line, count=1) if is_comment(line) else line)
    if parts is None:
        return None
    heading = ListHeading(parts["word"], _BOARDS_OF_HEADINGS.get(singular(parts["word"])))
    if is_comment(line):
        return heading if heading.is_known else None
    if line[0].isdigit():
        return None
    has_size = parts["size"] is not None and line.endswith(")")
    return heading if heading.is_known or has_size or line.endswith(":") else None


def could_be_heading(name: str) -> bool:
    """Tell whether a count before this name could be the size of a section, as in "24 Lands"."""
    word = singular(name.split()[0])
    is_plural = name.split()[0].lower().endswith("s")
    is_types = word in CARD_TYPES and is_plural and (" " not in name or " and " in name)
    return is_types or singular(name) in (*_BOARDS_OF_CATEGORIES, "other spell", "main deck")


def entry_in(line: str, number: int) -> ListedCard | None:
    """Return the cards that a line names, or None if it does not begin with a count."""
    parts = _COUNT.fullmatch(line)
    if parts is None:
        return None
    name, _, comment = parts["rest"].partition(" # ")
    categories = [COMMANDER] if "!commander" in comment.lower() else []  # As Deckstats marks one.
    while mark := _MARK_AT_THE_END.search(name):
        categories = _categories_of(mark) + categories
        name = name[: mark.start()]
    name = _PRINTING.sub("", name)
    if _NOT_A_NAME.search(name):
        raise LineError(number, f"{shown(line)} is not one count and one card's name")
    entry = checked_entry(number, parts["copies"], name, SIDEBOARD if parts["side"] else MAIN)
    for category in categories:
        word = category.partition("{")[0].strip()
        if singular(word) in _BOARDS_OF_CATEGORIES:
            entry.board = _BOARDS_OF_CATEGORIES[singular(word)]
        elif "{nodeck}" in category.lower():
            entry.board = f"category {shown(word)}"
        elif word:
            entry.groups += (word,)
    return entry


def _categories_of(mark: re.Match[str]) -> list[str]:
    """Return the categories that a mark after a name gives; a foil, a set or a label has none."""
    if mark["categories"]:
        # After a set in parentheses, a short word in capitals is a category, such as [ETB].
        follows_set = _SET_IN_PARENTHESES.search(mark.string[: mark.start()])
        if follows_set or not _SET_IN_BRACKETS.fullmatch(mark["categories"]):
            return mark["categories"].split(",")
    if mark["tag"] and not mark["tag"].isdigit():
        return [mark["tag"]]
    if mark["flag"] == "CMDR":
        return [COMMANDER]
    return []
