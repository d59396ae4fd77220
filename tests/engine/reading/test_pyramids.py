import io
from zipfile import ZipFile

import numpy as np
import pymupdf
import pytest
from PIL import ExifTags, Image

from engine.reading.documents import open_file
from engine.reading.pyramids import cutout_jpeg, write_pyramid
from engine.reading.tiling import Cutout, Region, reduced
from tests.generated import image

TURNED = Image.Exif()
TURNED[ExifTags.Base.Orientation] = 6
COLOURS = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
PATCHES = Image.fromarray(COLOURS).resize((1101, 603), Image.Resampling.BILINEAR)
TWELVE_BITS = Image.fromarray(np.asarray(PATCHES.getchannel("R"), np.uint16) * 16)


@pytest.mark.parametrize(
    ("picture", "format", "options"),
    [
        (PATCHES.convert("RGB"), "JPEG", {"exif": TURNED, "comment": "Scanned by Ada"}),
        (PATCHES.convert("CMYK"), "TIFF", {"exif": TURNED}),
        (PATCHES.convert("L").crop((0, 0, 1100, 600)), "JPEG2000", {}),
        (PATCHES.convert("L"), "TIFF", {"dpi": (204, 98)}),
        (TWELVE_BITS, "TIFF", {}),
        (PATCHES, "PNG", {}),
    ],
)
def test_tiles_show_what_every_other_picture_of_the_page_shows(tmp_path, picture, format, options):
    picture.save(path := tmp_path / "page", format, **options)
    with open_file(path) as document:
        full = document.size(0)
        seen = Image.fromarray(document.render(0, max(full), colour=True))
    for finest, region in [(0, Region(401, 300, 200, 290)), (1, Region(0, 0, *full))]:
        write_pyramid(path, 0, full, finest, pyramid := io.BytesIO())
        size = reduced(region.size, finest)
        cut = Image.open(io.BytesIO(cutout_jpeg(pyramid, full, Cutout(region, size))))
        assert np.abs(np.int16(cut) - seen.resize(size, box=region.corners)).mean() < 2
        assert b"Ada" not in pyramid.getvalue()


def test_a_scan_in_a_pdf_is_kept_at_its_own_detail_and_enlarged_from_that(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page(width=60, height=600)
        page.insert_image(page.rect, stream=image(90, size=(301, 3010)))
        document.save(path := tmp_path / "scan.pdf")
    full = 1200, 12000
    write_pyramid(path, 0, full, 0, pyramid := io.BytesIO())
    assert {name[0] for name in ZipFile(pyramid).namelist()} == set("2345")
    corner = cutout_jpeg(pyramid, full, Cutout(Region(1100, 11900, 100, 100), (100, 100)))
    assert Image.open(io.BytesIO(corner)).convert("L").getextrema() == (90, 90)
