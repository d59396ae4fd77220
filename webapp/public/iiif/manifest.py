"""A document as a manifest: its pages as canvases, and its table of contents as ranges."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from django.db.models import Q
from django.http import Http404

from engine.packages.package import Section
from webapp.documents.models import Document
from webapp.documents.tiles import thumbnail_size
from webapp.intake.models import Description as Delivered
from webapp.links.access import Holder
from webapp.links.models import Kind
from webapp.public.iiif.collection import collection_reference
from webapp.public.iiif.metadata import described_by
from webapp.public.iiif.resources import Canvas, Json, as_label, in_english, manifest_reference
from webapp.public.records import public_records


def manifest_of(holder: Holder, document: Document) -> Json:
    described = next(public_records(holder, [document.pk]), None)
    if described is None:
        raise Http404
    manifest = manifest_reference(holder, described) | described_by(described)
    homepage = {"id": described.url, "type": "Text", "format": "text/html"}
    manifest["homepage"] = [homepage | {"label": manifest["label"]}]
    if holder.link.kind == Kind.COLLECTION:
        manifest["partOf"] = [collection_reference(holder)]

    with_regions = {*described.footnotes, *described.tables}
    canvases = {}
    for page in document.pages.defer("text").annotate(has_text=~Q(text="")).iterator():
        canvas = Canvas(manifest["id"], page)
        annotations = {"text": page.has_text, "regions": page.number in with_regions}
        canvases[page.number] = _canvas(canvas, [name for name, has in annotations.items() if has])
        if page.has_image:
            image_service = holder.url("iiif-image", document.uuid, page.number)
            canvases[page.number] |= _picture(canvas, image_service)
            manifest.setdefault("thumbnail", canvases[page.number]["thumbnail"])
    manifest["items"] = list(canvases.values())

    stated = Delivered.objects.filter(document=document).values_list("contents", flat=True)
    sections = [Section(*one) for one in stated.first() or ()]
    if contents := _contents(manifest["id"], sections, canvases):
        manifest["structures"] = [contents]
    return manifest


def _canvas(canvas: Canvas, annotation_pages: Sequence[str]) -> Json:
    written = {
        "id": canvas.id,
        "type": "Canvas",
        # Brackets, as in a catalogue, for a number that is not printed on it.
        "label": as_label(canvas.page.label or f"[{canvas.page.number}]"),
        "width": canvas.size[0],
        "height": canvas.size[1],
        "items": [],
    }
    if annotation_pages:
        written["annotations"] = [
            {"id": f"{canvas.id}/{name}", "type": "AnnotationPage"} for name in annotation_pages
        ]
    return written


def _picture(canvas: Canvas, image_service: str) -> Json:
    def image(size: str, width: int, height: int) -> Json:
        return {
            "id": f"{image_service}/full/{size}/0/default.jpg",
            "type": "Image",
            "format": "image/jpeg",
            "width": width,
            "height": height,
        }

    service = {"id": image_service, "type": "ImageService3", "profile": "level1"}
    painting = {
        "id": f"{canvas.id}/picture/1",
        "type": "Annotation",
        "motivation": "painting",
        "body": image("max", *canvas.size) | {"service": [service]},
        "target": canvas.id,
    }
    width, height = thumbnail_size(canvas.page)
    return {
        "items": [{"id": f"{canvas.id}/picture", "type": "AnnotationPage", "items": [painting]}],
        "thumbnail": [image(f"{width},{height}", width, height)],
    }


def _contents(
    manifest_id: str, sections: Sequence[Section], canvases: Mapping[int, Json]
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
            items = [{"id": canvases[n]["id"], "type": "Canvas"} for n in numbers if n in canvases]
        while waiting and waiting[-1][0] > level:
            items.append(waiting.pop()[1])
        if items:
            own = {"id": f"{top['id']}/{at + 1}", "type": "Range", "label": as_label(title)}
            waiting.append((level, own | {"items": items}))
    return top | {"items": [one for _, one in reversed(waiting)]} if waiting else None
