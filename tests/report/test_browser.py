import os
import shutil
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import shufflestats as ss
from tests.report.helpers import draw_only_the_first_picture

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


def page_of(name, folder):
    """Return the address of a shipped plan's page, from few decks and with one picture drawn."""
    plan = Path(__file__).parents[2] / "reports" / f"{name}.toml"
    values = tomllib.loads(plan.read_text("utf-8")) | {"trials": 200, "curves": False}
    for table in values.get("mixing", ()):
        table["steps"] = 3
    with pytest.MonkeyPatch.context() as patch:
        draw_only_the_first_picture(patch)
        return ss.write_report(values, folder).as_uri()


@pytest.fixture(scope="module")
def techniques(tmp_path_factory):
    return page_of("techniques", tmp_path_factory.mktemp("techniques"))


@pytest.fixture
def poker_room(tmp_path):
    return page_of("poker-room", tmp_path)


# A sheet of Letter inside the page's margins of 15 mm, in CSS pixels.
LETTER = {"width": int((8.5 - 30 / 25.4) * 96), "height": int((11 - 30 / 25.4) * 96)}


@pytest.mark.slow
@pytest.mark.parametrize("report", ["techniques", "poker_room"])
def test_the_first_printed_page_stands_alone(browser, report, request):
    page = browser.new_page(viewport=LETTER)
    page.emulate_media(media="print")
    page.goto(request.getfixturevalue(report))
    opening = page.locator(".opening")
    for part in (opening, *map(opening.locator, (".verdict", "table", "img"))):
        expect(part).to_have_count(1)
        box = part.bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] <= LETTER["height"]
    assert "enough" in opening.locator(".verdict").inner_text()
    assert opening.locator("img").bounding_box()["height"] > 150
    # All that follows is folded, and begins on a new sheet.
    expect(opening.locator("details")).to_have_count(0)
    expect(page.locator(".opening ~ :not(details)")).to_have_count(0)
    expect(page.locator("details").first).to_have_css("break-before", "page")


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1366, 768)])
def test_the_first_screen_has_the_answer_and_the_whole_ranking(browser, techniques, width, height):
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto(techniques)
    opening = page.locator(".opening")
    for part in (".verdict", "table", "img"):
        box = opening.locator(part).bounding_box()
        assert box["y"] + box["height"] <= height
    assert "riffle*12 (60 seconds) is" in opening.locator(".verdict").inner_text()
    assert opening.locator("tbody tr").count() == 13
    row = opening.locator("tr", has=page.get_by_role("link", name="riffle*7", exact=True))
    assert row.locator("td").all_inner_texts() == ["riffle*7", "not enough", "0.334", "35"]


@pytest.mark.slow
def test_details_are_folded_but_for_a_link_or_in_print(browser, techniques):
    page = browser.new_page(java_script_enabled=False)
    page.goto(techniques)
    tables = page.locator("details table").filter(visible=True)
    assert tables.count() == 0
    # A fold for each of 13 routines, and for each of 4 curves and how they were measured.
    assert page.locator("details h3").count() == 18
    page.get_by_role("link", name="casino").click()
    expect(page.locator("details[open] h3")).to_have_text("casino")
    assert tables.count() == 1
    page.emulate_media(media="print")
    assert tables.count() == page.locator("details table").count() > 17


@pytest.mark.slow
def test_each_decks_ranking_links_to_its_own_details(browser, report_with_everything):
    page = browser.new_page()
    page.goto((report_with_everything / "index.html").as_uri())
    targets = [link.get_attribute("href") for link in page.locator("table a").all()]
    folds = page.locator("details", has=page.locator("h3").get_by_text("riffle*2", exact=True))
    assert targets == [f"#{one.get_attribute('id')}" for one in folds.locator("> div").all()]
    assert len(targets) == 2
