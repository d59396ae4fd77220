"""Scans in several languages, from the drop to a phrase marked on the page, and in Mirador."""

import io
import math
import re
import shutil
import subprocess

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests import packages
from tests.browser.touring import drop
from tests.generated import alto, named, zip_of
from tests.live_site import wait_until
from tests.support import CASES, require
from tests.viewers import mirador_site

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


def middle_of(mask):
    rows, columns = np.nonzero(mask)
    return (columns.mean(), rows.mean()) if rows.size > 100 else None


def test_mirador_on_another_origin_draws_a_page_and_marks_a_hit(site, visitor, tmp_path):
    """The page is blue, and white just where its text puts the word that is sought."""
    scan, picture = Image.new("RGB", (1500, 2000), "blue"), io.BytesIO()
    scan.paste("white", (450, 400, 600, 500))
    scan.save(picture, "PNG")
    files = {
        "mets.xml": packages.mets([["img/1.png", "alto/1.xml"]]),
        "img/1.png": picture.getvalue(),
        "alto/1.xml": alto("Harbour dues", "on salted herring &lt;b&gt;", size=scan.size),
    }
    settings = {"name": "Shown", "switched_off": ["genre", "pages", "audit"]}
    collection = site.call("POST", "collections/", settings)[1]["id"]
    site.api(f"collections/{collection}/files/", file=named("tides.zip", zip_of(files)))
    site.wait_for_runs(collection)
    (document,) = site.api(f"collections/{collection}/documents/")["results"]
    link = site.api(f"collections/{collection}/links/", shows="pages", document=document["id"])

    def shown():
        screenshot = visitor.locator(".mirador-osd-container").screenshot()
        return np.asarray(Image.open(io.BytesIO(screenshot)).convert("RGB"), int).transpose(2, 0, 1)

    def word():
        red, green, blue = shown()
        rows, columns = np.nonzero((blue > 240) & (red + green < 30))
        on_page = np.zeros(red.shape, bool)
        if rows.size > 100_000:
            on_page[rows.min() + 20 : rows.max() - 200, columns.min() + 9 : columns.max() - 9] = (
                True
            )
        return middle_of(on_page & (red > 240))

    def mark():
        red, green, blue = shown()
        return middle_of((red > 240) & (green > 240) & (blue < 220))

    with mirador_site(tmp_path, link["iiif"]) as viewer:
        ours = (f"{viewer}/", f"{site.url}/")
        visitor.route(lambda url: not url.startswith(ours), lambda route: route.abort())
        with visitor.expect_response(re.compile(r"/\d+,\d+,\d+,\d+/.*/default.jpg")) as tile:
            visitor.goto(viewer)
        assert tile.value.ok
        expect(visitor.get_by_role("heading", name="Tides of the harbour").first).to_be_visible()
        visitor.get_by_role("tab", name="Search").click()
        place = wait_until(word, "the page is drawn", 30)
        visitor.get_by_role("combobox", name="search terms").fill("herring")
        visitor.keyboard.press("Enter")
        expect(visitor.get_by_role("listitem").filter(has_text="herring")).to_contain_text(
            re.compile(r"dues on salted\s+herring\s+<b>")
        )
        assert math.dist(wait_until(mark, "the hit is marked", 30), place) < 4
    # Mirador 4.0.0's complaint about its own code.
    visitor.errors[:] = [one for one in visitor.errors if "removed in React 19" not in one]
