import io

import cv2
import numpy as np
import pymupdf
import pytest
from PIL import Image

from engine import limits
from engine.errors import InputError
from engine.packages.intake import read_contents
from engine.reading.documents import open_document, open_file
from engine.text.formats.pdf import read_page
from tests import generated
from tests.support import AWKWARD, CORPUS, SAME_PAGE


@pytest.fixture
def saved(tmp_path):
    def save(data):
        path = tmp_path / "file"
        path.write_bytes(data)
        return path

    return save


def encoded(picture, format, **options):
    stream = io.BytesIO()
    picture.save(stream, format, **options)
    return stream.getvalue()


def assert_is_the_clean_page(path, index=0):
    def blurred(path, index):
        with open_file(path) as document:
            width, height = document.size(index)
            pixels = document.render(index, 600)
        assert width / height == pytest.approx(850 / 1323, abs=0.03)
        return cv2.resize(pixels, (20, 30), interpolation=cv2.INTER_AREA).astype(float)

    assert np.abs(blurred(path, index) - blurred(AWKWARD / "clean.png", 0)).mean() < 3


@pytest.mark.parametrize("name", SAME_PAGE)
def test_every_form_of_a_page_looks_the_same(name):
    assert_is_the_clean_page(AWKWARD / name)


@pytest.mark.parametrize(
    "name", ["clean.pdf", "leading-bytes.pdf", "copying-forbidden.pdf", "three-pages.tif"]
)
def test_the_second_of_three_pages_is_kept(name):
    assert len(read_contents(AWKWARD / name).pages) == 3
    assert_is_the_clean_page(AWKWARD / name, index=1)


def turned(page, format):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(page.rotate(90, expand=True), format, exif=exif)


def deep(page, white):
    return Image.fromarray((np.asarray(page) / 255 * white).astype(np.uint16))


OTHER_FORMS = {
    "WebP": lambda page: encoded(page, "WEBP"),
    "BigTIFF": lambda page: encoded(page, "TIFF", big_tiff=True),
    "CMYK": lambda page: encoded(page.convert("CMYK"), "JPEG"),
    "palette": lambda page: encoded(page.convert("P"), "PNG"),
    "twelve bits": lambda page: encoded(deep(page, 4095), "TIFF"),
    "sixteen-bit PNG": lambda page: encoded(deep(page, 65535), "PNG"),
    "turned TIFF": lambda page: turned(page, "TIFF"),
    "turned PNG": lambda page: turned(page, "PNG"),
    "turned WebP": lambda page: turned(page, "WEBP"),
    "nonsense resolution": lambda page: encoded(page, "TIFF", dpi=(300, 1)),
}


@pytest.mark.parametrize("form", OTHER_FORMS)
def test_other_ways_of_saving_a_page_look_the_same(form, saved):
    with Image.open(AWKWARD / "clean.png") as page:
        assert_is_the_clean_page(saved(OTHER_FORMS[form](page)))


@pytest.mark.parametrize("name", ["camera-rotated.jpg", "three-pages.tif"])
def test_a_page_can_be_rendered_small_and_then_large(name):
    with open_file(AWKWARD / name) as document:
        assert document.render(0, 100).shape == (100, 64)
        assert document.render(0, 9000, colour=True).shape == (1323, 850, 3)


def test_a_tiffs_thumbnail_is_not_a_page(saved):
    thumbnail = Image.new("L", (6, 9))
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    path = saved(generated.image(format="TIFF", save_all=True, append_images=[thumbnail]))
    assert [page.size for page in read_contents(path).pages] == [(60, 90)]


def test_lines_of_a_rotated_page_are_where_they_are_shown():
    with open_file(AWKWARD / "rotated.pdf") as rotated, open_file(AWKWARD / "clean.pdf") as clean:
        turned, upright = read_page(rotated, 0).lines[-1], read_page(clean, 1).lines[-1]
    assert turned.text == upright.text
    assert turned.box == pytest.approx(upright.box, abs=0.01)


def test_a_volume_is_its_images_in_the_order_given():
    with open_document([AWKWARD / "fax.tif", AWKWARD / "clean.png"]) as volume:
        assert [volume.size(n) for n in range(volume.page_count)] == [(1700, 2754), (850, 1323)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("needs-password.pdf", "needs a password"),
        ("cut-short.pdf", "cut short"),
        ("empty.pdf", "empty"),
        ("error-page.pdf", "not a PDF"),
        ("fragments.csv", "not a PDF or a page image"),
        ("volume.zip", "Unpack it"),
        ("no-such-file.pdf", "cannot be read"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        read_contents(AWKWARD / name)


@pytest.mark.parametrize("kept", [0.001, 0.1, 0.4, 0.7, 0.95])
@pytest.mark.parametrize(
    "name",
    ["clean.pdf", "clean.png", "camera-rotated.jpg", "three-pages.tif", "page.jp2", "page.bmp"],
)
def test_a_file_that_is_cut_short_is_never_taken_as_whole(name, kept, saved):
    data = (AWKWARD / name).read_bytes()
    with pytest.raises(InputError, match="cut short"):
        read_contents(saved(data[: int(len(data) * kept)]))


def test_a_pdf_cut_in_a_later_revision_is_refused(saved):
    path = saved(generated.pdf("First"))
    with pymupdf.open(path, filetype="pdf") as document:
        document.new_page().insert_textbox((0, 0, 500, 800), " ".join(map(str, range(900))))
        document.saveIncr()
    with pytest.raises(InputError, match="cut short"):
        read_contents(saved(path.read_bytes()[:-600]))


def test_a_pdf_with_junk_after_its_end_is_whole(saved):
    path = saved(generated.pdf("First", "Second") + b"type /Font >> endobj 16 0 obj <<" * 100)
    assert [page.layer.text.strip() for page in read_contents(path).pages] == ["First", "Second"]


def test_too_many_pages_or_pixels_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    monkeypatch.setattr(limits, "PAGE_PIXELS", 1_000_000)
    for name, cause in [("clean.pdf", "2 pages"), ("three-pages.tif", "2 pages")]:
        with pytest.raises(InputError, match=cause):
            read_contents(AWKWARD / name)
    with pytest.raises(InputError, match="850 × 1,323 pixels"):
        read_contents(AWKWARD / "clean.png")


@pytest.mark.corpus
def test_every_real_pdf_opens():
    page_counts = []
    for path in (CORPUS / "genres").glob("*/*.pdf"):
        with open_file(path) as document:
            page_counts.append(document.page_count)
    assert (len(page_counts), sum(page_counts)) == (404, 12_671)
