import itertools
import json
import os
import signal
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import shufflestats as ss
from shufflestats.report import folder as folders
from shufflestats.report.folder import replace_report
from shufflestats.report.pages import MARKDOWN_MARK
from tests.report.helpers import files

SAMPLE = Path(__file__).with_name("format-1.json")
PAGES = {"index.html", "report.md"}
USERS = {"notes.txt": b"1", "images/holiday.png": b"2", ".partial-download/film": b"3"}


def report(title):
    """The files of a small report. Each has one name in common with the others, and one not."""
    names = ["common", title]
    tables = dict.fromkeys(names, pd.DataFrame({"a": [1]}))
    stored = ss.Report(title, tables, {}, 1, ({"pictures": [{"name": name} for name in names]},))
    links = "".join(f"![](images/{name}.png)" for name in names)
    texts = dict.fromkeys(stored._files(), title) | {
        "report.md": MARKDOWN_MARK + links,
        "index.html": f'<meta name="generator" content="shufflestats">{title}',
        "results.json": json.dumps(stored.to_dict()),
    }
    return {name: text.encode() for name, text in texts.items()}


def put(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def held(folder):
    return {path.as_posix(): content for path, content in files(folder).items()}


def is_killed_writing(folder, contents, step):
    """Write a report in a child, which is killed before its `step`-th change to the disk."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)
    steps = itertools.count()

    def deadly(call):
        def wrapped(*args, **options):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return call(*args, **options)

        return wrapped

    try:
        for name in ("open", "mkdir", "replace", "unlink", "rmdir"):
            setattr(os, name, deadly(getattr(os, name)))
        Path.write_bytes = deadly(Path.write_bytes)
        replace_report(folder, contents)
        os._exit(0)
    finally:
        os._exit(1)


def assert_unmixed(folder, *versions):
    found = held(folder)
    assert found.items() >= USERS.items()
    shown = {name: found[name] for name in found.keys() - USERS if not name.startswith(".")}
    assert any(shown.items() <= version.items() for version in versions)
    if PAGES & shown.keys():
        assert any(shown | {n: one[n] for n in PAGES & one.keys()} == one for one in versions)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("kept", ["all", "the Markdown and its images", "nothing"])
def test_a_kill_at_any_step_mixes_nothing_and_the_next_run_clears_up(kept, tmp_path):
    endings = {"all": "", "the Markdown and its images": (".md", ".png"), "nothing": ()}[kept]
    old = {name: content for name, content in report("old").items() if name.endswith(endings)}
    for step in itertools.count():
        folder = tmp_path / str(step)
        put(folder, old | USERS)
        if not is_killed_writing(folder, report("new"), step):
            break
        assert_unmixed(folder, old, report("new"))
        if kept == "all":
            assert ss.load(folder).title in ("old", "new")
        is_killed_writing(folder, report("again"), step)
        assert_unmixed(folder, old, report("new"), report("again"))
        replace_report(folder, report("last"))
        assert held(folder) == report("last") | USERS
        assert [path.name for path in folder.glob(".*")] == [".partial-download"]
    assert step > 20


@pytest.mark.parametrize("failing", range(13))
def test_a_failure_at_any_step_puts_the_earlier_report_back(failing, tmp_path, monkeypatch):
    put(tmp_path, report("old") | USERS)
    calls = itertools.count()
    replace = os.replace

    def interrupted(source, target):
        replace(source, target)
        if next(calls) == failing:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        replace_report(tmp_path, report("new"))
    assert held(tmp_path) == report("old") | USERS


def test_runs_that_meet_in_a_folder_take_turns(tmp_path):
    together = threading.Barrier(4)

    def write(title):
        for _ in range(3):
            together.wait(timeout=60)
            folders.check_folder(tmp_path)
            replace_report(tmp_path, report(title))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, "abcd"))
    assert held(tmp_path) in map(report, "abcd")


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_the_folder_stays_itself_and_nothing_is_staged_in_private(tmp_path, monkeypatch):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    monkeypatch.chdir(tmp_path / "real")
    modes = set()
    replace = os.replace

    def watched(source, target):
        modes.add(stat.S_IMODE(Path(source).parent.stat().st_mode))
        replace(source, target)

    monkeypatch.setattr(os, "replace", watched)
    for folder, title in [(Path(), "here"), (tmp_path / "link", "linked")]:
        replace_report(folder, report(title))
        assert held(Path()) == report(title)
    assert modes == {stat.S_IMODE(Path().stat().st_mode)}


def test_a_folder_in_the_place_of_an_earlier_picture_is_kept(tmp_path):
    put(tmp_path, report("old"))
    (tmp_path / "images/old.png").unlink()
    put(tmp_path, {"images/old.png/mine": b"1"})
    replace_report(tmp_path, report("new"))
    assert held(tmp_path) == report("new") | {"images/old.png/mine": b"1"}


ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", ["results.json", "report.md", "index.html"])
def test_a_file_that_an_editor_saved_again_is_still_the_reports(name, encoding, tmp_path):
    put(tmp_path, report("old"))
    text = (tmp_path / name).read_text("utf-8")
    if name == "results.json":
        data = json.loads(text) | {"title": "Café"}
        text = json.dumps(data, indent=4, sort_keys=True, ensure_ascii=False)
    elif name == "report.md":
        text = "\n" + text.replace(". ", ".\n")
        (tmp_path / "results.json").unlink()
        for table in (tmp_path / "tables").iterdir():
            table.unlink()
    else:
        text = "<html>\n" + "  " * 300 + "<meta\n  content='shufflestats'\n  name='generator' />"
    (tmp_path / name).write_text(text, encoding, newline="\r\n")
    if name == "results.json":
        assert ss.load(tmp_path).title == "Café"
    replace_report(tmp_path, report("new"))
    assert held(tmp_path) == report("new")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("results.json", '{"format": 1, "title": "My league", "scores": [3]}'),
        ("results.json", '["format", "title", "metadata", "tables"]'),
        ("index.html", '<meta name="keywords" content="shufflestats">'),
        ("report.md", f"# Notes\n{MARKDOWN_MARK}"),
    ],
)
def test_a_users_file_that_looks_like_a_reports_is_kept(name, text, tmp_path):
    put(tmp_path, {name: text.encode()})
    with pytest.raises(ss.ShuffleStatsError, match="would be lost"):
        replace_report(tmp_path, report("new"))
    assert held(tmp_path) == {name: text.encode()}


@pytest.mark.usefixtures("blank_pictures")
def test_sorted_keys_draw_the_same_pages(tmp_path):
    data = json.loads(SAMPLE.read_text("utf-8"))
    (tmp_path / "sorted.json").write_text(json.dumps(data, indent=1, sort_keys=True), "utf-16")
    ss.write_report(SAMPLE, tmp_path / "a")
    ss.write_report(tmp_path / "sorted.json", tmp_path / "b")
    for name in PAGES:
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
