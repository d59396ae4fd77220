"""Tells a document's genre from its image, style and language, after Kim and Ross."""
