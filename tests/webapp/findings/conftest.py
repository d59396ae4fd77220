import io

import pytest

from engine.packages.findings import Finding, Kind
from tests.generated import image
from webapp.documents.models import Outcome, Page
from webapp.documents.originals import store_original
from webapp.findings import recording
from webapp.findings.models import Check
from webapp.intake import uploads
from webapp.intake.models import Description
from webapp.records.models import DocumentRecord
from webapp.runs.models import Run, RunState


class Delivery:
    """An upload that has finished, with its rows made directly."""

    def __init__(self, collection, by):
        self.collection, self.upload = collection, uploads.open_upload(collection, by, name="box")
        self.address = self.upload.get_absolute_url()
        self.end(RunState.FINISHED)

    def end(self, state):
        Run.objects.filter(pk=self.upload.run_id).update(state=state, is_open=False)

    def add(self, name, pages=3, producer="METS", verified=0, **fields):
        """Its last page has text and no picture, and the others the reverse."""
        document = self.collection.documents.create(
            name=name, path=f"box/{name}", sha256=name, size_bytes=1, page_count=pages, **fields
        )
        if title := fields.get("title"):
            DocumentRecord.objects.create(
                document=document, collection=self.collection, imported={"title": title}
            )
        picture = store_original(io.BytesIO(image()))
        Page.objects.bulk_create(
            Page(document=document, number=number, index=0, width=60, height=90, original=picture)
            for number in range(1, pages + 1)
        )
        document.pages.filter(number=pages).update(original=None, text="Tides")
        if producer:
            Description.objects.create(
                document=document, producer=producer, verified_count=verified
            )
        return self.bring(document)

    def bring(self, document):
        self.upload.files.create(
            path=document.path, size_bytes=1, outcome=Outcome.ADDED, document=document
        )
        return document

    def find(self, document, **pages_by_kind):
        """As a check of its files does, which mends what it does not find again."""
        found = [
            Finding(Kind[kind.upper()], f"{document.path}/{page}.tif", f"Send {page} again.", page)
            for kind, pages in pages_by_kind.items()
            for page in pages
        ]
        recording.record(self.upload, document, Check.FILES, found)

    def stray(self, path):
        found = Finding(Kind.UNLISTED, path, "No list names it.")
        recording.row(self.upload, found, path, Check.FILES).save()


@pytest.fixture
def deliver(collection, people):
    return lambda: Delivery(collection, people["editor"])


@pytest.fixture
def delivery(deliver):
    return deliver()


@pytest.fixture
def editor(client_of):
    return client_of("editor")


@pytest.fixture
def api(collection):
    return f"/api/v1/collections/{collection.pk}/"
