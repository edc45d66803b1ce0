"""Poker hands in PHH, which is TOML (https://github.com/uoftcprg/phh-std)."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

from shufflestats.core.errors import shown
from shufflestats.files.poker.seats import SHORT_DECK, PokerRecord, Seat
from shufflestats.files.source import Origin, Record

_FULL_DECK_VARIANTS = ("FT", "NT", "PO", "FO/8", "F7S", "F7S/8", "FR", "N2L1D", "F2L3D", "FB")
_HEADING = re.compile(r"""\s*\[\[?\s*([\w. -]+|"[^"]*"|'[^']*')\s*\]\]?\s*(?:#.*)?\s*""")
_OPENING = re.compile(r"(?:\s*#.*\n)*+\s*(?:\[.*\][ \t]*(?:#.*)?\n|[\w-]+[ \t]*=)")
_REQUIRED = [re.compile(rf"(?m)^[ \t]*{field}[ \t]*=") for field in ("variant", "actions")]


def is_phh(head: str) -> bool:
    """Tell whether a text opens as TOML does, and has the fields that every hand has."""
    return bool(_OPENING.match(head)) and all(field.search(head) for field in _REQUIRED)


def phh_hands(lines: Iterable[str], origin: Origin) -> Iterator[Record]:
    """Yield each hand with its seats, for `unselected_cards` to pick from."""
    for place, name, text in _tables(lines):
        try:
            fields = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            reason = str(error).partition(" (at ")[0]
            yield Record(origin, place, [], f"the hand that starts here is not TOML ({reason})")
            continue
        if "variant" in fields or "actions" in fields:
            yield _hand(origin, place, str(fields.get("hand", name)), fields)


def _tables(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """Yield the line, name and text of each table. A single hand has no name."""
    place = 1
    name = ""
    body: list[str] = []
    long_quotes = 0
    for number, line in enumerate(lines, 1):
        is_in_array = bool(body) and body[-1].partition("#")[0].rstrip().endswith((",", "["))
        if long_quotes % 2 == 0 and not is_in_array and (heading := _HEADING.fullmatch(line)):
            yield place, name, "".join(body)
            place = number
            name = heading[1]
            body = []
        else:
            body.append(line)
            long_quotes += line.count('"""') + line.count("'''")
    yield place, name, "".join(body)


def _hand(origin: Origin, place: int, label: str, fields: dict[str, Any]) -> Record:
    variant = fields.get("variant")
    actions = fields.get("actions")
    if not isinstance(variant, str) or not isinstance(actions, list):
        return Record(origin, place, [], "a hand needs a variant and a list of actions")
    if variant not in _FULL_DECK_VARIANTS:
        problem = SHORT_DECK if variant == "NS" else f"variant {shown(variant)}, of an unknown deck"
        return Record(origin, place, [], problem, is_void=True)
    moves = [words for action in actions if (words := str(action).partition("#")[0].split())]
    dealt: dict[str, str] = {}
    for words in moves:
        if words[:2] != ["d", "dh"]:
            break  # Who is dealt more cards, in stud or draw, depends on the play.
        if len(words) < 4:
            return Record(origin, place, [], f"{shown(' '.join(words))} deals no cards")
        dealt[words[2]] = dealt.get(words[2], "") + "".join(words[3:])
    players = fields.get("players")
    stacks = fields.get("starting_stacks")
    names = {f"p{at}": f"p{at}" for at in range(1, len(stacks) + 1)} if type(stacks) is list else {}
    if isinstance(players, list):
        names |= {f"p{at}": str(name) or f"p{at}" for at, name in enumerate(players, 1)}
    done = {tuple(words[:2]) for words in moves}
    seats = []
    for actor in dealt | names:
        written = dealt.get(actor, "?")
        cards = [] if "?" in written else re.findall(r"10.|..?", written)
        seats.append(
            Seat(names.get(actor, actor), cards, (actor, "sm") in done, (actor, "f") in done)
        )
    # Hands are often numbered afresh at each table, so the number alone is no identity.
    identity = hash(repr(sorted(fields.items()))) if "hand" in fields else None
    return PokerRecord.of(origin, place, label, seats, identity)
