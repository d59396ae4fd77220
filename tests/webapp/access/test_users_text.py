"""Every name and text of the cast is markup and a formula at once. It must stay text."""

import csv
import io
import zipfile

import pytest
from lxml import etree, html
from openpyxl import load_workbook

from engine.catalogue.standards import STANDARDS
from engine.export import TABLE_FORMATS
from engine.ocr.rendering import MEDIA_TYPES
from tests.generated import named, pdf
from tests.webapp.access.routes import all_calls, attempt
from tests.webapp.cast import TAINT
from webapp.documents.models import Document
from webapp.labels.labellings import labelling_keys

SHOWN_IN_PLACE = (
    "application/json",
    "application/ld+json",
    "application/vnd.oai.openapi",
    "image/jpeg",
    "image/png",
)


def texts_of_page(body):
    page = html.fromstring(body.decode())
    assert not page.xpath("//taint | //*[@taint]")
    return [page.text_content()]


def texts_of_csv(body):
    cells = [cell for row in csv.reader(io.StringIO(body.decode("utf-8-sig"))) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "@"))]
    return cells


def texts_of_workbook(body):
    book = load_workbook(io.BytesIO(body))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell.value for cell in cells if cell.data_type == "f"]
    return [str(cell.value) for cell in cells]


def texts_of_zip(body):
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        for name in archive.namelist():
            assert not name.startswith("/")
            assert ".." not in name.split("/")
            if name.endswith(".csv"):
                texts_of_csv(archive.read(name))
            elif name.endswith(".xml"):
                assert not etree.fromstring(archive.read(name)).xpath("//*[@taint]")
        return archive.namelist()


def texts_of_xml(body):
    root = etree.fromstring(body)
    assert not root.xpath("//*[local-name() = 'taint'] | //*[@taint]")
    return root.xpath("//text()")


READERS = {
    **{standard.media_type: texts_of_xml for standard in STANDARDS.values()},
    "application/tei+xml": texts_of_xml,
    "text/html": texts_of_page,
    "text/csv": texts_of_csv,
    "application/zip": texts_of_zip,
    TABLE_FORMATS["xlsx"].media_type: texts_of_workbook,
}


def variants(route):
    if "table_format" in route.pattern:
        return [{"extension": extension} for extension in TABLE_FORMATS]
    if "catalogue_standard" in route.pattern:
        return [{"standard": standard} for standard in STANDARDS]
    if "report_format" in route.pattern:
        return [{"extension": extension} for extension in MEDIA_TYPES]
    if route.name in ("labels:queue", "labels:history"):
        return [{"key": key} for key in labelling_keys()]
    return [{}]


def test_it_stays_text_in_every_page_export_and_download(cast):
    owner, showing = cast.client("owner"), dict.fromkeys(READERS, 0)
    for route, method, least in all_calls():
        for changes in variants(route) if method == "GET" and least != "admin" else []:
            address = route.address(cast.ours, **changes)
            response = attempt(owner, "GET", address + ("&" if "?" in address else "?") + "all=1")
            media_type = response["Content-Type"].partition(";")[0]
            assert response["X-Content-Type-Options"] == "nosniff", address
            assert "default-src 'none'" in response["Content-Security-Policy"], address
            if route.is_api and response.body and not media_type.startswith(SHOWN_IN_PLACE):
                assert response["Content-Disposition"].startswith("attachment;"), address
            if media_type in READERS and response.body:
                print(address)  # Names the culprit when a reader fails.
                texts = READERS[media_type](response.body)
                showing[media_type] += any(TAINT in text for text in texts)
    # Or the checks above would pass for lack of anything to escape.
    assert all(showing.values()), showing


def test_it_stays_text_when_a_page_repeats_a_query_or_a_form(cast):
    owner = cast.client("owner")
    query = dict.fromkeys(["q", "sort", "page", "next", "truth", "by", "condition"], TAINT)
    for route, method, _ in all_calls():
        if method == "GET" and not route.is_api:
            page = attempt(owner, "GET", route.path(cast.ours), query)
            print(route.name)
            if page.status_code == 302 or page["Content-Type"] == "font/otf":
                continue
            texts_of_page(page.body)
            fields = html.fromstring(page.body).xpath("//main//form[@method='post']//@name")
            if fields and (sent := posted(owner, route.path(cast.ours), fields)):
                texts_of_page(sent)


def posted(client, path, fields):
    return attempt(client, "POST", path, dict.fromkeys(fields, TAINT)).body


@pytest.mark.parametrize("name", ['a"; b.pdf', "पत्र\r\nSet-Cookie: b=1.svg"])
def test_an_uploaded_page_is_only_ever_a_download(client_of, collection, work, name):
    client, page = client_of("editor"), b"<html><script>alert(1)</script></html>"
    api = f"/api/v1/collections/{collection.pk}"
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.save()
    # A PDF may have anything before its header, so this one is a web page too.
    sent = client.post(f"{api}/files/", {"file": named("a", page + pdf("Tides")), "path": name})
    client.post(f"{api}/uploads/{sent.json()['upload']}/close/")
    test_set = client.post(f"{api}/test-sets/", {"name": "a", "truth": named("a.html", page)})
    lines = client.post(f"{api}/fragment-sets/", {"file": named("a.xml", page)})
    work()
    for address in (
        f"{api}/documents/{Document.objects.get().pk}/original/",
        f"/api/v1/text-uploads/{test_set.json()['truth_upload']}/files/original/",
        f"{api}/fragment-sets/{lines.json()['id']}/original/",
    ):
        response = client.get(address, headers={"Accept": "text/html"})
        assert response.getvalue().startswith(page)
        assert response["Content-Type"] == "application/octet-stream"
        disposition = response["Content-Disposition"]
        assert disposition.startswith("attachment; filename")
        assert disposition.isascii()
        assert disposition.isprintable()
