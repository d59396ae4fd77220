"""Announcing an upload's files, and what becomes of those that never arrive."""

from datetime import timedelta

import pytest
from django.utils import timezone

from engine.packages.unpacking import files_of
from tests.forms import open_form
from tests.generated import image, named
from tests.packages import written
from webapp.documents.models import Upload
from webapp.intake import importing, uploads

PAGES = [f"book/{n}.png" for n in range(1, 5)]


@pytest.fixture
def editor(client_of, collection):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.ocr_pages = "none"
    collection.save()
    return client_of("editor")


@pytest.fixture
def post(editor, collection):
    return lambda route, **body: editor.post(f"/api/v1{collection.get_absolute_url()}{route}", body)


@pytest.fixture
def half_sent(post):
    batch = Upload.objects.get(pk=post("uploads/", name="book").json()["id"])
    post(f"uploads/{batch.pk}/expect/", paths=PAGES)
    for number, path in enumerate(PAGES[:2]):
        post("files/", upload=batch.pk, path=path, file=named("x", image(number)))
    return batch


def test_only_what_is_still_to_come_is_expected_however_often_it_is_said(half_sent, post, editor):
    def expect(*paths, **more):
        answer = post(f"uploads/{half_sent.pk}/expect/", paths=paths, **more).json()
        half_sent.refresh_from_db()
        return answer["files_to_come"], answer["is_announced"], half_sent.may_have_packages

    assert expect(*PAGES, "book\\4.png", "book/Thumbs.db", more=True) == (2, False, False)
    assert expect("book/mets.xml", "book/mets.xml", more=True) == (3, False, True)
    assert expect(*PAGES) == (3, True, True)
    post(f"uploads/{half_sent.pk}/unsent/", path="book/mets.xml", reason="Locked.")
    assert "2 files are still to come" in editor.get(half_sent.get_absolute_url()).text
    post(f"uploads/{half_sent.pk}/close/")
    assert post(f"uploads/{half_sent.pk}/expect/", paths=["late.pdf"]).status_code == 400


@pytest.mark.parametrize("ending", ["closed", "cancelled", "broke off"])
def test_what_never_arrives_lies_beside_what_did(ending, half_sent, post):
    for _ in range(2):
        if ending == "closed":
            post(f"uploads/{half_sent.pk}/close/")
        elif ending == "cancelled":
            post(f"runs/{half_sent.run_id}/cancel/")
        else:
            Upload.objects.update(last_file_at=timezone.now() - timedelta(hours=2))
            uploads.close_idle_uploads()
    missing = half_sent.files.filter(outcome="missing", reason__contains=ending)
    assert [file.path for file in missing] == PAGES[2:]
    assert len({file.folder_key for file in half_sent.files.all()}) == 1
    assert not half_sent.expected.exists()


def test_a_cancelled_upload_is_counted_resumed_and_completed(
    half_sent, post, editor, client_of, collection, work, upload
):
    def counts(topic):
        overview = editor.get(f"/api/v1{collection.get_absolute_url()}overview/").json()
        for one in overview[topic]:
            assert editor.get(one["url"]).context["listing"].page.paginator.count == one["count"]
        return {one["key"]: one["count"] for one in overview[topic]}

    assert counts("running") == {"runs": 1, "waiting": 2}
    post(f"runs/{half_sent.run_id}/cancel/")
    assert (counts("running"), counts("failed")) == ({}, {"lacking": 2, "waiting": 2})
    label, people = "Resume with what has arrived", [editor, client_of("owner")]
    forms = [open_form(one, half_sent.get_absolute_url(), label) for one in people]
    for form, one in zip(forms, people, strict=True):
        assert "To send the rest" in form.send(one, follow=True).text
    work()
    assert (collection.documents.get().page_count, counts("failed")) == (2, {"lacking": 2})
    upload({path: image(number) for number, path in enumerate(PAGES)})
    assert (collection.documents.get().page_count, counts("failed")) == (4, {})


def test_a_cancelled_upload_that_was_sent_anew_waits_no_longer(half_sent, post, editor, upload):
    post(f"runs/{half_sent.run_id}/cancel/")
    upload({path: image(number) for number, path in enumerate(PAGES)})
    assert not half_sent.files.filter(is_cleared=False)
    assert 'id="resume"' not in editor.get(half_sent.get_absolute_url()).text


def test_an_import_announces_its_folder_in_parts(collection, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 2)
    files = files_of(written(tmp_path, {f"{n}.png": image() for n in range(4)}))
    folder = importing.FolderImport(collection, None, tmp_path.name, "auto")
    folder.announce(files)
    folder.take(files[:1])
    batch = Upload.objects.get(is_announced=True)
    assert {one.path for one in batch.expected.all()} == {
        f"{tmp_path.name}/{n}.png" for n in (1, 2, 3)
    }
