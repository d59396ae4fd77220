"""Which volumes and pages are worth reading again."""

from collections.abc import Mapping

from django.db.models import Exists, F, OuterRef, QuerySet
from django.shortcuts import get_object_or_404

from engine.audit.rereading import DELIVERED, WORTHWHILE
from webapp.audit.models import PageQuality, VolumeGain, VolumeQuality
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.text.models import TextLayer

# The id of a `document` or of a `delivery`, or neither for the whole collection.
Scope = Mapping[str, int]
SCOPES = ("document", "delivery")


def scope_of(collection: Collection, given: Mapping[str, int | None]) -> Scope:
    """Raises Http404 for an id that is not the collection's."""
    scope = {name: pk for name in SCOPES if (pk := given.get(name)) is not None}
    for name, pk in scope.items():
        get_object_or_404(collection.documents if name == "document" else collection.uploads, pk=pk)
    return scope


def tallies_in(collection: Collection, scope: Scope) -> QuerySet[VolumeQuality]:
    return VolumeQuality.objects.filter(collection=collection, **scope)


def replaceable_pages(ocr_language: str) -> QuerySet[PageQuality]:
    """Those whose delivered OCR can be judged, and has not been compared with new OCR yet."""
    tried = TextLayer.objects.filter(compared_with=OuterRef("layer"))
    if ocr_language:
        tried = tried.filter(language__in=["", ocr_language])
    return PageQuality.objects.current().filter(
        ~Exists(tried),
        cer__isnull=False,
        layer__source__in=DELIVERED,
        page__original__isnull=False,
    )


def open_pages(collection: Collection) -> QuerySet[PageQuality]:
    """Those of the collection whose text nobody has chosen."""
    pages = replaceable_pages(collection.ocr_language)
    return pages.filter(collection=collection, layer__is_chosen=False)


def unsampled(collection: Collection, scope: Scope) -> QuerySet[Document]:
    """The worst first. One with fewer errors than a gain must save is not worth a sample."""
    has_pages = Exists(open_pages(collection).filter(document=OuterRef("pk")))
    # Their tallies rule out nearly all that have no such page, whose pages are then not read.
    likely = tallies_in(collection, scope).filter(cer__gte=WORTHWHILE, replaceable__gt=0)
    volumes = collection.documents.filter(has_pages, pk__in=likely.values("pk"), gain=None)
    return volumes.order_by("-quality__cer", "pk")


def gains(collection: Collection, scope: Scope) -> QuerySet[VolumeGain]:
    """The greatest first."""
    rows = VolumeGain.objects.filter(document__in=tallies_in(collection, scope).values("pk"))
    return rows.annotate(saved=F("before") - F("after")).order_by("-saved", "pk")


def worthwhile(collection: Collection, scope: Scope) -> QuerySet[VolumeGain]:
    return gains(collection, scope).filter(before__gte=F("after") + WORTHWHILE)
