"""Changes which pages a document has. A page takes its text, results and labels with it."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from uuid import uuid4

from django.db import transaction
from django.db.models import F, OuterRef, Q, Subquery, Sum

from engine import limits
from engine.errors import InputError
from engine.packages.findings import Kind
from webapp.accounts.models import User
from webapp.batching import batches
from webapp.collections import bin
from webapp.collections.models import Deletion
from webapp.documents.binning import Documents
from webapp.documents.models import Document, Page, note_revision
from webapp.findings.models import Check, Finding, State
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
        note_revision([document.pk])
        layers.reindex(document, range(1, max(former_count, len(pages)) + 1))
        for analysis in analyses():
            if analysis.renumbered:
                analysis.renumbered(document)


def rearrange(
    volume: Document, pages: Sequence[Page], gone: Mapping[Page, Page | None], by: User | None
) -> None:
    """As `arrange`. The pages that are `gone`, each with its successor if any, go to the bin."""
    if not gone:
        arrange(volume, pages)
        return
    kept = dict(volume.kept_files.values_list("original", "path"))
    unmended = volume.findings.exclude(state=State.MENDED).exclude(page=None)
    findings = defaultdict(list)
    for page_id, pk in unmended.values_list("page", "pk"):
        findings[page_id].append(pk)
    holder = _holder_for(volume, list(gone))
    arrange(volume, pages)
    EarlierScan.objects.bulk_create(
        (
            EarlierScan(
                scan=page,
                volume=volume,
                successor=successor,
                findings=findings[page.pk],
                kept_path=kept.get(page.original_id or "", ""),
            )
            for page, successor in gone.items()
        ),
        batch_size=200,
    )
    staying = {page.original_id for page in pages}
    for batch in batches(list(gone)):
        # Whether a successor mends anything is for the checks to say.
        mend(Finding.objects.filter(page__in=[page for page in batch if not gone[page]]))
        heir = EarlierScan.objects.filter(scan=OuterRef("page")).values("successor")
        Finding.objects.filter(page__in=batch).update(page=Subquery(heir))
        heir = EarlierScan.objects.filter(scan=OuterRef("successor")).values("successor")
        EarlierScan.objects.filter(successor__in=batch).update(successor=Subquery(heir))
        volume.kept_files.filter(
            original__in={page.original_id for page in batch} - staying
        ).delete()
    bin.delete(holder, by=by)


def _holder_for(volume: Document, pages: Sequence[Page]) -> Document:
    ending = ", earlier scans" if pages[1:] else f", earlier scan of page {pages[0].number}"
    holder = volume.collection.documents.create(
        name=volume.name[: NAME_LENGTH - len(ending)] + ending,
        path=volume.path,
        sha256=uuid4().hex,
        size_bytes=0,
        page_count=0,
        text_digest=volume.text_digest,
    )
    _hold(holder, pages)
    return holder


def _hold(holder: Document, pages: Sequence[Page]) -> None:
    arrange(holder, pages)
    # So that the same pictures can be uploaded meanwhile, and these still be restored.
    Document.objects.filter(pk=holder.pk).update(sha256=checksum_of([str(holder.uuid)]))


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
    scan = earlier.scan
    deletion = collection.deletions.filter(kind=Documents.key, thing_id=scan.document_id).first()
    holder = bin.restore(deletion) if deletion else scan.document
    others = list(holder.pages.exclude(pk=scan.pk).defer("text"))
    if EarlierScan.objects.filter(scan__document=holder).count() < holder.page_count:
        raise InputError("The earlier scan has become part of another document.")
    Page.objects.filter(pk=scan.pk).update(label=page.label)
    EarlierScan.objects.filter(pk=scan.pk).delete()
    rearrange(volume, [scan if one == page else one for one in pages], {page: scan}, by)
    _bring_back_its_own(earlier, volume)
    if not others:
        holder.delete()
        return
    _hold(holder, others)
    if deletion:
        Deletion.objects.filter(pk=bin.delete(holder, by=by).pk).update(
            expires_at=deletion.expires_at
        )


def _bring_back_its_own(earlier: EarlierScan, volume: Document) -> None:
    """Its findings, in place of those of the picture that it displaces, and its kept file."""
    findings = volume.findings.filter(page=earlier.scan)
    of_picture = findings.filter(Q(found_by=Check.PAGES) | Q(kind=Kind.CHECKSUM))
    mend(of_picture.exclude(pk__in=earlier.findings))
    of_picture.filter(pk__in=earlier.findings, state=State.MENDED).update(
        state=State.OPEN, settled_at=None, accepted_by=None, note=""
    )
    if earlier.kept_path and (sha256 := earlier.scan.original_id):
        volume.kept_files.create(original_id=sha256, path=earlier.kept_path)
