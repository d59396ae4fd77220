"""Proves whether OCR meets a required accuracy, by a random sample of lines that people check.

A check freezes its pages and draws when it starts, and is never deleted. An answer is superseded,
never changed. Erasing a document blanks its lines' words and keeps their counts.
"""
