"""The items between the commas of a deck spec, and how to spell those that were meant otherwise."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from shufflestats.cards.names import card_code
from shufflestats.cards.orders import order_named

# As in CSV, a quote within quotes is doubled.
_ITEM = re.compile(
    r"""(?P<space>\s*)
        (?: "(?P<quoted>(?:[^"]|"")*)" \s* (?::(?P<copies>[^,]*))?
          | (?P<plain>[^,:]*) (?::(?P<count>[^,]*))? )
        (?P<comma>,|\Z)""",
    re.VERBOSE,
)
SHOE = re.compile(r"([0-9]+)\s*[x×]\s*([0-9]+|[a-z][\w-]*)", re.IGNORECASE)
_COUNT = "(?P<count>[1-9][0-9]{0,3})"
_COUNT_FIRST = re.compile(_COUNT + r"(?:[xX×] | ?[x×](?: |\B)|[ *=-]*)(?!of )(?P<name>[^\W\d].*)")
_COUNT_LAST = re.compile(
    r"(?P<name>.*?[^\W\d]|.+?(?= ?=))(?:\W+[xX×] ?|[\W_]*)" + _COUNT + r"(?:[x×%)\]]| cards)?"
)
_THOUSANDS = re.compile(r"[^,]*\b[0-9]{1,3},[0-9]{3} .*")


class Item(NamedTuple):
    """A `name`, the text after its colon if it has one, and how it was typed."""

    name: str
    copies: str | None = None
    is_quoted: bool = False
    follows_space: bool = False


def items_in(text: str) -> list[Item]:
    """Return the items of a spec. A name in double quotes may hold commas and colons."""
    items = []
    for found in _ITEM.finditer(text):
        is_quoted = found["quoted"] is not None
        name = found["quoted"].replace('""', '"') if is_quoted else found["plain"].strip()
        copies = found["copies"] if is_quoted else found["count"]
        items.append(Item(name, copies, is_quoted, bool(found["space"])))
        if not found["comma"]:
            break
    return items


def as_spec(names: Iterable[str]) -> str:
    """Return the text of a spec that has just these cards, in this order."""
    return ",".join(f"{_quoted(name)}:{len(list(run))}" for name, run in groupby(names))


def _quoted(name: str, always: bool = False) -> str:
    if not always and not set(name) & set(',:"'):
        return name
    return '"' + name.replace('"', '""') + '"'


def with_commas(text: str) -> str:
    """Return a spec with commas where other marks part its items, and each count after its name."""
    text = unicodedata.normalize("NFKC", text).rstrip(",;")
    if text.startswith("{"):  # As Python or JSON writes it.
        text = re.sub(r"[{}]|(?<!\w)'|'(?!\w)", "", text)
    marks = r"\s?[;\n]\s*| ?\+ ?(?=\w)|(?<=[0-9]) ?(?:[./|&]|and ) ?(?=[^\W\d])| and (?=[0-9])"
    text = re.sub(marks, ",", text)
    is_count_first = text[:1].isdigit()
    between = r"(?<=[^\W\d]) (?=[0-9]+x? )" if is_count_first else r"(?<=[0-9]) (?=[^\W\d]{2})"
    text = text if "," in text else re.sub(between, ",", text)
    return re.sub(r"(?<![^,]) ?([0-9]+): ?([^\W\d][^,:]*)(?![^,])", r"\2:\1", text)


def respelled(items: Sequence[Item]) -> str | None:
    """Return the spec that was probably meant, if a count lacks its colon or a name its quotes."""
    has_tight_comma = not all(item.follows_space for item in items[1:])
    # A number that is no rank and no whole deck shows that "land,24" is a name and its count.
    has_pairs = any(re.fullmatch("(?!1[0-3]|52)[1-9][0-9]", item.name) for item in items)
    joined = list(items[:1])
    for item in items[1:]:
        last = joined[-1]
        is_count = has_pairs and item.name.isdecimal() and item.copies is None
        if is_count and _is_bare(last) and last.name.isalpha() and not order_named(last.name):
            joined[-1] = Item(last.name, item.name)
        elif _are_one(last, item, has_tight_comma):
            name = f"{last.name},{' ' * item.follows_space}{item.name}"
            joined[-1] = item._replace(name=name)
        else:
            joined.append(item)
    loose = _loose_counts(joined)
    if len(joined) == len(items) and not loose:
        return None
    return ",".join(_block(loose[item]) if item in loose else _spelled(item) for item in joined)


def _loose_counts(items: Sequence[Item]) -> dict[Item, Item]:
    """Return what each item means whose name seems to hold a count, as "land 24" does."""
    numbers: dict[str, set[int]] = {}
    for item in items:
        if found := _counted(item.name):
            numbers.setdefault(found["name"], set()).add(int(found["count"]))
    # Labels such as "red 1,red 2,blue 1" run in series, and blocks of one kind hardly do.
    in_series = len(numbers) == 1 or any(n + 1 in run for run in numbers.values() for n in run)
    loose = {
        item: Item(found["name"].strip('"'), found["count"])
        for item in items
        if _is_bare(item) and (found := _counted(item.name))
        if "=" in item.name or not (in_series and len(numbers[found["name"]]) > 1)
    }
    # One digit that is joined to a word, as in "R7" or "Porygon2", is seldom a count.
    are_all_counted = all(item in loose and len(loose[item].name) > 2 for item in items)
    least = 2 if are_all_counted or any(item.copies is not None for item in items) else 10
    are_words = all(one.name.isalnum() and int(loose[one].copies or 0) < least for one in loose)
    return {} if are_words else loose


def _counted(name: str) -> re.Match[str] | None:
    return _COUNT_FIRST.fullmatch(name[:200]) or _COUNT_LAST.fullmatch(name[:200])


def _spelled(item: Item) -> str:
    name = _quoted(item.name, always=item.is_quoted)
    return name if item.copies is None else f"{name}:{item.copies.strip()}"


def _block(item: Item) -> str:
    """Return the spelling of so many of a kind, or of what "6 decks" or "40 cards" means."""
    name = item.name.lower()
    if name in ("deck", "decks") or order_named(name):
        return f"{item.copies}x{name if order_named(name) else 52}"
    return f"1x{item.copies}" if name == "cards" else _spelled(item)


def _is_bare(item: Item) -> bool:
    """Tell whether an item is a name with no count or quotes, and is no playing card or shoe."""
    shoe = SHOE.fullmatch(item.name)
    if shoe and (shoe[2].isdigit() or order_named(shoe[2])):
        return False
    is_card = card_code(item.name) and not re.search(r"\b13\b", item.name)  # As in 13 hearts.
    return len(item.name) <= 200 and item.copies is None and not item.is_quoted and not is_card


def _are_one(first: Item, second: Item, has_tight_comma: bool) -> bool:
    """Tell whether two items read as a name and its title, or as the halves of a number."""
    if not _is_bare(first) or second.is_quoted:
        return False
    if not second.follows_space and _THOUSANDS.fullmatch(f"{first.name},{second.name[:200]}"):
        return True
    counted = _counted(first.name)
    is_counted_twice = counted and (second.copies is not None or _counted(second.name))
    if card_code(second.name) or is_counted_twice:
        return False
    is_capitalised = (counted["name"] if counted else first.name)[:1].isupper()
    if second.name.startswith("the ") and (is_capitalised or second.copies is not None):
        return True
    if not second.follows_space:
        return False
    if second.copies is not None:
        return is_capitalised or has_tight_comma
    return is_capitalised and (bool(counted) or (has_tight_comma and " " in second.name))
