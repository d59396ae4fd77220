"""The upload page, the viewer and the way on to a verdict, with their scripts running."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.touring import drop
from tests.generated import image, pdf
from tests.misread_delivery import BAD, TRUTH, delivery
from tests.support import AWKWARD


def box_of_files(tmp_path, files):
    for path, data in files.items():
        (tmp_path / "box" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "box" / path).write_bytes(data)
    return tmp_path / "box"


def count_of(page, outcome):
    return page.locator(f"#count-{outcome}")


def test_a_dropped_folder_is_one_run_with_an_outcome_for_each_file(page, tmp_path):
    # More pages than Chromium lists at once, or Django takes in one request.
    atlas = {f"atlas/{n}.png": image(n) for n in range(105)}
    box = box_of_files(tmp_path, atlas | {"a.pdf": pdf("A"), "Thumbs.db": b"x"})
    page.get_by_role("link", name="Upload documents").click()
    drop(page, box, AWKWARD / "empty.pdf")
    expect(page.locator("#summary")).to_contain_text("Finished")
    for outcome, count in [("added", "106"), ("skipped", "1"), ("refused", "1")]:
        expect(count_of(page, outcome)).to_have_text(count)
    count_of(page, "refused").click()
    expect(page.get_by_role("row", name="empty.pdf")).to_contain_text("This file is empty")
    page.get_by_role("link", name="Documents", exact=True).click()
    expect(page.get_by_role("row", name="atlas")).to_contain_text("105")
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(page.locator(".run", has_text="Upload")).to_have_count(1)


def test_the_same_folder_resumes_an_interrupted_upload(page, tmp_path):
    box = box_of_files(tmp_path, {f"{n}.png": image(n) for n in range(8)})
    sent = []

    def fail_after_four(route):
        if len(sent) == 4 and is_failing:
            route.fulfill(status=507, json={"detail": "The server's disk is full."})
        else:
            sent.append(route.request)
            route.continue_()

    is_failing = True
    page.route("**/files/", fail_after_four)
    page.get_by_role("link", name="Upload documents").click()
    page.locator("[data-chooser=folder]").set_input_files(box)
    expect(page.get_by_role("alert")).to_contain_text("disk is full. What was sent is kept.")
    page.errors[:] = [error for error in page.errors if "507" not in error]

    is_failing = False
    page.reload()
    expect(page.get_by_text("has not been finished")).to_be_visible()
    page.locator("[data-chooser=folder]").set_input_files(box)
    expect(count_of(page, "added")).to_have_text("8")
    assert len(sent) == 8


def test_the_viewer_zooms_and_turns_pages_by_keyboard(page):
    page.get_by_role("link", name="Upload documents").click()
    page.locator("[data-chooser=files]").set_input_files(AWKWARD / "clean.pdf")
    page.get_by_role("link", name="Open the document").click()
    picture = page.locator(".viewer-stage img")
    expect(picture).to_have_js_property("naturalHeight", 1600)
    page.wait_for_load_state()
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile(r"page=2$"))
    page.wait_for_load_state()
    fitted = picture.bounding_box()
    page.locator(".viewer-stage").focus()
    page.keyboard.type("+++++")
    assert picture.bounding_box()["width"] / fitted["width"] == pytest.approx(1.5**5, rel=0.01)
    expect(page.locator(".tiles[aria-busy=false] canvas").first).to_be_in_viewport()
    # Only those in sight, of the dozens that the page has at this scale.
    assert 1 < page.locator(".tiles canvas").count() <= 16


def test_an_upload_is_cancelled_as_it_is_sent_and_taken_up_again(page, tmp_path):
    box, sent = box_of_files(tmp_path, {f"{n}.png": image(n) for n in range(6)}), []

    def stall_after_two(route):
        sent.append(route.request)
        if len(sent) <= 2:
            route.continue_()

    page.route("**/files/", stall_after_two)
    page.get_by_role("link", name="Upload documents").click()
    page.locator("[data-chooser=folder]").set_input_files(box)
    expect(page.get_by_text("2 of 6 sent")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(count_of(page, "missing")).to_have_text("4")
    page.get_by_role("button", name="Resume with what has arrived").click()
    expect(count_of(page, "added")).to_have_text("2")


def test_from_a_delivery_with_one_bad_volume_to_its_name_and_a_verdict(page, site, tmp_path):
    switches = {"switched_off": ["genre", "pages", "records"]}
    assert site.call("PATCH", f"collections/{page.url.split('/')[4]}/", switches)[0] == 200
    page.get_by_role("link", name="Upload documents").click()
    drop(page, box_of_files(tmp_path, delivery()))
    page.get_by_role("link", name="Check whether its OCR is good enough").click()
    page.get_by_label("Required character accuracy").fill("99,5 %")
    page.keyboard.press("Enter")
    expect(page.locator("#volumes-to-redo tbody tr").first).to_contain_text(BAD)
    page.get_by_role("link", name="Check lines").click()
    field, marks = page.get_by_label("What the line says"), page.locator(".line-marks")

    def send(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    page.wait_for_load_state()
    expect(field).to_be_focused()
    read = field.input_value()
    for key in ["Alt+1", "Alt+2", "s", "F2"]:
        page.keyboard.press(key)
    expect(field).to_have_value(f"ſ⸗ſ{read}")
    expect(marks).to_contain_text(f"ſ⸗ſ{read}")
    page.keyboard.press("Alt+p")
    expect(page.locator(".line-page .outline")).to_be_visible()
    send("Alt+n")
    send("Alt+b")
    expect(page.get_by_text("Checked by librarian: not text")).to_be_visible()
    while field.count():
        if (truth := TRUTH[read := field.input_value()]) != read:
            page.keyboard.press("Control+a")
            page.keyboard.insert_text(truth)
        send("Enter")

    expect(page.locator("#acceptance-verdict")).to_contain_text("Fail.")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    download.value.save_as(report := tmp_path / "report.html")
    page.goto(report.as_uri())
    expect(page.locator("#acceptance-verdict")).to_contain_text("below the required 99.5%")
    expect(page.locator("#volumes-to-redo tbody tr").first).to_contain_text(BAD)
    assert page.locator("#checked-lines img").first.evaluate("picture => picture.naturalWidth")
