"""An upload's report: what came, and what is wrong with it, by volume."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum

from engine.packages.findings import Kind
from engine.text.layer import Source
from webapp.documents.models import KEPT_OUT, Document, Page, Upload, UploadedFile
from webapp.findings.checking import CHECKING
from webapp.findings.filters import in_report_of
from webapp.findings.groups import Group, groups_of
from webapp.findings.models import Finding, State
from webapp.findings.titles import given_title
from webapp.intake.ingest import ReadFiles
from webapp.intake.volumes import REPLACES
from webapp.parts import analyses
from webapp.runs.models import RETRYABLE, Item, ItemState, RunState
from webapp.text.models import TextLayer

OPENING_VOLUMES = 12
SHOWN_OF_A_KIND = 4
PAGE_IN_REASON = re.compile(r"Page (\d+)")


@dataclass(frozen=True)
class Volume:
    """A document, be it of one file or many."""

    document: Document
    # Empty where there is only a guess.
    title: str
    producer: str
    verified_count: int
    pages_with_picture: int
    pages_with_text: int
    # Those of them whose text did not come, and so is no credit to the sender.
    pages_read_here: int
    groups: list[Group]
    replaced_pages: list[int]

    @property
    def open_count(self) -> int:
        return sum(group.count for group in self.groups if group.state == State.OPEN)


@dataclass(frozen=True)
class Report:
    upload: Upload
    shown_of_a_kind: int = SHOWN_OF_A_KIND

    @property
    def findings(self) -> QuerySet[Finding]:
        return Finding.objects.filter(in_report_of(self.upload), collection=self._collection_id)

    @property
    def documents(self) -> QuerySet[Document]:
        # One METS may describe several, and its file names only one of them.
        named = Q(pk__in=self.upload.files.values("document"))
        named |= Q(pk__in=self.upload.findings.values("document"))
        return Document.objects.filter(named, collection=self._collection_id)

    @property
    def kept_out(self) -> QuerySet[UploadedFile]:
        return self.upload.files.filter(outcome__in=KEPT_OUT, is_cleared=False)

    @property
    def _collection_id(self) -> int:
        return self.upload.collection_id

    @cached_property
    def _tally(self) -> list[tuple[int | None, str, str, int]]:
        grouped = self.findings.order_by().values_list("document", "state", "kind")
        return list(grouped.annotate(Count("id")))

    @property
    def group_count(self) -> int:
        return len(self._tally)

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of findings, by state."""
        return {
            wanted: sum(count for _, state, _, count in self._tally if state == wanted)
            for wanted in State.values
        }

    @cached_property
    def open_kinds(self) -> list[tuple[Kind, int]]:
        counts: Counter[str] = Counter()
        for _, state, kind, count in self._tally:
            counts[kind] += count * (state == State.OPEN)
        return [(kind, counts[kind]) for kind in Kind if counts[kind]]

    @cached_property
    def totals(self) -> dict[str, int]:
        return self.documents.aggregate(
            documents=Count("id"),
            pages=Sum("page_count", default=0),
            packages=Count("description", filter=~Q(format="PDF", description__producer="")),
            verified=Sum("description__verified_count", default=0),
            pdfs=Count("id", filter=Q(format="PDF")),
            warned=Count("id", filter=~Q(warning="")),
        )

    @cached_property
    def replaced_pages(self) -> dict[int, list[int]]:
        """The numbers of the pages that it brought new scans of, by their documents' ids."""
        files = self.upload.files.filter(
            reason__contains=REPLACES, document__collection=self._collection_id
        )
        # Pages may have moved since, so the reason's number serves only if the scan has gone.
        showing = Page.objects.filter(document=OuterRef("document"), original=OuterRef("sha256"))
        placed = files.annotate(now=Subquery(showing.order_by("number").values("number")[:1]))
        numbers = defaultdict(set)
        for pk, now, reason in placed.values_list("document", "now", "reason"):
            if now:
                numbers[pk].add(now)
            elif then := PAGE_IN_REASON.match(reason):
                numbers[pk].add(int(then[1]))
        return {pk: sorted(own) for pk, own in numbers.items()}

    @property
    def replaced_count(self) -> int:
        return sum(map(len, self.replaced_pages.values()))

    @property
    def document_count(self) -> int:
        return self.totals["documents"]

    @cached_property
    def links(self) -> list[tuple[str, str]]:
        return [link for analysis in analyses() for link in analysis.upload_links(self.upload)]

    @property
    def is_plain(self) -> bool:
        """Loose files with nothing to say of them."""
        return not (self.totals["packages"] or self._tally or self.replaced_pages)

    @property
    def may_have_had_checksums(self) -> bool:
        """Though none was verified: they may all have failed, or their list be unreadable."""
        return any(kind in (Kind.CHECKSUM, Kind.UNREADABLE) for _, _, kind, _ in self._tally)

    @cached_property
    def kept_out_count(self) -> int:
        return self.kept_out.count()

    @cached_property
    def shortfall(self) -> str:
        """Why there may be more wrong than was found, if there may."""
        run = self.upload.run
        if run.is_active:
            return "The work is still under way, so more may be found."
        if run.state == RunState.CANCELLED:
            return "The upload was cancelled, so not everything has been checked."
        if not run.stages.filter(task_name=CHECKING[-1].name).exists():
            return "It was uploaded before deliveries were checked. Upload it again for that."
        # A file that was refused is counted among those kept out.
        refused = Q(state=ItemState.REFUSED) & ~Q(stage__task_name=ReadFiles.name)
        undone = Item.objects.filter(Q(state__in=RETRYABLE) | refused, stage__run=run)
        if run.state == RunState.FAILED or undone.exists():
            return "Part of the work failed, so not everything may have been checked."
        return ""

    @property
    def tone(self) -> str:
        if self.counts[State.OPEN] or self.kept_out_count or self.totals["warned"]:
            return "warning"
        if self.upload.run.is_active:
            return "info"
        if self.shortfall:
            return "warning"
        return "success" if self.document_count else "info"

    @cached_property
    def _troubles(self) -> dict[int, int]:
        """For each document that has something to say, how soon it should be read."""
        ranks = dict.fromkeys(self.documents.exclude(warning="").values_list("pk", flat=True), 2)
        ranks |= dict.fromkeys(self.replaced_pages, 2)
        for pk, state, _, _ in self._tally:
            if pk:
                ranks[pk] = min(ranks.get(pk, 1), 0 if state == State.OPEN else 1)
        return ranks

    @cached_property
    def document_ids(self) -> list[int]:
        """The troubled first, and otherwise as they came."""
        ids = self.documents.values_list("pk", flat=True)
        return sorted(ids, key=lambda pk: self._troubles.get(pk, 3))

    def opening_volumes(self) -> list[Volume]:
        """Of loose files only the troubled, since the list of files names the rest."""
        shown = OPENING_VOLUMES if self.totals["packages"] else len(self._troubles)
        return self.volumes(self.document_ids[: min(shown, OPENING_VOLUMES)])

    def volumes(self, ids: Sequence[int]) -> list[Volume]:
        if not ids:
            return []
        described = Document.objects.annotate(
            producer=F("description__producer"),
            verified=F("description__verified_count"),
            given_title=given_title("record"),
        )
        documents = described.filter(collection=self._collection_id).in_bulk(ids)
        pages = Page.objects.filter(document__in=ids).order_by().values_list("document")
        has_text = ~Q(text="")
        ours = TextLayer.objects.filter(page=OuterRef("pk"), is_in_use=True, source=Source.OCR)
        counted = pages.annotate(
            Count("original"),
            texts=Count("id", filter=has_text),
            read_here=Count("id", filter=Q(has_text, Exists(ours))),
        )
        counts = {pk: (pictures, texts, read_here) for pk, pictures, texts, read_here in counted}
        groups = groups_of(self.findings.filter(document__in=ids), self.shown_of_a_kind)
        return [
            Volume(
                document,
                document.given_title,
                document.producer or "",
                document.verified or 0,
                *counts.get(pk, (0, 0, 0)),
                groups.get(pk, []),
                self.replaced_pages.get(pk, []),
            )
            for pk in ids
            if (document := documents.get(pk))
        ]

    @cached_property
    def stray_groups(self) -> list[Group]:
        """Of the findings that belong to no document."""
        if all(pk for pk, *_ in self._tally):
            return []
        return groups_of(self.findings.filter(document=None), self.shown_of_a_kind).get(None, [])
