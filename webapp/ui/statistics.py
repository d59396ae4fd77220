"""What the database knows of its tables when it chooses an index."""

from django.db import connection


def refresh_statistics() -> None:
    """PostgreSQL does this by itself. Without it, SQLite takes a collection for ten rows."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            # A sample of each index, so that the write lock is held for milliseconds.
            cursor.execute("PRAGMA analysis_limit = 10000")
            cursor.execute("ANALYZE")
