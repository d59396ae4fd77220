"""From nothing to a Hindi report, with the real Tesseract."""

from tests.support import require
from webapp.ocr.engines import available_engines

RECIPE = {"dpis": [300, 75], "page_size": "a5", "sizes": [10]}


def test_tesseract_reads_clean_hindi_well_and_at_75_dpi_clearly_worse(client_of, collection, work):
    engines = {engine.key: engine.languages for engine in available_engines()}
    require("hin" in engines.get("tesseract", ()), "Tesseract with Hindi")
    client = client_of("editor")
    order = {"language": "hin", "engine": "tesseract", "preset": "clean", "recipe": RECIPE}
    address = f"/api/v1/collections/{collection.pk}/test-data/"
    started = client.post(address, order | {"start": True}, "application/json").json()
    # Making the pages ends by queueing the engine's run.
    work()
    work()

    made = client.get(f"/api/v1/test-data/{started['id']}/").json()
    assert (made["state"], made["page_count"]) == ("finished", 2)
    pages = client.get(f"/api/v1/test-runs/{made['test_run']}/pages/").json()["results"]
    assert min(page["truth_chars"] for page in pages) > 1000
    accuracy = {page["conditions"]["resolution"]: page["char_accuracy"] for page in pages}
    assert accuracy["300"] > 0.95
    assert accuracy["75"] < accuracy["300"] - 0.03
    assert 1 - accuracy["75"] > 5 * (1 - accuracy["300"])

    report_url = client.get(f"/api/v1/test-runs/{made['test_run']}/").json()["report_url"]
    report = client.get(report_url).text
    assert "Tesseract" in report
    assert "75 dpi" in report
