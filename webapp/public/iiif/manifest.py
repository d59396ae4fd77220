"""A document as a manifest: its pages as canvases, and its table of contents as ranges."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import pairwise

from django.http import Http404

from engine.reading.sections import Section
from webapp.documents.image_service import whole_page_url
from webapp.documents.models import Document, Page
from webapp.documents.tiles import overview_size, thumbnail_size
from webapp.intake.models import Description as Delivered
from webapp.links.access import Holder
from webapp.links.models import Kind
from webapp.public.iiif.collection import collection_reference
from webapp.public.iiif.metadata import described_by
from webapp.public.iiif.resources import Canvas, Json, as_label, in_english, manifest_reference
from webapp.public.records import public_records


def manifest_of(holder: Holder, document: Document) -> tuple[Json, Iterator[Json]]:
    """All but its `items`, and those, which are made one by one and ask the database nothing."""
    described = next(public_records(holder, [document.pk]), None)
    if described is None:
        raise Http404
    manifest = manifest_reference(holder, described) | described_by(described)
    homepage = {"id": described.url, "type": "Text", "format": "text/html"}
    manifest["homepage"] = [homepage | {"label": manifest["label"]}]
    if holder.link.kind == Kind.COLLECTION:
        manifest["partOf"] = [collection_reference(holder)]

    pages = document.pages.defer("text")
    canvases = {page.number: Canvas(manifest["id"], page) for page in pages}
    if cover := next((one.page for one in canvases.values() if one.page.has_image), None):
        manifest["thumbnail"] = [_image(_image_service(holder, cover), *thumbnail_size(cover))]
    stated = Delivered.objects.filter(document=document).values_list("contents", flat=True)
    sections = [Section(*one) for one in stated.first() or ()]
    if contents := _contents(manifest["id"], sections, canvases):
        manifest["structures"] = [contents]

    annotated = {
        "text": set(pages.exclude(text="").values_list("number", flat=True)),
        "regions": {*described.footnotes, *described.tables},
    }
    return manifest, (_canvas(holder, canvas, annotated) for canvas in canvases.values())


def _canvas(holder: Holder, canvas: Canvas, annotated: Mapping[str, Container[int]]) -> Json:
    """`annotated` has the numbers of the pages that have each page of annotations."""
    page = canvas.page
    annotations = [
        {"id": f"{canvas.id}/{name}", "type": "AnnotationPage"}
        for name, numbers in annotated.items()
        if page.number in numbers
    ]
    return {
        "id": canvas.id,
        "type": "Canvas",
        # Brackets, as in a catalogue, for a number that is not printed on it.
        "label": as_label(page.label or f"[{page.number}]"),
        "width": canvas.size[0],
        "height": canvas.size[1],
        **(_picture(canvas, _image_service(holder, page)) if page.has_image else {"items": []}),
        **({"annotations": annotations} if annotations else {}),
    }


def _picture(canvas: Canvas, service: str) -> Json:
    services = [{"id": service, "type": "ImageService3", "profile": "level1"}]
    painting = {
        "id": f"{canvas.id}/picture/1",
        "type": "Annotation",
        "motivation": "painting",
        # For a client that uses no tiles. The full size may be more than one answer can have.
        "body": _image(service, *overview_size(canvas.page)) | {"service": services},
        "target": canvas.id,
    }
    return {
        "items": [{"id": f"{canvas.id}/picture", "type": "AnnotationPage", "items": [painting]}],
        "thumbnail": [_image(service, *thumbnail_size(canvas.page))],
    }


def _image_service(holder: Holder, page: Page) -> str:
    return holder.url("iiif-image", page.document.uuid, page.number)


def _image(service: str, width: int, height: int) -> Json:
    return {
        "id": whole_page_url(service, (width, height)),
        "type": "Image",
        "format": "image/jpeg",
        "width": width,
        "height": height,
    }


def _contents(
    manifest_id: str, sections: Sequence[Section], canvases: Mapping[int, Canvas]
) -> Json | None:
    """Only where a section begins is known, so it is taken to run until the next one does."""
    last_to_begin = {one.page: at for at, one in enumerate(sections) if one.page in canvases}
    ends = dict(pairwise([*sorted(filter(None, last_to_begin)), max(canvases, default=0) + 1]))
    top: Json = {"id": f"{manifest_id}/contents", "type": "Range", "label": in_english("Contents")}
    # From the end, so that a section's parts are there before it. Each has its level.
    waiting: list[tuple[int, Json]] = []
    for at, (level, title, page) in reversed(list(enumerate(sections))):
        items = []
        if page and page in canvases:
            numbers = range(page, ends[page] if last_to_begin[page] == at else page + 1)
            items = [{"id": canvases[n].id, "type": "Canvas"} for n in numbers if n in canvases]
        while waiting and waiting[-1][0] > level:
            items.append(waiting.pop()[1])
        if items:
            own = {"id": f"{top['id']}/{at + 1}", "type": "Range", "label": as_label(title)}
            waiting.append((level, own | {"items": items}))
    return top | {"items": [one for _, one in reversed(waiting)]} if waiting else None
