"""The full-text index of names and pages. It knows documents only by their ids.

Words are folded in Python and kept in ordinary rows, so backups and the bin need nothing more. The
database indexes those by itself: SQLite in FTS5 tables kept by triggers, PostgreSQL in generated
tsvectors. `Words` has a document's distinct words, so that a list reads one entry a document.
`PageWords` has each page's words in order, for phrases and hits. Pairs of short words and
three-letter beginnings are entries of their own, since finding them by position or prefix would
read most of the index. After plain SQL or `bulk_create` of documents, call `indexing.fill`.
"""
