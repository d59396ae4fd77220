"""Keeps a document's findings as its latest check left them."""

import hashlib
from collections.abc import Container, Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from engine.packages import findings as engine
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.documents.models import Document, Upload, note_revision
from webapp.findings.models import Check, Finding, State

CHANGING = ["key", "path", "message", "expected", "state", "note", "settled_at", "accepted_by"]


@transaction.atomic(savepoint=False)
def record(
    upload: Upload,
    document: Document,
    check: Check,
    found: Iterable[engine.Finding],
    contents: Mapping[str, str] | None = None,
    among: QuerySet[Finding] | None = None,
    unseen: Container[int | None] = (),
) -> None:
    """What the check found before and does not now is mended. One that recurs stays as it is.

    `contents` has the SHA-256 of files, by path: the same fault in another file is a new finding.
    A check that looked at a part of the document gives the findings `among` which it can mend.
    Nothing is mended on the `unseen` pages, which it failed to look at.
    """
    found = list(found)
    pages = {}
    if any(one.page for one in found):
        pages = dict(document.pages.values_list("number", "pk"))
    now = {}
    for one in found:
        page_id = pages.get(one.page or 0)
        # The folder that a delivery comes in may have another name the next time.
        place = "/".join(one.path.split("/")[1:][-2:]) or one.path
        key = key_of(one.kind, page_id or "", place, (contents or {}).get(one.path, ""))
        now[key] = row(upload, one, key, check, document=document, page_id=page_id)
    before = (document.findings.all() if among is None else among).filter(found_by=check)
    recurring, gone = [], []
    alike = {(one.kind, one.page_id): key for key, one in now.items() if one.page_id}
    earlier_ones = list(before.exclude(state=State.MENDED).select_for_update(of=["self"]))
    keys = {one.key for one in earlier_ones}
    for earlier in earlier_ones:
        key = alike.get((earlier.kind, earlier.page_id or 0), "")
        # Another file with the same fault mends nothing, and was not what someone accepted.
        if earlier.key not in now and key in now and key not in keys:
            earlier.key, earlier.state, earlier.note = key, State.OPEN, ""
            earlier.settled_at = earlier.accepted_by = None
        if new := now.pop(earlier.key, None):
            earlier.path, earlier.message, earlier.expected = new.path, new.message, new.expected
            recurring.append(earlier)
        elif earlier.page_id not in unseen:
            gone.append(earlier.pk)
    Finding.objects.bulk_create(
        recurring,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=CHANGING,
        batch_size=200,
    )
    for batch in batches(gone):
        mend(Finding.objects.filter(pk__in=batch))
    Finding.objects.bulk_create(now.values(), batch_size=500)
    if now or gone:
        note_revision([document.pk])


def row(
    upload: Upload,
    found: engine.Finding,
    key: str,
    check: Check,
    *,
    document: Document | None = None,
    page_id: int | None = None,
) -> Finding:
    return Finding(
        collection_id=upload.collection_id,
        upload=upload,
        document=document,
        page_id=page_id,
        found_by=check,
        kind=found.kind,
        path=found.path,
        message=found.message,
        expected=found.expected[:200],
        key=key,
    )


def key_of(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()


def mend(findings: QuerySet[Finding]) -> None:
    findings.exclude(state=State.MENDED).update(state=State.MENDED, settled_at=Now())


def record_loose(upload: Upload, found: Iterable[engine.Finding]) -> None:
    """Those that concern no document. One that is known already stays as it is."""
    for batch in batches(list(found)):
        rows = {key_of(one.kind, one.path): one for one in batch}
        known = _loose(upload.collection).filter(key__in=rows)
        known.update(last_upload=upload)
        for key in known.values_list("key", flat=True):
            rows.pop(key, None)
        Finding.objects.bulk_create(row(upload, one, key, Check.FILES) for key, one in rows.items())


def mend_loose(collection: Collection, sound_paths: Container[str]) -> None:
    rows = _loose(collection).values_list("pk", "path")
    for batch in batches([pk for pk, path in rows if path in sound_paths]):
        mend(Finding.objects.filter(pk__in=batch))


def mend_expected(collection: Collection, verified: Sequence[str]) -> None:
    """A file that has the checksum that a loose finding `expected` mends it, wherever it lies."""
    for batch in batches(verified):
        mend(_loose(collection).filter(expected__in=batch))


def _loose(collection: Collection) -> QuerySet[Finding]:
    return collection.findings.filter(document=None, state__in=(State.OPEN, State.ACCEPTED))
