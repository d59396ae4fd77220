"""Keeps a site's data safe: backing up, restoring, verifying and upgrading.

It finds every model, and every reference to an `Original`, by itself. A table that is derived from
others, such as a search index, must belong to an unmanaged model or to none, and be filled by
triggers as the rows go in.
"""
