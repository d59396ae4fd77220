"""A layer names the OCR engine where its file does."""

import pymupdf
import pytest

from engine.reading.documents import open_file
from engine.text.documents import own_layers
from engine.text.packing import pack, unpack
from engine.text.sidecars import read_alone
from tests import generated
from tests.audit_pages import as_alto


def alto_4(*names):
    step = "<Processing><processingSoftware><softwareName>{}</softwareName></processingSoftware>"
    steps = "".join(f"{step.format(name)}</Processing>" for name in names)
    return f"<alto><Description>{steps}</Description></alto>"


@pytest.mark.parametrize(
    ("text", "engine"),
    [
        (as_alto(["Tides"], "Quayside\n 2").decode(), "Quayside 2"),
        (alto_4("binarize", "ocrd-calamari-recognize", "page-to-alto"), "ocrd-calamari-recognize"),
        (generated.alto("Tides").decode(), ""),
        ("<PcGts><Metadata><Creator>Transkribus</Creator></Metadata></PcGts>", "Transkribus"),
        (
            "<PcGts><Metadata><Creator>OCR-D/core</Creator><MetadataItem value='kraken' "
            "name='recognition/text-recognition'/></Metadata></PcGts>",
            "kraken",
        ),
        (
            "<html><meta content='A &amp; B' name='ocr-system'><p class='ocr_page'>a</p></html>",
            "A & B",
        ),
        ("<document producer='FineReader 10'><page/></document>", "FineReader 10"),
        ("Tides", ""),
    ],
)
def test_a_file_names_its_engine(tmp_path, text, engine):
    (path := tmp_path / "page").write_text(text)
    (layer,) = read_alone(path, path.name)
    assert unpack(pack(layer)).engine == engine


@pytest.mark.parametrize(("creator", "engine"), [("Tesseract 5.3", "Tesseract 5.3"), ("Word", "")])
def test_a_pdf_names_only_a_program_that_reads(tmp_path, creator, engine):
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_image(page.rect, stream=generated.image(255, size=(500, 700)))
        page.insert_text((72, 72), "The tide tables of each quay", render_mode=3)
        pdf.set_metadata({"creator": creator, "producer": "pikepdf"})
        pdf.save(tmp_path / "a.pdf")
    with open_file(tmp_path / "a.pdf") as document:
        assert [(one.source, one.engine) for one in own_layers(document, 0)] == [
            ("pdf-ocr", engine)
        ]
