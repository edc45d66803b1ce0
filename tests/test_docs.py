"""The names, commands and links of the README and the manual. `make doctest` runs their Python."""

import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from docs.make_readme import with_outputs
from shufflestats.cli.main import main
from tests.report.helpers import render_each_kind_once

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True) for line in lines if not line.startswith("#")]


def new_commands(page):
    """Leave out what an earlier page runs, unless a later command here may read its output."""
    earlier = [command for other in PAGES[: PAGES.index(page)] for command in commands(other)]
    return [command for command in commands(page) if command not in earlier or "-o" in command]


def write_files_of(page):
    """Write each block whose first line is a comment that names a file."""
    for text in blocks(page, "(?:toml|python|js)"):
        if name := re.match(r"(?:#|//) (\S+\.(?:toml|py|js))\n", text):
            Path(name[1]).write_text(text, "utf-8")


@pytest.mark.slow
@each_page
def test_every_command_runs(page, tmp_path, monkeypatch, figures):
    render_each_kind_once(monkeypatch)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "reports", "reports")
    write_files_of(page)
    for program, *arguments in new_commands(page):
        if f"{shlex.join(arguments)}\n```\n\n```text" in page.read_text("utf-8"):
            continue  # Its output is shown, and has a test of its own.
        if program == "pytest" or "node " in shlex.join(arguments):
            continue  # These have tests of their own, below.
        if program == "make":  # CI runs the targets themselves, this test among them.
            subprocess.run(["make", "-n", "-C", ROOT, *arguments], check=True)
            continue
        assert program == "shufflestats"
        # In this process, the libraries and kernels load once for all the commands.
        result = CliRunner().invoke(main, arguments, input="", catch_exceptions=False)
        statuses = (0, 1) if arguments[0] == "audit" else (0,)
        assert result.exit_code in statuses, (arguments, result.stderr)
        assert "Traceback" not in result.stderr


def run_pytest(file):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", file]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def rewrite(file, old, new):
    text = Path(file).read_text("utf-8")
    assert old in text
    Path(file).write_text(text.replace(old, new), "utf-8")


@pytest.mark.slow
def test_the_pytest_example_passes_and_fails_once_it_is_spoiled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files_of(ROOT / "docs" / "testing.md")
    assert "3 passed" in run_pytest("test_shuffle.py").stdout
    rewrite("test_shuffle.py", "random.randrange(i + 1)", "random.randrange(i)")
    assert "sattolo" in run_pytest("test_shuffle.py").stdout


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_the_node_example_passes_and_fails_once_it_is_spoiled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / "testing.md"
    write_files_of(page)
    (arguments,) = (command[1:] for command in commands(page) if "--command" in command)
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert "1 passed" in run_pytest("test_deal.py").stdout
    rewrite("deal.js", "Math.random() * (i + 1)", "Math.random() * cards.length")
    spoiled = CliRunner().invoke(main, arguments)
    assert spoiled.exit_code == 1
    assert "naive_swap" in spoiled.stdout


@pytest.mark.slow
def test_the_readme_shows_the_real_output_of_its_three_commands():
    readme = (ROOT / "README.md").read_text("utf-8")
    emptied, outputs = re.subn(r"(?ms)^```text\n.*?^```", "```text\n```", readme)
    assert outputs == 3
    assert with_outputs(emptied) == readme


def python_names(text):
    """Yield each name of the package that a page shows, as ``module:attribute``."""
    for attribute in re.findall(r"\bss\.(\w+(?:\.\w+)*)", text):
        yield f"shufflestats:{attribute}"
    for module, names in re.findall(r"from (shufflestats[\w.]*) import (\w+(?:, \w+)*)", text):
        yield from (f"{module}:{name}" for name in names.split(", "))


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def commands_and_flags(text):
    """Yield each command that a page shows, and its flags. A flag shown alone has no command."""
    table = "".join(re.findall(r"(?m)^\| command \| what it does \|\n((?:\|.*\n)+)", text))
    first_column = "".join(re.findall(r"(?m)^\|[^|]*", table))
    lines = re.findall(r"(?m)^shufflestats .*", "".join(re.findall(r"(?ms)^```sh\n.*?^```", text)))
    lines += [f"shufflestats {span}" for span in re.findall(r"`(.+?)`", first_column)]
    for line in lines + re.findall(r"(?<!`)`([^`]+)`", re.sub(r"(?ms)^```.*?^```", "", text)):
        words = re.sub(r'".*?"', "TEXT", line).split()
        if words[0] == "shufflestats":
            words = words[1:]
        elif words[0] not in main.commands and not words[0].startswith("--"):
            continue
        flags = {word for word in words if re.fullmatch(r"--[a-z-]+|-[a-z]", word)}
        if words:
            yield None if words[0].startswith("-") else words[0], flags


def missing_names(text):
    missing = {name for name in python_names(text) if not exists(name)}
    for name, flags in commands_and_flags(text):
        if name is not None and name not in main.commands:
            missing.add(name)
            continue
        for command in [main.commands[name]] if name else [main, *main.commands.values()]:
            for option in command.get_params(click.Context(command)):
                flags -= {*option.opts, *option.secondary_opts}
        missing |= flags
    return missing


@each_page
def test_every_name_command_and_flag_that_a_page_shows_exists(page):
    assert not missing_names(page.read_text("utf-8"))


def test_what_a_page_shows_in_vain_is_found():
    page = """
`ss.exact.order`, `ss.exact.gone` and `from shufflestats import Deck, Pack`.
`--seed 1`, `--lost`, `odds 52 A --steps 3`, `shufflestats deal` and `mypy --unrelated`.

| command | what it does |
|---|---|
| `audit`, `judge FILE` | As `uniq` does. |

```sh
shufflestats audit --command "shuf -i 1-52 -z" --tries 3
```
"""
    python = {"shufflestats:exact.gone", "shufflestats:Pack"}
    assert missing_names(page) == python | {"--lost", "--steps", "deal", "judge", "--tries"}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor
