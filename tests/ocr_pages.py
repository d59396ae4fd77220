"""Scored pages to build OCR reports from."""

from engine.ocr.measures import measure_page
from engine.ocr.report import ScoredPage
from engine.ocr.rules import Rules
from engine.ocr.text import TranscriptPage


def scored_page(name, truth, output, rules=None, **details):
    measures = measure_page(TranscriptPage(truth), TranscriptPage(output), rules or Rules())
    return ScoredPage(name, measures, truth=truth, output=output, **details)


def with_errors(name, errors, length=100, **details):
    return scored_page(name, "a" * length, "b" * errors + "a" * (length - errors), **details)
