"""The page in a real browser."""

import math
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from bakeoff import Picture
from tests.core.report.made_up import comparison, results

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")

SCRIPT = '"><script>document.title="ran"</script>'
SCORES = {"c10": 0.095, "c9": 1.0, SCRIPT: 0.2, "最近邻": math.inf, "broken": SCRIPT}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    random = np.random.default_rng(0)
    pictures = [
        Picture(SCRIPT, random.random((16, 8, 8)), "images", (SCRIPT, "猫")),
        Picture("sound", random.random((1, 4000)), "signals", (SCRIPT,), rate=8000, audible=True),
    ]
    listed = comparison(
        lambda classifier, **_: SCORES[classifier], classifier=SCORES, pictures=pictures, name=SCRIPT
    )
    wide = comparison(data=["x" * 80], k=[1, 2], reducer="xyz", classifier="abcdefgh", name="wide")
    return results(listed, wide).report(tmp_path_factory.mktemp("page") / "report.html")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, report):
    """Fails the test on any error, and on any request but for the page itself."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda r: r.url.startswith(("data:", report.as_uri())) or faults.append(r.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert not faults


def test_every_image_and_sound_loads(page):
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 16 and all(widths)
    page.wait_for_function("document.querySelector('audio').duration === 0.5")


def test_labels_are_text(page):
    assert page.locator("script").count() == 1 and page.title() != "ran"
    for place in ("h2", "td", "figcaption", ".tiles div", ".remarks code", ".player span"):
        assert page.locator(place, has_text=SCRIPT).first.is_visible()
    assert page.get_by_text("猫").is_visible()


def test_columns_sort_by_number_with_failures_last(page):
    table = page.locator("table").first

    def sorted_by(heading):
        table.get_by_role("button", name=heading).click()
        return table.locator("td:first-child").all_inner_texts()

    assert sorted_by("accuracy") == ["c10", SCRIPT, "c9", "最近邻", "broken"]
    assert sorted_by("accuracy") == ["最近邻", "c9", SCRIPT, "c10", "broken"]
    assert sorted_by("classifier")[1:4] == ["broken", "c9", "c10"]


@pytest.mark.parametrize("width", [340, 1400])
def test_the_page_fits_the_window_and_opens_with_the_verdict(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#verdict").bounding_box()["y"] < 250
