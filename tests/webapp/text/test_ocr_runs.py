"""Which pages OCR reads, and when."""

import io

import pytest

from tests.generated import image, pdf
from webapp.collections import bin
from webapp.collections.options import change_settings
from webapp.intake import uploads
from webapp.runs import leases
from webapp.runs.lifecycle import cancel_run
from webapp.text import tasks
from webapp.text.models import TextLayer, UnreadPage

BOOK = {f"book/{number}.png": image(number, size=(300, 450)) for number in range(1, 11)}


@pytest.fixture(autouse=True)
def _no_pages_analysis(collection):
    change_settings(collection, {"switched_off": ["pages"]})


def test_an_upload_reads_the_opening_once_and_the_rest_follows(
    upload, settle, ocr, api, collection
):
    upload(BOOK | {"a.pdf": pdf("Born digital")})
    assert ocr.read == [6, 1, 2]
    assert "Read by OCR" in collection.documents.get(name="book").record.note
    assert api("unread/").json()["run"] == tasks.background_runs(collection).get().pk
    settle()
    assert (len(ocr.read), UnreadPage.objects.count()) == (10, 0)
    assert api("hits/", q="ledger").json()["count"] == 10


@pytest.mark.parametrize(("pages", "count"), [("opening", 3), ("none", 0)])
def test_a_collection_reads_less_until_it_says_otherwise(
    pages, count, upload, settle, ocr, collection
):
    change_settings(collection, {"ocr_pages": pages})
    upload(BOOK)
    settle()
    assert len(ocr.read) == count
    change_settings(collection, {"ocr_pages": "all"})
    settle()
    assert len(ocr.read) == 10
    assert "Read by OCR" in collection.documents.get().record.note


def test_the_background_yields_and_pauses(upload, ocr, api, worker, work, collection, people):
    upload(BOOK)
    run = tasks.background_runs(collection).get()
    other = uploads.receive(collection, people["editor"], io.BytesIO(pdf("a")), "a.pdf").upload
    assert leases.claim(run.pk, worker) is None
    assert "other work" in api(f"runs/{run.pk}/").json()["waiting_for"]
    assert api(f"runs/{other.run_id}/pause/", {}).status_code == 400
    cancel_run(other.run)
    assert api(f"runs/{run.pk}/pause/", {}).json()["waiting_for"] == "Paused."
    work()
    assert len(ocr.read) == 3
    api(f"runs/{run.pk}/resume/", {})
    leases.finish(leases.claim(run.pk, worker), lambda: None)
    assert api(f"runs/{run.pk}/").json()["seconds_left"] > 0
    work()
    assert api(f"runs/{run.pk}/").json()["state"] == "finished"


def test_a_cancelled_run_waits_for_a_person(upload, ocr, api, settle, collection):
    upload(BOOK)
    cancel_run(tasks.background_runs(collection).get())
    tasks.read_what_is_due()
    assert not tasks.background_runs(collection).exists()
    assert {api("unread/", {}).json()["id"] for _ in range(2)} == {collection.runs.first().pk}
    settle()
    assert len(ocr.read) == 10


def test_a_missing_language_is_named_and_read_once_it_is_there(
    upload, settle, ocr, api, collection, client_of
):
    ocr.language = "tam"
    upload({"leaf.png": image(size=(300, 450))})
    settle()
    tasks.read_what_is_due()
    settle()
    (missing,) = api("unread/").json()["missing"]
    assert ("tesseract-ocr-tam" in missing["remedy"], len(ocr.read)) == (True, 1)
    assert "Tesseract lacks Tamil" in collection.documents.get().record.note
    listed = client_of("viewer").get(f"{collection.get_absolute_url()}documents/").text
    leaf = collection.documents.get().pages.get()
    assert "1 page awaits OCR" in listed
    assert f'href="{leaf.get_absolute_url()}">See the page' in listed
    ocr.install("eng", "tam")
    tasks.read_what_is_due()
    settle()
    assert api("documents/", q='"in tam"').json()["count"] == 1
    assert "Tamil" not in collection.documents.get().record.note


def test_scans_are_read_once_tesseract_has_been_installed(upload, settle, ocr, api, collection):
    ocr.install()
    upload({"leaf.png": image(size=(300, 450))})
    assert "Tesseract is not installed" in collection.documents.get().record.note
    ocr.install("eng")
    tasks.read_what_is_due()
    settle()
    assert "read by OCR" in collection.documents.get().genre_result.note


def test_setting_a_language_has_scans_read_again(upload, settle, ocr, api, collection, client_of):
    ocr.install("eng", "deu")
    upload({"leaf.png": image(size=(300, 450))})

    def set_language(typed):
        address = f"/api/v1/collections/{collection.pk}/"
        return (
            client_of("editor").patch(address, {"ocr_language": typed}, "application/json").json()
        )

    assert "tesseract-ocr-fra" in set_language("fra")["ocr_language"][0]
    assert set_language("DE")["ocr_language"] == "deu"
    assert set_language("German")["ocr_language"] == "deu"
    settle()
    assert [api("documents/", q=f'"in {one}"').json()["count"] for one in ("eng", "deu")] == [0, 1]


def test_a_set_language_also_rereads_what_was_not_used(upload, settle, ocr, collection):
    ocr.install("eng", "deu")
    upload({"leaf.png": image(size=(300, 450))})
    TextLayer.objects.update(is_in_use=False)
    change_settings(collection, {"ocr_language": "deu"})
    settle()
    assert TextLayer.objects.get(is_in_use=True).language == "deu"


def test_cancelling_holds_before_any_page_has_been_planned(upload, ocr, collection):
    ocr.install()
    upload(BOOK)
    ocr.install("eng")
    tasks.read_what_is_due()
    cancel_run(tasks.background_runs(collection).get())
    tasks.read_what_is_due()
    upload({"a.pdf": pdf("Born digital")})
    assert (tasks.background_runs(collection).exists(), ocr.read) == (False, [])


def test_a_restored_document_is_read_on(upload, settle, ocr, collection):
    upload(BOOK)
    deletion = bin.delete(collection.documents.get(), by=None)
    settle()
    bin.restore(deletion)
    settle()
    assert len(ocr.read) == 10
