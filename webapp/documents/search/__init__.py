"""Only for migration 0007, which is released and imports from here. See webapp/search."""
