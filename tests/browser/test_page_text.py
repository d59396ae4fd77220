"""Scans in several languages, from the drop to a phrase marked on the page."""

import re
import shutil
import subprocess

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.touring import drop
from tests.support import CASES, require

SCANS = CASES / "reported" / "scan-languages"
EXPECTED = {
    '"Meister des Hafens"': ("Über die Größe der Häfen und Flüsse", "Tesseract .*as German"),
    '"quitté le quai"': ("Étude des marées près de la côte", "Tesseract .*as French"),
    '"master of the harbour"': ("The Tides of the Northern Harbours", "ALTO from english.xml"),
}


def share_of_ink(scan, mark):
    x, y, width, height = (
        float(mark.get_attribute(name)) for name in ("x", "y", "width", "height")
    )
    across, down = scan.size
    box = (x * across, y * down, (x + width) * across, (y + height) * down)
    return np.mean(np.asarray(scan.convert("L").crop(box)) < 128)


def test_scans_get_their_genre_and_title_and_a_phrase_is_marked_on_each(page, tmp_path):
    require(shutil.which("tesseract"), "Tesseract")
    scans = {
        "german": Image.open(SCANS / "german.png"),
        "french": Image.open(SCANS / "french.png").rotate(90, expand=True),
        "english": Image.open(SCANS.with_name("scan-turned") / "english_turned180.png").rotate(180),
    }
    for name, scan in scans.items():
        scan.save(tmp_path / f"{name}.png")
    subprocess.run(["tesseract", "english.png", "english", "alto"], cwd=tmp_path, check=True)
    page.get_by_role("link", name="Upload documents").click()
    drop(page, *sorted(tmp_path.iterdir()))
    expect(page.locator("#summary")).to_contain_text("Finished")
    expect(page.locator("#count-attached")).to_have_text("1")

    for scan, (phrase, (title, source)) in zip(scans.values(), EXPECTED.items(), strict=True):
        page.get_by_role("link", name="Overview", exact=True).click()
        page.get_by_label("Search the documents").fill(phrase)
        page.keyboard.press("Enter")
        row = page.get_by_role("row", name=title)
        expect(page.locator("tbody tr")).to_have_count(1)
        expect(row.locator("td").nth(2)).not_to_have_text("–")
        row.get_by_role("link", name="Page 1").click()
        expect(page.locator(".text-source")).to_contain_text(re.compile(source))
        current = page.locator(".viewer-stage .hit.is-current rect").first
        expect(current).to_be_visible()
        assert share_of_ink(scan, current) > 0.08
        expect(page.locator("mark.is-current")).to_have_text(phrase.strip('"'))
        page.get_by_role("link", name="Next hit").click()
        expect(page.locator("[data-hit-count]")).to_contain_text("2 of")
