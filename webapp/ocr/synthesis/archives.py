"""Generated pages as a ZIP, laid out as `pressmark ocr synth` lays out its folder."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse

from engine.ocr.conditions import conditions_table
from engine.packing import Member, zip_chunks
from webapp.documents.models import original_path
from webapp.ocr.models import Synthesis
from webapp.runs.soundness import sound
from webapp.ui.exports import download_response

PAGES_AT_ONCE = 50


def archive_members(synthesis: Synthesis, *, with_images: bool) -> Iterator[Member]:
    conditions = {}
    for page in synthesis.pages.defer("plan").iterator(PAGES_AT_ONCE):
        conditions[page.name] = page.conditions
        yield f"truth/{page.name}.txt", page.text.encode()
        yield f"page-xml/{page.name}.xml", page.page_xml.encode()
        if with_images and page.image_id:
            yield f"images/{page.name}{page.suffix}", original_path(page.image_id)
    yield "conditions.csv", conditions_table(conditions)


def archive_response(synthesis: Synthesis) -> StreamingHttpResponse:
    """The caller has checked access."""
    # First, since a download that has begun can only break off.
    for sha256 in synthesis.pages.exclude(image=None).values_list("image", flat=True):
        sound(original_path(sha256))
    chunks = zip_chunks(archive_members(synthesis, with_images=True))
    return download_response(f"ocr-test-data-{synthesis.pk}.zip", "application/zip", chunks)
