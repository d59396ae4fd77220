"""Page labels that a library already has: from tables, or from PAGE-XML."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from engine.errors import InputError
from engine.geometry import Box, Raster
from engine.pages.findings import Kind
from engine.pages.label_uploads import GivenLabel, LabelUpload, read_label_upload
from engine.pages.labels import Label
from engine.reading.names import clean_path
from engine.sandbox import SandboxError
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.images import renderers
from webapp.documents.models import Page
from webapp.documents.tables import TableOutcome, group_named
from webapp.labels.imports import Given, import_labels
from webapp.labels.models import Change, Origin
from webapp.pages.labelling import PageLabelling
from webapp.pages.models import PageResult
from webapp.pages.page_finder import PageFinder
from webapp.ui.templatetags.ui import counted


def import_file(
    collection: Collection, file: UploadedFile, *, by: User, encoding: str = ""
) -> TableOutcome:
    """A label that names no page is listed and left out; the others are taken."""
    name = clean_path(file.name or "")
    upload = _read(file, name, encoding)
    outcome = TableOutcome(problems=upload.problems, unused_columns=upload.unused_columns)
    outcome.is_of_export = any(given.is_exported for given in upload.labels)
    labelling = PageLabelling()
    clean = labelling.cleaner(collection)
    pages: dict[int, Given] = {}
    echoes = 0
    for given, page in PageFinder(collection).pages(upload.labels, outcome.problems):
        label = _upright(given, page)
        if result := getattr(page, "result", None):
            edited = _without_echoes(label, result, given.is_exported)
            echoes += not edited and result.origin == Origin.PREDICTED
            label = edited
        try:
            fields = clean(label) if label else {}
        except InputError as fault:
            outcome.problems.append(f"{given.where}: {fault}")
            continue
        one = pages.setdefault(page.pk, Given(given.where, page.document_id))
        # A table of answers and a table of boxes complete each other, in either order.
        one.fields |= {
            kind: boxes
            for kind, boxes in fields.items()
            if kind not in one.fields or not labelling.repeats(boxes, one.fields[kind])
        }
        one.details |= group_named(given.book)
    if echoes:
        outcome.problems.append(f"{counted(echoes, 'page')} with the model's own answer, unedited.")
    import_labels(collection, labelling, pages, outcome, Change(made_by=by, source=name))
    return outcome


def _read(file: UploadedFile, name: str, encoding: str) -> LabelUpload:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_FOLDER) as folder:
        upload = Path(folder, "upload")
        with upload.open("wb") as stream:
            stream.writelines(file.chunks())
        try:
            return renderers.call(read_label_upload, upload, name, Path(folder), encoding)
        except SandboxError as error:
            raise InputError(f"{error} Import the labels in smaller parts.") from None


def _without_echoes(label: Label, result: PageResult, is_exported: bool) -> Label:
    """What comes back from an export as it went must not pass for a person's word."""
    raster = result.page.raster
    guesses = {k for k in label if _is_guess(label[k] or [], result, k)}
    # Another program may have put its own name on the file, but it cannot have found these boxes.
    if not (is_exported or guesses):
        return label

    def is_as_shown(kind: Kind) -> bool:
        if label[kind] is None:
            return result.has(kind)
        return _alike(label[kind], [one.box for one in result.regions if one.kind == kind], raster)

    return {kind: label[kind] for kind in label if kind not in guesses and not is_as_shown(kind)}


def _is_guess(boxes: Sequence[Box], result: PageResult, kind: Kind) -> bool:
    """What the model outlines, perhaps with boxes that an earlier threshold let through."""
    raster, outlined = result.page.raster, [one.box for one in result.guessed_regions(kind)]
    is_found = bool(boxes) and _are_among(boxes, result.guessed_boxes(kind), raster)
    return is_found and _are_among(outlined, boxes, raster)


def _alike(ours: Sequence[Box] | None, theirs: Sequence[Box], raster: Raster) -> bool:
    return _are_among(ours or (), theirs, raster) and _are_among(theirs, ours or (), raster)


def _are_among(boxes: Sequence[Box], others: Sequence[Box], raster: Raster) -> bool:
    """But for what rounding to whole pixels does."""
    return all(
        any(math.dist(raster.pixels(box), raster.pixels(other)) <= 2 for other in others)
        for box in boxes
    )


def _upright(given: GivenLabel, page: Page) -> Label:
    if not given.is_on_stored_image:
        return given.label
    return {
        kind: boxes and list(map(page.raster.upright, boxes)) for kind, boxes in given.label.items()
    }
