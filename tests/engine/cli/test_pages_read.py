import io
import json

import pymupdf
import pytest
from lxml import etree

from engine.cli.pages.read import _has_only_captioned_pictures
from engine.geometry import Box
from engine.pages.findings import Kind
from engine.reading.documents import open_file
from engine.text.documents import own_layers, raster_of
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Block, Gap, Layer, Line, Source
from tests.engine.pages.illustrations.drawing import with_chart
from tests.support import AWKWARD, json_lines, pressmark


def test_a_folder_of_images_is_read_by_the_text_beside_them_and_written_as_one_volume(tmp_path):
    (book := tmp_path / "book").mkdir()
    with open_file(AWKWARD / "clean.pdf") as pdf, pymupdf.open(AWKWARD / "clean.pdf") as drawn:
        for index in (0, 1):
            drawn[index].get_pixmap(dpi=150).save(book / f"{index}.png")
            with open_file(book / f"{index}.png") as image:
                alto = write_alto(own_layers(pdf, index)[0], raster_of(image, 0), 1, f"{index}.png")
            (book / f"{index}.xml").write_bytes(alto)
    formats = [f"--format={name}" for name in ("notes-json", "markdown", "page-xml")]
    arguments = [book, AWKWARD / "empty.pdf", *formats, "--out", tmp_path, "--json", "--jobs", 1]
    completed = pressmark("pages", "read", *arguments)
    *pages, failed = sorted(json_lines(completed), key=lambda line: "error" in line)
    assert (completed.returncode, failed["file"]) == (1, str(AWKWARD / "empty.pdf"))
    assert [[note["marker"] for note in page["notes"]] for page in pages] == [[], ["*", "†"]]
    listed = json.loads((tmp_path / "notes.json").read_text())
    assert [(row["page"], row["text_source"]) for row in listed] == [(2, "file")] * 2
    assert "[^p2-1]: (\\*) The soundings" in (tmp_path / "book.md").read_text()
    assert etree.parse(tmp_path / "page-xml" / "1.xml").xpath("//*[@id='note_2']")


def test_an_illustration_comes_with_its_caption(tmp_path):
    drawn, picture = with_chart(), io.BytesIO()
    drawn.image.crop((200, 440, 800, 840)).save(picture, "PNG")
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=500, height=700)
        for top in (*range(60, 210, 14), *range(470, 640, 14)):
            page.insert_text((65, top), "The harbour was surveyed in spring. " * 2)
        page.insert_image((100, 220, 400, 420), stream=picture.getvalue())
        page.insert_text((180, 435), "Figure 2. Vessels entered", fontsize=9)
        pdf.save(tmp_path / "a.pdf")
    (line,) = json_lines(pressmark("pages", "read", tmp_path / "a.pdf", "--json", "--jobs", 1))
    (found,) = line["illustrations"]
    assert found["caption"] == "Figure 2. Vessels entered"
    assert found["box"] == pytest.approx(list(drawn.pictures[0]), abs=0.025)


def test_a_chart_with_a_typeset_caption_needs_no_ocr():
    chart = Box(0.1, 0.1, 0.9, 0.7)

    def is_spared(text, *kinds):
        line = Line(text, Box(0.1, 0.72, 0.5, 0.735))
        layer = Layer((Block((line,)),), Source.PDF, gap=Gap.UNCOVERED)
        return _has_only_captioned_pictures(layer, {kind: [chart] for kind in kinds})

    assert is_spared("Figure 2. Vessels entered", Kind.ILLUSTRATION)
    assert not is_spared("Digitised by the library", Kind.ILLUSTRATION)
    assert not is_spared("Figure 2. Vessels entered", Kind.ILLUSTRATION, Kind.TABLE)
