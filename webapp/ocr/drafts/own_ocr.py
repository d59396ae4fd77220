"""Scores the collection's own OCR on the pages that were drawn from it."""

import io
import zipfile
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from engine.errors import InputError
from engine.ocr.rules import Rules
from webapp.accounts.models import User
from webapp.documents.originals import store_original
from webapp.ocr import rescoring
from webapp.ocr.models import AWAITING, OF_PRESENT_SCAN, TestRun, TestSet, TextUpload
from webapp.ocr.tasks import start_scoring
from webapp.ocr.truth_download import as_plain_text

ENGINE = "The collection’s OCR"


def can_be_scored(test_set: TestSet) -> bool:
    return test_set.pages.filter(OF_PRESENT_SCAN).exclude(AWAITING).exists()


def score_own_ocr(test_set: TestSet, *, by: User) -> TestRun:
    """Its report on the current truth. Only text that has changed is filed as another run."""
    if not can_be_scored(test_set):
        raise InputError("Check a page whose scan is in the collection first.")
    # A page that is still due for OCR has not been misread.
    pages = test_set.pages.filter(OF_PRESENT_SCAN, source__unread=None)
    ids, stream = [], io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for pk, name, text in pages.values_list("pk", "name", "source__text").iterator():
            ids.append(pk)
            # With no date, so that the same texts make the same file.
            archive.writestr(
                zipfile.ZipInfo(f"{name}.txt"), as_plain_text(text.replace("\f", "\n"))
            )
    if not ids:
        raise InputError("The collection has no OCR of these pages yet.")
    original = store_original(stream)
    with transaction.atomic():
        test_set = test_set.locked()
        same = test_set.test_runs.filter(output__is_collection_ocr=True, output__original=original)
        if first := same.last():
            return rescoring.current_report(first, by=by)
        output = test_set.uploads.create(
            kind=TextUpload.Kind.OUTPUT,
            name="collection-ocr.zip",
            original=original,
            encoding="utf-8",
            added_pages=ids,
            is_collection_ocr=True,
        )
        run = TestRun(test_set=test_set, engine=ENGINE, output=output, rules=asdict(Rules()))
        run.version = timezone.localdate().isoformat()
        return start_scoring(run, by)
