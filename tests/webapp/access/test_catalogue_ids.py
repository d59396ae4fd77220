"""A catalogue id is how a library joins any export to its own records."""

import csv
import io
import zipfile

from tests.webapp.access.routes import all_routes, attempt


def test_every_table_that_names_documents_has_their_catalogue_ids(cast):
    owner, checked = cast.client("owner"), set()
    for route in all_routes():
        # A test set's tables, whose addresses name no collection, are of OCR texts.
        if "table_format" in route.pattern and "collection_id" in route.pattern:
            body = attempt(owner, "GET", route.address(cast.ours)).body
            # Each table of a page is a file of its own, and another lists them.
            if zipfile.is_zipfile(io.BytesIO(body)):
                body = zipfile.ZipFile(io.BytesIO(body)).read("index.csv")
            columns = next(csv.reader(io.StringIO(body.decode("utf-8-sig"))))
            if {"document", "path", "sha256"} & set(columns):
                assert "catalogue_id" in columns, route.name
                checked.add(route.name)
    assert {"api:file-export", "api:page-result-export", "api:fragment-export"} <= checked
