import io
import json
import zipfile

from lxml import etree
from openpyxl import load_workbook

from tests.schemas import page_schema
from webapp.records.labelling import settle
from webapp.records.models import DocumentRecord


def test_lists_and_documents_export_what_is_read_and_corrected(pages, api, monkeypatch):
    def download(path, **query):
        return b"".join(api(path, **query).streaming_content)

    def markers(path, **query):
        return [row["marker"] for row in json.loads(download(f"{path}/export/json/", **query))]

    shown = api(f"page-contents/{pages[1].pk}/").json()
    cells = [{"row": 1, "column": 2, "text": "98"}]
    correction = {"layout": shown["tables"][0]["layout"], "seen": shown["seen"], "cells": cells}
    api(f"page-contents/{pages[1].pk}/tables/1/", correction, content_type="application/json")

    assert markers("documents/notes") == markers("page-results/notes") == ["1", "2", "3"]
    assert markers("volumes/notes", q="book") == ["1", "2", "3"]
    assert markers("volumes/notes", q="zebra") == markers("genres/notes") == []
    assert markers("notes", q="admiralty") == ["2"]
    assert markers("documents/notes", q="zebra") == markers("page-results/notes", q="zebra") == []

    index, sheet = load_workbook(io.BytesIO(download("tables/export/xlsx/")))
    assert [cell.value for cell in sheet["C"]] == ["Tons", 120, 345, 67, 98, 10, 11]
    assert dict(zip(*index.values, strict=True))["corrected_cells"] == "C5"

    text = download(f"documents/{pages[0].document_id}/as/markdown/").decode()
    assert "of its own.[^p1-2]" in text
    assert "took their complaint" in text
    assert text.count("| East | coal | 98 |") == text.count("coal") == 1

    with zipfile.ZipFile(io.BytesIO(download("page-results/page-xml/"))) as files:
        page_schema().assertValid(root := etree.fromstring(files.read(files.namelist()[1])))
    assert root.xpath("//*[@comments='corrected']/*/text()") == ["98"]

    monkeypatch.setattr("engine.pages.writers.spreadsheets.MOST_SHEETS", 0)
    assert api("documents/tables/export/xlsx/").status_code == 400


def test_captions_export_and_so_does_one_whole_table_from_any_of_its_pages(pages, api, client_of):
    def rows(answer):
        return json.loads(answer.getvalue())

    (caption,) = rows(api("captions/export/json/", q="cargoes"))
    assert (caption["kind"], caption["caption"]) == ("table", "Table 1. Cargoes landed")
    assert rows(api("captions/export/json/", q="zebra")) == []

    viewer = client_of("viewer")
    screen = etree.HTML(viewer.get(pages[1].contents.get_absolute_url(), {"q": "zebra"}).text)
    (table,) = rows(viewer.get(screen.xpath("//a[.='JSON']/@href")[0]))
    assert (table["page"], table["last_page"]) == (1, 2)
    assert rows(api("tables/export/json/", page_id=pages[0].pk, position=2)) == []
    assert rows(api("tables/export/json/", page_id=pages[1].pk, position=1)) == []


def test_notes_tables_and_captions_name_their_documents_title_and_year(pages, api):
    def works():
        exports = (api(f"{name}/export/json/") for name in ("notes", "tables", "captions"))
        return {
            (row["title"], row["year"]) for one in exports for row in json.loads(one.getvalue())
        }

    def in_bag(**query):
        with zipfile.ZipFile(
            io.BytesIO(api("documents/package/bagit/", **query).getvalue())
        ) as bag:
            (name,) = (one for one in bag.namelist() if one.endswith("tables.json"))
            return {(row["title"], row["year"]) for row in json.loads(bag.read(name))}

    assert works() == {("", None)}
    document = pages[0].document
    suggested = {
        name: {"text": text, "confidence": confidence, "page": 1, "boxes": []}
        for name, text, confidence in [("title", "Tides", 0.99), ("year", "1802", 0.7)]
    }
    own = {"document": document, "collection": document.collection}
    settle([DocumentRecord.objects.update_or_create(**own, defaults={"suggested": suggested})[0]])
    assert works() == in_bag(doubtful="include") == {("Tides", 1802)}
    assert in_bag() == {("Tides", None)}
