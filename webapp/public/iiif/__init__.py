"""IIIF: presentation, images and search."""
