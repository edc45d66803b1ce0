"""What the words above and beside cards mean."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from shufflestats.core.errors import shown
from shufflestats.files.spelling import is_number, tidy

_RECORD = (
    "(deck|shuffle|trial|riff?le|run|game|hand|deal|round|sample|session|shoe|draw|match|attempt|"
    "board|iter(ation)?|rep(licate)?|sim(ulation)?)"
)
_NUMBER = r"(id|no\.?|nr\.?|num|number|#|index|idx|)"
_POSITION = (
    r"((new|final|deck|card|draw|shuffled)[ _-]?)?(pos(ition)?|place|order|slot|depth)|variable"
)

KEY = re.compile(rf"({_RECORD}|seat|player)[ _-]?{_NUMBER}", re.IGNORECASE)
NUMBERED_RECORD = re.compile(rf"{_RECORD}[\s_#-]*\d+", re.IGNORECASE)
POSITION = re.compile(_POSITION, re.IGNORECASE)
CARD = re.compile(r"(card|item|ball)([ _-]?(name|code|id))?", re.IGNORECASE)
ANY_VALUE = re.compile("name|value", re.IGNORECASE)
NOTE = re.compile("(note|comment|remark)s?", re.IGNORECASE)
NO_CARD = re.compile(
    rf"({_RECORD}|row|seat|player|table)?[ _-]?{_NUMBER}|{_POSITION}|{NOTE.pattern}|date|time|"
    r"date.?time|timestamp|day|month|year|seed|dealer|routine|method|label|score|level_\d|"
    r"unnamed: 0",
    re.IGNORECASE,
)
START = re.compile(
    r"\W*(before|original|start(ing)?|initial|unshuffled|input|new(?=.deck)|fresh|sorted|"
    r"ordered)([ _](the|order|deck|shuffl\w*|array|list|cards?|state|pos(ition)?))*[\W\d_]*",
    re.IGNORECASE,
)
START_LABEL = re.compile(rf"(.*\W)?{START.pattern}", re.IGNORECASE)
SHUFFLED = re.compile(r"shuffle[ds]|after|result|output", re.IGNORECASE)
SUMMARY = re.compile(r"\s*(totals?|sum|mean|average|avg|median|count)\W*", re.IGNORECASE)
# How a line that parts two decks looks, though a card may look so too.
DIVIDER = re.compile(
    rf"[:>\[#].*|//.*|.*:|[-=*_~]{{2,}}.*|({_RECORD}|step|start|after|before)[\s_#-]*\d*",
    re.IGNORECASE | re.DOTALL,
)

_NUMBERED = re.compile(r"(?s)(.*?)(\d{1,6})(?:st|nd|rd|th)?(\D*)")
_NUMBER_WORDS = {
    word: str(number)
    for words in (
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "one two three four five six seven eight nine ten",
    )
    for number, word in enumerate(words.split(), 1)
}


def runs_in(titles: Sequence[str]) -> dict[str, list[int]]:
    """Return the columns of each run of titles that count from 0 or 1, in the order of the count.

    Bare numbers must be sorted, as numbers or as text: in any other order they are a deck.

    Examples
    --------
    >>> runs_in(["c1", "c3", "c2", "note", "first", "second"])
    {'c': [0, 2, 1], '': [4, 5]}
    """
    numbered = defaultdict(list)
    for column, title in enumerate(titles):
        text = " ".join(_NUMBER_WORDS.get(word, word) for word in title.lower().split())
        if parts := _NUMBERED.fullmatch(text):
            numbered[parts[1] + parts[3]].append((int(parts[2]), column))
    return {
        stem: [column for _, column in sorted(members)]
        for stem, members in numbered.items()
        if counts_up([str(number) for number, _ in sorted(members)])
        and (stem or members in (sorted(members), sorted(members, key=lambda one: str(one[0]))))
    }


def is_usual_title(cell: str) -> bool:
    """Tell whether a cell is one of the words that columns are often called."""
    return any(form.fullmatch(cell.strip() or "?") for form in (NO_CARD, CARD, ANY_VALUE))


def counts_up(names: Sequence[str]) -> bool:
    """Tell whether some names run 0, 1, 2... or 1, 2, 3..."""
    runs = ([str(number + first) for number in range(len(names))] for first in (0, 1))
    return len(names) > 1 and list(names) in runs


def counts_rows(column: Sequence[str]) -> bool:
    """Tell whether a column counts rows or groups of rows, up or down, perhaps starting over."""
    numbers = [int(name) for name in map(tidy, column) if is_number(name)]
    if len(numbers) < max(4, len(column) - 2):  # A title or a total may stand in the column.
        return counts_up(list(map(tidy, column)))
    steps = {b - a for a, b in pairwise(numbers) if b != min(numbers) or a - b < 2}
    take_turns = len(set(numbers)) == 2 and steps == {1, -1}
    return take_turns or steps - {0} in ({1}, {-1})


def column_called(column: int, titles: Sequence[str]) -> str:
    """Return a column's number from 1, with its title if it has one."""
    title = titles[column].strip() if column < len(titles) else ""
    return f"{column + 1} ({shown(title)})" if title else str(column + 1)


def columns_flag(columns: Sequence[int]) -> str:
    """Return the flag that picks some columns, such as ``--columns 3..7``."""
    first, last = min(columns) + 1, max(columns) + 1
    return f"--columns {first}..{last}" if last > first else f"--columns {first}"
