"""Keeps a site's data safe: backing up, restoring, verifying and upgrading."""
