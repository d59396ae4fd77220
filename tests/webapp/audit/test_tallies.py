"""Counting a volume's pages again costs no more in a large collection."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from webapp.audit.tallies import recount


@pytest.mark.sqlite
def test_a_recount_does_not_go_through_the_collections_pages(collection):
    documents = [
        collection.documents.create(name=name, path=name, sha256=name, size_bytes=1, page_count=1)
        for name in "abcdefgh"
    ]
    with CaptureQueriesContext(connection) as queries:
        recount([one.pk for one in documents])
    reads = [one["sql"] for one in queries if 'FROM "audit_pagequality"' in one["sql"]]
    with connection.cursor() as cursor:
        plans = str([cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall() for sql in reads])
    assert "document_id=?" in plans
    assert "collection_id=?" not in plans
