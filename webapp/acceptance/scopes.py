"""Which documents a check is of, and what has become of them since its lines were drawn."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet, Sum
from django.urls import reverse

from webapp.acceptance.models import AcceptanceCheck, FramedVolume, Scope
from webapp.audit.tallies import ocr_layers
from webapp.batching import batches
from webapp.documents.models import Document, Page, Upload
from webapp.intake.report import Report
from webapp.text.models import TextLayer


class Drift(NamedTuple):
    """Numbers of documents."""

    changed: int = 0
    deleted: int = 0
    added: int = 0


def documents_of(check: AcceptanceCheck) -> QuerySet[Document]:
    documents = Document.objects.filter(collection=check.collection_id)
    if check.scope == Scope.VOLUME:
        return documents.filter(pk=check.document_id or 0)
    if check.scope == Scope.DELIVERY:
        return Report(check.upload).documents if check.upload else documents.none()
    return documents


def links_from(upload: Upload) -> list[tuple[str, str]]:
    if not ocr_layers().filter(page__document__in=Report(upload).documents).exists():
        return []
    url = reverse(
        "acceptance:new", args=[upload.collection_id], query={"scope": f"upload-{upload.pk}"}
    )
    return [("Check whether its OCR is good enough", url)]


def of_same_scope(check: AcceptanceCheck) -> QuerySet[AcceptanceCheck]:
    return AcceptanceCheck.objects.filter(
        collection=check.collection_id,
        scope=check.scope,
        upload=check.upload,
        document=check.document,
    ).exclude(pk=check.pk)


def overlapping(check: AcceptanceCheck) -> QuerySet[AcceptanceCheck]:
    """The other checks of any of its documents, since another scope is also another try."""
    shared = FramedVolume.objects.filter(document__in=check.volumes.values("document"))
    is_alike = Q(pk__in=shared.values("acceptance")) | Q(pk__in=of_same_scope(check).values("pk"))
    return check.collection.acceptance_checks.filter(is_alike).exclude(pk=check.pk)


def signatures(documents: QuerySet[Document]) -> dict[int, str]:
    """Layers and pictures never change, and new rows have higher ids, so their sums tell."""
    layers = TextLayer.objects.filter(page__document__in=documents, is_in_use=True).order_by()
    texts = dict(layers.values_list("page__document").annotate(Sum("pk")))
    pages = Page.objects.filter(document__in=documents).order_by().values_list("document")
    return {
        pk: f"{count}.{pictures}.{ids}.{texts.get(pk, 0)}"
        for pk, count, pictures, ids in pages.annotate(Count("pk"), Count("original"), Sum("pk"))
    }


def compare(volumes: QuerySet[FramedVolume]) -> None:
    """Note which of these have other pages or text now. One that was put back is unchanged."""
    if not (rows := list(volumes.values_list("pk", "document", "signature", "is_changed"))):
        return
    now = signatures(Document.objects.filter(pk__in=volumes.values("document")))
    turned = [pk for pk, document, then, was in rows if (now.get(document) != then) != was]
    for batch in batches(turned):
        FramedVolume.objects.filter(pk__in=batch).update(is_changed=Q(is_changed=False))


def follow(document: Document, _pages: Sequence[Page] = ()) -> None:
    compare(FramedVolume.objects.filter(document=document))


def drift_of(check: AcceptanceCheck) -> Drift:
    if not check.drawn_at:
        return Drift()
    is_here = Q(document__collection=check.collection_id)
    framed, here, changed = check.volumes.aggregate(
        framed=Count("pk"),
        here=Count("pk", filter=is_here),
        changed=Count("pk", filter=is_here & Q(is_changed=True)),
    ).values()
    return Drift(changed, framed - here, max(0, documents_of(check).count() - here))
