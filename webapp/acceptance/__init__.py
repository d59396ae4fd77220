"""Proves whether OCR meets a required accuracy, by a random sample of lines that people check."""
