"""Page labels that a library already has: from tables, or from PAGE-XML."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from engine.errors import InputError
from engine.pages.label_uploads import GivenLabel, read_label_upload
from engine.pages.labels import Label
from engine.reading.names import clean_path
from engine.sandbox import SandboxError
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.images import renderers
from webapp.documents.models import DETAIL_LENGTH, Document, Page
from webapp.documents.tables import TableOutcome
from webapp.labels.changes import import_labels
from webapp.labels.models import Origin
from webapp.pages.labelling import PageLabelling
from webapp.pages.models import PageResult
from webapp.pages.page_finder import PageFinder

# How far whole pixels can move a box, in fractions of the page.
ROUNDING = 0.002


def import_file(collection: Collection, file: UploadedFile, *, by: User) -> TableOutcome:
    """A label that names no page is listed and left out; the others are taken."""
    name = clean_path(file.name or "")
    labels, problems = _read(file, name)
    answers: dict[int, Label] = {}
    books: dict[int, str] = {}
    for given, page in PageFinder(collection).pages(labels, problems):
        label = _upright(given, page)
        if given.is_on_stored_image and _repeats_prediction(label, page):
            problems.append(f"{given.where}: this is the model's own answer, unedited.")
            continue
        earlier = answers[page.pk] if page.pk in answers else _imported_label(page)
        answers[page.pk] = _merged(earlier, label)
        if given.book:
            books[page.document_id] = given.book[:DETAIL_LENGTH]
    with transaction.atomic():
        if answers:
            import_labels(collection, PageLabelling(), answers, by=by, source=name)
        grouped = [Document(pk=pk, group=book) for pk, book in books.items()]
        Document.objects.bulk_update(grouped, ["group"], batch_size=200)
    return TableOutcome(len(answers), problems)


def _read(file: UploadedFile, name: str) -> tuple[Sequence[GivenLabel], list[str]]:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_FOLDER) as folder:
        upload = Path(folder, "upload")
        with upload.open("wb") as stream:
            stream.writelines(file.chunks())
        try:
            return renderers.call(read_label_upload, upload, name, Path(folder))
        except SandboxError as error:
            raise InputError(f"{error} Import the labels in smaller parts.") from None


def _imported_label(page: Page) -> Label:
    result: PageResult | None = getattr(page, "result", None)
    return result.label if result and result.origin == Origin.IMPORTED else {}


def _repeats_prediction(label: Label, page: Page) -> bool:
    """An export that comes back as it went must not teach the model its own answers."""
    result: PageResult | None = getattr(page, "result", None)
    if result is None or result.origin != Origin.PREDICTED or not result.regions:
        return False
    given = sorted((kind, box) for kind, boxes in label.items() for box in boxes or ())
    predicted = sorted((region.kind, region.box) for region in result.regions)
    return len(given) == len(predicted) and all(
        ours[0] == theirs[0] and math.dist(ours[1], theirs[1]) < ROUNDING
        for ours, theirs in zip(predicted, given, strict=True)
    )


def _upright(given: GivenLabel, page: Page) -> Label:
    if not given.is_on_stored_image:
        return given.label
    return {
        kind: list(map(page.raster.upright, boxes or ())) for kind, boxes in given.label.items()
    }


def _merged(earlier: Label, later: Label) -> Label:
    """A table of answers and a table of boxes complete each other, in either order."""
    return earlier | {
        kind: (earlier.get(kind) or None) if boxes is None else boxes
        for kind, boxes in later.items()
    }
