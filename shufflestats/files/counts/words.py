"""What cells say: numbers, titles, summaries, and the names of cards."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile

from shufflestats.cards.names import RANK_SPELLINGS, SUIT_SPELLINGS, card_code
from shufflestats.files.tally import Side

COUNT_TITLE = re.compile(
    r"(?i)(\w+[ _])?(counts?|cnt|times|freq(uency)?|occurr?ences|observed|actual|hits)([ _]\D*)?|n"
)
_PHRASE = r"(?i)(.*[\W_])?({})([\W_]+(of|per|each|for|is|count|value|cards?|run|stat\w*|m?s))*\W*"
TOTAL = re.compile(
    _PHRASE.format("totals?|sums?|trials|iterations|runs|shuffles|samples|simulations") + "|all"
)
# Numbers that were worked out from the counts, or that describe the run.
DERIVED = re.compile(
    _PHRASE.format(
        r"expected|ideal|mean|average|avg|std|stdd?ev|deviation|variance|diff(erence)?|seed|"
        r"(chi|χ|x)\W?(2|²|sq\w*)|p\W?val(ue)?|df|freedom|percent(age)?|pct|share|proportion|"
        r"prob(ability)?|ratio|cumulative|elapsed"
    )
    + "|.*%.*"
)
# Summaries that may as well be the name of a card or a song.
MAYBE_DERIVED = re.compile(
    _PHRASE.format(
        "min(imum)?|max(imum)?|range|spread|median|error|time|took|size|cards|"
        "items|players|deck|version|run|test|experiment|round"
    )
    + "|n"
)
RANGE = re.compile(r"\d+ ?(-|\u2013|\.\.|to) ?\d+|\d+(\+| or \w+)|[<>≤≥]=? ?\d+")
# In 1.008 the point may part the thousands.
POINT_OR_THOUSANDS = re.compile(r"[1-9]\d?\d?(\.\d{3})+")
_WHOLE = re.compile(r"(\d{1,40}|[1-9]\d?\d?([,_'\u2019]\d{3}){1,9})(\.0*)?|\d(\.\d+)?[eE]\+?\d\d?")
_NUMBER = re.compile(r"[-+\u2212]?(\d[\d,]*\.|\d+,|\.)?\d{1,40}([eE][-+]?\d+)?%?|nan|NaN|NA")
_SIDES: dict[Side, str] = {
    "position": r"pos|positions?|places?|slots?|seats?",
    "card": r"cards?|items?|values?|elements?|names?|songs?|tracks?|players?|balls?",
}
# What one card of an order may be, the coarsest first: "Ann Lee, Bo", "a-b", "a b", "ASKH", "ab".
_CARD_PATTERNS = (
    r"(?:10|[2-9TJQKA]) ?[CDHScdhs♠-♧]",
    r"[^\s,;|>→](?:(?! - )[^,;|>→])*(?<! )",
    r"[^\s_/<-](?:[^_/<-]*[^\s_/<-])?",
    r"[^\s,]+",
    r"(?<![A-Za-z])[A-Za-z]+\d+|[A-Z][a-z]+|0[1-9]",
    r"[^\s,.:;/_<>|-]\ufe0f?",
)


class Proof(IntEnum):
    """How well a reading is borne out. A stronger one beats any weaker one."""

    NOTHING = 0
    LIKE_LINES = 1
    BARE_LINE = 2
    LABELLED_LINE = 3
    PART_OF_TABLE = 4
    ORDERS = 5
    WHOLE_TABLE = 6


@dataclass
class NoReadingError(Exception):
    """Why a proposal is no reading. It also rules out the readings weaker than its `proof`."""

    problem: str
    place: int | None = None
    proof: Proof = Proof.LIKE_LINES


@lru_cache(maxsize=2**14)
def whole(text: str) -> int | None:
    """Return the whole number that some text spells, unless that is in doubt.

    Examples
    --------
    >>> [whole(text) for text in ("1,008", "1008.0", "1e6", "1.000", "10%")]
    [1008, 1008, 1000000, None, None]
    """
    if not _WHOLE.fullmatch(text) or POINT_OR_THOUSANDS.fullmatch(text):
        return None
    number = Decimal(re.sub(r"[,_'\u2019]", "", text))
    return int(number) if number == int(number) else None


def wholes(texts: Sequence[str]) -> list[int]:
    """Return the whole numbers that some texts spell, or none unless they all do."""
    numbers = [number for number in map(whole, texts) if number is not None]
    return numbers if len(numbers) == len(texts) else []


@lru_cache(maxsize=2**14)
def is_number(text: str) -> bool:
    """Tell whether some text is one number, of any kind."""
    return any(one.fullmatch(text) for one in (_WHOLE, _NUMBER, POINT_OR_THOUSANDS))


def numbering(texts: Sequence[str]) -> int:
    """Grade different numbers as labels: 2 for having no gap, and 1 for starting at 0 or 1."""
    numbers = wholes(texts)
    if len(set(numbers)) < max(len(texts), 2):
        return 0
    return 2 * (max(numbers) - min(numbers) < len(numbers)) + (min(numbers) <= 1)


def is_summary(label: str) -> bool:
    """Tell whether a label calls its number a total, a mean or the like."""
    return bool(TOTAL.fullmatch(label) or DERIVED.fullmatch(label))


def is_card(label: str) -> bool:
    """Tell whether a label names a playing card, a rank or a suit."""
    is_part = label.lower() in RANK_SPELLINGS or label.lower() in SUIT_SPELLINGS
    return is_part or card_code(label, even_words=True) is not None


def is_symbol(word: str) -> bool:
    """Tell whether a word is a letter, a number or a playing card, and so can be no caption."""
    return (len(word) == 1 and word != "x") or word.isdecimal() or is_card(word)


def form_of(label: str) -> str:
    """Return what the labels of one series share: Card 1 and Card 2, a and b, or abc and cab."""
    if len(label) == 1 and label.isalpha() and label != "n":
        return "a"
    return "".join(sorted(re.sub(r"\d+(st|nd|rd|th)?", "0", label)))


def side_called(title: str) -> Side:
    """Return what a title such as "Position" says that the labels are, if it says one thing."""
    words = title.replace("_", " ").lower()
    sides = [side for side, pattern in _SIDES.items() if re.search(rf"\b({pattern})\b", words)]
    return sides[0] if len(sides) == 1 else ""


def without_wording(labels: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """Return the words that all labels begin with, what differs, and those that all end with."""
    words = [re.sub(r"#(?=\d)", "", label).split() for label in labels]
    before = _shared(words)
    after = _shared([one[len(before) :][::-1] for one in words])[::-1]
    short = [" ".join(one[len(before) : len(one) - len(after)]) for one in words]
    if not all(short) or all(map(is_card, labels)):  # The cards of one suit keep it.
        return [], list(labels), []
    return before, list(map(str, wholes(short))) or short, after


def _shared(lists: Sequence[list[str]]) -> list[str]:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*lists, strict=False))
    return [column[0] for column in columns]


def natural_key(name: str) -> tuple[str, str]:
    """Return the key that sorts names alphabetically, with 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name).casefold(), name


def as_orders(labels: Sequence[str]) -> Iterator[list[tuple[str, ...]]]:
    """Yield each way to part some labels into equally many cards, at least two."""
    labels = [re.sub(r"""[][(){}"]|(?<!\w)'([^']*)'""", r"\1", label) for label in labels]
    longest = max(map(len, labels))
    if longest > 2 and wholes(labels) and all("0" in one for one in labels if len(one) == longest):
        labels = [label.zfill(longest) for label in labels]  # A spreadsheet makes 12 of 012.
    for pattern in map(re.compile, _CARD_PATTERNS):
        size = len(pattern.findall(labels[0]))
        if size > 1 and all(len(pattern.findall(label)) == size for label in labels):
            rest = "".join(pattern.sub("", label) for label in labels)
            if not re.search(r"\w", rest.replace("_", "")):
                yield [tuple(pattern.findall(label)) for label in labels]
