"""What keeps lists quick as they grow. Their speed is measured in benchmarks/."""

import re

import pytest
from django.core.management.color import no_style
from django.db import connection
from django.db.models import Count, F
from django.test.utils import CaptureQueriesContext

from benchmarks.site_lists import addresses
from benchmarks.site_seed import grow, start_collection
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page
from webapp.ui.paging import Paginator
from webapp.ui.search import containing

# A filter may match nothing in a small collection, which saves it queries.
UNFILTERED = re.compile(r"[^?]*(\?(all=1|sort=[-\w]+)?(&page=last)?)?")


def test_no_list_makes_more_queries_for_more_rows(people, client_of):
    # The rows' values are derived from their ids, which on PostgreSQL earlier tests move on.
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Document, Page]):
            cursor.execute(statement)
    collection, client = start_collection(people["owner"]), client_of("owner")

    def query_counts():
        for address in listed:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200, address
            yield re.sub(r"\d+", "N", address), len(queries)

    grow(collection, 5)
    # The same both times, since one document may show more than another.
    listed = list(filter(UNFILTERED.fullmatch, addresses(collection)))
    few = dict(query_counts())
    grow(collection, 30)
    assert len(few) > 50
    assert dict(query_counts()) == few


def add_documents(collection, *names):
    for name in names:
        collection.documents.create(name=name, sha256=name, size_bytes=1, page_count=1)


def test_pages_hold_each_filtered_row_once_and_in_order(collection):
    add_documents(collection, *"bdaecf")
    pages = Paginator(collection.documents.exclude(name="d").order_by("-name"), 2)
    assert [[str(one) for one in page] for page in pages] == [["f", "e"], ["c", "b"], ["a"]]
    assert list(Paginator(collection.documents.filter(name="z"), 2).page(1)) == []


def test_the_far_half_of_a_list_follows_on_from_the_near_half(collection):
    add_documents(collection, *"abcdefg")
    collection.documents.filter(name__in="ceg").update(year=1900)
    rows = collection.documents.order_by(F("year").desc(nulls_last=True), "pk")
    assert ["".join(map(str, page)) for page in Paginator(rows, 2)] == ["ce", "ga", "bd", "f"]


def test_a_value_that_depends_on_a_filter_survives_paging(collection):
    add_documents(collection, "a", "b")
    counted = Collection.objects.filter(documents__name="a").annotate(found=Count("documents"))
    assert [one.found for one in Paginator(counted.order_by("pk"), 2).page(1)] == [1]


@pytest.mark.parametrize(
    ("word", "found"),
    [
        ("ÉCOLE", ["l'école", "E\u0301cole"]),
        ("мОСКВ", ["Москва"]),
        ("नदी", ["गंगा नदी"]),
        ("é[*]?", ["é[*]?"]),
        ("[é", []),
    ],
)
def test_a_search_knows_every_scripts_cases_and_has_no_wildcards(collection, word, found):
    add_documents(
        collection, "l'école", "E\u0301cole", "ecole", "Москва", "गंगा नदी", "é[*]?", "é*x"
    )
    assert [one.name for one in Document.objects.filter(containing("name", word))] == found
