"""Where each kind of region falls in each volume, and its share by volume and by year."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F, FloatField, QuerySet, Sum
from django.db.models.functions import Cast

from engine.pages.findings import Kind
from webapp.collections.models import Collection
from webapp.documents.analyses import result_value
from webapp.documents.models import Document
from webapp.pages.models import FOUND, PageResult, Tally
from webapp.ui.charts import Bar
from webapp.ui.templatetags.ui import counted, percent

# With more years than this, they are shown by decade.
MOST_YEARS = 30


@dataclass
class Stretch:
    """Neighbouring pages that have one kind of region."""

    kind: Kind
    first: int
    length: int = 1

    @property
    def lane(self) -> int:
        """From the top of the strip, so that footnotes lie at its foot."""
        return list(reversed(Kind)).index(self.kind)


def volumes_of(collection: Collection) -> QuerySet[Document]:
    """With their shares, which are null if none of a volume's pages has a result."""
    tallies, known = Tally.objects.filter(collection=collection), Cast("known", FloatField())
    shares = {f"{kind}_share": result_value(tallies, F(f"{kind}s") / known) for kind in Kind}
    # A range here would draw every list to the index of page counts.
    return collection.documents.exclude(page_count=1).annotate(**shares)


def strips(
    collection: Collection, documents: Sequence[Document]
) -> list[tuple[Document, list[Stretch]]]:
    stretches: dict[int, list[Stretch]] = defaultdict(list)
    latest: dict[tuple[int, Kind], Stretch] = {}
    found = PageResult.objects.filter(FOUND, collection=collection, document__in=documents)
    for document_id, number, *answers in found.values_list("document", "number", *Kind):
        for kind, has_it in zip(Kind, answers, strict=True):
            last = latest.get((document_id, kind))
            if has_it and last and last.first + last.length == number:
                last.length += 1
            elif has_it:
                latest[document_id, kind] = Stretch(kind, number)
                stretches[document_id].append(latest[document_id, kind])
    return [(document, stretches[document.pk]) for document in documents]


def shares_by_year(collection: Collection) -> list[dict[str, Any]]:
    dated = collection.documents.filter(year__isnull=False, page_tally__collection=collection)
    counts = {f"{kind}_pages": Sum(f"page_tally__{kind}s") for kind in Kind}
    years: QuerySet[Any, Any] = dated.values("year").annotate(
        page_total=Sum("page_tally__known"), **counts
    )
    return list(years.order_by("year"))


def year_bars(collection: Collection) -> dict[Kind, list[Bar]]:
    years = shares_by_year(collection)
    periods = defaultdict(list)
    for row in years:
        periods[f"{row['year'] // 10}0s" if len(years) > MOST_YEARS else str(row["year"])].append(
            row
        )

    def bar(period: str, kind: Kind) -> Bar:
        pages = sum(row["page_total"] for row in periods[period])
        share = sum(row[f"{kind}_pages"] for row in periods[period]) / pages
        return Bar(f"{period} ({counted(pages, 'page')})", share, percent(share))

    return {kind: [bar(period, kind) for period in periods] for kind in Kind} if years else {}
