"""Takes the README's picture, of the demo on a new site: `python -m scripts.screenshot`."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.site_demo import PASSWORD, USER, make_demo, new_site
from engine.demo.contents import OLD_VOLUME

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "demo.png"
# It has both a table and footnotes.
PAGE_NUMBER = 4


def take_screenshot() -> bytes:
    with new_site(worker_count=2) as server, sync_playwright() as playwright:
        documents = f"collections/{make_demo(server)}/documents/"
        (volume,) = (one for one in server.api(documents)["results"] if one["name"] == OLD_VOLUME)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 960})
        address = f"http://127.0.0.1:{server.port}/{documents}{volume['id']}/?page={PAGE_NUMBER}"
        page.goto(address)
        page.get_by_label("User name").fill(USER)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(address, wait_until="networkidle")
        return page.screenshot()


def main() -> None:
    # A palette makes the file a third of the size.
    image = Image.open(io.BytesIO(take_screenshot())).convert("RGB")
    PICTURE.parent.mkdir(exist_ok=True)
    image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE, kmeans=2).save(
        PICTURE, optimize=True
    )
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
