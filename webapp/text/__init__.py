"""Each page's text: its stored layers, OCR, and the pages that a search finds."""
