import numpy as np
import pymupdf
import pytest

from engine import limits
from engine.errors import InputError
from engine.packages.intake import examine, read_contents
from engine.reading import pdf_navigation
from engine.reading.documents import open_document
from engine.reading.previews import preview_jpeg
from engine.text.formats import parse_text_file
from engine.text.formats.pdf import read_page
from tests.generated import pdf
from tests.support import CASES

PORTFOLIO = CASES / "reported/pdf-portfolio/portfolio.pdf"
XFA_FORM = CASES / "reported/pdf-xfa/xfa.pdf"


@pytest.fixture
def examined(tmp_path):
    def save_and_examine(document, **catalogue):
        for key, value in catalogue.items():
            document.xref_set_key(document.pdf_catalog(), key, value)
        document.save(tmp_path / "file.pdf")
        return examine(tmp_path / "file.pdf", 0, tmp_path)

    return save_and_examine


def with_attachment(*pages):
    document = pymupdf.open(stream=pdf(*pages))
    document.embfile_add("a", pdf("inner"), filename="Bücher.pdf", ufilename="Bücher.pdf")
    return document


def texts_of(path):
    return [page.layer.text.strip() for page in read_contents(path).pages]


@pytest.mark.parametrize(
    ("tree", "labels"),
    [
        ("<</Nums[0<</S/r/St 9>>2<</P(Pl. )/S/A/St 28>>3<</S/D>>]>>", ["ix", "x", "Pl. BB", "1"]),
        ("<</Kids[<</Limits[2 2]/Nums[2<</P<FEFF09150000>>>]>>]>>", ["", "", "क", "क"]),
        ("<</Nums[3<</S/R/St 2000000000>>]>>", ["", "", "", "2000000000"]),
        ("<</Nums[0<</S/D>>]>>", [""] * 4),
        ("<</Nums[0 7 (x)<</S 5>>1<</S(D)/P 3/St/a>>2]>>", [""] * 4),
    ],
)
def test_page_labels_are_read_unless_they_only_count(examined, tree, labels):
    read = examined(pymupdf.open(stream=pdf(*"abcd")), PageLabels=tree)
    assert [page.label for page in read.pages] == labels


def test_bookmarks_are_read_within_bounds_and_a_damaged_outline_costs_no_page(
    examined, monkeypatch
):
    document = pymupdf.open(stream=pdf("a", "b"))
    deep = [[level, "x" * 999, 2] for level in range(2, 12)]
    document.set_toc([[1, " ", 1], [2, "Tides\n\x01नदी", -1], [1, "Ebb", 1], *deep, [1, "End", 1]])
    monkeypatch.setattr(pdf_navigation, "MOST_SECTIONS", 13)
    assert examined(document).sections == [
        (0, "Tides नदी", None),
        (0, "Ebb", 1),
        *((min(level, 7), "x" * 300, 2) for level in range(1, 11)),
    ]
    first = document.get_outline_xrefs()[0]
    document.xref_set_key(first, "Next", f"{first} 0 R")
    read = examined(document)
    assert (len(read.pages), read.sections) == (2, [])


def test_a_portfolio_gives_its_files(tmp_path):
    members = examine(PORTFOLIO, 0, tmp_path)
    with pymupdf.open(PORTFOLIO) as portfolio:
        expected = [(name, portfolio.embfile_get(name)) for name in ("article.pdf", "book.pdf")]
    assert [(member.path, member.file.read_bytes()) for member in members] == expected


def test_a_portfolios_own_pages_are_kept_if_they_are_more_than_a_notice(examined):
    members = examined(with_attachment("one", "two"), Collection="<</View/D>>")
    found = {member.path: texts_of(member.file) for member in members}
    assert found == {"Cover.pdf": ["one", "two"], "Bücher.pdf": ["inner"]}


def test_files_in_the_branches_of_a_portfolio_are_found_and_fail_alone(examined):
    document = with_attachment("notice")
    leaf = document.xref_get_key(document.pdf_catalog(), "Names/EmbeddedFiles")[1]
    names = f"<</EmbeddedFiles<</Kids[{leaf}<</Names[(z)<</F(lost.pdf)>>]>>]>>>>"
    sound, lost = examined(document, Collection="<</View/D>>", Names=names)
    assert texts_of(sound.file) == ["inner"]
    assert (lost.path, lost.file, "damaged" in lost.error) == ("lost.pdf", None, True)


def test_a_portfolio_is_held_to_the_limits(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="portfolio lies too deep"):
        examine(PORTFOLIO, limits.ZIP_DEPTH, tmp_path)
    monkeypatch.setattr(limits, "FILE_BYTES", 40_000)
    with pytest.raises(InputError, match="portfolio holds more than"):
        examine(PORTFOLIO, 0, tmp_path)


def test_a_pdf_with_an_attachment_stays_a_document(examined):
    assert examined(with_attachment("letter")).pages[0].layer.text.strip() == "letter"


def test_a_static_xfa_form_stays_a_document(examined):
    form = examined(pymupdf.open(stream=pdf("Name:")), AcroForm="<</Fields[]/XFA[]>>")
    assert form.pages[0].layer.text.strip() == "Name:"


def test_a_dynamic_xfa_form_is_known_by_its_notice_too(examined):
    with pytest.raises(InputError, match="XFA form"):
        examined(pymupdf.open(XFA_FORM), NeedsRendering="null")


@pytest.mark.parametrize(
    ("path", "reason"), [(PORTFOLIO, "PDF portfolio"), (XFA_FORM, "XFA form.*print it to PDF")]
)
def test_a_placeholder_is_never_read_as_the_document_but_can_be_shown(path, reason):
    with pytest.raises(InputError, match=reason):
        open_document([path])
    with pytest.raises(InputError, match=reason):
        parse_text_file(path.read_bytes())
    assert preview_jpeg(path, 0, 100).startswith(b"\xff\xd8")


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("crop", ["null", "[50 80 380 560]"])
@pytest.mark.parametrize("unit", ["0.5", "1", "2"])
def test_a_lines_box_lies_on_its_ink_in_any_unit_and_rotation(tmp_path, rotation, crop, unit):
    with pymupdf.open(CASES / "reported/pdf-user-unit/userunit_turned.pdf") as document:
        for key, value in {"Rotate": str(rotation), "CropBox": crop, "UserUnit": unit}.items():
            document.xref_set_key(document.page_xref(0), key, value)
        document.save(tmp_path / "page.pdf")
    with open_document([tmp_path / "page.pdf"]) as document:
        (line,), grey = read_page(document, 0).lines, document.render(0, 600)
    ys, xs = np.nonzero(grey < 128) / np.array(grey.shape)[:, None]
    assert line.box == pytest.approx((xs.min(), ys.min(), xs.max(), ys.max()), abs=0.025)
