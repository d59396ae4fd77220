"""Estimates the quality of a collection's OCR, and proves it by a sample of checked lines."""
