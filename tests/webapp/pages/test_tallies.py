"""The stored counts agree with the pages, whatever changes them."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from engine.pages.findings import Kind
from webapp.labels import changes
from webapp.pages import summaries, thresholds
from webapp.pages.analysis import renumber_results
from webapp.pages.importing import import_file
from webapp.pages.labelling import PageLabelling
from webapp.pages.models import PageResult


def counts(collection):
    return tuple(summaries.counts(collection).values())


def test_counts_follow_reviews_undoing_thresholds_and_deletion(
    collection, add_document, people, client_of
):
    book = add_document("book", 0.95, 0.6, 0.1, None)
    add_document("leaflet", 0.99)
    thresholds.set_thresholds(collection, {Kind.FOOTNOTE: 0.5})
    assert summaries.counts(collection) == {
        "known": 4,
        "analysed": 4,
        "footnotes": 3,
        "tables": 0,
        "illustrations": 0,
        "doubtful": 1,
    }
    _, doubtful, _, unanalysed = book.pages.all()
    answers = {doubtful.pk: {"footnote": []}, unanalysed.pk: {"table": None}}
    change = changes.review(collection, PageLabelling(), answers, by=people["owner"])
    assert counts(collection) == (5, 4, 2, 1, 0, 0)
    thresholds.set_thresholds(collection, {Kind.FOOTNOTE: 0.05})
    assert counts(collection) == (5, 4, 3, 1, 0, 0)
    changes.undo(collection, change, by=people["owner"])
    assert counts(collection) == (5, 4, 4, 0, 0, 1)
    client_of("owner").delete(f"/api/v1/collections/{collection.pk}/documents/{book.pk}/")
    assert counts(collection) == (1, 1, 1, 0, 0, 0)


def test_each_threshold_counts_the_pages_that_reach_it(collection, add_document):
    offered = [choice.threshold for choice in thresholds.choices(collection, Kind.FOOTNOTE)]
    confidences = [0, *offered, 0.33, 0.77, 1]
    add_document("book", *confidences)
    assert [choice.page_count for choice in thresholds.choices(collection, Kind.FOOTNOTE)] == [
        sum(confidence >= threshold for confidence in confidences) for threshold in offered
    ]


def test_results_keep_the_order_of_renumbered_pages(add_document):
    book = add_document("book", 0.1, 0.2)
    book.pages.filter(number=1).update(number=3)
    renumber_results(book)
    assert list(PageResult.objects.values_list("number", "footnote_confidence")) == [
        (2, 0.2),
        (3, 0.1),
    ]


def test_an_import_makes_no_query_for_each_row(collection, add_document, people):
    add_document("book", *[0.1] * 20)

    def query_count(row_count, answer):
        rows = "".join(f"book,{number + 1},{answer},no\n" for number in range(row_count))
        file = SimpleUploadedFile("labels.csv", f"file,page,footnote,table\n{rows}".encode())
        with CaptureQueriesContext(connection) as queries:
            assert import_file(collection, file, by=people["owner"]).taken == row_count
        return len(queries)

    assert query_count(2, "yes") >= query_count(20, "no")
