"""A newcomer's first hour: from the setup link to each of the four kinds of report."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.generated import pdf
from tests.live_site import LiveSite, wait_until
from tests.support import AWKWARD, PASSWORD

MINUTES = """Minutes of the meeting of the Harbour Committee
Present: the chair, the secretary, the treasurer. Apologies for absence were received.
1. The minutes of the last meeting were approved. The motion was moved, seconded and carried.
2. Matters arising. It was agreed that the committee would report to the council. Action: chair.
3. Any other business. The meeting was adjourned. Date of the next meeting to be agreed.
"""


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """Unlike the other modules' site, it has no administrator yet."""
    with LiveSite(tmp_path_factory.mktemp("site")) as site:
        site.start("--workers", "2")
        yield site


def test_from_the_first_start_to_all_four_reports(site, visitor, tmp_path):
    begin(visitor, site)
    upload_documents(visitor, tmp_path)
    browse_genres(visitor)
    browse_footnotes(visitor)
    mine_fields(visitor, tmp_path)
    score_ocr(visitor, tmp_path)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def begin(page, site):
    page.goto(wait_until(lambda: re.search(r"http\S+/setup/\S+", site.output), "it has a link")[0])
    page.get_by_label("User name").fill("librarian")
    for label in ("Password", "Password again"):
        page.get_by_label(label, exact=True).fill(PASSWORD)
    press(page, "Make the account")
    page.get_by_label("Name").fill("Harbour papers")
    press(page, "Make the collection")


def upload_documents(page, folder):
    (folder / "meeting.pdf").write_bytes(pdf(MINUTES * 3))
    follow(page, "Upload documents")
    files = [folder / "meeting.pdf", AWKWARD / "clean.pdf", AWKWARD / "volume.zip"]
    page.locator("[data-chooser=files]").set_input_files(files)
    expect(page.locator("#summary")).to_contain_text("Finished")


def browse_genres(page):
    follow(page, "Catalogue")
    follow(page, "Genres")
    expect(page.locator(".tile")).to_have_count(3)
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Genre", exact=True).select_option("Minutes")
    press(page, "Apply")
    expect(page.locator(".tile-name")).to_have_text([MINUTES.splitlines()[0], "meeting.pdf"])
    follow(page, "Remove Genre: Minutes")
    expect(page.locator(".tile")).to_have_count(3)


def browse_footnotes(page):
    follow(page, "Contents")
    expect(page.locator(".tile [data-kind=footnote]")).to_have_count(2)
    page.locator(".tile", has_text="Œuvres complètes").locator(".page-image").click()
    expect(page.get_by_role("spinbutton")).to_have_value("2")
    expect(page.locator(".viewer-stage [data-kind=footnote]")).to_be_visible()
    expect(page.locator(".viewer-stage img")).to_have_js_property("naturalHeight", 1323)


def mine_fields(page, folder):
    with (folder / "title-pages.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["document", "text", "label"])
        for n in range(10):
            rows.writerow([n, f"Survey of quay {'abcdefghij'[n] * 3}", "title"])
            rows.writerow([n, f"office{n}@example.org", "email"])
            rows.writerow([n, 1890 + n, "year"])
    follow(page, "Contents")
    follow(page, "Fields")
    follow(page, "Upload lines")
    page.locator("[data-chooser=files]").set_input_files(folder / "title-pages.csv")
    press(page, "Upload and mine")
    page.locator("a[href*='/fields/models/']").first.click()
    expect(page.locator(".features mark").first).to_be_visible()
    expect(page.locator("#score")).to_contain_text("100.0%")
    follow(page, "title-pages")
    follow(page, "0")
    correct_lines(page)


def correct_lines(page):
    lists = page.locator(".sheet-lines select")
    expect(page.locator("li.is-current")).to_be_focused()
    for key in ("o", "y", "z", "ArrowDown"):
        page.keyboard.press(key)
    page.get_by_placeholder("Another field").fill("date")
    page.keyboard.press("Enter")
    expect(lists.locator("option:checked")).to_have_text(["other", "email", "date"])
    page.keyboard.press("Enter")
    expect(page.locator(".last-change")).to_contain_text("3 lines of 0")
    page.wait_for_load_state()
    page.keyboard.press("z")
    expect(lists.locator("option:checked")).to_have_text(["title", "email", "year"])


def score_ocr(page, folder):
    texts = {
        "truth/1.gt.txt": "The tide turns",
        "truth/2.gt.txt": "at six",
        "output/1.txt": "The tidc turns",
        "output/2.txt": "at six",
    }
    for path, text in texts.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)

    def choose(name):
        page.locator("[data-chooser=folder]").first.set_input_files(folder / name)
        expect(page.get_by_text("2 files chosen")).to_be_visible()

    follow(page, "OCR")
    follow(page, "OCR tests")
    follow(page, "Make a test set")
    page.get_by_label("Name").fill("Tide tables")
    choose("truth")
    press(page, "Make the test set")
    follow(page, "File a test run")
    page.get_by_label("Engine").fill("Example OCR")
    choose("output")
    press(page, "Score the output")
    # One error in 20 characters, and one in 5 words.
    expect(page.get_by_role("region", name="Result")).to_contain_text(
        re.compile("95.00%.*80.00%", re.S)
    )
    follow(page, "1")
    expect(page.locator(".comparison del")).to_have_text("e")
    expect(page.locator(".comparison ins")).to_have_text("c")

    misread = (folder / "output" / "1.txt").read_text()
    follow(page, "Tide tables")
    follow(page, "Pages and conditions")
    follow(page, "1")
    page.get_by_label("Ground truth").fill(misread)
    press(page, "Save as a new version")
    follow(page, "Tide tables")
    press(page, "Rescore all runs")
    expect(page.locator("#leaderboard")).to_contain_text("100.00%")
