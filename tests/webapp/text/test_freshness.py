"""Results follow their inputs by themselves, and corrections stay."""

import pytest

from engine.errors import InputError
from tests.generated import alto, image, pdf, title_page
from webapp.collections.options import change_settings
from webapp.documents import freshness
from webapp.documents.models import Document
from webapp.genre.labelling import GenreLabelling
from webapp.labels import changes
from webapp.pages.models import PageResult
from webapp.records.labelling import RecordLabelling
from webapp.records.models import DocumentRecord
from webapp.records.tasks import SuggestRecords
from webapp.runs.models import Item
from webapp.text import tasks
from webapp.text.models import TextLayer


def redone(collection):
    items = Item.objects.filter(
        stage__run__collection=collection, stage__run__title=freshness.TITLE
    )
    return sorted(items.values_list("stage__task_name", "label"))


@pytest.fixture
def paper(upload, settle, collection):
    upload({"a.pdf": title_page("Tides of the North", "Ann Example"), "b.pdf": pdf("Other")})
    settle()
    assert redone(collection) == []
    return collection.documents.get(name="a.pdf")


def test_a_corrected_genre_refreshes_its_record_alone(paper, settle, collection, people):
    by = people["reviewer"]
    changes.review(collection, RecordLabelling(), {paper.pk: {"title": "Our title"}}, by=by)
    for genre in ("minutes", "form"):
        changes.review(collection, GenreLabelling(), {paper.pk: genre}, by=by)
        settle()
        assert redone(collection) == [("records.suggest", "a.pdf")]
    record = DocumentRecord.objects.get(pk=paper.pk)
    assert (record.inputs.split()[-1], record.document.title) == ("form", "Our title")


def test_new_text_refreshes_what_read_the_old(upload, settle, collection, client_of):
    upload(
        {
            "leaf.png": image(255, size=(300, 450)),
            "leaf.xml": alto("Copyright 1902"),
            "leaf.txt": b"Copyright 1871",
        }
    )
    leaf = collection.documents.get()
    assert leaf.year == 1902
    plain = TextLayer.objects.get(file_name="leaf.txt")
    address = f"/collections/{collection.pk}/documents/{leaf.pk}/pages/1/layer/"
    client_of("editor").post(address, {"layer": plain.pk})
    assert collection.documents.get().revised_at > leaf.revised_at
    settle()
    assert collection.documents.get().year == 1871
    assert [name for name, _ in redone(collection)] == [
        "audit.estimate",
        "genre.predict",
        "records.suggest",
    ]


def test_a_new_release_redoes_in_the_background_what_it_has_outdated(paper, settle, collection):
    PageResult.objects.filter(document=paper).update(extractor_version=1)
    freshness.recheck_everything()
    settle()
    assert redone(collection) == [("pages.detect", "a.pdf, page 1")]
    assert collection.runs.first().is_background


def test_a_refresh_that_fails_is_not_tried_for_ever(paper, settle, collection, monkeypatch):
    def refuse(*_):
        raise InputError("Not this one.")

    monkeypatch.setattr(SuggestRecords, "compute", refuse)
    DocumentRecord.objects.filter(pk=paper.pk).update(inputs="old")
    for _ in range(2):
        freshness.recheck_everything()
        settle()
    assert len(redone(collection)) == 1


def test_a_document_from_before_layers_keeps_its_results_until_it_has_them(
    paper, settle, collection
):
    TextLayer.objects.all().delete()
    Document.objects.update(text_digest="")
    freshness.recheck_everything()
    settle()
    assert redone(collection) == []
    tasks.read_what_is_due()
    settle()
    assert (TextLayer.objects.count(), len(redone(collection))) == (2, 4)
    assert collection.documents.get(pk=paper.pk).title == "Tides of the North"


@pytest.mark.parametrize("is_from_before_layers", [False, True])
def test_a_scan_that_ocr_may_not_read_is_refreshed_unless_it_would_lose_by_that(
    is_from_before_layers, upload, settle, collection, people
):
    change_settings(collection, {"ocr_pages": "none"})
    upload({"leaf.png": image(size=(300, 450))})
    if is_from_before_layers:
        DocumentRecord.objects.update(inputs="")
    answers = {collection.documents.get().pk: "minutes"}
    changes.review(collection, GenreLabelling(), answers, by=people["reviewer"])
    settle()
    assert len(redone(collection)) == (not is_from_before_layers)
