"""A version of the ground truth as a ZIP that makes a test set again, or feeds `ocr score`."""

import tempfile
import zipfile
from collections.abc import Collection, Iterator

from django.conf import settings
from django.http import FileResponse

from engine.export import csv_chunks
from webapp.ocr.conditions import conditions_in_use
from webapp.ocr.models import TruthPage, TruthVersion


def truth_response(version: TruthVersion) -> FileResponse:
    """The caller has checked access."""
    texts = {page: text.text for page, text in version.texts().items() if text}
    stream = tempfile.TemporaryFile(dir=settings.SCRATCH_FOLDER)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for page, text in texts.items():
            archive.writestr(_file_name(page), f"{text}\n")
        if conditions := conditions_in_use(version.test_set):
            archive.writestr("conditions.csv", b"".join(_conditions_table(texts, conditions)))
    stream.seek(0)
    name = f"ocr-truth-{version.test_set_id}-version-{version.number}.zip"
    return FileResponse(stream, as_attachment=True, filename=name)


def _file_name(page: TruthPage) -> str:
    return f"{page.name}.gt.txt"


def _conditions_table(pages: Collection[TruthPage], names: Collection[str]) -> Iterator[bytes]:
    rows = ([_file_name(page), *map(page.conditions.get, names)] for page in pages)
    return csv_chunks(["page", *names], rows)
