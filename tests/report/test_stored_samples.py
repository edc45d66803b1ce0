"""The last release named 0.1.0 wrote these results from the plans beside them. Never regenerate."""

import base64
import csv
import html
import json
import re
from pathlib import Path

import pytest
from PIL import Image

import shufflestats as ss

SAMPLES = Path(__file__).with_name("late-0.1.0")

pytestmark = pytest.mark.parametrize("name", ["studies", "game"])


def stored(name):
    return json.loads((SAMPLES / f"{name}.json").read_text("utf-8"))


def letters(text):
    """Return the letters and digits of a text, which no markup or escaping changes."""
    return re.sub(r"[\W_]", "", text)


def texts_of(block):
    yield from (block[key] for key in ("text", "summary", "lead") if block.get(key))
    yield from block.get("items", ())
    yield from block.get("header", ())
    yield from (cell for row in block.get("rows", ()) for cell in row)


def test_it_loads_with_nothing_lost(name):
    assert ss.load(SAMPLES / f"{name}.json").to_dict() == stored(name)


def test_it_is_written_again_with_every_table_block_and_picture(name, tmp_path):
    data = stored(name)
    page = ss.write_report(SAMPLES / f"{name}.json", tmp_path).read_text("utf-8")
    markdown = (tmp_path / "report.md").read_text("utf-8")
    assert json.loads((tmp_path / "results.json").read_text("utf-8")) == data

    for table_name, table in data["tables"].items():
        with (tmp_path / f"tables/{table_name}.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        assert header[1:] == [str(column["name"]) for column in table["columns"]]
        assert len(rows) == len(table["index"]["values"])

    pages = [letters(html.unescape(re.sub(r"<[^>]*>", "", one))) for one in (page, markdown)]
    for block in data["body"]:
        for text in texts_of(block):
            assert all(letters(text) in one for one in pages), text
        for picture in block.get("pictures", ()):
            path = f"images/{picture['name']}.png"
            assert path in markdown
            assert base64.b64encode((tmp_path / path).read_bytes()).decode() in page
            with Image.open(tmp_path / path) as image:
                assert len(image.convert("RGB").getcolors(2**24)) > 2, f"{path} is blank"


@pytest.mark.slow
@pytest.mark.usefixtures("blank_pictures")
def test_its_plan_still_runs_and_gives_the_same_tables_by_name(name, tmp_path):
    ss.write_report(SAMPLES / f"{name}.toml", tmp_path)
    report = ss.load(tmp_path)
    assert report.metadata["plan"].items() >= stored(name)["metadata"]["plan"].items()
    lost = stored(name)["tables"].keys() - report.tables.keys()
    # Magic is judged by all pairs now, and has key_card only if a plan names it.
    assert lost == {one for one in stored(name)["tables"] if name == "game" and "key-card" in one}
