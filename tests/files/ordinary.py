"""Fair records as ordinary programs and people write them, with the records in each text."""

import io
import json
import pprint

import numpy as np
import pandas as pd

from tests.files.forms import NEW, table

SUITS = {"S": "Spades", "H": "Hearts", "D": "Diamonds", "C": "Clubs"}
PEOPLE = ["Ann", "Bo", "Cy Lee", "Di", "Ed", "Flo Rae", "Gus", "Hal"]


def orders(cards, count, size=None, seed=5):
    rng = np.random.default_rng(seed)
    return [[str(card) for card in rng.permutation(cards)[:size]] for _ in range(count)]


def lines(records, line):
    return "".join(line(at, record) + "\n" for at, record in enumerate(records, 1))


def numbered(prefix, count):
    return [f"{prefix}{at}" for at in range(1, count + 1)]


def chunks(record, size):
    return [record[at : at + size] for at in range(0, len(record), size)]


def as_typed(record):
    return [int(card) if card.isdecimal() else card for card in record]


def frame(records):
    return pd.DataFrame(map(as_typed, records), columns=numbered("card", len(records[0])))


def r_print(records, title, name):
    """Return a table as R prints it, wrapped at 15 columns."""
    text = ""
    for start in range(0, len(records[0]), 15):
        part = [record[start : start + 15] for record in records]
        text += "     " + " ".join(title.format(start + at + 1) for at in range(len(part[0])))
        text += "\n" + lines(part, lambda at, cards: f"{name.format(at):>5} {'  '.join(cards)}")
    return text


def ruled(rows, left, bar, rule):
    head, *body = (f"{left} {f' {bar} '.join(map(str, row))} {left}".strip() for row in rows)
    return "\n".join([head, rule, *body, ""])


def titled(records):
    rows = ([at, *record] for at, record in enumerate(records, 1))
    return [["id", *numbered("pos_", len(records[0]))], *rows]


def printed(value):
    text = io.StringIO()
    pprint.pprint(value, text, compact=True)
    return text.getvalue()


def stamp(at):
    return f"2026-03-01 10:{at // 60:02}:{at % 60:02}"


def each(line):
    return lambda records: lines(records, line)


# Each of these writes decks or hands, of playing cards or of numbers.
WRITERS = {
    "R matrix": lambda records: r_print(records, "[,{}]", "[{},]"),
    "R data frame": lambda records: r_print(records, "V{}", "{}"),
    "R list": each(
        lambda at, r: (
            f"[[{at}]]\n [1] {' '.join(r[:20])}\n" + f"[21] {' '.join(r[20:])}\n" * (len(r) > 20)
        )
    ),
    "R write.csv": lambda records: table(
        [
            ['""', *numbered("V", len(records[0]))],
            *([f'"{at}"', *r] for at, r in enumerate(records, 1)),
        ]
    ),
    "pandas, wrapped": lambda records: frame(records).to_string(line_width=80),
    "Markdown": lambda records: "# Results\n\n" + ruled(titled(records), "|", "|", "|---|:--:|"),
    "Markdown, packed": lambda records: ruled(
        [["Run", "Order"], *([at, ", ".join(r)] for at, r in enumerate(records, 1))],
        "|",
        "|",
        "|---|---|",
    ),
    "psql": lambda records: ruled(titled(records), "", "|", "---+---") + f"({len(records)} rows)\n",
    "psql arrays": lambda records: ruled(
        [["id", "cards"], *([at, f"{{{','.join(r)}}}"] for at, r in enumerate(records))],
        "",
        "|",
        "---+---",
    ),
    "MySQL": lambda records: (
        "+--+--+\n" + ruled(titled(records), "|", "|", "+--+--+") + "+--+--+\n"
    ),
    "boxed": lambda records: (
        "┌──┬──┐\n" + ruled(titled(records), "│", "│", "├──┼──┤") + "└──┴──┘\n"
    ),
    "log": each(lambda at, r: f"{stamp(at)},123 - dealer - INFO - Shuffled: {', '.join(r)}"),
    "log of lists": each(lambda at, r: f"{stamp(at)},123 INFO [main] game {at} deck={as_typed(r)}"),
    "log, no colon": each(lambda at, r: f"{stamp(at)} INFO {','.join(r)}"),
    "log, spaced": each(lambda at, r: f"{stamp(at).replace(' ', 'T')}Z shuffle {at} {' '.join(r)}"),
    "syslog": each(lambda at, r: f"Mar  1 {stamp(at)[11:]} host dealer[412]: {' '.join(r)}"),
    "logfmt": each(lambda at, r: f"time={stamp(at)[11:]} level=info run={at} deck={','.join(r)}"),
    "loguru": each(lambda at, r: f"{stamp(at)}.137 | INFO   | __main__:deal:42 - {' '.join(r)}"),
    "slog": each(lambda at, r: f'level=INFO msg=dealt game={at * 977:x} deck="[{" ".join(r)}]"'),
    "logged JSON": each(lambda at, r: f"{stamp(at)} INFO {json.dumps({'cards': r, 'n': at})}"),
    "sentences": each(lambda at, r: f"Week {at} gave {', '.join(r[:-1])} and {r[-1]}."),
    "code spans": each(lambda at, r: f"- `{' '.join(r)}`"),
    "top card too": each(lambda at, r: f"Trial {at}: {', '.join(r)}\nTop card: {r[0]}"),
    "MATLAB": lambda records: (
        ">> for k = 1:80, p = deal(10), end\n"
        + lines(records, lambda at, r: f"p =\n\n  {' '.join(r)}")
    ),
    "YAML block": each(
        lambda at, r: f"- id: {at}\n  cards:\n" + "\n".join(f"  - {card}" for card in r)
    ),
    "root logger": each(lambda at, r: f"INFO:root:{as_typed(r)}"),
    "noisy log": lambda records: (
        f"{stamp(0)} INFO Starting 40 shuffles\n"
        + lines(
            records,
            lambda at, r: (
                f"{stamp(at)} DEBUG seed = {at * 977}\n{stamp(at)} INFO deck: {' '.join(r)}"
            ),
        )
        + f"{stamp(99)} INFO Done in 2 s\n"
    ),
    "colours": each(
        lambda at, r: f"\x1b[1mDeal {at}:\x1b[0m " + " ".join(f"\x1b[31m{c}\x1b[0m" for c in r)
    ),
    "preamble": lambda records: (
        "Shuffle test\nSeed: 42\nRuns: 40\n=====\n"
        + table(records, " ")
        + "\nDone. Elapsed: 3 ms\n"
    ),
    "numbered": each(lambda at, r: f"{at}) {', '.join(r)}"),
    "hash number": each(lambda at, r: f"Shuffle #{at}: {' '.join(r)}"),
    "hash first": each(lambda at, r: f"#{at}: {' '.join(r)}"),
    "arrow": each(lambda at, r: f"trial {at} -> {as_typed(r)}"),
    "dash": each(lambda at, r: f"Game {at} - {', '.join(r)}"),
    "bullets": each(lambda at, r: f"- {', '.join(r)}"),
    "tuples": each(lambda at, r: str(tuple(as_typed(r)))),
    "Scala": each(lambda at, r: f"List({', '.join(r)})"),
    "PHP": each(lambda at, r: "Array\n(\n" + lines(r, lambda p, c: f"    [{p - 1}] => {c}") + ")"),
    "arrows": each(lambda at, r: " -> ".join(r)),
    "sum": each(lambda at, r: f"{' '.join(r)}  sum={at * 37 % 101}"),
    "remark in brackets": each(lambda at, r: f"{' '.join(r)} (one pair, kings)"),
    "braces": each(lambda at, r: f"{{{', '.join(r)}}}"),
    "dicts": each(lambda at, r: str({"trial": at, "cards": as_typed(r)})),
    "node": each(
        lambda at, r: (
            "[\n  "
            + ",\n  ".join(", ".join(map(repr, as_typed(part))) for part in chunks(r, 9))
            + "\n]"
        )
    ),
    "pprint": lambda records: printed(list(map(as_typed, records))),
    "list and score": each(lambda at, r: f"Hand {at}: {as_typed(r)} (score {at * 7 % 23})"),
    "YAML flow": lambda records: "decks:\n" + lines(records, lambda at, r: f"  - [{', '.join(r)}]"),
    "trailing comma": each(lambda at, r: ", ".join(r) + ", "),
    "savetxt": lambda records: "# my shuffles\n" + table(records, " "),
    "heading lines": each(lambda at, r: f"=== Round {at} ===\n{' '.join(r)}\n"),
    "places": each(lambda at, r: f"Deck {at}\n" + lines(r, lambda p, card: f"{p}: {card}")),
    "German": lambda records: table(
        [
            ["Datum", "Nr", *numbered("Karte ", len(records[0])), "Geber"],
            *(
                [f"{1 + at % 28:02}.03.2026", at, *r, PEOPLE[at % 3]]
                for at, r in enumerate(records, 1)
            ),
        ],
        ";",
    ),
    "seed and time": lambda records: table(
        [
            ["seed", "ms", "result"],
            *([at * 7919, f"0.{at}", " ".join(r)] for at, r in enumerate(records)),
        ]
    ),
    "long": lambda records: table(
        [
            ["id", "shuffle_id", "idx", "card", "created_at"],
            *(
                [at * 60 + p, f"s{at}", p, c, stamp(at)]
                for at, r in enumerate(records)
                for p, c in enumerate(r)
            ),
        ]
    ),
    "long, foreign": lambda records: table(
        [
            ["partie", "rang", "carte"],
            *([at, p, c] for at, r in enumerate(records, 1) for p, c in enumerate(r, 1)),
        ],
        ";",
    ),
    "long, untitled": lambda records: table(
        [at, p, c] for at, r in enumerate(records, 1) for p, c in enumerate(r, 1)
    ),
    "nested JSON": lambda records: json.dumps(
        {
            "meta": {"n": 3},
            "games": [
                {"id": at, "at": stamp(at), "cards": as_typed(r)} for at, r in enumerate(records)
            ],
        },
        indent=2,
    ),
    "JSON log": each(
        lambda at, r: json.dumps(
            {"level": "info", "msg": "dealt it", "data": {"order": as_typed(r)}}
        )
    ),
}

# These write the starting order too.
DECK_WRITERS = {
    "before and after": each(
        lambda at, r: f"Before shuffle: {' '.join(sorted(r))}\nAfter shuffle: {' '.join(r)}"
    ),
    "vorher": each(lambda at, r: f"Vorher: {' '.join(sorted(r))}\nNachher: {' '.join(r)}"),
    "original once": lambda records: (
        f"Original deck: {sorted(records[0])}\n"
        + lines(records, lambda at, r: f"Shuffle {at}: {r}")
    ),
    "under headings": each(
        lambda at, r: f"Original deck:\n{' '.join(sorted(r))}\nShuffled deck:\n{' '.join(r)}\n"
    ),
    "one line": each(lambda at, r: f"{as_typed(sorted(r))} -> {as_typed(r)}"),
    "two columns": lambda records: table(
        [["before", "after"], *([" ".join(sorted(r)), " ".join(r)] for r in records)]
    ),
    "stages": lambda records: table(
        [
            ["run", "stage", *numbered("c", len(records[0]))],
            *(
                [at, stage, *cards]
                for at, r in enumerate(records)
                for stage, cards in (("before", sorted(r)), ("after", r))
            ),
        ]
    ),
    "wrapped": each(lambda at, r: f"Shuffle {at}:\n" + table(chunks(r, 13), " ")),
}

# Each of these writes deals of four hands of two cards.
DEAL_WRITERS = {
    "seats": lambda deals: table(
        [
            ["hand", "seat", "card1", "card2"],
            *(
                [at, seat, *hand]
                for at, d in enumerate(deals)
                for seat, hand in enumerate(chunks(d, 2), 1)
            ),
        ]
    ),
    "foreign seats": lambda deals: table(
        [
            ["mano", "jugador", "carta 1", "carta 2"],
            *(
                [f"M{at}", PEOPLE[seat], *hand]
                for at, d in enumerate(deals)
                for seat, hand in enumerate(chunks(d, 2))
            ),
        ]
    ),
    "seats alone": lambda deals: table(
        [
            ["player", "c1", "c2"],
            *([PEOPLE[seat], *hand] for d in deals for seat, hand in enumerate(chunks(d, 2))),
        ]
    ),
    "packed seats": lambda deals: table(
        [
            ["table", "deal", "seat", "cards"],
            *(
                [at // 20, at % 20, seat, " ".join(hand)]
                for at, d in enumerate(deals)
                for seat, hand in enumerate(chunks(d, 2))
            ),
        ]
    ),
    "long seats": lambda deals: table(
        [
            ["game", "player", "card"],
            *([at, p // 2, c] for at, d in enumerate(deals) for p, c in enumerate(d)),
        ]
    ),
    "players": each(
        lambda at, d: (
            f"Round {at}\n" + lines(chunks(d, 2), lambda p, hand: f"Player {p}: {' '.join(hand)}")
        )
    ),
    "players' lists": each(
        lambda at, d: lines(
            chunks(d, 2), lambda p, hand: f"Player {p}'s hand: {as_typed(hand)}"
        ).rstrip()
    ),
    "nested": lambda deals: json.dumps([{"hands": chunks(as_typed(d), 2)} for d in deals]),
    "log": each(
        lambda at, d: lines(
            chunks(d, 2), lambda p, h: f"{stamp(at)} game={at} player={p} cards={','.join(h)}"
        ).rstrip()
    ),
    "paragraphs": each(lambda at, d: table(chunks(d, 2), " ")),
    "JSON seats": each(
        lambda at, d: "\n".join(
            json.dumps({"deal": at, "seat": s, "cards": as_typed(h)})
            for s, h in enumerate(chunks(d, 2))
        )
    ),
}

RECORDS = {
    "playing decks": orders(NEW, 30),
    "numbered decks": orders(range(1, 21), 40),
    "playing hands": orders(NEW, 90, 5),
    "numbered hands": orders(range(1, 41), 90, 6),
}
DEALS = {"playing": orders(NEW, 60, 8), "numbered": orders(range(52), 100, 8)}
