"""Writes a report or a comparison as a file: HTML, CSV, XLSX or JSON."""

import json

from engine.export import TABLE_FORMATS, csv_chunks, workbook_chunks
from engine.ocr.comparison import Comparison
from engine.ocr.rendering.records import comparison_record, report_record
from engine.ocr.rendering.sheets import comparison_sheets, report_sheets
from engine.ocr.report import Report

__all__ = ["MEDIA_TYPES", "comparison_record", "render", "report_record"]

MEDIA_TYPES = {"html": "text/html; charset=utf-8"} | {
    extension: kind.media_type for extension, kind in TABLE_FORMATS.items()
}


def render(subject: Report | Comparison, extension: str) -> bytes:
    """`extension` is a key of MEDIA_TYPES. A CSV file holds one table, that of the pages."""
    if extension == "html":
        from engine.ocr.rendering.html import document

        return document(subject).encode()
    if extension == "json":
        record = (
            report_record(subject) if isinstance(subject, Report) else comparison_record(subject)
        )
        return json.dumps(record, ensure_ascii=False, indent=1).encode() + b"\n"
    sheets = report_sheets(subject) if isinstance(subject, Report) else comparison_sheets(subject)
    if extension == "csv":
        pages = next(sheets)
        return b"".join(csv_chunks(pages.columns, pages.rows))
    return b"".join(workbook_chunks(sorted(sheets, key=lambda sheet: sheet.title != "Summary")))
