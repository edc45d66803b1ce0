"""Counts as common programs print them. Each writer takes labels and counts, and gives text."""

import csv
import io
import json
import pprint
from collections import Counter, OrderedDict, defaultdict

import numpy as np
import pandas as pd


def each(form, top="", bottom=""):
    def write(labels, counts):
        total = sum(counts)
        known = {"total": total, "size": len(counts), "mean": total / len(counts)}
        lines = [
            form.format(label, count, share=count / total, row=row, bar="#" * 9, **known)
            for row, (label, count) in enumerate(zip(labels, counts, strict=True), 1)
        ]
        return "\n".join([top.format(**known), *lines, bottom.format(**known)]).strip("\n")

    return write


def joined(form, between, around):
    return lambda *pairs: around.replace("@", between.join(map(form.format, *pairs)))


def of_dict(write):
    return lambda labels, counts: write(dict(zip(labels, counts, strict=True)))


def of_series(write):
    return lambda labels, counts: write(
        pd.Series(counts, pd.Index(labels, name="card", tupleize_cols=False), name="count")
    )


def delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def saved(separator, header=("card", "count"), **options):
    return lambda *pairs: delimited([header, *zip(*pairs, strict=True)], separator, **options)


def aligned(rows, between=" ", left="", right=""):
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = (between.join(map(str.rjust, map(str, row), widths)) for row in rows)
    return [left + line + right for line in lines]


def markdown(rows):
    head, *body = aligned(rows, " | ", "| ", " |")
    return "\n".join([head, "|" + "---:|" * len(rows[0]), *body])


def psql(rows):
    head, *body = aligned(rows, " | ", " ")
    return "\n".join([head, "-----+-----", *body, f"({len(body)} rows)"])


def mysql(rows):
    head, *body = aligned(rows, " | ", "| ", " |")
    rule = "+-----+-----+"
    return "\n".join([rule, head, rule, *body, rule, f"{len(body)} rows in set (0.01 sec)"])


def console_table(rows):
    head, *body = aligned([["(index)", *rows[0][1:]], *rows[1:]], " │ ", "│ ", " │")
    return "\n".join(["┌───┬───┐", head, "├───┼───┤", *body, "└───┴───┘"])


def ruled(draw, header=("card", "count")):
    return lambda *pairs: draw([header, *zip(*pairs, strict=True)])


def r_table(labels, counts):
    pieces = [[labels[at : at + 8], counts[at : at + 8]] for at in range(0, len(counts), 8)]
    return "\n".join(["x", *(line + " " for piece in pieces for line in aligned(piece))])


def tibble(labels, counts):
    rows = [[row, *pair] for row, pair in enumerate(zip(labels, counts, strict=True), 1)]
    lines = aligned([["", "card", "n"], ["", "<chr>", "<int>"], *rows])
    return "\n".join([f"# A tibble: {len(rows)} × 2", *lines])


# For the cards at one position, and for whole orders.
PAIRS = {
    "colon": each("{}: {}"),
    "thousands": each("{}: {:,}"),
    "spaces": each("{:<20} {:>7}"),
    "spaces and thousands": each("{:<20} {:>7,} {share:6.1%}", "Card   Count   Share"),
    "arrow": each("{} => {} ({share:.2%})"),
    "dash": each("{} - {}"),
    "tab": each("{}\t{}\t{share:.4f}"),
    "bars": each("{}: {bar} {}"),
    "bars after": each("{} | {} {bar}"),
    "sentence": each("{} came up {} times ({share:.1%})"),
    "sentence with a mean": each("{}: {} times, expected {mean:.1f}"),
    "out of": each("{}: {}/{total} = {share:.1%}"),
    "bullets": each("- {}: {}", "## Results", "Looks fine to me!"),
    "numbered": each("{row}. {}: {}"),
    "titles": each(
        "{}: {}",
        "Shuffle test, 2026-03-01\nTrials: {total:,}\nSeed: 42\n",
        "\nChi-square: 3.21\np-value: 0.52\nElapsed: 12 ms",
    ),
    "opening sentence": each("{} {}", "Running {total} shuffles...\n", "Done."),
    "shell": each("{}: {}", "$ python shuffle.py --trials {total}"),
    "fenced": each("{}: {}", "```text", "```"),
    "total": each("{},{}", "card,times", "Total,{total}"),
    "uniq -c": each("{1:7} {0}"),
    "logging": each("2026-03-01 12:00:{row:02},250 - shuffle - INFO - {}: {}"),
    "basic logging": each("INFO:root:{} -> {}"),
    "log4j": each("12:00:01.{row:03} [main] INFO  com.example.Deck - {} = {}"),
    "go log": each("2026/03/01 12:00:{row:02} {} {}"),
    "iso time": each("[2026-03-01T12:00:{row:02}Z] {}: {}"),
    "colour": each("\x1b[32m{}\x1b[0m: \x1b[1;33m{}\x1b[0m"),
    "settings": each("card={} count={}"),
    "print_r": each("    [{}] => {}", "Array\n(", ")"),
    "c#": each("[{}, {}]"),
    "yaml": each("  {}: {}", "trials: {total}\ncounts:"),
    "js object": each("  '{}': {},", "{{", "}}"),
    "js map": each("  '{}' => {},", "Map({size}) {{", "}}"),
    "java": joined("{}={}", ", ", "{@}"),
    "java with a name": joined("{}={}", ", ", "Counts: {@}"),
    "go": joined("{}:{}", " ", "map[@]"),
    "ruby": joined('"{}"=>{}', ", ", "{@}"),
    "dict": of_dict(str),
    "counter": of_dict(lambda counts: str(Counter(counts))),
    "most_common": of_dict(lambda counts: str(Counter(counts).most_common())),
    "defaultdict": of_dict(lambda counts: str(defaultdict(int, counts))),
    "ordered dict": of_dict(lambda counts: str(OrderedDict(counts))),
    "items": of_dict(lambda counts: str(counts.items())),
    "pprint": of_dict(lambda counts: pprint.pformat(Counter(counts), width=30)),
    "numpy values": of_dict(lambda counts: str({key: np.int64(counts[key]) for key in counts})),
    "json": of_dict(json.dumps),
    "json with settings": of_dict(
        lambda counts: json.dumps(
            {"algorithm": "mine", "n": len(counts), "seed": 7, "counts": counts}, indent=2
        )
    ),
    "json objects": of_series(lambda one: one.reset_index().to_json(orient="records", indent=1)),
    "json lines": of_series(lambda one: one.reset_index().to_json(orient="records", lines=True)),
    "value_counts": of_series(lambda one: one.sort_values().to_string(name=True, dtype=True)),
    "frame": of_series(lambda one: one.reset_index().to_string()),
    "frame with an index": of_series(lambda one: one.to_frame().to_string()),
    "to_csv": of_series(lambda one: one.reset_index().to_csv()),
    "csv": saved(","),
    "quoted csv": saved(",", quoting=csv.QUOTE_ALL),
    "semicolons": saved(";", ("Karte", "Anzahl")),
    "decimal commas": each("{};{};25,2%;0,5", "Karte;Anzahl;Anteil;Abweichung"),
    "tsv": saved("\t", ("first card", "frequency")),
    "expected": each("{},{},{mean:.0f},{share:.3f}", "card,observed,expected,share"),
    "markdown": ruled(markdown),
    "psql": ruled(psql),
    "mysql": ruled(mysql),
    "console.table": ruled(console_table, ("", "Values")),
    "r table": r_table,
    "r print": each('[1] "{}: {}"'),
    "tibble": tibble,
}


def of_frame(write):
    return lambda rows, columns, table: write(
        pd.DataFrame(table, pd.Index(rows, name="card"), pd.Index(columns, name="position"))
    )


def of_rows(write):
    def with_labels(rows, columns, table):
        return write([["card", *columns], *([a, *b] for a, b in zip(rows, table, strict=True))])

    return with_labels


def of_cells(form, top=""):
    def write(frame):
        return top + "\n".join(form.format(*key, count) for key, count in frame.stack().items())

    return of_frame(write)


def of_lines(form, write):
    return of_frame(
        lambda frame: "\n".join(form.format(at, write(frame[at].to_dict())) for at in frame)
    )


def with_margins(frame):
    frame = frame.assign(All=frame.sum(axis=1))
    return pd.concat([frame, frame.sum().to_frame("All").T])


def r_matrix(rows, columns, table):
    lines = []
    for start in range(0, len(columns), 6):
        head = ["", *(f"[,{at + 1}]" for at in range(len(columns))[start : start + 6])]
        body = ([f"[{at},]", *row[start : start + 6]] for at, row in enumerate(table, 1))
        lines += aligned([head, *body])
    return "\n".join(lines)


# For a table with a row for each card.
TABLES = {
    "numpy": lambda _, __, table: str(np.array(table)),
    "numpy repr": lambda _, __, table: repr(np.array(table, np.int32)),
    "lists": lambda _, __, table: "\n".join(map(str, table)),
    "nested lists": lambda _, __, table: str(table),
    "bare": lambda _, __, table: "\n".join(aligned(table)),
    "bare csv": lambda _, __, table: delimited(table),
    "r matrix": r_matrix,
    "r table": of_rows(lambda rows: "\n".join(["    position", *aligned(rows)])),
    "crosstab": of_frame(pd.DataFrame.to_string),
    "crosstab turned": of_frame(lambda frame: frame.T.to_string()),
    "crosstab wrapped": of_frame(lambda frame: frame.to_string(line_width=40)),
    "crosstab with margins": of_frame(lambda frame: with_margins(frame).to_string()),
    "groupby": of_frame(lambda frame: frame.stack().to_string(dtype=True)),
    "csv": of_frame(pd.DataFrame.to_csv),
    "csv with margins": of_frame(lambda frame: with_margins(frame).to_csv(sep=";")),
    "csv with titles": of_frame(lambda frame: frame.add_prefix("pos_").to_csv()),
    "worded titles": of_frame(lambda frame: frame.add_prefix("Pos ").to_string()),
    "json": of_frame(pd.DataFrame.to_json),
    "json records": of_frame(lambda frame: frame.reset_index().to_json(orient="records")),
    "dict of lists": of_frame(lambda frame: pprint.pformat(frame.T.to_dict("list"))),
    "markdown": of_rows(markdown),
    "psql": of_rows(psql),
    "console.table": of_rows(console_table),
    "long csv": of_cells("{},{},{}", "card,position,count\n"),
    "long sentences": of_cells("{} at position {}: {} times"),
    "long uniq -c": of_cells("{2:7} {1} {0}"),
    "tuple keys": of_frame(lambda frame: str(frame.stack().to_dict())),
    "counters": of_lines("Position {}: {}", Counter),
    "lists by position": of_lines("Position {}: {}", lambda line: list(line.values())),
    "logged lists": of_lines("12:00:01 INFO pos {} -> {}", lambda line: list(line.values())),
    "sections": of_lines(
        "Position {}:\n{}", lambda line: "\n".join(f"  {key}: {line[key]}" for key in line)
    ),
}
