"""A stored file that is lost or damaged is our fault, and a sound upload repairs it."""

import io
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.generated import image, named, pdf
from webapp.collections import sharing
from webapp.documents import images
from webapp.documents.analyses import start_analysis
from webapp.documents.models import Original, Page, original_path
from webapp.documents.originals import sweep_originals
from webapp.genre.models import DocumentGenre, StoredFeatures
from webapp.intake import uploads
from webapp.runs.lifecycle import retry_run
from webapp.runs.models import Item
from webapp.runs.site_storage import mark_path, mark_storage

REPORT = pdf("The minutes of the harbour board")
HARMS = {
    "is missing": lambda path: path.unlink(),
    # Its length and its soundness as a PDF stay as they were.
    "is damaged": lambda path: path.write_bytes(path.read_bytes()[:-1] + b" "),
}
each_harm = pytest.mark.parametrize("fault", HARMS)


@pytest.fixture(autouse=True)
def _own_storage(collection, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.save()


@each_harm
def test_a_file_harmed_before_it_is_read_is_not_refused_for_good(fault, collection, work):
    batch = uploads.open_upload(collection, None)
    file = uploads.receive(collection, None, io.BytesIO(REPORT), "a.pdf", upload=batch)
    uploads.close_upload(batch)
    stored = original_path(file.sha256)
    HARMS[fault](stored)
    work()
    assert f"The server's copy of a file {fault}" in batch.files.get().reason
    assert batch.files.get().outcome == "failed"
    Original.objects.update(stored_at=timezone.now() - timedelta(days=1))
    sweep_originals()
    assert Original.objects.get().pk == file.sha256

    stored.write_bytes(REPORT)
    retry_run(batch.run)
    work()
    assert batch.files.get().outcome == "added"


@each_harm
def test_no_result_is_made_from_a_harmed_file(fault, upload, collection, people, work):
    upload({"a.pdf": REPORT})
    HARMS[fault](original_path(collection.documents.get().sha256))
    run = start_analysis(collection, "genre", by=people["editor"], again=False)
    work()
    item = Item.objects.get(stage__run=run)
    assert (item.state, fault in item.error, DocumentGenre.objects.count()) == ("failed", True, 0)


@each_harm
def test_anyones_sound_upload_repairs_it_and_shows_nothing(
    fault, upload, collection, people, client_of
):
    first = upload({"a.pdf": REPORT}).files.get()
    document = f"/api/v1{first.document.get_absolute_url()}"
    images.forget_images(first.sha256)
    HARMS[fault](original_path(first.sha256))
    viewer = client_of("viewer")
    for path in ["original/", "pages/1/image/"]:
        answer = viewer.get(document + path)
        assert (answer.status_code, fault in answer.json()["detail"]) == (503, True)
    page = viewer.get(f"{document}original/", headers={"Accept": "text/html,*/*"})
    assert (page.status_code, f"{fault}. Uploading" in page.text, "<h1>" in page.text) == (
        503,
        True,
        True,
    )

    other = sharing.create_collection("Other", people["outsider"], collection.switched_off)
    again = upload({"b.pdf": REPORT}, into=other).files.get()
    assert (again.outcome, again.reason) == (first.outcome, first.reason) == ("added", "")
    assert viewer.get(f"{document}original/").getvalue() == REPORT
    assert viewer.get(f"{document}pages/1/image/").status_code == 200


def test_a_long_volume_is_summed_only_if_a_page_is_refused(
    upload, collection, people, work, monkeypatch
):
    def state():
        run = start_analysis(collection, "genre", by=people["editor"], again=True)
        StoredFeatures.objects.all().delete()
        work()
        return Item.objects.get(stage=run.stages.last()).state

    upload({f"book/{number}.png": image(number) for number in range(20)})
    monkeypatch.setattr("webapp.runs.soundness.FILES_OF_A_VOLUME", 0)
    first, *_, unsampled, _ = collection.documents.get().file_paths()
    unsampled.write_bytes(b"?")
    assert state() == "done"
    first.write_bytes(b"?")
    assert state() == "failed"


def test_a_volume_with_a_damaged_page_is_not_handed_out(upload, collection, client_of):
    upload({f"book/{number}.png": image(number) for number in (1, 2)})
    original_path(Page.objects.get(number=2).original_id).write_bytes(b"rot")
    answer = client_of("viewer").get(
        f"/api/v1{collection.documents.get().get_absolute_url()}original/"
    )
    assert (answer.status_code, "is damaged" in answer.json()["detail"]) == (503, True)


def test_nothing_is_stored_in_a_folder_that_took_the_storage_folders_place(collection, client_of):
    mark_storage()
    mark_path().unlink()
    editor = client_of("editor")
    sent = editor.post(f"/api/v1{collection.get_absolute_url()}files/", {"file": named("a", b"a")})
    for answer in [sent, editor.get("/healthz")]:
        assert (answer.status_code, "storage folder" in answer.json()["detail"]) == (503, True)
    assert list(mark_path().parent.iterdir()) == []


@pytest.mark.parametrize(
    ("files", "name", "saved_as"),
    [
        ({"scan-7.pdf": REPORT}, "Minutes", "Minutes.pdf"),
        ({"scan-7.pdf": REPORT}, "Minutes.PDF", "Minutes.PDF"),
        ({"scan-7.pdf": REPORT}, "HB 4/1, vol. 2", "HB 4_1, vol. 2.pdf"),
        ({"box/1.png": image(1), "box/2.png": image(2)}, "../Atlas", "Atlas.zip"),
    ],
)
def test_a_renamed_document_downloads_under_its_new_name(
    upload, collection, client_of, files, name, saved_as
):
    upload(files)
    editor, address = client_of("editor"), collection.documents.get().get_absolute_url()
    editor.patch(f"/api/v1{address}", {"name": name}, "application/json")
    download = editor.get(f"/api/v1{address}original/")
    assert download["Content-Disposition"] == f'attachment; filename="{saved_as}"'
