"""The footnotes and tables on each page."""
