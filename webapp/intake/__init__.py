"""Uploads: how files become documents, pages and their text."""
