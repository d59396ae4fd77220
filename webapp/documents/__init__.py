"""Uploads, the originals that they store, and the documents and pages made of them."""
