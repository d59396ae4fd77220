"""Joining page images and volumes into one volume, and taking it apart again."""

import pytest

from tests.bin import delete_for_good, empty_all_bins
from tests.forms import form_in, open_form
from tests.generated import image, pdf
from webapp.collections import bin
from webapp.documents.models import Document, Page, UploadedFile
from webapp.intake import joining
from webapp.intake.models import Description
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.labels.models import Label

LOOSE = ["box/10.png", "box/2.png", "box/cover.png"]


@pytest.fixture
def owner(client_of, collection, upload):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.ocr_pages = "none"
    collection.save()
    texts = {"box/2.txt": b"The tide turned at noon"}
    upload({path: image(n) for n, path in enumerate(LOOSE)} | texts, volumes="never")
    upload({"3 to 4/a1.png": image(7), "3 to 4/a2.png": image(8)})
    return client_of("owner")


@pytest.fixture
def api(collection):
    return f"/api/v1{collection.get_absolute_url()}documents/"


@pytest.fixture
def named(collection):
    return lambda name: collection.documents.get(name=name)


def state():
    fields = ("pk", "collection", "name", "path", "format", "sha256", "size_bytes", "page_count")
    return [
        list(Document.objects.values_list(*fields)),
        list(Page.objects.values_list("pk", "document", "number", "file_name")),
        list(UploadedFile.objects.values_list("pk", "document")),
    ]


def test_pages_keep_what_they_have_and_undo_puts_everything_back(
    owner, collection, people, named, api, monkeypatch
):
    monkeypatch.setattr(joining, "PARTS_A_STEP", 1)
    second, home = named("2.png"), collection.get_absolute_url()
    page = second.pages.get()
    for key, answers in [
        ("records", {second.pk: {"title": "Tides"}}),
        ("pages", {page.pk: {"table": []}}),
    ]:
        review(collection, labelling_for(key), answers, by=people["owner"])
    before, asking = state(), f"{home}documents/join/?all=1"
    assert "Has a reviewed record" in owner.get(asking).text
    form, stale = (open_form(owner, asking, "Join them") for _ in range(2))
    done = form.send(owner, follow=True, name="Log")
    assert "deleted or joined meanwhile" in stale.send(owner, follow=True).text

    volume = collection.documents.get(name="Log", title="", page_count=5)
    names = [page.file_name for page in volume.pages.all()]
    assert names == ["cover.png", "2.png", "a1.png", "a2.png", "10.png"]
    assert Label.objects.get(page=page, change__collection=collection).page.number == 2
    assert [one["id"] for one in owner.get(f"{api}?q=noon").json()["results"]] == [volume.pk]
    assert not UploadedFile.objects.exclude(document=volume)

    form_in(done.text, home, "Undo").send(owner)
    assert state() == before
    assert named("2.png").title == "Tides"
    assert [one["id"] for one in owner.get(f"{api}?q=noon").json()["results"]] == [second.pk]


def test_the_part_to_keep_is_chosen_and_becomes_an_image_again(owner, named, api):
    ids, before = [named(name).pk for name in ("10.png", "2.png")], state()
    body = {"documents": ids, "keep": ids[0]}
    preview = owner.post(f"{api}join/", body | {"preview": True}).json()
    assert ([one["id"] for one in preview["parts"]], state()) == (ids[::-1], before)
    joined = owner.post(f"{api}join/", body).json()
    assert (joined["volume"], named("box").page_count) == (ids[0], 2)
    owner.post(f"{api}restore/", {"batch": joined["batch"]})
    assert state() == before


def test_namesakes_are_told_apart_and_outlive_a_part_that_is_dropped_again(
    owner, upload, named, api
):
    more = {"more/a1.png": image(17), "more/a2.png": image(18)}
    upload(more)
    second, before = named("more"), state()
    Description.objects.filter(document=second).update(contents=[[1, "Index", 2]])
    body = {"documents": [second.pk, named("3 to 4").pk], "keep": second.pk}
    owner.post(f"{api}restore/", {"batch": owner.post(f"{api}join/", body).json()["batch"]})
    assert state() == before
    owner.post(f"{api}join/", body)
    assert second.pages.last().file_name == "part2_a2.png"
    assert Description.objects.get(document=second).contents == [[1, "Index", 4]]
    assert {file.outcome for file in upload(more).files.all()} == {"duplicate"}
    assert second.pages.count() == 4


def test_emptying_the_bin_leaves_the_volume_whole_and_known(owner, upload, api):
    owner.post(f"{api}join/", {"count": 4})
    empty_all_bins()
    upload({path: image(n) for n, path in enumerate(LOOSE)})
    volume = Document.objects.get()
    assert (volume.pages.count(), volume.files.count()) == (5, 9)


def test_the_parts_wait_for_a_deleted_volume_and_go_with_an_erased_one(owner, collection, api):
    batch = owner.post(f"{api}join/", {"count": 4}).json()["batch"]
    deletion = bin.delete(collection.documents.get(), by=None)
    refused = owner.post(f"{api}restore/", {"batch": batch}).json()
    assert (refused["count"], "Restore that first" in refused["problems"][0]) == (0, True)
    delete_for_good(bin.restore(deletion))
    assert not collection.deletions.restorable()


def test_what_cannot_be_one_volume_is_refused_by_name(owner, upload, api):
    upload({"report.pdf": pdf("Report")})
    before = state()
    assert "“report.pdf” is a PDF" in owner.post(f"{api}join/", {"count": 5}).json()["detail"]
    assert "from 2 to" in owner.post(f"{api}join/?q=cover", {"count": 1}).json()["detail"]
    assert state() == before
