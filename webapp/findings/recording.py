"""Keeps a document's findings as its latest check left them."""

import hashlib
from collections.abc import Container, Iterable, Mapping

from django.db.models import QuerySet
from django.db.models.functions import Now

from engine.packages import findings as engine
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.documents.models import Document, Upload
from webapp.findings.models import Check, Finding, State


def record(
    upload: Upload,
    document: Document,
    check: Check,
    found: Iterable[engine.Finding],
    contents: Mapping[str, str] | None = None,
    among: QuerySet[Finding] | None = None,
) -> None:
    """What the check found before and does not now is mended. One that recurs stays as it is.

    `contents` has the SHA-256 of files, by path: the same fault in another file is a new finding.
    A check that looked at a part of the document gives the findings `among` which it can mend.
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
    for earlier in before.exclude(state=State.MENDED):
        if new := now.pop(earlier.key, None):
            earlier.path, earlier.message = new.path, new.message
            recurring.append(earlier)
        else:
            gone.append(earlier.pk)
    Finding.objects.bulk_update(recurring, ["path", "message"], batch_size=200)
    for batch in batches(gone):
        mend(Finding.objects.filter(pk__in=batch))
    Finding.objects.bulk_create(now.values(), batch_size=500)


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
        key=key,
    )


def key_of(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()


def mend(findings: QuerySet[Finding]) -> None:
    findings.exclude(state=State.MENDED).update(state=State.MENDED, settled_at=Now())


def record_loose(upload: Upload, found: Iterable[engine.Finding]) -> None:
    """Those that concern no document. One that was accepted in an earlier upload still is."""
    for batch in batches(list(found)):
        rows = {key_of(one.kind, one.path): one for one in batch}
        before = upload.collection.findings.filter(document=None, key__in=rows)
        known = set(
            before.filter(upload=upload).exclude(state=State.MENDED).values_list("key", flat=True)
        )
        accepted = {one.key: one for one in before.filter(state=State.ACCEPTED)}
        new = [row(upload, one, key, Check.FILES) for key, one in rows.items() if key not in known]
        for one in new:
            if earlier := accepted.get(one.key):
                one.state, one.settled_at = earlier.state, earlier.settled_at
                one.accepted_by_id, one.note = earlier.accepted_by_id, earlier.note
        Finding.objects.bulk_create(new)


def mend_loose(collection: Collection, sound_paths: Container[str]) -> None:
    loose = collection.findings.filter(document=None).exclude(state=State.MENDED)
    for batch in batches(
        [pk for pk, path in loose.values_list("pk", "path") if path in sound_paths]
    ):
        mend(Finding.objects.filter(pk__in=batch))
