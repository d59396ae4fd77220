"""A version of the ground truth as a ZIP that makes a test set again, or feeds `ocr score`."""

import tempfile
import zipfile

from django.conf import settings
from django.http import FileResponse

from engine.ocr.conditions import conditions_table
from webapp.ocr.models import TruthPage, TruthVersion


def truth_response(version: TruthVersion) -> FileResponse:
    """The caller has checked access."""
    texts = {page: text.text for page, text in version.texts().items() if text}
    stream = tempfile.TemporaryFile(dir=settings.SCRATCH_FOLDER)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for page, text in texts.items():
            archive.writestr(_file_name(page), _as_plain_text(text))
        conditions = {_file_name(page): page.conditions for page in texts}
        if any(conditions.values()):
            archive.writestr("conditions.csv", conditions_table(conditions))
    stream.seek(0)
    name = f"ocr-truth-{version.test_set_id}-version-{version.number}.zip"
    return FileResponse(stream, as_attachment=True, filename=name)


def _as_plain_text(text: str) -> str:
    # A direction mark, which reading drops, keeps "<i>" from being taken for the start of XML.
    return f"\u200e{text}\n" if text.startswith(("<", "{")) else f"{text}\n"


def _file_name(page: TruthPage) -> str:
    return f"{page.name}.gt.txt"
