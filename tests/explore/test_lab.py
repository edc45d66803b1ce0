"""The explorer in a real JupyterLab, on this machine alone."""

import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from tests.report.test_browser import browser  # noqa: F401

ROOT = Path(__file__).parents[2]
MILLISECONDS = 180_000
# With these, JupyterLab asks nothing of the internet, and shows no prompt over the notebook.
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = {"@jupyterlab/apputils-extension/notification": {"fetchNews": "false"}}
LAPTOP = {"width": 1366, "height": 768}
# Both cells wait while a file exists, so that the test sees them at work on any machine.
LONG_RUN = """import os, time
import shufflestats as ss

class Held(ss.Shuffle):
    def apply(self, decks, rng):
        while os.path.exists("hold"):
            time.sleep(0.05)
        return decks

def slow_shuffle(cards):
    time.sleep(0.02 if os.path.exists("slow") else 0)
    return cards

ss.audit(slow_shuffle, rng=1).verdict"""
EXPLORER = "ss.explore(trials=2000, rng=1)"
PIXELS = """image => {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight);
    const context = canvas.getContext("2d");
    context.drawImage(image, 0, 0);
    const {data} = context.getImageData(0, 0, canvas.width, canvas.height);
    return data.reduce((digest, byte) => (31 * digest + byte) | 0, 0);
}"""


def wait_for(find):
    deadline = time.monotonic() + MILLISECONDS / 1000
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture
def lab(tmp_path):
    """Serve a notebook of a long run and an explorer, and yield its path and its address."""
    path = tmp_path / "notebooks" / "explore.ipynb"
    path.parent.mkdir()
    cells = [nbformat.v4.new_code_cell(code) for code in (LONG_RUN, EXPLORER)]
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    for plugin, settings in SETTINGS.items():
        file = tmp_path / "config" / "lab" / "user-settings" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(settings))
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
        "JUPYTER_DATA_DIR": str(tmp_path / "data"),
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime"),
        "IPYTHONDIR": str(tmp_path / "ipython"),
        "PYTHONPATH": str(ROOT),
    }
    del environment["MPLBACKEND"]
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    with subprocess.Popen(command, cwd=path.parent, env=environment) as server:

        def address():
            assert server.poll() is None
            files = (tmp_path / "runtime").glob("jpserver-*.json")
            written = "".join(file.read_text() for file in files)
            return written.rstrip().endswith("}") and json.loads(written)["url"]

        try:
            yield path, f"{wait_for(address)}lab/tree/{path.name}?token={token}"
        finally:
            server.terminate()


class Notebook:
    """The notebook in a laptop's browser."""

    def __init__(self, page, path):
        self.page, self.path = page, path
        self.whole = page.locator(".jp-Notebook")
        self.cells = self.whole.locator(".jp-CodeCell")
        self.image = self.whole.locator("img:visible")

    def run(self, cell):
        self.page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        self.cells.nth(cell).locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")

    def see(self, text):
        expect(self.whole).to_contain_text(text, use_inner_text=True, timeout=MILLISECONDS)

    def do_not_see(self, text):
        expect(self.whole).not_to_contain_text(text, use_inner_text=True, timeout=MILLISECONDS)

    def type(self, box, text):
        self.page.get_by_label(box, exact=True).fill(text)
        self.page.keyboard.press("Enter")

    def slide(self, repeats):
        track = self.whole.locator(".noUi-base").bounding_box()
        self.whole.locator(".noUi-handle").hover()
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + track["width"] * (repeats - 1) / 11, track["y"], steps=3)
        self.page.mouse.up()

    def pixels(self):
        self.do_not_see("Working")
        wait_for(lambda: self.image.evaluate("image => image.complete && image.naturalWidth"))
        return self.image.evaluate(PIXELS)

    def saved_still(self):
        with self.page.expect_response(
            lambda reply: reply.request.method == "PUT" and "/contents/" in reply.url
        ):
            self.page.locator(".jp-NotebookPanel-toolbar [data-command='docmanager:save']").click()
        saved = nbformat.read(self.path, as_version=4)
        assert "widgets" not in saved.metadata
        assert "widget" not in json.dumps(saved.cells[0].outputs)
        return saved.cells[1].outputs[-1].data


@pytest.mark.slow
def test_a_notebook_is_run_on_a_laptop_saved_and_reopened(browser, lab, tmp_path):  # noqa: F811
    path, address = lab
    origin, token = address.partition("/lab/")[0], address.partition("?")[2]
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(MILLISECONDS)
    errors = []
    requests = []
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    notebook = Notebook(page, path)
    see, image = notebook.see, notebook.image

    # A progress bar shows, and then goes.
    path.with_name("slow").touch()
    notebook.run(0)
    see("decks/s")
    path.with_name("slow").unlink()
    see("'biased'")
    notebook.do_not_see("decks/s")

    # The cell, the slider, the answer and the whole picture share one screen.
    notebook.run(1)
    see("12 riffles are enough")
    see("riffle*4 is not enough")
    after_four = notebook.pixels()
    expect(image).to_have_count(1)  # The still is hidden while the widgets work.
    notebook.cells.nth(1).evaluate("cell => cell.scrollIntoView()")
    page.screenshot(path=tmp_path / "opened.png")
    answer = notebook.whole.locator("b:visible")
    for part in (notebook.whole.locator(".noUi-handle"), answer, image):
        expect(part).to_be_in_viewport(ratio=0.99)

    notebook.slide(7)
    see("Its distance from fair is 0.334")
    after_seven = notebook.pixels()
    assert after_seven != after_four

    # While it works the old picture is faint, the old answer is gone, and saving keeps both.
    path.with_name("hold").touch()
    notebook.type("Routine", "held")
    see("The faint picture is out of date")
    expect(image).to_have_css("opacity", "0.3")
    notebook.do_not_see("0.334")
    page.screenshot(path=tmp_path / "working.png")
    still = notebook.saved_still()
    assert "0.334" in still["text/plain"]
    assert still["image/png"].strip() in still["text/html"]
    path.with_name("hold").unlink()
    see("held*7 is")
    notebook.do_not_see("Working")

    # The picture fades as soon as the slider moves, though Python is too busy to hear of it.
    path.with_name("hold").touch()
    notebook.type("Beside it", "held*2")
    see("Working")
    image.evaluate("image => image.classList.remove('shufflestats-stale')")
    expect(image).to_have_css("opacity", "1")
    notebook.slide(3)
    expect(image).to_have_css("opacity", "0.3")
    notebook.slide(7)
    path.with_name("hold").unlink()
    notebook.type("Beside it", "")

    notebook.type("Routine", "rifle")
    see("Did you mean 'riffle'?")
    expect(image).to_have_count(0)
    menu = notebook.whole.locator("select").first
    menu.select_option(label="riffle")
    see("Its distance from fair is 0.334")
    expect(notebook.whole.get_by_role("alert")).to_have_count(0)
    expect(menu).to_have_value("pick")
    assert notebook.pixels() == after_seven
    expect(image).to_have_css("opacity", "1")
    expect(notebook.whole.locator(".shufflestats-still")).to_contain_text("riffle*7 is")
    assert "riffle*7 is" in notebook.saved_still()["text/plain"]
    assert errors == []

    # After a reload the still cannot follow, and the page says so once the two differ.
    page.reload()
    notebook.whole.locator(".noUi-handle").wait_for()
    page.wait_for_timeout(3000)  # The warning waits two seconds for a still that is on its way.
    notebook.do_not_see("reloaded")
    notebook.slide(9)
    see("saving would keep an earlier picture")
    see("ss.explore(routine='riffle', repeats=9")
    page.screenshot(path=tmp_path / "reloaded.png")

    # A new kernel knows nothing of the widgets.
    page.goto("about:blank")
    (session,) = page.request.get(f"{origin}/api/sessions?{token}").json()
    assert page.request.delete(f"{origin}/api/sessions/{session['id']}?{token}").ok
    page.goto(address)
    # JupyterLab gives up on the controls only after a while. Then its error must be out of sight.
    dead = notebook.whole.get_by_text("Error displaying widget")
    dead.wait_for(state="attached")
    expect(dead).to_be_hidden()
    see("Its distance from fair is 0.334")
    see("Run the cell to get its controls")
    assert notebook.pixels() == after_seven
    notebook.cells.nth(0).locator(".jp-OutputArea").evaluate("area => area.scrollIntoView()")
    page.screenshot(path=tmp_path / "reopened.png")
    assert [url for url in requests if origin not in url and not url.startswith("data:")] == []
