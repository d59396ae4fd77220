"""Runs command-line OCR engines on page images."""
