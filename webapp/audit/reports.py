"""Gathers a collection's estimates into the audit that its tab, its API and its file show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, QuerySet, Sum
from django.urls import reverse
from django.utils import timezone

from engine.audit import report
from engine.audit.report import Audit, Group, LeftOut, RatedPage, Region, Volume
from engine.audit.totals import Total
from engine.genre.vocabulary import genre_label
from webapp.audit import summaries
from webapp.audit.filters import NONE, SETTLED_GENRE
from webapp.audit.models import PageQuality, Portion, VolumeQuality
from webapp.audit.regions import REGION_FIELDS, REGIONS
from webapp.audit.tallies import SUMS, total_of
from webapp.collections.models import Collection
from webapp.documents.models import Upload

# On the tab, which links to the whole lists.
VOLUMES_SHOWN = 12
PAGES_SHOWN = 10
WORST_FIRST = (F("cer").desc(nulls_last=True), "pk")


def volumes_with_documents() -> QuerySet[VolumeQuality]:
    volumes = VolumeQuality.objects.filter(pages__gt=0).select_related("document__gain")
    return volumes.order_by(*WORST_FIRST)


def pages_with_documents() -> QuerySet[PageQuality]:
    pages = PageQuality.objects.select_related("document").defer("lines", "lost")
    return pages.order_by(*WORST_FIRST)


def name_of_delivery(upload: Upload) -> str:
    return f"{upload}, {timezone.localdate(upload.run.created_at).isoformat()}"


@dataclass(frozen=True)
class Scope:
    collection: Collection
    delivery: Upload | None = None
    # A file has no links, and as much as can be mailed.
    is_file: bool = False

    def audit(self) -> Audit:
        counts = summaries.counts_of(self._volumes)
        sums = self._volumes.aggregate(*(Sum(one) for one in ("waiting", "unread", *REGION_FIELDS)))
        shown = max(counts["redo_count"], report.MOST_STRIPS) if self.is_file else VOLUMES_SHOWN
        worst = self._within(pages_with_documents()).exclude(cer=None)
        most_pages = report.MOST_WORST_PAGES if self.is_file else PAGES_SHOWN
        of_delivery = f": {name_of_delivery(self.delivery)}" if self.delivery else ""
        return Audit(
            title=f"{self.collection}{of_delivery}",
            made_on=timezone.localdate(),
            total=total_of(self._volumes),
            volumes=self.volumes(list(self._within(volumes_with_documents())[:shown])),
            volume_count=counts["volume_count"],
            redo_count=counts["redo_count"],
            worst_pages=self.pages(worst.order_by("-cer", "pk")[:most_pages]),
            breakdowns=self._breakdowns(),
            regions=list(_regions(sums)),
            left_out=[one for one in self._left_out(sums) if one.pages],
            lists={} if self.is_file else {key: self._url(key) for key in ("volumes", "pages")},
        )

    def volumes(self, rows: Sequence[VolumeQuality]) -> list[Volume]:
        drawn = [row.pk for row in rows[: report.MOST_STRIPS]]
        pages = PageQuality.objects.filter(collection=self.collection, document__in=drawn)
        rates = defaultdict(list)
        for pk, number, cer in pages.values_list("document", "number", "cer"):
            rates[pk].append((number, cer))
        return [
            Volume(
                row.document.name,
                row.document.page_count,
                row.total,
                report.strip_of(rates[row.pk], row.document.page_count),
                row.pages_with_lost_lines,
                row.document.gain.gain if hasattr(row.document, "gain") else None,
                "" if self.is_file else row.document.get_absolute_url(),
            )
            for row in rows
        ]

    def pages(self, rows: Iterable[PageQuality]) -> list[RatedPage]:
        return [
            RatedPage(
                row.document.name,
                *(row.number, row.language, row.cer, row.low, row.high, row.lost_count, row.reason),
                "" if self.is_file else f"{row.document.get_absolute_url()}?page={row.number}",
            )
            for row in rows
        ]

    @property
    def _volumes(self) -> QuerySet[VolumeQuality]:
        return self._within(VolumeQuality.objects.all())

    def _within(self, rows: QuerySet) -> QuerySet:
        of_delivery = Q(document__quality__delivery=self.delivery)
        return rows.filter(of_delivery if self.delivery else Q(), collection=self.collection)

    def _url(self, listed: str, **query: Any) -> str:
        if self.is_file or None in query.values():
            return ""
        query = {name: NONE if value == "" else value for name, value in query.items()}
        return reverse(f"audit:{listed}", args=[self.collection.pk], query=query)

    def _breakdowns(self) -> dict[str, list[Group]]:
        volumes, portions = self._volumes.filter(pages__gt=0), self._within(Portion.objects.all())
        by_delivery = _totals_by("delivery", volumes)
        uploads = self.collection.uploads.filter(pk__in=volumes.values("delivery"))
        names = {one.pk: name_of_delivery(one) for one in uploads.select_related("run")}
        genres: dict[str, Total] = defaultdict(Total)
        for genre, total in _totals_by("genre", volumes.annotate(genre=SETTLED_GENRE)).items():
            genres[genre or ""] = Total.of([genres[genre or ""], total])

        def groups(listed: str, name: str, totals: dict[Any, Total], label: Any) -> list[Group]:
            return report.worst_first(
                [
                    Group(label(key) or "Not known", total, self._url(listed, **{name: key}))
                    for key, total in totals.items()
                ]
            )

        by_language, by_engine = (_totals_by(name, portions) for name in ("language", "engine"))
        return {
            "delivery": groups("volumes", "delivery", by_delivery, names.get),
            "year": self._years(_totals_by("document__year", volumes)),
            "language": groups("pages", "language", by_language, report.label_of_language),
            "genre": groups("volumes", "genre", genres, genre_label) if any(genres) else [],
            "engine": groups("pages", "engine", by_engine, report.label_of_engine),
        }

    def _years(self, totals: dict[int | None, Total]) -> list[Group]:
        """In order of time, and in longer periods where there are too many to show."""
        years = sorted(year for year in totals if year is not None)
        fitting = (
            n for n in (1, 10, 50) if len({year // n for year in years}) < report.MOST_GROUPS
        )
        length, periods = next(fitting, 500), defaultdict(list)
        for year in years:
            periods[year - year % length].append(totals[year])
        groups = [
            Group(
                f"{first} to {first + length - 1}" if length > 1 else str(first),
                Total.of(own),
                self._url("volumes", year_from=first, year_to=first + length - 1),
            )
            for first, own in periods.items()
        ]
        return [*groups, Group("Not known", totals[None])] if groups and None in totals else groups

    def _left_out(self, sums: dict[str, Any]) -> Iterator[LeftOut]:
        unjudged = _totals_by("reason", self._within(Portion.objects.exclude(reason="")))
        for reason, total in sorted(unjudged.items(), key=lambda one: -one[1].unjudged):
            yield LeftOut(reason, total.unjudged, self._url("pages", quality="unjudged"))
        yield LeftOut(summaries.NOT_YET, sums["waiting__sum"])
        yield LeftOut(summaries.NO_TEXT, sums["unread__sum"])
        if not self.delivery:
            unaudited = self.collection.documents.filter(quality=None)
            pages = unaudited.aggregate(pages=Sum("page_count", default=0))["pages"]
            yield LeftOut("In documents that have not been audited", pages)


def _regions(sums: dict[str, Any]) -> Iterator[Region]:
    for key, label in REGIONS.items():
        if characters := sums[f"{key}_characters__sum"]:
            yield Region(label, characters, sums[f"{key}_errors__sum"])


def _totals_by(lookup: str, rows: QuerySet) -> dict[Any, Total]:
    sums = rows.order_by().values_list(lookup).annotate(**SUMS)
    return {key: Total(*counts) for key, *counts in sums}
