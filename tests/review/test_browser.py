import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from review_browser import CHROMIUM, chromium, reviewing

from multicue.labeler import load
from multicue.records import Panel
from multicue.results import Decisions, decisions_path, read_records, write_records

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=90_000)

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test if a script fails, or breaks the page's own policy."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def type_in_picker(page, text):
    expect(page.locator("#picker-text")).to_be_focused()
    page.keyboard.type(f"{text}\n")


def class_row(page, name):
    return page.locator("#classes .filter").filter(has=page.get_by_text(name, exact=True))


def test_decisions_outlive_a_kill_and_train_a_model(page, results, model):
    cards, decided = page.locator(".card"), page.locator(".card.decided")
    with reviewing(results, "--model", model, "--jobs", 1) as address:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", address)
        page.goto(address)
        expect(cards).to_have_count(18)
        expect(cards.first.locator("img")).to_have_js_property("naturalWidth", 128)
        class_row(page, "rings").click()
        expect(cards).to_have_count(6)
        press(page, "Shift+ArrowRight", "Shift+ArrowRight", "l")
        type_in_picker(page, "Cells")
        expect(class_row(page, "Cells")).to_contain_text("✓ 3")
        press(page, "1")
        expect(decided).to_have_count(4)
        press(page, "u")
        expect(decided).to_have_count(3)
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    expect(decided).to_have_count(3)
    table = Decisions(decisions_path(results))
    assert [(id.split("/")[0], table.get(id)) for id in table] == [("rings", {"label": "Cells"})] * 3

    with reviewing(results, "--model", model, "--jobs", 1) as address:
        page.goto(address)
        expect(cards).to_have_count(15)
        expect(class_row(page, "Cells")).to_contain_text("✓ 3")
        press(page, "/")
        page.keyboard.type("bar chart\n")
        expect(cards).to_have_count(6)
        press(page, "Enter", "Enter", "Enter", "t")
        expect(page.locator("#toast")).to_contain_text("results.decisions.multicue")
        page.fill("[name=words]", "micrograph")
        expect(cards.locator(".name")).to_have_text(["Cells"] * 3)
    assert load(results.with_name("results.decisions.multicue")).model_.axes["label"].classes == ["Cells", "bars"]


def test_details_spot_check_and_a_new_axis_with_text_that_looks_like_markup(page, results, model):
    first, *others = read_records(results)
    panels = [Panel((64, 0, 128, 56), MARKUP, 0.9, "A")]
    write_records(
        [replace(first, id=MARKUP, caption=MARKUP, guess=MARKUP, confidence=0.1, panels=panels), *others], results
    )
    with reviewing(results, "--model", model, "--jobs", 1) as address:
        page.goto(address)
        expect(page.locator(".card .name").first).to_have_text(MARKUP)
        press(page, "o")
        expect(page.locator("#detail-facts")).to_contain_text(f"Caption{MARKUP}")
        frame, box = (page.locator(part).bounding_box() for part in (".frame", ".box"))
        assert (box["x"] - frame["x"], box["height"]) == pytest.approx((frame["width"] / 2, frame["height"] / 2), abs=1)
        assert page.locator("b:has-text('bold'), img[src=x]").count() == 0
        press(page, "Escape")

        class_row(page, "grid").click()
        expect(page.locator(".card")).to_have_count(6)
        press(page, "s")
        for number, key in enumerate("yynyyn", 1):
            expect(page.locator("#spot-progress")).to_have_text(f"{number} of 6")
            expect(page.locator("#spot-question")).to_have_text("Is this “grid”?")
            press(page, key)
        expect(page.locator("#spot-precision")).to_have_text("Precision 67%")
        press(page, "Escape")

        page.click("text=New axis")
        type_in_picker(page, "Plane")
        expect(page.locator(".card .name")).to_have_text(["No label"] * 18)
        press(page, "Enter")
        type_in_picker(page, "frontal")
        expect(page.locator(".card.decided")).to_have_count(1)
    assert Decisions(decisions_path(results)).axes == ["plane"]
