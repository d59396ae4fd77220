"""A page that was drawn from a document follows it into the bin, and is erased with it.

Its rows are marked where they are, since one run's results cannot lie in two collections. They
cascade from the document's page. The files that outputs came in do not, so those are cleared.
A scan that a delivery replaces goes to the bin too, but its truth stays, with the set's own image.
"""

from collections import Counter

from django.db import transaction
from django.db.models import Exists, F, OuterRef

from engine.errors import InputError
from webapp.collections.models import Deletion
from webapp.collections.traces import Scope
from webapp.documents.models import Document, Page
from webapp.intake.models import EarlierScan
from webapp.ocr.models import (
    PageResult,
    PageText,
    TestRun,
    TestSet,
    TextFile,
    TextUpload,
    TruthPage,
    TruthVersion,
)

ERASED = "This upload held the text of a page that has been erased, so it has been erased too."


def hold_pages(thing: Document, deletion: Deletion) -> None:
    _keep_with_volume(thing)
    _mark(thing, TruthVersion.Change.BINNED, deletion)


def return_pages(thing: Document, deletion: Deletion) -> None:
    _mark(thing, TruthVersion.Change.RESTORED, deletion)


def _keep_with_volume(holder: Document) -> None:
    """If it was made to hold replaced scans, what was drawn before then is its volume's."""
    drawn = TruthPage.with_binned.filter(
        anchor__document=holder, sample__drawn_at__lt=holder.created_at
    )
    for earlier in EarlierScan.objects.filter(scan__in=drawn.values("anchor")):
        others = Page.objects.filter(document=earlier.volume_id).values_list("pk", flat=True)
        if heir := earlier.successor_id or others.first():
            drawn.filter(anchor=earlier.scan_id).update(anchor=heir)


def _mark(document: Document, change: TruthVersion.Change, deletion: Deletion) -> None:
    is_in_bin = change == TruthVersion.Change.BINNED
    pages = TruthPage.with_binned.filter(anchor__document=document, is_in_bin=not is_in_bin)
    for test_set in TestSet.objects.filter(pk__in=pages.values("test_set")).order_by("pk"):
        test_set, own = test_set.locked(), pages.filter(test_set=test_set)
        if own.filter(is_removed=False).exists():
            # Runs that had these pages are not to be ranked against runs that had not.
            test_set.new_version(change=change, made_by=deletion.deleted_by if is_in_bin else None)
            if not is_in_bin:
                # Those versions now have pages that their verifier could not see.
                since = test_set.truth_versions.filter(verified_at__gt=deletion.deleted_at)
                since.update(verified_by=None, verified_at=None)
        results = PageResult.with_binned.filter(page__in=own)
        scored = Counter(results.exclude(truth=None).values_list("test_run", flat=True))
        for pk, count in scored.items():
            gone = F("deleted_pages") + (count if is_in_bin else -count)
            TestRun.objects.filter(pk=pk).update(deleted_pages=gone)
        for rows in (results, TextFile.with_binned.filter(page__in=own), own):
            rows.update(is_in_bin=is_in_bin)


def original_of(upload: TextUpload) -> str:
    """Its checksum, if it may be handed out."""
    if not upload.original_id:
        raise InputError(ERASED)
    binned = TruthPage.with_binned.filter(test_set=upload.test_set_id, is_in_bin=True)
    if set(upload.added_pages).intersection(binned.values_list("pk", flat=True)):
        raise InputError("This upload holds the text of a page whose document is in the bin.")
    return upload.original_id


def clear_outputs(scope: Scope) -> None:
    """The other pages' texts are stored apart, so reports and rescoring lose only the erased."""
    pages = TruthPage.with_binned.filter(test_set__collection__in=scope.collection_ids)
    present = set(pages.exclude(upload=None, sample=None).values_list("pk", flat=True))
    uploads = TextUpload.objects.filter(test_set__collection__in=scope.collection_ids)
    for pk, ids in list(uploads.exclude(added_pages=[]).values_list("pk", "added_pages")):
        # A page may have been added since the first query.
        missing = set(ids) - present
        if missing := missing - TruthPage.with_binned.only("pk").in_bulk(missing).keys():
            _clear(pk, [one for one in ids if one not in missing])


@transaction.atomic
def _clear(upload_id: int, remaining: list[int]) -> None:
    TextUpload.objects.filter(pk=upload_id).update(original=None, added_pages=remaining)
    # What paired with no page may be the erased one's.
    in_use = PageText.objects.filter(file=OuterRef("pk")).filter(
        Exists(PageResult.with_binned.filter(output=OuterRef("pk")))
        | Exists(TruthPage.with_binned.filter(pk=OuterRef("page")))
    )
    unpaired = TextFile.objects.filter(upload=upload_id, page=None, pages__isnull=False)
    unpaired.exclude(Exists(in_use)).delete()
