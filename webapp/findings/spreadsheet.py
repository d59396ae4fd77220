"""Findings as a workbook for a vendor: in words, with the site's ids last."""

from collections.abc import Iterator

from django.db.models import QuerySet

from engine.export import Cell, Sheet, workbook_chunks
from engine.packages.findings import Kind
from webapp.findings.models import Finding, State
from webapp.findings.titles import given_title
from webapp.ui.exports import EXPORT_BATCH

WIDTHS = {
    **{"Document": 30, "Page": 7, "File": 45, "Finding": 20, "What to do": 70, "State": 10},
    **{"Note": 40, "Accepted by": 18, "Settled on": 12, "Printed page number": 12, "Title": 40},
    **{"Catalogue id": 18, "Finding id": 10, "Document id": 12, "Upload id": 10},
}


def workbook_of(findings: QuerySet[Finding]) -> Iterator[bytes]:
    titled = findings.annotate(given_title=given_title("document__record"))
    rows = (_row(one, one.given_title) for one in titled.iterator(EXPORT_BATCH))
    return workbook_chunks([Sheet("Findings", list(WIDTHS), rows, list(WIDTHS.values()))])


def _row(finding: Finding, title: str) -> list[Cell]:
    document, page = finding.document, finding.own_page
    return [
        document.name if document else None,
        page.number if page else None,
        finding.path,
        Kind(finding.kind).label,
        finding.message,
        State(finding.state).label,
        finding.note,
        str(finding.accepted_by or ""),
        finding.settled_at.date().isoformat() if finding.settled_at else None,
        page.label if page else None,
        title,
        document.catalogue_id if document else None,
        finding.pk,
        finding.document_id,
        finding.upload_id,
    ]
