"""Scores OCR output against ground truth, after C-DAC's OCR testing strategy."""
