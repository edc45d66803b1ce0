"""Bridge deals in Portable Bridge Notation (https://www.tistis.nl/pbn/pbn_v21.txt)."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.files.bridge.deals import clockwise, deal_record, dotted_cards
from shufflestats.files.sampling import most
from shufflestats.files.source import Origin, Record

# A string that was left open ends with its line, or at a Deal tag, which it must not swallow.
_STRING = r'"(?:[^"\\\n\[]|\\.|\[(?!\s*Deal\s*"))*+"?'
_TOKEN = re.compile(rf"\{{[^}}]*\}}?|;.*|{_STRING}|[\[\]]|\w+", re.IGNORECASE)
_COMMENT = re.compile(r"^%.*|;.*|\{[^{}]*\}", re.MULTILINE)
_TAG = r'\[\s*\w+\s*"[^"\n]*"\s*\]'
# In a CSV cell or a JSON string, a tag's quotes would be doubled or escaped.
_DEAL_TAG = re.compile(
    rf'^[ \t]*(?:{_TAG}[ \t]*)*\[\s*Deal\s*"[^"\n]*"\s*\][ \t]*(?:$|[\[{{]|;[^;\n]*$)',
    re.IGNORECASE | re.MULTILINE,
)
_OPENING = re.compile(rf'\s*(?:%\s*PBN|(?:{_TAG}\s*)*\[\s*(?:Board|Deal)\s*")', re.IGNORECASE)
_BARE_DEAL = re.compile(r"\s*[NESW]\s*:[\s-]*[\w-]*\.[\w.\s-]*", re.IGNORECASE)
_DEAL = re.compile(r"([NESW])\s*:\s*(\S+)\s+(\S+)\s+(\S+)\s+(\S+)")
_TWO_HANDS = re.compile(r"(?:\.[\w-]*){3} [\w-]*(?:\.[\w-]*){3}")


class _Tag(NamedTuple):
    """A tag's line, its name in lower case, and its value. An empty line has no name."""

    place: int
    name: str
    value: str = ""


def is_pbn(head: str) -> bool:
    """Tell whether a text opens as PBN does, has a Deal tag, or is mostly bare deals."""
    plain = _COMMENT.sub("", head)
    if _OPENING.match(head) or _OPENING.match(plain) or _DEAL_TAG.search(head):
        return True
    lines = [line for line in head.splitlines() if line.strip() and line[0] not in "%;"]
    return most(map(_BARE_DEAL.fullmatch, lines))


def pbn_deals(lines: Iterable[str], origin: Origin) -> Iterator[Record]:
    """Yield the deal of each game."""
    without_deal = []
    for game in _games(_tags(lines, origin)):
        board = next((tag.value for tag in game if tag.name == "board"), "")
        deals = [tag for tag in game if tag.name == "deal"]
        if deals:
            yield written_deal(origin, deals[0].place, deals[0].value, board)
        elif board:
            without_deal.append(game[0].place)
        for tag in deals[1:]:
            problem = "a second Deal tag in one game, where only the first counts"
            yield Record(origin, tag.place, [], problem, is_void=True)
    if without_deal:
        origin.notes.append(f"A game has no Deal tag at line {listing(without_deal)}.")


def written_deal(origin: Origin, place: int, text: str, board: str) -> Record:
    """Return the deal in the value of a Deal tag: a seat, then the hands clockwise from it."""
    if not re.search(r"[2-9TJQKA]", text.upper()):
        return deal_record(origin, place, [], "", board)
    parts = _DEAL.fullmatch(text.upper())
    hands = parts.groups()[1:] if parts else ()
    if not parts or any(hand != "-" and hand.count(".") != 3 for hand in hands):
        problem = f"a deal is a seat and four hands of four suits each, not {shown(text)}"
        return Record(origin, place, [], problem)
    return deal_record(origin, place, list(map(dotted_cards, hands)), clockwise(parts[1]), board)


def _tags(lines: Iterable[str], origin: Origin) -> Iterator[_Tag]:
    """Yield each tag and each empty line outside the comments. A bare deal is a game of its own."""
    comment_line = 0
    words: list[str] | None = None  # Those of the tag that is open.
    unread: list[int] = []  # Lines with what looks like a deal, until it turns out to be one.
    place = 0
    for number, line in enumerate(lines, 1):
        if _TWO_HANDS.search(line):
            unread.append(number)
        if comment_line:
            line = "{" + line
        elif line.startswith("%"):
            continue
        elif words is None and not line.strip():
            yield _Tag(number, "")
        elif _BARE_DEAL.match(line):
            unread = unread[:-1] if unread[-1:] == [number] else unread
            yield from (_Tag(number, ""), _Tag(number, "deal", _COMMENT.sub("", line).strip()))
        token = ""
        for token in _TOKEN.findall(line):
            if token in ("[", "]"):
                # A tag that was never closed ends where the next one opens.
                if words:
                    yield _tag(place, words)
                words = [] if token == "[" else None
                place = number
            elif words is not None and token[0] not in "{;":
                words.append(token)
                if words[0].lower() == "deal" and unread[-1:] == [number]:
                    unread.pop()
        is_comment_open = token.startswith("{") and not token.endswith("}")
        if not is_comment_open:
            comment_line = 0
        elif not comment_line or "}" in line:
            comment_line = number
    if comment_line:
        raise origin.error("a comment opens with { and never closes", comment_line)
    if words:
        yield _tag(place, words)
    if unread:
        origin.notes.append(
            f"Passed over a deal in a comment, or outside a Deal tag, at line {listing(unread)}."
        )


def _tag(place: int, words: list[str]) -> _Tag:
    return _Tag(place, words[0].lower(), " ".join(words[1:]).strip('"').strip())


def _games(tags: Iterable[_Tag]) -> Iterator[list[_Tag]]:
    """Yield the Board and Deal tags of each game, with the values that they inherit."""
    latest: dict[str, str] = {}
    standing: dict[str, _Tag] = {}  # A value after ## holds for later games that give none.
    game: list[_Tag] = []
    for tag in tags:
        if game and (not tag.name or _begins_next(game, tag.name)):
            yield _completed(game, standing)
            game = []
        if tag.name in ("board", "deal"):
            value = latest.get(tag.name, "") if tag.value == "#" else tag.value.removeprefix("##")
            if all(earlier.name != tag.name for earlier in game):
                latest[tag.name] = value
            game.append(tag._replace(value=value))
            if tag.value.startswith("##"):
                standing[tag.name] = game[-1]
    yield _completed(game, standing)


def _begins_next(game: list[_Tag], name: str) -> bool:
    """Tell whether a tag begins a game, in a file that leaves out the empty lines between them."""
    return name == game[0].name and any(tag.name == "deal" for tag in game)


def _completed(game: list[_Tag], standing: dict[str, _Tag]) -> list[_Tag]:
    given = {tag.name for tag in game}
    return game + [tag for name, tag in standing.items() if game and name not in given]
