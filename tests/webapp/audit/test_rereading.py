"""A sample says which volumes would gain, and new OCR is used only where it is better."""

import re

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from engine.errors import InputError
from engine.text.layer import Block, Layer, Line, Source
from engine.text.tesseract import Tesseract
from tests.audit_pages import as_alto, clean_lines, misread_lines
from tests.forms import open_form
from tests.webapp.audit.conftest import volume
from webapp.audit.models import PageQuality, VolumeGain, VolumeQuality
from webapp.audit.rereading import tasks
from webapp.collections import bin
from webapp.collections.options import change_settings
from webapp.runs import leases
from webapp.runs.tasks import Workbench
from webapp.text import layers
from webapp.text.models import TextLayer, UnreadPage

SHADE = 240
JSON = {"content_type": "application/json"}


class Rereader:
    """Reads the first two pages of a volume well, and makes less of the third than it has."""

    def __init__(self):
        self.read, self.language, self.refused = [], "eng", None

    def __call__(self, reader, document, index):
        number = SHADE - int(document.render(index, 10).max())
        self.read.append(number)
        if number == self.refused:
            raise InputError("This image is damaged.")
        if reader.tesseract.lacking(self.language):
            return Layer(source=Source.OCR, missing_language=self.language)
        lines = clean_lines(number)[: 6 if number == 3 else None]
        return Layer((Block(tuple(map(Line, lines))),), Source.OCR, "Tesseract 5", "eng")


@pytest.fixture
def reader(monkeypatch):
    stand_in = Rereader()
    monkeypatch.setattr("engine.text.scans.ScanReader.read", lambda *given: stand_in(*given))
    monkeypatch.setattr(Workbench, "call", lambda _, function, *given: function(*given))
    cache.set("tesseract", Tesseract("5", ["eng", "fra"]), None)
    yield stand_in
    cache.delete("tesseract")


@pytest.fixture
def book(reader, audited, upload):
    change_settings(audited, {"ocr_pages": "all"})
    upload(volume("bad", [misread_lines] * 3, SHADE))
    return audited.documents.get()


@pytest.fixture
def start(api):
    return lambda what, **scope: api(f"gains/{what}/", scope, **JSON)


@pytest.fixture
def sampled(book):
    VolumeGain.objects.create(document=book, pages=3, before=0.2, after=0.1)
    return book


@pytest.fixture
def improved(sampled, start, settle):
    start("read-again")
    settle()
    return sampled


def sources(document):
    rows = TextLayer.objects.filter(page__document=document, is_in_use=True)
    return list(rows.order_by("page__number").values_list("source", flat=True))


def test_a_sample_stores_a_gain_and_no_text(book, start, settle, api, reader):
    assert "Reread a sample first" in start("read-again").json()["detail"]
    assert start("sample").json()["id"] == start("sample", document=book.pk).json()["id"]
    settle()
    (gain,) = api("gains/").json()["results"]
    assert (gain["document"], gain["pages"], gain["is_worthwhile"]) == (book.pk, 3, True)
    assert 0 < gain["estimated_cer_after"] < gain["estimated_cer_before"]
    assert (sorted(reader.read), TextLayer.objects.count()) == ([1, 2, 3], 3)
    assert "Each has had one" in start("sample").json()["detail"]
    change_settings(book.collection, {"ocr_language": "eng"})
    assert not VolumeGain.objects.exists()


def test_an_editor_goes_from_a_sample_to_better_text(book, client_of, settle, api):
    editor, home = client_of("editor"), f"/collections/{book.collection_id}/audit/rereading/"
    before = book.quality.cer
    open_form(editor, home, "Reread a sample").send(editor)
    assert "Reread a sample</button>" not in editor.get(home).text
    settle()
    assert "Read again: about 3 pages" in editor.get(home.removesuffix("rereading/")).text
    assert "1 volume would gain" in client_of("viewer").get(home).text
    assert "<button" not in client_of("viewer").get(home).text.partition('id="gains"')[2]
    form = open_form(editor, f"{home}?document={book.pk}", "Read again: about 3 pages")
    editor.post(f"{home}read-again/", form.values)
    settle()
    assert (sources(book), TextLayer.objects.count()) == (["ocr", "ocr", "file"], 6)
    with CaptureQueriesContext(connection) as queries:
        assert "in use on 2 pages, of 3" in editor.get(home.removesuffix("rereading/")).text
    # Counts of layers and of unread pages would grow with the pages.
    assert not [one for one in queries if re.search(r'FROM "text_\w+" [^U-Z]', one["sql"])]
    assert VolumeQuality.objects.get().replaceable == 0
    shown = editor.get(book.get_absolute_url()).text
    assert "estimated to have fewer errors" in shown
    assert "chosen by an editor" not in shown
    book.refresh_from_db()
    assert (book.quality.cer < before, VolumeGain.objects.count()) == (True, 0)
    assert PageQuality.objects.filter(layer__is_rereading=True).count() == 2
    phrase = " ".join(clean_lines(1)[2].split()[:6])
    assert api("hits/", q=f'"{phrase}"').json()["count"] == 1


def test_an_editors_choice_undoes_it_and_can_be_taken_back(improved, api, settle, start):
    address = f"documents/{improved.pk}/pages/1/layers/"
    delivered, new = api(address).json()
    assert (new["compared_with"], new["is_better"]) == (delivered["id"], True)
    api(address, {"layer": delivered["id"], "all_pages": True}, **JSON)
    assert sources(improved) == ["file"] * 3
    api(address, {"layer": None, "all_pages": True}, **JSON)
    settle()
    assert sources(improved) == ["ocr", "ocr", "file"]
    assert start("sample").status_code == 400


def test_a_verdict_and_a_gain_hold_only_for_the_text_that_they_judged(improved, upload):
    VolumeGain.objects.create(document=improved, pages=3, before=0.2, after=0.1)
    upload({"bad/0001.xml": as_alto(misread_lines(9))})
    assert (sources(improved), VolumeGain.objects.count()) == (["file", "ocr", "file"], 0)
    change_settings(improved.collection, {"ocr_language": "fra"})
    assert not UnreadPage.objects.exists()
    # Nor does a reading that was not better come into use when its rival is withdrawn.
    last = improved.pages.get(number=3)
    last.layers.filter(source="file").delete()
    layers.settle(improved, [last.pk])
    assert not last.layers.get().is_in_use
    assert UnreadPage.objects.get().page == last


@pytest.mark.parametrize("what", ["sample", "read-again"])
def test_text_that_changes_during_the_work_is_left_alone(what, book, start, worker, api, request):
    if what == "read-again":
        request.getfixturevalue("sampled")
    item = leases.claim(start(what).json()["id"], worker)
    task = tasks.SampleAgain() if what == "sample" else tasks.ReadAgain()
    computed = task.compute(item, Workbench(None, task.limits, None))
    first = book.pages.get(number=1).layers.get()
    api(f"documents/{book.pk}/pages/1/layers/", {"layer": first.pk}, **JSON)
    for _ in range(2):
        task.store(item, computed)
    assert (VolumeGain.objects.count(), sources(book)[0]) == (0, "file")
    assert TextLayer.objects.count() == (3 if what == "sample" else 5)


def test_a_bad_page_fails_alone(sampled, start, settle, reader, client_of):
    reader.refused = 1
    start("read-again")
    settle()
    assert sources(sampled) == ["file", "ocr", "file"]
    page = client_of("viewer").get(f"/collections/{sampled.collection_id}/audit/rereading/")
    assert "This image is damaged." in page.text


def test_a_deleted_volume_is_not_read(sampled, start, settle, reader, people):
    start("read-again")
    bin.delete(sampled, by=people["owner"])
    settle()
    assert (len(reader.read), TextLayer.objects.count()) == (0, 3)


def test_what_is_missing_is_named(book, start, settle, reader, client_of):
    reader.language = "isl"
    start("sample")
    settle()
    page = client_of("editor").get(f"/collections/{book.collection_id}/audit/rereading/")
    assert ("install tesseract-ocr-isl" in page.text, VolumeGain.objects.count()) == (True, 0)
    change_settings(book.collection, {"ocr_pages": "none"})
    assert "switched off" in start("sample").json()["detail"]
    cache.set("tesseract", None, None)
    assert "not installed" in start("sample").json()["detail"]


def test_a_scope_is_one_of_the_collections_own(book, upload, start, settle, client_of):
    later = upload(volume("worse", [misread_lines] * 2, SHADE - 10))
    for scope in {"document": 10**30}, {"delivery": later.pk + 1}:
        assert start("sample", **scope).status_code == 404
    address = f"/collections/{book.collection_id}/audit/rereading/sample/"
    assert client_of("editor").post(address, {"delivery": "x"}).status_code == 404
    start("sample", delivery=later.pk)
    settle()
    assert VolumeGain.objects.get().document.name == "worse"
