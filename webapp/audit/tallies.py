"""Sums of pages' estimates, kept for each document so that no page has to add them all up."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet, Sum

from engine.audit.estimates import POOR
from engine.audit.totals import COUNTS, Total
from engine.text.layer import Source
from webapp.audit.models import PageQuality, Portion, VolumeQuality
from webapp.audit.regions import REGION_FIELDS
from webapp.audit.rereading.candidates import replaceable_pages
from webapp.batching import BATCH, batches
from webapp.collections.models import Collection
from webapp.documents.models import Document, Outcome, UploadedFile
from webapp.text.models import TextLayer, UnreadPage

JUDGED = Q(cer__isnull=False)
OF_PAGES = {
    "pages": Count("pk"),
    "judged": Count("cer"),
    "poor": Count("pk", filter=Q(cer__gt=POOR)),
    "errors": Sum(F("characters") * F("cer"), default=0),
    "fewest_errors": Sum(F("characters") * F("low"), default=0),
    "most_errors": Sum(F("characters") * F("high"), default=0),
    "characters": Sum("characters", filter=JUDGED, default=0),
}
OF_VOLUME = {
    "pages_with_lost_lines": Count("pk", filter=Q(lost_count__gt=0)),
    **{name: Sum(name, default=0) for name in REGION_FIELDS},
}
# For rows that are themselves sums. An annotation may not take the name of a field.
SUMS = {f"all_{name}": Sum(name, default=0) for name in COUNTS}


def ocr_layers() -> QuerySet[TextLayer]:
    """Those in use that are anyone's OCR."""
    return TextLayer.objects.filter(is_in_use=True).exclude(source=Source.PDF).order_by()


def layers_without(qualities: QuerySet[PageQuality]) -> QuerySet[TextLayer]:
    own = qualities.filter(pk=OuterRef("page"), layer=OuterRef("pk"))
    return ocr_layers().filter(~Exists(own))


def _unestimated() -> QuerySet[TextLayer]:
    return layers_without(PageQuality.objects.all())


def count_unestimated(documents: QuerySet[Document]) -> int:
    """How many OCRed pages of these documents still lack a current estimate."""
    in_doubt = documents.exclude(quality__planned__gt="", quality__waiting=0)
    return _unestimated().filter(page__document__in=in_doubt.values("pk")).count()


def total_of(rows: QuerySet[VolumeQuality] | QuerySet[Portion]) -> Total:
    return Total(*rows.aggregate(**SUMS).values())


@transaction.atomic
def recount(document_ids: Sequence[int]) -> None:
    for batch in batches(sorted(document_ids)):
        documents = Document.objects.filter(pk__in=batch)
        # Locked, or two who change different pages would each miss the other's.
        _recount(dict(documents.select_for_update(no_key=True).values_list("pk", "collection")))


def _recount(collections: dict[int, int]) -> None:
    pages = PageQuality.objects.filter(document__in=collections).order_by()
    portions = defaultdict(list)
    for row in pages.values("document_id", "language", "engine", "reason").annotate(**OF_PAGES):
        pk = row["document_id"]
        portions[pk].append(Portion(collection_id=collections[pk], **row))
    Portion.objects.filter(document__in=collections).delete()
    Portion.objects.bulk_create([one for own in portions.values() for one in own], BATCH)

    rows = pages.values_list("document").annotate(**OF_VOLUME)
    sums = {pk: dict(zip(OF_VOLUME, own, strict=True)) for pk, *own in rows}
    counts = _page_counts(collections)
    files = UploadedFile.objects.filter(
        document__in=collections, outcome__in=[Outcome.ADDED, Outcome.ATTACHED]
    )
    deliveries = dict(files.order_by().values_list("document").annotate(Max("upload")))
    totals = {pk: Total.of(one.total for one in portions[pk]) for pk in collections}
    VolumeQuality.objects.bulk_create(
        [
            VolumeQuality(
                document_id=pk,
                collection_id=collections[pk],
                delivery_id=deliveries.get(pk),
                cer=total.cer,
                **asdict(total),
                **sums.get(pk, {}),
                **{name: own.get(pk, 0) for name, own in counts.items()},
            )
            for pk, total in totals.items()
        ],
        update_conflicts=True,
        unique_fields=["document"],
        update_fields=["delivery", "cer", *COUNTS, *OF_VOLUME, *counts],
    )


def _page_counts(collections: dict[int, int]) -> dict[str, dict[int, int]]:
    """By field of a VolumeQuality, and then by document."""

    def by_document(rows: QuerySet) -> dict[int, int]:
        own = rows.filter(page__document__in=collections).order_by()
        return dict(own.values_list("page__document").annotate(Count("page", distinct=True)))

    rereadings = TextLayer.objects.filter(is_rereading=True)
    replaceable: dict[int, int] = {}
    for collection in Collection.objects.filter(pk__in=set(collections.values())):
        # Given the collection in the query, SQLite would read all its pages from the lists' index.
        counted = by_document(replaceable_pages(collection.ocr_language))
        replaceable |= {pk: n for pk, n in counted.items() if collections[pk] == collection.pk}
    return {
        "waiting": by_document(_unestimated()),
        "unread": by_document(UnreadPage.objects.filter(page__text="", page__quality=None)),
        "replaceable": replaceable,
        "reread": by_document(rereadings),
        "improved": by_document(rereadings.filter(is_in_use=True)),
    }
