"""Generated pages as a ZIP, laid out as `pressmark ocr synth` lays out its folder."""

import tempfile
import zipfile
from typing import IO

from django.conf import settings
from django.http import FileResponse

from engine.ocr.conditions import conditions_table
from webapp.documents.models import original_path
from webapp.ocr.models import Synthesis
from webapp.runs.soundness import sound

PAGES_AT_ONCE = 50


def write_archive(synthesis: Synthesis, stream: IO[bytes], *, with_images: bool) -> None:
    conditions = {}
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for page in synthesis.pages.defer("plan").iterator(PAGES_AT_ONCE):
            conditions[page.name] = page.conditions
            archive.writestr(f"truth/{page.name}.txt", page.text)
            archive.writestr(f"page-xml/{page.name}.xml", page.page_xml)
            if with_images and page.image_id:
                path = f"images/{page.name}{page.suffix}"
                archive.write(sound(original_path(page.image_id)), path, zipfile.ZIP_STORED)
        archive.writestr("conditions.csv", conditions_table(conditions))
    stream.seek(0)


def archive_response(synthesis: Synthesis) -> FileResponse:
    """The caller has checked access."""
    stream = tempfile.TemporaryFile(dir=settings.SCRATCH_FOLDER)  # noqa: SIM115 (the response closes it)
    write_archive(synthesis, stream, with_images=True)
    return FileResponse(stream, as_attachment=True, filename=f"ocr-test-data-{synthesis.pk}.zip")
