import os
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from shufflestats.engine import progress


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", 0)
    monkeypatch.delenv("TQDM_DISABLE", raising=False)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_the_bar_shows_in_a_terminal_and_not_in_a_pipe(is_terminal, at_once, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with progress.progress_bar(8, "riffle", done=2):
        printed = capsys.readouterr()
    assert (printed.out, "riffle:  25%" in printed.err) == ("", is_terminal)


def lines_of(label):
    lines = []
    with progress.progress_sent_to(lines.append), progress.progress_bar(8, label, done=2) as bar:
        bar.update(2)
    return [line[:12] for line in lines]


def test_a_listener_gets_the_text_unless_the_bar_is_unnamed_or_disabled(at_once, monkeypatch):
    assert lines_of("riffle") == ["riffle:  50%"]
    assert lines_of(None) == []
    monkeypatch.setenv("TQDM_DISABLE", "1")
    assert lines_of("riffle") == []


def test_a_short_run_shows_nothing(at_once, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", 3600)
    assert lines_of("riffle") == []


@pytest.mark.slow
def test_a_notebook_shows_the_bar_and_keeps_nothing_of_it_even_when_stopped(at_once):
    code = """
import contextlib, sys
from shufflestats.engine import progress
progress._SECONDS_BEFORE_SHOWING = progress._SECONDS_BETWEEN_LINES = 0
with contextlib.suppress(KeyboardInterrupt), progress.progress_bar(8, "riffle") as bar:
    bar.update(2)
    bar.update(2)
    raise KeyboardInterrupt
assert "ipywidgets" not in sys.modules
"""
    shown = []

    class Watching(NotebookClient):
        def process_message(self, message, *cell):
            if message["msg_type"].endswith("display_data"):
                shown.append(message["content"]["data"]["text/plain"][:12])
            return super().process_message(message, *cell)

    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    Watching(notebook).execute(env=dict(os.environ))
    assert shown == ["riffle:  25%", "riffle:  50%", ""]
    assert [output.data for output in notebook.cells[0].outputs] == [{"text/plain": ""}]
