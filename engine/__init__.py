"""Pressmark's analyses as a library: files in, dataclasses out."""
