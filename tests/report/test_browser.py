import os
import shutil
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import shufflestats as ss
from tests.report.helpers import leave_pictures_blank

NAMES = ("chromium", "chromium-browser", "google-chrome")
BROWSER = next(filter(None, map(shutil.which, NAMES)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll("main *")].filter(
    element => element.getBoundingClientRect().right > innerWidth + 0.5
        || element.scrollWidth > element.clientWidth + 1
).map(element => element.tagName)"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("width", "media"), [(1280, "screen"), (720, "screen"), (320, "screen"), (680, "print")]
)
def test_no_error_no_request_and_no_sideways_scroll(
    browser, report_with_everything, tmp_path, width, media
):
    alone = shutil.copy(report_with_everything / "index.html", tmp_path / "alone.html")
    page, complaints, requests = browser.new_page(viewport={"width": width, "height": 800}), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.on("request", lambda request: requests.append(request.url))
    page.emulate_media(media=media)
    page.goto(alone.as_uri())
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    assert page.evaluate(OVERFLOWING) == []
    drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
    assert drawn == len(ss.load(report_with_everything)._pictures())
    page.evaluate("document.querySelector('table').style.minWidth = '2000px'")
    assert page.evaluate(OVERFLOWING) != []


@pytest.fixture(scope="module")
def techniques(tmp_path_factory):
    """The shipped plan's page, from few decks and with blank pictures."""
    plan = Path(__file__).parents[2] / "reports" / "techniques.toml"
    values = tomllib.loads(plan.read_text("utf-8")) | {"trials": 200, "curves": False}
    values["mixing"][0]["steps"] = 3
    with pytest.MonkeyPatch.context() as patch:
        leave_pictures_blank(patch)
        return ss.write_report(values, tmp_path_factory.mktemp("techniques")).as_uri()


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1366, 768)])
def test_the_first_screen_has_the_answer_and_the_whole_ranking(browser, techniques, width, height):
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto(techniques)
    opening = page.locator(".opening")
    box = opening.bounding_box()
    assert box["y"] + box["height"] <= height
    assert "Enough, being within 0.5 of fair: fisher_yates; riffle*10" in opening.inner_text()
    assert page.locator(".ranking").count() == 1
    row = opening.locator("tr", has=page.get_by_role("link", name="riffle*7", exact=True))
    assert "0.334" in row.inner_text()
    track = row.locator(".bar div").bounding_box()
    mark = row.locator(".bar span").first.bounding_box()
    assert (mark["x"] - track["x"]) / track["width"] == pytest.approx(0.334, abs=0.01)


@pytest.mark.slow
def test_details_are_folded_but_for_a_link_or_in_print(browser, techniques):
    page = browser.new_page(java_script_enabled=False)
    page.goto(techniques)
    tables = page.locator("details table").filter(visible=True)
    # A fold for each of 13 routines, and for each of 4 curves.
    assert (page.locator("details").count(), tables.count()) == (17, 0)
    page.get_by_role("link", name="casino").click()
    expect(page.locator("details[open] h3")).to_have_text("casino")
    assert tables.count() == 1
    page.emulate_media(media="print")
    assert tables.count() == 17


@pytest.mark.slow
def test_each_decks_ranking_links_to_its_own_details(browser, report_with_everything):
    page = browser.new_page()
    page.goto((report_with_everything / "index.html").as_uri())
    targets = [link.get_attribute("href") for link in page.locator(".ranking a").all()]
    assert targets == [f"#{one.get_attribute('id')}" for one in page.locator("details > div").all()]
    assert len(targets) == 2
