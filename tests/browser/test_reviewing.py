import pytest
from playwright.sync_api import expect

from tests.generated import pdf
from tests.support import AWKWARD


def test_genres_are_reviewed_by_keyboard_and_confirmed_in_bulk(page, tmp_path):
    files = [tmp_path / f"{n}.pdf" for n in range(3)]
    for file in files:
        file.write_bytes(pdf(f"Ebbe und Flut im Hafen, Blatt {file.stem}. " * 60))
    page.get_by_role("link", name="Upload documents").click()
    page.locator("[data-chooser=files]").set_input_files(files)
    expect(page.locator("#summary")).to_contain_text("Finished")
    page.get_by_role("link", name="Genres", exact=True).first.click()
    page.get_by_role("link", name="Review 3 doubtful").click()

    def press(key, left):
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.get_by_role("heading", level=1)).to_contain_text(f"{left} document")

    press(page.get_by_role("button", name="Minutes").last.get_attribute("data-key"), left=2)
    expect(page.locator(".last-change")).to_contain_text(": Minutes")
    press("z", left=3)
    press("Enter", left=2)

    page.get_by_role("link", name="Genres", exact=True).first.click()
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
