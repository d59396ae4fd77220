"""Writes what is known of documents in the formats that catalogues load."""
