import zipfile

import pytest

from tests.generated import image
from tests.support import AWKWARD
from webapp.documents.analyses import start_analysis
from webapp.documents.models import original_path
from webapp.pages.models import PageResult
from webapp.pages.tasks import DetectRegions
from webapp.runs.models import Item


def verdicts():
    return list(PageResult.objects.values_list("page__number", "footnote"))


def spans(run):
    return Item.objects.filter(stage__run=run, stage__task_name=DetectRegions.name).order_by("pk")


@pytest.mark.parametrize("name", ["clean.pdf", "three-pages.tif", "volume.zip"])
def test_upload_gives_each_page_one_result(upload, name):
    upload(name)
    assert verdicts() == [(1, False), (2, True), (3, False)]


def test_long_documents_are_split_and_short_ones_share_an_item(upload, monkeypatch):
    monkeypatch.setattr("engine.pages.spans.SPAN_PAGES", 2)
    monkeypatch.setattr("webapp.pages.tasks.SPAN_PAGES", 2)
    batch = upload("clean.pdf", "clean.png")
    assert [item.label for item in spans(batch.run)] == [
        "clean.pdf, pages 1 to 2",
        "clean.pdf, page 3, and 1 more",
    ]
    assert verdicts() == [(1, False), (2, True), (3, False), (1, True)]


def test_only_pages_without_a_result_are_analysed_unless_asked_again(
    upload, collection, people, work
):
    first = upload("clean.pdf").run
    PageResult.objects.filter(page__number=2).delete()
    second = start_analysis(collection, "pages", by=people["editor"], again=False)
    work()
    assert [result.run for result in PageResult.objects.all()] == [first, second, first]

    PageResult.objects.update(footnote=False)
    third = start_analysis(collection, "pages", by=people["editor"], again=True)
    work()
    assert [result.run for result in PageResult.objects.all()] == [third] * 3
    assert verdicts() == [(1, False), (2, True), (3, False)]


def test_results_follow_their_pages_when_a_volume_gains_an_earlier_one(upload):
    with zipfile.ZipFile(AWKWARD / "volume.zip") as archive:
        images = [archive.read(name) for name in archive.namelist() if is_page(name)]
    notes = (AWKWARD / "clean.png").read_bytes()
    upload({"book/2.png": notes, "book/3.png": images[0]})
    before = verdicts()
    batch = upload({"book/1.png": images[1], "book/2.png": notes, "book/3.png": images[0]})
    assert [item.label for item in spans(batch.run)] == ["book, page 1"]
    assert verdicts()[1:] == [(number + 1, footnote) for number, footnote in before]


def test_a_damaged_page_fails_alone(upload, collection, people, work):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    upload({f"book/{n}.png": image(n) for n in (71, 72, 73)})
    original_path(collection.documents.get().pages.get(number=2).original_id).write_bytes(b"")
    run = start_analysis(collection, "pages", by=people["editor"], again=False)
    work()
    assert verdicts() == [(1, False), (3, False)]
    assert spans(run).get(state="failed").label == "book, page 2"


def is_page(name):
    return name.endswith((".png", ".jpg", ".tif")) and "__MACOSX" not in name


def test_document_deleted_before_its_turn_leaves_no_result(upload, collection, people, work):
    upload("clean.png")
    run = start_analysis(collection, "pages", by=people["editor"], again=True)
    collection.documents.all().delete()
    work()
    assert [item.error for item in spans(run)] == ["It was deleted before its turn."]
    assert verdicts() == []
