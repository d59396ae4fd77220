import pytest
from django.core.cache import cache

from engine.text.layer import Block, Layer, Line, Source
from engine.text.tesseract import Tesseract
from webapp.collections.options import change_settings
from webapp.documents.freshness import refresh_stale
from webapp.runs.leases import stages_to_work_on
from webapp.runs.tasks import Workbench
from webapp.text import reading

WORDS = "The harbour master kept the tide tables of each quay in a ledger of its own."


class StandIn:
    """Takes Tesseract's place in the test's own process, and notes what it is asked to read."""

    def __init__(self):
        self.read, self.language = [], "eng"

    def install(self, *languages):
        cache.set("tesseract", Tesseract("5", list(languages)) if languages else None, None)

    def __call__(self, reader, document, index):
        self.read.append(index + 1)
        language = reader.language if reader.is_set else self.language
        if reader.tesseract.lacking(language):
            return Layer(source=Source.OCR, missing_language=language)
        lines = (Line(f"Leaf number{len(self.read)} in {language}"), *[Line(WORDS)] * 9)
        return Layer((Block(lines),), Source.OCR, "Tesseract 5", language)


@pytest.fixture
def ocr(monkeypatch):
    stand_in, call = StandIn(), Workbench.call

    def here_if_ocr(workbench, function, *arguments):
        is_ocr = function in (reading.documents.pack_opening, reading.documents.pack_page)
        return function(*arguments) if is_ocr else call(workbench, function, *arguments)

    monkeypatch.setattr("engine.text.scans.ScanReader.read", lambda *given: stand_in(*given))
    monkeypatch.setattr(Workbench, "call", here_if_ocr)
    stand_in.install("eng")
    yield stand_in
    cache.delete("tesseract")


@pytest.fixture
def settle(work):
    """Does what the supervisor and its workers would, until nothing is left."""

    def until_quiet():
        refresh_stale()
        while stages_to_work_on().exists():
            work()
            refresh_stale()

    return until_quiet


@pytest.fixture
def text_only(collection):
    change_settings(collection, {"switched_off": ["genre", "pages", "records", "audit"]})


@pytest.fixture
def api(collection, client_of):
    editor = client_of("editor")

    def call(path, body=None, **query):
        address = f"/api/v1/collections/{collection.pk}/{path}"
        if body is None:
            return editor.get(address, query)
        return editor.post(address, body, **query)

    return call
