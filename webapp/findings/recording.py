"""Keeps a document's findings as its latest check left them."""

import hashlib
from collections.abc import Iterable, Mapping

from django.db.models import QuerySet
from django.db.models.functions import Now

from engine.packages import findings as engine
from webapp.batching import batches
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
