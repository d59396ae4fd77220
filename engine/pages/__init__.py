"""Finds footnotes on printed pages, from the image alone. docs/methods/pages.md says how."""
