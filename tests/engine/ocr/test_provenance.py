import pytest

from engine.ocr.provenance import Provenance, provenance_of
from tests.workspaces import TESSERACT, page_xml

ALTO = (
    "<alto><Description><OCRProcessing><ocrProcessingStep><processingSoftware>"
    "<softwareName>FineReader</softwareName><softwareVersion>12</softwareVersion>"
    "</processingSoftware></ocrProcessingStep></OCRProcessing></Description></alto>"
)
OWN_VERSION = page_xml("a", ("layout/segmentation/region", "ocrd-kraken-recognize", "/m/a.mlmodel"))
OWN_VERSION = OWN_VERSION.replace(
    "</Labels>", '<Label type="ocrd-kraken-recognize" value="1.0"/></Labels>'
)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (ALTO, ("FineReader", "12")),
        ("<html><meta name='ocr-system' content='tesseract 5.3.0'>", ("tesseract", "5.3.0")),
        (OWN_VERSION, ("Kraken", "ocrd-kraken 1.0", "a")),
        (page_xml("a", TESSERACT), ("Tesseract", "", "frk")),
    ],
    ids=["ALTO", "hOCR", "a version of its own", "two versions in the METS"],
)
def test_a_file_names_its_engine(text, names):
    agents = ["ocrd-tesserocr-recognize v0.8.3", "ocrd-tesserocr-recognize v0.9.0"]
    assert provenance_of(text.encode(), agents) == Provenance(*names)
