"""The footnotes, tables and illustrations on each page."""
