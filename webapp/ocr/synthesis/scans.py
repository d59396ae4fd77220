"""Pairs scans of the printable PDF with the truth of the sheets that they show."""

from engine.ocr.pairing import pair_pages
from engine.ocr.scoring import Reading
from engine.ocr.synthesis.plans import PagePlan
from engine.ocr.synthesis.scan_uploads import ScanFile, read_scans
from engine.ocr.text import TranscriptPage, normalise
from webapp.documents.models import Outcome, original_path
from webapp.documents.originals import store_file
from webapp.ocr.models import ScanBatch, TextFile, TextUpload
from webapp.ocr.receiving import PageImage, Received
from webapp.runs.tasks import Workbench

USUAL_DPI = 300


def receive_scans(batch: ScanBatch, workbench: Workbench) -> Received:
    """Only the sheets that were scanned become pages, so that the others count as no errors."""
    synthesis = batch.synthesis
    files = workbench.call(
        read_scans,
        original_path(batch.original_id),
        batch.file_name,
        synthesis.sheet_count,
        int(batch.conditions.get("resolution", USUAL_DPI)),
        workbench.folder,
    )
    upload = TextUpload(kind=TextUpload.Kind.TRUTH, name=batch.file_name, original=batch.original)
    received = Received(upload, [_outcome(upload, file) for file in files])
    scans = {n: scan for file in files for n, scan in zip(file.sheets, file.scans, strict=True)}
    readings = []
    for number, scan in sorted(scans.items()):
        page = synthesis.pages.filter(sheet=number).defer("page_xml")[0]
        sheet = PagePlan.from_record(page.plan).sheet
        readings.append(Reading(f"{sheet.name}.txt", [TranscriptPage(normalise(page.text))]))
        received.images[sheet.name] = PageImage(store_file(scan.file), scan.size)
        received.conditions[sheet.name] = sheet.conditions | batch.conditions | {"source": "scan"}
    received.truths = workbench.call(pair_pages, readings, [])
    return received


def _outcome(upload: TextUpload, file: ScanFile) -> TextFile:
    row = TextFile(upload=upload, path=file.path, size_bytes=file.size_bytes, is_transcript=False)
    if file.sheets:
        first, last = file.sheets[0], file.sheets[-1]
        shown = f"sheet {first}" if first == last else f"sheets {first} to {last}"
        row.outcome, row.reason = Outcome.ADDED, f"The scan of {shown}."
    else:
        row.outcome = Outcome.SKIPPED if file.is_skipped else Outcome.REFUSED
        row.reason = file.reason
    return row
