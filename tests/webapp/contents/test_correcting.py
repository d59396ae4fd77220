import json
import re
from dataclasses import replace

import pytest
from lxml import html

from engine.geometry import Box
from engine.pages.contents import Cell, Grid, Table
from engine.text.layer import Block, Layer, Line, Word, turned
from tests.annotated import TABLE_BOX
from tests.forms import open_form
from tests.links import holder_of
from webapp.contents.corrections import Aspect, Field, correct
from webapp.contents.models import PageContents
from webapp.labels.changes import undo
from webapp.labels.models import Label
from webapp.text.layers import layers_in_use

SAVE = "Save corrections"


@pytest.fixture
def address(pages):
    return pages[0].contents.get_absolute_url()


@pytest.fixture
def texts(pages):
    def of_row(row):
        (table,) = PageContents.objects.get(page=pages[0]).current.tables
        return [cell.text for cell in table.cells if cell.row == row]

    return of_row


def test_a_correction_is_a_label_that_outlives_reading_again(
    pages, address, texts, client_of, listed, outline, settle, collection
):
    reviewer = client_of("reviewer")
    assert "Nothing was changed" in open_form(reviewer, address, SAVE).send(reviewer, True).text
    open_form(reviewer, address, SAVE).send(reviewer, **{"cell-1-1": " rock\nsalt "})
    label = Label.objects.get(change__analysis="contents")
    assert (label.page, list(label.value.values())) == (pages[0], ["rock salt"])
    assert [one["corrected"] for one in listed("tables", q="rock")] == [True]
    history = reviewer.get(f"{collection.get_absolute_url()}review/pages/history/")
    assert "Table: cell “rock salt”" in history.text

    outline(pages[0], table=[[0.06, 0.095, 0.94, 0.28]])
    settle()
    assert texts(1) == ["North", "rock salt", "120"]
    outline(pages[0], table=[], footnote=[])
    assert "1 correction is set aside" in reviewer.get(address).text
    assert address in reviewer.get(f"{collection.get_absolute_url()}footnotes/tables/").text
    outline(pages[0], table=[TABLE_BOX])
    settle()
    assert texts(1) == ["North", "rock salt", "120"]

    open_form(reviewer, address, "Undo").send(reviewer)
    assert texts(1) == ["North", "salt", "120"]
    assert not listed("tables", q="rock")


def test_a_stale_page_is_refused_and_keeps_what_was_typed(address, texts, client_of):
    editor, reviewer = client_of("editor"), client_of("reviewer")
    mine, theirs = (open_form(one, address, SAVE) for one in (reviewer, editor))
    theirs.send(editor, **{"cell-1-2": "126"})
    refusal = mine.send(reviewer, **{"cell-1-2": "128"}).text
    assert "editor has just reviewed" in refusal
    assert ">128</textarea>" in refusal
    mine.send(reviewer, **{"cell-1-0": "Nord"})
    assert texts(1) == ["Nord", "salt", "126"]

    first = theirs.values["column_boundaries"][0].split()[0]
    assert "must differ" in theirs.send(editor, column_boundaries=f"{first} nan").text
    merged = theirs.send(editor, True, column_boundaries=first, header_rows=2).text
    assert texts(1) == ["Nord", "salt 120"]
    assert "1 correction is set aside" in merged
    assert merged.count('scope="col"') == 4
    assert "You had typed: “<bdi>tar</bdi>”" in mine.send(reviewer, **{"cell-2-1": "tar"}).text
    assert texts(2) == ["South", "herring 345"]
    assert "set aside" not in open_form(editor, address, "Discard").send(editor, True).text


@pytest.fixture
def unsure_ocr(monkeypatch):
    def unsure(layer):
        lines = (
            line._replace(words=tuple(Word(one, line.box, 0.5) for one in line.text.split()))
            if line.text in ("120", "345", "67")
            else line
            for line in layer.lines
        )
        return replace(layer, blocks=(Block(tuple(lines)),))

    monkeypatch.setattr(
        "webapp.contents.marks.layers_in_use",
        lambda pages: {pk: unsure(one) for pk, one in layers_in_use(pages).items()},
    )


def test_doubtful_figures_are_shown_and_become_numbers_once_checked(
    pages, address, client_of, api, unsure_ocr
):
    def tons():
        (table,) = json.loads(api("tables/export/json/").getvalue())
        return [one["number"] for one in table["cells"] if one["column"] == 2][1:4]

    def doubtful():
        return html.fromstring(reviewer.get(address).text).xpath("//*[@name='confirm']/@value")

    reviewer, path = client_of("reviewer"), f"page-contents/{pages[0].pk}/"
    assert (doubtful(), tons()) == (["cell-1-2 cell-2-2 cell-3-2"], [None] * 3)
    assert client_of("viewer").get(address).text.count("(doubtful)") == 3

    layout, cell = api(path).json()["tables"][0]["layout"], {"row": 3, "column": 2, "text": "67"}
    for name, status in [("cells", 204), ("confirmed", 201), ("confirmed", 204)]:
        body = {"layout": layout, name: [cell]}
        assert api(f"{path}tables/1/", body, content_type="application/json").status_code == status
    open_form(reviewer, address, SAVE).send(reviewer, confirm=doubtful(), **{"cell-1-2": "126"})
    assert (doubtful(), tons()) == ([], [126, 345, 67])
    tei = api(f"documents/{pages[0].document_id}/as/tei/").getvalue().decode()
    assert '<cell resp="#reviewer">345</cell>' in tei

    open_form(reviewer, address, "Undo").send(reviewer)
    assert tons() == [None, None, 67]


def test_undo_keeps_to_the_page_which_reloads_once_it_is_read_again(
    pages, address, client_of, outline, settle
):
    editor, other = client_of("editor"), pages[1].contents.get_absolute_url()
    outline(pages[0], table=[[0.06, 0.095, 0.94, 0.28]])
    open_form(editor, other, SAVE).send(editor, **{"cell-1-1": "coke"})
    screens = [editor.get(one).text for one in (address, pages[0].get_absolute_url())]
    (asked,) = {html.fromstring(one).xpath("//p/@hx-get")[0] for one in screens}
    assert "HX-Refresh" not in editor.get(asked, headers={"HX-Request": "true"})
    settle()
    assert "HX-Refresh" in editor.get(asked, headers={"HX-Request": "true"})
    assert "reloads" not in editor.get(address).text

    open_form(editor, address, "Undo").send(editor)
    settle()
    (table,) = PageContents.objects.get(page=pages[0]).current.tables
    assert table.box == pytest.approx(TABLE_BOX, abs=0.005)
    assert ">coke</textarea>" in editor.get(other).text


def test_the_api_corrects_by_row_and_column(pages, api, texts):
    def send(path, **body):
        return api(path, body, content_type="application/json").status_code

    path = f"page-contents/{pages[0].pk}/"
    layout = api(path).json()["tables"][0]["layout"]
    cells = [{"row": 1, "column": 1, "text": ""}]
    assert send(f"{path}tables/1/", layout="other", cells=cells) == 400
    assert send(f"{path}tables/1/", layout=layout, cells=[cells[0] | {"row": 9}]) == 400
    assert send(f"{path}tables/1/", layout=layout, cells=cells, caption="Cargoes") == 201
    assert (texts(1), api("captions/?q=cargoes").json()["count"]) == (["North", "120"], 1)
    for value in ({"cell 0,0,1,2": "x"}, {"cell 0,0,1,1": [1]}, {"rows 0,0,1,1": {"turn": 0}}, []):
        answers = [{"subject": pages[0].pk, "value": value}]
        assert send("label-changes/", analysis="contents", answers=answers) == 400


def test_members_and_holders_find_a_corrected_cell_alike(pages, api, listed, collection, client):
    def found(q):
        """The pages, by each way of searching."""
        at_hand = client.get(holder.path("document", uuid), {"q": q}).context["text"]["found"]
        entries = client.get(holder.path("index"), {"q": q}).context["entries"]
        routes = holder.path("iiif-collection-search-2"), holder.path("iiif-search-2", uuid)
        canvases = (str(client.get(one, {"q": q}).json()["items"]) for one in routes)
        return [
            [one["page"] for row in listed("documents", q=q) for one in row["matches"]],
            [one["page"] for one in listed("hits", q=q)],
            [one.hit.page for one in entries],
            at_hand,
            *([int(n) for n in re.findall(r"pages/(\d)#xywh", one)] for one in canvases),
        ]

    holder, uuid = holder_of(collection), pages[0].document.uuid
    path, before = f"page-contents/{pages[1].pk}/", listed("documents")[0]["changed_at"]
    correction = {
        "layout": api(path).json()["tables"][0]["layout"],
        "cells": [{"row": 1, "column": 1, "text": "culm"}],
    }
    api(f"{path}tables/1/", correction, content_type="application/json")
    assert listed("documents")[0]["changed_at"] > before
    assert found("culm") == found("slate") == [[2]] * 6
    assert listed("hits", q="culm")[0]["snippet"] == "East | culm | 89"
    only_records = client.get(holder_of(collection, "records").path("index"), {"q": "culm"})
    assert (only_records.context["entries"], listed("documents", q="culm", within="names")) == (
        [],
        [],
    )

    change = collection.label_changes.latest("pk")
    undo(collection, change, by=change.made_by)
    assert found("culm") == [[]] * 6


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("columns", "outcome"),
    [
        ((0.1, 0.42, 0.62, 0.9), ["a", "FIXED", "d"]),
        ((0.1, 0.2, 0.4, 0.6, 0.9), ["a", "FIXED", "d"]),
        # It loses a word, gains one, or is split where OCR saw nothing.
        ((0.1, 0.46, 0.6, 0.9), ["a b", "c", "d"]),
        ((0.1, 0.4, 0.66, 0.9), ["a", "b c d"]),
        ((0.1, 0.4, 0.55, 0.6, 0.9), ["a", "b c", "d"]),
    ],
)
def test_a_cell_keeps_its_correction_only_while_it_holds_the_same_print(columns, outcome, turn):
    def place(x0, x1):
        return turned(Box(x0, 0.2, x1, 0.22), -turn)

    places = {"a": 0.25, "b": 0.44, "c": 0.5, "d": 0.63}
    words = tuple(Word(text, place(x, x + 0.02)) for text, x in places.items())
    layer = Layer((Block((Line("a b c d", place(0.25, 0.65), words),)),), turn=turn)
    box, grid = place(0.1, 0.9), Grid((0.2, 0.22), (0.1, 0.9), turn)
    given = {
        Field(Aspect.CELL, place(0.4, 0.6)): "FIXED",
        Field(Aspect.COLUMNS, box): {"turn": turn, "edges": columns},
    }
    corrected = correct([Table(box, grid, (Cell(0, 0, "a b c d"),))], layer, given)
    assert [cell.text for cell in corrected.tables[0].cells] == outcome
    assert list(corrected.set_aside.values()) == ([] if "FIXED" in outcome else ["FIXED"])


def test_unmerging_and_turning_put_each_word_in_its_own_cell():
    words = Word("12", Box(0.2, 0.2, 0.3, 0.22)), Word("34", Box(0.6, 0.2, 0.7, 0.22))
    layer = Layer((Block((Line("12 34", Box(0.2, 0.2, 0.7, 0.22), words),)),))
    box, grid = Box(0.1, 0.2, 0.9, 0.22), Grid((0.2, 0.22), (0.1, 0.5, 0.9))
    merged = Table(box, grid, (Cell(0, 0, "12 34", column_span=2),))
    (table,) = correct([merged], layer, {Field(Aspect.UNMERGED, box): True}).tables
    assert table.cells == (Cell(0, 0, "12"), Cell(0, 1, "34"))
    (table,) = correct([merged], layer, {Field(Aspect.TURN, box): 270}).tables
    assert table.cells == (Cell(0, 0, "34"), Cell(1, 0, "12"))


def test_boundaries_hold_where_they_were_seen_and_a_larger_outline_adds_its_own():
    grown = Table(Box(0, 0.1, 1, 0.6), Grid((0.1, 0.2, 0.3, 0.4, 0.5, 0.6), (0, 1)))
    given = {Field(Aspect.ROWS, Box(0, 0.1, 1, 0.4)): {"turn": 0, "edges": [0.1, 0.25, 0.4]}}
    assert correct([grown], Layer(), given).tables[0].grid.row_edges == (0.1, 0.25, 0.4, 0.5, 0.6)
    halves = [Table(Box(x, 0.1, x + 0.5, 0.4), grown.grid) for x in (0, 0.5)]
    assert correct(halves, Layer(), given).set_aside == given
