"""Changes which pages a document has. A page takes its text, results and labels with it."""

import hashlib
from collections.abc import Sequence
from uuid import uuid4

from django.db import transaction
from django.db.models import F, Sum

from engine import limits
from engine.errors import InputError
from webapp.accounts.models import User
from webapp.collections import bin
from webapp.documents.binning import Documents
from webapp.documents.models import Document, Page
from webapp.findings.models import Finding, State
from webapp.findings.recording import mend
from webapp.intake.library import NAME_LENGTH
from webapp.intake.models import EarlierScan
from webapp.parts import analyses
from webapp.text import layers


def checksum_of(pictures: Sequence[str]) -> str:
    """A volume's, from its pages'."""
    return hashlib.sha256("".join(pictures).encode()).hexdigest()


def arrange(document: Document, pages: Sequence[Page]) -> None:
    """Make these, of whatever documents or not yet saved, all the pages of a locked volume.

    A document that loses pages by this must then be arranged too, or deleted.
    """
    limits.check_page_count(len(pages))
    former_count, new = document.page_count, [page for page in pages if not page.pk]
    kept = [page for page in pages if page.pk]
    # Out of the way first, since no two pages may have one number even for a moment.
    document.pages.update(number=F("number") + 2 * limits.PAGES)
    for number, page in enumerate(pages, 1):
        page.document, page.number = document, number
    Page.objects.bulk_update(kept, ["document", "number"], batch_size=200)
    Page.objects.bulk_create(new, batch_size=500)
    document.format, document.page_count = Document.VOLUME, len(pages)
    document.sha256 = checksum_of([page.original_id or "" for page in pages])
    twins = document.collection.documents.filter(sha256=document.sha256).exclude(pk=document.pk)
    # Pages without pictures say nothing of which book they are.
    if not all(page.has_image for page in pages) or twins.exists():
        document.sha256 = checksum_of([document.sha256, str(document.uuid)])
    sizes = document.pages.aggregate(total=Sum("original__size_bytes", default=0))
    document.size_bytes, document.has_text = (
        sizes["total"],
        document.pages.exclude(text="").exists(),
    )
    document.save(update_fields=["format", "page_count", "sha256", "size_bytes", "has_text"])
    # A volume of release 0.1.0 that has no layers yet gets them for all its pages at once.
    if document.text_digest or not kept:
        layers.begin_pages(document, new, [None] * len(new))
    if kept or former_count:
        layers.reindex(document, range(1, max(former_count, len(pages)) + 1))
        for analysis in analyses():
            if analysis.renumbered:
                analysis.renumbered(document)


def set_aside(page: Page, by: User | None) -> EarlierScan:
    """Put a page in the bin, as a document of its own. Its volume must then be arranged."""
    volume, findings = page.document, page.findings.exclude(state=State.MENDED)
    mended = list(findings.values_list("pk", flat=True))
    mend(findings)
    page.findings.update(page=None)
    volume.kept_files.filter(original=page.original_id).delete()
    ending = f", earlier scan of page {page.number}"
    holder = volume.collection.documents.create(
        name=volume.name[: NAME_LENGTH - len(ending)] + ending,
        path=volume.path,
        sha256=uuid4().hex,
        size_bytes=0,
        page_count=0,
        text_digest=volume.text_digest,
    )
    arrange(holder, [page])
    # So that the same picture can be uploaded meanwhile, and this still be restored.
    Document.objects.filter(pk=holder.pk).update(sha256=checksum_of([str(holder.uuid)]))
    earlier = EarlierScan.objects.create(holder=holder, volume=volume, findings=mended)
    bin.delete(holder, by=by)
    return earlier


def hand_over(earlier: EarlierScan, replaced: Page, successor: Page) -> None:
    """The scans before that one are now the successor's too."""
    replaced.earlier_scans.update(successor=successor)
    EarlierScan.objects.filter(pk=earlier.pk).update(successor=successor)


@transaction.atomic
def put_back(page: Page, earlier_id: int, by: User) -> None:
    """Exchange a page for an earlier scan of it. The page can be had back in its turn."""
    collection = page.document.collection
    collection.lock()
    collection.lock_work()
    volume = layers.lock(page.document)
    pages = list(volume.pages.defer("text"))
    earlier = page.earlier_scans.filter(pk=earlier_id, volume=volume).first()
    if earlier is None or page not in pages:
        raise InputError("This page has changed since you opened it. Look at it again.")
    if deletion := collection.deletions.filter(kind=Documents.key, thing_id=earlier.pk).first():
        bin.restore(deletion)
    holder = collection.documents.filter(pk=earlier.pk, page_count=1).first()
    if holder is None:
        raise InputError("The earlier scan has become part of another document.")
    scan, place = holder.pages.get(), pages.index(page)
    Page.objects.filter(pk=scan.pk).update(label=page.label)
    hand_over(set_aside(pages[place], by), page, scan)
    pages[place] = scan
    arrange(volume, pages)
    Finding.objects.filter(pk__in=earlier.findings, document=volume).update(
        page=scan, state=State.OPEN, settled_at=None, accepted_by=None, note=""
    )
    holder.delete()
