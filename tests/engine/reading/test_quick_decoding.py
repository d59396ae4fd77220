"""Each shortcut in decoding gives the page that the long way gives."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import ExifTags, Image

from engine.errors import InputError
from engine.geometry import Raster
from engine.packages.intake import read_contents
from engine.reading.documents import open_file

TURNED = Image.Exif()
TURNED[ExifTags.Base.Orientation] = 6


def scan(format, size=(400, 600), mode="L", **options):
    """White, with a black top left quarter."""
    image, stream = Image.new("L", size, 255), io.BytesIO()
    image.paste(0, (0, 0, size[0] // 2, size[1] // 2))
    image.convert(mode).save(stream, format, **options)
    return stream.getvalue()


def black_quarters(grey):
    halves = np.array_split(grey, 2)
    return [part.mean() < 20 for half in halves for part in np.array_split(half, 2, axis=1)]


def rendered(path, data):
    path.write_bytes(data)
    with open_file(path) as document:
        return document.render_quickly(0, 60)


@pytest.mark.parametrize(
    "data",
    [
        scan("WEBP"),
        scan("WEBP", mode="RGB", lossless=True),
        scan("JPEG2000"),
        scan("JPEG2000", (401, 603), "RGB"),
        scan("JPEG2000", num_resolutions=1),
        scan("JPEG2000", tile_size=(100, 100)),
    ],
    ids=["webp", "lossless", "jp2", "odd sides", "one resolution", "tiles"],
)
def test_image_is_the_same_page_at_a_reduced_size(tmp_path, data):
    grey = rendered(tmp_path / "page", data)
    assert grey.shape == (60, 40)
    assert black_quarters(grey) == [True, False, False, False]


@pytest.mark.parametrize("options", [{}, {"tile_size": (128, 128)}])
@pytest.mark.parametrize("width", range(401, 409))
def test_jpeg_2000_of_any_size_is_decoded_at_an_eighth(tmp_path, width, options):
    (path := tmp_path / "page").write_bytes(scan("JPEG2000", (width, 601), **options))
    with open_file(path) as document:
        picture = document.picture(0, 60)
    assert picture.size == (51, 76)
    assert black_quarters(np.asarray(picture)) == [True, False, False, False]


@pytest.mark.parametrize("format", ["WEBP", "JPEG", "TIFF"])
def test_turned_image_is_upright_and_knows_how_it_is_stored(tmp_path, format):
    grey = rendered(tmp_path / "page", scan(format, exif=TURNED))
    assert black_quarters(grey) == [False, True, False, False]
    assert read_contents(tmp_path / "page").pages[0].stored_as == Raster(400, 600, 6)


@pytest.mark.parametrize("format", ["WEBP", "JPEG2000"])
def test_image_that_is_cut_short_is_still_refused(tmp_path, format):
    with pytest.raises(InputError, match="cut short"):
        rendered(tmp_path / "page", scan(format)[:-30])


@pytest.mark.parametrize("format", ["JPEG", "JPEG2000"])
@pytest.mark.parametrize(
    "change",
    [
        lambda page, xref: None,
        lambda page, xref: page.insert_text((20, 200), "text layer", render_mode=3),
        lambda page, xref: page.set_rotation(180),
        lambda page, xref: page.draw_rect((100, 150, 200, 300), fill=0),
        lambda page, xref: page.set_cropbox((0, 0, 200, 150)),
        lambda page, xref: page.parent.xref_set_key(xref, "Decode", "[1 0]"),
    ],
    ids=["bare", "with OCR", "turned", "drawn on", "cropped", "inverted"],
)
def test_scan_in_a_pdf_looks_as_mupdf_draws_it(tmp_path, format, change):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=200, height=300)
        change(page, page.insert_image(page.rect, stream=scan(format)))
        quick = rendered(tmp_path / "scan.pdf", pdf.tobytes())
    with open_file(tmp_path / "scan.pdf") as document:
        assert np.abs(quick.astype(int) - document.render(0, 60)).mean() < 4
