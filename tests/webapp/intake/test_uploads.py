import errno
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from engine import limits
from tests import hazards
from tests.generated import image, named, pdf, zip_of
from tests.support import AWKWARD, CASES
from webapp.collections import sharing
from webapp.documents.models import Original, Upload, UploadedFile
from webapp.intake import ingest, uploads
from webapp.runs.lifecycle import cancel_run, retry_run

REFUSALS = {
    "needs-password.pdf": "needs a password",
    "cut-short.pdf": "cut short",
    "empty.pdf": "empty",
    "error-page.pdf": "not a PDF",
}
THREE_PAGES = {"clean.pdf", "leading-bytes.pdf", "copying-forbidden.pdf", "three-pages.tif"}


@pytest.fixture
def api(collection):
    return f"/api/v1{collection.get_absolute_url()}"


@pytest.fixture(autouse=True)
def _no_analyses(collection):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.save()


def outcomes(batch):
    return list(batch.files.values_list("path", "outcome"))


def test_each_awkward_file_gets_its_outcome(upload, collection):
    names = [p.name for p in AWKWARD.iterdir() if not p.name.startswith(("fragments", "README"))]
    batch = upload(*names)
    refused = dict(batch.files.filter(outcome="refused").values_list("path", "reason"))
    assert refused.keys() == REFUSALS.keys()
    assert all(cause in refused[name] for name, cause in REFUSALS.items())
    assert dict(collection.documents.values_list("name", "page_count")) == {
        "Œuvres complètes": 3
    } | {name: 3 if name in THREE_PAGES else 1 for name in {*names} - {*REFUSALS, "volume.zip"}}
    volume = collection.documents.get(format="Volume")
    assert [page.file_name for page in volume.pages.all()] == ["1.png", "2.png", "10.png"]
    assert batch.files.filter(outcome="skipped", reason="A system file.").count() == 5
    assert (collection.runs.filter(is_background=False).count(), batch.run.state) == (1, "finished")


def test_the_first_of_equal_files_is_added_and_the_rest_name_it(upload):
    report = pdf("Report")
    batch = upload({"report.pdf": report, "copy.pdf": report, "a.png": image(), "b.png": image()})
    assert [outcome for _, outcome in outcomes(batch)] == ["added", "duplicate"] * 2
    assert upload({"later.pdf": report}).files.get().reason == "The same as “report.pdf”."


def test_a_file_that_another_collection_holds_is_no_duplicate(upload, people):
    other = sharing.create_collection("Other", people["editor"], ["genre", "pages"])
    upload("clean.pdf")
    assert outcomes(upload("clean.pdf", into=other)) == [("clean.pdf", "added")]


def test_a_portfolios_files_become_documents_and_a_dynamic_form_is_refused(upload, collection):
    files = (
        CASES / "reported" / path for path in ("pdf-portfolio/portfolio.pdf", "pdf-xfa/xfa.pdf")
    )
    batch = upload({file.name: file.read_bytes() for file in files})
    reasons = dict(batch.files.values_list("path", "reason"))
    assert reasons["portfolio.pdf"] == "A PDF portfolio of 2 files."
    assert "XFA form" in reasons["xfa.pdf"]
    assert {document.name for document in collection.documents.all()} == {"article.pdf", "book.pdf"}


def test_zips_in_zips_are_unpacked_to_a_limit(upload):
    deepest = zip_of({"c.pdf": pdf("C")})
    batch = upload({"a.zip": zip_of({"b.zip": zip_of({"b.pdf": pdf("B"), "c.zip": deepest})})})
    assert outcomes(batch) == [
        ("a.zip", "unpacked"),
        ("a.zip/b.zip", "unpacked"),
        ("a.zip/b.zip/b.pdf", "added"),
        ("a.zip/b.zip/c.zip", "refused"),
    ]


def test_a_file_that_crashes_the_parser_is_refused_and_can_be_retried(upload, work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(ingest, "examine", hazards.segfault)
        batch = upload("clean.pdf")
    assert (batch.run.state, "crashed" in batch.files.get().reason) == ("finished", True)
    retry_run(batch.run)
    work()
    assert outcomes(batch) == [("clean.pdf", "added")]


def test_a_cancelled_upload_says_so_of_each_file_and_can_be_resumed(client_of, api, work):
    client_of("editor").post(f"{api}files/", {"file": named("a.pdf", pdf("A"))})
    batch = Upload.objects.get()
    cancel_run(batch.run)
    assert outcomes(batch) == [("a.pdf", "skipped")]
    retry_run(batch.run)
    work()
    assert outcomes(batch) == [("a.pdf", "added")]


def test_files_posted_without_a_batch_share_one_that_closes_when_idle(client_of, api, work):
    editor = client_of("editor")

    def run_states():
        uploads.close_idle_uploads()
        work()
        return [
            run["state"]
            for run in editor.get(f"{api}runs/").json()["results"]
            if not run["is_background"]
        ]

    for number in (1, 2):
        fields = {"file": named("x.png", image(number)), "path": f"book/{number}.png"}
        assert editor.post(f"{api}files/", fields).status_code == 202
    assert run_states() == ["running"]
    Upload.objects.update(last_file_at=timezone.now() - timedelta(seconds=10))
    assert run_states() == ["finished"]
    (volume,) = editor.get(f"{api}documents/").json()["results"]
    assert (volume["name"], volume["page_count"], volume["genre"]) == ("book", 2, None)


def test_an_interrupted_batch_is_resumed_until_it_is_closed(client_of, api):
    editor = client_of("editor")

    def open_batch(client=editor, name="box 4"):
        return client.post(f"{api}uploads/", {"name": name}).json()["id"]

    batch = open_batch()
    assert open_batch() == batch
    assert batch not in (open_batch(name="box 5"), open_batch(client_of("owner")))
    editor.post(f"{api}uploads/{batch}/close/")
    late = editor.post(f"{api}files/", {"file": named("a.pdf", b""), "upload": batch})
    assert (late.status_code, "closed" in late.json()["detail"]) == (400, True)
    assert open_batch() != batch


def test_a_file_cannot_be_posted_into_another_collections_batch(client_of, api, people):
    other = uploads.open_upload(sharing.create_collection("Other", None), None)
    fields = {"file": named("a.pdf", b""), "upload": other.pk}
    assert client_of("editor").post(f"{api}files/", fields).status_code == 404


def test_a_second_file_in_one_request_is_not_silently_dropped(client_of, api):
    answer = client_of("editor").post(
        f"{api}files/", {"file": [named("a", b"a"), named("b", b"b")]}
    )
    assert (answer.status_code, "one file a request" in answer.text) == (400, True)


def test_a_file_past_the_size_limit_is_refused(upload, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    assert "larger than" in upload("clean.pdf").files.get().reason


def test_a_full_disk_is_named_and_nothing_is_half_stored(client_of, api, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", no_space)
    before = {path for path in Path(default_storage.location).rglob("*") if path.is_file()}
    answer = client_of("editor").post(f"{api}files/", {"file": named("a.pdf", pdf("Full"))})
    assert (answer.status_code, "disk is full" in answer.text) == (507, True)
    assert {path for path in Path(default_storage.location).rglob("*") if path.is_file()} == before
    assert not UploadedFile.objects.exists()
    assert not Original.objects.exists()


@pytest.mark.sqlite
def test_finding_a_files_twins_does_not_go_through_all_the_waiting_files(upload):
    with CaptureQueriesContext(connection) as queries:
        upload("clean.pdf")
    search = next(q["sql"] for q in queries if 'WHERE ("documents_uploadedfile"' in q["sql"])
    with connection.cursor() as cursor:
        assert "sha256=?" in str(cursor.execute(f"EXPLAIN QUERY PLAN {search}").fetchall())
