"""Runs an OCR engine over a test set, through the queue."""

from webapp.ocr.engines.catalogue import available_engines
from webapp.ocr.engines.starting import start_engine_run

__all__ = ["available_engines", "start_engine_run"]
