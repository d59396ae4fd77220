"""Counts of page results, kept for each document so that no page has to count them all."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum

from engine.pages.findings import Kind
from webapp.batching import batches
from webapp.documents.models import Document
from webapp.pages.models import DOUBTFUL, PageResult, Tally

COUNTED = {
    "known": Q(),
    "analysed": ~Q(model=""),
    **{f"{kind}s": Q((kind.value, True)) for kind in Kind},
    "doubtful": DOUBTFUL,
}


@transaction.atomic
def recount(document_ids: Sequence[int]) -> None:
    for batch in batches(document_ids):
        documents = Document.objects.filter(pk__in=batch)
        # Locked, or two who change different pages would each miss the other's.
        collections = dict(documents.select_for_update(no_key=True).values_list("pk", "collection"))
        results = PageResult.objects.filter(document__in=collections).order_by()
        counts = results.values("document_id").annotate(
            **{name: Count("pk", filter=condition) for name, condition in COUNTED.items()}
        )
        Tally.objects.bulk_create(
            [Tally(collection_id=collections[row["document_id"]], **row) for row in counts],
            update_conflicts=True,
            unique_fields=["document"],
            update_fields=list(COUNTED),
        )


def totals(tallies: QuerySet[Tally]) -> dict[str, int]:
    return tallies.aggregate(**{name: Sum(name, default=0) for name in COUNTED})
