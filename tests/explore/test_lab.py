"""The explorer in a real JupyterLab, on this machine alone."""

import json
import os
import secrets
import shutil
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
    """Serve a notebook of one cell, and yield its path and its address."""
    path = tmp_path / "notebooks" / "explore.ipynb"
    path.parent.mkdir()
    cell = nbformat.v4.new_code_cell("import shufflestats as ss\nss.explore()")
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel}), path)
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


@pytest.mark.slow
def test_the_slider_and_a_mistyped_routine_in_jupyterlab(browser, lab, tmp_path):  # noqa: F811
    path, address = lab
    page = browser.new_page(viewport={"width": 1500, "height": 1500})
    page.set_default_timeout(MILLISECONDS)
    errors = []
    requests = []
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    output = page.locator(".jp-Notebook .jp-OutputArea").first
    image = output.locator("img:visible")

    def see(text):
        expect(output).to_contain_text(text, use_inner_text=True, timeout=MILLISECONDS)

    def pixels():
        wait_for(lambda: image.evaluate("image => image.complete && image.naturalWidth"))
        return image.evaluate(PIXELS)

    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    page.locator(".jp-Cell .cm-content").click()
    page.keyboard.press("Control+Enter")
    see("Working")
    see("riffle*4 is not enough. Its distance from fair is 1.000")
    expect(image).to_have_count(1)  # The still is hidden while the widgets work.
    after_four = pixels()

    handle = output.locator(".noUi-handle")
    track = output.locator(".noUi-base").bounding_box()
    handle.hover()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] * 6 / 11, track["y"], steps=3)
    page.mouse.up()
    see("riffle*7 is enough. Its distance from fair is 0.334")
    see("ss.analyze('riffle*7'")
    after_seven = pixels()
    assert after_seven != after_four
    page.screenshot(path=tmp_path / "seven.png")

    page.get_by_label("Routine", exact=True).fill("rifle")
    page.keyboard.press("Enter")
    see("Did you mean 'riffle'?")
    expect(image).to_have_count(0)
    expect(output).not_to_contain_text("0.334")
    page.screenshot(path=tmp_path / "mistyped.png")

    menu = output.locator("select").first
    menu.select_option(label="riffle")
    see("riffle*7 is enough")
    expect(output.get_by_role("alert")).to_have_count(0)
    expect(menu).to_have_value("pick")
    assert pixels() == after_seven

    # The still has followed the slider, and is saved with no state of the widgets.
    expect(output.locator("[class^=shufflestats-still]")).to_contain_text("riffle*7 is enough")
    with page.expect_response(
        lambda reply: reply.request.method == "PUT" and "/contents/" in reply.url
    ):
        page.locator(".jp-NotebookPanel-toolbar [data-command='docmanager:save']").click()
    saved = nbformat.read(path, as_version=4)
    _, still = saved.cells[0].outputs
    assert "widgets" not in saved.metadata
    assert "riffle*7 is enough" in still.data["text/plain"]
    assert errors == []
    origin = address.partition("/lab/")[0]
    assert [url for url in requests if origin not in url and not url.startswith("data:")] == []
    assert still.data["image/png"].strip() in still.data["text/html"]

    # A copy has another kernel, which knows nothing of the widgets.
    shutil.copy(path, path.with_name("copy.ipynb"))
    page.goto(address.replace(path.name, "copy.ipynb") + "&reset")
    see("riffle*7 is enough")
    expect(output.locator(".noUi-handle")).to_have_count(0)
    assert pixels() == after_seven
    page.screenshot(path=tmp_path / "reopened.png")
