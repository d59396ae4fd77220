"""Reviewing, and every kind of screen, on a site that holds one of everything."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.annotated import book
from tests.browser.accessibility import load_axe_with, violations
from tests.browser.touring import tour
from tests.generated import pdf
from tests.live_site import LiveSite
from tests.support import AWKWARD, PASSWORD, ROOT

PHONE = {"width": 390, "height": 780}


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("site")) as site:
        site.start("--workers", "1")
        program = [sys.executable, "-m", "tests.browser.furnish"]
        made = json.loads(subprocess.check_output(program, cwd=ROOT, env=site.environment))
        site.token, site.ids, site.screens = made["token"], made["ids"], made["screens"]
        yield site


def test_every_kind_of_screen_passes_axe_and_fits_a_phone(site, visitor):
    page, faults = visitor, []
    page.set_viewport_size(PHONE)
    load_axe_with(page)

    def check(url):
        faults.extend(f"{url} {fault}" for fault in violations(page))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{url} is wider than the screen")

    page.goto(site.url)
    check(page.url)
    with page.expect_navigation():
        type_all(page, "librarian", PASSWORD)
    for url in tour(page, [site.url + address for address in site.screens]):
        check(url)
    assert faults == []

    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert "button-name" in violations(page)[0]


def type_all(page, *texts):
    """Fills a form from its first field, which has the focus, and sends it."""
    expect(page.locator("input:focus")).to_be_visible()
    for number, text in enumerate(texts, 1):
        page.keyboard.type(text)
        page.keyboard.press("Tab" if number < len(texts) else "Enter")


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab does not reach {target}")


def send(page, *keys):
    """The last key leads to another page."""
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def test_an_invited_stranger_reviews_by_keyboard_and_loses_nothing_to_a_colleague(site, visitor):
    page, api = visitor, f"collections/{site.ids['collections']}"

    def colleague_answers(analysis, subject, value):
        review = {"analysis": analysis, "answers": [{"subject": subject, "value": value}]}
        assert site.call("POST", f"{api}/label-changes/", review)[0] == 201

    page.goto(site.api(f"{api}/invitations/", role="reviewer")["link"])
    assert violations(page) == []
    with page.expect_navigation():
        type_all(page, "rita", PASSWORD, PASSWORD)
    home = page.url

    page.goto(f"{home}review/records/?subject={site.ids['documents']}")
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Tide tables")
    with page.expect_event("dialog") as leaving:
        page.get_by_role("link", name="Page 1").evaluate("link => setTimeout(() => link.click())")
    leaving.value.dismiss()
    send(page, "Control+Enter")
    expect(page.locator(".last-change")).to_contain_text("Tide tables")

    page.goto(f"{home}review/pages/?subject={site.ids['page-results']}")
    colleague_answers("pages", site.ids["page-results"], {"footnote": [], "table": []})
    send(page, "t", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("librarian has just reviewed")
    expect(page.locator(".box")).to_have_count(3)
    send(page, "Enter")
    expect(page.locator(".last-change")).to_contain_text("Footnotes and a table")

    line = site.ids["lines"]
    page.goto(f"{home}review/fields/?subject={line}")
    lists = "lists => lists.map((list) => list.value)"
    page.keyboard.press("o")
    chosen = page.locator("select").evaluate_all(lists)
    assert f"{line}:other" in chosen
    untouched = next(value for value in chosen if value.endswith(":rest")).partition(":")[0]
    colleague_answers("fields", int(untouched), "fax")
    send(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("librarian has just reviewed")
    # Her own answer is kept, and the line that she left alone shows the colleague's.
    merged = [f"{untouched}:fax" if one == f"{untouched}:rest" else one for one in chosen]
    assert page.locator("select").evaluate_all(lists) == merged
    send(page, "Enter")
    expect(page.locator(".last-change")).to_contain_text(f"{len(chosen)} lines")

    page.goto(f"{home}ocr/sets/{site.ids['test-sets']}/pages/")
    tab_to(page, page.locator("tbody a").first)
    send(page, "Enter")
    page.keyboard.press("e")
    page.keyboard.type("Ebb ")
    send(page, "Control+Enter")
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    assert "Ebb " in page.get_by_label("Ground truth", exact=True).input_value()


def test_genres_are_reviewed_by_keyboard_and_confirmed_in_bulk(page, tmp_path):
    files = [tmp_path / f"{n}.pdf" for n in range(3)]
    for file in files:
        file.write_bytes(pdf(f"Ebbe und Flut im Hafen, Blatt {file.stem}. " * 60))
    page.get_by_role("link", name="Upload documents").click()
    page.locator("[data-chooser=files]").set_input_files(files)
    expect(page.locator("#summary")).to_contain_text("Finished")
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("link", name="Review 3 genres").click()

    def press(key, left):
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.get_by_role("heading", level=1)).to_contain_text(f"{left} document")

    # The three are of one template, so one answer settles them all.
    press(page.get_by_role("button", name="Minutes").last.get_attribute("data-key"), left=0)
    expect(page.locator(".last-change")).to_contain_text(": Minutes")
    press("z", left=3)
    press("Enter", left=0)
    press("z", left=3)
    press("Shift+L", left=0)
    load_axe_with(page)
    page.wait_for_load_state()
    page.keyboard.press("=")
    expect(page.locator(".tile")).to_have_count(2)
    assert violations(page) == []
    page.locator(".tile input").first.uncheck()
    page.get_by_role("button", name="Confirm the ticked as Letter").click()
    expect(page.locator(".last-change")).to_contain_text("1 like document: Letter")

    page.get_by_role("link", name="Catalogue", exact=True).click()
    page.get_by_role("link", name="Genres", exact=True).click()
    page.get_by_label("All on this screen").check()
    page.get_by_label("The genre to give").select_option("As Form")
    page.get_by_role("button", name="Confirm the ticked").click()
    expect(page.locator(".tile strong")).to_have_text(["Form"] * 3)
    expect(page.locator(".tile .badge")).to_have_text(["Confirmed"] * 3)


def test_a_box_is_adjusted_removed_and_added_by_keyboard_and_pointer(page, site):
    page.get_by_role("link", name="Upload documents").click()
    page.locator("[data-chooser=files]").set_input_files(AWKWARD / "clean.png")
    expect(page.locator("#summary")).to_contain_text("Finished")
    collection = page.url.split("/")[4]
    results = f"collections/{collection}/page-results/"
    (found,) = site.api(results)["results"][0]["regions"]
    page.goto(f"{site.url}/collections/{collection}/review/pages/?all=1")
    expect(page.locator(".box")).to_be_focused()
    for key in ["ArrowUp", "ArrowUp", "Shift+ArrowLeft", "t", "x", "t"]:
        page.keyboard.press(key)
    expect(page.locator("[data-verdict]")).to_have_text("Footnotes and a table")
    sheet = page.locator(".viewer-stage .page-image").bounding_box()
    page.locator(".box[data-kind=table] [data-part=start]").hover()
    page.mouse.down()
    page.mouse.move(sheet["x"] - 20, sheet["y"] - 5)
    page.mouse.up()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("0 pages to review")

    footnote, table = site.api(results)["results"][0]["regions"]
    x0, y0, x1, y1 = found["box"]
    assert footnote["box"] == pytest.approx([x0, y0 - 0.01, x1 - 0.005, y1], abs=0.0002)
    assert table["box"][0] == 0

    page.goto(
        f"{site.url}/collections/{collection}/review/pages/?subject={site.api(results)['results'][0]['id']}"
    )
    for _ in range(2):
        page.get_by_role("button", name="Remove it").click()
    send(page, "Enter")
    expect(page.locator(".last-change")).to_contain_text("No footnote, table or illustration")


def test_a_note_is_lit_and_a_table_is_corrected_by_keyboard_and_pointer(page, tmp_path):
    (file := tmp_path / "book.pdf").write_bytes(book())
    page.get_by_role("link", name="Upload documents").click()
    page.locator("[data-chooser=files]").set_input_files(file)
    expect(page.locator("#summary")).to_contain_text("Finished")
    page.goto(page.url.partition("/uploads/")[0] + "/footnotes/notes/?q=cafe")
    page.locator(".passage-place").click()
    note, anchor = page.locator(".lit:not(.anchor)"), page.locator(".lit.anchor")
    first = [float(one.get_attribute("y")) for one in (note, anchor)]
    assert first == pytest.approx([0.87, 0.35], abs=0.02)
    page.locator("#footnote-1").press("ArrowDown")
    assert float(anchor.get_attribute("y")) == pytest.approx(0.56, abs=0.02)

    page.get_by_role("link", name="Table 1. Cargoes landed").click()
    page.get_by_label("Row 2, column 1").fill("Nord")
    page.get_by_role("slider", name="after column 2").press("Delete")
    send(page, "Control+Enter")
    cells = page.locator(".sheet tr").nth(1).locator("textarea")
    expect(cells).to_have_text(["Nord", "salt 120"])

    page.get_by_role("slider", name="after column 1").press("+")
    picture = page.locator(".table-picture").bounding_box()
    added = page.get_by_role("slider", name="after column 2").bounding_box()
    page.mouse.move(added["x"] + added["width"] / 2, added["y"] + 10)
    page.mouse.down()
    page.mouse.move(picture["x"] + 0.95 * picture["width"], added["y"])
    page.mouse.up()
    page.get_by_role("button", name="Save corrections").click()
    expect(cells).to_have_text(["Nord", "salt 120", ""])
